//! What runs mean: figures of one run, sweeps over many, and the answer in a sentence.

mod answer;
mod band;
#[cfg(test)]
mod fixture;
mod kind;
mod report;
mod sweep;
mod verdict;
mod views;

pub(crate) use answer::answer;
pub(crate) use kind::Kind;
pub use report::Report;
pub(crate) use sweep::{Measure, Options, Sweep};
pub(crate) use verdict::{Verdict, verdict};
pub(crate) use views::{Viewport, Views};
