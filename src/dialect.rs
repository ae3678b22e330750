//! The words in which facts are told: ours, or those of the engine whose log they come from.

mod endings;
pub(crate) mod hadoop;
mod log;
mod money;
mod noun;
mod origins;
mod range;
pub(crate) mod spark;
pub(crate) mod vocabulary;

pub(crate) use log::{caption, recorded_answer, recorded_fate, warning};
pub(crate) use money::{cost, money, risked_cost};
pub(crate) use noun::Noun;
pub(crate) use origins::origins;
pub(crate) use range::Range;
pub(crate) use spark::InSpark;
pub(crate) use vocabulary::Vocabulary;

use crate::scenario::{FailureCause, LogEngine, Scenario};

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub worker: Noun,
    pub piece: Noun,
    pub round: Noun,
    pub thread: Noun,
    pub coordinator: Noun,
    pub pin: Noun,
    /// What its engine's record of a run is called.
    pub log: &'static str,
    /// A piece, by the engine's numbers for its round and for itself.
    place: fn((u32, u32)) -> String,
    /// What bears on a recorded failure, in a sentence.
    pub bearing: fn(&Scenario, FailureCause) -> String,
}

pub(crate) const PLAIN: Dialect = Dialect {
    worker: Noun("worker"),
    piece: Noun("piece"),
    round: Noun("round"),
    thread: Noun("thread"),
    coordinator: Noun("coordinator"),
    pin: Noun("pin"),
    log: "log",
    place: |(round, piece)| format!("piece {piece} of round {round}"),
    bearing: |_, cause| cause.advice().into(),
};

impl Dialect {
    pub fn of(scenario: &Scenario) -> Self {
        scenario.log_engine().map_or(PLAIN, Self::of_engine)
    }

    pub fn of_engine(engine: LogEngine) -> Self {
        match engine {
            LogEngine::Spark => spark::SPARK,
            LogEngine::Hadoop => hadoop::HADOOP,
        }
    }
}
