//! A plan that was run, and how it compares with the job as it is.

use super::Plan;
use crate::{
    scenario::{Patch, Scenario},
    trial::{Likely, Measure, Status, cost},
    units::Bytes,
};

/// A smaller change than this is no change.
pub(crate) const NOTICEABLE: f64 = 0.02;
/// A saving is worth a change if it leaves no more than this, with its doubt counted against it.
pub(super) const WORTHWHILE: f64 = 0.95;
/// Past this much more spill than today, a log says too little of what would happen.
const MOST_SPILL: f64 = 1.1;

#[derive(Clone, Debug)]
pub(crate) struct Tried {
    pub plan: Plan,
    pub patches: Vec<Patch>,
    pub measure: Measure,
    /// Only for a job from a log.
    pub likely: Option<Likely>,
    /// By the one cost model, which makes it comparable with that of any other plan for this job.
    pub cost: f64,
    /// What each worker is given.
    pub memory: Option<Bytes>,
}

impl Tried {
    /// `edited` is `now` with the plan's patches.
    pub(super) fn new(
        plan: Plan,
        patches: Vec<Patch>,
        [now, edited]: [&Scenario; 2],
        measure: Measure,
    ) -> Self {
        let likely = measure.elapsed.and_then(|it| Likely::of(edited, edited.cluster.workers, it));
        let memory =
            edited.cluster.memory.as_ref().map(|it| it.size + it.off_heap.unwrap_or_default());
        Self { plan, patches, measure, likely, cost: cost::cost(now, edited, &measure), memory }
    }

    /// Infinite for one that does not finish.
    pub fn time(&self) -> f64 {
        self.measure.elapsed.unwrap_or(f64::INFINITY)
    }

    /// Whether it finishes, or gets to the end of all that is known of it.
    pub fn gets_through(&self) -> bool {
        matches!(self.measure.status, Status::Finished | Status::CutOff)
    }

    /// The time that a real run would seldom pass. A range with no top is taken to be even.
    pub fn at_worst(&self) -> f64 {
        let top =
            |likely: &Likely| likely.high.unwrap_or(self.time().powi(2) / likely.low.max(1e-6));
        self.likely.as_ref().map_or(self.time(), top)
    }

    /// Time and cost as multiples of today's, each raised by the doubt that today's run lacks.
    pub(super) fn surely(&self, now: &Self) -> [f64; 2] {
        let doubt = |tried: &Self| tried.at_worst() / tried.time().max(1e-6);
        let further = (doubt(self) / doubt(now)).max(1.0);
        [self.time() / now.time() * further, self.cost / now.cost * further]
    }

    /// Whether its doubt is as large as what it saves, so that advice would not give it.
    pub fn is_in_doubt(&self, now: &Self) -> bool {
        now.time().is_finite() && self.surely(now).iter().all(|&left| left > WORTHWHILE)
    }

    pub(super) fn is_believable(&self, now: &Self) -> bool {
        now.likely.is_none() || self.measure.spill <= MOST_SPILL * now.measure.spill
    }

    /// Elapsed time × cost, so that a tenth off either is worth the same.
    pub(super) fn burden(&self) -> f64 {
        self.measure.elapsed.map_or(f64::INFINITY, |elapsed| elapsed * self.cost)
    }

    pub(super) fn improves_on(&self, now: &Self) -> bool {
        let falls = |figure: fn(&Self) -> f64| figure(self) < figure(now) * (1.0 - NOTICEABLE);
        match now.measure.elapsed {
            // Two changes too small to report can add up, and that is no help to anyone.
            Some(_) => {
                self.is_believable(now)
                    && (falls(Self::time) || (falls(|it| it.cost) && falls(Self::burden)))
            }
            None => self.gets_through() && !now.gets_through(),
        }
    }
}
