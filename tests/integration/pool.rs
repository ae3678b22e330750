//! `--pool` and `--queues`, on real runs that are moved in time and given queues.

use std::{fs, io::Read, process::Command};

use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// When the MapReduce job was submitted.
const MIDNIGHT: i64 = 1_750_000_000_000;

fn printed(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_piecework")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn report(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(arguments)).unwrap()
}

fn shift(value: &mut Value, by: i64) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|it| shift(it, by)),
        Value::Array(items) => items.iter_mut().for_each(|it| shift(it, by)),
        _ => {
            *value = value
                .as_i64()
                .filter(|it| (MIDNIGHT / 2..MIDNIGHT * 2).contains(it))
                .map_or(value.take(), |it| json!(it + by))
        }
    }
}

/// Each is a recorded run, its queue and its start in seconds.
fn night(name: &str, runs: &[(&str, &str, i64)]) -> String {
    let folder = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(&folder).unwrap();
    for &(run, queue, at) in runs {
        let (file, mut text) = (
            fs::File::open(format!("{FIXTURES}/recorded/{run}.jsonl.zst")).unwrap(),
            String::new(),
        );
        ruzstd::decoding::StreamingDecoder::new(file).unwrap().read_to_string(&mut text).unwrap();
        let mut events: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let start =
            events.iter().find(|it| it["Event"] == "SparkListenerApplicationStart").unwrap();
        let by = MIDNIGHT + at * 1000 - start["Timestamp"].as_i64().unwrap();
        for event in &mut events {
            shift(event, by);
            if let Some(properties) = event.get_mut("Spark Properties") {
                properties["spark.yarn.queue"] = queue.into();
            }
        }
        fs::write(
            format!("{folder}/{run}-{at}"),
            events.iter().map(|it| format!("{it}\n")).collect::<String>(),
        )
        .unwrap();
    }
    folder
}

fn of_jobs(report: &Value, field: &str) -> Value {
    report["jobs"].as_array().unwrap().iter().map(|job| job[field].clone()).collect()
}

#[test]
fn logs_arrive_when_they_did_in_their_queues_on_a_pool_of_their_peak() {
    let folder = night(
        "night",
        &[
            ("chain-w4", "root.prod.etl", 0),
            ("skew-w2", "adhoc", 10),
            ("chain-w4", "root.prod.etl", 600),
        ],
    );
    fs::write(format!("{folder}/broken"), "no events").unwrap();
    let replay = report(&["run", "--pool", &folder, "--json"]);
    assert_eq!(of_jobs(&replay, "name"), json!(["chain-w4", "skew-w2", "chain-w4 (2)"]));
    assert_eq!(of_jobs(&replay, "group"), json!(["etl", "adhoc", "etl"]));
    assert_eq!(of_jobs(&replay, "arrived"), json!([0.0, 10.0, 600.0]));
    assert_eq!(of_jobs(&replay, "waited"), json!([0.0, 0.0, 0.0]));
    assert_eq!(replay["replay"]["matched"], 3);
    let left_out = replay["caveats"][0].as_str().unwrap();
    assert!(left_out.starts_with("Left out broken") && !left_out.contains(&folder), "{left_out}");
    assert_eq!(report(&["import", "--pool", &folder])["cluster"]["workers"], 6);
}

#[test]
fn shares_are_of_the_size_that_is_set_and_may_then_be_set_themselves() {
    let folder = night("queued", &[("chain-w4", "etl", 0), ("skew-w2", "root.adhoc", 10)]);
    let queues = format!("{folder}.xml");
    fs::write(&queues, r#"<allocations><queue name="etl"><weight>3</weight></queue><queue name="adhoc"/></allocations>"#).unwrap();
    let given = [
        "--pool",
        &folder,
        "--queues",
        &queues,
        "--set",
        "share.policy=immediate",
        "--set",
        "cluster.workers=4",
    ];
    let share = report(&[&["import"], &given[..]].concat())["share"].take();
    assert_eq!(
        json!([share["policy"], share["groups"][0]["workers"], share["groups"][1]["workers"]]),
        json!(["immediate", 3, 1])
    );
    let run = report(&[&["run", "--json"], &given[..]].concat());
    assert_eq!(of_jobs(&run, "waited_for")[1], "chain-w4");
}

#[test]
fn executors_come_and_fail_as_they_did() {
    let runs =
        ["chain-w4-take2-late", "chain-w4-take2-late-decom", "chain-w2-add4-early", "skew-w8"];
    let folder = night("losses", &runs.map(|run| (run, "etl", 0)));
    assert_eq!(report(&["run", "--pool", &folder, "--json"])["replay"]["matched"], 4);
}

#[test]
fn spark_and_mapreduce_share_one_pool_of_single_threads() {
    let (spark, history) = (
        night("mixed", &[("chain-dynamic-1to6", "etl", 5)]),
        format!("{FIXTURES}/mapreduce/json.jhist.gz"),
    );
    let replay = report(&["run", "--pool", &spark, &history, "--json"]);
    assert_eq!(
        json!([replay["threads"], replay["replay"]["jobs"], replay["replay"]["matched"]]),
        json!([1, 2, 2])
    );
}

#[test]
fn a_pool_of_streams_keeps_up_and_has_no_end() {
    let text = printed(&["run", "--pool", &format!("{FIXTURES}/flink/archives")]);
    assert!(text.contains("Outcome    Keeping up\nPaid for"), "{text}");
}
