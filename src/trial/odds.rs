//! How a job with chance in it fares over many seeds.
//!
//! The seeds are the same whichever one the scenario names, since the odds belong to the job and
//! not to one run of it.

use serde::Serialize;

use super::{Measure, Measures};
use crate::{order, parallel, run::Run, scenario::Scenario};

/// Far from any that a person would try, so that those test an answer and do not repeat it.
const FIRST_SEED: u32 = 0x7E57_0000;
/// With fewer, "nine times in ten" could not be told from eight.
const FEWEST_SEEDS: u64 = 50;
/// What the runs of one scenario may come to, in attempts.
const ATTEMPTS_FOR_ONE: u64 = 2_000_000;
const ATTEMPTS_IN_A_RECOVERY_POINT: u64 = 8;
const SEEDS_FOR_A_SPREAD: u32 = 400;

pub(crate) fn seed(turn: u32) -> u32 {
    FIRST_SEED + turn
}

/// What one run takes, in attempts. It counts what is planned, which is the same for every seed.
pub(crate) fn effort(scenario: &Scenario, run: &Run) -> u64 {
    let pooled = run.pool.iter().flat_map(|pool| &pool.jobs).flat_map(|job| &job.run.rounds);
    let pieces = run.rounds.iter().chain(pooled).map(|round| u64::from(round.pieces));
    let jobs = scenario.jobs.iter().map(|it| &it.job).chain([&scenario.job]);
    let points = jobs.filter_map(|job| job.until?.0.checked_div(job.recovery_interval?.0));
    pieces.chain(points.map(|points| points * ATTEMPTS_IN_A_RECOVERY_POINT)).sum()
}

/// How many runs like this one can be afforded.
pub(crate) fn affordable_seeds(scenario: &Scenario, run: &Run, most: u32) -> u32 {
    (ATTEMPTS_FOR_ONE / effort(scenario, run).max(1)).clamp(FEWEST_SEEDS, most.into()) as u32
}

pub(crate) fn seeds_for_a_spread(scenario: &Scenario, run: &Run) -> u32 {
    affordable_seeds(scenario, run, SEEDS_FOR_A_SPREAD)
}

pub(crate) fn measures(scenario: &Scenario, turns: std::ops::Range<u32>) -> Vec<Measure> {
    let seeds: Vec<_> = turns.map(seed).collect();
    parallel::map(&seeds, |&seed| Measures::of(Ok(Scenario { seed, ..scenario.clone() })).whole)
}

/// Whether `met` runs of `runs` show nine in ten, with a standard error to spare.
pub(crate) fn shows_nine_in_ten(met: u32, runs: u32) -> bool {
    let runs = f64::from(runs);
    f64::from(met) >= (0.9 * runs + (0.09 * runs).sqrt()).min(runs)
}

/// A run that does not finish lies above every number, and so is null.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Percentiles {
    pub p10: Option<f64>,
    pub median: Option<f64>,
    pub p90: Option<f64>,
    pub p98: Option<f64>,
}

impl Percentiles {
    fn of(runs: &[Measure], value: fn(&Measure) -> Option<f64>) -> Self {
        let mut sorted: Vec<f64> = runs.iter().filter_map(value).collect();
        order::sort_by_key(&mut sorted, |&value| order::rising(value));
        let at = |percent: usize| {
            sorted.get((runs.len() * percent).div_ceil(100).saturating_sub(1)).copied()
        };
        Self { p10: at(10), median: at(50), p90: at(90), p98: at(98) }
    }

    pub fn all(self) -> [Option<f64>; 4] {
        [self.p10, self.median, self.p90, self.p98]
    }
}

/// Times are seconds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Risk {
    pub seeds: usize,
    /// The share of the runs that fail or stall.
    pub unfinished: f64,
    /// For a pool with deadlines: the share of the runs in which some job misses its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<f64>,
    pub elapsed: Percentiles,
    pub worker_seconds: Percentiles,
    pub price: Percentiles,
}

impl Risk {
    /// Only a scenario on machines that a provider takes at random has a risk.
    pub fn applies_to(scenario: &Scenario) -> bool {
        scenario.cluster.is_at_risk()
    }

    /// `run` is the scenario's own.
    pub fn of(scenario: &Scenario, run: &Run) -> Option<Self> {
        Self::applies_to(scenario).then_some(())?;
        let seeds: Vec<_> = (0..seeds_for_a_spread(scenario, run)).map(seed).collect();
        let (runs, late): (Vec<_>, Vec<_>) = parallel::map(&seeds, |&seed| {
            let run = Measures::of(Ok(Scenario { seed, ..scenario.clone() }));
            (
                run.whole,
                run.jobs.iter().zip(&scenario.jobs).any(|(job, written)| job.is_late(written)),
            )
        })
        .into_iter()
        .unzip();
        let has_deadlines = scenario.jobs.iter().any(|job| job.deadline.is_some());
        let late = late.iter().filter(|&&it| it).count() as f64 / runs.len() as f64;
        Some(Self { late: has_deadlines.then_some(late), ..Self::over(&runs) })
    }

    pub fn over(runs: &[Measure]) -> Self {
        let unfinished = runs.iter().filter(|run| run.elapsed.is_none()).count();
        Self {
            seeds: runs.len(),
            late: None,
            unfinished: unfinished as f64 / runs.len().max(1) as f64,
            elapsed: Percentiles::of(runs, |run| run.elapsed),
            worker_seconds: Percentiles::of(runs, Measure::cost),
            price: Percentiles::of(runs, Measure::finished_price),
        }
    }

    /// Money where the scenario has rates, and otherwise worker-seconds.
    pub fn cost(&self, scenario: &Scenario) -> Percentiles {
        if scenario.cluster.has_rates() { self.price } else { self.worker_seconds }
    }
}
