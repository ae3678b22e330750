//! What came of one simulated run, and how it compares with another.

use serde::Serialize;

use crate::{
    run::Outcome,
    scenario::Scenario,
    trial::{Measure, Status},
    wording,
};

/// A smaller change than this is no change.
const NOTICEABLE: f64 = 0.02;
const GIBIBYTE: f64 = (1_u64 << 30) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Trial {
    pub outcome: Outcome,
    /// None unless it finished: a failed run is never a fast one.
    pub elapsed: Option<f64>,
    pub worker_hours: f64,
    /// Where the workers' memory is known.
    pub memory_gib_hours: Option<f64>,
    /// None when endless.
    pub owed_wait: Option<f64>,
    #[serde(skip)]
    pub(super) measure: Measure,
}

impl Trial {
    /// None if the run goes over a limit.
    pub(super) fn of(scenario: &Scenario) -> Option<Self> {
        Self::from_measure(scenario, Measure::of(Ok(scenario.clone())))
    }

    pub(super) fn from_measure(scenario: &Scenario, measure: Measure) -> Option<Self> {
        let worker_hours = measure.worker_seconds / 3600.0;
        let memory = scenario.cluster.memory.as_ref();
        let size = memory.map(|it| (it.size + it.off_heap.unwrap_or_default()).0 as f64 / GIBIBYTE);
        Some(Self {
            outcome: match measure.status {
                Status::Finished => Outcome::Finished,
                Status::Failed => Outcome::Failed,
                Status::Stalled | Status::Late => Outcome::Stalled,
                Status::CutOff => Outcome::CutOff,
                Status::Refused => return None,
            },
            elapsed: measure.elapsed,
            worker_hours,
            memory_gib_hours: size.map(|size| size * worker_hours),
            owed_wait: measure.owed_wait,
            measure,
        })
    }

    /// Worker-hours and memory-hours weigh alike.
    fn cost(&self) -> f64 {
        libm::sqrt(self.worker_hours * self.memory_gib_hours.unwrap_or(self.worker_hours))
    }

    /// Elapsed time × cost, so that a tenth off either is worth the same.
    fn burden(&self) -> f64 {
        self.elapsed.map_or(f64::INFINITY, |elapsed| elapsed * self.cost())
    }

    /// In steps of a thousandth, so that rounding to microseconds decides nothing.
    pub(super) fn rank(&self) -> f64 {
        (libm::log(self.burden()) * 1e3).round()
    }

    pub(super) fn improves_on(&self, before: &Self) -> bool {
        let falls = |after: f64, before: f64| after < before * (1.0 - NOTICEABLE);
        match (self.elapsed, before.elapsed) {
            (Some(after), Some(earlier)) => {
                let memory = self.memory_gib_hours.zip(before.memory_gib_hours);
                // Several changes too small to report can add up, and that is no help to anyone.
                let is_seen = falls(self.worker_hours, before.worker_hours)
                    || memory.is_some_and(|(after, before)| falls(after, before));
                falls(after, earlier) || (is_seen && falls(self.burden(), before.burden()))
            }
            _ => self.gets_through() && !before.gets_through(),
        }
    }

    /// Whether it finishes, or gets to the end of all that is known of it.
    pub(super) fn gets_through(&self) -> bool {
        matches!(self.outcome, Outcome::Finished | Outcome::CutOff)
    }

    pub(super) fn compared_with(&self, before: &Self, scenario: &Scenario) -> String {
        let ends = self.measure.ending(scenario);
        let Some(elapsed) = self.elapsed else {
            let still = if self.measure.status == before.measure.status { "still " } else { "" };
            return format!("The job {still}{ends}.");
        };
        let mut note = match before.elapsed {
            None => {
                let memory = self
                    .memory_gib_hours
                    .map(|it| format!(" and {} GiB-hours", wording::number(it)));
                let workers = wording::worker_time(self.worker_hours * 3600.0);
                format!("The job {ends}, for {workers}{}.", memory.unwrap_or_default())
            }
            Some(earlier) => {
                let mut changes = vec![
                    change(elapsed, earlier, "time"),
                    change(self.worker_hours, before.worker_hours, "worker time"),
                ];
                let memory = self.memory_gib_hours.zip(before.memory_gib_hours);
                changes.extend(memory.map(|(after, before)| change(after, before, "memory time")));
                format!("The job {ends}: {}.", wording::list(&changes))
            }
        };
        match self.owed_wait {
            wait if wait == before.owed_wait => {}
            Some(wait) => {
                note += &format!(" Getting the workers back takes {}.", wording::duration(wait))
            }
            None => note += " Getting the workers back takes for ever.",
        }
        note
    }
}

pub(crate) fn change(after: f64, before: f64, what: &str) -> String {
    match after / before - 1.0 {
        growth if growth.is_infinite() => format!("more {what}"),
        growth if growth >= NOTICEABLE => format!("{} more {what}", wording::percent(growth)),
        growth if growth <= -NOTICEABLE => format!("{} less {what}", wording::percent(-growth)),
        _ => format!("the same {what}"),
    }
}
