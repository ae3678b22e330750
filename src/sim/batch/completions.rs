//! The attempts that are running, and which ends next.

mod ends;

use std::collections::BTreeSet;

use ends::Ends;

use crate::{
    run::Attempt,
    sim::ids::{Id, Slot, entry},
    units::Time,
};

/// Attempts are filed by slot, a number for each thread of each worker. Of those that end at one
/// time, the lowest slot comes first.
#[derive(Default)]
pub(super) struct Completions {
    running: Vec<Option<Attempt>>,
    ends: Ends,
    /// Attempts whose end may yet move, and so is not among the `ends`.
    open: BTreeSet<Slot>,
}

impl Completions {
    /// The attempt is completed where it lies, since copying one is slow. It must then be given a
    /// [fixed](Self::fix_end) or an [open](Self::leave_end_open) end.
    #[inline(always)]
    pub fn seat(&mut self, slot: Slot, attempt: Attempt) -> &mut Attempt {
        let place = entry(&mut self.running, slot);
        assert!(place.is_none(), "a thread runs one attempt at a time");
        place.insert(attempt)
    }

    #[inline]
    pub fn fix_end(&mut self, slot: Slot, end: Time) {
        self.ends.insert(end, slot);
    }

    /// The attempt runs on until [`Self::close_end`].
    pub fn leave_end_open(&mut self, slot: Slot) {
        self.open.insert(slot);
    }

    /// Moves an open end back by `wait` and fixes it there, unless the attempt has gone.
    pub fn close_end(&mut self, slot: Slot, wait: Time) {
        if self.open.remove(&slot)
            && let Some(attempt) = &mut self.running[slot]
        {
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
        self.running[slot].expect("an attempt is running there")
    }

    /// `NEVER` if nothing is running.
    #[inline]
    pub fn next_time(&self) -> Time {
        self.ends.first().map_or(Time::NEVER, |(end, _)| end)
    }

    #[inline(always)]
    pub fn take_ended(&mut self, now: Time) -> Option<(Slot, Attempt)> {
        let slot = self.ends.take_due(now)?;
        Some((slot, self.running[slot].take()?))
    }

    pub fn cancel(&mut self, slot: Slot) -> Option<Attempt> {
        let attempt = self.running.get_mut(slot.place())?.take()?;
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
