//! An attempt's start, at which its length and fate are fixed, and its end.

use super::{
    Ending, Piece, Simulation,
    moves::Cargo,
    pins::{Part, Reading},
    threads::Access,
};
use crate::{
    error::{Error, quoted},
    run::{Attempt, Departure, Failure, Fate},
    scenario::limits,
    units::{Bytes, Time},
};

impl Piece {
    pub(super) fn of(attempt: &Attempt) -> Self {
        Self { round: attempt.round, index: attempt.piece }
    }
}

impl Simulation<'_> {
    /// Starts the piece, unless a part that it misses needs output that is gone: its round then
    /// waits for that.
    #[inline]
    pub(super) fn start_attempt(&mut self, piece: Piece, worker: u32) -> Result<(), Error> {
        let plan = &self.plan.rounds[piece.round as usize];
        let mut attempt = Attempt {
            round: piece.round,
            piece: piece.index,
            worker,
            start: self.now,
            end: self.now + plan.work.get(piece.index as usize),
            fate: if self.rounds.was_done_before(piece) { Fate::Redone } else { Fate::Useful },
            ..Attempt::default()
        };
        if plan.is_plain {
            attempt.thread = self.threads.occupy(worker);
        } else {
            let Some(reading) = self.survey_parts(piece, worker)? else { return Ok(()) };
            attempt.thread = self.threads.occupy(worker);
            self.apply_mechanisms(&mut attempt, reading);
        }
        self.rounds.start(self.now, piece);
        self.boundaries.piece_went_out(piece.round);
        limits::CLOCK.check(attempt.end.0, "")?;
        self.completions.add(self.threads.slot(worker, attempt.thread), attempt);
        limits::ATTEMPTS.check(self.observer.run.summary.attempts, "")
    }

    fn survey_parts(&mut self, piece: Piece, worker: u32) -> Result<Option<Reading>, Error> {
        let uses = &self.graph.rounds[piece.round as usize].uses;
        let pieces = self.plan.rounds[piece.round as usize].pieces;
        let reading = self.pins.survey(uses, piece.index, pieces, worker);
        limits::PART_READS.check(self.pins.look_ups, "")?;
        for &input in &reading.inputs {
            if !self.rounds.is_whole(input) {
                self.rounds.detour(piece.round, input as u32);
            }
        }
        Ok(self.rounds.is_ready(piece.round).then_some(reading))
    }

    /// Lengthens the attempt by what each mechanism costs, and cuts it short if one fails it.
    fn apply_mechanisms(&mut self, attempt: &mut Attempt, reading: Reading) {
        let (piece, worker, cluster) = (Piece::of(attempt), attempt.worker, &self.scenario.cluster);
        let node = &self.graph.rounds[piece.round as usize];
        let plan = &self.plan.rounds[piece.round as usize];
        let machine = self.cluster.life(worker).machine;
        self.faults.retried(piece);
        if let Some(autoscaler) = &mut self.autoscaler {
            autoscaler.worker_is_busy(worker);
        }
        if self.outputs.would_fail_fetch(&node.reads)
            || self.outputs.would_fail_fetch(&reading.inputs)
        {
            attempt.fate = Fate::Failed(Failure::Fetch);
            attempt.end = self.now + cluster.detection.unwrap_or_default();
            return;
        }

        let work = attempt.length().scaled(self.faults.slowdown(machine).unwrap_or(1.0));
        let piece_cost = plan.piece_cost.min(work);
        let (life, others) = (self.cluster.life(worker), self.rounds.backlog() - 1);
        let before_work = cluster.place_launch.unwrap_or_default()
            + self.cold.wait(self.now, (worker, life), (piece, node.written), others);
        let network = cluster.network_rate.map(|rate| Time::to_move(reading.remote, rate));
        attempt.usage.bytes = plan.bytes.get(piece.index as usize);
        attempt.usage.records = plan.records.get(piece.index as usize);
        attempt.usage.spill = reading.from_disk;
        attempt.rebuilding = reading.misses.iter().map(|&(_, time)| time).sum();
        self.pins.begin_reading(self.threads.slot(worker, attempt.thread), reading);

        let (memory_time, memory_failure) = self.fit_in_memory(attempt, work);
        let beside_work = network.unwrap_or_default() + memory_time;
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

    /// Returns the time spent on scratch disk and in pauses, and the failure if there is one.
    fn fit_in_memory(
        &mut self,
        attempt: &mut Attempt,
        work: Time,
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
            let yet_to_come = (self.rounds.backlog() - 1) / self.threads.ready_workers();
            sharers = sharers.min(self.threads.running_on(worker) + yet_to_come);
        }
        self.pins.evict(self.now, worker, memory.room_for_pins(need, sharers), None);
        let held = self.pins.held(worker);
        let admission = memory.admit(worker, attempt.thread, need, held, sharers);
        // Spill is written and read back; a part on disk is only read.
        let disk_time = memory.disk_time(usage.spill + admission.spill + admission.spill);
        usage.peak_memory = admission.peak;
        usage.spill += admission.spill;
        (disk_time + memory.pauses(work, held), admission.failure)
    }

    #[inline]
    pub(super) fn end_attempts(&mut self) {
        let mut killed = Vec::new();
        while let Some(attempt) = self.completions.take_ended(self.now) {
            let (piece, worker) = (Piece::of(&attempt), attempt.worker);
            let rebuilt = self.retire(&attempt);
            match attempt.fate {
                Fate::Failed(Failure::Fetch) => self.rounds.put_back(piece),
                Fate::Failed(failure) => {
                    self.count_failure(piece, worker, failure);
                    killed.extend((failure == Failure::Killed).then_some(worker));
                }
                _ => self.complete(&attempt, rebuilt),
            }
        }
        for worker in killed {
            self.depart(worker, Departure::Killed);
        }
    }

    /// Frees all that an attempt took, however it ended. Returns the parts that it rebuilt.
    #[inline]
    pub(super) fn retire(&mut self, attempt: &Attempt) -> Vec<Part> {
        let worker = attempt.worker;
        self.observer.attempt_ended(attempt);
        self.threads.vacate(worker, attempt.thread);
        self.freed.push(worker);
        if self.threads.access(worker) != Access::All {
            self.may_leave.push(worker);
        }
        if self.plan.rounds[attempt.round as usize].is_plain {
            return Vec::new();
        }
        if let Some(memory) = &mut self.memory {
            memory.free(attempt);
        }
        let completed = matches!(attempt.fate, Fate::Useful | Fate::Redone);
        self.pins.end_reading(self.threads.slot(worker, attempt.thread), completed)
    }

    #[inline]
    fn complete(&mut self, attempt: &Attempt, rebuilt: Vec<Part>) {
        let (piece, worker) = (Piece::of(attempt), attempt.worker);
        if attempt.fate == Fate::Useful {
            self.losses_since_progress = 0;
        }
        if self.outputs.put(worker, piece) && self.moves.is_some() {
            self.send_if_warned(worker, Cargo::Output(piece));
        }
        if !self.plan.rounds[piece.round as usize].is_plain {
            self.faults.succeeded(piece);
            self.keep_parts(piece, worker, rebuilt);
        }
        if self.rounds.complete(piece) {
            self.finish_round(piece.round);
        }
    }

    fn keep_parts(&mut self, piece: Piece, worker: u32, mut parts: Vec<Part>) {
        let pieces = self.plan.rounds[piece.round as usize].pieces;
        for &pin in &self.graph.rounds[piece.round as usize].produces {
            parts.extend(self.pins.parts_of(pin, piece.index, pieces));
        }
        self.pins.look_ups += parts.len() as u64;
        for part in parts {
            if !self.pins.keep(self.now, worker, part) {
                let pin = quoted(&self.graph.pins[part.pin as usize].name);
                let reason = format!("pin {pin} found no room on worker {worker}");
                self.ending.get_or_insert(Ending::Failed(reason));
            } else if self.pins.is_held_by(part, worker) {
                self.send_if_warned(worker, Cargo::Part(part));
            }
        }
    }

    fn count_failure(&mut self, piece: Piece, worker: u32, failure: Failure) {
        self.rounds.put_aside(piece);
        let failures = self.faults.failed(piece, worker);
        if failures >= self.scenario.job.attempts() {
            let round = quoted(&self.graph.rounds[piece.round as usize].name);
            let how = match failure {
                Failure::Refused => "the engine refused it memory",
                Failure::Killed => "the platform killed its worker at the memory ceiling",
                Failure::Fault | Failure::Fetch => "a fault struck it",
            };
            let attempts = crate::wording::plural(failures.into(), "attempt");
            let reason =
                format!("piece {} of round {round} used up its {attempts}: {how}", piece.index);
            self.ending.get_or_insert(Ending::Failed(reason));
        }
    }

    pub(super) fn cargo_size(&self, cargo: Cargo) -> Bytes {
        match cargo {
            Cargo::Output(piece) => {
                self.plan.rounds[piece.round as usize].output.get(piece.index as usize)
            }
            Cargo::Part(part) => self.pins.size(part),
        }
    }
}
