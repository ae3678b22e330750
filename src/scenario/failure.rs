//! A failure that a real run met, and that its scenario meets again.

use super::Memory;
use crate::units::{Bytes, Time};

section! {
    /// One piece brings the job down, unless it has the memory that it needs.
    pub(crate) struct RoundFailure {
        pub cause: FailureCause,
        #[serde(default)]
        pub piece: u32,
        /// From its start until the job gives up, all retries included.
        #[serde(default)]
        pub after: Time,
        /// The heap, or for `container-memory` the margin, with which it does not fail.
        pub needs: Option<Bytes>,
        /// Every piece needs that much: they share a worker's room, and smaller pieces need less.
        #[serde(default)]
        pub every_piece: bool,
    }
}

choice! {
    #[derive(PartialOrd, Ord)]
    pub(crate) enum FailureCause {
        Heap,
        /// The memory that a worker has outside its heap.
        ContainerMemory,
        GpuMemory,
        DriverMemory,
        Disk,
        Crash,
        Exception,
        /// A piece reported no progress for too long.
        Timeout,
        LostExecutors,
        Cancelled,
        Unknown,
    }
}

impl RoundFailure {
    pub fn at_once(cause: FailureCause) -> Self {
        Self { cause, piece: 0, after: Time::ZERO, needs: None, every_piece: false }
    }
}

impl FailureCause {
    /// A clause that can follow "because".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Heap => "an executor ran out of heap",
            Self::ContainerMemory => "an executor outgrew its memory limit, outside the heap",
            Self::GpuMemory => "a GPU ran out of memory",
            Self::DriverMemory => "more was sent to the driver than it may hold",
            Self::Disk => "a disk was full",
            Self::Crash => "a process crashed",
            Self::Exception => "its code threw an exception",
            Self::Timeout => "a task reported no progress for too long",
            Self::LostExecutors => "executors kept being lost",
            Self::Cancelled => "it was cancelled",
            Self::Unknown => "of something that the log does not name",
        }
    }

    /// What executors that died of it did.
    pub fn as_a_death(self) -> &'static str {
        match self {
            Self::Heap => "that ran out of heap",
            Self::ContainerMemory => "killed from outside, most likely for memory",
            Self::Disk => "that ran out of disk",
            Self::Crash => "that crashed",
            _ => "that died for a reason that the log does not give",
        }
    }

    /// What bears on it, in Spark's terms.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Heap => {
                "A larger spark.executor.memory or smaller tasks bear on it; more executors and \
                 more overhead do not."
            }
            Self::ContainerMemory => {
                "A larger spark.executor.memoryOverhead bears on it; more executors do not."
            }
            Self::GpuMemory => {
                "Smaller tasks, or fewer at once on each GPU, bear on it, though the log cannot \
                 show by how much; more heap does not."
            }
            Self::DriverMemory => {
                "Collecting or broadcasting less bears on it, as do spark.driver.memory and \
                 spark.driver.maxResultSize; the executors do not."
            }
            Self::Disk => {
                "Larger local disks or less spill bear on it; the log cannot show how much room \
                 would do."
            }
            Self::Crash => {
                "The executor's own log may say why; no change to the cluster is known to cure it."
            }
            Self::Exception => "It lies in the code or its input, and not in the cluster.",
            Self::Timeout => "It hung, or spent too long on one record; its own log may say which.",
            Self::LostExecutors => {
                "Steadier machines, or output kept off them, bear on it; the log cannot show \
                 whether that would do."
            }
            Self::Cancelled => "Whatever stopped it lies outside the job.",
            Self::Unknown => "The driver's own log may say why.",
        }
    }
}

impl Memory {
    /// What a worker has of the kind of memory that this cause is a want of.
    pub fn room_against(&self, cause: FailureCause) -> Option<Bytes> {
        match cause {
            FailureCause::Heap => Some(self.size - self.reserved),
            FailureCause::ContainerMemory => Some(self.ceiling() - self.size),
            _ => None,
        }
    }
}
