//! Bounds on everything that can grow.

use crate::{error::Error, units::Time};

pub(crate) struct Limit {
    pub most: u64,
    /// The bound with its unit, as a refusal names it.
    words: &'static str,
}

impl Limit {
    pub const fn new(most: u64, words: &'static str) -> Self {
        Self { most, words }
    }

    #[inline]
    pub fn check(&self, amount: u64, path: &str) -> Result<(), Error> {
        if amount <= self.most { Ok(()) } else { Err(self.refusal(path)) }
    }

    #[cold]
    fn refusal(&self, path: &str) -> Error {
        let subject = if path.is_empty() { "this scenario " } else { "" };
        Error::at(path, format!("{subject}goes over the limit of {}", self.words))
    }
}

pub(crate) const TEXT: Limit = Limit::new(256 << 20, "256 MiB of text");
pub(crate) const VALUES: Limit = Limit::new(30_000_000, "30 million values");
pub(crate) const NAME: Limit = Limit::new(500, "500 bytes in a name or description");
pub(crate) const NOTES: Limit = Limit::new(100, "100 notes of one kind about a log");
pub(crate) const PIECES: Limit = Limit::new(5_000_000, "5 million pieces");
pub(crate) const ROUNDS: Limit = Limit::new(100_000, "100,000 rounds");
pub(crate) const PINS: Limit = Limit::new(100_000, "100,000 pins");
pub(crate) const PARTS: Limit = Limit::new(5_000_000, "5 million parts of pins");
pub(crate) const EDGES: Limit = Limit::new(1_000_000, "1 million links among rounds and pins");
pub(crate) const THREADS: Limit = Limit::new(1_000_000, "1 million threads");
pub(crate) const JOBS: Limit = Limit::new(10_000, "10,000 jobs");
pub(crate) const GROUPS: Limit = Limit::new(1000, "1,000 groups");
pub(crate) const KINDS: Limit = Limit::new(1000, "1,000 kinds of worker");
pub(crate) const CHANGES: Limit = Limit::new(200_000, "200,000 changes");
pub(crate) const WIDTH_CHANGES: Limit = Limit::new(10_000, "10,000 changes");
pub(crate) const ATTEMPTS_OF_A_PIECE: Limit = Limit::new(100, "100 attempts of a piece");
pub(crate) const OPERATORS: Limit = Limit::new(100, "100 operators");
pub(crate) const PLAN_OPERATORS: Limit = Limit::new(200, "200 operators in a round's plan");
pub(crate) const KEY_GROUPS: Limit = Limit::new(32_768, "32,768 key groups");
pub(crate) const RATE_STEPS: Limit = Limit::new(100_000, "100,000 steps of the input rate");
pub(crate) const RECOVERY_POINTS: Limit = Limit::new(1_000_000, "1 million recovery points");

// These are met while running.
pub(crate) const THREADS_EVER: Limit = Limit::new(2_000_000, "2 million threads granted in a run");
pub(crate) const ATTEMPTS: Limit = Limit::new(10_000_000, "10 million attempts in a run");
pub(crate) const PLANNED: Limit = Limit::new(30_000_000, "30 million files and pieces planned");
pub(crate) const OFFERS: Limit =
    Limit::new(20_000_000, "20 million offers of a thread to pins' readers");
pub(crate) const PART_READS: Limit = Limit::new(20_000_000, "20 million reads of pins' parts");
pub(crate) const RESTARTS: Limit = Limit::new(100_000, "100,000 restarts in a run");
pub(crate) const SUBTASKS: Limit = Limit::new(50_000_000, "50 million subtasks started in a run");
pub(crate) const CLOCK: Limit = Limit::new(100 * Time::YEAR.0, "100 years of simulated time");
