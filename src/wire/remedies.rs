//! A finding's remedies, as the rows of a table.

use serde::Serialize;

use crate::{
    figure::Patch,
    improve::Remedy,
    run::{Outcome, Run},
    scenario::Scenario,
    wording,
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Remedies {
    headings: Vec<&'static str>,
    /// Best first.
    rows: Vec<RemedyRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RemedyRow {
    label: String,
    note: String,
    /// Its settings and changes of code, for a job from a log.
    in_spark: String,
    cells: Vec<String>,
    helps: bool,
    patches: Vec<Patch>,
}

impl Remedies {
    /// `finding` is a place among the run's findings.
    pub fn ranked(scenario: &Scenario, run: &Run, finding: usize) -> Self {
        let findings = crate::diagnose::findings(run);
        let remedies =
            findings.get(finding).map(|finding| crate::improve::remedies(scenario, run, finding));
        let mut headings = vec!["Remedy, best first", "Elapsed", "Cost"];
        let has_memory = scenario.cluster.memory.is_some();
        headings.extend(has_memory.then_some("Memory"));
        let row = |Remedy { label, note, helps, patches, after, in_spark, .. }| {
            let unfinished = match after.outcome {
                Outcome::Failed => "fails",
                Outcome::CutOff => "not known",
                _ => "stalls",
            };
            let elapsed = after.elapsed.map_or(unfinished.into(), wording::duration);
            let mut cells = vec![elapsed, wording::worker_time(after.worker_hours * 3600.0)];
            let memory =
                format!("{} GiB-hours", wording::number(after.memory_gib_hours.unwrap_or(0.0)));
            cells.extend(has_memory.then_some(memory));
            let in_spark = [in_spark.arguments(), in_spark.steps].concat().join(" ");
            RemedyRow { label, note, in_spark, cells, helps, patches }
        };
        Self { headings, rows: remedies.into_iter().flatten().map(row).collect() }
    }
}
