//! What several findings need of a run, gathered once.

use std::borrow::Cow;

use super::{operators::Operators, share};
use crate::{
    order,
    run::{Attempt, Failure, Fate, Origin, Outcome, RoundRecord, Run, Usage},
    scenario::{CountedBy, FailureCause},
    units::{Bytes, Time},
};

/// A driver that does nothing for longer than this is waiting for a person or a clock.
pub(super) const LONG_PAUSE: Time = Time::from_whole_seconds(300);

/// A round with less than this share of the worst one's gain is not worth changing beside it.
pub(super) const NEGLIGIBLE: f64 = 0.02;

pub(super) struct Survey<'a> {
    pub run: &'a Run,
    /// By round: each piece's first completion.
    pub completed: Vec<Vec<&'a Attempt>>,
    /// By round: the length of the longest of those.
    pub longest: Vec<Time>,
    /// Every other attempt, in the run's order. Most runs have few, so most tests need see no more.
    pub others: Vec<&'a Attempt>,
    /// The rounds that finished, in a run that did. In any other, idle time is only a symptom.
    pub spans: Vec<Span>,
    pub operators: Operators<'a>,
    /// The elapsed time without its long pauses.
    active: Time,
}

/// A round from its first hand-out to its finish.
pub(super) struct Span {
    pub round: usize,
    /// Threads ready meanwhile, on average.
    pub threads: f64,
    /// Those that no other round was using, with any more that autoscaling could have had.
    pub free_threads: f64,
    /// Its part of all the work done meanwhile.
    own_share: f64,
    seconds: f64,
    /// How much later it could have finished without delaying the job.
    slack: Time,
}

impl Span {
    /// What the job gains, in seconds, if this round takes `seconds` less.
    pub fn gain(&self, seconds: f64) -> f64 {
        (seconds - self.slack.seconds()).max(0.0)
    }

    /// The same, shared among the rounds that run beside it and would claim it too.
    pub fn shared_gain(&self, seconds: f64) -> f64 {
        self.gain(seconds) * self.own_share
    }
}

impl<'a> Survey<'a> {
    pub fn of(run: &'a Run) -> Self {
        let (mut completed, mut others) = (vec![Vec::new(); run.rounds.len()], Vec::new());
        let mut longest = vec![Time::ZERO; run.rounds.len()];
        for attempt in &run.attempts {
            let round = attempt.round as usize;
            if attempt.fate == Fate::Useful {
                completed[round].push(attempt);
                longest[round] = longest[round].max(attempt.length());
            } else {
                others.push(attempt);
            }
        }
        let finished = ran_its_course(run);
        let spans = if finished { spans(run, &completed) } else { Vec::new() };
        Self {
            run,
            completed,
            longest,
            others,
            spans,
            operators: Operators::of(run),
            active: active_time(run),
        }
    }

    pub fn finished(&self) -> bool {
        ran_its_course(self.run)
    }

    /// False if the run is known to have failed for something else.
    pub fn may_lack_memory(&self) -> bool {
        let cause = self.run.summary.cause();
        use FailureCause::{ContainerMemory, Heap, LargeBlock};
        cause.is_none_or(|cause| matches!(cause, Heap | ContainerMemory | LargeBlock))
    }

    pub fn last_failure(&self) -> Option<&'a Attempt> {
        self.others.iter().copied().rfind(|attempt| is_counted_failure(attempt))
    }

    /// The seconds that this share of a round's work takes of the job's time.
    pub fn gain(&self, round: usize, share: f64) -> f64 {
        let span =
            self.spans.binary_search_by_key(&round, |span| span.round).map(|it| &self.spans[it]);
        span.map_or(0.0, |span| share * span.seconds * span.own_share)
    }

    /// The round's pieces, less the splits of a file that hold no group of rows.
    pub fn filled(&self, round: usize) -> Cow<'_, [&'a Attempt]> {
        let (all, has_rows) = (&self.completed[round], |it: &&Attempt| it.usage.records > 0);
        match self.counted_by(round) {
            Some(CountedBy::Unsplittable) if all.iter().any(has_rows) => {
                all.iter().copied().filter(has_rows).collect()
            }
            _ => all.into(),
        }
    }

    pub fn counted_by(&self, round: usize) -> Option<CountedBy> {
        self.run.rounds[round].plan.as_ref()?.counted_by
    }

    pub fn share_of_elapsed(&self, seconds: f64) -> f64 {
        share(seconds, self.active.seconds())
    }

    pub fn share_of_paid(&self, thread_seconds: f64) -> f64 {
        share(thread_seconds, self.run.summary.paid.seconds())
    }

    pub fn machine(&self, attempt: &Attempt) -> u32 {
        self.run.workers[attempt.worker as usize].machine
    }

    /// The median of each figure over the round's completed pieces.
    pub fn median_usage(&self, round: usize) -> Usage {
        let of = |figure: fn(&Usage) -> u64| {
            median(self.filled(round).iter().map(|attempt| figure(&attempt.usage)).collect())
        };
        Usage {
            bytes: Bytes(of(|usage| usage.bytes.0)),
            records: of(|usage| usage.records),
            peak_memory: Bytes(of(|usage| usage.peak_memory.0)),
            spill: Bytes(of(|usage| usage.spill.0)),
            untracked: Bytes(of(|usage| usage.untracked.0)),
        }
    }
}

/// A log that is cut off shows no trouble by that.
fn ran_its_course(run: &Run) -> bool {
    matches!(run.summary.outcome, Outcome::Finished | Outcome::CutOff)
}

/// Whoever waits for a notebook's cell does not wait through the hours between cells.
fn active_time(run: &Run) -> Time {
    let committed = |round: &RoundRecord| {
        Some(round.finished? + round.plan.as_ref().and_then(|plan| plan.commit).unwrap_or_default())
    };
    let mut stretches: Vec<_> =
        run.rounds.iter().filter_map(|it| Some((it.due?, committed(it)))).collect();
    order::sort_by_key(&mut stretches, |&(due, _)| due.0);
    let (mut active, mut busy_until) = (run.summary.elapsed.unwrap_or_default(), Time::ZERO);
    for (due, finished) in stretches {
        active -= Some(due - busy_until).filter(|&pause| pause > LONG_PAUSE).unwrap_or_default();
        busy_until = busy_until.max(finished.unwrap_or(Time::NEVER));
    }
    active
}

pub(super) fn is_memory_failure(attempt: &Attempt) -> bool {
    matches!(attempt.fate, Fate::Failed(Failure::Refused | Failure::Killed))
}

/// A failed fetch is not the piece's own doing.
fn is_counted_failure(attempt: &Attempt) -> bool {
    is_memory_failure(attempt) || attempt.fate == Fate::Failed(Failure::Fault)
}

/// The lower of two middles; 0 of nothing.
pub(super) fn median(mut values: Vec<u64>) -> u64 {
    match values.len() {
        0 => 0,
        len => *values.select_nth_unstable((len - 1) / 2).1,
    }
}

pub(super) fn median_time(times: impl Iterator<Item = Time>) -> Time {
    Time(median(times.map(|time| time.0).collect()))
}

/// How many times the median's volume a piece read, by bytes or records, where either is known.
pub(super) fn volume_ratio(piece: &Usage, median: &Usage) -> Option<f64> {
    let pairs = [(piece.bytes.0, median.bytes.0), (piece.records, median.records)];
    let known = pairs.into_iter().filter(|&(own, _)| own > 0);
    known.map(|(own, usual)| own as f64 / usual.max(1) as f64).reduce(f64::max)
}

fn spans(run: &Run, completed: &[Vec<&Attempt>]) -> Vec<Span> {
    let ends = |round: usize| run.rounds[round].started.zip(run.rounds[round].finished);
    let mut moments: Vec<Time> =
        (0..run.rounds.len()).filter_map(ends).flat_map(<[Time; 2]>::from).collect();
    moments.sort_unstable();
    let lives = run.workers.iter().filter(|life| life.ready < life.left);
    let ready = accumulate(&moments, lives.map(|life| (life.ready, life.left, life.threads)));
    let busy = accumulate(&moments, run.attempts.iter().map(|it| (it.start, it.end, it.threads())));
    let slacks = slacks(run);
    let scales = run.workers.iter().any(|life| life.origin == Origin::Autoscale);
    let most = f64::from(if scales { run.summary.peak_workers } else { 0 })
        * f64::from(run.summary.threads);
    let span = |round: usize| {
        let (started, finished) = ends(round).filter(|(started, finished)| started < finished)?;
        let [from, to] = [started, finished].map(|at| moments.partition_point(|&it| it < at));
        // Counted in places for this round's pieces, which may take several threads each.
        let width = f64::from(1 + run.rounds[round].further_threads);
        let (ready, busy) = ((ready[to] - ready[from]) / width, (busy[to] - busy[from]) / width);
        let own: f64 = completed[round].iter().map(|attempt| attempt.length().seconds()).sum();
        let seconds = (finished - started).seconds();
        (own > 0.0).then(|| Span {
            round,
            threads: (ready / seconds).max(1.0),
            free_threads: ((ready.max(most * seconds / width) - busy + own) / seconds).max(1.0),
            own_share: share(own, busy).min(1.0),
            seconds,
            slack: slacks[round],
        })
    };
    (0..run.rounds.len()).filter_map(span).collect()
}

/// The weighted seconds that these stretches have covered by each of the sorted moments.
fn accumulate(moments: &[Time], stretches: impl Iterator<Item = (Time, Time, u32)>) -> Vec<f64> {
    // From a stretch's start on it adds weight × (now − start); from its end on, takes the like away.
    let mut changes = vec![(0_i128, 0_i128); moments.len() + 1];
    let (mut place, mut around) = (0, Time::NEVER..=Time::ZERO);
    for (start, end, weight) in stretches {
        for (at, weight) in [(start, i128::from(weight)), (end, -i128::from(weight))] {
            // Attempts come roughly in order, so most lie between the same moments as the last.
            if !around.contains(&at) {
                place = moments.partition_point(|&moment| moment < at);
                around = moments[..place].last().map_or(Time::ZERO, |&it| it + Time(1))
                    ..=moments.get(place).copied().unwrap_or(Time::NEVER);
            }
            let (slope, offset) = &mut changes[place];
            *slope += weight;
            *offset += weight * i128::from(at.0);
        }
    }
    let (mut slope, mut offset) = (0, 0);
    let totals = moments.iter().zip(changes).map(|(moment, change)| {
        (slope, offset) = (slope + change.0, offset + change.1);
        (slope * i128::from(moment.0) - offset) as f64 / 1e6
    });
    totals.collect()
}

fn slacks(run: &Run) -> Vec<Time> {
    let finished = |round: usize| run.rounds[round].finished.unwrap_or_default();
    let last = (0..run.rounds.len()).map(finished).max().unwrap_or_default();
    let mut slacks: Vec<Time> = (0..run.rounds.len()).map(|round| last - finished(round)).collect();
    for (round, record) in run.rounds.iter().enumerate().rev() {
        let freed = record.follows.iter().map(|&earlier| finished(earlier)).max();
        for &earlier in &record.follows {
            let wait = freed.unwrap_or_default() - finished(earlier);
            slacks[earlier] = slacks[earlier].min(slacks[round] + wait);
        }
    }
    slacks
}

/// Sums the positive amounts and puts the largest first. None if there are none.
pub(super) fn worst_first<T>(items: impl Iterator<Item = (f64, T)>) -> Option<(f64, Vec<T>)> {
    let (amounts, mut items): (Vec<f64>, Vec<T>) = items.filter(|(it, _)| *it > 0.0).unzip();
    let worst = (0..amounts.len()).rev().max_by(|&a, &b| amounts[a].total_cmp(&amounts[b]))?;
    items.swap(0, worst);
    Some((amounts.iter().sum(), items))
}
