//! From a run to a decision, for programs.

use std::borrow::Cow;

use super::Scenario;
use crate::{
    error::Error,
    improve::{Advice, Search},
    plots::Options,
    report::Stages,
    run::Run,
    sim,
};

impl Scenario {
    /// Where the time and the money went: in the recorded run, for a log that was not changed.
    pub fn stages(&self) -> Result<Stages, Error> {
        let scenario = self.document.scenario()?;
        Stages::of(&scenario, &*self.described_run(&scenario)?, self.recorded_run())
    }

    /// Searches the engine's settings by simulating them. `deadline` is a time as a scenario writes it,
    /// and `on_progress` is told the share of the search that is done.
    pub fn advise(
        &self,
        deadline: Option<&str>,
        on_progress: impl Fn(f64),
    ) -> Result<Advice, Error> {
        let scenario = self.document.scenario()?;
        let mut search = Search::new(&scenario, deadline.map(Options::read_deadline).transpose()?)?;
        let run = self.described_run(&scenario)?;
        search.complete(&on_progress);
        search.advice(&run, self.recorded_run())
    }

    fn recorded_run(&self) -> Option<&Run> {
        self.log.as_deref().map(|log| &log.run)
    }

    fn described_run(&self, scenario: &crate::scenario::Scenario) -> Result<Cow<'_, Run>, Error> {
        match self.unchanged_log(scenario) {
            Some(log) => Ok(Cow::Borrowed(&log.run)),
            None => sim::simulate(scenario).map(Cow::Owned),
        }
    }
}
