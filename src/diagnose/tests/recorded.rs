//! The same tests on real Spark runs, each beside a twin that lacks the fault.

use crate::{
    diagnose::{
        FindingId::{self, *},
        findings,
    },
    fixture::imported,
    units::Bytes,
};

fn ids(name: &str) -> Vec<FindingId> {
    let found = findings(&imported(&format!("recorded/{name}")).run);

    found.iter().map(|finding| finding.id()).collect()
}

#[test]
fn a_hot_key_that_kills_its_executors_is_an_oversized_piece() {
    assert_eq!(ids("hotkey-w2-oom")[0], OversizedPiece);
    let twin = ids("hotkey-w2-2g");
    assert!(!twin.contains(&OversizedPiece) && !twin.contains(&DeadPin), "{twin:?}");
}

#[test]
fn a_loop_that_never_unpersists_has_dead_pins() {
    assert!(ids("cache-leak-w2").contains(&DeadPin));
    let twin = ids("cache-release-w2");
    assert!(!twin.contains(&OversizedPiece) && !twin.contains(&DeadPin), "{twin:?}");
}

#[test]
fn healthy_recorded_runs_have_no_findings() {
    let healthy = [
        "chain-w2",
        "chain-w4",
        "chain-warm-w2",
        "chain-warm-w4",
        "chain-warm-w8",
        "iterative-warm-w4",
    ];
    assert_eq!(healthy.map(ids), [[]; 6]);
}

#[test]
fn a_skewed_stage_has_a_long_piece_that_a_late_grant_cannot_help() {
    assert_eq!(ids("skew-warm-w4"), [LongPiece]);
    assert!(ids("skew-w2-add4-straggler").contains(&IdleGrant));
}

#[test]
fn executors_killed_late_are_a_loss_and_no_reclaim() {
    assert_eq!(ids("chain-w4-take2-late"), [LostWorkers]);
}

#[test]
fn a_heap_far_above_its_peak_is_unused_memory() {
    let mut run = imported("recorded/chain-warm-w4").run;
    let memory = run.memory.as_mut().unwrap();
    (memory.size, memory.ceiling) = (Bytes::mebibytes(14 << 10), Bytes::mebibytes(16 << 10));
    run.peak_heap = Some(Bytes::mebibytes(4 << 10));
    // 6 GiB would do. The other 8 are worth one core, of two cores and 16 GiB.
    let found = findings(&run);
    assert_eq!((found[0].id(), found[0].stake), (UnusedMemory, 0.25));
    run.peak_heap = Some(Bytes::mebibytes(10 << 10));
    assert_eq!(findings(&run), []);
}
