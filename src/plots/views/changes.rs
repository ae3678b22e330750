//! The grips of a run's grants and reclaims, labelled with what came of each.

use crate::figure::{Handle, Tone};
use crate::run::{Origin, Run, WorkerLife};
use crate::scenario::{Actor, Change, Scenario};
use crate::wording::{count, plural};

const MOST_HANDLES: usize = 24;

pub(super) fn handles(scenario: &Scenario, run: &Run) -> Vec<Handle> {
    let handle = |(place, change): (usize, &Change)| {
        let (label, tone) = match change.add {
            Some(added) => grant(scenario, run, added.into()),
            None => reclaim(change, run),
        };
        Handle { path: format!("changes[{place}].at"), at: change.at.seconds(), label, tone }
    };
    scenario.changes.iter().enumerate().take(MOST_HANDLES).map(handle).collect()
}

fn grant(scenario: &Scenario, run: &Run, asked: u64) -> (String, Tone) {
    if scenario.is_pool() {
        return (format!("+{}", plural(asked, "worker")), Tone::Good);
    }
    if scenario.cluster.autoscale.is_some() {
        return (format!("cap +{}", count(asked)), Tone::Good);
    }
    let given = run.workers.iter().filter(|life| life.origin == Origin::Grant).count() as u64;
    match asked.min(given) {
        0 => (format!("{} asked for, none given", plural(asked, "worker")), Tone::Muted),
        given => (format!("+{}", plural(given, "worker")), Tone::Good),
    }
}

fn reclaim(change: &Change, run: &Run) -> (String, Tone) {
    let asked = change.reclaim.map_or(change.which.as_ref().map_or(0, Vec::len) as u64, u64::from);
    if change.by == Some(Actor::Provider) {
        return (format!("−{}", plural(asked, "machine")), Tone::Abandoned);
    }
    // At another size, a recorded loss takes another number.
    let asked = if change.among.is_some() { u64::MAX } else { asked };
    let went = |life: &&WorkerLife| life.marked == Some(change.at) && life.left < run.summary.end;
    let gone = run.workers.iter().filter(went).count() as u64;
    // A job that is left with no worker ends as they go.
    let is_last_straw = run.summary.elapsed.is_none() && run.continuous.is_none();
    let marked = run.workers.iter().filter(|life| life.marked == Some(change.at)).count() as u64;
    match asked.min(if is_last_straw { marked } else { gone }) {
        0 if change.among.is_some() => ("none lost".into(), Tone::Muted),
        0 => (format!("{} asked for, none taken", plural(asked, "worker")), Tone::Muted),
        gone => (format!("−{}", plural(gone, "worker")), Tone::Abandoned),
    }
}
