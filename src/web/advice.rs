//! Advice and the table of stages.

use wasm_bindgen::prelude::*;

#[cfg(feature = "page-logs")]
use super::log::LogPart;
use super::{from_json, study::Study, to_js};
use crate::{
    error::Error,
    improve::Search,
    report::Stages,
    run::Run,
    scenario::Scenario,
    trial::Measures,
    wire::{AdviceStep, StageTable},
};

/// A search, whose runs the page spreads over its workers.
#[wasm_bindgen]
pub struct Adviser(Search);

impl Adviser {
    /// `measures` lists those of every run asked for so far, so a new search catches up from them.
    fn step(&mut self, run: &Run, measures: &str) -> Result<JsValue, Error> {
        let measures: Vec<Measures> = from_json(measures)?;
        let measures: Vec<_> = measures.into_iter().map(|it| it.whole).collect();
        self.0.catch_up(&measures);
        Ok(to_js(&AdviceStep::of(&self.0, run)?))
    }
}

fn adviser(scenario: &Scenario, deadline: &str) -> Result<Adviser, Error> {
    let deadline = Some(deadline.trim()).filter(|text| !text.is_empty());
    Search::new(scenario, deadline.map(super::read_deadline).transpose()?).map(Adviser)
}

fn stages((scenario, run): (&Scenario, &Run)) -> Result<JsValue, Error> {
    Ok(to_js(&StageTable::of(&Stages::of(scenario, run, None)?)))
}

/// Of a log's recorded run, and of a saved scenario's simulated one.
macro_rules! advised {
    ($($subject:ident),*) => {$(
        #[wasm_bindgen]
        impl $subject {
            pub fn stages(&self) -> Result<JsValue, Error> {
                stages(self.subject())
            }

            pub fn adviser(&self, deadline: &str) -> Result<Adviser, Error> {
                adviser(self.subject().0, deadline)
            }

            pub fn advise(&self, adviser: &mut Adviser, measures: &str) -> Result<JsValue, Error> {
                adviser.step(self.subject().1, measures)
            }
        }
    )*};
}

advised!(Study);
#[cfg(feature = "page-logs")]
advised!(LogPart);
