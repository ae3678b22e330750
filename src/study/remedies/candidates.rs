//! What people try for each finding, as patches. Whether any of it helps is for a run to say.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

use serde_json::{Value, json};

use super::Patch;
use crate::{
    order,
    run::{Outcome, Run},
    scenario::{
        Actor, Column, Engine, FailureCause, FixedBy, Manager, Output, Pin, Policy, Recovery,
        Release, Round, Scenario, Sizing, WhenFull, graph::Graph,
    },
    study::findings::{Finding, FindingId, safe_heap},
    units::{Bytes, Time},
    wording::{self, plural},
};

/// So many grants are tried one by one.
const GRANTS_TRIED: usize = 4;

pub(super) struct Candidate {
    pub label: String,
    pub patches: Vec<Patch>,
    pub adds_memory: bool,
}

struct List<'a> {
    scenario: &'a Scenario,
    run: &'a Run,
    finding: &'a Finding,
    /// None for a continuous job.
    graph: Option<Cow<'a, Graph<'a>>>,
    candidates: Vec<Candidate>,
}

/// In the order in which equals are shown.
pub(super) fn list(scenario: &Scenario, run: &Run, finding: &Finding) -> Vec<Candidate> {
    let is_finite = scenario.job.engine != Engine::Continuous;
    let graph = scenario.job.graph().ok().filter(|_| is_finite);
    let mut list = List { scenario, run, finding, graph, candidates: Vec::new() };
    match finding.id {
        FindingId::OversizedPiece | FindingId::PlatformKill => {
            list.more_memory();
            list.fewer_threads();
            list.more_pieces();
            list.split_at_run_time();
            list.lighter_pins();
        }
        FindingId::DeadPin | FindingId::RecomputedPin => {
            list.lighter_pins();
            list.more_memory();
        }
        FindingId::BadMachine => list.avoid_machines(),
        FindingId::TooFewPieces => list.fill_threads(),
        FindingId::TooManyPieces => list.fewer_pieces(),
        FindingId::LongPiece => {
            list.more_pieces();
            list.split_at_run_time();
            list.avoid_machines();
            list.speculate();
        }
        FindingId::Contention => list.less_crowding(),
        FindingId::IdleGrant => list.other_grants(),
        FindingId::CostlyReclaim => list.gentler_reclaims(),
        FindingId::LostWorkers => list.safer_output(),
        FindingId::IdleWorkers => list.hand_workers_back(),
        FindingId::UnusedWorkers => list.only_used_workers(),
        FindingId::Spill => {
            list.more_pieces();
            list.more_memory();
            list.fewer_threads();
        }
        FindingId::UnusedMemory => list.less_memory(),
        // Nothing that the model could change is known to bear on these.
        FindingId::FailedRun | FindingId::Collection | FindingId::RepeatedRead => {
            return Vec::new();
        }
    }
    // It is what people try first, whatever the matter. In a real job that finishes it would only
    // speed up other stages, and so pass for a cure.
    if scenario.recorded.is_none() || run.summary.outcome == Outcome::Failed {
        list.resize("Twice the workers", scenario.cluster.workers * 2);
    }
    list.candidates
}

fn set(path: impl Into<String>, value: impl Into<Value>) -> Patch {
    (path.into(), value.into())
}

impl List<'_> {
    fn add(&mut self, label: impl Into<String>, patches: impl IntoIterator<Item = Patch>) {
        let patches: Vec<_> = patches.into_iter().collect();
        if !patches.is_empty() && self.candidates.iter().all(|other| other.patches != patches) {
            self.candidates.push(Candidate { label: label.into(), patches, adds_memory: false });
        }
    }

    fn resize(&mut self, label: &str, workers: u32) {
        if workers > 0 && workers != self.scenario.cluster.workers && !self.is_under(Manager::Local)
        {
            let label = format!("{label} ({})", wording::count(workers.into()));
            self.add(label, [set("cluster.workers", workers)]);
        }
    }

    fn is_under(&self, manager: Manager) -> bool {
        self.scenario.setup().is_some_and(|setup| setup.manager == manager)
    }

    fn hand_workers_back(&mut self) {
        let cluster = &self.scenario.cluster;
        // Databricks scales by a rule of its own, which the model does not have.
        if !self.is_under(Manager::Databricks) {
            let fresh = json!({ "min": 1, "initial": cluster.workers, "keep_holders": true });
            let patch = match &cluster.autoscale {
                Some(had) => (had.min > 1).then(|| set("cluster.autoscale.min", 1)),
                None => Some(set("cluster.autoscale", fresh)),
            };
            self.add("Hand idle workers back", patch);
        }
        self.resize("Half the workers", cluster.workers.div_ceil(2));
        self.resize("A quarter of the workers", cluster.workers.div_ceil(4));
        self.resize("The fewest workers", 1);
    }

    fn only_used_workers(&mut self) {
        let used = order::set_of(self.run.attempts.iter().map(|attempt| attempt.worker));
        self.resize("Only the workers that were used", used.len() as u32);
    }

    fn less_memory(&mut self) {
        let Some((peak, had)) = self.run.peak_heap.zip(self.run.memory) else { return };
        let size = safe_heap(peak, had.size);
        let label = format!("Less memory ({} a worker)", wording::bytes(size.0 as f64));
        // What lives outside the heap does not shrink with it.
        let memory = self.scenario.cluster.memory.iter().filter(|memory| memory.margin.is_none());
        let has_container = self.is_under(Manager::Yarn) || self.is_under(Manager::Kubernetes);
        let margin = memory.filter(|_| has_container).map(|it| it.ceiling() - it.size);
        let margin = margin.map(|margin| set("cluster.memory.margin", size_value(margin)));
        self.add(label, [set("cluster.memory.size", size_value(size))].into_iter().chain(margin));
    }

    fn less_crowding(&mut self) {
        self.resize("Half the workers", self.scenario.cluster.workers / 2);
        if self.scenario.cluster.workers_per_machine > 1 {
            self.add("A machine for each worker", [set("cluster.workers_per_machine", 1)]);
        }
    }

    /// In rising order: those after the first with which the job finishes are not tried.
    fn more_memory(&mut self) {
        let Some(memory) = &self.scenario.cluster.memory else { return };
        let (field, noun, had) = match self.run.summary.cause {
            Some(FailureCause::ContainerMemory) => {
                ("margin", "memory overhead", memory.ceiling() - memory.size)
            }
            _ => ("size", "memory", memory.size),
        };
        for factor in [2, 4, 8] {
            let size = Bytes(had.0 * factor);
            let label = format!("More {noun} ({} a worker)", wording::bytes(size.0 as f64));
            let patches = vec![set(format!("cluster.memory.{field}"), size_value(size))];
            self.candidates.push(Candidate { label, patches, adds_memory: true });
        }
        if self.finding.id == FindingId::PlatformKill {
            let margin = memory.ceiling() - memory.size;
            let moved = Bytes((memory.size - memory.reserved).0 / 4);
            let patches = [
                set("cluster.memory.size", size_value(memory.size - moved)),
                set("cluster.memory.margin", size_value(margin + moved)),
            ];
            self.add("Move a quarter of the engine's memory to the margin", patches);
        }
    }

    /// With Spark's defaults, and with those that it had before version 4.
    fn speculate(&mut self) {
        let sooner = json!({ "quantile": 0.75, "multiplier": 1.5 });
        let current = self.scenario.job.speculation.as_ref();
        if current.is_none() {
            self.add("Copy slow pieces", [set("job.speculation", json!({}))]);
        }
        if current.is_none_or(|it| it.quantile > 0.75 || it.multiplier > 1.5) {
            self.add("Copy slow pieces early", [set("job.speculation", sooner)]);
        }
    }

    fn fewer_threads(&mut self) {
        let threads = self.scenario.cluster.threads;
        for fewer in [threads / 2, 1].into_iter().filter(|&fewer| 0 < fewer && fewer < threads) {
            self.add(format!("Fewer threads ({fewer} a worker)"), [set("cluster.threads", fewer)]);
        }
    }

    /// Gives the rounds concerned, or all if the finding names none, another piece count.
    fn recount(&mut self, label: &str, count: impl Fn(u32) -> u32) {
        let Some(graph) = &self.graph else { return };
        let concerned = order::set_of(self.finding.subject.rounds.iter().map(String::as_str));
        let rounds = self.run.rounds.iter();
        let counts: HashMap<&str, u32> = rounds.map(|it| (it.name.as_str(), it.pieces)).collect();
        let mut patches = BTreeMap::new();
        let worst =
            graph.rounds.iter().find(|it| Some(&it.name) == self.finding.subject.round.as_ref());
        let setting = worst.and_then(|node| {
            let pieces = *counts.get(node.name.as_str())?;
            self.setting_for(node.written, count(pieces)).filter(|_| count(pieces) != pieces)
        });
        if let Some(patches) = setting {
            return self.add(label, patches);
        }
        for node in &graph.rounds {
            if let Some(&pieces) = counts.get(node.name.as_str())
                && (concerned.is_empty() || concerned.contains(node.name.as_str()))
                && count(pieces) != pieces
                && self.setting_for(node.written, pieces).is_none()
            {
                let field = if node.written.data.is_some() { "pieces" } else { "recut" };
                patches.insert(format!("{}.{field}", node.path), count(pieces));
            }
        }
        self.add(label, patches.into_iter().map(|(path, pieces)| set(path, pieces)));
    }

    /// For a round of a log whose count one of Spark's settings decides: that setting, for this count.
    fn setting_for(&self, round: &Round, pieces: u32) -> Option<Vec<Patch>> {
        let (setup, rules) = (self.scenario.setup()?, self.scenario.job.piece_count.as_ref()?);
        let each = |sizing: &Sizing| {
            let volume = sizing.volume.scaled(self.scenario.job.scale());
            size_value(Bytes::mebibytes(
                (volume.0 / u64::from(pieces.max(1))).div_ceil(1 << 20).max(1),
            ))
        };
        let default = |count: u32| set("job.piece_count.default", count);
        match (round.fixed_by?, &round.sizing) {
            _ if round.recut.is_some() => None,
            (FixedBy::Default, _) => Some(vec![default(pieces)]),
            (FixedBy::Engine, Some(sizing)) => Some(vec![
                default(pieces.max(rules.default)),
                set("job.piece_count.revise.target", each(sizing)),
            ]),
            (FixedBy::Files, Some(sizing)) if !setup.reads_blocks => {
                Some(vec![set("job.piece_count.split", each(sizing))])
            }
            _ => None,
        }
    }

    fn threads(&self) -> u32 {
        (self.run.summary.peak_workers * self.scenario.cluster.threads).max(1)
    }

    fn more_pieces(&mut self) {
        self.recount("4 times the pieces", |pieces| pieces.saturating_mul(4));
    }

    fn fill_threads(&mut self) {
        let threads = self.threads();
        self.recount("A piece for every thread", |pieces| pieces.max(threads));
        self.recount("3 pieces for every thread", |pieces| pieces.max(3 * threads));
        self.resize("Half the workers", self.scenario.cluster.workers.div_ceil(2));
    }

    fn fewer_pieces(&mut self) {
        let threads = self.threads();
        self.recount("2 pieces for every thread", |pieces| pieces.min(2 * threads));
        self.recount("A quarter of the pieces", |pieces| pieces.div_ceil(4));
        self.split_at_run_time();
    }

    fn split_at_run_time(&mut self) {
        let Some(graph) = &self.graph else { return };
        let is_revised =
            self.scenario.job.piece_count.as_ref().is_some_and(|it| it.revise.is_some());
        let worst =
            graph.rounds.iter().find(|it| Some(&it.name) == self.finding.subject.round.as_ref());
        let could_be = worst.is_some_and(|node| {
            let data = node.written.data.as_ref();
            let may_merge = self.scenario.setup().is_some_and(|it| !it.is_old && !it.coalesces);
            let is_shuffle =
                node.written.fixed_by == Some(FixedBy::Default) && node.written.sizing.is_some();
            (may_merge && is_shuffle)
                || (data.is_some_and(|data| data.files.is_none()) && node.written.pieces.is_none())
        });
        if could_be && !is_revised {
            let patch = set("job.piece_count.revise", json!({ "fill_threads": true }));
            self.add("Let the engine re-divide rounds as it runs", [patch]);
        }
    }

    /// One patch for each pin that `change` has one for. With `all` false, only pins concerned.
    fn for_pins(
        &self,
        all: bool,
        change: impl Fn(&Pin) -> Vec<(&'static str, Value)>,
    ) -> Vec<Patch> {
        let named = order::set_of(self.finding.subject.pins.iter().map(String::as_str));
        let nodes = self.graph.iter().flat_map(|graph| &graph.pins);
        let concerned =
            nodes.filter(|node| all || named.is_empty() || named.contains(node.name.as_str()));
        let places = order::set_of(concerned.map(|node| node.place));
        let patches = places.into_iter().flat_map(|place| {
            let fields = change(&self.scenario.job.pins[place]).into_iter();
            fields.map(move |(field, value)| set(format!("job.pins[{place}].{field}"), value))
        });
        patches.collect()
    }

    fn lighter_pins(&mut self) {
        // Dead pins elsewhere may be what pushes a live one out, so all are released.
        let release = self.for_pins(true, |pin| match (pin.release, &pin.release_after) {
            (Some(Release::LastReader), _) => vec![],
            (_, None) => vec![("release", "last-reader".into())],
            (_, Some(_)) => vec![("release_after", Value::Null), ("release", "last-reader".into())],
        });
        self.add("Release each pin after its last reader", release.clone());
        if let Some(memory) = &self.scenario.cluster.memory
            && self.finding.id == FindingId::DeadPin
            && !release.is_empty()
        {
            let half = set("cluster.memory.size", size_value(Bytes(memory.size.0 / 2)));
            self.add("Release them, and halve the memory", release.into_iter().chain([half]));
        }
        let narrower = self.for_pins(false, |pin| match pin.size.map(|size| Bytes(size.0 / 2)) {
            Column::Same(size) => vec![("size", size_value(size))],
            listed => vec![("size", json!(listed))],
        });
        self.add("Pin a copy half as wide", narrower);
        let is_kept = |pin: &Pin| pin.keep != Some(false);
        let keep = |keep: bool| {
            move |pin: &Pin| Vec::from_iter((is_kept(pin) != keep).then(|| ("keep", keep.into())))
        };
        self.add("Do not pin", self.for_pins(false, keep(false)));
        if self.finding.id == FindingId::RecomputedPin {
            self.add("Keep the pin", self.for_pins(false, keep(true)));
            let overflow = self.for_pins(false, |pin| {
                let could = is_kept(pin) && pin.when_full != Some(WhenFull::Disk);
                Vec::from_iter(could.then(|| ("when_full", "disk".into())))
            });
            self.add("Overflow to disk", overflow);
        }
    }

    fn avoid_machines(&mut self) {
        let (scenario, machines) = (self.scenario, &self.finding.subject.machines);
        let Some(faults) = &scenario.cluster.faults else { return };
        let lists =
            [("bad_machines", &faults.bad_machines), ("slow_machines", &faults.slow_machines)];
        let patches = lists.into_iter().filter_map(|(field, listed)| {
            let rest: Vec<u32> =
                listed.iter().copied().filter(|it| !machines.contains(it)).collect();
            (rest.len() < listed.len()).then(|| set(format!("cluster.faults.{field}"), rest))
        });
        self.add(format!("Replace {}", plural(machines.len() as u64, "machine")), patches);
        if self.run.summary.outcome == Outcome::Failed {
            self.add("Twice the attempts", [set("job.attempts", scenario.job.attempts() * 2)]);
        }
    }

    fn other_grants(&mut self) {
        let scenario = self.scenario;
        let grants = || scenario.changes.iter().enumerate().filter(|(_, it)| it.add.is_some());
        for (place, grant) in grants().rev().take(GRANTS_TRIED) {
            let label = format!("Drop the grant at {}", wording::duration(grant.at.seconds()));
            self.add(label, [set(format!("changes[{place}]"), Value::Null)]);
        }
        let large =
            grants().filter_map(|(place, it)| Some((place, it.add.filter(|&add| add > 1)?)));
        self.add(
            "Grant half as many",
            large.map(|(place, add)| set(format!("changes[{place}].add"), add / 2)),
        );
        let late = grants().filter(|(_, grant)| grant.at > Time::ZERO);
        self.add(
            "Grant them at the start",
            late.map(|(place, _)| set(format!("changes[{place}].at"), 0)),
        );
        if let Some(autoscale) = &scenario.cluster.autoscale {
            let idle = set("cluster.autoscale.idle", autoscale.idle.seconds() / 4.0);
            self.add("Hand idle workers back in a quarter of the time", [idle]);
            self.resize("Half the cap", scenario.cluster.workers / 2);
        }
        self.more_pieces();
    }

    fn gentler_reclaims(&mut self) {
        let scenario = self.scenario;
        let labels = ["Never reclaim", "Reclaim at a boundary", "Warn, then take", "Take at once"];
        for (policy, label) in Policy::ALL.into_iter().zip(labels) {
            let changes = scenario.changes.iter().enumerate();
            let others = changes.filter(|(_, it)| it.is_share_reclaim() && it.policy() != policy);
            self.add(
                label,
                others.map(|(place, _)| set(format!("changes[{place}].policy"), json!(policy))),
            );
        }
        let has_provider = scenario.cluster.provider.is_some()
            || scenario.changes.iter().any(|change| change.by == Some(Actor::Provider));
        if has_provider && scenario.cluster.provider.as_ref().is_none_or(|it| !it.replace) {
            self.add("Replace what the provider takes", [set("cluster.provider.replace", true)]);
        }
        self.safer_output();
    }

    fn safer_output(&mut self) {
        let (scenario, job) = (self.scenario, &self.scenario.job);
        let is_warned = scenario.changes.iter().any(|it| it.by == Some(Actor::Decommission));
        if job.engine == Engine::Continuous {
            if let Some(interval) = job.recovery_interval {
                let patch = set("job.recovery_interval", interval.scaled(0.25).seconds());
                self.add("Recovery points four times as often", [patch]);
            }
            return;
        }
        if is_warned && scenario.cluster.move_rate.is_none() {
            self.add("Move output away on a warning", [set("cluster.move_rate", "100MiB")]);
        }
        if job.output() == Output::Worker {
            self.add("Serve output from the machine", [set("job.output", "server")]);
        }
        if job.output() != Output::Durable {
            self.add("Write output durably", [set("job.output", "durable")]);
        }
        if job.recovery == Some(Recovery::Restart) {
            self.add("Redo only the lost pieces", [set("job.recovery", "redo")]);
        }
        self.more_pieces();
    }
}

/// As a person would write it, where that is exact.
fn size_value(size: Bytes) -> Value {
    let units = [(30, "GiB"), (20, "MiB")].into_iter();
    let mut whole = units.filter(|(bits, _)| size.0.trailing_zeros() >= *bits);
    whole.next().map_or(size.0.into(), |(bits, unit)| format!("{}{unit}", size.0 >> bits).into())
}
