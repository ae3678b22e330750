//! Which worker each piece of a round would rather run on, because its pin's part is there.

use std::collections::{BTreeMap, VecDeque};

use crate::units::Time;

/// As the parts lay when the round first had a thread on offer. A queue may still list pieces that
/// have gone out some other way.
#[derive(Default)]
pub(super) struct Homes {
    by_worker: BTreeMap<u32, VecDeque<u32>>,
    homeless: VecDeque<u32>,
    /// Until when the round turns other workers away, once it has begun to.
    pub waits_until: Option<Time>,
    /// How often the round had become ready when all its homes were last offered pieces.
    pub offered_in_spell: u32,
}

impl Homes {
    pub fn new(homes: impl Iterator<Item = Option<u32>>) -> Self {
        let mut new = Self::default();
        for (piece, home) in (0..).zip(homes) {
            match home {
                Some(worker) => new.by_worker.entry(worker).or_default().push_back(piece),
                None => new.homeless.push_back(piece),
            }
        }
        new
    }

    pub fn workers(&self) -> Vec<u32> {
        self.by_worker.keys().copied().collect()
    }

    /// The first piece with this home, or with none, that `is_waiting`.
    pub fn first(&mut self, home: Option<u32>, is_waiting: impl Fn(u32) -> bool) -> Option<u32> {
        let queue = match home {
            Some(worker) => self.by_worker.get_mut(&worker)?,
            None => &mut self.homeless,
        };
        while queue.pop_front_if(|piece| !is_waiting(*piece)).is_some() {}
        queue.front().copied()
    }
}

#[derive(Default)]
pub(super) struct Locality {
    pub by_round: BTreeMap<u32, Homes>,
    /// Every round that is waiting for its homes is offered each freed thread; a limit bounds that.
    pub offers: u64,
}

impl Locality {
    pub fn forget(&mut self, round: u32) {
        self.by_round.remove(&round);
    }

    /// Nothing waits for a worker that will take no more pieces.
    pub fn give_up_on(&mut self, worker: u32) {
        for homes in self.by_round.values_mut() {
            homes.homeless.extend(homes.by_worker.remove(&worker).unwrap_or_default());
        }
    }
}
