//! Whether a reclaim is sound: the work that it destroys against the wait that it saves.

use serde::Serialize;

use super::sweep::{Measure, Status};
use crate::run::Summary;
use crate::scenario::{Policy, Scenario};

/// Both amounts are worker-seconds, measured against the same reclaim under `never`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Verdict {
    /// None when the wait under `never` is endless and this one is not.
    pub wait_saved: Option<f64>,
    pub work_destroyed: f64,
    pub sound: bool,
}

impl Verdict {
    pub(super) fn of(run: &Measure, never: &Measure) -> Self {
        let wait_saved = match (never.owed_wait_sum, run.owed_wait_sum) {
            (Some(without), Some(with)) => Some(without - with),
            (None, Some(_)) => None,
            (_, None) => Some(0.0),
        };
        let work_destroyed = run.lost_worker_seconds() - never.lost_worker_seconds();
        let repays = wait_saved.is_none_or(|saved| work_destroyed < saved);
        // A job that does not finish has lost more than its ledger shows.
        Self { wait_saved, work_destroyed, sound: repays && run.status == Status::Finished }
    }

    /// The policy comes to the same as `never`.
    pub(super) fn changes_nothing(&self) -> bool {
        self.wait_saved == Some(0.0) && self.work_destroyed == 0.0
    }
}

/// The verdict on the scenario's reclaims as written. None if the share policy makes none.
pub(crate) fn verdict(scenario: &Scenario, summary: &Summary) -> Option<Verdict> {
    let never = Measure::of(&without_reclaiming(scenario)?);
    (never.status != Status::Refused).then(|| Verdict::of(&Measure::from(summary), &never))
}

/// The scenario with each of the share policy's reclaims under `never`, if it has any.
pub(super) fn without_reclaiming(scenario: &Scenario) -> Option<Scenario> {
    scenario.changes.iter().find(|change| change.is_share_reclaim())?;
    let mut never = scenario.clone();
    for change in never.changes.iter_mut().filter(|change| change.is_share_reclaim()) {
        change.policy = Some(Policy::Never);
    }
    Some(never)
}
