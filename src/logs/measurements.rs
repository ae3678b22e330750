//! The table that measuring yields and fitting reads. It is never changed once it is made.
//!
//! Moments are milliseconds since the Unix epoch, and lengths are milliseconds.

mod rules;
mod submission;

pub(super) use rules::{Allocation, Counting, MemoryRules, Rules};

use super::recording::{
    Batch, Gap, Loss, Millis, Operator, Particulars, StorageLevel, Task, TaskEnd, TaskMetrics,
};
use crate::{
    run,
    scenario::{FailureCause, Language, LogEngine, OperatorKind, Totals},
    units::Time,
};

/// One application, query or job.
pub(super) struct Measurements<'a> {
    pub name: Option<String>,
    /// The name as the log has it, which must not enter a scenario.
    pub title: Option<&'a str>,
    pub part: Option<crate::scenario::Part>,
    pub language: Option<Language>,
    pub rules: Rules,
    /// The first job's submission.
    pub start: Millis,
    /// The end of the last job or commit, or the last sign of work if that is later.
    pub end: Millis,
    /// Those present at some time in between, in order of arrival.
    pub executors: Vec<Executor>,
    /// In the order in which Spark serves them: by job, then by stage.
    pub stages: Vec<Stage<'a>>,
    pub datasets: Vec<Dataset>,
    pub ending: Ending,
    /// The cause of each job's failure that the application outlived.
    pub survived: Vec<FailureCause>,
    pub totals: Totals,
    pub peak_heap: u64,
    pub engine: LogEngine,
    pub particulars: &'a Particulars,
    pub gaps: &'a [Gap],
}

pub(super) struct Executor {
    pub host: u32,
    pub cores: u32,
    /// The most tasks that it can run at once.
    pub slots: u32,
    pub requested: Option<Millis>,
    pub added: Millis,
    /// When the driver learned that it had gone, if that was before the end.
    pub left: Option<(Millis, Loss)>,
    /// What tasks and cached blocks share in its heap, and outside it.
    pub pool_bytes: Option<u64>,
    pub off_heap_bytes: u64,
    /// It had run tasks before the start.
    pub was_warm: bool,
}

/// A stage that ran, with any later stage that only redid its lost output.
pub(super) struct Stage<'a> {
    pub id: u32,
    pub name: String,
    pub job: Option<u32>,
    pub query: Option<u64>,
    /// The statement that its query ran for, and the length of that query's plan as text.
    pub statement: Option<u64>,
    pub plan_size: u64,
    pub batch: Option<&'a Batch>,
    pub state_rows: Option<u64>,
    pub state_bytes: Option<u64>,
    /// Each after its inputs.
    pub operators: Vec<Operator>,
    /// As its own query had them.
    pub counting: Counting,

    pub call_site: Option<String>,
    /// The same for the same code in another run, whatever the stage's number: its call site, and
    /// on a second line its operations.
    pub fingerprint: String,
    pub input: Input,
    /// The stages whose output it fetched, and others that had ended before it was asked for.
    pub reads: Vec<usize>,
    pub after: Vec<usize>,
    /// Time since those in which no task was out.
    pub driver_time: Millis,
    /// It waited for a stream's trigger, and not for the stages before it.
    pub was_triggered: bool,
    pub is_barrier: bool,
    /// How many of an executor's slots each task takes, under its resource profile.
    pub slots_a_task: u32,
    /// It ran only on executors made for its resource profile.
    pub has_own_executors: bool,
    pub submitted: Millis,
    pub started: Millis,
    pub finished: Millis,
    /// When the driver had committed what its query wrote, if it was that query's last.
    pub committed: Option<Millis>,
    /// How many tasks it was to run.
    pub planned: u32,
    /// It computed every partition of its RDD, unlike a `take` or a failed stage.
    pub is_whole: bool,
    /// In order of launch.
    pub attempts: Vec<Attempt<'a>>,
    /// In order of launch, or of partition where cached blocks tie pieces to parts.
    pub pieces: Vec<Piece>,
}

/// What a stage reads first of all, which decides who fixes its task count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Input {
    /// Files that Spark SQL packs into splits.
    Files,
    /// Files read block by block, through Hadoop's formats.
    Blocks,
    Shuffle {
        of_sql: bool,
        /// Adaptive execution chose its task count.
        was_revised: bool,
    },
    Cache,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub task: &'a Task,
    pub partition: u32,
    /// A place in `Measurements::executors`.
    pub executor: u32,
    pub thread: u32,
    /// When its thread was free again.
    pub end: Millis,
    /// How long its thread had stood free while it waited for one.
    pub lag: u32,
    /// Attempts running in the whole cluster while it ran, on average, itself included.
    pub concurrency: f32,
}

/// One partition of a stage.
pub(super) struct Piece {
    pub partition: u32,
    /// Places among the stage's attempts: its first successful one, or else its longest,
    pub attempt: u32,
    /// and an earlier one whose time is part of its own, because it threw or was overtaken.
    pub earlier: Option<u32>,
    /// All the time for which it held a thread, or kept one waiting.
    pub time: f64,
    pub cache: Option<CacheRead>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CacheRead {
    Hit,
    /// The block was on another executor.
    Remote,
    Miss,
}

/// One RDD from its first caching to its release.
pub(super) struct Dataset {
    pub name: String,
    pub rdd: u32,
    pub level: StorageLevel,
    pub partitions: u32,
    pub producer: usize,
    /// Its producer did nothing further with it.
    pub ends_its_producer: bool,
    /// Every stage that read it, and those of them that read all of it.
    pub readers: Vec<usize>,
    pub whole_readers: Vec<usize>,
    /// The stages and the datasets that computing it reads.
    pub reads: Vec<usize>,
    pub sources: Vec<usize>,
    pub released: Option<Millis>,
    /// By partition. Empty if the log gives no clue.
    pub sizes: Vec<u64>,
    /// In order of partition.
    pub stays: Vec<Stay>,
    /// Stages, and places among their pieces, that had to compute a partition of it again.
    pub misses: Vec<(usize, usize)>,
}

/// One block on one executor.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub partition: u32,
    pub executor: u32,
    pub bytes: u64,
    pub on_disk: bool,
    pub from: Millis,
    pub until: Millis,
    pub ending: run::Ending,
}

pub(super) enum Ending {
    Finished,
    /// The log stops while work was still going on.
    CutOff,
    Failed(Failure),
}

pub(super) struct Failure {
    pub cause: FailureCause,
    pub message: String,
    /// The stage, and the place among its pieces, that brought the job down. None if the driver did.
    pub piece: Option<(usize, usize)>,
    /// Tasks or stages were still to come, so the log does not show the whole job.
    pub left_work_undone: bool,
}

impl Measurements<'_> {
    /// For reducers that started before the maps ended: when those did.
    pub fn input_whole(&self, stage: &Stage) -> Option<Millis> {
        let maps = &self.stages[*stage.reads.first()?];
        (self.engine == LogEngine::Hadoop && stage.started < maps.finished).then_some(maps.finished)
    }

    pub fn since_start(&self, moment: Millis) -> Time {
        time(moment.saturating_sub(self.start) as f64)
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.ending {
            Ending::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    pub fn attempts(&self) -> impl Iterator<Item = &Attempt<'_>> {
        self.stages.iter().flat_map(|stage| &stage.attempts)
    }
}

impl<'a> Stage<'a> {
    pub fn has(&self, kind: OperatorKind) -> bool {
        self.operators.iter().any(|operator| operator.shared.kind == kind)
    }

    pub fn attempt(&self, piece: &Piece) -> &Attempt<'a> {
        &self.attempts[piece.attempt as usize]
    }

    pub fn metrics(&self, piece: &Piece) -> &'a TaskMetrics {
        &self.attempt(piece).task.metrics
    }

    /// A figure summed over its pieces.
    pub fn total(&self, figure: impl Fn(&TaskMetrics) -> u64) -> u64 {
        self.pieces.iter().map(|piece| figure(self.metrics(piece))).sum()
    }

    pub fn succeeded(&self, piece: &Piece) -> bool {
        self.attempt(piece).succeeded()
    }

    pub fn attempts_at(&self, partition: u32) -> impl Iterator<Item = &Attempt<'a>> + Clone {
        self.attempts.iter().filter(move |attempt| attempt.partition == partition)
    }

    /// By attempt: the place of its piece.
    pub fn places_of_attempts(&self) -> impl Iterator<Item = usize> {
        let mut places: Vec<_> = self.pieces.iter().map(|piece| piece.partition).zip(0..).collect();
        places.sort_unstable();
        self.attempts.iter().map(move |&Attempt { partition, .. }| {
            // Nearly every stage has all of its partitions, and then needs no search.
            let direct = places.get(partition as usize).filter(|it| it.0 == partition);
            direct.unwrap_or_else(|| &places[places.partition_point(|it| it.0 < partition)]).1
        })
    }

    /// By piece.
    pub fn first_attempts(&self) -> Vec<&Attempt<'_>> {
        let mut firsts = vec![None; self.pieces.len()];
        for (attempt, place) in self.attempts.iter().zip(self.places_of_attempts()) {
            firsts[place].get_or_insert(attempt);
        }
        firsts.into_iter().flatten().collect()
    }
}

impl Attempt<'_> {
    pub fn succeeded(&self) -> bool {
        self.task.end == TaskEnd::Success
    }

    pub fn length(&self) -> f64 {
        (self.end - self.task.launched) as f64
    }

    /// How long it held its thread beyond its run time: launch, deserialising, results.
    pub fn overhead(&self) -> f64 {
        (self.length() - f64::from(self.task.metrics.run_millis)).max(0.0)
    }
}

impl Piece {
    /// Whether its time is free of any trouble with the cache.
    pub fn read_plainly(&self) -> bool {
        matches!(self.cache, None | Some(CacheRead::Hit))
    }
}

impl Dataset {
    pub fn has_size(&self) -> bool {
        !self.sizes.is_empty()
    }
}

/// To the millisecond, which is all that a log knows.
pub(super) fn time(millis: f64) -> Time {
    Time((millis.round() as u64).saturating_mul(1000)).min(Time::YEAR)
}

pub(super) fn millis(time: Time) -> Millis {
    time.0 / 1000
}
