//! From a log to its report, against what Python takes only to parse its lines.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    process::Command,
};

use flate2::{Compression, write::GzEncoder};

use crate::{advice::opened, measure::side_by_side, scratch};

const COPIES: u64 = 100;
const PYTHON: &str = "
import json, sys, time
lines = open(sys.argv[1], encoding='utf-8').readlines()
def once():
    started = time.perf_counter()
    for line in lines:
        json.loads(line)
    return time.perf_counter() - started
print(min(once() for _ in range(3)))";

/// A recorded log in which every task is repeated under new numbers.
fn long_log() -> String {
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/recorded/sql-w4-noaqe.jsonl.zst");
    let packed = File::open(path).expect("the fixture is there");
    let mut text = String::new();
    let mut decoder = ruzstd::decoding::StreamingDecoder::new(packed).expect("it is zstd");
    decoder.read_to_string(&mut text).expect("it is text");
    let copies = |line: &str| -> String {
        let renumbered = |copy: u64| {
            ["\"Task ID\":", "\"Index\":", "\"Partition ID\":"]
                .iter()
                .fold(format!("{line}\n"), |line, key| {
                    line.replace(key, &format!("{key}{copy}000"))
                })
        };
        if line.contains("\"Task Info\"") {
            (1..=COPIES).map(renumbered).collect()
        } else {
            format!("{line}\n")
        }
    };
    text.lines().map(copies).collect()
}

/// Returns where it wrote the log.
pub fn against_python() -> PathBuf {
    let (path, text) = (scratch("long.jsonl"), long_log());
    fs::write(&path, &text).expect("the target folder is writable");
    let packed = scratch("long.jsonl.gz");
    let mut encoder =
        GzEncoder::new(File::create(&packed).expect("it is writable"), Compression::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.try_finish()).expect("it is writable");
    let report = |path: &Path| opened(path).run().expect("it runs").to_string().len() as u64;
    let [ours, unpacking] = side_by_side([&|| report(&path), &|| report(&packed)]);
    let python = Command::new("python3").args(["-c", PYTHON]).arg(&path).output();
    let python =
        String::from_utf8(python.expect("python3 is installed").stdout).unwrap_or_default();
    let python: f64 = python.trim().parse().expect("Python prints its time");
    println!(
        "\n{} MB take {:.0} ms to a report: {:.1}× the speed of Python's json.loads. Gzipped, {:.0} ms.",
        text.len() / 1_000_000,
        ours * 1e3,
        python / ours,
        unpacking * 1e3
    );
    path
}
