//! Prints the native speeds in docs/performance.md. Each ratio is taken within this one run.

mod advice;
mod import;
mod measure;
mod night;
mod peers;
mod real_jobs;
mod shape;

use std::{
    fs,
    path::{Path, PathBuf},
};

use measure::side_by_side;
use shape::Shape;

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Returns our time, in seconds.
fn against_a_bare_heap() -> f64 {
    let (times, workers) = (Shape::MILLION.times(), Shape::MILLION.workers);
    let undisturbed = Shape { reclaims: 0, ..Shape::MILLION }.prepared().summarize().ok();
    let ends = [peers::bare_heap(&times, workers), peers::simcore(&times, workers)];
    assert_eq!(ends.map(Some), [undisturbed; 2], "all three do the same job");
    let scenario = Shape::MILLION.prepared();
    let [ours, heap] = side_by_side([&|| scenario.summarize().expect("it runs"), &|| {
        peers::bare_heap(&times, workers)
    }]);
    println!("\nThe plain job takes {:.1}× the time of a bare heap.", ours / heap);
    ours
}

fn main() {
    let own_log = std::env::var_os("PIECEWORK_LOG").map(PathBuf::from);
    // The browser's benchmark reads both files.
    let leave = |name, text: String| fs::write(scratch(name), text).expect("it is writable");
    leave("million.json", Shape::MILLION.text());
    real_jobs::against_simcore(&scratch("million.json"), own_log.as_deref());
    leave("million.ms", (against_a_bare_heap() * 1e3).to_string());
    let long_log = import::against_python();
    own_log.iter().chain([&long_log]).for_each(|log| advice::against_one_run(log));
    night::open_and_advise();
}
