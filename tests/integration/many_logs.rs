//! The `compare` and `rank` subcommands, on real runs.

use std::{
    fs,
    process::{Command, Output},
};

use serde_json::Value;

fn log(name: &str) -> String {
    format!("{}/tests/fixtures/recorded/{name}.jsonl.zst", env!("CARGO_MANIFEST_DIR"))
}

fn piecework(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_piecework")).args(arguments).output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = piecework(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn refusal(arguments: &[&str]) -> String {
    let output = piecework(arguments);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

fn compared(before: &str, after: &str) -> Value {
    serde_json::from_str(&printed(&["compare", &log(before), &log(after), "--json"])).unwrap()
}

#[test]
fn the_causes_add_up_and_the_largest_is_what_was_changed_between_the_runs() {
    let pairs = [
        ("chain-w8", "chain-w2", "cluster"),
        ("chain-warm-w2", "chain-warm-w4", "cluster"),
        ("chain-w4", "chain-w4-take2-late", "failures"),
        ("hotkey-w2-2g", "hotkey-w2-oom", "failures"),
    ];
    for (before, after, expected) in pairs {
        let both = compared(before, after);
        let seconds = |value: &Value| value.as_f64().unwrap();
        let change = seconds(&both["after"]["elapsed"]) - seconds(&both["before"]["elapsed"]);
        let causes = both["causes"].as_object().unwrap();
        assert!((causes.values().map(seconds).sum::<f64>() - change).abs() < 0.002, "{after}");
        let toward = |value| seconds(value) * change;
        let main = causes.iter().max_by(|a, b| toward(a.1).total_cmp(&toward(b.1))).unwrap();
        assert_eq!(main.0, expected, "{after}: {causes:?}");
    }
}

#[test]
fn stages_are_matched_though_adaptive_execution_hides_their_call_sites() {
    let both = compared("sql-w4-aqe", "sql-w4-noaqe");
    let rows = both["rows"].as_array().unwrap();
    let shuffle = rows.iter().find(|row| row["tasks_after"] == 200).unwrap();
    assert_eq!(shuffle["tasks_before"], 8);
    assert_eq!(both["differences"][0]["name"], "spark.sql.adaptive.enabled");
}

#[test]
fn a_repeat_is_called_one_and_another_job_is_refused() {
    let repeat = compared("chain-w4", "chain-w4-repeat");
    assert!(repeat["finding"].as_str().unwrap().ends_with("often differ by as much."), "{repeat}");
    assert!(refusal(&["compare", &log("chain-w4"), &log("sql-w4-aqe")]).contains("different jobs"));
}

#[test]
fn a_folder_is_ranked_by_waste_and_an_unreadable_log_stops_nothing() {
    let folder = format!("{}/ranked", env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(&folder).unwrap();
    for (name, file) in [("chain-warm-w2", "a"), ("skew-w8", "=b"), ("hotkey-w2-oom", "c")] {
        fs::copy(log(name), format!("{folder}/{file}")).unwrap();
    }
    fs::copy(log("skew-w8"), format!("{folder}/copy")).unwrap();
    fs::write(format!("{folder}/broken"), "no events").unwrap();
    fs::write(format!("{folder}/.a.crc"), "crc").unwrap();
    fs::write(format!("{folder}/job_1_0001_conf.xml"), "<configuration/>").unwrap();
    let rate = "cluster.billing.core_hour=3600";
    let ranked: Value =
        serde_json::from_str(&printed(&["rank", &folder, "--set", rate, "--json"])).unwrap();
    let rows = ranked["rows"].as_array().unwrap();
    let row = |name: &str| rows.iter().find(|row| row["log"] == name).unwrap();
    // Seven of eight executors wait for the skewed job's one long task.
    assert_eq!([&rows[0]["log"], &rows[3]["log"]], ["=b", "broken"]);
    assert_eq!((rows.len(), &rows[3]["outcome"]), (4, &"unreadable".into()));
    let finding = ranked["finding"].as_str().unwrap();
    assert!(finding.starts_with("3 runs") && finding.contains("leaves out 1 log"), "{finding}");
    assert_eq!(row("c")["wasted"], row("c")["cost"]);
    // Two executors of two cores, at 1 a second.
    let cores = row("a")["cost"].as_f64().unwrap() / row("a")["elapsed"].as_f64().unwrap();
    assert!((cores - 4.0).abs() < 1e-6, "{cores}");
    assert!(printed(&["rank", &folder, "--csv"]).contains("\n'=b,finished,"));
    assert!(refusal(&["rank", &folder, "--set", "cluster.workers=2"]).contains("cluster.billing"));
}

#[test]
fn a_rate_leaves_a_log_as_it_was_recorded() {
    let arguments = ["run", &log("chain-w4"), "--set", "cluster.billing.core_hour=1", "--json"];
    let report: Value = serde_json::from_str(&printed(&arguments)).unwrap();
    assert_eq!(report["recorded"]["what_if"], false);
}

#[test]
fn a_budget_fails_a_slower_or_dearer_run_and_passes_a_repeat() {
    let judged = |before: &str, after: &str| {
        let output = piecework(&["compare", &log(before), &log(after), "--budget", "10%"]);
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(judged("chain-w4", "chain-w4-repeat"), (0, String::new()));
    let (status, said) = judged("chain-w8", "chain-w2");
    assert!(status == 1 && said.contains("time rose") && said.contains("the cluster"), "{said}");
    let (status, said) = judged("chain-w2", "chain-w8");
    assert!(status == 1 && said.contains(": cost rose") && said.contains("2 → 8"), "{said}");
    assert_eq!(judged("hotkey-w2-2g", "hotkey-w2-oom").0, 1);
    assert_eq!(judged("hotkey-w2-oom", "hotkey-w2-2g").0, 2);
    assert!(refusal(&["compare", "a", "b", "--budget", "0.1"]).contains("such as 10%"));
}

#[test]
fn logs_may_come_through_pipes() {
    let [before, after] = ["chain-w4", "chain-w2"];
    let script = r#""$0" compare <(cat "$1") <(cat "$2") --json"#;
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_piecework"), &log(before), &log(after)];
    let output = Command::new("bash").args(arguments).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), compared(before, after));
}
