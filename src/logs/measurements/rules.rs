//! The rules that the application ran under: its settings, with the defaults of its Spark version.

use super::Input;
use crate::{
    logs::recording::{Loss, Master, Query, Recording, Settings},
    scenario::{LogEngine, Manager, Output, Submission},
    units::{Bytes, Time},
};

/// Shuffle managers and plug-ins that keep output on servers of their own.
const REMOTE_SHUFFLES: [&str; 7] =
    ["celeborn", "uniffle", "rss", "remoteshuffle", "s3shuffle", "chopper", "cloudshuffle"];

pub(in crate::logs) struct Rules {
    /// `spark.executor.instances`, or 0.
    pub instances: u32,
    pub manager: Manager,
    pub version: (u32, u32),
    pub output: Output,
    /// Failures of one task that fail its job.
    pub attempts: Option<u32>,
    pub locality_wait: Time,
    pub is_fair: bool,
    pub speculates: bool,
    pub decommissions: bool,
    /// A decommissioned executor sends its shuffle output to the others.
    pub migrates: bool,
    /// How long the driver waits after a disconnection, for the cause to arrive.
    pub removal_delay: Option<Time>,
    pub allocation: Option<Allocation>,
    pub memory: MemoryRules,
    pub counting: Counting,
    pub submission: Submission,
    /// The application's own start, from which its first executors were asked for.
    pub launched: Option<u64>,
    pub has_ended: bool,
}

/// Spark's dynamic allocation, or a platform's own scaling.
pub(in crate::logs) struct Allocation {
    pub by_platform: bool,
    pub min: u32,
    pub max: Option<u32>,
    pub initial: u32,
    pub ratio: Option<f64>,
    pub backlog: Option<Time>,
    pub sustained_backlog: Option<Time>,
    pub idle: Option<Time>,
    /// An idle executor stays for as long as it holds cached blocks or output.
    pub keeps_holders: bool,
}

pub(in crate::logs) struct MemoryRules {
    pub heap: Option<Bytes>,
    pub fraction: f64,
    /// The share of the pool in which cached blocks cannot be evicted by tasks.
    pub storage_fraction: f64,
    /// The cache has a share of its own, from which it evicts ahead to unroll a block.
    pub is_legacy: bool,
    /// Executors run in containers, which are killed when they outgrow heap and overhead.
    pub has_containers: bool,
    pub overhead: Option<Bytes>,
    pub overhead_factor: Option<f64>,
    pub python: Bytes,
}

/// What decides task counts.
#[derive(Clone, Copy)]
pub(in crate::logs) struct Counting {
    pub shuffle_partitions: u32,
    /// That count is adaptive execution's own setting, which overrules the usual one.
    pub is_initial_count: bool,
    /// `spark.default.parallelism`. Without it, Spark goes by the cores that it has.
    pub parallelism: Option<u32>,
    /// The count that file scans aim at, if a setting fixes it.
    pub scan_parallelism: Option<u32>,
    pub split: Bytes,
    pub open_cost: Bytes,
    pub coalesces: bool,
    pub advisory_size: Bytes,
    /// Coalescing leaves about a task for each core.
    pub coalesces_to_cores: bool,
}

impl Rules {
    pub fn of(log: &Recording) -> Self {
        let (settings, version) = (&log.settings, version(log));
        let is_on = |key| settings.flag(key) == Some(true);
        let local_attempts = match settings.master {
            Master::Local { attempts, .. } => Some(attempts.unwrap_or(1)),
            _ => None,
        };
        let wait = |key| settings.quantity(key, "ms");
        let removal_delay = wait("spark.standalone.executorRemoveDelayOnDisconnection");
        let output = match log.engine() {
            LogEngine::Spark => output(settings),
            // A node serves its maps' output, whatever becomes of their containers.
            LogEngine::Hadoop => Output::Server,
        };
        Self {
            instances: settings.number("spark.executor.instances").unwrap_or(0),
            manager: manager(settings),
            version,
            output,
            attempts: local_attempts
                .or(settings.number("spark.task.maxFailures"))
                .filter(|most| (1..=100).contains(most)),
            locality_wait: wait("spark.locality.wait.process")
                .or(wait("spark.locality.wait"))
                .unwrap_or(Time::from_whole_seconds(3)),
            is_fair: settings
                .text("spark.scheduler.mode")
                .is_some_and(|mode| mode.eq_ignore_ascii_case("fair")),
            speculates: is_on("spark.speculation"),
            decommissions: is_on("spark.decommission.enabled"),
            // Moving shuffle blocks had to be asked for before 3.4.
            migrates: is_on("spark.storage.decommission.enabled")
                && settings
                    .flag("spark.storage.decommission.shuffleBlocks.enabled")
                    .unwrap_or(version >= (3, 4)),
            removal_delay: (version >= (3, 4) && settings.master == Master::Standalone)
                .then(|| removal_delay.unwrap_or(Time::from_whole_seconds(5))),
            allocation: allocation(log, output).filter(|_| local_attempts.is_none()),
            memory: memory(settings, version),
            counting: counting(settings, version),
            submission: super::submission::of(log, manager(settings), version),
            launched: log.application.started,
            has_ended: log.application.ended.is_some(),
        }
    }
}

impl Counting {
    /// As it stood for one query.
    pub fn of(log: &Recording, query: &Query) -> Self {
        let mut settings = log.launch_settings.clone();
        settings.overrule(query.settings.clone());
        counting(&settings, version(log))
    }

    /// Whether the two would cut a stage's input alike.
    pub fn cuts_like(&self, other: &Self, input: Input) -> bool {
        let of_shuffles = |it: &Self| (it.shuffle_partitions, it.coalesces, it.advisory_size);
        match input {
            Input::Files => self.split == other.split,
            Input::Shuffle { of_sql: true, .. } => of_shuffles(self) == of_shuffles(other),
            _ => true,
        }
    }
}

/// A log that does not say is taken to be recent.
fn version(log: &Recording) -> (u32, u32) {
    let stated = log.application.version.as_deref().unwrap_or_default();
    let mut numbers = stated.split('.').map(|number| number.parse().ok());
    numbers.next().flatten().zip(numbers.next().flatten()).unwrap_or((3, 5))
}

fn manager(settings: &Settings) -> Manager {
    let tag = |key| settings.text(&format!("spark.databricks.clusterUsageTags.cluster{key}"));
    match settings.master {
        Master::Local { .. } => Manager::Local,
        _ if tag("ScalingType").or(tag("MaxWorkers")).is_some() => Manager::Databricks,
        Master::Standalone => Manager::Standalone,
        Master::Yarn => Manager::Yarn,
        Master::Kubernetes => Manager::Kubernetes,
        Master::Mesos | Master::Unknown => Manager::Other,
    }
}

fn output(settings: &Settings) -> Output {
    let is_remote = |key| {
        let class = settings.text(key).unwrap_or_default().to_ascii_lowercase();
        REMOTE_SHUFFLES.iter().any(|name| class.contains(name))
    };
    if is_remote("spark.shuffle.manager") || is_remote("spark.shuffle.sort.io.plugin.class") {
        Output::Durable
    } else if settings.flag("spark.shuffle.service.enabled") == Some(true) {
        Output::Server
    } else {
        Output::Worker
    }
}

fn allocation(log: &Recording, output: Output) -> Option<Allocation> {
    let settings = &log.settings;
    let platform = |key| format!("spark.databricks.clusterUsageTags.cluster{key}");
    let spark = |key| format!("spark.dynamicAllocation.{key}");
    let by_platform = settings.flag(&spark("enabled")) != Some(true);
    let mut removals = log.executors.iter().filter_map(|executor| executor.removed.as_ref());
    let scales = match settings.text(&platform("ScalingType")) {
        Some(stated) => stated == "autoscaling",
        None => removals.any(|it| it.loss == Loss::Scaled && !it.reason.contains("termination")),
    };
    if by_platform && !scales {
        return None;
    }
    let bound = |of_platform, of_spark| {
        settings.number(&if by_platform { platform(of_platform) } else { spark(of_spark) })
    };
    let period = |key| settings.quantity(&spark(key), "s").filter(|&it: &Time| it > Time::ZERO);
    let min = bound("MinWorkers", "minExecutors").unwrap_or(0);
    let asked = [spark("initialExecutors"), "spark.executor.instances".into()];
    let ratio = settings.number(&spark("executorAllocationRatio"));
    Some(Allocation {
        by_platform,
        min,
        max: bound("MaxWorkers", "maxExecutors"),
        initial: asked.iter().filter_map(|key| settings.number(key)).fold(min, u32::max),
        ratio: ratio.filter(|ratio| (0.001..1.0).contains(ratio)),
        backlog: period("schedulerBacklogTimeout"),
        sustained_backlog: period("sustainedSchedulerBacklogTimeout"),
        idle: period("executorIdleTimeout"),
        keeps_holders: period("cachedExecutorIdleTimeout").is_none()
            || (output == Output::Worker && period("shuffleTracking.timeout").is_none()),
    })
}

fn memory(settings: &Settings, version: (u32, u32)) -> MemoryRules {
    let size = |key| settings.quantity::<Bytes>(key, "m");
    let share = |key| settings.number(key).filter(|share: &f64| (0.0..=1.0).contains(share));
    // Before 1.6 the cache had a share of its own, which tasks could not enter.
    let is_legacy = version < (1, 6) || settings.flag("spark.memory.useLegacyMode") == Some(true);
    let is_local = matches!(settings.master, Master::Local { .. });
    MemoryRules {
        heap: size(if is_local { "spark.driver.memory" } else { "spark.executor.memory" }),
        fraction: share("spark.memory.fraction").filter(|&it| it >= 0.01).unwrap_or(0.6),
        storage_fraction: match is_legacy {
            true => 1.0,
            false => share("spark.memory.storageFraction").unwrap_or(0.5),
        },
        is_legacy,
        has_containers: !is_local && settings.master != Master::Standalone,
        overhead: size("spark.executor.memoryOverhead")
            .or(size("spark.yarn.executor.memoryOverhead")),
        overhead_factor: share("spark.executor.memoryOverheadFactor").or(match settings.master {
            Master::Kubernetes => share("spark.kubernetes.memoryOverheadFactor"),
            _ => share("spark.yarn.executor.memoryOverheadFactor"),
        }),
        python: size("spark.executor.pyspark.memory").unwrap_or_default(),
    }
}

fn counting(settings: &Settings, version: (u32, u32)) -> Counting {
    let count = |key: &str| settings.number(key).filter(|count| (1..=1_000_000).contains(count));
    let size = |key, usual| {
        let stated = settings.quantity(key, "").filter(|&size| size > Bytes::ZERO);
        stated.unwrap_or(Bytes::mebibytes(usual))
    };
    let coalescing = |key| format!("spark.sql.adaptive.coalescePartitions.{key}");
    let coalesces = settings.flag("spark.sql.adaptive.enabled").unwrap_or(version >= (3, 2))
        && settings.flag(&coalescing("enabled")) != Some(false);
    let parallelism = count("spark.default.parallelism");
    let initial = count(&coalescing("initialPartitionNum")).filter(|_| coalesces);
    Counting {
        shuffle_partitions: initial.or(count("spark.sql.shuffle.partitions")).unwrap_or(200),
        is_initial_count: initial.is_some(),
        parallelism,
        scan_parallelism: count("spark.sql.files.minPartitionNum")
            .or(count("spark.sql.leafNodeDefaultParallelism"))
            .or(parallelism),
        split: size("spark.sql.files.maxPartitionBytes", 128),
        open_cost: size("spark.sql.files.openCostInBytes", 4),
        coalesces,
        advisory_size: size("spark.sql.adaptive.advisoryPartitionSizeInBytes", 64),
        coalesces_to_cores: settings.flag(&coalescing("parallelismFirst")) != Some(false)
            && parallelism.or(count(&coalescing("minPartitionNum"))).is_none(),
    }
}
