//! An attempt's start and its end.

use std::ops::Range;

use super::{BatchJob, Piece, costs::Setting, demands, moves::Cargo};
use crate::{
    error::Error,
    run::{Attempt, Departure, Failure, Fate, Reason},
    scenario::limits,
    sim::{
        fleet::{Message, Use},
        ids::{Id, RoundId, Slot, WorkerId},
    },
    units::{Bytes, Time},
};

impl BatchJob<'_> {
    /// Starts the piece, unless a part that it misses needs output that is gone: its round then
    /// waits for that.
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    pub(super) fn start_attempt(&mut self, piece: Piece, worker: WorkerId) -> Result<(), Error> {
        if self.plan.rounds[piece.round].uses_pins && !self.can_get_parts(piece, worker)? {
            return Ok(());
        }
        self.launch(piece, worker, false)?;
        self.rounds.start(self.now, piece);
        self.boundaries.piece_went_out(piece.round);
        Ok(())
    }

    /// If it cannot, its round is held back for the output that is lacking.
    #[inline(never)]
    fn can_get_parts(&mut self, piece: Piece, worker: WorkerId) -> Result<bool, Error> {
        for input in self.survey_parts(piece, worker)? {
            self.rounds.detour(piece.round, input);
        }
        Ok(self.rounds.is_ready(piece.round))
    }

    /// Finds how the piece would get at its parts. Returns the rounds that lack output for that.
    pub(super) fn survey_parts(
        &mut self,
        piece: Piece,
        worker: WorkerId,
    ) -> Result<Vec<RoundId>, Error> {
        let (pins, pieces) = (&mut self.results.pins, self.plan.rounds[piece.round].pieces);
        pins.survey(&self.graph.rounds[piece.round].uses, piece.index, pieces, worker);
        limits::PART_READS.check(pins.look_ups, "")?;
        let lacking = pins.surveyed.inputs.iter().filter(|&&input| !self.rounds.is_whole(input));
        Ok(lacking.map(|&input| RoundId::at(input)).collect())
    }

    /// Puts an attempt at the piece on the worker, and returns its slot. Any parts that it uses
    /// must just have been surveyed.
    #[inline(always)]
    pub(super) fn launch(
        &mut self,
        piece: Piece,
        worker: WorkerId,
        is_copy: bool,
    ) -> Result<Slot, Error> {
        let taken = self.threads.occupy(worker, self.width(piece.round));
        self.run_on(taken, piece, worker, is_copy).map(|()| taken.0)
    }

    /// The same, on threads that have been taken for it.
    #[inline(always)]
    pub(super) fn run_on(
        &mut self,
        (slot, thread): (Slot, u32),
        piece: Piece,
        worker: WorkerId,
        is_copy: bool,
    ) -> Result<(), Error> {
        let plan = &self.plan.rounds[piece.round];
        let attempt = Attempt {
            round: piece.round.0,
            piece: piece.index,
            worker: worker.0,
            thread,
            further_threads: plan.width - 1,
            start: self.now,
            end: self.now + plan.work.get(piece.index as usize),
            fate: if self.rounds.was_done_before(piece) { Fate::Redone } else { Fate::Useful },
            is_copy,
            ..Attempt::default()
        };
        let attempt = self.running.seat(slot, attempt);
        let mut own_work = Some(attempt.start..attempt.end);
        if !plan.is_plain {
            if let Some(scaling) = &mut self.scaling {
                scaling.autoscaler.worker_is_busy(worker);
            }
            let setting = Setting {
                node: &self.graph.rounds[piece.round],
                plan,
                life: self.fleet.life(worker),
                threads: &self.threads,
                others: self.rounds.backlog() - u32::from(!is_copy),
            };
            own_work = self.costs.apply(attempt, &setting, &mut self.results);
            if let Some(slow_start) = &mut self.slow_start {
                own_work = slow_start.resume(attempt, own_work, setting.node.written.fetching);
            }
        }
        let end = attempt.end;
        limits::CLOCK.check(end.0, "")?;
        if let Some(stragglers) = self.stragglers.as_mut().filter(|_| !is_copy) {
            stragglers.watch(self.now, slot, attempt, plan);
        }
        if self.scenario.cluster.contention.is_some()
            && let Some(written) = own_work.and_then(|it| self.use_of(slot, it))
        {
            self.fleet.send(Message::Use(written));
            self.running.leave_end_open(slot);
        } else {
            self.running.fix_end(slot, end);
        }
        limits::ATTEMPTS.check(self.observer.run.summary.attempts, "")
    }

    /// What the attempt asks of shared resources during its own work, or until it fails.
    #[inline(never)]
    fn use_of(&self, slot: Slot, own_work: Range<Time>) -> Option<Use> {
        let attempt = self.running.get(slot);
        let Piece { round, index } = Piece::of(&attempt);
        let (limits, plan) = (self.scenario.cluster.contention.as_ref()?, &self.plan.rounds[round]);
        let demand = self.graph.rounds[round].written.demand.as_ref()?;
        let of_records = |size: Bytes| size.scaled(plan.records.get(index as usize) as f64);
        let loads = demands::loads(
            limits,
            demand,
            demand.record_size.map_or(plan.bytes.get(index as usize), of_records),
            own_work.end - own_work.start,
        )?;
        let machine = self.fleet.life(WorkerId(attempt.worker)).machine;
        let (from, length) = (own_work.start, own_work.end.min(attempt.end) - own_work.start);
        Some(Use { slot, machine, from, length, loads })
    }

    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    pub(super) fn end_attempts(&mut self) {
        let mut killed = Vec::new();
        while let Some(slot) = self.running.next_ended(self.now) {
            let attempt = self.running.take(slot);
            self.retire(slot, &attempt);
            let has_twin = self.stragglers.is_some() && self.part_from_twin(slot, &attempt);
            let (piece, worker) = (Piece::of(&attempt), WorkerId(attempt.worker));
            match attempt.fate {
                Fate::Failed(failure) => {
                    self.fail(piece, worker, failure, has_twin);
                    killed.extend((failure == Failure::Killed).then_some(worker));
                }
                _ => self.complete(slot, &attempt),
            }
        }
        for worker in killed {
            self.depart(worker, Departure::Killed);
        }
    }

    /// Frees all that an attempt took, however it ended.
    #[inline(always)]
    pub(super) fn retire(&mut self, slot: Slot, attempt: &Attempt) {
        if attempt.further_threads > 0 {
            self.observer.next_also_took(self.threads.further_of(attempt));
        }
        self.book(attempt);
        self.threads.vacate(attempt);
        if !attempt.fate.is_completion() {
            self.results.pins.abandon_reading(slot);
        }
    }

    /// Records an attempt that has ended, and frees its memory.
    #[inline(always)]
    pub(super) fn book(&mut self, attempt: &Attempt) {
        self.observer.attempt_ended(attempt);
        self.costs.release(attempt);
    }

    #[inline(always)]
    pub(super) fn complete(&mut self, slot: Slot, attempt: &Attempt) {
        let (piece, worker) = (Piece::of(attempt), WorkerId(attempt.worker));
        if attempt.fate == Fate::Useful {
            self.progress.new_piece_finished();
        }
        if self.results.outputs.put(worker, piece) && self.results.moves.is_some() {
            self.send_if_warned(worker, Cargo::Output(piece));
        }
        self.costs.faults.succeeded(piece);
        if self.plan.rounds[piece.round].has_parts {
            self.keep_parts(slot, piece, worker);
        }
        if self.rounds.complete(piece) {
            self.finish_round(piece.round);
        }
    }

    /// Those that the attempt in `slot` rebuilt, and then its own.
    #[inline(never)]
    fn keep_parts(&mut self, slot: Slot, piece: Piece, worker: WorkerId) {
        let mut parts = self.results.pins.end_reading(slot);
        let pieces = self.plan.rounds[piece.round].pieces;
        for &pin in &self.graph.rounds[piece.round].produces {
            parts.extend(self.results.pins.parts_of(pin, piece.index, pieces));
        }
        self.results.pins.look_ups += parts.len() as u64;
        for part in parts {
            if !self.results.pins.keep(self.now, worker, part) {
                let pin = self.graph.pins[part.pin as usize].name.clone();
                self.progress.fail(Reason::NoRoom { pin, worker: worker.0 });
            } else if self.results.pins.is_held_by(part, worker) {
                self.send_if_warned(worker, Cargo::Part(part));
            }
        }
    }

    #[cold]
    fn fail(&mut self, piece: Piece, worker: WorkerId, failure: Failure, has_twin: bool) {
        match failure {
            Failure::Fetch if has_twin => {}
            Failure::Fetch => self.rounds.put_back(piece),
            _ => {
                if !has_twin {
                    self.rounds.put_aside(piece);
                    self.costs.faults.await_retry(piece);
                }
                self.count_failure(piece, worker, failure);
            }
        }
    }

    fn count_failure(&mut self, piece: Piece, worker: WorkerId, failure: Failure) {
        let (plan, life) = (&self.plan.rounds[piece.round], self.fleet.life(worker));
        if let Some(doom) = self.costs.doom(plan, piece, life, self.width(piece.round)) {
            self.progress.fail(Reason::Recorded(doom.cause));
        }
        let failures = self.costs.faults.failed(piece, worker);
        if failures >= self.scenario.job.attempts() {
            self.progress.fail(Reason::OutOfAttempts {
                round: self.graph.rounds[piece.round].name.clone(),
                piece: piece.index,
                attempts: failures,
                last: failure,
            });
        }
    }
}
