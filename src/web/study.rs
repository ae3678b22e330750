//! A scenario in a worker: its document, its run and its sweeps.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{account::Account, blob::first_bytes, from_json, remedies, to_js, to_json};
use crate::{
    error::Error,
    run::Run,
    scenario::{Document, Original, Patch, Scenario, fields::Panel, limits},
    sim,
    study::{self, Kind, Measure, Report, Views},
};

/// A menu of more rounds than this helps nobody.
const MOST_ROUNDS_OFFERED: usize = 200;

/// A document, parsed once and patched for each run.
#[wasm_bindgen]
pub struct Source(Original);

#[wasm_bindgen]
impl Source {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &Blob) -> Result<Self, Error> {
        Ok(Self(Original::new(Document::from_bytes(&text_of(text)?)?)))
    }

    /// A saved scenario's text, comments and all, if it is a good one.
    #[wasm_bindgen(js_name = checkedText)]
    pub fn checked_text(file: &Blob) -> Result<String, Error> {
        let bytes = text_of(file)?;
        Document::from_bytes(&bytes)?.scenario()?;
        Ok(Document::decode(&bytes).unwrap_or_default().into_owned())
    }

    pub fn check(&self, patches: &str) -> Result<(), Error> {
        self.scenario(patches).map(drop)
    }

    pub fn text(&self, patches: &str) -> Result<String, Error> {
        Ok(self.0.patched(&from_json::<Vec<Patch>>(patches)?)?.text())
    }

    pub fn study(&self, patches: &str) -> Result<Study, Error> {
        let scenario = self.scenario(patches)?;
        let run = sim::simulate(&scenario)?;
        Ok(Study { views: Views::new(&run), scenario, run })
    }

    /// One run of a sweep. A variation that is refused has a measure that says so.
    pub fn measure(&self, patches: &str, point: &str, seed: u32) -> Result<String, Error> {
        let mut patches: Vec<Patch> = from_json(patches)?;
        patches.append(&mut from_json(point)?);
        let scenario = self.0.scenario(&patches);
        let summary = scenario.and_then(|scenario| sim::summarize(&Scenario { seed, ..scenario }));
        Ok(to_json(&summary.as_ref().map(Measure::from).unwrap_or_default()))
    }
}

impl Source {
    fn scenario(&self, patches: &str) -> Result<Scenario, Error> {
        self.0.scenario(&from_json::<Vec<Patch>>(patches)?)
    }
}

fn text_of(file: &Blob) -> Result<Vec<u8>, Error> {
    limits::TEXT.check(file.size() as u64, "")?;
    first_bytes(file, usize::MAX)
}

/// A scenario and its run.
#[wasm_bindgen]
pub struct Study {
    scenario: Scenario,
    run: Run,
    views: Views,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Overview<'a> {
    account: Account,
    name: Option<&'a str>,
    report: Report,
    rounds: Vec<&'a str>,
    has_chance: bool,
    is_light: bool,
    panel: Panel,
}

#[wasm_bindgen]
impl Study {
    /// `controls` names the only fields to give controls for.
    pub fn overview(&self, controls: Option<Vec<String>>) -> Result<JsValue, Error> {
        let Self { scenario, run, .. } = self;
        let report = Report::of(scenario, run);
        let rounds = run.rounds.iter().take(MOST_ROUNDS_OFFERED);
        Ok(to_js(&Overview {
            account: Account::of(scenario, run, report.answer().into()),
            name: scenario.name.as_deref(),
            report,
            rounds: rounds.map(|round| round.name.as_str()).collect(),
            has_chance: scenario.has_chance(),
            is_light: run.is_light(),
            panel: match controls {
                Some(paths) => Panel::named(scenario, run.summary.end, &paths)?,
                None => Panel::of(scenario, run.summary.end),
            },
        }))
    }

    pub fn view(&self, kind: &str, viewport: &str) -> Result<String, Error> {
        let (kind, viewport): (Kind, _) = (kind.parse()?, from_json(viewport)?);
        // Other views have words for a run that gives them nothing to show.
        if !kind.suits(self.scenario.job.engine) {
            return Err(kind.refusal(&self.scenario, &self.run));
        }
        Ok(to_json(&self.views.figure(&self.scenario, &self.run, kind, &viewport)))
    }

    pub fn remedies(&self, finding: usize) -> JsValue {
        remedies::ranked(&self.scenario, &self.run, finding)
    }

    pub fn sweep(&self, kind: &str, options: &str) -> Result<Sweep, Error> {
        study::Sweep::plan(&self.scenario, &self.run, kind.parse()?, &from_json(options)?)
            .map(Sweep)
    }
}

#[wasm_bindgen]
pub struct Sweep(study::Sweep);

#[wasm_bindgen]
impl Sweep {
    pub fn trials(&self) -> JsValue {
        to_js(&self.0.trials())
    }

    /// `measures` lists each point's, or null for one that is still to come.
    pub fn figure(&self, measures: &str) -> Result<String, Error> {
        Ok(to_json(&self.0.figure(&from_json::<Vec<Option<Measure>>>(measures)?)))
    }
}
