//! A round that waits for a piece far longer than its others.

use super::{
    Cause, Facts, Finding, LEAST_STAKE, Subject, share,
    survey::{Span, Survey, median, median_time, volume_ratio, worst_first},
};
use crate::{
    run::{Attempt, Usage},
    scenario::CountedBy,
    units::{Bytes, Time},
};

/// A piece is long at this many times the median.
const LONG: f64 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LongPiece {
    /// The worst piece's seconds and usage, each beside its round's median.
    pub time: [f64; 2],
    pub usage: [Usage; 2],
    /// How many times the median its worker's other pieces took, if it ran any.
    pub worker_pace: Option<f64>,
    /// Whether the numbers show that its volume, or its worker, is not the cause.
    pub clears_volume: bool,
    pub clears_worker: bool,
    /// Elapsed seconds at stake.
    pub gain: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FewKeys {
    /// The worst round's pieces that have any rows, and the threads that were free for it.
    pub filled: u64,
    pub threads: u64,
    pub longest: f64,
    pub gain: f64,
}

/// Spill comes with a piece's own bytes. Other overhead, and rebuilding, is not its doing.
pub(super) fn own_time(attempt: &Attempt) -> Time {
    let overhead = if attempt.usage.spill > Bytes::ZERO { Time::ZERO } else { attempt.overhead };
    attempt.length() - overhead - attempt.rebuilding
}

struct Tail<'a> {
    span: &'a Span,
    last: &'a Attempt,
    usual: Time,
}

/// With the seconds that the job would gain if the long pieces' excess were spread evenly.
fn tail<'a>(survey: &Survey<'a>, span: &'a Span) -> Option<(f64, Tail<'a>)> {
    (survey.counted_by(span.round) != Some(CountedBy::Keys)).then_some(())?;
    let pieces = survey.filled(span.round);
    let usual = median_time(pieces.iter().map(|attempt| own_time(attempt)));
    let excess = |attempt: &Attempt| match own_time(attempt) {
        own if own >= usual.scaled(LONG) => own - usual,
        _ => Time::ZERO,
    };
    let last = *pieces.iter().max_by_key(|attempt| (attempt.end, own_time(attempt)))?;
    let even_end = pieces.iter().map(|attempt| attempt.end - excess(attempt)).max()?;
    // What a long piece did before the others ended had a thread of its own, and keeps it.
    let beyond = |it: &Attempt| excess(it).min(it.end - even_end);
    let spread: f64 = pieces.iter().map(|it| beyond(it).seconds() / span.threads).sum();
    Some((span.gain((last.end - even_end).seconds() - spread), Tail { span, last, usual }))
}

/// How many times their rounds' medians the other pieces on this one's worker took, typically.
fn worker_ratio(survey: &Survey, long: &Attempt) -> Option<f64> {
    let mut thousandths = Vec::new();
    for pieces in &survey.completed {
        let usual = median_time(pieces.iter().map(|attempt| own_time(attempt))).seconds();
        let others =
            pieces.iter().filter(|it| it.worker == long.worker && !std::ptr::eq(**it, long));
        thousandths.extend(others.map(|it| (share(own_time(it).seconds(), usual) * 1e3) as u64));
    }
    (!thousandths.is_empty()).then(|| median(thousandths) as f64 / 1e3)
}

pub(super) fn long_piece(survey: &Survey) -> Option<Finding> {
    let at_most = survey.longest.iter().map(|time| time.seconds()).sum();
    (survey.share_of_elapsed(at_most) >= LEAST_STAKE).then_some(())?;
    let (seconds, tails) = worst_first(survey.spans.iter().filter_map(|span| tail(survey, span)))?;
    // The evidence takes several passes over every piece.
    (survey.share_of_elapsed(seconds) >= LEAST_STAKE).then_some(())?;
    let Tail { span, last, usual } = tails[0];
    let (own, usual, median) =
        (own_time(last).seconds(), usual.seconds(), survey.median_usage(span.round));
    let (volume, worker) = (volume_ratio(&last.usage, &median), worker_ratio(survey, last));
    // Whatever accounts for half of the ratio, on a logarithmic scale, explains it.
    let explains =
        |ratio: Option<f64>| ratio.is_some_and(|it| it * it >= share(own, usual).max(LONG));
    let cause = match (explains(volume), explains(worker)) {
        (true, _) => Cause::Bytes,
        (_, true) => Cause::Worker,
        _ => Cause::Unknown,
    };
    let facts = Facts::LongPiece(LongPiece {
        time: [own, usual],
        usage: [last.usage, median],
        worker_pace: worker,
        clears_volume: volume.is_some() && !explains(volume),
        clears_worker: worker.is_some() && !explains(worker),
        gain: seconds,
    });
    let subject = Subject {
        piece: Some(last.piece),
        worker: Some(last.worker),
        machines: vec![survey.machine(last)],
        ..Subject::rounds(tails.iter().map(|tail| tail.span.round))
    };
    Some(Finding::new(facts, survey.share_of_elapsed(seconds)).because(cause).about(subject))
}

/// The share of the time that goes to waiting for long pieces on these machines.
pub(super) fn waiting_for(survey: &Survey, machines: &[u32]) -> f64 {
    let tails = survey.spans.iter().filter_map(|span| tail(survey, span));
    let theirs = tails.filter(|(_, tail)| machines.contains(&survey.machine(tail.last)));
    survey.share_of_elapsed(theirs.map(|it| it.0).sum())
}

pub(super) fn few_keys(survey: &Survey) -> Option<Finding> {
    let spans =
        survey.spans.iter().filter(|it| survey.counted_by(it.round) == Some(CountedBy::Keys));
    let (gain, spans) = worst_first(spans.map(|span| {
        let spread = survey.run.rounds[span.round].work.seconds() / span.free_threads;
        (span.gain(survey.longest[span.round].seconds() - spread), span)
    }))?;
    let (round, threads) = (spans[0].round, spans[0].free_threads.round() as u64);
    let filled =
        survey.completed[round].iter().filter(|it| it.usage.bytes > Bytes::ZERO).count() as u64;
    let facts =
        Facts::FewKeys(FewKeys { filled, threads, longest: survey.longest[round].seconds(), gain });
    let operator = survey.run.rounds[round].plan.as_ref()?.counting_operator();
    let subject = Subject::rounds(spans.iter().map(|span| span.round)).at(operator);
    Some(Finding::new(facts, survey.share_of_elapsed(gain)).because(Cause::FewKeys).about(subject))
}
