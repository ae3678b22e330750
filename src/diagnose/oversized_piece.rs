//! A piece that runs out of memory on every attempt.

use std::collections::BTreeMap;

use super::{
    Cause, Evidence, Finding, FindingId, Subject, notes,
    survey::{Survey, is_memory_failure, volume_ratio},
};
use crate::{
    order,
    run::{Attempt, Failure, Fate, Run, Usage},
    units::{Bytes, Time},
    wording::plural,
};

/// A piece that read this many times the median's volume had an outsized share. One that read
/// less than the inverse died before its figures could say.
const OUTSIZED: f64 = 2.0;
/// Attempts whose lengths differ by no more than this factor failed at the same point.
const SAME_POINT: f64 = 1.25;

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

    let title = format!("Piece {piece} of {} does not fit in memory", survey.quoted(round));
    let explanation = format!(
        "It ran out of memory on every attempt ({} on {}), while {} of its round finished. {}",
        plural(failures.len() as u64, "attempt"),
        plural(workers, "worker"),
        if finished == 0 { "no other piece".into() } else { plural(finished, "other piece") },
        oversized_account(cause),
    );
    let mut evidence = vec![
        Evidence::count("failures", "Attempts that ran out of memory", failures.len() as u64),
        Evidence::count("workers", "Workers it failed on", workers),
        Evidence::count("finished_pieces", "Pieces of the round that finished", finished),
    ];
    evidence.extend(Evidence::beside_median(&usage, &median));
    evidence.extend(
        run.memory_of(first.worker)
            .map(|it| Evidence::bytes("budget", "A worker's budget", it.budget)),
    );
    Some(Finding {
        cause: Some(cause),
        subject: Subject {
            round: Some(survey.name(round)),
            rounds: vec![survey.name(round)],
            piece: Some(piece),
            ..Subject::default()
        },
        evidence,
        rules_out: notes(ruled_out_for_oversized(run, failures, finished, workers)),
        leaves_open: notes([left_open_for_oversized(cause)]),
        ..Finding::new(FindingId::OversizedPiece, 1.0, title, explanation)
    })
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

pub(crate) fn oversized_account(cause: Cause) -> &'static str {
    match cause {
        Cause::OutsizedShare => "It was sent far more than its share of the data.",
        Cause::Indivisible => {
            "Its volume is ordinary, so it holds one indivisible thing that is larger than its room."
        }
        Cause::EveryPiece => "The others that were tried fail too: all the pieces are too large.",
        _ => "The numbers cannot tell an outsized share from one indivisible thing.",
    }
}

fn left_open_for_oversized(cause: Cause) -> &'static str {
    match cause {
        Cause::OutsizedShare => {
            "whether its share is one key, which more pieces cannot divide, or many keys"
        }
        Cause::Indivisible => "which group or record it is, and how much room it needs",
        Cause::EveryPiece => "whether smaller pieces would need less, or each has a fixed need",
        _ => "an outsized share or an indivisible thing: count the records of its largest key",
    }
}

fn ruled_out_for_oversized(
    run: &Run,
    failures: &[&Attempt],
    finished: u64,
    workers: u64,
) -> Vec<&'static str> {
    let lengths = || failures.iter().map(|attempt| attempt.length());
    let (shortest, longest) = (lengths().min().unwrap_or_default(), lengths().max());
    let same_point = failures.len() > 1 && longest <= Some(shortest.scaled(SAME_POINT));
    let idle = failures.last().is_some_and(|last| has_idle_thread(run, last.start));
    let machines = distinct(failures.iter().map(|it| run.workers[it.worker as usize].machine));
    let observations = [
        (finished > 0, "the job's logic, since other pieces finished"),
        (machines > 1, "a bad machine, since it failed on different machines"),
        (workers > 1, "a passing fault, since it failed on different workers"),
        (idle, "too few workers, since threads stood idle and idle workers lend no memory"),
        (same_point, "a race, since it failed at the same point each time"),
    ];
    observations.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect()
}

fn has_idle_thread(run: &Run, at: Time) -> bool {
    let ready = run.workers.iter().filter(|life| life.ready <= at && at < life.left);
    let running = run.attempts.iter().filter(|attempt| attempt.start <= at && at < attempt.end);
    (running.count() as u64) < ready.map(|life| u64::from(life.threads)).sum()
}
