//! What a user may want of a job, and which of the plans tried gives it most surely.

use super::{NOTICEABLE, Tried, tried::WORTHWHILE};
use crate::{order, scenario::Scenario};

/// A time or a cost within this factor of today's is today's.
const SAME: f64 = 1.0 + NOTICEABLE;
/// What each step of a plan's fuss must save to be worth having.
const FUSS: f64 = 0.015;
/// The fastest plan gives up this share of a saving in cost for each in time: a tenth more cost
/// must buy at least 2% of the time.
const THRIFT: f64 = 0.2;
/// A prediction is not trusted beyond this many times today's threads, unless a deadline needs it.
const REACH: u32 = 4;
/// That more threads cost no more is believed only up to this many times today's.
const NEAR: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    /// In seconds.
    Deadline(f64),
    SameSpeed,
    SameCost,
    Fastest,
    TwiceTheTime,
    /// Getting past a failure, by the least step or with room to spare.
    Finish {
        has_spare: bool,
    },
    /// Easing the first finding, where no run can show by how much.
    Relieve,
    Leave,
}

fn with_fuss(tried: &Tried, score: f64) -> f64 {
    score * (1.0 + FUSS * f64::from(tried.plan.fuss()))
}

impl Goal {
    pub(super) const OPEN: [Self; 4] =
        [Self::SameSpeed, Self::SameCost, Self::Fastest, Self::TwiceTheTime];

    /// The less the better. None for a plan that does not meet it.
    fn score(self, scenario: &Scenario, tried: &Tried, now: &Tried) -> Option<f64> {
        let [time, cost] = tried.surely(now);
        let haste = time * libm::pow(cost, THRIFT);
        let is_within =
            |times: u32| tried.plan.all_threads(scenario) <= times * now.plan.all_threads(scenario);
        // One query says nothing of what its application needs, nor can asking again win more workers.
        let is_denied = scenario.setup().is_some_and(|it| it.was_denied)
            && tried.plan.all_threads(scenario) > now.plan.all_threads(scenario);
        let is_open = !is_denied && (scenario.part().is_none() || !tried.plan.reshapes());
        let (meets, score) = match self {
            Self::SameSpeed => (tried.time() <= SAME * now.time(), cost),
            Self::SameCost => (tried.cost <= SAME * now.cost && is_within(NEAR), haste),
            Self::Fastest => (true, haste),
            Self::TwiceTheTime => (tried.time() <= 2.0 * now.time(), cost),
            _ => return None,
        };
        (meets && is_open && is_within(REACH) && tried.is_believable(now) && score.is_finite())
            .then(|| with_fuss(tried, score))
    }

    /// The first of `all` is the job as it is, and so is the first of equals.
    pub(super) fn best<'a>(self, scenario: &Scenario, all: &'a [Tried]) -> Option<&'a Tried> {
        if let Self::Deadline(deadline) = self {
            return frontier(all).into_iter().rfind(|it| it.at_worst() <= deadline);
        }
        let scored = all.iter().filter_map(|it| Some((it, self.score(scenario, it, &all[0])?)));
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(tried, _)| tried)
    }

    /// As `best`, but today's plan stands unless another is clearly better.
    pub(super) fn choice<'a>(self, scenario: &Scenario, all: &'a [Tried]) -> Option<&'a Tried> {
        let (best, now) = (self.best(scenario, all)?, &all[0]);
        let [time, cost] = best.surely(now);
        let left = if matches!(self, Self::SameCost | Self::Fastest) { time } else { cost };
        Some(if left > WORTHWHILE && self.score(scenario, now, now).is_some() { now } else { best })
    }
}

/// The plans that deadlines get, from the tightest on. Each is cheaper than the one before it and
/// no faster, so a looser deadline never costs more, nor does a tighter one get a slower plan.
pub(super) fn frontier(all: &[Tried]) -> Vec<&Tried> {
    let now = &all[0];
    let mut finishing: Vec<_> =
        all.iter().filter(|it| it.time().is_finite() && it.is_believable(now)).collect();
    order::sort_by_key(&mut finishing, |it| order::rising(with_fuss(it, it.cost)));
    order::sort_by_key(&mut finishing, |it| order::rising(it.at_worst()));
    let mut kept: Vec<&Tried> = Vec::new();
    for tried in finishing {
        let follows = |last: &&Tried| {
            let bar = if last.patches.is_empty() { WORTHWHILE } else { 1.0 };
            with_fuss(tried, tried.cost) < bar * with_fuss(last, last.cost)
                && tried.cost < last.cost
                && SAME * tried.time() >= last.time()
        };
        if kept.last().is_none_or(follows) {
            kept.push(tried);
        }
    }
    kept
}
