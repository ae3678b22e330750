//! Findings in recordings small enough to work out by hand.

use super::{built::*, *};
use crate::{
    diagnose::Cause,
    logs::recording::{self, Task},
    scenario::{FileFormat, OperatorKind, PlanOperator},
    units::Bytes,
};

fn causes(log: &Recording) -> Vec<Option<Cause>> {
    crate::diagnose::findings(&whole(log).run).into_iter().map(|it| it.cause).collect()
}

fn scan_of_columns(files: u64, bytes: Bytes) -> recording::Operator {
    let (kind, format) = (OperatorKind::Scan, Some(FileFormat::Columnar));
    let shared =
        PlanOperator { kind, files: Some(files), bytes: Some(bytes), ..Default::default() };
    let table = recording::Table { name: "orders".into(), format, ..Default::default() };
    recording::Operator { table: Some(table.into()), ..shared.into() }
}

/// One job that scans files, whose tasks read so many rows of 100 bytes each.
fn scanning(tasks: &[(u32, u64, u64)], rows: impl Fn(u32) -> u32) -> Recording {
    let mut log = cluster(&vec![-1; tasks.len()]);
    add_job(&mut log, 0, tasks);
    log.rdds[0].name = "FileScanRDD".into();
    log.stages[0].operators.push(scan_of_columns(2, Bytes::mebibytes(2000)));
    for Task { index, metrics, .. } in &mut log.tasks {
        (metrics.input_records, metrics.input_bytes) =
            (rows(*index), 100 * u64::from(rows(*index)));
    }
    log
}

#[test]
fn splits_that_hold_no_rows_are_put_down_to_the_files_and_not_to_a_hot_key() {
    let tasks = Vec::from_iter((0..8).map(|it| (it, 0, if it < 2 { 40 } else { 1 })));
    let log = scanning(&tasks, |task| if task < 2 { 1_000_000 } else { 0 });
    assert_eq!(causes(&log), [Some(Cause::Unsplittable)]);
    let study = crate::fixture::study_of(whole(&log));
    let found = crate::diagnose::findings(study.described().unwrap());
    // 86 s of work in all, on eight slots.
    let cured = crate::fixture::remedies(&study, &found[0]).best().unwrap().tried.time();
    assert!((10.0..13.0).contains(&cured), "{cured}");
}

#[test]
fn a_scans_one_large_task_is_cured_in_its_files() {
    let tasks = Vec::from_iter((0..8).map(|it| (it, 0, if it < 1 { 40 } else { 4 })));
    let log = scanning(&tasks, |task| if task < 1 { 1_000_000 } else { 100_000 });
    assert_eq!(causes(&log)[0], Some(Cause::Bytes));
    let study = crate::fixture::study_of(whole(&log));
    let found = crate::diagnose::findings(study.described().unwrap());
    let remedies = crate::fixture::remedies(&study, &found[0]);
    let remedies = format!("{:?}", Vec::from_iter(remedies.unshown.iter().map(|it| &it.plan)));
    assert!(remedies.contains("EvenInput") && !remedies.contains("SpreadKey"));
}

#[test]
fn a_size_that_no_scenario_can_state_is_left_out() {
    let mut log = scanning(&[(0, 0, 5)], |_| 9);
    log.stages[0].operators[0].shared.bytes = Some(Bytes(1 << 60));
    let scenario = whole(&log).scenario;
    assert!(crate::Scenario::from_bytes(&serde_json::to_vec(&scenario).unwrap()).is_ok());
}

#[test]
fn pauses_at_a_prompt_and_very_long_ones_are_not_the_drivers_work() {
    let after = |pause: u64, call_site: &str| {
        let mut log = cluster(&[0]);
        add_job(&mut log, 0, &[(0, 0, 1)]);
        add_job(&mut log, pause, &[(0, pause, pause + 1)]);
        for stage in &mut log.stages {
            (stage.name, stage.operators) = (call_site.into(), vec![Default::default()]);
        }
        causes(&log)
    };
    assert_eq!(after(30, "count at job.py:4"), [Some(Cause::Coordinator)]);
    assert_eq!(after(5, "count at job.py:4"), []);
    assert_eq!(after(30, "count at <console>:24"), [Some(Cause::Waiting)]);
    assert_eq!(after(400, "count at job.py:4"), [Some(Cause::Waiting)]);
}

#[test]
fn training_that_ends_in_step_needs_all_of_its_tasks_at_once() {
    let is_together = |call_site: &str, second_end: u64| {
        let mut log = cluster(&[-1, -1]);
        add_job(&mut log, 0, &[(0, 0, 100), (1, 0, second_end)]);
        log.stages[0].name = call_site.into();
        whole(&log).scenario.job.rounds[0].together.is_some()
    };
    assert!(is_together("foreachPartition at XGBoost.scala:612", 100));
    assert!(!is_together("foreachPartition at XGBoost.scala:612", 80));
    assert!(!is_together("foreachPartition at Job.scala:612", 100));
}

#[test]
fn a_job_of_a_second_has_no_waste_worth_telling() {
    let causes_over = |millis: u64| {
        let mut log = cluster(&[-1, -1, -1, -1]);
        add_job(&mut log, 0, &[(0, 0, 1)]);
        log.stages[0].operators.push(Default::default());
        (log.tasks[0].finished, log.jobs[0].ended) = (START + millis, Some(START + millis));
        causes(&log).len()
    };
    assert_eq!([causes_over(900), causes_over(9000)], [0, 1]);
}

#[test]
fn one_query_that_scans_the_same_columns_again_and_again_is_told_so() {
    let is_told = |queries: [u64; 3]| {
        let mut log = cluster(&[-1, -1]);
        log.settings.offer("spark.executor.memory", "1g");
        log.executors.iter_mut().for_each(|it| it.maximum_memory = Some(400 << 20));
        for (job, query) in (0..).zip(queries) {
            add_job(&mut log, 30 * job, &[0, 1].map(|it| (it, 30 * job, 30 * job + 30)));
            let mut scan = scan_of_columns(80, Bytes::mebibytes(10_000));
            std::sync::Arc::make_mut(scan.table.as_mut().unwrap()).selection = Some(7);
            log.stages[job as usize].operators.push(scan);
            log.rdds[job as usize].name = "FileScanRDD".into();
            log.jobs[job as usize].query = Some(query);
        }
        // Only the first reading misses the platform's cache.
        for Task { stage, metrics, .. } in &mut log.tasks {
            (metrics.input_records, metrics.input_bytes) =
                (9000, if *stage == 0 { 1 << 32 } else { 9 });
        }
        let found = crate::diagnose::findings(&whole(&log).run);
        found.iter().any(|it| it.id() == crate::diagnose::FindingId::RepeatedRead)
    };
    assert_eq!([[0, 0, 0], [0, 1, 2]].map(is_told), [true, false]);
}

/// One query after another, each of one task of so many seconds, with a pause before the next.
fn queries(
    count: u64,
    [seconds, pause]: [u64; 2],
    plan: impl Fn(u64) -> Vec<recording::Operator>,
) -> Recording {
    let mut log = cluster(&[-1]);
    for query in 0..count {
        let start = query * (seconds + pause);
        add_job(&mut log, start, &[(0, start, start + seconds)]);
        (log.jobs[query as usize].query, log.stages[query as usize].operators) =
            (Some(query), plan(query));
    }
    log
}

fn first_fix(log: &Recording) -> String {
    let report = serde_json::json!(crate::fixture::study_of(whole(log)).report(false).unwrap());
    report["findings"][0]["fix"].as_str().unwrap_or_default().into()
}

#[test]
fn a_loop_of_small_queries_is_told_to_become_one() {
    let fix = |count| first_fix(&queries(count, [1, 2], |_| vec![Default::default()]));
    assert!(fix(30).contains("run one for all") && fix(10).contains("what the driver does"));
}

#[test]
fn a_pause_after_many_rows_were_collected_is_put_down_to_them() {
    let fix = |call: &str, rows: u64| {
        let shared = PlanOperator { rows: Some(rows), ..Default::default() };
        let mut log = queries(2, [2, 30], |_| vec![shared.clone().into()]);
        log.stages[0].name = format!("{call} at job.py:4");
        first_fix(&log).contains("collect only the result")
    };
    let told = [fix("toPandas", 2_000_000), fix("collect", 50), fix("foreach", 2_000_000)];
    assert_eq!(told, [true, false, false]);
}

#[test]
fn a_cache_is_promised_to_save_only_where_few_rows_fill_it() {
    // Each reading takes 20 s, and 30 million rows would take a minute to cache.
    let is_promised = |rows: u64| {
        let mut scan = scan_of_columns(1, Bytes::mebibytes(100));
        let table = std::sync::Arc::make_mut(scan.table.as_mut().unwrap());
        (table.format, table.selection) = (Some(FileFormat::Text), Some(7));
        scan.shared.rows = Some(rows);
        let mut log = queries(3, [20, 0], |_| vec![scan.clone()]);
        log.rdds.iter_mut().for_each(|rdd| rdd.name = "FileScanRDD".into());
        for Task { metrics, .. } in &mut log.tasks {
            (metrics.input_records, metrics.input_bytes) = (rows as u32, 100 << 20);
        }
        let found = crate::diagnose::findings(&whole(&log).run);
        assert_eq!(found[0].id(), crate::diagnose::FindingId::RepeatedRead);
        !found[0].waste.is_empty()
    };
    assert_eq!([100_000, 30_000_000].map(is_promised), [true, false]);
}

#[test]
fn a_table_that_one_stage_scans_twice_is_no_larger_for_that() {
    let mut scan = scan_of_columns(1, Bytes::ZERO);
    scan.shared.bytes = None;
    std::sync::Arc::make_mut(scan.table.as_mut().unwrap()).selection = Some(7);
    let mut log = queries(2, [20, 0], |_| vec![scan.clone(); 2]);
    log.rdds.iter_mut().for_each(|rdd| rdd.name = "FileScanRDD".into());
    for Task { metrics, .. } in &mut log.tasks {
        (metrics.input_records, metrics.input_bytes) = (1000, 200 << 20);
    }
    let found = crate::diagnose::findings(&whole(&log).run);
    let crate::diagnose::Facts::RepeatedRead(facts) = &found[0].facts else { panic!("{found:?}") };
    assert_eq!((facts.readings, facts.size), (4, Bytes::mebibytes(100)));
}

#[test]
fn a_long_task_on_two_slots_costs_half_of_the_time_that_it_runs_alone() {
    let mut log = cluster(&[-1, -1]);
    let others = (0..6).map(|it| (1, 10 * it, 10 * it + 10));
    add_job(&mut log, 0, &Vec::from_iter([(0, 0, 100)].into_iter().chain(others)));
    // 160 s of work would take 80 s.
    let found = crate::diagnose::findings(&whole(&log).run);
    assert_eq!((found[0].id(), found[0].stake), (crate::diagnose::FindingId::LongPiece, 0.2));
}

#[test]
fn a_narrow_stage_is_told_its_cure_though_fewer_executors_would_save_more() {
    let mut log = cluster(&[-1, -1]);
    add_job(&mut log, 0, &[(0, 0, 20)]);
    add_job(&mut log, 30, &[(0, 30, 31)]);
    let coalesce = PlanOperator { kind: OperatorKind::Coalesce, ..Default::default() };
    log.stages[0].operators.push(coalesce.into());
    log.tasks[0].metrics.input_records = 1000;
    // The cure leaves 21 s of 31 on two executors, and one executor leaves 31 s at half the price.
    assert!(first_fix(&log).starts_with("Take the coalesce out"), "{}", first_fix(&log));
}

#[test]
fn queries_that_come_to_the_same_rows_at_every_step_are_told_to_share_them() {
    let fix = |more_rows: u64| {
        first_fix(&queries(3, [20, 0], |query| {
            let (scan, rows) =
                (scan_of_columns(4, Bytes::mebibytes(200)), Some(5000 + query * more_rows));
            let step = |kind, input| recording::Operator {
                shared: PlanOperator { kind, rows, inputs: vec![input], ..Default::default() },
                ..scan.clone()
            };
            vec![
                scan.clone(),
                step(OperatorKind::Aggregate, 0),
                step(OperatorKind::ShuffleWrite, 1),
            ]
        }))
    };
    assert!(fix(0).starts_with("Persist the result") && fix(1).is_empty());
}

#[test]
fn a_photon_scan_that_is_brought_a_broadcast_is_still_counted_by_its_files() {
    let mut log = scanning(&[(0, 0, 5), (1, 0, 5)], |_| 1000);
    log.rdds[0].name = "PhotonFileScanRDD".into();
    log.rdds.push(recording::Rdd {
        id: 1,
        name: "CartesianRDD".into(),
        partitions: 2,
        ..Default::default()
    });
    log.stages[0].rdds.push(1);
    log.tasks[0].metrics.shuffle_read_bytes = 900;
    assert_eq!(whole(&log).scenario.job.rounds[0].fixed_by, Some(crate::scenario::FixedBy::Files));
}
