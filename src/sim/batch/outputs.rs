//! Which worker holds which finished piece's output, and which losses the coordinator has yet to
//! notice.

use std::{collections::VecDeque, num::NonZeroU32};

use super::Piece;
use crate::{
    scenario::{Output, graph::Graph},
    sim::ids::{Id, WorkerId, entry},
    units::Time,
};

/// What went with a worker or a machine.
#[derive(Default)]
pub(super) struct Loss {
    pub running: Vec<Piece>,
    pub output: Vec<Piece>,
    /// Output that is safe, but no longer where readers look for it.
    pub moved: Vec<Piece>,
}

struct Link {
    piece: Piece,
    /// Links are numbered from 1.
    older: Option<NonZeroU32>,
}

pub(super) struct Outputs {
    /// By round. Output that is durable, or that nothing reads, cannot be missed.
    can_be_lost: Vec<bool>,
    /// Each worker's output as a chain, newest first. One list takes all workers' links, since
    /// writing to its end is far cheaper than writing to a list for each.
    links: Vec<Link>,
    newest: Vec<Option<NonZeroU32>>,
    /// With the time at which each is noticed, in order.
    unnoticed: VecDeque<(Time, Loss)>,
    /// By round: pieces whose output is no longer where it is believed to be.
    believed: Vec<u32>,
}

impl Outputs {
    pub fn new(graph: &Graph, output: Output) -> Self {
        let mut can_be_lost = vec![false; graph.rounds.len()];
        let reads = graph.rounds.iter().map(|round| &round.reads);
        for &read in reads.chain(graph.pins.iter().map(|pin| &pin.reads)).flatten() {
            can_be_lost[read] = output != Output::Durable;
        }
        let (links, newest, unnoticed) = Default::default();
        Self { believed: vec![0; can_be_lost.len()], can_be_lost, links, newest, unnoticed }
    }

    /// False if this output cannot be lost, and so is not tracked.
    #[inline]
    pub fn put(&mut self, worker: WorkerId, piece: Piece) -> bool {
        let is_tracked = self.can_be_lost[piece.round];
        if is_tracked {
            let newest = entry(&mut self.newest, worker);
            self.links.push(Link { piece, older: *newest });
            *newest = NonZeroU32::new(self.links.len() as u32);
        }
        is_tracked
    }

    /// Newest first.
    pub fn held_by(&self, worker: WorkerId) -> impl Iterator<Item = Piece> {
        let link = |number: Option<NonZeroU32>| Some(&self.links[number?.get() as usize - 1]);
        let newest = link(self.newest.get(worker.place()).copied().flatten());
        std::iter::successors(newest, move |newer| link(newer.older)).map(|link| link.piece)
    }

    /// Every worker that may hold any.
    pub fn holders(&self) -> impl Iterator<Item = WorkerId> + use<> {
        (0..self.newest.len()).map(WorkerId::at)
    }

    /// Oldest first.
    pub fn take_from(&mut self, worker: WorkerId) -> Vec<Piece> {
        let mut pieces: Vec<_> = self.held_by(worker).collect();
        pieces.reverse();
        *entry(&mut self.newest, worker) = None;
        pieces
    }

    pub fn conceal(&mut self, until: Time, loss: Loss) {
        loss.output.iter().chain(&loss.moved).for_each(|piece| self.believed[piece.round] += 1);
        self.unnoticed.push_back((until, loss));
    }

    pub fn next_noticed(&mut self, now: Time) -> Option<Loss> {
        let (_, loss) = self.unnoticed.pop_front_if(|(at, _)| *at <= now)?;
        loss.output.iter().chain(&loss.moved).for_each(|piece| self.believed[piece.round] -= 1);
        Some(loss)
    }

    /// Whether a fetch from these rounds would go to a worker that has gone.
    #[inline]
    pub fn would_fail_fetch(&self, reads: &[usize]) -> bool {
        !self.unnoticed.is_empty() && reads.iter().any(|&round| self.believed[round] > 0)
    }

    pub fn forget_all(&mut self) {
        while self.next_noticed(Time::NEVER).is_some() {}
        self.links.clear();
        self.newest.clear();
    }
}
