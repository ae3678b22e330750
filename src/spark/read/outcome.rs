//! Reads how a task went: why it ended, and its metrics.

use super::events::{EndReason, Metrics};
use super::lenient::{Number, Text};
use crate::spark::recording::{Locality, ReadMethod, TaskEnd, TaskMetrics};

/// A fetch failure's source is left for the caller, who knows the executors.
pub(super) fn task_end(end: &EndReason) -> TaskEnd {
    match end.reason.bytes() {
        b"Success" | b"Resubmitted" => TaskEnd::Success,
        b"FetchFailed" => TaskEnd::FetchFailed { source: None },
        b"TaskKilled" | b"TaskCommitDenied" => TaskEnd::Killed,
        b"ExceptionFailure" if threw_for_memory(end) => TaskEnd::OutOfMemory,
        b"ExecutorLostFailure" if died_for_memory(&end.loss) => TaskEnd::OutOfMemory,
        b"ExecutorLostFailure" => TaskEnd::ExecutorLost,
        _ => TaskEnd::Failed,
    }
}

/// `MemoryError` covers the JVM's, Spark's and Python's errors; the GPU plugin's end in `OOM`.
fn threw_for_memory(end: &EndReason) -> bool {
    let (class, description, trace) =
        (end.class.whole(), end.description.whole(), end.trace.whole());
    let causes = trace.lines().filter(|line| line.starts_with("Caused by:"));
    let mut said = [&*class, &*description].into_iter().chain(causes);
    class.ends_with("OOM")
        || said.any(|it| it.contains("MemoryError") || it.contains("OutOfMemory"))
}

/// Whether an executor's loss was for memory. Spark exits with 52 on an `OutOfMemoryError`, and
/// 137 is the kernel's kill, which is also how a reclaimed executor may end.
pub(super) fn died_for_memory(reason: &Text) -> bool {
    const SIGNS: [&str; 5] =
        ["outofmemory", "oomkilled", "memory limit", "out of memory", "memory used"];
    let reason = reason.whole().to_ascii_lowercase();
    let words = || reason.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let exit_code = || {
        let mut pairs = words().zip(words().skip(1));
        pairs.any(|pair| matches!(pair, ("code" | "status" | "is" | "exitcode", "52" | "137")))
    };
    let reclaimed = ["decommission", "preempt", "deleted"].iter().any(|it| reason.contains(it));
    SIGNS.iter().any(|sign| reason.contains(sign)) || (!reclaimed && exit_code())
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
