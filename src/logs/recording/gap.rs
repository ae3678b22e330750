//! What a log lacks.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Gap {
    /// The application's first events are absent.
    MissingStart,
    /// Numbered parts of a rolled log are absent: `count` of them, from `first` on.
    MissingParts { first: u64, count: u64 },
    /// Spark compacted the log, and the parts that it replaced are gone.
    Compacted,
    /// A file ends in the middle of an event or of a compressed block.
    Truncated,
    /// A file could not be unpacked to its end.
    DamagedFile { name: String },
    /// Lines that are not events, or events without the fields that identify them.
    UnreadableLines { count: u64 },
    /// Events of a MapReduce job that are broken, or that end an attempt before its start.
    UnreadableEvents { count: u64 },
    /// A MapReduce job succeeded without `tasks` of its tasks.
    MissingTasks { tasks: u64 },
    /// The application has no end, or `jobs` of its jobs have none.
    Unfinished { jobs: usize },
    /// Stages succeeded without `tasks` of their tasks, or `jobs` ended without starting.
    DroppedEvents { tasks: u64, jobs: usize },
    /// Tasks ran on executors whose arrival and cores are not in the log.
    UnannouncedExecutors { count: usize },
    /// Tasks end before they start.
    ClockSteppedBack { tasks: u64 },
    /// Tasks are dated far outside their own stages.
    MisdatedTasks { tasks: u64 },
    /// Other applications in the same files could not be read, the last for this reason.
    OthersLeftOut { count: u64, reason: String },
    /// Stages do not name their parents, as in Spark 1.3.
    NoStageParents,
    /// Data was cached, but no block's size is in the log.
    NoBlockUpdates,
}
