//! Scenario in, run out. The simulator does no I/O, reads no clock, and never knows where a
//! scenario came from.

mod batch;
mod cluster;
mod continuous;
mod index_set;
mod observer;
mod random;
#[cfg(test)]
mod tests;

use observer::Observer;

use crate::{
    error::Error,
    run::{Run, Summary},
    scenario::{Engine, Scenario},
};

/// The whole record of a run. An error is a limit that was met while running.
pub(crate) fn simulate(scenario: &Scenario) -> Result<Run, Error> {
    observe(scenario, Observer::keeping_all())
}

/// The same run's totals, with nothing else kept.
pub(crate) fn summarize(scenario: &Scenario) -> Result<Summary, Error> {
    observe(scenario, Observer::keeping_nothing()).map(|run| run.summary)
}

fn observe(scenario: &Scenario, observer: Observer) -> Result<Run, Error> {
    match scenario.job.engine {
        Engine::Batch | Engine::DiskToDisk => batch::run(scenario, observer),
        Engine::Continuous => continuous::run(scenario, observer),
    }
}
