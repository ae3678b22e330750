//! Predicts each recorded run from another, prints the table in docs/accuracy.md and holds its
//! targets.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{simple_methods::*, *};
use crate::{
    scenario::{Change, Policy},
    trial::Likely,
};

struct Recorded {
    name: String,
    /// Its entry in runs.json.
    facts: Value,
    import: Import,
}

impl Recorded {
    fn workers(&self) -> u32 {
        self.facts["workers"].as_u64().unwrap() as u32
    }

    fn seconds(&self) -> f64 {
        self.facts["measured"]["elapsed_seconds"].as_f64().unwrap()
    }

    /// What it shares with the runs that differ only in executor count.
    fn family(&self) -> Option<&str> {
        self.name.strip_suffix(&format!("-w{}", self.workers()))
    }

    fn missed_its_cache(&self) -> bool {
        self.import.run.pins.iter().any(|pin| pin.rebuilds > 0)
    }
}

fn all_runs() -> BTreeMap<String, Recorded> {
    let index = std::fs::read(format!("{RECORDED}/runs.json")).unwrap();
    let runs = serde_json::from_slice::<Vec<Value>>(&index).unwrap().into_iter().map(|facts| {
        let name = facts["name"].as_str().unwrap().to_owned();
        (name.clone(), Recorded { import: whole(&recording(&name)), name, facts })
    });
    runs.collect()
}

/// Each prediction's name and its errors: ours, then the simple methods' where they can answer.
type Errors = Vec<(String, Vec<f64>)>;

/// Every ordered pair of runs that differ only in executor count, and that `counts`.
fn pairs(
    runs: &BTreeMap<String, Recorded>,
    counts: impl Fn(&Recorded, &Recorded) -> bool,
) -> impl Iterator<Item = (&Recorded, &Recorded)> {
    let pairs = runs.values().flat_map(|from| runs.values().map(move |to| (from, to)));
    pairs.filter(move |(from, to)| {
        let is_sibling = from.name != to.name && from.family() == to.family();
        is_sibling && from.family().is_some() && counts(from, to)
    })
}

fn across_counts(
    runs: &BTreeMap<String, Recorded>,
    counts: impl Fn(&Recorded, &Recorded) -> bool,
) -> Errors {
    let errors = pairs(runs, counts).map(|(from, to)| {
        let (import, workers) = (&from.import, to.workers());
        let ours = elapsed(&with_workers(&import.scenario, workers));
        let predictions = [ours, slot_replay(import, workers), even_spread(import, workers)];
        (
            format!("{} to {workers}", from.name),
            predictions.map(|it| error(it, to.seconds())).into(),
        )
    });
    errors.collect()
}

/// The baseline's scenario with what the recorder asked for and set, and nothing that it measured.
fn disturbed(baseline: &Recorded, run: &Recorded) -> Scenario {
    let (asked, settings) = (&run.facts["changes"][0], &run.facts["settings"]);
    let seconds = |field: &str| Time::from_seconds(asked[field].as_f64().unwrap());
    let count = asked["count"].as_u64().map(|count| count as u32);
    let at = seconds("requested_seconds");
    let mut scenario = baseline.import.scenario.clone();
    let mut change = match asked["kind"].as_str().unwrap() {
        "add" => Change { at, add: count, ..Change::default() },
        "take" => Change { at, reclaim: count, ..Change::default() },
        _ => {
            let (policy, grace) = (Some(Policy::Warn), Some(seconds("grace_seconds")));
            Change { at, reclaim: count, policy, grace, ..Change::default() }
        }
    };
    // The recorder chose these victims by the longest-running task, so the prediction does too.
    if let Some(takes_it) = [("-straggler", true), ("-others", false)]
        .iter()
        .find(|it| run.name.ends_with(it.0))
        .map(|it| it.1)
        && change.reclaim.is_some()
    {
        let attempts = sim::simulate(&scenario).unwrap().attempts;
        let running = attempts.iter().filter(|it| it.start <= at && at < it.end);
        let straggler = running.min_by_key(|it| it.start).unwrap().worker;
        let others = (0..run.workers()).rev().filter(|&worker| worker != straggler);
        let victims = takes_it.then_some(straggler).into_iter().chain(others);
        change.which = Some(victims.take(count.unwrap() as usize).collect());
    }
    scenario.changes = vec![change];
    if !settings["spark.shuffle.service.enabled"].is_null() {
        scenario.job.output = Some(Output::Server);
    }
    if !settings["spark.storage.decommission.enabled"].is_null() {
        scenario.cluster.move_rate = Some(Bytes::mebibytes(100));
    }
    if let Some(delay) = settings.get("spark.standalone.executorRemoveDelayOnDisconnection") {
        scenario.cluster.detection = serde_json::from_value(delay.clone()).unwrap();
    }
    scenario
}

fn mid_run(runs: &BTreeMap<String, Recorded>) -> Errors {
    let changed = runs.values().filter(|run| !run.facts["changes"][0].is_null());
    let errors = changed.map(|run| {
        let baseline = &runs[run.facts["baseline"].as_str().unwrap()];
        (run.name.clone(), vec![error(elapsed(&disturbed(baseline, run)), run.seconds())])
    });
    errors.collect()
}

fn as_recorded(runs: &BTreeMap<String, Recorded>) -> Errors {
    let finished = runs.values().filter(|run| run.facts["measured"]["outcome"] == "succeeded");
    finished
        .map(|run| (run.name.clone(), vec![error(elapsed(&run.import.scenario), run.seconds())]))
        .collect()
}

/// Prints the row, and returns our mean and worst error.
fn row(title: &str, errors: &Errors) -> (f64, f64) {
    let mean_of = |method: usize| mean(errors.iter().filter_map(|(_, it)| it.get(method).copied()));
    let (name, worst) = errors.iter().max_by(|a, b| a.1[0].total_cmp(&b.1[0])).unwrap();
    let [ours, replay, spread] =
        [0, 1, 2].map(|method| mean_of(method).map_or("-".into(), |it| format!("{it:.1}%")));
    println!(
        "| {title} | {} | {ours} | {:.1}% ({name}) | {replay} | {spread} |",
        errors.len(),
        worst[0]
    );
    (mean_of(0).unwrap(), worst[0])
}

#[test]
fn predictions_come_true() {
    let runs = all_runs();
    let in_family = |run: &Recorded, names: &[&str]| names.contains(&run.family().unwrap());
    let is_warm = |run: &Recorded| run.family().unwrap().ends_with("-warm");
    let is_cold = |run: &Recorded| in_family(run, &["chain", "skew", "diamond", "iterative"]);
    let doubles = |a: &Recorded, b: &Recorded| {
        a.workers() == 2 * b.workers() || b.workers() == 2 * a.workers()
    };
    let cold_start = |a: &Recorded, b: &Recorded| in_family(a, &["coldstart"]) && doubles(a, b);
    let cliff =
        |a: &Recorded, b: &Recorded| in_family(a, &["cliff", "cliff-blocks"]) && doubles(a, b);
    let misses = |a: &Recorded, b: &Recorded| a.missed_its_cache() || b.missed_its_cache();

    println!(
        "\n| Test | Predictions | Mean error | Worst | Slot replay | Even spread |\n|---|---|---|---|---|---|"
    );
    let itself = row("Our runs, as recorded", &as_recorded(&runs));
    let warm = row("Another executor count, warm", &across_counts(&runs, |a, _| is_warm(a)));
    let cold = row("Another executor count, cold", &across_counts(&runs, |a, _| is_cold(a)));
    let changed = row("Executors added or taken mid-run", &mid_run(&runs));
    let started = row("Half or twice, with a long cold start", &across_counts(&runs, cold_start));
    let fallen = row(
        "Half or twice, where the cache stops fitting",
        &across_counts(&runs, |a, b| cliff(a, b) && misses(a, b)),
    );
    row(
        "Half or twice, where the host runs out of cores",
        &across_counts(&runs, |a, b| cliff(a, b) && !misses(a, b)),
    );

    let ranges = pairs(&runs, |_, _| true).map(|(from, to)| {
        let predicted = elapsed(&with_workers(&from.import.scenario, to.workers()));
        let likely = Likely::of(&from.import.scenario, to.workers(), predicted).unwrap();
        (likely.low, to.seconds(), likely.high.unwrap())
    });
    let ranges: Vec<_> = ranges.collect();
    let inside = ranges.iter().filter(|(low, real, high)| low <= real && real <= high).count();
    let width = median(ranges.iter().map(|(low, _, high)| high / low)).unwrap();
    println!(
        "\nThe likely range holds {inside} of {} results; high ÷ low is {width:.2}.",
        ranges.len()
    );

    // Four in five is the range's promise. One that spans a doubling would keep it and say nothing.
    assert!(5 * inside >= 4 * ranges.len() && width < 2.0);
    assert!(itself.0 < 2.0 && itself.1 < 10.0);
    assert!(warm.0 < 4.0 && cold.0 < 8.0);
    assert!(changed.0 < 5.0 && changed.1 < 15.0);
    assert!(started.0 < 10.0);
    assert!(fallen.0 < 8.0 && fallen.1 < 15.0);
}
