//! Recordings small enough to work out by hand.

use super::*;
use crate::{
    logs::recording::{self, Executor, Rdd, Stage, StageAttempt, Task, TaskEnd, TaskMetrics},
    scenario::FailureCause,
    units::Bytes,
};

pub(super) const START: Millis = 1_000_000;

/// One-core executors on hosts of their own, added at these seconds from the first job.
pub(super) fn cluster(arrivals: &[i64]) -> Recording {
    let executor = |(host, &seconds): (u32, &i64)| Executor {
        id: host.to_string(),
        host,
        cores: Some(1),
        added: START.checked_add_signed(seconds * 1000),
        ..Executor::default()
    };
    Recording { executors: (0..).zip(arrivals).map(executor).collect(), ..Recording::default() }
}

/// A job of one stage, whose tasks are (executor, launch, finish) in seconds.
pub(super) fn add_job(log: &mut Recording, submitted: u64, tasks: &[(u32, u64, u64)]) {
    let (id, count, at) =
        (log.jobs.len() as u32, tasks.len() as u32, |seconds| START + seconds * 1000);
    let (submitted, ended) = (Some(at(submitted)), tasks.iter().map(|task| at(task.2)).max());
    log.jobs.push(recording::Job { id, submitted, ended, stages: vec![id], ..Default::default() });
    log.rdds.push(Rdd { id, partitions: count, ..Rdd::default() });
    let attempts =
        vec![StageAttempt { task_count: count, submitted, completed: ended, ..Default::default() }];
    log.stages.push(Stage {
        id,
        parents: Some(vec![]),
        task_count: count,
        rdds: vec![id],
        attempts,
        ..Stage::default()
    });
    log.tasks.extend((0..).zip(tasks).map(|(index, &(executor, launch, finish))| Task {
        stage: id,
        index,
        executor,
        launched: at(launch),
        finished: at(finish),
        end: TaskEnd::Success,
        metrics: TaskMetrics {
            run_millis: (finish - launch) as u32 * 1000,
            ..TaskMetrics::default()
        },
        ..Task::default()
    }));
    log.tasks.sort_by_key(|task| task.launched);
}

fn trouble(cause: FailureCause) -> Option<recording::Trouble> {
    Some(recording::Trouble {
        cause,
        message: "aborted".into(),
        task: None,
        is_routine: false,
        is_of_shutdown: false,
    })
}

#[test]
fn a_slow_first_wave_is_paid_by_every_executor_of_a_larger_cluster() {
    let mut log = cluster(&[-1, -1]);
    let waves = [(0, 10), (10, 13), (13, 16), (16, 19)];
    add_job(&mut log, 0, &waves.map(|(from, to)| [(0, from, to), (1, from, to)]).concat());
    let scenario = whole(&log).scenario;
    // Eight tasks of 3 s, after 7 s of warming up.
    assert_eq!(
        [1, 2, 4].map(|workers| elapsed(&with_workers(&scenario, workers))),
        [31.0, 19.0, 13.0]
    );
}

#[test]
fn the_drivers_time_between_jobs_does_not_shrink_with_more_executors() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 0, &[(0, 0, 4), (0, 4, 8), (0, 8, 12)]);
    add_job(&mut log, 17, &[(0, 17, 18)]);
    assert_eq!(elapsed(&with_workers(&whole(&log).scenario, 3)), 4.0 + 5.0 + 1.0);
}

#[test]
fn concurrent_jobs_do_not_wait_for_each_other_and_queueing_is_no_delay() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 0, &[(0, 0, 10)]);
    add_job(&mut log, 0, &[(0, 10, 20)]);
    log.settings.offer("spark.scheduler.mode", "FAIR");
    let import = whole(&log);
    assert_eq!(elapsed(&with_workers(&import.scenario, 2)), 10.0);
    assert!(import.assumes(Assumed::FirstComeFirstServed));
}

#[test]
fn the_lower_job_id_is_served_first_whichever_was_submitted_first() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 1, &[(0, 1, 10)]);
    add_job(&mut log, 0, &[(0, 10, 20)]);
    let names: Vec<_> = whole(&log).scenario.job.rounds.iter().map(|it| it.name.clone()).collect();
    assert_eq!(names, ["stage 0", "stage 1"]);
}

#[test]
fn running_out_of_memory_is_fatal_even_if_other_jobs_are_cancelled_later() {
    let mut log = cluster(&[-1, -1]);
    log.executors.iter_mut().for_each(|executor| executor.maximum_memory = Some(1 << 30));
    add_job(&mut log, 0, &[(0, 0, 10)]);
    add_job(&mut log, 0, &[(1, 0, 11)]);
    (log.tasks[0].end, log.tasks[1].end) = (TaskEnd::Threw(FailureCause::Heap), TaskEnd::Killed);
    (log.jobs[0].failure, log.jobs[1].failure) =
        (trouble(FailureCause::Heap), trouble(FailureCause::Cancelled));
    let summary = sim::summarize(&whole(&log).scenario).unwrap();
    assert_eq!(
        (summary.outcome, summary.cause()),
        (crate::run::Outcome::Failed, Some(FailureCause::Heap))
    );
}

#[test]
fn executors_that_register_late_belong_to_the_fleet_and_are_no_change() {
    let mut log = cluster(&[-1, 4]);
    add_job(&mut log, 0, &[(0, 0, 10), (1, 4, 14), (0, 10, 20), (1, 14, 24)]);
    let scenario = whole(&log).scenario;
    assert_eq!((scenario.cluster.workers, scenario.changes.len()), (2, 0));
    assert_eq!(
        [1, 2, 4].map(|workers| elapsed(&with_workers(&scenario, workers))),
        [40.0, 24.0, 14.0]
    );
}

#[test]
fn a_count_that_matches_the_cluster_follows_it_until_that_is_switched_off() {
    let mut log = cluster(&[-1, -1]);
    add_job(&mut log, 0, &[(0, 0, 10), (1, 0, 10)]);
    let import = whole(&log);
    assert!(import.assumes(Assumed::CountsFollow { rounds: 1 }));
    let mut scenario = with_workers(&import.scenario, 4);
    assert_eq!(elapsed(&scenario), 5.0);
    scenario.job.piece_count.as_mut().unwrap().follow_cluster = false;
    assert_eq!(elapsed(&scenario), 10.0);
}

fn refusal(log: &Recording) -> String {
    part(log, Scope::Application).err().unwrap().to_string()
}

#[test]
fn cores_too_many_to_add_up_are_refused_by_the_limit_on_threads() {
    let mut log = cluster(&[-1, -1]);
    log.executors.iter_mut().for_each(|executor| executor.cores = Some(1 << 31));
    add_job(&mut log, 0, &[(0, 0, 10), (1, 0, 10)]);
    assert!(refusal(&log).contains("1 million threads"));
}

#[test]
fn too_many_cached_parts_are_refused_before_they_are_measured() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 0, &(0..5001).map(|at| (0, at, at + 1)).collect::<Vec<_>>());
    let rdd = |id: u32| Rdd {
        id,
        partitions: 5001,
        parents: id.checked_sub(1).into_iter().collect(),
        ..Rdd::default()
    };
    log.rdds = (0..1000).map(rdd).collect();
    (log.stages[0].rdds, log.stages[0].cached_rdds) = ((0..1000).collect(), (0..1000).collect());
    assert!(refusal(&log).contains("5 million parts"));
}

#[test]
fn an_rdd_cached_again_does_not_inherit_the_blocks_that_were_released() {
    let mut log = cluster(&[-1]);
    for (job, bytes) in [(0, 900), (1, 100)] {
        add_job(&mut log, job * 10, &[(0, job * 10, job * 10 + 5)]);
        let stage = &mut log.stages[job as usize];
        (stage.rdds, stage.cached_rdds) = (vec![0], vec![0]);
        let time = START + job * 10_000;
        log.block_updates.push(recording::BlockUpdate {
            time: time + 1000,
            rdd: 0,
            partition: 0,
            executor: 0,
            memory_bytes: bytes,
            disk_bytes: 0,
        });
        log.unpersists.push(recording::Unpersist { time: time + 6000, rdd: 0 });
    }
    let sizes: Vec<_> = whole(&log).run.pins.iter().map(|pin| pin.size).collect();
    assert_eq!(sizes, [Bytes(900), Bytes(100)]);
}

#[test]
fn a_stage_that_seems_to_redo_a_later_one_keeps_its_attempts() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 0, &[(0, 5, 6), (0, 6, 7)]);
    add_job(&mut log, 0, &[(0, 0, 1)]);
    log.stages[1].rdds = vec![0];
    log.tasks.iter_mut().for_each(|task| task.metrics.shuffle_write_bytes = 1);
    assert_eq!(whole(&log).run.attempts.len(), 3);
}

#[test]
fn a_long_job_that_lost_over_ten_thousand_executors_in_turn_opens_and_takes_none_for_a_late_starter()
 {
    let turns = 0..10_100;
    let mut log = cluster(&Vec::from_iter(turns.clone().map(|turn| i64::from(turn) * 10)));
    log.settings.offer("spark.dynamicAllocation.enabled", "true");
    let tasks = turns.map(|turn| (turn, u64::from(turn) * 10, u64::from(turn) * 10 + 8));
    add_job(&mut log, 0, &Vec::from_iter(tasks));
    for executor in &mut log.executors {
        let (time, loss) =
            (executor.added.unwrap() + 9000, recording::Loss::Died(FailureCause::Crash));
        executor.removed = Some(recording::Removal { time, reason: String::new(), loss });
    }
    // None of them took longer to come than the second since the one before it died.
    assert!(whole(&log).scenario.cluster.startup.seconds() <= 1.0);
}

#[test]
fn a_stage_that_failed_early_has_only_its_own_time_on_the_critical_path() {
    let mut log = cluster(&[-1]);
    add_job(&mut log, 0, &[(0, 0, 1)]);
    add_job(&mut log, 1, &[(0, 1, 10)]);
    log.tasks[0].end = TaskEnd::Threw(FailureCause::Exception);
    log.jobs[0].failure = trouble(FailureCause::Exception);
    let stages = serde_json::json!(crate::fixture::study_of(whole(&log)).stages().unwrap());
    let on_path = [0, 1].map(|row| stages["stages"][row]["critical_path"].as_f64().unwrap());
    assert_eq!(on_path, [9.0, 1.0]);
}
