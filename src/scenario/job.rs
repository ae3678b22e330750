//! What is computed, and by which kind of engine.

use super::{InputRate, Operator, Pin, Reload, Round, Scheduler, Shared, work::CheckedWork};
use crate::units::{Bytes, Time};

section! {
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Job {
        /// They are like Spark, MapReduce and Flink.
        pub engine: Engine,
        /// Where a finished piece's output lives. Default: worker; durable for disk-to-disk.
        pub output: Option<Output>,
        /// What a loss makes the job do again. Default: redo.
        pub recovery: Option<Recovery>,
        /// Failed attempts of one piece that fail the job. Default: 4.
        pub attempts: Option<u32>,
        /// How long a round keeps its pieces for the workers that hold their pins' parts.
        pub locality_wait: Option<Time>,
        /// Multiplies the data: bytes, records, memory, pins and the time they take. Default: 1.
        pub scale: Option<f64>,
        /// The time that any piece takes however little it holds: added to a round given as data,
        /// and taken to be part of a listed time.
        pub piece_cost: Option<Time>,
        pub piece_count: Option<PieceCount>,
        /// The `cluster.workers` for which the rounds' `placed_on` holds. With another count, pieces
        /// are scattered over the workers.
        pub placed_among: Option<u32>,
        /// How other runs of the job differed from what the rest of this predicts.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub paces: Vec<super::Pace>,
        /// More work follows these rounds, of which nothing is known. The job has no finishing time.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub incomplete: bool,
        pub speculation: Option<Speculation>,
        /// MapReduce's slow start. Where a round reads only one that reads no other, its pieces
        /// take their places once this share of that one is done. Default: 1.
        pub slow_start: Option<f64>,
        #[serde(skip_serializing_if = "Shared::is_empty")]
        #[cfg_attr(test, schemars(with = "Vec<Round>"))]
        pub rounds: Shared<Round>,
        #[serde(skip_serializing_if = "Shared::is_empty")]
        #[cfg_attr(test, schemars(with = "Vec<Pin>"))]
        pub pins: Shared<Pin>,
        #[serde(skip)]
        pub checked: CheckedWork,

        /// How long a continuous job is followed. The fields below it are also for such a job alone.
        pub until: Option<Time>,
        /// Records a second: one number, or a list of steps with `at` and `rate`.
        pub input_rate: Option<InputRate>,
        /// The units in which keys and their state are dealt to subtasks. Default: 128.
        pub key_groups: Option<u32>,
        /// A recovery point begins at each multiple of this. Default: there are none.
        pub recovery_interval: Option<Time>,
        /// How long each recovery point pauses the job.
        pub recovery_cost: Option<Time>,
        /// How long a recovery point waits behind queued records while the job has a backlog.
        pub recovery_wait: Option<Time>,
        /// How long any restart takes, before state is loaded.
        pub restart: Option<Time>,
        /// Bytes a second at which each worker loads state in a restart. Default: at once.
        pub state_rate: Option<Bytes>,
        /// Which state a restart loads. Default: moved.
        pub reload: Option<Reload>,
        /// Whether a change of width takes a recovery point before it stops. Default: true.
        pub tooling: Option<bool>,
        /// Whether a warning makes it take a recovery point. Flink's does not. Default: true.
        pub heeds_warnings: Option<bool>,
        /// Whether a loss fails it if it takes no recovery points, as in Flink. Default: false.
        pub needs_recovery_points: Option<bool>,
        /// Whether a thread is a slot, in which subtask i of every operator runs at its own rate,
        /// as in Flink. Default: false.
        pub shares_slots: Option<bool>,
        /// Without tooling, how long the job stays down before someone restarts it.
        pub outage: Option<Time>,
        pub scheduler: Option<Scheduler>,
        /// How busy autoscaling aims to keep the busiest thread. Default: 0.7.
        pub utilization: Option<f64>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub operators: Vec<Operator>,
    }

    /// A piece that runs far longer than its round's others gets a second attempt elsewhere.
    #[serde(default)]
    pub(crate) struct Speculation {
        /// The share of the round's pieces that must have finished.
        pub quantile: f64,
        /// How many times their median an attempt must have run for.
        pub multiplier: f64,
    }

    /// Who fixes the piece count of rounds that do not state one.
    #[serde(default)]
    pub(crate) struct PieceCount {
        /// The author's one number for every redistribution.
        pub default: u32,
        /// The most bytes in one piece of a stored file.
        pub split: Bytes,
        /// Pack small files together, each weighing this much more than its size, and split finer
        /// where that gives every thread a piece.
        pub pack: Option<Bytes>,
        /// The engine re-divides a round when it becomes due.
        pub revise: Option<Revise>,
        /// The platform cuts each stored file, and all other data, at this size, whatever the
        /// author says.
        pub hidden: Option<Bytes>,
        /// Whether rounds with `per_thread` follow the cluster's size.
        pub follow_cluster: bool,
    }

    #[serde(default)]
    pub(crate) struct Revise {
        /// Neighbouring pieces are merged up to this size, and large ones split down to it.
        pub target: Bytes,
        /// Merge less where that gives every thread a piece. Default: only for a round with `sizing`.
        pub fill_threads: Option<bool>,
        /// A piece is large when it is over both this many times the median and `large`.
        pub large_factor: f64,
        /// The least size of a large piece.
        pub large: Bytes,
    }
}

choice! {
    #[derive(Default)]
    pub(crate) enum Engine {
        /// Like Spark.
        #[default]
        Batch,
        /// Like MapReduce. It has no pins.
        DiskToDisk,
        /// Like Flink.
        Continuous,
    }

    pub(crate) enum Output {
        /// Lost with the worker.
        Worker,
        /// Served by a process on the machine: outlives the worker, but not the machine.
        Server,
        /// Never lost.
        Durable,
    }

    #[derive(Default)]
    pub(crate) enum Recovery {
        /// Only the lost pieces.
        #[default]
        Redo,
        /// Everything but finished rounds with durable output.
        Restart,
    }
}

impl Job {
    /// As written: each loop is followed by the rounds in it, once.
    pub fn all_rounds(&self) -> Vec<&Round> {
        fn within(rounds: &[Round]) -> Vec<&Round> {
            rounds.iter().flat_map(|it| [it].into_iter().chain(within(&it.rounds))).collect()
        }
        within(&self.rounds)
    }

    pub fn output(&self) -> Output {
        self.output.unwrap_or(match self.engine {
            Engine::DiskToDisk => Output::Durable,
            _ => Output::Worker,
        })
    }

    pub fn attempts(&self) -> u32 {
        self.attempts.unwrap_or(4)
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }
}

impl Default for Speculation {
    fn default() -> Self {
        Self { quantile: 0.9, multiplier: 3.0 }
    }
}

impl Default for PieceCount {
    fn default() -> Self {
        Self {
            default: 200,
            split: Bytes::mebibytes(128),
            pack: None,
            revise: None,
            hidden: None,
            follow_cluster: true,
        }
    }
}

impl Revise {
    /// Merging to fill the threads stops at pieces this small.
    pub const SMALLEST: Bytes = Bytes::mebibytes(1);
}

impl Default for Revise {
    fn default() -> Self {
        Self {
            target: Bytes::mebibytes(64),
            fill_threads: None,
            large_factor: 5.0,
            large: Bytes::mebibytes(256),
        }
    }
}

impl Speculation {
    /// Spark's defaults before version 4.
    pub const EARLY: Self = Self { quantile: 0.75, multiplier: 1.5 };
}
