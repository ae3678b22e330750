//! What is said of the project's own recordings, as they were and when changed.

use serde_json::Value;

use crate::{Log, LogFile, Scenario, Scope};

fn open(path: &str) -> Scenario {
    from_bytes(std::fs::read(format!("tests/fixtures/{path}.jsonl.zst")).unwrap())
}

fn from_bytes(bytes: Vec<u8>) -> Scenario {
    let len = bytes.len() as u64;
    let file = LogFile::new("log".into(), len, move || Ok(std::io::Cursor::new(bytes.clone())));
    Log::read(vec![file]).unwrap()[0].scenario(Scope::Application).unwrap()
}

fn report(scenario: &Scenario, assignments: &[&str]) -> Value {
    let mut scenario = scenario.clone();
    assignments.iter().for_each(|assignment| scenario.set(assignment).unwrap());
    serde_json::to_value(scenario.run().unwrap()).unwrap()
}

#[track_caller]
fn assert_says(report: &Value, words: &str) {
    let answer = report["answer"].as_str().unwrap();
    assert!(answer.contains(words), "{answer}");
}

fn saved(scenario: &Scenario) -> Scenario {
    Scenario::from_bytes(scenario.to_string().as_bytes()).unwrap()
}

#[test]
fn a_failure_leads_the_answer_and_more_executors_do_not_cure_it() {
    let scenario = open("hard/disk-full");
    let as_recorded = report(&scenario, &[]);
    assert!(as_recorded["answer"].as_str().unwrap().starts_with("The recorded run failed"));
    assert_says(&as_recorded, "No space left on device");
    let larger = report(&scenario, &["cluster.workers=16"]);
    assert_says(&larger, "still fails, because a disk was full");
    assert_eq!((&larger["outcome"], &larger["likely"]), (&"failed".into(), &Value::Null));
}

#[test]
fn a_saved_scenario_keeps_its_story_but_not_the_logs_message() {
    let scenario = open("hard/disk-full");
    assert!(!scenario.to_string().contains("No space"));
    let (before, after) = (report(&scenario, &[]), report(&saved(&scenario), &[]));
    for field in ["outcome", "elapsed", "assumptions", "gaps", "what_if"] {
        assert_eq!(before["recorded"][field], after["recorded"][field], "{field}");
    }
    assert_eq!(after["recorded"]["failure"]["cause"], "disk");
    assert_eq!(report(&saved(&scenario), &["cluster.workers=9"])["recorded"]["what_if"], true);
}

#[test]
fn a_cut_log_is_said_to_be_cut_off_and_has_no_upper_end() {
    let whole = std::fs::read("tests/fixtures/recorded/chain-w4.jsonl.zst").unwrap();
    let mut text = Vec::new();
    let mut decoder = ruzstd::decoding::StreamingDecoder::new(&whole[..]).unwrap();
    std::io::copy(&mut decoder, &mut text).unwrap();
    let scenario = from_bytes(text[..text.len() * 6 / 10].to_vec());
    let cut = report(&scenario, &[]);
    assert_says(&cut, "is cut off at");
    assert!(!cut["answer"].as_str().unwrap().contains("finishes"));
    assert_eq!((&cut["outcome"], &cut["likely"]["high"]), (&"cut-off".into(), &Value::Null));
    assert_eq!(cut["lost"]["in_flight"].as_f64(), Some(0.0));
}

#[test]
fn less_heap_than_was_used_is_a_warning_before_any_time() {
    let smaller = report(&open("recorded/hotkey-w2-2g"), &["cluster.memory.size=512m"]);
    assert!(smaller["answer"].as_str().unwrap().starts_with("It may run out of memory"));
    assert_eq!(smaller["likely"]["high"], Value::Null);
}

#[test]
fn a_change_that_the_model_ignores_is_said_to_be_ignored() {
    let scenario = open("recorded/chain-w4");
    assert_says(&report(&scenario, &["job.piece_count.split=16m"]), "split size is ignored");
    assert_says(&report(&scenario, &["job.attempts=9"]), "makes no difference");
}

#[test]
fn a_run_that_the_simulation_misses_casts_doubt_on_every_what_if() {
    let scenario = open("hard/clock-steps-back");
    let what_if = report(&saved(&scenario), &["cluster.workers=8"]);
    assert!(what_if["answer"].as_str().unwrap().starts_with("Doubt every what-if"));
    assert_says(&what_if, "parts from the log most in stage");
    assert_eq!(what_if["recorded"]["doubtful"], true);
    assert_eq!(report(&open("recorded/chain-w4"), &[])["recorded"]["doubtful"], false);
}

#[test]
fn the_range_widens_with_distance_and_names_the_run_that_would_narrow_it() {
    let scenario = open("recorded/chain-w4");
    let likely = |workers: u32| {
        report(&scenario, &[&format!("cluster.workers={workers}")])["likely"].clone()
    };
    let width = |workers| {
        likely(workers)["high"].as_f64().unwrap() / likely(workers)["low"].as_f64().unwrap()
    };
    assert!(1.0 < width(4) && width(4) < width(8) && width(8) < width(32));
    let reasons = likely(8)["reasons"].to_string();
    assert!(reasons.contains("A run on 8 executors would show"), "{reasons}");
}
