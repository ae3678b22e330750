//! Where the thread time that was paid for went.

use serde::Serialize;

use super::{Attempt, Fate};
use crate::units::TimeSum;

/// Reports publish these fields as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Ledger {
    /// Thread-seconds of each piece's own work, once. With `starting`, `idle`, `overhead` and
    /// `lost` it adds up to all that was paid for.
    pub useful: TimeSum,
    pub starting: TimeSum,
    pub idle: TimeSum,
    /// Launches, warm-ups, fixed costs, spill, pauses and queueing.
    pub overhead: TimeSum,
    pub lost: Lost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Lost {
    /// Abandoned attempts.
    pub in_flight: TimeSum,
    /// Completed repeats of finished pieces.
    pub held_output: TimeSum,
    /// Computing pins' parts again.
    pub cached: TimeSum,
    /// Input that a continuous job processed again after a rollback.
    pub replayed: TimeSum,
    /// Failed attempts.
    pub failed: TimeSum,
}

impl Lost {
    pub fn total(&self) -> TimeSum {
        self.in_flight + self.held_output + self.cached + self.replayed + self.failed
    }
}

impl Ledger {
    #[inline]
    pub fn enter(&mut self, attempt: &Attempt) {
        self.enter_one_thread(attempt);
        if attempt.further_threads > 0 {
            self.enter_further_threads(attempt);
        }
    }

    #[cold]
    fn enter_further_threads(&mut self, attempt: &Attempt) {
        (0..attempt.further_threads).for_each(|_| self.enter_one_thread(attempt));
    }

    #[inline]
    fn enter_one_thread(&mut self, attempt: &Attempt) {
        let length = attempt.length();
        match attempt.fate {
            // No sum of attempts comes near 128 bits, so the usual case need not saturate.
            Fate::Useful => {
                self.useful.0 += u128::from((length - attempt.overhead - attempt.rebuilding).0);
                self.overhead.0 += u128::from(attempt.overhead.0);
                self.lost.cached.0 += u128::from(attempt.rebuilding.0);
            }
            Fate::Redone => {
                self.lost.held_output += length - attempt.rebuilding;
                self.lost.cached += attempt.rebuilding;
            }
            Fate::Abandoned => self.lost.in_flight += length,
            Fate::Failed(_) => self.lost.failed += length,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.useful += other.useful;
        self.starting += other.starting;
        self.idle += other.idle;
        self.overhead += other.overhead;
        self.lost.in_flight += other.lost.in_flight;
        self.lost.held_output += other.lost.held_output;
        self.lost.cached += other.lost.cached;
        self.lost.replayed += other.lost.replayed;
        self.lost.failed += other.lost.failed;
    }

    /// Thread time in which a piece was running.
    pub fn busy(&self) -> TimeSum {
        self.useful + self.overhead + self.lost.total()
    }

    /// Enters whatever was paid for and is not yet entered as idle.
    pub fn close(&mut self, paid: TimeSum, starting: TimeSum) {
        self.starting = starting;
        self.idle = paid - starting - self.busy();
    }
}
