//! Whether a reclaim is sound: the work that it destroys against the wait that it saves.

use serde::Serialize;

use super::{Measure, Status};

/// Both amounts are worker-seconds, measured against the same reclaim under `never`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Verdict {
    /// Worker-seconds. Null if the wait under `never` is endless.
    pub wait_saved: Option<f64>,
    /// Worker-seconds.
    pub work_destroyed: f64,
    /// True if it destroys less than it saves and every job finishes. Null if it does neither.
    pub sound: Option<bool>,
}

impl Verdict {
    pub(crate) fn of(run: &Measure, never: &Measure) -> Self {
        let wait_saved = match (never.owed_wait_sum, run.owed_wait_sum) {
            (Some(without), Some(with)) => Some(without - with),
            (None, Some(_)) => None,
            (_, None) => Some(0.0),
        };
        let work_destroyed = run.lost_worker_seconds() - never.lost_worker_seconds();
        let repays = wait_saved.is_none_or(|saved| work_destroyed < saved);
        // A job that does not finish has lost more than its ledger shows.
        let sound = repays && run.status == Status::Finished;
        let has_effect = wait_saved != Some(0.0)
            || work_destroyed != 0.0
            || run.status.name() != never.status.name();
        Self { wait_saved, work_destroyed, sound: has_effect.then_some(sound) }
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.sound == Some(true)
    }
}
