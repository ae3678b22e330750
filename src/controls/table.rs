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

/// Titles, labels and the names of choices are templates of the dialect's, without their capital.
pub(super) struct Topic {
    pub title: &'static str,
    pub folded: bool,
    /// The path of the list whose every item has the topic's fields.
    pub list: Option<&'static str>,
    pub fields: &'static [Field],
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

pub(super) const TOPICS: &[Topic] = &[
    Topic { title: "cluster", folded: false, list: None, fields: CLUSTER },
    Topic { title: "changes", folded: false, list: Some("changes"), fields: CHANGE },
    Topic { title: "job", folded: false, list: None, fields: WORK },
    Topic { title: "{round}s", folded: true, list: Some("job.rounds"), fields: ROUND },
    Topic { title: "operators", folded: true, list: Some("job.operators"), fields: OPERATOR },
    Topic { title: "restarts", folded: true, list: None, fields: RESTARTS },
    Topic { title: "{pin}s", folded: true, list: Some("job.pins"), fields: PIN },
    Topic { title: "{piece} counts", folded: true, list: None, fields: PIECE_COUNTS },
    Topic { title: "getting {worker}s", folded: true, list: None, fields: GETTING },
    Topic { title: "losing {worker}s", folded: true, list: None, fields: LOSING },
    Topic { title: "memory and faults", folded: true, list: None, fields: MEMORY },
    Topic { title: "contention", folded: true, list: None, fields: CONTENTION },
    Topic { title: "price and seed", folded: true, list: None, fields: OTHER },
];

const SIZE: Scale = Bytes(MEBIBYTE, 64.0 * GIBIBYTE);
const VOLUME: Scale = Bytes(16.0 * MEBIBYTE, 4096.0 * GIBIBYTE);
pub(super) const WAIT: Scale = Seconds(0.0, 600.0);
const SHARE: Scale = Number(1.0, 0.05);
const PIECES: Scale = Wide(1.0, 10_000.0, "");
const RECORDS: Scale = Wide(10.0, 100_000.0, "/s");

const CLUSTER: &[Field] = &[
    field("cluster.workers", "{worker}s", Count(1.0, 64.0))
        .spark("spark.executor.instances")
        .when(|root| !autoscales(root)),
    field("cluster.workers", "most {worker}s", Count(1.0, 64.0))
        .spark("spark.dynamicAllocation.maxExecutors")
        .when(autoscales),
    field("cluster.threads", "{thread}s per {worker}", Count(1.0, 16.0))
        .spark("spark.executor.cores")
        .flink("taskmanager.numberOfTaskSlots"),
    field("cluster.memory.size", "memory per {worker}", Bytes(0.5 * GIBIBYTE, 256.0 * GIBIBYTE))
        .spark("spark.executor.memory")
        .mapreduce("mapreduce.reduce.memory.mb")
        .when(has_memory),
    field("cluster.startup", "new {worker}'s startup", WAIT),
];

pub(super) const POLICIES: Scale = Choice(&[
    ("never", "never"),
    ("boundary", "at a boundary"),
    ("warn", "warn, then take"),
    ("immediate", "immediately"),
]);

const LOSSES: Scale = Choice(&[
    ("failure", "a crash"),
    ("node", "a machine that went"),
    ("decommission", "decommissioning"),
]);

const CHANGE: &[Field] = &[
    field("at", "at", Moment),
    field("add", "{worker}s granted", Count(1.0, 64.0)).when(|change| change.has("add")),
    field("reclaim", "{worker}s taken", Count(1.0, 16.0))
        .when(|change| takes_a_count(change) && !change.is("by", "provider")),
    field("reclaim", "machines taken", Count(1.0, 16.0))
        .when(|change| takes_a_count(change) && change.is("by", "provider")),
    field("by", "taken by", Choice(&[("share", "share policy"), ("provider", "provider")]))
        .or(|_| json!(Change::default().by.unwrap_or_default()))
        .when(|change| change.has("reclaim") && !is_loss(change)),
    field("by", "lost to", LOSSES).when(is_loss),
    field("policy", "policy", POLICIES)
        .or(|_| json!(Change::default().policy()))
        .when(|change| change.has("reclaim") && is_by_share(change)),
    field("grace", "warning", WAIT)
        .spark("terminationGracePeriodSeconds")
        .flink("terminationGracePeriodSeconds")
        .mapreduce("max_wait_before_kill")
        .or(|_| json!(Change::default().grace()))
        .when(|change| {
            change.is("by", "decommission") || (change.is("policy", "warn") && is_by_share(change))
        }),
];

const OUTPUTS: Scale =
    Choice(&[("worker", "on its {worker}"), ("server", "on a server"), ("durable", "in storage")]);

const WORK: &[Field] = &[
    field("job.output", "output is kept", OUTPUTS)
        .spark("spark.shuffle.service.enabled")
        .or(|root| json!(root.scenario.job.output()))
        .when(is_finite),
    field("job.slow_start", "reducers start after", SHARE)
        .mapreduce("reduce.slowstart.completedmaps")
        .or(one)
        .when(|root| root.has("job.slow_start") || root.is("job.engine", "disk-to-disk")),
    field("job.input_rate", "input records", RECORDS).when(|root| root.has_one("job.input_rate")),
    field("job.recovery_interval", "{recovery point} every", Seconds(1.0, 3600.0))
        .flink("execution.checkpointing.interval")
        .when(is_continuous),
];

const RELOADS: Scale = Choice(&[("moved", "state that moves"), ("all", "all state")]);

const RESTARTS: &[Field] = &[
    field("job.until", "followed for", Seconds(60.0, 21_600.0)).when(is_continuous),
    field("job.recovery_cost", "a {recovery point} pauses", Seconds(0.0, 45.0))
        .or(zero)
        .when(is_continuous),
    field("job.recovery_wait", "behind a backlog it waits", Seconds(0.0, 600.0))
        .or(zero)
        .when(is_continuous),
    field("job.restart", "restart takes", WAIT).or(zero).when(is_continuous),
    field("job.state_rate", "state loads at", BytesPerSecond).when(is_continuous),
    field("job.reload", "a restart loads", RELOADS)
        .or(|_| json!(Reload::default()))
        .when(is_continuous),
    field("job.tooling", "tooling for a change of width", Flag)
        .flink("stop with savepoint")
        .or(|root| json!(root.scenario.job.has_tooling()))
        .when(is_continuous),
    field("job.heeds_warnings", "saves when it is warned", Flag).or(yes).when(is_continuous),
    field("job.needs_recovery_points", "fails with no {recovery point}", Flag)
        .or(no)
        .when(is_continuous),
    field("job.shares_slots", "operators run side by side in a {thread}", Flag)
        .or(no)
        .when(is_continuous),
    field("job.outage", "outage without it", Seconds(0.0, 3600.0))
        .or(zero)
        .when(|root| !root.scenario.job.has_tooling()),
    field("job.scheduler.narrows", "runs below its declared width", Flag)
        .flink("jobmanager.scheduler")
        .or(yes)
        .when(is_continuous),
    field("job.scheduler.start_wait", "waits before it narrows", WAIT)
        .flink("jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout")
        .or(zero)
        .when(narrows),
    field("job.scheduler.rescale_wait", "waits before it widens in part", WAIT)
        .flink("jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout")
        .or(zero)
        .when(narrows),
    field("job.scheduler.cooldown", "runs before it rescales", WAIT)
        .flink("jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling")
        .or(zero)
        .when(is_continuous),
    field("job.scheduler.at_boundary", "rescales at the next {recovery point}", Flag)
        .or(no)
        .when(is_continuous),
    field("job.key_groups", "key groups", Wide(32.0, 32_768.0, ""))
        .flink("pipeline.max-parallelism")
        .or(|root| json!(root.scenario.job.key_groups()))
        .when(is_continuous),
];

const ROUND: &[Field] = &[
    field("repeat", "repeats", Count(1.0, 30.0)).when(|round| round.has("repeat")),
    field("pieces", "{piece}s", PIECES)
        .spark("repartition(n)")
        .when(|round| (round.has("time") || round.has("data")) && !round.has("recut")),
    field("recut", "re-divided into", PIECES)
        .spark("repartition(n)")
        .when(|round| round.has("times") || round.has("recut")),
    field("time", "time per {piece}", Seconds(0.01, 3600.0)).when(|round| round.has("time")),
    field("threads", "{thread}s per {piece}", Count(1.0, 16.0))
        .spark("spark.task.cpus")
        .or(one)
        .when(|round| round.has("threads")),
    field("thread_share", "most of the {thread}s", SHARE).when(|round| round.has("thread_share")),
    field("fetching", "share spent fetching", SHARE).when(|round| round.has("fetching")),
    field("spread", "spread", Number(2.0, 0.05)).or(zero).when(|round| round.has("time")),
    field("hot", "hot {piece}'s time", Seconds(0.01, 7200.0)).when(|round| round.has("hot")),
    field("delay", "{coordinator}'s delay", WAIT)
        .or(zero)
        .when(|round| round.has("delay") && !round.has("times")),
    field("data.bytes", "data", VOLUME).when(|round| round.has("data.bytes")),
    field("data.files.count", "files", PIECES)
        .or(one)
        .when(|round| round.has_one("data.files.size")),
    field("data.files.size", "file size", SIZE).when(|round| round.has_one("data.files.size")),
    field("data.files.splittable", "files can be split", Flag)
        .or(yes)
        .when(|round| round.has("data.files")),
    field("data.rate", "a {thread}'s rate", BytesPerSecond).when(|round| round.has("data")),
    field("data.skew", "hot key's share", Number(1.0, 0.01))
        .or(zero)
        .when(|round| round.has("data") && !round.has("data.files")),
    field("memory.working_set", "working set", SIZE)
        .when(|round| round.has_one("memory.working_set")),
    field("memory.indivisible", "indivisible thing", SIZE)
        .when(|round| round.has("memory.indivisible")),
    field("memory.untracked", "untracked memory", SIZE)
        .when(|round| round.has_one("memory.untracked")),
    field("demand.storage", "bytes of storage per byte", Number(4.0, 0.1))
        .when(|it| it.has("demand")),
    field("demand.disk", "bytes of disk per byte", Number(4.0, 0.1)).when(|it| it.has("demand")),
    field("demand.network", "bytes of network per byte", Number(4.0, 0.1))
        .when(|it| it.has("demand")),
    field("demand.cpu", "share of time on a core", SHARE).when(|it| it.has("demand")),
    field("memory.spills", "can spill", Flag).or(yes).when(|round| round.has("memory")),
];

const OPERATOR: &[Field] = &[
    field("rate", "a {thread}'s records", RECORDS),
    field("width", "width", Count(1.0, 32.0)).flink("setParallelism(n)"),
    field("state", "state", VOLUME),
    field("width_changes[0].at", "width changes at", Moment).when(|it| it.has("width_changes")),
    field("width_changes[0].width", "new width", Count(1.0, 32.0))
        .when(|operator| operator.has("width_changes")),
];

const WHEN_FULL: Scale = Choice(&[
    ("drop", "drop the oldest"),
    ("disk", "overflow to disk"),
    ("fail", "fail the job"),
    ("fallback", "do without"),
]);

const PIN: &[Field] = &[
    field("keep", "pinned", Flag).spark("persist()").or(yes),
    field("size", "size", VOLUME).when(|pin| pin.has_one("size")),
    field(
        "release",
        "release",
        Choice(&[("never", "never"), ("last-reader", "after last reader")]),
    )
    .spark("unpersist()")
    .or(|_| json!(Release::default()))
    .when(|pin| !pin.has("release_after")),
    field("when_full", "when full", WHEN_FULL)
        .spark("StorageLevel")
        .or(|_| json!(WhenFull::default())),
    field("objects", "held as objects", Flag).or(no).when(|pin| pin.has("objects")),
    field("untracked_copy", "untracked copies", Number(3.0, 0.1))
        .or(zero)
        .when(|pin| pin.has("untracked_copy")),
];

const PIECE_COUNTS: &[Field] = &[
    field("job.scale", "data", Multiple).or(one).when(is_finite),
    field("job.piece_cost", "fixed cost per {piece}", Seconds(0.0, 10.0)).or(zero).when(is_finite),
    field("job.piece_count.default", "{piece}s by default", PIECES)
        .spark("spark.sql.shuffle.partitions")
        .mapreduce("mapreduce.job.reduces")
        .or(|_| json!(PieceCount::default().default))
        .when(counts_pieces),
    field("job.piece_count.split", "largest split of a file", Bytes(MEBIBYTE, 4.0 * GIBIBYTE))
        .spark("spark.sql.files.maxPartitionBytes")
        .mapreduce("fileinputformat.split.maxsize")
        .or(|_| json!(PieceCount::default().split))
        .when(counts_pieces),
    field("job.piece_count.revise", "re-divide while running", Part("{}"))
        .spark("spark.sql.adaptive.enabled")
        .when(counts_pieces),
    field("job.piece_count.revise.target", "size aimed at", Bytes(MEBIBYTE, 4.0 * GIBIBYTE))
        .spark("adaptive.advisoryPartitionSizeInBytes")
        .when(|root| root.has("job.piece_count.revise")),
    field("job.piece_count.hidden", "platform's {piece} size", SIZE)
        .when(|root| root.has("job.piece_count.hidden")),
    field("job.piece_count.follow_cluster", "counts follow the cluster", Flag)
        .spark("spark.default.parallelism")
        .or(|_| json!(PieceCount::default().follow_cluster))
        .when(|root| root.scenario.job.rounds.iter().any(|round| round.per_thread.is_some())),
];

const GETTING: &[Field] = &[
    field("cluster.workers_per_machine", "{worker}s per machine", Count(1.0, 8.0)),
    field("cluster.cold_start", "cold start", Seconds(0.0, 120.0)).or(zero).when(is_finite),
    field("cluster.cold_read", "new {worker}'s first read", WAIT).or(zero).when(is_finite),
    field("cluster.place_launch", "launch per {piece}", Seconds(0.0, 60.0))
        .when(|root| root.has("cluster.place_launch")),
    field("cluster.autoscale", "autoscale", Part(r#"{ "min": 1 }"#))
        .spark("spark.dynamicAllocation.enabled")
        .flink("job.autoscaler.enabled"),
    field("job.utilization", "utilization aimed at", PositiveShare)
        .flink("job.autoscaler.utilization.target")
        .or(|root| json!(root.scenario.job.utilization()))
        .when(|root| autoscales(root) && is_continuous(root)),
    field("cluster.autoscale.min", "fewest {worker}s", Count(0.0, 16.0))
        .spark("dynamicAllocation.minExecutors")
        .when(autoscales),
    field("cluster.autoscale.backlog", "ask every", Seconds(0.1, 120.0))
        .spark("schedulerBacklogTimeout")
        .when(autoscales),
    field("cluster.autoscale.ratio", "share of the need asked for", PositiveShare)
        .spark("executorAllocationRatio")
        .or(one)
        .when(|root| autoscales(root) && is_finite(root)),
    field("cluster.autoscale.idle", "hand back when idle for", Seconds(1.0, 1800.0))
        .spark("executorIdleTimeout")
        .when(autoscales),
    field("cluster.autoscale.keep_holders", "keep those holding output", Flag)
        .spark("shuffleTracking.enabled")
        .when(|root| autoscales(root) && is_finite(root)),
    field("cluster.pool.delay", "pool answers after", WAIT).or(zero),
    field("cluster.pool.cap", "pool grants up to", Count(1.0, 64.0)),
];

const RECOVERIES: Scale = Choice(&[("redo", "redo lost {piece}s"), ("restart", "restart the job")]);

const LOSING: &[Field] = &[
    field("job.recovery", "after a loss", RECOVERIES)
        .or(|_| json!(Recovery::default()))
        .when(is_finite),
    field("cluster.detection", "loss noticed after", WAIT).flink("heartbeat.timeout").or(zero),
    field("cluster.move_rate", "warned output moves at", BytesPerSecond)
        .spark("storage.decommission.enabled")
        .when(is_finite),
    field("cluster.protected", "share is not lent out", Flag).mapreduce("disable_preemption"),
    field("cluster.provider", "discounted machines", Part(r#"{ "rate": 1, "replace": true }"#)),
    field("cluster.provider.rate", "taken per machine-hour", Number(10.0, 0.1)).when(has_provider),
    field("cluster.provider.notice", "provider's notice", WAIT).when(has_provider),
    field("cluster.provider.replace", "replace those taken", Flag).when(has_provider),
    field("cluster.provider.on_demand", "share kept on demand", SHARE).or(zero).when(has_provider),
];

const MEMORY: &[Field] = &[
    field("cluster.memory", "memory is limited", Part(r#"{ "size": "8GiB" }"#)).when(is_finite),
    field("cluster.memory.held_share", "share that {pin}s may fill", SHARE)
        .or(|root| of_memory(root, |memory| json!(memory.held_share())))
        .when(has_memory),
    field("cluster.memory.guaranteed_share", "share safe from eviction", SHARE)
        .spark("spark.memory.storageFraction")
        .or(|root| of_memory(root, |memory| json!(memory.guaranteed_share())))
        .when(has_memory),
    field(
        "cluster.memory.margin",
        "margin under the ceiling",
        Bytes(64.0 * MEBIBYTE, 64.0 * GIBIBYTE),
    )
    .spark("spark.executor.memoryOverhead")
    .or(|root| of_memory(root, |memory| json!(memory.ceiling() - memory.size)))
    .when(has_memory),
    field("cluster.memory.off_heap", "memory outside the heap", SIZE)
        .spark("spark.memory.offHeap.size")
        .when(|root| root.has("cluster.memory.off_heap")),
    field("cluster.memory.lend", "idle {thread}s lend their room", Flag).when(has_memory),
    field("cluster.memory.disk_rate", "scratch disk", BytesPerSecond)
        .or(|root| of_memory(root, |memory| json!(memory.disk_rate())))
        .when(has_memory),
    field("job.locality_wait", "wait for a {pin}'s holder", Seconds(0.0, 60.0))
        .spark("spark.locality.wait")
        .or(zero)
        .when(|root| root.has("job.pins")),
    field("job.attempts", "attempts of a {piece}", Count(1.0, 10.0))
        .spark("spark.task.maxFailures")
        .mapreduce("mapreduce.map.maxattempts")
        .or(|root| json!(root.scenario.job.attempts()))
        .when(is_finite),
    field("cluster.faults.passing", "chance of a passing fault", Number(0.5, 0.01))
        .or(|_| json!(Faults::default().passing))
        .when(is_finite),
    field("cluster.faults.bad_machines", "a bad machine", Part("[0]")).when(is_finite),
    field("cluster.faults.slow_machines", "a slow machine", Part("[0]")).when(is_finite),
    field("job.speculation", "copy slow {piece}s", Part("{}"))
        .spark("spark.speculation")
        .mapreduce("mapreduce.map.speculative")
        .when(is_finite),
    field("job.speculation.quantile", "copy once this share is done", SHARE)
        .spark("spark.speculation.quantile")
        .when(|root| root.has("job.speculation")),
    field("job.speculation.multiplier", "copy after this many medians", Number(10.0, 0.1))
        .spark("spark.speculation.multiplier")
        .when(|root| root.has("job.speculation")),
];

const CONTENTION: &[Field] = &[
    field("cluster.contention.storage_rate", "storage, for all", BytesPerSecond).when(contends),
    field("cluster.contention.disk_rate", "a machine's disk", BytesPerSecond).when(contends),
    field("cluster.contention.network_rate", "a machine's network", BytesPerSecond).when(contends),
    field("cluster.contention.cores", "a machine's cores", Count(1.0, 64.0)).when(contends),
];

const OTHER: &[Field] = &[
    field("cluster.price", "price per {worker}-hour", Number(10.0, 0.05)),
    field("cluster.billing", "billed by size", Part(r#"{ "core_hour": 0.04, "gib_hour": 0.005 }"#)),
    field("cluster.billing.core_hour", "per core-hour", Number(0.2, 0.005)).when(is_billed),
    field("cluster.billing.gib_hour", "per GiB-hour", Number(0.02, 0.0005)).when(is_billed),
    field("cluster.billing.machine_hour", "per machine-hour", Number(10.0, 0.05)).when(is_billed),
    field("cluster.billing.machine_cores", "cores of a billed machine", Count(1.0, 64.0))
        .when(|root| root.has("cluster.billing.machine_hour")),
    field("cluster.billing.coordinator_hour", "per {coordinator}-hour", Number(5.0, 0.05))
        .when(is_billed),
    field("cluster.billing.discount", "provider's discount", SHARE)
        .or(zero)
        .when(|root| is_billed(root) && has_provider(root)),
    field("seed", "seed", Count(0.0, 100.0)).when(|root| root.scenario.has_chance()),
];
