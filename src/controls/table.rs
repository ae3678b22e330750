//! The table of fields: each one's path, label, range and name in the real engines.

use serde_json::{Value, json};

use super::{
    Place,
    conditions::*,
    scale::{
        GIBIBYTE, MEBIBYTE,
        Scale::{self, *},
    },
};
use crate::scenario::{Change, Faults, PieceCount, Recovery, Release, Reload, WhenFull};

pub(super) struct Topic {
    pub title: &'static str,
    pub folded: bool,
    pub list: List,
    pub fields: &'static [Field],
}

/// The list whose every item has the topic's fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    None,
    Changes,
    Rounds,
    Pins,
    Operators,
}

pub(super) struct Field {
    /// From the root, or from an item of the topic's list.
    pub path: &'static str,
    pub label: &'static str,
    pub scale: Scale,
    /// By engine: Spark, MapReduce, Flink.
    pub settings: [&'static str; 3],
    /// What an absent field stands for. Null is "none".
    pub default: fn(&Place) -> Value,
    /// Whether to show it unasked.
    pub applies: fn(&Place) -> bool,
}

pub(super) const fn field(path: &'static str, label: &'static str, scale: Scale) -> Field {
    Field { path, label, scale, settings: [""; 3], default: |_| Value::Null, applies: |_| true }
}

impl Field {
    const fn spark(mut self, setting: &'static str) -> Self {
        self.settings[0] = setting;
        self
    }

    const fn mapreduce(mut self, setting: &'static str) -> Self {
        self.settings[1] = setting;
        self
    }

    const fn flink(mut self, setting: &'static str) -> Self {
        self.settings[2] = setting;
        self
    }

    pub(super) const fn or(self, default: fn(&Place) -> Value) -> Self {
        Self { default, ..self }
    }

    pub(super) const fn when(self, applies: fn(&Place) -> bool) -> Self {
        Self { applies, ..self }
    }
}

pub(super) const JOB: &str = "Job";

pub(super) const TOPICS: &[Topic] = &[
    Topic { title: "Cluster", folded: false, list: List::None, fields: CLUSTER },
    Topic { title: "Changes", folded: false, list: List::Changes, fields: CHANGE },
    Topic { title: JOB, folded: false, list: List::None, fields: WORK },
    Topic { title: "Rounds", folded: true, list: List::Rounds, fields: ROUND },
    Topic { title: "Operators", folded: true, list: List::Operators, fields: OPERATOR },
    Topic { title: "Restarts", folded: true, list: List::None, fields: RESTARTS },
    Topic { title: "Pins", folded: true, list: List::Pins, fields: PIN },
    Topic { title: "Piece counts", folded: true, list: List::None, fields: PIECE_COUNTS },
    Topic { title: "Getting workers", folded: true, list: List::None, fields: GETTING },
    Topic { title: "Losing workers", folded: true, list: List::None, fields: LOSING },
    Topic { title: "Memory and faults", folded: true, list: List::None, fields: MEMORY },
    Topic { title: "Contention", folded: true, list: List::None, fields: CONTENTION },
    Topic { title: "Price and seed", folded: true, list: List::None, fields: OTHER },
];

const SIZE: Scale = Bytes(MEBIBYTE, 64.0 * GIBIBYTE);
const VOLUME: Scale = Bytes(16.0 * MEBIBYTE, 4096.0 * GIBIBYTE);
pub(super) const WAIT: Scale = Seconds(0.0, 600.0);
const SHARE: Scale = Number(1.0, 0.05);
const PIECES: Scale = Wide(1.0, 10_000.0, "");
const RECORDS: Scale = Wide(10.0, 100_000.0, "/s");

const CLUSTER: &[Field] = &[
    field("cluster.workers", "Workers", Count(1.0, 64.0))
        .spark("spark.executor.instances")
        .flink("TaskManagers")
        .when(|root| !autoscales(root)),
    field("cluster.workers", "Most workers", Count(1.0, 64.0))
        .spark("spark.dynamicAllocation.maxExecutors")
        .flink("TaskManagers")
        .when(autoscales),
    field("cluster.threads", "Threads per worker", Count(1.0, 16.0))
        .spark("spark.executor.cores")
        .flink("taskmanager.numberOfTaskSlots"),
    field("cluster.memory.size", "Memory per worker", Bytes(0.5 * GIBIBYTE, 256.0 * GIBIBYTE))
        .spark("spark.executor.memory")
        .mapreduce("mapreduce.reduce.memory.mb")
        .when(has_memory),
    field("cluster.startup", "New worker's startup", WAIT),
];

pub(super) const POLICIES: Scale = Choice(&[
    ("never", "Never"),
    ("boundary", "At a boundary"),
    ("warn", "Warn, then take"),
    ("immediate", "Immediately"),
]);

const LOSSES: Scale = Choice(&[
    ("failure", "A crash"),
    ("node", "A machine that went"),
    ("decommission", "Decommissioning"),
]);

const CHANGE: &[Field] = &[
    field("at", "At", Moment),
    field("add", "Workers granted", Count(1.0, 64.0)).when(|change| change.has("add")),
    field("reclaim", "Workers taken", Count(1.0, 16.0))
        .when(|change| takes_a_count(change) && !change.is("by", "provider")),
    field("reclaim", "Machines taken", Count(1.0, 16.0))
        .when(|change| takes_a_count(change) && change.is("by", "provider")),
    field("by", "Taken by", Choice(&[("share", "Share policy"), ("provider", "Provider")]))
        .or(|_| json!(Change::default().by.unwrap_or_default()))
        .when(|change| change.has("reclaim") && !is_loss(change)),
    field("by", "Lost to", LOSSES).when(is_loss),
    field("policy", "Policy", POLICIES)
        .or(|_| json!(Change::default().policy()))
        .when(|change| change.has("reclaim") && is_by_share(change)),
    field("grace", "Warning", WAIT)
        .spark("terminationGracePeriodSeconds")
        .flink("terminationGracePeriodSeconds")
        .mapreduce("max_wait_before_kill")
        .or(|_| json!(Change::default().grace()))
        .when(|change| {
            change.is("by", "decommission") || (change.is("policy", "warn") && is_by_share(change))
        }),
];

const OUTPUTS: Scale =
    Choice(&[("worker", "On its worker"), ("server", "On a server"), ("durable", "In storage")]);

const WORK: &[Field] = &[
    field("job.output", "Output is kept", OUTPUTS)
        .spark("spark.shuffle.service.enabled")
        .or(|root| json!(root.scenario.job.output()))
        .when(is_finite),
    field("job.slow_start", "Reducers start after", SHARE)
        .mapreduce("reduce.slowstart.completedmaps")
        .or(one)
        .when(|root| root.has("job.slow_start") || root.is("job.engine", "disk-to-disk")),
    field("job.input_rate", "Input records", RECORDS).when(|root| root.has_one("job.input_rate")),
    field("job.recovery_interval", "Recovery point every", Seconds(1.0, 3600.0))
        .flink("execution.checkpointing.interval")
        .when(is_continuous),
];

const RELOADS: Scale = Choice(&[("moved", "State that moves"), ("all", "All state")]);

const RESTARTS: &[Field] = &[
    field("job.until", "Followed for", Seconds(60.0, 21_600.0)).when(is_continuous),
    field("job.recovery_cost", "A recovery point pauses", Seconds(0.0, 45.0))
        .or(zero)
        .when(is_continuous),
    field("job.recovery_wait", "Behind a backlog it waits", Seconds(0.0, 600.0))
        .or(zero)
        .when(is_continuous),
    field("job.restart", "Restart takes", WAIT).or(zero).when(is_continuous),
    field("job.state_rate", "State loads at", BytesPerSecond).when(is_continuous),
    field("job.reload", "A restart loads", RELOADS)
        .or(|_| json!(Reload::default()))
        .when(is_continuous),
    field("job.tooling", "Tooling for a change of width", Flag)
        .flink("stop with savepoint")
        .or(|root| json!(root.scenario.job.has_tooling()))
        .when(is_continuous),
    field("job.outage", "Outage without it", Seconds(0.0, 3600.0))
        .or(zero)
        .when(|root| !root.scenario.job.has_tooling()),
    field("job.scheduler.narrows", "Runs below its declared width", Flag)
        .flink("jobmanager.scheduler")
        .or(yes)
        .when(is_continuous),
    field("job.scheduler.start_wait", "Waits before it narrows", WAIT)
        .flink("jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout")
        .or(zero)
        .when(narrows),
    field("job.scheduler.rescale_wait", "Waits before it widens in part", WAIT)
        .flink("jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout")
        .or(zero)
        .when(narrows),
    field("job.scheduler.cooldown", "Runs before it rescales", WAIT)
        .flink("jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling")
        .or(zero)
        .when(is_continuous),
    field("job.scheduler.at_boundary", "Rescales at the next recovery point", Flag)
        .or(no)
        .when(is_continuous),
    field("job.key_groups", "Key groups", Wide(32.0, 32_768.0, ""))
        .flink("pipeline.max-parallelism")
        .or(|root| json!(root.scenario.job.key_groups()))
        .when(is_continuous),
];

const ROUND: &[Field] = &[
    field("repeat", "Repeats", Count(1.0, 30.0)).when(|round| round.has("repeat")),
    field("pieces", "Pieces", PIECES)
        .spark("repartition(n)")
        .when(|round| (round.has("time") || round.has("data")) && !round.has("recut")),
    field("recut", "Re-divided into", PIECES)
        .spark("repartition(n)")
        .when(|round| round.has("times") || round.has("recut")),
    field("time", "Time per piece", Seconds(0.01, 3600.0)).when(|round| round.has("time")),
    field("threads", "Threads per piece", Count(1.0, 16.0))
        .spark("spark.task.cpus")
        .or(one)
        .when(|round| round.has("threads")),
    field("thread_share", "Most of the threads", SHARE).when(|round| round.has("thread_share")),
    field("fetching", "Share spent fetching", SHARE).when(|round| round.has("fetching")),
    field("spread", "Spread", Number(2.0, 0.05)).or(zero).when(|round| round.has("time")),
    field("hot", "Hot piece's time", Seconds(0.01, 7200.0)).when(|round| round.has("hot")),
    field("delay", "Coordinator's delay", WAIT)
        .or(zero)
        .when(|round| round.has("delay") && !round.has("times")),
    field("data.bytes", "Data", VOLUME).when(|round| round.has("data.bytes")),
    field("data.files.count", "Files", PIECES)
        .or(one)
        .when(|round| round.has_one("data.files.size")),
    field("data.files.size", "File size", SIZE).when(|round| round.has_one("data.files.size")),
    field("data.files.splittable", "Files can be split", Flag)
        .or(yes)
        .when(|round| round.has("data.files")),
    field("data.rate", "A thread's rate", BytesPerSecond).when(|round| round.has("data")),
    field("data.skew", "Hot key's share", Number(1.0, 0.01))
        .or(zero)
        .when(|round| round.has("data") && !round.has("data.files")),
    field("memory.working_set", "Working set", SIZE)
        .when(|round| round.has_one("memory.working_set")),
    field("memory.indivisible", "Indivisible thing", SIZE)
        .when(|round| round.has("memory.indivisible")),
    field("memory.untracked", "Untracked memory", SIZE)
        .when(|round| round.has_one("memory.untracked")),
    field("demand.storage", "Bytes of storage per byte", Number(4.0, 0.1))
        .when(|it| it.has("demand")),
    field("demand.disk", "Bytes of disk per byte", Number(4.0, 0.1)).when(|it| it.has("demand")),
    field("demand.network", "Bytes of network per byte", Number(4.0, 0.1))
        .when(|it| it.has("demand")),
    field("demand.cpu", "Share of time on a core", SHARE).when(|it| it.has("demand")),
    field("memory.spills", "Can spill", Flag).or(yes).when(|round| round.has("memory")),
];

const OPERATOR: &[Field] = &[
    field("rate", "A thread's records", RECORDS),
    field("width", "Width", Count(1.0, 32.0)).flink("setParallelism(n)"),
    field("state", "State", VOLUME),
    field("width_changes[0].at", "Width changes at", Moment).when(|it| it.has("width_changes")),
    field("width_changes[0].width", "New width", Count(1.0, 32.0))
        .when(|operator| operator.has("width_changes")),
];

const WHEN_FULL: Scale = Choice(&[
    ("drop", "Drop the oldest"),
    ("disk", "Overflow to disk"),
    ("fail", "Fail the job"),
    ("fallback", "Do without"),
]);

const PIN: &[Field] = &[
    field("keep", "Pinned", Flag).spark("persist()").or(yes),
    field("size", "Size", VOLUME).when(|pin| pin.has_one("size")),
    field(
        "release",
        "Release",
        Choice(&[("never", "Never"), ("last-reader", "After last reader")]),
    )
    .spark("unpersist()")
    .or(|_| json!(Release::default()))
    .when(|pin| !pin.has("release_after")),
    field("when_full", "When full", WHEN_FULL)
        .spark("StorageLevel")
        .or(|_| json!(WhenFull::default())),
    field("objects", "Held as objects", Flag).or(no).when(|pin| pin.has("objects")),
    field("untracked_copy", "Untracked copies", Number(3.0, 0.1))
        .or(zero)
        .when(|pin| pin.has("untracked_copy")),
];

const PIECE_COUNTS: &[Field] = &[
    field("job.scale", "Data", Multiple).or(one).when(is_finite),
    field("job.piece_cost", "Fixed cost per piece", Seconds(0.0, 10.0)).or(zero).when(is_finite),
    field("job.piece_count.default", "Pieces by default", PIECES)
        .spark("spark.sql.shuffle.partitions")
        .mapreduce("mapreduce.job.reduces")
        .or(|_| json!(PieceCount::default().default))
        .when(counts_pieces),
    field("job.piece_count.split", "Largest split of a file", Bytes(MEBIBYTE, 4.0 * GIBIBYTE))
        .spark("spark.sql.files.maxPartitionBytes")
        .mapreduce("fileinputformat.split.maxsize")
        .or(|_| json!(PieceCount::default().split))
        .when(counts_pieces),
    field("job.piece_count.revise", "Re-divide while running", Part("{}"))
        .spark("spark.sql.adaptive.enabled")
        .when(counts_pieces),
    field("job.piece_count.revise.target", "Size aimed at", Bytes(MEBIBYTE, 4.0 * GIBIBYTE))
        .spark("adaptive.advisoryPartitionSizeInBytes")
        .when(|root| root.has("job.piece_count.revise")),
    field("job.piece_count.hidden", "Platform's piece size", SIZE)
        .when(|root| root.has("job.piece_count.hidden")),
    field("job.piece_count.follow_cluster", "Counts follow the cluster", Flag)
        .spark("spark.default.parallelism")
        .or(|_| json!(PieceCount::default().follow_cluster))
        .when(|root| root.scenario.job.rounds.iter().any(|round| round.per_thread.is_some())),
];

const GETTING: &[Field] = &[
    field("cluster.workers_per_machine", "Workers per machine", Count(1.0, 8.0)),
    field("cluster.cold_start", "Cold start", Seconds(0.0, 120.0)).or(zero).when(is_finite),
    field("cluster.cold_read", "New worker's first read", WAIT).or(zero).when(is_finite),
    field("cluster.place_launch", "Launch per piece", Seconds(0.0, 60.0))
        .when(|root| root.has("cluster.place_launch")),
    field("cluster.autoscale", "Autoscale", Part(r#"{ "min": 1 }"#))
        .spark("spark.dynamicAllocation.enabled")
        .flink("job.autoscaler.enabled"),
    field("job.utilization", "Utilization aimed at", PositiveShare)
        .flink("job.autoscaler.utilization.target")
        .or(|root| json!(root.scenario.job.utilization()))
        .when(|root| autoscales(root) && is_continuous(root)),
    field("cluster.autoscale.min", "Fewest workers", Count(0.0, 16.0))
        .spark("dynamicAllocation.minExecutors")
        .when(autoscales),
    field("cluster.autoscale.backlog", "Ask every", Seconds(0.1, 120.0))
        .spark("schedulerBacklogTimeout")
        .when(autoscales),
    field("cluster.autoscale.ratio", "Share of the need asked for", PositiveShare)
        .spark("executorAllocationRatio")
        .or(one)
        .when(|root| autoscales(root) && is_finite(root)),
    field("cluster.autoscale.idle", "Hand back when idle for", Seconds(1.0, 1800.0))
        .spark("executorIdleTimeout")
        .when(autoscales),
    field("cluster.autoscale.keep_holders", "Keep those holding output", Flag)
        .spark("shuffleTracking.enabled")
        .when(|root| autoscales(root) && is_finite(root)),
    field("cluster.pool.delay", "Pool answers after", WAIT).or(zero),
    field("cluster.pool.cap", "Pool grants up to", Count(1.0, 64.0)),
];

const RECOVERIES: Scale = Choice(&[("redo", "Redo lost pieces"), ("restart", "Restart the job")]);

const LOSING: &[Field] = &[
    field("job.recovery", "After a loss", RECOVERIES)
        .or(|_| json!(Recovery::default()))
        .when(is_finite),
    field("cluster.detection", "Loss noticed after", WAIT).flink("heartbeat.timeout").or(zero),
    field("cluster.move_rate", "Warned output moves at", BytesPerSecond)
        .spark("storage.decommission.enabled")
        .when(is_finite),
    field("cluster.protected", "Share is not lent out", Flag).mapreduce("disable_preemption"),
    field("cluster.provider", "Discounted machines", Part(r#"{ "rate": 1, "replace": true }"#)),
    field("cluster.provider.rate", "Taken per machine-hour", Number(10.0, 0.1)).when(has_provider),
    field("cluster.provider.notice", "Provider's notice", WAIT).when(has_provider),
    field("cluster.provider.replace", "Replace those taken", Flag).when(has_provider),
    field("cluster.provider.on_demand", "Share kept on demand", SHARE).or(zero).when(has_provider),
];

const MEMORY: &[Field] = &[
    field("cluster.memory", "Memory is limited", Part(r#"{ "size": "8GiB" }"#)).when(is_finite),
    field("cluster.memory.held_share", "Share that pins may fill", SHARE)
        .or(|root| of_memory(root, |memory| json!(memory.held_share())))
        .when(has_memory),
    field("cluster.memory.guaranteed_share", "Share safe from eviction", SHARE)
        .spark("spark.memory.storageFraction")
        .or(|root| of_memory(root, |memory| json!(memory.guaranteed_share())))
        .when(has_memory),
    field(
        "cluster.memory.margin",
        "Margin under the ceiling",
        Bytes(64.0 * MEBIBYTE, 64.0 * GIBIBYTE),
    )
    .spark("spark.executor.memoryOverhead")
    .or(|root| of_memory(root, |memory| json!(memory.ceiling() - memory.size)))
    .when(has_memory),
    field("cluster.memory.off_heap", "Memory outside the heap", SIZE)
        .spark("spark.memory.offHeap.size")
        .when(|root| root.has("cluster.memory.off_heap")),
    field("cluster.memory.lend", "Idle threads lend their room", Flag).when(has_memory),
    field("cluster.memory.disk_rate", "Scratch disk", BytesPerSecond)
        .or(|root| of_memory(root, |memory| json!(memory.disk_rate())))
        .when(has_memory),
    field("job.locality_wait", "Wait for a pin's holder", Seconds(0.0, 60.0))
        .spark("spark.locality.wait")
        .or(zero)
        .when(|root| root.has("job.pins")),
    field("job.attempts", "Attempts of a piece", Count(1.0, 10.0))
        .spark("spark.task.maxFailures")
        .mapreduce("mapreduce.map.maxattempts")
        .or(|root| json!(root.scenario.job.attempts()))
        .when(is_finite),
    field("cluster.faults.passing", "Chance of a passing fault", Number(0.5, 0.01))
        .or(|_| json!(Faults::default().passing))
        .when(is_finite),
    field("cluster.faults.bad_machines", "A bad machine", Part("[0]")).when(is_finite),
    field("cluster.faults.slow_machines", "A slow machine", Part("[0]")).when(is_finite),
    field("job.speculation", "Copy slow pieces", Part("{}"))
        .spark("spark.speculation")
        .mapreduce("mapreduce.map.speculative")
        .when(is_finite),
    field("job.speculation.quantile", "Copy once this share is done", SHARE)
        .spark("spark.speculation.quantile")
        .when(|root| root.has("job.speculation")),
    field("job.speculation.multiplier", "Copy after this many medians", Number(10.0, 0.1))
        .spark("spark.speculation.multiplier")
        .when(|root| root.has("job.speculation")),
];

const CONTENTION: &[Field] = &[
    field("cluster.contention.storage_rate", "Storage, for all", BytesPerSecond).when(contends),
    field("cluster.contention.disk_rate", "A machine's disk", BytesPerSecond).when(contends),
    field("cluster.contention.network_rate", "A machine's network", BytesPerSecond).when(contends),
    field("cluster.contention.cores", "A machine's cores", Count(1.0, 64.0)).when(contends),
];

const OTHER: &[Field] = &[
    field("cluster.price", "Price per worker-hour", Number(10.0, 0.05)),
    field("cluster.billing", "Billed by size", Part(r#"{ "core_hour": 0.04, "gib_hour": 0.005 }"#)),
    field("cluster.billing.core_hour", "Per core-hour", Number(0.2, 0.005)).when(is_billed),
    field("cluster.billing.gib_hour", "Per GiB-hour", Number(0.02, 0.0005)).when(is_billed),
    field("cluster.billing.machine_hour", "Per machine-hour", Number(10.0, 0.05)).when(is_billed),
    field("cluster.billing.machine_cores", "Cores of a billed machine", Count(1.0, 64.0))
        .when(|root| root.has("cluster.billing.machine_hour")),
    field("cluster.billing.coordinator_hour", "Per coordinator-hour", Number(5.0, 0.05))
        .when(is_billed),
    field("cluster.billing.discount", "Provider's discount", SHARE)
        .or(zero)
        .when(|root| is_billed(root) && has_provider(root)),
    field("seed", "Seed", Count(0.0, 100.0)).when(|root| root.scenario.has_chance()),
];
