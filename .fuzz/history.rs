//! Any order of a MapReduce job's events is refused, or becomes a scenario that is simulated and
//! told without a word of Spark's. The target `log` has the encodings themselves.
#![no_main]

use std::io::Cursor;

use piecework::{Log, LogFile, Scope};
use serde_json::{Value, json};

const OF_THE_JOB: [&str; 6] =
    ["AM_STARTED", "JOB_INITED", "JOB_FINISHED", "JOB_FAILED", "JOB_KILLED", "JOB_SUBMITTED"];
const STEPS: [&str; 6] = ["STARTED", "FINISHED", "STARTED", "FINISHED", "FAILED", "KILLED"];
const ERRORS: [&str; 5] = [
    "",
    "Java heap space",
    "running beyond",
    "Container on a *lost* node",
    "AttemptID:a Timed out after 600 secs",
];

/// It has every field, since a reader takes those that it needs.
fn event(&[kind, task, time, size]: &[u8; 4]) -> Value {
    let kind = match usize::from(kind) {
        kind @ ..224 => format!("{}_ATTEMPT_{}", ["MAP", "REDUCE"][kind / 6 % 2], STEPS[kind % 6]),
        kind => OF_THE_JOB[kind % 6].into(),
    };
    let (time, size) = (1_000_000 + 700 * u64::from(time), u64::from(size));
    let counters = ["HDFS_BYTES_READ", "MAP_OUTPUT_MATERIALIZED_BYTES", "REDUCE_SHUFFLE_BYTES"]
        .map(|name| json!({ "name": name, "value": size << (size % 32) }));
    let fields = json!({
        "attemptId": format!("attempt_1_1_m_{}_{}", task % 16, task / 64),
        "trackerName": format!("host{}", task / 16 % 4), "error": ERRORS[size as usize % ERRORS.len()],
        "startTime": time, "launchTime": time, "finishTime": time,
        "shuffleFinishTime": time - size * 100, "totalMaps": task % 16, "totalReduces": task / 16,
        "counters": { "groups": [{ "counts": counters }] },
    });
    json!({ "type": kind, "event": fields })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let submitted = json!({ "type": "JOB_SUBMITTED", "event": { "submitTime": 1_000_000 } });
    let events = [submitted].into_iter().chain(bytes.as_chunks().0.iter().map(event));
    let text = events.fold("Avro-Json\n".to_owned(), |text, event| format!("{text}{event}\n"));
    let file = LogFile::new("job".into(), text.len() as u64, move || Ok(Cursor::new(text.clone())));
    for log in Log::read(vec![file]).unwrap_or_default() {
        if let Ok(report) = log.scenario(Scope::Application).and_then(|scenario| scenario.run()) {
            let said = report.to_string().to_lowercase();
            assert!(!["spark", "executor", "driver"].iter().any(|it| said.contains(it)), "{said}");
        }
    }
});
