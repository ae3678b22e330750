//! Spark logs of any size, held in memory, and the way from them to a report.

use std::{io::Cursor, sync::Arc};

use piecework::{Log, LogFile, PoolEntry, Scenario, Scope};
use serde_json::{Value, json};

const EXECUTORS: u64 = 50;
const START: u64 = 1_700_000_000_000;

#[derive(Clone)]
pub struct Text(Arc<[u8]>);

fn plan(query: u64) -> Value {
    let node = |name: &str, number: u64, children: Value| {
        let rows = json!({ "name": "number of output rows", "accumulatorId": 2 * query + number });
        json!({ "nodeName": name, "simpleString": name, "children": children, "metrics": [rows] })
    };
    node("Filter", 1, json!([node("Scan parquet orders", 0, json!([]))]))
}

/// Jobs of one stage each, one after another, on executors of one core.
pub fn spark(stages: u64, tasks: u64, are_queries: bool) -> Text {
    let mut text = Vec::new();
    let mut write = |name: &str, fields: Value| {
        let sql = if name.starts_with("SQL") { "org.apache.spark.sql.execution.ui." } else { "" };
        let fields = &fields.to_string()[1..];
        text.extend(format!("{{\"Event\":\"{sql}SparkListener{name}\",{fields}\n").bytes());
    };
    write("ApplicationStart", json!({ "App Name": "made up", "Timestamp": START }));
    for id in (0..EXECUTORS).map(|id| id.to_string()) {
        let info = json!({ "Host": id, "Total Cores": 1 });
        write(
            "ExecutorAdded",
            json!({ "Timestamp": START, "Executor ID": id, "Executor Info": info }),
        );
        let manager = json!({ "Executor ID": id });
        write(
            "BlockManagerAdded",
            json!({ "Block Manager ID": manager, "Maximum Memory": 1 << 30 }),
        );
    }
    let mut now = START;
    for id in 0..stages {
        let properties = are_queries.then(|| json!({ "spark.sql.execution.id": id.to_string() }));
        if are_queries {
            write(
                "SQLExecutionStart",
                json!({ "executionId": id, "sparkPlanInfo": plan(id), "time": now }),
            );
        }
        write(
            "JobStart",
            json!({ "Job ID": id, "Submission Time": now, "Stage IDs": [id], "Properties": properties }),
        );
        let mut stage = json!({ "Stage ID": id, "Number of Tasks": tasks, "Parent IDs": [], "Submission Time": now });
        write("StageSubmitted", json!({ "Stage Info": stage }));
        let mut free_at = [now; EXECUTORS as usize];
        for index in 0..tasks {
            let (executor, launch) =
                free_at.into_iter().enumerate().min_by_key(|it| it.1).expect("there are some");
            let run = 500 + (id + index) * 7919 % 2003;
            free_at[executor] = launch + run + 15;
            let info = json!({
                "Task ID": id * tasks + index, "Index": index, "Executor ID": executor.to_string(),
                "Launch Time": launch, "Finish Time": free_at[executor],
            });
            let metrics = json!({
                "Executor Run Time": run, "Peak Execution Memory": run * 10_000,
                "Input Metrics": { "Bytes Read": run * 9000, "Records Read": run },
                "Shuffle Write Metrics": { "Shuffle Bytes Written": run * 900 },
            });
            let reason = json!({ "Reason": "Success" });
            write(
                "TaskEnd",
                json!({ "Stage ID": id, "Task End Reason": reason, "Task Info": info, "Task Metrics": metrics }),
            );
        }
        now = free_at.into_iter().max().expect("there are some") + 10;
        let rows = |number| json!({ "ID": 2 * id + number, "Name": "number of output rows", "Value": 1000 });
        stage["Accumulables"] = json!([rows(0), rows(1)]);
        stage["Completion Time"] = json!(now);
        write("StageCompleted", json!({ "Stage Info": stage }));
        write(
            "JobEnd",
            json!({ "Job ID": id, "Completion Time": now, "Job Result": { "Result": "JobSucceeded" } }),
        );
        if are_queries {
            write("SQLExecutionEnd", json!({ "executionId": id, "time": now }));
        }
    }
    write("ApplicationEnd", json!({ "Timestamp": now }));
    Text(text.into())
}

impl Text {
    fn files(&self) -> Vec<LogFile> {
        let bytes = self.0.clone();
        vec![LogFile::new("log".into(), bytes.len() as u64, move || Ok(Cursor::new(bytes.clone())))]
    }

    /// The length of its report.
    pub fn reported(&self) -> u64 {
        let scenario = Log::read(self.files()).and_then(|it| it[0].scenario(Scope::Application));
        scenario.and_then(|it| it.run()).expect("it runs").to_string().len() as u64
    }

    /// The same for so many copies of it on one pool.
    pub fn pooled(&self, copies: usize) -> u64 {
        let entries = (0..copies).map(|_| PoolEntry::read("log", Ok(self.files())));
        let report = Scenario::pool(entries.collect()).and_then(|it| it.run());
        report.expect("it runs").to_string().len() as u64
    }
}
