//! A scenario in a worker: its document, its run and its sweeps.

use std::cell::OnceCell;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{account::Account, blob::first_bytes, from_json, remedies, to_js, to_json};
use crate::{
    error::Error,
    figure::Patch,
    run::Run,
    scenario::{Document, Scenario, fields::Panel, limits},
    sim,
    study::{self, Measure, Report, Views},
};

/// A menu of more rounds than this helps nobody.
const MOST_ROUNDS_OFFERED: usize = 200;

/// A document, parsed once and patched for each run.
#[wasm_bindgen]
pub struct Source(Document);

#[wasm_bindgen]
impl Source {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &Blob) -> Result<Self, Error> {
        limits::TEXT.check(text.size() as u64, "")?;
        Document::from_bytes(&first_bytes(text, usize::MAX)?).map(Self)
    }

    /// A saved scenario's text, comments and all, if it is a good one.
    #[wasm_bindgen(js_name = checkedText)]
    pub fn checked_text(file: &Blob) -> Result<String, Error> {
        Self::new(file)?.0.scenario()?;
        Ok(Document::decode(&first_bytes(file, usize::MAX)?).unwrap_or_default().into_owned())
    }

    pub fn check(&self, patches: &str) -> Result<(), Error> {
        self.patched(patches)?.scenario().map(drop)
    }

    pub fn text(&self, patches: &str) -> Result<String, Error> {
        Ok(self.patched(patches)?.text())
    }

    pub fn study(&self, patches: &str) -> Result<Study, Error> {
        let scenario = self.patched(patches)?.scenario()?;
        let run = sim::simulate(&scenario)?;
        Ok(Study { views: OnceCell::new(), scenario, run })
    }
}

impl Source {
    fn patched(&self, patches: &str) -> Result<Document, Error> {
        let mut document = self.0.clone();
        for (path, value) in from_json::<Vec<Patch>>(patches)? {
            document.set(&path, value)?;
        }
        Ok(document)
    }
}

/// A scenario and its run.
#[wasm_bindgen]
pub struct Study {
    scenario: Scenario,
    run: Run,
    /// Built when first drawn, since a worker that only sweeps has no use for it.
    views: OnceCell<Views>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Overview<'a> {
    account: Account,
    name: Option<&'a str>,
    report: Report,
    rounds: Vec<&'a str>,
    has_chance: bool,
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
            panel: match controls {
                Some(paths) => Panel::named(scenario, run.summary.end, &paths)?,
                None => Panel::of(scenario, run.summary.end),
            },
        }))
    }

    pub fn view(&self, kind: &str, viewport: &str) -> Result<String, Error> {
        let (kind, viewport) = (kind.parse()?, from_json(viewport)?);
        let views = self.views.get_or_init(|| Views::new(&self.run));
        Ok(to_json(&views.figure(&self.scenario, &self.run, kind, &viewport)))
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
    pub fn points(&self) -> usize {
        self.0.len()
    }

    #[wasm_bindgen(js_name = coarsePoints)]
    pub fn coarse_points(&self) -> usize {
        self.0.coarse_len()
    }

    pub fn measure(&self, point: usize) -> String {
        to_json(&self.0.measure(point))
    }

    /// `measures` lists each point's, or null for one that is still to come.
    pub fn figure(&self, measures: &str) -> Result<String, Error> {
        Ok(to_json(&self.0.figure(&from_json::<Vec<Option<Measure>>>(measures)?)))
    }
}
