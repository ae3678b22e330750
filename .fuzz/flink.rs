//! A Flink job with any figures is refused, or becomes a scenario that runs. The target `log` has
//! the text itself.
#![no_main]

use std::io::Cursor;

use piecework::{Log, LogFile, Scope};
use serde_json::{Value, json};

fn figure(byte: u8) -> Value {
    match byte {
        255 => "NaN".into(),
        254 => json!(-1),
        253 => Value::Null,
        _ => json!(u64::from(byte % 4) << (byte / 4)),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[interval, pause, duration], rest)) = bytes.split_first_chunk() else { return };
    let (mut vertices, mut nodes) = (Vec::new(), Vec::new());
    for (id, &[width, groups, time, read, written, busy, input]) in
        rest.as_chunks().0.iter().enumerate()
    {
        let metrics = json!({
            "read-records": figure(read), "write-records": figure(written),
            "accumulated-busy-time": figure(busy),
        });
        vertices.push(json!({
            "id": id.to_string(), "parallelism": figure(width), "maxParallelism": figure(groups),
            "duration": figure(time), "metrics": metrics,
        }));
        let inputs =
            Vec::from_iter((input < 128).then(|| json!({ "id": (input % 8).to_string() })));
        nodes.push(json!({ "id": id.to_string(), "inputs": inputs }));
    }
    let replies = [
        json!({ "jid": "1", "duration": figure(duration), "vertices": vertices, "plan": { "nodes": nodes } }),
        json!({ "interval": figure(interval), "min_pause": 0 }),
        json!({ "counts": {}, "summary": { "end_to_end_duration": { "avg": figure(pause) } } }),
    ];
    let text =
        json!({ "archive": replies.map(|it| json!({ "path": "", "json": it.to_string() })) })
            .to_string();
    let file = LogFile::new("job".into(), text.len() as u64, move || Ok(Cursor::new(text.clone())));
    for log in Log::read(vec![file]).unwrap_or_default() {
        if let Ok(scenario) = log.scenario(Scope::Application) {
            let _ = scenario.run().map(|report| report.to_string());
            let _ = scenario.advise(None, |_| {}).map(|advice| advice.to_string());
        }
    }
});
