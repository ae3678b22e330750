//! One task attempt. There may be millions, so it holds no text.

use super::Millis;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Task {
    pub stage: u32,
    pub stage_attempt: u16,
    /// Its place in the stage attempt, which is its partition only if the attempt runs them all.
    pub index: u32,
    /// Logged from Spark 3.3.
    pub partition: Option<u32>,
    pub attempt: u16,
    /// An index into `Recording::executors`.
    pub executor: u32,
    pub launched: Millis,
    /// Never before `launched`. For an unfinished task, the latest time in the log.
    pub finished: Millis,
    pub locality: Locality,
    pub speculative: bool,
    /// The first end reported.
    pub end: TaskEnd,
    /// Spark later reported it `Resubmitted`: its output was lost while its stage still ran.
    pub output_lost: bool,
    /// Given up for lost, it later reported success after all.
    pub succeeded_late: bool,
    /// All 0 where the log has none, as for most failures.
    pub metrics: TaskMetrics,
}

impl Task {
    pub(crate) fn duration(&self) -> Millis {
        self.finished - self.launched
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TaskEnd {
    Success,
    /// It threw for want of memory, or its executor died or was killed for that.
    OutOfMemory,
    /// Shuffle output could not be read. `source` indexes `Recording::executors`.
    FetchFailed {
        source: Option<u32>,
    },
    ExecutorLost,
    /// Stopped by Spark: another attempt won, or its stage was cancelled.
    Killed,
    /// Any other failure.
    Failed,
    /// It started, and the log has no end for it.
    #[default]
    Unfinished,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Locality {
    Process,
    Node,
    Rack,
    NoPreference,
    #[default]
    Any,
}

/// Where input came from. Logged only before Spark 2.0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ReadMethod {
    Memory,
    Disk,
    /// A cached block on another executor.
    Network,
    /// The source itself.
    Hadoop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TaskMetrics {
    pub deserialize_millis: u32,
    pub run_millis: u32,
    /// The CPU time within those two. Logged from Spark 2.1.
    pub deserialize_cpu_millis: u32,
    pub run_cpu_millis: u32,
    pub garbage_collection_millis: u32,
    pub fetch_wait_millis: u32,
    /// Read from a source or from cached blocks.
    pub input_bytes: u64,
    pub input_records: u32,
    pub read_method: Option<ReadMethod>,
    /// Local and remote together.
    pub shuffle_read_bytes: u64,
    pub shuffle_read_records: u32,
    pub shuffle_write_bytes: u64,
    pub output_bytes: u64,
    pub memory_spill_bytes: u64,
    pub disk_spill_bytes: u64,
    /// Logged from Spark 3.0.
    pub peak_execution_bytes: u64,
}
