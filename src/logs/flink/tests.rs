//! An invented job, in the shape of Flink's replies. Two sources meet in a join, for 1,000 s.

mod recorded;

use std::io::Cursor;

use serde_json::{Value, json};

use crate::{Log, LogFile, Scenario, Scope};

const ID: &str = "0123456789abcdef0123456789abcdef";

/// Its id, name, inputs, records read and written, and the busy seconds of each subtask.
type Vertex = (&'static str, &'static str, &'static [&'static str], [u64; 2], &'static [u64]);

const VERTICES: [Vertex; 3] = [
    ("aa", "Source: secret_clicks[1] -> Calc[2]", &[], [0, 3_000_000], &[100, 100]),
    ("bb", "Source: users", &[], [0, 1_000_000], &[50]),
    (
        "cc",
        "Join(where=[secret = 1]) -> secret_out[4]: Writer",
        &["aa", "bb"],
        [4_000_000, 0],
        &[800, 800, 700, 700],
    ),
];

fn replies() -> Vec<(String, Value)> {
    let mut all = Vec::new();
    let (mut vertices, mut nodes) = (Vec::new(), Vec::new());
    for (id, name, inputs, [read, written], busy) in VERTICES {
        let metrics = json!({ "read-records": read, "write-records": written, "accumulated-busy-time": busy.iter().sum::<u64>() * 1000 });
        vertices.push(json!({ "id": id, "name": name, "parallelism": busy.len(), "maxParallelism": 120, "duration": 1_000_000, "metrics": metrics }));
        nodes.push(json!({ "id": id, "inputs": Vec::from_iter(inputs.iter().map(|id| json!({ "id": id }))) }));
        let subtasks = busy.iter().enumerate().map(|(number, busy)| json!({
            "duration": 1_000_000, "taskmanager-id": format!("tm{}", number / 2), "metrics": { "accumulated-busy-time": busy * 1000 },
            "status-duration": { "DEPLOYING": 1000, "INITIALIZING": 9000 },
        }));
        all.push((
            format!("vertices/{id}"),
            json!({ "id": id, "parallelism": busy.len(), "subtasks": Vec::from_iter(subtasks) }),
        ));
    }
    let checkpoint = |id: u32, size: u32| json!({ "id": id, "status": "COMPLETED", "end_to_end_duration": 1, "num_subtasks": 7, "tasks": { "cc": { "state_size": size } } });
    let others = [
        (
            "job",
            json!({ "jid": ID, "name": "enrich", "duration": 1_800_000, "vertices": vertices, "plan": { "type": "STREAMING", "nodes": nodes } }),
        ),
        ("checkpoints/config", json!({ "interval": 600_000, "min_pause": 0 })),
        (
            "checkpoints",
            json!({ "counts": { "completed": 2, "restored": 1 }, "summary": { "end_to_end_duration": { "avg": 2000, "max": 3000 } } }),
        ),
        ("checkpoints/details/2", checkpoint(2, 5000)),
        ("checkpoints/details/1", checkpoint(1, 4000)),
        (
            "checkpoints/details/2/subtasks/cc",
            json!({ "status": "COMPLETED", "end_to_end_duration": 1, "num_subtasks": 4, "summary": { "checkpoint_duration": { "sync": { "avg": 600 } } } }),
        ),
        ("exceptions", json!({ "exceptionHistory": { "entries": [{ "stacktrace": "secret" }] } })),
        (
            "jobmanager/config",
            json!([{ "key": "heartbeat.timeout", "value": "20 s" }, { "key": "s3.secret-key", "value": "secret" }]),
        ),
    ];
    all.extend(others.map(|(path, reply)| (path.into(), reply)));
    all
}

fn archive() -> String {
    let entries = replies()
        .into_iter()
        .map(|(path, it)| json!({ "path": format!("/jobs/{ID}/{path}"), "json": it.to_string() }));
    json!({ "archive": Vec::from_iter(entries) }).to_string()
}

fn opened(files: Vec<(String, String)>) -> Result<Scenario, String> {
    let file = |(name, text): (String, String)| {
        LogFile::new(name, text.len() as u64, move || Ok(Cursor::new(text.clone())))
    };
    let logs = Log::read(files.into_iter().map(file).collect());
    logs.and_then(|logs| logs[0].scenario(Scope::Application)).map_err(|error| error.to_string())
}

fn from_text(text: String) -> Result<Scenario, String> {
    opened(vec![("job".into(), text)])
}

fn job() -> Scenario {
    from_text(archive()).unwrap()
}

#[test]
fn the_busiest_subtask_gives_the_bottleneck_and_the_headroom() {
    let stream = json!(job().run().unwrap())["stream"].take();
    assert_eq!(
        (&stream["bottleneck"], &stream["input_rate"]),
        (&json!("Join → Writer"), &json!(4000.0))
    );
    // Busy for 80% of the time, and paused for a thousandth of it.
    assert_eq!(stream["capacity"].as_f64().unwrap().round(), 4995.0);
    // Noticed after 20 s less half a heartbeat, and started after 1 s and 10 s more. There are then
    // 626 s of input to make up at a quarter of its rate.
    let recovery = stream["recovery"].as_f64().unwrap();
    assert!((2535.0..2550.0).contains(&recovery), "{recovery}");
}

#[test]
fn the_scenario_has_the_cluster_and_the_latest_state_and_nothing_secret() {
    let text = job().to_string();
    assert!(!text.contains("secret"), "{text}");
    let scenario: Value = serde_json::from_str(&text).unwrap();
    assert_eq!([&scenario["cluster"]["workers"], &scenario["cluster"]["threads"]], [2, 2]);
    let of_each =
        |field| Value::from_iter((0..3).map(|it| scenario["job"]["operators"][it][field].clone()));
    assert_eq!(of_each("name"), json!(["Source → Calc", "Source: users", "Join → Writer"]));
    assert_eq!(
        (of_each("volume"), of_each("state")),
        (json!([0.75, 0.25, 1]), json!([null, null, 5000]))
    );
}

#[test]
fn replies_saved_one_by_one_give_the_same_job_as_its_archive() {
    let files =
        replies().into_iter().map(|(path, reply)| (format!("{path}.json"), format!("{reply:#}")));
    assert_eq!(opened(files.collect()).unwrap().to_string(), job().to_string());
}

#[test]
fn without_busy_times_no_headroom_is_claimed_and_the_report_says_what_to_supply() {
    let mut old = from_text(archive().replace("accumulated-busy-time", "other")).unwrap();
    let report = json!(old.run().unwrap());
    assert_eq!([&report["stream"]["headroom"], &report["stream"]["recovery"]], [&Value::Null; 2]);
    assert!(report["caveats"][0].as_str().unwrap().contains("job.operators[0].rate"), "{report}");
    assert!(!old.run().unwrap().to_string().contains("idle"));
    assert!(old.advise(None, |_| {}).unwrap_err().to_string().contains("rate"));
    old.set("job.operators[2].rate=2000").unwrap();
    assert_eq!(json!(old.run().unwrap())["stream"]["capacity"].as_f64().unwrap().round(), 7992.0);
}

#[test]
fn what_is_not_a_whole_streaming_job_is_refused_by_its_cause() {
    let cases = [
        (archive()[..900].to_owned(), "cut short"),
        (archive().replace("STREAMING", "BATCH"), "batch mode"),
        (json!({ "interval": 1, "min_pause": 0 }).to_string(), "describe no job"),
        (archive().replace(r#"parallelism\":4"#, r#"parallelism\":99999"#), "limit of 32,768"),
    ];
    for (text, expected) in cases {
        let refusal = from_text(text).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert!(!LogFile::is_log(
        br#"{"version": 1, "cluster": {}, "jobs": [{"name": "archive"}, {"name": "path"}]}"#
    ));
}

#[test]
fn advice_widens_the_bottleneck_and_gives_flinks_settings() {
    let advice = json!(job().advise(None, |_| {}).unwrap());
    // The join has 3.2 slots of work, which is 64% of five. One failure in 1,800 s and a pause of
    // 0.6 s give √(2 × 0.6 × 1,800 ÷ 0.64), which is 58 s.
    let settings = json!({
        "parallelism.default": "5", "pipeline.jobvertex-parallelism-overrides": "aa:1,bb:1,cc:5",
        "taskmanager.numberOfTaskSlots": "2", "execution.checkpointing.interval": "58s",
    });
    assert_eq!(advice["options"][0]["settings"], settings);
}

#[test]
fn flinks_settings_are_simulated() {
    let configured = |settings: &[&str]| {
        let mut scenario = job();
        scenario
            .configure(settings)
            .map(|()| serde_json::from_str::<Value>(&scenario.to_string()).unwrap())
    };
    let overrides = "pipeline.jobvertex-parallelism-overrides=aa:1,bb:1,cc:5";
    let advised = configured(&[overrides, "execution.checkpointing.interval=58 s"]).unwrap();
    let widths = |it: &Value| [0, 1, 2].map(|place| it["job"]["operators"][place]["width"].clone());
    assert_eq!(widths(&advised), [1, 1, 5]);
    assert_eq!([&advised["cluster"]["workers"], &advised["job"]["recovery_interval"]], [3, 58]);
    let wider = configured(&["parallelism.default=9", "taskmanager.numberOfTaskSlots=4"]).unwrap();
    assert_eq!([&widths(&wider)[2], &wider["cluster"]["workers"]], [9, 3]);
    assert!(configured(&["pipeline.jobvertex-parallelism-overrides=dd:2"]).is_err());
}

#[test]
fn a_deadline_is_for_catching_up_and_a_looser_one_never_costs_more() {
    let first =
        |deadline| json!(job().advise(Some(deadline), |_| {}).unwrap())["options"][0].take();
    let options = ["45s", "70s", "10m"].map(first);
    let figures =
        options.each_ref().map(|it| ["elapsed", "cost"].map(|field| it[field].as_f64().unwrap()));
    assert!(figures.iter().zip([45.0, 70.0, 600.0]).all(|(it, most)| it[0] <= most), "{figures:?}");
    assert!(
        figures.is_sorted_by(|a, b| a[1] >= b[1]) && figures[0][1] > figures[2][1],
        "{figures:?}"
    );
    let hopeless = json!(job().advise(Some("20s"), |_| {}).unwrap());
    assert!(hopeless["answer"].as_str().unwrap().starts_with("Nothing tried"), "{hopeless}");
}
