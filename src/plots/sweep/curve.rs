//! What every sweep draws through its measured points: lines, bands over seeds and stretches.

use super::results::Sample;
pub(super) use crate::figure::most;
use crate::{
    figure::{Anchor, Axis, Mark, Paint, Stroke, Tone, Unit},
    order,
    trial::Measure,
    wording::duration,
};

/// Stands for a run that never ends, as at the top of a band, which the panel then cuts off.
pub(super) const ENDLESS: f64 = 1e18;

/// A quantity under the scenario's own seed, and its 10th, 50th and 90th percentiles over all
/// seeds. None lies above every number.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub own: Option<f64>,
    pub low: Option<f64>,
    pub median: Option<f64>,
    pub high: Option<f64>,
}

impl Spread {
    /// The first value is the scenario's own.
    pub fn of(values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let all: Vec<_> = values.into_iter().collect();
        let mut sorted: Vec<f64> = all.iter().copied().flatten().collect();
        order::sort_by_key(&mut sorted, |&value| order::rising(value));
        let rank = |rank: usize| sorted.get(rank).copied();
        let (tenth, last) = (all.len() / 10, all.len().saturating_sub(1));
        let own = all.first().copied().flatten();
        Self { own, low: rank(tenth), median: rank(last / 2), high: rank(last - tenth) }
    }

    pub fn top(self) -> f64 {
        most([self.own, self.high])
    }
}

/// An axis that just holds the spreads, for lines that differ by little.
pub(super) fn axis_around(title: impl Into<String>, unit: Unit, spreads: &[Spread]) -> Axis {
    let least = spreads.iter().flat_map(|spread| [spread.low, spread.own]).flatten();
    let least = least.reduce(f64::min).unwrap_or(0.0);
    let most = most(spreads.iter().map(|spread| spread.top()));
    let margin = ((most - least) * 0.22).max(most * 0.04);
    match least <= margin * 2.0 {
        true => Axis::up_to(title, unit, most),
        false => Axis::linear(title, unit, least - margin, most + margin),
    }
}

/// One line of a figure.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    pub tone: Tone,
    pub stroke: Stroke,
    pub label: &'static str,
    /// Of several lines that run close together, only one can show its band.
    pub banded: bool,
}

impl Curve {
    pub const fn solid(tone: Tone) -> Self {
        Self { tone, stroke: Stroke::Solid, label: "", banded: true }
    }

    pub fn through(self, line: &[Sample], value: fn(&Measure) -> Option<f64>) -> Vec<Mark> {
        self.marks(line.iter().map(|sample| (sample.x, sample.spread(value))))
    }

    /// The line of the scenario's own seed over the others' band, broken where a run has no value.
    pub fn marks(self, spreads: impl IntoIterator<Item = (f64, Spread)>) -> Vec<Mark> {
        let Self { tone, stroke, mut label, banded } = self;
        let (spreads, mut marks) = (Vec::from_iter(spreads), Vec::new());
        for stretch in spreads.rsplit(|(_, spread)| spread.own.is_none()) {
            if banded && stretch.iter().any(|(_, spread)| spread.low != spread.high) {
                let edges = |&(x, it): &(f64, Spread)| {
                    [x, it.low.unwrap_or(0.0), it.high.unwrap_or(ENDLESS)]
                };
                let points = stretch.iter().map(edges).collect();
                marks.push(Mark::Band { points, paint: Paint::faint(tone) });
            }
            let points: Vec<_> = stretch.iter().filter_map(|(x, it)| Some([*x, it.own?])).collect();
            match points.len() {
                0 => {}
                1 => marks.push(Mark::Dots { points, tone }),
                _ => marks.push(Mark::line(points, tone, stroke, std::mem::take(&mut label))),
            }
        }
        marks
    }
}

/// Stretches of the axis over which a key stays the same, each reaching half way to its neighbours.
pub(super) fn stretches<Key: PartialEq + Copy>(
    keys: impl Iterator<Item = (f64, Key)>,
    axis: &Axis,
) -> Vec<(f64, f64, Key)> {
    let (mut keys, mut stretches) = (keys.peekable(), Vec::<(f64, f64, Key)>::new());
    while let Some((x, key)) = keys.next() {
        let to = keys.peek().map_or(axis.to, |next| (x + next.0) / 2.0);
        let from = stretches.last().map_or(axis.from, |last| last.1);
        match stretches.last_mut() {
            Some(last) if last.2 == key => last.1 = to,
            _ => stretches.push((from, to, key)),
        }
    }
    stretches
}

/// The scenario as it is: a point, or a rule where it has no value.
pub(super) fn current(x: f64, y: Option<f64>, label: &str) -> Mark {
    match y {
        Some(y) => Mark::point([x, y], Tone::Primary, label),
        None => Mark::rule(x, Tone::Ink, Stroke::Thin, label),
    }
}

/// Likewise, labelled with its time.
pub(super) fn current_time(x: f64, time: Option<f64>) -> Mark {
    current(x, time, &time.map_or("now".into(), |time| format!("now: {}", duration(time))))
}

pub(super) fn deadline(x: &Axis, seconds: f64) -> Mark {
    Mark::level(x, seconds, Tone::Good, Stroke::Thin, format!("deadline, {}", duration(seconds)))
}

/// A bar from `left` to `right`. An endless one is faint, reaches `top` and says so.
pub(super) fn bar_or_endless(
    [left, right]: [f64; 2],
    height: Option<f64>,
    top: f64,
    tone: Tone,
) -> Vec<Mark> {
    match height {
        Some(height) => vec![Mark::bar([left, right, 0.0, height], Paint::solid(tone))],
        None => vec![
            Mark::bar([left, right, 0.0, top], Paint::faint(tone)),
            Mark::label([left.midpoint(right), top * 0.75], tone, Anchor::Above, "∞"),
        ],
    }
}
