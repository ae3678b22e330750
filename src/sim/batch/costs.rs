//! What the mechanisms make of an attempt as it starts: its length and its fate.

use std::ops::Range;

use super::{
    Piece, cold::Cold, faults::Faults, memory::Memory, pins::Pins, plan::RoundPlan,
    results::Results, threads::Threads,
};
use crate::{
    run::{Attempt, Failure, Fate, WorkerLife},
    scenario::{self, Cluster, RoundFailure, Scenario, graph::RoundNode},
    sim::ids::WorkerId,
    units::Time,
};

/// Where an attempt starts, and among what.
pub(super) struct Setting<'s> {
    pub node: &'s RoundNode<'s>,
    pub plan: &'s RoundPlan,
    pub life: &'s WorkerLife,
    pub threads: &'s Threads,
    /// The pieces that still wait.
    pub others: u32,
}

pub(super) struct Costs<'a> {
    cluster: &'a Cluster,
    pub faults: Faults,
    pub cold: Cold<'a>,
    memory: Option<Memory<'a>>,
}

impl<'a> Costs<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let cluster = &scenario.cluster;
        let memory = cluster.memory.as_ref().map(Memory::new);
        Self { cluster, faults: Faults::new(scenario), cold: Cold::new(cluster), memory }
    }

    pub fn add_worker(&mut self, life: &WorkerLife) {
        if let Some(memory) = &mut self.memory {
            memory.add_worker(life);
        }
    }

    /// Lengthens the attempt by what each mechanism costs, and cuts it short if one fails it.
    /// Returns when the piece's own work would run, with nothing in its way, if it gets that far.
    #[inline(never)]
    pub fn apply(
        &mut self,
        attempt: &mut Attempt,
        setting: &Setting,
        Results { outputs, pins, .. }: &mut Results,
    ) -> Option<Range<Time>> {
        let Setting { node, plan, life, others, .. } = *setting;
        let (piece, worker, now) = (Piece::of(attempt), WorkerId(attempt.worker), attempt.start);
        self.faults.retried(piece);
        if outputs.would_fail_fetch(&node.reads)
            || (plan.uses_pins && outputs.would_fail_fetch(&pins.surveyed.inputs))
        {
            attempt.fate = Fate::Failed(Failure::Fetch);
            attempt.end = now + self.cluster.detection.unwrap_or_default();
            return None;
        }

        let work = attempt.length().scaled(self.faults.slowdown(life.machine));
        let piece_cost = plan.piece_cost.min(work);
        let before_work = self.cluster.place_launch.unwrap_or_default()
            + self.cold.wait(now, (worker, life), (piece, node.written), others);
        attempt.usage.bytes = plan.bytes.get(piece.index as usize);
        attempt.usage.records = plan.records.get(piece.index as usize);
        let network_time = if plan.uses_pins {
            self.read_parts(attempt, setting.threads, pins)
        } else {
            Time::ZERO
        };

        let (memory_time, memory_failure) = self.fit_in_memory(attempt, work, setting, pins);
        let beside_work = network_time + memory_time;
        let mut length = work + attempt.rebuilding + beside_work;
        if let Some(doom) = self.doom(plan, piece, life, attempt.threads()) {
            let failure = if doom.needs.is_some() { Failure::Killed } else { Failure::Fault };
            (attempt.fate, attempt.rebuilding) = (Fate::Failed(failure), Time::ZERO);
            attempt.end = now + before_work + doom.after;
            return None;
        }
        let fault = || Some((Failure::Fault, self.faults.strike(&node.name, piece, life.machine)?));
        if let Some((failure, share)) = memory_failure.or_else(fault) {
            (attempt.fate, length) = (Fate::Failed(failure), length.scaled(share));
            attempt.rebuilding = Time::ZERO;
        } else {
            attempt.overhead = before_work + piece_cost + beside_work;
        }
        attempt.end = now + before_work + length;
        Some(now + before_work..now + before_work + work)
    }

    /// The recorded failure that this piece meets on this worker, if it does.
    #[inline]
    pub fn doom<'p>(
        &self,
        plan: &'p RoundPlan,
        piece: Piece,
        life: &WorkerLife,
        width: u32,
    ) -> Option<&'p RoundFailure> {
        let failure = plan.failure.as_ref().filter(|failure| failure.piece == piece.index)?;
        let sharers = if failure.every_piece { life.threads / width } else { 1 };
        let memory = self.cluster.memory.as_ref().zip(life.memory);
        let room = memory.and_then(|(written, own)| {
            scenario::Memory { size: own.size, ..*written }.room_against(failure.cause)
        });
        let is_cured = failure
            .needs
            .zip(room)
            .is_some_and(|(needs, room)| needs.scaled(sharers.into()) <= room);
        (!is_cured).then_some(failure)
    }

    /// Frees the memory that an attempt took.
    #[inline]
    pub fn release(&mut self, attempt: &Attempt) {
        if let Some(memory) = &mut self.memory {
            memory.free(attempt);
        }
    }

    /// Returns the time spent fetching parts from other workers.
    fn read_parts(&self, attempt: &mut Attempt, threads: &Threads, pins: &mut Pins) -> Time {
        let (rate, reading) = (self.cluster.network_rate, &pins.surveyed);
        let network_time = rate.map_or(Time::ZERO, |rate| Time::to_move(reading.remote, rate));
        attempt.usage.spill = reading.from_disk;
        attempt.rebuilding = reading.misses.iter().map(|&(_, time)| time).sum();
        pins.begin_reading(threads.slot_of(attempt));
        network_time
    }

    /// Returns the time spent on scratch disk and in pauses, and the failure if there is one.
    #[inline]
    fn fit_in_memory(
        &mut self,
        attempt: &mut Attempt,
        work: Time,
        &Setting { plan, life, threads, others, .. }: &Setting,
        pins: &mut Pins,
    ) -> (Time, Option<(Failure, f64)>) {
        let (need, width) = (plan.need(attempt.piece), attempt.threads());
        let (worker, usage) = (WorkerId(attempt.worker), &mut attempt.usage);
        usage.untracked = need.untracked;
        let Some(memory) = &mut self.memory else {
            usage.peak_memory = need.working_set;
            return (Time::ZERO, None);
        };
        let mut sharers = life.threads / width;
        if memory.written.lend {
            let yet_to_come = others / threads.ready_workers();
            sharers = sharers.min(threads.busy_on(worker) / width + yet_to_come);
        }
        if pins.has_parts_on(worker) {
            pins.evict(attempt.start, worker, memory.room_for_pins(worker, need, sharers), None);
        }
        let held = pins.held(worker);
        let admission = memory.admit(worker, attempt.thread, need, held, sharers);
        // Spill is written and read back; a part on disk is only read.
        let disk_time = memory.disk_time(usage.spill + admission.spill + admission.spill);
        usage.peak_memory = admission.peak;
        usage.spill += admission.spill;
        (disk_time + memory.pauses(worker, work, held), admission.failure)
    }
}
