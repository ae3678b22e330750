use super::*;
use crate::{run::StopCause, scenario::FixedBy};

/// Four more workers are granted at 70 s, and are ready at 100 s.
fn grant(settings: &[&str]) -> Run {
    run(&[&[r#"changes=[{"at":70,"add":4}]"#, "cluster.startup=30"], settings].concat())
}

#[test]
fn a_job_must_stop_to_use_new_workers_once_they_are_ready() {
    let run = grant(&["job.input_rate=2000"]);
    assert_eq!((run.stopped(), run.only_stop().cause), (vec![(100.0, 120.0)], StopCause::Grant));
    assert_eq!((run.caught_up(), run.replayed()), (Some(140.0), 0.0));
    assert_eq!(run.story().stints[1].widths, [8]);
    assert_eq!(run.summary.ledger.starting.seconds(), 4.0 * 30.0);
}

#[test]
fn without_tooling_the_pause_is_an_outage_and_a_replay() {
    // 40 s rolled back, 300 s down and 20 s restarting, cleared at 3,000 a second.
    let run = grant(&["job.tooling=false", "job.outage=300"]);
    assert_eq!(run.stopped(), [(100.0, 420.0)]);
    assert_eq!((run.caught_up(), run.replayed()), (Some(540.0), 80.0));
}

#[test]
fn one_more_subtask_moves_half_the_key_groups_and_twice_as_many_move_most() {
    let moved = |from: u32, to: u32| {
        let (workers, add) =
            (format!("cluster.workers={from}"), format!("changes[0].add={}", to - from));
        (grant(&["job.key_groups=128", &workers, &add]).only_stop().moved_share * 100.0).round()
    };
    assert_eq!([moved(4, 5), moved(4, 8)], [48.0, 88.0]);
    assert_eq!(
        [moved(10, 11), moved(16, 17), moved(4, 6), moved(10, 20)],
        [49.0, 44.0, 74.0, 95.0]
    );
}

#[test]
fn the_state_that_moves_lengthens_the_pause() {
    // Seven eighths of 64 GiB move, and 8 workers load 128 MiB a second each.
    let state = ["job.operators[0].state=64g", "job.state_rate=128m"];
    assert_eq!(grant(&state).stopped(), [(100.0, 176.0)]);
    assert_eq!(grant(&[state[0], state[1], "job.reload=all"]).stopped(), [(100.0, 184.0)]);
}

#[test]
fn a_declared_width_is_kept_however_many_workers_come() {
    let run = grant(&["job.operators[0].width=4", "job.input_rate=2400"]);
    assert!(run.story().stops.is_empty() && matches!(run.lag(), Lag::Losing { .. }));
    assert_eq!((run.rounds[0].pieces, run.rounds[0].fixed_by), (4, FixedBy::Width));
}

#[test]
fn but_a_restart_at_a_new_width_catches_up() {
    // 400 a second for 200 s and 2,400 for 20 s, cleared at 1,600 a second.
    let wider = r#"job.operators[0].width_changes=[{"at":200,"width":8}]"#;
    let run = grant(&["job.operators[0].width=4", "job.input_rate=2400", wider]);
    assert_eq!((run.only_stop().cause, run.caught_up()), (StopCause::Width, Some(300.0)));
}

#[test]
fn a_declared_width_shrinks_to_the_threads_left_and_grows_back() {
    let changes = r#"changes=[{"at":100,"reclaim":1},{"at":500,"add":3}]"#;
    let run = run(&["job.operators[0].width=4", changes]);
    let widths: Vec<_> = run.story().stints.iter().map(|stint| stint.widths[0]).collect();
    assert_eq!(widths, [4, 3, 4]);
}

#[test]
fn the_pool_delays_and_caps_a_grant() {
    let run = grant(&[r#"cluster.pool={"delay":100,"cap":6}"#]);
    assert_eq!(run.stopped(), [(200.0, 220.0)]);
    assert_eq!(run.story().stints[1].widths, [6]);
}

#[test]
fn a_job_with_no_worker_at_first_starts_behind() {
    let run = grant(&["cluster.workers=0"]);
    assert_eq!((run.only_stop().cause, run.caught_up()), (StopCause::NoWorkers, Some(240.0)));
}
