//! A sample in words and numbers: its spot on the plot, and its row of the table.

use super::sample::Sample;
use crate::{
    dialect::money,
    figure::{Cell, Column, Figure, Key, Paint, Spot, Table, Tone, Unit},
    scenario::{Engine, Scenario},
    trial::measure::Status,
    wording::{self, duration},
};

/// A spot that adopts this point, with its time and cost under `heading` and then `more`.
pub(super) fn spot(
    scenario: &Scenario,
    sample: &Sample,
    y: f64,
    heading: &str,
    more: &[String],
) -> Spot {
    let own = sample.own();
    let mut lines = vec![heading.to_owned()];
    match own.elapsed {
        Some(seconds) => {
            lines.push(format!("{}: {}", elapsed_title(scenario), duration(seconds)));
            lines.push(format!("Cost: {}", cost_words(scenario, own.worker_seconds, own.price)));
        }
        None => lines.push(format!("The job {}", own.ending(scenario))),
    }
    lines.extend_from_slice(more);
    if sample.runs.len() > 1 {
        let times = sample.times();
        let [low, high] = [times.low, times.high].map(|time| time.map_or("never".into(), duration));
        lines.push(format!("With 8 seeds in 10: {low} to {high}"));
    }
    Spot::point(0, sample.x(), y, lines.join("\n")).adopting(sample.point.patches.clone())
}

/// An empty table with the columns that every sweep has between `before` and `after`.
pub(super) fn table(before: &[(&str, Unit)], after: &[(&str, Unit)]) -> Table {
    let shared = [
        ("outcome", Unit::Number),
        ("elapsed", Unit::Seconds),
        ("worker_seconds", Unit::WorkerSeconds),
    ];
    Table::new(&[before, &shared, after].concat())
}

/// `before`, the cells of [`table`]'s own columns, and `after`.
pub(super) fn row(sample: &Sample, mut before: Vec<Cell>, after: Vec<Cell>) -> Vec<Cell> {
    let own = sample.own();
    let cost = Some(own.worker_seconds).filter(|_| own.status != Status::Refused);
    before.extend([own.status.name().into(), own.elapsed.into(), cost.into()]);
    before.extend(after);
    before
}

/// Adds their prices to a figure whose table begins with a row for each sample.
pub(super) fn add_prices(figure: &mut Figure, samples: &[Sample]) {
    let table = &mut figure.table;
    table.columns.push(Column::new("price", Unit::Money));
    for (place, row) in table.rows.iter_mut().enumerate() {
        row.resize(table.columns.len() - 1, Cell::Empty);
        row.push(samples.get(place).and_then(|sample| sample.own().price).into());
    }
}

/// Adds the spread over seeds to a figure whose table begins with a row for each sample.
pub(super) fn describe_seeds(figure: &mut Figure, samples: &[Sample], seed: u32, seeds: u32) {
    let names = ["elapsed_p10", "elapsed_median", "elapsed_p90"];
    figure.table.columns.extend(names.map(|name| Column::new(name, Unit::Seconds)));
    for (row, times) in figure.table.rows.iter_mut().zip(samples.iter().map(Sample::times)) {
        row.extend([times.low, times.median, times.high].map(Cell::from));
    }
    figure.legend.push(Key::area("Other seeds", Paint::faint(Tone::Primary)));
    figure.add_note(&format!(
        "Lines and figures are for the scenario's own seed, {seed}. The shaded range holds eight \
         runs in ten, out of {seeds} seeds."
    ));
}

pub(super) fn elapsed_title(scenario: &Scenario) -> &'static str {
    if scenario.job.engine == Engine::Continuous { "Time to catch up" } else { "Elapsed time" }
}

/// Worker-time, with its price where the scenario gives one.
pub(super) fn cost_words(scenario: &Scenario, worker_seconds: f64, price: Option<f64>) -> String {
    let time = wording::worker_time(worker_seconds);
    match price {
        Some(price) => format!("{time} (price {})", money(scenario, price)),
        None => time,
    }
}
