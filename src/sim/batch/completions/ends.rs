//! When each slot's attempt ends, with the earliest always at hand.

use std::collections::BTreeSet;

use crate::{
    scenario::limits,
    sim::ids::{Id, Slot},
    units::Time,
};

const SLOT_BITS: u32 = limits::THREADS_EVER.most.ilog2() + 1;
/// About a hundred days: what is left of 64 bits.
const REACH: u64 = (1 << (64 - SLOT_BITS)) - 1;
const VACANT: u64 = u64::MAX;

/// Of the slots that end at one time, the lowest comes first.
pub(super) struct Ends {
    /// A tournament. The second half has a leaf for each slot, and node n holds the lesser of nodes
    /// 2n and 2n + 1. Unlike a heap's, its path is known beforehand, so nothing is mispredicted.
    /// A key is the time since `base` above the slot, in one word.
    nodes: Vec<u64>,
    base: Time,
    /// Ends out of reach of `base`.
    distant: BTreeSet<(Time, Slot)>,
}

impl Default for Ends {
    fn default() -> Self {
        Self { nodes: vec![VACANT; 2], base: Time::ZERO, distant: BTreeSet::new() }
    }
}

impl Ends {
    #[inline]
    pub fn insert(&mut self, end: Time, slot: Slot) {
        match self.key(end, slot) {
            Some(key) => self.set(slot, key),
            None => self.insert_distant(end, slot),
        }
    }

    #[inline]
    pub fn remove(&mut self, end: Time, slot: Slot) {
        match self.key(end, slot) {
            Some(_) => self.set(slot, VACANT),
            None => _ = self.distant.remove(&(end, slot)),
        }
    }

    #[inline]
    pub fn first(&self) -> Option<(Time, Slot)> {
        match self.nodes[1] {
            VACANT => self.distant.first().copied(),
            key => {
                Some((Time(self.base.0 + (key >> SLOT_BITS)), Slot(key as u32 % (1 << SLOT_BITS))))
            }
        }
    }

    /// Takes out the first, if it has come by `now`.
    #[inline(always)]
    pub fn take_due(&mut self, now: Time) -> Option<Slot> {
        let (_, slot) = self.first().filter(|&(end, _)| end <= now)?;
        if self.nodes[1] == VACANT {
            self.rebase(now);
        }
        self.set(slot, VACANT);
        Some(slot)
    }

    #[inline]
    fn key(&self, end: Time, slot: Slot) -> Option<u64> {
        let ahead = end.0 - self.base.0;
        (ahead < REACH).then_some(ahead << SLOT_BITS | u64::from(slot.0))
    }

    #[inline]
    fn set(&mut self, slot: Slot, mut key: u64) {
        if slot.place() >= self.nodes.len() / 2 {
            self.grow_to_hold(slot);
        }
        let nodes = self.nodes.as_mut_slice();
        // Masking changes no index, and lets the compiler see that each is in bounds.
        let mask = nodes.len().checked_sub(1).expect("there is a root");
        let mut node = nodes.len() / 2 + slot.place();
        while node > 1 {
            nodes[node & mask] = key;
            key = key.min(nodes[(node ^ 1) & mask]);
            node /= 2;
        }
        nodes[1 & mask] = key;
    }

    #[cold]
    fn grow_to_hold(&mut self, slot: Slot) {
        let (leaves, old) = ((slot.place() + 1).next_power_of_two(), self.nodes.len() / 2);
        let mut nodes = vec![VACANT; 2 * leaves];
        nodes[leaves..leaves + old].copy_from_slice(&self.nodes[old..]);
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]);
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
        }
        assert!(now > Time(10 * REACH));
    }
}
