use serde_json::json;

use super::{Remedy, remedies};
use crate::{
    diagnose::findings,
    fixture::{chain, imported, oversized, scenario, streaming},
    run::Outcome,
    scenario::{Document, Scenario},
    sim,
    units::Time,
};

fn for_first_finding(scenario: &Scenario) -> Vec<Remedy> {
    let run = sim::simulate(scenario).unwrap();
    remedies(scenario, &run, &findings(&run)[0])
}

#[track_caller]
fn named<'a>(remedies: &'a [Remedy], start: &str) -> &'a Remedy {
    remedies.iter().find(|remedy| remedy.label.starts_with(start)).unwrap()
}

#[test]
fn only_more_memory_cures_an_indivisible_thing_and_only_until_the_data_grows() {
    let tried = for_first_finding(&oversized());
    let verdicts: Vec<_> = tried.iter().map(|it| (it.label.as_str(), it.helps)).collect();
    let expected = [
        ("More memory (16 GiB a worker)", true),
        ("4 times the pieces", false),
        ("Twice the workers (8)", false),
    ];
    assert_eq!(verdicts, expected);
    assert_eq!((tried[0].before.elapsed, tried[0].after.elapsed), (None, Some(20.0)));
    assert_eq!(tried[0].after.memory_gib_hours, Some(16.0 * 80.0 / 3600.0));
    let growth = tried[0].fails_again_at.unwrap();
    assert!((16.0 / 9.0..16.0 / 9.0 * 1.02).contains(&growth), "{growth}");
    assert_eq!(tried[2].after.outcome, Outcome::Failed);
    assert_eq!(tried[2].note, "The job still fails.");
}

#[test]
fn smaller_pieces_rank_above_more_memory_where_they_cure_the_failure_too() {
    let memory = json!({ "per_byte": 1, "spills": false });
    let data = json!({ "bytes": "40g", "rate": "1g" });
    let round = json!({ "name": "join", "pieces": 8, "data": data, "memory": memory });
    let cluster = json!({ "workers": 2, "threads": 2, "memory": { "size": "8g" } });
    let tried = for_first_finding(&scenario(cluster, json!({ "rounds": [round] }), json!([])));
    let order: Vec<_> = tried.iter().map(|it| (&it.label[..7], it.after.elapsed)).collect();
    let expected = [
        ("4 times", Some(10.0)),
        ("More me", Some(10.0)),
        ("Fewer t", Some(20.0)),
        ("Twice t", None),
    ];
    assert_eq!(order, expected);
}

#[test]
fn releasing_dead_pins_ends_the_spill() {
    let step = json!({
        "name": "step", "repeat": 5, "uses": ["state"], "pieces": 1, "time": 10,
        "memory": { "working_set": "7g" },
    });
    let pin = json!({ "name": "state", "producer": "step", "size": "1g" });
    let cluster = json!({ "workers": 1, "memory": { "size": "8g", "disk_rate": "1g" } });
    let leaking = scenario(cluster, json!({ "rounds": [step], "pins": [pin] }), json!([]));
    let best = for_first_finding(&leaking).remove(0);
    assert_eq!(best.patches, [("job.pins[0].release".into(), json!("last-reader"))]);
    // The last three turns spill 1, 2 and 3 GiB, each written and read back.
    assert_eq!((best.before.elapsed, best.after.elapsed), (Some(62.0), Some(50.0)));
}

#[test]
fn dropping_an_idle_grant_saves_its_bill_and_no_time() {
    let tried = for_first_finding(&chain(json!([{ "at": 55, "add": 4 }])));
    let dropped = named(&tried, "Drop the grant");
    assert!(dropped.helps);
    assert_eq!(dropped.note, "The job finishes in 1 min: the same time and 7.7% less worker time.");
}

#[test]
fn a_gentler_policy_is_shown_with_the_wait_that_it_costs() {
    let tried = for_first_finding(&chain(json!([{ "at": 25, "reclaim": 2 }])));
    let never = named(&tried, "Never");
    assert_eq!((never.after.elapsed, never.after.owed_wait), (Some(60.0), Some(35.0)));
    assert!(never.note.ends_with("Getting the workers back takes 35 s."), "{}", never.note);
    assert_eq!(named(&tried, "Serve output").after.elapsed, Some(100.0));
}

#[test]
fn replacing_a_bad_machine_ends_its_faults() {
    let mut faulty = Document::of(&chain(json!([])));
    faulty.assign("cluster.faults.bad_machines=[1]").unwrap();
    let tried = for_first_finding(&faulty.scenario().unwrap());
    assert_eq!(named(&tried, "Replace 1 machine").after.elapsed, Some(60.0));
}

#[test]
fn applying_a_remedys_patches_gives_the_run_that_it_promised() {
    let narrow = json!({ "rounds": [{ "name": "scan", "pieces": 2, "time": 40 }] });
    let narrow = scenario(json!({ "workers": 8 }), narrow, json!([]));
    let tried = for_first_finding(&narrow);
    let changed = Document::of(&narrow).patched(&tried[0].patches).unwrap().scenario().unwrap();
    assert_eq!(tried[0].after.elapsed, Some(10.0));
    assert_eq!(sim::summarize(&changed).unwrap().end.seconds(), 10.0);
    assert!(!named(&tried, "Twice the workers").helps);
}

#[test]
fn a_continuous_job_loses_its_replay_to_a_reclaim_and_a_warning_saves_it() {
    let mut late = streaming();
    (late.job.recovery_interval, late.changes[0].at) = (Some(Time(600_000_000)), Time(590_000_000));
    // 590,000 records are read again at 500 a second, of 4 × 590 s and 3 × 3,010 s paid for.
    let found = findings(&sim::simulate(&late).unwrap());
    assert!((found[0].stake - 1180.0 / 11_390.0).abs() < 1e-9);
    // The restart ends at 610 s, and three workers gain 500 records a second on the input.
    let tried = for_first_finding(&late);
    assert_eq!(tried[0].before.elapsed, Some(610.0 + 610_000.0 / 500.0));
    assert_eq!(named(&tried, "Warn").after.elapsed, Some(610.0 + 20_000.0 / 500.0));
    assert_eq!(named(&tried, "Recovery points").after.elapsed, Some(610.0 + 160_000.0 / 500.0));
}

#[test]
fn a_remedy_for_a_log_names_its_code_and_a_range_that_holds_the_real_result() {
    let [leak, release] =
        ["leak", "release"].map(|it| imported(&format!("recorded/cache-{it}-w2")));
    let found = findings(&leak.run);
    let dead = found.iter().find(|finding| finding.subject.pin.is_some()).unwrap();
    let tried = remedies(&leak.scenario, &leak.run, dead);
    let released = named(&tried, "Release each");
    assert!(released.in_spark.steps[0].starts_with("Call unpersist() on"));
    let (likely, real) = (released.likely.as_ref().unwrap(), release.run.summary.end.seconds());
    assert!((likely.low..likely.high.unwrap()).contains(&real), "{likely:?} misses {real}");
    let larger = named(&tried, "More memory");
    assert!(larger.in_spark.settings.contains_key("spark.executor.memory"));
}

#[test]
fn no_remedy_helps_by_changing_nothing() {
    for name in ["skew-w8", "sql-w4-noaqe", "cache-leak-w2", "chain-w4-take2-late", "iterative-w8"]
    {
        let import = imported(&format!("recorded/{name}"));
        for finding in findings(&import.run) {
            for remedy in remedies(&import.scenario, &import.run, &finding) {
                assert!(!remedy.helps || remedy.note.contains(" less "), "{name}: {}", remedy.note);
                assert_ne!(remedy.in_spark, Default::default(), "{name}: {}", remedy.label);
            }
        }
    }
}
