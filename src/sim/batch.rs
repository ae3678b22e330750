//! The event loop of a finite job, batch or disk-to-disk.
//!
//! The loop owns the clock and the order of things at one instant. Its phases are in `attempts`,
//! `costs`, `departures` and `hand_out`, and `relay` is a short cut through them. Every other
//! module here is a mechanism, which owns its state, is never handed the simulation and calls no
//! other mechanism.

mod attempts;
mod boundaries;
mod cold;
mod completions;
mod costs;
mod departures;
mod faults;
mod hand_out;
mod locality;
mod memory;
mod moves;
mod outputs;
mod pins;
mod plan;
mod relay;
mod rounds;
mod threads;

use std::{cmp::Reverse, collections::BinaryHeap};

use self::{
    boundaries::Boundaries, cold::Cold, completions::Completions, faults::Faults,
    locality::Locality, memory::Memory, moves::Moves, outputs::Outputs, pins::Pins, plan::Plan,
    rounds::Rounds, threads::Threads,
};
use super::{
    cluster::{Autoscaler, Cluster, ClusterEvent},
    observer::Observer,
};
use crate::{
    error::Error,
    run::{Origin, Outcome, RoundRecord, Run, WorkerMemory},
    scenario::{Scenario, graph::Graph, limits},
    units::Time,
};

pub(super) fn run(scenario: &Scenario, observer: Observer) -> Result<Run, Error> {
    run_by(scenario, observer, true)
}

/// Only a test has reason to go without the short cuts: the relay, and the parking of rounds.
pub(super) fn run_by(
    scenario: &Scenario,
    observer: Observer,
    short_cuts: bool,
) -> Result<Run, Error> {
    let graph = Graph::of(&scenario.job)?;
    let mut simulation = Simulation::new(scenario, &graph, observer)?;
    simulation.takes_short_cuts = short_cuts;
    let ending = simulation.run_to_end()?;
    Ok(simulation.close(ending))
}

/// A piece of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    round: u32,
    index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    LossNoticed,
    MovesDone(u32),
    RoundDue(u32),
    LocalityWaitOver(u32),
}

enum Ending {
    Finished,
    Failed(String),
    Stalled(&'static str),
}

struct Simulation<'a> {
    scenario: &'a Scenario,
    graph: &'a Graph<'a>,
    now: Time,
    timers: BinaryHeap<Reverse<(Time, Timer)>>,
    completions: Completions,
    ending: Option<Ending>,
    /// Marked workers that may have become free to go.
    may_leave: Vec<u32>,
    /// Workers that gained a free thread at this instant.
    freed: Vec<u32>,
    /// To tell a job that is slow from one that losses outpace.
    losses_since_progress: u64,
    takes_short_cuts: bool,
    observer: Observer,

    plan: Plan<'a>,
    cluster: Cluster<'a>,
    rounds: Rounds<'a>,
    threads: Threads,
    outputs: Outputs,
    boundaries: Boundaries,
    faults: Faults,
    cold: Cold<'a>,
    pins: Pins<'a>,
    locality: Locality,
    memory: Option<Memory<'a>>,
    moves: Option<Moves>,
    autoscaler: Option<Autoscaler<'a>>,
}

impl<'a> Simulation<'a> {
    fn new(scenario: &'a Scenario, graph: &'a Graph, observer: Observer) -> Result<Self, Error> {
        let cluster = &scenario.cluster;
        let plan = Plan::new(scenario, graph)?;
        Ok(Self {
            scenario,
            graph,
            now: Time::ZERO,
            timers: BinaryHeap::new(),
            completions: Completions::default(),
            ending: None,
            may_leave: Vec::new(),
            freed: Vec::new(),
            losses_since_progress: 0,
            takes_short_cuts: true,
            cluster: Cluster::new(scenario)?,
            rounds: Rounds::new(graph, plan.rounds.iter().map(|round| round.pieces)),
            threads: Threads::new(cluster.threads),
            outputs: Outputs::new(graph, scenario.job.output()),
            boundaries: Boundaries::new(graph.rounds.len()),
            faults: Faults::new(scenario),
            cold: Cold::new(cluster),
            pins: Pins::new(scenario, graph, observer.keeps_all),
            locality: Locality::default(),
            memory: cluster.memory.as_ref().map(Memory::new),
            moves: cluster.move_rate.map(Moves::new),
            autoscaler: cluster.autoscale.as_ref().map(Autoscaler::new),
            plan,
            observer,
        })
    }

    fn run_to_end(&mut self) -> Result<Ending, Error> {
        self.observer.expect_pieces(self.rounds.remaining());
        self.observer.pieces_remain(self.now, self.rounds.remaining());
        for round in self.rounds.roots() {
            self.start_delay(round);
        }
        loop {
            self.end_attempts();
            if let Some(ending) = self.ending.take() {
                return Ok(ending);
            }
            if self.next_other_time() <= self.now || !self.may_leave.is_empty() {
                self.follow_cluster()?;
                self.let_workers_leave();
                self.ring_timers()?;
            }
            self.hand_out()?;
            self.autoscale();
            self.freed.clear();
            self.observer.pieces_remain(self.now, self.rounds.remaining());
            if self.takes_short_cuts
                && let Some(round) = self.round_to_relay()
            {
                self.relay(round)?;
            }

            let next = self.next_other_time().min(self.completions.next_time());
            if next == Time::NEVER {
                let stalled =
                    Ending::Stalled("no worker is left that may take the pieces that wait");
                return Ok(self.ending.take().unwrap_or(stalled));
            }
            if self.ending.is_none() {
                limits::CLOCK.check(next.0, "")?;
                self.now = next;
            }
        }
    }

    /// When something other than an attempt's end happens next.
    #[inline]
    fn next_other_time(&self) -> Time {
        let timer = self.timers.peek().map_or(Time::NEVER, |Reverse((time, _))| *time);
        let autoscaler = self.autoscaler.as_ref().map_or(Time::NEVER, Autoscaler::next_time);
        timer.min(autoscaler).min(self.cluster.next_time())
    }

    fn set_timer(&mut self, at: Time, timer: Timer) {
        self.timers.push(Reverse((at, timer)));
    }

    fn start_delay(&mut self, round: u32) {
        let delay = self.graph.rounds[round as usize].written.delay.unwrap_or_default();
        self.set_timer(self.now + delay, Timer::RoundDue(round));
    }

    fn follow_cluster(&mut self) -> Result<(), Error> {
        while let Some(event) = self.cluster.next_event(self.now)? {
            match event {
                ClusterEvent::Ready(worker) => {
                    self.threads.make_ready(worker);
                    self.cold.worker_ready(self.cluster.life(worker));
                    self.freed.push(worker);
                }
                ClusterEvent::Marked(worker, policy) => self.mark(worker, policy),
                ClusterEvent::MustLeave(worker) => {
                    self.depart(worker, self.cluster.life(worker).departure);
                }
                ClusterEvent::MachineGone(workers) => self.lose_machine(workers),
            }
        }
        Ok(())
    }

    fn ring_timers(&mut self) -> Result<(), Error> {
        while let Some(&Reverse((at, timer))) = self.timers.peek()
            && at <= self.now
        {
            self.timers.pop();
            match timer {
                Timer::LossNoticed => self.notice_losses(),
                Timer::MovesDone(worker) => {
                    self.may_leave.push(worker);
                    self.let_workers_leave();
                }
                Timer::RoundDue(round) => self.make_due(round)?,
                Timer::LocalityWaitOver(round) => self.rounds.unpark(round),
            }
        }
        Ok(())
    }

    fn make_due(&mut self, round: u32) -> Result<(), Error> {
        let threads = self.threads.ready_workers() * self.scenario.cluster.threads;
        self.plan.settle(round as usize, threads)?;
        self.rounds.make_due(self.now, round, self.plan.rounds[round as usize].pieces);
        for &pin in &self.graph.rounds[round as usize].produces {
            self.pins.open(pin, self.plan.pins[pin].clone());
        }
        Ok(())
    }

    fn finish_round(&mut self, round: u32) {
        self.may_leave.extend(self.boundaries.round_finished(round));
        if self.pins.round_finished(self.now, round as usize)
            && let Some(autoscaler) = &mut self.autoscaler
        {
            self.freed.append(&mut autoscaler.kept_for_pins);
        }
        self.locality.forget(round);
        for follower in self.rounds.finish(self.now, round) {
            self.start_delay(follower);
        }
        if self.rounds.all_finished() {
            self.ending.get_or_insert(Ending::Finished);
        }
    }

    #[inline]
    fn autoscale(&mut self) {
        let Some(autoscaler) = &mut self.autoscaler else { return };
        for &worker in self.freed.iter().filter(|&&worker| self.threads.is_idle(worker)) {
            autoscaler.worker_is_idle(self.now, worker);
        }
        let backlog = self.rounds.backlog();
        let pieces = if backlog == 0 { 0 } else { backlog + self.threads.busy() };
        let wanted = pieces.div_ceil(self.scenario.cluster.threads).max(autoscaler.written.min);
        let shortfall = wanted.min(self.cluster.cap()).saturating_sub(self.cluster.expected());
        let workers = autoscaler.workers_to_request(self.now, shortfall);
        if workers > 0 {
            self.cluster.request(self.now, workers, Origin::Autoscale);
        }
    }

    fn close(mut self, ending: Ending) -> Run {
        self.abandon_all_attempts();
        self.observer.pieces_remain(self.now, self.rounds.remaining());
        let mut run = std::mem::take(&mut self.observer.run);
        let summary = &mut run.summary;
        (summary.outcome, summary.elapsed, summary.reason) = match ending {
            Ending::Finished => (Outcome::Finished, Some(self.now), None),
            Ending::Failed(reason) => (Outcome::Failed, Some(self.now), Some(reason)),
            Ending::Stalled(reason) => (Outcome::Stalled, None, Some(reason.into())),
        };
        let endless = summary.outcome == Outcome::Stalled;
        if self.observer.keeps_all {
            run.rounds =
                (0..self.graph.rounds.len()).map(|round| self.round_record(round)).collect();
            (run.pins, run.holdings) = self.pins.close(self.now);
            run.memory = self.scenario.cluster.memory.as_ref().map(WorkerMemory::of);
        }
        self.cluster.close(self.now, endless, &mut run);
        run
    }

    fn round_record(&self, round: usize) -> RoundRecord {
        let (node, plan) = (&self.graph.rounds[round], &self.plan.rounds[round]);
        let work = || (0..plan.pieces as usize).map(|piece| plan.work.get(piece));
        let moments = self.rounds.moments(round);
        RoundRecord {
            name: node.name.clone(),
            description: node.written.description.clone(),
            pieces: plan.pieces,
            fixed_by: plan.fixed_by,
            follows: node.follows.clone(),
            delay: node.written.delay.unwrap_or_default(),
            due: moments.due,
            started: moments.started,
            finished: moments.finished,
            work: work().sum(),
            longest_piece: work().max().unwrap_or_default(),
        }
    }
}

/// The item at `index`, after growing the list to hold it. Workers appear as a run goes on.
#[inline]
fn entry<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if index as usize >= items.len() {
        items.resize_with(index as usize + 1, T::default);
    }
    &mut items[index as usize]
}
