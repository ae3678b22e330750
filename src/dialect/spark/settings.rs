//! A plan as Spark's settings.

use super::code;
use crate::{
    dialect::{Change, Terms},
    improve::Pull,
    scenario::{Manager, Output, SUBMIT_FLAGS, Scenario, Setup},
    units::{Bytes, Time},
    wording::count,
};

/// The terms so far, and how the job is submitted today.
struct Submission<'a>(Terms, &'a Setup);

pub(crate) fn terms(change: Change) -> Terms {
    let Change { before, after, plan, .. } = change;
    let setup = before.setup().cloned().unwrap_or_default();
    let mut submission = Submission(Terms::default(), &setup);
    // These settings each follow from several levers, and so are read off the job that results.
    submission.executors(before, after, &setup);
    submission.memory(before, after, &setup);
    submission.partitions(before, after, &setup);
    plan.pulls().iter().for_each(|pull| submission.pull(change, pull));
    submission.doubt_the_arguments();
    submission.0
}

impl Submission<'_> {
    /// In the form that takes effect. No name or value of ours holds anything else that a shell would read.
    fn set(&mut self, key: &str, value: impl ToString) {
        let (name, value, today) = (format!("spark.{key}"), value.to_string(), &self.1.submission);
        let is_among = |keys: &[String]| keys.iter().any(|other| other == key);
        let flag = SUBMIT_FLAGS.iter().find(|it| it.0 == key).filter(|_| is_among(&today.by_flag));
        let quote = if value.contains('[') { "'" } else { "" };
        match flag {
            _ if is_among(&today.in_code) => {
                self.0.step(format!(
                    "Set {name} to {value} where the job's code sets it, which beats any argument."
                ));
            }
            Some((_, flag)) => self.0.arguments.push(format!("{flag} {value}")),
            None => self.0.arguments.push(format!("--conf {quote}{name}={value}{quote}")),
        }
        self.0.settings.insert(name, value.into());
    }

    /// A log cannot tell a session's builder from a file of defaults, and only one beats an argument.
    fn doubt_the_arguments(&mut self) {
        let today = &self.1.submission;
        let keys = today.unexplained.iter().filter(|key| !today.in_code.contains(key));
        let names = keys.map(|key| format!("spark.{key}"));
        let names = Vec::from_iter(names.filter(|name| self.0.settings.contains_key(name)));
        if !names.is_empty() {
            self.0.step(format!(
                "If the job's code sets {}, change it there, since code beats any argument.",
                names.join(" or ")
            ));
        }
    }

    fn pull(&mut self, change: Change, pull: &Pull) {
        match pull {
            Pull::Workers(_)
            | Pull::Threads(_)
            | Pull::Scaling(_)
            | Pull::Heap(_)
            | Pull::Overhead(_) => {}
            Pull::Partitions(_) | Pull::Split(_) | Pull::MergeTarget(_) | Pull::Adaptive(_) => {}
            Pull::Rewrite(rewrite) => code::rewrite(&mut self.0, change, rewrite),
            Pull::Recut(recut) => code::recut(&mut self.0, change, recut),
            Pull::Pins(pins) => code::caches(&mut self.0, change, pins),
            Pull::OutputKeeper(it) if it.0 == Output::Server => {
                self.set("shuffle.service.enabled", true);
                self.0.step("The shuffle service must be running on every machine.");
            }
            Pull::OutputKeeper(_) => self.0.step("Use a remote shuffle service, such as Celeborn."),
            Pull::Speculation(_) => {
                let rule = change.after.job.speculation.clone().unwrap_or_default();
                self.set("speculation", true);
                self.set("speculation.quantile", rule.quantile);
                self.set("speculation.multiplier", rule.multiplier);
            }
            Pull::Holders(_) => {
                let idle = change.after.cluster.autoscale.clone().unwrap_or_default().idle;
                self.set("dynamicAllocation.shuffleTracking.timeout", period(idle));
            }
            Pull::Attempts(it) => self.set("task.maxFailures", it.0),
            Pull::Migration(_) => {
                self.set("decommission.enabled", true);
                self.set("storage.decommission.enabled", true);
                self.set("storage.decommission.shuffleBlocks.enabled", true);
            }
            Pull::Exclusion(_) => self.0.step(
                "Have that machine mended or taken out of the cluster. Where its tasks fail, \
                 spark.excludeOnFailure.enabled=true lets Spark avoid it meanwhile.",
            ),
            Pull::Reclaiming(_) | Pull::Replacement(_) | Pull::Grants(_) | Pull::Spreading(_) => {
                self.0.step("This is for whoever runs the cluster: no setting of the job does it.");
            }
            Pull::Redoing(_) | Pull::RecoveryInterval(_) | Pull::LateReducers(_) => {
                self.0.step("Spark has no setting for this.");
            }
        }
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
        if setup.was_denied && new.workers * new.threads > old.workers * old.threads {
            self.0.step(format!(
                "The job already asks for more than the {} that it got: its queue or cluster needs room for {}.",
                count(old.workers.into()),
                count(new.workers.into())
            ));
        }
        // Spark's own settings do not size a Databricks cluster.
        if setup.manager == Manager::Databricks {
            let name =
                if new.autoscale.is_some() { "autoscale.max_workers" } else { "num_workers" };
            self.0.settings.insert(name.into(), new.workers.to_string().into());
            return self
                .0
                .step(format!("Set {name} of the Databricks cluster to {}.", new.workers));
        }
        let is_capped_by_cores = setup.manager == Manager::Standalone && new.autoscale.is_none();
        if new.threads != old.threads || (is_capped_by_cores && new.kinds.is_empty()) {
            self.set("executor.cores", cores);
        }
        // Under dynamic allocation this is where it starts, and Spark refuses it above the cap.
        let was_scaling = old.autoscale.is_some() && new.autoscale.is_some();
        let starts_lower =
            was_scaling && new.workers < old.initial_workers().max(setup.submission.at_first);
        if !was_scaling || starts_lower {
            self.set("executor.instances", new.initial_workers());
        }
        // It bounds dynamic allocation too.
        if is_capped_by_cores || setup.submission.most_cores.is_some() {
            self.set(
                "cores.max",
                u64::from(new.threads_of_first(new.workers)) * u64::from(cores)
                    / u64::from(new.threads),
            );
        }
        let Some(scaling) = &new.autoscale else { return };
        if old.autoscale.is_none() {
            self.set("dynamicAllocation.enabled", true);
            if after.job.output() == Output::Worker {
                self.set("dynamicAllocation.shuffleTracking.enabled", true);
            }
        }
        let least = scaling.min.min(new.workers);
        if starts_lower || old.autoscale.as_ref().is_none_or(|old| old.min != least) {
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
        if let Some(margin) = new.margin.filter(|_| {
            new.margin != old.margin
                || (new.size != old.size
                    && setup.overhead_factor.is_some()
                    && setup.manager.has_containers())
        }) {
            let owner = if setup.submission.has_yarn_overhead { "yarn." } else { "" };
            // Spark adds Python's memory to it.
            self.set(&format!("{owner}executor.memoryOverhead"), size(margin - setup.python));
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
