use serde_json::json;

use crate::{
    api::Study,
    diagnose::{FindingId, findings},
    fixture::{chain, imported, oversized, remedies, scenario, streaming, study_of},
    improve::{
        Pull, Remedies, Remedy,
        levers::{LeverId, LeverId::*, pins},
    },
    scenario::{Document, Policy, Scenario},
    sim,
    trial::Status,
    units::Time,
};

fn for_first_finding(scenario: &Scenario) -> Remedies {
    let study = Study::new(scenario, None);
    remedies(&study, &findings(study.described().unwrap())[0])
}

fn lever(remedy: &Remedy) -> LeverId {
    remedy.tried.plan.pulls()[0].lever()
}

#[track_caller]
fn by(remedies: &Remedies, wanted: LeverId) -> &Remedy {
    remedies.tried.iter().find(|remedy| lever(remedy) == wanted).unwrap()
}

#[track_caller]
fn under(remedies: &Remedies, policy: Policy) -> &Remedy {
    let is_it = |it: &&Remedy| matches!(it.tried.plan.pulls(), [Pull::Reclaiming(it)] if it.policy == policy);
    remedies.tried.iter().find(is_it).unwrap()
}

#[test]
fn only_more_memory_cures_an_indivisible_thing_and_only_until_the_data_grows() {
    let Remedies { now, tried, .. } = for_first_finding(&oversized());
    let verdicts: Vec<_> = tried.iter().map(|it| (lever(it), it.helps)).collect();
    assert_eq!(verdicts, [(Heap, true), (Recut, false), (Workers, false)]);
    assert_eq!(tried[0].tried.patches, [("cluster.memory.size".into(), json!("16GiB"))]);
    assert_eq!((now.measure.elapsed, tried[0].tried.measure.elapsed), (None, Some(20.0)));
    let growth = tried[0].fails_again_at.unwrap();
    assert!((16.0 / 9.0..16.0 / 9.0 * 1.02).contains(&growth), "{growth}");
    assert_eq!(tried[2].tried.measure.status, Status::Failed);
}

#[test]
fn smaller_pieces_rank_above_more_memory_where_they_cure_the_failure_too() {
    let memory = json!({ "per_byte": 1, "spills": false });
    let data = json!({ "bytes": "40g", "rate": "1g" });
    let round = json!({ "name": "join", "pieces": 8, "data": data, "memory": memory });
    let cluster = json!({ "workers": 2, "threads": 2, "memory": { "size": "8g" } });
    let remedies = for_first_finding(&scenario(cluster, json!({ "rounds": [round] }), json!([])));
    let order: Vec<_> =
        remedies.tried.iter().map(|it| (lever(it), it.tried.measure.elapsed)).collect();
    assert_eq!(
        order,
        [(Recut, Some(10.0)), (Heap, Some(10.0)), (Threads, Some(20.0)), (Workers, None)]
    );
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
    let remedies = for_first_finding(&leaking);
    let best = &remedies.best().unwrap().tried;
    assert_eq!(best.patches, [("job.pins[0].release".into(), json!("last-reader"))]);
    // The last three turns spill 1, 2 and 3 GiB, each written and read back.
    assert_eq!((remedies.now.measure.elapsed, best.measure.elapsed), (Some(62.0), Some(50.0)));
}

#[test]
fn dropping_an_idle_grant_saves_its_bill_and_no_time() {
    let remedies = for_first_finding(&chain(json!([{ "at": 55, "add": 4 }])));
    let dropped = remedies.tried.iter().find(|it| it.tried.patches[0].1.is_null()).unwrap();
    assert!(dropped.helps);
    assert_eq!((dropped.tried.time(), dropped.tried.cost), (60.0, 240.0 / 3600.0));
}

#[test]
fn a_gentler_policy_is_shown_with_the_wait_that_it_costs() {
    let remedies = for_first_finding(&chain(json!([{ "at": 25, "reclaim": 2 }])));
    let never = under(&remedies, Policy::Never).tried.measure;
    assert_eq!((never.elapsed, never.owed_wait), (Some(60.0), Some(35.0)));
    assert_eq!(by(&remedies, OutputKeeper).tried.time(), 100.0);
}

#[test]
fn replacing_a_bad_machine_ends_its_faults() {
    let mut faulty = Document::of(&chain(json!([])));
    faulty.assign("cluster.faults.bad_machines=[1]").unwrap();
    assert_eq!(by(&for_first_finding(&faulty.scenario().unwrap()), Exclusion).tried.time(), 60.0);
}

#[test]
fn applying_a_remedys_patches_gives_the_run_that_it_promised() {
    let narrow = json!({ "rounds": [{ "name": "scan", "pieces": 2, "time": 40 }] });
    let narrow = scenario(json!({ "workers": 8 }), narrow, json!([]));
    let tried = for_first_finding(&narrow).tried;
    let changed =
        Document::of(&narrow).patched(&tried[0].tried.patches).unwrap().scenario().unwrap();
    assert_eq!([tried[0].tried.time(), sim::summarize(&changed).unwrap().end.seconds()], [10.0; 2]);
    let doubled = tried.iter().find(|it| it.tried.plan.workers(&narrow) == 16);
    assert!(!doubled.unwrap().helps);
}

#[test]
fn a_continuous_job_loses_its_replay_to_a_reclaim_and_a_warning_saves_it() {
    let mut late = streaming();
    (late.job.recovery_interval, late.changes[0].at) = (Some(Time(600_000_000)), Time(590_000_000));
    // 590,000 records are read again at 500 a second, of 4 × 590 s and 3 × 3,010 s paid for.
    let found = findings(&sim::simulate(&late).unwrap());
    assert!((found[0].stake - 1180.0 / 11_390.0).abs() < 1e-9);
    // The restart ends at 610 s, and three workers gain 500 records a second on the input.
    let remedies = for_first_finding(&late);
    assert_eq!(remedies.now.time(), 610.0 + 610_000.0 / 500.0);
    assert_eq!(under(&remedies, Policy::Warn).tried.time(), 610.0 + 20_000.0 / 500.0);
    assert_eq!(by(&remedies, RecoveryInterval).tried.time(), 610.0 + 160_000.0 / 500.0);
}

#[test]
fn releasing_a_real_loops_caches_has_a_range_that_holds_the_real_result() {
    let leak = study_of(imported("recorded/cache-leak-w2"));
    let found = findings(leak.described().unwrap());
    let remedies = remedies(&leak, found.iter().find(|it| it.id() == FindingId::DeadPin).unwrap());
    let mut tried = remedies.tried.iter().map(|remedy| &remedy.tried);
    let released = tried.find(|it| it.plan.pulls() == [pins::Pins::Release.into()]).unwrap();
    let likely = released.likely.as_ref().unwrap();
    let real = imported("recorded/cache-release-w2").run.summary.end.seconds();
    assert!((likely.low..likely.high.unwrap()).contains(&real), "{likely:?} misses {real}");
}
