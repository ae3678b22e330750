//! What a round from a log does, operator by operator. It travels wherever the scenario does, so
//! tables are known only by number. It decides nothing of how the round runs.

use super::{limits, validate::each};
use crate::{
    error::{Error, require},
    units::{Bytes, Time},
};

/// The round that holds the coordinator's time after the last piece of a logged job.
pub(crate) const CLOSING_ROUND: &str = "end";

section! {
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct LoggedPlan {
        /// Each comes after its inputs, so the last is what the round ends in.
        pub operators: Vec<PlanOperator>,
        /// All its pieces' time in the log, of which the operators' times are parts.
        pub work: Time,
        /// What decided how many of its pieces have work to do.
        pub counted_by: Option<CountedBy>,

        /// The engine's number for the statement that it ran for.
        pub query: Option<u64>,
        /// The length of that statement's plan as text, by which planning it takes time.
        pub size: Option<Bytes>,
        /// The part of its `delay` in which the coordinator listed files.
        pub listing: Option<Time>,
        /// The coordinator's time after it, to commit the files that it wrote.
        pub commit: Option<Time>,
        pub batch: Option<StreamBatch>,
    }

    /// A figure that the log does not give is absent.
    #[derive(Default)]
    pub(crate) struct PlanOperator {
        pub kind: OperatorKind,
        /// The places of the operators that feed it. A join's left side comes first.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub inputs: Vec<u32>,
        /// The rows that it put out.
        pub rows: Option<u64>,
        /// The size of its files, or of its rows in memory where it moves them between rounds.
        pub bytes: Option<Bytes>,
        pub files: Option<u64>,
        /// The folders that a write divides its files among.
        pub folders: Option<u64>,
        /// Its own time, summed over the pieces.
        pub time: Option<Time>,
        /// The table that it reads or writes, or that most of its rows first came from.
        pub table: Option<u32>,
        pub format: Option<FileFormat>,
        /// Scans with one number read the same data in full.
        pub reading: Option<u32>,
        /// The two ends of a shuffle or a broadcast have one number.
        pub exchange: Option<u64>,
        /// The side of a join that must be seen piece by piece, and so cannot be broadcast.
        pub streams: Option<JoinSide>,
    }

    /// A round's batch of a stream, and the state that the round kept after it.
    #[derive(Copy)]
    pub(crate) struct StreamBatch {
        pub stream: u32,
        pub number: u64,
        pub state_rows: Option<u64>,
        pub state_bytes: Option<Bytes>,
    }
}

choice! {
    #[derive(Default)]
    pub(crate) enum OperatorKind {
        /// Of stored files.
        Scan,
        DatabaseScan,
        CacheScan,
        /// Any other rows that enter the job: a range, a collection, a stream.
        Source,
        ShuffleRead,
        BroadcastRead,
        Filter,
        /// A function of the author's.
        #[default]
        Map,
        /// A Python function that is called for each row.
        Python,
        /// One that is called for many rows at once.
        PythonBatches,
        Aggregate,
        Sort,
        Window,
        Explode,
        ShuffleJoin,
        BroadcastJoin,
        /// A join that compares every row with every row.
        NestedLoopJoin,
        Union,
        Coalesce,
        Limit,
        /// What a stream keeps between batches.
        State,
        ShuffleWrite,
        Broadcast,
        Write,
        /// A pass that only finds the ranges for a sort.
        Sample,
        /// A pass that only finds the columns' types.
        InferSchema,
        ListFiles,
    }

    pub(crate) enum FileFormat {
        /// Parsed whole, whichever columns are wanted: CSV, JSON, lines.
        Text,
        /// Read by column, a group of rows at a time: Parquet, ORC.
        Columnar,
    }

    pub(crate) enum JoinSide {
        Left,
        Right,
        Both,
    }

    #[derive(PartialOrd, Ord)]
    pub(crate) enum CountedBy {
        /// Files that one piece must read whole, or their groups of rows.
        Unsplittable,
        Coalesce,
        /// A count given in the code.
        Repartition,
        /// A window with no partition.
        Window,
        /// A database read's own bounds, or its lack of them.
        Jdbc,
        /// The engine's merging of small partitions.
        Adaptive,
        /// The setting for shuffles, or for the size of splits.
        Setting,
        /// A few keys hold every row.
        Keys,
        /// The setting for shuffles, as it stood when a stream's checkpoint was first written.
        Checkpoint,
    }

    /// What a job was written in.
    #[derive(PartialOrd, Ord)]
    pub(crate) enum Language {
        /// Or Java.
        Scala,
        Sql,
        R,
        Python,
    }
}

impl OperatorKind {
    pub fn is_join(self) -> bool {
        matches!(self, Self::ShuffleJoin | Self::BroadcastJoin | Self::NestedLoopJoin)
    }
}

impl LoggedPlan {
    /// The operators of one kind, each with its place.
    pub fn all(&self, kind: OperatorKind) -> impl Iterator<Item = (usize, &PlanOperator)> + Clone {
        self.operators.iter().enumerate().filter(move |(_, operator)| operator.kind == kind)
    }

    pub fn has(&self, kind: OperatorKind) -> bool {
        self.all(kind).next().is_some()
    }

    /// An operator's input, 0 for the left and 1 for the right.
    pub fn input(&self, operator: &PlanOperator, side: usize) -> Option<&PlanOperator> {
        self.operators.get(*operator.inputs.get(side)? as usize)
    }

    /// The place of the operator that `counted_by` lies in, or first shows in.
    pub fn counting_operator(&self) -> Option<usize> {
        let kinds: &[_] = match self.counted_by? {
            CountedBy::Unsplittable => &[OperatorKind::Scan],
            CountedBy::Coalesce => &[OperatorKind::Coalesce],
            CountedBy::Window => &[OperatorKind::Window],
            CountedBy::Jdbc => &[OperatorKind::DatabaseScan],
            _ => &[OperatorKind::ShuffleRead, OperatorKind::Scan],
        };
        let largest = |&kind| self.all(kind).max_by_key(|(_, operator)| operator.bytes);
        kinds.iter().find_map(largest).map(|(place, _)| place)
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        limits::PLAN_OPERATORS.check(self.operators.len() as u64, "operators")?;
        let mut is_taken = Vec::new();
        each(&self.operators, "operators", |operator| {
            let mut take = |&input: &u32| {
                is_taken.get_mut(input as usize).is_some_and(|it| !std::mem::replace(it, true))
            };
            let is_tree = operator.inputs.iter().all(&mut take);
            is_taken.push(false);
            require(is_tree, "inputs", "must be places of earlier operators that feed no other")
        })
    }
}
