//! How a pool's seats pass from job to job.

use super::{Due, World};
use crate::{
    error::Error,
    run::Origin,
    sim::{
        ids::{JobId, SeatId},
        job::News,
    },
    units::Time,
};

impl World<'_> {
    /// Free seats go to those in line, marks that are no longer called for are lifted, and what
    /// is still owed is reclaimed.
    pub(super) fn deal(&mut self) -> Result<(), Error> {
        let now = self.now;
        self.deals.remove(&now);
        while let Some(pool) = &mut self.pool
            && let Some(job) = pool.next_in_line()
        {
            let (seat, origin) = pool.seat(now, job, self.jobs.next_worker(job));
            self.jobs.fleet(job).serve_from_queue();
            self.grant(job, &[seat], origin)?;
        }
        while let Some((job, worker)) = self.pool.as_mut().and_then(|pool| pool.lift_a_mark(now)) {
            let own_time = now - self.jobs.arrival(job);
            self.jobs.fleet(job).reprieve(own_time, worker);
            self.tell(job, News::Reprieved(worker));
        }
        while let Some(pool) = &mut self.pool
            && let Some(job) = pool.next_to_give(now)
        {
            let worker = self.jobs.fleet(job).highest_unmarked().expect("it has one that stays");
            let (policy, grace) = (pool.policy, pool.grace);
            pool.mark(now, self.jobs.seat(job, worker), now + policy.wait(grace));
            self.mark(job, worker, policy, grace);
        }
        if let Some(pool) = &self.pool {
            self.deal_at(pool.next_time());
        }
        Ok(())
    }

    /// Has the pool look again, once all else that bears on it at that moment has happened.
    pub(super) fn deal_at(&mut self, time: Time) {
        if self.pool.is_some() && time != Time::NEVER && self.deals.insert(time) {
            self.agenda.add(time, Due::Deal);
        }
    }

    /// The pool grows.
    pub(super) fn supply(&mut self, seats: u32) -> Result<(), Error> {
        for _ in 0..seats {
            let seat = self.add_seat()?;
            let machine = self.machines.of(seat).0;
            self.pool.iter_mut().for_each(|pool| pool.add_seat(self.now, seat, machine));
        }
        self.deal_at(self.now);
        Ok(())
    }

    /// The job joins the line for so many workers.
    pub(super) fn claim(&mut self, job: JobId, workers: u32, origin: Origin) {
        let queued = self.jobs.fleet(job).queue(workers);
        if let Some(pool) = self.pool.as_mut().filter(|_| queued > 0) {
            pool.claim(self.now, job, queued, origin);
            self.deal_at(self.now);
        }
    }

    pub(super) fn withdraw(&mut self, job: JobId, workers: u32) {
        self.pool.iter_mut().for_each(|pool| pool.withdraw(self.now, job, workers));
        self.deal_at(self.now);
    }

    /// A seat that was made for one worker goes with it. A pool's is free for the next.
    pub(super) fn vacate(&mut self, job: JobId, seat: SeatId) {
        let Some(pool) = &mut self.pool else { return self.machines.retire(seat) };
        if pool.vacate(self.now, seat, job) {
            if self.machines.is_condemned(self.machines.of(seat)) {
                self.give_up_if_free(seat);
            }
            self.deal_at(self.now);
        }
    }

    /// Nobody is seated on a machine that the provider has asked for.
    pub(super) fn give_up_if_free(&mut self, seat: SeatId) {
        if self.pool.as_mut().is_some_and(|pool| pool.remove_seat(self.now, seat)) {
            self.machines.retire(seat);
            if self.machines.provider.replace {
                self.agenda.add(self.now + self.scenario.cluster.pool_delay(), Due::Supply(1));
            }
        }
    }

    pub(super) fn clear_out(&mut self, ended: JobId) {
        if self.pool.is_some() {
            self.withdraw(ended, u32::MAX);
            self.jobs.seats(ended).to_vec().into_iter().for_each(|seat| self.vacate(ended, seat));
        }
    }
}
