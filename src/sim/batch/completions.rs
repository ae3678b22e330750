//! The attempts that are running, and which ends next.

mod ends;

use std::collections::BTreeSet;

use ends::Ends;

use crate::{
    run::Attempt,
    sim::ids::{Id, Slot, entry},
    units::Time,
};

/// Not an `Option`, since taking an attempt out of one copies it twice.
#[derive(Default)]
struct Seat {
    attempt: Attempt,
    is_taken: bool,
}

/// Attempts are filed by slot, a number for each thread of each worker. Of those that end at one
/// time, the lowest slot comes first.
#[derive(Default)]
pub(super) struct Completions {
    seats: Vec<Seat>,
    ends: Ends,
    /// Attempts whose end may yet move, and so is not among the `ends`.
    open: BTreeSet<Slot>,
}

impl Completions {
    /// The attempt is completed where it lies, since copying one is slow. It must then be given a
    /// [fixed](Self::fix_end) or an [open](Self::leave_end_open) end.
    #[inline(always)]
    pub fn seat(&mut self, slot: Slot, attempt: Attempt) -> &mut Attempt {
        let seat = entry(&mut self.seats, slot);
        assert!(!seat.is_taken, "a thread runs one attempt at a time");
        (seat.attempt, seat.is_taken) = (attempt, true);
        &mut seat.attempt
    }

    #[inline(always)]
    pub fn fix_end(&mut self, slot: Slot, end: Time) {
        self.ends.insert(end, slot);
    }

    /// The attempt runs on until [`Self::close_end`].
    pub fn leave_end_open(&mut self, slot: Slot) {
        self.open.insert(slot);
    }

    /// Moves an open end back by `wait` and fixes it there, unless the attempt has gone.
    pub fn close_end(&mut self, slot: Slot, wait: Time) {
        if self.open.remove(&slot) {
            let attempt = &mut self.seats[slot].attempt;
            (attempt.end, attempt.contended) = (attempt.end + wait, wait);
            if attempt.fate.is_completion() {
                attempt.overhead += wait;
            }
            self.ends.insert(attempt.end, slot);
        }
    }

    pub fn is_open_ended(&self, slot: Slot) -> bool {
        self.open.contains(&slot)
    }

    /// The slot's attempt, with its end as far as it is known.
    pub fn get(&self, slot: Slot) -> Attempt {
        assert!(self.seats[slot].is_taken, "an attempt is running there");
        self.seats[slot].attempt
    }

    /// `NEVER` if nothing is running.
    #[inline(always)]
    pub fn next_time(&self) -> Time {
        self.ends.first().map_or(Time::NEVER, |(end, _)| end)
    }

    #[inline(always)]
    pub fn next_ended(&mut self, now: Time) -> Option<Slot> {
        self.ends.take_due(now)
    }

    /// Follows [`Self::next_ended`].
    #[inline(always)]
    pub fn take(&mut self, slot: Slot) -> Attempt {
        let seat = &mut self.seats[slot];
        seat.is_taken = false;
        seat.attempt
    }

    /// The attempt that ends next, unless another ends at the same time.
    #[inline(always)]
    pub fn next_alone(&self) -> Option<(Slot, &Attempt)> {
        let slot = self.ends.first_alone()?;
        Some((slot, &self.seats[slot].attempt))
    }

    /// Follows [`Self::next_alone`].
    #[inline(always)]
    pub fn take_alone(&mut self, slot: Slot) -> Attempt {
        self.ends.take_alone(slot);
        self.take(slot)
    }

    pub fn cancel(&mut self, slot: Slot) -> Option<Attempt> {
        self.seats.get(slot.place()).filter(|seat| seat.is_taken)?;
        let attempt = self.take(slot);
        if !self.open.remove(&slot) {
            self.ends.remove(attempt.end, slot);
        }
        Some(attempt)
    }

    /// The slot of an attempt that is running: the next to end, where that is known.
    pub fn any(&self) -> Option<Slot> {
        self.ends.first().map(|(_, slot)| slot).or_else(|| self.open.first().copied())
    }
}
