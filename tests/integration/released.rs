//! What a release has promised to programs and to saved scenarios stays.

mod names;
#[path = "../fixtures/released/v2/program.rs"]
mod program;
mod refresh;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

const FOLDER: &str = "tests/fixtures/released";
const RELEASES: [&str; 3] = ["v1", "v2", "v3"];
const FIGURES: [&str; 6] =
    ["outcome", "elapsed", "worker_seconds", "useful", "attempts", "spill_bytes"];

/// What the command prints when it is run in [`FOLDER`].
fn piecework(arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_piecework"));
    let output = command.current_dir(FOLDER).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn json_of(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The lines of this file in every release that has it.
fn lines_of(file: &str) -> Vec<String> {
    let texts = RELEASES.iter().flat_map(|it| fs::read_to_string(format!("{FOLDER}/{it}/{file}")));
    texts.collect::<String>().lines().map(String::from).collect()
}

fn saved_scenarios() -> Vec<PathBuf> {
    let entries = RELEASES.iter().flat_map(|it| fs::read_dir(Path::new(FOLDER).join(it)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "json")).collect()
}

fn saved(path: &Path) -> piecework::Scenario {
    piecework::Scenario::from_bytes(&fs::read(path).unwrap()).unwrap()
}

/// The second release listed these, which a scenario may still hold but the format does not fix.
fn is_the_imports_own(name: &str) -> bool {
    let part = name.split_once(".recorded.log.").and_then(|(_, rest)| rest.split('.').next());
    part.is_some_and(|part| ["evidence", "setup", "mapreduce", "check"].contains(&part))
}

#[test]
fn every_released_field_choice_column_and_flag_is_still_there() {
    let now = names::in_use(&lines_of("commands.txt"));
    let promised = lines_of("names.txt").into_iter().filter(|name| !is_the_imports_own(name));
    let gone: Vec<_> = promised.filter(|name| !now.contains(name)).collect();
    assert!(gone.is_empty(), "{gone:#?}");
}

/// A scenario's line in `figures.txt`.
fn figures(path: &Path, report: &Value) -> String {
    let figures = FIGURES.map(|field| format!(" {field}={}", report[field]));
    format!("{}{}", path.strip_prefix(FOLDER).unwrap().display(), figures.concat())
}

#[test]
fn released_scenarios_give_the_figures_that_they_did_and_an_import_is_still_no_what_if() {
    let released = lines_of("figures.txt");
    assert_eq!(released.len(), saved_scenarios().len());
    for path in saved_scenarios() {
        let report = serde_json::json!(saved(&path).run().unwrap());
        let now = figures(&path, &report);
        assert!(released.contains(&now), "it now gives {now}");
        assert_ne!(report["recorded"]["what_if"], true, "{path:?}");
    }
}
