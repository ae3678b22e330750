//! A set of small numbers whose lowest and highest are found without a scan.

/// A bit for each number, under two levels that have a bit for each non-zero word below.
#[derive(Clone, Default)]
pub(super) struct IndexSet {
    levels: [Vec<u64>; 3],
}

impl IndexSet {
    #[inline]
    pub fn insert(&mut self, index: u32) {
        let mut index = index as usize;
        if index / 64 >= self.levels[0].len() {
            self.grow_to_hold(index);
        }
        for words in &mut self.levels {
            words[index / 64] |= 1 << (index % 64);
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

    #[inline]
    pub fn remove(&mut self, index: u32) {
        let mut index = index as usize;
        for words in &mut self.levels {
            let Some(word) = words.get_mut(index / 64) else { return };
            *word &= !(1 << (index % 64));
            if *word != 0 {
                return;
            }
            index /= 64;
        }
    }

    pub fn set(&mut self, index: u32, is_member: bool) {
        if is_member { self.insert(index) } else { self.remove(index) }
    }

    pub fn contains(&self, index: u32) -> bool {
        self.levels[0].get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    #[inline]
    pub fn first(&self) -> Option<u32> {
        let word = self.levels[2].iter().position(|&word| word != 0)?;
        Some(self.descend(3, word, u64::trailing_zeros))
    }

    #[inline]
    pub fn last(&self) -> Option<u32> {
        let word = self.levels[2].iter().rposition(|&word| word != 0)?;
        Some(self.descend(3, word, u64::ilog2))
    }

    /// The lowest member that is `least` or more.
    pub fn first_from(&self, least: u32) -> Option<u32> {
        let mut index = least as usize;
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
    fn descend(&self, levels: usize, word: usize, choose: impl Fn(u64) -> u32) -> u32 {
        let lower = self.levels[..levels].iter().rev();
        lower.fold(word, |word, words| word * 64 + choose(words[word]) as usize) as u32
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::sim::random::Draws;

    #[test]
    fn it_agrees_with_an_ordered_set() {
        let (mut set, mut plain) = (IndexSet::default(), BTreeSet::new());
        for step in 0..4000 {
            let draw = |n| Draws::new(1, "set").numbered(step).numbered(n).uniform();
            let index = (draw(0).powi(6) * 900_000.0) as u32;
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
