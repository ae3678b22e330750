//! Why a log was refused.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LogError {
    /// Nothing given holds anything, litter aside.
    Empty,
    /// `name` is the first of the files, none of which holds events.
    NotAnEventLog {
        name: String,
    },
    Unsupported {
        name: String,
        format: &'static str,
    },
    Damaged {
        name: String,
    },
    /// It lacks the directory that ends a zip.
    CutZip {
        name: String,
    },
    Unreadable {
        name: String,
        cause: String,
    },
    NotOneEventALine,
    NoJobs,
    /// There is no job, and no end of the application either.
    CutBeforeJobs,
    /// There is work in the log, but no job's start.
    OnlyLaterPart,
    TooOld,
    NotMilliseconds,
    /// A MapReduce job's submission cannot be read, or is not there yet.
    AlteredHistory,
    CutHistory,
    ObsoleteHistory,
    /// Flink's JSON is broken, or holds no reply that describes a job.
    AlteredArchive,
    NoFlinkJob,
    FlinkBatch,
    Over(Limit),
}

impl fmt::Display for LogError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => out.write_str("There is no event log here: the input is empty."),
            Self::NotAnEventLog { name } => write!(
                out,
                "{name} is not a Spark event log, which holds one JSON event a line and is \
                 written to spark.eventLog.dir when spark.eventLog.enabled is true, nor a \
                 MapReduce job's .jhist file, nor a Flink job's archive.",
            ),
            Self::Unsupported { name, format } => {
                write!(out, "{name} is {format}, which cannot be read: unpack it first.")
            }
            Self::Damaged { name } => {
                write!(out, "{name} is damaged or cut short before any job: copy it again.")
            }
            Self::CutZip { name } => write!(out, "{name} is a zip whose end is missing, and with it the list of its files: copy it again."),
Self::Unreadable { name, cause } => write!(out, "{name} could not be read: {cause}."),
            Self::NotOneEventALine => out.write_str(
                "No job could be read, since the log does not hold one valid event a line: use it \
                 as Spark wrote it, not edited, indented or made into an array.",
            ),
            Self::NoJobs => out.write_str("The log holds no job, so there is nothing to simulate."),
            Self::CutBeforeJobs => out.write_str(
                "The log holds no job and no end of the application, so it was cut off or copied \
                 before the first job: copy it again after the application ends.",
            ),
            Self::OnlyLaterPart => out.write_str(
                "The log holds no job's start, so it is probably a later part of a rolled log: \
                 open all of its parts together.",
            ),
            Self::TooOld => out.write_str(
                "The log is from a Spark older than 1.3, which records neither job times nor \
                 executors.",
            ),
            Self::NotMilliseconds => out.write_str(
                "The log's times were rewritten in seconds or some other form: use it as Spark \
                 wrote it, with milliseconds since 1970.",
            ),
            Self::AlteredHistory => out.write_str(
                "No job could be read from this MapReduce history: use it as Hadoop wrote it, not \
                 edited, indented or saved as text.",
            ),
            Self::CutHistory => out.write_str(
                "This MapReduce history does not hold its job's submission, so it was cut off or \
                 copied too soon: copy it again after the job ends.",
            ),
            Self::ObsoleteHistory => out.write_str(
                "This history is from Hadoop 1. Only the .jhist files of Hadoop 2 and later are read.",
            ),
            Self::AlteredArchive => out.write_str("This Flink archive or reply is cut short or altered: copy it again as Flink wrote it."),
Self::NoFlinkJob => out.write_str("These replies from Flink describe no job: add the reply to /jobs/<id>, or open the job's archive."),
Self::FlinkBatch => out.write_str("This Flink job ran in batch mode, and only streaming jobs are read."),
Self::Over(limit) => write!(out, "The log is over the limit of {}.", limit.name()),
        }
    }
}

impl std::error::Error for LogError {}

/// Everything that can grow. Counts cover all the applications read together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Limit {
    UnpackedBytes,
    /// Work that is not paid for: see `meter::Work`.
    IdleWork,
    Depth,
    InnerZipBytes,
    ZstdWindow,
    NeededLineBytes,
    AnyLineBytes,
    LineObjects,
    Lines,
    StrayLines,
    Files,
    Applications,
    Tasks,
    Stages,
    StageAttempts,
    Jobs,
    Queries,
    Executors,
    Rdds,
    Links,
    FlinkBytes,
    BlockUpdates,
}

impl Limit {
    pub(in crate::logs) const COUNT: usize = Self::BlockUpdates as usize + 1;

    pub(in crate::logs) fn bound(self) -> u64 {
        self.entry().0
    }

    fn name(self) -> &'static str {
        self.entry().1
    }

    fn entry(self) -> (u64, &'static str) {
        match self {
            Self::UnpackedBytes => (20_000_000_000, "20 GB unpacked"),
            Self::IdleWork => (
                2_000_000_000,
                "work for its size: it unpacks to far more than its jobs and tasks account for. \
                 If it is a real log, unpack it first",
            ),
            Self::Depth => (4, "archives 4 deep"),
            Self::InnerZipBytes => (128_000_000, "128 MB for a zip packed inside another file"),
            Self::ZstdWindow => (128 << 20, "128 MiB for zstd's window (--long=27)"),
            Self::NeededLineBytes => (64_000_000, "64 MB for the line of a job, stage or task"),
            Self::AnyLineBytes => (1_000_000_000, "1 GB for any line"),
            Self::LineObjects => (1_000_000, "1 million objects in the line of one event"),
            Self::Lines => (100_000_000, "100 million lines"),
            Self::StrayLines => (1_000_000, "1 million lines in a row that are not events"),
            Self::Files => (100_000, "100,000 files"),
            Self::Applications => (10_000, "10,000 applications"),
            Self::Tasks => (5_000_000, "5 million task attempts"),
            Self::Stages => (100_000, "100,000 stages"),
            Self::StageAttempts => (200_000, "200,000 stage attempts"),
            Self::Jobs => (200_000, "200,000 jobs"),
            Self::Queries => (200_000, "200,000 SQL executions"),
            Self::Executors => (200_000, "200,000 executors or containers"),
            Self::Rdds => (1_000_000, "1 million RDDs"),
            Self::Links => (20_000_000, "20 million links between jobs, stages and RDDs"),
            Self::FlinkBytes => (256_000_000, "256 MB for a Flink archive or reply"),
            Self::BlockUpdates => (5_000_000, "5 million updates of cached blocks"),
        }
    }
}
