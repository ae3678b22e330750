//! Which stages ran, for which job, and which partition each of their tasks was for.

use std::collections::{BTreeMap, BTreeSet};

use super::lanes::Lanes;
use crate::logs::{
    Scope,
    recording::{Job, Millis, Recording, Stage, Task, TaskEnd},
};

/// A stage, with any later stage that only redid its lost output.
pub(super) struct StageRun<'a> {
    pub stage: &'a Stage,
    pub job: Option<&'a Job>,
    pub submitted: Millis,
    pub started: Millis,
    /// Every attempt, in order of launch, as a task's number and its partition.
    pub attempts: Vec<(usize, u32)>,
}

impl StageRun<'_> {
    /// The RDD that it computes.
    pub fn rdd(&self) -> Option<u32> {
        self.stage.rdds.last().copied()
    }

    pub fn job_submitted(&self) -> Millis {
        self.job.and_then(|job| job.submitted).unwrap_or(self.submitted)
    }

    /// Nothing waits for a task that outlives its job.
    pub fn cut_short(&self, task: &Task, end: Millis) -> Millis {
        end.min(self.job.and_then(|job| job.ended).unwrap_or(Millis::MAX)).max(task.launched)
    }

    pub fn finished(&self, log: &Recording, lanes: &Lanes) -> Millis {
        let end =
            |&(task, _): &(usize, u32)| self.cut_short(&log.tasks[task], lanes.seats[task].end);
        self.attempts.iter().map(end).fold(self.started, Millis::max)
    }
}

/// Work with no job is kept only from the first job on, as the recorded time is.
pub(super) fn that_ran(log: &Recording, scope: Scope, start: Millis) -> Vec<StageRun<'_>> {
    let mut runs = gather(log);
    runs.retain(|run| match run.job {
        Some(job) => scope.covers(log, job),
        None => scope == Scope::Application && run.submitted >= start,
    });
    runs
}

/// Every one of the application.
fn gather(log: &Recording) -> Vec<StageRun<'_>> {
    let mut tasks_by_stage = BTreeMap::<u32, Vec<usize>>::new();
    for (number, task) in log.tasks.iter().enumerate() {
        tasks_by_stage.entry(task.stage).or_default().push(number);
    }
    let mut listers = BTreeMap::<u32, Vec<&Job>>::new();
    for job in &log.jobs {
        job.stages.iter().for_each(|&stage| listers.entry(stage).or_default().push(job));
    }
    let mut readers = BTreeMap::<u32, Vec<&Stage>>::new();
    for stage in &log.stages {
        stage.parents.iter().flatten().for_each(|&id| readers.entry(id).or_default().push(stage));
    }
    let mut runs: Vec<StageRun> = Vec::new();
    let mut writers = BTreeMap::new();
    for (id, tasks) in tasks_by_stage {
        let Some(stage) = log.stage(id) else { continue };
        let started = log.tasks[tasks[0]].launched;
        let submitted =
            stage.attempts.iter().find_map(|it| it.submitted).unwrap_or(started).min(started);
        let is_running = |job: &&Job| job.ended.is_none_or(|end| end >= submitted);
        let job = listers.get(&id).and_then(|jobs| jobs.iter().copied().find(is_running));
        let writes = tasks.iter().any(|&task| log.tasks[task].metrics.shuffle_write_bytes > 0);
        let rdd = stage.rdds.last().filter(|_| writes);
        if let Some(&original) = rdd.and_then(|rdd| writers.get(rdd))
            && only_redoes(&readers, stage, job, submitted, &runs[original])
        {
            let original: &mut StageRun = &mut runs[original];
            let redone = tasks
                .iter()
                .map(|&task| (task, log.tasks[task].partition.unwrap_or(log.tasks[task].index)));
            original.attempts.extend(redone);
            continue;
        }
        writers.extend(rdd.map(|rdd| (rdd, runs.len())));
        let attempts = with_partitions(log, stage, &tasks);
        runs.push(StageRun { stage, job, submitted, started, attempts });
    }
    runs.iter_mut().for_each(|run| run.attempts.sort_unstable());
    // Spark serves the lowest job id first, even if another thread's job was submitted sooner.
    let latest_job =
        |moment| log.jobs.partition_point(|job| job.submitted.is_none_or(|at| at <= moment));
    let place_of = |job: &Job| log.jobs.partition_point(|other| other.id <= job.id);
    runs.sort_by_key(|run| {
        (run.job.map_or_else(|| latest_job(run.submitted), place_of), run.stage.id)
    });
    runs
}

/// A later job gives a skipped stage a new id, and runs it only if some of its output was lost:
/// then it has fewer tasks, or starts after the stage that reads it.
fn only_redoes(
    readers: &BTreeMap<u32, Vec<&Stage>>,
    stage: &Stage,
    job: Option<&Job>,
    submitted: Millis,
    original: &StageRun,
) -> bool {
    let is_partial =
        stage.attempts.first().is_some_and(|it| it.task_count < original.stage.task_count);
    let came_first = |reader: &&Stage| {
        job.is_some_and(|job| job.stages.binary_search(&reader.id).is_ok())
            && reader.attempts.first().and_then(|it| it.submitted).is_some_and(|at| at < submitted)
    };
    is_partial || readers.get(&stage.id).is_some_and(|readers| readers.iter().any(came_first))
}

/// Before Spark 3.3, a task of a later stage attempt names only its place in that attempt. Such
/// tasks are taken to fill the partitions that had not succeeded, in order, and then to repeat
/// others.
fn with_partitions(log: &Recording, stage: &Stage, tasks: &[usize]) -> Vec<(usize, u32)> {
    let first_attempt = log.tasks[tasks[0]].stage_attempt;
    // Each task fills one partition and takes one guess at most, so no guess lies further on.
    let reach = if stage.attempts.len() > 1 { 2 * tasks.len() as u32 } else { 0 };
    let mut undone: BTreeSet<_> = (0..stage.task_count.min(reach)).collect();
    let mut guessed = BTreeMap::new();
    let (mut attempt, mut next_undone) = (first_attempt, 0);
    let mut partition = |task: &Task| {
        if task.stage_attempt > attempt {
            (attempt, next_undone) = (task.stage_attempt, 0);
        }
        let stated = task.partition.or((task.stage_attempt == first_attempt).then_some(task.index));
        let partition = stated.unwrap_or_else(|| {
            *guessed.entry((task.stage_attempt, task.index)).or_insert_with(|| {
                let guess = undone.range(next_undone..).next().copied();
                next_undone = guess.map_or(stage.task_count, |partition| partition + 1);
                guess.unwrap_or(task.index)
            })
        });
        if task.end == TaskEnd::Success {
            undone.remove(&partition);
        }
        partition
    };
    tasks.iter().map(|&task| (task, partition(&log.tasks[task]))).collect()
}
