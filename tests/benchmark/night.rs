//! A thousand of the recorded logs as one pool: opening them, and advice on them.

use std::{
    fs,
    io::{Cursor, Read},
    sync::Arc,
    time::Instant,
};

use piecework::{LogFile, PoolEntry, Scenario};
use rayon::prelude::*;
use serde_json::{Value, json};

const LOGS: usize = 1000;
const RUNS: [&str; 5] = ["chain-w4", "chain-dynamic-1to6", "diamond-w2", "iterative-w8", "skew-w4"];
const QUEUES: &str = r#"<allocations><queue name="a"><weight>2</weight></queue><queue name="b"/><queue name="c"/></allocations>"#;

/// Its first lines, which say when it started and in which queue, and the rest.
fn recorded(run: &str) -> (Vec<Value>, Arc<str>) {
    let path = format!("{}/tests/fixtures/recorded/{run}.jsonl.zst", env!("CARGO_MANIFEST_DIR"));
    let (file, mut text) = (fs::File::open(path).expect("it is there"), String::new());
    ruzstd::decoding::StreamingDecoder::new(file)
        .expect("it is zstd")
        .read_to_string(&mut text)
        .expect("it is text");
    let is_opening =
        |line: &&str| ["ApplicationStart", "EnvironmentUpdate"].iter().any(|it| line.contains(it));
    let (opening, rest): (Vec<_>, Vec<_>) = text.lines().partition(is_opening);
    (
        opening.iter().map(|line| serde_json::from_str(line).expect("it is JSON")).collect(),
        rest.join("\n").into(),
    )
}

pub fn open_and_advise() {
    let (runs, began) = (RUNS.map(recorded), Instant::now());
    let entries = (0..LOGS).into_par_iter().map(|number| {
        let (opening, rest) = &runs[number % RUNS.len()];
        let mut text = String::new();
        for mut event in opening.iter().cloned() {
            match event.get_mut("Spark Properties") {
                Some(properties) => {
                    properties["spark.yarn.queue"] = json!(["a", "b", "c"][number % 3])
                }
                // Unevenly, over about two hours.
                None => {
                    event["Timestamp"] =
                        json!(1_000_000_000_000 + number * number * 7919 % 7_200_000)
                }
            }
            text += &format!("{event}\n");
        }
        text += rest;
        let file =
            LogFile::new("log".into(), text.len() as u64, move || Ok(Cursor::new(text.clone())));
        PoolEntry::read("log", Ok(vec![file]))
    });
    let mut pool = Scenario::pool(entries.collect()).expect("they make a pool");
    pool.set_queues(&[QUEUES.as_bytes()]).expect("the queues are good");
    let jobs = json!(pool.run().expect("it runs"))["replay"]["jobs"].take();
    let opened = began.elapsed();
    pool.advise(Some("2m"), |_| {}).expect("it is advised");
    println!(
        "\n{jobs} logs open as a pool in {opened:.1?}, and advice takes {:.1?} more.",
        began.elapsed() - opened
    );
}
