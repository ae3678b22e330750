//! The recorded runs, against figures measured from them by `tests/record-spark`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recorded").join(name)
}

fn runs() -> Vec<Value> {
    serde_json::from_slice(&fs::read(fixture("runs.json")).unwrap()).unwrap()
}

fn open(path: &Path) -> Recording {
    let files = match path.read_dir() {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![path.to_owned()],
    };
    only(files.iter().map(|it| source(&it.to_string_lossy(), fs::read(it).unwrap())).collect())
}

#[test]
fn every_run_has_its_measured_figures() {
    for run in runs() {
        let (name, measured) = (&run["name"], &run["measured"]);
        let recording = open(&fixture(run["file"].as_str().unwrap()));
        let totals = recording.totals();
        assert_eq!(totals.elapsed, measured["elapsed_seconds"].as_f64(), "{name}");
        assert_eq!(measured["total_task_seconds"], totals.task_seconds, "{name}");
        assert_eq!(measured["task_attempts"], totals.task_attempts, "{name}");
        assert_eq!(measured["jobs"], totals.jobs, "{name}");
        assert_eq!(
            measured["attempts_by_end_reason"]["Success"], totals.successful_tasks,
            "{name}"
        );
        let attempts = run["stage_attempts"].as_array().unwrap().iter();
        let distinct: BTreeSet<_> =
            attempts.map(|it| (it["stage"].as_u64(), it["attempt"].as_u64())).collect();
        assert_eq!(distinct.len(), totals.stage_attempts, "{name}");
        let spilled: u64 = recording.tasks.iter().map(|task| task.metrics.disk_spill_bytes).sum();
        assert_eq!(measured["disk_bytes_spilled"], spilled, "{name}");
        let out_of_memory = recording
            .tasks
            .iter()
            .any(|task| task.end.cause() == Some(crate::scenario::FailureCause::Heap));
        assert_eq!(out_of_memory, name.as_str().unwrap().ends_with("-oom"), "{name}");
        assert!(recording.gaps.iter().all(|gap| *gap == Gap::NoBlockUpdates), "{name}");
    }
}

#[test]
fn sparks_own_codecs_and_layouts_give_the_same_recordings() {
    let mut checked = 0;
    for run in runs() {
        let Some(native) = run["native"].as_str() else { continue };
        assert_eq!(open(&fixture(native)), open(&fixture(run["file"].as_str().unwrap())));
        checked += 1;
    }
    assert_eq!(checked, 4, "zstd, lz4, snappy and lzf");
}

#[test]
fn sparks_own_streams_may_be_joined_or_cut() {
    for run in runs().iter().filter(|run| run["workload"] == "tiny") {
        let bytes = fs::read(fixture(run["native"].as_str().unwrap())).unwrap();
        assert_eq!(recording(bytes.repeat(2)), recording(&bytes));
        let cut = recording([&bytes, &bytes[..30]].concat());
        assert_eq!((cut.totals().task_attempts, cut.gaps), (2, vec![Gap::Truncated]));
    }
}
