//! A pool's shares and policy, as YARN's two schedulers and YuniKorn are told them.

use quick_xml::escape::escape;
use serde_json::json;

use super::Terms;
use crate::{
    scenario::{Group, Policy, PoolScheduler, Scenario, Share, shares::apportion},
    trial::bill::worker_size,
    wording::printable,
};

/// The part of a worker that stands for a share of none.
const SLIVER: f64 = 0.05;

#[derive(Default)]
struct Queue<'a> {
    name: &'a str,
    path: String,
    /// Of all its leaves.
    share: u32,
    /// Only for a leaf.
    group: Option<&'a Group>,
    children: Vec<Queue<'a>>,
}

impl<'a> Queue<'a> {
    fn root(groups: &'a [Group]) -> Self {
        let mut root = Self { name: "root", path: "root".into(), ..Self::default() };
        for group in groups {
            let path = group.queue.as_deref().unwrap_or(&group.name);
            let mut queue = &mut root;
            queue.share += group.workers;
            for name in path.strip_prefix("root.").unwrap_or(path).split('.') {
                let place =
                    queue.children.iter().position(|it| it.name == name).unwrap_or_else(|| {
                        queue.children.push(Self {
                            name,
                            path: format!("{}.{name}", queue.path),
                            ..Self::default()
                        });
                        queue.children.len() - 1
                    });
                queue = &mut queue.children[place];
                queue.share += group.workers;
            }
            queue.group = Some(group);
        }
        root
    }

    fn max(&self) -> Option<u32> {
        self.group?.max
    }

    fn is_exempt(&self) -> bool {
        self.group.is_some_and(|group| group.yields == Some(false))
    }
}

struct Writer<'a> {
    terms: &'a mut Terms,
    share: &'a Share,
    size: u32,
    /// A worker's cores and bytes.
    worker: (f64, Option<f64>),
}

/// All of the queues are given, since a share means nothing apart from the others.
pub(super) fn configure(
    scheduler: PoolScheduler,
    before: &Scenario,
    after: &Scenario,
    terms: &mut Terms,
) {
    let share = &after.share.clone().unwrap_or_default();
    let (root, preempts) = (Queue::root(&share.groups), share.policy() != Policy::Never);
    let grace = if share.policy() == Policy::Warn { share.grace().0 / 1000 } else { 0 };
    let mut writer =
        Writer { terms, share, size: after.cluster.workers, worker: worker_size(after) };
    let follows = after.imported.as_ref().is_some_and(|it| it.is_relative)
        && after.is_in_proportion_to(before);
    let keeps_queues = follows || before.groups() == after.groups();
    let policy =
        |pool: &Scenario| pool.share.clone().map(|it| (it.policy(), it.grace(), it.patience));
    match scheduler {
        _ if keeps_queues && policy(before) == policy(after) => {}
        PoolScheduler::Capacity => {
            writer.terms.step("Set these, and run yarn rmadmin -refreshQueues. Preemption takes a restart of the ResourceManager.");
            if !keeps_queues {
                writer.line(0, "<!-- capacity-scheduler.xml -->");
                writer.capacities(&root);
            }
            writer.line(0, "<!-- yarn-site.xml -->");
            writer.property("yarn.resourcemanager.scheduler.monitor.enable", preempts);
            if preempts {
                let prefix = "yarn.resourcemanager.monitor.capacity.preemption";
                writer.property(&format!("{prefix}.max_wait_before_kill"), grace);
                // These two take all that is owed in one pass, as was simulated.
                writer.property(&format!("{prefix}.natural_termination_factor"), 1);
                writer.property(&format!("{prefix}.total_preemption_per_round"), 1);
            }
        }
        PoolScheduler::Fair => {
            writer.terms.step("In fair-scheduler.xml, put these in place of the queues' weights, minimums, maximums and timeouts. Preemption takes a restart of the ResourceManager.");
            writer.line(0, "<allocations>");
            if preempts {
                writer.element(
                    1,
                    "",
                    "defaultFairSharePreemptionTimeout",
                    share.patience.0 / 1_000_000,
                );
                writer.element(1, "", "defaultFairSharePreemptionThreshold", 1);
            }
            root.children.iter().for_each(|queue| writer.allocation(1, queue));
            writer.line(0, "</allocations>");
            writer.line(0, "<!-- yarn-site.xml -->");
            writer.property("yarn.scheduler.fair.preemption", preempts);
            if preempts {
                writer.property("yarn.scheduler.fair.waitTimeBeforeKill", grace);
            }
        }
        PoolScheduler::Yunikorn => {
            writer.terms.step(
                "In queues.yaml, put these in place of the queues' resources and their preemption.",
            );
            writer.terms.settings.insert("preemption.enabled".into(), preempts.to_string().into());
            let partition = [
                "partitions:",
                "  - name: default",
                &format!("    preemption: {{enabled: {preempts}}}"),
                "    queues:",
            ];
            partition.iter().for_each(|line| writer.line(0, line));
            writer.yaml(3, &root);
        }
    }
}

/// As a percentage, rounded up so that no worker is lost to it.
fn percentage(part: u32, whole: u32) -> f64 {
    ((f64::from(part) * 100_000.0 / f64::from(whole)).ceil() / 1000.0).min(100.0)
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.terms.lines.push(format!("{}{}", "  ".repeat(depth), printable(text)));
    }

    fn property(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        self.line(
            0,
            &format!("<property><name>{}</name><value>{value}</value></property>", escape(name)),
        );
        self.terms.settings.insert(name.into(), value.into());
    }

    fn element(&mut self, depth: usize, path: &str, name: &str, value: impl ToString) {
        let value = value.to_string();
        self.line(depth, &format!("<{name}>{value}</{name}>"));
        self.terms
            .settings
            .insert(format!("{path}.{name}").trim_start_matches('.').into(), value.into());
    }

    /// Siblings add up to exactly 100, or YARN refuses them. None gets 0, with which it could start
    /// no application.
    fn capacities(&mut self, parent: &Queue) {
        let shares: Vec<_> =
            parent.children.iter().map(|it| f64::from(it.share).max(SLIVER)).collect();
        for (queue, thousandths) in parent.children.iter().zip(apportion(100_000, &shares)) {
            let key = |setting: &str| format!("yarn.scheduler.capacity.{}.{setting}", queue.path);
            self.property(&key("capacity"), f64::from(thousandths) / 1000.0);
            self.property(
                &key("maximum-capacity"),
                queue.max().map_or(100.0, |max| percentage(max, self.size)),
            );
            self.capacities(queue);
        }
    }

    fn allocation(&mut self, depth: usize, queue: &Queue) {
        self.line(depth, &format!("<queue name=\"{}\">", escape(queue.name)));
        self.element(depth + 1, &queue.path, "weight", f64::from(queue.share).max(SLIVER));
        if let Some(max) = queue.max() {
            self.element(
                depth + 1,
                &queue.path,
                "maxResources",
                format!("{}%", percentage(max, self.size)),
            );
        }
        if queue.is_exempt() {
            self.element(depth + 1, &queue.path, "allowPreemptionFrom", false);
        }
        queue.children.iter().for_each(|child| self.allocation(depth + 1, child));
        self.line(depth, "</queue>");
    }

    fn yaml(&mut self, depth: usize, queue: &Queue) {
        self.line(depth, &format!("- name: {}", json!(queue.name)));
        let is_root = queue.path == "root";
        let amounts = [
            ("guaranteed", Some(queue.share).filter(|&it| it > 0 && !is_root)),
            ("max", queue.max()),
        ];
        if amounts.iter().any(|it| it.1.is_some()) {
            self.line(depth + 1, "resources:");
        }
        for (setting, workers) in amounts {
            let Some(workers) = workers.map(f64::from) else { continue };
            let memory = self
                .worker
                .1
                .map(|each| format!("{}Mi", (each * workers / f64::from(1 << 20)).ceil()));
            let resources =
                [("vcore", Some((self.worker.0 * workers).ceil().to_string())), ("memory", memory)];
            let mut said = Vec::new();
            for (resource, amount) in resources.into_iter().filter_map(|it| Some((it.0, it.1?))) {
                said.push(format!("{resource}: {amount}"));
                self.terms.settings.insert(
                    format!("{}.resources.{setting}.{resource}", queue.path),
                    amount.into(),
                );
            }
            self.line(depth + 2, &format!("{setting}: {{{}}}", said.join(", ")));
        }
        if !queue.children.is_empty() {
            self.line(depth + 1, "queues:");
            return queue.children.iter().for_each(|child| self.yaml(depth + 2, child));
        }
        let delay = format!("{}s", self.share.patience.seconds().max(1.0));
        let exempt = if queue.is_exempt() { ", preemption.policy: disabled" } else { "" };
        self.line(depth + 1, &format!("properties: {{preemption.delay: {delay}{exempt}}}"));
        self.terms
            .settings
            .insert(format!("{}.properties.preemption.delay", queue.path), delay.into());
    }
}
