//! Prints how time and memory grow, for docs/performance.md. It is a program of its own because
//! counting allocations would slow SimCore, and so flatter the figures of speed.

mod logs;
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

fn peak_bytes(work: &dyn Fn() -> u64) -> f64 {
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    work();
    (ALLOCATOR.peak_usage() - before) as f64
}

fn row(what: &str, from: usize, small: &dyn Fn() -> u64, large: &dyn Fn() -> u64) {
    // Both turns last about as long, so that neither is more often left undisturbed.
    let [ten_small, one_large] = side_by_side([&|| (0..10).map(|_| small()).sum(), large]);
    let (time, memory) = (10.0 * one_large / ten_small, peak_bytes(large) / peak_bytes(small));
    println!("| {what} | {from} | {time:.1}× | {memory:.1}× |");
}

/// From a log's text to its report.
fn of_logs() {
    let many_tasks = logs::spark(10, 30_000, false);
    for (what, from, small, large) in [
        ("tasks of a log", 30_000, logs::spark(10, 3000, false), many_tasks.clone()),
        ("stages of a log", 1000, logs::spark(1000, 4, false), logs::spark(10_000, 4, false)),
        ("queries of a log", 1000, logs::spark(1000, 4, true), logs::spark(10_000, 4, true)),
    ] {
        row(what, from, &|| small.reported(), &|| large.reported());
    }
    let one = logs::spark(2, 100, true);
    row("logs of a folder", 30, &|| one.pooled(30), &|| one.pooled(300));
    let each = peak_bytes(&|| many_tasks.reported()) / 300_000.0;
    println!("\nA log takes {each:.0} bytes for each task at the peak.");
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
        let (small, large) = (small.prepared(), large.prepared());
        row(what, from, &|| run(&small), &|| run(&large));
    }
    for (what, small, large) in pool::pairs() {
        row(what, pool::JOBS, &|| run(&small), &|| run(&large));
    }
    of_logs();
}
