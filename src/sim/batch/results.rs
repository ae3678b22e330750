//! What finished pieces have left on the workers, and what becomes of it when one goes.

use std::collections::BTreeSet;

use super::{
    Piece,
    locality::Locality,
    moves::{Cargo, Moves},
    outputs::{Loss, Outputs},
    pins::Pins,
    threads::Threads,
};
use crate::{
    run::{Ending, OutputGone},
    scenario::{Output, Scenario, graph::Graph},
    sim::ids::{Id, WorkerId},
    units::Time,
};

pub(super) struct Results<'a> {
    pub outputs: Outputs,
    pub pins: Pins<'a>,
    pub locality: Locality,
    pub moves: Option<Moves>,
    kept: Output,
    /// None where only totals are wanted.
    pub gone: Option<Vec<OutputGone>>,
}

impl<'a> Results<'a> {
    pub fn new(scenario: &'a Scenario, graph: &'a Graph, keeps_all: bool) -> Self {
        let kept = scenario.job.output();
        Self {
            outputs: Outputs::new(graph, kept),
            pins: Pins::new(scenario, graph, keeps_all),
            locality: Locality::default(),
            moves: scenario.cluster.move_rate.map(Moves::new),
            kept,
            gone: keeps_all.then(Vec::new),
        }
    }

    /// All that a warned worker would send. Newest first, since that is what is read next.
    pub fn cargo_of(&self, worker: WorkerId) -> Vec<Cargo> {
        let parts = self.pins.parts_on(worker).into_iter().map(Cargo::Part);
        self.outputs.held_by(worker).map(Cargo::Output).chain(parts).collect()
    }

    /// When the worker will have sent all that it has to.
    pub fn sending_until(&self, worker: WorkerId) -> Time {
        self.moves.as_ref().map_or(Time::ZERO, |moves| moves.busy_until(worker))
    }

    /// Clears a worker that leaves now. What it has sent goes to those that stay.
    pub fn clear(&mut self, now: Time, worker: WorkerId, threads: &Threads) -> Loss {
        let mut loss = Loss::default();
        let sent = self.moves.as_mut().map(|moves| moves.close(now, worker)).unwrap_or_default();
        for piece in self.outputs.take_from(worker) {
            match self.receiver(Cargo::Output(piece), &sent, threads) {
                Some(receiver) => {
                    self.outputs.put(receiver, piece);
                    self.record(now, piece, worker, Some(receiver));
                    loss.moved.push(piece);
                }
                None if self.kept == Output::Server => _ = self.outputs.put(worker, piece),
                None => {
                    self.record(now, piece, worker, None);
                    loss.output.push(piece);
                }
            }
        }
        for part in self.pins.parts_on(worker) {
            let receiver = self.receiver(Cargo::Part(part), &sent, threads);
            self.pins.remove(now, part, receiver.map_or(Ending::Lost, |_| Ending::Moved));
            if let Some(receiver) = receiver {
                // A part that finds no room there is only lost; it fails nothing.
                self.pins.keep(now, receiver, part);
            }
        }
        loss
    }

    /// All the output that the worker made or was sent is lost, wherever it was served from.
    pub fn lose_output(&mut self, now: Time, worker: WorkerId) -> Vec<Piece> {
        let pieces = self.outputs.take_from(worker);
        pieces.iter().for_each(|&piece| self.record(now, piece, worker, None));
        pieces
    }

    /// A job that starts over has no use for any of its output.
    pub fn forget_output(&mut self, now: Time) {
        if self.gone.is_some() {
            self.outputs.holders().for_each(|worker| drop(self.lose_output(now, worker)));
        }
        self.outputs.forget_all();
    }

    fn record(&mut self, at: Time, piece: Piece, from: WorkerId, to: Option<WorkerId>) {
        if let Some(gone) = &mut self.gone {
            gone.push(OutputGone { at, round: piece.round.0, from: from.0, to: to.map(|it| it.0) });
        }
    }

    fn receiver(
        &mut self,
        cargo: Cargo,
        sent: &BTreeSet<Cargo>,
        threads: &Threads,
    ) -> Option<WorkerId> {
        let moves = self.moves.as_mut().filter(|_| sent.contains(&cargo))?;
        let receiver = threads.staying_from(moves.next_receiver)?;
        moves.next_receiver = receiver.next();
        Some(receiver)
    }
}
