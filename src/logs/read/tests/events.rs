//! What events mean, in their odd corners.

use super::*;
use crate::{
    logs::recording::{BlockUpdate, Loss, Master, ReadMethod, TaskEnd, TaskMetrics, Unpersist},
    scenario::FailureCause as Cause,
};

const LOST: &str = r#""Reason":"ExecutorLostFailure""#;

fn stage(name: &str, fields: &str) -> String {
    event(name, &format!(r#""Stage Info":{{"Stage ID":0,"Number of Tasks":3,{fields}}}"#))
}

fn removal(id: &str, time: u64, reason: &str) -> String {
    let fields = format!(r#""Timestamp":{time},"Executor ID":"{id}","Removed Reason":"{reason}""#);
    event("ExecutorRemoved", &fields)
}

fn block_update(id: &str, in_memory: bool) -> String {
    let info = format!(
        r#""Block Manager ID":{{"Executor ID":"1"}},"Block ID":"{id}","Storage Level":{{"Use Memory":{in_memory}}},"Memory Size":64"#
    );
    event("BlockUpdated", &format!(r#""Block Updated Info":{{{info}}}"#))
}

#[test]
fn unknown_events_are_no_gap_but_broken_lines_are() {
    let vendor = "{\"Event\":\"com.vendor.Thing\",\"Task Info\":7}\n".to_owned();
    assert_eq!(recording(around(&[vendor])).gaps, []);
    let broken = ["oops\n".to_owned(), event("TaskEnd", r#""Stage ID":0"#)];
    assert_eq!(recording(around(&broken)).gaps, [Gap::UnreadableLines { count: 2 }]);
}

#[test]
fn dropped_tasks_and_job_starts_are_counted() {
    let completed = stage("StageCompleted", r#""Completion Time":4000"#);
    let log = around(&[task_end(0, 1000, 2000, SUCCESS), completed, job_end(9, 4500)]);
    let recording = recording(log);
    assert_eq!(recording.gaps, [Gap::DroppedEvents { tasks: 2, jobs: 1 }]);
    assert_eq!(recording.totals().jobs, 1);
}

#[test]
fn concurrent_jobs_are_not_added_up() {
    let totals = recording(around(&[job_start(1, 2000), job_end(1, 6000)])).totals();
    assert_eq!((totals.jobs, totals.elapsed), (2, Some(5.0)));
}

#[test]
fn a_stage_attempt_may_lack_a_submission_time_and_complete_twice() {
    let recording = recording(around(&[
        stage("StageSubmitted", r#""Parent IDs":[]"#),
        stage("StageCompleted", r#""Completion Time":2000,"Failure Reason":"lost\n\tat x""#),
        stage("StageCompleted", r#""Completion Time":3000,"Failure Reason":"aborted""#),
    ]));
    let [attempt] = &recording.stages[0].attempts[..] else { panic!("not one attempt") };
    assert_eq!((attempt.submitted, attempt.completed), (None, Some(2000)));
    assert_eq!(attempt.failure.as_deref(), Some("lost"));
}

#[test]
fn a_job_lists_stages_that_it_skips_and_ids_need_not_start_at_zero() {
    let rdd = r#"{"RDD ID":9,"Name":"points","Scope":"{\"name\":\"map\"}","Parent IDs":[8],"Storage Level":{"Use Tachyon":false,"Use Memory":true}}"#;
    let stages =
        format!(r#"{{"Stage ID":41,"Parent IDs":[40],"RDD Info":[{rdd}]}},{{"Stage ID":40}}"#);
    let job = format!(
        r#""Job ID":7,"Submission Time":1000,"Stage Infos":[{stages}],"Properties":{{"spark.sql.execution.id":"3"}}"#
    );
    let submitted = event("StageSubmitted", r#""Stage Info":{"Stage ID":40,"Parent IDs":[]}"#);
    let recording = recording([START, &event("JobStart", &job), &submitted].concat());
    assert_eq!((&recording.jobs[0].stages[..], recording.jobs[0].query), (&[40, 41][..], Some(3)));
    let skipped = recording.stage(41).unwrap();
    assert!(recording.stage(40).unwrap().was_submitted() && !skipped.was_submitted());
    assert_eq!((&skipped.parents, &skipped.cached_rdds), (&Some(vec![40]), &vec![9]));
    let rdd = recording.rdd(9).unwrap();
    assert_eq!((rdd.scope.as_deref(), &rdd.parents[..]), (Some("map"), &[8][..]));
}

#[test]
fn a_cached_stage_of_spark_1_3_lacks_parents_and_block_sizes() {
    let rdds = r#""RDD Info":[{"RDD ID":0,"Storage Level":{"Use Memory":true}}]"#;
    let recording = recording(around(&[stage("StageSubmitted", rdds)]));
    assert_eq!(recording.stages[0].parents, None);
    assert_eq!(recording.gaps, [Gap::NoStageParents, Gap::NoBlockUpdates]);
}

#[test]
fn a_second_end_only_marks_the_first() {
    let recording = recording(around(&[
        task_end(0, 1000, 2000, SUCCESS),
        task_end(0, 1000, 2000, r#""Reason":"Resubmitted""#),
        task_end(1, 1100, 2100, LOST),
        task_end(1, 1100, 4000, SUCCESS),
    ]));
    let marks = recording.tasks.iter().map(|it| (it.end, it.output_lost, it.succeeded_late));
    let expected =
        [(TaskEnd::Success, true, false), (TaskEnd::ExecutorLost(Loss::Unexplained), false, true)];
    assert_eq!(marks.collect::<Vec<_>>(), expected);
    assert_eq!(recording.totals().task_seconds, 2.0);
}

#[test]
fn a_task_that_never_ends_runs_to_the_end_of_the_log_and_is_not_totalled() {
    let recording = recording(around(&[event("TaskStart", &task_fields(0, 1000, 0))]));
    assert_eq!((recording.tasks[0].end, recording.tasks[0].finished), (TaskEnd::Unfinished, 9000));
    assert_eq!(recording.totals().task_attempts, 0);
}

#[test]
fn a_removal_may_come_twice_or_for_a_stranger() {
    let events = [removal("1", 2000, "first"), removal("1", 3000, "again"), removal("9", 3000, "")];
    let [executor] = recording(around(&events)).executors.try_into().unwrap();
    assert_eq!(executor.removed.map(|it| (it.time, it.reason)), Some((2000, "first".into())));
}

#[test]
fn an_unannounced_executor_is_listed_but_not_in_the_peak() {
    let task = task_end(0, 1000, 2000, SUCCESS).replace(r#""1""#, r#""<driver>""#);
    let recording = recording(around(&[task]));
    let executor = &recording.executors[recording.tasks[0].executor as usize];
    assert_eq!((&*executor.id, executor.cores, executor.host), ("driver", None, 0));
    assert_eq!(recording.totals().executors_peak, 1);
    assert_eq!(recording.gaps, [Gap::UnannouncedExecutors { count: 1 }]);
}

#[test]
fn a_resource_profile_sets_the_cores_of_a_task() {
    let profile = r#""Resource Profile Id":1,"Task Resource Requests":{"cpus":{"Amount":4.0}}"#;
    let added = r#""Timestamp":300,"Executor ID":"2","Executor Info":{"Host":"b","Total Cores":8,"Resource Profile Id":1,"Request Time":250}"#;
    let log = around(&[event("ResourceProfileAdded", profile), event("ExecutorAdded", added)]);
    let recording = recording(log);
    let it = &recording.executors[1];
    assert_eq!((it.host, it.cores, it.profile, it.requested), (1, Some(8), Some(1), Some(250)));
    assert_eq!(recording.profiles[&1].task_amounts, [("cpus".into(), 4.0)]);
}

#[test]
fn end_reasons_tell_memory_from_other_trouble() {
    let threw = |class: &str| format!(r#""Reason":"ExceptionFailure","Class Name":"{class}""#);
    let lost = |why: &str| format!(r#"{LOST},"Loss Reason":"{why}""#);
    let wrapped = r#","Full Stack Trace":"x\nCaused by: java.lang.OutOfMemoryError""#;
    let fetch = r#""Reason":"FetchFailed","Block Manager Address":{"Executor ID":"1"}"#;
    for (reason, expected) in [
        (threw("org.apache.spark.memory.SparkOutOfMemoryError"), TaskEnd::Threw(Cause::Heap)),
        (threw("com.nvidia.spark.rapids.jni.GpuRetryOOM"), TaskEnd::Threw(Cause::GpuMemory)),
        (threw("org.apache.spark.SparkException") + wrapped, TaskEnd::Threw(Cause::Heap)),
        (threw("java.io.IOException"), TaskEnd::Threw(Cause::Exception)),
        (lost("Command exited with code 52"), TaskEnd::ExecutorLost(Loss::Died(Cause::Heap))),
        (fetch.into(), TaskEnd::FetchFailed { source: Some(0) }),
        (r#""Reason":"FetchFailed""#.into(), TaskEnd::FetchFailed { source: None }),
        (r#""Reason":"TaskKilled""#.into(), TaskEnd::Killed),
    ] {
        let recording = recording(around(&[task_end(0, 1000, 2000, &reason)]));
        assert_eq!(recording.tasks[0].end, expected, "{reason}");
    }
}

#[test]
fn a_failed_job_needs_no_stack_trace() {
    let failed = r#""JobFailed","Exception":{"Message":"Job aborted\nbecause"}"#;
    let recording = recording(sample().replace(r#""JobSucceeded""#, failed));
    assert_eq!(recording.jobs[0].failure.as_ref().unwrap().message, "Job aborted");
}

#[test]
fn metrics_are_read_past_the_accumulables() {
    let recording = recording(around(&[task_with_metrics(
        r#""Executor Deserialize Time":1,"Executor Run Time":2,"Executor Deserialize CPU Time":16000000,"Executor CPU Time":16900000,"JVM GC Time":3,"Peak Execution Memory":4,"Memory Bytes Spilled":5,"Disk Bytes Spilled":6,"Shuffle Read Metrics":{"Fetch Wait Time":7,"Remote Bytes Read":8,"Local Bytes Read":9,"Total Records Read":10},"Shuffle Write Metrics":{"Shuffle Bytes Written":11,"Shuffle Write Time":18000000},"Input Metrics":{"Data Read Method":"Memory","Bytes Read":12,"Records Read":13},"Output Metrics":{"Bytes Written":14},"Updated Blocks":[{"Block ID":"rdd_3_4","Status":{"Storage Level":{"Use Disk":true},"Disk Size":15}}]"#,
    )]));
    let expected = TaskMetrics {
        deserialize_millis: 1,
        run_millis: 2,
        deserialize_cpu_millis: 16,
        run_cpu_millis: 17,
        garbage_collection_millis: 3,
        peak_execution_bytes: 4,
        memory_spill_bytes: 5,
        disk_spill_bytes: 6,
        fetch_wait_millis: 7,
        shuffle_read_bytes: 8 + 9,
        shuffle_read_records: 10,
        shuffle_write_bytes: 11,
        shuffle_write_millis: 18,
        read_method: Some(ReadMethod::Memory),
        input_bytes: 12,
        input_records: 13,
        output_bytes: 14,
    };
    assert_eq!(recording.tasks[0].metrics, expected);
    let block = BlockUpdate {
        time: 2000,
        rdd: 3,
        partition: 4,
        executor: 0,
        memory_bytes: 0,
        disk_bytes: 15,
    };
    assert_eq!(recording.block_updates, [block]);
}

#[test]
fn untimed_events_take_the_latest_time_and_an_eviction_has_no_size() {
    let recording = recording(around(&[
        block_update("broadcast_0_piece0", true),
        block_update("rdd_3_4", true),
        task_end(0, 1000, 2000, SUCCESS),
        block_update("rdd_3_4", false),
        event("UnpersistRDD", r#""RDD ID":3"#),
    ]));
    let updates: Vec<_> =
        recording.block_updates.iter().map(|it| (it.time, it.memory_bytes)).collect();
    assert_eq!(updates, [(1000, 64), (2000, 0)]);
    assert_eq!(recording.unpersists, [Unpersist { time: 2000, rdd: 3 }]);
}

#[test]
fn a_query_is_read_past_its_plan() {
    let start = r#"{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart","executionId":4,"description":"\n q72\nselect","details":"\",\"time\":1","sparkPlanInfo":{"a":1,"time":2},"time":900}"#;
    let [query] = recording(around(&[format!("{start}\n")])).queries.try_into().unwrap();
    assert_eq!((query.id, &*query.description, query.started), (4, "q72", Some(900)));
}

#[test]
fn only_settings_that_matter_are_kept() {
    let properties = r#""Spark Properties":{"spark.master":"local[3,4]","spark.task.cpus":"2","spark.speculation":"True","spark.hadoop.password":"swordfish"}"#;
    let recording = recording(around(&[event("EnvironmentUpdate", properties)]));
    let settings = &recording.settings;
    assert_eq!(settings.master, Master::Local { threads: Some(3), attempts: Some(4) });
    assert_eq!(settings.text("spark.task.cpus"), Some("2"));
    assert_eq!(settings.flag("spark.speculation"), Some(true));
    assert!(!format!("{recording:?}").contains("swordfish"));
}

/// A job of one task that ran for 3,000 ms, with its times as given.
fn timed(start: &str, end: &str) -> String {
    let task = task_with_metrics(r#""Executor Run Time":3000"#);
    (job_start(0, 1000) + &task)
        .replace(":1000", &format!(":{start}"))
        .replace(":2000", &format!(":{end}"))
}

#[test]
fn times_rewritten_in_another_unit_are_refused_with_the_cause() {
    for (start, end) in [
        ("1700000000", "1700000003"),
        ("1700000000.25", "1700003000.25"),
        ("1700000000", "1700000003000"),
        ("1700000000000000", "1700000003000000"),
        (r#""2023-11-14T22:13:20Z""#, r#""2023-11-14T22:13:23Z""#),
    ] {
        assert_eq!(refusal(timed(start, end)), LogError::NotMilliseconds, "{start}");
    }
}

#[test]
fn milliseconds_are_read_from_any_origin() {
    for (start, end) in
        [("5", "3005"), ("1700000000", "1700003000"), ("1700000000000.5", r#""1.7000000030e12""#)]
    {
        assert_eq!(recording(timed(start, end)).totals().task_seconds, 3.0, "{start}");
    }
}
