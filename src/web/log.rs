//! An event log in a worker of its own. Only the second module, which is fetched on demand, has it.

use std::{rc::Rc, sync::Arc};

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{
    blob::{BlobReader, first_bytes},
    from_json,
    many::Neighbours,
    study::Study,
    to_js, to_json,
};
use crate::{
    api,
    error::Error,
    logs::{self, import::Import, recording::Recording},
    report::page::{Account, LogSummary},
    scenario::{Document, Patch},
};

/// Progress is reported in this many steps.
const PROGRESS_STEPS: u64 = 200;

/// Every application attempt in some files.
#[wasm_bindgen]
pub struct Log(Rc<[Recording]>);

#[wasm_bindgen]
impl Log {
    #[wasm_bindgen(js_name = isLog)]
    pub fn is_log(file: &Blob) -> Result<bool, Error> {
        Ok(logs::looks_like_log(&first_bytes(file, logs::SNIFF_BYTES)?))
    }

    /// `on_progress` is called with the share read.
    #[wasm_bindgen(constructor)]
    pub fn new(
        paths: Vec<String>,
        files: Vec<Blob>,
        on_progress: &Function,
    ) -> Result<Self, Error> {
        let source = |(name, file): (String, Blob)| logs::Source {
            name,
            len: file.size() as u64,
            open: Box::new(move || Ok(Box::new(BlobReader::new(file.clone())))),
        };
        let mut reported = 0;
        let mut progress = |done: u64, total: u64| {
            let step = done.saturating_mul(PROGRESS_STEPS) / total.max(1);
            if std::mem::replace(&mut reported, step) != step {
                let share = step as f64 / PROGRESS_STEPS as f64;
                let _ = on_progress.call1(&JsValue::NULL, &share.into());
            }
        };
        let sources = paths.into_iter().zip(files).map(source).collect();
        let read = logs::read(sources, &mut progress);
        read.map(|all| Self(all.into())).map_err(|error| Error::new(error.to_string()))
    }

    pub fn applications(&self) -> Vec<String> {
        self.0.iter().map(Recording::label).collect()
    }

    /// The text of a Flink job's scenario. None for any other, which has a [`Self::part`].
    pub fn stream(&self, application: usize) -> Result<Option<String>, Error> {
        let stream = self.0.get(application).and_then(logs::flink::scenario).transpose()?;
        Ok(stream.map(|it| Document::of(&it).text()))
    }

    /// `others` are the further runs to learn from.
    pub fn part(&self, application: usize, scope: &str, others: &[u32]) -> Result<LogPart, Error> {
        let recording =
            |place: usize| self.0.get(place).ok_or(Error::new("there is no such application"));
        let others = others.iter().map(|&place| recording(place as usize));
        let (recording, others) = (recording(application)?, others.collect::<Result<Vec<_>, _>>()?);
        let (scopes, more_scopes) = logs::scopes(recording);
        let chosen = scopes.iter().map(|&(offered, _)| offered).find(|it| it.id() == scope);
        let chosen = chosen.ok_or(Error::new("there is no such part"))?;
        let import =
            Arc::new(crate::dialect::with_notes(logs::import(recording, chosen, &others)?));
        Ok(LogPart {
            applications: self.applications(),
            application,
            scopes: scopes.into_iter().map(|(scope, label)| (scope.id(), label)).collect(),
            more_scopes,
            neighbours: Neighbours::of(self.0.clone(), application),
            study: api::Study::new(&import.scenario, Some(import.clone())).into(),
            import,
        })
    }
}

/// One application, query or job: the scenario made from it, and its recorded run.
#[wasm_bindgen]
pub struct LogPart {
    applications: Vec<String>,
    application: usize,
    scopes: Vec<(String, String)>,
    more_scopes: Option<String>,
    import: Arc<Import>,
    study: Rc<api::Study>,
    neighbours: Neighbours,
}

#[wasm_bindgen]
impl LogPart {
    pub fn scenario(&self) -> String {
        Document::of(&self.import.scenario).text()
    }

    pub fn summary(&self) -> Result<JsValue, Error> {
        let Self { applications, scopes, import, .. } = self;
        let report = self.study.quick_report()?;
        let mut recorded = Account::recorded(&import.run, &import.scenario, &report);
        self.neighbours.offer(&mut recorded);
        Ok(to_js(&LogSummary {
            applications,
            application: self.application,
            scopes,
            more_scopes: self.more_scopes.as_deref(),
            gaps: crate::dialect::gaps_of(import),
            recorded,
            report,
        }))
    }

    pub fn view(&self, kind: &str, viewport: &str) -> Result<String, Error> {
        if let Some(figure) = self.neighbours.figure(kind) {
            return Ok(to_json(&figure));
        }
        Study::of(self.study.clone())?.view(kind, viewport)
    }

    pub fn study(&self, patches: &str) -> Result<Study, Error> {
        match &from_json::<Vec<Patch>>(patches)?[..] {
            [] => Study::of(self.study.clone()),
            patches => Study::of(api::Study::new(
                &self.study.runner.edited(patches)?,
                self.study.log.clone(),
            )),
        }
    }
}
