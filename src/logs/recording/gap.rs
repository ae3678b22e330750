//! What a log lacks, what that means for a prediction, and what would record it.

use std::fmt;

use crate::wording::{list, plural};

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

impl Gap {
    /// The sentence without the name of any file, for a scenario that may be shared.
    pub(crate) fn shareable(&self) -> String {
        match self {
            Self::DamagedFile { .. } => Self::DamagedFile { name: "A file".into() }.to_string(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingStart => out.write_str(
                "The start of the log is missing, so settings, executors and early jobs may be \
                 absent from the prediction; open all of its parts together.",
            ),
            Self::MissingParts { first, count } => write!(
                out,
                "This rolled log lacks {}, the first being number {first}, so the work recorded \
                 there is left out of the prediction; open all of its parts together.",
                plural(*count, "part"),
            ),
            Self::Compacted => out.write_str(
                "Spark compacted this log and removed finished jobs from it, so the prediction \
                 covers only the rest; leave spark.history.fs.eventLog.rolling.maxFilesToRetain \
                 unset to keep them.",
            ),
            Self::Truncated => out.write_str(
                "The log is cut short, so the prediction covers only the work before the cut; \
                 copy the log again after the application ends.",
            ),
            Self::DamagedFile { name } => write!(
                out,
                "{name} is damaged, so any work recorded after the damage is left out of the \
                 prediction; copy the file again.",
            ),
            Self::UnreadableLines { count } => write!(
                out,
                "{} could not be read, so the prediction may lack some work; use the log as Spark \
                 wrote it.",
                plural(*count, "line"),
            ),
            Self::UnreadableEvents { count } => write!(
                out,
                "{} could not be read, so the prediction may lack some work; use the history as \
                 Hadoop wrote it.",
                plural(*count, "event"),
            ),
            Self::MissingTasks { tasks } => write!(
                out,
                "The history has no finished attempt of {}, so the prediction may have too little \
                 work; use it as Hadoop wrote it.",
                plural(*tasks, "task"),
            ),
            Self::Unfinished { jobs: 0 } => out.write_str(
                "The log does not record the application's end, so any later jobs are left out of \
                 the prediction; if there were some, copy all of the log again after it ends.",
            ),
            Self::Unfinished { jobs } => write!(
                out,
                "The log has no end for {}, so the prediction covers only the tasks recorded so \
                 far; copy all of the log again after the application ends.",
                plural(*jobs as u64, "job"),
            ),
            Self::DroppedEvents { tasks, jobs } => {
                let counts = [(*tasks, "task"), (*jobs as u64, "job")].into_iter();
                let missing: Vec<_> =
                    counts.filter(|it| it.0 > 0).map(|(count, noun)| plural(count, noun)).collect();
                write!(
                    out,
                    "Events are missing for at least {}, so the prediction may have too little \
                     work; if Spark dropped them, raise \
                     spark.scheduler.listenerbus.eventqueue.capacity.",
                    list(&missing),
                )
            }
            Self::UnannouncedExecutors { count } => write!(
                out,
                "Tasks ran on {} that the log never announces, so cores and arrival times have to \
                 be inferred; a complete log from Spark 1.5 or later records them.",
                plural(*count as u64, "executor"),
            ),
            Self::ClockSteppedBack { tasks } => write!(
                out,
                "The driver's clock was set back, since the end of {} is dated before the start. \
                 Their executors' own timings are used, and the recorded time is too short.",
                plural(*tasks, "task"),
            ),
            Self::MisdatedTasks { tasks } => write!(
                out,
                "The dates of {} lie far outside the stage, so the log was edited or joined from \
                 several. Only the lengths are used.",
                plural(*tasks, "task"),
            ),
            Self::OthersLeftOut { count, reason } => write!(
                out,
                "These files also hold {} that cannot be opened. {reason}",
                plural(*count, "other application"),
            ),
            Self::NoStageParents => out.write_str(
                "The log does not say which stages feed which, so their order has to be inferred \
                 from their times; Spark 1.4 and later record it.",
            ),
            Self::NoBlockUpdates => out.write_str(
                "The application cached data but the log has no block sizes, so what fits in \
                 memory can only be estimated; set spark.eventLog.logBlockUpdates.enabled=true to \
                 record them.",
            ),
        }
    }
}
