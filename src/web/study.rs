//! A scenario in a worker: its document, its run and its sweeps.

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{blob::first_bytes, from_json, to_js, to_json};
use crate::{
    controls::differences,
    error::Error,
    plots::{Kind, Views},
    report::Report,
    run::Run,
    scenario::{Document, Original, Patch, Scenario, Variations, limits},
    sim,
    trial::{Measures, Risk, Twin},
    wire::{Comparison, Overview, Remedies},
};

/// A document, parsed once and patched for each run.
#[wasm_bindgen]
pub struct Source {
    original: Original,
    /// What it is without patches, if that is a good scenario.
    opened: OnceCell<Option<Scenario>>,
    /// The latest sweep's scenario with the patches that gave it, so that its runs share its rounds.
    swept: Option<(String, Variations)>,
}

#[wasm_bindgen]
impl Source {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &Blob) -> Result<Self, Error> {
        let original = Original::new(Document::from_bytes(&text_of(text)?)?);
        Ok(Self { original, opened: OnceCell::new(), swept: None })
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
        Ok(self.original.patched(&from_json::<Vec<Patch>>(patches)?)?.text())
    }

    /// The text of a pool that has the guest's job too.
    pub fn joined(&self, patches: &str, guest: &Self, its_patches: &str) -> Result<String, Error> {
        let pool = crate::api::joined(&self.scenario(patches)?, &guest.scenario(its_patches)?)?;
        Ok(Document::of(&pool).text())
    }

    pub fn study(&self, patches: &str) -> Result<Study, Error> {
        let scenario = self.scenario(patches)?;
        // A value that was moved and moved back may be spelt otherwise, but makes no what-if.
        let opened = scenario
            .provenance()
            .and_then(|_| self.opened.get_or_init(|| self.original.scenario(&[]).ok()).as_ref());
        let unchanged =
            opened.filter(|it| **it != scenario && differences(it, &scenario).is_empty());
        let scenario = unchanged.cloned().unwrap_or(scenario);
        let run = sim::simulate(&scenario)?;
        let (twin, report) = Default::default();
        Ok(Study { views: Views::new(&run), twin, report, scenario, run })
    }

    /// One run of a sweep. A variation that is refused has a measure that says so.
    pub fn measure(&mut self, patches: &str, point: &str, seed: u32) -> Result<String, Error> {
        let point: Vec<Patch> = from_json(point)?;
        let scenario = match Variations::edit_rounds(&point) {
            true => self.original.scenario(&[from_json(patches)?, point].concat()),
            false => self.variations(patches).and_then(|it| it.with(&point)),
        };
        Ok(to_json(&Measures::of(scenario.map(|scenario| Scenario { seed, ..scenario }))))
    }
}

impl Source {
    fn variations(&mut self, patches: &str) -> Result<&Variations, Error> {
        let swept = match self.swept.take().filter(|(known, _)| known == patches) {
            Some(swept) => swept,
            None => (patches.into(), Variations::of(&self.scenario(patches)?)),
        };
        Ok(&self.swept.insert(swept).1)
    }

    fn scenario(&self, patches: &str) -> Result<Scenario, Error> {
        self.original.scenario(&from_json::<Vec<Patch>>(patches)?)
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
    twin: Twin,
    /// Kept, since its sentence and verdict take further runs.
    report: OnceCell<Report>,
}

#[wasm_bindgen]
impl Study {
    /// `controls` names the only fields to give controls for.
    pub fn overview(&self, controls: Option<Vec<String>>) -> Result<JsValue, Error> {
        let report =
            self.report.get_or_init(|| Report::of(&self.scenario, &self.run, &self.twin, None));
        Ok(to_js(&Overview::of(&self.scenario, &self.run, report, controls.as_deref())?))
    }

    pub fn risk(&self) -> Result<JsValue, Error> {
        Ok(to_js(&Risk::of(&self.scenario, &self.run)))
    }

    pub fn beside(&self, baseline: &Self) -> Result<JsValue, Error> {
        Ok(to_js(&Comparison::of((&baseline.scenario, &baseline.run), (&self.scenario, &self.run))))
    }

    pub fn view(&self, kind: &str, viewport: &str) -> Result<String, Error> {
        let (kind, viewport): (Kind, _) = (kind.parse()?, from_json(viewport)?);
        // Other views have words for a run that gives them nothing to show.
        if !kind.suits(&self.scenario) {
            return Err(kind.refusal(&self.scenario, &self.run));
        }
        Ok(to_json(&self.views.figure(&self.scenario, &self.run, kind, &viewport)))
    }

    pub fn remedies(&self, finding: usize) -> Result<JsValue, Error> {
        Ok(to_js(&Remedies::ranked(&self.scenario, &self.run, finding)))
    }

    pub fn sweep(&self, kind: &str, options: &str) -> Result<Sweep, Error> {
        let Self { scenario, run, twin, .. } = self;
        crate::plots::Sweep::plan(scenario, run, twin, kind.parse()?, &from_json(options)?)
            .map(Sweep)
    }
}

impl Study {
    pub(super) fn subject(&self) -> (&Scenario, &Run) {
        (&self.scenario, &self.run)
    }
}

#[wasm_bindgen]
pub struct Sweep(crate::plots::Sweep);

#[wasm_bindgen]
impl Sweep {
    pub fn trials(&self) -> JsValue {
        to_js(&self.0.trials())
    }

    /// Makes a few of the runs that are not among the trials. False once there are no more.
    pub fn advance(&mut self) -> bool {
        self.0.advance()
    }

    /// `measures` lists each point's, or null for one that is still to come.
    pub fn figure(&self, measures: &str) -> Result<String, Error> {
        Ok(to_json(&self.0.figure(&from_json::<Vec<Option<Measures>>>(measures)?)))
    }
}
