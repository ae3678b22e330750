//! The mechanisms that a real run's scenario needs.

use super::*;
use crate::scenario::FailureCause;

#[test]
fn pieces_that_run_together_wait_for_room_for_all_or_fail_for_want_of_it() {
    let case = Case::even(4, 4, 10).with("job.rounds[0].together", true);
    assert_eq!(case.with("cluster.ready_at", [0, 0, 0, 7]).round_times(), [10.0]);
    assert_eq!(case.with("cluster.ready_at", [0, 0, 0, 7]).elapsed(), 17.0);
    assert_eq!(case.with("cluster.workers", 3).outcome(), Outcome::Failed);
    assert_eq!(
        case.with("cluster.workers", 3).change(json!({ "at": 5, "add": 1 })).elapsed(),
        15.0
    );
}

#[test]
fn a_round_that_waits_for_its_trigger_is_late_only_if_the_one_before_it_is() {
    let batches = Case::new(json!({ "workers": 4 }), json!([round("a", 4, 10), round("b", 4, 10)]));
    let case = batches.with("job.rounds[1].not_before", 30);
    assert_eq!([4, 2, 1].map(|it| case.with("cluster.workers", it).elapsed()), [40.0, 50.0, 80.0]);
}

#[test]
fn splits_follow_the_threads_between_the_smallest_and_the_largest_size() {
    let scan = Case::even(4, 4, 12)
        .with("job.rounds[0].fixed_by", "files")
        .with("job.rounds[0].sizing", json!({ "volume": "64m", "per_thread": 1 }))
        .with("job.piece_count", json!({ "split": "32m", "pack": "4m" }));
    let counts = [1, 4, 8, 64].map(|it| scan.with("cluster.workers", it).piece_counts()[0]);
    assert_eq!(counts, [2, 4, 8, 16]);
    assert_eq!(scan.with("cluster.workers", 8).elapsed(), 6.0);
    assert_eq!(scan.with("job.scale", 4).piece_counts(), [8]);
}

#[test]
fn a_shuffle_has_the_default_count_until_it_is_merged() {
    let shuffle = Case::even(2, 200, 1)
        .with("job.rounds[0].fixed_by", "default")
        .with("job.rounds[0].sizing", json!({ "volume": "640m", "per_thread": 1 }));
    assert_eq!(shuffle.piece_counts(), [200]);
    let merged =
        shuffle.with("job.piece_count.revise", json!({ "target": "64m", "fill_threads": true }));
    assert_eq!(merged.piece_counts(), [10]);
    assert_eq!(merged.with("cluster.workers", 16).piece_counts(), [16]);
}

#[test]
fn pieces_go_where_they_went_and_on_another_fleet_meet_cold_workers() {
    let rounds: Vec<_> = (0..20).map(|it| round(&format!("r{it}"), 1, 1)).collect();
    let case = Case::new(json!({ "workers": 4, "cold_start": 100 }), json!(rounds));
    assert_eq!(case.elapsed(), 120.0);
    let placed = case.with("job.placed_among", 4).with("job.rounds[5].placed_on", [3]);
    assert_eq!(placed.elapsed(), 220.0);
    // Twenty draws all but surely reach both workers.
    assert_eq!(placed.with("cluster.workers", 2).elapsed(), 220.0);
}

#[test]
fn a_loss_takes_the_same_share_of_any_fleet_and_nobody_is_owed() {
    let loss = json!({ "at": 5, "reclaim": 2, "by": "failure", "which": [2, 3], "among": 4 });
    let case = Case::even(4, 8, 10).change(loss);
    let lost = [2, 4, 8].map(|workers| case.with("cluster.workers", workers).lost()[0]);
    assert_eq!(lost, [5.0, 10.0, 20.0]);
    assert_eq!(case.owed_wait(), Some(0.0));
    // One worker: 5 s lost, 3 s without a worker, and all eight pieces.
    let alone = case.with("cluster.workers", 1).with("changes[0].replaced_after", 3);
    assert_eq!(alone.elapsed(), 88.0);
}

#[test]
fn served_output_outlives_a_crash_but_not_its_machine() {
    let rounds = json!([round("map", 2, 10), round("reduce", 4, 10)]);
    let case = Case::new(json!({ "workers": 2 }), rounds).with("job.output", "server");
    let lost = |by: &str| case.change(json!({ "at": 15, "reclaim": 1, "by": by })).lost();
    assert_eq!([lost("failure"), lost("node")], [[5.0, 0.0, 0.0], [5.0, 10.0, 0.0]]);
}

#[test]
fn a_recorded_failure_is_cured_only_by_the_memory_that_it_lacked() {
    let failing = |cause: &str| {
        let failure = json!({ "cause": cause, "piece": 1, "after": 4, "needs": "3g" });
        let memory = json!({ "size": "2g", "reserved": 0, "margin": "1g" });
        Case::even(2, 2, 10).with("cluster.memory", memory).with("job.rounds[0].failure", failure)
    };
    let summary = failing("heap").with("cluster.workers", 8).run().summary;
    assert_eq!((summary.cause(), summary.end.seconds()), (Some(FailureCause::Heap), 4.0));
    let cured = |cause, field: &str| {
        failing(cause).with(&format!("cluster.memory.{field}"), "4g").outcome() == Outcome::Finished
    };
    assert_eq!([cured("heap", "size"), cured("heap", "margin")], [true, false]);
    assert_eq!(
        [cured("container-memory", "size"), cured("container-memory", "margin")],
        [false, true]
    );
    assert_eq!([cured("gpu-memory", "size"), cured("gpu-memory", "margin")], [false, false]);
    let partial = failing("heap").with("cluster.memory.size", "4g").with("job.incomplete", true);
    assert_eq!((partial.outcome(), partial.run().summary.elapsed), (Outcome::CutOff, None));
}

#[test]
fn the_allocation_ratio_asks_for_a_share_of_the_need() {
    let case = Case::even(100, 16, 1000).with("cluster.autoscale", json!({ "min": 1 }));
    let peak = |ratio: f64| case.with("cluster.autoscale.ratio", ratio).run().summary.peak_workers;
    assert_eq!([peak(1.0), peak(0.25)], [16, 4]);
}

#[test]
fn spill_is_smaller_on_disk_and_work_off_the_heap_has_its_own_room() {
    let memory = json!({ "size": "2g", "reserved": 0, "tracked_share": 1 });
    let case = Case::even(1, 1, 10)
        .with("cluster.memory", memory)
        .with("job.rounds[0].memory", json!({ "working_set": "6g", "spill_ratio": 0.25 }));
    let spill = |case: &Case| gibibytes(case.run().summary.spill);
    assert_eq!(spill(&case), 1.0);
    let off_heap = case.with("job.rounds[0].memory.off_heap", true);
    assert_eq!(spill(&off_heap.with("cluster.memory.off_heap", "4g")), 0.5);
}

#[test]
fn a_piece_whose_large_part_is_missing_runs_after_those_that_have_theirs() {
    let pin = |name: &str, size: &str| json!({ "name": name, "producer": "load", "size": size, "rebuild": 9 });
    let case = Case::new(json!({ "workers": 1 }), json!([round("load", 2, 1), round("use", 2, 1)]))
        .with(
            "cluster.memory",
            json!({ "size": "3g", "reserved": 0, "tracked_share": 1, "held_share": 1 }),
        )
        .with("job.pins", json!([pin("small", "2m"), pin("large", "x")]))
        .with("job.pins[1].size", ["4g", "1g"])
        .with("job.rounds[1].uses", ["small", "large"]);
    let attempts = case.run().attempts;
    let order: Vec<_> = attempts.iter().filter(|it| it.round == 1).map(|it| it.piece).collect();
    assert_eq!(order, [1, 0]);
}

#[test]
fn the_coordinator_closes_a_job_that_has_no_worker_left() {
    let closing = json!({ "name": "end", "after": ["write"], "delay": 100, "times": [0] });
    let case = Case::new(json!({ "workers": 1 }), json!([round("write", 2, 10), closing]));
    let reclaimed = case.change(json!({ "at": 30, "reclaim": 1 }));
    assert_eq!((reclaimed.elapsed(), reclaimed.bill()), (120.0, 30.0));

    let scaled = case
        .with("cluster.startup", 45)
        .with("cluster.autoscale", json!({ "min": 0, "initial": 1, "idle": 60 }));
    assert_eq!((scaled.elapsed(), scaled.bill()), (120.0, 80.0));

    let failure = json!({ "cause": "driver-memory", "piece": 0, "after": 0 });
    assert_eq!(reclaimed.with("job.rounds[1].failure", failure).outcome(), Outcome::Failed);
}
