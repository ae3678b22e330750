//! What a log lacks, what that means for a prediction, and what would record it.

use crate::{
    dialect::Dialect,
    logs::recording::Gap,
    wording::{list, plural},
};

impl Dialect {
    /// Without the name of any file.
    pub(super) fn shareable_gap(self, gap: &Gap) -> String {
        match gap {
            Gap::DamagedFile { .. } => self.gap(&Gap::DamagedFile { name: "A file".into() }),
            Gap::OthersLeftOut { count, .. } => self.left_out(*count),
            _ => self.gap(gap),
        }
    }

    fn left_out(self, count: u64) -> String {
        let others = plural(count, &format!("other {}", self.record));
        format!("These files also hold {others} that cannot be opened.")
    }

    pub fn gap(self, gap: &Gap) -> String {
        let Self { record, application, .. } = self;
        match gap {
            Gap::MissingStart => {
                "The start of the log is missing, so settings, executors and early jobs may be \
                 absent from the prediction; open all of its parts together."
                    .into()
            }
            Gap::MissingParts { first, count } => format!(
                "This rolled log lacks {}, the first being number {first}, so the work recorded \
                 there is left out of the prediction; open all of its parts together.",
                plural(*count, "part"),
            ),
            Gap::Compacted => {
                "Spark compacted this log and removed finished jobs from it, so the prediction \
                 covers only the rest; leave spark.history.fs.eventLog.rolling.maxFilesToRetain \
                 unset to keep them."
                    .into()
            }
            Gap::Truncated => format!(
                "The {record} is cut short, so the prediction covers only the work before the cut; \
                 copy the {record} again after the {application} ends.",
            ),
            Gap::DamagedFile { name } => format!(
                "{name} is damaged, so any work recorded after the damage is left out of the \
                 prediction; copy the file again.",
            ),
            Gap::UnreadableLines { count } => format!(
                "{} could not be read, so the prediction may lack some work; use the log as Spark \
                 wrote it.",
                plural(*count, "line"),
            ),
            Gap::UnreadableEvents { count } => format!(
                "{} could not be read, so the prediction may lack some work; use the history as \
                 Hadoop wrote it.",
                plural(*count, "event"),
            ),
            Gap::MissingTasks { tasks } => format!(
                "The history has no finished attempt of {}, so the prediction may have too little \
                 work; use it as Hadoop wrote it.",
                plural(*tasks, "task"),
            ),
            Gap::Unfinished { jobs: 0 } => "The log does not record the application's end, so any \
                later jobs are left out of the prediction; if there were some, copy all of the log \
                again after it ends."
                .into(),
            Gap::Unfinished { jobs } => format!(
                "The {record} has no end for {}, so the prediction covers only the tasks recorded \
                 so far; copy all of the {record} again after the {application} ends.",
                plural(*jobs as u64, "job"),
            ),
            Gap::DroppedEvents { tasks, jobs } => {
                let counts = [(*tasks, "task"), (*jobs as u64, "job")].into_iter();
                let missing: Vec<_> =
                    counts.filter(|it| it.0 > 0).map(|(count, noun)| plural(count, noun)).collect();
                format!(
                    "Events are missing for at least {}, so the prediction may have too little \
                     work; if Spark dropped them, raise \
                     spark.scheduler.listenerbus.eventqueue.capacity.",
                    list(&missing),
                )
            }
            Gap::UnannouncedExecutors { count } => format!(
                "Tasks ran on {} that the log never announces, so cores and arrival times have to \
                 be inferred; a complete log from Spark 1.5 or later records them.",
                plural(*count as u64, "executor"),
            ),
            Gap::ClockSteppedBack { tasks } => format!(
                "The driver's clock was set back, since the end of {} is dated before the start. \
                 Their executors' own timings are used, and the recorded time is too short.",
                plural(*tasks, "task"),
            ),
            Gap::MisdatedTasks { tasks } => format!(
                "The dates of {} lie far outside the stage, so the log was edited or joined from \
                 several. Only the lengths are used.",
                plural(*tasks, "task"),
            ),
            Gap::OthersLeftOut { count, reason } => format!("{} {reason}", self.left_out(*count)),
            Gap::NoStageParents => {
                "The log does not say which stages feed which, so their order has to be inferred \
                 from their times; Spark 1.4 and later record it."
                    .into()
            }
            Gap::NoBlockUpdates => {
                "The application cached data but the log has no block sizes, so what fits in \
                 memory can only be estimated; set spark.eventLog.logBlockUpdates.enabled=true to \
                 record them."
                    .into()
            }
        }
    }
}
