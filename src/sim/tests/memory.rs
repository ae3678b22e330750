//! One piece runs out of memory.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Case, gibibytes, round};
use crate::run::{Attempt, Departure, Failure, Fate, Outcome, Run};

fn on_eight_gibibytes(workers: u32, rounds: Value) -> Case {
    let memory = json!({ "size": "8g", "margin": 0, "disk_rate": "1g" });
    Case::new(json!({ "workers": workers, "memory": memory }), rounds)
}

/// The last of 200 pieces holds a 9 GiB group.
fn one_large_group(workers: u32) -> Case {
    let memory = json!({ "working_set": "1g", "indivisible": "9g" });
    let group = json!({ "name": "group", "pieces": 200, "time": 9, "bytes": "1g", "records": 1000, "memory": memory });
    on_eight_gibibytes(workers, json!([group]))
}

/// Ten pieces that must each hold all that they read.
fn join(bytes: &str, skew: f64) -> Case {
    let data = json!({ "bytes": bytes, "rate": "1g", "skew": skew, "record_size": "1g" });
    let memory = json!({ "per_byte": 1, "spills": false });
    on_eight_gibibytes(4, json!([{ "name": "join", "pieces": 10, "data": data, "memory": memory }]))
}

fn failures(run: &Run) -> Vec<Attempt> {
    run.attempts.iter().filter(|it| matches!(it.fate, Fate::Failed(_))).copied().collect()
}

#[test]
fn a_workers_memory_is_divided_among_its_threads_and_idle_workers_lend_nothing() {
    let alone = join("50g", 0.0);
    let shared = alone.with("cluster.threads", 2);
    assert_eq!(alone.elapsed(), 15.0);
    assert_eq!(shared.outcome(), Outcome::Failed);
    assert_eq!(shared.with("cluster.workers", 64).outcome(), Outcome::Failed);
}

#[test]
fn an_engine_that_lends_gives_a_lone_piece_its_workers_whole_budget() {
    let lending = join("50g", 0.0).with("cluster.threads", 2).with("cluster.memory.lend", true);
    assert_eq!(lending.with("cluster.workers", 10).elapsed(), 5.0);
}

#[test]
fn what_is_divisible_spills_instead_of_failing() {
    let spilling = join("100g", 0.0).with("job.rounds[0].memory.spills", true);
    // Three waves of 10 s, and 2 GiB written and read back in each.
    assert_eq!((spilling.elapsed(), gibibytes(spilling.run().summary.spill)), (42.0, 20.0));
}

#[test]
fn a_refusal_fails_one_attempt_but_a_kill_takes_all_that_the_worker_ran_and_held() {
    let job = on_eight_gibibytes(2, json!([round("scan", 4, 10), round("join", 4, 10)]))
        .with("cluster.threads", 2);
    let refused = job.with("job.rounds[1].memory.indivisible", "8g");
    assert_eq!(failures(&refused.run())[0].fate, Fate::Failed(Failure::Refused));
    assert_eq!((refused.lost(), refused.run().workers.len()), ([0.0; 3], 2));

    let killed = job.with("job.rounds[1].memory.untracked", json!([0, 0, 0, "16g"])).run();
    assert_eq!(
        (killed.workers[1].departure, killed.workers[1].left.seconds()),
        (Departure::Killed, 15.0)
    );
    let fates = |round, piece| -> Vec<_> {
        let own = killed.attempts.iter().filter(|it| (it.round, it.piece) == (round, piece));
        own.map(|attempt| attempt.fate).collect()
    };
    assert_eq!(fates(1, 3), [Fate::Failed(Failure::Killed); 4]);
    assert_eq!(fates(1, 1)[0], Fate::Abandoned);
    assert_eq!(fates(0, 1)[..2], [Fate::Useful, Fate::Redone]);
}

#[test]
fn a_piece_that_joins_a_doomed_worker_is_abandoned_and_not_blamed() {
    let run = on_eight_gibibytes(1, json!([round("scan", 2, 10)]))
        .with("cluster.threads", 2)
        .with("job.rounds[0].memory.untracked", json!(["16g", 0]))
        .run();
    let blamed: Vec<_> = failures(&run).iter().map(|it| (it.piece, it.end.seconds())).collect();
    assert_eq!(blamed, [(0, 5.0), (0, 10.0), (0, 15.0), (0, 20.0)]);
}

#[test]
fn a_nine_gibibyte_group_fails_four_times_at_the_same_point_at_any_worker_count() {
    for workers in [4, 8, 64] {
        let run = one_large_group(workers).run();
        let failed = failures(&run);
        assert_eq!((run.summary.outcome, run.attempts.len()), (Outcome::Failed, 199 + 4));
        let tries: Vec<_> = failed.iter().map(|it| (it.piece, it.length().seconds())).collect();
        assert_eq!(tries, [(199, 8.0); 4]);
        assert_eq!(failed.iter().map(|it| it.worker).collect::<BTreeSet<_>>().len(), 4);
        let beside_the_last = run.attempts.iter().filter(|it| it.end > failed[3].start);
        assert_eq!(beside_the_last.count(), 1, "the cluster is idle");
    }
}

#[test]
fn twice_the_memory_cures_it_until_the_data_doubles() {
    let larger = one_large_group(4).with("cluster.memory.size", "16g");
    assert_eq!(larger.elapsed(), 450.0);
    assert_eq!(larger.with("job.scale", 2).outcome(), Outcome::Failed);
}

#[test]
fn after_a_bad_machine_or_a_passing_fault_a_retry_elsewhere_succeeds() {
    for faults in [json!({ "bad_machines": [2] }), json!({ "passing": 0.1 })] {
        let run = Case::even(4, 40, 10).with("cluster.faults", faults).run();
        assert_eq!(run.summary.outcome, Outcome::Finished);
        assert!(!failures(&run).is_empty());
        for failed in failures(&run) {
            let success = run.attempts.iter().rfind(|it| it.piece == failed.piece).unwrap();
            assert!(success.fate == Fate::Useful && success.worker != failed.worker);
        }
    }
}

#[test]
fn an_outsized_share_shows_in_records_and_bytes_but_an_indivisible_thing_only_in_memory() {
    let failing_and_ordinary = |case: Case| {
        let run = case.run();
        let figures = |it: Attempt| {
            (it.usage.records, gibibytes(it.usage.bytes), gibibytes(it.usage.peak_memory))
        };
        [failures(&run)[0], run.attempts[0]].map(figures)
    };
    assert_eq!(failing_and_ordinary(join("20g", 0.5)), [(11, 11.0, 8.0), (1, 1.0, 1.0)]);
    assert_eq!(failing_and_ordinary(one_large_group(4)), [(1000, 1.0, 8.0), (1000, 1.0, 1.0)]);
}

#[test]
fn more_pieces_cure_many_keys_but_neither_one_hot_key_nor_one_group() {
    let finer = |case: Case| [case.outcome(), case.with("job.rounds[0].pieces", 40).outcome()];
    assert_eq!(finer(join("100g", 0.0)), [Outcome::Failed, Outcome::Finished]);
    assert_eq!(finer(join("20g", 0.5)), [Outcome::Failed; 2]);
    assert_eq!(one_large_group(4).with("job.rounds[0].recut", 800).outcome(), Outcome::Failed);
}

#[test]
fn fewer_threads_cure_only_what_fits_a_whole_worker() {
    let outcomes = |size: &str| {
        let case = one_large_group(4).with("job.rounds[0].memory.indivisible", size);
        [4, 1].map(|threads| case.with("cluster.threads", threads).outcome())
    };
    assert_eq!(outcomes("5g"), [Outcome::Failed, Outcome::Finished]);
    assert_eq!(outcomes("9g"), [Outcome::Failed; 2]);
}
