//! What a piece pays for being among the first on its worker. A worker warms up once in all and
//! once for each round, from its first piece on, and a piece that starts meanwhile waits out the
//! rest.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use super::Piece;
use crate::{
    run::{Origin, WorkerLife},
    scenario::{Cluster, Round},
    sim::ids::{MachineId, RoundId, WorkerId, entry},
    units::Time,
};

/// A round, or `None` for a worker's warm-up in all.
type Occasion = Option<RoundId>;

/// The workers of one machine that have begun one warm-up.
#[derive(Default)]
struct Crowd {
    begun: u32,
    ends: BinaryHeap<Reverse<Time>>,
}

pub(super) struct Cold<'a> {
    written: &'a Cluster,
    /// By machine: how many workers have been ready on it.
    arrivals: Vec<u32>,
    /// By machine: how many of those have left.
    departures: Vec<u32>,
    /// By worker.
    warm_at: FxHashMap<(Occasion, WorkerId), Time>,
    /// By worker: the round of its last piece, and when it is warm for that. It saves the look-ups.
    latest: Vec<Option<(RoundId, Time)>>,
    /// By machine.
    crowds: FxHashMap<(Occasion, u32), Crowd>,
}

impl<'a> Cold<'a> {
    pub fn new(written: &'a Cluster) -> Self {
        let (arrivals, departures, warm_at, latest, crowds) = Default::default();
        Self { written, arrivals, departures, warm_at, latest, crowds }
    }

    pub fn worker_ready(&mut self, life: &WorkerLife) {
        *entry(&mut self.arrivals, MachineId(life.machine)) += 1;
    }

    pub fn worker_left(&mut self, life: &WorkerLife) {
        *entry(&mut self.departures, MachineId(life.machine)) += u32::from(life.ready < life.left);
    }

    /// The wait of a piece that starts now, with `others_waiting` about to follow it.
    pub fn wait(
        &mut self,
        now: Time,
        (worker, life): (WorkerId, &WorkerLife),
        (piece, round): (Piece, &Round),
        others_waiting: u32,
    ) -> Time {
        if let Some((round, warm_at)) = *entry(&mut self.latest, worker)
            && round == piece.round
        {
            return warm_at - now;
        }
        let cold_read = self.written.cold_read.filter(|_| life.origin != Origin::Initial);
        let alone = self.written.cold_start.unwrap_or_default() + cold_read.unwrap_or_default();
        let warm_ups = [
            (None, alone, self.written.cold_crowding),
            (Some(piece.round), round.cold_start.unwrap_or_default(), round.cold_crowding),
        ];
        let mut free_at = now;
        for (occasion, alone, crowding) in warm_ups {
            if alone == Time::ZERO && crowding.is_none() {
                continue;
            }
            let warm_at = *self.warm_at.entry((occasion, worker)).or_insert_with(|| {
                let Some(crowding) = crowding else { return free_at + alone };
                let arrived = self.arrivals[life.machine as usize];
                let present = arrived - *entry(&mut self.departures, MachineId(life.machine));
                let crowd = self.crowds.entry((occasion, life.machine)).or_default();
                let end = free_at
                    + alone
                    + crowding.scaled(crowd.join(now, present, others_waiting).into());
                crowd.ends.push(Reverse(end));
                end
            });
            free_at = free_at.max(warm_at);
        }
        self.latest[worker] = Some((piece.round, free_at));
        free_at - now
    }
}

impl Crowd {
    /// Returns how many others are warming up, or are about to for the pieces that wait.
    fn join(&mut self, now: Time, present: u32, others_waiting: u32) -> u32 {
        self.begun += 1;
        while self.ends.peek().is_some_and(|&Reverse(end)| end <= now) {
            self.ends.pop();
        }
        self.ends.len() as u32 + present.saturating_sub(self.begun).min(others_waiting)
    }
}
