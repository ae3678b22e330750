//! One try at one piece.

use serde::Serialize;

use crate::units::{Bytes, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Attempt {
    pub round: u32,
    pub piece: u32,
    pub worker: u32,
    pub thread: u32,
    /// How many more of its worker's threads it took.
    pub further_threads: u32,
    pub start: Time,
    pub end: Time,
    pub fate: Fate,
    /// It began as a speculative copy, beside another attempt at its piece.
    pub is_copy: bool,
    /// The part of its time spent on launch, warm-up, spill, pauses, remote reads, waiting for
    /// input and the cost that any piece has.
    pub overhead: Time,
    /// The part of `overhead` spent waiting for shared storage, disks, network or cores. It is
    /// kept for an attempt that failed too.
    pub contended: Time,
    /// The part spent computing pins' parts again.
    pub rebuilding: Time,
    pub usage: Usage,
}

/// What an attempt was given to read, and what it held. Zero where unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Usage {
    pub bytes: Bytes,
    pub records: u64,
    /// The most that the engine's books showed for it.
    pub peak_memory: Bytes,
    pub spill: Bytes,
    /// What it held outside those books.
    pub untracked: Bytes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fate {
    /// The piece's first completion.
    #[default]
    Useful,
    /// A completed repeat, after the output was lost.
    Redone,
    /// Cut short by its worker's leaving, a restart, its twin's completion or the job's end.
    Abandoned,
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Failure {
    /// The engine refused an allocation. Only the attempt is lost.
    Refused,
    /// Its memory use got the whole worker killed.
    Killed,
    /// Any other fault, of the machine or of the moment.
    Fault,
    /// Its input was on a worker that had gone. This does not count against the piece.
    Fetch,
}

impl Fate {
    #[inline]
    pub fn is_completion(self) -> bool {
        matches!(self, Self::Useful | Self::Redone)
    }
}

impl Attempt {
    #[inline]
    pub fn threads(&self) -> u32 {
        1 + self.further_threads
    }

    pub fn length(&self) -> Time {
        self.end - self.start
    }
}
