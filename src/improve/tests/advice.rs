use serde_json::{Value, json};

use crate::{
    api::Study,
    fixture::{chain, imported, oversized, scenario},
    improve::Search,
    logs::import::Import,
    report::{Advice, Stages},
    scenario::{Document, Manager, Patch, Scenario},
    sim,
    trial::Likely,
    units::Bytes,
};

fn advice_for(scenario: &Scenario, run: &crate::run::Run, deadline: Option<f64>) -> Value {
    let mut search = Search::new(scenario, &sim::simulate(scenario).unwrap(), run);
    search.complete(&|_| {});
    json!(Advice::of(&search, run, deadline, Stages::of(scenario, run, None).unwrap()).unwrap())
}

fn advice(scenario: &Scenario, deadline: Option<f64>) -> Value {
    advice_for(scenario, &sim::simulate(scenario).unwrap(), deadline)
}

fn of_log(Import { scenario, run, .. }: &Import) -> Value {
    advice_for(scenario, run, None)
}

fn options(advice: &Value) -> &[Value] {
    advice["options"].as_array().unwrap()
}

fn applied(scenario: &Scenario, option: &Value) -> Scenario {
    let patches: Vec<Patch> = serde_json::from_value(option["patches"].clone()).unwrap();
    Document::of(scenario).patched(&patches).unwrap().scenario().unwrap()
}

fn one_round(workers: u32, round: Value) -> Scenario {
    scenario(json!({ "workers": workers }), json!({ "rounds": [round] }), json!([]))
}

#[test]
fn a_job_of_one_full_wave_is_left_as_it_is() {
    let advice = advice(&one_round(8, json!({ "name": "scan", "pieces": 8, "time": 10 })), None);
    let [only] = options(&advice) else { panic!("{advice}") };
    assert_eq!((&only["label"], &only["settings"]), (&json!("Leave it as it is"), &json!({})));
    assert_eq!(only["elapsed"], advice["now"]["elapsed"]);
}

#[test]
fn a_change_of_code_competes_with_giving_up_workers() {
    // Either way 252 s of work are paid for: in 36 s on 7 workers, or in 12.6 s on all 20.
    let advice = advice(&one_round(20, json!({ "name": "scan", "pieces": 7, "time": 36 })), None);
    let first = &options(&advice)[0];
    assert_eq!(first["patches"], json!([["job.rounds[0].recut", 20]]));
    assert_eq!((&first["elapsed"], &first["cost"]), (&json!(12.6), &json!(0.07)));
    assert_eq!(advice["now"]["cost"], 0.2);
}

#[test]
fn workers_beyond_the_pieces_are_given_up_at_no_cost_in_time() {
    // Pieces of under half a second are not worth cutting.
    let advice = advice(&one_round(20, json!({ "name": "scan", "pieces": 7, "time": 0.4 })), None);
    let first = &options(&advice)[0];
    assert_eq!(first["settings"], json!({ "spark.executor.instances": "7" }));
    assert_eq!(first["elapsed"], 0.4);
}

#[test]
fn a_deadline_gets_the_cheapest_that_meets_it_or_a_plain_no() {
    // Three rounds of eight 10 s pieces: 30 s on eight workers, and never less.
    let met = advice(&chain(json!([])), Some(45.0));
    assert_eq!(options(&met)[0]["settings"], json!({ "spark.executor.instances": "8" }));
    let missed = advice(&chain(json!([])), Some(20.0));
    assert_eq!(options(&missed)[0]["goal"], "fastest");
    assert_eq!(options(&missed)[0]["elapsed"], 30.0);
}

#[test]
fn a_long_pause_is_met_with_dynamic_allocation() {
    let rounds = json!([
        { "name": "load", "pieces": 8, "time": 100 },
        { "name": "query", "after": ["load"], "delay": "1h", "pieces": 8, "time": 4000 },
    ]);
    let job = json!({ "rounds": rounds, "output": "server" });
    let advice = advice(&scenario(json!({ "workers": 8 }), job, json!([])), None);
    assert_eq!(options(&advice)[0]["settings"]["spark.dynamicAllocation.enabled"], "true");
}

#[test]
fn a_job_that_fails_for_memory_is_given_the_least_that_saves_it() {
    let advice = advice(&oversized(), None);
    assert_eq!(options(&advice)[0]["settings"], json!({ "spark.executor.memory": "16g" }));
    assert_eq!(
        (&advice["now"]["elapsed"], &options(&advice)[0]["elapsed"]),
        (&json!(null), &json!(20.0))
    );
}

#[test]
fn a_recorded_failure_is_given_the_heap_with_which_the_real_job_finished() {
    let advice = of_log(&imported("recorded/hotkey-w2-oom"));
    assert_eq!(options(&advice)[0]["settings"], json!({ "spark.executor.memory": "2g" }));
    // That run took 10.7 s.
    assert!(options(&advice)[0]["likely"]["low"].as_f64().unwrap() < 10.7);
}

#[test]
fn every_options_patches_give_its_figures() {
    for name in ["recorded/skew-w8", "recorded/sql-w4-noaqe", "recorded/chain-dynamic-1to6"] {
        let import = imported(name);
        for option in options(&of_log(&import)) {
            let changed = applied(&import.scenario, option);
            let summary = sim::summarize(&changed).unwrap();
            let likely = Likely::of(&changed, changed.cluster.workers, summary.end.seconds());
            assert_eq!(option["elapsed"], summary.end.seconds(), "{name}");
            assert_eq!(option["worker_seconds"], summary.worker_seconds(), "{name}");
            assert_eq!(
                option["likely"],
                json!(likely.map(|it| crate::dialect::Dialect::of(&changed).range(&it))),
                "{name}"
            );
        }
    }
}

#[test]
fn no_heap_is_below_the_recorded_peak_and_none_is_lowered_without_one() {
    let Import { mut scenario, run, .. } = imported("recorded/hotkey-w2-2g");
    for (peak, least) in [(None, 2048), (Some(1900), 2048), (Some(900), 1350)] {
        let log = &mut scenario.recorded.as_mut().unwrap().log;
        log.peak_heap = peak.map(Bytes::mebibytes);
        for option in options(&advice_for(&scenario, &run, None)) {
            let heap = applied(&scenario, option).cluster.memory.unwrap().size;
            assert!(heap >= Bytes::mebibytes(least), "{peak:?}: {option}");
        }
    }
}

#[test]
fn each_manager_is_told_its_size_in_its_own_terms() {
    let mut import = imported("recorded/skew-w8");
    let mut under = |manager| {
        let log = &mut import.scenario.recorded.as_mut().unwrap().log;
        log.setup.as_mut().unwrap().manager = manager;
        options(&of_log(&import))[0].clone()
    };
    assert!(under(Manager::Standalone)["settings"]["spark.cores.max"].is_string());
    assert!(under(Manager::Yarn)["settings"]["spark.cores.max"].is_null());
    assert_ne!(under(Manager::Databricks)["steps"], json!([]));
    assert_eq!(under(Manager::Local)["goal"], "leave");
}

#[test]
fn a_search_that_is_told_all_measures_at_once_ends_where_the_first_did() {
    let study = Study::new(&imported("recorded/skew-w8").scenario, None);
    let [mut first, mut second] = [(); 2].map(|()| study.search().unwrap());
    first.complete(&|_| {});
    second.catch_up(&first.tried.iter().map(|tried| tried.measure).collect::<Vec<_>>());
    assert_eq!(second.asked().count(), 0);
    first.catch_up(&[]);
    assert_eq!(first.asked().count(), 1, "it begins again");
    first.complete(&|_| {});
    assert_eq!(
        json!(study.advice(&second, None).unwrap()),
        json!(study.advice(&first, None).unwrap())
    );
}

#[test]
fn the_oversized_job_really_ran_as_advised_in_the_time_foretold() {
    let [bad, good] = ["", "-advised"].map(|it| imported(&format!("advised/oversized{it}")));
    let (taken, real) = (&good.scenario.cluster, good.run.summary.end.seconds());
    let mut changed = bad.scenario.clone();
    changed.cluster.workers = taken.workers;
    changed.cluster.memory.as_mut().unwrap().size = taken.memory.as_ref().unwrap().size;
    let elapsed = sim::summarize(&changed).unwrap().end.seconds();
    let likely = Likely::of(&changed, taken.workers, elapsed).unwrap();
    assert!((likely.low..likely.high.unwrap()).contains(&real), "{real} {likely:?}");
}
