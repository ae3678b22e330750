//! Reducers that start before the maps end.

use serde_json::json;

use super::{Case, round};

/// Eight maps of 10 s and four reducers of 20 s, on four threads.
fn job(slow_start: f64) -> Case {
    Case::new(json!({ "workers": 4 }), json!([round("map", 8, 10), round("reduce", 4, 20)]))
        .with("job.slow_start", slow_start)
}

fn reducers_starts(case: &Case) -> Vec<f64> {
    let attempts = case.run().attempts;
    let mut starts: Vec<_> =
        attempts.iter().filter(|it| it.round == 1).map(|it| it.start.seconds()).collect();
    starts.sort_by(f64::total_cmp);
    starts
}

#[test]
fn early_reducers_take_places_from_the_maps() {
    assert_eq!(job(1.0).elapsed(), 40.0);
    // At 10 s half of the maps are done, so reducers get two threads and the maps need two waves.
    assert_eq!(reducers_starts(&job(0.05)), [10.0, 10.0, 30.0, 30.0]);
    assert_eq!(job(0.05).elapsed(), 50.0);
    assert_eq!(job(0.05).run().summary.ledger.overhead.seconds(), 40.0);
}

#[test]
fn none_starts_until_that_share_of_the_maps_is_done() {
    assert_eq!(job(0.5).elapsed(), 50.0);
    assert_eq!(job(0.51).elapsed(), 40.0);
}

#[test]
fn reducers_get_the_share_of_the_threads_that_is_done_of_the_maps_up_to_a_half() {
    // Of 16 maps, 4 are done at 10 s, 7 at 20 s, 10 at 30 s, then two in each wave.
    let long = job(0.05).with("job.rounds[0].pieces", 16);
    assert_eq!(reducers_starts(&long), [10.0, 30.0, 60.0, 60.0]);
}

#[test]
fn threads_that_no_map_wants_all_go_to_reducers() {
    let few = job(0.05).with("job.rounds[0].pieces", 5);
    assert_eq!(reducers_starts(&few), [10.0, 10.0, 10.0, 20.0]);
    assert_eq!(few.run().remaining.iter().map(|it| it.1).collect::<Vec<_>>(), [9, 5, 1, 0]);
}

#[test]
fn a_reducer_launches_and_fetches_while_it_waits() {
    let two = job(0.05).with("job.rounds[0].pieces", 5).with("job.rounds[1].pieces", 2);
    // The maps end at 24 s. The reducers have had 12 s, for a launch of 2 s and 5 s of fetching.
    let launched = two.with("cluster.place_launch", 2);
    assert_eq!(launched.with("job.rounds[1].fetching", 0.25).elapsed(), 24.0 + 15.0);
    // Here they have time for only 10 s of their 15 s.
    assert_eq!(launched.with("job.rounds[1].fetching", 0.75).elapsed(), 24.0 + 10.0);
    assert_eq!(launched.with("job.slow_start", 1).elapsed(), 24.0 + 22.0);
}

#[test]
fn a_reducer_is_turned_out_when_no_map_can_run() {
    // Reducers hold workers 0 and 1. The maps lose theirs, and four maps are left to do.
    let lost = json!({ "at": 15, "reclaim": 2, "policy": "immediate" });
    let case = job(0.05).with("job.output", "durable").change(lost);
    // One reducer makes way, the maps run in turn until 55 s, and the reducers take two waves.
    assert_eq!(case.elapsed(), 55.0 + 40.0);
    assert_eq!(case.lost()[0], 5.0 + 5.0 + 5.0);
}

#[test]
fn a_reducer_that_loses_its_worker_takes_another_place() {
    let lost = json!({ "at": 15, "reclaim": 1, "which": [0], "policy": "immediate" });
    let case = job(0.05).with("job.output", "durable").change(lost);
    // Three threads leave room for one reducer until the maps end at 30 s.
    assert_eq!(reducers_starts(&case), [10.0, 10.0, 30.0, 30.0, 50.0]);
}

#[test]
fn only_the_reader_of_a_first_round_starts_early() {
    let rounds = json!([round("map", 5, 10), round("reduce", 1, 10), round("merge", 1, 10)]);
    let run = Case::new(json!({ "workers": 4 }), rounds).with("job.slow_start", 0.05).run();
    let starts: Vec<_> = run.rounds.iter().map(|it| it.started.unwrap().seconds()).collect();
    assert_eq!(starts, [0.0, 10.0, 30.0]);
}

#[test]
fn a_round_keeps_within_its_share_of_the_threads() {
    assert_eq!(job(1.0).with("job.rounds[1].thread_share", 0.5).elapsed(), 20.0 + 40.0);
    let one = job(0.05).with("job.rounds[1].thread_share", 0.25);
    assert_eq!(reducers_starts(&one), [10.0, 50.0, 70.0, 90.0]);
}

#[test]
fn a_wait_for_the_maps_does_not_make_a_reducer_a_straggler() {
    // Reducer 0 goes out at 10 s and the others at 100 s, from when all take about 20 s.
    let maps = json!({ "name": "map", "times": [100, 100, 100, 10] });
    let reducers = json!({ "name": "reduce", "times": [22, 20, 20] });
    let case = Case::new(json!({ "workers": 4 }), json!([maps, reducers]))
        .with("job.slow_start", 0.05)
        .with("job.speculation", json!({ "quantile": 0.5, "multiplier": 1.5 }));
    let run = case.run();
    assert_eq!(run.rounds[1].input_whole.unwrap().seconds(), 100.0);
    assert_eq!(run.held_waiting().seconds(), 90.0);
    assert!(run.attempts.iter().all(|it| !it.is_copy));
}
