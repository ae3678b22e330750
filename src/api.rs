//! What programs may call. Whatever is public here stays so in every later release.

mod advice;
mod joining;
mod log;
mod many;
mod plot;

use std::{fmt, sync::Arc};

pub(crate) use joining::joined;
pub use log::{Log, LogFile};
pub use many::{RankedRun, Ranking};
pub use plot::{Plot, SvgOptions, SweepOptions};

use crate::{
    error::Error,
    logs::import::Import,
    parallel,
    report::{Report, Stages},
    scenario::Document,
    sim,
    trial::Twin,
};

/// A job, its cluster and what happens to that cluster. It displays as its JSON text.
///
/// ```
/// let mut scenario = piecework::Scenario::from_bytes(
///     br#"{"version": 1, "cluster": {"workers": 4},
///          "job": {"rounds": [{"name": "scan", "pieces": 8, "time": "10s"}]}}"#,
/// )?;
/// scenario.set("cluster.workers=8")?;
/// assert_eq!(serde_json::to_value(scenario.run()?)?["elapsed"], 10.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    document: Document,
    log: Option<Arc<Import>>,
}

impl Scenario {
    /// Reads a scenario's text. Its fields are checked when it is run, after any [`Self::set`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self { document: Document::from_bytes(bytes)?, log: None })
    }

    /// Applies `path=value`, where the value is JSON or bare text, and `null` removes the field.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        self.document.assign(assignment)
    }

    /// Puts the other scenario's job on this one's pool, in a group of its own, as the last of
    /// `jobs`. A scenario of one job first becomes a pool of its workers.
    pub fn add_job(&mut self, other: &Self) -> Result<(), Error> {
        let pool = crate::api::joined(&self.document.scenario()?, &other.document.scenario()?)?;
        *self = Self { document: Document::of(&pool), log: None };
        Ok(())
    }

    /// Refuses what [`Self::run`] would refuse before it starts.
    pub fn check(&self) -> Result<(), Error> {
        self.document.scenario().map(drop)
    }

    /// Simulates it. A job that fails or stalls is a report, not an error.
    pub fn run(&self) -> Result<Report, Error> {
        self.report(false)
    }

    /// As [`Self::run`], and then simulates what might cure each finding.
    pub fn run_with_remedies(&self) -> Result<Report, Error> {
        self.report(true)
    }

    fn report(&self, has_remedies: bool) -> Result<Report, Error> {
        let scenario = self.document.scenario()?;
        let (twin, log) = (Twin::default(), self.log.as_deref());
        let run = parallel::join(|| sim::simulate(&scenario), || twin.of(&scenario)).0?;
        let described = self.unchanged_log(&scenario).map_or(&run, |log| &log.run);
        let stages = log.and_then(|log| Stages::of(&scenario, described, Some(&log.run)).ok());
        let report = Report::of(&scenario, &run, &twin, log).with_stages(stages);
        let report = report.with_risk(&scenario, &run);
        Ok(if has_remedies { report.with_remedies(&scenario, described) } else { report })
    }

    fn unchanged_log(&self, scenario: &crate::scenario::Scenario) -> Option<&Import> {
        self.log.as_deref().filter(|_| !crate::trial::is_what_if(scenario))
    }
}

impl fmt::Debug for Scenario {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Scenario").finish_non_exhaustive()
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.document.text())
    }
}
