//! Bytes choose a valid scenario that mixes the mechanisms. Its accounts must balance, and its
//! remedies and plots must not panic.
#![no_main]

#[path = "../src/sim/tests/generator.rs"]
mod generator;

use piecework::{Scenario, SvgOptions, SweepOptions};
use serde_json::json;

const PLOTS: [&str; 13] = [
    "timeline",
    "memory",
    "spill",
    "pins",
    "failure",
    "time",
    "policy",
    "workers",
    "remaining",
    "moment",
    "pieces",
    "interval",
    "backlog",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[choice, engine], rest)) = bytes.split_first_chunk() else { return };
    let generate = if engine % 4 == 3 { generator::continuous } else { generator::scenario };
    let text = generate(rest.iter().copied()).to_string();
    let scenario = Scenario::from_bytes(text.as_bytes()).expect("it is JSON");
    let report = json!(scenario.run_with_remedies().expect("it is valid and small"));

    let number = |field: &str| report[field].as_f64().expect("it is a number");
    let lost = report["lost"].as_object().into_iter().flatten().filter_map(|(_, it)| it.as_f64());
    let entered: f64 = ["useful", "starting", "idle", "overhead"].map(number).iter().sum();
    let paid = number("threads") * number("worker_seconds");
    assert!((entered + lost.sum::<f64>() - paid).abs() < 1e-3, "{text}");

    // Most choices draw nothing, since a sweep takes hundreds of runs.
    if let Some(over) = PLOTS.get(usize::from(choice))
        && let Ok(plot) = scenario.sweep(over, &SweepOptions::default())
    {
        assert!(!plot.svg(&SvgOptions::default()).contains("NaN"), "{text}");
    }
});
