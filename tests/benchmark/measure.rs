//! Time and peak memory of pieces of work, taken in turns so that they meet the same machine.

use std::{hint::black_box, time::Instant};

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const TURNS: usize = 9;

#[derive(Clone, Copy)]
pub struct Cost {
    /// The best of the turns, which is the one least disturbed.
    pub seconds: f64,
    pub bytes: f64,
}

pub fn side_by_side<const N: usize>(works: [&dyn Fn() -> u64; N]) -> [Cost; N] {
    let mut costs = [Cost { seconds: f64::INFINITY, bytes: 0.0 }; N];
    for _ in 0..TURNS {
        for (work, cost) in works.iter().zip(&mut costs) {
            ALLOCATOR.reset_peak_usage();
            let (before, started) = (ALLOCATOR.current_usage(), Instant::now());
            black_box(work());
            cost.seconds = cost.seconds.min(started.elapsed().as_secs_f64());
            cost.bytes = (ALLOCATOR.peak_usage() - before) as f64;
        }
    }
    costs
}
