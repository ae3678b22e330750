//! How things went wrong, as far as Spark's own words say.

use crate::scenario::FailureCause;

/// The error that ended a job, a query or a stream.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trouble {
    pub cause: FailureCause,
    /// One line of the log's own message.
    pub message: String,
    /// The stage and the index of the task that the message blames.
    pub task: Option<(u32, u32)>,
    /// A cancellation that is part of normal running: by adaptive planning, or a stream's stop.
    pub is_routine: bool,
    /// A cancellation because the application stopped.
    pub is_of_shutdown: bool,
}

/// Why an executor left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// Its process ended, and its machine stayed.
    Died(FailureCause),
    /// Its machine went, with any shuffle service on it.
    Node,
    Decommissioned,
    /// The cluster manager took it for someone else.
    Preempted,
    /// The driver asked for it, as dynamic allocation does for an idle one.
    Dismissed,
    /// The platform shrank the cluster.
    Scaled,
    Unexplained,
}

impl Loss {
    /// The cause of a failure that such losses bring about.
    pub(crate) fn cause(self) -> FailureCause {
        match self {
            Self::Died(cause) if cause != FailureCause::Unknown => cause,
            _ => FailureCause::LostExecutors,
        }
    }
}
