//! What it costs to lose a worker.

use super::{Case, Lever, LeverId, Plan, Reach, each, some, workers::Scaling};
use crate::{
    diagnose::{FindingId, FindingId::*},
    scenario::{Actor, Engine, Manager, Output, Patch, Policy, Recovery, Scenario, set},
};

const OF_LOSSES: &[FindingId] = &[CostlyReclaim, LostWorkers];

fn has_changes_by(scenario: &Scenario, actor: Actor) -> bool {
    scenario.changes.iter().any(|change| change.by == Some(actor))
}

/// The policy of the job's own reclaims, or of its pool.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reclaiming {
    pub policy: Policy,
    is_the_pools: bool,
}

impl Lever for Reclaiming {
    const BEARS_ON: &[FindingId] = &[CostlyReclaim];

    fn against(case: &Case) -> Vec<Plan> {
        let is_gentler = |policy: &Policy| {
            case.pool_policy.is_none_or(|had| ![had, Policy::Immediate].contains(policy))
        };
        let is_the_pools = case.pool_policy.is_some();
        each(Policy::ALL.into_iter().filter(is_gentler).map(|policy| Self { policy, is_the_pools }))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let changes = scenario.changes.iter().enumerate();
        let others = changes.filter(|(_, it)| it.is_share_reclaim() && it.policy() != self.policy);
        let paths = others.map(|(place, _)| format!("changes[{place}].policy"));
        some(
            paths
                .chain(self.is_the_pools.then(|| "share.policy".into()))
                .map(|path| set(path, self.policy)),
        )
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}

/// Asking for a new worker for each that a provider takes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Replacement;

impl Lever for Replacement {
    const BEARS_ON: &[FindingId] = &[CostlyReclaim];

    fn acts(scenario: &Scenario) -> bool {
        (scenario.cluster.provider.as_ref())
            .map_or(has_changes_by(scenario, Actor::Provider), |it| !it.replace)
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("cluster.provider.replace", true)])
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}

/// Moving output away from a worker that has been warned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Migration;

impl Lever for Migration {
    const BEARS_ON: &[FindingId] = OF_LOSSES;
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        scenario.job.engine != Engine::Continuous
            && scenario.cluster.move_rate.is_none()
            && has_changes_by(scenario, Actor::Decommission)
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("cluster.move_rate", crate::trial::tuned::losses::MIGRATION_RATE)])
    }
}

/// What holds a piece's output until it is read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OutputKeeper(pub Output);

impl Lever for OutputKeeper {
    const BEARS_ON: &[FindingId] = OF_LOSSES;
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        scenario.job.engine != Engine::Continuous && scenario.job.output() != Output::Durable
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Output::Server, Output::Durable].map(Self))
    }

    /// A server is what lets autoscaling hand back workers that hold output.
    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        let mut plans = plan.varying([Self(Output::Server)]);
        plans.extend((!plan.has(LeverId::Scaling)).then(|| plans[0].with(Scaling::USUAL)));
        plans
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let can_serve = scenario.job.output() == Output::Worker
            && matches!(scenario.manager(), Manager::Yarn | Manager::Standalone | Manager::Other);
        some((can_serve || self.0 == Output::Durable).then(|| set("job.output", self.0)))
    }

    fn reach(&self) -> Reach {
        if self.0 == Output::Durable { Reach::Beyond } else { Reach::Setting }
    }
}

/// Redoing only the lost pieces, in place of the whole job.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Redoing;

impl Lever for Redoing {
    const BEARS_ON: &[FindingId] = OF_LOSSES;

    fn acts(scenario: &Scenario) -> bool {
        scenario.job.engine != Engine::Continuous
            && scenario.job.recovery == Some(Recovery::Restart)
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("job.recovery", Recovery::Redo)])
    }

    fn reach(&self) -> Reach {
        Reach::Beyond
    }
}

/// A continuous job's recovery points come so many times as often.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RecoveryInterval(pub u32);

impl Lever for RecoveryInterval {
    const BEARS_ON: &[FindingId] = OF_LOSSES;

    fn acts(scenario: &Scenario) -> bool {
        scenario.job.engine == Engine::Continuous
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self(4)])
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let interval = scenario.job.recovery_interval?.scaled(1.0 / f64::from(self.0));
        some([set("job.recovery_interval", interval)])
    }
}
