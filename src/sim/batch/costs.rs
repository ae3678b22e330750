//! What the mechanisms make of an attempt: its length and its fate, both fixed as it starts.

use super::{Piece, Simulation, pins::Reading};
use crate::{
    run::{Attempt, Failure, Fate},
    units::Time,
};

impl Simulation<'_> {
    /// Lengthens the attempt by what each mechanism costs, and cuts it short if one fails it.
    /// `reading` is for a round that uses pins, and `others` counts the pieces that still wait.
    pub(super) fn apply_mechanisms(
        &mut self,
        attempt: &mut Attempt,
        reading: Option<Reading>,
        others: u32,
    ) {
        let (piece, worker, cluster) = (Piece::of(attempt), attempt.worker, &self.scenario.cluster);
        let node = &self.graph.rounds[piece.round as usize];
        let plan = &self.plan.rounds[piece.round as usize];
        let life = self.cluster.life(worker);
        let machine = life.machine;
        self.faults.retried(piece);
        if let Some(autoscaler) = &mut self.autoscaler {
            autoscaler.worker_is_busy(worker);
        }
        if self.outputs.would_fail_fetch(&node.reads)
            || reading.as_ref().is_some_and(|it| self.outputs.would_fail_fetch(&it.inputs))
        {
            attempt.fate = Fate::Failed(Failure::Fetch);
            attempt.end = self.now + cluster.detection.unwrap_or_default();
            return;
        }

        let work = attempt.length().scaled(self.faults.slowdown(machine));
        let piece_cost = plan.piece_cost.min(work);
        let before_work = cluster.place_launch.unwrap_or_default()
            + self.cold.wait(self.now, (worker, life), (piece, node.written), others);
        attempt.usage.bytes = plan.bytes.get(piece.index as usize);
        attempt.usage.records = plan.records.get(piece.index as usize);
        let network_time = reading.map_or(Time::ZERO, |it| self.read_parts(attempt, it));

        let (memory_time, memory_failure) = self.fit_in_memory(attempt, work, others);
        let beside_work = network_time + memory_time;
        let mut length = work + attempt.rebuilding + beside_work;
        let fault = || Some((Failure::Fault, self.faults.strike(&node.name, piece, machine)?));
        if let Some((failure, share)) = memory_failure.or_else(fault) {
            (attempt.fate, length) = (Fate::Failed(failure), length.scaled(share));
            attempt.rebuilding = Time::ZERO;
        } else {
            attempt.overhead = before_work + piece_cost + beside_work;
        }
        attempt.end = self.now + before_work + length;
    }

    /// Returns the time spent fetching parts from other workers.
    fn read_parts(&mut self, attempt: &mut Attempt, reading: Reading) -> Time {
        let rate = self.scenario.cluster.network_rate;
        let network_time = rate.map_or(Time::ZERO, |rate| Time::to_move(reading.remote, rate));
        attempt.usage.spill = reading.from_disk;
        attempt.rebuilding = reading.misses.iter().map(|&(_, time)| time).sum();
        self.pins.begin_reading(self.threads.slot(attempt.worker, attempt.thread), reading);
        network_time
    }

    /// Returns the time spent on scratch disk and in pauses, and the failure if there is one.
    #[inline]
    fn fit_in_memory(
        &mut self,
        attempt: &mut Attempt,
        work: Time,
        others: u32,
    ) -> (Time, Option<(Failure, f64)>) {
        let need = self.plan.rounds[attempt.round as usize].need(attempt.piece);
        let (worker, usage) = (attempt.worker, &mut attempt.usage);
        usage.untracked = need.untracked;
        let Some(memory) = &mut self.memory else {
            usage.peak_memory = need.working_set;
            return (Time::ZERO, None);
        };
        let mut sharers = self.scenario.cluster.threads;
        if memory.written.lend {
            let yet_to_come = others / self.threads.ready_workers();
            sharers = sharers.min(self.threads.running_on(worker) + yet_to_come);
        }
        if self.pins.has_parts_on(worker) {
            self.pins.evict(self.now, worker, memory.room_for_pins(need, sharers), None);
        }
        let held = self.pins.held(worker);
        let admission = memory.admit(worker, attempt.thread, need, held, sharers);
        // Spill is written and read back; a part on disk is only read.
        let disk_time = memory.disk_time(usage.spill + admission.spill + admission.spill);
        usage.peak_memory = admission.peak;
        usage.spill += admission.spill;
        (disk_time + memory.pauses(work, held), admission.failure)
    }
}
