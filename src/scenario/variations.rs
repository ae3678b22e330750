//! One scenario under many small edits, as a sweep or a counterfactual needs it.

use std::sync::OnceLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Document, Original, Patch, Scenario, Shared,
    path::{self, Step},
};
use crate::error::Error;

/// The patch that gives a field this value.
pub(crate) fn set(path: impl Into<String>, value: impl Serialize) -> Patch {
    let mut value = json!(value);
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !field.is_null());
    }
    (path.into(), value)
}

/// The patch that removes a field, or an item of a list.
pub(crate) fn unset(path: impl Into<String>) -> Patch {
    (path.into(), Value::Null)
}

pub(crate) struct Variations {
    pub scenario: Scenario,
    /// Its document without the rounds and pins, which are nearly all of a large one and seldom
    /// edited.
    frame: Document,
    /// The same with the pins.
    with_pins: OnceLock<Document>,
    whole: OnceLock<Original>,
}

impl Variations {
    pub fn of(scenario: &Scenario) -> Self {
        let (frame, (with_pins, whole)) = (frame(scenario, false), Default::default());
        Self { scenario: scenario.clone(), frame, with_pins, whole }
    }

    /// Whether [`Self::with`] needs a second copy of the rounds' lists for these.
    pub fn edit_rounds(patches: &[Patch]) -> bool {
        touch(patches, "rounds")
    }

    /// The checked scenario that these patches give.
    pub fn with(&self, patches: &[Patch]) -> Result<Scenario, Error> {
        if Self::edit_rounds(patches) {
            let whole = self.whole.get_or_init(|| Original::new(Document::of(&self.scenario)));
            return whole.scenario(patches);
        }
        let edits_pins = touch(patches, "pins");
        let frame = match edits_pins {
            true => self.with_pins.get_or_init(|| frame(&self.scenario, true)),
            false => &self.frame,
        };
        let mut varied = frame.patched(patches)?.unchecked()?;
        let pooled = varied.jobs.iter_mut().zip(&self.scenario.jobs);
        let pooled = pooled.map(|(varied, own)| (&mut varied.job, &own.job));
        for (job, own) in pooled.chain([(&mut varied.job, &self.scenario.job)]) {
            match edits_pins {
                true => job.rounds = own.rounds.clone(),
                false => job.share_work_of(own),
            }
        }
        varied.validate().map(|()| varied)
    }
}

fn frame(scenario: &Scenario, keeps_pins: bool) -> Document {
    let mut bare = scenario.clone();
    for job in bare.all_jobs() {
        job.rounds = Shared::default();
        if !keeps_pins {
            job.pins = Shared::default();
        }
    }
    let mut frame = Document::of(&bare);
    if !bare.is_pool() && frame.get("job").is_none() {
        frame.set("job", json!({})).expect("a scenario is an object");
    }
    frame
}

/// Whether any of the patches could change this field of a job.
fn touch(patches: &[Patch], field: &str) -> bool {
    patches.iter().any(|(path, _)| match path::within_job(&path::steps(path).unwrap_or_default()) {
        Some([Step::Field(first), ..]) => *first == field,
        Some([]) => true,
        _ => false,
    })
}
