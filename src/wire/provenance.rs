//! What the page says of the log behind a scenario, whether or not that log is still open.

use serde::Serialize;

use super::account::first_sentence;
use crate::scenario::{Document, Scenario};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Provenance<'a> {
    is_what_if: bool,
    /// What really happened, in one sentence.
    recorded: String,
    /// What the answer goes on to predict. Empty for a what-if, whose whole answer is a prediction.
    prediction: String,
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
    pub fn of(scenario: &'a Scenario, answer: &str) -> Option<Self> {
        let log = scenario.provenance()?;
        let story = crate::dialect::recorded_answer(scenario, None).join(" ");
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
        Some(Self {
            is_what_if: crate::trial::is_what_if(scenario),
            recorded: story[..first_sentence(&story)].into(),
            prediction: answer.strip_prefix(&story).unwrap_or_default().trim().into(),
            assumptions: assumptions.collect(),
        })
    }
}
