//! The `sweep` subcommand, as a person runs it.

use std::process::{Command, Output};

use serde_json::{Value, json};

/// Eight 10 s pieces on four workers.
const SCENARIO: &str = r#"{"version": 1, "cluster": {"workers": 4},
    "job": {"rounds": [{"name": "=<scan>", "pieces": 8, "time": "10s"}]}}"#;

fn sweep(arguments: &str) -> Output {
    let name: String = arguments.chars().filter(char::is_ascii_alphanumeric).collect();
    let file = format!("{}/sweep-{name}.json", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&file, SCENARIO).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_piecework"));
    command.args(["sweep", &file]).args(arguments.split(' ')).output().unwrap()
}

fn printed(arguments: &str) -> String {
    let output = sweep(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn csv_has_plain_numbers_and_follows_set() {
    let csv = printed("--over workers --csv --set cluster.threads=2");
    assert!(csv.starts_with(
        "workers,outcome,elapsed,worker_seconds\n1,finished,40,40\n2,finished,20,40\n"
    ));
}

#[test]
fn the_cluster_has_a_row_for_each_worker_at_a_time_that_no_other_plot_takes() {
    // The second wave has two pieces.
    let csv =
        printed("--over cluster --at 15s --csv --set cluster.workers=3 --set cluster.threads=2");
    assert_eq!(csv, "worker,machine,state,running\n0,0,busy,1\n1,1,busy,1\n2,2,idle,0\n");
    assert!(printed("--over cluster --at 5 --svg --width 400").contains("=&lt;scan&gt;"));
    for refused in ["--over timeline --at 5s", "--over cluster --at soon"] {
        assert_eq!(sweep(refused).status.code(), Some(2), "{refused}");
    }
}

#[test]
fn json_has_a_row_for_each_policy_and_says_which_reclaim_was_tried() {
    let plot: Value = serde_json::from_str(&printed("--over policy --json")).unwrap();
    assert!(plot["note"].as_str().unwrap().contains("a reclaim of 1 worker at 11 s"));
    let pair = |row: &Value| json!([row["policy"], row["elapsed"], row["owed_wait"]]);
    let rows: Value = plot["rows"].as_array().unwrap().iter().map(pair).collect();
    assert_eq!(
        rows,
        json!([["never", 20, 9], ["boundary", 20, 9], ["warn", 20, 9], ["immediate", 30, 0]])
    );
}

#[test]
fn a_table_opens_with_the_answer_to_a_deadline() {
    assert!(
        printed("--over workers --deadline 0.5min")
            .contains("It takes 3 workers to meet a deadline of 30 s")
    );
}

#[test]
fn a_rounds_name_stays_text_in_svg_and_csv() {
    assert!(printed("--over timeline --svg").contains("=&lt;scan&gt;"));
    assert!(printed("--over pieces --csv").contains("\n'=<scan>,1,finished,80,320\n"));
}

#[test]
fn what_cannot_be_swept_is_refused_with_what_would_do() {
    let refusals = [
        ("--over wrokers", "did you mean 'workers'?"),
        ("--over interval", "choose from workers, remaining, policy"),
        ("--over pieces --round scan", "no round is named 'scan'"),
        ("--over workers --deadline soon", "deadline: 'soon' is not a time"),
        ("--over policy --deadline 1h", "deadline: goes with workers or risk"),
    ];
    for (arguments, advice) in refusals {
        let output = sweep(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(advice), "{arguments}");
    }
}
