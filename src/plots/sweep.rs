//! A sweep is a queue of single runs, each a small edit of one scenario, and the figure they make.
//!
//! A trial can be handed, as patches, to a worker that knows only the scenario. The figure is drawn
//! from whichever trials have come back.

mod curve;
pub(super) mod dial;
pub(super) mod growth;
pub(super) mod interval;
pub(super) mod moment;
mod options;
pub(super) mod pieces;
pub(super) mod policy;
mod reclaim;
pub(super) mod remaining;
mod results;
pub(super) mod risk;
mod sharing;
#[cfg(test)]
mod tests;
pub(super) mod workers;

use super::{Kind, kind::Maker};
use crate::{
    dialect::{self, Dialect},
    error::{Error, require},
    figure::{Figure, Key, Paint, Tone},
    parallel,
    run::Run,
    scenario::{Patch, Scenario},
    trial::{Measures, Runner, Twin, odds},
};
pub(crate) use options::Options;
pub(super) use options::place_of;
use results::{Results, Sample};

/// The fewest seeds from which a band of eight runs in ten can be read.
const SEEDS: u32 = 10;
/// A sweep that would take more attempts than this over all seeds keeps to the scenario's own.
const MOST_ATTEMPTS: u64 = 200_000_000;

/// What a sweep is planned from.
#[derive(Clone, Copy)]
pub(super) struct Basis<'a> {
    runner: &'a Runner,
    scenario: &'a Scenario,
    /// The scenario's own simulated run.
    run: &'a Run,
    twin: &'a Twin,
    options: &'a Options,
}

/// What is particular to one kind of sweep.
pub(super) struct Plan {
    /// In the order of the figure's table.
    points: Vec<Point>,
    subject: Box<dyn Subject>,
    /// How many of the seeds of [`odds`] it takes in place of the scenario's own.
    own_seeds: Option<u32>,
}

/// One variation of the scenario.
struct Point {
    /// Which line of the figure it belongs to.
    series: usize,
    x: f64,
    /// Coarse points are run first, and outline the whole figure.
    coarse: bool,
    patches: Vec<Patch>,
}

trait Subject: Sync {
    fn figure(&self, results: &Results) -> Figure;

    /// Whether its figure has bands, where points are run under further seeds.
    fn shows_seeds(&self) -> bool {
        true
    }

    /// Makes a few of the runs that depend on one another. False once there are no more.
    fn advance(&mut self, _: &Runner) -> bool {
        false
    }
}

impl Plan {
    fn new(points: Vec<Point>, subject: impl Subject + 'static) -> Self {
        Self { points, subject: Box::new(subject), own_seeds: None }
    }
}

/// A sweep's runs, for others to make: each point under the first seed, then under the next.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) struct Trials {
    /// Each is a list of patches in JSON, which crosses between workers faster than objects.
    pub points: Vec<String>,
    /// How many of the first points outline the figure.
    pub coarse: usize,
    pub seeds: Vec<u32>,
}

pub(crate) struct Sweep {
    runner: Runner,
    plan: Plan,
    /// Places among the plan's points, coarse ones first. Each seed goes through them in this order.
    order: Vec<usize>,
    seeds: Vec<u32>,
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
        let is_for_one = options.deadline.is_none() || !scenario.is_pool();
        require(is_for_one, "deadline", "is for one job, not for a pool")?;
        let Some(Maker::Sweep(plan)) = kind.maker(scenario) else {
            return Err(kind.refusal(scenario, run));
        };
        let runner = Runner::of(scenario);
        let plan = plan(&Basis { runner: &runner, scenario, run, twin, options })?;
        let mut order: Vec<_> = (0..plan.points.len()).collect();
        crate::order::sort_by_key(&mut order, |&place| (!plan.points[place].coarse).into());
        let attempts = run
            .summary
            .attempts
            .max(odds::effort(scenario, run))
            .saturating_mul(order.len() as u64 * u64::from(SEEDS));
        let is_plain = scenario.is_pool() || !scenario.has_chance() || attempts > MOST_ATTEMPTS;
        let seeds = match plan.own_seeds {
            Some(seeds) => (0..seeds).map(odds::seed).collect(),
            None if is_plain => vec![scenario.seed],
            None => (0..SEEDS).map(|turn| scenario.seed.wrapping_add(turn)).collect(),
        };
        Ok(Self { runner, plan, order, seeds })
    }

    /// How many trials there are.
    pub fn len(&self) -> usize {
        self.order.len() * self.seeds.len()
    }

    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn trials(&self) -> Trials {
        let points = &self.plan.points;
        Trials {
            points: self
                .order
                .iter()
                .map(|&it| serde_json::json!(points[it].patches).to_string())
                .collect(),
            coarse: points.iter().filter(|point| point.coarse).count(),
            seeds: self.seeds.clone(),
        }
    }

    /// Runs one trial.
    pub fn measure(&self, trial: usize) -> Measures {
        let point = &self.plan.points[self.order[trial % self.order.len()]];
        self.runner.run_with_seed(&point.patches, self.seeds[trial / self.order.len()])
    }

    /// The figure from the trials done so far, by number.
    pub fn figure(&self, measures: &[Option<Measures>]) -> Figure {
        let (points, scenario) = (&self.plan.points, self.runner.scenario());
        let (mut firsts, mut runs) = (vec![None; points.len()], vec![Vec::new(); points.len()]);
        for (&place, measure) in self.order.iter().zip(measures) {
            firsts[place] = measure.as_ref();
        }
        for (&place, measure) in self.order.iter().cycle().zip(measures).take(self.len()) {
            runs[place].extend(measure.as_ref().map(|it| it.whole));
        }
        // The scenario's own seed comes first, and the others wait for it.
        let sample = |place: usize| {
            let Point { series, x, ref patches, .. } = points[place];
            let all: &Measures = firsts[place]?;
            Some(Sample { place, series, x, patches, own: &all.whole, runs: &runs[place], all })
        };
        let samples: Vec<_> = (0..points.len()).filter_map(sample).collect();
        let results = Results {
            runner: &self.runner,
            scenario,
            dialect: Dialect::of(scenario),
            samples: &samples,
            is_complete: samples.len() == points.len(),
            has_bands: self.seeds.len() > 1 && self.plan.own_seeds.is_none(),
        };
        let mut figure = self.plan.subject.figure(&results);
        if !results.is_complete {
            figure.preface("From a few runs so far.");
        }
        if results.has_bands && self.plan.subject.shows_seeds() {
            figure.legend.push(Key::area("Other seeds", Paint::faint(Tone::Primary)));
            figure.add_note(&format!(
                "Lines and figures are for the scenario's own seed, {}. The shaded range holds \
                 eight runs in ten, out of {SEEDS} seeds.",
                scenario.seed
            ));
        }
        Figure { provenance: dialect::caption(scenario, false), ..figure }
    }

    /// Makes a few of the runs that cannot be listed beforehand. False once there are no more.
    pub fn advance(&mut self) -> bool {
        self.plan.subject.advance(&self.runner)
    }

    /// Runs every trial here, on all cores.
    pub fn complete(&mut self) -> Figure {
        while self.advance() {}
        let trials: Vec<_> = (0..self.len()).collect();
        self.figure(&parallel::map(&trials, |&trial| Some(self.measure(trial))))
    }
}
