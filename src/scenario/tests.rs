//! Scenarios as people save, type and mistype them.

use super::*;
use crate::units::{Bytes, Time};

const CLEAN: &str = r#"{
  "version": 1,
  "cluster": { "workers": 4, "startup": 90, "memory": { "size": 8589934592 } },
  "job": { "rounds": [
    { "name": "scan", "pieces": 8, "time": 5400 },
    { "name": "join", "reads": ["scan"], "times": [1, 2] }
  ] },
  "changes": [{ "at": 15, "reclaim": 2, "policy": "warn" }]
}"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Scenario, String> {
    Document::from_bytes(bytes.as_ref()).and_then(|it| it.scenario()).map_err(|it| it.to_string())
}

fn with(assignments: &[&str]) -> Result<Scenario, String> {
    let mut document = Document::from_text(CLEAN).unwrap();
    let assigned = assignments.iter().try_for_each(|assignment| document.assign(assignment));
    assigned.and_then(|()| document.scenario()).map_err(|error| error.to_string())
}

fn refusal(assignment: &str) -> String {
    with(&[assignment]).unwrap_err()
}

#[test]
fn the_clean_scenario_has_the_stated_figures() {
    let scenario = read(CLEAN).unwrap();
    assert_eq!((scenario.cluster.startup, scenario.cluster.threads), (Time(90_000_000), 1));
    assert_eq!(scenario.cluster.memory.unwrap().size, Bytes(8 << 30));
    assert_eq!(scenario.changes[0].grace(), Time(30_000_000));
}

#[test]
fn every_way_of_saving_it_reads_the_same() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect()
    };
    let commented =
        CLEAN.replace("\"job\"", "// the job\n/* \"x\": 1, */ \"job\"").replace("2] }", "2,], },");
    for saved in [
        format!("\u{feff}{CLEAN}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("// Saved by hand\n{commented} // no last line end").into_bytes(),
    ] {
        assert_eq!(read(saved), read(CLEAN));
    }
}

#[test]
fn every_way_of_typing_a_value_reads_the_same() {
    for typed in [
        "cluster.startup=90s",
        "cluster.startup=1.5 min",
        "cluster.startup=1M 30S",
        "cluster.startup=\" 90 \"",
        "job.rounds[0].time=1h30m",
        "cluster.memory.size=8g",
        "cluster.memory.size=8 GiB",
        "cluster.memory.size=8192MB",
        "cluster.workers=\"4\"",
        "cluster.workers=4.0",
        "changes[0].policy=Warn",
        "changes.0.policy=WARN",
    ] {
        assert_eq!(with(&[typed]), read(CLEAN), "{typed}");
    }
}

#[test]
fn a_refusal_names_the_field_the_fault_and_what_would_do() {
    for (assignment, message) in [
        (
            "job.rounds[1].reads=[\"scna\"]",
            "job.rounds[1].reads: no earlier round is named 'scna'; did you mean 'scan'?",
        ),
        ("cluster.Workers=4", "cluster.Workers: unknown field; did you mean 'workers'?"),
        (
            "changes[0].policy=wran",
            "changes[0].policy: 'wran' is not a choice here; did you mean 'warn'?",
        ),
        ("cluster.workers=null", "cluster.workers: is required"),
        (
            "cluster.workers=2.5",
            "cluster.workers: expected a whole number from 0 to 4294967295, found 2.5",
        ),
        ("changes[0].add=1", "changes[0]: needs exactly one of add and reclaim"),
        (
            "job.rounds[1].times=[]",
            "job.rounds[1].times: is empty; a round needs at least one piece",
        ),
        (
            "job.rounds[1].name=scan",
            "job.rounds[1].name: 'scan' is used twice; give each its own name",
        ),
        ("job.rounds[5].time=1", "job.rounds[5].time: the list has only 2, numbered from 0"),
        ("version=2", "version: this release reads version 1, not 2; open it in a newer Piecework"),
    ] {
        assert_eq!(refusal(assignment), message);
    }
}

#[test]
fn a_number_that_is_no_time_is_refused_at_its_place_in_the_list() {
    for bad in ["-1", "\"1,5s\"", "\"NaN\"", "\"inf\"", "1e300", "\"soon\"", "true"] {
        let message = refusal(&format!("job.rounds[1].times=[1, {bad}]"));
        assert!(message.starts_with("job.rounds[1].times[1]: "), "{message}");
    }
}

#[test]
fn broken_text_is_refused_with_its_cause() {
    for (text, cause) in [
        (
            CLEAN.replace("\"workers\": 4,", "\"workers\": 4, \"workers\": 8,"),
            "'workers' is given twice at line 3",
        ),
        (CLEAN.replace("\"scan\"", "“scan”"), "straight double quotes"),
        (CLEAN[..40].into(), "not valid JSON"),
        (format!("{{\"job\":{}", "[".repeat(100_000)), "recursion limit"),
        (String::new(), "is empty"),
        ("<?xml version=\"1.0\"?><configuration/>".into(), "open the .jhist file"),
        ("24/01/05 INFO SparkContext: Running".into(), "driver's text log"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn each_limit_is_met_exactly() {
    let changes = |count| format!("changes=[{}]", "{\"at\":1,\"reclaim\":0},".repeat(count));
    for (under, over, limit) in [
        (
            "job.rounds[0].pieces=4999998".into(),
            "job.rounds[0].pieces=4999999".into(),
            "5 million pieces",
        ),
        (
            "job.rounds[0].repeat=99999".into(),
            "job.rounds[0].repeat=100000".into(),
            "100,000 rounds",
        ),
        ("cluster.threads=250000".into(), "cluster.threads=250001".into(), "1 million threads"),
        ("cluster.startup=365d".into(), "cluster.startup=366d".into(), "365 days"),
        (changes(200_000), changes(200_001), "200,000 changes"),
    ] {
        assert!(with(&[&under]).is_ok(), "{limit}");
        assert!(refusal(&over).ends_with(limit), "{limit}");
    }
}

#[test]
fn a_name_counts_as_a_link_each_time_it_is_written() {
    let reads = format!("job.rounds[1].reads=[{}]", "\"scan\",".repeat(1001));
    let message = with(&[&reads, "job.rounds[1].repeat=1000"]).unwrap_err();
    assert!(message.ends_with("1 million links among rounds and pins"), "{message}");
}

#[test]
fn a_name_in_a_loop_means_its_latest_turn() {
    let scenario = with(&[
        r#"job.rounds[1]={"name": "loop", "repeat": 2, "rounds": [
            {"name": "step", "reads": ["scan", "step"], "uses": ["state"], "times": [1]}]}"#,
        r#"job.pins=[{"name": "state", "producer": "step", "size": 1}]"#,
    ]);
    let scenario = scenario.unwrap();
    let graph = scenario.job.graph().unwrap();
    let links: Vec<_> = graph.rounds.iter().map(|it| (&*it.name, &*it.reads, &*it.uses)).collect();
    assert_eq!(
        links,
        [("scan", &[][..], &[][..]), ("step 1", &[0], &[]), ("step 2", &[0, 1], &[0])]
    );
}

#[test]
fn its_text_reads_back_the_same() {
    let scenario = with(&["job.rounds[0].time=0.000001", "name=a \"b\" 1.0"]).unwrap();
    assert_eq!(read(Document::of(&scenario).text()).unwrap(), scenario);
}

#[test]
fn a_rate_that_may_mean_bits_is_refused() {
    assert!(refusal("cluster.network_rate=1Gb/s").contains("'1Gb/s' may mean bits"));
    let rate =
        |text: &str| with(&[&format!("cluster.network_rate={text}")]).unwrap().cluster.network_rate;
    assert_eq!([rate("8 MB/S"), rate("8mb/s")], [Some(Bytes(8 << 20)); 2]);
}

#[test]
fn a_name_may_be_a_number() {
    assert_eq!(with(&["name=2024"]).unwrap().name.as_deref(), Some("2024"));
}

const LOOP: &str = r#"job.rounds[1]={"name": "train", "repeat": 2, "rounds": [
    {"name": "score", "pieces": 1, "time": 1}, {"name": "update", "pieces": 1, "time": 1}]}"#;

#[test]
fn a_pin_released_after_a_loop_lasts_through_its_last_turn() {
    let pin =
        r#"job.pins=[{"name": "points", "producer": "scan", "size": 1, "release_after": "train"}]"#;
    let scenario = with(&[LOOP, pin]).unwrap();
    let graph = scenario.job.graph().unwrap();
    assert_eq!(graph.pins[0].released_after, [4]);
    assert_eq!(graph.rounds[4].name, "update 2");
    let made_by_loop = with(&[LOOP, pin, "job.pins[0].producer=train"]).unwrap_err();
    assert!(made_by_loop.starts_with("job.pins[0].producer: is a loop"), "{made_by_loop}");
}

#[test]
fn a_round_may_not_take_the_name_of_a_turn() {
    let message = with(&[LOOP, "job.rounds[0].name=score 2"]).unwrap_err();
    assert!(message.ends_with("'score 2' names two rounds once loops are expanded"), "{message}");
}

#[test]
fn more_values_than_any_job_needs_are_refused_unread() {
    let message = read(format!("{{\"a\": [{}1]}}", "1,".repeat(30_000_000))).unwrap_err();
    assert!(message.ends_with("the limit of 30 million values"), "{message}");
}
