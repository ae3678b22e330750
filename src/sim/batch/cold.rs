//! What a piece pays for being among the first on its worker. A worker warms up once, from its
//! first piece on, and every piece that starts meanwhile waits for the rest of that.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use super::entry;
use crate::{
    run::{Origin, WorkerLife},
    scenario::Cluster,
    units::Time,
};

#[derive(Clone, Copy, Default)]
enum Warmth {
    #[default]
    Absent,
    Cold {
        machine: u32,
        is_added: bool,
    },
    WarmAt(Time),
}

#[derive(Default)]
struct Machine {
    cold_workers: u32,
    warm_ups_end: BinaryHeap<Reverse<Time>>,
}

pub(super) struct Cold<'a> {
    written: &'a Cluster,
    is_on: bool,
    workers: Vec<Warmth>,
    machines: Vec<Machine>,
    /// By round and worker.
    round_warm_at: BTreeMap<(u32, u32), Time>,
}

impl<'a> Cold<'a> {
    pub fn new(written: &'a Cluster) -> Self {
        let is_on = written.cold_start.is_some() || written.cold_read.is_some();
        let (workers, machines, round_warm_at) = Default::default();
        Self { written, is_on, workers, machines, round_warm_at }
    }

    pub fn worker_ready(&mut self, worker: u32, life: &WorkerLife) {
        if self.is_on {
            let (machine, is_added) = (life.machine, life.origin != Origin::Initial);
            *entry(&mut self.workers, worker) = Warmth::Cold { machine, is_added };
            entry(&mut self.machines, machine).cold_workers += 1;
        }
    }

    pub fn worker_left(&mut self, worker: u32) {
        if let Some(Warmth::Cold { machine, .. }) =
            self.workers.get_mut(worker as usize).map(std::mem::take)
        {
            self.machines[machine as usize].cold_workers -= 1;
        }
    }

    /// The wait of a piece that starts now, with `others_waiting` about to follow it.
    pub fn wait(
        &mut self,
        now: Time,
        worker: u32,
        round: u32,
        round_cold_start: Option<Time>,
        others_waiting: u32,
    ) -> Time {
        let mut warm_at = now;
        if self.is_on {
            warm_at = self.worker_warm_at(now, worker, others_waiting).max(now);
        }
        if let Some(cold_start) = round_cold_start {
            warm_at = warm_at
                .max(*self.round_warm_at.entry((round, worker)).or_insert(warm_at + cold_start));
        }
        warm_at - now
    }

    fn worker_warm_at(&mut self, now: Time, worker: u32, others_waiting: u32) -> Time {
        let (machine, is_added) = match self.workers[worker as usize] {
            Warmth::Cold { machine, is_added } => (&mut self.machines[machine as usize], is_added),
            Warmth::WarmAt(time) => return time,
            Warmth::Absent => return now,
        };
        machine.cold_workers -= 1;
        while machine.warm_ups_end.peek().is_some_and(|&Reverse(end)| end <= now) {
            machine.warm_ups_end.pop();
        }
        let crowd = machine.warm_ups_end.len() as u32 + machine.cold_workers.min(others_waiting);
        let crowding = 1.0 + self.written.cold_crowding.unwrap_or(0.0) * f64::from(crowd);
        let started = now + self.written.cold_start.unwrap_or_default().scaled(crowding);
        machine.warm_ups_end.push(Reverse(started));
        let warm_at = started + self.written.cold_read.filter(|_| is_added).unwrap_or_default();
        self.workers[worker as usize] = Warmth::WarmAt(warm_at);
        warm_at
    }
}
