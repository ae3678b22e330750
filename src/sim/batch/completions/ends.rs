//! When each slot's attempt ends, with the earliest always at hand.

use std::collections::BTreeSet;

use crate::{
    scenario::limits,
    sim::ids::{Id, Slot},
    units::Time,
};

/// A key is one word: the time since `base`, then the slot, then [`TIED`].
const TIME_SHIFT: u32 = limits::THREADS_EVER.most.ilog2() + 2;
/// Another key beneath this node has the same time.
const TIED: u64 = 1;
/// About fifty days: what is left of 64 bits.
const REACH: u64 = (1 << (64 - TIME_SHIFT)) - 1;
const VACANT: u64 = u64::MAX;

/// Of the slots that end at one time, the lowest comes first.
pub(super) struct Ends {
    /// A tournament. The second half has a leaf for each slot, and node n holds the lesser of nodes
    /// 2n and 2n + 1. Unlike a heap's, its path is known beforehand, so nothing is mispredicted.
    nodes: Vec<u64>,
    /// The slot that was taken out last, while its key is still there. Its thread usually gets
    /// another attempt at once, and one walk then does for both.
    stale: Option<Slot>,
    base: Time,
    /// Ends out of reach of `base`.
    distant: BTreeSet<(Time, Slot)>,
}

impl Default for Ends {
    fn default() -> Self {
        Self { nodes: vec![VACANT; 2], stale: None, base: Time::ZERO, distant: BTreeSet::new() }
    }
}

#[inline(always)]
fn winner(one: u64, other: u64) -> u64 {
    one.min(other) | u64::from(one ^ other < 1 << TIME_SHIFT)
}

impl Ends {
    #[inline(always)]
    pub fn insert(&mut self, end: Time, slot: Slot) {
        match self.key(end, slot) {
            Some(key) => {
                self.stale.take_if(|stale| *stale == slot);
                self.set(slot, key);
            }
            None => self.insert_distant(end, slot),
        }
    }

    pub fn remove(&mut self, end: Time, slot: Slot) {
        match self.key(end, slot) {
            Some(_) => self.vacate(slot),
            None => _ = self.distant.remove(&(end, slot)),
        }
    }

    #[inline(always)]
    pub fn first(&self) -> Option<(Time, Slot)> {
        match self.stale.map_or(self.nodes[1], |stale| self.winner_without(stale)) {
            VACANT => self.first_distant(),
            key => Some(self.entry(key)),
        }
    }

    /// Takes out the first, if it has come by `now`.
    #[inline(always)]
    pub fn take_due(&mut self, now: Time) -> Option<Slot> {
        if let Some(stale) = self.stale {
            let root = self.nodes[1];
            if root & TIED == 0 && self.entry(root) == (now, stale) {
                return None;
            }
            self.stale = None;
            self.vacate(stale);
        }
        let (_, slot) = self.first().filter(|&(end, _)| end <= now)?;
        if self.nodes[1] == VACANT {
            self.rebase(now);
        }
        self.stale = Some(slot);
        self.stale
    }

    /// The first, where it is plain to see that no other has its time.
    #[inline(always)]
    pub fn first_alone(&self) -> Option<Slot> {
        let root = self.nodes[1];
        (root & TIED == 0 && self.stale.is_none()).then(|| self.entry(root).1)
    }

    /// Follows [`Self::first_alone`].
    #[inline(always)]
    pub fn take_alone(&mut self, slot: Slot) {
        self.stale = Some(slot);
    }

    #[inline]
    fn key(&self, end: Time, slot: Slot) -> Option<u64> {
        let ahead = end.0 - self.base.0;
        (ahead < REACH).then_some(ahead << TIME_SHIFT | u64::from(slot.0) << 1)
    }

    #[inline]
    fn entry(&self, key: u64) -> (Time, Slot) {
        (Time(self.base.0 + (key >> TIME_SHIFT)), Slot((key as u32 % (1 << TIME_SHIFT)) >> 1))
    }

    #[inline(never)]
    fn winner_without(&self, slot: Slot) -> u64 {
        let leaf = self.nodes.len() / 2 + slot.place();
        (0..leaf.ilog2()).map(|level| self.nodes[(leaf >> level) ^ 1]).min().unwrap_or(VACANT)
    }

    #[inline(never)]
    fn first_distant(&self) -> Option<(Time, Slot)> {
        self.distant.first().copied()
    }

    #[inline(never)]
    fn vacate(&mut self, slot: Slot) {
        self.set(slot, VACANT);
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, mut key: u64) {
        if slot.place() >= self.nodes.len() / 2 {
            self.grow_to_hold(slot);
        }
        let mut node = self.nodes.len() / 2 + slot.place();
        let nodes = self.nodes.as_mut_slice();
        while node > 1 {
            nodes[node] = key;
            key = winner(key, nodes[node ^ 1]);
            node /= 2;
        }
        nodes[1] = key;
    }

    #[cold]
    fn grow_to_hold(&mut self, slot: Slot) {
        let (leaves, old) = ((slot.place() + 1).next_power_of_two(), self.nodes.len() / 2);
        let mut nodes = vec![VACANT; 2 * leaves];
        nodes[leaves..leaves + old].copy_from_slice(&self.nodes[old..]);
        for node in (1..leaves).rev() {
            nodes[node] = winner(nodes[2 * node], nodes[2 * node + 1]);
        }
        self.nodes = nodes;
    }

    #[cold]
    fn insert_distant(&mut self, end: Time, slot: Slot) {
        self.distant.insert((end, slot));
    }

    /// Only while the tournament is empty, since its keys count from the old base.
    #[cold]
    fn rebase(&mut self, now: Time) {
        self.base = now;
        while let Some(&(end, slot)) = self.distant.first()
            && let Some(key) = self.key(end, slot)
        {
            self.distant.pop_first();
            self.set(slot, key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::Draws;

    #[test]
    fn it_agrees_with_an_ordered_set() {
        let (mut ends, mut plain, mut now) = (Ends::default(), BTreeSet::new(), Time::ZERO);
        for step in 0..20_000 {
            let draw = |n| Draws::new(1, "ends").numbered(step).numbered(n).uniform();
            let slot = Slot((draw(0) * (1 + step / 100) as f64) as u32);
            // Ties, and ends on either side of the reach.
            let ahead = [0, 1, 2, 1000, REACH - 1, REACH, 3 * REACH][(draw(1) * 7.0) as usize];
            match plain.iter().copied().find(|&(_, taken)| taken == slot) {
                None => {
                    ends.insert(now + Time(ahead), slot);
                    plain.insert((now + Time(ahead), slot));
                }
                Some((end, _)) if draw(2) < 0.3 => {
                    ends.remove(end, slot);
                    plain.remove(&(end, slot));
                }
                Some(_) => {
                    let (end, first) = plain.pop_first().unwrap();
                    assert!(end == now || ends.take_due(now).is_none());
                    now = end;
                    assert_eq!(ends.take_due(now), Some(first));
                }
            }
            assert_eq!(ends.first(), plain.first().copied());
            if let Some(alone) = ends.first_alone() {
                let first = plain.first().unwrap();
                assert!(first.1 == alone && plain.iter().nth(1).is_none_or(|it| it.0 > first.0));
            }
        }
        assert!(now > Time(10 * REACH));
    }
}
