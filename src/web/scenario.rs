//! A scenario's document in a worker.

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{blob::first_bytes, from_json, study::Study, to_js, to_json};
use crate::{
    api,
    controls::differences,
    error::Error,
    scenario::{Document, Original, Patch, Scenario, limits, nameless::Named},
    trial::{Measures, Runner},
};

/// A document, parsed once and patched for each run.
#[wasm_bindgen]
pub struct Source {
    original: Original,
    /// What it is without patches, if that is a good scenario.
    opened: OnceCell<Option<Scenario>>,
    /// The latest sweep's scenario with the patches that gave it, so that its runs share its rounds.
    swept: Option<(String, Runner)>,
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

    /// The text without its author's words, and what the chosen round and group are then called.
    #[wasm_bindgen(js_name = withoutNames)]
    pub fn without_names(
        &self,
        patches: &str,
        round: Option<String>,
        group: Option<String>,
    ) -> Result<JsValue, Error> {
        let mut scenario = self.scenario(patches)?;
        let aliases = scenario.leave_out_names();
        let alias = |named, name: Option<String>| aliases.of(named, &name?);
        let (round, group) = (alias(Named::Round, round), alias(Named::Group, group));
        let text = Document::of(&scenario).text();
        Ok(to_js(&serde_json::json!({ "text": text, "round": round, "group": group })))
    }

    /// `settings` are as one would paste them, with or without `--conf` or `-D` before each.
    pub fn configure(&self, patches: &str, settings: &str) -> Result<JsValue, Error> {
        let words = settings.split_whitespace().map(|word| word.trim_matches(['\'', '"', '\\']));
        let settings: Vec<_> = words.filter(|word| !["--conf", "-D", ""].contains(word)).collect();
        Ok(to_js(&crate::dialect::configure(&self.scenario(patches)?, &settings)?))
    }

    /// The `text` of a pool that has the guest's job too, and how many changes are `dropped`.
    pub fn joined(&self, patches: &str, guest: &Self, its_patches: &str) -> Result<JsValue, Error> {
        let (host, guest) = (self.scenario(patches)?, guest.scenario(its_patches)?);
        let pool = api::joined(&host, &guest)?;
        let dropped = host.changes.len() + guest.changes.len() - pool.changes.len();
        let text = Document::of(&pool).with_sizes_spelt().text();
        Ok(to_js(&serde_json::json!({ "text": text, "dropped": dropped })))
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
        Study::of(api::Study::new(&scenario, None))
    }

    /// One run of a sweep. A variation that is refused has a measure that says so.
    pub fn measure(&mut self, patches: &str, point: &str, seed: u32) -> Result<String, Error> {
        let point: Vec<Patch> = from_json(point)?;
        let scenario = self.runner(patches).and_then(|it| it.edited(&point));
        Ok(to_json(&Measures::of(scenario.map(|scenario| Scenario { seed, ..scenario }))))
    }
}

impl Source {
    fn runner(&mut self, patches: &str) -> Result<&Runner, Error> {
        let swept = match self.swept.take().filter(|(known, _)| known == patches) {
            Some(swept) => swept,
            None => (patches.into(), Runner::of(&self.scenario(patches)?)),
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
