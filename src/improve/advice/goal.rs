//! What a user may want of a job, and which of the plans tried gives it most surely.

use super::levers::Plan;
use crate::{
    scenario::Patch,
    trial::{Likely, measure::Measure},
    wording::duration,
};

/// A time or a cost within this factor of today's is today's.
const SAME: f64 = 1.02;
/// A saving is worth a change if it leaves no more than this, with its doubt counted against it.
const WORTHWHILE: f64 = 0.95;
/// What each step of a plan's fuss must save to be worth having.
const FUSS: f64 = 0.015;
/// The fastest plan gives up this share of a saving in cost for each in time: a tenth more cost
/// must buy at least 2% of the time.
const THRIFT: f64 = 0.2;
/// That more cores cost no more is believed only up to this many times today's.
const NEAR: u64 = 2;
/// Past this much more spill than today, a log says too little of what would happen.
const MOST_SPILL: f64 = 1.1;

/// A plan that was run.
pub(super) struct Trial {
    pub plan: Plan,
    pub patches: Vec<Patch>,
    pub measure: Measure,
    pub likely: Option<Likely>,
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    /// In seconds.
    Deadline(f64),
    SameSpeed,
    SameCost,
    Fastest,
    TwiceTheTime,
}

impl Trial {
    /// Infinite for one that does not finish.
    pub fn time(&self) -> f64 {
        self.measure.elapsed.unwrap_or(f64::INFINITY)
    }

    /// The time that a real run would seldom pass. A range with no top is taken to be even.
    pub fn at_worst(&self) -> f64 {
        let top =
            |likely: &Likely| likely.high.unwrap_or(self.time().powi(2) / likely.low.max(1e-6));
        self.likely.as_ref().map_or(self.time(), top)
    }

    /// Time and cost as multiples of today's, each raised by the doubt that today's run lacks.
    pub fn surely(&self, now: &Self) -> [f64; 2] {
        let doubt = |trial: &Self| trial.at_worst() / trial.time().max(1e-6);
        let further = (doubt(self) / doubt(now)).max(1.0);
        [self.time() / now.time() * further, self.cost / now.cost * further]
    }
}

impl Goal {
    pub fn all(deadline: Option<f64>) -> Vec<Self> {
        match deadline {
            Some(deadline) => vec![Self::Deadline(deadline), Self::SameSpeed, Self::Fastest],
            None => vec![Self::SameSpeed, Self::SameCost, Self::Fastest, Self::TwiceTheTime],
        }
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Deadline(_) => "deadline",
            Self::SameSpeed => "same-speed",
            Self::SameCost => "same-cost",
            Self::Fastest => "fastest",
            Self::TwiceTheTime => "twice-the-time",
        }
    }

    pub fn label(self) -> String {
        match self {
            Self::Deadline(time) => format!("Cheapest within {}", duration(time)),
            Self::SameSpeed => "Cheapest at today's speed".into(),
            Self::SameCost => "Fastest at today's cost".into(),
            Self::Fastest => "Fastest".into(),
            Self::TwiceTheTime => "Cheapest within twice the time".into(),
        }
    }

    /// The less the better. None for a trial that does not meet it.
    fn score(self, trial: &Trial, now: &Trial) -> Option<f64> {
        let [time, cost] = trial.surely(now);
        let haste = time * libm::pow(cost, THRIFT);
        let is_near = trial.plan.cores() <= NEAR * now.plan.cores();
        let (meets, score) = match self {
            Self::Deadline(deadline) => (trial.at_worst() <= deadline, cost),
            Self::SameSpeed => (trial.time() <= SAME * now.time(), cost),
            Self::SameCost => (trial.cost <= SAME * now.cost && is_near, haste),
            Self::Fastest => (true, haste),
            Self::TwiceTheTime => (trial.time() <= 2.0 * now.time(), cost),
        };
        let spills_more =
            now.likely.is_some() && trial.measure.spill > MOST_SPILL * now.measure.spill;
        let fuss = 1.0 + FUSS * f64::from(trial.plan.fuss(&now.plan));
        (meets && !spills_more && score.is_finite()).then_some(score * fuss)
    }

    /// The first of `trials` is the job as it is, and so is the first of equals.
    pub fn best(self, trials: &[Trial]) -> Option<usize> {
        let scored = trials.iter().enumerate();
        let scored = scored.filter_map(|(place, it)| Some((place, self.score(it, &trials[0])?)));
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
    }

    /// As `best`, but today's plan stands unless another is clearly better.
    pub fn choice(self, trials: &[Trial]) -> Option<usize> {
        let (best, now) = (self.best(trials)?, &trials[0]);
        let [time, cost] = trials[best].surely(now);
        let left = if matches!(self, Self::SameCost | Self::Fastest) { time } else { cost };
        Some(if left > WORTHWHILE && self.score(now, now).is_some() { 0 } else { best })
    }
}
