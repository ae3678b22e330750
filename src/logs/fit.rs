//! From the measurements of one or more runs to an ordinary scenario.
//!
//! Each mechanism has a function of its own. It is given the pieces' times as they stand, and says
//! which part of each the simulator will charge again, and how strong its evidence was. What is
//! left is the piece's own time. Only the edge of a cache and the paces are fitted by simulating.

mod cache;
mod cache_edge;
mod cold;
mod contention;
mod cores;
mod counted_by;
mod counts;
mod failure;
mod fleet;
mod learn;
mod losses;
mod mapreduce;
mod memory;
mod paces;
mod plans;
mod provenance;
mod readings;
mod rounds;
mod task_cost;
mod times;
mod waits;

pub(super) use failure::unread_bytes;
pub(super) use fleet::Fleet;
pub(super) use learn::matching_stages;
pub(super) use times::Times;

use super::{
    measurements::Measurements,
    notes::{Assumed, Notes, those},
    recording::Particulars,
};
use crate::{
    error::Error,
    run::TableNames,
    scenario::{Cluster, Job, Scenario, VERSION, limits},
};

/// A scenario, with what the recorded run needs of the fitting.
pub(super) struct Fit {
    pub scenario: Scenario,
    pub notes: Notes,
    pub tables: TableNames,
    pub fleet: Fleet,
    pub own: Times,
    pub rebuilding: Times,
    pub queueing: Times,
    /// A MapReduce task's launch, and its wait for the maps.
    pub launching: Times,
}

/// What one run shows of each mechanism.
struct Parts<'a> {
    run: &'a Measurements<'a>,
    fleet: Fleet,
    cold: cold::Cold,
    /// Only for a MapReduce job, whose every attempt is cold.
    containers: Option<mapreduce::Containers>,
    cache: cache::Cache,
    memory: memory::Memory,
    /// Each piece's time without all of these.
    own: Times,
}

impl<'a> Parts<'a> {
    fn of(run: &'a Measurements, others: &[Measurements]) -> Self {
        let (fleet, whole) = (Fleet::of(run), Times::whole(run));
        let containers = match run.particulars {
            Particulars::Spark => None,
            Particulars::Hadoop(history) => Some(mapreduce::fit(run, history, &fleet, others)),
        };
        let cold = match &containers {
            Some(containers) => cold::Cold::of_every_attempt(run, containers.charged.clone()),
            None => cold::fit(run),
        };
        let warm = whole.less(&cold.charged);
        let cache = cache::fit(run, &warm);
        let hitting = warm.less(&cache.rebuilding).less(&cache.pauses);
        let memory = memory::fit(run, &fleet, &hitting);
        Self { own: hitting.less(&memory.charged), run, fleet, cold, containers, cache, memory }
    }
}

/// The scenario is `run`'s. `others` are further runs of the same job.
pub(super) fn fit(run: &Measurements, others: &[Measurements]) -> Result<Fit, Error> {
    let parts = Parts::of(run, others);
    let others: Vec<_> = others.iter().map(|other| Parts::of(other, &[])).collect();
    limits::THREADS.check(parts.fleet.threads_at_peak(), "cluster")?;
    let counterparts = learn::counterparts(&parts, &others)?;
    let mut contention = contention::fit(&parts, &counterparts);
    let cores = contention.rates().is_none().then(|| cores::fit(&parts)).flatten();
    cores.iter().for_each(|cores| contention.add(cores));
    let lessons = learn::fit(&parts, &counterparts, &contention);
    let own = parts.own.less(&contention.charged).less(&lessons.charged);
    let counts = counts::fit(run, &parts.fleet, &counterparts);
    let losses = losses::fit(run, &parts.fleet);
    let failure = failure::fit(&parts);
    let waits = waits::fit(run, &parts.fleet);

    let for_each_slot: Vec<_> =
        lessons.further_cost.iter().zip(&waits.0).map(|(cost, wait)| cost + wait).collect();
    let mut rounds =
        rounds::of(&parts, &own, &counts, &contention, &for_each_slot, failure.as_ref());
    let plans = plans::fit(run, &counts);
    rounds.iter_mut().zip(plans.all).for_each(|(round, plan)| round.plan = plan);
    let piece_cost = task_cost::of_the_job(&parts);
    for (round, stage) in rounds.iter_mut().zip(&run.stages) {
        round.piece_cost = task_cost::of_stage(&parts, stage, piece_cost);
    }
    rounds.extend(rounds::closing(run));
    let cluster = Cluster {
        cold_start: parts.cold.of_executors.alone(),
        cold_crowding: parts.cold.of_executors.crowding(),
        detection: losses.detection,
        move_rate: losses.move_rate,
        memory: parts.memory.of_executors.clone(),
        contention: contention.rates(),
        ..parts.fleet.cluster(run)
    };

    let job = Job {
        output: Some(run.rules.output),
        attempts: run.rules.attempts,
        locality_wait: (!parts.cache.pins.is_empty()).then_some(run.rules.locality_wait),
        piece_cost: Some(piece_cost),
        piece_count: counts.rules.clone(),
        placed_among: (run.executors.len() > 1).then_some(cluster.workers),
        incomplete: run.failure().is_some_and(|failure| failure.left_work_undone),
        rounds: rounds.into(),
        pins: parts.cache.pins.clone().into(),
        ..Job::default()
    };
    let (name, changes) = (run.name.as_deref().map(Into::into), losses.changes);
    let mut scenario =
        Scenario { version: VERSION, name, cluster, job, changes, ..Scenario::default() };
    parts.containers.iter().for_each(|containers| containers.amend(run, &mut scenario));
    scenario.validate()?;
    let at_the_edge = cache_edge::fit(run, &mut scenario);
    scenario.job.paces = paces::fit(&parts, &others, &scenario);
    let cluster = &scenario.cluster;
    let assumptions = [
        parts.fleet.assumptions(run, cluster),
        parts.containers.iter().flat_map(|it| it.assumptions(run, &parts.fleet)).collect(),
        losses.assumptions,
        parts.cold.assumptions(),
        parts.cache.assumptions(run),
        at_the_edge,
        waits.assumptions(run),
        parts.memory.assumptions(),
        failure.iter().filter_map(failure::Fatal::assumption).collect(),
        counts.assumptions(),
        lessons.assumptions(),
        contention.assumptions(),
        cores.iter().map(cores::Cores::assumption).collect(),
        those([(!scenario.job.paces.is_empty(), Assumed::Paces)]),
        provenance::assumptions_of_order(run),
    ];
    let evidence = provenance::evidence(&parts, &others, &counts, &contention);
    let setup = provenance::setup(&parts, &counts);
    let notes = Notes {
        events: provenance::events(&parts),
        gaps: run.gaps.to_vec(),
        assumed: assumptions.concat(),
    };
    let delays = scenario.job.rounds.iter().filter_map(|round| round.delay).sum();
    let evidence = crate::scenario::Evidence { delays, ..evidence };
    scenario.recorded = Some(provenance::recorded(&parts, cluster, evidence, setup));
    let (rebuilding, queueing) = (parts.cache.rebuilding, contention.charged);
    let launching = parts.containers.map(|it| it.overhead).unwrap_or_default();
    Ok(Fit {
        scenario,
        notes,
        tables: plans.tables,
        own,
        rebuilding,
        queueing,
        launching,
        fleet: parts.fleet,
    })
}
