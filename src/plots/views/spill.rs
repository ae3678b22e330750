//! Spill and held bytes, round by round.

use super::{Window, coverage::Coverage, round_title};
use crate::{
    error::quoted,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Spot, Table, Tone, Unit},
    order,
    run::{RoundRecord, Run},
    wording::{bytes, duration},
};

const MOST_NAMED: usize = 6;
const LEAST_BAR_PIXELS: usize = 4;
const ON_DISK: Paint = Paint::OVERHEAD;

struct Row<'a> {
    place: usize,
    round: &'a RoundRecord,
    spill: f64,
    /// Bytes of pins in memory and on disk, as the round ends.
    held: [f64; 2],
    seconds: f64,
}

fn rows(run: &Run) -> Vec<Row<'_>> {
    let held = [false, true].map(|on_disk| {
        let mut changes = Vec::new();
        for holding in run.holdings.iter().filter(|holding| holding.on_disk == on_disk) {
            let bytes = holding.bytes.0 as f64;
            changes.extend([(holding.from, bytes), (holding.until, -bytes)]);
        }
        order::sort_by_key(&mut changes, |change| change.0.0);
        Coverage::of(changes)
    });
    let mut spills = vec![0.0; run.rounds.len()];
    for attempt in &run.attempts {
        spills[attempt.round as usize] += attempt.usage.spill.0 as f64;
    }
    let ran = run
        .rounds
        .iter()
        .zip(spills)
        .filter_map(|(round, spill)| Some((round, spill, round.started?)));
    let rows = ran.enumerate().map(|(place, (round, spill, start))| {
        let end = round.finished.unwrap_or(run.summary.end);
        // Just before the end, when what is released at the end is still there.
        let held = held.each_ref().map(|held| held.at(end.seconds() - 5e-7));
        Row { place, round, spill, held, seconds: (end - start).seconds() }
    });
    rows.collect()
}

pub(super) fn figure(run: &Run, window: Window) -> Figure {
    let rows = rows(run);
    // Where rounds outnumber the pixels, the one that spills most stands for its neighbours.
    let stride = (rows.len() * LEAST_BAR_PIXELS).div_ceil(window.pixels).max(1);
    let shown: Vec<&Row> = rows
        .chunks(stride)
        .filter_map(|rows| rows.iter().max_by(|a, b| a.spill.total_cmp(&b.spill)))
        .collect();
    let (x, first) = match rows.len() <= MOST_NAMED {
        true => {
            (Axis::categories("", rows.iter().map(|row| row.round.name.clone()).collect()), 0.0)
        }
        false => (Axis::linear("Round, in order", Unit::Count, 0.5, rows.len() as f64 + 0.5), 1.0),
    };
    let column = |row: &Row, half: f64| {
        let center = first + (row.place / stride * stride) as f64 + (stride - 1) as f64 / 2.0;
        [center - half * stride as f64, center + half * stride as f64]
    };
    let bars = |paint, extent: fn(&Row) -> [f64; 2]| {
        let area = |row: &&Row| {
            [column(row, 0.36)[0], column(row, 0.36)[1], extent(row)[0], extent(row)[1]]
        };
        Mark::Bars { areas: shown.iter().map(area).collect(), paint, apart: false }
    };
    let axis = |title, unit, value: fn(&Row) -> f64| {
        Axis::up_to(title, unit, rows.iter().map(value).fold(0.0, f64::max))
    };
    let held = vec![
        bars(Paint::USEFUL, |row| [0.0, row.held[0]]),
        bars(ON_DISK, |row| [row.held[0], row.held[0] + row.held[1]]),
    ];
    let panels = vec![
        Panel {
            y: axis("Spill to scratch disk", Unit::Bytes, |row| row.spill),
            height: 100.0,
            marks: vec![bars(Paint::REDONE, |row| [0.0, row.spill])],
        },
        Panel {
            y: axis("Pins held as the round ends", Unit::Bytes, |row| row.held[0] + row.held[1]),
            height: 100.0,
            marks: held,
        },
        Panel {
            y: axis("The round's time", Unit::Seconds, |row| row.seconds),
            height: 70.0,
            marks: vec![bars(Paint::solid(Tone::Muted), |row| [0.0, row.seconds])],
        },
    ];
    let mut spots = Vec::new();
    for (place, panel) in panels.iter().enumerate() {
        spots.extend(shown.iter().map(|row| {
            let ([left, right], held) = (column(row, 0.5), bytes(row.held[0] + row.held[1]));
            let text = format!(
                "{}\nSpill: {}\nHeld: {held}\nTime: {}",
                round_title(row.round),
                bytes(row.spill),
                duration(row.seconds)
            );
            Spot::over(place, [left, right, 0.0, panel.y.to], text)
        }));
    }
    let overflows = rows.iter().any(|row| row.held[1] > 0.0);
    Figure {
        title: "Spill and held bytes by round".into(),
        finding: finding(&rows).unwrap_or_default(),
        legend: if overflows {
            vec![Key::area("Held in memory", Paint::USEFUL), Key::area("Held on disk", ON_DISK)]
        } else {
            Vec::new()
        },
        x,
        panels,
        spots,
        table: table(&rows[..rows.len().min(window.rows)]),
        ..Figure::default()
    }
}

fn finding(rows: &[Row]) -> Option<String> {
    let worst = rows.iter().rev().max_by(|a, b| a.spill.total_cmp(&b.spill))?;
    let most_held = rows.iter().map(|row| row.held[0] + row.held[1]).fold(0.0, f64::max);
    let Some(first) = rows.iter().find(|row| row.spill > 0.0) else {
        return Some(format!("Nothing spills, and pins hold at most {}.", bytes(most_held)));
    };
    let peak = format!("{} in {}", bytes(worst.spill), quoted(&worst.round.name));
    let beside = if worst.held[0] > 0.0 {
        format!(", when pins hold {} of memory", bytes(worst.held[0]))
    } else {
        String::new()
    };
    Some(match first.place == worst.place {
        true => format!("Spill is greatest at {peak}{beside}."),
        false => format!(
            "Spill begins with {} in {} and reaches {peak}{beside}.",
            bytes(first.spill),
            quoted(&first.round.name)
        ),
    })
}

fn table(rows: &[Row]) -> Table {
    let mut table = Table::new(&[
        ("round", Unit::Number),
        ("spill", Unit::Bytes),
        ("held_in_memory", Unit::Bytes),
        ("held_on_disk", Unit::Bytes),
        ("time", Unit::Seconds),
    ]);
    for row in rows {
        table.rows.push(vec![
            row.round.name.as_str().into(),
            row.spill.into(),
            row.held[0].into(),
            row.held[1].into(),
            row.seconds.into(),
        ]);
    }
    table
}
