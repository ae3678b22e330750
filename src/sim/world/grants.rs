//! How a job comes by its workers.

use super::{Due, SOLE_JOB, World};
use crate::{
    error::Error,
    run::{Origin, WorkerLife, WorkerMemory},
    sim::{
        ids::{JobId, SeatId, WorkerId},
        job::News,
    },
    units::Time,
};

impl World<'_> {
    pub(super) fn arrive(&mut self, job: JobId) -> Result<(), Error> {
        self.jobs.start(job)?;
        let workers = self.jobs.scenario(job).cluster.initial_workers();
        if self.pool.is_none() {
            return self.bring(job, workers, Origin::Initial);
        }
        let fleet = self.jobs.fleet(job);
        fleet.join_pool();
        fleet.request(workers, Origin::Initial);
        self.read_messages(job);
        Ok(())
    }

    /// A grant at a set time.
    pub(super) fn add(&mut self, workers: u32) -> Result<(), Error> {
        if self.pool.is_some() {
            self.agenda.add(self.now + self.scenario.cluster.pool_delay(), Due::Supply(workers));
            return Ok(());
        }
        let (cluster, fleet) = (&self.scenario.cluster, self.jobs.fleet(SOLE_JOB));
        if cluster.autoscale.is_some() {
            fleet.raise_cap(workers);
        } else if cluster.pool_delay() == Time::ZERO {
            // At once, so that a later change at this instant sees them.
            let room = fleet.room();
            self.bring(SOLE_JOB, workers.min(room), Origin::Grant)?;
        } else {
            fleet.request(workers, Origin::Grant);
            self.read_messages(SOLE_JOB);
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, job: JobId, workers: u32, origin: Origin) -> Result<(), Error> {
        self.wake(job);
        if !self.jobs.is_running(job) {
            return Ok(());
        }
        if self.pool.is_some() {
            self.claim(job, workers, origin);
            return Ok(());
        }
        let fleet = self.jobs.fleet(job);
        fleet.answer(workers);
        let room = fleet.room();
        self.bring(job, workers.min(room), origin)
    }

    /// Grants workers in seats that are made for them.
    fn bring(&mut self, job: JobId, workers: u32, origin: Origin) -> Result<(), Error> {
        let seats: Vec<_> = (0..workers).map(|_| self.add_seat()).collect::<Result<_, _>>()?;
        self.grant(job, &seats, origin)
    }

    pub(super) fn add_seat(&mut self) -> Result<SeatId, Error> {
        let (seat, life) = self.machines.add_seat()?;
        if let Some(life) = life {
            self.agenda.add(self.now + life, Due::ProviderNotice(self.machines.of(seat)));
        }
        Ok(seat)
    }

    pub(super) fn grant(
        &mut self,
        job: JobId,
        seats: &[SeatId],
        origin: Origin,
    ) -> Result<(), Error> {
        self.wake(job);
        let cluster = &self.jobs.scenario(job).cluster;
        let granted = self.now - self.jobs.arrival(job);
        let first = self.jobs.next_worker(job).0;
        self.jobs.seat_next_workers(job, seats);
        let startup_of = |worker| match origin {
            // `ready_at` tells of those that a job has from its arrival.
            Origin::Initial
                if self.pool.is_some() && (granted > Time::ZERO || cluster.ready_at.is_none()) =>
            {
                cluster.startup
            }
            Origin::Initial => cluster.ready_at(worker),
            _ => cluster.startup,
        };
        let startups: Vec<_> = (first..).take(seats.len()).map(startup_of).collect();
        for ((worker, &seat), &startup) in (first..).map(WorkerId).zip(seats).zip(&startups) {
            let kind = self.machines.kind(seat);
            self.jobs.fleet(job).admit(WorkerLife {
                machine: self.machines.of(seat).0,
                threads: cluster.threads_of(kind),
                memory: cluster.memory_of(kind).as_ref().map(WorkerMemory::of),
                origin,
                is_reclaimable: self.machines.is_reclaimable(seat),
                granted,
                ready: granted + startup,
                ..WorkerLife::default()
            });
            self.machines.occupy(seat, job, worker)?;
            self.jobs.tell(job, News::Granted(worker));
        }
        let mut next = first;
        for together in startups.chunk_by(Time::eq) {
            let count = together.len() as u32;
            self.agenda.add(self.now + together[0], Due::Ready(job, WorkerId(next), count));
            next += count;
        }
        Ok(())
    }

    pub(super) fn make_ready(&mut self, job: JobId, first: WorkerId, count: u32) {
        self.wake(job);
        for worker in (first.0..first.0 + count).map(WorkerId) {
            if self.jobs.has(job, worker) {
                self.jobs.tell(job, News::Ready(worker));
            }
        }
    }
}
