//! Spark's words, and how it is told each lever.

mod code;
mod conf;
mod settings;

use settings::terms;

use super::{Dialect, Noun};
use crate::scenario::FixedBy;

pub(super) const SPARK: Dialect = Dialect {
    worker: Noun("executor"),
    piece: Noun("task"),
    round: Noun("stage"),
    // Not a core, since a task may take several.
    thread: Noun("slot"),
    coordinator: Noun("driver"),
    pin: Noun("cache"),
    recovery_point: Noun("checkpoint"),
    output_server: Noun("shuffle service"),
    log: "Spark log",
    record: "log",
    application: "application",
    numbered_round: |stage| format!("stage {stage}"),
    place: |(stage, task)| format!("task {task} of stage {stage}"),
    count_setting: |fixed_by| match fixed_by {
        FixedBy::Default => Some("spark.sql.shuffle.partitions"),
        FixedBy::Engine => Some("spark.sql.adaptive.advisoryPartitionSizeInBytes"),
        FixedBy::Files => Some("spark.sql.files.maxPartitionBytes"),
        _ => None,
    },
    terms,
    read: conf::read,
};
