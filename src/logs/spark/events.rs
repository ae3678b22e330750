//! The events that matter and their fields, as Spark's `JsonProtocol` names them.
//!
//! Every field is optional, since each comes and goes with Spark's versions.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};

use crate::logs::read::lenient::{Amount, Moment, Number, Text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    LogStart,
    Rollover,
    ApplicationStart,
    ApplicationEnd,
    Environment,
    ResourceProfile,
    ExecutorAdded,
    ExecutorRemoved,
    BlockManagerAdded,
    JobStart,
    JobEnd,
    StageSubmitted,
    StageCompleted,
    TaskStart,
    TaskEnd,
    BlockUpdated,
    Unpersist,
    QueryStart,
    QueryEnd,
    PlanUpdate,
    DriverMetrics,
    StageMemory,
    BatchDone,
    StreamEnd,
}

impl Kind {
    pub fn named(name: &[u8]) -> Option<Self> {
        let of_sql = name.strip_prefix(b"org.apache.spark.sql.execution.ui.");
        let of_stream =
            name.strip_prefix(b"org.apache.spark.sql.streaming.StreamingQueryListener$");
        Some(match of_sql.or(of_stream).unwrap_or(name) {
            b"SparkListenerTaskStart" => Self::TaskStart,
            b"SparkListenerTaskEnd" => Self::TaskEnd,
            b"SparkListenerLogStart" => Self::LogStart,
            b"DBCEventLoggingListenerMetadata" => Self::Rollover,
            b"SparkListenerApplicationStart" => Self::ApplicationStart,
            b"SparkListenerApplicationEnd" => Self::ApplicationEnd,
            b"SparkListenerEnvironmentUpdate" => Self::Environment,
            b"SparkListenerResourceProfileAdded" => Self::ResourceProfile,
            b"SparkListenerExecutorAdded" => Self::ExecutorAdded,
            b"SparkListenerExecutorRemoved" => Self::ExecutorRemoved,
            b"SparkListenerBlockManagerAdded" => Self::BlockManagerAdded,
            b"SparkListenerJobStart" => Self::JobStart,
            b"SparkListenerJobEnd" => Self::JobEnd,
            b"SparkListenerStageSubmitted" => Self::StageSubmitted,
            b"SparkListenerStageCompleted" => Self::StageCompleted,
            b"SparkListenerBlockUpdated" => Self::BlockUpdated,
            b"SparkListenerUnpersistRDD" => Self::Unpersist,
            b"SparkListenerSQLExecutionStart" => Self::QueryStart,
            b"SparkListenerSQLExecutionEnd" => Self::QueryEnd,
            b"SparkListenerSQLAdaptiveExecutionUpdate" => Self::PlanUpdate,
            b"SparkListenerDriverAccumUpdates" => Self::DriverMetrics,
            b"SparkListenerStageExecutorMetrics" => Self::StageMemory,
            b"QueryProgressEvent" => Self::BatchDone,
            b"QueryTerminatedEvent" => Self::StreamEnd,
            _ => return None,
        })
    }

    /// Whether a prediction is as good without it.
    pub fn is_dispensable(self) -> bool {
        matches!(
            self,
            Self::QueryStart
                | Self::QueryEnd
                | Self::PlanUpdate
                | Self::DriverMetrics
                | Self::BatchDone
        )
    }
}

macro_rules! objects {
    ($($name:ident { $($field:ident: $type:ty = $key:literal,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default)]
        pub(super) struct $name {
            $(#[serde(rename = $key)] pub $field: $type,)*
        }
    )*};
}

/// As `objects`, for those that borrow from the line.
macro_rules! borrowing_objects {
    ($($name:ident { $($field:ident: $type:ty = $key:literal,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        pub(super) struct $name<'a> {
            $(#[serde(rename = $key)] pub $field: $type,)*
        }
    )*};
}

borrowing_objects! {
    ApplicationEvent {
        version: Text<'a> = "Spark Version",
        rollover: Number = "Rollover Number",
        context: Number = "SparkContext Id",
        name: Text<'a> = "App Name",
        id: Text<'a> = "App ID",
        attempt: Text<'a> = "App Attempt ID",
        time: Moment = "Timestamp",
        exit_code: Number = "ExitCode",
        settings: BTreeMap<Text<'a>, Text<'a>> = "Spark Properties",
        system: SystemProperties<'a> = "System Properties",
        hadoop: HadoopProperties<'a> = "Hadoop Properties",
    }
    HadoopProperties {
        largest_container: Text<'a> = "yarn.scheduler.maximum-allocation-mb",
    }
    SystemProperties {
        command: Text<'a> = "sun.java.command",
    }
    ExecutorEvent {
        time: Moment = "Timestamp",
        id: Text<'a> = "Executor ID",
        info: ExecutorInfo<'a> = "Executor Info",
        reason: Text<'a> = "Removed Reason",
        block_manager: BlockManager<'a> = "Block Manager ID",
        maximum_memory: Number = "Maximum Memory",
        off_heap_memory: Number = "Maximum Offheap Memory",
        memory: ExecutorMemory = "Executor Metrics",
    }
    ExecutorInfo {
        host: Text<'a> = "Host",
        cores: Number = "Total Cores",
        profile: Number = "Resource Profile Id",
        requested: Moment = "Request Time",
        resources: BTreeMap<Text<'a>, Resource> = "Resources",
    }
    BlockManager {
        executor: Text<'a> = "Executor ID",
        host: Text<'a> = "Host",
    }
    JobEvent {
        id: Number = "Job ID",
        submitted: Moment = "Submission Time",
        completed: Moment = "Completion Time",
        stages: Vec<StageInfo<'a>> = "Stage Infos",
        stage_ids: Vec<Number> = "Stage IDs",
        properties: Option<JobProperties<'a>> = "Properties",
        result: JobResult<'a> = "Job Result",
    }
    JobProperties {
        query: Number = "spark.sql.execution.id",
        description: Text<'a> = "spark.job.description",
        stream: Text<'a> = "sql.streaming.queryId",
        batch: Number = "streaming.sql.batchId",
        batch_due: Moment = "spark.streaming.internal.batchTime",
        shuffle_partitions: Text<'a> = "spark.sql.shuffle.partitions",
        adaptive: Text<'a> = "spark.sql.adaptive.enabled",
        advisory_size: Text<'a> = "spark.sql.adaptive.advisoryPartitionSizeInBytes",
        split: Text<'a> = "spark.sql.files.maxPartitionBytes",
    }
    JobResult {
        result: Text<'a> = "Result",
        exception: Option<Exception<'a>> = "Exception",
    }
    Exception {
        message: Text<'a> = "Message",
    }
    QueryEvent {
        id: Number = "executionId",
        description: Text<'a> = "description",
        time: Moment = "time",
        root: Number = "rootExecutionId",
        error: Text<'a> = "errorMessage",
        settings: Option<BTreeMap<Text<'a>, Text<'a>>> = "modifiedConfigs",
    }
    MetricInfo {
        name: Text<'a> = "name",
        id: Number = "accumulatorId",
    }
    Accumulable {
        id: Number = "ID",
        name: Text<'a> = "Name",
        value: Amount = "Value",
    }
    StreamEvent {
        progress: Progress = "progress",
        error: Text<'a> = "exception",
    }
    ProfileEvent {
        id: Number = "Resource Profile Id",
        task: BTreeMap<Text<'a>, Request> = "Task Resource Requests",
        executor: BTreeMap<Text<'a>, Request> = "Executor Resource Requests",
    }
    StageEvent {
        info: StageInfo<'a> = "Stage Info",
    }
    StageInfo {
        id: Number = "Stage ID",
        attempt: Number = "Stage Attempt ID",
        name: Text<'a> = "Stage Name",
        task_count: Number = "Number of Tasks",
        rdds: Vec<RddInfo<'a>> = "RDD Info",
        parents: Option<Vec<Number>> = "Parent IDs",
        submitted: Moment = "Submission Time",
        completed: Moment = "Completion Time",
        failure: Option<Text<'a>> = "Failure Reason",
        profile: Number = "Resource Profile Id",
        accumulables: Vec<Accumulable<'a>> = "Accumulables",
    }
    RddInfo {
        id: Number = "RDD ID",
        name: Text<'a> = "Name",
        scope: Text<'a> = "Scope",
        parents: Vec<Number> = "Parent IDs",
        level: Level = "Storage Level",
        partitions: Number = "Number of Partitions",
        is_barrier: bool = "Barrier",
    }
    Scope {
        name: Text<'a> = "name",
    }
    TaskEvent {
        stage: Number = "Stage ID",
        stage_attempt: Number = "Stage Attempt ID",
        reason: EndReason<'a> = "Task End Reason",
        info: TaskInfo<'a> = "Task Info",
        metrics: Option<Metrics<'a>> = "Task Metrics",
        memory: ExecutorMemory = "Task Executor Metrics",
        heap_from_bulk: Number = "JVMHeapMemory",
    }
    EndReason {
        reason: Text<'a> = "Reason",
        class: Text<'a> = "Class Name",
        description: Text<'a> = "Description",
        trace: Text<'a> = "Full Stack Trace",
        loss: Text<'a> = "Loss Reason",
        message: Text<'a> = "Message",
        source: Option<BlockManager<'a>> = "Block Manager Address",
    }
    TaskInfo {
        id: Number = "Task ID",
        index: Number = "Index",
        attempt: Number = "Attempt",
        partition: Number = "Partition ID",
        launched: Moment = "Launch Time",
        finished: Moment = "Finish Time",
        executor: Text<'a> = "Executor ID",
        host: Text<'a> = "Host",
        locality: Text<'a> = "Locality",
        speculative: bool = "Speculative",
    }
    Metrics {
        deserialize: Number = "Executor Deserialize Time",
        run: Number = "Executor Run Time",
        deserialize_cpu: Number = "Executor Deserialize CPU Time",
        run_cpu: Number = "Executor CPU Time",
        garbage_collection: Number = "JVM GC Time",
        peak_execution: Number = "Peak Execution Memory",
        memory_spill: Number = "Memory Bytes Spilled",
        disk_spill: Number = "Disk Bytes Spilled",
        shuffle_read: ShuffleRead = "Shuffle Read Metrics",
        shuffle_write: ShuffleWrite = "Shuffle Write Metrics",
        input: Input<'a> = "Input Metrics",
        output: Output = "Output Metrics",
        blocks: Vec<UpdatedBlock<'a>> = "Updated Blocks",
    }
    Input {
        method: Text<'a> = "Data Read Method",
        bytes: Number = "Bytes Read",
        records: Number = "Records Read",
    }
    UpdatedBlock {
        id: Text<'a> = "Block ID",
        status: BlockStatus<'a> = "Status",
    }
    BlockEvent {
        status: BlockStatus<'a> = "Block Updated Info",
        unpersisted: Number = "RDD ID",
    }
    BlockStatus {
        block_manager: BlockManager<'a> = "Block Manager ID",
        id: Text<'a> = "Block ID",
        level: Level = "Storage Level",
        memory: Number = "Memory Size",
        disk: Number = "Disk Size",
    }
}

objects! {
    DriverMetricsEvent {
        query: Number = "executionId",
        updates: Vec<Vec<Number>> = "accumUpdates",
    }
    Request {
        amount: f64 = "Amount",
    }
    Resource {
        addresses: Vec<IgnoredAny> = "addresses",
    }
    ExecutorMemory {
        heap: Number = "JVMHeapMemory",
    }
    Progress {
        lengths: BatchLengths = "durationMs",
    }
    BatchLengths {
        whole: Number = "triggerExecution",
    }
    Level {
        disk: bool = "Use Disk",
        memory: bool = "Use Memory",
        off_heap: bool = "Use Off Heap",
        deserialized: bool = "Deserialized",
        replication: Number = "Replication",
    }
    ShuffleRead {
        wait: Number = "Fetch Wait Time",
        remote: Number = "Remote Bytes Read",
        local: Number = "Local Bytes Read",
        records: Number = "Total Records Read",
    }
    ShuffleWrite {
        bytes: Number = "Shuffle Bytes Written",
        time: Number = "Shuffle Write Time",
    }
    Output {
        bytes: Number = "Bytes Written",
    }
}
