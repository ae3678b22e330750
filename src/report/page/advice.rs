//! A search's next runs or its result.

use serde::Serialize;

use crate::{improve::Search, report::Advice};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct AdviceStep {
    /// The patches of each run that is wanted next, as JSON.
    points: Vec<String>,
    seed: u32,
    /// The most runs that the search may want in all.
    most: usize,
    /// Only once no run is wanted.
    advice: Option<Advice>,
    /// What its answer says that its options do not.
    remarks: Vec<String>,
}

impl AdviceStep {
    #[cfg(target_arch = "wasm32")]
    pub fn done(advice: Advice, remarks: Vec<String>) -> Self {
        Self { points: Vec::new(), seed: 0, most: 0, advice: Some(advice), remarks }
    }

    pub fn of(search: &Search, advice: Option<Advice>, deadline: Option<f64>) -> Self {
        let points = search.asked().map(|it| serde_json::json!(it).to_string()).collect();
        let remarks = advice
            .as_ref()
            .map(|_| search.decide(deadline).remarks(search.runner.scenario()))
            .unwrap_or_default();
        Self {
            points,
            seed: search.runner.scenario().seed,
            most: Search::MOST_RUNS,
            advice,
            remarks,
        }
    }
}
