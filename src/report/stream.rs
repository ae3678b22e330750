//! A continuous job's own figures, in the published form.

use std::fmt;

use serde::Serialize;

use crate::{
    dialect::stream as words,
    run::Run,
    scenario::Scenario,
    trial::stream::{Headroom, time_to_recover},
    wording::printable,
};

/// Rates are records a second, as the run ends. They are null unless the job is then running.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct StreamReport {
    input_rate: Option<f64>,
    capacity: Option<f64>,
    /// The share by which the input may grow.
    headroom: Option<f64>,
    bottleneck: Option<String>,
    /// Seconds to catch up after losing a worker at the worst moment, at its peak input and as it
    /// starts. Null if it never does.
    recovery: Option<f64>,
    #[serde(skip)]
    lines: Vec<(&'static str, String)>,
    #[serde(skip)]
    pub is_measured: bool,
}

impl StreamReport {
    /// None unless the run is a continuous job's.
    pub fn of(scenario: &Scenario, run: &Run) -> Option<Self> {
        run.continuous.as_ref()?;
        let (room, recovery) = (Headroom::of(scenario, run), time_to_recover(scenario));
        let mut lines = Vec::from_iter(room.map(|it| ("Headroom", words::headroom(scenario, &it))));
        // A job that changes size has no one time to recover.
        if scenario.job.is_measured()
            && scenario.changes.is_empty()
            && scenario.cluster.autoscale.is_none()
        {
            lines.push(("Recovery", words::recovery(scenario, recovery)));
        }
        Some(Self {
            is_measured: scenario.job.is_measured(),
            input_rate: room.map(|it| it.input),
            capacity: room.map(|it| it.capacity),
            headroom: room.map(|it| it.spare()),
            bottleneck: room.map(|it| scenario.job.operators[it.bottleneck].name.to_string()),
            recovery,
            lines,
        })
    }
}

impl fmt::Display for StreamReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.lines
            .iter()
            .try_for_each(|(label, text)| writeln!(out, "{label:<11}{}", printable(text)))
    }
}
