//! The failing piece beside the median piece of its round.

use std::collections::BTreeMap;

use super::Scene;
use crate::{
    diagnose::{FindingId, findings},
    dialect::Dialect,
    error::quoted,
    figure::{Anchor, Axis, Figure, Key, Listing, Mark, Paint, Panel, Spot, Tone, Unit},
    order,
    run::{Attempt, Failure, Fate, Run, Usage},
    wording::{self, plural},
};

/// Its column, its name, its unit and its value.
type Metric = (&'static str, &'static str, Unit, fn(&Usage) -> u64);

const METRICS: [Metric; 4] = [
    ("records", "Records", Unit::Count, |usage| usage.records),
    ("bytes_read", "Bytes read", Unit::Bytes, |usage| usage.bytes.0),
    ("peak_memory", "Peak memory", Unit::Bytes, |usage| usage.peak_memory.0),
    ("spill", "Spill", Unit::Bytes, |usage| usage.spill.0),
];
const MEDIAN: Paint = Paint::solid(Tone::PrimaryLight);

fn own_failures(run: &Run) -> impl Iterator<Item = &Attempt> {
    run.attempts.iter().filter(|it| matches!(it.fate, Fate::Failed(how) if how != Failure::Fetch))
}

pub(in crate::plots) fn has_data(run: &Run) -> bool {
    own_failures(run).next().is_some()
}

/// The failed attempts of the piece that failed most.
fn failing_piece(run: &Run) -> Vec<&Attempt> {
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    own_failures(run).for_each(|it| pieces.entry((it.round, it.piece)).or_default().push(it));
    pieces.into_values().max_by_key(|it| (it.len(), it[0].usage.peak_memory)).unwrap_or_default()
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let (run, piece, failures) = (scene.run, scene.dialect.piece, failing_piece(scene.run));
    let title = format!("The failing {piece} beside the median {piece}");
    let Some(&last) = failures.last() else {
        return Figure { title, finding: format!("No {piece} fails."), ..Figure::default() };
    };
    let done = run.attempts.iter().filter(|it| it.round == last.round && it.fate == Fate::Useful);
    let (own, peers): (Vec<&Attempt>, _) = done.partition(|it| it.piece == last.piece);
    let pairs = METRICS.map(|(.., value)| {
        let mut values: Vec<u64> = peers.iter().map(|attempt| value(&attempt.usage)).collect();
        values.sort_unstable();
        let failing = failures.iter().map(|attempt| value(&attempt.usage)).max();
        [failing, values.get(values.len() / 2).copied()].map(|value| value.unwrap_or(0) as f64)
    });
    let multiple = |[failing, median]: [f64; 2]| (median > 0.0).then(|| failing / median);
    let longest = pairs.into_iter().filter_map(multiple).fold(1.0, f64::max);

    let (mut marks, mut spots) = (Vec::new(), Vec::new());
    let mut list = Listing::of(&[("failing", 0), ("median", 1)], scene.dialect);
    list.add("piece", Unit::Number, |side| side.0).headed("{piece}");
    for (row, ((column, name, unit, _), pair)) in METRICS.into_iter().zip(pairs).enumerate() {
        let (row, known) = (row as f64, pair.map(|value| (pair != [0.0; 2]).then_some(value)));
        list.add(column, unit, |side| known[side.1]);
        let [failing, median] =
            known.map(|value| value.map_or("none known".into(), |it| unit.say(it)));
        let heading = multiple(pair)
            .map_or(name.into(), |it| format!("{name}: {} the median", Unit::Times.say(it)));
        marks.push(Mark::label([0.0, row + 0.14], Tone::Ink, Anchor::Start, heading));
        // Any amount is endlessly more than none, and fills the row.
        let length = multiple(pair).unwrap_or(if pair[0] > 0.0 { longest } else { 0.0 });
        let bars =
            [(0.3, length, &failing, Paint::FAILED), (0.58, pair[1].min(1.0), &median, MEDIAN)];
        for (top, length, amount, paint) in bars {
            marks.push(Mark::bar([0.0, length, row + top, row + top + 0.24], paint));
            marks.push(Mark::label([length, row + top + 0.12], Tone::Muted, Anchor::After, amount));
        }
        let text = format!("{name}\nFailing {piece}: {failing}\nMedian {piece}: {median}");
        spots.push(Spot::over(0, [0.0, longest, row, row + 1.0], text));
    }
    let ruled_out = ruled_out(scene, &failures, peers.len(), !own.is_empty());
    Figure {
        title,
        finding: format!("{ruled_out} {}", left_open(scene.dialect, run, last)),
        legend: vec![
            Key::area(format!("{piece:#} {}", last.piece), Paint::FAILED),
            Key::area(format!("Median {piece}"), MEDIAN),
        ],
        x: Axis::linear(
            format!("Multiple of the median {piece}"),
            Unit::Times,
            0.0,
            longest * 1.35,
        ),
        panels: vec![Panel::of_rows("", METRICS.len(), 56.0, marks)],
        spots,
        table: list.table,
        ..Figure::default()
    }
}

fn ruled_out(
    Scene { run, dialect, .. }: &Scene,
    failures: &[&Attempt],
    finished: usize,
    succeeds: bool,
) -> String {
    let machines =
        order::set_of(failures.iter().map(|it| run.workers[it.worker as usize].machine)).len();
    let causes = [
        (finished > 0, "the logic"),
        (failures.len() > 1, "a passing fault"),
        (machines > 1, "a bad machine"),
    ];
    let causes: Vec<String> = causes.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect();
    let conclusion = match &causes[..] {
        _ if succeeds => ", and then succeeds".into(),
        [] => String::new(),
        causes => format!(", which rules out {}", wording::list(causes)),
    };
    format!(
        "{:#} {} of {} fails {} on {} while {} finish{}{conclusion}.",
        dialect.piece,
        failures[0].piece,
        quoted(&run.rounds[failures[0].round as usize].name),
        plural(failures.len() as u64, "time"),
        plural(machines as u64, "machine"),
        plural(finished as u64, "other"),
        if finished == 1 { "es" } else { "" },
    )
}

/// The finding's own words, so that the two never disagree.
fn left_open(dialect: Dialect, run: &Run, last: &Attempt) -> String {
    if last.fate == Fate::Failed(Failure::Fault) {
        return "It did not run out of memory.".into();
    }
    let oversized = findings(run).into_iter().find(|it| it.id() == FindingId::OversizedPiece);
    oversized.map_or("It ran out of memory.".into(), |it| dialect.oversize(it.cause).0)
}
