//! Piecework simulates distributed data jobs.

mod chart;
mod figure;
#[allow(dead_code)]
mod spark;
mod wording;
#[cfg(target_arch = "wasm32")]
mod web;
