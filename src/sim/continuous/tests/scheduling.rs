use super::*;

/// A job declared 4 wide loses one of its 4 workers at 100 s, and so 40 s of its work.
fn loss(settings: &[&str]) -> Run {
    let change = r#"changes=[{"at":100,"reclaim":1}]"#;
    run(&[&["job.operators[0].width=4", change], settings].concat())
}

/// A job declared 8 wide has 4 workers until `add` more come at 70 s.
fn grant(add: u32, settings: &[&str]) -> Run {
    let change = format!(r#"changes=[{{"at":70,"add":{add}}}]"#);
    run(&[&["job.operators[0].width=8", &change], settings].concat())
}

#[test]
fn a_job_that_does_not_narrow_waits_for_a_replacement() {
    // 40 s rolled back and 70 s down, cleared at 1,000 a second.
    let run = loss(&["job.scheduler.narrows=false", "changes[0].replaced_after=50"]);
    assert_eq!((run.stopped(), run.caught_up()), (vec![(100.0, 170.0)], Some(280.0)));
}

#[test]
fn and_without_one_it_never_runs_again() {
    let run = loss(&["job.scheduler.narrows=false"]);
    assert_eq!(run.lag(), Lag::TooNarrow { threads: 3, width: 4 });
}

#[test]
fn nor_does_autoscaling_leave_it_short() {
    let idle = ["job.input_rate=100", r#"cluster.autoscale={"initial":1,"backlog":5,"idle":30}"#];
    let run = run(&[idle[0], idle[1], "job.operators[0].width=3", "job.scheduler.narrows=false"]);
    assert_eq!((run.stopped(), run.summary.peak_workers), (vec![(0.0, 25.0)], 3));
}

#[test]
fn a_job_waits_a_while_after_noticing_a_loss_and_then_narrows() {
    // 40 s rolled back and 35 s down, cleared at 500 a second.
    let run = loss(&["job.scheduler.start_wait=10", "cluster.detection=5"]);
    assert_eq!((run.stopped(), run.caught_up()), (vec![(100.0, 135.0)], Some(285.0)));
}

#[test]
fn but_only_until_it_has_all_the_threads_that_it_wants() {
    let wait = "job.scheduler.start_wait=10";
    assert_eq!(loss(&[wait, "changes[0].replaced_after=4"]).stopped(), [(100.0, 124.0)]);
    assert_eq!(loss(&[wait, "job.operators[0].width=null"]).stopped(), [(100.0, 120.0)]);
}

#[test]
fn a_rescale_that_falls_short_is_put_off_once() {
    let waits = ["job.scheduler.rescale_wait=60", "job.scheduler.start_wait=10"];
    assert_eq!(grant(2, &waits).stopped(), [(130.0, 150.0)]);
    assert_eq!(grant(4, &waits).stopped(), [(70.0, 90.0)]);
}

#[test]
fn a_rescale_waits_for_the_next_recovery_point_if_there_will_be_one() {
    let run = grant(4, &["job.scheduler.at_boundary=true", "job.recovery_cost=2"]);
    assert_eq!((run.stopped(), run.replayed()), (vec![(122.0, 142.0)], 0.0));
    let run = grant(4, &["job.scheduler.at_boundary=true", "job.recovery_interval=null"]);
    assert_eq!(run.stopped(), [(70.0, 90.0)]);
}

#[test]
fn a_cooldown_counts_from_the_last_start() {
    assert_eq!(grant(4, &["job.scheduler.cooldown=100"]).stopped(), [(100.0, 120.0)]);
    let run = loss(&["job.scheduler.cooldown=30", "changes[0].replaced_after=10"]);
    assert_eq!(run.stopped(), [(100.0, 120.0), (150.0, 170.0)]);
}

#[test]
fn the_recovery_point_must_come_after_the_waits() {
    let scheduler = r#"job.scheduler={"cooldown":30,"rescale_wait":60,"at_boundary":true}"#;
    assert_eq!(grant(2, &[scheduler]).stopped(), [(180.0, 200.0)]);
}

/// The job falls behind by 500 records a second, and is 35,000 behind at 70 s.
const OVERLOADED: [&str; 2] = ["job.input_rate=2500", "job.recovery_wait=10"];

#[test]
fn a_recovery_point_waits_behind_a_backlog_while_the_job_goes_on() {
    let run = grant(4, &OVERLOADED);
    assert_eq!(run.story().recovery_points[0].seconds(), 70.0);
    // The routine one is complete at 70 s, and 85,000 are then cleared at 1,500 a second.
    assert_eq!(run.stopped(), [(70.0, 90.0)]);
    // One that begins at 75 s leaves 42,500, and 50,000 more come during the restart.
    let run = grant(4, &[OVERLOADED[0], OVERLOADED[1], "changes[0].at=75"]);
    assert_eq!((run.stopped(), run.replayed()), (vec![(85.0, 105.0)], 0.0));
    assert!((run.caught_up().unwrap() - (105.0 + 92_500.0 / 1500.0)).abs() < 1e-3);
}

#[test]
fn but_only_for_the_records_that_there_are() {
    assert_eq!(grant(4, &["job.recovery_wait=10"]).stopped(), [(70.0, 90.0)]);
    // At 60 s, 6,000 records are queued, which is 3 s of work.
    let run = run(&["job.input_rate=2100", "job.recovery_wait=10"]);
    assert_eq!(run.story().recovery_points[0].seconds(), 63.0);
}

#[test]
fn a_warning_that_is_shorter_than_that_wait_saves_nothing() {
    let warned = r#"changes=[{"at":100,"reclaim":1,"policy":"warn","grace":5}]"#;
    let run = run(&[OVERLOADED[0], OVERLOADED[1], warned]);
    assert_eq!((run.only_stop().at.seconds(), run.only_stop().rolled_back), (105.0, 70_000.0));
}

#[test]
fn a_job_that_ends_waiting_to_widen_is_not_said_to_be_past_catching_up() {
    let run = grant(2, &[OVERLOADED[0], "job.scheduler.rescale_wait=60", "job.until=100"]);
    assert_eq!(run.lag(), Lag::AboutToWiden);
    assert!(run.story().is_about_to_widen);
}
