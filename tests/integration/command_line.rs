//! The `piecework` command, as its users call it.

use std::{
    io::Write,
    process::{Command, Output, Stdio},
};

use serde_json::Value;

const SCAN: &str = r#"{"version": 1, "cluster": {"workers": 4},
    "job": {"rounds": [{"name": "scan", "pieces": 8, "time": "10s"}]}}"#;
const CHAIN: &str = "tests/fixtures/recorded/chain-w4.jsonl.zst";

fn piecework(arguments: &str, input: impl AsRef<[u8]>) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_piecework"))
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    child.wait_with_output().unwrap()
}

fn printed(arguments: &str, input: impl AsRef<[u8]>) -> String {
    let output = piecework(arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn report(arguments: &str, input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&printed(&format!("run --json {arguments}"), input)).unwrap()
}

fn refusal(arguments: &str, input: &str) -> String {
    let output = piecework(arguments, input);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn every_worked_case_comes_out_exactly() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/cases.json")).unwrap();
    for case in cases {
        let report = report("-", case["scenario"].to_string());
        for (field, expected) in case["expect"].as_object().unwrap() {
            match expected.as_object() {
                Some(kinds) => kinds.iter().for_each(|(kind, lost)| {
                    assert_eq!(&report[field][kind], lost, "{}: {kind}", case["name"]);
                }),
                None => assert_eq!(&report[field], expected, "{}: {field}", case["name"]),
            }
        }
    }
}

#[test]
fn set_takes_json_or_bare_text() {
    assert_eq!(
        report("- --set cluster.workers=8 --set job.rounds[0].time=1m", SCAN)["elapsed"],
        60.0
    );
}

#[test]
fn a_job_that_stalls_is_still_a_success() {
    let text = printed(r#"run - --set changes=[{"at":1,"reclaim":4}]"#, SCAN);
    assert!(text.contains("Stalled") && text.contains("never"), "{text}");
}

#[test]
fn an_imported_log_runs_as_the_log_itself_does() {
    let from_log = report(CHAIN, "");
    assert_eq!(from_log["recorded"]["elapsed"], 26.798);
    assert_eq!(from_log["recorded"]["task_attempts"], 136);
    assert_eq!(from_log["recorded"]["task_seconds"], 196.627);
    assert_eq!(
        report("-", printed(&format!("import {CHAIN}"), ""))["elapsed"],
        from_log["elapsed"]
    );
    assert_eq!(report("-", std::fs::read(CHAIN).unwrap()), from_log);
}

#[test]
fn a_changed_log_is_labelled_a_what_if() {
    assert!(
        printed(&format!("run {CHAIN}"), "")
            .starts_with("The recorded run finished in 26.8 s on 4 executors.")
    );
    assert!(printed(&format!("run {CHAIN} --set cluster.workers=2"), "").starts_with("What-if."));
}

#[test]
fn a_folder_of_several_applications_offers_the_choice() {
    let folder = "tests/fixtures/recorded/native";
    let message = refusal(&format!("run {folder}"), "");
    assert!(message.contains("--application N") && message.contains("tiny-lzf"), "{message}");
    assert_eq!(report(&format!("{folder}/sql-w4-aqe"), "")["recorded"]["task_attempts"], 33);
    assert!(report(&format!("{folder} --application 4"), "")["recorded"].is_object());
}

#[test]
fn a_sweep_over_workers_is_a_staircase() {
    let csv = printed("sweep - --over workers --csv", SCAN);
    let mut rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let elapsed = rows.next().unwrap().iter().position(|name| *name == "elapsed").unwrap();
    let times: Vec<_> = rows.take(8).map(|row| row[elapsed]).collect();
    assert_eq!(times, ["80", "40", "30", "20", "20", "20", "20", "10"]);
}

#[test]
fn refused_input_gets_one_message_and_status_2() {
    assert_eq!(
        refusal("run - --set cluster.wrokers=2", SCAN),
        "piecework: cluster.wrokers: unknown field; did you mean 'workers'?\n"
    );
    assert!(refusal("run no-such-file", "").starts_with("piecework: no-such-file: "));
    assert!(refusal("import -", "").ends_with("it is empty\n"));
}

#[test]
fn import_refuses_what_run_would_refuse() {
    assert!(
        refusal(&format!("import {CHAIN} --set cluster.wrokers=2"), "").contains("unknown field")
    );
}

#[test]
fn a_what_if_has_its_own_findings_and_they_get_the_remedies() {
    let reclaim = r#"--set changes[0]={"at":20,"reclaim":2}"#;
    let changed = report(&format!("{CHAIN} {reclaim} --remedies"), "");
    assert_eq!(changed["what_if_findings"][0]["id"], "costly-reclaim");
    assert!(changed["what_if_findings"][0]["remedies"].is_array());

    let cured = "tests/fixtures/recorded/hotkey-w2-oom.jsonl.zst --set cluster.memory.size=2g";
    let cured = report(&format!("{cured} --remedies"), "");
    assert_eq!(cured["findings"][0]["id"], "oversized-piece");
    assert!(cured["findings"][0]["remedies"].is_null());
}

#[test]
fn a_view_of_a_log_says_whose_run_it_is() {
    let title = |set: &str| printed(&format!("sweep {CHAIN} --over time{set}"), "");
    assert!(title("").starts_with("Recorded: "));
    assert!(title(" --set cluster.workers=2").starts_with("What-if: "));
}

#[test]
fn a_view_lists_every_round() {
    let csv = printed("sweep - --over timeline --csv --set job.rounds[0].repeat=600", SCAN);
    assert_eq!(csv.lines().last(), Some("scan 600,8,11980,12000,80,10,80"));
}

#[test]
fn a_job_from_a_log_joins_a_pool_and_the_pool_can_be_saved_and_swept() {
    let pool = printed(&format!("import - --add-job {CHAIN} --set jobs[1].at=5"), SCAN);
    let jobs = &report("-", &pool)["jobs"];
    assert_eq!((&jobs[1]["name"], &jobs[1]["arrived"]), (&"chain-w4".into(), &5.0.into()));
    // The pool has grown to the log's eight threads, so four of them are free.
    assert_eq!((&jobs[1]["waited"], &jobs[0]["lost"]["in_flight"]), (&0.0.into(), &0.0.into()));
    let answer = report("-", &pool)["answer"].to_string();
    assert!(
        answer.contains("'chain-w4' is a what-if from the log of a run that took 26.8 s"),
        "{answer}"
    );
    let table = printed("sweep - --over share --group chain-w4 --csv", &pool);
    assert!(table.starts_with("share,job,outcome,elapsed,"), "{table}");
    assert!(refusal("sweep - --over share --group chain", &pool).contains("no group is named"));
    assert!(refusal("sweep - --over memory", &pool).contains("choose from workers, policy, grace"));
}

#[test]
fn what_is_no_event_log_is_told_what_it_is_not() {
    let json_lines = "{\"level\":\"INFO\",\"msg\":\"a\"}\n{\"level\":\"WARN\",\"msg\":\"b\"}\n";
    for drivers_log in [json_lines, "[2024-01-01 10:00:00] INFO a\n", "24/01/01 INFO a\n"] {
        assert!(refusal("run -", drivers_log).contains("A driver's text log will not do"));
    }
    let picture = piecework("run -", b"\x89PNG\r\n\x1a\n\0\0").stderr;
    assert!(String::from_utf8_lossy(&picture).contains("neither a scenario nor a Spark event log"));
    let latin = piecework("run -", b"{\"name\": \"caf\xe9\"}").stderr;
    assert!(String::from_utf8_lossy(&latin).contains("save a scenario as UTF-8"));
}

#[test]
fn advice_fits_a_screen_and_its_patches_give_its_figures() {
    const LOG: &str = "tests/fixtures/advised/narrow.jsonl.zst";
    let text = printed(&format!("advise {LOG}"), "");
    assert!(text.lines().count() <= 50 && text.contains("--conf spark.sql.shuffle.partitions="));
    let advice: Value =
        serde_json::from_str(&printed(&format!("advise --json {LOG}"), "")).unwrap();
    for option in advice["options"].as_array().unwrap() {
        let set = |patch: &Value| format!(" --set {}={}", patch[0].as_str().unwrap(), patch[1]);
        let sets: String = option["patches"].as_array().unwrap().iter().map(set).collect();
        let run = report(&format!("{LOG}{sets}"), "");
        assert_eq!((&run["elapsed"], &run["likely"]), (&option["elapsed"], &option["likely"]));
    }
    assert!(refusal("advise - --deadline soon", SCAN).contains("deadline"));
}

#[test]
fn stages_carry_the_numbers_and_totals_of_the_log() {
    let table: Value =
        serde_json::from_str(&printed(&format!("stages --json {CHAIN}"), "")).unwrap();
    let mut stages = table["stages"].as_array().unwrap().clone();
    stages.sort_by_key(|stage| stage["stage"].as_u64());
    let of = |name: &str| stages.iter().map(|it| it[name].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(
        (of("stage"), of("job"), of("tasks")),
        (vec![0, 1, 2], vec![0; 3], vec![48, 40, 48])
    );
    assert_eq!(of("shuffle_write_bytes")[..2], of("shuffle_read_bytes")[1..]);
    assert_eq!(printed(&format!("stages --csv {CHAIN}"), "").lines().count(), 4);
    assert!(printed("stages --spending-csv -", SCAN).starts_with("part,share,cost\nuseful,1,"));
}
