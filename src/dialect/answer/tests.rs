use serde_json::json;

use crate::{
    fixture::{chain, oversized, reported, scenario, streaming, waves},
    scenario::Scenario,
};

fn answer(scenario: Scenario) -> String {
    reported(&scenario, "answer").as_str().unwrap().into()
}

#[test]
fn the_answer_tells_what_happened_and_not_what_was_asked() {
    assert_eq!(
        answer(chain(json!([{ "at": 5, "reclaim": 1, "which": [77] }]))),
        "The reclaim finds no worker to take, and the job finishes in 1 min."
    );
    let greedy = json!({ "at": 5, "reclaim": 50, "policy": "never" });
    assert!(answer(chain(json!([greedy, greedy]))).starts_with("Refusing to give up 4 workers"));
    assert_eq!(
        answer(chain(json!([{ "at": 70, "add": 4 }]))),
        "The job finishes in 1 min, before the grant at 1 min 10 s."
    );
    let capped = |cap: u32| {
        let job = json!({ "rounds": [{ "name": "scan", "pieces": 12, "time": 10 }] });
        let cluster = json!({ "workers": 4, "pool": { "cap": cap } });
        scenario(cluster, job, json!([{ "at": 0, "add": 4 }]))
    };
    assert_eq!(
        answer(capped(4)),
        "Asked for 4 workers at 0 s, the pool gives none, and the job finishes in 30 s."
    );
    assert!(
        answer(capped(6)).starts_with("Adding 2 workers at 0 s cuts the job from 30 s to 20 s")
    );
}

#[test]
fn the_answer_fits_what_the_scenario_holds() {
    // 50 worker-seconds are redone, and two workers go 35 s sooner than under `never`.
    assert_eq!(
        answer(chain(json!([{ "at": 25, "reclaim": 2 }]))),
        "Taking 2 of 4 workers at 25 s stretches the job from 1 min to 2 min. That destroys 50 \
         worker-seconds of work, and saves whoever is owed the workers 1.2 worker-minutes of waiting."
    );
    // 2 × 40 s, against 4 × 25 s.
    assert_eq!(
        answer(waves(json!([{ "at": 0, "add": 2 }]))),
        "Adding 2 workers at 0 s cuts the job from 40 s to 25 s. The cost goes from 1.3 \
         worker-minutes to 1.7 worker-minutes."
    );
    assert_eq!(
        answer(chain(json!([]))),
        "On 4 workers the job finishes in 1 min; on 8 it finishes in 30 s."
    );
    assert!(answer(oversized()).ends_with("; with 8 workers it fails all the same."));
}

#[test]
fn the_headline_names_the_change_that_did_the_damage() {
    // The reclaim comes as the last wave ends, long after the provider has taken half the workers.
    let changes = json!([{ "at": 119, "reclaim": 1, "policy": "boundary" },
        { "at": 25, "reclaim": 2, "by": "provider" }]);
    let scenario = chain(changes);
    let said = answer(scenario.clone());
    assert!(said.starts_with("Losing 2 workers to the provider stretches the job from 1 min to"));
    assert_eq!(reported(&scenario, "compared_with")["elapsed"], 60.0);
}

#[test]
fn a_change_is_not_blamed_for_what_happens_without_it_too() {
    // One worker and one more have room for just the 1,000 records a second that arrive.
    let mut starved = streaming();
    starved.cluster.workers = 1;
    starved.changes = chain(json!([{ "at": 100, "add": 1 }])).changes;
    assert!(answer(starved).starts_with("On 1 worker the job never catches up;"));
}

#[test]
fn a_job_that_is_gaining_when_the_run_ends_is_not_said_never_to_catch_up() {
    // 60,000 records behind at 120 s and gaining 500 a second, so level at 240 s.
    let mut cut_short = streaming();
    cut_short.job.until = Some(crate::units::Time::from_whole_seconds(150));
    let said = answer(cut_short);
    assert!(said.contains("would catch up at about 4 min, after the run ends"), "{said}");
}
