//! A round of pieces, or a loop of rounds.

use std::sync::Arc;

use super::{Column, Demand, LoggedPlan, Name, Prose, RoundFailure};
use crate::units::{Bytes, Time};

section! {
    /// A round's work is given in one of three ways: `times`; `pieces` and `time`; or `data`.
    /// With `rounds` instead, this is a loop.
    #[derive(Default)]
    pub(crate) struct Round {
        pub name: Name,
        /// What the round does, for people.
        pub description: Option<Prose>,
        /// Earlier rounds whose output this one fetches. With neither `reads` nor `after`, the
        /// round before it.
        pub reads: Option<Vec<Name>>,
        /// Earlier rounds that must only have finished.
        pub after: Option<Vec<Name>>,
        /// Pins that this round reads: piece i uses part i.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub uses: Vec<Name>,
        /// Coordinator time before the round may start.
        pub delay: Option<Time>,
        /// It is not due before this time, however early the rounds before it finish.
        pub not_before: Option<Time>,
        /// Its pieces must all start at once, and the job fails if it has too few threads for that.
        pub together: Option<bool>,
        /// How many pieces. Beside `data`, the author's override of the default.
        pub pieces: Option<u32>,
        /// How many of a worker's threads each piece takes. Default: 1.
        pub threads: Option<u32>,
        /// The most of the job's threads that its pieces may take together. Default: 1.
        pub thread_share: Option<f64>,
        /// The share of a piece's time that goes to fetching its input, which `job.slow_start`
        /// lets it do early. Default: 0.
        pub fetching: Option<f64>,
        /// Each piece's time, or with `spread` their mean.
        pub time: Option<Time>,
        /// Every piece's time.
        pub times: Option<Arc<[Time]>>,
        pub data: Option<Data>,
        /// The sigma of a log-normal draw for each piece's time, or with `data` its bytes.
        pub spread: Option<f64>,
        /// The time of the one hot piece.
        pub hot: Option<Time>,
        /// Which piece is hot, has the hot key or holds the indivisible thing. Default: the last.
        pub hot_piece: Option<u32>,
        /// Divides the work given by `times` or `time` among this many pieces instead.
        pub recut: Option<u32>,
        /// This round's own `job.piece_cost`, in a round given by `times` or `time`.
        pub piece_cost: Option<Time>,
        /// The share of that work which is left once the job's code is changed. Default: 1.
        pub work_share: Option<f64>,
        /// Who fixed the count of a round given by `times` or `time`. With `default` it follows
        /// `job.piece_count.default`. Default: `author`.
        pub fixed_by: Option<FixedBy>,
        /// The count follows the cluster: this many pieces for each thread when the round is due.
        pub per_thread: Option<f64>,
        /// How the engine arrived at the count of a round given by `times` or `time`.
        pub sizing: Option<Sizing>,
        /// The workers that its first pieces go to, if they are free. See `job.placed_among`.
        pub placed_on: Option<Arc<[u32]>>,
        /// How long a worker spends warming up once it has its first piece of this round.
        pub cold_start: Option<Time>,
        /// How much longer that takes for each other worker doing so on the same machine.
        pub cold_crowding: Option<Time>,
        /// Bytes that each piece reads, in a round given by `times` or `time`.
        pub bytes: Option<Column<Bytes>>,
        /// Records that each piece reads, likewise.
        pub records: Option<Column<u64>>,
        /// Bytes that each piece leaves for later rounds, likewise.
        pub output_bytes: Option<Column<Bytes>>,
        pub memory: Option<PieceMemory>,
        pub demand: Option<Demand>,
        pub failure: Option<RoundFailure>,
        /// What it does, in a job from a log.
        pub plan: Option<Arc<LoggedPlan>>,
        /// Runs this round, or this loop, that many times.
        pub repeat: Option<u32>,
        /// A loop's body.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub rounds: Vec<Round>,
    }

    /// A count that follows the data and `job.piece_count`: its `split` for a round fixed by files,
    /// and otherwise its `default` and `revise`.
    pub(crate) struct Sizing {
        /// The bytes that are cut into pieces.
        pub volume: Bytes,
        /// Smaller pieces are made, to give each thread this many.
        pub per_thread: Option<f64>,
        /// They are made to reach this many in all.
        pub at_least: Option<u32>,
        /// Files cannot be cut into more pieces than this, for the groups of rows that they hold.
        pub at_most: Option<u32>,
    }

    /// Work as bytes, which leaves the piece count free.
    pub(crate) struct Data {
        /// Bytes to redistribute. Default: the files, or else all output of the rounds read.
        pub bytes: Option<Bytes>,
        /// Stored files, from which the piece count is derived.
        pub files: Option<Files>,
        /// Bytes that one thread works through in a second.
        pub rate: Bytes,
        /// The share of all bytes that have one key, and so go to one piece.
        pub skew: Option<f64>,
        /// Bytes out for each byte in. Default: 1.
        pub output_ratio: Option<f64>,
        /// Default: 100 bytes.
        pub record_size: Option<Bytes>,
        /// What the operation lets the engine do at run time. Default: merge.
        pub allows: Option<Allows>,
        /// This round's own `job.piece_cost`.
        pub piece_cost: Option<Time>,
    }

    pub(crate) struct Files {
        /// How many, when `size` is one size for all. Default: 1.
        pub count: Option<u32>,
        /// One size for all, or a list.
        pub size: Column<Bytes>,
        /// False for formats such as gzip, which one piece must read whole. Default: true.
        pub splittable: Option<bool>,
    }

    /// What a piece needs of its worker's memory.
    #[derive(Default)]
    pub(crate) struct PieceMemory {
        /// Each piece's working set.
        pub working_set: Option<Column<Bytes>>,
        /// More working set for each byte that the piece reads.
        pub per_byte: Option<f64>,
        /// Whether what does not fit goes to scratch disk. If not, the attempt fails.
        /// Default: true.
        pub spills: Option<bool>,
        /// Bytes on disk for each byte of working set that spills. Default: 1.
        pub spill_ratio: Option<f64>,
        /// The working set lies in the worker's `off_heap` pool, if it has one.
        pub off_heap: Option<bool>,
        /// One group or record, in the hot piece, that must fit whole.
        pub indivisible: Option<Bytes>,
        /// What each piece holds outside the engine's books.
        pub untracked: Option<Column<Bytes>>,
    }
}

choice! {
    #[derive(Default)]
    pub(crate) enum Allows {
        Nothing,
        /// Merging small pieces, as an aggregation does.
        #[default]
        Merge,
        /// Splitting large pieces as well, as a join does.
        Split,
    }

    /// Who fixed a round's piece count.
    #[derive(Default)]
    pub(crate) enum FixedBy {
        /// The stored files' sizes and layout.
        Files,
        /// The author, for this round.
        #[default]
        Author,
        /// The author's one number for all: the round follows `job.piece_count.default`.
        Default,
        /// The engine, from what it measured while running.
        Engine,
        /// The platform, which shows no lever.
        Platform,
        /// The cluster's size.
        Cluster,
        /// The pin that the round reads.
        Pin,
        /// A continuous job's declared width.
        Width,
    }
}

/// The fields of a round that can be large, and that few edits touch.
pub(super) const BULK: [&str; 7] =
    ["times", "bytes", "records", "output_bytes", "memory", "placed_on", "plan"];

impl Round {
    pub(super) fn share_bulk_of(&mut self, other: &Self) {
        self.times = other.times.clone();
        self.bytes = other.bytes.clone();
        self.records = other.records.clone();
        self.output_bytes = other.output_bytes.clone();
        self.memory = other.memory.clone();
        self.placed_on = other.placed_on.clone();
        self.plan = other.plan.clone();
    }

    /// Its one piece has no work, and only marks the end of the coordinator's own time.
    pub fn is_closing(&self) -> bool {
        *self.name == *super::CLOSING_ROUND && self.times.as_deref() == Some(&[Time::ZERO])
    }

    #[inline]
    pub fn threads(&self) -> u32 {
        self.threads.unwrap_or(1)
    }
}
