//! What every sweep does with its measured points: lines, bands over seeds, regions and cells.

use super::{Edit, Measure, Point, Status};
use crate::figure::{
    Axis, Cell, Column, Figure, Key, Mark, Paint, Spot, Stroke, Table, Tone, Unit,
};
use crate::order;
use crate::scenario::{Engine, Scenario};
use crate::wording;

/// Stands for a run that never ends at the top of a band, which the panel then cuts off.
const ENDLESS: f64 = 1e18;

/// A point and its runs so far: first under the scenario's own seed, then under others.
pub(super) struct Sample<'a> {
    pub point: &'a Point,
    pub runs: Vec<Measure>,
}

/// A quantity over seeds: its 10th, 50th and 90th percentiles. None lies above every number.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub low: Option<f64>,
    pub median: Option<f64>,
    pub high: Option<f64>,
}

impl Spread {
    pub fn of(values: impl ExactSizeIterator<Item = Option<f64>>) -> Self {
        let count = values.len();
        let mut values: Vec<f64> = values.flatten().collect();
        order::sort_by_key(&mut values, |&value| order::rising(value));
        let rank = |rank: usize| values.get(rank).copied();
        let last = count.saturating_sub(1);
        Self { low: rank(count / 10), median: rank(last / 2), high: rank(last - count / 10) }
    }
}

impl Sample<'_> {
    pub fn x(&self) -> f64 {
        self.point.x
    }

    pub fn own(&self) -> &Measure {
        &self.runs[0]
    }

    pub fn spread(&self, value: fn(&Measure) -> Option<f64>) -> Spread {
        Spread::of(self.runs.iter().map(value))
    }

    pub fn elapsed(&self) -> Spread {
        self.spread(|run| run.elapsed)
    }

    pub fn cost(&self) -> Spread {
        self.spread(Measure::cost)
    }

    /// What became of the median run.
    pub fn status(&self) -> Status {
        let unfinished = self.runs.iter().find(|run| run.status != Status::Finished);
        unfinished
            .filter(|_| self.elapsed().median.is_none())
            .map_or(Status::Finished, |run| run.status)
    }

    /// A spot that adopts this point, with its time and cost under `heading` and then `more`.
    pub fn spot(&self, scenario: &Scenario, y: f64, heading: &str, more: &[String]) -> Spot {
        let (own, elapsed) = (self.own(), self.elapsed());
        let say = |seconds: Option<f64>| seconds.map_or("never".into(), wording::duration);
        let mut lines = vec![heading.to_owned()];
        match own.elapsed {
            Some(seconds) => {
                lines.push(format!("{}: {}", elapsed_title(scenario), wording::duration(seconds)));
                lines.push(format!("Cost: {}", cost_words(scenario, own.worker_seconds)));
            }
            None => lines.push(wording::capitalized(fate(scenario, own.status))),
        }
        if self.runs.len() > 1 {
            let (low, median, high) = (say(elapsed.low), say(elapsed.median), say(elapsed.high));
            lines.push(format!("Over {} seeds: median {median}, {low} to {high}", self.runs.len()));
        }
        lines.extend_from_slice(more);
        let patches = self.point.edits.iter().flat_map(Edit::patches).collect();
        Spot::point(0, self.x(), y, lines.join("\n")).adopting(patches)
    }

    /// A row of the table: `before`, the cells of [`table`]'s own columns, and `after`.
    pub fn row(&self, mut before: Vec<Cell>, after: Vec<Cell>) -> Vec<Cell> {
        let own = self.own();
        let cost = Some(own.worker_seconds).filter(|_| own.status != Status::Refused);
        before.extend([own.status.name().into(), own.elapsed.into(), cost.into()]);
        before.extend(after);
        before
    }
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

/// Adds the spread over seeds to a figure whose table has a row for each sample.
pub(super) fn describe_seeds(figure: &mut Figure, samples: &[Sample], seeds: u32) {
    let names = ["elapsed_p10", "elapsed_median", "elapsed_p90"];
    figure
        .table
        .columns
        .extend(names.map(|name| Column { name: name.into(), unit: Unit::Seconds }));
    for (row, elapsed) in figure.table.rows.iter_mut().zip(samples.iter().map(Sample::elapsed)) {
        row.extend([elapsed.low, elapsed.median, elapsed.high].map(Cell::from));
    }
    let label = format!("10–90% of {seeds} seeds, around the median");
    figure.legend.push(Key::area(label, Paint::faint(Tone::Primary)));
}

pub(super) fn series<'a>(samples: &'a [Sample], series: usize) -> Vec<&'a Sample<'a>> {
    samples.iter().filter(|sample| sample.point.series == series).collect()
}

/// The greatest of the values, or 0.
pub(super) fn most(values: impl IntoIterator<Item = Option<f64>>) -> f64 {
    values.into_iter().flatten().fold(0.0, f64::max)
}

/// An axis that just holds the spreads, for lines that differ by little.
pub(super) fn axis_around(title: &str, unit: Unit, spreads: &[Spread]) -> Axis {
    let least = spreads.iter().filter_map(|spread| spread.low).reduce(f64::min).unwrap_or(0.0);
    let most = most(spreads.iter().map(|spread| spread.high.or(spread.median)));
    let margin = ((most - least) * 0.22).max(most * 0.04);
    if least <= margin * 2.0 {
        Axis::up_to(title, unit, most)
    } else {
        Axis::linear(title, unit, least - margin, most + margin)
    }
}

/// One line of a figure.
#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    pub tone: Tone,
    pub stroke: Stroke,
    pub label: &'a str,
    /// Of several lines that run close together, only one can show its band.
    pub banded: bool,
}

impl Curve<'_> {
    pub fn solid(tone: Tone, label: &str) -> Curve<'_> {
        Curve { tone, stroke: Stroke::Solid, label, banded: true }
    }

    pub fn through(self, samples: &[&Sample], value: fn(&Measure) -> Option<f64>) -> Vec<Mark> {
        self.marks(
            &samples.iter().map(|sample| (sample.x(), sample.spread(value))).collect::<Vec<_>>(),
        )
    }

    /// The median's line in its band, broken wherever there is no median.
    pub fn marks(self, spreads: &[(f64, Spread)]) -> Vec<Mark> {
        let Self { tone, stroke, mut label, banded } = self;
        let mut marks = Vec::new();
        for stretch in spreads.rsplit(|(_, spread)| spread.median.is_none()) {
            if banded && stretch.iter().any(|(_, spread)| spread.low != spread.high) {
                let edges = |&(x, spread): &(f64, Spread)| {
                    [x, spread.low.unwrap_or(0.0), spread.high.unwrap_or(ENDLESS)]
                };
                marks.push(Mark::Band {
                    points: stretch.iter().map(edges).collect(),
                    paint: Paint::faint(tone),
                });
            }
            let points: Vec<_> =
                stretch.iter().filter_map(|(x, spread)| Some([*x, spread.median?])).collect();
            if points.len() == 1 {
                marks.push(Mark::Dots { points, tone });
            } else if !points.is_empty() {
                marks.push(Mark::line(points, tone, stroke, std::mem::take(&mut label)));
            }
        }
        marks
    }
}

/// Stretches of x over which `key` stays the same, each reaching half way to its neighbours.
pub(super) fn stretches<Key: PartialEq + Copy>(
    keys: &[(f64, Key)],
    ends: [f64; 2],
) -> Vec<(f64, f64, Key)> {
    let mut stretches: Vec<(f64, f64, Key)> = Vec::new();
    for (place, &(x, key)) in keys.iter().enumerate() {
        let to = keys.get(place + 1).map_or(ends[1], |next| (x + next.0) / 2.0);
        match stretches.last_mut() {
            Some(last) if last.2 == key => last.1 = to,
            last => {
                let from = last.map_or(ends[0], |last| last.1);
                stretches.push((from, to, key));
            }
        }
    }
    stretches
}

/// Marks where runs did not finish. `whose` begins each label.
pub(super) fn unfinished(
    scenario: &Scenario,
    samples: &[&Sample],
    ends: [f64; 2],
    whose: &str,
) -> Vec<Mark> {
    let statuses: Vec<_> = samples.iter().map(|sample| (sample.x(), sample.status())).collect();
    let regions =
        stretches(&statuses, ends).into_iter().filter(|stretch| stretch.2 != Status::Finished);
    let region = |(from, to, status)| {
        Mark::region(from, to, Tone::Failed, &format!("{whose}{}", fate(scenario, status)))
    };
    regions.map(region).collect()
}

/// What the job does, to follow "the job".
pub(crate) fn fate(scenario: &Scenario, status: Status) -> &'static str {
    match (status, scenario.job.engine) {
        (Status::Finished, Engine::Continuous) => "catches up",
        (Status::Stalled, Engine::Continuous) => "never catches up",
        (Status::Finished, _) => "finishes",
        (Status::Stalled, _) => "stalls",
        (Status::Failed, _) => "fails",
        (Status::Refused, _) => "cannot be run",
    }
}

pub(super) fn elapsed_title(scenario: &Scenario) -> &'static str {
    if scenario.job.engine == Engine::Continuous { "Time to catch up" } else { "Elapsed time" }
}

/// Worker-time, with its price where the scenario gives one.
pub(super) fn cost_words(scenario: &Scenario, worker_seconds: f64) -> String {
    let time = wording::worker_time(worker_seconds);
    match scenario.cluster.price {
        Some(price) => format!("{time} (price {:.2})", price * worker_seconds / 3600.0),
        None => time,
    }
}
