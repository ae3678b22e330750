//! Rounds with too few pieces to fill the threads, or so many that their fixed costs add up.

use super::{
    Evidence, Finding, FindingId, Subject, notes, share,
    survey::{Span, Survey, median_time, worst_first},
};
use crate::{
    run::Attempt,
    units::{Bytes, Time},
    wording::{self, plural},
};

/// A round keeps this many pieces for each thread, to even out their lengths.
const WAVES_WORTH_KEEPING: f64 = 2.0;
/// Pieces are too small when the fixed cost is at least this share of the median one's time.
const COSTLY_SHARE: f64 = 0.2;

/// A round with less than this share of the worst one's gain is not worth changing beside it.
const NEGLIGIBLE: f64 = 0.02;
/// Cutting work finer than this many seconds a piece is not worth a redistribution.
const SHORTEST_WORTH_CUTTING: f64 = 0.5;

/// The worst round comes first.
pub(super) fn subject(survey: &Survey, rounds: impl Iterator<Item = usize>) -> Subject {
    let rounds: Vec<_> = rounds.map(|round| survey.name(round)).collect();
    Subject { round: rounds.first().cloned(), rounds, ..Subject::default() }
}

/// "'scan' spills" or "'scan' and 2 other rounds spill".
pub(super) fn headline(
    survey: &Survey,
    worst: usize,
    rounds: usize,
    one_does: &str,
    many_do: &str,
) -> String {
    match rounds as u64 - 1 {
        0 => format!("{} {one_does}", survey.quoted(worst)),
        others => {
            format!("{} and {} {many_do}", survey.quoted(worst), plural(others, "other round"))
        }
    }
}

/// A logged round of one piece that read next to nothing was listing files or reading a footer.
fn is_an_errand(survey: &Survey, round: usize) -> bool {
    let record = &survey.run.rounds[round];
    let has_no_rows = survey.completed[round].iter().all(|attempt| attempt.usage.records <= 1);
    record.pieces == 1 && record.logged.is_some() && has_no_rows
}

/// Seconds of elapsed time at stake, and the rounds in which they are.
pub(super) fn stake_evidence(seconds: f64, rounds: usize) -> [Evidence; 2] {
    [
        Evidence::count("rounds", "Rounds like it", rounds as u64),
        Evidence::seconds("time_at_stake", "Elapsed time at stake in them", seconds),
    ]
}

pub(super) fn too_few(survey: &Survey) -> Option<Finding> {
    let gain = |span: &Span| {
        let pieces = &survey.completed[span.round];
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
    let gains: Vec<_> = survey.spans.iter().map(|span| (gain(span), span)).collect();
    let least = NEGLIGIBLE * gains.iter().map(|it| it.0).fold(0.0, f64::max);
    let (seconds, spans) = worst_first(gains.into_iter().filter(|it| it.0 >= least))?;
    let (round, threads) = (spans[0].round, spans[0].free_threads.round() as u64);
    let pieces = survey.completed[round].len() as u64;
    let title = headline(survey, round, spans.len(), "has too few pieces", "have too few pieces");
    let explanation = format!(
        "It runs {} of about {} where there is room for {}.",
        plural(pieces, "piece"),
        wording::duration(
            median_time(survey.completed[round].iter().map(|it| it.length())).seconds()
        ),
        wording::count(threads),
    );
    let mut evidence = vec![
        Evidence::count("pieces", "Pieces", pieces),
        Evidence::count("threads", "Threads free for it", threads),
    ];
    evidence.extend(stake_evidence(seconds, spans.len()));
    Some(Finding {
        subject: subject(survey, spans.iter().map(|span| span.round)),
        evidence,
        rules_out: notes(["too few workers or threads, since every piece already had one"]),
        leaves_open: notes(["whether its input and its operation can be divided further"]),
        ..Finding::new(
            FindingId::TooFewPieces,
            survey.share_of_elapsed(seconds),
            title,
            explanation,
        )
    })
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
        let length = median_time(pieces.iter().map(|attempt| attempt.length())).seconds();
        let surplus = pieces.len() as f64 - WAVES_WORTH_KEEPING * span.threads;
        let is_costly = share(cost.seconds(), length) >= COSTLY_SHARE;
        let gain = if is_costly { surplus * cost.seconds() / span.threads } else { 0.0 };
        (gain, cost.seconds(), length)
    };
    let (seconds, spans) = worst_first(survey.spans.iter().map(|span| (weigh(span).0, span)))?;
    let (round, (_, cost, length)) = (spans[0].round, weigh(spans[0]));
    let pieces = survey.completed[round].len() as u64;
    let title = headline(survey, round, spans.len(), "has too many pieces", "have too many pieces");
    let explanation = format!(
        "Each of its {} takes about {}, of which {} is the cost that any piece has.",
        plural(pieces, "piece"),
        wording::duration(length),
        wording::duration(cost),
    );
    let mut evidence = vec![
        Evidence::count("pieces", "Pieces", pieces),
        Evidence::count("threads", "Threads", spans[0].threads.round() as u64),
        Evidence::seconds("median_time", "Median piece", length),
        Evidence::seconds("piece_cost", "Fixed cost of a piece", cost),
    ];
    evidence.extend(stake_evidence(seconds, spans.len()));
    let stake = survey.share_of_elapsed(seconds);
    Some(Finding {
        subject: subject(survey, spans.iter().map(|span| span.round)),
        evidence,
        rules_out: notes([
            "the volume of data, since that cost is paid however little a piece holds",
        ]),
        leaves_open: notes(["whether larger pieces would still fit in memory"]),
        ..Finding::new(FindingId::TooManyPieces, stake, title, explanation)
    })
}
