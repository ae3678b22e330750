//! Keeps the published JSON Schema the same as the types.

use std::{env, fs};

use schemars::generate::SchemaSettings;

use super::Scenario;

#[test]
fn the_published_schema_is_that_of_the_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/scenario.schema.json");
    // Draft 7 is the latest that editors read in full.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Scenario>();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, &text).unwrap();
    }
    let published = fs::read_to_string(path).unwrap();
    assert!(published.lines().eq(text.lines()), "run UPDATE_SCHEMA=1 cargo test schema");
}
