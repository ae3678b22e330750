//! Each setting comes in the form that takes effect, and breaks none of Spark's rules.

use serde_json::json;

use crate::{
    dialect::{Change, Dialect, Terms},
    fixture::{imported, study_of},
    improve::{
        Plan, Pull,
        levers::{
            memory::{Heap, Overhead},
            pieces::Partitions,
            workers::{Scaling, Threads, Workers},
        },
    },
    scenario::{Output, Part, Scenario, Setup},
    trial::Runner,
    units::Bytes,
};

/// On YARN: 24 executors of 4 cores and 16 GiB, the first two given by flags.
const FLAGGED: &str = "advice/count-in-submit-flag";

fn job(name: &str, change: impl FnOnce(&mut Setup)) -> Scenario {
    let mut scenario = imported(name).scenario;
    change(scenario.recorded.as_mut().unwrap().log.setup.as_mut().unwrap());
    scenario
}

/// None where the lever is not offered.
fn terms(before: &Scenario, pull: impl Into<Pull>) -> Option<Terms> {
    let plan = &Plan::default().with(pull);
    let after = &Runner::of(before).edited(&plan.patches(before)?).unwrap();
    Some(Change { dialect: Dialect::of(before), plan, before, after }.terms())
}

#[test]
fn what_a_flag_gave_is_changed_by_that_flag() {
    let job = job(FLAGGED, |_| {});
    assert_eq!(terms(&job, Workers(6)).unwrap().arguments, ["--num-executors 6"]);
    assert_eq!(
        terms(&job, Heap::Times(2)).unwrap().arguments[0],
        "--conf spark.executor.memory=32g"
    );
}

#[test]
fn what_the_code_sets_is_changed_in_the_code() {
    let in_code = |it: &mut Setup| it.submission.in_code = vec!["sql.shuffle.partitions".into()];
    let terms =
        terms(&job("advice/partition-count-in-setting", in_code), Partitions::Count(32)).unwrap();
    assert_eq!(json!(terms.settings), json!({ "spark.sql.shuffle.partitions": "32" }));
    assert_eq!((terms.arguments.len(), terms.steps.len()), (0, 1));
}

#[test]
fn what_the_command_did_not_give_may_be_set_in_the_code() {
    let steps = |key: &'static str| {
        let unexplained = |it: &mut Setup| it.submission.unexplained = vec![key.into()];
        let job = job("advice/partition-count-in-setting", unexplained);
        let terms = terms(&job, Partitions::Count(32)).unwrap();
        (terms.arguments.len(), terms.steps.len())
    };
    assert_eq!(["sql.shuffle.partitions", "executor.memory"].map(steps), [(1, 1), (1, 0)]);
}

#[test]
fn the_overhead_keeps_its_factor_and_its_old_name_and_leaves_out_pythons_memory() {
    let mut job = job(FLAGGED, |setup| {
        (setup.overhead_factor, setup.python) = (Some(0.25), Bytes::mebibytes(2048));
        setup.submission.has_yarn_overhead = true;
    });
    job.cluster.memory.as_mut().unwrap().margin = Some(Bytes::mebibytes(4096 + 2048));
    for pull in [Pull::from(Heap::Times(2)), Overhead::Times(2).into()] {
        assert_eq!(terms(&job, pull).unwrap().settings["spark.yarn.executor.memoryOverhead"], "8g");
    }
}

#[test]
fn no_executor_is_sized_past_its_platforms_limit() {
    let limited = |gibibytes: u64| {
        job(FLAGGED, |it| it.submission.largest_container = Some(Bytes::mebibytes(gibibytes << 10)))
    };
    assert!(terms(&limited(32), Heap::Times(2)).is_none());
    assert!(terms(&limited(40), Heap::Times(2)).is_some());
    assert!(terms(&job(FLAGGED, |it| it.submission.has_pod_cores = true), Threads(2)).is_none());
}

#[test]
fn a_cap_takes_all_that_is_asked_for_at_the_start_down_with_it() {
    // Its first two executors had gone before its first job.
    let settings = terms(&job("advice/first-job-comes-late", |_| {}), Workers(1)).unwrap().settings;
    assert_eq!(settings["spark.dynamicAllocation.maxExecutors"], "1");
    for key in [
        "executor.instances",
        "dynamicAllocation.initialExecutors",
        "dynamicAllocation.minExecutors",
    ] {
        assert!(["0", "1"].contains(&settings[&format!("spark.{key}")].as_str().unwrap()), "{key}");
    }
}

#[test]
fn dynamic_allocation_is_not_offered_where_spark_may_refuse_it() {
    let (plain, mut remote) = (job(FLAGGED, |_| {}), job(FLAGGED, |_| {}));
    remote.job.output = Some(Output::Durable);
    let barrier =
        Runner::of(&plain).edited(&[("job.rounds[0].together".into(), true.into())]).unwrap();
    let is_offered = [plain, remote, barrier].map(|job| terms(&job, Scaling::USUAL).is_some());
    assert_eq!(is_offered, [true, false, false]);
}

#[test]
fn more_executors_are_not_advised_to_a_job_that_was_denied_them_or_to_one_query() {
    let most_advised = |change: fn(&mut Setup)| {
        let scenario = job("recorded/chain-warm-w2", change);
        let import = crate::logs::import::Import { scenario, ..imported("recorded/chain-warm-w2") };
        let mut search = study_of(import).search().unwrap();
        search.complete(&|_| {});
        let options = search.decide(None).options;
        options.iter().map(|it| it.1.plan.all_threads(search.runner.scenario())).max().unwrap()
    };
    assert!(most_advised(|_| {}) > 4);
    assert_eq!(most_advised(|it| it.was_denied = true), 4);
    assert_eq!(most_advised(|it| it.part = Some(Part::Query(0))), 4);
}
