//! Candidates that change what a worker has room for, or what it keeps.

use serde_json::{Value, json};

use super::{Candidate, List, size_value};
use crate::{
    diagnose::{FindingId, safe_heap},
    order,
    scenario::{Column, FailureCause, Manager, Patch, Pin, Release, WhenFull, set},
    units::Bytes,
    wording,
};

impl List<'_> {
    pub(super) fn less_memory(&mut self) {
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

    /// In rising order: those after the first with which the job finishes are not tried.
    pub(super) fn more_memory(&mut self) {
        let Some(memory) = &self.scenario.cluster.memory else { return };
        let (field, noun, had) = match self.run.summary.cause() {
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

    pub(super) fn fewer_threads(&mut self) {
        let threads = self.scenario.cluster.threads;
        for fewer in [threads / 2, 1].into_iter().filter(|&fewer| 0 < fewer && fewer < threads) {
            self.add(format!("Fewer threads ({fewer} a worker)"), [set("cluster.threads", fewer)]);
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

    pub(super) fn lighter_pins(&mut self) {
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
}
