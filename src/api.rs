//! The one application layer, under both the command line and the page. Whatever is public here stays so in every later release.

mod joining;
mod log;
mod many;
mod plot;
mod pooling;
mod study;

use std::{fmt, sync::Arc};

pub(crate) use joining::joined;
pub use log::{Log, LogFile};
pub use many::{RankedRun, Ranking};
pub use plot::{Plot, SvgOptions, SweepOptions};
pub use pooling::PoolEntry;
pub(crate) use study::Study;

use crate::{
    dialect::{Configured, configure},
    error::Error,
    logs::import::Import,
    plots::Options,
    report::{Advice, Report, Stages},
    scenario::Document,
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
    remarks: Vec<String>,
}

impl Scenario {
    /// Reads a scenario's text. Its fields are checked when it is run, after any [`Self::set`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self { document: Document::from_bytes(bytes)?, log: None, remarks: Vec::new() })
    }

    /// Applies `path=value`, where the value is JSON or bare text, and `null` removes the field.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        self.document.assign(assignment)
    }

    /// Applies settings of Spark or Hadoop together, each as `KEY=VALUE`. One that cannot be simulated
    /// is refused, and [`Self::remarks`] tells of any that does nothing to this job.
    pub fn configure(&mut self, settings: &[&str]) -> Result<(), Error> {
        if !settings.is_empty() {
            let Configured { patches, remarks } = configure(&self.document.scenario()?, settings)?;
            self.document = self.document.patched(&patches)?;
            self.remarks.extend(remarks);
        }
        Ok(())
    }

    /// Sentences on the settings that were given. A report's answer begins with them.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// Puts the other scenario's job on this one's pool, in a group of its own, as the last of
    /// `jobs`. A scenario of one job first becomes a pool of its workers.
    pub fn add_job(&mut self, other: &Self) -> Result<(), Error> {
        let pool = joined(&self.document.scenario()?, &other.document.scenario()?)?;
        *self = Self { document: Document::of(&pool), log: None, remarks: Vec::new() };
        Ok(())
    }

    /// Refuses what [`Self::run`] would refuse before it starts.
    pub fn check(&self) -> Result<(), Error> {
        self.document.scenario().map(drop)
    }

    /// Simulates it. A job that fails or stalls is a report, not an error.
    pub fn run(&self) -> Result<Report, Error> {
        Ok(self.study()?.report(false)?.after(&self.remarks))
    }

    /// As [`Self::run`], and then simulates what might cure each finding.
    pub fn run_with_remedies(&self) -> Result<Report, Error> {
        Ok(self.study()?.report(true)?.after(&self.remarks))
    }

    /// Where the time and the money went: in the recorded run, for a log that was not changed.
    pub fn stages(&self) -> Result<Stages, Error> {
        self.study()?.stages()
    }

    /// Searches the engine's settings by simulating them. `deadline` is a time as a scenario writes it,
    /// and `on_progress` is told the share of the search that is done.
    pub fn advise(
        &self,
        deadline: Option<&str>,
        on_progress: impl Fn(f64),
    ) -> Result<Advice, Error> {
        let (study, deadline) = (self.study()?, deadline.map(Options::read_deadline).transpose()?);
        if let Some((advice, _)) = study.own_advice(deadline)? {
            return Ok(advice);
        }
        let mut search = study.search()?;
        search.complete(&on_progress);
        study.advice(&search, deadline)
    }

    fn study(&self) -> Result<Study, Error> {
        Ok(Study::new(&self.document.scenario()?, self.log.clone()))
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
