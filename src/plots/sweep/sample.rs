//! The parts that every sweep is made of: its points, and what was measured at each.

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, quoted, require, suggestion},
    figure::Figure,
    order,
    run::Run,
    scenario::{Patch, Scenario, Variations},
    trial::{Measure, Measures, Status},
    units::Time,
};

/// The settings that belong to a sweep and not to the scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "SweepOptions"))]
#[serde(default)]
pub(crate) struct Options {
    /// In seconds. The `workers` and `risk` sweeps say what it takes to meet it.
    pub deadline: Option<f64>,
    /// The `remaining` and `pieces` sweeps keep to the round of this name.
    pub round: Option<String>,
    /// The `share` sweep varies the group of this name.
    pub group: Option<String>,
}

impl Options {
    /// In seconds, from a time written as in a scenario.
    pub fn read_deadline(text: &str) -> Result<f64, Error> {
        let time = Time::deserialize(serde_json::Value::from(text));
        let deadline = time.map_err(|error| Error::at("deadline", error.to_string()))?.seconds();
        Self { deadline: Some(deadline), round: None, group: None }.check().map(|()| deadline)
    }

    pub fn check(&self) -> Result<(), Error> {
        let is_time = |deadline: f64| deadline > 0.0 && deadline.is_finite();
        require(self.deadline.is_none_or(is_time), "deadline", "must be more than 0")
    }

    /// The place among the run's rounds of the one that is named.
    pub(super) fn round_in(&self, run: &Run) -> Result<Option<usize>, Error> {
        let Some(name) = &self.round else { return Ok(None) };
        let names = || run.rounds.iter().map(|round| round.name.as_str());
        let place = names().position(|other| other == name).ok_or_else(|| {
            let advice = suggestion(name, names()).unwrap_or_default();
            Error::new(format!("no round is named {}{advice}", quoted(name)))
        })?;
        Ok(Some(place))
    }
}

/// One variation of the scenario.
pub(super) struct Point {
    /// Which line of the figure it belongs to.
    pub series: usize,
    pub x: f64,
    /// Coarse points are run first, and outline the whole figure.
    pub coarse: bool,
    pub patches: Vec<Patch>,
}

/// What is particular to one kind of sweep.
pub(super) trait Subject: Sync {
    /// In the order of the figure's table.
    fn points(&self) -> Vec<Point>;

    /// How many of the seeds of [`crate::trial::odds`] it takes in place of the scenario's own.
    fn own_seeds(&self) -> Option<u32> {
        None
    }

    /// Makes a few of the runs that depend on one another. False once there are no more.
    fn advance(&mut self, _: &Variations) -> bool {
        false
    }

    /// `samples` are the points measured so far, in the same order.
    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure;
}

/// A point and its runs so far: first under the scenario's own seed, then under others.
///
/// Every line, label and sentence is of the first, since that is the run which adopting the point
/// gives. The others make only bands.
pub(super) struct Sample<'a> {
    /// Among the subject's points.
    pub place: usize,
    pub point: &'a Point,
    pub runs: Vec<Measure>,
    /// The first of them, with each job of a pool.
    pub whole: &'a Measures,
}

impl Sample<'_> {
    pub fn x(&self) -> f64 {
        self.point.x
    }

    pub fn own(&self) -> &Measure {
        &self.runs[0]
    }

    pub fn status(&self) -> Status {
        self.own().status
    }

    pub fn elapsed(&self) -> Option<f64> {
        self.own().elapsed
    }

    pub fn spread(&self, value: fn(&Measure) -> Option<f64>) -> Spread {
        Spread::of(self.runs.iter().map(value))
    }

    pub fn times(&self) -> Spread {
        self.spread(|run| run.elapsed)
    }
}

pub(super) fn series<'a>(samples: &'a [Sample], series: usize) -> Vec<&'a Sample<'a>> {
    samples.iter().filter(|sample| sample.point.series == series).collect()
}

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
}
