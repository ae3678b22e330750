//! Rounds with too few pieces to fill the threads, or so many that their fixed costs add up.

use super::{
    Cause, Facts, Finding, Subject, share,
    survey::{NEGLIGIBLE, Span, Survey, median_time, worst_first},
};
use crate::{
    order,
    run::Attempt,
    scenario::CountedBy,
    units::{Bytes, Time},
};

/// A round keeps this many pieces for each thread, to even out their lengths.
const WAVES_WORTH_KEEPING: f64 = 2.0;
/// Pieces are too small when the fixed cost is at least this share of the median one's time.
const COSTLY_SHARE: f64 = 0.2;

/// Cutting work finer than this many seconds a piece is not worth a redistribution.
const SHORTEST_WORTH_CUTTING: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TooFewPieces {
    /// The worst round's, with the threads that were free for it and its median piece's seconds.
    pub pieces: u64,
    pub threads: u64,
    pub time: f64,
    /// Elapsed seconds at stake.
    pub gain: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TooManyPieces {
    /// The worst round's, with its median piece's seconds and the fixed cost among them.
    pub pieces: u64,
    pub threads: u64,
    pub time: f64,
    pub fixed_cost: f64,
    /// Elapsed seconds at stake.
    pub gain: f64,
}

/// A logged round of one piece that read next to nothing was listing files or reading a footer.
fn is_an_errand(survey: &Survey, round: usize) -> bool {
    let record = &survey.run.rounds[round];
    let has_no_rows = survey.completed[round].iter().all(|attempt| attempt.usage.records <= 1);
    record.pieces == 1 && record.logged.is_some() && has_no_rows
}

/// One finding for each thing that kept counts low, since each has a cure of its own.
pub(super) fn too_few(survey: &Survey) -> Vec<Finding> {
    let causes = order::set_of(survey.spans.iter().map(|span| survey.counted_by(span.round)));
    causes.into_iter().filter_map(|counted_by| too_few_by(survey, counted_by)).collect()
}

fn too_few_by(survey: &Survey, counted_by: Option<CountedBy>) -> Option<Finding> {
    let cause = match counted_by {
        Some(CountedBy::Keys) => return None,
        Some(CountedBy::Unsplittable) => Some(Cause::Unsplittable),
        Some(CountedBy::Coalesce) => Some(Cause::Coalesce),
        Some(CountedBy::Repartition) => Some(Cause::Repartition),
        Some(CountedBy::Window) => Some(Cause::Window),
        Some(CountedBy::Jdbc) => Some(Cause::Jdbc),
        Some(CountedBy::Adaptive) => Some(Cause::Adaptive),
        Some(CountedBy::Setting | CountedBy::Checkpoint) => Some(Cause::Setting),
        None => None,
    };
    let gain = |span: &Span| {
        let pieces = survey.filled(span.round);
        let count = pieces.len() as f64;
        if count >= span.free_threads.round() || is_an_errand(survey, span.round) {
            return 0.0;
        }
        // The median, so that one long piece is left to its own finding.
        let work = median_time(pieces.iter().map(|it| it.length() - it.overhead)).seconds();
        span.shared_gain(
            work - (work * count / span.free_threads.round()).max(SHORTEST_WORTH_CUTTING),
        )
    };
    let spans = survey.spans.iter().filter(|span| survey.counted_by(span.round) == counted_by);
    let gains: Vec<_> = spans.map(|span| (gain(span), span)).collect();
    let least = NEGLIGIBLE * gains.iter().map(|it| it.0).fold(0.0, f64::max);
    let (seconds, spans) = worst_first(gains.into_iter().filter(|it| it.0 >= least))?;
    let (round, threads) = (spans[0].round, spans[0].free_threads.round() as u64);
    let pieces = survey.filled(round).len() as u64;
    let time = median_time(survey.filled(round).iter().map(|it| it.length())).seconds();
    let facts = Facts::TooFewPieces(TooFewPieces { pieces, threads, time, gain: seconds });
    let operator = survey.run.rounds[round].plan.as_ref().and_then(|plan| plan.counting_operator());
    let subject = Subject::rounds(spans.iter().map(|span| span.round)).at(operator);
    Some(Finding { cause, ..Finding::new(facts, survey.share_of_elapsed(seconds)).about(subject) })
}

/// The overhead of a typical piece that did not spill. Warm-up falls on too few to move it.
fn fixed_cost<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Time {
    median_time(attempts.filter(|it| it.usage.spill == Bytes::ZERO).map(|attempt| attempt.overhead))
}

pub(super) fn too_many(survey: &Survey) -> Option<Finding> {
    (survey.run.summary.ledger.overhead.0 > 0).then_some(())?;
    // Pins bring pauses and remote reads, which are overhead too but no fixed cost.
    let before_pins = survey.run.holdings.iter().map(|holding| holding.from).min().map(|first| {
        fixed_cost(survey.completed.iter().flatten().copied().filter(|it| it.start < first))
    });
    let weigh = |span: &'_ Span| {
        let pieces = &survey.completed[span.round];
        let cost = fixed_cost(pieces.iter().copied()).min(before_pins.unwrap_or(Time::NEVER));
        let length = median_time(pieces.iter().map(|attempt| attempt.length()));
        // A log hides some of it inside the run time, as when a task is handed to Python.
        let cost = cost.max(survey.run.rounds[span.round].piece_cost.min(length));
        let length = length.seconds();
        let surplus = pieces.len() as f64 - WAVES_WORTH_KEEPING * span.threads;
        let is_costly = share(cost.seconds(), length) >= COSTLY_SHARE;
        let gain = if is_costly { surplus * cost.seconds() / span.threads } else { 0.0 };
        (gain, cost.seconds(), length)
    };
    let (seconds, spans) = worst_first(survey.spans.iter().map(|span| (weigh(span).0, span)))?;
    let (round, (_, cost, length)) = (spans[0].round, weigh(spans[0]));
    let pieces = survey.completed[round].len() as u64;
    let threads = spans[0].threads.round() as u64;
    let facts = Facts::TooManyPieces(TooManyPieces {
        pieces,
        threads,
        time: length,
        fixed_cost: cost,
        gain: seconds,
    });
    let subject = Subject::rounds(spans.iter().map(|span| span.round));
    Some(Finding::new(facts, survey.share_of_elapsed(seconds)).about(subject))
}
