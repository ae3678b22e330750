//! Scenario in, run out. The simulator does no I/O, reads no clock, and never knows where a
//! scenario came from. Start reading at `world`, which drives the jobs of every engine.

mod agenda;
mod batch;
mod continuous;
mod fleet;
mod ids;
mod index_set;
mod job;
mod observer;
mod random;
#[cfg(test)]
pub(crate) mod tests;
mod together;
mod world;

use std::borrow::Cow;

use batch::BatchJob;
use continuous::ContinuousJob;
use job::Job;
use world::{Arrival, World};

use crate::{
    error::Error,
    run::{Run, Summary},
    scenario::{Engine, Scenario, graph::Graph},
    units::Time,
};

/// Keeps a count that is whole but for rounding from becoming its neighbour.
const ROUNDING: f64 = 1e-9;

/// How a run is made. Neither choice changes what happens in it.
#[derive(Clone, Copy)]
struct Manner {
    keeps_all: bool,
    /// The relay, and the parking of rounds. Only a test has reason to go without.
    takes_short_cuts: bool,
}

/// The whole record of a run. An error is a limit that was met while running.
pub(crate) fn simulate(scenario: &Scenario) -> Result<Run, Error> {
    run(scenario, Manner { keeps_all: true, takes_short_cuts: true })
}

/// The same run's totals, with nothing else kept.
pub(crate) fn summarize(scenario: &Scenario) -> Result<Summary, Error> {
    outline(scenario).map(|run| run.summary)
}

/// The same run without its attempts, rounds and pins. Continuous jobs in a pool are kept whole.
pub(crate) fn outline(scenario: &Scenario) -> Result<Run, Error> {
    run(scenario, Manner { keeps_all: false, takes_short_cuts: true })
}

/// The pieces of each round of a job that ends, as they are planned at its start.
pub(crate) fn planned_counts(scenario: &Scenario) -> Result<Vec<u32>, Error> {
    batch::planned_counts(scenario, &*scenario.job.graph()?)
}

/// The same totals, by the whole loop at every instant.
#[cfg(feature = "bench")]
pub(crate) fn summarize_the_long_way(scenario: &Scenario) -> Result<Summary, Error> {
    run(scenario, Manner { keeps_all: false, takes_short_cuts: false }).map(|run| run.summary)
}

fn run(scenario: &Scenario, manner: Manner) -> Result<Run, Error> {
    if scenario.is_pool() {
        return together::run(scenario, manner);
    }
    let graph = graph_of(scenario)?;
    let start = Box::new(|| start(scenario, graph.as_deref(), manner).map(|(job, _)| job));
    let sole = Arrival { at: Time::ZERO, group: None, scenario, start };
    let (mut ended, _) = World::new(scenario, vec![sole]).run()?;
    Ok(ended.remove(0).run)
}

/// None for a continuous job, which has no rounds.
fn graph_of(scenario: &Scenario) -> Result<Option<Cow<'_, Graph<'_>>>, Error> {
    (scenario.job.engine != Engine::Continuous).then(|| scenario.job.graph()).transpose()
}

/// The job at its start, with the number of pieces planned for it.
fn start<'a>(
    scenario: &'a Scenario,
    graph: Option<&'a Graph<'a>>,
    manner: Manner,
) -> Result<(Box<dyn Job<'a> + 'a>, u32), Error> {
    let Some(graph) = graph else {
        return Ok((Box::new(ContinuousJob::new(scenario, manner.keeps_all)), 0));
    };
    let job = BatchJob::new(scenario, graph, manner)?;
    let pieces = job.pieces_remaining();
    Ok((Box::new(job), pieces))
}
