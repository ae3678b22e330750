//! What a release has promised to programs and to saved scenarios stays.

use std::{collections::BTreeSet, fs, io::Cursor};

use piecework::{Log, LogFile, Scenario, Scope, SweepOptions};
use serde_json::{Value, json};

const RELEASE: &str = "tests/fixtures/released/v1";
const PLOTS: &str = "workers remaining policy moment pieces interval timeline backlog memory spill pins failure time";

type Names = BTreeSet<String>;

fn saved(name: &str) -> Scenario {
    Scenario::from_bytes(&fs::read(format!("{RELEASE}/{name}.json")).unwrap()).unwrap()
}

fn changed_log() -> Scenario {
    let bytes = fs::read("tests/fixtures/recorded/hotkey-w2-oom.jsonl.zst").unwrap();
    let file =
        LogFile::new("log".into(), bytes.len() as u64, move || Ok(Cursor::new(bytes.clone())));
    let mut scenario = Log::read(vec![file]).unwrap()[0].scenario(Scope::Application).unwrap();
    scenario.set("cluster.workers=3").unwrap();
    scenario
}

fn add_fields(value: &Value, path: &str, names: &mut Names) {
    names.insert(path.into());
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| add_fields(it, &format!("{path}.{name}"), names));
        }
        Value::Array(items) => items.iter().for_each(|item| add_fields(item, path, names)),
        _ => {}
    }
}

/// Every field and choice that the schema allows at this path and below.
fn add_allowed(schema: &Value, part: &Value, path: &str, names: &mut Names) {
    // A loop's body has the fields of any round.
    if path.contains("rounds.rounds.") {
        return;
    }
    names.insert(path.into());
    let list = |key: &str| part[key].as_array().into_iter().flatten();
    let choices = list("enum").chain(part.get("const")).filter_map(Value::as_str);
    names.extend(choices.map(|choice| format!("{path} = {choice}")));
    for (name, field) in part["properties"].as_object().into_iter().flatten() {
        add_allowed(schema, field, &format!("{path}.{name}"), names);
    }
    let referred = part["$ref"].as_str().and_then(|reference| schema.pointer(&reference[1..]));
    let variants = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(list);
    for inner in variants.chain(referred).chain(part.get("items")) {
        add_allowed(schema, inner, path, names);
    }
}

fn names_in_use() -> Names {
    let mut names = Names::new();
    let schema: Value = serde_json::from_str(include_str!("../docs/scenario.schema.json")).unwrap();
    add_allowed(&schema, &schema, "scenario", &mut names);
    for scenario in [saved("batch"), saved("continuous"), changed_log()] {
        add_fields(&json!(scenario.run_with_remedies().unwrap()), "report", &mut names);
        for over in PLOTS.split(' ') {
            if let Ok(plot) = scenario.sweep(over, &SweepOptions::default()) {
                add_fields(&json!(plot), &format!("sweep {over}"), &mut names);
            }
        }
    }
    names
}

#[test]
fn every_released_field_choice_and_column_is_still_there() {
    let (released, now) =
        (fs::read_to_string(format!("{RELEASE}/names.txt")).unwrap(), names_in_use());
    let gone: Vec<_> = released.lines().filter(|name| !now.contains(*name)).collect();
    assert!(gone.is_empty(), "{gone:#?}");
}

#[test]
fn released_scenarios_still_run_to_their_end() {
    for name in ["scenario", "batch", "continuous"] {
        assert_eq!(json!(saved(name).run().unwrap())["outcome"], "finished", "{name}");
    }
}
