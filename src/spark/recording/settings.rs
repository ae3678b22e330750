//! The few settings that bear on a prediction. The rest may hold secrets and are never kept.

use std::collections::BTreeMap;

/// Keys without their `spark.` prefix.
const KEPT: &[&str] = &[
    "cores.max",
    "decommission.enabled",
    "default.parallelism",
    "driver.memory",
    "dynamicAllocation.cachedExecutorIdleTimeout",
    "dynamicAllocation.enabled",
    "dynamicAllocation.executorAllocationRatio",
    "dynamicAllocation.executorIdleTimeout",
    "dynamicAllocation.initialExecutors",
    "dynamicAllocation.maxExecutors",
    "dynamicAllocation.minExecutors",
    "dynamicAllocation.schedulerBacklogTimeout",
    "dynamicAllocation.shuffleTracking.enabled",
    "dynamicAllocation.shuffleTracking.timeout",
    "dynamicAllocation.sustainedSchedulerBacklogTimeout",
    "eventLog.logBlockUpdates.enabled",
    "executor.cores",
    "executor.decommission.forceKillTimeout",
    "executor.decommission.killInterval",
    "executor.instances",
    "executor.memory",
    "executor.memoryOverhead",
    "executor.memoryOverheadFactor",
    "files.maxPartitionBytes",
    "locality.wait",
    "locality.wait.node",
    "locality.wait.process",
    "locality.wait.rack",
    "memory.fraction",
    "memory.offHeap.enabled",
    "memory.offHeap.size",
    "memory.storageFraction",
    "memory.useLegacyMode",
    "scheduler.mode",
    "shuffle.io.maxRetries",
    "shuffle.io.retryWait",
    "shuffle.memoryFraction",
    "shuffle.service.enabled",
    "shuffle.service.fetch.rdd.enabled",
    "speculation",
    "speculation.multiplier",
    "speculation.quantile",
    "sql.adaptive.advisoryPartitionSizeInBytes",
    "sql.adaptive.coalescePartitions.enabled",
    "sql.adaptive.coalescePartitions.initialPartitionNum",
    "sql.adaptive.coalescePartitions.minPartitionNum",
    "sql.adaptive.coalescePartitions.minPartitionSize",
    "sql.adaptive.coalescePartitions.parallelismFirst",
    "sql.adaptive.enabled",
    "sql.adaptive.skewJoin.enabled",
    "sql.files.maxPartitionBytes",
    "sql.files.minPartitionNum",
    "sql.files.openCostInBytes",
    "sql.shuffle.partitions",
    "stage.maxConsecutiveAttempts",
    "standalone.executorRemoveDelayOnDisconnection",
    "storage.decommission.enabled",
    "storage.decommission.rddBlocks.enabled",
    "storage.decommission.shuffleBlocks.enabled",
    "storage.memoryFraction",
    "storage.safetyFraction",
    "task.cpus",
    "task.maxFailures",
    "yarn.executor.memoryOverhead",
];

/// Longer than any value that a kept setting can have.
const LONGEST_VALUE: usize = 64;

/// Only what the application set: Spark's defaults are not filled in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub master: Master,
    values: BTreeMap<&'static str, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Master {
    /// `threads` is `None` for `local[*]`.
    Local {
        threads: Option<u32>,
    },
    Standalone,
    Yarn,
    Kubernetes,
    Mesos,
    /// Absent, redacted or a vendor's own.
    #[default]
    Unknown,
}

impl Settings {
    /// Keeps the setting if it is one of the few that matter.
    pub(crate) fn offer(&mut self, key: &str, value: &str) {
        if key == "spark.master" {
            self.master = Master::from_address(value);
        } else if let Some(kept) = kept(key).filter(|_| value.len() <= LONGEST_VALUE) {
            self.values.insert(kept, value.trim().to_owned());
        }
    }

    /// The value of a key such as `spark.executor.memory`, as it was written.
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        debug_assert!(kept(key).is_some(), "{key} is not kept");
        self.values.get(kept(key)?).map(String::as_str)
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_ascii_lowercase().parse().ok()
    }
}

fn kept(key: &str) -> Option<&'static str> {
    let key = key.strip_prefix("spark.")?;
    KEPT.iter().copied().find(|kept| *kept == key)
}

impl Master {
    fn from_address(address: &str) -> Self {
        let mut words = address.trim().split(['[', ']', ',', ':']);
        match words.next().unwrap_or_default() {
            "local" => Self::Local { threads: words.next().unwrap_or("1").trim().parse().ok() },
            "spark" | "local-cluster" => Self::Standalone,
            "yarn" | "yarn-client" | "yarn-cluster" => Self::Yarn,
            "k8s" => Self::Kubernetes,
            "mesos" => Self::Mesos,
            _ => Self::Unknown,
        }
    }
}
