//! One task attempt. There may be millions, so it holds no text.

use super::{Loss, Millis};
use crate::scenario::FailureCause;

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

    /// The earliest that its executor can have been done with it.
    pub(crate) fn work_ends(&self) -> Millis {
        let TaskMetrics { deserialize_millis, run_millis, .. } = self.metrics;
        self.launched + u64::from(deserialize_millis) + u64::from(run_millis)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TaskEnd {
    Success,
    Threw(FailureCause),
    /// Shuffle output could not be read. `source` indexes `Recording::executors`.
    FetchFailed {
        source: Option<u32>,
    },
    ExecutorLost(Loss),
    /// Stopped by Spark: another attempt won, or its stage was cancelled.
    Killed,
    /// It started, and the log has no end for it.
    #[default]
    Unfinished,
}

impl TaskEnd {
    /// Why it failed, if it did so of itself or with its executor.
    pub(crate) fn cause(self) -> Option<FailureCause> {
        match self {
            Self::Threw(cause) => Some(cause),
            Self::ExecutorLost(loss) => Some(loss.cause()),
            _ => None,
        }
    }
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
    pub shuffle_write_millis: u32,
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

impl TaskMetrics {
    pub(crate) fn bytes_read(&self) -> u64 {
        self.input_bytes + self.shuffle_read_bytes
    }

    pub(crate) fn records_read(&self) -> u64 {
        u64::from(self.input_records) + u64::from(self.shuffle_read_records)
    }
}
