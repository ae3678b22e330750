//! What a log's messages say went wrong. Only their first lines are kept, so each is judged here,
//! while the whole of it is at hand.

use super::lenient::short;
use crate::{
    logs::recording::{Loss, Trouble},
    scenario::FailureCause as Cause,
};

/// Options that a crashed JVM's diagnostics echo, and that say nothing of why it crashed.
const JVM_OPTIONS: [&str; 2] = ["onoutofmemoryerror", "errorfile"];

/// A block of over 2 GiB fits in no buffer.
const LARGE_BLOCK: [&str; 3] =
    ["too large frame", "size exceeds integer.max_value", "adjusted frame length exceeds"];

/// Lower case, for matching.
struct Words(String);

impl Words {
    fn of(message: &str) -> Self {
        let lower = message.to_ascii_lowercase();
        Self(JVM_OPTIONS.iter().fold(lower, |text, option| text.replace(option, "")))
    }

    /// Without stack frames, whose class names mention all sorts of things.
    fn of_exception(message: &str) -> Self {
        let is_frame = |line: &&str| line.starts_with("\tat ") || line.starts_with("  File ");
        Self::of(&message.lines().filter(|line| !is_frame(line)).collect::<Vec<_>>().join("\n"))
    }

    fn say(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.0.contains(sign))
    }

    fn give_exit_code(&self, codes: &[&str]) -> bool {
        let words = || self.0.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
        let words = || words().filter(|word| !word.is_empty());
        words().zip(words().skip(1)).any(|(before, word)| {
            ["code", "status", "is", "exitcode"].contains(&before) && codes.contains(&word)
        })
    }
}

/// Why an executor left. The order matters: a reclaimed executor, too, may end on signal 9.
pub(in crate::logs) fn loss(reason: &str) -> Loss {
    let words = Words::of(reason);
    let over_its_container = ["oomkilled", "memory limit", "memory used", "resource: memory"];
    match () {
        () if words.say(&["downscal", "autoscal", "cluster termination", "cluster resiz"]) => {
            Loss::Scaled
        }
        () if words.say(&["decommission"]) => Loss::Decommissioned,
        () if words.say(&["lost* node", "lost node", "worker lost", "spot instance"])
            || words.say(&["node shutdown", "node is shutting down", "nodelost"]) =>
        {
            Loss::Node
        }
        () if words.say(&["preempt", "deleted"]) => Loss::Preempted,
        () if words.say(&["ephemeral", "no space left"]) || words.give_exit_code(&["53"]) => {
            Loss::Died(Cause::Disk)
        }
        () if words.say(&over_its_container) => Loss::Died(Cause::ContainerMemory),
        () if words.say(&["outofmemory", "out of memory"]) || words.give_exit_code(&["52"]) => {
            Loss::Died(Cause::Heap)
        }
        () if words.say(&["killed by driver", "explicit termination", "dynamic allocation"]) => {
            Loss::Dismissed
        }
        () if words.give_exit_code(&["137", "-103", "-104"]) => Loss::Died(Cause::ContainerMemory),
        () if words.say(&["core dumped", "sigsegv"])
            || words.give_exit_code(&["134", "135", "139"]) =>
        {
            Loss::Died(Cause::Crash)
        }
        () if words.say(&["evicted"]) => Loss::Preempted,
        () if words.say(&["heartbeat"]) || words.give_exit_code(&["1", "50", "51", "56"]) => {
            Loss::Died(Cause::Unknown)
        }
        () => Loss::Unexplained,
    }
}

/// Why a task threw, from its exception and those that caused it.
pub(in crate::logs) fn thrown(exception: &str) -> Cause {
    let words = Words::of_exception(exception);
    let of_the_gpu = ["gpu outofmemory", "gpuretryoom", "gpusplitandretryoom", "gpuoom"];
    // These lie outside the heap, so it is the container that lacks room.
    let native = ["direct buffer memory", "outofdirectmemory", "native thread", "cpuretryoom"];
    let is_python = words.say(&["\nmemoryerror", "arraymemoryerror"]);
    match () {
        () if words.say(&of_the_gpu) || words.say(&["cuda out of memory", "rmm failure"]) => {
            Cause::GpuMemory
        }
        () if words.say(&["cudaerrormemoryallocation"]) => Cause::GpuMemory,
        () if words.say(&["no space left", "disk quota", "valid local directory"]) => Cause::Disk,
        () if words.say(&LARGE_BLOCK) => Cause::LargeBlock,
        () if words.say(&native) || is_python => Cause::ContainerMemory,
        () if words.say(&["outofmemory", "unable_to_acquire_memory"]) => Cause::Heap,
        () if words.say(&["worker exited unexpectedly", "segmentation fault"]) => Cause::Crash,
        () => Cause::Exception,
    }
}

/// Why a MapReduce attempt failed. Hadoop gives an error's message without its class.
pub(in crate::logs) fn of_attempt(error: &str) -> Cause {
    let words = Words::of_exception(error);
    match () {
        () if words.say(&["java heap space", "gc overhead limit"]) => Cause::Heap,
        () if words.say(&["running beyond", "memory limit"]) => Cause::ContainerMemory,
        () if words.say(&["lost* node", "too many fetch"]) => Cause::LostExecutors,
        () if words.say(&["exception from container-launch"]) => Cause::Crash,
        () if words.0.starts_with("attemptid:") && words.say(&["timed out after"]) => {
            Cause::Timeout
        }
        () if words.0.trim().is_empty() => Cause::Unknown,
        () => thrown(error),
    }
}

/// Why a job, a query or a stream ended in an error.
pub(in crate::logs) fn of_driver(message: &str) -> Trouble {
    let words = Words::of_exception(message);
    let too_large =
        ["to build and broadcast", "maxresultsize", "cannot broadcast the table", "outofmemory"];
    let of_a_task = words.say(&["most recent failure"]);
    let cause = match () {
        () if words.say(&LARGE_BLOCK) && of_a_task => Cause::LargeBlock,
        () if of_a_task && words.say(&["fetchfailed"]) => Cause::LostExecutors,
        () if words.say(&["executorlostfailure"]) => loss(message).cause(),
        () if of_a_task => thrown(message),
        () if words.say(&too_large) => Cause::DriverMemory,
        () if words.say(&["master removed", "number of executor failures"])
            || words.say(&["cannot run anywhere", "due to node and executor"]) =>
        {
            Cause::LostExecutors
        }
        () if words.say(&["cancel", "interruptedexception", "was shut down", "been shutdown"]) => {
            Cause::Cancelled
        }
        () if words.0.trim().is_empty() => Cause::Unknown,
        () if words.say(&["no space left"]) => Cause::Disk,
        () => Cause::Exception,
    };
    let is_routine = cause == Cause::Cancelled
        && words.say(&["adaptive", "no longer need", "] was stopped", "stage is not needed"]);
    let is_of_shutdown =
        cause == Cause::Cancelled && words.say(&["was shut down", "been shutdown"]);
    Trouble { cause, message: gist(message), task: named_task(message), is_routine, is_of_shutdown }
}

/// The stage and the task's index, from "Task 3 in stage 1.0 failed 4 times".
fn named_task(message: &str) -> Option<(u32, u32)> {
    let (index, rest) = message.split_once("failure: Task ")?.1.split_once(" in stage ")?;
    Some((rest.split_once('.')?.0.parse().ok()?, index.parse().ok()?))
}

/// The line that says what went wrong. Spark's preamble only repeats where, and a Python
/// traceback names its error last.
pub(in crate::logs) fn gist(message: &str) -> String {
    let message = message.trim_start();
    let after_preamble = message.split_once("most recent failure: Lost task ");
    let said =
        after_preamble.and_then(|(_, rest)| rest.split_once("): ")).map_or(message, |it| it.1);
    let traceback = said.split_once("Traceback (most recent call last):");
    let error =
        traceback.and_then(|(_, rest)| rest.lines().find(|it| it.starts_with(char::is_alphabetic)));
    let cause = || said.lines().rev().find_map(|line| line.strip_prefix("Caused by: "));
    let says_nothing = said.lines().next().is_some_and(|first| first.trim_end().ends_with(':'));
    short(error.or_else(|| cause().filter(|_| says_nothing)).unwrap_or(said))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_losing_an_executor_is_told_apart() {
        let crashed = "Exit status: 134. Diagnostics:\njava -XX:OnOutOfMemoryError='kill %p'";
        for (reason, expected) in [
            ("Container killed by YARN for exceeding memory limits.", Cause::ContainerMemory),
            ("exited with exit code 137. termination reason: OOMKilled", Cause::ContainerMemory),
            ("Command exited with code 52", Cause::Heap),
            ("Exit status: 143. # java.lang.OutOfMemoryError: Java heap space", Cause::Heap),
            (crashed, Cause::Crash),
            ("Evicted: The node was low on resource: ephemeral-storage", Cause::Disk),
            ("Executor heartbeat timed out after 130512 ms", Cause::Unknown),
        ] {
            assert_eq!(loss(reason), Loss::Died(expected), "{reason}");
        }
        for (reason, expected) in [
            ("Executor decommission: exit code 137", Loss::Decommissioned),
            ("Exit status: -100. Container released on a *lost* node.", Loss::Node),
            ("Container 7 on host: a was preempted.", Loss::Preempted),
            (r#"{"cause":"cluster downscaling"}"#, Loss::Scaled),
            ("Executor killed by driver.", Loss::Dismissed),
            ("Executor 52 on 10.0.0.137 exited with code 143", Loss::Unexplained),
        ] {
            assert_eq!(loss(reason), expected, "{reason}");
        }
    }

    #[test]
    fn each_kind_of_memory_is_told_apart() {
        for (exception, expected) in [
            ("java.lang.OutOfMemoryError: Java heap space", Cause::Heap),
            ("SparkException\nCaused by: java.lang.OutOfMemoryError", Cause::Heap),
            ("java.lang.OutOfMemoryError: Direct buffer memory", Cause::ContainerMemory),
            ("PythonException: Traceback\nMemoryError", Cause::ContainerMemory),
            ("com.nvidia.spark.rapids.jni.GpuRetryOOM: GPU OutOfMemory", Cause::GpuMemory),
            ("torch.OutOfMemoryError: CUDA out of memory", Cause::GpuMemory),
            ("java.io.IOException: closed\n\tat a.OutOfMemoryGuard.run", Cause::Exception),
        ] {
            assert_eq!(thrown(exception), expected, "{exception}");
        }
    }

    #[test]
    fn a_jobs_message_gives_its_task_and_the_error_that_ends_a_traceback() {
        let trouble = of_driver(
            "Job aborted due to stage failure: Task 3 in stage 5.0 failed 4 times, most recent \
             failure: Lost task 3.3 in stage 5.0 (TID 9) (a executor 1): PythonException: \
             Traceback (most recent call last):\n  File \"a.py\"\n    1 / 0\nZeroDivisionError: \
             division by zero\n\n\tat org.apache",
        );
        assert_eq!((trouble.cause, trouble.task), (Cause::Exception, Some((5, 3))));
        assert_eq!(trouble.message, "ZeroDivisionError: division by zero");
    }
}
