//! Flink's words.

use super::{Dialect, Noun, PLAIN};

pub(super) const FLINK: Dialect = Dialect {
    worker: Noun("TaskManager"),
    piece: Noun("subtask"),
    // As its batch mode calls them.
    round: Noun("stage"),
    thread: Noun("slot"),
    coordinator: Noun("JobManager"),
    pin: Noun("cache"),
    recovery_point: Noun("checkpoint"),
    output_server: Noun("shuffle service"),
    ..PLAIN
};
