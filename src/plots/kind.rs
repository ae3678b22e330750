//! The plots there are, and which of them suit a scenario.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, quoted, suggestion};
use crate::run::{Failure, Fate, Run};
use crate::scenario::{Engine, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Workers,
    Remaining,
    Policy,
    Moment,
    Pieces,
    Interval,
    Risk,
    Data,
    #[serde(rename = "memory-size")]
    MemorySize,
    Grace,
    Patience,
    Share,
    Timeline,
    Backlog,
    Memory,
    Spill,
    Pins,
    Failure,
    Time,
    /// The timeline, with a row of its table for each attempt. It is offered as part of that.
    Attempts,
}

/// Each kind with its name and its label for people, in the order of declaration.
const KINDS: [(Kind, &str, &str); 20] = [
    (Kind::Workers, "workers", "Worker count"),
    (Kind::Remaining, "remaining", "Pieces remaining"),
    (Kind::Policy, "policy", "Reclaim policy"),
    (Kind::Moment, "moment", "Moment of the reclaim"),
    (Kind::Pieces, "pieces", "Piece count"),
    (Kind::Interval, "interval", "Recovery points"),
    (Kind::Risk, "risk", "Risk of discounted machines"),
    (Kind::Data, "data", "More data"),
    (Kind::MemorySize, "memory-size", "More or less memory"),
    (Kind::Grace, "grace", "Grace period"),
    (Kind::Patience, "patience", "Patience"),
    (Kind::Share, "share", "A group's share"),
    (Kind::Timeline, "timeline", "The run"),
    (Kind::Backlog, "backlog", "Backlog"),
    (Kind::Memory, "memory", "Memory"),
    (Kind::Spill, "spill", "Spill"),
    (Kind::Pins, "pins", "Pins"),
    (Kind::Failure, "failure", "The failing piece"),
    (Kind::Time, "time", "Where the time went"),
    (Kind::Attempts, "attempts", "Every attempt"),
];

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub fn label(self) -> &'static str {
        KINDS[self as usize].2
    }

    /// Whether it takes many runs. The others are views of one.
    pub fn is_sweep(self) -> bool {
        (self as usize) < Self::Timeline as usize
    }

    pub fn suits(self, scenario: &Scenario) -> bool {
        let (engine, groups) = (scenario.job.engine, scenario.groups());
        match self {
            Self::Share => !groups.is_empty(),
            Self::Grace | Self::Patience => groups.iter().any(|group| group.workers > 0),
            Self::Policy if scenario.is_pool() => Self::Grace.suits(scenario),
            _ if scenario.is_pool() => {
                matches!(self, Self::Workers | Self::Timeline | Self::Attempts)
            }
            Self::Workers | Self::Policy | Self::Moment => true,
            Self::Risk => scenario.cluster.is_at_risk(),
            Self::MemorySize => scenario.cluster.memory.is_some(),
            Self::Interval | Self::Backlog => engine == Engine::Continuous,
            _ => engine != Engine::Continuous,
        }
    }

    /// The kinds that have something to show for this scenario and its run.
    pub fn offered(scenario: &Scenario, run: &Run) -> Vec<Self> {
        let is_own_failure = |fate| matches!(fate, Fate::Failed(how) if how != Failure::Fetch);
        let has_data = |kind: &Self| match kind {
            Self::Memory => run.memory.is_some() || !run.holdings.is_empty(),
            Self::Spill => run.summary.spill.0 > 0 || !run.holdings.is_empty(),
            Self::Pins => !run.pins.is_empty(),
            Self::Failure => run.attempts.iter().any(|attempt| is_own_failure(attempt.fate)),
            Self::Attempts => false,
            _ => true,
        };
        let kinds = KINDS.iter().map(|entry| entry.0);
        kinds.filter(|kind| kind.suits(scenario)).filter(has_data).collect()
    }

    /// Says that this kind has nothing to show, and which have.
    pub fn refusal(self, scenario: &Scenario, run: &Run) -> Error {
        let names: Vec<_> = Self::offered(scenario, run).into_iter().map(Self::name).collect();
        let need = match self {
            _ if scenario.is_pool() => "",
            Self::Risk => ", which needs cluster.provider.rate",
            Self::MemorySize => ", which needs cluster.memory",
            _ => "",
        };
        Error::new(format!(
            "this {} has no plot of {}{need}; choose from {}",
            if scenario.is_pool() { "pool" } else { "job" },
            self.name(),
            names.join(", ")
        ))
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = KINDS.iter().find(|entry| entry.1.eq_ignore_ascii_case(name.trim()));
        found.map(|entry| entry.0).ok_or_else(|| {
            let names = KINDS.map(|entry| entry.1);
            let advice =
                suggestion(name, names).unwrap_or(format!("; choose from {}", names.join(", ")));
            Error::new(format!("no plot is named {}{advice}", quoted(name)))
        })
    }
}
