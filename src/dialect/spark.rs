//! The difference between two scenarios, as the settings and the changes of code that make it.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Dialect, Noun};
use crate::{
    error::quoted,
    order,
    scenario::{Manager, Output, Pin, Release, Round, Scenario, Setup, WhenFull},
    units::{Bytes, Time},
    wording::{count, plural},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct InSpark {
    /// Spark's names, and values as `--conf` takes them. For a MapReduce job, Hadoop's.
    pub settings: Map<String, Value>,
    /// What no setting does, and what the settings need, each in a sentence.
    pub steps: Vec<String>,
}

impl InSpark {
    pub fn between(before: &Scenario, after: &Scenario) -> Self {
        if before.log_engine() == Some(crate::scenario::LogEngine::Hadoop) {
            return crate::dialect::hadoop::between(before, after);
        }
        let (mut terms, setup) = (Self::default(), before.setup().cloned().unwrap_or_default());
        terms.executors(before, after, &setup);
        terms.memory(before, after, &setup);
        terms.partitions(before, after, &setup);
        terms.recovery(before, after);
        terms.code(before, after);
        terms
    }

    /// No name or value of ours holds anything that a shell would read.
    pub fn arguments(&self) -> Vec<String> {
        let argument = |(name, value): (&String, &Value)| {
            let value = value.as_str().unwrap_or_default();
            match value.contains('[') {
                _ if name.starts_with("mapreduce.") => format!("-D {name}={value}"),
                true => format!("--conf '{name}={value}'"),
                false => format!("--conf {name}={value}"),
            }
        };
        self.settings.iter().map(argument).collect()
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.settings.insert(format!("spark.{name}"), value.to_string().into());
    }

    fn executors(&mut self, before: &Scenario, after: &Scenario, setup: &Setup) {
        let (old, new) = (&before.cluster, &after.cluster);
        let cores = new.threads * setup.cores.max(old.threads) / old.threads.max(1);
        if (old.workers, old.threads, &old.autoscale) == (new.workers, new.threads, &new.autoscale)
        {
            return;
        }
        if setup.manager == Manager::Local {
            return self.set("master", format!("local[{}]", new.workers * cores));
        }
        let is_capped_by_cores = setup.manager == Manager::Standalone && new.autoscale.is_none();
        if new.threads != old.threads || (is_capped_by_cores && new.kinds.is_empty()) {
            self.set("executor.cores", cores);
        }
        // Under dynamic allocation this is where it starts, and Spark refuses it above the cap.
        let was_scaling = old.autoscale.is_some() && new.autoscale.is_some();
        let starts_lower = was_scaling && new.initial_workers() < old.initial_workers();
        if !was_scaling || starts_lower {
            self.set("executor.instances", new.initial_workers());
        }
        if is_capped_by_cores {
            self.set(
                "cores.max",
                u64::from(new.threads_of_first(new.workers)) * u64::from(cores)
                    / u64::from(new.threads),
            );
        }
        if setup.manager == Manager::Databricks {
            let bound = if new.autoscale.is_some() { "most " } else { "" };
            self.steps.push(format!(
                "Databricks heeds only its cluster's own settings: set the {bound}workers there to {}.",
                count(new.workers.into())
            ));
        }
        let Some(scaling) = &new.autoscale else { return };
        if old.autoscale.is_none() {
            self.set("dynamicAllocation.enabled", true);
            if after.job.output() == Output::Worker {
                self.set("dynamicAllocation.shuffleTracking.enabled", true);
            }
            let step = "Executors that are handed back save money only if other jobs use them, or \
                        the cluster shrinks.";
            self.steps.push(step.into());
        }
        let least = scaling.min.min(new.workers);
        if old.autoscale.as_ref().is_none_or(|old| old.min != least) {
            self.set("dynamicAllocation.minExecutors", least);
        }
        if starts_lower {
            self.set("dynamicAllocation.initialExecutors", new.initial_workers());
        }
        self.set("dynamicAllocation.maxExecutors", new.workers);
        if old.autoscale.as_ref().is_none_or(|old| old.idle != scaling.idle) {
            self.set("dynamicAllocation.executorIdleTimeout", period(scaling.idle));
        }
    }

    fn memory(&mut self, before: &Scenario, after: &Scenario, setup: &Setup) {
        let Some((old, new)) = before.cluster.memory.as_ref().zip(after.cluster.memory.as_ref())
        else {
            return;
        };
        if new.size != old.size {
            let whose = if setup.manager == Manager::Local { "driver" } else { "executor" };
            self.set(&format!("{whose}.memory"), size(new.size));
        }
        if let Some(margin) = new.margin.filter(|_| new.margin != old.margin) {
            self.set("executor.memoryOverhead", size(margin));
        }
    }

    fn partitions(&mut self, before: &Scenario, after: &Scenario, setup: &Setup) {
        let [old, new] = [before, after].map(|it| it.job.piece_count.clone().unwrap_or_default());
        if new.default != old.default {
            self.set("sql.shuffle.partitions", new.default);
            if setup.has_initial_count {
                self.set("sql.adaptive.coalescePartitions.initialPartitionNum", new.default);
            }
        }
        if new.split != old.split {
            self.set("sql.files.maxPartitionBytes", size(new.split));
        }
        match (&old.revise, &new.revise) {
            (None, Some(_)) => {
                self.set("sql.adaptive.enabled", true);
                self.set("sql.adaptive.coalescePartitions.enabled", true);
            }
            (Some(old), Some(new)) if old.target != new.target => {
                self.set("sql.adaptive.advisoryPartitionSizeInBytes", size(new.target));
            }
            _ => {}
        }
    }

    fn recovery(&mut self, before: &Scenario, after: &Scenario) {
        let (old, new) = (&before.job, &after.job);
        match new.output() {
            output if output == old.output() => {}
            Output::Server => {
                self.set("shuffle.service.enabled", true);
                self.steps.push("The shuffle service must be running on every machine.".into());
            }
            _ => self.steps.push("Use a remote shuffle service, such as Celeborn.".into()),
        }
        if let Some(rule) = new.speculation.as_ref().filter(|_| new.speculation != old.speculation)
        {
            self.set("speculation", true);
            self.set("speculation.quantile", rule.quantile);
            self.set("speculation.multiplier", rule.multiplier);
        }
        if new.attempts() != old.attempts() {
            self.set("task.maxFailures", new.attempts());
        }
        if before.cluster.move_rate.is_none() && after.cluster.move_rate.is_some() {
            self.set("decommission.enabled", true);
            self.set("storage.decommission.enabled", true);
            self.set("storage.decommission.shuffleBlocks.enabled", true);
        }
        if before.cluster.faults != after.cluster.faults {
            self.set("excludeOnFailure.enabled", true);
        }
        if before.changes != after.changes || before.cluster.provider != after.cluster.provider {
            let step = "This is for whoever runs the cluster: no setting of the job does it.";
            self.steps.push(step.into());
        }
    }

    fn code(&mut self, before: &Scenario, after: &Scenario) {
        let rounds = before.job.rounds.iter().zip(&after.job.rounds);
        let mut recut: Vec<_> = rounds.filter(|(old, new)| old.recut != new.recut).collect();
        let longest = |round: &Round| round.times.iter().flat_map(|it| it.iter()).max().copied();
        order::sort_by_key(&mut recut, |(round, _)| !longest(round).unwrap_or_default().0);
        let recut = recut.into_iter().filter_map(|(_, round)| {
            let tasks = plural(round.recut?.into(), "partition");
            Some(format!("Ask for {tasks} in the code that leads to {}.", place(round)))
        });
        self.add_few(recut.collect(), "stage");
        let pins = before.job.pins.iter().zip(&after.job.pins).filter(|(old, new)| old != new);
        self.add_few(pins.map(|(old, new)| cache_change(after, old, new)).collect(), "cache");
    }

    /// The first stands for all.
    fn add_few(&mut self, mut steps: Vec<String>, noun: &str) {
        let more = steps.len().saturating_sub(1) as u64;
        steps.truncate(1);
        if let Some(last) = steps.last_mut().filter(|_| more > 0) {
            *last += &format!(" Do likewise for {}.", plural(more, &format!("more {noun}")));
        }
        self.steps.extend(steps);
    }
}

fn place(round: &Round) -> String {
    match &round.description {
        Some(site) => format!("{} ({site})", round.name),
        None => round.name.clone(),
    }
}

fn cache_change(scenario: &Scenario, old: &Pin, new: &Pin) -> String {
    let (name, rounds) = (quoted(&new.name), &scenario.job.rounds);
    let producer = rounds.iter().find(|round| round.name == new.producer);
    let last_reader = rounds.iter().rfind(|round| round.uses.contains(&new.name)).or(producer);
    let [made, read] = [producer, last_reader].map(|round| round.map(place).unwrap_or_default());
    match () {
        () if new.release == Some(Release::LastReader) && old.release != new.release => {
            format!("Call unpersist() on {name} after {read}.")
        }
        () if new.keep == Some(false) => format!("Do not persist {name} before {made}."),
        () if new.when_full == Some(WhenFull::Disk) && old.when_full != new.when_full => {
            format!("Persist {name} with MEMORY_AND_DISK before {made}.")
        }
        () if new.size != old.size => format!("Keep only half the bytes of {name}, before {made}."),
        () => format!("Persist {name} before {made}."),
    }
}

/// Rounded up to a unit that Spark reads.
fn size(size: Bytes) -> String {
    match size.0.div_ceil(1 << 20) {
        mebibytes if mebibytes % 1024 == 0 => format!("{}g", mebibytes / 1024),
        mebibytes => format!("{mebibytes}m"),
    }
}

fn period(time: Time) -> String {
    format!("{}s", time.seconds().ceil())
}

pub(super) const SPARK: Dialect = Dialect {
    worker: Noun("executor"),
    piece: Noun("task"),
    round: Noun("stage"),
    // Not a core, since a task may take several.
    thread: Noun("slot"),
    coordinator: Noun("driver"),
    pin: Noun("cache"),
    log: "Spark log",
    place: |(stage, task)| format!("task {task} of stage {stage}"),
    bearing: |_, cause| cause.advice().into(),
};
