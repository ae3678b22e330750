//! The phase in which workers leave, and the recovery from what they take with them.

use std::{collections::BTreeSet, ops::Range};

use super::{Ending, Piece, Simulation, Timer, moves::Cargo, outputs::Loss, threads::Access};
use crate::{
    run::{self, Attempt, Departure, Fate},
    scenario::{Output, Policy, Recovery},
    units::Time,
};

/// With the fleet lost this many times over and no new piece finished, the job is going nowhere.
const HOPELESS_TURNOVER: u64 = 100;
/// A small fleet gets the chances of one this large.
const SMALLEST_FLEET: u32 = 10;

impl Simulation<'_> {
    pub(super) fn mark(&mut self, worker: u32, policy: Policy) {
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
        if policy == Policy::Warn && self.moves.is_some() {
            // Newest first, since that is what is read next.
            let output = self.outputs.held_by(worker).map(Cargo::Output);
            let parts = self.pins.parts_on(worker).into_iter().map(Cargo::Part);
            for cargo in output.chain(parts).collect::<Vec<_>>() {
                self.send_if_warned(worker, cargo);
            }
        }
        self.may_leave.push(worker);
    }

    fn give_up_on(&mut self, worker: u32) {
        for round in self.locality.give_up_on(worker) {
            self.rounds.unpark(round);
        }
    }

    pub(super) fn send_if_warned(&mut self, worker: u32, cargo: Cargo) {
        let is_served = self.scenario.job.output() == Output::Server
            && self.cluster.life(worker).departure != Departure::Provider;
        let is_safe = is_served && matches!(cargo, Cargo::Output(_));
        let size = self.cargo_size(cargo);
        if let Some(moves) = &mut self.moves
            && self.threads.access(worker) == Access::Nothing
            && !is_safe
        {
            moves.send(self.now, worker, cargo, size);
        }
    }

    pub(super) fn let_workers_leave(&mut self) {
        while let Some(worker) = self.may_leave.pop() {
            if !self.cluster.is_present(worker) || !self.threads.is_idle(worker) {
                continue;
            }
            let busy_until =
                self.moves.as_ref().map_or(Time::ZERO, |moves| moves.busy_until(worker));
            match self.threads.access(worker) {
                Access::BegunBefore(limit) if !self.boundaries.is_reached(limit) => {}
                Access::Nothing if busy_until > self.now => {
                    self.set_timer(busy_until, Timer::MovesDone(worker));
                }
                _ => self.depart(worker, self.cluster.life(worker).departure),
            }
        }
        self.release_idle_workers();
    }

    fn release_idle_workers(&mut self) {
        while let Some(autoscaler) = &mut self.autoscaler
            && let Some(worker) = autoscaler.next_release(self.now)
        {
            let written = autoscaler.written;
            let holds_output = self.scenario.job.output() == Output::Worker
                && self.outputs.held_by(worker).next().is_some();
            if written.keep_holders && self.pins.has_parts_on(worker) {
                autoscaler.keep_for_pins(worker);
            } else if self.cluster.present() > written.min
                && !(written.keep_holders && holds_output)
            {
                self.depart(worker, Departure::Released);
            }
        }
    }

    /// Every departure goes through here.
    pub(super) fn depart(&mut self, worker: u32, departure: Departure) {
        if !self.cluster.is_present(worker) {
            return;
        }
        self.check_progress();
        self.threads.remove(worker);
        self.cluster.depart(self.now, worker, departure);
        self.give_up_on(worker);
        self.cold.worker_left(self.cluster.life(worker));

        let mut loss = Loss::default();
        for slot in self.threads.slots(worker) {
            if let Some(attempt) = self.completions.cancel(slot) {
                loss.running.push(self.abandon(attempt));
            }
        }
        let sent =
            self.moves.as_mut().map(|moves| moves.close(self.now, worker)).unwrap_or_default();
        for piece in self.outputs.take_from(worker) {
            match self.receiver(Cargo::Output(piece), &sent) {
                Some(receiver) => {
                    self.outputs.put(receiver, piece);
                    loss.moved.push(piece);
                }
                None if self.scenario.job.output() == Output::Server => {
                    self.outputs.put(worker, piece);
                }
                None => loss.output.push(piece),
            }
        }
        for part in self.pins.parts_on(worker) {
            let receiver = self.receiver(Cargo::Part(part), &sent);
            self.pins.remove(
                self.now,
                part,
                receiver.map_or(run::Ending::Lost, |_| run::Ending::Moved),
            );
            if let Some(receiver) = receiver {
                // A part that finds no room there is only lost; it fails nothing.
                self.pins.keep(self.now, receiver, part);
            }
        }
        self.suffer(loss, departure);
    }

    fn receiver(&mut self, cargo: Cargo, sent: &BTreeSet<Cargo>) -> Option<u32> {
        let moves = self.moves.as_mut().filter(|_| sent.contains(&cargo))?;
        let receiver = self.threads.staying_from(moves.next_receiver).next()?;
        moves.next_receiver = receiver + 1;
        Some(receiver)
    }

    pub(super) fn lose_machine(&mut self, workers: Range<u32>) {
        let output = workers.flat_map(|worker| self.outputs.take_from(worker)).collect();
        self.suffer(Loss { output, ..Loss::default() }, Departure::Provider);
    }

    fn suffer(&mut self, mut loss: Loss, departure: Departure) {
        let detection = self.scenario.cluster.detection.unwrap_or_default();
        if detection == Time::ZERO {
            return self.recover(loss);
        }
        if !self.cluster.is_unannounced(departure) {
            // The coordinator knows, but readers still go to where moved output was.
            let moved = std::mem::take(&mut loss.moved);
            self.recover(std::mem::replace(&mut loss, Loss { moved, ..Loss::default() }));
        }
        self.outputs.conceal(self.now + detection, loss);
        self.set_timer(self.now + detection, Timer::LossNoticed);
    }

    pub(super) fn notice_losses(&mut self) {
        while let Some(loss) = self.outputs.next_noticed(self.now) {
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
                self.outputs.forget_all();
                self.rounds.restart(self.scenario.job.output() == Output::Durable);
            }
        }
    }

    pub(super) fn abandon_all_attempts(&mut self) {
        while let Some(attempt) = self.completions.cancel_any() {
            self.abandon(attempt);
        }
    }

    fn abandon(&mut self, attempt: Attempt) -> Piece {
        let (overhead, rebuilding) = Default::default();
        self.retire(&Attempt {
            end: self.now,
            fate: Fate::Abandoned,
            overhead,
            rebuilding,
            ..attempt
        });
        Piece::of(&attempt)
    }

    fn check_progress(&mut self) {
        self.losses_since_progress += u64::from(self.rounds.backlog() + self.threads.busy() > 0);
        let fleet = self.cluster.peak().max(SMALLEST_FLEET);
        if self.losses_since_progress > HOPELESS_TURNOVER * u64::from(fleet) {
            let reason = "workers are lost faster than pieces can finish";
            self.ending.get_or_insert(Ending::Stalled(reason));
        }
    }
}
