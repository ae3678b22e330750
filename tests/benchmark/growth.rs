//! Prints how time and memory grow, for docs/performance.md. It is a program of its own because
//! counting allocations would slow SimCore, and so flatter the figures of speed.

mod measure;
mod pool;
mod shape;

use measure::side_by_side;
use piecework::bench::Prepared;
use shape::Shape;

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn run(scenario: &Prepared) -> u64 {
    scenario.summarize().expect("it runs")
}

fn peak_bytes(scenario: &Prepared) -> f64 {
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    run(scenario);
    (ALLOCATOR.peak_usage() - before) as f64
}

fn row(what: &str, from: usize, small: &Prepared, large: &Prepared) {
    // Both turns last about as long, so that neither is more often left undisturbed.
    let [ten_small, one_large] =
        side_by_side([&|| (0..10).map(|_| run(small)).sum(), &|| run(large)]);
    let (time, memory) = (10.0 * one_large / ten_small, peak_bytes(large) / peak_bytes(small));
    println!("| {what} | {from} | {time:.1}× | {memory:.1}× |");
}

fn main() {
    let base = Shape { pieces: 10_000, ..Shape::MILLION };
    let many_rounds = Shape { rounds: 5000, pieces: 20, workers: 10, ..base };
    let many_workers = Shape { workers: 10_000, rounds: 2, pieces: 100_000, ..base };
    let many_reclaims = Shape { reclaims: 400, ..base };
    println!("\n| Ten times the | From | Time | Memory |\n|---|---|---|---|");
    for (what, from, small, large) in [
        ("pieces", base.in_all(), base, Shape::MILLION),
        ("rounds", many_rounds.rounds, many_rounds, Shape { rounds: 50_000, ..many_rounds }),
        ("workers", many_workers.workers, many_workers, Shape { workers: 100_000, ..many_workers }),
        ("reclaims", many_reclaims.reclaims, many_reclaims, Shape { reclaims: 4000, ..base }),
    ] {
        row(what, from, &small.prepared(), &large.prepared());
    }
    for (what, small, large) in pool::pairs() {
        row(what, pool::JOBS, &small, &large);
    }
}
