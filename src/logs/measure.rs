//! From a recording to its measurements. This says what happened, and nothing of what would
//! happen otherwise.

mod blocks;
mod commits;
mod ending;
mod executors;
mod lanes;
mod lineage;
mod names;
mod occupancy;
mod operators;
mod order;
mod pieces;
mod slots;
mod stages;

use lanes::Lanes;
use occupancy::Occupancy;
use slots::Slots;

use super::{
    Scope,
    measurements::{Measurements, Rules, Stage},
    recording::{Job, Millis, Recording, TaskEnd},
};
use crate::{error::Error, scenario::Totals};

pub(super) fn measure(log: &Recording, scope: Scope) -> Result<Measurements<'_>, Error> {
    crate::error::require(
        log.stream.is_none(),
        "",
        "this is a Flink job, which has no stages or tasks to compare",
    )?;
    let jobs: Vec<_> = log.jobs.iter().filter(|job| scope.covers(log, job)).collect();
    let Some(start) = jobs.iter().filter_map(|job| job.submitted).min() else {
        return Err(scope.absent_from(log));
    };
    let runs = stages::that_ran(log, scope, start);
    if runs.is_empty() {
        return Err(scope.without_tasks(&jobs));
    }
    let (rules, slots) = (Rules::of(log), Slots::of(log));
    let lanes = Lanes::of(log, &slots);
    let occupancy = Occupancy::of(log, &lanes);
    let mut commits = commits::ends(log, &runs, &lanes);
    // What follows a job belongs to its query.
    commits.retain(|_| !matches!(scope, Scope::Job(_)));
    let ends = runs.iter().map(|run| run.finished(log, &lanes));
    let ends = ends.chain(commits.iter().flatten().copied());
    let end = ends.chain(jobs.iter().filter_map(|job| job.ended)).fold(start, Millis::max);
    let (executors, places) = executors::present(log, &runs, &slots, &lanes, start..end);

    let setting = pieces::Setting { log, rules: &rules, lanes: &lanes, occupancy: &occupancy };
    let mut stages: Vec<_> = runs.iter().map(|run| setting.stage(run, &slots, &places)).collect();

    let mut datasets = lineage::trace(log, &runs, &mut stages);
    blocks::measure(log, &places, end, &mut stages, &mut datasets)?;
    operators::describe(log, &runs, &datasets, &mut stages);
    stages.iter_mut().zip(commits).for_each(|(stage, end)| stage.committed = end);
    order::link(log, &runs, &occupancy, start, &mut stages);
    let (ending, survived) = ending::of(log, scope, &jobs, &stages);
    Ok(Measurements {
        name: log.application.name.as_deref().and_then(names::if_harmless),
        title: log.application.name.as_deref(),
        part: scope.part(),
        totals: totals(log, scope, &jobs, &stages),
        peak_heap: log.peak_heap,
        engine: log.engine(),
        particulars: &log.particulars,
        language: log.application.language,
        gaps: &log.gaps,
        rules,
        start,
        end,
        executors,
        stages,
        datasets,
        ending,
        survived,
    })
}

fn totals(log: &Recording, scope: Scope, jobs: &[&Job], stages: &[Stage]) -> Totals {
    let whole = log.totals();
    if scope == Scope::Application {
        return whole;
    }
    let tasks = stages.iter().flat_map(|stage| &stage.attempts).map(|attempt| attempt.task);
    let ended = tasks.filter(|task| task.end != TaskEnd::Unfinished);
    let first = jobs.iter().filter_map(|job| job.submitted).min();
    let last = jobs.iter().filter_map(|job| job.ended).max();
    let logged = stages.iter().filter_map(|stage| log.stage(stage.id));
    Totals {
        elapsed: last.zip(first).map(|(last, first)| last.saturating_sub(first) as f64 / 1000.0),
        task_attempts: ended.clone().count(),
        task_seconds: ended.clone().fold(0.0, |sum, task| sum + task.duration() as f64) / 1000.0,
        jobs: jobs.len(),
        stage_attempts: logged.map(|stage| stage.attempts.len()).sum(),
        successful_tasks: ended.filter(|task| task.end == TaskEnd::Success).count(),
        ..whole
    }
}
