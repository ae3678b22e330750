//! The real engines' defaults. A preset only writes fields, so nothing about it is hidden.

use serde_json::{Value, json};

use super::Action;
use crate::{
    scenario::{
        Engine, Patch, Scenario, Scheduler, continuous::rules::unsimulated, flinks_key_groups,
    },
    units::Bytes,
};

pub(crate) fn offered(scenario: &Scenario) -> Vec<Action> {
    if scenario.job.engine == Engine::Continuous {
        return vec![
            Action { label: "Flink", patches: flink(scenario, Scheduler::FLINK_DEFAULT) },
            Action {
                label: "Flink, adaptive",
                patches: flink(scenario, Scheduler::FLINK_ADAPTIVE),
            },
        ];
    }
    let mut instead = vec![("job".into(), continuous_job(scenario))];
    instead.extend(unsimulated(&scenario.cluster).map(|(path, _)| (path.into(), Value::Null)));
    instead.extend(flink(scenario, Scheduler::FLINK_DEFAULT));
    vec![
        Action { label: "Spark", patches: spark(scenario) },
        Action { label: "MapReduce", patches: mapreduce() },
        Action { label: "Flink, replacing this job", patches: instead },
    ]
}

fn patches<const COUNT: usize>(fields: [(&str, Value); COUNT]) -> Vec<Patch> {
    fields.into_iter().map(|(path, value)| (path.into(), value)).collect()
}

/// Memory and autoscaling get Spark's defaults where the scenario has them, and are not added.
fn spark(scenario: &Scenario) -> Vec<Patch> {
    let mut written = patches([
        ("job.engine", json!("batch")),
        ("job.output", json!("worker")),
        ("job.recovery", json!("redo")),
        ("job.attempts", json!(4)),
        ("job.locality_wait", json!("3s")),
        ("job.piece_count.default", json!(200)),
        ("job.piece_count.split", json!("128MiB")),
        ("job.piece_count.pack", json!("4MiB")),
        ("job.piece_count.revise", json!({ "target": "64MiB", "fill_threads": true })),
        ("job.slow_start", Value::Null),
        ("cluster.place_launch", Value::Null),
    ]);
    if let Some(memory) = &scenario.cluster.memory {
        written.extend(patches([
            ("cluster.memory.reserved", json!("300MiB")),
            ("cluster.memory.tracked_share", json!(0.6)),
            ("cluster.memory.held_share", json!(1)),
            ("cluster.memory.guaranteed_share", json!(0.5)),
            ("cluster.memory.lend", json!(true)),
            ("cluster.memory.margin", json!(memory.size.scaled(0.1).max(Bytes::mebibytes(384)))),
        ]));
    }
    if scenario.cluster.autoscale.is_some() {
        written.extend(patches([
            ("cluster.autoscale.backlog", json!("1s")),
            ("cluster.autoscale.idle", json!("60s")),
            ("cluster.autoscale.keep_holders", json!(true)),
        ]));
    }
    written
}

/// Map output is served by the machine, and each attempt starts a process of its own. No setting
/// says how long that takes, so it is the time measured in docs/accuracy.md.
fn mapreduce() -> Vec<Patch> {
    patches([
        ("job.engine", json!("disk-to-disk")),
        ("job.output", json!("server")),
        ("job.attempts", json!(4)),
        ("job.piece_count", json!({ "default": 1, "split": "128MiB" })),
        ("job.slow_start", json!(0.05)),
        ("cluster.place_launch", json!("7s")),
    ])
}

/// The times are those of the recorded run in which a TaskManager falls silent.
fn flink(scenario: &Scenario, scheduler: Scheduler) -> Vec<Patch> {
    let (cluster, operators) = (&scenario.cluster, scenario.job.operators.iter());
    let threads = cluster.threads_of_first(cluster.workers);
    let widest = operators.map(|it| it.width.unwrap_or(threads)).max().unwrap_or(threads);
    patches([
        ("job.key_groups", json!(flinks_key_groups(widest))),
        ("job.shares_slots", json!(true)),
        ("job.heeds_warnings", json!(false)),
        ("job.needs_recovery_points", json!(true)),
        ("job.reload", json!("all")),
        ("job.scheduler", json!(scheduler)),
        ("job.restart", json!("1.5s")),
        ("cluster.detection", json!("47s")),
    ])
}

/// A job whose input keeps half of the cluster busy.
fn continuous_job(scenario: &Scenario) -> Value {
    const RATE: u32 = 500;
    let threads = (scenario.cluster.workers * scenario.cluster.threads).clamp(1, 128);
    json!({
        "engine": "continuous",
        "until": "1h",
        "input_rate": threads * RATE / 2,
        "recovery_interval": "60s",
        "operators": [{ "name": "count", "rate": RATE }],
    })
}
