//! A failure that a real run met, and that its scenario meets again.

use super::Memory;
use crate::units::{Bytes, Time};

section! {
    /// One piece brings the job down, unless it has the memory that it needs.
    pub(crate) struct RoundFailure {
        /// As a log's failure is named.
        pub cause: FailureCause,
        /// Its place in the round.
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
        /// `OutOfMemoryError`, exit code 52, or heartbeats lost to garbage collection. More heap
        /// can cure it.
        Heap,
        /// A container killed for memory, or a want of native or Python memory. More overhead can
        /// cure it.
        ContainerMemory,
        /// A GPU's own lack of memory.
        GpuMemory,
        /// A broadcast or a result that was too large.
        DriverMemory,
        /// A block of over 2 GiB.
        LargeBlock,
        /// A full disk.
        Disk,
        /// A process that died.
        Crash,
        /// An error in the code.
        Exception,
        /// A MapReduce task that reported no progress.
        Timeout,
        /// Repeated losses of executors.
        LostExecutors,
        /// A stop from outside.
        Cancelled,
        /// No reason given.
        Unknown,
    }
}

impl RoundFailure {
    pub fn at_once(cause: FailureCause) -> Self {
        Self { cause, piece: 0, after: Time::ZERO, needs: None, every_piece: false }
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
