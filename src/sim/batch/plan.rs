//! Listed times, distributions and bytes, all lowered to one set of columns with a row a piece.

mod data;
mod listed;
mod recut;
mod sized;

use std::cell::Cell;

use super::memory::Need;
use crate::{
    error::Error,
    scenario::{
        Column, FixedBy, Pace, PieceCount, PieceMemory, Round, RoundFailure, Scenario,
        graph::{Graph, RoundNode},
        limits,
    },
    sim::random::Draws,
    units::{Bytes, Time},
};

#[derive(Default)]
pub(super) struct RoundPlan {
    pub pieces: u32,
    pub fixed_by: FixedBy,
    /// How many of a worker's threads each piece takes. This and the next four are kept here, beside
    /// the rest that every attempt needs.
    pub width: u32,
    pub is_together: bool,
    pub uses_pins: bool,
    /// It uses a pin or makes one.
    pub has_parts: bool,
    pub has_thread_share: bool,
    /// Each piece's own time, `piece_cost` included.
    pub work: Column<Time>,
    pub piece_cost: Time,
    pub bytes: Column<Bytes>,
    pub records: Column<u64>,
    pub output: Column<Bytes>,
    /// Nothing but `work` decides its attempts, so they can skip every mechanism.
    pub is_plain: bool,
    /// With its piece and its need as they are at this count and scale.
    pub failure: Option<RoundFailure>,
    working_set: Column<Bytes>,
    untracked: Column<Bytes>,
    per_byte: f64,
    spills: bool,
    spill_ratio: f64,
    is_off_heap: bool,
    hot_piece: u32,
    indivisible: Bytes,
    total_output: Bytes,
    /// Its count is not settled until it is due.
    pub is_provisional: bool,
    /// Its count follows from sizes, and so the parts of the pins that it makes follow too.
    is_sized: bool,
}

impl RoundPlan {
    pub fn need(&self, piece: u32) -> Need {
        let index = piece as usize;
        let indivisible = if piece == self.hot_piece { self.indivisible } else { Bytes::ZERO };
        let divisible = self.working_set.get(index) + self.bytes.get(index).scaled(self.per_byte);
        let working_set = divisible.max(indivisible);
        let rigid = if self.spills { indivisible } else { working_set };
        let Self { spill_ratio, is_off_heap, .. } = *self;
        Need { working_set, rigid, untracked: self.untracked.get(index), spill_ratio, is_off_heap }
    }
}

#[derive(Clone, Default)]
pub(super) struct PinPlan {
    pub parts: u32,
    pub sizes: Column<Bytes>,
    pub total: Bytes,
    pub rebuild: Column<Time>,
    is_sized: bool,
}

pub(super) struct Plan<'a> {
    pub rounds: Vec<RoundPlan>,
    pub pins: Vec<PinPlan>,
    scenario: &'a Scenario,
    graph: &'a Graph<'a>,
    piece_count: PieceCount,
    pieces: u64,
    parts: u64,
    /// By which listed work is multiplied.
    pace: f64,
    /// Files and pieces gone through, which merging can make far more than the pieces kept.
    planned: Cell<u64>,
}

impl<'a> Plan<'a> {
    /// Plans every round for the initial fleet, so that the pieces remaining are known throughout.
    pub fn new(scenario: &'a Scenario, graph: &'a Graph) -> Result<Self, Error> {
        let mut plan = Self {
            rounds: graph.rounds.iter().map(|_| RoundPlan::default()).collect(),
            pins: vec![PinPlan::default(); graph.pins.len()],
            scenario,
            graph,
            piece_count: scenario.job.piece_count.clone().unwrap_or_default(),
            pieces: 0,
            parts: 0,
            pace: 1.0,
            planned: Cell::new(0),
        };
        let threads = scenario.cluster.threads_of_first(scenario.cluster.initial_workers());
        (0..graph.rounds.len()).try_for_each(|round| plan.lower(round, threads))?;
        if !scenario.job.paces.is_empty() {
            let (all, pieces) =
                (scenario.cluster.threads_of_first(scenario.cluster.workers), plan.pieces as u32);
            plan.pace = Pace { threads: all, scale: plan.scale(), pieces, factor: 1.0 }
                .among(&scenario.job.paces);
            (0..graph.rounds.len()).try_for_each(|round| plan.lower(round, threads))?;
        }
        Ok(plan)
    }

    /// Fixes the count of a round that is due, with this many threads ready.
    pub fn settle(&mut self, round: usize, threads: u32) -> Result<(), Error> {
        if self.rounds[round].is_provisional { self.lower(round, threads) } else { Ok(()) }
    }

    fn lower(&mut self, round: usize, threads: u32) -> Result<(), Error> {
        let node = &self.graph.rounds[round];
        self.pieces -= u64::from(self.rounds[round].pieces);
        let mut plan = match &node.written.data {
            Some(data) => self.lower_data(node, data, threads.max(1)),
            None => self.lower_listed(node, threads.max(1)),
        }?;
        let none = PieceMemory::default();
        let memory = node.written.memory.as_ref().unwrap_or(&none);
        plan.width = node.written.threads();
        plan.is_together = node.written.together == Some(true);
        plan.uses_pins = !node.uses.is_empty();
        plan.has_parts = plan.uses_pins || !node.produces.is_empty();
        plan.has_thread_share = node.written.thread_share.is_some();
        plan.per_byte = memory.per_byte.unwrap_or(0.0);
        plan.spills = memory.spills.unwrap_or(true);
        plan.spill_ratio = memory.spill_ratio.unwrap_or(1.0);
        plan.is_off_heap = memory.off_heap == Some(true);
        plan.indivisible = memory.indivisible.unwrap_or_default().scaled(self.scale());
        plan.total_output = total(&plan.output, plan.pieces);
        plan.is_provisional |= self.follows_cluster(node.written).is_some();
        plan.is_plain = self.is_plain(node);
        self.pieces += u64::from(plan.pieces);
        self.rounds[round] = plan;
        node.produces.iter().try_for_each(|&pin| self.lower_pin(pin))
    }

    fn lower_pin(&mut self, pin: usize) -> Result<(), Error> {
        let node = &self.graph.pins[pin];
        let (written, producer) = (node.written, &self.rounds[node.producer]);
        let listed = written.size.listed_len().map_or(producer.pieces, |len| len as u32);
        let is_sized =
            producer.is_sized && self.listed(&self.graph.rounds[node.producer]) == listed;
        let parts = if is_sized { producer.pieces } else { listed };
        self.parts = self.parts - u64::from(self.pins[pin].parts) + u64::from(parts);
        limits::PARTS.check(self.parts, "job.pins")?;
        let read = total(&producer.bytes, producer.pieces);
        let sizes = match written.size.map(|size| size.scaled(self.scale())) {
            // Parts are as uneven as what their pieces read.
            Column::Same(whole) if read > Bytes::ZERO => {
                producer.bytes.map(|bytes| whole.scaled(bytes.0 as f64 / read.0 as f64))
            }
            Column::Same(whole) => Column::Same(Bytes(whole.0 / u64::from(parts))),
            sizes => recut::amounts(&sizes.map(|size| size.0), listed, parts).map(Bytes),
        };
        let rebuild = match &written.rebuild {
            Some(times) => {
                let listed = times.listed_len().map_or(parts, |len| len as u32);
                recut::times(
                    &times.map(|time| time.scaled(self.scale() * self.pace)),
                    listed,
                    parts,
                )
            }
            None => recut::times(&producer.work, producer.pieces, parts),
        };
        self.pins[pin] = PinPlan { parts, total: total(&sizes, parts), sizes, rebuild, is_sized };
        Ok(())
    }

    fn is_plain(&self, node: &RoundNode) -> bool {
        let (cluster, round) = (&self.scenario.cluster, node.written);
        let costs = [
            cluster.cold_start,
            cluster.cold_read,
            cluster.detection,
            cluster.place_launch,
            self.scenario.job.piece_cost,
            cluster.cold_crowding,
            round.piece_cost,
            round.cold_start,
            round.cold_crowding,
        ];
        costs.iter().all(Option::is_none)
            && self.scenario.job.slow_start.is_none()
            && (cluster.memory.is_none() && cluster.faults.is_none() && cluster.autoscale.is_none())
            && (round.data.is_none() && round.memory.is_none() && round.failure.is_none())
            && (round.bytes.is_none() && round.records.is_none())
            && (node.uses.is_empty() && node.produces.is_empty())
    }

    fn scale(&self) -> f64 {
        self.scenario.job.scale()
    }

    fn follows_cluster(&self, round: &Round) -> Option<f64> {
        round.per_thread.filter(|_| self.piece_count.follow_cluster)
    }

    fn count_for_cluster(&self, round: &Round, threads: u32) -> Option<u64> {
        self.follows_cluster(round).map(|each| ((each * f64::from(threads)).round() as u64).max(1))
    }

    /// Refuses a count that would take the job past the limit, before anything is allocated.
    fn checked(&self, node: &RoundNode, pieces: u64) -> Result<u32, Error> {
        limits::PIECES.check(self.pieces.saturating_add(pieces), &node.path)?;
        Ok(pieces as u32)
    }

    fn count_planned(&self, node: &RoundNode, more: usize) -> Result<(), Error> {
        self.planned.update(|planned| planned + more as u64);
        limits::PLANNED.check(self.planned.get(), &node.path)
    }

    /// Each piece's log-normal factor, if the round has a spread.
    fn spread(&self, node: &RoundNode) -> Option<impl Fn(u32) -> f64 + use<>> {
        let sigma = node.written.spread.filter(|&sigma| sigma > 0.0)?;
        let draws = Draws::new(self.scenario.seed, "spread").named(&node.name);
        Some(move |piece: u32| draws.numbered(piece.into()).log_normal(sigma))
    }
}

fn total(column: &Column<Bytes>, pieces: u32) -> Bytes {
    match column {
        Column::Same(bytes) => Bytes(bytes.0.saturating_mul(pieces.into())),
        Column::Each(list) => list.iter().copied().sum(),
    }
}

fn hot_piece(round: &Round, pieces: u32) -> u32 {
    round.hot_piece.unwrap_or(u32::MAX).min(pieces - 1)
}
