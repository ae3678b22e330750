//! The few settings that bear on a prediction. The rest may hold secrets and are never kept.

use std::{collections::BTreeMap, str::FromStr};

use serde::de::DeserializeOwned;

/// Keys without their `spark.` prefix.
const KEPT: &[&str] = &[
    "cores.max",
    "databricks.clusterUsageTags.clusterMaxWorkers",
    "databricks.clusterUsageTags.clusterMinWorkers",
    "databricks.clusterUsageTags.clusterScalingType",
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
    "dynamicAllocation.shuffleTracking.timeout",
    "dynamicAllocation.sustainedSchedulerBacklogTimeout",
    "executor.cores",
    "executor.instances",
    "executor.memory",
    "executor.memoryOverhead",
    "executor.memoryOverheadFactor",
    "executor.pyspark.memory",
    "executor.resource.gpu.amount",
    "hadoop.yarn.scheduler.maximum-allocation-mb",
    "kubernetes.executor.limit.cores",
    "kubernetes.executor.request.cores",
    "kubernetes.memoryOverheadFactor",
    "locality.wait",
    "locality.wait.process",
    "memory.fraction",
    "memory.storageFraction",
    "memory.useLegacyMode",
    "scheduler.mode",
    "shuffle.manager",
    "shuffle.service.enabled",
    "shuffle.sort.io.plugin.class",
    "speculation",
    "sql.adaptive.advisoryPartitionSizeInBytes",
    "sql.adaptive.coalescePartitions.enabled",
    "sql.adaptive.coalescePartitions.initialPartitionNum",
    "sql.adaptive.coalescePartitions.minPartitionNum",
    "sql.adaptive.coalescePartitions.parallelismFirst",
    "sql.adaptive.enabled",
    "sql.files.maxPartitionBytes",
    "sql.files.minPartitionNum",
    "sql.files.openCostInBytes",
    "sql.leafNodeDefaultParallelism",
    "sql.shuffle.partitions",
    "standalone.executorRemoveDelayOnDisconnection",
    "storage.decommission.enabled",
    "storage.decommission.shuffleBlocks.enabled",
    "task.cpus",
    "task.maxFailures",
    "task.resource.gpu.amount",
    "yarn.executor.memoryOverhead",
    "yarn.executor.memoryOverheadFactor",
];

/// Longer than any value that a kept setting can have.
const LONGEST_VALUE: usize = 128;

/// Only what the application set: Spark's defaults are not filled in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub master: Master,
    values: BTreeMap<&'static str, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Master {
    /// `threads` is `None` for `local[*]`, and `attempts` is the 4 of `local[2,4]`.
    Local {
        threads: Option<u32>,
        attempts: Option<u32>,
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

    /// Those that were set, without their `spark.` prefix.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.values.keys().copied()
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.to_ascii_lowercase().parse().ok()
    }

    pub(crate) fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.parse().ok()
    }

    /// A time or size in Spark's spelling, where a bare number has the unit `bare`.
    pub(crate) fn quantity<T: DeserializeOwned>(&self, key: &str, bare: &str) -> Option<T> {
        let text = self.text(key)?;
        let unit = if text.ends_with(|last: char| last.is_ascii_digit()) { bare } else { "" };
        serde_json::from_value(format!("{text}{unit}").into()).ok()
    }

    /// The keys of those that `other` has otherwise, or lacks.
    pub(crate) fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'static str> + 'a {
        self.keys().filter(|key| self.values.get(key) != other.values.get(key))
    }

    /// Takes on those of `other`, in place of its own.
    pub(crate) fn overrule(&mut self, other: Self) {
        self.values.extend(other.values);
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
            "local" => {
                let mut number = |absent| words.next().unwrap_or(absent).trim().parse().ok();
                Self::Local { threads: number("1"), attempts: number("") }
            }
            "spark" | "local-cluster" => Self::Standalone,
            "yarn" | "yarn-client" | "yarn-cluster" => Self::Yarn,
            "k8s" => Self::Kubernetes,
            "mesos" => Self::Mesos,
            _ => Self::Unknown,
        }
    }
}
