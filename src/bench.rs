//! What the benchmark needs beyond the public interface. No promise covers it.

use crate::{scenario::Document, sim};

/// A checked scenario, so that reading its text is not timed.
pub struct Prepared(crate::scenario::Scenario);

impl Prepared {
    pub fn new(text: &str) -> Result<Self, crate::Error> {
        Document::from_text(text)?.scenario().map(Self)
    }

    /// One run as a sweep makes it. Returns the microseconds simulated.
    pub fn summarize(&self) -> Result<u64, crate::Error> {
        sim::summarize(&self.0).map(|summary| summary.end.0)
    }

    /// The same without the scheduler's short cuts.
    pub fn summarize_the_long_way(&self) -> Result<u64, crate::Error> {
        sim::summarize_the_long_way(&self.0).map(|summary| summary.end.0)
    }

    /// One run with every attempt kept, as for a timeline.
    pub fn simulate(&self) -> Result<u64, crate::Error> {
        sim::simulate(&self.0).map(|run| run.summary.end.0)
    }
}
