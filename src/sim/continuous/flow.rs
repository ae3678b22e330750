//! Records as a fluid: between two events every rate is constant, so the backlog is a line.

use crate::{run::ContinuousRun, units::Time};

/// Rates this close are equal but for rounding, which must not decide whether a job keeps up.
const SAME_RATE: f64 = 1e-12;

/// Records a second.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub input: f64,
    /// 0 during a pause or a stop.
    pub capacity: f64,
    /// The capacity over time, with routine pauses taken off. 0 during a stop.
    pub sustained: f64,
}

/// By how much `capacity` exceeds `input`.
pub(super) fn surplus(capacity: f64, input: f64) -> f64 {
    if (capacity - input).abs() <= input * SAME_RATE { 0.0 } else { capacity - input }
}

#[derive(Default)]
pub(super) struct Flow {
    pub backlog: f64,
    /// Processed since the last recovery point.
    unsaved: f64,
    /// The part of the backlog that has been processed before.
    to_replay: f64,
    pub processed_once: f64,
    pub replayed: f64,
    pub behind_since: Option<Time>,
    pub last_caught_up: Time,
    /// The backlog's, at the end of its line so far.
    slope: Option<f64>,
}

impl Flow {
    pub fn is_saved(&self) -> bool {
        self.unsaved == 0.0
    }

    pub fn save(&mut self) {
        self.unsaved = 0.0;
    }

    /// Goes back to the last recovery point, and says by how many records.
    pub fn roll_back(&mut self, now: Time, record: Option<&mut ContinuousRun>) -> f64 {
        let records = std::mem::take(&mut self.unsaved);
        self.backlog += records;
        self.to_replay += records;
        if self.backlog > 0.0 {
            self.behind_since.get_or_insert(now);
        }
        if let Some(record) = record.filter(|_| records > 0.0) {
            record.backlog.push((now, self.backlog));
            self.slope = None;
        }
        records
    }

    /// When the backlog will be gone, if nothing changes.
    pub fn clears_at(&self, now: Time, pace: Pace) -> Time {
        let surplus = surplus(pace.capacity, pace.input);
        if self.backlog > 0.0 && surplus > 0.0 {
            now + Time::from_seconds(self.backlog / surplus)
        } else {
            Time::NEVER
        }
    }

    /// `to` must not be after [`Self::clears_at`].
    pub fn advance(
        &mut self,
        from: Time,
        to: Time,
        pace: Pace,
        record: Option<&mut ContinuousRun>,
    ) {
        let (before, to_replay, seconds) = (self.backlog, self.to_replay, (to - from).seconds());
        let growth = -surplus(pace.capacity, pace.input);
        let slope = if before > 0.0 { growth } else { growth.max(0.0) };
        let clears = self.clears_at(from, pace) <= to;
        self.backlog = if clears { 0.0 } else { (before + slope * seconds).max(0.0) };

        let is_flat_out = self.backlog > 0.0;
        let processed =
            if is_flat_out { pace.capacity * seconds } else { before + pace.input * seconds };
        let again = processed.min(to_replay);
        self.unsaved += processed;
        self.to_replay -= again;
        self.replayed += again;
        self.processed_once += processed - again;

        // A backlog that only a routine pause made, and that will clear in time, does not count.
        if self.backlog > before && surplus(pace.sustained, pace.input) < 0.0 {
            self.behind_since.get_or_insert(from);
        }
        let caught_up = self.behind_since.take_if(|_| !is_flat_out).map(|since| (since, to));
        if caught_up.is_some() {
            self.last_caught_up = to;
        }
        let Some(record) = record else { return };
        record.behind.extend(caught_up);
        if again > 0.0 {
            let end = to.min(from + Time::from_seconds(again / pace.capacity));
            join(&mut record.replays, from, end);
        }
        if to > from || clears {
            if self.slope.replace(slope) == Some(slope) {
                record.backlog.pop();
            }
            record.backlog.push((to, self.backlog));
        }
    }
}

fn join(spans: &mut Vec<(Time, Time)>, from: Time, to: Time) {
    match spans.last_mut() {
        Some((_, end)) if *end == from => *end = to,
        _ if to > from => spans.push((from, to)),
        _ => {}
    }
}
