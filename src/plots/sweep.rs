//! A sweep is a queue of single runs, each a small edit of one scenario, and the figure they make.
//!
//! A trial can be handed, as patches, to a worker that knows only the scenario. The figure is drawn
//! from whichever trials have come back.

mod curve;
mod growth;
mod interval;
mod moment;
mod pieces;
mod policy;
mod reclaim;
mod remaining;
mod risk;
mod rows;
mod sample;
mod sharing;
#[cfg(test)]
mod tests;
mod workers;

use serde::Serialize;
use serde_json::json;

use super::Kind;
use crate::{
    dialect::vocabulary::Vocabulary,
    error::Error,
    figure::Figure,
    run::Run,
    scenario::{Engine, Scenario, Variations},
    trial::{Measures, Twin, odds},
};
pub(crate) use sample::Options;
use sample::{Point, Sample, Subject};

/// The fewest seeds from which a band of eight runs in ten can be read.
const SEEDS: u32 = 10;
/// A sweep that would take more attempts than this over all seeds keeps to the scenario's own.
const MOST_ATTEMPTS: u64 = 200_000_000;

/// A sweep's runs, for others to make: each point under the first seed, then under the next.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Trials {
    /// Each is a list of patches in JSON, which crosses between workers faster than objects.
    pub points: Vec<String>,
    /// How many of the first points outline the figure.
    pub coarse: usize,
    pub seeds: Vec<u32>,
}

pub(crate) struct Sweep {
    variations: Variations,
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
        twin: &Twin,
        kind: Kind,
        options: &Options,
    ) -> Result<Self, Error> {
        options.check()?;
        let continuous = scenario.job.engine == Engine::Continuous;
        let subject: Box<dyn Subject> = match kind {
            _ if scenario.is_pool() => {
                Box::new(sharing::Sharing::new(scenario, run, twin, kind, options)?)
            }
            Kind::Workers => Box::new(workers::Workers::new(scenario, run, options)),
            Kind::Policy => Box::new(policy::Policies::new(scenario, run)),
            Kind::Moment => Box::new(moment::Moments::new(scenario, run, twin)),
            Kind::Remaining if !continuous => {
                Box::new(remaining::Grants::new(scenario, run, options)?)
            }
            Kind::Pieces if !continuous => Box::new(pieces::Counts::new(scenario, run, options)?),
            Kind::Interval if continuous => Box::new(interval::Intervals::new(scenario, run)),
            Kind::Risk if kind.suits(scenario) => {
                Box::new(risk::OnDemand::new(scenario, run, options))
            }
            Kind::Data | Kind::MemorySize if kind.suits(scenario) => {
                Box::new(growth::Growth::new(scenario, run, kind))
            }
            _ => return Err(kind.refusal(scenario, run)),
        };
        let points = subject.points();
        let places =
            |coarse| points.iter().enumerate().filter(move |(_, point)| point.coarse == coarse);
        let order = places(true).chain(places(false)).map(|(place, _)| place).collect();
        let attempts = run.summary.attempts.saturating_mul(points.len() as u64 * u64::from(SEEDS));
        let is_plain = scenario.is_pool() || !scenario.has_chance() || attempts > MOST_ATTEMPTS;
        let seeds = subject.own_seeds().unwrap_or(if is_plain { 1 } else { SEEDS });
        Ok(Self { variations: Variations::of(scenario), subject, points, order, seeds })
    }

    /// How many trials there are.
    pub fn len(&self) -> usize {
        self.points.len() * self.seeds as usize
    }

    pub fn trials(&self) -> Trials {
        let patches = |&place: &usize| json!(self.points[place].patches).to_string();
        Trials {
            points: self.order.iter().map(patches).collect(),
            coarse: self.points.iter().filter(|point| point.coarse).count(),
            seeds: (0..self.seeds).map(|turn| self.seed(turn as usize)).collect(),
        }
    }

    /// Runs one trial.
    pub fn measure(&self, trial: usize) -> Measures {
        let (turn, point) = self.trial(trial);
        let varied = self.variations.with(&self.points[point].patches);
        Measures::of(varied.map(|scenario| Scenario { seed: self.seed(turn), ..scenario }))
    }

    /// The figure from the trials done so far, by number.
    pub fn figure(&self, measures: &[Option<Measures>]) -> Figure {
        let mut runs = vec![Vec::new(); self.points.len()];
        for (trial, measure) in measures.iter().enumerate().take(self.len()) {
            let (turn, point) = self.trial(trial);
            // The scenario's own seed comes first, and the others wait for it.
            if turn == 0 || !runs[point].is_empty() {
                runs[point].extend(measure);
            }
        }
        let measured = self.points.iter().zip(runs).enumerate();
        let samples = measured.filter_map(|(place, (point, all)): (_, (_, Vec<&Measures>))| {
            let runs = all.iter().map(|run| run.whole).collect();
            Some(Sample { place, point, runs, whole: all.first()? })
        });
        let samples: Vec<_> = samples.collect();
        let scenario = &self.variations.scenario;
        let mut figure = self.subject.figure(scenario, &samples);
        if samples.len() < self.points.len() {
            figure.finding = format!("From a few runs so far. {}", figure.finding).trim().into();
        }
        if self.seeds > 1 && self.subject.own_seeds().is_none() {
            rows::describe_seeds(&mut figure, &samples, scenario.seed, self.seeds);
        }
        let has_cost = figure.table.columns.iter().any(|column| column.name == "worker_seconds");
        if has_cost && scenario.cluster.has_rates() {
            rows::add_prices(&mut figure, &samples);
        }
        figure.table.add_worker_seconds(samples.first().map_or(1, |it| it.own().threads));
        figure.provenance = crate::dialect::caption(scenario, false);
        Vocabulary::of(scenario).figure(figure)
    }

    /// Makes a few of the runs that cannot be listed beforehand. False once there are no more.
    pub fn advance(&mut self) -> bool {
        self.subject.advance(&self.variations)
    }

    /// Runs every trial here, on all cores.
    pub fn complete(&mut self) -> Figure {
        while self.advance() {}
        let trials: Vec<_> = (0..self.len()).collect();
        self.figure(&crate::parallel::map(&trials, |&trial| Some(self.measure(trial))))
    }

    fn seed(&self, turn: usize) -> u32 {
        match self.subject.own_seeds() {
            Some(_) => odds::seed(turn as u32),
            None => self.variations.scenario.seed.wrapping_add(turn as u32),
        }
    }

    /// A trial's turn among the seeds, and its place in `points`.
    fn trial(&self, trial: usize) -> (usize, usize) {
        (trial / self.order.len(), self.order[trial % self.order.len()])
    }
}
