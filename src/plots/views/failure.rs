//! The failing piece beside the median piece of its round.

use std::collections::BTreeMap;

use crate::{
    diagnose::{FindingId, findings, oversized_account},
    error::quoted,
    figure::{Anchor, Axis, Figure, Key, Mark, Paint, Panel, Spot, Table, Tone, Unit},
    order,
    run::{Attempt, Failure, Fate, Run, Usage},
    wording::{self, plural},
};

type Metric = (&'static str, Unit, fn(&Usage) -> u64);

const METRICS: [Metric; 4] = [
    ("records", Unit::Count, |usage| usage.records),
    ("bytes_read", Unit::Bytes, |usage| usage.bytes.0),
    ("peak_memory", Unit::Bytes, |usage| usage.peak_memory.0),
    ("spill", Unit::Bytes, |usage| usage.spill.0),
];
const MEDIAN: Paint = Paint::solid(Tone::PrimaryLight);

/// The failed attempts of the piece that failed most.
fn failing_piece(run: &Run) -> Vec<&Attempt> {
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for attempt in &run.attempts {
        if matches!(attempt.fate, Fate::Failed(failure) if failure != Failure::Fetch) {
            pieces.entry((attempt.round, attempt.piece)).or_default().push(attempt);
        }
    }
    pieces
        .into_values()
        .max_by_key(|attempts| (attempts.len(), attempts[0].usage.peak_memory))
        .unwrap_or_default()
}

pub(super) fn figure(run: &Run) -> Figure {
    let title = "The failing piece beside the median piece".into();
    let failures = failing_piece(run);
    let Some(&last) = failures.last() else {
        return Figure { title, finding: "No piece fails.".into(), ..Figure::default() };
    };
    let is_peer = |attempt: &&Attempt| {
        attempt.round == last.round && attempt.piece != last.piece && attempt.fate == Fate::Useful
    };
    let peers: Vec<_> = run.attempts.iter().filter(is_peer).collect();
    let pairs = METRICS.map(|(_, _, value)| {
        let mut values: Vec<u64> = peers.iter().map(|attempt| value(&attempt.usage)).collect();
        values.sort_unstable();
        let failing = failures.iter().map(|attempt| value(&attempt.usage)).max();
        [failing, values.get(values.len() / 2).copied()].map(|value| value.unwrap_or(0) as f64)
    });
    let multiples = pairs.map(|[failing, median]| (median > 0.0).then(|| failing / median));
    let longest = multiples.into_iter().flatten().fold(1.0, f64::max);

    let is_known = |pair: [f64; 2]| pair != [0.0; 2];

    let mut table = Table::new(&[("piece", Unit::Number)]);
    table.columns.extend(Table::new(&METRICS.map(|metric| (metric.0, metric.1))).columns);
    for (side, name) in ["failing", "median"].into_iter().enumerate() {
        let cells = pairs.map(|pair| is_known(pair).then_some(pair[side]).into());
        table.rows.push(std::iter::once(name.into()).chain(cells).collect());
    }
    let (mut marks, mut spots) = (Vec::new(), Vec::new());
    for (place, ((_, unit, _), [failing, median])) in METRICS.into_iter().zip(pairs).enumerate() {
        let (row, name, multiple) =
            (place as f64, table.columns[place + 1].heading.clone(), multiples[place]);
        let say =
            |value| if is_known([failing, median]) { unit.say(value) } else { "none known".into() };
        let heading = multiple.map_or(name.clone(), |multiple| {
            format!("{name}: {} the median", Unit::Times.say(multiple))
        });
        marks.push(Mark::label([0.0, row + 0.14], Tone::Ink, Anchor::Start, &heading));
        // Any amount is endlessly more than none, and fills the row.
        let length = multiple.unwrap_or(if failing > 0.0 { longest } else { 0.0 });
        for (top, length, value, paint) in
            [(0.3, length, failing, Paint::FAILED), (0.58, median.min(1.0), median, MEDIAN)]
        {
            marks.push(Mark::bar([0.0, length, row + top, row + top + 0.24], paint));
            marks.push(Mark::label(
                [length, row + top + 0.12],
                Tone::Muted,
                Anchor::After,
                &say(value),
            ));
        }
        let text =
            format!("{name}\nFailing piece: {}\nMedian piece: {}", say(failing), say(median));
        spots.push(Spot::over(0, [0.0, longest, row, row + 1.0], text));
    }
    Figure {
        title,
        finding: format!("{} {}", ruled_out(run, &failures, peers.len()), left_open(run, last)),
        legend: vec![
            Key::area(format!("Piece {}", last.piece), Paint::FAILED),
            Key::area("Median piece", MEDIAN),
        ],
        x: Axis::linear("Multiple of the median piece", Unit::Times, 0.0, longest * 1.35),
        panels: vec![Panel {
            y: Axis::rows("", METRICS.len()),
            height: 56.0 * METRICS.len() as f64,
            marks,
        }],
        spots,
        table,
        ..Figure::default()
    }
}

fn ruled_out(run: &Run, failures: &[&Attempt], finished: usize) -> String {
    let machine =
        |attempt: &&Attempt| run.workers.get(attempt.worker as usize).map(|worker| worker.machine);
    let machines = order::set_of(failures.iter().filter_map(machine)).len();
    let causes = [
        (finished > 0, "the logic"),
        (failures.len() > 1, "a passing fault"),
        (machines > 1, "a bad machine"),
    ];
    let causes: Vec<String> =
        causes.into_iter().filter(|cause| cause.0).map(|cause| cause.1.into()).collect();
    let succeeds = run.attempts.iter().any(|attempt| {
        (attempt.round, attempt.piece, attempt.fate)
            == (failures[0].round, failures[0].piece, Fate::Useful)
    });
    let conclusion = match (succeeds, causes.is_empty()) {
        (true, _) => ", and then succeeds".into(),
        (false, true) => String::new(),
        (false, false) => format!(", which rules out {}", wording::list(&causes)),
    };
    format!(
        "Piece {} of {} fails {} on {} while {} finish{}{conclusion}.",
        failures[0].piece,
        quoted(&run.rounds[failures[0].round as usize].name),
        plural(failures.len() as u64, "time"),
        plural(machines as u64, "machine"),
        plural(finished as u64, "other"),
        if finished == 1 { "es" } else { "" },
    )
}

/// The finding's own words, so that the two never disagree.
fn left_open(run: &Run, last: &Attempt) -> &'static str {
    if last.fate == Fate::Failed(Failure::Fault) {
        return "It did not run out of memory.";
    }
    let oversized = findings(run).into_iter().find(|it| it.id == FindingId::OversizedPiece);
    oversized.and_then(|finding| finding.cause).map_or("It ran out of memory.", oversized_account)
}
