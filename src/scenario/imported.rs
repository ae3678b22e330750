//! What an import knows of a pool beyond what is simulated. The simulator never reads it.

use super::{Name, Prose, Scenario};

imports_own! {
    pub(crate) struct Imported {
        /// Only for a pool of logs.
        pub replay: Option<Replay>,
        /// Each log that was left out, and why.
        pub unread: Vec<Prose>,
        /// Whose configuration gave the groups.
        pub scheduler: Option<PoolScheduler>,
        pub unsimulated: Vec<Unsimulated>,
    }

    /// How the jobs ran on the pool as it was made, against their logs.
    pub(crate) struct Replay {
        pub jobs: u32,
        /// Those within [`REPLAY_TOLERANCE`] of their time.
        pub matched: u32,
        pub furthest: Name,
        /// Its simulated time over its real one, less 1.
        pub miss: f64,
    }
}

pub(crate) const REPLAY_TOLERANCE: f64 = 0.1;

choice! {
    pub(crate) enum PoolScheduler {
        Capacity,
        Fair,
        Yunikorn,
    }

    /// What a scheduler's configuration does, or leaves open, that the pool does not follow.
    #[derive(PartialOrd, Ord)]
    pub(crate) enum Unsimulated {
        PreemptionUnknown,
        PreemptionAssumed,
        HeededWarning,
        GradualPreemption,
        PreemptionThreshold,
        UnequalPatience,
        PreemptionFence,
        WithinQueue,
        UserLimits,
        RunningLimit,
        MastersLimit,
        Ordering,
        Priorities,
        Placement,
        Labels,
        Nesting,
        Templates,
        UnknownQueue,
        Overcommitted,
        OtherPartitions,
        OtherResources,
        Stopped,
        #[serde(other)]
        Other,
    }
}

impl Scenario {
    pub fn pool_scheduler(&self) -> Option<PoolScheduler> {
        self.imported.as_ref()?.scheduler
    }
}
