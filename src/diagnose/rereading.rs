//! The same stored input, read by several rounds. A log names no files, so it is known by its shape.

use std::collections::BTreeMap;

use super::{
    Facts, Finding, Subject, share,
    survey::{Survey, worst_first},
};
use crate::{order, units::Bytes};

/// Two readings of one split differ by no more than this share, through buffering.
const BUFFERING: f64 = 0.01;
/// They are of one input if this share of their pieces agree, since a few may have been retried.
const AGREEING: f64 = 0.95;
/// A smaller input is read again sooner than it is cached.
const LEAST_INPUT: Bytes = Bytes::mebibytes(16);
/// A round is compared with only so many of the inputs before it that have as many pieces.
const MOST_COMPARED: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RepeatedRead {
    /// The costliest input's size, and how many more are read again.
    pub size: Bytes,
    pub other_inputs: u64,
    /// Its readers' share of all work, and the most that one reading can take.
    pub share: f64,
    pub once: f64,
    /// The most that all repeats can take.
    pub rereading: f64,
}

/// Bytes and records, by piece.
type Shape = Vec<[u64; 2]>;

fn shape(survey: &Survey, round: usize) -> Shape {
    let mut pieces = survey.completed[round].clone();
    order::sort_by_key(&mut pieces, |attempt| attempt.piece.into());
    pieces.iter().map(|attempt| [attempt.usage.bytes.0, attempt.usage.records]).collect()
}

/// Splits of any large file are alike in bytes, so it is their records that tell files apart.
fn is_same(a: &Shape, b: &Shape) -> bool {
    let agree = |(a, b): &(&[u64; 2], &[u64; 2])| {
        a[0].abs_diff(b[0]) as f64 <= BUFFERING * a[0] as f64 && a[1].abs_diff(b[1]) <= 1
    };
    a.iter().zip(b).filter(agree).count() as f64 >= AGREEING * a.len() as f64
}

/// The rounds that read each input.
fn readers(survey: &Survey) -> impl Iterator<Item = Vec<usize>> {
    let mut by_count = BTreeMap::<usize, Vec<(Shape, Vec<usize>)>>::new();
    for (round, record) in survey.run.rounds.iter().enumerate() {
        if !record.logged.is_some_and(|it| it.reads_files && it.input >= LEAST_INPUT) {
            continue;
        }
        let shape = shape(survey, round);
        let inputs = by_count.entry(shape.len()).or_default();
        match inputs.iter_mut().rev().take(MOST_COMPARED).find(|it| is_same(&it.0, &shape)) {
            Some((_, rounds)) => rounds.push(round),
            None => inputs.push((shape, vec![round])),
        }
    }
    by_count.into_values().flatten().map(|(_, rounds)| rounds)
}

pub(super) fn repeated_read(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let work = |round: &usize| run.rounds[*round].work.seconds();
    // Reading takes no longer than the quickest of the rounds that do it.
    let once = |rounds: &[usize]| rounds.iter().map(work).fold(f64::INFINITY, f64::min);
    let repeats = readers(survey).map(|rounds| (once(&rounds) * (rounds.len() - 1) as f64, rounds));
    let (seconds, inputs) = worst_first(repeats)?;
    let (rounds, size) = (&inputs[0], run.rounds[inputs[0][0]].logged?.input);
    let share = share(rounds.iter().map(work).sum(), run.summary.ledger.busy().seconds());
    let facts = Facts::RepeatedRead(RepeatedRead {
        size,
        other_inputs: inputs.len() as u64 - 1,
        share,
        once: once(rounds),
        rereading: seconds,
    });
    Some(Finding::new(facts, survey.share_of_paid(seconds)).about(Subject::rounds(rounds.clone())))
}
