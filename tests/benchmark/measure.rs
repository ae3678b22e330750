//! The times of pieces of work, taken in turns so that they meet the same machine.

use std::{hint::black_box, time::Instant};

const TURNS: usize = 9;

/// Seconds: the best of the turns, which is the one least disturbed.
pub fn side_by_side<const N: usize>(works: [&dyn Fn() -> u64; N]) -> [f64; N] {
    let mut times = [f64::INFINITY; N];
    for _ in 0..TURNS {
        for (work, best) in works.iter().zip(&mut times) {
            let started = Instant::now();
            black_box(work());
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    times
}
