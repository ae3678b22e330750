//! What the page says of the log behind a scenario, whether or not that log is still open.

use serde::Serialize;

use crate::{
    scenario::{Document, Scenario},
    trial::is_what_if,
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Provenance<'a> {
    is_what_if: bool,
    assumptions: Vec<Assumed<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Assumed<'a> {
    text: &'a str,
    switch: Option<Toggle<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Toggle<'a> {
    label: &'a str,
    path: &'a str,
    on: bool,
}

impl<'a> Provenance<'a> {
    pub(super) fn of(scenario: &'a Scenario) -> Option<Self> {
        let log = scenario.provenance()?;

        // No switch is inside a round, and the rounds are nearly all of the document.
        let mut frame = scenario.clone();
        frame.job.rounds.clear();
        let document = Document::of(&frame);
        let assumptions = log.assumptions.iter().map(|assumption| Assumed {
            text: &assumption.text,
            switch: assumption.switch.as_ref().map(|switch| Toggle {
                label: &switch.label,
                path: &switch.path,
                on: document.get(&switch.path).is_none_or(|value| *value != false),
            }),
        });
        let is_what_if = is_what_if(scenario);
        Some(Self { is_what_if, assumptions: assumptions.collect() })
    }
}
