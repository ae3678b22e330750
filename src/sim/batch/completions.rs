//! The attempts that are running, and which ends next.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::entry;
use crate::{run::Attempt, units::Time};

/// Attempts are filed by slot, a number for each thread of each worker.
#[derive(Default)]
pub(super) struct Completions {
    running: Vec<Option<Attempt>>,
    /// An end time above a slot. Entries of cancelled attempts stay until they surface.
    ends: BinaryHeap<Reverse<u128>>,
}

impl Completions {
    #[inline]
    pub fn add(&mut self, slot: u32, attempt: Attempt) {
        self.ends.push(Reverse(u128::from(attempt.end.0) << 64 | u128::from(slot)));
        *entry(&mut self.running, slot) = Some(attempt);
    }

    #[inline]
    pub fn next_time(&mut self) -> Time {
        self.next().map_or(Time::NEVER, |(end, _)| end)
    }

    #[inline]
    fn next(&mut self) -> Option<(Time, u32)> {
        loop {
            let &Reverse(key) = self.ends.peek()?;
            let (end, slot) = (Time((key >> 64) as u64), key as u32);
            if self.running[slot as usize].as_ref().is_some_and(|attempt| attempt.end == end) {
                return Some((end, slot));
            }
            self.ends.pop();
        }
    }

    #[inline]
    pub fn take_ended(&mut self, now: Time) -> Option<Attempt> {
        let (_, slot) = self.next().filter(|&(end, _)| end <= now)?;
        self.ends.pop();
        self.running[slot as usize].take()
    }

    pub fn cancel(&mut self, slot: u32) -> Option<Attempt> {
        self.running.get_mut(slot as usize)?.take()
    }

    /// Cancels whichever attempt would end next.
    pub fn cancel_any(&mut self) -> Option<Attempt> {
        self.take_ended(Time::NEVER)
    }
}
