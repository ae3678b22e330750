//! Imported jobs and whole commands, each against SimCore for one piece.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use piecework::bench::Prepared;
use serde_json::Value;

use crate::{measure::side_by_side, peers, scratch, shape::Shape};

const TASKS: usize = 300_000;

fn piecework(arguments: &[&str], file: &Path) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_piecework"));
    let output = command.args(arguments).arg(file).stderr(Stdio::inherit()).output();
    let output = output.expect("the command starts");
    assert!(output.status.success(), "piecework {arguments:?} refused {file:?}");
    output.stdout
}

fn printed(arguments: &[&str], file: &Path) -> u64 {
    piecework(arguments, file).len() as u64
}

fn json(arguments: &[&str], file: &Path) -> Value {
    serde_json::from_slice(&piecework(arguments, file)).expect("it prints JSON")
}

/// A log whose tasks take memory, and whose first wave is cold.
fn synthetic_log(tasks: usize) -> PathBuf {
    let path = scratch(&format!("synthetic-{tasks}.jsonl"));
    let script = "import('./tests/benchmark/synthetic-log.js')
        .then((it) => it.writeLog(process.argv[1], Number(process.argv[2]), 0))";
    let node = Command::new("node").args(["-e", script]).arg(&path).arg(tasks.to_string()).status();
    assert!(node.expect("node is installed").success());
    path
}

fn imported(log: &Path) -> PathBuf {
    let path = scratch("imported.json");
    fs::write(&path, piecework(&["import"], log)).expect("the target folder is writable");
    path
}

/// Times the work beside SimCore, which has the million pieces.
fn row(name: &str, pieces: usize, work: &dyn Fn() -> u64) {
    let (times, workers) = (Shape::MILLION.times(), Shape::MILLION.workers);
    let [ours, simcore] = side_by_side([work, &|| peers::simcore(&times, workers)]);
    let [each, its_each] = [ours / pieces as f64, simcore / Shape::MILLION.in_all() as f64];
    println!(
        "| {name} | {pieces} | {:.0} ms | {:.0} ns | {:.0} ns | {:.2}× |",
        ours * 1e3,
        each * 1e9,
        its_each * 1e9,
        its_each / each
    );
}

/// `own_log` is a real one, which the project cannot keep.
pub fn against_simcore(million: &Path, own_log: Option<&Path>) {
    println!("| Work | Pieces | Time | A piece | SimCore's | Speed |\n|---|---|---|---|---|---|");
    let (small, large) = (synthetic_log(TASKS / 10), synthetic_log(TASKS));
    let text = fs::read_to_string(imported(&large)).expect("it was just written");
    let job = Prepared::new(&text).expect("an import is valid");
    row("An imported job, as a sweep runs it", TASKS, &|| job.summarize().expect("it runs"));
    row("The same, without the relay", TASKS, &|| job.summarize_the_long_way().expect("it runs"));
    if let Some(scenario) = own_log.map(imported) {
        let attempts = json(&["run", "--json"], &scenario)["attempts"].as_u64();
        let table = json(&["sweep", "--over", "workers", "--json"], &scenario)["rows"].take();
        let pieces = attempts.zip(table.as_array()).map(|(each, runs)| each as usize * runs.len());
        let sweep = || printed(&["sweep", "--over", "workers"], &scenario);
        row("`sweep --over workers`, the whole process", pieces.expect("it has both"), &sweep);
    }
    let pieces = Shape::MILLION.in_all();
    row("`run` with a reclaim, the whole process", pieces, &|| printed(&["run"], million));
    let plain = Shape::MILLION.prepared();
    row("A plain job, as a sweep runs it", pieces, &|| plain.summarize().expect("it runs"));
    row("The same, without the relay", pieces, &|| {
        plain.summarize_the_long_way().expect("it runs")
    });
    row("The same, keeping every attempt", pieces, &|| plain.simulate().expect("it runs"));

    let [small, large] =
        side_by_side([&|| printed(&["run"], &small), &|| printed(&["run"], &large)]);
    println!(
        "\n`run` takes {:.0} ms on a log of {TASKS} tasks: {:.1}× its time on a tenth of them.",
        large * 1e3,
        large / small
    );
}
