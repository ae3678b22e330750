//! How many workers there are, how large, where they run and when they come.

use super::{Case, Lever, LeverId, Plan, Reach, each, is_shaped, some};
use crate::{
    diagnose::{Cause, FindingId, FindingId::*},
    order,
    scenario::{Autoscale, LogEngine, Manager, Output, Patch, Scenario, set, unset},
    units::Time,
};

/// Under autoscaling this is the cap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Workers(pub u32);

impl Lever for Workers {
    const BEARS_ON: &[FindingId] = &[
        OversizedPiece,
        PlatformKill,
        BadMachine,
        DeadPin,
        RecomputedPin,
        TooFewPieces,
        TooManyPieces,
        LongPiece,
        IdleGrant,
        CostlyReclaim,
        LostWorkers,
        IdleWorkers,
        UnusedWorkers,
        Spill,
        Contention,
    ];
    const FUSS: u32 = 0;

    /// One JVM has the cores that it has.
    fn acts(scenario: &Scenario) -> bool {
        scenario.manager() != Manager::Local
    }

    fn against(case: &Case) -> Vec<Plan> {
        let (cluster, attempts) = (&case.scenario.cluster, case.run.attempts.iter());
        let now = cluster.workers;
        let mut counts = match case.finding.id() {
            TooFewPieces | Contention => vec![now.div_ceil(2)],
            IdleGrant if cluster.autoscale.is_some() => vec![now.div_ceil(2)],
            IdleWorkers => vec![now.div_ceil(2), now.div_ceil(4), 1],
            UnusedWorkers => vec![order::set_of(attempts.map(|it| it.worker)).len() as u32],
            _ => Vec::new(),
        };
        // It is what people try first, whatever the matter. In a real job that finishes it would
        // only speed up other rounds, and so pass for a cure.
        if case.scenario.recorded.is_none() || case.has_failed() {
            counts.push(now.saturating_mul(2));
        }
        each(counts.into_iter().filter(|&count| count > 0 && count != now).map(Self))
    }

    fn around(scenario: &Scenario, plan: &Plan) -> Vec<Plan> {
        let count = f64::from(plan.workers(scenario));
        let moved = |share: f64| count + (share * count).abs().max(1.0).copysign(share);
        let shares = [-0.5, -0.15, -0.05, 0.05, 0.15, 1.0];
        shares.map(|share| plan.resized(scenario, moved(share).round() as u32)).into()
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("cluster.workers", self.0)])
    }
}

/// Of each worker.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Threads(pub u32);

impl Lever for Threads {
    const BEARS_ON: &[FindingId] = &[OversizedPiece, PlatformKill, Spill];
    /// How pieces get on in a more crowded JVM is not modelled at all.
    const FUSS: u32 = 5;

    fn acts(scenario: &Scenario) -> bool {
        let has_a_core_each =
            scenario.setup().is_none_or(|it| it.cores <= scenario.cluster.threads);
        let is_tied = scenario
            .setup()
            .is_some_and(|it| it.submission.has_pod_cores || it.submission.has_gpus);
        Workers::acts(scenario) && is_shaped(scenario) && has_a_core_each && !is_tied
    }

    fn against(case: &Case) -> Vec<Plan> {
        let now = case.scenario.cluster.threads;
        each([now / 2, 1].into_iter().filter(|&fewer| 0 < fewer && fewer < now).map(Self))
    }

    /// The same threads in all, in other workers.
    fn around(scenario: &Scenario, plan: &Plan) -> Vec<Plan> {
        /// A log does not say what its machines could hold.
        const MOST: u32 = 4;
        let now = scenario.cluster.threads;
        let regroups = scenario.changes.is_empty()
            && scenario.cluster.memory.as_ref().is_some_and(|it| it.off_heap.is_none())
            && scenario.job.all_rounds().iter().all(|round| round.threads() == 1);
        let regrouped = |threads: u32| {
            let resized =
                plan.resized(scenario, (plan.all_threads(scenario) + threads / 2) / threads);
            if threads == now {
                resized.without(LeverId::Threads)
            } else {
                resized.with(Self(threads))
            }
        };
        let counts = [now / 2, now * 2, MOST, now].into_iter();
        counts.filter(|it| regroups && (1..=MOST.max(now)).contains(it)).map(regrouped).collect()
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let together = scenario.cluster.regrouped(self.0);
        let regrouping =
            plan.has(LeverId::Workers).then(|| set("cluster.workers_per_machine", together));
        some([set("cluster.threads", self.0)].into_iter().chain(regrouping))
    }
}

/// Autoscaling down to one worker, each going once it has been idle for so long.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scaling(pub Time);

impl Scaling {
    /// Spark's default.
    pub const USUAL: Self = Self(Time::from_whole_seconds(60));
    const EAGER: Self = Self(Time::from_whole_seconds(20));
}

impl Lever for Scaling {
    const BEARS_ON: &[FindingId] = &[IdleWorkers, IdleGrant];
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        // Handing a worker back is free only where the wait for the next is known.
        let knows_the_wait = scenario.recorded.is_none() || scenario.cluster.startup > Time::ZERO;
        // Before version 3, Spark could not tell which executors hold output.
        let is_blind =
            scenario.setup().is_some_and(|it| it.is_old) && scenario.job.output() == Output::Worker;
        // Spark refuses it with a barrier, and a remote shuffle service has rules of its own.
        let may_be_refused = scenario.setup().is_some()
            && (scenario.job.output() == Output::Durable
                || scenario.job.rounds.iter().any(|round| round.together == Some(true)));
        // Databricks scales by a rule of its own, and Hadoop holds no idle container.
        !matches!(scenario.manager(), Manager::Local | Manager::Databricks)
            && scenario.log_engine() != Some(LogEngine::Hadoop)
            && knows_the_wait
            && (scenario.cluster.autoscale.is_some() || !(is_blind || may_be_refused))
    }

    fn against(case: &Case) -> Vec<Plan> {
        let had = case.scenario.cluster.autoscale.as_ref();
        match case.is(IdleGrant) {
            true => each(had.map(|had| Self(had.idle.scaled(0.25)))),
            false => each([Self::USUAL]),
        }
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self::USUAL, Self::EAGER])
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let Some(had) = &scenario.cluster.autoscale else {
            let (initial, idle) = (plan.workers(scenario), self.0);
            let fresh =
                Autoscale { min: 1, initial, idle, keep_holders: true, ..Autoscale::default() };
            return some([set("cluster.autoscale", fresh)]);
        };
        let (min, idle) = (had.min.min(1), had.idle.min(self.0));
        let eager = Autoscale { min, idle, initial: had.initial.max(had.min), ..had.clone() };
        some(((min, idle) != (had.min, had.idle)).then(|| set("cluster.autoscale", eager)))
    }
}

/// Handing back idle workers even though they hold output, which is made again if it is wanted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Holders;

impl Lever for Holders {
    const BEARS_ON: &[FindingId] = &[IdleWorkers, IdleGrant];
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        Scaling::acts(scenario)
            && scenario.setup().is_some_and(|it| !it.is_old)
            && scenario.job.output() == Output::Worker
            && scenario.job.pins.is_empty()
    }

    fn against(_: &Case) -> Vec<Plan> {
        vec![Plan::default().with(Self), Plan::default().with(Scaling::USUAL).with(Self)]
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self])
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let had = scenario.cluster.autoscale.as_ref();
        let keeps = had.map_or(plan.has(LeverId::Scaling), |it| it.keep_holders);
        some(keeps.then(|| set("cluster.autoscale.keep_holders", false)))
    }
}

/// The workers that are granted at set times.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Grants {
    /// By its place among the changes.
    Drop(usize),
    Halve,
    AtTheStart,
}

impl Lever for Grants {
    const BEARS_ON: &[FindingId] = &[IdleGrant];

    fn against(case: &Case) -> Vec<Plan> {
        const MOST_DROPPED: usize = 4;
        let changes = &case.scenario.changes;
        let latest = (0..changes.len()).rev().filter(|&place| changes[place].add.is_some());
        each(latest.take(MOST_DROPPED).map(Self::Drop).chain([Self::Halve, Self::AtTheStart]))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some(scenario.changes.iter().enumerate().filter_map(|(place, change)| {
            let (add, path) = (change.add?, format!("changes[{place}]"));
            match self {
                Self::Drop(dropped) => (*dropped == place).then(|| unset(path)),
                Self::Halve => (add > 1).then(|| set(path + ".add", add / 2)),
                Self::AtTheStart => (change.at > Time::ZERO).then(|| set(path + ".at", 0)),
            }
        }))
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}

/// Doing without these machines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Exclusion(pub Vec<u32>);

impl Lever for Exclusion {
    const BEARS_ON: &[FindingId] = &[BadMachine, LongPiece];

    fn against(case: &Case) -> Vec<Plan> {
        let is_blamed = case.is(BadMachine) || case.finding.cause == Some(Cause::Worker);
        each(is_blamed.then(|| Self(case.finding.subject.machines.clone())))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        // A log's faults lie in its pieces' times.
        let Some(faults) = &scenario.cluster.faults else {
            return scenario.log_engine().map(|_| Vec::new());
        };
        let lists =
            [("bad_machines", &faults.bad_machines), ("slow_machines", &faults.slow_machines)];
        some(lists.into_iter().filter_map(|(field, listed)| {
            let rest: Vec<_> = listed.iter().filter(|it| !self.0.contains(it)).collect();
            (rest.len() < listed.len()).then(|| set(format!("cluster.faults.{field}"), rest))
        }))
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}

/// How often a piece may fail.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attempts(pub u32);

impl Lever for Attempts {
    const BEARS_ON: &[FindingId] = &[BadMachine];

    fn acts(scenario: &Scenario) -> bool {
        scenario.cluster.faults.is_some()
    }

    fn against(case: &Case) -> Vec<Plan> {
        each(case.has_failed().then(|| Self(case.scenario.job.attempts() * 2)))
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("job.attempts", self.0)])
    }
}

/// A machine for each worker.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spreading;

impl Lever for Spreading {
    const BEARS_ON: &[FindingId] = &[Contention];

    fn acts(scenario: &Scenario) -> bool {
        scenario.cluster.workers_per_machine > 1
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("cluster.workers_per_machine", 1)])
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}
