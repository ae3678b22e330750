//! Second attempts at pieces that run long.

use super::*;
use crate::run::Fate;

/// Ten pieces of 10 s on ten workers, of which the first is on a machine ten times as slow.
fn one_slow_machine() -> Case {
    Case::even(10, 10, 10).with("cluster.faults", json!({ "slow_machines": [0], "slowdown": 10 }))
}

fn speculating(case: &Case) -> Case {
    case.with("job.speculation", json!({}))
}

/// Each copy's start and fate.
fn copies(case: &Case) -> Vec<(f64, Fate)> {
    let attempts = case.run().attempts;
    attempts.iter().filter(|it| it.is_copy).map(|it| (it.start.seconds(), it.fate)).collect()
}

#[test]
fn a_copy_saves_a_piece_on_a_slow_machine() {
    assert_eq!(one_slow_machine().elapsed(), 100.0);
    // It starts at three medians and takes 10 s, and the original's 40 s are thrown away.
    let case = speculating(&one_slow_machine());
    assert_eq!(copies(&case), [(30.0, Fate::Useful)]);
    assert_eq!((case.elapsed(), case.lost()), (40.0, [40.0, 0.0, 0.0]));
    assert_eq!(case.with("job.speculation.multiplier", 1.5).elapsed(), 25.0);
}

#[test]
fn a_large_piece_is_copied_at_twice_the_age_and_in_vain() {
    let case = speculating(&Case::even(10, 10, 10).with("job.rounds[0].hot", 100));
    assert_eq!(copies(&case), [(60.0, Fate::Abandoned)]);
    assert_eq!((case.elapsed(), case.lost()), (100.0, [40.0, 0.0, 0.0]));
}

#[test]
fn nothing_is_copied_until_the_quantile_has_finished() {
    let two_slow = speculating(&one_slow_machine()).with("cluster.faults.slow_machines", [0, 1]);
    assert_eq!((two_slow.elapsed(), copies(&two_slow)), (100.0, vec![]));
    assert_eq!(two_slow.with("job.speculation.quantile", 0.75).elapsed(), 40.0);
}

#[test]
fn a_copy_never_runs_on_its_originals_machine() {
    let case = speculating(&Case::even(10, 10, 10).with("job.rounds[0].hot", 100));
    assert_eq!(copies(&case.with("cluster.workers_per_machine", 10)), []);
}

#[test]
fn a_piece_that_loses_one_of_its_attempts_goes_on_with_the_other() {
    let case = speculating(&one_slow_machine());
    let without = |worker: u32| case.change(json!({ "at": 35, "reclaim": 1, "which": [worker] }));
    assert_eq!((without(0).elapsed(), without(0).run().summary.attempts), (40.0, 11));
    // The copy's worker goes, and the original is copied again at once.
    assert_eq!(copies(&without(1)), [(30.0, Fate::Abandoned), (35.0, Fate::Useful)]);
}

#[test]
fn copying_is_a_remedy_for_a_slow_machine_and_none_for_a_large_piece() {
    let helps = |case: Case| {
        let (scenario, run) = (case.0.scenario().unwrap(), case.run());
        let (study, finding) =
            (crate::api::Study::new(&scenario, None), &crate::diagnose::findings(&run)[0]);
        let tried = crate::fixture::remedies(&study, finding).tried;
        tried
            .iter()
            .any(|it| it.helps && it.tried.plan.has(crate::improve::levers::LeverId::Speculation))
    };
    assert!(helps(one_slow_machine()));
    assert!(!helps(Case::even(10, 10, 10).with("job.rounds[0].hot", 100)));
}

/// The job of a real run without speculation, with the slow host's tasks as they would have been
/// on another.
fn as_recorded(run: &Value) -> Case {
    let slowdown = run["slowdown"].as_f64().unwrap();
    let stages = run["stages"].as_array().unwrap().iter().enumerate().map(|(stage, tasks)| {
        let times = tasks.as_array().unwrap().iter().map(|task| {
            task["seconds"].as_f64().unwrap() / if task["host"] == 0 { slowdown } else { 1.0 }
        });
        json!({ "name": stage, "times": times.collect::<Value>(), "records": 1 })
    });
    let faults = json!({ "slowdown": slowdown });
    Case::new(json!({ "workers": 4, "threads": 2, "faults": faults }), stages.collect())
}

#[test]
fn real_spark_is_predicted_within_a_tenth_from_a_run_without_speculation() {
    let text = include_str!("../../../tests/fixtures/speculation.json");
    let runs: Vec<Value> = serde_json::from_str(text).unwrap();
    let early = json!({ "quantile": 0.75, "multiplier": 1.5 });
    assert_eq!(runs.len(), 6);
    for series in runs.chunks(3) {
        for (real, speculation) in series.iter().zip([Value::Null, json!({}), early.clone()]) {
            let case = as_recorded(&series[0]).with("job.speculation", speculation);
            // Spark deals its first tasks in a random order, so the slow host may have any place.
            let placed = [0, 1, 2, 3].map(|slow| case.with("cluster.faults.slow_machines", [slow]));
            let predicted = placed.iter().map(Case::elapsed).sum::<f64>() / 4.0;
            let (name, took) = (&real["name"], real["elapsed_seconds"].as_f64().unwrap());
            let (made, expected) =
                (copies(&placed[0]).len() as u64, real["copies"].as_u64().unwrap());
            println!("| {name} | {took:.1} s | {predicted:.1} s | {expected} | {made} |");
            assert!((predicted / took - 1.0).abs() < 0.1, "{name}: {predicted} against {took}");
            assert!(made.abs_diff(expected) <= 1, "{name}: {made} copies against {expected}");
        }
    }
}
