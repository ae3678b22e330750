//! Slots that stood free while a stage still had tasks to launch.
//!
//! Spark holds a task back for a slot near its data, and keeps it off executors that it has
//! excluded. More executors do not shorten that, so it is a cost of the stage and not of its tasks.

use super::Fleet;
use crate::{
    logs::{
        measurements::{Input, Measurements, Stage, time},
        notes::{Assumed, those},
        recording::Millis,
    },
    scenario::LogEngine,
    trial::tuned::waits,
};

/// By stage: milliseconds for each slot.
pub(super) struct Waits(pub Vec<f64>);

pub(super) fn fit(run: &Measurements, fleet: &Fleet) -> Waits {
    let mut spans: Vec<_> = run.stages.iter().map(|it| (it.started, it.finished)).collect();
    let mut ends: Vec<_> = spans.iter().map(|span| span.1).collect();
    spans.sort_unstable();
    ends.sort_unstable();
    let ran_alone = |stage: &Stage| {
        let begun = spans.partition_point(|span| span.0 < stage.finished);
        begun <= ends.partition_point(|&end| end <= stage.started) + 1
    };
    // The simulator has its own waits for a cache and for a barrier, and its own losses.
    let is_plain = |stage: &&Stage| {
        // A retry waits for another executor, and its piece has that time already.
        let is_straight = stage.pieces.iter().all(|piece| piece.earlier.is_none());
        let is_calm = is_straight && fleet.lost_none(stage.started, stage.finished);
        // A MapReduce stage that was held back has a share of the threads instead.
        let is_sparks = run.engine == LogEngine::Spark;
        is_sparks && stage.input != Input::Cache && !stage.is_barrier && is_calm && ran_alone(stage)
    };
    let of_stage = |stage| {
        Some(stage).filter(|_| waits::is_on()).filter(is_plain).and_then(|it| wait(it, fleet))
    };
    Waits(run.stages.iter().map(|stage| of_stage(stage).unwrap_or(0.0)).collect())
}

fn wait(stage: &Stage, fleet: &Fleet) -> Option<f64> {
    let launches = stage.first_attempts().into_iter().map(|attempt| attempt.task.launched);
    let last_launch = launches.max().filter(|&last| last > stage.started)?;
    let held = stage.attempts.iter().map(|attempt| {
        let from = attempt.task.launched.saturating_sub(Millis::from(attempt.lag));
        attempt.end.min(last_launch).saturating_sub(from) as f64
    });
    let width = f64::from(stage.slots_a_task);
    let offered = fleet.slot_time(stage.started, last_launch) / width;
    let slots = f64::from(fleet.size_at(last_launch).slots) / width;
    let idle = (offered - held.sum::<f64>()) / slots.max(1.0);
    // It delayed the stage only as far as the stage outlasted its longest task.
    let span = (stage.finished - stage.started) as f64;
    let longest = stage.pieces.iter().map(|piece| piece.time).fold(0.0, f64::max);
    Some(idle.min(span - longest)).filter(|&wait| wait > waits::NOTICEABLE * span)
}

impl Waits {
    pub fn assumptions(&self, run: &Measurements) -> Vec<Assumed> {
        let total: f64 = self.0.iter().sum();
        those([(
            total > waits::NOTICEABLE * (run.end - run.start) as f64,
            Assumed::Waits(time(total)),
        )])
    }
}
