//! The headline figures of a recording.

use super::{Recording, TaskEnd};
use crate::scenario::Totals;

impl Recording {
    pub(crate) fn totals(&self) -> Totals {
        let ended = || self.tasks.iter().filter(|task| task.end != TaskEnd::Unfinished);
        let submissions = || self.jobs.iter().filter_map(|job| job.submitted);
        let last_end = self.jobs.iter().filter_map(|job| job.ended).max();
        let elapsed = last_end.zip(submissions().min()).and_then(|(end, at)| end.checked_sub(at));
        Totals {
            elapsed: elapsed.map(|millis| millis as f64 / 1000.0),
            task_attempts: ended().count(),
            task_seconds: ended().fold(0.0, |sum, task| sum + task.duration() as f64) / 1000.0,
            jobs: submissions().count(),
            stage_attempts: self.stages.iter().map(|stage| stage.attempts.len()).sum(),
            successful_tasks: ended().filter(|task| task.end == TaskEnd::Success).count(),
            executors_peak: self.executors_peak(),
        }
    }

    fn executors_peak(&self) -> usize {
        let mut steps: Vec<(u64, isize)> = Vec::new();
        for executor in &self.executors {
            let Some(added) = executor.added else { continue };
            steps.push((added, 1));
            steps.extend(executor.removed.as_ref().map(|removal| (removal.time.max(added), -1)));
        }
        steps.sort_unstable();
        let alive = steps.iter().scan(0, |alive, (_, step)| {
            *alive += step;
            Some(*alive)
        });
        alive.max().unwrap_or(0).unsigned_abs()
    }
}
