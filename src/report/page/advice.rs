//! Where the time went, and a search's next runs or its result.

use serde::Serialize;

use crate::{
    improve::Search,
    report::{
        Advice, Stages,
        stages::{BRIEF, Part},
    },
};

/// More rows than this are left to the CSV.
const MOST_ROWS: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct StageTable {
    heading: String,
    spending: Vec<Part>,
    /// The headings and then the rows, in words.
    brief: Vec<Vec<String>>,
    full: Vec<Vec<String>>,
    /// What the rows that each leaves out come to.
    beyond_brief: Option<String>,
    beyond_full: Option<String>,
    csv: String,
}

impl StageTable {
    pub fn of(stages: &Stages) -> Self {
        Self {
            heading: stages.heading(),
            spending: stages.spending.clone(),
            brief: stages.worded(BRIEF),
            full: stages.worded(MOST_ROWS),
            beyond_brief: stages.rest(BRIEF),
            beyond_full: stages.rest(MOST_ROWS),
            csv: stages.csv(),
        }
    }
}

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
}

impl AdviceStep {
    pub fn of(search: &Search, advice: Option<Advice>) -> Self {
        let points = search.asked().map(|it| serde_json::json!(it).to_string()).collect();
        Self { points, seed: search.runner.scenario().seed, most: Search::MOST_RUNS, advice }
    }
}
