//! Plans that are many, deep, changed, reused or broken.

use super::*;
use crate::scenario::OperatorKind::{self, *};

fn sql(name: &str, query: u32, fields: &str) -> String {
    let name = format!("org.apache.spark.sql.execution.ui.SparkListener{name}");
    format!("{{\"Event\":\"{name}\",\"executionId\":{query},{fields}}}\n")
}

/// An operator that counts its rows in the accumulator `rows`.
fn node(name: &str, rows: u32, children: &str) -> String {
    let metric = format!(r#"{{"name":"number of output rows","accumulatorId":{rows}}}"#);
    format!(r#"{{"nodeName":"{name}","children":[{children}],"metrics":[{metric}]}}"#)
}

fn start(query: u32, plan: &str) -> String {
    sql("SQLExecutionStart", query, &format!(r#""details":"","sparkPlanInfo":{plan},"time":900"#))
}

/// A job of one stage, which has the job's number and counts these rows.
fn ran(query: u32, stage: u32, rows: &[(u32, u64)]) -> String {
    let counted =
        |(id, rows)| format!(r#"{{"ID":{id},"Name":"number of output rows","Value":"{rows}"}}"#);
    let counted = Vec::from_iter(rows.iter().copied().map(counted)).join(",");
    let properties = format!(r#""Properties":{{"spark.sql.execution.id":"{query}"}}"#);
    let job =
        format!(r#""Job ID":{stage},"Submission Time":1000,"Stage IDs":[{stage}],{properties}"#);
    let own = r#"{"ID":0,"Name":"mine","Value":[{"a":1}]}"#;
    let info = format!(r#""Stage Info":{{"Stage ID":{stage},"Accumulables":[{own},{counted}]}}"#);
    event("JobStart", &job) + &event("StageCompleted", &info)
}

fn end(query: u32) -> String {
    sql("SQLExecutionEnd", query, r#""time":5000"#)
}

fn operators(log: &Recording, stage: u32) -> Vec<(OperatorKind, Option<u64>)> {
    let all = log.stage(stage).unwrap().operators.iter();
    all.map(|operator| (operator.shared.kind, operator.shared.rows)).collect()
}

#[test]
fn a_plan_of_20_mb_is_read_however_deep_and_its_unknown_operators_are_passed_over() {
    let above =
        format!(r#"{{"nodeName":"Teleport","simpleString":"{}","children":["#, "x".repeat(150));
    let plan = above.repeat(100_000) + &node("Range", 1, "") + &"]}".repeat(100_000);
    assert!(plan.len() > 20_000_000);
    let log = recording([START, &start(0, &plan), &ran(0, 0, &[(1, 7)]), &end(0), END].concat());
    assert_eq!(operators(&log, 0), [(Source, Some(7))]);
}

#[test]
fn each_of_ten_thousand_queries_keeps_its_operators() {
    let query =
        |id| start(id, &node("Range", id + 1, "")) + &ran(id, id, &[(id + 1, 5)]) + &end(id);
    let log = recording([START, &String::from_iter((0..10_000).map(query)), END].concat());
    assert!((0..10_000).all(|stage| operators(&log, stage) == [(Source, Some(5))]));
}

#[test]
fn the_last_plan_counts_in_whichever_order_the_parts_come() {
    let plan = |join| node(join, 1, &[node("Range", 2, ""), node("Range", 3, "")].join(","));
    let fields = format!(r#""sparkPlanInfo":{}"#, plan("BroadcastHashJoin"));
    let parts = [
        [START, &start(0, &plan("SortMergeJoin"))].concat(),
        sql("SQLAdaptiveExecutionUpdate", 0, &fields) + &ran(0, 0, &[(1, 9), (2, 4), (3, 6)]),
        end(0) + END,
    ];
    for folders in [["a", "b", "c"], ["c", "a", "b"], ["a", "c", "b"]] {
        let part =
            |at: usize| source(&format!("{}/events_{}_app", folders[at], at + 1), &parts[at]);
        let log = only((0..3).map(part).collect());
        assert_eq!(
            operators(&log, 0),
            [(Source, Some(4)), (Source, Some(6)), (BroadcastJoin, Some(9))]
        );
        assert_eq!(log.stage(0).unwrap().operators[2].shared.inputs, [0, 1]);
    }
}

#[test]
fn a_second_stage_to_run_an_operator_has_only_the_rows_that_it_added() {
    let (first, second) = (ran(0, 0, &[(1, 10)]), ran(0, 1, &[(1, 40)]));
    let log = recording(
        [START, &start(0, &node("Range", 1, "")), &first, &second, &end(0), END].concat(),
    );
    assert_eq!(
        [operators(&log, 0), operators(&log, 1)],
        [[(Source, Some(10))], [(Source, Some(30))]]
    );
}

#[test]
fn a_broken_plan_costs_only_its_operators() {
    for plan in ["null", "[]", r#"{"nodeName":7}"#, r#"{"children":[{"metrics":{}}]}"#, r#"{"a""#] {
        let log = recording([START, &start(0, plan), &ran(0, 0, &[(1, 7)]), &end(0), END].concat());
        assert_eq!((operators(&log, 0), log.queries[0].started), (vec![], Some(900)), "{plan}");
    }
}
