//! Why a run failed, stalled or stopped short.

use super::Failure;
use crate::{scenario::FailureCause, units::Time};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    /// It fails as a real run did.
    Recorded(FailureCause),
    RestUnknown,
    NoRoom {
        pin: String,
        worker: u32,
    },
    OutOfAttempts {
        round: String,
        piece: u32,
        attempts: u32,
        last: Failure,
    },
    /// The round's pieces must all start at once.
    TooNarrow {
        round: String,
        needed: u64,
        threads: u64,
    },
    LossesOutpace,
    NoWorker,
    /// This and the next are a continuous job's.
    ProviderOutpaces,
    /// A continuous job lost a worker, and takes none.
    NoRecoveryPoint,
    Behind {
        records: f64,
        after: Time,
        lag: Lag,
    },
    InJob(String, Box<Self>),
}

/// What keeps a continuous job behind. Rates are records a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lag {
    NoWorker,
    TooNarrow { threads: u32, width: u32 },
    Restarting,
    Gaining { seconds: f64 },
    AboutToWiden,
    Losing { input: f64, capacity: f64 },
}
