//! Giving a running job more workers.

use serde_json::json;

use super::{Case, round};
use crate::run::{Departure, Fate};

#[test]
fn new_workers_take_only_unstarted_pieces() {
    let run = Case::even(2, 6, 10).change(json!({ "at": 5, "add": 2 })).run();
    let starts: Vec<_> =
        run.attempts.iter().map(|it| (it.piece, it.worker, it.start.seconds())).collect();
    assert_eq!(
        starts,
        [(0, 0, 0.0), (1, 1, 0.0), (2, 2, 5.0), (3, 3, 5.0), (4, 0, 10.0), (5, 1, 10.0)]
    );
    assert!(run.attempts.iter().all(|it| it.fate == Fate::Useful && it.length().seconds() == 10.0));
}

#[test]
fn forty_new_workers_and_three_unstarted_pieces_leave_thirty_seven_idle() {
    let grown = Case::even(4, 7, 100).change(json!({ "at": 10, "add": 40 }));
    assert_eq!(grown.run().attempts.iter().filter(|attempt| attempt.worker >= 4).count(), 3);
    assert_eq!(grown.elapsed(), 110.0);
}

#[test]
fn a_grant_with_no_piece_left_is_only_a_bill() {
    let plain = Case::even(4, 7, 100);
    let grown = plain.change(json!({ "at": 150, "add": 40 }));
    assert_eq!([plain.elapsed(), grown.elapsed()], [200.0, 200.0]);
    assert_eq!([plain.bill(), grown.bill()], [800.0, 2800.0]);
}

#[test]
fn the_longest_piece_is_a_floor() {
    let skewed = Case::new(
        json!({ "workers": 1 }),
        json!([{ "name": "join", "times": [60, 10, 10, 10, 10, 10, 10] }]),
    );
    let elapsed = [1, 2, 4, 64].map(|workers| skewed.with("cluster.workers", workers).elapsed());
    assert_eq!(elapsed, [120.0, 60.0, 60.0, 60.0]);
}

#[test]
fn an_early_grant_repays_its_start_and_cold_read_but_a_late_one_slows_the_job() {
    let job = Case::even(2, 20, 10).with("cluster.startup", 15).with("cluster.cold_read", 20);
    let granted_at = |at: u32| job.change(json!({ "at": at, "add": 2 })).elapsed();
    // The late pair takes the last two pieces at 85 s, and needs 30 s for them.
    assert_eq!([job.elapsed(), granted_at(0), granted_at(70)], [100.0, 70.0, 115.0]);
}

#[test]
fn machines_workers_and_threads_are_three_counts() {
    let run = Case::even(4, 16, 10)
        .with("cluster.threads", 2)
        .with("cluster.workers_per_machine", 2)
        .run();
    assert_eq!(run.workers.iter().map(|life| life.machine).collect::<Vec<_>>(), [0, 0, 1, 1]);
    assert_eq!([run.summary.worker_seconds(), run.summary.ledger.useful.seconds()], [80.0, 160.0]);
}

/// A wide round and a long narrow one, from one worker up to eight.
pub(super) fn autoscaled() -> Case {
    let cluster = json!({ "workers": 8, "autoscale": { "initial": 1, "backlog": 1, "idle": 5 } });
    Case::new(cluster, json!([round("wide", 8, 10), round("tail", 1, 30)]))
        .with("job.output", "server")
}

fn grant_times(case: &Case) -> Vec<f64> {
    case.run().workers.iter().map(|life| life.granted.seconds()).collect()
}

#[test]
fn a_job_asks_for_ever_more_workers_from_its_backlog_and_hands_idle_ones_back() {
    assert_eq!(grant_times(&autoscaled()), [0.0, 1.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0]);
    let lives = autoscaled().run().workers;
    let left: Vec<_> = lives.iter().map(|life| life.left.seconds()).collect();
    assert_eq!(left, [43.0, 16.0, 17.0, 17.0, 18.0, 18.0, 18.0, 18.0]);
    assert!(lives[1..].iter().all(|life| life.departure == Departure::Released));
}

#[test]
fn a_job_can_keep_the_idle_workers_that_hold_its_output() {
    let holding =
        autoscaled().with("job.output", "worker").with("cluster.autoscale.keep_holders", true);
    assert!(holding.run().workers.iter().all(|life| life.departure == Departure::JobEnded));
}

#[test]
fn the_pool_grants_later_or_fewer_or_not_at_all() {
    let late = autoscaled().with("cluster.pool.delay", 4);
    assert_eq!(grant_times(&late), [0.0, 5.0, 6.0, 6.0, 7.0, 7.0, 7.0, 7.0]);
    let elapsed = [2, 1].map(|cap| autoscaled().with("cluster.pool.cap", cap).elapsed());
    assert_eq!(elapsed, [71.0, 110.0]);
}

#[test]
fn a_place_per_piece_costs_a_launch_each_but_nothing_while_idle() {
    let batch =
        Case::new(json!({ "workers": 8 }), json!([round("map", 8, 10), round("reduce", 1, 10)]));
    let places = batch.with("job.engine", "disk-to-disk").with("cluster.place_launch", 2);
    assert_eq!([batch.elapsed(), batch.bill()], [20.0, 160.0]);
    assert_eq!([places.elapsed(), places.bill()], [24.0, 9.0 * 12.0]);
}

#[test]
fn replanning_and_growth_each_work_alone_and_together_interact() {
    let sum = json!({ "name": "sum", "data": { "bytes": "64m", "rate": "1m", "piece_cost": 1 } });
    let plain = Case::new(json!({ "workers": 2 }), json!([round("scan", 1, 10), sum]))
        .with("job.piece_count.default", 64);
    let revised = plain.with("job.piece_count.revise.fill_threads", true);
    let grow = |case: &Case| case.change(json!({ "at": 5, "add": 2 }));
    let cases = [&plain, &grow(&plain), &revised, &grow(&revised)];
    assert_eq!(cases.map(|case| case.piece_counts()[1]), [64, 64, 2, 4]);
    assert_eq!(cases.map(Case::elapsed), [74.0, 42.0, 43.0, 27.0]);
}

#[test]
fn a_finite_job_grows_without_a_pause_and_most_cleanly_at_a_boundary() {
    let job =
        Case::new(json!({ "workers": 2 }), json!([round("scan", 4, 10), round("join", 4, 10)]));
    let idle = |at: u32| {
        let grown = job.change(json!({ "at": at, "add": 2 }));
        assert_eq!(grown.lost(), [0.0; 3]);
        (grown.elapsed(), grown.run().summary.ledger.idle.seconds())
    };
    assert_eq!([idle(20), idle(15), idle(25)], [(30.0, 0.0), (30.0, 10.0), (35.0, 10.0)]);
}

#[test]
fn sizing_growing_and_the_pools_answer_are_three_decisions() {
    let grown = Case::even(2, 8, 10).change(json!({ "at": 10, "add": 2 }));
    let slow_pool = grown.with("cluster.pool.delay", 15);
    assert_eq!([Case::even(4, 8, 10), grown, slow_pool].map(|it| it.elapsed()), [20.0, 30.0, 35.0]);
}

#[test]
fn even_pieces_run_in_whole_waves() {
    let elapsed = [4, 5, 6, 11, 12].map(|workers| Case::even(workers, 12, 10).elapsed());
    assert_eq!(elapsed, [30.0, 30.0, 20.0, 20.0, 10.0]);
}
