//! What earlier releases saved, and what a later one might.

use serde_json::{Value, json};

use crate::{
    scenario::{Document, Scenario, path},
    units::Time,
};

/// The second release made the one from the other, by leaving out names.
const FAILED: &str = include_str!("../../../tests/fixtures/released/v2/failed-spark.json");
const NAMELESS: &str = include_str!("../../../tests/fixtures/released/v2/failed-nameless.json");

/// As if it had been saved with these edits.
fn open(text: &str, edits: &[(&str, Value)]) -> Scenario {
    let mut json = serde_json::from_str(text).unwrap();
    edits.iter().for_each(|(path, value)| path::set(&mut json, path, value.clone()).unwrap());
    Document::from_text(&json.to_string()).unwrap().scenario().unwrap()
}

fn is_as_imported(scenario: &Scenario) -> bool {
    scenario.provenance().unwrap().fingerprint == Some(scenario.fingerprint())
}

fn time_of_failure(scenario: &Scenario) -> Time {
    scenario.job.rounds.iter().find_map(|round| round.failure.as_ref()).unwrap().after
}

#[test]
fn a_link_with_a_name_for_its_time_of_failure_gets_that_time_back() {
    assert!(NAMELESS.contains(r#""after":"round-3""#));
    let mut expected = open(FAILED, &[]);
    expected.leave_out_names();
    assert_eq!(open(NAMELESS, &[]), expected);
    let larger = open(NAMELESS, &[("cluster.workers", json!(9))]);
    assert_eq!(time_of_failure(&larger), Time(38_597_000));
}

#[test]
fn where_that_time_cannot_be_had_the_scenario_says_so() {
    let changed = open(NAMELESS, &[("cluster.memory.size", json!("2g"))]);
    assert_eq!(time_of_failure(&changed), Time::ZERO);
    assert_eq!(changed.provenance().unwrap().gaps.len(), 1);

    let failing = json!({ "name": "round-2", "times": [1],
        "failure": { "cause": "crash", "after": "round-3" } });
    let job = json!({ "rounds": [{ "name": "round-1", "repeat": 2, "rounds": [failing] }] });
    let jobs = json!([{ "name": "job-1", "job": job }]);
    let by_hand = open(r#"{"version": 1, "cluster": {"workers": 1}}"#, &[("jobs", jobs)]);
    assert!(by_hand.jobs[0].job.rounds[0].rounds[0].description.is_some());
}

#[test]
fn an_import_of_the_first_release_gets_a_log() {
    let text = r#"{"version": 1, "cluster": {"workers": 2, "threads": 4},
        "job": {"rounds": [{"name": "stage 0", "times": [1, 2.5]}]},
        "recorded": {"workers": 2, "elapsed": 3}}"#;
    let scenario = open(text, &[]);
    let log = scenario.provenance().unwrap();
    assert_eq!((log.totals.task_attempts, log.totals.task_seconds), (2, 3.5));
    assert_eq!((log.most_executors, log.evidence.threads, log.gaps.len()), (2, 4, 1));
    assert!(log.check.is_none() && is_as_imported(&scenario));
    assert!(!is_as_imported(&open(text, &[("cluster.workers", json!(8))])));
    assert_eq!(open(&Document::of(&scenario).text(), &[]), scenario);
    assert_eq!(open(text, &[("recorded.elapsed", Value::Null)]).recorded, None);
}

#[test]
fn the_imports_own_fields_may_come_and_go_and_change() {
    let today = Document::from_text(FAILED).unwrap();
    for part in ["evidence", "setup", "check"].map(|part| format!("recorded.log.{part}")) {
        let fields = today.get(&part).unwrap().as_object().unwrap().keys();
        for path in fields.map(|field| format!("{part}.{field}")).chain([part.clone()]) {
            for value in [Value::Null, json!({ "of": "another release" })] {
                assert!(is_as_imported(&open(&today.text(), &[(&path, value)])), "{path}");
            }
        }
        let with_more = open(FAILED, &[(&format!("{part}.new"), json!([1]))]);
        assert_eq!(with_more, open(FAILED, &[]));
    }
    assert_eq!(open(FAILED, &[("recorded.log.new", json!(1))]), open(FAILED, &[]));
    let elsewhere = open(FAILED, &[("recorded.log.setup.manager", json!("new"))]);
    assert_eq!(elsewhere.setup().unwrap().cores, 2);
}

#[test]
fn what_is_malformed_is_left_to_be_refused() {
    for text in [
        r#"{"version": 1, "jobs": [7, {"recorded": {"workers": 1, "elapsed": 1}}]}"#,
        r#"{"version": 1, "cluster": 4, "recorded": {"workers": -1, "elapsed": 1}}"#,
        r#"{"version": 1, "job": {"rounds": [3, {"failure": {"after": "round-1"}}]}}"#,
        r#"{"version": 1, "recorded": {"log": {"check": {"fingerprint": 1}}}}"#,
    ] {
        assert!(Document::from_text(text).unwrap().scenario().is_err(), "{text}");
    }
}
