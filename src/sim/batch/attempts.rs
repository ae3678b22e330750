//! An attempt's start and its end.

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
    units::Bytes,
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
        let (is_plain, mut reading) = (plan.is_plain, None);
        if !self.graph.rounds[piece.round as usize].uses.is_empty() {
            reading = Some(self.survey_parts(piece, worker)?);
            if !self.rounds.is_ready(piece.round) {
                return Ok(());
            }
        }
        attempt.thread = self.threads.occupy(worker);
        if !is_plain {
            self.apply_mechanisms(&mut attempt, reading, self.rounds.backlog() - 1);
        }
        self.rounds.start(self.now, piece);
        self.boundaries.piece_went_out(piece.round);
        limits::CLOCK.check(attempt.end.0, "")?;
        self.completions.add(self.threads.slot(worker, attempt.thread), attempt);
        limits::ATTEMPTS.check(self.observer.run.summary.attempts, "")
    }

    fn survey_parts(&mut self, piece: Piece, worker: u32) -> Result<Reading, Error> {
        let uses = &self.graph.rounds[piece.round as usize].uses;
        let pieces = self.plan.rounds[piece.round as usize].pieces;
        let reading = self.pins.survey(uses, piece.index, pieces, worker);
        limits::PART_READS.check(self.pins.look_ups, "")?;
        for &input in &reading.inputs {
            if !self.rounds.is_whole(input) {
                self.rounds.detour(piece.round, input as u32);
            }
        }
        Ok(reading)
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
        if let Some(memory) = &mut self.memory {
            memory.free(attempt);
        }
        if self.graph.rounds[attempt.round as usize].uses.is_empty() {
            return Vec::new();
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
        self.faults.succeeded(piece);
        if !self.graph.pins.is_empty() {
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
