//! The words in which facts are told: ours, those of the engine whose log they come from, or those
//! that the reader chose.

mod advice;
mod answer;
mod conf;
mod endings;
mod findings;
mod flink;
mod hadoop;
mod imported;
mod levers;
mod log;
mod money;
mod notes;
mod noun;
mod operators;
mod origins;
mod pool;
pub(crate) mod pool_advice;
mod range;
mod remedies;
mod schedulers;
mod spark;
pub(crate) mod stream;
pub(crate) mod stream_advice;
mod template;
mod what_if;

pub(crate) use advice::summary;
pub(crate) use answer::answer;
pub(crate) use conf::{Configured, configure};
pub(crate) use findings::{NO_FINDINGS, ToldFinding, tell};
pub(crate) use imported::caveats;
pub(crate) use levers::{Change, Terms};
pub(crate) use log::{caption, recorded_answer, recorded_fate, warning};
pub(crate) use money::{cost, money, risked_cost};
pub(crate) use notes::{gaps_of, with_notes};
pub(crate) use noun::Noun;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use operators::operator_name;
pub(crate) use operators::{round_name, telling_site};
pub(crate) use origins::origins;
pub(crate) use pool::pool_answer;
pub(crate) use range::Range;
pub(crate) use remedies::{Fix, NO_PROMISE, effect, note, outcome};
pub(crate) use what_if::{Prediction, what_if_answer};

use crate::scenario::{FixedBy, LogEngine, Scenario, Vocabulary};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub worker: Noun,
    pub piece: Noun,
    pub round: Noun,
    pub thread: Noun,
    pub coordinator: Noun,
    pub pin: Noun,
    pub recovery_point: Noun,
    pub output_server: Noun,
    /// What its engine's record of a run is called.
    pub log: &'static str,
    /// The same for short, and what it is the record of.
    record: &'static str,
    application: &'static str,
    /// A round, by the engine's number for it.
    numbered_round: fn(u32) -> String,
    /// A piece, by the engine's numbers for its round and for itself.
    place: fn((u32, u32)) -> String,
    /// The setting that decides the count of a round that is fixed so.
    pub count_setting: fn(FixedBy) -> Option<&'static str>,
    /// How its engine is told to make a change.
    terms: fn(Change) -> Terms,
    /// What its engine makes of some settings.
    read: fn(&mut conf::Conf) -> Result<(), crate::error::Error>,
}

pub(crate) const PLAIN: Dialect = Dialect {
    worker: Noun("worker"),
    piece: Noun("piece"),
    round: Noun("round"),
    thread: Noun("thread"),
    coordinator: Noun("coordinator"),
    pin: Noun("pin"),
    recovery_point: Noun("recovery point"),
    output_server: Noun("output server"),
    log: "log",
    record: "log",
    application: "job",
    numbered_round: |round| format!("round {round}"),
    place: |(round, piece)| format!("piece {piece} of round {round}"),
    count_setting: |_| None,
    terms: |_| Terms::default(),
    read: |_| Ok(()),
};

impl Dialect {
    pub fn of(scenario: &Scenario) -> Self {
        let chosen = || scenario.words.map_or(PLAIN, Self::speaking);
        scenario.log_engine().map_or_else(chosen, Self::of_engine)
    }

    /// An engine's nouns alone. Its settings would be wrong for a job that it never ran.
    pub fn speaking(words: Vocabulary) -> Self {
        let engine = match words {
            Vocabulary::Plain => PLAIN,
            Vocabulary::Spark => spark::SPARK,
            Vocabulary::Flink => flink::FLINK,
            Vocabulary::Hadoop => hadoop::HADOOP,
        };
        let Self { numbered_round, place, count_setting, terms, application, .. } = PLAIN;
        Self { numbered_round, place, count_setting, terms, application, ..engine }
    }

    pub fn of_engine(engine: LogEngine) -> Self {
        match engine {
            LogEngine::Spark => spark::SPARK,
            LogEngine::Hadoop => hadoop::HADOOP,
        }
    }
}
