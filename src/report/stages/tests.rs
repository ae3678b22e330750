use serde_json::{Value, json};

use super::Stages;
use crate::{
    fixture::{chain, scenario, streaming},
    scenario::Scenario,
    sim,
};

fn stages(scenario: &Scenario) -> Stages {
    Stages::of(scenario, &sim::simulate(scenario).unwrap(), None).unwrap()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

/// On four workers: 10 s of eight pieces in two waves, 10 s of the coordinator, 30 s of one piece.
fn lopsided() -> Scenario {
    let rounds = json!([
        { "name": "scan", "pieces": 8, "time": 5 },
        { "name": "=write", "delay": 10, "pieces": 1, "time": 30 },
    ]);
    scenario(json!({ "workers": 4, "price": 3600 }), json!({ "rounds": rounds }), json!([]))
}

#[test]
fn the_bill_is_divided_among_work_the_driver_and_idle_workers() {
    let spending = &json!(stages(&lopsided()))["spending"];
    assert_eq!(column(spending, "part"), json!(["useful", "driver", "idle", "starting", "lost"]));
    assert_eq!(column(spending, "cost"), json!([70.0, 40.0, 90.0, 0.0, 0.0]));
}

#[test]
fn a_round_bears_the_workers_that_idle_beside_it() {
    let rows = &json!(stages(&lopsided()))["stages"];
    assert_eq!(column(rows, "name"), json!(["=write", "scan"]));
    assert_eq!(column(rows, "cost_share"), json!([0.6, 0.2]));
    assert_eq!(column(rows, "task_time"), json!([30, 40]));
    assert!(stages(&lopsided()).csv().contains("\n'=write,"));
}

#[test]
fn only_the_later_of_two_branches_is_on_the_critical_path() {
    let rounds = json!([
        { "name": "left", "times": [4, 4, 20] },
        { "name": "right", "reads": [], "pieces": 1, "time": 8 },
        { "name": "join", "reads": ["left", "right"], "pieces": 1, "time": 4 },
    ]);
    let diamond = scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), json!([]));
    let rows = &json!(stages(&diamond))["stages"];
    assert_eq!(column(rows, "name"), json!(["left", "join", "right"]));
    assert_eq!(column(rows, "critical_path"), json!([20, 4, 0]));
    assert_eq!(column(rows, "skew"), json!([5, 1, 1]));
}

#[test]
fn work_that_a_reclaim_destroys_is_lost() {
    let mut late = chain(json!([{ "at": 55, "reclaim": 2 }]));
    late.job.output = Some(crate::scenario::Output::Durable);
    // Two pieces are 5 s old, of 4 × 55 s and 2 × 15 s paid for.
    assert_eq!(json!(stages(&late))["spending"][4]["share"], 10.0 / 250.0);
}

#[test]
fn a_continuous_job_has_no_stages() {
    let flow = streaming();
    let refusal = Stages::of(&flow, &sim::simulate(&flow).unwrap(), None).unwrap_err();
    assert!(refusal.to_string().contains("continuous"));
}
