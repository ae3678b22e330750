//! The document that says what to simulate. Everything past [`Document`] sees only today's
//! format.

/// Declares a part of the document. Unknown fields are refused, so that a slip is never ignored.
macro_rules! section {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        $item
    )*};
}

/// Declares a part that is the import's own, and no part of the format. Its fields may come and go
/// between releases, so each has a default and unknown ones are passed over.
macro_rules! imports_own {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default)]
        $item
    )*};
}

/// Declares a field's choices.
macro_rules! choice {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        $item
    )*};
}

pub(crate) mod assignment;
mod change;
mod cluster;
mod column;
pub(crate) mod continuous;
mod document;
mod failure;
mod fingerprint;
pub(crate) mod graph;
mod imported;
mod job;
mod kinds;
pub(crate) mod limits;
pub(crate) mod nameless;
mod operators;
#[cfg(any(test, target_arch = "wasm32"))]
mod original;
mod pace;
mod packed;
mod path;
mod pin;
mod pool;
mod reader;
mod recorded;
mod round;
#[cfg(test)]
mod schema;
mod shared;
pub(crate) mod shares;
#[cfg(any(test, target_arch = "wasm32"))]
mod sizes;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod upgrade;
mod validate;
mod variations;
mod work;

pub(crate) use change::*;
pub(crate) use cluster::*;
pub(crate) use column::Column;
pub(crate) use continuous::*;
pub(crate) use document::{Document, Patch};
pub(crate) use failure::*;
pub(crate) use imported::*;
pub(crate) use job::*;
pub(crate) use kinds::{Mix, WorkerKind};
pub(crate) use operators::*;
#[cfg(target_arch = "wasm32")]
pub(crate) use original::Original;
pub(crate) use pace::Pace;
pub(crate) use pin::*;
pub(crate) use pool::*;
pub(crate) use recorded::*;
pub(crate) use round::*;
pub(crate) use shared::Shared;
pub(crate) use text::{Name, Prose};
pub(crate) use variations::{Variations, set, unset};

/// The format that this release writes.
pub(crate) const VERSION: u32 = 1;

section! {
    /// A job, the cluster that runs it and what happens to that cluster meanwhile.
    #[derive(Default)]
    pub(crate) struct Scenario {
        /// The format's version: 1.
        pub version: u32,
        /// Where an editor finds this format's JSON Schema.
        #[serde(rename = "$schema")]
        pub schema: Option<Prose>,
        /// A title for people.
        pub name: Option<Prose>,
        /// The engine in whose terms the results are told. A log keeps its own engine's.
        pub words: Option<Vocabulary>,
        /// Decides every random draw.
        #[serde(default)]
        pub seed: u32,
        pub cluster: Cluster,
        /// Required, unless there are `jobs`.
        #[serde(default, skip_serializing_if = "Job::is_absent")]
        pub job: Job,
        /// Several jobs in place of one. `cluster.workers` is then the pool that they share.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub jobs: Vec<PooledJob>,
        pub share: Option<Share>,
        /// Grants and reclaims, in any order.
        #[serde(default)]
        pub changes: Vec<Change>,
        /// What an import knows of the real run. The simulator never reads it.
        pub recorded: Option<Recorded>,
        /// Likewise for a pool made from logs or queues, and for a Flink job.
        pub imported: Option<Imported>,
    }
}

choice! {
    pub(crate) enum Vocabulary {
        Plain,
        Spark,
        Flink,
        Hadoop,
    }
}

impl Scenario {
    /// Whether another seed could give another run.
    pub fn has_chance(&self) -> bool {
        fn spreads(round: &Round) -> bool {
            round.spread.is_some_and(|sigma| sigma > 0.0) || round.rounds.iter().any(spreads)
        }
        self.cluster.is_at_risk()
            || self.cluster.faults.as_ref().is_some_and(|faults| faults.passing > 0.0)
            || self.job.rounds.iter().any(spreads)
            || (0..self.jobs.len()).any(|place| self.alone(place).is_ok_and(|job| job.has_chance()))
    }
}

fn one() -> u32 {
    1
}
