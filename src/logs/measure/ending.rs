//! How the application, query or job ended, and what brought it down if it failed.
//!
//! The outcome is that of the whole, not of any one job: some jobs are cancelled in normal
//! running, and a driver can fail after every job has succeeded.

use std::collections::BTreeMap;

use crate::{
    logs::{
        Scope,
        measurements::{Ending, Failure, Stage},
        recording::{Gap, Job, Loss, Millis, Recording, Trouble},
    },
    scenario::FailureCause as Cause,
};

/// A program that stops within this long of a job's success had only that job to wait for.
const PROMPTLY: Millis = 5000;
/// An executor that goes silent while its stage spends this share collecting has run out of heap.
const THRASHING: f64 = 0.3;

/// An error, with when it reached the driver's program.
struct Setback<'a> {
    at: Millis,
    trouble: &'a Trouble,
    job: Option<&'a Job>,
}

/// With the causes of the jobs' failures that it outlived.
pub(super) fn of(
    log: &Recording,
    scope: Scope,
    jobs: &[&Job],
    stages: &[Stage],
) -> (Ending, Vec<Cause>) {
    let successes = jobs.iter().filter(|job| job.failure.is_none() && job.ended.is_some());
    let last_success = successes.filter_map(|job| job.submitted).max();
    let (fatal, survived): (Vec<_>, Vec<_>) =
        setbacks(log, scope, jobs).into_iter().partition(|it| Some(it.at) >= last_success);
    let survived = survived.iter().filter(|it| it.job.is_some()).map(|it| it.trouble.cause);
    // Cancellations follow from a real failure, and a job says more than its query does.
    let first = fatal
        .iter()
        .min_by_key(|it| (it.trouble.cause == Cause::Cancelled, it.job.is_none(), it.at));
    let is_whole = scope == Scope::Application;
    let is_cut = jobs.iter().any(|job| job.ended.is_none())
        || (is_whole && log.application.ended.is_none() && log.gaps.contains(&Gap::Truncated));
    let exit_code = log.application.exit_code.filter(|&code| code != 0 && is_whole);
    let in_driver = |cause, message| {
        Ending::Failed(Failure { cause, message, piece: None, left_work_undone: true })
    };
    let ending = match (first, exit_code) {
        (Some(setback), _) => Ending::Failed(failure(log, setback, stages)),
        (None, Some(code)) => in_driver(Cause::Unknown, format!("Exit code {code}")),
        // Spark drops the ends of jobs that it cancels as it shuts down.
        (None, None) if is_cut && log.application.ended.is_none() => Ending::CutOff,
        (None, None) if is_cut && stages.iter().any(was_interrupted) => Ending::CutOff,
        (None, None) => Ending::Finished,
    };
    (ending, survived.collect())
}

fn was_interrupted(stage: &Stage) -> bool {
    !stage.pieces.iter().all(|piece| stage.succeeded(piece))
}

fn setbacks<'a>(log: &'a Recording, scope: Scope, jobs: &[&'a Job]) -> Vec<Setback<'a>> {
    let mut last_successes = BTreeMap::new();
    for job in jobs.iter().filter(|job| job.failure.is_none()) {
        last_successes.insert(log.statement_of(job), job.ended);
    }
    let was_stopped = log.streams.stopped > 0 && log.streams.failure.is_none();
    let is_routine = |job: &Job, trouble: &Trouble| {
        let query = job.query.and_then(|id| log.query(id));
        // Adaptive execution cancels what a query no longer needs, and the query goes on.
        let went_on = query.is_some_and(|query| query.failure.is_none() && query.ended.is_some())
            && last_successes.get(&log.statement_of(job)).is_some_and(|&end| end >= job.ended);
        let is_stop = was_stopped && job.batch.is_some();
        let was_left_running = trouble.is_of_shutdown && ended_well(log, job);
        trouble.is_routine
            || was_left_running
            || (trouble.cause == Cause::Cancelled && (went_on || is_stop))
    };
    let of_jobs = jobs.iter().filter_map(|&job| {
        let trouble = job.failure.as_ref().filter(|trouble| !is_routine(job, trouble))?;
        let query = job.query.and_then(|id| log.query(id)).filter(|it| it.failure.is_some());
        let at = job.ended.max(query.and_then(|query| query.ended))?;
        Some(Setback { at, trouble, job: Some(job) })
    });
    let of_queries = log.queries.iter().filter(|it| scope.covers_query(it)).filter_map(|query| {
        let is_stop = |it: &Trouble| it.is_routine || (was_stopped && it.cause == Cause::Cancelled);
        let trouble = query.failure.as_ref().filter(|trouble| !is_stop(trouble))?;
        // Its jobs say whether the stop cut anything short.
        (!trouble.is_of_shutdown || jobs.iter().all(|job| job.query != Some(query.id)))
            .then_some(())?;
        Some(Setback { at: query.ended?, trouble, job: None })
    });
    let of_streams = log.streams.failure.iter().filter(|_| scope == Scope::Application);
    let of_streams = of_streams.map(|(at, trouble)| Setback { at: *at, trouble, job: None });
    let mut all: Vec<_> = of_jobs.chain(of_queries).chain(of_streams).collect();
    // A statement that ran after the last error, with or without a job, shows that it was handled.
    let handled = log.queries.iter().filter(|it| it.failure.is_none() && it.ended.is_some());
    let handled = handled.filter(|it| scope.covers_query(it)).filter_map(|it| it.started).max();
    all.retain(|setback| setback.job.is_some() || Some(setback.at) >= handled);
    all
}

/// Whether the program stopped as soon as other work had succeeded, beside a job that it did not wait for.
fn ended_well(log: &Recording, cancelled: &Job) -> bool {
    let is_other =
        |job: &Job| job.query.is_none() || log.statement_of(job) != log.statement_of(cancelled);
    let successes = log.jobs.iter().rev().filter(|job| job.failure.is_none() && is_other(job));
    let end = |job: &Job| job.ended.max(job.query.and_then(|id| log.query(id)?.ended));
    let last = successes.filter_map(end).max();
    last > cancelled.submitted && last.map(|at| at + PROMPTLY) >= cancelled.ended
}

fn was_silenced_by_collection(log: &Recording, stage: &Stage) -> bool {
    let collecting = stage.total(|it| it.garbage_collection_millis.into()) as f64;
    let mut removals = log.executors.iter().filter_map(|executor| executor.removed.as_ref());
    collecting > THRASHING * stage.total(|it| it.run_millis.into()) as f64
        && removals.any(|removal| removal.reason.contains("heartbeat"))
}

fn failure(log: &Recording, setback: &Setback, stages: &[Stage]) -> Failure {
    let trouble = setback.trouble;
    let job = setback.job.filter(|_| trouble.cause != Cause::Cancelled);
    let culprit = job.and_then(|job| culprit(job, trouble, stages));
    // A job dies of failed fetches when something else keeps killing its executors.
    let is_symptom = matches!(trouble.cause, Cause::LostExecutors | Cause::Unknown);
    let (cause, message) = match culprit {
        Some((stage, _, Cause::LostExecutors))
            if was_silenced_by_collection(log, &stages[stage]) =>
        {
            (Cause::Heap, &trouble.message)
        }
        Some((stage, _, cause)) if is_symptom && cause != trouble.cause => {
            let message = log.task_messages.get(&(stages[stage].id, cause));
            (cause, message.unwrap_or(&trouble.message))
        }
        None if is_symptom && job.is_some() => {
            deaths(log).unwrap_or((trouble.cause, &trouble.message))
        }
        _ => (trouble.cause, &trouble.message),
    };
    let piece = culprit.map(|(stage, place, _)| (stage, place));
    let is_last = |&(index, _): &(usize, usize)| {
        let stage = &stages[index];
        let writes = stage.attempts.iter().any(|it| it.task.metrics.shuffle_write_bytes > 0);
        let has_last_id = job.is_some_and(|job| job.stages.last() == Some(&stage.id));
        has_last_id && !writes && stage.pieces.len() >= stage.planned as usize
    };
    let is_alone = log
        .jobs
        .iter()
        .filter(|it| it.failure.is_some() && it.ended >= job.and_then(|job| job.ended));
    let left_work_undone = !piece.as_ref().is_some_and(is_last) || is_alone.count() > 1;
    Failure { cause, message: message.clone(), piece, left_work_undone }
}

/// The piece that the message names, or else the one that failed most often and never succeeded.
/// Others die beside it, or are cancelled before a retry could save them.
fn culprit(job: &Job, trouble: &Trouble, stages: &[Stage]) -> Option<(usize, usize, Cause)> {
    let worst_of = |(index, stage): (usize, &Stage)| {
        let mut failures = BTreeMap::<u32, (bool, u32, Millis, Cause)>::new();
        for attempt in &stage.attempts {
            let Some(cause) = attempt.task.end.cause() else { continue };
            let tally = failures.entry(attempt.partition).or_insert((false, 0, 0, cause));
            let is_named = trouble.task == Some((stage.id, attempt.task.index));
            let cause = if cause == Cause::LostExecutors { tally.3 } else { cause };
            *tally = (is_named, tally.1 + 1, attempt.end, cause);
        }
        let undone = stage.pieces.iter().enumerate().filter(|(_, it)| !stage.succeeded(it));
        undone.filter_map(|(place, it)| Some((*failures.get(&it.partition)?, index, place))).max()
    };
    let of_job = stages.iter().enumerate().filter(|it| job.stages.binary_search(&it.1.id).is_ok());
    let ((.., cause), stage, place) = of_job.filter_map(worst_of).max()?;
    Some((stage, place, cause))
}

/// The latest executor's death with a known cause.
fn deaths(log: &Recording) -> Option<(Cause, &String)> {
    let removals = log.executors.iter().filter_map(|executor| executor.removed.as_ref());
    let known =
        removals.filter(|it| matches!(it.loss, Loss::Died(cause) if cause != Cause::Unknown));
    known.max_by_key(|removal| removal.time).map(|removal| (removal.loss.cause(), &removal.reason))
}
