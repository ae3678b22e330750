//! What an import knows of a pool or a stream beyond what is simulated. The simulator never reads it.

use super::{Name, Prose, Scenario};
use crate::units::Time;

imports_own! {
    pub(crate) struct Imported {
        /// Only for a pool of logs.
        pub replay: Option<Replay>,
        /// Each log that was left out, and why.
        pub unread: Vec<Prose>,
        /// Whose configuration gave the groups.
        pub scheduler: Option<PoolScheduler>,
        /// It gives no amounts, so the shares follow the pool's size by themselves.
        pub is_relative: bool,
        pub unsimulated: Vec<Unsimulated>,
        pub flink: Option<FlinkJob>,
    }

    /// What a Flink job's archive says of it.
    pub(crate) struct FlinkJob {
        /// By operator: the hash by which Flink knows its vertex.
        pub vertices: Vec<String>,
        pub ran_for: Time,
        pub failures: u32,
        /// How long a checkpoint took from end to end, on average.
        pub checkpoint_time: Time,
        pub doubts: Vec<StreamDoubt>,
    }

    /// How the jobs ran on the pool as it was made, against their logs.
    pub(crate) struct Replay {
        pub jobs: u32,
        /// Those within 10% of their logs' times.
        pub matched: u32,
        /// Those of the others that are quicker for not being preempted as they really were.
        pub spared: u32,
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

    pub(crate) enum StreamDoubt {
        NoRecords,
        NoSubtasks,
        NoCheckpointConfig,
        NoPause,
        NoRestore,
        HeldBack,
        Skewed,
        Brief,
        #[serde(other)]
        Other,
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
    pub fn flink_job(&self) -> Option<&FlinkJob> {
        self.imported.as_ref()?.flink.as_ref()
    }

    pub fn pool_scheduler(&self) -> Option<PoolScheduler> {
        self.imported.as_ref()?.scheduler
    }
}
