//! The core rules, held by cases worked out by hand.

use serde_json::Value;

use crate::{scenario::Document, sim};

#[test]
fn every_worked_case_comes_out_exactly() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../tests/fixtures/cases.json")).unwrap();
    for case in cases {
        let scenario =
            Document::from_text(&case["scenario"].to_string()).unwrap().scenario().unwrap();
        let s = sim::simulate(&scenario).unwrap().summary;
        let got = serde_json::json!({"outcome": s.outcome, "elapsed": s.elapsed, "worker_seconds": s.worker_seconds(), "owed_wait": s.owed_wait, "lost": {"in_flight": s.ledger.lost.in_flight, "held_output": s.ledger.lost.held_output}});
        for (field, expected) in case["expect"].as_object().unwrap() {
            assert_eq!(&got[field], expected, "{}: {field}", case["name"]);
        }
    }
}
