//! What an engine's log becomes, in words that belong to no engine.

use super::notes::Notes;
use crate::{
    run::Run,
    scenario::{LogEngine, Scenario},
};

pub(crate) struct Import {
    /// Its `recorded` section holds all of the log's story that may be shared.
    pub scenario: Scenario,
    /// What really happened.
    pub run: Run,
    /// The log's own words for why the run failed. They may name hosts and paths.
    pub message: Option<String>,
    pub notes: Notes,
}

/// Two runs of one job: the earlier, and the one that is judged against it.
pub(crate) struct Pair {
    pub sides: [Side; 2],
    /// The places of the same stage in each side.
    pub matches: Vec<(usize, usize)>,
    pub differences: Vec<Difference>,
    /// They read the very same number of stored rows.
    pub has_same_input: bool,
    pub engine: LogEngine,
}

pub(crate) struct Side {
    pub label: String,
    pub elapsed: f64,
    /// What became of a run that did not finish.
    pub mishap: Option<&'static str>,
    pub stages: Vec<StageFacts>,
}

/// Times are seconds, and sizes bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct StageFacts {
    pub id: u32,
    pub name: String,
    pub call_site: Option<String>,
    /// Its part of the elapsed time, which it shares with the stages that ran beside it.
    pub time: f64,
    pub tasks: f64,
    /// Some of them never succeeded.
    pub is_unfinished: bool,
    /// How many of its tasks the cluster could hold meanwhile, on average.
    pub slots: f64,
    /// Of all attempts, and of each task's first success.
    pub task_time: f64,
    pub useful_time: f64,
    /// The part of `useful_time` that came before their input was whole.
    pub early_time: f64,
    pub collection: f64,
    pub read: f64,
    pub largest_read: f64,
    pub written: f64,
    /// The most that any of its operators put out.
    pub rows: f64,
    pub spill: f64,
    pub cache_misses: f64,
}

/// A setting, or a fact of the cluster, that two runs do not share.
pub(crate) struct Difference {
    pub name: String,
    pub before: String,
    pub after: String,
    pub bearing: Bearing,
}

/// What a difference can account for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bearing {
    Size,
    Memory,
    Counts,
    /// Whether reducers start beside the maps.
    Overlap,
    Other,
}
