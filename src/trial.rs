//! Edits in, measures out: the one way in which sweeps, remedies, advice and risk ask for runs.

pub(crate) mod bill;
pub(crate) mod cost;
pub(crate) mod likely;
pub(crate) mod measure;
pub(crate) mod odds;
mod pool;
mod trust;
pub(crate) mod twin;
pub(crate) mod verdict;

pub(crate) use likely::Likely;
pub(crate) use measure::{Measure, Status};
pub(crate) use odds::Risk;
pub(crate) use pool::{JobMeasure, Measures};
pub(crate) use trust::{Threat, is_doubtful, is_what_if, mismatch, miss, threat};
pub(crate) use twin::Twin;

use crate::{
    error::Error,
    parallel,
    scenario::{Patch, Scenario, Variations},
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

    /// On all cores.
    pub fn run_all(&self, edits: &[Vec<Patch>]) -> Vec<Measures> {
        parallel::map(edits, |patches| self.run(patches))
    }
}
