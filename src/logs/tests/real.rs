//! What the recorded runs must turn into. Expected values come from the recorder's plan and
//! workloads.

use super::*;
use crate::{
    run::Outcome,
    scenario::{Document, FixedBy, Policy},
};

#[test]
fn undisturbed_runs_simulate_to_within_two_per_cent() {
    for workload in ["chain", "skew", "iterative"] {
        for workers in [2, 4, 8] {
            let import = whole(&recording(&format!("{workload}-w{workers}")));
            assert!(error(elapsed(&import.scenario), import.totals().elapsed.unwrap()) < 2.0);
        }
    }
}

#[test]
fn an_imported_scenario_survives_being_printed_and_read() {
    for name in ["iterative-w4-take2-mid", "chain-dynamic-1to6", "hotkey-w2-oom", "sql-w4-aqe"] {
        let scenario = whole(&recording(name)).scenario;
        let text = Document::of(&scenario).text();
        assert_eq!(Document::from_text(&text).unwrap().scenario().unwrap(), scenario);
    }
}

#[test]
fn stages_become_rounds_that_read_their_parents() {
    let scenario = whole(&recording("chain-w4")).scenario;
    assert_eq!((scenario.cluster.workers, scenario.cluster.threads), (4, 2));
    let shape = |round: &Round| (round.times.as_ref().unwrap().len(), round.reads.clone().unwrap());
    let expected = [(48, vec![]), (40, vec!["stage 0".into()]), (48, vec!["stage 1".into()])];
    assert_eq!(scenario.job.rounds.iter().map(shape).collect::<Vec<_>>(), expected);
    assert!(scenario.changes.is_empty());
}

#[test]
fn lost_executors_become_a_reclaim_at_the_time_that_they_died() {
    let scenario = whole(&recording("chain-w4-take2-late")).scenario;
    let [change] = &scenario.changes[..] else { panic!("one change") };
    assert_eq!((change.reclaim, change.policy()), (Some(2), Policy::Immediate));
    // Killed at 22 s, though the log says so only at 27 s.
    assert!((change.at.seconds() - 22.0).abs() < 0.2);
    assert_eq!(scenario.job.rounds.len(), 3, "repeated attempts add no rounds");
}

#[test]
fn without_its_losses_a_disturbed_run_takes_as_long_as_its_undisturbed_twin() {
    for (name, twin_seconds) in
        [("chain-w4-take2-late", 26.798), ("iterative-w4-take2-mid", 33.255)]
    {
        let mut scenario = whole(&recording(name)).scenario;
        scenario.changes.clear();
        assert!(error(elapsed(&scenario), twin_seconds) < 5.0, "{name}");
    }
}

#[test]
fn dynamic_allocation_becomes_autoscaling_with_no_changes() {
    let scenario = whole(&recording("chain-dynamic-1to6")).scenario;
    assert_eq!((scenario.cluster.initial_workers(), scenario.cluster.workers), (1, 6));
    assert!(scenario.changes.is_empty());
}

#[test]
fn a_shuffle_service_becomes_an_output_server() {
    assert_eq!(whole(&recording("chain-w4-take2-late-ess")).scenario.job.output(), Output::Server);
}

#[test]
fn a_six_second_initialiser_is_a_cold_start_of_its_stage_alone() {
    let rounds = whole(&recording("coldstart-w4")).scenario.job.rounds;
    let seconds: Vec<_> =
        rounds.iter().map(|it| it.cold_start.unwrap_or_default().seconds().round()).collect();
    assert_eq!(seconds, [0.0, 6.0, 0.0]);
}

#[test]
fn a_cached_rdd_hides_the_skipped_stage_behind_it() {
    let job = whole(&recording("iterative-w4")).scenario.job;
    let [pin] = &job.pins[..] else { panic!("one pin") };
    assert_eq!((&*pin.producer, pin.reads.clone().unwrap()), ("stage 1", vec!["stage 0".into()]));
    let readers: Vec<_> = job.rounds.iter().filter(|round| !round.uses.is_empty()).collect();
    assert_eq!(readers.len(), 4);
    assert!(readers.iter().all(|round| round.reads == Some(Vec::new())));
}

#[test]
fn the_cliff_is_found_in_a_log_with_no_more_than_spark_1_3_records() {
    let aged = |name| {
        let mut log = recording(name);
        log.application.version = Some("1.3.1".into());
        log.stages.iter_mut().for_each(|stage| stage.parents = None);
        log.rdds.iter_mut().for_each(|rdd| rdd.parents.clear());
        for metrics in log.tasks.iter_mut().map(|task| &mut task.metrics) {
            (metrics.run_cpu_millis, metrics.deserialize_cpu_millis) = (0, 0);
        }
        whole(&log)
    };
    let (two, four) = (aged("cliff-blocks-w2"), aged("cliff-blocks-w4"));
    assert!(error(elapsed(&with_workers(&four.scenario, 2)), two.totals().elapsed.unwrap()) < 15.0);
    assert!(error(elapsed(&with_workers(&two.scenario, 4)), four.totals().elapsed.unwrap()) < 15.0);
}

#[test]
fn the_hot_key_fails_on_more_executors_and_passes_on_larger_ones() {
    let import = whole(&recording("hotkey-w2-oom"));
    let outcome = |scenario: &Scenario| sim::summarize(scenario).unwrap().outcome;
    assert_eq!(import.run.summary.outcome, Outcome::Failed);
    assert_eq!(outcome(&import.scenario), Outcome::Failed);
    assert_eq!(outcome(&with_workers(&import.scenario, 4)), Outcome::Failed);
    let mut larger = import.scenario;
    larger.cluster.memory.as_mut().unwrap().size = Bytes::mebibytes(2048);
    assert_eq!(outcome(&larger), Outcome::Finished);
}

#[test]
fn each_stage_says_who_fixed_its_count() {
    let fixers = |name| {
        whole(&recording(name)).scenario.job.rounds.iter().map(|it| it.fixed_by).collect::<Vec<_>>()
    };
    assert_eq!(fixers("sql-w4-noaqe")[1], Some(FixedBy::Default));
    assert_eq!(fixers("sql-w4-aqe")[1], Some(FixedBy::Engine));
    assert_eq!(fixers("cliff-w4")[..2], [Some(FixedBy::Files), Some(FixedBy::Pin)]);
}

#[test]
fn one_job_can_be_imported_alone() {
    let log = recording("iterative-w4");
    let import = part(&log, Scope::Job(2)).unwrap();
    assert_eq!(import.totals().task_attempts, 24 + 6);
    assert!(error(elapsed(&import.scenario), import.totals().elapsed.unwrap()) < 10.0);
    let refusal = part(&log, Scope::Query(9)).err().unwrap();
    assert_eq!(refusal.to_string(), "this log has no query 9, nor any other");
}

#[test]
fn the_recorded_run_counts_what_spark_did_again() {
    let run = whole(&recording("chain-w4-take2-late")).run;
    let redone = run.attempts.iter().filter(|attempt| attempt.fate == crate::run::Fate::Redone);
    assert_eq!((run.attempts.len(), redone.count()), (182 + 4 + 5, 182 - 136));
    assert_eq!(run.remaining.last().unwrap().1, 0);
}
