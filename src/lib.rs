//! Piecework simulates distributed data jobs.

#[allow(dead_code)]
mod spark;
mod figure;
mod wording;
