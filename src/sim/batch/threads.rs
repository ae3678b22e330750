//! Which threads are free, and which worker gets the next piece.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use crate::sim::index_set::IndexSet;

/// Which pieces a worker may take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    All,
    /// Those of the first so many rounds to hand one out.
    BegunBefore(u32),
    Nothing,
}

#[derive(Clone, Copy)]
struct Worker {
    free: u32,
    ready: bool,
    access: Access,
}

/// Most free threads first, then the lowest number.
type Rank = (Reverse<u32>, u32);

pub(super) struct Threads {
    per_worker: u32,
    workers: Vec<Worker>,
    /// Each worker's free threads, as a stack at the start of its slots.
    stacks: Vec<u32>,
    /// Ready workers that may take anything, by their number of free threads.
    buckets: Vec<IndexSet>,
    /// No bucket above this has a worker.
    fullest: u32,
    /// Ready workers with limited access and a free thread, by their limit.
    limited: BTreeMap<u32, BTreeSet<Rank>>,
    /// Ready workers that may take anything, free or not.
    staying: IndexSet,
    ready_workers: u32,
    busy: u32,
}

impl Threads {
    pub fn new(per_worker: u32) -> Self {
        Self {
            per_worker,
            workers: Vec::new(),
            stacks: Vec::new(),
            buckets: vec![IndexSet::default(); per_worker as usize + 1],
            fullest: 0,
            limited: BTreeMap::new(),
            staying: IndexSet::default(),
            ready_workers: 0,
            busy: 0,
        }
    }

    pub fn make_ready(&mut self, worker: u32) {
        self.change(worker, |state| state.ready = true);
    }

    pub fn restrict(&mut self, worker: u32, access: Access) {
        self.change(worker, |state| state.access = access);
    }

    pub fn remove(&mut self, worker: u32) {
        self.change(worker, |state| (state.ready, state.access) = (false, Access::Nothing));
    }

    fn change(&mut self, worker: u32, change: impl FnOnce(&mut Worker)) {
        while self.workers.len() <= worker as usize {
            self.workers.push(Worker { free: self.per_worker, ready: false, access: Access::All });
            self.stacks.extend((0..self.per_worker).rev());
        }
        self.unlist(worker);
        let state = &mut self.workers[worker as usize];
        self.ready_workers -= u32::from(state.ready);
        change(state);
        self.ready_workers += u32::from(state.ready);
        self.staying.set(worker, state.ready && state.access == Access::All);
        self.list(worker);
    }

    #[inline]
    fn list(&mut self, worker: u32) {
        match self.workers[worker as usize] {
            Worker { free: 0, .. } | Worker { ready: false, .. } => {}
            Worker { free, access: Access::All, .. } => {
                self.buckets[free as usize].insert(worker);
                self.fullest = self.fullest.max(free);
            }
            Worker { free, access: Access::BegunBefore(limit), .. } => {
                self.limited.entry(limit).or_default().insert((Reverse(free), worker));
            }
            Worker { access: Access::Nothing, .. } => {}
        }
    }

    #[inline]
    fn unlist(&mut self, worker: u32) {
        match self.workers[worker as usize] {
            Worker { free: 0, .. } | Worker { access: Access::Nothing, .. } => {}
            Worker { free, access: Access::All, .. } => self.buckets[free as usize].remove(worker),
            Worker { free, access: Access::BegunBefore(limit), .. } => {
                if let Some(ranks) = self.limited.get_mut(&limit)
                    && ranks.remove(&(Reverse(free), worker))
                    && ranks.is_empty()
                {
                    self.limited.remove(&limit);
                }
            }
        }
    }

    /// The free worker that may take anything and ranks first.
    #[inline]
    pub fn best_unlimited(&mut self) -> Option<u32> {
        while self.fullest > 0 {
            if let Some(worker) = self.buckets[self.fullest as usize].first() {
                return Some(worker);
            }
            self.fullest -= 1;
        }
        None
    }

    pub fn has_limited(&self) -> bool {
        !self.limited.is_empty()
    }

    /// The worker for a piece of the round that was `begun`th to hand one out.
    #[inline]
    pub fn best(&mut self, begun: u32) -> Option<u32> {
        if self.limited.is_empty() { self.best_unlimited() } else { self.best_except(begun, &[]) }
    }

    pub fn best_except(&mut self, begun: u32, shunned: &[u32]) -> Option<u32> {
        self.best_unlimited();
        let unlimited = (1..=self.fullest).rev().find_map(|free| {
            let bucket = &self.buckets[free as usize];
            let mut workers = std::iter::successors(bucket.first(), |&w| bucket.first_from(w + 1));
            workers.find(|worker| !shunned.contains(worker)).map(|worker| (Reverse(free), worker))
        });
        let limited = self.limited.range(begun.saturating_add(1)..).filter_map(|(_, ranks)| {
            ranks.iter().find(|(_, worker)| !shunned.contains(worker)).copied()
        });
        limited.chain(unlimited).min().map(|(_, worker)| worker)
    }

    pub fn has_free(&self, worker: u32) -> bool {
        self.workers[worker as usize].free > 0
    }

    pub fn can_take(&self, worker: u32, begun: u32) -> bool {
        let Worker { free, ready, access } = self.workers[worker as usize];
        let may = access == Access::All || matches!(access, Access::BegunBefore(n) if begun < n);
        ready && free > 0 && may
    }

    /// Takes a free thread and returns its number.
    #[inline]
    pub fn occupy(&mut self, worker: u32) -> u32 {
        self.unlist(worker);
        self.workers[worker as usize].free -= 1;
        self.busy += 1;
        self.list(worker);
        self.stacks[self.slot(worker, self.workers[worker as usize].free) as usize]
    }

    #[inline]
    pub fn vacate(&mut self, worker: u32, thread: u32) {
        self.unlist(worker);
        let top = self.slot(worker, self.workers[worker as usize].free);
        self.stacks[top as usize] = thread;
        self.workers[worker as usize].free += 1;
        self.busy -= 1;
        self.list(worker);
    }

    #[inline]
    pub fn slot(&self, worker: u32, thread: u32) -> u32 {
        worker * self.per_worker + thread
    }

    pub fn slots(&self, worker: u32) -> Range<u32> {
        self.slot(worker, 0)..self.slot(worker + 1, 0)
    }

    #[inline]
    pub fn access(&self, worker: u32) -> Access {
        self.workers[worker as usize].access
    }

    pub fn running_on(&self, worker: u32) -> u32 {
        self.per_worker - self.workers[worker as usize].free
    }

    pub fn is_idle(&self, worker: u32) -> bool {
        self.running_on(worker) == 0
    }

    pub fn busy(&self) -> u32 {
        self.busy
    }

    pub fn ready_workers(&self) -> u32 {
        self.ready_workers
    }

    /// Ready workers that may take anything, from `first` on and round again.
    pub fn staying_from(&self, first: u32) -> impl Iterator<Item = u32> {
        let from = |least: u32| self.staying.first_from(least).or_else(|| self.staying.first());
        std::iter::successors(from(first), move |&worker| from(worker + 1))
    }
}
