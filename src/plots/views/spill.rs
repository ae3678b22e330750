//! Spill and held bytes, round by round.

use super::{Scene, coverage::Coverage, round_span, round_title};
use crate::{
    dialect::Dialect,
    error::quoted,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Spot, Tone, Unit, most},
    run::{RoundRecord, Run},
    wording::{bytes, duration},
};

const MOST_NAMED: usize = 6;
const LEAST_BAR_PIXELS: usize = 4;
const IN_MEMORY: Paint = Paint::solid(Tone::Overhead);
const ON_DISK: Paint = Paint::OVERHEAD;

struct Row<'a> {
    round: &'a RoundRecord,
    spill: f64,
    /// Bytes of pins as the round ends.
    in_memory: f64,
    on_disk: f64,
    seconds: f64,
}

impl Row<'_> {
    fn held(&self) -> f64 {
        self.in_memory + self.on_disk
    }
}

pub(in crate::plots) fn has_data(run: &Run) -> bool {
    run.summary.spill.0 > 0 || !run.holdings.is_empty()
}

fn rows(run: &Run) -> Vec<Row<'_>> {
    let held = [false, true].map(|on_disk| {
        let holdings = run.holdings.iter().filter(|holding| holding.on_disk == on_disk);
        Coverage::of_amounts(holdings.map(|it| (it.from, it.until, it.bytes.0 as f64)))
    });
    let mut spills = vec![0.0; run.rounds.len()];
    for attempt in &run.attempts {
        spills[attempt.round as usize] += attempt.usage.spill.0 as f64;
    }
    let rows = run.rounds.iter().zip(spills).filter_map(|(round, spill)| {
        let (start, end) = round_span(run, round)?;
        // Just before the end, when what is released at the end is still there.
        let [in_memory, on_disk] = held.each_ref().map(|held| held.at(end.seconds() - 5e-7));
        Some(Row { round, spill, in_memory, on_disk, seconds: (end - start).seconds() })
    });
    rows.collect()
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let (rows, dialect) = (rows(scene.run), scene.dialect);
    let (x, first) = match rows.len() <= MOST_NAMED {
        true => {
            (Axis::categories("", rows.iter().map(|row| row.round.name.clone()).collect()), 0.0)
        }
        false => (
            Axis::linear(
                dialect.heading("{round}, in order"),
                Unit::Count,
                0.5,
                rows.len() as f64 + 0.5,
            ),
            1.0,
        ),
    };
    // Where rounds outnumber the pixels, the one that spills most stands for its neighbours.
    let stride = (rows.len() * LEAST_BAR_PIXELS).div_ceil(scene.window.pixels).max(1);
    let shown = rows
        .chunks(stride)
        .filter_map(|rows| rows.iter().max_by(|a, b| a.spill.total_cmp(&b.spill)));
    let column = |place: usize, half: f64, [low, high]: [f64; 2]| {
        let center = first + (place * stride) as f64 + (stride - 1) as f64 / 2.0;
        [center - half * stride as f64, center + half * stride as f64, low, high]
    };
    let bars = |paint, extent: fn(&Row) -> [f64; 2]| {
        Mark::bars(shown.clone().enumerate().map(|(at, row)| column(at, 0.36, extent(row))), paint)
    };
    let panel = |title, unit, height, value: fn(&Row) -> f64, marks| Panel {
        y: Axis::up_to(dialect.heading(title), unit, most(rows.iter().map(value))),
        height,
        marks,
    };
    let spill = vec![bars(Paint::REDONE, |row| [0.0, row.spill])];
    let held = vec![
        bars(IN_MEMORY, |row| [0.0, row.in_memory]),
        bars(ON_DISK, |row| [row.in_memory, row.held()]),
    ];
    let time = vec![bars(Paint::solid(Tone::Muted), |row| [0.0, row.seconds])];
    let panels = vec![
        panel("spill to scratch disk", Unit::Bytes, 100.0, |row| row.spill, spill),
        panel("{pin}s held as the {round} ends", Unit::Bytes, 100.0, |row| row.held(), held),
        panel("the {round}'s time", Unit::Seconds, 70.0, |row| row.seconds, time),
    ];
    let spot = |(place, row): (usize, &Row)| {
        let ([spill, held], time) = ([row.spill, row.held()].map(bytes), duration(row.seconds));
        let text =
            format!("{}\nSpill: {spill}\nHeld: {held}\nTime: {time}", round_title(row.round));
        Spot::over(0, column(place, 0.5, [0.0; 2]), text)
    };
    let mut list = scene.listing(&rows);
    list.add("round", Unit::Number, |it| &it.round.name).headed("{round}");
    list.add("spill", Unit::Bytes, |it| it.spill);
    list.add("held_in_memory", Unit::Bytes, |it| it.in_memory);
    list.add("held_on_disk", Unit::Bytes, |it| it.on_disk);
    list.add("time", Unit::Seconds, |it| it.seconds);
    let keys = vec![Key::area("Held in memory", IN_MEMORY), Key::area("Held on disk", ON_DISK)];
    scene.with_bad_end(Figure {
        title: format!("Spill and held bytes by {}", dialect.round),
        finding: finding(dialect, &rows).unwrap_or_default(),
        legend: if rows.iter().any(|row| row.on_disk > 0.0) { keys } else { Vec::new() },
        x,
        spots: Spot::through(&panels, shown.clone().enumerate().map(spot)),
        panels,
        table: list.table,
        ..Figure::default()
    })
}

fn finding(Dialect { pin, .. }: Dialect, rows: &[Row]) -> Option<String> {
    let worst = rows.iter().rev().max_by(|a, b| a.spill.total_cmp(&b.spill))?;
    let Some(first) = rows.iter().find(|row| row.spill > 0.0) else {
        let held = bytes(most(rows.iter().map(Row::held)));
        return Some(format!("Nothing spills, and {pin}s hold at most {held}."));
    };
    let [start, peak] =
        [first, worst].map(|it| format!("{} in {}", bytes(it.spill), quoted(&it.round.name)));
    let beside = (worst.in_memory > 0.0)
        .then(|| format!(", when {pin}s hold {} of memory", bytes(worst.in_memory)));
    let beside = beside.unwrap_or_default();
    Some(match first.spill == worst.spill {
        true => format!("Spill is greatest at {peak}{beside}."),
        false => format!("Spill begins with {start} and reaches {peak}{beside}."),
    })
}
