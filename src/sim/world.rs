//! A world owns the clock, the machines and the pool, and steps the jobs that run on them. One job
//! alone is a world of one, with no pool: a seat is made for each worker that it is granted.
//!
//! The loop is here, and `grants`, `reclaims` and `sharing` are how workers come, go and change
//! hands. `machines`, `pool`, `contention` and `tenants` own their state and never see the world.

mod contention;
mod grants;
mod machines;
mod pool;
mod reclaims;
mod sharing;
mod tenants;

use std::collections::BTreeSet;

use contention::Contention;
use machines::Machines;
use pool::{Account, Pool};
use tenants::Tenants;
pub(super) use tenants::{Arrival, Ended};

use super::{
    agenda::Agenda,
    fleet::{Message, Use},
    ids::{Id, JobId, MachineId, WorkerId},
    job::News,
};
use crate::{
    error::Error,
    run::Origin,
    scenario::{Actor, Change, Scenario, limits},
    units::Time,
};

/// The job that a scenario's changes concern when there is no other.
const SOLE_JOB: JobId = JobId(0);

/// In the order in which they happen at one instant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    /// So many seats join the pool.
    Supply(u32),
    Arrival(JobId),
    Change(usize),
    /// One of the changes of a pool's job.
    OwnChange(JobId, usize),
    /// So many workers are wanted in place of those that a change took.
    Replace(JobId, u32),
    Answer {
        job: JobId,
        workers: u32,
        origin: Origin,
    },
    /// The pool lends and reclaims.
    Deal,
    ProviderNotice(MachineId),
    Deadline(JobId, WorkerId),
    MachineEnd(MachineId),
    /// So many workers, from this one on.
    Ready(JobId, WorkerId, u32),
}

pub(super) struct World<'a> {
    scenario: &'a Scenario,
    now: Time,
    agenda: Agenda<Due>,
    machines: Machines<'a>,
    contention: Contention,
    pool: Option<Pool>,
    /// When a deal is on the agenda already.
    deals: BTreeSet<Time>,
    jobs: Tenants<'a>,
}

impl<'a> World<'a> {
    /// `arrivals` are in order of time.
    pub fn new(scenario: &'a Scenario, arrivals: Vec<Arrival<'a>>) -> Self {
        let mut agenda = Agenda::default();
        for (place, arrival) in arrivals.iter().enumerate() {
            let job = JobId::at(place);
            agenda.add(arrival.at, Due::Arrival(job));
            for (place, change) in
                arrival.scenario.changes.iter().enumerate().filter(|_| scenario.is_pool())
            {
                agenda.add(arrival.at + change.at, Due::OwnChange(job, place));
            }
        }
        for (place, change) in scenario.changes.iter().enumerate() {
            agenda.add(change.at, Due::Change(place));
        }
        let groups = arrivals.iter().map(|arrival| arrival.group);
        let pool = scenario.is_pool().then(|| Pool::new(scenario, groups));
        if pool.is_some() {
            agenda.add(Time::ZERO, Due::Supply(scenario.cluster.workers));
        }
        let (contention, deals) = Default::default();
        let (machines, jobs) = (Machines::new(scenario), Tenants::new(arrivals));
        Self { scenario, now: Time::ZERO, agenda, machines, contention, pool, deals, jobs }
    }

    /// What became of each job, in order of arrival, and of the pool.
    pub fn run(mut self) -> Result<(Vec<Ended>, Option<Account>), Error> {
        loop {
            // Work that is due ends first, so that nothing which happens now can destroy it.
            while let Some(job) = self.jobs.next_due(self.now) {
                self.wake(job);
            }
            while let Some((job, slot, wait)) = self.contention.next_served(self.now) {
                self.tell(job, News::Served(slot, wait));
                self.close_if_ended(job);
            }
            // Then workers are granted, marked and taken, and each job is told of its own.
            while !self.jobs.have_all_ended()
                && let Some(due) = self.agenda.take_due(self.now)
            {
                self.happen(due)?;
            }
            // Last a job acts on what it now has, which may give the world more to do.
            if let Some(job) = self.jobs.next_awake() {
                self.now = self.jobs.proceed(job, self.next_time())?;
                self.read_messages(job);
            }
            match self.next_time() {
                next if next == Time::NEVER || self.jobs.have_all_ended() => break,
                next => self.advance(next)?,
            }
        }
        Ok((self.jobs.close(self.now), self.pool.map(|pool| pool.close(self.now))))
    }

    fn next_time(&self) -> Time {
        self.agenda.next_time().min(self.contention.next_time()).min(self.jobs.next_time(self.now))
    }

    fn advance(&mut self, to: Time) -> Result<(), Error> {
        assert!(to >= self.now, "the clock never goes back");
        limits::CLOCK.check(to.0, "")?;
        limits::ATTEMPTS.check(self.jobs.attempts_of_those_ended, "")?;
        self.now = to;
        if self.jobs.is_one() {
            // Whatever happens in a world of one concerns its job.
            self.wake(SOLE_JOB);
        }
        Ok(())
    }

    fn happen(&mut self, due: Due) -> Result<(), Error> {
        match due {
            Due::Supply(seats) => self.supply(seats)?,
            Due::Arrival(job) => self.arrive(job)?,
            Due::Change(place) => self.apply(&self.scenario.changes[place])?,
            Due::OwnChange(job, _) | Due::Replace(job, _) if !self.is_running_now(job) => {}
            Due::OwnChange(job, place) => match &self.jobs.scenario(job).changes[place] {
                Change { add: Some(workers), .. } => self.want_more(job, *workers, Origin::Grant),
                loss => self.reclaim(job, loss.reclaim.unwrap_or(0), loss),
            },
            Due::Replace(job, workers) => self.want_more(job, workers, Origin::Replacement),
            Due::Answer { job, workers, origin } => self.answer(job, workers, origin)?,
            Due::Deal => self.deal()?,
            Due::ProviderNotice(machine) => self.give_notice(machine),
            Due::Deadline(job, worker) => self.take(job, worker),
            Due::MachineEnd(machine) => self.end_machine(machine),
            Due::Ready(job, first, count) => self.make_ready(job, first, count),
        }
        Ok(())
    }

    fn apply(&mut self, change: &Change) -> Result<(), Error> {
        match (change.add, change.reclaim.unwrap_or(0), change.by.unwrap_or_default()) {
            (Some(workers), ..) => self.add(workers)?,
            (None, machines, Actor::Provider) => self.take_machines(machines, change),
            (None, _, Actor::Share) if self.scenario.cluster.protected => {}
            (None, workers, _) => self.reclaim(SOLE_JOB, workers, change),
        }
        Ok(())
    }

    /// Brings the job up to now, unless it is there already or is not running.
    fn wake(&mut self, job: JobId) {
        if self.jobs.wake(job, self.now) {
            self.read_messages(job);
            self.close_if_ended(job);
        }
    }

    fn is_running_now(&mut self, job: JobId) -> bool {
        self.wake(job);
        self.jobs.is_running(job)
    }

    fn close_if_ended(&mut self, job: JobId) {
        if self.jobs.close_if_ended(job) {
            self.contention.remove_all_of(self.now, job);
            self.clear_out(job);
        }
    }

    fn tell(&mut self, job: JobId, news: News) {
        self.wake(job);
        self.jobs.tell(job, news);
        self.read_messages(job);
    }

    fn read_messages(&mut self, job: JobId) {
        while let Some(message) = self.jobs.next_message(job) {
            match message {
                Message::Request { workers, origin } => {
                    let delay = match origin {
                        Origin::Initial => Time::ZERO,
                        _ => self.scenario.cluster.pool_delay(),
                    };
                    self.agenda.add(self.now + delay, Due::Answer { job, workers, origin });
                }
                Message::Withdraw(workers) => self.withdraw(job, workers),
                Message::Left(worker) => self.vacate(job, self.jobs.seat(job, worker)),
                Message::Use(written) => {
                    let from = self.jobs.arrival(job) + written.from;
                    self.contention.add(job, Use { from, ..written });
                }
                Message::UseAbandoned(slot) => self.contention.remove(self.now, (job, slot)),
            }
        }
    }
}
