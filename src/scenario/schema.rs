//! Keeps the published JSON Schema the same as the types.

use std::{env, fs};

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::Scenario;

/// The fields of `recorded.log` that are part of the format. The rest are the import's own.
const PUBLISHED_OF_A_LOG: [&str; 10] = [
    "outcome",
    "failure",
    "totals",
    "most_executors",
    "events",
    "gaps",
    "assumptions",
    "heap",
    "peak_heap",
    "fingerprint",
];

pub(super) fn of_the_types() -> Value {
    // Draft 7 is the latest that editors read in full.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Scenario>().to_value()
}

fn published() -> Value {
    let mut schema = of_the_types();
    let of_a_log = schema["definitions"]["Provenance"]["properties"].as_object_mut().unwrap();
    of_a_log.retain(|field, _| PUBLISHED_OF_A_LOG.contains(&field.as_str()));
    loop {
        let text = schema.to_string();
        let definitions = schema["definitions"].as_object_mut().unwrap();
        let before = definitions.len();
        definitions.retain(|name, _| text.contains(&format!("\"#/definitions/{name}\"")));
        if definitions.len() == before {
            return schema;
        }
    }
}

#[test]
fn the_published_schema_is_that_of_the_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scenario.schema.json");
    let schema = schemars::Schema::try_from(published()).unwrap();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, &text).unwrap();
    }
    let published = fs::read_to_string(path).unwrap();
    assert!(published.lines().eq(text.lines()), "run UPDATE_SCHEMA=1 cargo test schema");
}
