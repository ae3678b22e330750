//! What the page asks of a scenario or a log, in a worker.

use std::{cell::OnceCell, rc::Rc};

use wasm_bindgen::prelude::*;

use super::{from_json, to_js, to_json};
use crate::{
    api,
    error::Error,
    figure::Unit,
    improve::Search,
    plots,
    report::{
        Report,
        page::{AdviceStep, Comparison, Overview, Remedies, StageTable},
    },
    trial::Measures,
};

#[wasm_bindgen]
pub struct Study {
    study: Rc<api::Study>,
    /// Kept, since its sentence and verdict take further runs.
    quick_report: OnceCell<Report>,
}

impl Study {
    pub(super) fn of(study: impl Into<Rc<api::Study>>) -> Result<Self, Error> {
        let study = study.into();
        study.simulated()?;
        Ok(Self { study, quick_report: OnceCell::new() })
    }
}

#[wasm_bindgen]
impl Study {
    /// `controls` names the only fields to give controls for.
    pub fn overview(&self, controls: Option<Vec<String>>) -> Result<JsValue, Error> {
        let report = match self.quick_report.get() {
            Some(report) => report,
            None => self.study.quick_report().map(|it| self.quick_report.get_or_init(|| it))?,
        };
        Ok(to_js(&Overview::of(
            self.study.scenario(),
            self.study.simulated()?,
            report,
            controls.as_deref(),
        )?))
    }

    pub fn report(&self) -> Result<JsValue, Error> {
        Ok(to_js(&self.study.report(false)?))
    }

    pub fn beside(&self, baseline: &Self) -> Result<JsValue, Error> {
        let (before, now) = (&baseline.study, &self.study);
        Ok(to_js(&Comparison::of(
            (before.scenario(), before.simulated()?),
            (now.scenario(), now.simulated()?),
        )))
    }

    pub fn view(&self, kind: &str, viewport: &str) -> Result<String, Error> {
        Ok(to_json(&self.study.view(kind.parse()?, &from_json(viewport)?)?))
    }

    /// Where a plot's time ends, if it is of one run, and its y axes, for `Plot.shareHeights`.
    pub fn axes(&self, kind: &str) -> Result<JsValue, Error> {
        let kind: plots::Kind = kind.parse()?;
        let figure = self.study.plot(kind, &Default::default(), &Default::default())?.0;
        let is_over_time = !kind.is_sweep() && figure.x.unit == Unit::Seconds;
        let heights = to_json(&Vec::from_iter(figure.panels.iter().map(|panel| &panel.y)));
        Ok(to_js(&(if is_over_time { figure.x.to } else { 0.0 }, heights)))
    }

    pub fn remedies(&self, finding: usize) -> Result<JsValue, Error> {
        let study = &self.study;
        Ok(to_js(&Remedies::ranked(&study.runner, study.simulated()?, study.described()?, finding)))
    }

    pub fn sweep(&self, kind: &str, options: &str) -> Result<Sweep, Error> {
        self.study.sweep(kind.parse()?, &from_json(options)?).map(Sweep)
    }

    pub fn stages(&self) -> Result<JsValue, Error> {
        Ok(to_js(&StageTable::of(&self.study.stages()?, self.study.described()?)))
    }

    pub fn adviser(&self) -> Result<Adviser, Error> {
        Ok(Adviser { search: None, study: self.study.clone() })
    }
}

/// A search, whose runs the page spreads over its workers.
#[wasm_bindgen]
pub struct Adviser {
    study: Rc<api::Study>,
    /// Begun at the first step.
    search: Option<Search>,
}

#[wasm_bindgen]
impl Adviser {
    /// `measures` lists those of every run asked for so far, so a new search catches up from them.
    pub fn step(&mut self, deadline: Option<f64>, measures: &str) -> Result<JsValue, Error> {
        if let Some((advice, remarks)) = self.study.own_advice(deadline)? {
            return Ok(to_js(&AdviceStep::done(advice, remarks)));
        }
        let search = match &mut self.search {
            Some(search) => search,
            none => none.insert(self.study.search()?),
        };
        let measures: Vec<Measures> = from_json(measures)?;
        search.catch_up(&Vec::from_iter(measures.into_iter().map(|it| it.whole)));
        let is_done = search.asked().next().is_none();
        let advice = is_done.then(|| self.study.advice(search, deadline)).transpose()?;
        Ok(to_js(&AdviceStep::of(search, advice, deadline)))
    }
}

#[wasm_bindgen]
pub struct Sweep(plots::Sweep);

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
