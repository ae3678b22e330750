//! Small logs, each with one trait of ordinary use or one trouble, against values that were worked
//! out by hand or taken from a real run. Each folder's `cases.json` says why each value is right.

use std::process::Command;

use serde_json::Value;

/// A path is of dots, or of slashes. In a list a number picks an item, and a name collects each
/// item's value.
fn field(report: &Value, path: &str) -> Value {
    let keys = path.split(if path.contains('/') { '/' } else { '.' });
    keys.fold(report.clone(), |value, key| match (value, key.parse::<usize>()) {
        (Value::Array(items), Ok(place)) => items.get(place).cloned().unwrap_or_default(),
        (Value::Array(items), _) => items.iter().map(|item| item[key].clone()).collect(),
        (other, _) => other[key].clone(),
    })
}

fn holds(found: &Value, wanted: &Value) -> bool {
    let Some((test, operand)) = wanted.as_object().and_then(|it| it.iter().next()) else {
        return found == wanted || (wanted.is_number() && found.as_f64() == wanted.as_f64());
    };
    let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
    let has = found.as_array().map(|items| items.contains(operand));
    let is_like =
        |item: &Value| operand.as_object().unwrap().iter().all(|(key, it)| item[key] == *it);
    let includes = || found.as_array().map(|items| items.iter().any(is_like));
    let mentions = || found.to_string().contains(operand.as_str().unwrap());
    match test.as_str() {
        "near" | "percent" => {
            (number(found) / number(&wanted["near"]) - 1.0).abs()
                <= number(&wanted["percent"]) / 100.0
        }
        "at_most" => number(found) <= number(operand),
        "at_least" => number(found) >= number(operand),
        "not" => !found.is_null() && found != operand,
        "has" => has == Some(true),
        "lacks" => has == Some(false),
        "leads" => is_like(&found[0]),
        "includes" => includes() == Some(true),
        "excludes" => includes() == Some(false),
        "mentions" => mentions(),
        "omits" => !found.is_null() && !mentions(),
        "all" => operand.as_array().unwrap().iter().all(|each| holds(found, each)),
        other => panic!("{other} is no test"),
    }
}

fn check(folder: &str) {
    let folder = format!("tests/fixtures/{folder}");
    let cases = std::fs::read_to_string(format!("{folder}/cases.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&cases).unwrap();
    let mut wrong = Vec::new();
    for case in &cases {
        let file = case["file"].as_str().unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_piecework"))
            .args([
                case["command"].as_str().unwrap_or("run"),
                &format!("{folder}/{file}"),
                "--json",
            ])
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

#[test]
fn every_hard_log_is_answered_rightly() {
    check("hard");
}

#[test]
fn every_cause_in_a_plan_or_a_platform_is_named() {
    check("advice");
}
