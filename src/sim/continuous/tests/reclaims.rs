use super::*;
use crate::{run::StopCause, scenario::Policy};

/// One worker is reclaimed at 100 s.
fn reclaim(policy: &str, settings: &[&str]) -> Run {
    let change = format!(r#"changes=[{{"at":100,"reclaim":1,"policy":"{policy}"}}]"#);
    run(&[&[change.as_str()], settings].concat())
}

#[test]
fn an_immediate_reclaim_rolls_back_to_the_last_recovery_point_and_replays() {
    let run = reclaim("immediate", &[]);
    assert_eq!((run.caught_up(), run.replayed(), run.waited()), (Some(240.0), 80.0, Some(0.0)));
    assert_eq!(run.only_stop().cause, StopCause::Reclaim(Policy::Immediate));
    assert_eq!(run.only_stop().rolled_back, 40_000.0);
    assert_eq!(run.story().replays, [(Time(120_000_000), Time(146_666_667))]);
    let corners = run.story().backlog.iter().map(|(at, records)| (at.seconds(), records.round()));
    let expected =
        [(0.0, 0.0), (100.0, 0.0), (100.0, 4e4), (120.0, 6e4), (240.0, 0.0), (3600.0, 0.0)];
    assert_eq!(corners.collect::<Vec<_>>(), expected);
    assert_eq!(run.summary.ledger.overhead.seconds(), 3.0 * 20.0);
}

#[test]
fn a_recovery_point_due_at_the_moment_of_a_reclaim_is_kept() {
    assert_eq!(reclaim("immediate", &["changes[0].at=120"]).replayed(), 0.0);
    assert_eq!(reclaim("boundary", &["changes[0].at=120"]).waited(), Some(0.0));
}

#[test]
fn a_warned_job_takes_a_recovery_point_and_stops_at_once() {
    let run = reclaim("warn", &[]);
    assert_eq!((run.caught_up(), run.replayed(), run.waited()), (Some(160.0), 0.0, Some(0.0)));
    let run = reclaim("warn", &["job.recovery_cost=5", "changes[0].grace=5"]);
    assert_eq!((run.replayed(), run.waited()), (0.0, Some(5.0)));
}

#[test]
fn but_a_recovery_point_that_outlasts_the_grace_saves_nothing() {
    let run = reclaim("warn", &["job.recovery_cost=5", "changes[0].grace=4"]);
    assert_eq!((run.replayed(), run.waited()), (80.0, Some(4.0)));
    assert_eq!(reclaim("warn", &["changes[0].grace=0"]).caught_up(), Some(240.0));
}

#[test]
fn a_boundary_reclaim_waits_for_the_next_recovery_point_and_loses_nothing() {
    let run = reclaim("boundary", &[]);
    assert_eq!((run.caught_up(), run.replayed(), run.waited()), (Some(180.0), 0.0, Some(20.0)));
}

#[test]
fn but_the_state_on_those_workers_must_still_be_loaded_elsewhere() {
    // From 4 subtasks to 3, 60 of 120 groups change owner: 3 GiB, at 3 × 128 MiB a second.
    let run = reclaim("boundary", &["job.operators[0].state=6g", "job.state_rate=128m"]);
    assert_eq!(run.stopped(), [(120.0, 148.0)]);
}

#[test]
fn under_never_whoever_is_owed_waits_for_ever() {
    let run = reclaim("never", &[]);
    assert_eq!((run.caught_up(), run.replayed(), run.waited()), (Some(0.0), 0.0, None));
}

#[test]
fn a_job_left_with_no_spare_capacity_never_catches_up() {
    let run = reclaim("immediate", &["changes[0].reclaim=2"]);
    assert!(matches!(run.stall(), Reason::Behind { records, .. } if records.round() == 60_000.0));
    assert!(matches!(run.lag(), Lag::Losing { .. }));
    assert_eq!(run.waited(), Some(0.0));
}

#[test]
fn a_job_still_behind_at_the_end_says_why() {
    assert_eq!(reclaim("immediate", &["job.until=110"]).lag(), Lag::Restarting);
    let lag = reclaim("immediate", &["job.until=200"]).lag();
    assert!(matches!(lag, Lag::Gaining { seconds } if seconds.round() == 40.0));
    assert_eq!(reclaim("immediate", &["changes[0].reclaim=4"]).lag(), Lag::NoWorker);
    assert_eq!(reclaim("immediate", &["job.until=240"]).caught_up(), Some(240.0));
}

#[test]
fn without_recovery_points_a_loss_replays_from_the_start_and_no_boundary_comes() {
    let none = ["job.recovery_interval=null"];
    let run = reclaim("immediate", &none);
    assert_eq!((run.caught_up(), run.replayed()), (Some(360.0), 200.0));
    assert_eq!(reclaim("warn", &none).replayed(), 260.0);
    assert_eq!(reclaim("boundary", &none).waited(), None);
}

#[test]
fn an_unannounced_loss_must_be_noticed_first_but_a_warned_one_need_not() {
    assert_eq!(reclaim("immediate", &["cluster.detection=50"]).caught_up(), Some(390.0));
    assert_eq!(reclaim("warn", &["cluster.detection=50"]).caught_up(), Some(160.0));
}

#[test]
fn a_protected_job_is_safe_from_the_share_policy_but_not_from_the_provider() {
    assert_eq!(reclaim("immediate", &["cluster.protected=true"]).caught_up(), Some(0.0));
    let run = reclaim("never", &["cluster.protected=true", "changes[0].by=provider"]);
    assert_eq!((run.caught_up(), run.only_stop().cause), (Some(160.0), StopCause::Provider));
}

#[test]
fn a_replacement_costs_a_second_restart_unless_it_is_ready_at_once() {
    let taken = ["changes[0].by=provider", r#"cluster.provider={"notice":0,"replace":true}"#];
    let run = reclaim("immediate", &taken);
    assert_eq!((run.caught_up(), run.only_stop().moved_share), (Some(180.0), 0.25));
    let run = reclaim("immediate", &[taken[0], taken[1], "cluster.startup=200"]);
    assert_eq!(run.stopped(), [(100.0, 120.0), (300.0, 320.0)]);
}

#[test]
fn a_loss_during_a_restart_begins_it_again() {
    let run = run(&[
        "cluster.workers=5",
        r#"changes=[{"at":100,"reclaim":1},{"at":110,"reclaim":1,"policy":"boundary"}]"#,
    ]);
    assert_eq!((run.stopped(), run.replayed()), (vec![(100.0, 130.0)], 80.0));
}

#[test]
fn a_worker_without_a_subtask_goes_for_nothing() {
    for policy in ["immediate", "warn", "boundary"] {
        let run = reclaim(policy, &["job.operators[0].width=3"]);
        assert_eq!((run.caught_up(), run.waited()), (Some(0.0), Some(0.0)));
    }
}

#[test]
fn frequent_recovery_points_cheapen_a_rollback_but_cost_all_the_time() {
    // The loss comes just before a recovery point at every one of these intervals.
    let costs = [10, 120, 1200].map(|interval| {
        let interval = format!("job.recovery_interval={interval}");
        let run = reclaim("immediate", &[&interval, "job.recovery_cost=1", "changes[0].at=1199"]);
        (run.replayed(), run.summary.ledger.overhead.seconds())
    });
    assert_eq!(costs.map(|(replayed, _)| replayed), [18.0, 238.0, 2398.0]);
    let [often, between, seldom] = costs.map(|(replayed, overhead)| replayed + overhead);
    assert!(between < often && between < seldom);
}

#[test]
fn a_provider_that_outpaces_every_restart_ends_the_run_early() {
    for notice in [0, 120] {
        let provider =
            format!(r#"cluster.provider={{"rate":1e6,"notice":{notice},"replace":true}}"#);
        let run = run(&[&provider, "job.until=365d"]);
        assert_eq!(*run.stall(), Reason::ProviderOutpaces);
        assert!(run.workers.len() < 5000);
    }
}

#[test]
fn a_job_that_heeds_no_warning_runs_to_the_end_of_it_and_then_has_to_notice_the_loss() {
    let run = reclaim("warn", &["job.heeds_warnings=false", "cluster.detection=5"]);
    // Taken at 130 s, which is 10 s after a routine recovery point.
    assert_eq!((run.stopped(), run.replayed()), (vec![(130.0, 155.0)], 20.0));
}

#[test]
fn a_job_that_needs_recovery_points_fails_at_its_first_loss_without_them() {
    let needs = "job.needs_recovery_points=true";
    assert_eq!(reclaim("immediate", &[needs]).caught_up(), Some(240.0));
    let failed = reclaim("immediate", &[needs, "job.recovery_interval=null"]).summary;
    assert_eq!((failed.outcome, failed.end.seconds()), (Outcome::Failed, 100.0));
}
