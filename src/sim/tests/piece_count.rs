//! Who fixes the piece count.

use serde_json::{Value, json};

use super::Case;
use crate::scenario::FixedBy;

fn of_data(workers: u32, data: Value) -> Case {
    Case::new(json!({ "workers": workers }), json!([{ "name": "first", "data": data }]))
}

#[test]
fn the_stored_files_fix_a_scans_count_whatever_the_cluster() {
    let scan = of_data(2, json!({ "files": { "count": 3, "size": "300m" }, "rate": "1m" }));
    assert_eq!(scan.piece_counts(), [9]);
    assert_eq!(scan.with("cluster.workers", 64).piece_counts(), [9]);
    assert_eq!(scan.change(json!({ "at": 1, "add": 64 })).piece_counts(), [9]);
    assert_eq!(scan.with("job.rounds[0].data.files.splittable", false).piece_counts(), [3]);
}

#[test]
fn an_engine_that_packs_files_lets_the_threads_at_submission_count() {
    let small = of_data(1, json!({ "files": { "count": 100, "size": "1m" }, "rate": "1m" }));
    let packed = small.with("job.piece_count.pack", "4m");
    // A file weighs 5 MiB: 26 fit a split of 128 MiB, and 10 one of 500 ÷ 10.
    let counts = [&small, &packed, &packed.with("cluster.workers", 10)].map(Case::piece_counts);
    assert_eq!(counts, [[100], [4], [10]]);
}

#[test]
fn one_default_is_too_low_for_one_round_and_too_high_for_another() {
    let rounds = json!([
        { "name": "large", "data": { "bytes": "200g", "rate": "1g" }, "memory": { "per_byte": 2 } },
        { "name": "small", "data": { "bytes": "200m", "rate": "1m" } },
    ]);
    let cluster = json!({ "workers": 8, "memory": { "size": "1g", "disk_rate": "1g" } });
    let default = Case::new(cluster, rounds).with("job.piece_cost", 1);
    // 25 waves each: of 1 + 1 s and 2 s of spill, and of 1 + 1 s.
    assert_eq!(
        (default.piece_counts(), default.round_times()),
        (vec![200, 200], vec![100.0, 50.0])
    );
    let overridden = default.with("job.rounds[0].pieces", 400).with("job.rounds[1].pieces", 8);
    assert_eq!(overridden.round_times(), [75.0, 26.0]);
}

#[test]
fn the_engine_merges_small_pieces_but_only_where_the_operation_allows() {
    let revised = of_data(4, json!({ "bytes": "200m", "rate": "1m" }))
        .with("job.piece_count.revise", json!({}));
    assert_eq!(revised.piece_counts(), [4]);
    assert_eq!(revised.with("job.rounds[0].data.allows", "nothing").piece_counts(), [200]);
}

#[test]
fn the_engine_splits_a_hot_piece_of_a_join_but_not_of_an_aggregation() {
    let aggregation = of_data(32, json!({ "bytes": "2000m", "rate": "1m", "skew": 0.5 }))
        .with("job.piece_count", json!({ "default": 10, "revise": {} }));
    let join = aggregation.with("job.rounds[0].data.allows", "split");
    assert_eq!((aggregation.piece_counts(), aggregation.elapsed()), (vec![10], 1100.0));
    assert_eq!((join.piece_counts(), join.elapsed()), (vec![9 + 18], 100.0));
}

#[test]
fn a_hidden_count_follows_only_the_volume_that_was_left() {
    let hidden = of_data(4, json!({ "bytes": "1000m", "rate": "1m", "output_ratio": 0.5 }))
        .with("job.rounds[1]", json!({ "name": "second", "pieces": 3, "data": { "rate": "1m" } }))
        .with("job.piece_count.hidden", "100m");
    assert_eq!(hidden.piece_counts(), [10, 5]);
    assert_eq!(hidden.with("cluster.workers", 64).piece_counts(), [10, 5]);
    assert_eq!(hidden.with("job.scale", 2).piece_counts(), [20, 10]);
}

#[test]
fn a_hidden_count_follows_the_stored_layout_too() {
    let counts = [(16, "256m"), (2, "2g")].map(|(count, size)| {
        let scan = of_data(4, json!({ "files": { "count": count, "size": size }, "rate": "1g" }));
        scan.with("job.piece_count", json!({ "hidden": "1g", "pack": "4m" })).piece_counts()
    });
    assert_eq!(counts, [[16], [4]]);
}

#[test]
fn only_more_pieces_help_a_run_that_its_count_limits() {
    let narrow = Case::even(4, 4, 40);
    let larger = narrow.with("cluster.workers", 8).with("cluster.threads", 2);
    assert_eq!([narrow.elapsed(), larger.elapsed()], [40.0, 40.0]);
    assert_eq!(larger.with("job.rounds[0].recut", 16).elapsed(), 10.0);
}

#[test]
fn elapsed_time_against_piece_count_is_u_shaped() {
    let job = of_data(8, json!({ "bytes": "800m", "rate": "1m", "piece_cost": 1 }));
    let elapsed = [2, 8, 800].map(|pieces| job.with("job.rounds[0].pieces", pieces).elapsed());
    assert_eq!(elapsed, [401.0, 101.0, 200.0]);
}

#[test]
fn each_round_says_who_fixed_its_count() {
    let rounds = json!([
        { "name": "files", "data": { "files": { "size": "1g" }, "rate": "1g" } },
        { "name": "author", "pieces": 3, "data": { "rate": "1g" } },
        { "name": "default", "data": { "rate": "1g", "allows": "nothing" } },
        { "name": "engine", "data": { "rate": "1g" } },
        { "name": "cluster", "per_thread": 2, "data": { "rate": "1g" } },
    ]);
    let run =
        Case::new(json!({ "workers": 4 }), rounds).with("job.piece_count.revise", json!({})).run();
    let fixed_by: Vec<_> = run.rounds.iter().map(|round| round.fixed_by).collect();
    use FixedBy::{Author, Cluster, Default, Engine, Files};
    assert_eq!(fixed_by, [Files, Author, Default, Engine, Cluster]);
}
