//! Piecework simulates distributed data jobs. Start from a [`Scenario`] or from the [`Log`] of a
//! real Spark or MapReduce job.

mod api;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod chart;
#[cfg(any(test, target_arch = "wasm32"))]
mod controls;
mod diagnose;
mod dialect;
mod error;
mod figure;
#[cfg(test)]
mod fixture;
mod improve;
mod logs;
mod order;
mod parallel;
mod plots;
#[cfg(test)]
mod reference;
mod report;
mod run;
mod scenario;
mod sim;
mod trial;
mod units;
#[cfg(target_arch = "wasm32")]
mod web;

mod wording;

pub use api::{
    Log, LogFile, Plot, PoolEntry, RankedRun, Ranking, Scenario, SvgOptions, SweepOptions,
};
pub use error::Error;

pub use logs::Scope;
pub use report::{Advice, Report, Stages};
