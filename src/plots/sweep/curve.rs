//! What every sweep draws through its measured points: lines, bands over seeds and regions.

use super::sample::{Sample, Spread};
use crate::{
    figure::{Axis, Mark, Paint, Stroke, Tone, Unit},
    scenario::Scenario,
    trial::{Measure, Status},
};

/// Stands for a run that never ends at the top of a band, which the panel then cuts off.
const ENDLESS: f64 = 1e18;

/// The greatest of the values, or 0.
pub(super) fn most(values: impl IntoIterator<Item = Option<f64>>) -> f64 {
    values.into_iter().flatten().fold(0.0, f64::max)
}

/// An axis that just holds the spreads, for lines that differ by little.
pub(super) fn axis_around(title: &str, unit: Unit, spreads: &[Spread]) -> Axis {
    let least = spreads.iter().flat_map(|spread| [spread.low, spread.own]).flatten();
    let least = least.reduce(f64::min).unwrap_or(0.0);
    let most = most(spreads.iter().flat_map(|spread| [spread.high, spread.own]));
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

    /// The line of the scenario's own seed over the others' band, broken where a run has no value.
    pub fn marks(self, spreads: &[(f64, Spread)]) -> Vec<Mark> {
        let Self { tone, stroke, mut label, banded } = self;
        let mut marks = Vec::new();
        for stretch in spreads.rsplit(|(_, spread)| spread.own.is_none()) {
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
                stretch.iter().filter_map(|(x, spread)| Some([*x, spread.own?])).collect();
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
    let region = |(from, to, status): (_, _, Status)| {
        Mark::region(
            from,
            to,
            Tone::Failed,
            &format!("{whose}{}", status.fate(scenario).trim_start_matches("is ")),
        )
    };
    regions.map(region).collect()
}
