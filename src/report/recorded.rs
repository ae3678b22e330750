//! The part of a report that describes the log behind it.

use std::fmt;

use serde::Serialize;

use crate::{
    logs::import::Import,
    scenario::{FailureCause, LogOutcome, Scenario, Totals},
    units::{Bytes, Time},
    wording::printable,
};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct RecordedReport {
    outcome: LogOutcome,
    failure: Option<FailureReport>,
    #[serde(flatten)]
    totals: Totals,
    /// The recorded time that the simulation stands for. It passes `elapsed` where the log holds
    /// work after the last job that ended.
    covers: Option<Time>,
    /// How long the scenario took as it was imported.
    simulated: Option<Time>,
    /// Whether that was too far from the real run for any what-if to be trusted.
    doubtful: bool,
    peak_heap: Option<Bytes>,
    /// Whether the scenario was changed after its import.
    pub what_if: bool,
    /// Sentences on lost executors, and on failures that the application outlived.
    events: Vec<String>,
    /// Sentences on what the log lacks.
    gaps: Vec<String>,
    assumptions: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FailureReport {
    cause: FailureCause,
    /// Null once the scenario has been saved or sent, since a message may name hosts and paths.
    message: Option<String>,
    stage: Option<u32>,
    task: Option<u32>,
}

impl RecordedReport {
    /// `import` is the scenario's own, if the log is still at hand.
    pub fn of(scenario: &Scenario, import: Option<&Import>, what_if: bool) -> Option<Self> {
        let log = scenario.provenance()?;
        let assumptions = log.assumptions.iter().map(|assumption| match &assumption.switch {
            Some(switch) => format!("{} ({}=false turns this off.)", assumption.text, switch.path),
            None => assumption.text.clone(),
        });
        Some(Self {
            outcome: log.outcome,
            failure: log.failure.as_ref().map(|failure| FailureReport {
                cause: failure.cause,
                message: import.and_then(|import| import.message.clone()),
                stage: failure.stage,
                task: failure.task,
            }),
            totals: log.totals,
            covers: Some(scenario.recorded_time()),
            simulated: log.check.as_ref().map(|check| check.end),
            doubtful: crate::trial::is_doubtful(scenario),
            peak_heap: log.peak_heap,
            what_if,
            events: log.events.clone(),
            gaps: import.map_or_else(|| log.gaps.clone(), crate::dialect::gaps_of),
            assumptions: assumptions.collect(),
        })
    }
}

impl fmt::Display for RecordedReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_list("Missing from the log", &self.gaps, out)?;
        // They bear only on a prediction.
        write_list("Assumed", if self.what_if { &self.assumptions } else { &[] }, out)
    }
}

pub(super) fn write_list(heading: &str, lines: &[String], out: &mut fmt::Formatter) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(out, "\n{heading}")?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "  - {}", printable(line)))
}
