//! A round that waits for a piece far longer than its others.

use super::{
    Cause, Evidence, Finding, FindingId, LEAST_STAKE, Subject, notes,
    piece_count::{headline, stake_evidence, subject},
    share,
    survey::{Span, Survey, median, median_time, volume_ratio, worst_first},
};
use crate::{
    run::Attempt,
    units::{Bytes, Time},
    wording,
};

/// A piece is long at this many times the median.
const LONG: f64 = 2.0;

/// Spill comes with a piece's own bytes. Other overhead, and rebuilding, is not its doing.
fn own_time(attempt: &Attempt) -> Time {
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
    let pieces = &survey.completed[span.round];
    let usual = median_time(pieces.iter().map(|attempt| own_time(attempt)));
    let excess = |attempt: &Attempt| match own_time(attempt) {
        own if own >= usual.scaled(LONG) => own - usual,
        _ => Time::ZERO,
    };
    let last = *pieces.iter().max_by_key(|attempt| (attempt.end, own_time(attempt)))?;
    let even_end = pieces.iter().map(|attempt| attempt.end - excess(attempt)).max()?;
    let spread: f64 = pieces.iter().map(|it| excess(it).seconds() / span.threads).sum();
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
    let (cause, account, leaves_open) = if explains(volume) {
        (Cause::Bytes, "Its time follows its bytes.", "whether its share is one key or many")
    } else if explains(worker) {
        (
            Cause::Worker,
            "Its time follows its worker, whose other pieces are slow too.",
            "what slows that worker",
        )
    } else if volume.is_some() {
        (
            Cause::Unknown,
            "It read no more than they did.",
            "costly records, or a passing slowness of its worker",
        )
    } else {
        (
            Cause::Unknown,
            "The numbers do not say what it read.",
            "an outsized share, costly records or a passing slowness",
        )
    };

    let one_does = format!("waits for piece {}", last.piece);
    let title = headline(survey, span.round, tails.len(), &one_does, "wait for long pieces");
    let (own_text, usual_text) = (wording::duration(own), wording::duration(usual));
    let explanation = format!(
        "Piece {} took {own_text} where most took about {usual_text}. {account}",
        last.piece
    );
    let mut evidence = vec![
        Evidence::seconds("time", "Its time", own),
        Evidence::seconds("median_time", "Median piece", usual),
    ];
    evidence.extend(Evidence::beside_median(&last.usage, &median));
    let pace = |ratio| {
        Evidence::share("worker_pace", "Its worker's other pieces, against the median", ratio)
    };
    evidence.extend(worker.map(pace));
    evidence.extend(stake_evidence(seconds, tails.len()));
    let observations = [
        (true, "too few workers, since a running piece is never split"),
        (volume.is_some() && !explains(volume), "an outsized share of the data"),
        (
            worker.is_some() && !explains(worker),
            "a slow worker, since its other pieces were not slow",
        ),
    ];
    let machine = survey.machine(last);
    Some(Finding {
        cause: Some(cause),
        subject: Subject {
            piece: Some(last.piece),
            worker: Some(last.worker),
            machine: Some(machine),
            machines: vec![machine],
            ..subject(survey, tails.iter().map(|tail| tail.span.round))
        },
        evidence,
        rules_out: notes(observations.iter().filter_map(|&(holds, text)| holds.then_some(text))),
        leaves_open: notes([leaves_open]),
        ..Finding::new(FindingId::LongPiece, survey.share_of_elapsed(seconds), title, explanation)
    })
}
