//! One job's run, arranged so that any instant of it is found by search.

use std::collections::BTreeMap;

use super::super::{passed_by, pins::last_use};
use crate::{
    order,
    run::{Attempt, Departure, Fate, OutputGone, Run},
    scenario::Output,
    units::Time,
};

/// A count that goes up and down by one.
#[derive(Default)]
struct Tally {
    ups: Vec<Time>,
    downs: Vec<Time>,
}

impl Tally {
    fn at(&self, now: Time) -> u32 {
        count(&self.ups, now).saturating_sub(count(&self.downs, now))
    }

    fn sort(&mut self) {
        self.ups.sort_unstable();
        self.downs.sort_unstable();
    }
}

fn count(moments: &[Time], now: Time) -> u32 {
    moments.partition_point(|&at| at <= now) as u32
}

#[derive(Default)]
struct Queue {
    /// How many pieces have joined it in all, from each moment at which more did.
    joined: Vec<(Time, i64)>,
    starts: Vec<Time>,
    /// The starts of pieces that had gone out before.
    repeats: Vec<Time>,
}

/// The output that one worker has made or been sent.
#[derive(Default)]
pub(super) struct Shelf {
    held: Tally,
    /// The part of that whose readers have all finished.
    spent: Tally,
    /// When each piece's was lost, and its round.
    pub lost: Vec<(Time, usize)>,
}

impl Shelf {
    /// How much has been read by all that need it, and how much has yet to be.
    pub fn at(&self, now: Time) -> [u32; 2] {
        let (held, spent) = (self.held.at(now), self.spent.at(now));
        [spent.min(held), held.saturating_sub(spent)]
    }
}

#[derive(Default)]
pub(super) struct Index {
    /// By worker and thread: the places of its attempts in the run, in order.
    pub threads: Vec<Vec<Vec<u32>>>,
    /// By attempt: its piece had gone out before.
    pub is_repeat: Vec<bool>,
    /// By round and piece, for those with an attempt that was cut short: how long it takes in full.
    full_lengths: BTreeMap<(u32, u32), Time>,
    queues: Vec<Queue>,
    /// By round: when the last round that reads it finished. None if no round does.
    pub read_until: Vec<Option<Time>>,
    /// These two are by worker.
    pub shelves: Vec<Shelf>,
    pub holdings: Vec<Vec<u32>>,
    /// By pin: when its last reader finished.
    pub dead_from: Vec<Time>,
    /// The most that any one worker is ever given.
    pub most_output: u32,
    pub most_pinned: f64,
}

impl Index {
    pub fn of(run: &Run, output: Output) -> Self {
        let mut index = Self::default();
        index.add_attempts(run);
        index.add_queues(run);
        index.add_output(run, output);
        index.add_pins(run);
        index
    }

    /// The pieces that wait, and how many of them have gone out before.
    pub fn waiting(&self, run: &Run, round: usize, now: Time) -> [u32; 2] {
        let Queue { joined, starts, repeats } = &self.queues[round];
        let (joined, started) = (passed_by(joined, now).last(), count(starts, now));
        let waiting = (joined.map_or(0, |it| it.1) - i64::from(started)).max(0) as u32;
        let new = run.rounds[round].pieces.saturating_sub(started - count(repeats, now));
        [waiting, if started == 0 { 0 } else { waiting.saturating_sub(new) }]
    }

    /// How long the attempt takes, or would have taken had it not been cut short.
    pub fn full_length(&self, run: &Run, attempt: &Attempt) -> Time {
        if attempt.fate.is_completion() {
            return attempt.length();
        }
        let known = self.full_lengths.get(&(attempt.round, attempt.piece)).copied();
        let known = known.filter(|&length| length > Time::ZERO);
        let longest = run.rounds[attempt.round as usize].longest_piece;
        known.unwrap_or(longest).max(attempt.length().scaled(1.1))
    }

    fn add_attempts(&mut self, run: &Run) {
        self.threads = run.workers.iter().map(|it| vec![Vec::new(); it.threads as usize]).collect();
        for (place, thread) in run.threads_taken() {
            let threads = self.threads.get_mut(run.attempts[place].worker as usize);
            if let Some(attempts) = threads.and_then(|it| it.get_mut(thread as usize)) {
                attempts.push(place as u32);
            }
        }
        for cut_short in run.attempts.iter().filter(|it| !it.fate.is_completion()) {
            self.full_lengths.insert((cut_short.round, cut_short.piece), Time::ZERO);
        }
        for done in run.attempts.iter().filter(|it| it.fate == Fate::Useful) {
            if let Some(length) = self.full_lengths.get_mut(&(done.round, done.piece)) {
                *length = done.length() - done.rebuilding;
            }
        }
    }

    fn add_queues(&mut self, run: &Run) {
        self.queues.resize_with(run.rounds.len(), Queue::default);
        let mut has_gone_out = vec![Vec::new(); run.rounds.len()];
        for attempt in &run.attempts {
            let (round, piece) = (attempt.round as usize, attempt.piece as usize);
            let (queue, seen) = (&mut self.queues[round], &mut has_gone_out[round]);
            seen.resize(seen.len().max(piece + 1), false);
            let is_repeat = attempt.is_copy || std::mem::replace(&mut seen[piece], true);
            self.is_repeat.push(is_repeat);
            if !attempt.is_copy {
                queue.starts.push(attempt.start);
                queue.repeats.extend(is_repeat.then_some(attempt.start));
            }
        }
        let mut changes: Vec<_> = run.queued.iter().collect();
        order::sort_by_key(&mut changes, |change| change.at.0);
        for change in changes {
            let joined = &mut self.queues[change.round as usize].joined;
            joined.push((change.at, joined.last().map_or(0, |it| it.1) + i64::from(change.pieces)));
        }
        for queue in &mut self.queues {
            queue.starts.sort_unstable();
            queue.repeats.sort_unstable();
        }
    }

    fn add_output(&mut self, run: &Run, output: Output) {
        self.read_until = read_until(run);
        self.shelves.resize_with(run.workers.len(), Shelf::default);
        if output == Output::Durable {
            return;
        }
        let gone = output_gone(run, output);
        let made = run.attempts.iter().filter(|it| it.fate.is_completion());
        let made = made.map(|it| (it.end, it.round, it.worker));
        for (at, round, worker) in
            made.chain(gone.iter().filter_map(|it| Some((it.at, it.round, it.to?))))
        {
            let Some(until) = self.read_until[round as usize] else { continue };
            let shelf = &mut self.shelves[worker as usize];
            shelf.held.ups.push(at);
            shelf.spent.ups.push(at.max(until));
        }
        for &OutputGone { at, round, from, to } in &gone {
            let Some(until) = self.read_until[round as usize] else { continue };
            let shelf = &mut self.shelves[from as usize];
            shelf.held.downs.push(at);
            shelf.spent.downs.push(at.max(until));
            shelf.lost.extend(to.is_none().then_some((at, round as usize)));
        }
        for shelf in &mut self.shelves {
            shelf.held.sort();
            shelf.spent.sort();
            self.most_output = self.most_output.max(shelf.held.ups.len() as u32);
        }
    }

    fn add_pins(&mut self, run: &Run) {
        // A pin that is read to the end never dies.
        let dead_from = |pin| Some(last_use(run, pin)).filter(|&at| at < run.summary.end);
        self.dead_from = run.pins.iter().map(|it| dead_from(it).unwrap_or(Time::NEVER)).collect();
        self.holdings = vec![Vec::new(); run.workers.len()];
        let mut pinned = vec![0.0; run.workers.len()];
        for (place, holding) in (0..).zip(&run.holdings).filter(|(_, it)| !it.on_disk) {
            self.holdings[holding.worker as usize].push(place);
            pinned[holding.worker as usize] += holding.bytes.0 as f64;
        }
        self.most_pinned = pinned.into_iter().fold(0.0, f64::max);
    }
}

fn read_until(run: &Run) -> Vec<Option<Time>> {
    let mut until = vec![None; run.rounds.len()];
    for reader in &run.rounds {
        for &read in &reader.reads {
            until[read] = until[read].max(Some(reader.finished.unwrap_or(Time::NEVER)));
        }
    }
    until
}

/// A log does not say what a worker took with it, so that follows from where output is kept.
pub(super) fn output_gone(run: &Run, output: Output) -> Vec<OutputGone> {
    if !run.is_recorded || output == Output::Durable {
        return run.output_gone.clone();
    }
    let is_read = read_until(run);
    let gone = |made: &Attempt| {
        let life = &run.workers[made.worker as usize];
        let goes = life.departure != Departure::JobEnded
            && (output == Output::Worker || life.departure.takes_the_machine());
        let gone = OutputGone { at: life.left, round: made.round, from: made.worker, to: None };
        (goes && is_read[made.round as usize].is_some()).then_some(gone)
    };
    run.attempts.iter().filter(|it| it.fate.is_completion()).filter_map(gone).collect()
}
