//! Bad and slow machines, passing faults, and where each piece has failed.

use std::collections::{BTreeMap, BTreeSet};

use super::Piece;
use crate::{
    order,
    scenario::Scenario,
    sim::{ids::WorkerId, random::Draws},
};

pub(super) struct Faults {
    bad_machines: BTreeSet<u32>,
    slow_machines: BTreeSet<u32>,
    slowdown: f64,
    passing: f64,
    draws: Draws,
    /// The workers on which a piece has failed since it last succeeded.
    failed_on: BTreeMap<Piece, Vec<WorkerId>>,
    retries: BTreeSet<Piece>,
}

impl Faults {
    pub fn new(scenario: &Scenario) -> Self {
        let written = scenario.cluster.faults.clone().unwrap_or_default();
        Self {
            bad_machines: order::set_of(written.bad_machines),
            slow_machines: order::set_of(written.slow_machines),
            slowdown: written.slowdown,
            passing: written.passing,
            draws: Draws::new(scenario.seed, "fault"),
            failed_on: BTreeMap::new(),
            retries: BTreeSet::new(),
        }
    }

    #[inline]
    pub fn slowdown(&self, machine: u32) -> f64 {
        if self.slow_machines.contains(&machine) { self.slowdown } else { 1.0 }
    }

    /// How far an attempt gets before a fault strikes, if one does. The point differs each time.
    pub fn strike(&self, round_name: &str, piece: Piece, machine: u32) -> Option<f64> {
        let is_bad = self.bad_machines.contains(&machine);
        if !is_bad && self.passing == 0.0 {
            return None;
        }
        let attempt = self.failed_on(piece).len() as u64;
        let draws = self.draws.named(round_name).numbered(piece.index.into()).numbered(attempt);
        (is_bad || draws.uniform() < self.passing).then(|| draws.numbered(0).uniform())
    }

    pub fn await_retry(&mut self, piece: Piece) {
        self.retries.insert(piece);
    }

    /// Returns how often the piece has now failed.
    pub fn failed(&mut self, piece: Piece, worker: WorkerId) -> u32 {
        let workers = self.failed_on.entry(piece).or_default();
        workers.push(worker);
        workers.len() as u32
    }

    #[inline]
    pub fn succeeded(&mut self, piece: Piece) {
        if !self.failed_on.is_empty() {
            self.forget_failures(piece);
        }
    }

    #[cold]
    fn forget_failures(&mut self, piece: Piece) {
        self.failed_on.remove(&piece);
    }

    pub fn failed_on(&self, piece: Piece) -> &[WorkerId] {
        self.failed_on.get(&piece).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn has_retries(&self) -> bool {
        !self.retries.is_empty()
    }

    /// The first piece from `least` on, in the same round, that waits for another try.
    pub fn next_retry(&self, least: Piece) -> Option<Piece> {
        self.retries.range(least..).next().copied().filter(|piece| piece.round == least.round)
    }

    #[inline]
    pub fn retried(&mut self, piece: Piece) {
        if self.has_retries() {
            self.retries.remove(&piece);
        }
    }
}
