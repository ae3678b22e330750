//! Small logs, each with one trait of ordinary use, against values that were worked out by hand or
//! taken from a real run. `cases.json` says why each value is right.

use std::process::Command;

use serde_json::Value;

const FOLDER: &str = "tests/fixtures/hard";

/// Through a list, a path collects each item's value.
fn field(report: &Value, path: &str) -> Value {
    path.split('.').fold(report.clone(), |value, key| match value {
        Value::Array(items) => items.iter().map(|item| item[key].clone()).collect(),
        other => other[key].clone(),
    })
}

fn holds(found: &Value, wanted: &Value) -> bool {
    let Some((test, operand)) = wanted.as_object().and_then(|it| it.iter().next()) else {
        return found == wanted || (wanted.is_number() && found.as_f64() == wanted.as_f64());
    };
    let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
    let has = found.as_array().map(|items| items.contains(operand));
    match test.as_str() {
        "near" | "percent" => {
            (number(found) / number(&wanted["near"]) - 1.0).abs()
                <= number(&wanted["percent"]) / 100.0
        }
        "at_most" => number(found) <= number(operand),
        "not" => !found.is_null() && found != operand,
        "has" => has == Some(true),
        "lacks" => has == Some(false),
        other => panic!("{other} is no test"),
    }
}

#[test]
fn every_hard_log_is_answered_rightly() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/hard/cases.json")).unwrap();
    let mut wrong = Vec::new();
    for case in &cases {
        let file = case["file"].as_str().unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_piecework"))
            .args(["run", &format!("{FOLDER}/{file}"), "--json"])
            .args(case["arguments"].as_array().unwrap().iter().filter_map(Value::as_str))
            .output()
            .unwrap();
        let report = serde_json::from_slice(&output.stdout).unwrap_or_default();
        for (path, wanted) in case["expect"].as_object().unwrap() {
            let found = field(&report, path);
            if !holds(&found, wanted) {
                wrong.push(format!("{file}: {path} is {found}, not {wanted}. {}", case["why"]));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
