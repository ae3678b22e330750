use super::*;
use crate::run::StopCause;

/// The input doubles from 600 s to 1,800 s, and the job aims to be half busy.
fn autoscaled(settings: &[&str]) -> Run {
    let base = [
        r#"job.input_rate=[{"at":0,"rate":1000},{"at":600,"rate":2000},{"at":1800,"rate":1000}]"#,
        r#"cluster.autoscale={"initial":4,"backlog":30,"idle":300}"#,
        "cluster.workers=20",
        "job.utilization=0.5",
    ];
    run(&[&base, settings].concat())
}

fn widths(run: &Run) -> Vec<u32> {
    run.story().stints.iter().map(|stint| stint.widths[0]).collect()
}

#[test]
fn an_autoscaled_job_follows_its_input_at_the_price_of_a_restart_each_way() {
    let run = autoscaled(&[]);
    assert_eq!(widths(&run), [4, 8, 4]);
    assert_eq!(run.stopped(), [(630.0, 650.0), (2100.0, 2120.0)]);
    assert_eq!((run.story().stops[1].cause, run.replayed()), (StopCause::Release, 0.0));
    assert_eq!(run.summary.worker_seconds(), 4.0 * 3600.0 + 4.0 * (2100.0 - 630.0));
}

#[test]
fn it_asks_for_enough_to_relieve_the_busiest_subtask() {
    // A thread may serve 1.25 of 10 groups, so only one.
    assert_eq!(widths(&autoscaled(&["job.key_groups=10"])), [4, 5, 10, 5]);
}

#[test]
fn but_gets_no_more_than_the_cap_or_a_declared_width() {
    assert_eq!(widths(&autoscaled(&["cluster.workers=6"])), [4, 6, 4]);
    assert_eq!(autoscaled(&["job.operators[0].width=5"]).summary.peak_workers, 5);
}

#[test]
fn a_worker_that_it_hands_back_pays_a_debt_under_never() {
    let run = autoscaled(&[r#"changes=[{"at":1000,"reclaim":1,"policy":"never"}]"#]);
    assert_eq!(run.waited(), Some(1100.0));
}

#[test]
fn it_keeps_its_workers_until_it_has_caught_up() {
    let run = autoscaled(&["job.restart=1000"]);
    let caught_up = run.story().behind[0].1;
    assert!(caught_up > Time::from_whole_seconds(1800));
    assert_eq!(run.story().stops[1].at, caught_up + Time::from_whole_seconds(300));
}

#[test]
fn it_keeps_the_workers_that_operators_side_by_side_need() {
    let chain = r#"[{"name":"a","rate":500,"width":2},{"name":"b","rate":500,"width":2}]"#;
    let run = autoscaled(&[&format!("job.operators={chain}"), "job.input_rate=900"]);
    assert_eq!((run.story().stops.len(), run.caught_up()), (0, Some(0.0)));
}

#[test]
fn a_release_that_is_held_back_lapses_when_the_input_returns() {
    // The release is wanted at 2,100 s and allowed at 2,650 s. The input is back at 2,200 s.
    let steps = [(0, 2000), (1800, 1000), (2200, 2000)];
    let input = json!(steps.map(|(at, rate)| json!({ "at": at, "rate": rate })));
    let start = r#"cluster.autoscale={"initial":8,"backlog":30,"idle":300}"#;
    let run =
        autoscaled(&[&format!("job.input_rate={input}"), start, "job.scheduler.cooldown=2650"]);
    assert_eq!((widths(&run), run.story().stops.len()), (vec![8], 0));
}
