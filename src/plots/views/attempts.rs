//! The timeline, with a row of its table for each attempt.

use super::{Scene, holders, timeline};
use crate::{
    figure::{Figure, Unit},
    run::{Attempt, Failure, Fate, Run},
    units::Time,
};

/// What became of an attempt: its name in a table, and a template of its words in a tooltip.
pub(super) fn fate(fate: Fate) -> (&'static str, &'static str) {
    match fate {
        Fate::Useful => ("done", "Done"),
        Fate::Redone => ("redone", "Done again"),
        Fate::Abandoned => ("abandoned", "Abandoned"),
        Fate::Failed(Failure::Refused) => ("refused", "Refused memory"),
        Fate::Failed(Failure::Killed) => ("killed", "Killed with its {worker}"),
        Fate::Failed(Failure::Fetch) => ("input-gone", "Found its input gone"),
        Fate::Failed(Failure::Fault) => ("failed", "Failed"),
    }
}

/// A pool's are on the pool's clock. Workers keep the numbers that they have in their job.
pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, window, .. } = *scene;
    let jobs: Vec<(&str, Time, &Run)> = match &run.pool {
        Some(pool) => pool.jobs.iter().map(|job| (&*job.name, job.arrived, &job.run)).collect(),
        None => vec![("", Time::ZERO, run)],
    };
    let all = jobs.iter().flat_map(|job| job.2.attempts.iter().map(move |attempt| (job, attempt)));
    let in_view = all.filter(|(job, it)| window.touches(job.1 + it.start, job.1 + it.end));
    let rows: Vec<(_, &Attempt)> = in_view.take(window.rows).collect();
    let mut list = scene.listing(&rows);
    if run.pool.is_some() {
        list.add("job", Unit::Number, |((name, ..), _)| *name);
    }
    list.add("round", Unit::Number, |((.., run), it)| &run.rounds[it.round as usize].name)
        .headed("{round}");
    list.add("piece", Unit::Count, |(_, it)| it.piece).headed("{piece}");
    list.add("worker", Unit::Count, |(_, it)| it.worker).headed("{worker}");
    list.add("thread", Unit::Count, |(_, it)| it.thread).headed("{thread}");
    list.add("started", Unit::Seconds, |((_, arrived, _), it)| *arrived + it.start);
    list.add("ended", Unit::Seconds, |((_, arrived, _), it)| *arrived + it.end);
    list.add("fate", Unit::Number, |(_, it)| fate(it.fate).0);
    let picture = if run.pool.is_some() { holders::figure } else { timeline::figure };
    Figure { table: list.table, ..picture(scene) }
}
