//! Real PySpark jobs, each with one ailment or none, and each run again with its cure.

use serde_json::{Value, json};

use crate::{
    diagnose::findings,
    fixture::{imported, remedies, study_of},
    improve::levers::Reach,
};

fn jobs() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../tests/fixtures/ailments/runs.json")).unwrap()
}

fn study(name: &str) -> crate::api::Study {
    study_of(imported(&format!("ailments/{name}")))
}

#[test]
fn the_first_finding_is_the_ailment_and_its_cure_does_as_foretold() {
    let (mut ailing, mut named, mut foretold, mut in_range) = (0, 0, 0, 0);
    for job in jobs().iter().filter(|job| !job["expected"].is_null()) {
        let (name, before) =
            (job["name"].as_str().unwrap(), job["elapsed_seconds"].as_f64().unwrap());
        let (study, after) = (study(name), job["cured"]["elapsed_seconds"].as_f64().unwrap());
        let found = findings(study.described().unwrap());
        let place = found
            .iter()
            .position(|it| json!({ "id": it.id(), "cause": it.cause }) == job["expected"]);
        let remedies = place.map(|place| remedies(&study, &found[place]));
        let cure = remedies
            .as_ref()
            .and_then(|all| all.best().filter(|it| it.tried.plan.reach() == Reach::Code));
        let range = cure.and_then(|it| Some((it.tried.time(), it.tried.likely.as_ref()?)));
        let range = range.map(|(time, likely)| [time, likely.low, likely.high.unwrap()]);
        println!(
            "{name:22} finding {place:?}, {before:.1} s, cured {after:.1} s, foretold {range:.1?}"
        );

        assert!(after < before, "{name} is slower with its cure");
        ailing += 1;
        named += u32::from(place == Some(0));
        foretold += u32::from(range.is_some());
        in_range += u32::from(range.is_some_and(|[_, low, high]| (low..=high).contains(&after)));
    }
    println!("{named} of {ailing} named first, {in_range} of {foretold} in range");
    assert_eq!(named, ailing);
    assert!(2 * foretold >= ailing && 5 * in_range >= 4 * foretold);
}

#[test]
fn a_healthy_job_is_not_told_to_change_its_code() {
    let healthy: Vec<_> = jobs().into_iter().filter(|job| job["expected"].is_null()).collect();
    assert!(!healthy.is_empty());
    for name in healthy.iter().map(|job| job["name"].as_str().unwrap()) {
        let mut search = study(name).search().unwrap();
        search.complete(&|_| {});
        let proposals = search.cures.iter().flat_map(|(_, proposals)| proposals);
        let plans: Vec<_> =
            proposals.map(|it| &it.plan).filter(|it| it.reach() == Reach::Code).collect();
        assert!(plans.is_empty(), "{name}: {plans:?}");
    }
}

#[test]
fn a_python_function_in_tiny_tasks_is_put_down_to_their_number() {
    // With 8 partitions in place of 1,000, and the same function, it really took 13 s and not 52.
    let study = study_of(imported("variations/udf-1000"));
    assert_eq!(json!(findings(study.described().unwrap())[0].id()), "too-many-pieces");
}

#[test]
fn so_they_are_in_a_job_of_rdds() {
    let study = study_of(imported("variations/rdd-500"));
    assert_eq!(json!(findings(study.described().unwrap())[0].id()), "too-many-pieces");
}
