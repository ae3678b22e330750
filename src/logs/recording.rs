//! What a log says happened, whichever engine wrote it: jobs of stages of tasks, run by executors.
//! A reader leaves empty what its engine does not have, such as queries or cached datasets.
//!
//! Times are milliseconds since the Unix epoch, durations are milliseconds and sizes are bytes.
//! No figure is negative, and a task's sizes can be summed over all tasks without overflow.

mod command;
mod gap;
mod history;
mod operator;
mod settings;
mod task;
mod totals;
mod trouble;

use std::{collections::BTreeMap, sync::Arc};

pub(crate) use command::Command;
pub(crate) use gap::Gap;
pub(crate) use history::{History, MAP, REDUCE, Shuffle};
pub(crate) use operator::{CountOrigin, Operator, Partitioning, Table};
pub(crate) use settings::{Master, Settings};
pub(crate) use task::{Locality, ReadMethod, Task, TaskEnd, TaskMetrics};
pub(crate) use trouble::{Loss, Trouble};

use crate::scenario::{FailureCause, Language, LogEngine, OperatorKind};

pub(crate) type Millis = u64;

/// One attempt of one application.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Recording {
    pub application: Application,
    /// As the last job had them, and as the application was launched.
    pub settings: Settings,
    pub launch_settings: Settings,
    /// None where the log does not show it, as when the driver ran on the cluster.
    pub command: Option<Command>,
    /// What a task needs under each resource profile, by its id.
    pub profiles: BTreeMap<u32, Profile>,
    /// Those that were announced or ran a task, in order of arrival.
    pub executors: Vec<Executor>,
    /// By id, as are `queries`, `stages` and `rdds`. Ids need not start at 0 or be contiguous.
    pub jobs: Vec<Job>,
    pub queries: Vec<Query>,
    /// Every stage that a job lists or a task names, skipped ones too.
    pub stages: Vec<Stage>,
    pub rdds: Vec<Rdd>,
    /// Every task attempt once, in order of launch.
    pub tasks: Vec<Task>,
    /// In order of time. Only blocks of RDDs.
    pub block_updates: Vec<BlockUpdate>,
    /// In order of time.
    pub unpersists: Vec<Unpersist>,
    /// By stage and cause: a line of the first message with which a task failed so.
    pub task_messages: BTreeMap<(u32, FailureCause), String>,
    pub streams: Streams,
    /// The most heap that any executor was seen to use. Logged from Spark 3.0, and 0 if not.
    pub peak_heap: u64,
    pub particulars: Particulars,
    /// A Flink job has no stages or tasks, and nothing here but this and its `application`.
    pub stream: Option<Box<super::flink::Replies>>,
    pub gaps: Vec<Gap>,
}

/// The engine that wrote a log, with what only its logs say.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Particulars {
    #[default]
    Spark,
    /// Its executors are containers, and its stages `MAP` and `REDUCE`.
    Hadoop(History),
}

impl Recording {
    pub(crate) fn engine(&self) -> LogEngine {
        match self.particulars {
            Particulars::Spark => LogEngine::Spark,
            Particulars::Hadoop(_) => LogEngine::Hadoop,
        }
    }

    pub(crate) fn stage(&self, id: u32) -> Option<&Stage> {
        self.stages.binary_search_by_key(&id, |stage| stage.id).ok().map(|at| &self.stages[at])
    }

    pub(crate) fn query(&self, id: u64) -> Option<&Query> {
        self.queries.binary_search_by_key(&id, |query| query.id).ok().map(|at| &self.queries[at])
    }

    /// The SQL statement that a job ran for, though a child execution may have run it.
    pub(crate) fn statement_of(&self, job: &Job) -> Option<u64> {
        job.query.map(|id| self.query(id).and_then(|query| query.root).unwrap_or(id))
    }

    pub(crate) fn rdd(&self, id: u32) -> Option<&Rdd> {
        self.rdds.binary_search_by_key(&id, |rdd| rdd.id).ok().map(|at| &self.rdds[at])
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Application {
    pub name: Option<String>,
    pub id: Option<String>,
    pub attempt: Option<String>,
    /// The scheduler's queue that it was submitted to, by its name or its path.
    pub queue: Option<String>,
    /// The engine's.
    pub version: Option<String>,
    pub language: Option<Language>,
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    /// Logged from Spark 4.0.
    pub exit_code: Option<u32>,
    /// The latest time in the log, which stands for the end of whatever never ended.
    pub last_seen: Millis,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Executor {
    /// `driver` in local mode.
    pub id: String,
    /// Executors on one host share this number. Host names are not kept.
    pub host: u32,
    /// `None`, like `added`, if the executor was never announced.
    pub cores: Option<u32>,
    /// The id of its resource profile. Logged from Spark 3.4.
    pub profile: Option<u32>,
    /// How many it has of each other resource, such as `gpu`.
    pub resources: Vec<(String, u32)>,
    pub requested: Option<Millis>,
    pub added: Option<Millis>,
    /// The first report: decommissioning makes two.
    pub removed: Option<Removal>,
    pub block_manager_added: Option<Millis>,
    /// The most that the block manager could hold in the heap.
    pub maximum_memory: Option<u64>,
    pub off_heap_memory: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Profile {
    /// What a task takes of each resource, `cpus` among them. Any may be a fraction.
    pub task_amounts: Vec<(String, f64)>,
    /// What it asks for each executor, where it says.
    pub executor_cores: Option<u32>,
}

/// What the application's streaming queries reported.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Streams {
    /// How long each batch took, from its trigger to its commit.
    pub batch_lengths: Vec<u32>,
    /// How many were stopped with no error.
    pub stopped: u32,
    /// The first that ended in an error. The event has no time: this is the latest before it.
    pub failure: Option<(Millis, Trouble)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Removal {
    pub time: Millis,
    /// The first line of Spark's reason.
    pub reason: String,
    pub loss: Loss,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Job {
    pub id: u32,
    /// `None` if only the job's end is in the log.
    pub submitted: Option<Millis>,
    pub ended: Option<Millis>,
    pub failure: Option<Trouble>,
    /// Sorted. Includes stages that the job skipped.
    pub stages: Vec<u32>,
    /// The id of its SQL execution.
    pub query: Option<u64>,
    pub description: Option<String>,
    pub batch: Option<Batch>,
    /// How many paths it listed, if that is all that it did.
    pub listed_paths: Option<u64>,
}

/// The batch of a stream that a job belongs to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Batch {
    /// Structured Streaming's query id and batch number.
    Numbered(String, u64),
    /// A discretized stream's batch, which is named by when it was due.
    Due(Millis),
}

/// A SQL execution.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Query {
    pub id: u64,
    /// The statement that it runs for, where that is another execution. Logged from Spark 3.4.
    pub root: Option<u64>,
    pub description: String,
    /// The settings of its session, beyond those of the launch.
    pub settings: Settings,
    /// The length of its first plan as text.
    pub plan_size: u64,
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    /// Logged from Spark 3.4.
    pub failure: Option<Trouble>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub id: u32,
    /// Empty if only its tasks are in the log.
    pub name: String,
    /// Sorted. `None` where the log does not say, as in Spark 1.3.
    pub parents: Option<Vec<u32>>,
    /// The id of its resource profile.
    pub profile: u32,
    /// The most tasks that the log ever gives it; an attempt may run fewer.
    pub task_count: u32,
    /// Sorted, so the last is the RDD that the stage computes.
    pub rdds: Vec<u32>,
    /// Those of `rdds` that were marked for caching at the time of this stage. Sorted.
    pub cached_rdds: Vec<u32>,
    /// By number. Empty if the stage was skipped.
    pub attempts: Vec<StageAttempt>,
    /// Those of its query's plan that it ran, each after its inputs.
    pub operators: Vec<Operator>,
    /// Its call site is one that opens files, such as a reader's `csv`.
    pub opens_files: bool,
    /// The state of a stream that it kept.
    pub state_rows: Option<u64>,
    pub state_bytes: Option<u64>,
}

impl Stage {
    pub(crate) fn was_submitted(&self) -> bool {
        !self.attempts.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StageAttempt {
    pub number: u16,
    pub task_count: u32,
    /// `None` for an attempt with no task to run.
    pub submitted: Option<Millis>,
    /// The first report: an aborted attempt completes twice.
    pub completed: Option<Millis>,
    /// The first line of the reason, if the attempt failed.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rdd {
    pub id: u32,
    pub name: String,
    /// The operation that made it, such as `textFile` or `Exchange`.
    pub scope: Option<String>,
    pub kind: Option<OperatorKind>,
    /// Only for one that reads a table.
    pub table: Option<Arc<Table>>,
    /// Empty for a source, and in Spark 1.3.
    pub parents: Vec<u32>,
    /// The level at which it was cached, if it ever was.
    pub storage: StorageLevel,
    pub partitions: u32,
    /// Its stage's tasks must all run at once.
    pub is_barrier: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StorageLevel {
    pub memory: bool,
    pub disk: bool,
    pub off_heap: bool,
    pub deserialized: bool,
    pub replication: u8,
}

impl StorageLevel {
    pub(crate) fn is_cached(self) -> bool {
        self.memory || self.disk || self.off_heap
    }
}

/// A cached block's new sizes on one executor. Both are 0 when it is dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BlockUpdate {
    /// The event has no time: this is the latest time before it, or its task's finish.
    pub time: Millis,
    pub rdd: u32,
    pub partition: u32,
    /// An index into `Recording::executors`.
    pub executor: u32,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unpersist {
    /// The event has no time: this is the latest time before it.
    pub time: Millis,
    pub rdd: u32,
}
