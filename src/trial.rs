//! Edits in, measures out: the one way in which sweeps, remedies, advice and risk ask for runs.

pub(crate) mod bill;
pub(crate) mod cost;
pub(crate) mod likely;
pub(crate) mod measure;
pub(crate) mod odds;
mod pool;
pub(crate) mod stream;
mod trust;
pub(crate) mod tuned;
pub(crate) mod twin;
pub(crate) mod verdict;
mod workers;

use std::ops::Range;

pub(crate) use likely::Likely;
pub(crate) use measure::{Measure, Status};
pub(crate) use odds::Risk;
pub(crate) use pool::{JobMeasure, Measures};
pub(crate) use trust::{Threat, is_doubtful, is_what_if, mismatch, miss, miss_of, threat};
pub(crate) use twin::Twin;
pub(crate) use workers::WorkerCounts;

use crate::{
    error::Error,
    parallel,
    run::Run,
    scenario::{Patch, Scenario, Variations},
    sim,
};

/// Runs one scenario under many small edits. An edit is always a list of patches, so the run that
/// was measured is the run that adopting those patches gives.
pub(crate) struct Runner(Variations);

impl Runner {
    pub fn of(scenario: &Scenario) -> Self {
        Self(Variations::of(scenario))
    }

    pub fn scenario(&self) -> &Scenario {
        &self.0.scenario
    }

    pub fn edited(&self, patches: &[Patch]) -> Result<Scenario, Error> {
        self.0.with(patches)
    }

    /// An edit that is refused has a measure that says so.
    pub fn run(&self, patches: &[Patch]) -> Measures {
        Measures::of(self.edited(patches))
    }

    pub fn run_with_seed(&self, patches: &[Patch], seed: u32) -> Measures {
        Measures::of(self.edited(patches).map(|scenario| Scenario { seed, ..scenario }))
    }

    /// The whole record of a run, for one who needs more than its measure.
    pub fn record(&self, patches: &[Patch]) -> Result<Run, Error> {
        sim::simulate(&self.edited(patches)?)
    }

    /// One edit under these turns of the seeds of [`odds`], on all cores.
    pub fn run_over_seeds(&self, patches: &[Patch], turns: Range<u32>) -> Vec<Measure> {
        match self.edited(patches) {
            Ok(edited) => odds::measures(&edited, turns),
            Err(_) => vec![Measure::default(); turns.len()],
        }
    }

    /// On all cores.
    pub fn run_all(&self, edits: &[Vec<Patch>]) -> Vec<Measures> {
        parallel::map(edits, |patches| self.run(patches))
    }
}
