//! A query with any tree of operators and any metrics is diagnosed and given remedies, and never panics.
#![no_main]

use std::io::Cursor;

use piecework::{Log, LogFile, Scope};
use serde_json::{Value, json};

const STAGES: u8 = 4;
/// Each with its line of the plan.
const OPERATORS: [(&str, &str); 16] = [
    ("Scan parquet db.orders", "FileScan parquet db.orders[a#1] Location: [file:/orders]"),
    ("Scan csv ", "FileScan csv [a#1] Location: InMemoryFileIndex[s3://b/x.csv.gz]"),
    ("Scan JDBCRelation(t) [numPartitions=1]", ""),
    ("Exchange", "Exchange hashpartitioning(a#1, 200), ENSURE_REQUIREMENTS"),
    ("Exchange", "Exchange RoundRobinPartitioning(1), REPARTITION_BY_NUM"),
    ("Exchange", "Exchange SinglePartition"),
    ("BroadcastExchange", ""),
    ("SortMergeJoin", "SortMergeJoin [a#1], [b#2], LeftOuter"),
    ("BroadcastHashJoin", ""),
    ("BroadcastNestedLoopJoin", ""),
    ("Filter", ""),
    ("Window", ""),
    ("Coalesce", ""),
    ("BatchEvalPython", ""),
    (
        "Execute InsertIntoHadoopFsRelationCommand",
        "Execute InsertIntoHadoopFsRelationCommand file:/out, false",
    ),
    ("WholeStageCodegen (1)", ""),
];
const METRICS: [&str; 8] = [
    "number of output rows",
    "data size",
    "number of files read",
    "number of written files",
    "scan time",
    "shuffle records written",
    "records read",
    "metadata time",
];

/// Takes a node and its children off the front, and notes each metric under its stage.
fn node(nodes: &mut &[[u8; 4]], counted: &mut Vec<(u8, Value)>) -> Option<Value> {
    let &[kind, metrics, size, shape] = nodes.split_off_first()?;
    let chosen = METRICS.iter().enumerate().filter(|(bit, _)| metrics >> bit & 1 == 1);
    let metric = |(bit, name): (usize, &&str)| {
        let (id, value) = (counted.len(), 1_u64 << ((usize::from(size) + 7 * bit) % 63));
        let stage = (shape / 4 + u8::from(*name == "records read")) % STAGES;
        counted.push((stage, json!({ "ID": id, "Name": name, "Value": value })));
        json!({ "name": name, "accumulatorId": id })
    };
    let metrics: Vec<_> = chosen.map(metric).collect();
    let children: Vec<_> = (0..shape % 4).filter_map(|_| node(nodes, counted)).collect();
    let (name, text) = OPERATORS[usize::from(kind) % OPERATORS.len()];
    Some(
        json!({ "nodeName": name, "simpleString": text, "children": children, "metrics": metrics }),
    )
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut nodes, mut counted) = (bytes[..bytes.len().min(400)].as_chunks().0, Vec::new());
    let Some(plan) = node(&mut nodes, &mut counted) else { return };
    let mut text = String::new();
    let mut write = |name: &str, fields: Value| {
        text += &format!("{{\"Event\":\"SparkListener{name}\",{}\n", &fields.to_string()[1..]);
    };
    let at = |stage: u8| 1_000_000 + 30_000 * u64::from(stage);
    write(
        "ExecutorAdded",
        json!({ "Timestamp": 1, "Executor ID": "1", "Executor Info": { "Total Cores": 4 } }),
    );
    write("SQLExecutionStart", json!({ "executionId": 0, "sparkPlanInfo": plan, "time": at(0) }));
    let properties = json!({ "spark.sql.execution.id": "0" });
    write(
        "JobStart",
        json!({ "Job ID": 0, "Submission Time": at(0), "Stage IDs": Vec::from_iter(0..STAGES), "Properties": properties }),
    );
    for stage in 0..STAGES {
        let info = json!({ "Task ID": stage, "Index": 0, "Executor ID": "1", "Launch Time": at(stage), "Finish Time": at(stage + 1) });
        let metrics = json!({ "Executor Run Time": 29_000, "Input Metrics": { "Bytes Read": 1 << 28, "Records Read": 99 } });
        write(
            "TaskEnd",
            json!({ "Stage ID": stage, "Task End Reason": { "Reason": "Success" }, "Task Info": info, "Task Metrics": metrics }),
        );
        let own: Vec<_> = counted.iter().filter(|it| it.0 == stage).map(|it| &it.1).collect();
        let parents = Vec::from_iter(stage.checked_sub(1));
        let info = json!({ "Stage ID": stage, "Number of Tasks": 1, "Parent IDs": parents, "Accumulables": own, "Completion Time": at(stage + 1) });
        write("StageCompleted", json!({ "Stage Info": info }));
    }
    write(
        "JobEnd",
        json!({ "Job ID": 0, "Completion Time": at(STAGES), "Job Result": { "Result": "JobSucceeded" } }),
    );
    let file = LogFile::new("log".into(), text.len() as u64, move || Ok(Cursor::new(text.clone())));
    let scenario = Log::read(vec![file]).and_then(|it| it[0].scenario(Scope::Application));
    let report = scenario.and_then(|it| it.run_with_remedies());
    assert!(!report.expect("no plan makes a log unreadable").to_string().is_empty());
});
