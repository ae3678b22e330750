//! Workers of unequal size, and which worker is of which kind.

use super::{
    Cluster, Memory, Prose, limits,
    validate::{at_least_one, each},
};
use crate::{
    error::{Error, require},
    units::Bytes,
};

section! {
    /// One size of worker.
    #[derive(Default)]
    pub(crate) struct WorkerKind {
        /// For people.
        pub name: Option<Prose>,
        /// How many are of this kind. A fleet of another size keeps the mix.
        pub workers: u32,
        /// Default: the cluster's.
        pub threads: Option<u32>,
        /// In place of the cluster's `memory.size`.
        pub memory: Option<Bytes>,
    }
}

/// The kinds laid end to end, a place for each worker listed.
pub(crate) struct Mix<'a> {
    kinds: &'a [WorkerKind],
    /// By kind: the place after its last.
    ends: Vec<u64>,
    fleet: u64,
    /// Later workers step through the places by this much, which visits each once in a lap and
    /// spreads any few of them over the kinds.
    stride: u64,
}

impl<'a> Mix<'a> {
    /// None where no kinds are listed.
    pub fn kind_of(&self, worker: u32) -> Option<&'a WorkerKind> {
        let (places, worker) = (*self.ends.last()?, u64::from(worker));
        let place = match worker.checked_sub(self.fleet) {
            None => worker * places / self.fleet,
            Some(later) => later * self.stride % places,
        };
        self.kinds.get(self.ends.partition_point(|&end| end <= place))
    }
}

impl Cluster {
    pub fn mix(&self) -> Mix<'_> {
        const GOLDEN_SECTION: f64 = 0.618;
        let mut places = 0;
        let ends = self.kinds.iter().map(|kind| {
            places += u64::from(kind.workers);
            places
        });
        let ends = ends.collect();
        let mut strides = (places as f64 * GOLDEN_SECTION).round() as u64..places;
        let stride = strides.find(|&stride| are_coprime(stride, places)).unwrap_or(1);
        Mix { kinds: &self.kinds, ends, fleet: self.workers.into(), stride }
    }

    pub fn threads_of(&self, kind: Option<&WorkerKind>) -> u32 {
        kind.and_then(|kind| kind.threads).unwrap_or(self.threads)
    }

    pub fn memory_of(&self, kind: Option<&WorkerKind>) -> Option<Memory> {
        let memory = self.memory.as_ref()?;
        Some(Memory { size: kind.and_then(|kind| kind.memory).unwrap_or(memory.size), ..*memory })
    }

    /// The threads of the first so many workers.
    pub fn threads_of_first(&self, workers: u32) -> u32 {
        if self.kinds.is_empty() {
            return workers.saturating_mul(self.threads);
        }
        let mix = self.mix();
        (0..workers).map(|worker| self.threads_of(mix.kind_of(worker))).fold(0, u32::saturating_add)
    }

    /// Each kind's threads, with its share of the workers.
    pub fn thread_shares(&self) -> Vec<(u32, f64)> {
        let listed: f64 = self.kinds.iter().map(|kind| f64::from(kind.workers)).sum();
        let share = |kind| (self.threads_of(Some(kind)), f64::from(kind.workers) / listed);
        match self.kinds.as_slice() {
            [] => vec![(self.threads, 1.0)],
            kinds => kinds.iter().map(share).collect(),
        }
    }

    pub fn mean_threads(&self) -> f64 {
        self.thread_shares().iter().map(|&(threads, share)| f64::from(threads) * share).sum()
    }

    /// The threads of the largest kind.
    pub fn most_threads(&self) -> u32 {
        self.kinds.iter().map(|kind| self.threads_of(Some(kind))).max().unwrap_or(self.threads)
    }
}

fn are_coprime(one: u64, other: u64) -> bool {
    if other == 0 { one == 1 } else { are_coprime(other, one % other) }
}

pub(super) fn validate(cluster: &Cluster) -> Result<(), Error> {
    limits::KINDS.check(cluster.kinds.len() as u64, "kinds")?;
    each(&cluster.kinds, "kinds", |kind| {
        limits::NAME.check(kind.name.as_deref().map_or(0, str::len) as u64, "name")?;
        at_least_one(Some(kind.workers), "workers")?;
        at_least_one(kind.threads, "threads")?;
        limits::THREADS.check(kind.workers.into(), "workers")?;
        limits::THREADS.check(kind.threads.unwrap_or(1).into(), "threads")?;
        if kind.memory.is_none() {
            return Ok(());
        }
        let advice = "takes the place of cluster.memory.size, so write cluster.memory too";
        let memory = cluster.memory_of(Some(kind)).ok_or(Error::at("memory", advice))?;
        let advice = "leaves no budget; it must be more than cluster.memory.reserved";
        require(memory.budget() > Bytes::ZERO, "memory", advice)
    })?;
    limits::THREADS.check(cluster.workers.into(), "workers")?;
    limits::THREADS.check(cluster.threads_of_first(cluster.workers).into(), "workers")
}
