//! Which running attempts deserve a speculative copy, by Spark's rule, and which have one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
};

use super::{Piece, plan::RoundPlan};
use crate::{
    run::Attempt,
    scenario::Speculation,
    sim::ids::{RoundId, Slot},
    units::Time,
};

/// `spark.speculation.minTaskRuntime`.
const YOUNGEST: Time = Time(100_000);
/// `spark.speculation.efficiency.processRateMultiplier`: slower than this share of the average.
const SLOW_SHARE: f64 = 0.75;
/// `spark.speculation.efficiency.longRunTaskFactor`: one that is not slow gets this much longer.
const PATIENCE: f64 = 2.0;

/// The upper middle of the lengths so far.
#[derive(Default)]
struct Median {
    lower: BinaryHeap<Time>,
    upper: BinaryHeap<Reverse<Time>>,
}

impl Median {
    fn add(&mut self, length: Time) {
        self.lower.push(length);
        self.upper.extend(self.lower.pop().map(Reverse));
        if self.upper.len() > self.lower.len() + 1 {
            self.lower.extend(self.upper.pop().map(|Reverse(length)| length));
        }
    }

    fn count(&self) -> usize {
        self.lower.len() + self.upper.len()
    }
}

/// What is known of one round.
#[derive(Default)]
struct Watch {
    /// Completions before any attempt is judged.
    quorum: usize,
    /// When its first attempt had its input. One that went out earlier is timed from here.
    opened: Time,
    lengths: Median,
    /// Summed over the completions.
    volume: f64,
    seconds: f64,
    /// Attempts without a copy, by their start: their volumes, and their lengths if nothing
    /// gets in the way.
    young: BTreeMap<(Time, Slot), (f64, Time)>,
    /// Those found old but not slow.
    large: BTreeSet<(Time, Slot)>,
    due: Option<Time>,
}

impl Watch {
    fn start_of(&self, attempt: &Attempt) -> Time {
        attempt.start.max(self.opened)
    }
}

pub(super) struct Stragglers<'a> {
    written: &'a Speculation,
    watches: BTreeMap<RoundId, Watch>,
    checks: BTreeSet<(Time, RoundId)>,
    /// Attempts that wait for a thread for their copy.
    wanted: BTreeSet<(RoundId, Slot)>,
    /// Each of a piece's two attempts, with the other.
    twins: BTreeMap<Slot, Slot>,
}

/// How much a piece has to get through. Where only times are given, a long piece is a large one.
fn volume(plan: &RoundPlan, piece: u32) -> f64 {
    let index = piece as usize;
    let measures = [plan.records.get(index), plan.bytes.get(index).0];
    let is_listed = [plan.records.listed_len(), plan.bytes.listed_len()].map(|it| it.is_some());
    let known = (0..2).find(|&measure| is_listed[measure] || measures[measure] > 0);
    known.map_or(plan.work.get(index).0, |measure| measures[measure]) as f64
}

impl<'a> Stragglers<'a> {
    pub fn new(written: &'a Speculation) -> Self {
        let (watches, checks, wanted, twins) = Default::default();
        Self { written, watches, checks, wanted, twins }
    }

    pub fn next_time(&self) -> Time {
        self.checks.first().map_or(Time::NEVER, |&(time, _)| time)
    }

    /// For an attempt that is its piece's only one.
    pub fn watch(&mut self, now: Time, slot: Slot, attempt: &Attempt, plan: &RoundPlan) {
        let round = RoundId(attempt.round);
        let watch = self.watches.entry(round).or_insert(Watch { opened: now, ..Watch::default() });
        watch.quorum = ((self.written.quantile * f64::from(plan.pieces)) as usize).max(1);
        let start = watch.start_of(attempt);
        watch.young.insert((start, slot), (volume(plan, attempt.piece), attempt.end - start));
        self.schedule(round);
    }

    /// Returns the slot of the piece's other attempt, if it has one.
    pub fn forget(&mut self, slot: Slot, attempt: &Attempt) -> Option<Slot> {
        let round = RoundId(attempt.round);
        let watch = self.watches.get_mut(&round)?;
        let start = watch.start_of(attempt);
        watch.young.remove(&(start, slot));
        watch.large.remove(&(start, slot));
        self.wanted.remove(&(round, slot));
        self.schedule(round);
        let twin = self.twins.remove(&slot)?;
        self.twins.remove(&twin);
        Some(twin)
    }

    pub fn count_completion(&mut self, attempt: &Attempt, plan: &RoundPlan) {
        let Piece { round, index } = Piece::of(attempt);
        let watch = self.watches.entry(round).or_default();
        let length = attempt.end - watch.start_of(attempt);
        watch.lengths.add(length);
        watch.volume += volume(plan, index);
        watch.seconds += length.seconds();
        self.schedule(round);
    }

    /// The age at which an attempt is judged, once enough have completed.
    fn threshold(&self, round: RoundId) -> Option<Time> {
        let watch = &self.watches[&round];
        let &Reverse(median) = watch.lengths.upper.peek()?;
        let has_quorum = watch.lengths.count() >= watch.quorum;
        has_quorum.then(|| median.scaled(self.written.multiplier).max(YOUNGEST))
    }

    fn schedule(&mut self, round: RoundId) {
        let threshold = self.threshold(round);
        let Some(watch) = self.watches.get_mut(&round) else { return };
        let next = threshold.and_then(|threshold| {
            let young = watch.young.keys().next().map(|&(start, _)| start + threshold);
            let large = watch.large.first().map(|&(start, _)| start + threshold.scaled(PATIENCE));
            young.into_iter().chain(large).min()
        });
        if let Some(before) = std::mem::replace(&mut watch.due, next) {
            self.checks.remove(&(before, round));
        }
        self.checks.extend(next.map(|next| (next, round)));
    }

    /// Judges the attempts that have grown old enough by now.
    pub fn judge(&mut self, now: Time) {
        while let Some(&(_, round)) = self.checks.first().filter(|&&(time, _)| time <= now)
            && let Some(threshold) = self.threshold(round)
            && let Some(watch) = self.watches.get_mut(&round)
        {
            while let Some(oldest) = watch.young.first_entry()
                && oldest.key().0 + threshold <= now
            {
                let ((start, slot), (volume, length)) = oldest.remove_entry();
                let seconds = length.max(now - start).seconds();
                if volume * watch.seconds < SLOW_SHARE * watch.volume * seconds {
                    self.wanted.insert((round, slot));
                } else {
                    watch.large.insert((start, slot));
                }
            }
            while let Some(&(start, slot)) = watch.large.first()
                && start + threshold.scaled(PATIENCE) <= now
            {
                watch.large.pop_first();
                self.wanted.insert((round, slot));
            }
            self.schedule(round);
        }
    }

    /// The first attempt from `least` on that waits for a copy.
    pub fn next_wanted(&self, least: (RoundId, Slot)) -> Option<(RoundId, Slot)> {
        self.wanted.range(least..).next().copied()
    }

    pub fn copies_wanted(&self) -> u32 {
        self.wanted.len() as u32
    }

    pub fn copied(&mut self, round: RoundId, original: Slot, copy: Slot) {
        self.wanted.remove(&(round, original));
        self.twins.extend([(original, copy), (copy, original)]);
    }
}
