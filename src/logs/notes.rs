//! What an import has to tell of its log, as facts. They hold no user's text, since their sentences
//! travel with the scenario; only a gap may name a file, which its stored sentence leaves out.

use super::recording::Gap;
use crate::{
    scenario::FailureCause,
    units::{Bytes, Time},
};

pub(crate) struct Notes {
    pub events: Vec<Event>,
    pub gaps: Vec<Gap>,
    pub assumed: Vec<Assumed>,
}

/// Something that befell the run, other than its end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    /// How many workers went in each way.
    Lost(Vec<(Departure, u64)>),
    /// The application went on after them.
    FailedJobs {
        jobs: u64,
        first: FailureCause,
    },
    MasterRestarts(u64),
    FailedAttempts(u64),
    LostMapOutputs(u64),
    Uber,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Departure {
    Died(FailureCause),
    Dismissed,
    Scaled,
    Decommissioned,
    Preempted,
    WithItsMachine,
}

/// Something that the log cannot prove, and that a prediction rests on. A round is given by the
/// engine's number for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Assumed {
    Scaling { by_platform: bool, cap: u32, is_stated: bool, startup: Time },
    OneHost,
    LaterWorkersAlike { threads: u32 },
    AnyWorkerWillDo,
    Containers(u32),
    SpareContainers(u32),
    Cores { round: u32, cores: f64 },
    Paces,
    Launch(Time),
    UberStartsFree,
    SlowStart(f64),
    NoFetching,
    ThreadShare { round: u32, share: f64 },
    MasterLostAlike,
    LossesScale,
    Migration(Bytes),
    WarmUp(Time),
    GuessedWarmUp { share: f64, most: Time, rounds: u64 },
    CacheSizedByReads,
    RebuiltAsAtFirst,
    OneCopyOfCache,
    OffHeapCacheFits,
    UnsizedCaches(u64),
    CacheRoom(f64),
    MissPrice(f64),
    Waits(Time),
    HeapSuffices,
    SpillRate(Bytes),
    Needs { size: Bytes, is_heap: bool },
    CountsFollow { rounds: u64 },
    Taught { rounds: u64 },
    StorageLimit { round: u32, rate: Bytes },
    DatabaseLimit { round: u32, records: u64 },
    NoStorageLimit,
    FirstComeFirstServed,
    JobOrder,
    SameBatches,
    Barrier,
    Alone,
    RetriesAsOne,
    NoFurtherCopies,
    OnlyStartedTasks,
}

/// Those of the notes that hold.
pub(super) fn those<T>(notes: impl IntoIterator<Item = (bool, T)>) -> Vec<T> {
    notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
}
