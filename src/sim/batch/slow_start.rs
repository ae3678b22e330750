//! Pieces that go out before the round that they read has finished, as MapReduce's reducers do.
//!
//! Such a piece only holds its place until its input is whole. It then starts as any other does,
//! and is spared what it could do meanwhile.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{BatchJob, Piece};
use crate::{
    error::Error,
    run::{Attempt, Fate},
    scenario::{Job, graph::Graph, limits},
    sim::{
        ROUNDING,
        ids::{Id, RoundId, WorkerId},
    },
    units::Time,
};

/// Hadoop's `reduce.rampup.limit` and `reduce.preemption.limit`: the share of the threads that
/// early pieces may take from pieces that wait, and may lose to them at once.
const MOST_OF_THE_THREADS: f64 = 0.5;

pub(super) struct SlowStart {
    /// The share of a round that must be done before its readers go out.
    threshold: f64,
    /// By round: those of its readers that may start early.
    readers: BTreeMap<RoundId, Vec<RoundId>>,
    /// Such readers, from when their input is due until they are ready themselves.
    early: BTreeMap<RoundId, Early>,
    held_pieces: u32,
    held_threads: u32,
    /// When each round first held a place.
    first_holds: BTreeMap<RoundId, Time>,
    /// For the piece that is being started: since when it has held its place.
    resuming: Option<Time>,
}

#[derive(Default)]
struct Early {
    /// Oldest first.
    holds: Vec<Attempt>,
    next_new: u32,
    turned_out: BTreeSet<u32>,
}

impl SlowStart {
    pub fn new(job: &Job, graph: &Graph) -> Option<Box<Self>> {
        let threshold = job.slow_start.filter(|&share| share < 1.0)?;
        let mut readers = BTreeMap::<_, Vec<_>>::new();
        for (round, node) in (0..).map(RoundId).zip(&graph.rounds) {
            let is_free = node.uses.is_empty()
                && node.written.together != Some(true)
                && node.written.not_before.is_none();
            if let [input] = node.follows[..]
                && is_free
                && node.reads == [input]
                && graph.rounds[input].reads.is_empty()
            {
                readers.entry(RoundId::at(input)).or_default().push(round);
            }
        }
        let (early, first_holds) = Default::default();
        let (held_pieces, held_threads, resuming) = (0, 0, None);
        let state =
            Self { threshold, readers, early, held_pieces, held_threads, first_holds, resuming };
        Some(Box::new(state))
    }

    pub fn round_is_due(&mut self, round: RoundId) {
        let readers = self.readers.remove(&round).unwrap_or_default();
        self.early.extend(readers.into_iter().map(|reader| (reader, Early::default())));
    }

    pub fn held_pieces(&self) -> u32 {
        self.held_pieces
    }

    pub fn first_hold(&self, round: RoundId) -> Option<Time> {
        self.first_holds.get(&round).copied()
    }

    /// Dates an attempt from when it took its place, and takes off its launch and its fetching as
    /// far as it had time for them. Returns what is left of `own_work`.
    pub fn resume(
        &mut self,
        attempt: &mut Attempt,
        own_work: Option<Range<Time>>,
        fetching: Option<f64>,
    ) -> Option<Range<Time>> {
        let Some(since) = self.resuming.take() else { return own_work };
        let (now, waited) = (attempt.start, attempt.start - since);
        let could_do = own_work.as_ref().map_or(Time::ZERO, |work| {
            work.start - now + (work.end - work.start).scaled(fetching.unwrap_or(0.0))
        });
        let done = could_do.min(waited).min(attempt.length());
        (attempt.start, attempt.end) = (since, attempt.end - done);
        if attempt.fate.is_completion() {
            attempt.overhead += waited - done;
        }
        own_work.map(|work| (work.start - done).max(now)..(work.end - done).max(now))
    }

    /// Takes out the holds that `is_lost` picks, which is shown the youngest first.
    fn take_holds(&mut self, mut is_lost: impl FnMut(&Attempt) -> bool) -> Vec<Attempt> {
        let mut lost = Vec::new();
        for early in self.early.values_mut().rev() {
            for place in (0..early.holds.len()).rev() {
                if is_lost(&early.holds[place]) {
                    early.turned_out.insert(early.holds[place].piece);
                    lost.push(early.holds.remove(place));
                }
            }
        }
        lost.iter().for_each(|hold| self.forget(hold));
        lost
    }

    fn forget(&mut self, hold: &Attempt) {
        self.held_pieces -= 1;
        self.held_threads -= hold.threads();
    }
}

impl BatchJob<'_> {
    /// The hand-out of a job with slow start. Early pieces come first, as they do in Hadoop.
    #[inline(never)]
    pub(super) fn hand_out_with_slow_start(&mut self) -> Result<(), Error> {
        let mut least = RoundId(0);
        while let Some(state) = &self.slow_start
            && let Some((&round, _)) = state.early.range(least..).next()
        {
            if self.rounds.is_ready(round) {
                self.resume_holds(round)?;
            } else {
                self.hold_places(round)?;
            }
            least = round.next();
        }
        self.hand_out()?;
        // Holders must not keep out the pieces that they wait for.
        while let Some(state) = &self.slow_start
            && state.held_threads > 0
            && state.held_threads == self.threads.busy()
            && self.rounds.backlog() > 0
        {
            let most = (MOST_OF_THE_THREADS * f64::from(self.threads.ready_threads())).ceil();
            let mut victims = 0..self.rounds.backlog().min(most as u32).max(1);
            self.abandon_holds(|_| victims.next().is_some());
            self.hand_out()?;
        }
        Ok(())
    }

    /// The threads that early pieces may have by now, while `input` is unfinished.
    fn room_for_holds(&self, input: RoundId, threshold: f64) -> u32 {
        let (pieces, lacking) = (self.plan.rounds[input].pieces, self.rounds.lacking(input));
        let (done, threads) = (f64::from(pieces - lacking), self.threads.ready_threads());
        if done < threshold * f64::from(pieces) - ROUNDING || lacking == 0 {
            return 0;
        }
        let ramp = (done / f64::from(pieces)).min(MOST_OF_THE_THREADS) * f64::from(threads);
        let spare = threads.saturating_sub(lacking.saturating_mul(self.width(input)));
        ((ramp + ROUNDING) as u32).max(spare)
    }

    fn hold_places(&mut self, round: RoundId) -> Result<(), Error> {
        let Some(threshold) = self.slow_start.as_ref().map(|it| it.threshold) else {
            return Ok(());
        };
        let (input, plan) = (self.graph.rounds[round].reads[0], &self.plan.rounds[round]);
        let (pieces, width) =
            (if plan.is_provisional { 0 } else { plan.pieces }, self.width(round));
        let room = self.room_for_holds(RoundId::at(input), threshold);
        let (call, most) = (self.call(round), self.most_at_once(round));
        while let Some(state) = &mut self.slow_start
            && state.held_threads + width <= room
            && let Some(early) = state.early.get_mut(&round)
            && (early.holds.len() as u32) < pieces.min(most)
            && let Some(worker) = self.threads.best(call)
        {
            let piece = early.turned_out.pop_first().unwrap_or(early.next_new);
            early.next_new = early.next_new.max(piece + 1);
            early.holds.push(Attempt {
                round: round.0,
                piece,
                worker: worker.0,
                thread: self.threads.occupy(worker, width).1,
                further_threads: width - 1,
                start: self.now,
                ..Attempt::default()
            });
            state.held_pieces += 1;
            state.held_threads += width;
            state.first_holds.entry(round).or_insert(self.now);
            self.boundaries.piece_went_out(round);
            self.scaling.iter_mut().for_each(|it| it.autoscaler.worker_is_busy(worker));
        }
        limits::ATTEMPTS.check(self.observer.run.summary.attempts, "")
    }

    fn resume_holds(&mut self, round: RoundId) -> Result<(), Error> {
        let early = self.slow_start.as_mut().and_then(|state| state.early.remove(&round));
        for hold in early.unwrap_or_default().holds {
            if let Some(state) = &mut self.slow_start {
                state.forget(&hold);
                state.resuming = Some(hold.start);
            }
            // The threads last freed are the first to be taken, so it keeps its own.
            self.threads.vacate(&hold);
            self.start_attempt(Piece::of(&hold), WorkerId(hold.worker))?;
        }
        Ok(())
    }

    /// The pieces that `is_lost` picks give up their places, and wait again.
    #[inline(never)]
    pub(super) fn abandon_holds(&mut self, is_lost: impl FnMut(&Attempt) -> bool) {
        let Some(state) = &mut self.slow_start else { return };
        for hold in state.take_holds(is_lost) {
            if hold.further_threads > 0 {
                self.observer.next_also_took(self.threads.further_of(&hold));
            }
            self.observer.attempt_ended(&Attempt { end: self.now, fate: Fate::Abandoned, ..hold });
            self.observer.pieces_queued(self.now, [(RoundId(hold.round), 1)]);
            self.threads.vacate(&hold);
        }
    }
}
