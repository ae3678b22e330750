//! Reads how a task went: why it ended, and its metrics.

use super::events::{EndReason, Metrics};
use crate::{
    logs::{
        read::{
            lenient::{Number, Text},
            trouble,
        },
        recording::{Locality, ReadMethod, TaskEnd, TaskMetrics},
    },
    scenario::FailureCause,
};

/// A fetch failure's source is left for the caller, who knows the executors.
pub(super) fn task_end(end: &EndReason) -> TaskEnd {
    match end.reason.bytes() {
        b"Success" | b"Resubmitted" => TaskEnd::Success,
        // No executor is at fault, and the same block will fail again.
        b"FetchFailed" if trouble::thrown(&end.message.whole()) == FailureCause::LargeBlock => {
            TaskEnd::Threw(FailureCause::LargeBlock)
        }
        b"FetchFailed" => TaskEnd::FetchFailed { source: None },
        b"TaskKilled" | b"TaskCommitDenied" => TaskEnd::Killed,
        b"ExecutorLostFailure" => TaskEnd::ExecutorLost(trouble::loss(&end.loss.whole())),
        b"ExceptionFailure" => TaskEnd::Threw(trouble::thrown(&message(end))),
        _ => TaskEnd::Threw(FailureCause::Unknown),
    }
}

/// All that the log says of a task's failure.
pub(super) fn message(end: &EndReason) -> String {
    match end.class.bytes() {
        [] if !end.message.bytes().is_empty() => end.message.whole().into(),
        [] if end.loss.bytes().is_empty() => end.reason.whole().into(),
        [] => end.loss.whole().into(),
        _ => format!("{}: {}\n{}", end.class.whole(), end.description.whole(), end.trace.whole()),
    }
}

pub(super) fn locality(name: &Text) -> Locality {
    match name.bytes() {
        b"PROCESS_LOCAL" => Locality::Process,
        b"NODE_LOCAL" => Locality::Node,
        b"RACK_LOCAL" => Locality::Rack,
        b"NO_PREF" => Locality::NoPreference,
        _ => Locality::Any,
    }
}

fn nanoseconds_as_millis(nanoseconds: Number) -> u32 {
    Number(nanoseconds.0.saturating_add(500_000) / 1_000_000).count()
}

pub(super) fn metrics(logged: &Metrics) -> TaskMetrics {
    let read = &logged.shuffle_read;
    TaskMetrics {
        deserialize_millis: logged.deserialize.count(),
        run_millis: logged.run.count(),
        deserialize_cpu_millis: nanoseconds_as_millis(logged.deserialize_cpu),
        run_cpu_millis: nanoseconds_as_millis(logged.run_cpu),
        garbage_collection_millis: logged.garbage_collection.count(),
        fetch_wait_millis: read.wait.count(),
        shuffle_write_millis: nanoseconds_as_millis(logged.shuffle_write.time),
        input_bytes: logged.input.bytes.bytes(),
        input_records: logged.input.records.count(),
        read_method: match logged.input.method.bytes() {
            b"Memory" => Some(ReadMethod::Memory),
            b"Disk" => Some(ReadMethod::Disk),
            b"Network" => Some(ReadMethod::Network),
            b"Hadoop" => Some(ReadMethod::Hadoop),
            _ => None,
        },
        shuffle_read_bytes: Number((read.remote.bytes() + read.local.bytes()) as i64).bytes(),
        shuffle_read_records: read.records.count(),
        shuffle_write_bytes: logged.shuffle_write.bytes.bytes(),
        output_bytes: logged.output.bytes.bytes(),
        memory_spill_bytes: logged.memory_spill.bytes(),
        disk_spill_bytes: logged.disk_spill.bytes(),
        peak_execution_bytes: logged.peak_execution.bytes(),
    }
}
