//! The phase in which workers leave, and the recovery from what they take with them.

use super::{BatchJob, Piece, Timer, moves::Cargo, outputs::Loss, threads::Access};
use crate::{
    run::{Attempt, Departure, Fate},
    scenario::{Output, Policy, Recovery},
    sim::{
        fleet::Message,
        ids::{Slot, WorkerId},
    },
    units::{Bytes, Time},
};

impl BatchJob<'_> {
    pub(super) fn mark(&mut self, worker: WorkerId, policy: Policy) {
        match policy {
            Policy::Never => return,
            Policy::Boundary => {
                self.threads.restrict(worker, Access::BegunBefore(self.boundaries.mark(worker)));
            }
            Policy::Warn | Policy::Immediate => {
                self.threads.restrict(worker, Access::Nothing);
                self.give_up_on(worker);
            }
        }
        if policy == Policy::Warn && self.results.moves.is_some() {
            for cargo in self.results.cargo_of(worker) {
                self.send_if_warned(worker, cargo);
            }
        }
        self.threads.may_leave.push(worker);
    }

    /// It keeps all that it was sending away.
    pub(super) fn reprieve(&mut self, worker: WorkerId) {
        self.threads.restrict(worker, Access::All);
        self.results.moves.iter_mut().for_each(|moves| _ = moves.close(self.now, worker));
        if self.fleet.life(worker).ready <= self.now {
            self.threads.freed.push(worker);
        }
    }

    fn give_up_on(&mut self, worker: WorkerId) {
        for round in self.results.locality.give_up_on(worker) {
            self.rounds.unpark(round);
        }
    }

    pub(super) fn send_if_warned(&mut self, worker: WorkerId, cargo: Cargo) {
        let is_served = self.scenario.job.output() == Output::Server
            && !self.fleet.life(worker).departure.takes_the_machine();
        let is_safe = is_served && matches!(cargo, Cargo::Output(_));
        let size = self.cargo_size(cargo);
        if let Some(moves) = &mut self.results.moves
            && self.threads.access(worker) == Access::Nothing
            && !is_safe
        {
            moves.send(self.now, worker, cargo, size);
        }
    }

    fn cargo_size(&self, cargo: Cargo) -> Bytes {
        match cargo {
            Cargo::Output(piece) => self.plan.rounds[piece.round].output.get(piece.index as usize),
            Cargo::Part(part) => self.results.pins.size(part),
        }
    }

    pub(super) fn let_workers_leave(&mut self) {
        while let Some(worker) = self.threads.may_leave.pop() {
            if !self.fleet.is_present(worker) || !self.threads.is_idle(worker) {
                continue;
            }
            let busy_until = self.results.sending_until(worker);
            match self.threads.access(worker) {
                Access::All => {}
                Access::BegunBefore(limit) if !self.boundaries.is_reached(limit) => {}
                Access::Nothing if busy_until > self.now => {
                    self.timers.add(busy_until, Timer::MovesDone(worker));
                }
                _ => self.depart(worker, self.fleet.life(worker).departure),
            }
        }
        self.release_idle_workers();
    }

    /// Every departure goes through here.
    pub(super) fn depart(&mut self, worker: WorkerId, departure: Departure) {
        if !self.fleet.is_present(worker) {
            return;
        }
        if self.rounds.backlog() + self.threads.busy() > 0 {
            self.progress.worker_lost(self.fleet.peak());
        }
        self.threads.remove(worker);
        self.fleet.depart(self.now, worker, departure);
        self.give_up_on(worker);
        self.costs.cold.worker_left(self.fleet.life(worker));

        if self.slow_start.is_some() {
            self.abandon_holds(|hold| hold.worker == worker.0);
        }
        let running = self.threads.slots(worker).filter_map(|slot| self.abandon(slot)).collect();
        let mut loss = Loss { running, ..self.results.clear(self.now, worker, &self.threads) };
        // A provider's machine goes at a time of its own, of which the job is told.
        if departure != Departure::Provider && departure.takes_the_machine() {
            loss.output.extend(self.results.lose_output(self.now, worker));
        }
        self.suffer(loss, departure);
    }

    pub(super) fn lose_machine(&mut self, workers: &[WorkerId]) {
        let output =
            workers.iter().flat_map(|&worker| self.results.lose_output(self.now, worker)).collect();
        self.suffer(Loss { output, ..Loss::default() }, Departure::Provider);
    }

    fn suffer(&mut self, mut loss: Loss, departure: Departure) {
        let detection = self.scenario.cluster.detection.unwrap_or_default();
        if detection == Time::ZERO {
            return self.recover(loss);
        }
        if !self.fleet.is_unannounced(departure) {
            // The coordinator knows, but readers still go to where moved output was.
            let moved = std::mem::take(&mut loss.moved);
            self.recover(std::mem::replace(&mut loss, Loss { moved, ..Loss::default() }));
        }
        self.results.outputs.conceal(self.now + detection, loss);
        self.timers.add(self.now + detection, Timer::LossNoticed);
    }

    pub(super) fn notice_losses(&mut self) {
        while let Some(loss) = self.results.outputs.next_noticed(self.now) {
            self.recover(loss);
        }
        self.let_workers_leave();
    }

    fn recover(&mut self, loss: Loss) {
        if loss.running.is_empty() && loss.output.is_empty() {
            return;
        }
        match self.scenario.job.recovery.unwrap_or_default() {
            Recovery::Redo => {
                loss.running
                    .into_iter()
                    .chain(loss.output)
                    .for_each(|piece| self.rounds.put_back(piece));
            }
            Recovery::Restart => {
                self.abandon_all_attempts();
                self.results.forget_output(self.now);
                self.rounds.restart(self.scenario.job.output() == Output::Durable);
            }
        }
    }

    pub(super) fn abandon_all_attempts(&mut self) {
        self.abandon_holds(|_| true);
        while let Some(slot) = self.running.any() {
            self.abandon(slot);
        }
    }

    /// Cuts short whatever runs in the slot. Returns its piece, if that is left with no attempt.
    pub(super) fn abandon(&mut self, slot: Slot) -> Option<Piece> {
        if self.running.is_open_ended(slot) {
            self.fleet.send(Message::UseAbandoned(slot));
        }
        let (end, fate, (overhead, contended, rebuilding)) =
            (self.now, Fate::Abandoned, Default::default());
        let attempt =
            Attempt { end, fate, overhead, contended, rebuilding, ..self.running.cancel(slot)? };
        self.retire(slot, &attempt);
        (!self.part_from_twin(slot, &attempt)).then_some(Piece::of(&attempt))
    }
}
