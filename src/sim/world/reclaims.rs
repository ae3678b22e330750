//! How workers are taken from a job: by the share policy, or with their machine by its provider.

use super::{Due, World};
use crate::{
    order,
    run::{Departure, Origin},
    scenario::{Change, Policy},
    sim::{
        ids::{JobId, MachineId, WorkerId},
        job::News,
    },
    units::Time,
};

impl World<'_> {
    /// A reclaim or a loss at a set time.
    pub(super) fn reclaim(&mut self, job: JobId, workers: u32, change: &Change) {
        let policy = change.policy();
        let departure = match change.by.filter(|_| change.is_loss()) {
            Some(actor) => Departure::Lost(actor),
            None => Departure::Reclaimed(policy),
        };
        let mut taken = 0;
        let mut victims = self.victims(job, workers, change).into_iter();
        let takes_highest = change.which.is_none() && change.among.is_none();
        let highest = |world: &mut Self| world.jobs.fleet(job).highest_unmarked();
        while let Some(worker) =
            victims.next().or_else(|| highest(self).filter(|_| takes_highest && taken < workers))
        {
            if let Some(pool) = &mut self.pool {
                pool.doom(
                    self.now,
                    self.jobs.seat(job, worker),
                    self.now + policy.wait(change.grace()),
                );
            }
            self.dismiss(job, worker, departure, policy, change.grace());
            taken += 1;
        }
        self.deal_at(self.now);
        let (size, fleet) = (self.jobs.scenario(job).cluster.workers, self.jobs.fleet(job));
        fleet.lower_cap(if change.among.is_some() { taken } else { workers });
        // A loss that left the recorded job some workers does not end a smaller one.
        let is_resized = change.among.is_some_and(|among| among != size);
        let takes_all = is_resized && fleet.highest_unmarked().is_none();
        let replaced = change.replaced_after.map(|wait| (wait, taken));
        if let Some((wait, workers)) = replaced.or(takes_all.then_some((Time::ZERO, taken.min(1))))
        {
            self.agenda.add(self.now + wait, Due::Replace(job, workers));
        }
    }

    /// Those that the change names, or that stand in for them.
    fn victims(&mut self, job: JobId, workers: u32, change: &Change) -> Vec<WorkerId> {
        let (size, fleet) = (self.jobs.scenario(job).cluster.workers, self.jobs.fleet(job));
        let is_as_written = change.among.is_none_or(|among| among == size);
        let named = change.which.iter().flatten().filter(|_| is_as_written).map(|&it| WorkerId(it));
        let mut victims: Vec<_> = named.filter(|&worker| fleet.is_unmarked(worker)).collect();
        // The oldest, since a worker that has only just come would take nothing with it.
        if let Some(among) = change.among {
            let share = f64::from(workers) * f64::from(size) / f64::from(among);
            let wanted = (share.round() as usize).max(workers.min(1) as usize);
            let named = order::set_of(victims.iter().map(|worker| worker.0));
            let others = fleet.unmarked().filter(|worker| !named.contains(&worker.0));
            victims.extend(others.take(wanted.saturating_sub(named.len())));
        }
        victims
    }

    pub(super) fn want_more(&mut self, job: JobId, workers: u32, origin: Origin) {
        match self.jobs.scenario(job).cluster.autoscale {
            Some(_) => self.jobs.fleet(job).raise_cap(workers),
            None => self.jobs.fleet(job).request(workers, origin),
        }
        self.read_messages(job);
    }

    pub(super) fn mark(&mut self, job: JobId, worker: WorkerId, policy: Policy, grace: Time) {
        self.dismiss(job, worker, Departure::Reclaimed(policy), policy, grace);
    }

    fn dismiss(
        &mut self,
        job: JobId,
        worker: WorkerId,
        departure: Departure,
        policy: Policy,
        grace: Time,
    ) {
        if policy.wait(grace) != Time::NEVER {
            self.agenda.add(self.now + policy.wait(grace), Due::Deadline(job, worker));
        }
        self.announce(job, worker, departure, policy);
    }

    pub(super) fn take_machines(&mut self, machines: u32, change: &Change) {
        match &change.which {
            Some(which) => which.iter().for_each(|&machine| self.give_notice(MachineId(machine))),
            None => {
                for _ in 0..machines {
                    let Some(machine) = self.machines.highest_in_use() else { break };
                    self.give_notice(machine);
                }
            }
        }
    }

    pub(super) fn give_notice(&mut self, machine: MachineId) {
        if !self.machines.condemn(machine) {
            return;
        }
        let notice = self.machines.provider.notice;
        let policy = if notice == Time::ZERO { Policy::Immediate } else { Policy::Warn };
        for (job, worker) in self.machines.guests(machine) {
            if self.jobs.has(job, worker) {
                self.agenda.add(self.now + notice, Due::Deadline(job, worker));
                if let Some(pool) = &mut self.pool {
                    pool.doom(self.now, self.jobs.seat(job, worker), self.now + notice);
                }
                self.announce(job, worker, Departure::Provider, policy);
            }
        }
        self.machines.seats(machine).for_each(|seat| self.give_up_if_free(seat));
        self.deal_at(self.now);
        self.agenda.add(self.now + notice, Due::MachineEnd(machine));
    }

    fn announce(&mut self, job: JobId, worker: WorkerId, departure: Departure, policy: Policy) {
        let now = self.now - self.jobs.arrival(job);
        self.jobs.fleet(job).mark(now, worker, departure);
        self.tell(job, News::Marked(worker, policy));
        self.jobs.put_first(job);
    }

    /// A marked worker's time is up.
    pub(super) fn take(&mut self, job: JobId, worker: WorkerId) {
        // In a pool, the mark that set this deadline may have been lifted.
        let seat = self.jobs.seat(job, worker);
        let is_due = self.pool.as_ref().is_none_or(|pool| pool.deadline(seat) <= self.now);
        if is_due && self.jobs.has(job, worker) {
            self.tell(job, News::MustLeave(worker));
        }
    }

    pub(super) fn end_machine(&mut self, machine: MachineId) {
        let mut guests = self.machines.guests(machine);
        order::sort_by_key(&mut guests, |(job, _)| job.0.into());
        for of_one_job in guests.chunk_by(|one, other| one.0 == other.0) {
            let workers = of_one_job.iter().map(|&(_, worker)| worker).collect();
            self.tell(of_one_job[0].0, News::MachineGone(workers));
        }
    }
}
