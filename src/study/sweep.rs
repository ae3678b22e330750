//! A sweep is a queue of single runs, each a small edit of one scenario, and the figure they make.
//!
//! A trial can be handed, as patches, to a worker that knows only the scenario. The figure is drawn
//! from whichever trials have come back.

mod curve;
mod edit;
mod interval;
mod measure;
mod moment;
mod pieces;
mod policy;
mod reclaim;
mod remaining;
#[cfg(test)]
mod tests;
mod workers;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Kind;
use crate::error::{Error, quoted, suggestion};
use crate::figure::Figure;
use crate::run::Run;
use crate::scenario::{Engine, Scenario};
use curve::Sample;
pub(super) use curve::fate;
use edit::Edit;
pub(crate) use measure::{Measure, Status};

/// The fewest seeds from which "nine times in ten" can be read, and the number for a deadline.
const SEEDS: u32 = 10;
const SEEDS_FOR_A_DEADLINE: u32 = 20;
/// A sweep that would take more attempts than this over all seeds keeps to the scenario's own.
const MOST_ATTEMPTS: u64 = 200_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    /// In seconds. The `workers` sweep says how many workers meet it.
    pub deadline: Option<f64>,
    /// The `remaining` and `pieces` sweeps keep to the round of this name.
    pub round: Option<String>,
}

/// One variation of the scenario.
struct Point {
    /// Which line of the figure it belongs to.
    series: usize,
    x: f64,
    /// Coarse points are run first, and outline the whole figure.
    coarse: bool,
    edits: Vec<Edit>,
}

/// What is particular to one kind of sweep.
trait Subject {
    /// In the order of the figure's table.
    fn points(&self) -> Vec<Point>;

    /// `samples` are the points measured so far, in the same order.
    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure;
}

/// A sweep's runs, for others to make: each point under the first seed, then under the next.
#[derive(Serialize)]
pub(crate) struct Trials {
    /// Each is a list of patches in JSON, which crosses between workers faster than objects.
    pub points: Vec<String>,
    /// How many of the first points outline the figure.
    pub coarse: usize,
    pub seeds: Vec<u32>,
}

pub(crate) struct Sweep {
    scenario: Scenario,
    subject: Box<dyn Subject>,
    points: Vec<Point>,
    /// Places in `points`, coarse ones first. Each seed goes through them in this order.
    order: Vec<usize>,
    seeds: u32,
}

impl Sweep {
    /// `run` is the scenario's own simulated run.
    pub fn plan(
        scenario: &Scenario,
        run: &Run,
        kind: Kind,
        options: &Options,
    ) -> Result<Self, Error> {
        let continuous = scenario.job.engine == Engine::Continuous;
        let subject: Box<dyn Subject> = match kind {
            Kind::Workers => Box::new(workers::Workers::new(scenario, run, options)?),
            Kind::Policy => Box::new(policy::Policies::new(scenario, run)),
            Kind::Moment => Box::new(moment::Moments::new(scenario, run)),
            Kind::Remaining if !continuous => {
                Box::new(remaining::Grants::new(scenario, run, options)?)
            }
            Kind::Pieces if !continuous => Box::new(pieces::Counts::new(scenario, run, options)?),
            Kind::Interval if continuous => Box::new(interval::Intervals::new(scenario, run)),
            _ => return Err(kind.refusal(scenario, run)),
        };
        let points = subject.points();
        let places =
            |coarse| points.iter().enumerate().filter(move |(_, point)| point.coarse == coarse);
        let order = places(true).chain(places(false)).map(|(place, _)| place).collect();
        let attempts = run.summary.attempts.saturating_mul(points.len() as u64 * u64::from(SEEDS));
        let seeds = match options.deadline {
            _ if !scenario.has_chance() => 1,
            Some(_) if kind == Kind::Workers && attempts > MOST_ATTEMPTS => SEEDS,
            Some(_) if kind == Kind::Workers => SEEDS_FOR_A_DEADLINE,
            _ if attempts > MOST_ATTEMPTS => 1,
            _ => SEEDS,
        };
        Ok(Self { scenario: scenario.clone(), subject, points, order, seeds })
    }

    /// How many trials there are.
    pub fn len(&self) -> usize {
        self.points.len() * self.seeds as usize
    }

    pub fn trials(&self) -> Trials {
        let patches = |&place: &usize| {
            let patches = self.points[place].edits.iter().flat_map(Edit::patches);
            patches.map(|(path, value)| Value::Array(vec![path.into(), value])).collect::<Value>()
        };
        Trials {
            points: self.order.iter().map(|place| patches(place).to_string()).collect(),
            coarse: self.points.iter().filter(|point| point.coarse).count(),
            seeds: (0..self.seeds).map(|turn| self.scenario.seed.wrapping_add(turn)).collect(),
        }
    }

    /// Runs one trial.
    pub fn measure(&self, trial: usize) -> Measure {
        let (turn, point) = self.trial(trial);
        let mut scenario = self.scenario.clone();
        scenario.seed = scenario.seed.wrapping_add(turn as u32);
        self.points[point].edits.iter().for_each(|edit| edit.apply(&mut scenario));
        Measure::of(&scenario)
    }

    /// The figure from the trials done so far, by number.
    pub fn figure(&self, measures: &[Option<Measure>]) -> Figure {
        let mut runs = vec![Vec::new(); self.points.len()];
        for (trial, measure) in measures.iter().enumerate().take(self.len()) {
            let (turn, point) = self.trial(trial);
            // The scenario's own seed comes first, and the others wait for it.
            if turn == 0 || !runs[point].is_empty() {
                runs[point].extend(*measure);
            }
        }
        let measured = self.points.iter().zip(runs).filter(|(_, runs)| !runs.is_empty());
        let samples: Vec<_> = measured.map(|(point, runs)| Sample { point, runs }).collect();
        let mut figure = self.subject.figure(&self.scenario, &samples);
        if samples.len() < self.points.len() {
            figure.finding = format!("From a few runs so far. {}", figure.finding).trim().into();
        }
        if self.seeds > 1 {
            curve::describe_seeds(&mut figure, &samples, self.seeds);
        }
        figure
    }

    /// Runs every trial here, one after another.
    pub fn complete(&self) -> Figure {
        self.figure(&(0..self.len()).map(|trial| Some(self.measure(trial))).collect::<Vec<_>>())
    }

    /// A trial's turn among the seeds, and its place in `points`.
    fn trial(&self, trial: usize) -> (usize, usize) {
        (trial / self.order.len(), self.order[trial % self.order.len()])
    }
}

/// The place among the run's rounds of the one that the options name.
fn chosen_round(run: &Run, options: &Options) -> Result<Option<usize>, Error> {
    let Some(name) = &options.round else { return Ok(None) };
    let names = || run.rounds.iter().map(|round| round.name.as_str());
    let place = names().position(|other| other == name).ok_or_else(|| {
        let advice = suggestion(name, names()).unwrap_or_default();
        Error::new(format!("no round is named {}{advice}", quoted(name)))
    })?;
    Ok(Some(place))
}
