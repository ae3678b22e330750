//! The grips of a run's grants and reclaims, labelled with what came of each.

use super::Scene;
use crate::{
    figure::{Handle, Tone},
    run::{Departure, Origin, WorkerLife},
    scenario::{Actor, Change, Policy},
    wording::{count, plural},
};

const MOST_HANDLES: usize = 24;

pub(super) fn handles(scene: &Scene) -> Vec<Handle> {
    let handle = |(place, change): (usize, &Change)| {
        let (label, tone) =
            change.add.map_or_else(|| reclaim(scene, change), |it| grant(scene, it.into()));
        Handle { path: format!("changes[{place}].at"), at: change.at.seconds(), label, tone }
    };
    scene.scenario.changes.iter().enumerate().take(MOST_HANDLES).map(handle).collect()
}

fn grant(Scene { scenario, run, dialect, .. }: &Scene, asked: u64) -> (String, Tone) {
    let given = run.workers.iter().filter(|life| life.origin == Origin::Grant).count() as u64;
    match if scenario.is_pool() { asked } else { asked.min(given) } {
        _ if !scenario.is_pool() && scenario.cluster.autoscale.is_some() => {
            (format!("cap +{}", count(asked)), Tone::Good)
        }
        0 => (format!("{} asked for, none given", dialect.worker.count(asked)), Tone::Muted),
        given => (format!("+{}", dialect.worker.count(given)), Tone::Good),
    }
}

fn reclaim(Scene { run, dialect, .. }: &Scene, change: &Change) -> (String, Tone) {
    let asked = change.reclaim.map_or(change.which.as_ref().map_or(0, Vec::len) as u64, u64::from);
    if change.by == Some(Actor::Provider) {
        return (format!("−{}", plural(asked, "machine")), Tone::Abandoned);
    }
    // A job that is left with no worker ends as they go.
    let is_last_straw = run.summary.elapsed.is_none() && run.continuous.is_none();
    // Under never, any worker that is handed back stands in for one that was marked.
    let stands_in = |life: &WorkerLife| {
        change.policy == Some(Policy::Never)
            && life.departure == Departure::Released
            && life.left >= change.at
    };
    let marked =
        run.workers.iter().filter(|life| life.marked == Some(change.at) || stands_in(life));
    let gone = marked.filter(|life| is_last_straw || life.left < run.summary.end).count() as u64;
    // At another size, a recorded loss takes another number.
    match if change.among.is_some() { gone } else { gone.min(asked) } {
        0 if change.among.is_some() => ("none lost".into(), Tone::Muted),
        0 => (format!("{} asked for, none taken", dialect.worker.count(asked)), Tone::Muted),
        gone if gone < asked && change.among.is_none() => (
            format!("−{} of {} asked for", count(gone), dialect.worker.count(asked)),
            Tone::Abandoned,
        ),
        gone => (format!("−{}", dialect.worker.count(gone)), Tone::Abandoned),
    }
}
