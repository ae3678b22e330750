//! Small logs written by hand, and the recorded runs.

mod containers;
mod events;
mod idle_work;
mod layouts;
mod limits;
mod plans;
mod recorded;

use std::io::{Cursor, Write};

use super::*;
use crate::logs::recording::Gap;

const START: &str = r#"{"Event":"SparkListenerLogStart","Spark Version":"3.5.1"}
{"Event":"SparkListenerApplicationStart","App Name":"café","App ID":"app-1","Timestamp":100}
{"Event":"SparkListenerExecutorAdded","Timestamp":200,"Executor ID":"1","Executor Info":{"Host":"a","Total Cores":2}}
"#;
const END: &str = "{\"Event\":\"SparkListenerApplicationEnd\",\"Timestamp\":9000}\n";
const SUCCESS: &str = r#""Reason":"Success""#;

fn event(name: &str, fields: &str) -> String {
    format!("{{\"Event\":\"SparkListener{name}\",{fields}}}\n")
}

fn job_start(id: u32, time: u64) -> String {
    event("JobStart", &format!(r#""Job ID":{id},"Submission Time":{time},"Stage IDs":[0]"#))
}

fn job_end(id: u32, time: u64) -> String {
    let result = r#""Job Result":{"Result":"JobSucceeded"}"#;
    event("JobEnd", &format!(r#""Job ID":{id},"Completion Time":{time},{result}"#))
}

fn task_fields(id: u32, launched: u64, finished: u64) -> String {
    format!(
        r#""Stage ID":0,"Task Info":{{"Task ID":{id},"Index":{id},"Launch Time":{launched},"Executor ID":"1","Host":"a","Finish Time":{finished},"Accumulables":[{{"Value":"[]"}}]}}"#
    )
}

fn task_end(id: u32, launched: u64, finished: u64, reason: &str) -> String {
    let fields = task_fields(id, launched, finished);
    event("TaskEnd", &format!(r#""Task End Reason":{{{reason}}},{fields}"#))
}

fn task_with_metrics(metrics: &str) -> String {
    let fields = task_fields(0, 1000, 2000);
    let reason = format!(r#""Task End Reason":{{{SUCCESS}}}"#);
    event("TaskEnd", &format!(r#"{reason},{fields},"Task Metrics":{{{metrics}}}"#))
}

/// A finished application whose one job, from 1 s to 5 s, holds `events`.
fn around(events: &[String]) -> String {
    [START, &job_start(0, 1000), &events.concat(), &job_end(0, 5000), END].concat()
}

/// The sample log in three parts. Its tasks take 2 s and 3 s, and the second spans two parts.
fn parts() -> [String; 3] {
    [
        [START, &job_start(0, 1000)].concat(),
        task_end(0, 1000, 3000, SUCCESS) + &event("TaskStart", &task_fields(1, 1500, 0)),
        [&task_end(1, 1500, 4500, SUCCESS), &job_end(0, 5000), END].concat(),
    ]
}

fn sample() -> String {
    parts().concat()
}

fn source(name: &str, bytes: impl AsRef<[u8]>) -> Source {
    let bytes = bytes.as_ref().to_vec();
    let len = bytes.len() as u64;
    Source {
        name: name.into(),
        len,
        open: Box::new(move || Ok(Box::new(Cursor::new(bytes.clone())))),
    }
}

fn read_all(sources: Vec<Source>) -> Result<Vec<Recording>, LogError> {
    read(sources, &mut |_, _| {})
}

fn only(sources: Vec<Source>) -> Recording {
    let [recording] = read_all(sources).unwrap().try_into().unwrap();
    recording
}

fn recording(bytes: impl AsRef<[u8]>) -> Recording {
    only(vec![source("meaningless.txt", bytes)])
}

fn refusal(bytes: impl AsRef<[u8]>) -> LogError {
    read_all(vec![source("file", bytes)]).unwrap_err()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, data) in members {
        let file = archive.new_file(*name).compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let encoder = flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast());
        let mut writer = config.wrap(encoder);
        writer.write_all(data).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ::tar::Builder::new(Vec::new());
    for (name, data) in members {
        let mut header = ::tar::Header::new_gnu();
        header.set_size(data.len() as u64);
        archive.append_data(&mut header, name, *data).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn the_sample_log_has_its_totals_and_no_gap() {
    let recording = recording(sample());
    let totals = recording.totals();
    assert_eq!((totals.elapsed, totals.task_seconds), (Some(4.0), 5.0));
    assert_eq!((totals.jobs, totals.task_attempts, totals.executors_peak), (1, 2, 1));
    assert_eq!(recording.application.name.as_deref(), Some("café"));
    assert_eq!(recording.gaps, [] as [Gap; 0]);
}

#[test]
fn progress_rises_to_the_total() {
    let mut heard = Vec::new();
    let sources = vec![source("a", sample()), source("b", "notes")];
    read(sources, &mut |done, total| heard.push((done, total))).unwrap();
    let total = sample().len() as u64 + 5;
    assert!(heard.is_sorted());
    assert_eq!(heard.last(), Some(&(total, total)));
}

#[test]
fn a_source_that_fails_is_refused_with_the_cause() {
    let open = Box::new(|| Err(io::Error::other("it moved")));
    let error = read_all(vec![Source { name: "log".into(), len: 1, open }]).unwrap_err();
    assert_eq!(error.to_string(), "log could not be read: it moved.");
}

#[test]
fn an_executor_that_is_offered_nothing_for_long_after_it_came_was_still_starting() {
    let added = |launch: u64| {
        let stage = r#""Stage Info":{"Stage ID":0,"Number of Tasks":1,"Submission Time":1000}"#;
        let task = task_end(0, launch, launch + 500, SUCCESS);
        let text = [START, &job_start(0, 1000), &event("StageSubmitted", stage), &task].concat();
        recording(text).executors[0].added
    };
    assert_eq!([1100, 20_000].map(added), [Some(200), Some(20_000)]);
}
