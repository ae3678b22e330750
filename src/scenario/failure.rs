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
        /// One block of a piece's input is larger than the engine can fetch or hold.
        LargeBlock,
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
