//! Taking workers back.

use serde_json::json;

use super::{Case, growth::autoscaled, round};
use crate::run::{Departure, Outcome};

/// Three rounds of two waves each: 60 s, or 120 s on half the workers.
fn chain() -> Case {
    Case::new(
        json!({ "workers": 4 }),
        json!(["scan", "join", "write"].map(|name| round(name, 8, 10))),
    )
}

fn two_taken(at: u32, policy: &str) -> Case {
    chain().change(json!({ "at": at, "reclaim": 2, "policy": policy }))
}

#[test]
fn a_provider_takes_a_whole_machine_and_its_output_server_whatever_the_policy() {
    let share =
        two_taken(25, "never").with("job.output", "server").with("cluster.workers_per_machine", 2);
    let provider = share
        .with("changes[0].by", "provider")
        .with("changes[0].reclaim", 1)
        .with("cluster.provider.notice", 5);
    assert_eq!((share.elapsed(), share.lost()), (60.0, [0.0; 3]));
    // Its two workers held four pieces of the first round and two of the second.
    assert_eq!((provider.elapsed(), provider.lost()), (120.0, [0.0, 60.0, 0.0]));
    let lives = provider.run().workers;
    assert!(
        lives[2..]
            .iter()
            .all(|it| it.departure == Departure::Provider && it.left.seconds() == 30.0)
    );
}

#[test]
fn pieces_in_flight_held_output_and_pins_are_counted_apart() {
    let rounds = json!([
        round("load", 4, 7),
        { "name": "scan", "after": ["load"], "pieces": 4, "time": 10 },
        { "name": "join", "uses": ["table"], "pieces": 4, "time": 10 },
    ]);
    let pinned = Case::new(json!({ "workers": 4 }), rounds)
        .with("job.pins", json!([{ "name": "table", "producer": "load", "size": "1g" }]));
    assert_eq!(pinned.change(json!({ "at": 22, "reclaim": 2 })).lost(), [10.0, 20.0, 14.0]);
}

#[test]
fn the_recovery_model_decides_between_redoing_and_restarting() {
    let redo = two_taken(25, "immediate");
    let restart = redo.with("job.recovery", "restart");
    assert_eq!((redo.elapsed(), redo.lost()), (120.0, [10.0, 40.0, 0.0]));
    assert_eq!((restart.elapsed(), restart.lost()), (145.0, [20.0, 80.0, 0.0]));
}

#[test]
fn batch_redoes_work_through_earlier_rounds_but_disk_to_disk_loses_only_the_attempt() {
    let batch = two_taken(45, "immediate");
    assert_eq!(batch.lost(), [10.0, 80.0, 0.0]);
    assert_eq!(batch.with("job.engine", "disk-to-disk").lost(), [10.0, 0.0, 0.0]);
}

#[test]
fn without_an_output_server_a_late_reclaim_costs_all_that_the_workers_were_worth() {
    let (taken, never_had) = (two_taken(45, "immediate"), chain().with("cluster.workers", 2));
    assert_eq!([never_had.elapsed(), never_had.bill()], [120.0, 240.0]);
    assert_eq!([taken.elapsed(), taken.bill()], [120.0, 330.0]);
    assert_eq!(taken.with("job.output", "server").elapsed(), 80.0);
}

#[test]
fn never_loses_nothing_but_the_debt_waits_until_the_job_lets_go() {
    let never = two_taken(25, "never");
    assert_eq!((never.lost(), never.owed_wait()), ([0.0; 3], Some(35.0)));
    // The first idle worker is handed back at 16 s.
    let scaling = autoscaled().change(json!({ "at": 5, "reclaim": 1, "policy": "never" }));
    assert_eq!(scaling.owed_wait(), Some(11.0));
}

#[test]
fn a_boundary_leaves_nothing_half_done_but_held_output_is_still_lost() {
    let boundary = two_taken(25, "boundary");
    assert_eq!((boundary.lost(), boundary.owed_wait()), ([0.0, 80.0, 0.0], Some(15.0)));
}

#[test]
fn a_warning_lets_pieces_finish_but_only_within_its_grace() {
    let warned = two_taken(25, "warn");
    assert_eq!((warned.lost(), warned.owed_wait()), ([0.0, 60.0, 0.0], Some(5.0)));
    assert_eq!(warned.with("changes[0].grace", 2).lost(), [14.0, 40.0, 0.0]);
}

#[test]
fn a_warned_worker_moves_its_output_but_what_is_unsent_is_lost() {
    let moving = two_taken(25, "warn")
        .with("cluster.move_rate", "1m")
        .with("job.rounds[0].output_bytes", "1m")
        .with("job.rounds[1].output_bytes", "1m");
    assert_eq!((moving.lost(), moving.owed_wait(), moving.elapsed()), ([0.0; 3], Some(6.0), 90.0));
    assert_eq!(moving.with("changes[0].grace", 1.5).lost(), [13.0, 20.0, 0.0]);
}

#[test]
fn a_warned_worker_moves_its_pins_too() {
    let reader = json!({ "name": "use", "reads": [], "uses": ["table"], "delay": 20, "pieces": 2, "time": 10 });
    let warned = Case::new(json!({ "workers": 2 }), json!([round("load", 2, 10), reader]))
        .with("job.pins", json!([{ "name": "table", "producer": "load", "size": "2m" }]))
        .change(json!({ "at": 15, "reclaim": 1, "policy": "warn" }));
    assert_eq!(warned.lost(), [0.0, 0.0, 10.0]);
    assert_eq!(warned.with("cluster.move_rate", "1m").lost(), [0.0; 3]);
}

#[test]
fn immediately_means_no_wait_and_the_most_destroyed_in_flight() {
    let cases = ["immediate", "warn", "boundary", "never"].map(|policy| two_taken(29, policy));
    assert_eq!(cases.each_ref().map(|case| case.lost()[0]), [18.0, 0.0, 0.0, 0.0]);
    assert_eq!(cases.map(|case| case.owed_wait().unwrap()), [0.0, 1.0, 11.0, 31.0]);
}

#[test]
fn smaller_pieces_make_a_reclaim_cheaper() {
    let lost = |job: Case| job.change(json!({ "at": 95, "reclaim": 2 })).lost()[0];
    assert_eq!([Case::even(4, 4, 100), Case::even(4, 40, 10)].map(lost), [190.0, 10.0]);
}

#[test]
fn a_protected_job_is_safe_from_the_share_policy_but_not_from_a_provider() {
    let protected = two_taken(25, "immediate").with("cluster.protected", true);
    assert_eq!((protected.elapsed(), protected.owed_wait()), (60.0, Some(0.0)));
    let provider = protected.with("changes[0].by", "provider").with("cluster.provider.notice", 0);
    assert_eq!(provider.elapsed(), 120.0);
}

#[test]
fn an_early_reclaim_saves_more_wait_than_it_destroys_but_a_late_one_does_not() {
    let saved_and_destroyed = |at: u32| {
        let wait = two_taken(at, "never").run().summary.owed_wait_sum.unwrap().seconds();
        (wait, two_taken(at, "immediate").lost().iter().sum::<f64>())
    };
    assert_eq!([5, 45].map(saved_and_destroyed), [(110.0, 10.0), (30.0, 90.0)]);
}

#[test]
fn an_unannounced_loss_is_made_good_only_once_it_is_noticed() {
    let taken = Case::even(4, 4, 10).change(json!({ "at": 5, "reclaim": 2 }));
    assert_eq!([taken.elapsed(), taken.with("cluster.detection", 20).elapsed()], [20.0, 35.0]);
}

#[test]
fn a_job_stalls_without_workers_unless_what_is_taken_is_replaced() {
    let taken = Case::even(1, 1, 10)
        .with("cluster.startup", 3)
        .with("cluster.provider.notice", 0)
        .change(json!({ "at": 5, "reclaim": 1, "by": "provider" }));
    assert_eq!(taken.outcome(), Outcome::Stalled);
    assert_eq!(taken.with("cluster.provider.replace", true).elapsed(), 18.0);
}

#[test]
fn a_provider_that_outpaces_all_progress_stalls_the_job() {
    let provider = json!({ "rate": 3600, "notice": 0, "replace": true });
    assert_eq!(
        Case::even(4, 4, 100).with("cluster.provider", provider).outcome(),
        Outcome::Stalled
    );
}
