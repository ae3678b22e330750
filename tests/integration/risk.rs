//! Discounted machines and growth, through the public functions.

use piecework::{Scenario, SweepOptions};
use serde_json::{Value, json};

fn scenario(cluster: Value, job: Value) -> Scenario {
    let text = json!({ "version": 1, "cluster": cluster, "job": job }).to_string();
    Scenario::from_bytes(text.as_bytes()).unwrap()
}

fn with(scenario: &Scenario, assignments: &[&str]) -> Scenario {
    let mut changed = scenario.clone();
    assignments.iter().for_each(|assignment| changed.set(assignment).unwrap());
    changed
}

fn plot(scenario: &Scenario, over: &str, deadline: Option<&str>) -> Value {
    let mut options = SweepOptions::default();
    options.deadline = deadline.map(String::from);
    json!(scenario.sweep(over, &options).unwrap())
}

/// Four pieces of 6 min on four machines. Each machine lasts that long with a chance of e^−0.06.
fn one_wave() -> Scenario {
    let provider = json!({ "rate": 0.6, "notice": 0, "replace": true });
    let billing = json!({ "core_hour": 10, "discount": 0.5 });
    scenario(
        json!({ "workers": 4, "provider": provider, "billing": billing }),
        json!({ "rounds": [{ "name": "scan", "pieces": 4, "time": "6m" }] }),
    )
}

#[test]
fn the_chance_of_missing_a_deadline_is_that_of_losing_any_discounted_machine() {
    let risk = plot(&one_wave(), "risk", Some("6m"));
    let rows = risk["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 5);
    for (row, discounted) in rows.iter().zip([4.0, 3.0, 2.0, 1.0, 0.0_f64]) {
        let expected = 1.0 - (-0.06 * discounted).exp();
        let error = (expected * (1.0 - expected) / 400.0).sqrt();
        assert!((row["misses"].as_f64().unwrap() - expected).abs() <= 3.0 * error, "{row}");
        let price = row["price_median"].as_f64().unwrap();
        assert!((price - (4.0 - discounted / 2.0)).abs() < 1e-9, "{row}");
    }
    // Two discounted machines meet it 89% of the time, and one 94%.
    assert!(risk["finding"].as_str().unwrap().contains("is 3 of 4 machines on demand"), "{risk}");
}

#[test]
fn a_run_on_discounted_machines_says_how_other_runs_would_go() {
    let report = one_wave().run().unwrap();
    // One run in five loses a machine, so the median is on time and the ninth in ten is not.
    let elapsed = &json!(report)["risk"]["elapsed"];
    assert_eq!(elapsed["median"], 360.0);
    assert!(elapsed["p90"].as_f64().unwrap() > 360.0);
    assert!(report.to_string().contains("Half of all runs finish within 6 min"));
    assert_eq!(
        json!(with(&one_wave(), &["cluster.provider=null"]).run().unwrap()).get("risk"),
        None
    );
}

#[test]
fn the_count_named_for_a_deadline_meets_it_under_other_seeds_whichever_seed_asks() {
    let job = scenario(
        json!({ "workers": 4, "startup": 45, "provider": { "rate": 1, "replace": true } }),
        json!({ "rounds": [
            { "name": "scan", "pieces": 16, "time": 60, "spread": 0.25 },
            { "name": "join", "pieces": 12, "time": 60, "spread": 0.3 },
        ] }),
    );
    let answer = |seed| plot(&with(&job, &[seed]), "workers", Some("7m"))["deadline"].take();
    let deadline = answer("seed=1");
    assert_eq!(answer("seed=77"), deadline);
    let share_met = |workers: u64| {
        let meets = |seed: &u32| {
            let changes = [format!("cluster.workers={workers}"), format!("seed={seed}")];
            let run = with(&job, &[&changes[0], &changes[1]]).stages().unwrap();
            json!(run)["elapsed"].as_f64().unwrap() <= 420.0
        };
        (0..400).filter(meets).count() as f64 / 400.0
    };
    let workers = deadline["workers"].as_u64().unwrap();
    assert!(share_met(workers) >= 0.87);
    assert!((share_met(workers) - deadline["chance"].as_f64().unwrap()).abs() < 0.05);
    assert!(share_met(workers - 1) < 0.93);
}

#[test]
fn a_deadline_is_certain_without_chance_and_may_be_out_of_reach() {
    let calm = with(&one_wave(), &["cluster.provider=null"]);
    let answer = |job: &Scenario, time| plot(job, "workers", Some(time))["deadline"].take();
    assert_eq!(answer(&calm, "12m"), json!({ "workers": 2, "chance": 1.0 }));
    let never = json!({ "workers": null, "chance": null });
    assert_eq!(answer(&calm, "5m"), never);
    // However many workers there are, the four at work all last only 79% of the time.
    assert_eq!(answer(&one_wave(), "6m"), never);
}

/// With 8 GiB, a piece has twice the room that it needs and the pin fills a quarter of its own.
fn roomy() -> Scenario {
    let rounds = json!([
        { "name": "sort", "pieces": 2, "time": 10, "bytes": "1g", "memory": { "working_set": "4g" } },
        { "name": "load", "pieces": 2, "time": 10 },
        { "name": "read", "pieces": 2, "time": 10, "uses": ["table"] },
    ]);
    let pins = json!([{ "name": "table", "producer": "load", "size": "2g" }]);
    scenario(
        json!({ "workers": 2, "memory": { "size": "8g" } }),
        json!({ "rounds": rounds, "pins": pins }),
    )
}

#[test]
fn growth_marks_where_spill_starts_and_where_pins_stop_fitting() {
    let finding = |job: &Scenario, over| plot(job, over, None)["finding"].to_string();
    let (data, memory) = (finding(&roomy(), "data"), finding(&roomy(), "memory-size"));
    assert!(data.contains("spills with 2.18× the data, and not with 2× the data"), "{data}");
    assert!(data.contains("pins with 4.36× the data, and not with 4× the data"), "{data}");
    assert!(memory.contains("spills with 3.7 GiB, and not with 4 GiB"), "{memory}");
    assert!(memory.contains("pins with 1.8 GiB, and not with 2 GiB"), "{memory}");
    let rigid = finding(&with(&roomy(), &["job.rounds[0].memory.spills=false"]), "memory-size");
    assert!(rigid.contains("fails with 3.7 GiB, and not with 4 GiB"), "{rigid}");
}
