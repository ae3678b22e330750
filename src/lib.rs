//! Piecework simulates distributed data jobs. Start from a [`Scenario`] or from the [`Log`] of a
//! real Spark or MapReduce job.

// Only the page's full module uses everything, so that is the build which finds dead code.
#![cfg_attr(not(feature = "page-logs"), allow(dead_code))]

mod api;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod chart;
mod edition;
mod error;
mod figure;
mod import;
mod order;
mod parallel;
mod run;
mod scenario;
mod sim;
mod spark;
mod study;
mod units;
#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(any(test, target_arch = "wasm32"))]
mod wire;
mod wording;

pub use api::{Log, LogFile, Plot, RankedRun, Ranking, Scenario, SvgOptions, SweepOptions};
pub use error::Error;
pub use spark::Scope;
pub use study::{Advice, Report, Stages};
