//! What is said of several jobs on one pool.

mod answer;
mod report;
#[cfg(test)]
mod tests;

pub(super) use answer::answer;
pub(super) use report::{JobReport, write_jobs};
