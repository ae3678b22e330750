//! One scenario under many small edits, as a sweep or a counterfactual needs it.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Document, Patch, Round, Scenario, Shared,
    path::{self, Step},
    reader::Reader,
    round::BULK,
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
    whole: OnceLock<Document>,
}

impl Variations {
    pub fn of(scenario: &Scenario) -> Self {
        let (frame, (with_pins, whole)) = (frame(scenario, false), Default::default());
        Self { scenario: scenario.clone(), frame, with_pins, whole }
    }

    /// The checked scenario that these patches give.
    pub fn with(&self, patches: &[Patch]) -> Result<Scenario, Error> {
        let (mut of_rounds, mut others) = (Vec::new(), Vec::new());
        for patch in patches {
            match RoundEdit::of(&self.scenario, patch) {
                Some(edit) => of_rounds.push(edit),
                None => others.push(patch.clone()),
            }
        }
        if touch(&others, "rounds") {
            return self
                .whole
                .get_or_init(|| Document::of(&self.scenario))
                .patched(patches)?
                .scenario();
        }
        let (patches, edits_pins) = (&others, touch(&others, "pins"));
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
        of_rounds.iter().try_for_each(|edit| edit.apply(&mut varied))?;
        varied.validate().map(|()| varied)
    }
}

/// A patch to one small field of one round, for which no other round has to be read again.
struct RoundEdit<'a> {
    job: Option<usize>,
    round: usize,
    field: &'a str,
    value: &'a Value,
}

impl<'a> RoundEdit<'a> {
    fn of(scenario: &Scenario, (path, value): &'a Patch) -> Option<Self> {
        let steps = path::steps(path).ok()?;
        let &[Step::Field("rounds"), Step::Index(round), Step::Field(first), ..] =
            path::within_job(&steps)?
        else {
            return None;
        };
        let (job, rounds) = match steps[1] {
            Step::Index(job) => (Some(job), &scenario.jobs.get(job)?.job.rounds),
            Step::Field(_) => (None, &scenario.job.rounds),
        };
        let (_, field) = path.split_once(&format!("rounds[{round}]."))?;
        (round < rounds.len() && !BULK.contains(&first)).then_some(Self {
            job,
            round,
            field,
            value,
        })
    }

    fn apply(&self, scenario: &mut Scenario) -> Result<(), Error> {
        let (job, owner) = match self.job {
            Some(place) => (&mut scenario.jobs[place].job, format!("jobs[{place}].job")),
            None => (&mut scenario.job, "job".into()),
        };
        let round = &mut job.rounds[self.round];
        let mut bare = round.clone();
        bare.share_bulk_of(&Round::default());
        let mut json = json!(bare);
        path::set(&mut json, self.field, self.value.clone())?;
        let within = |error: Error| error.within(&format!("{owner}.rounds[{}]", self.round));
        let mut edited = Round::deserialize(Reader(&json)).map_err(within)?;
        edited.share_bulk_of(round);
        *round = edited;
        Ok(())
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
