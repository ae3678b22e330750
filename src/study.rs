//! What runs mean: figures of one run, sweeps over many, and the answer in a sentence.

mod advice;
#[cfg(test)]
mod agreement;
mod answer;
mod bars;
pub(crate) mod bill;
mod cost;
mod findings;
#[cfg(test)]
mod fixture;
mod from_log;
mod in_hadoop;
mod in_spark;
mod kind;
mod measure;
mod odds;
mod pool;
pub(crate) mod ranking;
mod remedies;
mod report;
mod stages;
mod stretches;
mod sweep;
mod twin;
pub(crate) mod two_runs;
mod verdict;
mod views;
mod vocabulary;

pub use advice::Advice;
pub(crate) use advice::Search;
pub(crate) use findings::{Finding, findings};
#[cfg(test)]
pub(crate) use from_log::Likely;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use from_log::story::recorded_answer;
pub(crate) use from_log::{check_itself, is_what_if};
use in_spark::InSpark;
pub(crate) use kind::Kind;
pub(crate) use pool::joined;
pub(crate) use remedies::{Remedy, remedies};
pub use report::Report;
pub use stages::Stages;
#[cfg(any(test, feature = "page-logs"))]
pub(crate) use stages::{BRIEF, Part};
#[cfg(test)]
pub(crate) use sweep::Trials;
pub(crate) use sweep::{Options, Sweep};
pub(crate) use twin::Twin;
pub(crate) use views::{Viewport, Views};
pub(crate) use vocabulary::Vocabulary;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use {
    measure::{Measure, Status},
    odds::Risk,
    pool::Measures,
};
