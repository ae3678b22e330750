//! Small jobs whose runs can be worked out by hand, and ways to read their figures.

pub(crate) mod cases;

pub(crate) mod flink;
use serde_json::{Value, json};

use crate::{
    api::Study,
    diagnose::Finding,
    figure::{Figure, Mark},
    improve::Remedies,
    logs::{self, import::Import},
    plots::{Kind, Options, Sweep, Viewport, Views},
    scenario::{Document, Scenario},
    sim,
    trial::Measures,
};

pub(crate) fn scenario(cluster: Value, job: Value, changes: Value) -> Scenario {
    let text =
        json!({ "version": 1, "cluster": cluster, "job": job, "changes": changes }).to_string();
    Document::from_text(&text).unwrap().scenario().unwrap()
}

/// Three rounds of eight 10 s pieces on four workers: six waves, 60 s.
pub(crate) fn chain(changes: Value) -> Scenario {
    let rounds =
        ["scan", "join", "write"].map(|name| json!({ "name": name, "pieces": 8, "time": 10 }));
    scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), changes)
}

/// The last of eight pieces holds a 9 GiB group, on 8 GiB workers.
pub(crate) fn oversized() -> Scenario {
    let memory = json!({ "working_set": "1g", "indivisible": "9g" });
    let round =
        json!({ "name": "group", "pieces": 8, "time": 10, "bytes": "100m", "memory": memory });
    scenario(
        json!({ "workers": 4, "memory": { "size": "8g" } }),
        json!({ "rounds": [round] }),
        json!([]),
    )
}

pub(crate) fn sweep_with(scenario: &Scenario, kind: &str, options: &Options) -> Sweep {
    Sweep::plan(
        scenario,
        &sim::simulate(scenario).unwrap(),
        &Default::default(),
        kind.parse().unwrap(),
        options,
    )
    .unwrap()
}

pub(crate) fn view(scenario: &Scenario, kind: &str, viewport: &Viewport) -> Figure {
    let run = sim::simulate(scenario).unwrap();
    Views::default().figure(scenario, &run, kind.parse().unwrap(), viewport).unwrap()
}

pub(crate) fn figure(scenario: &Scenario, kind: &str) -> Figure {
    if kind.parse::<Kind>().unwrap().is_sweep() {
        sweep_with(scenario, kind, &Options::default()).complete()
    } else {
        view(scenario, kind, &Viewport::default())
    }
}

/// One column of the table, over the rows in which `filter`'s columns have its values.
pub(crate) fn column(figure: &Figure, name: &str, filter: Value) -> Value {
    let rows = figure.table.json();
    let matches =
        |row: &&Value| filter.as_object().unwrap().iter().all(|(key, value)| row[key] == *value);
    rows.as_array().unwrap().iter().filter(matches).map(|row| row[name].clone()).collect()
}

/// The first panel's shaded regions.
pub(crate) fn regions(figure: &Figure) -> Vec<(f64, f64, &str)> {
    let regions = figure.panels[0].marks.iter().filter_map(|mark| match mark {
        Mark::Region { from, to, label, .. } => Some((*from, *to, label.as_str())),
        _ => None,
    });
    regions.collect()
}

/// 1,000 records a second into four workers of 500 each, one of which is taken at 100 s.
pub(crate) fn streaming() -> Scenario {
    let job = json!({
        "engine": "continuous", "until": "1h", "input_rate": 1000, "key_groups": 120,
        "recovery_interval": 60, "restart": 20, "operators": [{ "name": "count", "rate": 500 }],
    });
    scenario(json!({ "workers": 4 }), job, json!([{ "at": 100, "reclaim": 1 }]))
}

/// Four waves of two pieces, and workers that take 5 s to start.
pub(crate) fn waves(changes: Value) -> Scenario {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 8, "time": 10 }] });
    scenario(json!({ "workers": 2, "startup": 5 }), job, changes)
}

pub(crate) fn reported(scenario: &Scenario, field: &str) -> Value {
    json!(Study::new(scenario, None).quick_report().unwrap())[field].take()
}

/// Of the scenario's own simulated run, or for a log of its recorded one.
pub(crate) fn remedies(study: &Study, finding: &Finding) -> Remedies {
    let now = Measures::priced(study.scenario(), study.simulated().unwrap());
    Remedies::of(&study.runner, study.described().unwrap(), &now, finding)
}

pub(crate) fn study_of(import: Import) -> Study {
    Study::new(&import.scenario.clone(), Some(import.into()))
}

/// One of the project's real Spark runs, by its path among the fixtures.
pub(crate) fn imported(name: &str) -> Import {
    let path = format!("{}/tests/fixtures/{name}.jsonl.zst", env!("CARGO_MANIFEST_DIR"));
    let len = std::fs::metadata(&path).unwrap().len();
    let open = move || Ok(Box::new(std::fs::File::open(&path)?) as _);
    let source = logs::Source { name: name.into(), len, open: Box::new(open) };
    let recording = logs::read(vec![source], &mut |_, _| {}).unwrap().remove(0);
    crate::dialect::with_notes(logs::import(&recording, Default::default(), &[]).unwrap())
}
