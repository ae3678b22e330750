//! A finding's remedies, as the rows of a table.

use serde::Serialize;

use crate::{
    diagnose::findings,
    dialect, improve,
    report::findings::RemedyReport,
    run::Run,
    scenario::Patch,
    trial::{Measures, Runner, Status},
    wording::duration,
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
    how: String,
    cells: Vec<String>,
    helps: bool,
    patches: Vec<Patch>,
}

impl Remedies {
    /// `finding` is a place among the findings of `run`, which is `simulated` or else was recorded.
    pub fn ranked(runner: &Runner, simulated: &Run, run: &Run, finding: usize) -> Self {
        let (scenario, mut rows) = (runner.scenario(), Vec::new());
        if let Some(finding) = findings(run).get(finding) {
            let remedies =
                improve::Remedies::of(runner, run, &Measures::priced(scenario, simulated), finding);
            let row = |(told, remedy): (RemedyReport, &improve::Remedy)| {
                let unfinished = match remedy.tried.measure.status {
                    Status::Failed => "fails",
                    Status::CutOff => "not known",
                    _ => "stalls",
                };
                let elapsed = remedy.tried.measure.elapsed.map_or(unfinished.into(), duration);
                let RemedyReport { label, note, helps, patches, terms, .. } = told;
                let cells = vec![elapsed, dialect::cost(scenario, remedy.tried.cost)];
                RemedyRow {
                    label,
                    note,
                    how: [terms.said(), terms.lines].concat().join(" "),
                    cells,
                    helps,
                    patches,
                }
            };
            rows.extend(
                RemedyReport::all(runner, finding, &remedies)
                    .into_iter()
                    .zip(&remedies.tried)
                    .map(row),
            );
        }
        Self { headings: vec!["Remedy, best first", "Elapsed", "Cost"], rows }
    }
}
