//! What is left when the mechanisms have learned all they can from other runs. Each of those is
//! simulated, and its work is given the pace at which it takes as long as it really did.

use super::{
    Parts,
    learn::{data_ratio, matching_stages},
};
use crate::{
    logs::measurements::{Ending, Input},
    scenario::{Pace, Scenario},
    sim,
    trial::tuned::paces,
};

pub(super) fn fit(own: &Parts, others: &[Parts], scenario: &Scenario) -> Vec<Pace> {
    let is_plain = |parts: &&Parts| matches!(parts.run.ending, Ending::Finished);
    let others: Vec<_> =
        others.iter().filter(is_plain).filter(|_| paces::is_on() && is_plain(&own)).collect();
    let first = others.first().and_then(|_| place(scenario));
    let theirs = others.into_iter().filter_map(|other| {
        let like = set_up_as(other, own, scenario);
        let real = other.run.since_start(other.run.end).seconds();
        pace(like, real)
    });
    let mut all = Vec::from_iter(first);
    for pace in theirs {
        // A repeat of a run shows only noise.
        let is_new = all.iter().all(|it| {
            (it.threads, it.pieces) != (pace.threads, pace.pieces) || it.scale != pace.scale
        });
        all.extend((is_new && first.is_some()).then_some(pace));
    }
    if all.len() > 1 { all } else { Vec::new() }
}

fn place(scenario: &Scenario) -> Option<Pace> {
    let pieces = sim::simulate(scenario).ok()?.rounds.iter().map(|round| round.pieces).sum();
    let threads = scenario.cluster.threads_of_first(scenario.cluster.workers);
    Some(Pace { threads, scale: scenario.job.scale(), pieces, factor: 1.0 })
}

fn set_up_as(other: &Parts, own: &Parts, scenario: &Scenario) -> Scenario {
    let (mut like, theirs) = (scenario.clone(), other.fleet.cluster(other.run));
    like.job.scale = Some((data_ratio(other.run, own.run) * 100.0).round().max(1.0) / 100.0);
    if own.containers.is_none() {
        (like.cluster.workers, like.cluster.threads) = (theirs.workers, theirs.threads);
    }
    if let Some((memory, theirs)) =
        like.cluster.memory.as_mut().zip(other.memory.of_executors.as_ref())
    {
        memory.size = theirs.size;
    }
    let parallelism = |parts: &Parts| parts.run.rules.counting.parallelism;
    for (round, index) in matching_stages(own.run, other.run) {
        let (ours, theirs) = (&own.run.stages[round], &other.run.stages[index]);
        let is_cut_otherwise = own.containers.is_some()
            || !ours.counting.cuts_like(&theirs.counting, ours.input)
            || (parallelism(own) != parallelism(other) && ours.input != Input::Cache);
        if is_cut_otherwise && ours.planned != theirs.planned {
            like.job.rounds[round].recut = Some(theirs.planned.max(1));
        }
    }
    like
}

fn pace(mut like: Scenario, real: f64) -> Option<Pace> {
    like.validate().ok()?;
    let (mut pace, mut range) = (place(&like)?, paces::FACTORS);
    for _ in 0..paces::ROUNDS {
        like.job.paces = vec![pace];
        let error = sim::summarize(&like).ok()?.elapsed?.seconds() / real - 1.0;
        if error.abs() <= paces::NEAR_ENOUGH {
            break;
        }
        range = if error > 0.0 { (range.0, pace.factor) } else { (pace.factor, range.1) };
        pace.factor = ((range.0 * range.1).sqrt() * 1e3).round() / 1e3;
    }
    Some(pace)
}
