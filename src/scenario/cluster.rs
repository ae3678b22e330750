//! The workers, their machines and memory, and the actors who grant and take them.

mod billing;
mod contention;

pub(crate) use billing::Billing;
pub(crate) use contention::{Contention, Demand, Resource};

use super::{WorkerKind, one};
use crate::units::{Bytes, Time};

section! {
    #[derive(Default)]
    pub(crate) struct Cluster {
        /// Workers ready at the start. Under autoscaling, the cap.
        pub workers: u32,
        /// Pieces that one worker runs at once.
        #[serde(default = "one")]
        pub threads: u32,
        /// Workers of unequal size, in the order in which they are numbered.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub kinds: Vec<WorkerKind>,
        /// Workers that share one machine.
        #[serde(default = "one")]
        pub workers_per_machine: u32,
        /// From a worker's grant until it can take a piece.
        #[serde(default)]
        pub startup: Time,
        /// When the initial workers are ready, if not at the start. A fleet of another size
        /// arrives in the same pattern.
        pub ready_at: Option<Vec<Time>>,
        /// How long any worker spends warming up once it has its first piece.
        pub cold_start: Option<Time>,
        /// How much longer that takes for each other worker warming up on the same machine.
        pub cold_crowding: Option<Time>,
        /// Further warm-up of an added worker, which has no local copy of the input.
        pub cold_read: Option<Time>,
        /// How long it takes to notice a worker that left unannounced, or that output has moved.
        pub detection: Option<Time>,
        /// Bytes a second at which a warned worker moves its output and pins to others.
        pub move_rate: Option<Bytes>,
        /// Bytes a second at which a piece reads a pin's part from another worker.
        pub network_rate: Option<Bytes>,
        /// The job's share is not lent out, so the share policy never reclaims from it.
        #[serde(default)]
        pub protected: bool,
        /// Each piece gets a place of its own that takes this long to launch. Idle time is free.
        pub place_launch: Option<Time>,
        pub autoscale: Option<Autoscale>,
        pub pool: Option<Pool>,
        pub provider: Option<Provider>,
        pub memory: Option<Memory>,
        pub faults: Option<Faults>,
        pub contention: Option<Contention>,
        /// What one worker costs for an hour, in any currency.
        pub price: Option<f64>,
        pub billing: Option<Billing>,
    }

    /// The job asks for workers while pieces wait, and hands idle ones back.
    #[serde(default)]
    pub(crate) struct Autoscale {
        /// The fewest workers kept.
        pub min: u32,
        /// Workers ready at the start, if more than `min`.
        pub initial: u32,
        /// Each such period with pieces waiting asks for 1, 2, 4… more workers.
        pub backlog: Time,
        /// The period between one such request and the next. Default: `backlog`.
        pub sustained_backlog: Option<Time>,
        /// The share of the workers that its pieces could use which it asks for. Default: 1.
        pub ratio: Option<f64>,
        /// A worker idle for this long is handed back.
        pub idle: Time,
        /// Never hand back a worker whose output or pins would be lost.
        pub keep_holders: bool,
    }

    /// The actor beneath, which answers every request for workers.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Pool {
        /// From a request to its grant. Nothing is paid meanwhile.
        pub delay: Time,
        /// Nothing is granted that would bring the job above this many workers.
        pub cap: Option<u32>,
    }

    /// The owner of discounted or *spot* machines, which takes them back whole.
    #[serde(default)]
    pub(crate) struct Provider {
        /// Reclaims per machine-hour, at seeded random times.
        pub rate: f64,
        /// Its warning.
        pub notice: Time,
        /// Ask for a new worker for each one taken.
        pub replace: bool,
        /// The share of the machines that is paid for in full and never taken. Default: 0.
        pub on_demand: Option<f64>,
    }

    /// One worker's memory. The budget, which operators and pins share, is
    /// (`size` − `reserved`) × `tracked_share`. The ceiling is `size` + `margin`.
    pub(crate) struct Memory {
        /// The heap.
        pub size: Bytes,
        /// What the engine keeps for itself.
        #[serde(default)]
        pub reserved: Bytes,
        /// Default: 1.
        pub tracked_share: Option<f64>,
        /// Untracked room above `size`. Default: a tenth of it.
        pub margin: Option<Bytes>,
        /// A pool beside `size`, which no pin enters, for the rounds that work off the heap.
        pub off_heap: Option<Bytes>,
        /// The share of the budget that pins may fill. Default: 0.5.
        pub held_share: Option<f64>,
        /// The share of the budget in which operators cannot evict pins. Default: `held_share`.
        pub guaranteed_share: Option<f64>,
        /// Pieces share the room of their worker's idle threads.
        #[serde(default)]
        pub lend: bool,
        /// Bytes a second at which one thread writes or reads scratch disk. Default: 100 MiB.
        pub disk_rate: Option<Bytes>,
        /// Collection pauses, as a share of a piece's time, with the budget full of objects.
        /// Default: 0.5.
        pub pause_share: Option<f64>,
    }

    /// Failures that have nothing to do with memory.
    #[serde(default)]
    pub(crate) struct Faults {
        /// Machines on which every attempt fails.
        pub bad_machines: Vec<u32>,
        /// The chance that any one attempt fails.
        pub passing: f64,
        /// Machines on which every piece takes `slowdown` times as long.
        pub slow_machines: Vec<u32>,
        /// For `slow_machines`.
        pub slowdown: f64,
    }
}

impl Cluster {
    /// When the initial worker with this number is ready.
    pub fn ready_at(&self, worker: u32) -> Time {
        let pattern = self.ready_at.as_deref().unwrap_or_default();
        let place = u64::from(worker) * pattern.len() as u64 / u64::from(self.initial_workers());
        pattern.get(place as usize).copied().unwrap_or_default()
    }

    /// In words, the shared things that a round with this demand can queue for.
    pub fn limiting(&self, demand: Option<&Demand>) -> Vec<Resource> {
        let both = self.contention.as_ref().zip(demand);
        both.map(|(limits, demand)| limits.limiting(demand)).unwrap_or_default()
    }

    /// From a request for workers to its answer.
    pub fn pool_delay(&self) -> Time {
        self.pool.as_ref().map_or(Time::ZERO, |pool| pool.delay)
    }

    /// The workers that one of its machines would hold if each had this many threads.
    pub fn regrouped(&self, threads: u32) -> u32 {
        (self.workers_per_machine.saturating_mul(self.threads) / threads).max(1)
    }

    /// How many machines its `workers` fill.
    pub fn machines(&self) -> u32 {
        self.workers.div_ceil(self.workers_per_machine.max(1))
    }

    /// To the nearest whole one.
    pub fn machines_on_demand(&self) -> u32 {
        let share = self.provider.as_ref().and_then(|provider| provider.on_demand);
        (share.unwrap_or(0.0) * f64::from(self.machines())).round() as u32
    }

    /// Whether a provider takes its machines at random.
    pub fn is_at_risk(&self) -> bool {
        self.provider.as_ref().is_some_and(|provider| provider.rate > 0.0)
    }

    /// Whether a run of it has a price in money.
    pub fn has_rates(&self) -> bool {
        let is_billed = |billing: &Billing| billing.rates().iter().any(|rate| rate.1.is_some());
        self.price.is_some() || self.billing.as_ref().is_some_and(is_billed)
    }

    pub fn take_rates_of(&mut self, other: &Self) {
        (self.price, self.billing) = (other.price, other.billing.clone());
    }

    /// Workers ready at the start.
    pub fn initial_workers(&self) -> u32 {
        let asked = |autoscale: &Autoscale| autoscale.initial.max(autoscale.min).min(self.workers);
        self.autoscale.as_ref().map_or(self.workers, asked)
    }
}

impl Default for Autoscale {
    fn default() -> Self {
        Self {
            min: 0,
            initial: 0,
            backlog: Time::from_whole_seconds(1),
            sustained_backlog: None,
            ratio: None,
            idle: Time::from_whole_seconds(60),
            keep_holders: false,
        }
    }
}

impl Default for Provider {
    fn default() -> Self {
        Self { rate: 0.0, notice: Time::from_whole_seconds(120), replace: false, on_demand: None }
    }
}

impl Default for Faults {
    fn default() -> Self {
        Self { bad_machines: Vec::new(), passing: 0.0, slow_machines: Vec::new(), slowdown: 3.0 }
    }
}

impl Memory {
    /// The least overhead that Spark asks for a container.
    pub const LEAST_OVERHEAD: Bytes = Bytes::mebibytes(384);

    pub fn budget(&self) -> Bytes {
        (self.size - self.reserved).scaled(self.tracked_share.unwrap_or(1.0))
    }

    pub fn ceiling(&self) -> Bytes {
        self.size + self.margin.unwrap_or(self.size.scaled(0.1))
    }

    pub fn held_share(&self) -> f64 {
        self.held_share.unwrap_or(0.5)
    }

    pub fn guaranteed_share(&self) -> f64 {
        self.guaranteed_share.unwrap_or(self.held_share())
    }

    pub fn disk_rate(&self) -> Bytes {
        self.disk_rate.unwrap_or(Bytes::mebibytes(100))
    }

    pub fn pause_share(&self) -> f64 {
        self.pause_share.unwrap_or(0.5)
    }
}
