//! A finite job, batch or disk-to-disk, as the world steps it.
//!
//! The order of things at one instant is here. Its phases are in `attempts`, `departures`,
//! `hand_out`, `slow_start`, `copies`, `scaling` and `closing`, and `relay` passes over those that
//! have nothing to do. Every other module is a mechanism, which owns its state and is never handed
//! the job. `costs` gathers those that price an attempt, and `results` those that keep what it leaves.

mod attempts;
mod boundaries;
mod closing;
mod cold;
mod completions;
mod copies;
mod costs;
mod demands;
mod departures;
mod faults;
mod hand_out;
mod locality;
mod memory;
mod moves;
mod outputs;
mod pins;
mod placement;
mod plan;
mod progress;
mod relay;
mod results;
mod rounds;
mod scaling;
mod slow_start;
mod stragglers;
mod threads;

use self::{
    boundaries::Boundaries, completions::Completions, costs::Costs, plan::Plan, progress::Progress,
    results::Results, rounds::Rounds, scaling::Scaling, slow_start::SlowStart,
    stragglers::Stragglers, threads::Threads,
};
use super::{
    Manner,
    agenda::Agenda,
    fleet::Fleet,
    ids::{Id, RoundId, WorkerId},
    job::{Job, News},
    observer::Observer,
};
use crate::{
    error::Error,
    run::{Attempt, Reason, Run},
    scenario::{Scenario, graph::Graph, limits},
    units::Time,
};

/// A piece of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    round: RoundId,
    index: u32,
}

impl Piece {
    fn of(attempt: &Attempt) -> Self {
        Self { round: RoundId(attempt.round), index: attempt.piece }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    LossNoticed,
    MovesDone(WorkerId),
    RoundDue(RoundId),
    LocalityWaitOver(RoundId),
}

pub(super) struct BatchJob<'a> {
    scenario: &'a Scenario,
    graph: &'a Graph<'a>,
    plan: Plan<'a>,
    now: Time,
    timers: Agenda<Timer>,
    progress: Progress,
    observer: Observer,

    fleet: Fleet<'a>,
    scaling: Option<Scaling<'a>>,
    threads: Threads,
    boundaries: Boundaries,

    rounds: Rounds<'a>,
    running: Completions,
    stragglers: Option<Stragglers<'a>>,
    slow_start: Option<Box<SlowStart>>,
    costs: Costs<'a>,
    results: Results<'a>,
}

impl<'a> Job<'a> for BatchJob<'a> {
    #[inline(always)]
    fn next_time(&self) -> Time {
        if self.progress.is_mid_instant || self.progress.has_ended() {
            return self.now;
        }
        self.next_timer().min(self.running.next_time())
    }

    #[inline]
    fn catch_up(&mut self, now: Time) {
        self.now = now;
        self.end_attempts();
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Granted(worker) => {
                let life = self.fleet.life(worker);
                self.threads.add(life.threads);
                self.costs.add_worker(life);
                self.results.pins.add_worker(life);
            }
            News::Ready(worker) => {
                self.threads.make_ready(worker);
                self.costs.cold.worker_ready(self.fleet.life(worker));
            }
            News::Marked(worker, policy) => self.mark(worker, policy),
            News::Reprieved(worker) => self.reprieve(worker),
            News::MustLeave(worker) => self.depart(worker, self.fleet.life(worker).departure),
            News::MachineGone(workers) => self.lose_machine(&workers),
            News::Served(slot, wait) => {
                self.running.close_end(slot, wait);
                self.end_attempts();
            }
        }
    }

    fn proceed(&mut self, undisturbed_until: Time) -> Result<Time, Error> {
        self.progress.is_mid_instant = false;
        loop {
            if !self.threads.may_leave.is_empty() || self.next_timer() <= self.now {
                self.let_workers_leave();
                self.ring_timers()?;
            }
            if self.slow_start.is_some() {
                self.hand_out_with_slow_start()?;
            } else {
                self.hand_out()?;
            }
            if self.stragglers.is_some() {
                self.hand_out_copies()?;
            }
            self.autoscale();
            self.threads.freed.clear();
            self.tell_of_queues();
            self.observer.pieces_remain(self.now, self.pieces_remaining());
            if let Some(round) = self.round_to_relay() {
                self.relay(round, undisturbed_until)?;
            }

            let next = self.next_time();
            if self.needs_the_world() || next >= undisturbed_until {
                return Ok(self.now);
            }
            limits::CLOCK.check(next.0, "")?;
            self.catch_up(next);
            if self.needs_the_world() {
                self.progress.is_mid_instant = true;
                return Ok(self.now);
            }
        }
    }

    fn has_ended(&self) -> bool {
        self.progress.has_ended()
    }

    fn fleet(&mut self) -> &mut Fleet<'a> {
        &mut self.fleet
    }

    fn close(self: Box<Self>) -> Run {
        self.into_run()
    }
}

pub(super) fn planned_counts(scenario: &Scenario, graph: &Graph) -> Result<Vec<u32>, Error> {
    Ok(Plan::new(scenario, graph)?.rounds.iter().map(|round| round.pieces).collect())
}

impl<'a> BatchJob<'a> {
    pub fn new(scenario: &'a Scenario, graph: &'a Graph, manner: Manner) -> Result<Self, Error> {
        let plan = Plan::new(scenario, graph)?;
        let mut job = Self {
            scenario,
            graph,
            now: Time::ZERO,
            timers: Agenda::default(),
            progress: Progress::default(),
            observer: Observer::new(manner),
            fleet: Fleet::new(&scenario.cluster),
            scaling: Scaling::new(&scenario.cluster, graph),
            threads: Threads::default(),
            boundaries: Boundaries::new(graph.rounds.len()),
            rounds: Rounds::new(graph, plan.rounds.iter().map(|round| round.pieces)),
            running: Completions::default(),
            stragglers: scenario.job.speculation.as_ref().map(Stragglers::new),
            slow_start: SlowStart::new(&scenario.job, graph),
            costs: Costs::new(scenario),
            results: Results::new(scenario, graph, manner.keeps_all),
            plan,
        };
        job.observer.expect_pieces(job.rounds.remaining());
        job.tell_of_queues();
        job.observer.pieces_remain(job.now, job.rounds.remaining());
        job.rounds.roots().into_iter().for_each(|round| job.start_delay(round));
        Ok(job)
    }

    #[inline]
    pub fn pieces_remaining(&self) -> u32 {
        self.rounds.remaining() - self.slow_start.as_ref().map_or(0, |it| it.held_pieces())
    }

    #[inline]
    fn tell_of_queues(&mut self) {
        if !self.rounds.queued.is_empty() {
            self.observer.pieces_queued(self.now, self.rounds.queued.drain(..));
        }
    }

    #[inline]
    fn needs_the_world(&self) -> bool {
        self.progress.has_ended() || self.fleet.has_messages()
    }

    /// When something other than an attempt's end is next due.
    #[inline]
    fn next_timer(&self) -> Time {
        let scaling = self.scaling.as_ref().map_or(Time::NEVER, Scaling::next_time);
        let stragglers = self.stragglers.as_ref().map_or(Time::NEVER, Stragglers::next_time);
        self.timers.next_time().min(scaling).min(stragglers)
    }

    /// How many of a worker's threads each of the round's pieces takes.
    #[inline]
    fn width(&self, round: RoundId) -> u32 {
        self.plan.rounds[round].width
    }

    fn start_delay(&mut self, round: RoundId) {
        let written = self.graph.rounds[round].written;
        let due = self.now + written.delay.unwrap_or_default();
        self.timers.add(due.max(written.not_before.unwrap_or_default()), Timer::RoundDue(round));
    }

    fn ring_timers(&mut self) -> Result<(), Error> {
        while let Some(timer) = self.timers.take_due(self.now) {
            match timer {
                Timer::LossNoticed => self.notice_losses(),
                Timer::MovesDone(worker) => {
                    self.threads.may_leave.push(worker);
                    self.let_workers_leave();
                }
                Timer::RoundDue(round) => self.make_due(round)?,
                Timer::LocalityWaitOver(round) => self.rounds.unpark(round),
            }
        }
        Ok(())
    }

    fn make_due(&mut self, round: RoundId) -> Result<(), Error> {
        self.plan.settle(round.place(), self.threads.ready_threads())?;
        self.rounds.make_due(self.now, round, self.plan.rounds[round].pieces);
        self.slow_start.iter_mut().for_each(|it| it.round_is_due(round));
        for &pin in &self.graph.rounds[round].produces {
            self.results.pins.open(pin, self.plan.pins[pin].clone());
        }
        if self.plan.rounds[round].is_together {
            self.require_room_for_all(round);
        }
        if self.graph.rounds[round].written.is_closing()
            && self.rounds.is_ready(round)
            && self.threads.best(self.call(round)).is_none()
        {
            self.close_with_no_worker(round);
        }
        Ok(())
    }

    /// The coordinator neither waits for a worker nor asks for one, to end what is its own.
    fn close_with_no_worker(&mut self, round: RoundId) {
        if let Some(failure) = &self.plan.rounds[round].failure {
            return self.progress.fail(Reason::Recorded(failure.cause));
        }
        self.rounds.pass_over(self.now, round);
        self.finish_round(round);
    }

    fn finish_round(&mut self, round: RoundId) {
        self.threads.may_leave.extend(self.boundaries.round_finished(round));
        if self.results.pins.round_finished(self.now, round.place())
            && let Some(scaling) = &mut self.scaling
        {
            self.threads.freed.append(&mut scaling.autoscaler.kept_for_pins);
        }
        self.results.locality.forget(round);
        for follower in self.rounds.finish(self.now, round) {
            self.start_delay(follower);
        }
        if self.rounds.all_finished() {
            self.progress.finish(self.scenario.job.incomplete);
        }
    }
}
