//! The stages that ran, as steps with one piece for each partition, and the attempts at them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Scope, lanes::Lanes, median, millis, quantity};
use crate::{
    error::Error,
    spark::recording::{Job, Millis, Recording, Stage, Task, TaskEnd, Totals},
    units::Time,
};

/// How often Spark offers free threads again, so the longest that a hand-out itself can lag.
const OFFER_INTERVAL: Millis = 1000;

/// The part of a recording that is being imported.
pub(super) struct Extract<'a> {
    pub log: &'a Recording,
    pub jobs: Vec<&'a Job>,
    pub lanes: Lanes,
    /// In the order in which Spark serves them: by job, then by stage.
    pub steps: Vec<Step<'a>>,
    pub start: Millis,
    pub end: Millis,
    /// What a task usually takes beyond its run time.
    pub usual_overhead: f64,
}

/// A stage, with any later stage that only redid its lost output.
pub(super) struct Step<'a> {
    pub stage: &'a Stage,
    pub job: Option<&'a Job>,
    pub submitted: Millis,
    /// Every attempt, in order of launch, as a task's number and its partition.
    pub attempts: Vec<(usize, u32)>,
    /// In order of launch, or of partition where cached blocks tie pieces to parts.
    pub pieces: Vec<Piece>,
    pub reads: Vec<usize>,
    pub after: Vec<usize>,
    pub delay: Millis,
    pub started: Millis,
    pub finished: Millis,
}

pub(super) struct Piece {
    pub partition: u32,
    /// The number of its first successful task, or else of its longest.
    pub task: usize,
    /// Milliseconds. At first all that it took; then less each cost that a what-if can move.
    pub own: f64,
    /// The milliseconds that it spent on a cached block that was missing.
    pub rebuilding: f64,
    pub missed_cache: bool,
    /// Attempts whose time is part of its own: those that threw, or one that a copy overtook.
    pub earlier: Vec<usize>,
}

impl Piece {
    /// Every attempt whose time is in `own`.
    pub fn tasks(&self) -> impl Iterator<Item = usize> {
        self.earlier.iter().copied().chain([self.task])
    }
}

impl Step<'_> {
    pub fn name(&self) -> String {
        format!("stage {}", self.stage.id)
    }

    /// The RDD that it computes.
    pub fn rdd(&self) -> Option<u32> {
        self.stage.rdds.last().copied()
    }

    pub fn job_submitted(&self) -> Millis {
        self.job.and_then(|job| job.submitted).unwrap_or(self.submitted)
    }
}

impl<'a> Extract<'a> {
    pub fn of(log: &'a Recording, scope: Scope) -> Result<Self, Error> {
        let jobs: Vec<_> = log.jobs.iter().filter(|job| scope.covers(job)).collect();
        let Some(start) = jobs.iter().filter_map(|job| job.submitted).min() else {
            return Err(scope.absent_from(log));
        };
        let is_covered =
            |step: &Step| step.job.map_or(scope == Scope::Application, |job| scope.covers(job));
        let mut steps = gather(log);
        // Work with no job is kept only from the first job on, as the recorded time is.
        steps.retain(|step| is_covered(step) && (step.job.is_some() || step.submitted >= start));
        if steps.is_empty() {
            return Err(Error::new("no task had started, so there is nothing to simulate"));
        }
        let lanes = Lanes::of(log);
        let mut extract =
            Self { log, jobs, lanes, steps: Vec::new(), start, end: start, usual_overhead: 0.0 };
        steps.iter_mut().for_each(|step| extract.cut_into_pieces(step));
        let job_ends = extract.jobs.iter().filter_map(|job| job.ended);
        extract.end =
            job_ends.chain(steps.iter().map(|step| step.finished)).fold(start, Millis::max);
        let pieces = steps.iter().flat_map(|step| &step.pieces);
        let overheads = pieces
            .filter(|piece| extract.succeeded(piece))
            .map(|piece| extract.overhead(piece.task));
        extract.usual_overhead = median(overheads).unwrap_or(0.0);
        extract.steps = steps;
        Ok(extract)
    }

    pub fn task(&self, piece: &Piece) -> &'a Task {
        &self.log.tasks[piece.task]
    }

    pub fn succeeded(&self, piece: &Piece) -> bool {
        self.task(piece).end == TaskEnd::Success
    }

    /// How long a task held its thread beyond its run time: launch, deserialising, results.
    pub fn overhead(&self, task: usize) -> f64 {
        let (logged, seat) = (&self.log.tasks[task], self.lanes.seats[task]);
        (seat.end - logged.launched).saturating_sub(logged.metrics.run_millis.into()) as f64
    }

    pub fn since_start(&self, moment: Millis) -> Time {
        super::time(moment.saturating_sub(self.start) as f64)
    }

    pub fn locality_wait(&self) -> Time {
        let wait = |key| quantity(self.log, key, "ms");
        let stated = wait("spark.locality.wait.process").or_else(|| wait("spark.locality.wait"));
        stated.unwrap_or(Time::from_whole_seconds(3))
    }

    /// Whether the step computed every partition of its RDD, unlike a `take` or a failed stage.
    pub fn is_whole(&self, step: &Step) -> bool {
        let rdd = step.rdd().and_then(|id| self.log.rdd(id));
        let partitions = rdd.map_or(step.stage.task_count, |rdd| rdd.partitions);
        step.pieces.len() == partitions as usize
            && step.pieces.iter().all(|piece| piece.partition < partitions)
    }

    /// The failed jobs that no successful job ended after, earliest first.
    pub fn last_failures(&self) -> Vec<&'a Job> {
        let successes = self.jobs.iter().filter(|job| job.failure.is_none());
        let last_success = successes.filter_map(|job| job.ended).max();
        let is_final = |job: &&Job| job.failure.is_some() && job.ended >= last_success;
        let mut failures: Vec<_> = self.jobs.iter().copied().filter(is_final).collect();
        failures.sort_by_key(|job| job.ended);
        failures
    }

    pub fn totals(&self, scope: Scope) -> Totals {
        let whole = self.log.totals();
        if scope == Scope::Application {
            return whole;
        }
        let attempts = self.steps.iter().flat_map(|step| &step.attempts);
        let tasks = attempts.map(|&(task, _)| &self.log.tasks[task]);
        let ended = tasks.filter(|task| task.end != TaskEnd::Unfinished);
        let last_end = self.jobs.iter().filter_map(|job| job.ended).max();
        Totals {
            elapsed: last_end.map(|end| self.since_start(end).seconds()),
            task_attempts: ended.clone().count(),
            task_seconds: ended.clone().fold(0.0, |sum, task| sum + task.duration() as f64)
                / 1000.0,
            jobs: self.jobs.len(),
            stage_attempts: self.steps.iter().map(|step| step.stage.attempts.len()).sum(),
            successful_tasks: ended.filter(|task| task.end == TaskEnd::Success).count(),
            ..whole
        }
    }

    fn cut_into_pieces(&self, step: &mut Step) {
        let mut by_partition = step.attempts.clone();
        by_partition.sort_by_key(|&(_, partition)| partition);
        let mut pieces: Vec<_> = by_partition
            .chunk_by(|a, b| a.1 == b.1)
            .map(|attempts| (attempts[0].0, self.piece(step, attempts)))
            .collect();
        pieces.sort_by_key(|&(first_task, _)| first_task);
        step.pieces = pieces.into_iter().map(|(_, piece)| piece).collect();
        let ends = step.pieces.iter().flat_map(Piece::tasks).map(|task| self.end_of(step, task));
        step.finished = ends.fold(0, Millis::max);
    }

    /// Nothing waits for a task that outlives its job.
    fn end_of(&self, step: &Step, task: usize) -> Millis {
        let job_end = step.job.and_then(|job| job.ended).unwrap_or(Millis::MAX);
        self.lanes.seats[task].end.min(job_end).max(self.log.tasks[task].launched)
    }

    fn piece(&self, step: &Step, attempts: &[(usize, u32)]) -> Piece {
        let tasks = &self.log.tasks;
        let numbers = || attempts.iter().map(|&(task, _)| task);
        let length = |task: usize| self.end_of(step, task) - tasks[task].launched;
        let (first, partition) = attempts[0];
        let success = numbers().find(|&task| tasks[task].end == TaskEnd::Success);
        let task = success.or(numbers().max_by_key(|&task| length(task))).unwrap_or(first);
        // Attempts lost with an executor are left out: the scenario's reclaims make those again.
        let threw = |&other: &usize| {
            let is_before_success = success.is_none_or(|success| other < success);
            other != task
                && is_before_success
                && matches!(tasks[other].end, TaskEnd::Failed | TaskEnd::OutOfMemory)
        };
        let (earlier, before) = if tasks[task].speculative && task != first {
            (vec![first], (tasks[task].launched - tasks[first].launched) as f64)
        } else {
            let lengths = numbers().filter(threw).map(|task| length(task) as f64);
            (numbers().filter(threw).collect(), lengths.sum())
        };
        let own = (self.hand_out_lag(step, first) + length(task)) as f64 + before;
        Piece { partition, task, own, rebuilding: 0.0, missed_cache: false, earlier }
    }

    /// How long the thread stood free while this task waited for it, which is part of what a
    /// task costs. Waits for cached blocks are simulated, and so left out.
    pub fn hand_out_lag(&self, step: &Step, task: usize) -> Millis {
        let waiting_since = self.lanes.seats[task].free_since.max(step.started);
        let lag = self.log.tasks[task].launched.saturating_sub(waiting_since);
        let longest = match step.stage.cached_rdds.is_empty() {
            true => millis(self.locality_wait()) + OFFER_INTERVAL,
            false => OFFER_INTERVAL / 10,
        };
        if lag <= longest { lag } else { 0 }
    }
}

/// Every step of the application, without its pieces.
fn gather(log: &Recording) -> Vec<Step<'_>> {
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
    let mut steps: Vec<Step> = Vec::new();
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
            && only_redoes(&readers, stage, job, submitted, &steps[original])
        {
            let original: &mut Step = &mut steps[original];
            let redone = tasks
                .iter()
                .map(|&task| (task, log.tasks[task].partition.unwrap_or(log.tasks[task].index)));
            original.attempts.extend(redone);
            continue;
        }
        writers.extend(rdd.map(|rdd| (rdd, steps.len())));
        let (attempts, (pieces, reads, after)) =
            (with_partitions(log, stage, &tasks), Default::default());
        steps.push(Step {
            stage,
            job,
            submitted,
            attempts,
            pieces,
            reads,
            after,
            delay: 0,
            started,
            finished: started,
        });
    }
    steps.iter_mut().for_each(|step| step.attempts.sort_unstable());
    // Spark serves the lowest job id first, even if another thread's job was submitted sooner.
    let latest_job =
        |moment| log.jobs.partition_point(|job| job.submitted.is_none_or(|at| at <= moment));
    let place_of = |job: &Job| log.jobs.partition_point(|other| other.id <= job.id);
    steps.sort_by_key(|step| {
        (step.job.map_or_else(|| latest_job(step.submitted), place_of), step.stage.id)
    });
    steps
}

/// A later job gives a skipped stage a new id, and runs it only if some of its output was lost:
/// then it has fewer tasks, or starts after the stage that reads it.
fn only_redoes(
    readers: &BTreeMap<u32, Vec<&Stage>>,
    stage: &Stage,
    job: Option<&Job>,
    submitted: Millis,
    original: &Step,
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
