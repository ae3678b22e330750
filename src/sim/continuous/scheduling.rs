//! How long the job's scheduler holds back a start or a rescale.

use crate::{scenario::Scheduler, units::Time};

pub(super) struct Scheduling {
    written: Scheduler,
    /// When a start on too few threads goes ahead. `NEVER` until one is possible.
    start_at: Time,
    /// When a rescale that falls short of the declared width does. `NEVER` until one is wanted.
    rescale_at: Time,
    cooled_at: Time,
    /// When the last refusal is worth asking about again.
    ask_at: Time,
}

impl Scheduling {
    pub fn new(written: Scheduler) -> Self {
        let (start_at, rescale_at) = (Time::NEVER, Time::NEVER);
        Self { written, start_at, rescale_at, cooled_at: Time::ZERO, ask_at: Time::ZERO }
    }

    pub fn next_time(&self, now: Time) -> Time {
        if self.ask_at > now { self.ask_at } else { Time::NEVER }
    }

    /// `is_short` is whether a declared width is above the ready threads.
    pub fn may_start(&mut self, now: Time, is_short: bool) -> bool {
        self.start_at = self.start_at.min(now + self.written.start_wait);
        self.ask_at = if is_short { self.start_at } else { now };
        self.ask_at <= now
    }

    /// The job stops of its own accord, so it has done its waiting.
    pub fn skip_start_wait(&mut self, now: Time) {
        self.start_at = now;
    }

    pub fn cannot_start(&mut self) {
        self.start_at = Time::NEVER;
    }

    pub fn starts(&mut self, running_at: Time) {
        (self.start_at, self.rescale_at) = (Time::NEVER, Time::NEVER);
        // With no cooldown, even a restart that is under way may be abandoned.
        if self.written.cooldown > Time::ZERO {
            self.cooled_at = running_at + self.written.cooldown;
        }
    }

    /// `is_at_boundary` is whether a recovery point has just been completed, or none ever will be.
    pub fn may_rescale(&mut self, now: Time, is_short: bool, is_at_boundary: bool) -> bool {
        self.rescale_at = self.rescale_at.min(now + self.written.rescale_wait);
        self.ask_at = self.cooled_at.max(if is_short { self.rescale_at } else { now });
        self.ask_at <= now && (is_at_boundary || !self.written.at_boundary)
    }

    pub fn wants_no_rescale(&mut self) {
        self.rescale_at = Time::NEVER;
    }
}
