//! What is said of a scenario that came from a log: what really happened, how well it is simulated,
//! and how far to trust a what-if. All of it is drawn from the scenario's `recorded` section, so it
//! is said as well of one that was saved, edited or sent as a link.

mod cautions;
pub(super) mod story;
#[cfg(test)]
mod tests;
mod victims;

use crate::{
    run::Run,
    scenario::{Provenance, Scenario},
    trial::is_what_if,
};

/// A scenario from a log, with its simulated run.
#[derive(Clone, Copy)]
pub(super) struct FromLog<'a> {
    scenario: &'a Scenario,
    log: &'a Provenance,
    run: &'a Run,
    /// Whether the scenario was changed after its import.
    pub is_what_if: bool,
}

impl<'a> FromLog<'a> {
    pub fn of(scenario: &'a Scenario, run: &'a Run) -> Option<Self> {
        Some(Self { scenario, log: scenario.provenance()?, run, is_what_if: is_what_if(scenario) })
    }
}
