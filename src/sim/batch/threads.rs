//! Which threads are free, and which worker gets the next piece.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use crate::{
    run::Attempt,
    sim::{
        ids::{Id, Slot, WorkerId},
        index_set::IndexSet,
    },
};

/// Which pieces a worker may take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    All,
    /// Those of the first so many rounds to hand one out.
    BegunBefore(u32),
    Nothing,
}

/// What a piece asks of a worker.
#[derive(Clone, Copy)]
pub(super) struct Call {
    /// Its round's place among those that have handed out a piece.
    pub begun: u32,
    pub width: u32,
}

#[derive(Clone, Copy)]
struct Worker {
    first_slot: u32,
    threads: u32,
    free: u32,
    ready: bool,
    access: Access,
}

/// Most free threads first, then the lowest number.
type Rank = (Reverse<u32>, WorkerId);

#[derive(Default)]
pub(super) struct Threads {
    /// Workers that gained a free thread at this instant.
    pub freed: Vec<WorkerId>,
    /// Marked workers that may have become free to go.
    pub may_leave: Vec<WorkerId>,
    workers: Vec<Worker>,
    /// Each worker's free threads, as a stack at the start of its slots.
    stacks: Vec<u32>,
    /// The threads that a wide attempt has besides its slot's.
    further: BTreeMap<Slot, Vec<u32>>,
    /// How many wide attempts there are of each width.
    widths: BTreeMap<u32, u32>,
    /// Ready workers that may take anything, by their number of free threads.
    buckets: Vec<IndexSet<WorkerId>>,
    /// No bucket above this has a worker.
    fullest: u32,
    /// Ready workers with limited access and a free thread, by their limit.
    limited: BTreeMap<u32, BTreeSet<Rank>>,
    /// Ready workers that may take anything, free or not.
    staying: IndexSet<WorkerId>,
    ready_workers: u32,
    ready_threads: u32,
    busy: u32,
}

impl Threads {
    /// The next worker has been granted.
    pub fn add(&mut self, threads: u32) {
        let (first_slot, access) = (self.stacks.len() as u32, Access::All);
        self.workers.push(Worker { first_slot, threads, free: threads, ready: false, access });
        self.stacks.extend((0..threads).rev());
        if self.buckets.len() <= threads as usize {
            self.buckets.resize(threads as usize + 1, IndexSet::default());
        }
    }

    pub fn make_ready(&mut self, worker: WorkerId) {
        self.change(worker, |state| state.ready = true);
        self.freed.push(worker);
    }

    pub fn restrict(&mut self, worker: WorkerId, access: Access) {
        self.change(worker, |state| state.access = access);
    }

    pub fn remove(&mut self, worker: WorkerId) {
        self.change(worker, |state| (state.ready, state.access) = (false, Access::Nothing));
    }

    fn change(&mut self, worker: WorkerId, change: impl FnOnce(&mut Worker)) {
        self.unlist(worker);
        let state = &mut self.workers[worker];
        self.ready_workers -= u32::from(state.ready);
        self.ready_threads -= u32::from(state.ready) * state.threads;
        change(state);
        self.ready_workers += u32::from(state.ready);
        self.ready_threads += u32::from(state.ready) * state.threads;
        self.staying.set(worker, state.ready && state.access == Access::All);
        self.list(worker);
    }

    #[inline(always)]
    fn list(&mut self, worker: WorkerId) {
        match self.workers[worker] {
            Worker { free: 0, .. } | Worker { ready: false, .. } => {}
            Worker { free, access: Access::All, .. } => {
                self.buckets[free as usize].insert(worker);
                self.fullest = self.fullest.max(free);
            }
            Worker { free, access: Access::BegunBefore(limit), .. } => {
                self.list_limited(limit, (Reverse(free), worker));
            }
            Worker { access: Access::Nothing, .. } => {}
        }
    }

    #[inline(always)]
    fn unlist(&mut self, worker: WorkerId) {
        match self.workers[worker] {
            Worker { free: 0, .. } | Worker { access: Access::Nothing, .. } => {}
            Worker { free, access: Access::All, .. } => self.buckets[free as usize].remove(worker),
            Worker { free, access: Access::BegunBefore(limit), .. } => {
                self.unlist_limited(limit, (Reverse(free), worker));
            }
        }
    }

    #[cold]
    fn list_limited(&mut self, limit: u32, rank: Rank) {
        self.limited.entry(limit).or_default().insert(rank);
    }

    #[cold]
    fn unlist_limited(&mut self, limit: u32, rank: Rank) {
        if let Some(ranks) = self.limited.get_mut(&limit)
            && ranks.remove(&rank)
            && ranks.is_empty()
        {
            self.limited.remove(&limit);
        }
    }

    /// The free worker that may take anything and ranks first.
    #[inline]
    pub fn best_unlimited(&mut self) -> Option<WorkerId> {
        while self.fullest > 0 {
            if let Some(worker) = self.buckets[self.fullest as usize].first() {
                return Some(worker);
            }
            self.fullest -= 1;
        }
        None
    }

    /// The first from `least` on, and round again, of those that [`Self::best_unlimited`] ranked alike.
    pub fn freest_from(&self, least: WorkerId) -> Option<WorkerId> {
        let freest = self.buckets.get(self.fullest as usize)?;
        freest.first_from(least).or_else(|| freest.first())
    }

    pub fn granted(&self) -> u32 {
        self.workers.len() as u32
    }

    pub fn has_limited(&self) -> bool {
        !self.limited.is_empty()
    }

    #[inline(always)]
    pub fn best(&mut self, call: Call) -> Option<WorkerId> {
        if self.has_limited() {
            return self.best_except(call, &|_| false);
        }
        self.best_unlimited().filter(|_| self.fullest >= call.width)
    }

    #[inline(never)]
    pub fn best_except(
        &mut self,
        call: Call,
        is_shunned: &dyn Fn(WorkerId) -> bool,
    ) -> Option<WorkerId> {
        self.best_unlimited();
        let unlimited = (1..=self.fullest).rev().find_map(|free| {
            let worker = self.buckets[free as usize].iter().find(|&it| !is_shunned(it))?;
            Some((Reverse(free), worker))
        });
        let limited = self.limited.range(call.begun.saturating_add(1)..);
        let limited = limited
            .filter_map(|(_, ranks)| ranks.iter().find(|&&(_, it)| !is_shunned(it)).copied());
        let (Reverse(free), worker) = limited.chain(unlimited).min()?;
        (free >= call.width).then_some(worker)
    }

    pub fn has_free(&self, worker: WorkerId) -> bool {
        self.workers[worker].free > 0
    }

    pub fn can_take(&self, worker: WorkerId, Call { begun, width }: Call) -> bool {
        let Worker { free, ready, access, .. } = self.workers[worker];
        let may = access == Access::All || matches!(access, Access::BegunBefore(n) if begun < n);
        ready && free >= width && may
    }

    /// Takes `width` free threads and returns the first one's slot and number.
    #[inline(always)]
    pub fn occupy(&mut self, worker: WorkerId, width: u32) -> (Slot, u32) {
        self.unlist(worker);
        let state = &mut self.workers[worker];
        assert!(state.ready && state.free >= width, "a piece only goes to threads that are free");
        let top = (state.first_slot + state.free) as usize;
        let thread = self.stacks[top - 1];
        let slot = Slot(state.first_slot + thread);
        state.free -= width;
        self.busy += width;
        self.list(worker);
        if width > 1 {
            self.keep_further(slot, top, width);
        }
        (slot, thread)
    }

    #[cold]
    fn keep_further(&mut self, slot: Slot, top: usize, width: u32) {
        self.further.insert(slot, self.stacks[top - width as usize..top - 1].to_vec());
        *self.widths.entry(width).or_default() += 1;
    }

    /// The threads that a running attempt has besides its own `thread`.
    pub fn further_of(&self, attempt: &Attempt) -> &[u32] {
        self.further.get(&self.slot_of(attempt)).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn vacate(&mut self, attempt: &Attempt) {
        let worker = WorkerId(attempt.worker);
        self.unlist(worker);
        if attempt.further_threads > 0 {
            self.free_further(attempt);
        }
        self.free_thread(worker, attempt.thread);
        self.list(worker);
        self.freed.push(worker);
        if self.access(worker) != Access::All {
            self.may_leave.push(worker);
        }
    }

    #[cold]
    fn free_further(&mut self, attempt: &Attempt) {
        for thread in self.further.remove(&self.slot_of(attempt)).unwrap_or_default() {
            self.free_thread(WorkerId(attempt.worker), thread);
        }
        self.widths.entry(attempt.threads()).and_modify(|attempts| *attempts -= 1);
    }

    #[inline]
    fn free_thread(&mut self, worker: WorkerId, thread: u32) {
        let state = &mut self.workers[worker];
        assert!(state.free < state.threads, "only a busy thread is freed");
        self.stacks[(state.first_slot + state.free) as usize] = thread;
        state.free += 1;
        self.busy -= 1;
    }

    #[inline]
    pub fn slot_of(&self, attempt: &Attempt) -> Slot {
        Slot(self.workers[WorkerId(attempt.worker)].first_slot + attempt.thread)
    }

    pub fn slots(&self, worker: WorkerId) -> impl Iterator<Item = Slot> + use<> {
        let Worker { first_slot, threads, .. } = self.workers[worker];
        (first_slot..first_slot + threads).map(Slot)
    }

    #[inline]
    pub fn access(&self, worker: WorkerId) -> Access {
        self.workers[worker].access
    }

    pub fn busy_on(&self, worker: WorkerId) -> u32 {
        self.workers[worker].threads - self.workers[worker].free
    }

    pub fn is_idle(&self, worker: WorkerId) -> bool {
        self.busy_on(worker) == 0
    }

    pub fn busy(&self) -> u32 {
        self.busy
    }

    /// Each width, with the number of attempts that are running at it.
    pub fn by_width(&self) -> impl Iterator<Item = (u32, u32)> {
        let wide = self.widths.iter().map(|(&width, &attempts)| (width, attempts));
        let narrow =
            self.busy - wide.clone().map(|(width, attempts)| width * attempts).sum::<u32>();
        wide.chain([(1, narrow)])
    }

    pub fn ready_workers(&self) -> u32 {
        self.ready_workers
    }

    pub fn ready_threads(&self) -> u32 {
        self.ready_threads
    }

    /// Ready workers that may take anything and have this many threads, free or not.
    pub fn staying_with(&self, threads: u32) -> impl Iterator<Item = WorkerId> {
        self.staying.iter().filter(move |&worker| self.workers[worker].threads >= threads)
    }

    /// The ready worker that may take anything and is next from `first` on, or round again.
    pub fn staying_from(&self, first: WorkerId) -> Option<WorkerId> {
        self.staying.first_from(first).or_else(|| self.staying.first())
    }

    pub fn assert_all_free(&self) {
        assert!(self.busy == 0 && self.further.is_empty());
        assert!((0..self.workers.len()).all(|place| self.is_idle(WorkerId::at(place))));
    }
}
