//! Pins: where their parts are, what a miss costs, and when they end.

mod shelf;

use std::{collections::BTreeMap, ops::Range};

use shelf::{Shelf, Stay};

use super::{memory::Held, plan::PinPlan};
use crate::{
    order,
    run::{Ending, Holding, PinRecord, WorkerLife},
    scenario::{Engine, Memory, Scenario, WhenFull, graph::Graph},
    sim::ids::{Id, Slot, WorkerId, entry},
    units::{Bytes, Time},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Part {
    pub pin: u32,
    pub index: u32,
}

/// What it takes for one piece to get at its parts. Its lists are used again for the next.
#[derive(Default)]
pub(super) struct Reading {
    wanted: Vec<Part>,
    hits: Vec<Part>,
    /// With the time that each takes to rebuild. A part comes before those it is built from.
    pub misses: Vec<(Part, Time)>,
    pub remote: Bytes,
    pub from_disk: Bytes,
    /// Rounds whose output the rebuilds fetch.
    pub inputs: Vec<usize>,
}

impl Reading {
    fn emptied(mut self) -> Self {
        self.hits.clear();
        self.misses.clear();
        self.inputs.clear();
        Self { remote: Bytes::ZERO, from_disk: Bytes::ZERO, ..self }
    }
}

#[derive(Default)]
struct Pin {
    plan: PinPlan,
    /// By part. Empty until the producer is due.
    stays: Vec<Option<Stay>>,
    /// By part: the last survey that met it.
    last_seen: Vec<u32>,
    is_kept: bool,
    /// Rounds that must yet finish before it is released.
    holding_rounds: usize,
    record: PinRecord,
}

pub(super) struct Pins<'a> {
    graph: &'a Graph<'a>,
    all: Vec<Pin>,
    shelves: Vec<Shelf>,
    held_share: f64,
    /// By worker: the held share of its budget. Empty where memory is not limited.
    capacities: Vec<Bytes>,
    /// By round: the pins whose release waits for it.
    released_by: BTreeMap<usize, Vec<usize>>,
    /// The latest survey's.
    pub surveyed: Reading,
    /// By slot: what the attempt there is rebuilding.
    rebuilding: BTreeMap<Slot, Vec<(Part, Time)>>,
    surveys: u32,
    /// Counts uses, to order them.
    uses: u64,
    /// Parts looked up so far, which a limit bounds.
    pub look_ups: u64,
    pub unfitting_parts: u64,
    holdings: Option<Vec<Holding>>,
}

/// Which of `parts` belong to piece `index` of `pieces`. With equal counts, its own.
fn share_of(index: u32, pieces: u32, parts: u32) -> Range<u32> {
    let at = |index: u32| (u64::from(index) * u64::from(parts) / u64::from(pieces)) as u32;
    at(index)..at(index + 1).max(at(index) + 1).min(parts)
}

impl<'a> Pins<'a> {
    pub fn new(scenario: &Scenario, graph: &'a Graph, keeps_holdings: bool) -> Self {
        let mut released_by = BTreeMap::<_, Vec<_>>::new();
        let all = graph.pins.iter().enumerate().map(|(pin, node)| {
            node.released_after
                .iter()
                .for_each(|&round| released_by.entry(round).or_default().push(pin));
            let (name, producer, readers) =
                (node.name.clone(), node.producer, node.readers.clone());
            Pin {
                is_kept: node.written.keep != Some(false) && scenario.job.engine == Engine::Batch,
                holding_rounds: node.released_after.len(),
                record: PinRecord {
                    name,
                    written: node.place,
                    producer,
                    readers,
                    ..PinRecord::default()
                },
                ..Pin::default()
            }
        });
        Self {
            graph,
            all: all.collect(),
            shelves: Vec::new(),
            held_share: scenario.cluster.memory.as_ref().map_or(1.0, Memory::held_share),
            capacities: Vec::new(),
            released_by,
            surveyed: Reading::default(),
            rebuilding: BTreeMap::new(),
            surveys: 0,
            uses: 0,
            look_ups: 0,
            unfitting_parts: 0,
            holdings: keeps_holdings.then(Vec::new),
        }
    }

    pub fn add_worker(&mut self, life: &WorkerLife) {
        self.capacities.extend(life.memory.map(|memory| memory.budget.scaled(self.held_share)));
    }

    /// Its producer is due.
    pub fn open(&mut self, pin: usize, plan: PinPlan) {
        let state = &mut self.all[pin];
        state.stays = vec![None; plan.parts as usize];
        state.last_seen = vec![0; plan.parts as usize];
        (state.record.parts, state.record.size) = (plan.parts, plan.total);
        state.plan = plan;
    }

    pub fn parts_of(
        &self,
        pin: usize,
        piece: u32,
        pieces: u32,
    ) -> impl Iterator<Item = Part> + Clone + use<> {
        let parts = share_of(piece, pieces, self.all[pin].plan.parts);
        parts.map(move |index| Part { pin: pin as u32, index })
    }

    fn stay(&self, part: Part) -> Option<Stay> {
        self.all[part.pin as usize].stays[part.index as usize]
    }

    pub fn size(&self, part: Part) -> Bytes {
        self.all[part.pin as usize].plan.sizes.get(part.index as usize)
    }

    /// The worker that holds the largest part that this piece uses. A small part is no reason to
    /// run ahead of the pieces whose large parts its rebuilding would evict.
    pub fn home(&self, uses: &[usize], piece: u32, pieces: u32) -> Option<WorkerId> {
        let firsts = uses.iter().filter_map(|&pin| self.parts_of(pin, piece, pieces).next());
        let largest = firsts.clone().map(|part| self.size(part)).max()?;
        let mut large = firsts.filter(|&part| self.size(part) >= largest.scaled(0.5));
        large.find_map(|part| self.stay(part)).map(|stay| stay.worker)
    }

    pub fn held(&self, worker: WorkerId) -> Held {
        self.shelves.get(worker.place()).map(|shelf| shelf.held).unwrap_or_default()
    }

    pub fn is_held_by(&self, part: Part, worker: WorkerId) -> bool {
        self.stay(part).is_some_and(|stay| stay.worker == worker)
    }

    pub fn has_parts_on(&self, worker: WorkerId) -> bool {
        self.shelves.get(worker.place()).is_some_and(|shelf| !shelf.is_empty())
    }

    /// Those in memory first: the newest pin's, from the least recently used on.
    pub fn parts_on(&self, worker: WorkerId) -> Vec<Part> {
        let mut parts = self.shelves.get(worker.place()).map(Shelf::parts).unwrap_or_default();
        let last_use = |part: Part| self.stay(part).and_then(|stay| stay.last_use);
        let in_memory = parts.partition_point(|&part| last_use(part).is_some());
        let on_disk = parts.split_off(in_memory);
        order::sort_by_key(&mut parts, |&part| last_use(part).unwrap_or_default());
        order::sort_by_key(&mut parts, |part| (!part.pin).into());
        [parts, on_disk].concat()
    }

    /// Follows each miss back through its lineage, as far as parts that are held.
    pub fn survey(&mut self, uses: &[usize], piece: u32, pieces: u32, worker: WorkerId) {
        let mut reading = std::mem::take(&mut self.surveyed).emptied();
        uses.iter().for_each(|&pin| reading.wanted.extend(self.parts_of(pin, piece, pieces)));
        self.surveys += 1;
        while let Some(part) = reading.wanted.pop() {
            self.look_ups += 1;
            let last_seen = &mut self.all[part.pin as usize].last_seen[part.index as usize];
            if std::mem::replace(last_seen, self.surveys) == self.surveys {
                continue;
            }
            let (node, plan) =
                (&self.graph.pins[part.pin as usize], &self.all[part.pin as usize].plan);
            // Pieces that outnumber the parts each pay for their share of one.
            let share = (f64::from(plan.parts) / f64::from(pieces)).min(1.0);
            if let Some(stay) = self.stay(part) {
                let bytes = self.size(part).scaled(share);
                reading.remote += if stay.worker == worker { Bytes::ZERO } else { bytes };
                reading.from_disk += if stay.last_use.is_none() { bytes } else { Bytes::ZERO };
                reading.hits.push(part);
            } else {
                reading.misses.push((part, plan.rebuild.get(part.index as usize).scaled(share)));
                reading.inputs.extend(&node.reads);
                self.look_ups += node.reads.len() as u64;
                let sources = node.uses.iter();
                let sources = sources.flat_map(|&pin| self.parts_of(pin, part.index, plan.parts));
                reading.wanted.extend(sources);
            }
        }
        reading.inputs.sort_unstable();
        reading.inputs.dedup();
        self.surveyed = reading;
    }

    /// The attempt in `slot` starts on what was surveyed.
    pub fn begin_reading(&mut self, slot: Slot) {
        for part in &self.surveyed.hits {
            self.uses += 1;
            if let Some(stay) = &mut self.all[part.pin as usize].stays[part.index as usize] {
                stay.last_use = stay.last_use.and(Some(self.uses));
            }
        }
        if !self.surveyed.misses.is_empty() {
            self.rebuilding.insert(slot, std::mem::take(&mut self.surveyed.misses));
        }
    }

    /// The attempt in `slot` has ended with nothing to show.
    pub fn abandon_reading(&mut self, slot: Slot) {
        self.rebuilding.remove(&slot);
    }

    /// The attempt in `slot` has completed. Returns what it rebuilt, sources first.
    pub fn end_reading(&mut self, slot: Slot) -> Vec<Part> {
        let Some(misses) = self.rebuilding.remove(&slot) else { return Vec::new() };
        for &(part, time) in &misses {
            let record = &mut self.all[part.pin as usize].record;
            record.rebuilds += 1;
            record.rebuilding += time;
        }
        misses.into_iter().rev().map(|(part, _)| part).collect()
    }

    /// Keeps a part that was just computed, if there is a place for it. False if there is none and
    /// the job must fail for that.
    pub fn keep(&mut self, now: Time, worker: WorkerId, part: Part) -> bool {
        let pin = &mut self.all[part.pin as usize];
        pin.record.created.get_or_insert(now);
        if !pin.is_kept || self.stay(part).is_some() {
            return true;
        }
        let (size, when_full) = (self.size(part), self.when_full(part));
        let capacity = self.capacities.get(worker.place()).copied().unwrap_or(Bytes(u64::MAX));
        // A part never pushes out another of its own pin, or a scan would evict all it needs next.
        let own = entry(&mut self.shelves, worker).held_of(part.pin);
        if matches!(when_full, WhenFull::Drop | WhenFull::Disk) && own + size <= capacity {
            self.evict(now, worker, capacity - size, Some(part.pin));
        }
        let fits = self.held(worker).bytes + size <= capacity;
        self.unfitting_parts += u64::from(!fits);
        if fits || when_full == WhenFull::Disk {
            self.shelve(now, worker, part, fits);
            return true;
        }
        self.all[part.pin as usize].record.refused += 1;
        when_full != WhenFull::Fail
    }

    /// Pushes out the least recently used parts until no more than `most` is held.
    pub fn evict(&mut self, now: Time, worker: WorkerId, most: Bytes, spared_pin: Option<u32>) {
        while self.held(worker).bytes > most
            && let Some(part) = self.shelves[worker].filed_first(spared_pin)
        {
            if let Some(stay) = &mut self.all[part.pin as usize].stays[part.index as usize]
                && self.shelves[worker].file_again_if_used(part, stay)
            {
                continue;
            }
            self.remove(now, part, Ending::Evicted);
            self.unfitting_parts += 1;
            if self.when_full(part) == WhenFull::Disk {
                self.shelve(now, worker, part, false);
            }
        }
    }

    fn when_full(&self, part: Part) -> WhenFull {
        self.graph.pins[part.pin as usize].written.when_full.unwrap_or_default()
    }

    fn footprint(&self, part: Part) -> Held {
        let (written, bytes) = (self.graph.pins[part.pin as usize].written, self.size(part));
        Held {
            bytes,
            as_objects: if written.objects == Some(true) { bytes } else { Bytes::ZERO },
            untracked: bytes.scaled(written.untracked_copy.unwrap_or(0.0)),
        }
    }

    fn shelve(&mut self, now: Time, worker: WorkerId, part: Part, in_memory: bool) {
        self.uses += 1;
        let last_use = in_memory.then_some(self.uses);
        let stay = Stay { worker, since: now, last_use, filed_under: self.uses };
        let footprint = self.footprint(part);
        entry(&mut self.shelves, worker).add(part, stay, footprint);
        self.all[part.pin as usize].stays[part.index as usize] = Some(stay);
    }

    pub fn remove(&mut self, now: Time, part: Part, ending: Ending) {
        let Some(stay) = self.all[part.pin as usize].stays[part.index as usize].take() else {
            return;
        };
        let (footprint, on_disk) = (self.footprint(part), stay.last_use.is_none());
        self.shelves[stay.worker].remove(part, stay, footprint);
        if let Some(holdings) = &mut self.holdings {
            holdings.push(Holding {
                pin: part.pin,
                part: part.index,
                worker: stay.worker.0,
                bytes: footprint.bytes,
                untracked: if on_disk { Bytes::ZERO } else { footprint.untracked },
                on_disk,
                from: stay.since,
                until: now,
                ending,
            });
        }
    }

    fn remove_all(&mut self, now: Time, pin: usize, ending: Ending) {
        self.parts_of(pin, 0, 1).for_each(|part| self.remove(now, part, ending));
    }

    /// True if that released a pin.
    pub fn round_finished(&mut self, now: Time, round: usize) -> bool {
        let mut has_released = false;
        for pin in self.released_by.remove(&round).unwrap_or_default() {
            let state = &mut self.all[pin];
            state.holding_rounds -= 1;
            if state.holding_rounds == 0 {
                (state.is_kept, state.record.released) = (false, Some(now));
                self.remove_all(now, pin, Ending::Released);
                has_released = true;
            }
        }
        has_released
    }

    pub fn close(&mut self, now: Time) -> (Vec<PinRecord>, Vec<Holding>) {
        (0..self.all.len()).for_each(|pin| self.remove_all(now, pin, Ending::JobEnded));
        let records = self.all.drain(..).map(|pin| pin.record).collect();
        (records, self.holdings.take().unwrap_or_default())
    }
}
