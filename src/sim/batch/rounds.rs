//! Which pieces wait, and which rounds are needed and may hand them out.
//!
//! Need flows upstream: a finished round that lacks output is needed again only while a needed
//! round that reads it has a piece waiting. Counters carry this, so no event scans the rounds.

use std::collections::BTreeSet;

use super::Piece;
use crate::{scenario::graph::Graph, sim::index_set::IndexSet, units::Time};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Waiting,
    /// Waiting, but handed out by whoever knows where it failed.
    Failed,
    Running,
    Done,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub due: Option<Time>,
    pub started: Option<Time>,
    pub finished: Option<Time>,
}

#[derive(Default)]
struct Round {
    moments: Moments,
    /// Each piece's status, and whether it has ever been done.
    pieces: Vec<(Status, bool)>,
    /// Pieces below this have gone out at least once.
    next_new: u32,
    again: BTreeSet<u32>,
    waiting: u32,
    /// Pieces whose output does not exist.
    lacking: u32,

    readers: Vec<u32>,
    followers: Vec<u32>,
    /// Rounds read only until they are whole again, to rebuild a pin, and the reverse links.
    detours: Vec<u32>,
    detouring_readers: Vec<u32>,
    unfinished_before: u32,
    lacking_inputs: u32,
    /// Readers that are needed and have a piece waiting.
    demand: u32,

    /// What was last counted in its inputs' `demand` and in the totals.
    demands: bool,
    in_remaining: bool,
    in_backlog: bool,
    times_made_ready: u32,
}

pub(super) struct Rounds<'a> {
    graph: &'a Graph<'a>,
    all: Vec<Round>,
    /// Needed, with a piece waiting and all input there.
    ready: IndexSet,
    /// Those of them that have handed out a piece before.
    ready_and_begun: IndexSet,
    /// Ready, but left out of those two until something about them changes.
    parked: IndexSet,
    /// Rounds with a piece that is done or running, which a restart must undo.
    touched: IndexSet,
    unfinished: usize,
    remaining: u32,
    backlog: u32,
}

impl<'a> Rounds<'a> {
    pub fn new(graph: &'a Graph, pieces: impl Iterator<Item = u32>) -> Self {
        let mut all: Vec<Round> = Vec::with_capacity(graph.rounds.len());
        for ((round, node), pieces) in (0..).zip(&graph.rounds).zip(pieces) {
            node.reads.iter().for_each(|&read| all[read].readers.push(round));
            node.follows.iter().for_each(|&earlier| all[earlier].followers.push(round));
            all.push(Round {
                waiting: pieces,
                lacking: pieces,
                unfinished_before: node.follows.len() as u32,
                lacking_inputs: node.reads.len() as u32,
                in_remaining: true,
                ..Round::default()
            });
        }
        let (ready, ready_and_begun, parked, touched) = Default::default();
        let (unfinished, remaining) = (all.len(), all.iter().map(|round| round.waiting).sum());
        Self {
            graph,
            all,
            ready,
            ready_and_begun,
            parked,
            touched,
            unfinished,
            remaining,
            backlog: 0,
        }
    }

    pub fn roots(&self) -> Vec<u32> {
        let rounds = (0..).zip(&self.all);
        rounds.filter(|(_, state)| state.unfinished_before == 0).map(|(round, _)| round).collect()
    }

    /// Unstarted pieces of rounds that are unfinished or needed again.
    pub fn remaining(&self) -> u32 {
        self.remaining
    }

    /// Pieces that could start now, given a thread.
    pub fn backlog(&self) -> u32 {
        self.backlog
    }

    pub fn all_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn moments(&self, round: usize) -> Moments {
        self.all[round].moments
    }

    pub fn is_whole(&self, round: usize) -> bool {
        self.all[round].lacking == 0
    }

    #[inline]
    pub fn is_ready(&self, round: u32) -> bool {
        self.all[round as usize].in_backlog
    }

    pub fn is_on_detour(&self, round: u32) -> bool {
        !self.all[round as usize].detours.is_empty()
    }

    pub fn times_made_ready(&self, round: u32) -> u32 {
        self.all[round as usize].times_made_ready
    }

    #[inline]
    pub fn next_ready(&self, least: u32, begun_only: bool) -> Option<u32> {
        if begun_only { &self.ready_and_begun } else { &self.ready }.first_from(least)
    }

    /// For a ready round that has no use for most threads, so that it is not offered each one.
    pub fn park(&mut self, round: u32) {
        self.parked.insert(round);
        self.ready.remove(round);
        self.ready_and_begun.remove(round);
    }

    pub fn unpark(&mut self, round: u32) {
        self.reconsider(round);
    }

    pub fn is_parked(&self, round: u32) -> bool {
        self.parked.contains(round)
    }

    #[inline]
    pub fn first_parked(&self) -> Option<u32> {
        self.parked.first()
    }

    pub fn is_waiting(&self, piece: Piece) -> bool {
        self.all[piece.round as usize].pieces[piece.index as usize].0 == Status::Waiting
    }

    #[inline]
    pub fn was_done_before(&self, piece: Piece) -> bool {
        self.all[piece.round as usize].pieces[piece.index as usize].1
    }

    /// The lowest piece that waits after having gone out before.
    #[inline]
    pub fn first_returned(&self, round: u32) -> Option<Piece> {
        self.all[round as usize].again.first().map(|&index| Piece { round, index })
    }

    /// The lowest waiting piece.
    #[inline]
    pub fn first_waiting(&mut self, round: u32) -> Option<Piece> {
        let state = &mut self.all[round as usize];
        while state.again.is_empty() {
            match state.pieces.get(state.next_new as usize)? {
                (Status::Waiting, _) => return Some(Piece { round, index: state.next_new }),
                _ => state.next_new += 1,
            }
        }
        self.first_returned(round)
    }

    pub fn make_due(&mut self, now: Time, round: u32, pieces: u32) {
        let state = &mut self.all[round as usize];
        self.remaining = self.remaining - state.waiting + pieces;
        state.pieces = vec![(Status::Waiting, false); pieces as usize];
        (state.waiting, state.lacking, state.moments.due) = (pieces, pieces, Some(now));
        self.reconsider(round);
    }

    /// The round must be ready.
    #[inline]
    pub fn start(&mut self, now: Time, piece: Piece) {
        let state = &mut self.all[piece.round as usize];
        state.pieces[piece.index as usize].0 = Status::Running;
        let is_unusual = !state.again.is_empty() || state.moments.started.is_none();
        state.waiting -= 1;
        self.remaining -= 1;
        self.backlog -= 1;
        if is_unusual || state.waiting == 0 {
            state.again.remove(&piece.index);
            state.moments.started.get_or_insert(now);
            self.touched.insert(piece.round);
            self.reconsider(piece.round);
        }
    }

    /// Completes a piece of a ready round and starts its next new one, if neither is the last and
    /// no other comes first. No counter but the totals then changes its meaning.
    #[inline]
    pub fn relay(&mut self, done: Piece) -> Option<u32> {
        let state = &mut self.all[done.round as usize];
        let next = state.next_new + 1;
        let is_routine = state.waiting > 1
            && state.again.is_empty()
            && state.pieces[state.next_new as usize].0 != Status::Waiting
            && state.pieces.get(next as usize) == Some(&(Status::Waiting, false));
        if !is_routine {
            return None;
        }
        state.pieces[done.index as usize] = (Status::Done, true);
        state.pieces[next as usize].0 = Status::Running;
        state.next_new = next;
        state.lacking -= 1;
        state.waiting -= 1;
        self.remaining -= 1;
        self.backlog -= 1;
        Some(next)
    }

    /// True if the round is whole for the first time, and so is to be [finished](Self::finish).
    #[inline]
    pub fn complete(&mut self, piece: Piece) -> bool {
        let state = &mut self.all[piece.round as usize];
        state.pieces[piece.index as usize] = (Status::Done, true);
        state.lacking -= 1;
        state.lacking == 0 && self.became_whole(piece.round)
    }

    fn became_whole(&mut self, round: u32) -> bool {
        self.tell_readers(round, |lacking_inputs| *lacking_inputs -= 1);
        for reader in std::mem::take(&mut self.all[round as usize].detouring_readers) {
            let state = &mut self.all[reader as usize];
            state.detours.retain(|&detour| detour != round);
            state.lacking_inputs -= 1;
            let demanded = state.demands;
            self.all[round as usize].demand -= u32::from(demanded);
            self.reconsider(reader);
        }
        self.all[round as usize].moments.finished.is_none()
    }

    /// Returns the rounds that now follow nothing unfinished.
    pub fn finish(&mut self, now: Time, round: u32) -> Vec<u32> {
        self.unfinished -= 1;
        self.all[round as usize].moments.finished = Some(now);
        self.reconsider(round);
        let mut followers = std::mem::take(&mut self.all[round as usize].followers);
        followers.retain(|&follower| {
            let unfinished = &mut self.all[follower as usize].unfinished_before;
            *unfinished -= 1;
            *unfinished == 0
        });
        followers
    }

    /// A running or done piece waits again.
    pub fn put_back(&mut self, piece: Piece) {
        self.all[piece.round as usize].again.insert(piece.index);
        self.make_wait(piece, Status::Waiting);
    }

    /// A running piece waits again, outside the ordinary order.
    pub fn put_aside(&mut self, piece: Piece) {
        self.make_wait(piece, Status::Failed);
    }

    fn make_wait(&mut self, piece: Piece, status: Status) {
        let state = &mut self.all[piece.round as usize];
        let before = std::mem::replace(&mut state.pieces[piece.index as usize].0, status);
        debug_assert!(matches!(before, Status::Running | Status::Done));
        state.waiting += 1;
        self.remaining += u32::from(state.in_remaining);
        self.backlog += u32::from(state.in_backlog);
        state.lacking += u32::from(before == Status::Done);
        if before == Status::Done && state.lacking == 1 {
            self.tell_readers(piece.round, |lacking_inputs| *lacking_inputs += 1);
        }
        self.reconsider(piece.round);
    }

    /// Every piece that is running or done waits again, but for finished rounds that are `safe`.
    pub fn restart(&mut self, finished_are_safe: bool) {
        while let Some(round) = self.touched.first() {
            self.touched.remove(round);
            let state = &self.all[round as usize];
            if finished_are_safe && state.moments.finished.is_some() {
                continue;
            }
            let is_out = |status| matches!(status, Status::Running | Status::Done);
            let out = (0..).zip(&state.pieces).filter(|(_, (status, _))| is_out(*status));
            let out: Vec<_> = out.map(|(index, _)| Piece { round, index }).collect();
            out.into_iter().for_each(|piece| self.put_back(piece));
        }
    }

    /// Holds `round` back until `input`, which lacks output, is whole again.
    pub fn detour(&mut self, round: u32, input: u32) {
        let state = &mut self.all[round as usize];
        state.detours.push(input);
        state.lacking_inputs += 1;
        let demands = state.demands;
        let read = &mut self.all[input as usize];
        read.detouring_readers.push(round);
        read.demand += u32::from(demands);
        self.reconsider(round);
        self.reconsider(input);
    }

    fn tell_readers(&mut self, round: u32, change: fn(&mut u32)) {
        for place in 0..self.all[round as usize].readers.len() {
            let reader = self.all[round as usize].readers[place];
            change(&mut self.all[reader as usize].lacking_inputs);
            self.reconsider(reader);
        }
    }

    /// Brings what follows from a round's counters up to date, here and upstream.
    fn reconsider(&mut self, first: u32) {
        let mut unsettled = Vec::new();
        let mut next = Some(first);
        while let Some(round) = next {
            if let Some(demands) = self.recount(round) {
                let reads = self.graph.rounds[round as usize].reads.iter().map(|&read| read as u32);
                let from = unsettled.len();
                unsettled.extend(reads.chain(self.all[round as usize].detours.iter().copied()));
                for &input in &unsettled[from..] {
                    let demand = &mut self.all[input as usize].demand;
                    *demand = if demands { *demand + 1 } else { *demand - 1 };
                }
            }
            next = unsettled.pop();
        }
    }

    /// Returns whether the round now demands its inputs, if that has changed.
    fn recount(&mut self, round: u32) -> Option<bool> {
        let state = &mut self.all[round as usize];
        let is_wanted = state.moments.finished.is_none() || state.demand > 0;
        let demands = is_wanted && state.moments.due.is_some() && state.waiting > 0;
        let is_ready = demands && state.lacking_inputs == 0;
        state.times_made_ready += u32::from(is_ready && !state.in_backlog);
        for (total, counted, counts) in [
            (&mut self.remaining, &mut state.in_remaining, is_wanted),
            (&mut self.backlog, &mut state.in_backlog, is_ready),
        ] {
            *total =
                *total - state.waiting * u32::from(*counted) + state.waiting * u32::from(counts);
            *counted = counts;
        }
        self.parked.remove(round);
        self.ready.set(round, is_ready);
        self.ready_and_begun.set(round, is_ready && state.moments.started.is_some());
        (std::mem::replace(&mut state.demands, demands) != demands).then_some(demands)
    }
}
