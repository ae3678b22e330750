//! Pools of many jobs.

use piecework::bench::Prepared;
use serde_json::{Value, json};

pub const JOBS: usize = 1000;

/// Jobs of two rounds, in ten groups that borrow from each other, arriving `apart` seconds apart.
fn pool(jobs: usize, workers: usize, apart: f64) -> Prepared {
    let round = |name| json!({ "name": name, "pieces": 40, "time": 10, "spread": 0.3 });
    let job = |number: usize| {
        json!({
            "name": number, "group": number * number / 7 % 10, "at": number as f64 * apart,
            "workers": 4 + number % 13, "job": { "rounds": [round("scan"), round("join")] },
        })
    };
    let groups: Value =
        (0..10).map(|name| json!({ "name": name, "workers": workers / 10 })).collect();
    let scenario = json!({
        "version": 1, "cluster": { "workers": workers },
        "share": { "policy": "warn", "grace": 5, "groups": groups },
        "jobs": (0..jobs).map(job).collect::<Value>(),
    });
    Prepared::new(&scenario.to_string()).expect("the benchmark's pool is valid")
}

/// Each with one of ten times the jobs.
pub fn pairs() -> [(&'static str, Prepared, Prepared); 3] {
    [
        ("jobs, over ten times as long", pool(JOBS, 100, 10.0), pool(JOBS * 10, 100, 10.0)),
        ("jobs, all queued at the start", pool(JOBS, 100, 0.0), pool(JOBS * 10, 100, 0.0)),
        ("jobs, on ten times the workers", pool(JOBS, 100, 10.0), pool(JOBS * 10, 1000, 1.0)),
    ]
}
