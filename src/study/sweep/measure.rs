//! The few numbers that a sweep keeps of one run.

use serde::{Deserialize, Serialize};

use crate::run::{Outcome, Summary};
use crate::scenario::Scenario;
use crate::sim;
use crate::units::{Time, TimeSum};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Finished,
    Failed,
    Stalled,
    /// The variation crossed a limit, or contradicts the rest of the scenario.
    #[default]
    Refused,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Stalled => "stalled",
            Self::Refused => "refused",
        }
    }
}

/// The kinds of lost time, in the order of [`Measure::lost`].
pub(super) const LOSSES: [&str; 5] =
    ["lost_in_flight", "lost_held_output", "lost_cached", "lost_replayed", "lost_failed"];

/// Times are seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measure {
    pub status: Status,
    /// Only for a run that finished, so that an early failure never passes for a fast time.
    pub elapsed: Option<f64>,
    pub worker_seconds: f64,
    pub threads: u32,
    /// In thread-seconds, as is `overhead`.
    pub lost: [f64; 5],
    pub overhead: f64,
    /// None when endless, as is `owed_wait_sum`.
    pub owed_wait: Option<f64>,
    pub owed_wait_sum: Option<f64>,
}

impl Measure {
    pub fn of(scenario: &Scenario) -> Self {
        let summary = scenario.validate().and_then(|()| sim::summarize(scenario));
        summary.as_ref().map(Self::from).unwrap_or_default()
    }

    pub fn lost_worker_seconds(&self) -> f64 {
        self.per_worker(self.lost.iter().sum())
    }

    /// Thread-seconds as worker-seconds.
    pub fn per_worker(&self, thread_seconds: f64) -> f64 {
        thread_seconds / f64::from(self.threads.max(1))
    }

    /// What a finished run cost, in worker-seconds.
    pub fn cost(&self) -> Option<f64> {
        self.elapsed.map(|_| self.worker_seconds)
    }
}

impl From<&Summary> for Measure {
    fn from(summary: &Summary) -> Self {
        let status = match summary.outcome {
            Outcome::Finished => Status::Finished,
            Outcome::Failed => Status::Failed,
            Outcome::Stalled => Status::Stalled,
        };
        let lost = summary.ledger.lost;
        let lost = [lost.in_flight, lost.held_output, lost.cached, lost.replayed, lost.failed];
        Self {
            status,
            elapsed: summary.elapsed.filter(|_| status == Status::Finished).map(Time::seconds),
            worker_seconds: summary.worker_seconds(),
            threads: summary.threads,
            lost: lost.map(TimeSum::seconds),
            overhead: summary.ledger.overhead.seconds(),
            owed_wait: summary.owed_wait.map(Time::seconds),
            owed_wait_sum: summary.owed_wait_sum.map(TimeSum::seconds),
        }
    }
}
