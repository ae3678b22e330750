//! The worker counts that are worth a run. The plots and the advice choose among the same ones,
//! so that neither finds what the other denies.

use super::Runner;
use crate::{
    order,
    run::Run,
    scenario::{Patch, Scenario, limits, set},
};

/// A light job is run at every count up to this, so that no step of its staircase is missed.
const MOST_ALL_TRIED: u32 = 64;

#[derive(Clone, Copy)]
pub(crate) struct WorkerCounts {
    pub current: u32,
    /// The end of the range that is tried closely.
    pub most: u32,
    /// A count far past it, which tells a curve that has levelled off from one step of a staircase.
    pub far: u32,
    pub is_light: bool,
}

impl WorkerCounts {
    /// `run` is the scenario's own.
    pub fn of(scenario: &Scenario, run: &Run) -> Self {
        let (current, threads) = (scenario.cluster.workers, scenario.cluster.threads.max(1));
        let allowed = (limits::THREADS.most / u64::from(threads)) as u32;
        // A cap may lie far above anything that the job asks for.
        let used = run.summary.peak_workers.saturating_mul(2);
        let size = if scenario.cluster.autoscale.is_some() { current.min(used) } else { current };
        // A power of two keeps the range still while the count moves a little.
        let most = (size.next_power_of_two() * 4).max(16).min(allowed);
        let widest = run.rounds.iter().map(|round| round.pieces).max().unwrap_or(0);
        let far = widest.div_ceil(threads).clamp(most * 2, most * 8).min(allowed);
        Self { current, most, far, is_light: run.is_light() }
    }

    pub fn patch(workers: u32) -> Patch {
        set("cluster.workers", workers)
    }

    /// In rising order. They lie closer among few workers, where the curve bends most.
    pub fn all(self) -> Vec<u32> {
        let Self { current, most, far, is_light } = self;
        let halvings = (0..u32::BITS).map(|halvings| most >> halvings);
        let steps = (1..=16).flat_map(|step| [most * step / 32, most * step / 16]);
        let few = (1..8).map(|step| most * step / 64);
        let every = 1..=if is_light { MOST_ALL_TRIED } else { 0 };
        let near = halvings.chain(steps).chain(few).chain(every).chain([current / 2, current * 2]);
        let counts = near.filter(|&count| count <= most).chain([current, far]);
        order::set_of(counts.filter(|&count| count > 0)).into_iter().collect()
    }

    /// [`Self::all`], and those around the fewest that meet the deadline. That takes a few runs,
    /// and is for a job without chance.
    pub fn for_deadline(self, runner: &Runner, deadline: f64) -> Vec<u32> {
        let around =
            |enough: u32| (enough - 1..=enough + 2).filter(|it| (1..self.far).contains(it));
        let further = self.fewest_meeting(runner, deadline).into_iter().flat_map(around);
        order::set_of(self.all().into_iter().chain(further)).into_iter().collect()
    }

    /// By halving, which takes more workers to be no slower.
    fn fewest_meeting(self, runner: &Runner, deadline: f64) -> Option<u32> {
        let meets = |workers| runner.run(&[Self::patch(workers)]).whole.meets(deadline);
        let (mut too_few, mut enough) = (0, meets(self.far).then_some(self.far)?);
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if meets(middle) { enough = middle } else { too_few = middle }
        }
        Some(enough)
    }
}
