//! Dates that contradict the rest of their log, as they do in logs that were edited or joined.

use crate::logs::recording::{Gap, Millis, Recording, Stage, TaskEnd};

/// No clock is adjusted by so much, and no task outlives its stage by so long.
const IMPOSSIBLE: Millis = 24 * 3_600_000;
/// After so long a silence, a further event does not show that a task was still running.
const LONGEST_SILENCE: Millis = 7 * IMPOSSIBLE;

/// Moves each misdated task to its stage's start, keeping its length.
pub(super) fn mend(recording: &mut Recording) {
    let mut tasks = std::mem::take(&mut recording.tasks);
    let mut misdated = 0;
    for task in &mut tasks {
        let Some((from, until)) = recording.stage(task.stage).and_then(lifetime) else { continue };
        let is_outside = |moment: Millis| {
            moment + IMPOSSIBLE < from || until.is_some_and(|until| moment > until + IMPOSSIBLE)
        };
        let has_ended = task.end != TaskEnd::Unfinished;
        if is_outside(task.launched) {
            (task.launched, task.finished) = (from, from + task.duration());
        } else if !has_ended || !is_outside(task.finished) {
            continue;
        }
        if is_outside(task.finished) {
            task.finished = task.work_ends();
        }
        misdated += 1;
    }
    let job_times = recording.jobs.iter().filter_map(|job| job.ended.max(job.submitted));
    let last_work = tasks.iter().map(|task| task.finished).chain(job_times).max().unwrap_or(0);
    if recording.application.last_seen > last_work + LONGEST_SILENCE {
        recording.application.last_seen = last_work;
    }
    recording.application.last_seen = recording.application.last_seen.max(last_work);
    recording.gaps.extend((misdated > 0).then_some(Gap::MisdatedTasks { tasks: misdated }));
    recording.tasks = tasks;
}

fn lifetime(stage: &Stage) -> Option<(Millis, Option<Millis>)> {
    Some((stage.attempts.iter().find_map(|it| it.submitted)?, stage.attempts.last()?.completed))
}
