//! A piece that runs out of memory on every attempt.

use std::collections::BTreeMap;

use super::{
    Cause, Facts, Finding, Subject,
    survey::{Survey, is_memory_failure, volume_ratio},
};
use crate::{
    order,
    run::{Attempt, Failure, Fate, Run, Usage},
    units::{Bytes, Time},
};

/// A piece that read this many times the median's volume had an outsized share. One that read
/// less than the inverse died before its figures could say.
const OUTSIZED: f64 = 2.0;
/// Attempts whose lengths differ by no more than this factor failed at the same point.
const SAME_POINT: f64 = 1.25;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OversizedPiece {
    /// Its attempts that ran out of memory, and the workers and machines that they ran on.
    pub failures: u64,
    pub workers: u64,
    pub machines: u64,
    /// The other pieces of its round that did.
    pub finished: u64,
    /// Its own, beside its round's median.
    pub usage: [Usage; 2],
    pub budget: Option<Bytes>,
    pub had_idle_threads: bool,
    pub fails_at_one_point: bool,
}

fn distinct(numbers: impl Iterator<Item = u32>) -> u64 {
    order::set_of(numbers).len() as u64
}

/// By round and piece: the failures of each piece that failed for memory and never completed.
fn unfinished_for_memory(run: &Run) -> BTreeMap<(u32, u32), Vec<&Attempt>> {
    // A kill on a worker whose pins had copies outside the books is theirs, not the piece's.
    let copies = run.holdings.iter().filter(|holding| holding.untracked > Bytes::ZERO);
    let crowded = order::set_of(copies.map(|holding| holding.worker));
    let is_own = |attempt: &&Attempt| match attempt.fate {
        Fate::Failed(Failure::Killed) => !crowded.contains(&attempt.worker),
        _ => is_memory_failure(attempt),
    };
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for attempt in run.attempts.iter().filter(is_own) {
        pieces.entry((attempt.round, attempt.piece)).or_default().push(attempt);
    }
    for attempt in run.attempts.iter().filter(|attempt| attempt.fate == Fate::Useful) {
        pieces.remove(&(attempt.round, attempt.piece));
    }
    pieces
}

pub(super) fn oversized_piece(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let last = survey.last_failure().filter(|_| !survey.finished() && survey.may_lack_memory())?;
    let pieces = unfinished_for_memory(run);
    let failures =
        pieces.values().rev().max_by_key(|it| (it.len(), it.last().map(|last| last.end)))?;
    // One failure says little, unless it was the one that ended the job.
    let first = *failures.first().filter(|first| failures.len() > 1 || first.end == last.end)?;
    let (round, piece) = (first.round as usize, first.piece);
    let usage = failures.iter().map(|it| it.usage).max_by_key(|it| (it.bytes, it.records))?;
    let (median, finished) = (survey.median_usage(round), survey.completed[round].len() as u64);
    let failing = pieces.keys().filter(|(other, _)| *other == first.round).count() as u64;
    let workers = distinct(failures.iter().map(|attempt| attempt.worker));
    let cause = oversized_cause(&usage, &median, finished, failing);

    let lengths = || failures.iter().map(|attempt| attempt.length());
    let facts = Facts::OversizedPiece(OversizedPiece {
        failures: failures.len() as u64,
        workers,
        machines: distinct(failures.iter().map(|attempt| survey.machine(attempt))),
        finished,
        usage: [usage, median],
        budget: run.memory_of(first.worker).map(|it| it.budget),
        had_idle_threads: has_idle_thread(run, failures.last()?.start),
        fails_at_one_point: failures.len() > 1
            && lengths().max()? <= lengths().min()?.scaled(SAME_POINT),
    });
    let subject = Subject { piece: Some(piece), ..Subject::rounds([round]) };
    Some(Finding::new(facts, 1.0).because(cause).about(subject))
}

fn oversized_cause(usage: &Usage, median: &Usage, finished: u64, failing: u64) -> Cause {
    // Where the median piece nearly fills its room, a little more volume is enough to overflow it.
    let could_be_volume = |ratio| {
        usage.peak_memory > Bytes::ZERO && median.peak_memory.scaled(ratio) > usage.peak_memory
    };
    match volume_ratio(usage, median) {
        _ if finished == 0 && failing > 1 => Cause::EveryPiece,
        _ if finished == 0 => Cause::Unknown,
        Some(ratio) if ratio >= OUTSIZED => Cause::OutsizedShare,
        Some(ratio) if ratio >= 1.0 / OUTSIZED && !could_be_volume(ratio) => Cause::Indivisible,
        _ => Cause::Unknown,
    }
}

fn has_idle_thread(run: &Run, at: Time) -> bool {
    let ready = run.workers.iter().filter(|life| life.ready <= at && at < life.left);
    let running = run.attempts.iter().filter(|attempt| attempt.start <= at && at < attempt.end);
    (running.count() as u64) < ready.map(|life| u64::from(life.threads)).sum()
}
