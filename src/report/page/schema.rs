//! Keeps the schema from which the page's types are generated the same as Rust's types.

use std::{env, fs};

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{AdviceStep, Comparison, LogSummary, Overview, Problem, Remedies, StageTable, Words};
use crate::{
    chart::{Layout, PlacedSpot, Theme},
    plots::{Options, Trials, Viewport},
};

/// Every type that these reach, by name.
macro_rules! definitions {
    ($settings:expr, $($root:ty),*) => {{
        let mut generator = $settings.into_generator();
        $(generator.subschema_for::<$root>();)*
        generator.take_definitions(true)
    }};
}

#[test]
fn the_pages_schema_is_that_of_the_types() {
    let settings = SchemaSettings::draft07();
    let mut definitions: Map<String, Value> = definitions!(
        settings.clone().for_serialize(),
        Overview,
        crate::dialect::Configured,
        AdviceStep,
        StageTable,
        Comparison,
        LogSummary,
        Remedies,
        Problem,
        Words,
        Layout,
        PlacedSpot,
        Trials
    );
    definitions.extend(definitions!(settings.for_deserialize(), Options, Theme, Viewport));
    definitions.sort_keys();
    // A line for each type, so that two changes seldom meet.
    let lines = definitions.iter().map(|(name, schema)| format!("{}: {schema}", json!(name)));
    let text = format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n\n"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/www/worker/wire.schema.json");
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, &text).unwrap();
    }
    let written = fs::read_to_string(path).unwrap();
    assert!(written.lines().eq(text.lines()), "run UPDATE_SCHEMA=1 cargo test schema");
}
