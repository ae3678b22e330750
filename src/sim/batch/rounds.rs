//! Which pieces wait, and which rounds are needed and may hand them out.
//!
//! Need flows upstream: a finished round that lacks output is needed again only while a needed
//! round that reads it has a piece waiting. Counters carry this, so no event scans the rounds.

use std::collections::BTreeSet;

use super::Piece;
use crate::{
    scenario::graph::{Graph, RoundNode},
    sim::{
        ids::{Id, RoundId},
        index_set::IndexSet,
    },
    units::Time,
};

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

    /// Rounds read only until they are whole again, to rebuild a pin, and the reverse links.
    detours: Vec<RoundId>,
    detouring_readers: Vec<RoundId>,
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
    ready: IndexSet<RoundId>,
    /// Those of them that have handed out a piece before.
    ready_and_begun: IndexSet<RoundId>,
    /// Ready, but left out of those two until something about them changes.
    parked: IndexSet<RoundId>,
    /// Rounds with a piece that is done or running, which a restart must undo.
    touched: IndexSet<RoundId>,
    unfinished: usize,
    remaining: u32,
    backlog: u32,
    /// What has been added to `remaining` or taken from it, other than by a start, and not yet told.
    pub queued: Vec<(RoundId, i32)>,
}

impl<'a> Rounds<'a> {
    pub fn new(graph: &'a Graph, pieces: impl Iterator<Item = u32>) -> Self {
        let unstarted = |(node, pieces): (&RoundNode, u32)| Round {
            waiting: pieces,
            lacking: pieces,
            unfinished_before: node.follows.len() as u32,
            lacking_inputs: node.reads.len() as u32,
            in_remaining: true,
            ..Round::default()
        };
        let all: Vec<Round> = graph.rounds.iter().zip(pieces).map(unstarted).collect();
        let (ready, ready_and_begun, parked, touched) = Default::default();
        let (unfinished, remaining) = (all.len(), all.iter().map(|round| round.waiting).sum());
        let queued = (0..).map(RoundId).zip(all.iter().map(|it| it.waiting as i32)).collect();
        Self {
            queued,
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

    pub fn roots(&self) -> Vec<RoundId> {
        let rounds = (0..).map(RoundId).zip(&self.all);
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

    /// The backlog, as each ready round with its waiting pieces.
    pub fn waiting_by_round(&self) -> impl Iterator<Item = (RoundId, u32)> {
        self.ready.iter().chain(self.parked.iter()).map(|round| (round, self.all[round].waiting))
    }

    /// The totals that were kept step by step must be those of a fresh count.
    pub fn assert_totals(&self) {
        let wanted = self.all.iter().filter(|state| state.in_remaining);
        assert_eq!(self.remaining, wanted.map(|state| state.waiting).sum::<u32>());
        assert_eq!(self.backlog, self.waiting_by_round().map(|(_, pieces)| pieces).sum::<u32>());
        let unfinished = self.all.iter().filter(|state| state.moments.finished.is_none());
        assert_eq!(self.unfinished, unfinished.count());
    }

    pub fn all_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn moments(&self, round: RoundId) -> Moments {
        self.all[round].moments
    }

    /// Pieces whose output does not exist.
    pub fn lacking(&self, round: RoundId) -> u32 {
        self.all[round].lacking
    }

    pub fn running(&self, round: RoundId) -> u32 {
        self.all[round].lacking - self.all[round].waiting
    }

    pub fn is_whole(&self, round: usize) -> bool {
        self.all[round].lacking == 0
    }

    #[inline]
    pub fn is_ready(&self, round: RoundId) -> bool {
        self.all[round].in_backlog
    }

    pub fn has_its_input(&self, round: RoundId) -> bool {
        self.all[round].lacking_inputs == 0
    }

    pub fn is_on_detour(&self, round: RoundId) -> bool {
        !self.all[round].detours.is_empty()
    }

    pub fn times_made_ready(&self, round: RoundId) -> u32 {
        self.all[round].times_made_ready
    }

    #[inline]
    pub fn next_ready(&self, least: RoundId, begun_only: bool) -> Option<RoundId> {
        if begun_only { &self.ready_and_begun } else { &self.ready }.first_from(least)
    }

    /// For a ready round that has no use for most threads, so that it is not offered each one.
    pub fn park(&mut self, round: RoundId) {
        self.parked.insert(round);
        self.ready.remove(round);
        self.ready_and_begun.remove(round);
    }

    pub fn unpark(&mut self, round: RoundId) {
        self.reconsider(round);
    }

    pub fn is_parked(&self, round: RoundId) -> bool {
        self.parked.contains(round)
    }

    #[inline]
    pub fn first_parked(&self) -> Option<RoundId> {
        self.parked.first()
    }

    pub fn is_waiting(&self, piece: Piece) -> bool {
        self.all[piece.round].pieces[piece.index as usize].0 == Status::Waiting
    }

    #[inline]
    pub fn was_done_before(&self, piece: Piece) -> bool {
        self.all[piece.round].pieces[piece.index as usize].1
    }

    /// The lowest piece that waits after having gone out before.
    #[inline]
    pub fn first_returned(&self, round: RoundId) -> Option<Piece> {
        self.all[round].again.first().map(|&index| Piece { round, index })
    }

    /// The lowest waiting piece.
    #[inline]
    pub fn first_waiting(&mut self, round: RoundId) -> Option<Piece> {
        let state = &mut self.all[round];
        while state.again.is_empty() {
            match state.pieces.get(state.next_new as usize)? {
                (Status::Waiting, _) => return Some(Piece { round, index: state.next_new }),
                _ => state.next_new += 1,
            }
        }
        self.first_returned(round)
    }

    pub fn make_due(&mut self, now: Time, round: RoundId, pieces: u32) {
        let state = &mut self.all[round];
        self.remaining = self.remaining - state.waiting + pieces;
        self.queued.push((round, pieces as i32 - state.waiting as i32));
        state.pieces = vec![(Status::Waiting, false); pieces as usize];
        (state.waiting, state.lacking, state.moments.due) = (pieces, pieces, Some(now));
        self.reconsider(round);
    }

    /// The round must be ready.
    #[inline(always)]
    pub fn start(&mut self, now: Time, piece: Piece) {
        let state = &mut self.all[piece.round];
        let before = std::mem::replace(&mut state.pieces[piece.index as usize].0, Status::Running);
        assert!(state.in_backlog && matches!(before, Status::Waiting | Status::Failed));
        let is_unusual = !state.again.is_empty() || state.moments.started.is_none();
        state.waiting -= 1;
        self.remaining -= 1;
        self.backlog -= 1;
        if is_unusual || state.waiting == 0 {
            self.start_unusual(now, piece);
        }
    }

    /// For a round's first or last piece, or one that has gone out before.
    #[cold]
    fn start_unusual(&mut self, now: Time, piece: Piece) {
        let state = &mut self.all[piece.round];
        state.again.remove(&piece.index);
        state.moments.started.get_or_insert(now);
        self.touched.insert(piece.round);
        self.reconsider(piece.round);
    }

    /// True if the round is whole for the first time, and so is to be [finished](Self::finish).
    #[inline]
    pub fn complete(&mut self, piece: Piece) -> bool {
        let state = &mut self.all[piece.round];
        state.pieces[piece.index as usize] = (Status::Done, true);
        state.lacking -= 1;
        state.lacking == 0 && self.became_whole(piece.round)
    }

    #[cold]
    fn became_whole(&mut self, round: RoundId) -> bool {
        self.tell_readers(round, |lacking_inputs| *lacking_inputs -= 1);
        for reader in std::mem::take(&mut self.all[round].detouring_readers) {
            let state = &mut self.all[reader];
            state.detours.retain(|&detour| detour != round);
            state.lacking_inputs -= 1;
            let demanded = state.demands;
            self.all[round].demand -= u32::from(demanded);
            self.reconsider(reader);
        }
        self.all[round].moments.finished.is_none()
    }

    /// The pieces of a ready round leave its queue and are done, with no attempt.
    pub fn pass_over(&mut self, now: Time, round: RoundId) {
        while let Some(piece) = self.first_waiting(round) {
            self.start(now, piece);
            self.queued.push((round, -1));
            self.complete(piece);
        }
    }

    /// Returns the rounds that now follow nothing unfinished.
    pub fn finish(&mut self, now: Time, round: RoundId) -> Vec<RoundId> {
        self.unfinished -= 1;
        self.all[round].moments.finished = Some(now);
        self.reconsider(round);
        let followers = self.graph.rounds[round].followers.iter().map(|&it| RoundId::at(it));
        let is_freed = |&follower: &RoundId| {
            let unfinished = &mut self.all[follower].unfinished_before;
            *unfinished -= 1;
            *unfinished == 0
        };
        followers.filter(is_freed).collect()
    }

    /// A running or done piece waits again.
    pub fn put_back(&mut self, piece: Piece) {
        self.all[piece.round].again.insert(piece.index);
        self.make_wait(piece, Status::Waiting);
    }

    /// A running piece waits again, outside the ordinary order.
    pub fn put_aside(&mut self, piece: Piece) {
        self.make_wait(piece, Status::Failed);
    }

    fn make_wait(&mut self, piece: Piece, status: Status) {
        let state = &mut self.all[piece.round];
        let before = std::mem::replace(&mut state.pieces[piece.index as usize].0, status);
        assert!(matches!(before, Status::Running | Status::Done));
        state.waiting += 1;
        self.remaining += u32::from(state.in_remaining);
        self.queued.push((piece.round, state.in_remaining.into()));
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
            let state = &self.all[round];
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
    pub fn detour(&mut self, round: RoundId, input: RoundId) {
        let state = &mut self.all[round];
        state.detours.push(input);
        state.lacking_inputs += 1;
        let demands = state.demands;
        let read = &mut self.all[input];
        read.detouring_readers.push(round);
        read.demand += u32::from(demands);
        self.reconsider(round);
        self.reconsider(input);
    }

    fn tell_readers(&mut self, round: RoundId, change: fn(&mut u32)) {
        for reader in self.graph.rounds[round].readers.iter().map(|&it| RoundId::at(it)) {
            change(&mut self.all[reader].lacking_inputs);
            self.reconsider(reader);
        }
    }

    /// Brings what follows from a round's counters up to date, here and upstream.
    fn reconsider(&mut self, first: RoundId) {
        let mut unsettled = Vec::new();
        let mut next = Some(first);
        while let Some(round) = next {
            if let Some(demands) = self.recount(round) {
                let reads = self.graph.rounds[round].reads.iter().map(|&read| RoundId::at(read));
                let from = unsettled.len();
                unsettled.extend(reads.chain(self.all[round].detours.iter().copied()));
                for &input in &unsettled[from..] {
                    let demand = &mut self.all[input].demand;
                    *demand = if demands { *demand + 1 } else { *demand - 1 };
                }
            }
            next = unsettled.pop();
        }
    }

    /// Returns whether the round now demands its inputs, if that has changed.
    fn recount(&mut self, round: RoundId) -> Option<bool> {
        let state = &mut self.all[round];
        let is_wanted = state.moments.finished.is_none() || state.demand > 0;
        let demands = is_wanted && state.moments.due.is_some() && state.waiting > 0;
        let is_ready = demands && state.lacking_inputs == 0;
        state.times_made_ready += u32::from(is_ready && !state.in_backlog);
        if is_wanted != state.in_remaining {
            self.queued.push((round, state.waiting as i32 * if is_wanted { 1 } else { -1 }));
        }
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
