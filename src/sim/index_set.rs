//! A set of small numbers whose lowest and highest are found without a scan.

use std::marker::PhantomData;

use super::ids::Id;

/// The lowest member is kept apart. Most sets here have one member or none, and then cost no more
/// than an `Option`.
#[derive(Clone, Default)]
pub(super) struct IndexSet<I> {
    lowest: Option<I>,
    others: Bits<I>,
}

impl<I: Id> IndexSet<I> {
    #[inline(always)]
    pub fn insert(&mut self, id: I) {
        match self.lowest {
            None => self.lowest = Some(id),
            Some(lowest) if lowest == id => {}
            Some(lowest) => {
                self.lowest = Some(lowest.min(id));
                self.others.insert(lowest.max(id));
            }
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, id: I) {
        let is_lowest = self.lowest == Some(id);
        match self.others.len {
            0 if is_lowest => self.lowest = None,
            0 => {}
            _ if is_lowest => self.lowest = self.others.take_first(),
            _ => self.others.remove(id),
        }
    }

    #[inline]
    pub fn set(&mut self, id: I, is_member: bool) {
        if is_member { self.insert(id) } else { self.remove(id) }
    }

    pub fn contains(&self, id: I) -> bool {
        self.lowest == Some(id) || self.others.contains(id)
    }

    #[inline]
    pub fn first(&self) -> Option<I> {
        self.lowest
    }

    pub fn last(&self) -> Option<I> {
        self.others.last().or(self.lowest)
    }

    /// The lowest member that is `least` or more.
    #[inline(always)]
    pub fn first_from(&self, least: I) -> Option<I> {
        match self.lowest? {
            lowest if lowest >= least => Some(lowest),
            _ if self.others.len == 0 => None,
            _ => self.others.first_from(least),
        }
    }

    /// From the lowest up.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        std::iter::successors(self.first(), |id| self.first_from(id.next()))
    }
}

/// A bit for each number, under two levels that have a bit for each non-zero word below.
#[derive(Clone, Default)]
struct Bits<I> {
    levels: [Vec<u64>; 3],
    len: u32,
    members: PhantomData<I>,
}

impl<I: Id> Bits<I> {
    fn insert(&mut self, id: I) {
        self.len += u32::from(!self.contains(id));
        let mut index = id.place();
        if index / 64 >= self.levels[0].len() {
            self.grow_to_hold(index);
        }
        for words in &mut self.levels {
            let before = words[index / 64];
            words[index / 64] = before | 1 << (index % 64);
            if before != 0 {
                return;
            }
            index /= 64;
        }
    }

    #[cold]
    fn grow_to_hold(&mut self, mut index: usize) {
        for words in &mut self.levels {
            index /= 64;
            words.resize(index + 1, 0);
        }
    }

    fn remove(&mut self, id: I) {
        self.len -= u32::from(self.contains(id));
        let mut index = id.place();
        for words in &mut self.levels {
            let Some(word) = words.get_mut(index / 64) else { return };
            *word &= !(1 << (index % 64));
            if *word != 0 {
                return;
            }
            index /= 64;
        }
    }

    fn contains(&self, id: I) -> bool {
        self.levels[0].get(id.place() / 64).is_some_and(|word| word >> (id.place() % 64) & 1 == 1)
    }

    fn take_first(&mut self) -> Option<I> {
        let word = self.levels[2].iter().position(|&word| word != 0)?;
        let first = self.descend(3, word, u64::trailing_zeros);
        self.remove(first);
        Some(first)
    }

    fn last(&self) -> Option<I> {
        let word = self.levels[2].iter().rposition(|&word| word != 0)?;
        Some(self.descend(3, word, u64::ilog2))
    }

    #[inline(never)]
    fn first_from(&self, least: I) -> Option<I> {
        let mut index = least.place();
        for (level, words) in self.levels.iter().enumerate() {
            let rest = words.get(index / 64)? >> (index % 64);
            if rest != 0 {
                let bit = index + rest.trailing_zeros() as usize;
                return Some(self.descend(level, bit, u64::trailing_zeros));
            }
            index = index / 64 + 1;
        }
        let word = index + self.levels[2][index..].iter().position(|&word| word != 0)?;
        Some(self.descend(3, word, u64::trailing_zeros))
    }

    /// Follows the bit that `choose` picks down through the lowest `levels` levels.
    #[inline]
    fn descend(&self, levels: usize, word: usize, choose: impl Fn(u64) -> u32) -> I {
        let lower = self.levels[..levels].iter().rev();
        I::at(lower.fold(word, |word, words| word * 64 + choose(words[word]) as usize))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::sim::{ids::Slot, random::Draws};

    #[test]
    fn it_agrees_with_an_ordered_set() {
        let (mut set, mut plain) = (IndexSet::default(), BTreeSet::new());
        for step in 0..4000 {
            let draw = |n| Draws::new(1, "set").numbered(step).numbered(n).uniform();
            let index = Slot((draw(0).powi(6) * 900_000.0) as u32);
            let next = plain.range(index..).next().copied();
            assert_eq!(set.first_from(index), next);
            match next {
                Some(next) if draw(1) < 0.6 => (set.remove(next), plain.remove(&next)),
                _ => (set.insert(index), plain.insert(index)),
            };
            assert_eq!((set.first(), set.last()), (plain.first().copied(), plain.last().copied()));
            assert_eq!(set.contains(index), plain.contains(&index));
        }
    }
}
