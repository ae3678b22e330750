//! One job's workers, from their grants to their leaving, and the bill for them. Every engine has
//! a fleet; what a worker is doing, and so when a marked one is free to go, is the engine's
//! business.

mod autoscale;
mod debts;

use std::collections::VecDeque;

pub(super) use autoscale::Autoscaler;
use debts::Debts;

use super::{
    ids::{Id, Slot, WorkerId},
    index_set::IndexSet,
};
use crate::{
    run::{Departure, Origin, Outcome, Run, WorkerLife},
    scenario::{Actor, Cluster, Policy},
    units::{Time, TimeSum},
};

/// What a job has to tell the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Message {
    Request {
        workers: u32,
        origin: Origin,
    },
    /// It no longer wants so many of those that it is in line for.
    Withdraw(u32),
    Left(WorkerId),
    /// The attempt's end waits for the world to say that it has been served.
    Use(Use),
    /// That attempt was cut short.
    UseAbandoned(Slot),
}

/// Storage, and a machine's disk, network card and cores.
pub(super) const RESOURCES: usize = 4;

/// An attempt's call on what it shares with others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Use {
    pub slot: Slot,
    pub machine: u32,
    pub from: Time,
    /// With nothing in its way.
    pub length: Time,
    /// The share of each resource that it takes meanwhile.
    pub loads: [f64; RESOURCES],
}

impl Use {
    /// A piece of no length still has its bytes to move, and so needs a rate.
    pub fn reckoned(length: Time) -> Time {
        length.max(Time(1))
    }
}

pub(super) struct Fleet<'a> {
    written: &'a Cluster,
    /// A present worker's `left` is `NEVER`, and its `departure` is the one it is marked for.
    lives: Vec<WorkerLife>,
    unmarked: IndexSet<WorkerId>,
    debts: Debts,
    present: u32,
    peak: u32,
    /// Asked for and not yet answered.
    requested: u32,
    /// Those of them that it is in line for. None unless it shares a pool.
    queued: Option<u32>,
    /// The autoscaler's.
    cap: u32,
    outbox: VecDeque<Message>,
}

impl<'a> Fleet<'a> {
    pub fn new(written: &'a Cluster) -> Self {
        let (lives, unmarked, debts, outbox) = Default::default();
        let cap = written.workers;
        Self {
            written,
            lives,
            unmarked,
            debts,
            present: 0,
            peak: 0,
            requested: 0,
            queued: None,
            cap,
            outbox,
        }
    }

    #[inline]
    pub fn life(&self, worker: WorkerId) -> &WorkerLife {
        &self.lives[worker]
    }

    pub fn is_present(&self, worker: WorkerId) -> bool {
        self.life(worker).left == Time::NEVER
    }

    pub fn present_lives(&self) -> impl Iterator<Item = &WorkerLife> {
        self.lives.iter().filter(|life| life.left == Time::NEVER)
    }

    pub fn present(&self) -> u32 {
        self.present
    }

    pub fn peak(&self) -> u32 {
        self.peak
    }

    /// How many more workers it can ask for, when it has a use for `wanted` in all.
    pub fn shortfall(&self, wanted: u32) -> u32 {
        wanted.min(self.cap()).saturating_sub(self.present + self.requested)
    }

    /// The most workers that it can have.
    fn cap(&self) -> u32 {
        let pool_cap = self.written.pool.as_ref().and_then(|pool| pool.cap).unwrap_or(u32::MAX);
        if self.written.autoscale.is_some() { self.cap.min(pool_cap) } else { pool_cap }
    }

    /// How many more it may be granted.
    pub fn room(&self) -> u32 {
        self.cap().saturating_sub(self.present)
    }

    pub fn raise_cap(&mut self, workers: u32) {
        self.cap += workers;
    }

    pub fn lower_cap(&mut self, workers: u32) {
        self.cap = self.cap.saturating_sub(workers);
    }

    /// Whether the coordinator is left to find out that a worker has gone this way.
    pub fn is_unannounced(&self, departure: Departure) -> bool {
        match departure {
            Departure::Reclaimed(Policy::Immediate)
            | Departure::Lost(Actor::Failure | Actor::Node) => true,
            Departure::Provider => {
                self.written.provider.as_ref().is_some_and(|it| it.notice == Time::ZERO)
            }
            _ => false,
        }
    }

    #[inline]
    pub fn has_messages(&self) -> bool {
        !self.outbox.is_empty()
    }

    pub fn send(&mut self, message: Message) {
        self.outbox.push_back(message);
    }

    pub fn next_message(&mut self) -> Option<Message> {
        self.outbox.pop_front()
    }

    pub fn request(&mut self, workers: u32, origin: Origin) {
        self.requested += workers;
        self.outbox.push_back(Message::Request { workers, origin });
    }

    /// Whether it has just asked for workers, and will have its answer within this instant.
    pub fn expects_an_answer(&self) -> bool {
        self.written.pool_delay() == Time::ZERO
            && self.outbox.iter().any(|message| matches!(message, Message::Request { .. }))
    }

    pub fn answer(&mut self, workers: u32) {
        assert!(workers <= self.requested, "only what was asked for is answered");
        self.requested -= workers;
    }

    /// From now on it gets its workers in turn, and goes on wanting those that the pool takes.
    pub fn join_pool(&mut self) {
        self.queued = Some(0);
    }

    /// A request has reached the pool. Returns how many of its workers the job may wait for.
    pub fn queue(&mut self, workers: u32) -> u32 {
        let before = self.queued.unwrap_or(0);
        let queued = workers.min(self.room().saturating_sub(before));
        self.answer(workers - queued);
        self.queued = Some(before + queued);
        queued
    }

    pub fn serve_from_queue(&mut self) {
        self.answer(1);
        self.queued = self.queued.map(|queued| queued.checked_sub(1).expect("it was in line"));
    }

    /// Leaves the line for workers beyond `wanted`, so that none is reclaimed for it in vain.
    #[inline]
    pub fn want_at_most(&mut self, wanted: u32) {
        let Some(queued) = self.queued.as_mut().filter(|queued| **queued > 0) else { return };
        let surplus = (self.present + self.requested).saturating_sub(wanted).min(*queued);
        if surplus > 0 {
            *queued -= surplus;
            self.requested -= surplus;
            self.outbox.push_back(Message::Withdraw(surplus));
        }
    }

    pub fn admit(&mut self, life: WorkerLife) {
        self.unmarked.insert(WorkerId::at(self.lives.len()));
        self.lives.push(WorkerLife { left: Time::NEVER, ..life });
        self.present += 1;
        self.peak = self.peak.max(self.present);
    }

    pub fn is_unmarked(&self, worker: WorkerId) -> bool {
        self.unmarked.contains(worker)
    }

    /// Lowest first.
    pub fn unmarked(&self) -> impl Iterator<Item = WorkerId> {
        self.unmarked.iter()
    }

    pub fn highest_unmarked(&self) -> Option<WorkerId> {
        self.unmarked.last()
    }

    pub fn mark(&mut self, now: Time, worker: WorkerId, departure: Departure) {
        if let Departure::Reclaimed(policy) = departure {
            self.debts.incur(now, worker, policy);
        }
        let life = &mut self.lives[worker];
        life.marked.get_or_insert(now);
        life.departure = departure;
        self.unmarked.remove(worker);
    }

    /// Lifts the share policy's mark. False if the worker had none.
    pub fn reprieve(&mut self, now: Time, worker: WorkerId) -> bool {
        let was_owed = self.debts.settle(now, worker);
        if was_owed {
            let life = &mut self.lives[worker];
            (life.marked, life.departure) = (None, Departure::JobEnded);
            self.unmarked.insert(worker);
        }
        was_owed
    }

    /// The one way out. A marked worker's `departure` is in its [`Self::life`].
    pub fn depart(&mut self, now: Time, worker: WorkerId, departure: Departure) {
        assert!(self.is_present(worker), "a worker leaves once");
        let life = &mut self.lives[worker];
        (life.left, life.departure) = (now, departure);
        self.unmarked.remove(worker);
        self.present -= 1;
        self.outbox.push_back(Message::Left(worker));
        let was_owed = self.debts.settle(now, worker);
        let replaces = self.written.provider.as_ref().is_some_and(|provider| provider.replace);
        match departure {
            _ if self.queued.is_some()
                && !matches!(departure, Departure::Released | Departure::Lost(_)) =>
            {
                self.request(1, Origin::Replacement);
            }
            _ if was_owed => {}
            Departure::Released => self.pay_a_debt(now),
            Departure::Killed => self.request(1, Origin::Replacement),
            Departure::Provider if replaces => self.request(1, Origin::Replacement),
            _ => {}
        }
    }

    /// A worker that the job hands back stands in for one marked under `never`.
    fn pay_a_debt(&mut self, now: Time) {
        while let Some(worker) = self.debts.next_patient() {
            let is_patient = self.life(worker).departure == Departure::Reclaimed(Policy::Never);
            if is_patient && self.reprieve(now, worker) {
                return;
            }
        }
    }

    /// Ends the run: workers still present leave, and the bill is made up. The run's outcome and
    /// busy time must be entered already. With `endless`, whoever is still owed waits for ever.
    pub fn close(mut self, end: Time, endless: bool, run: &mut Run) {
        assert_eq!(self.present_lives().count(), self.present as usize);
        for life in self.lives.iter_mut().filter(|life| life.left == Time::NEVER) {
            (life.left, life.departure) = (end, Departure::JobEnded);
        }
        let summary = &mut run.summary;
        (summary.owed_wait, summary.owed_wait_sum) = self.debts.close(end, endless).unzip();
        (summary.end, summary.threads, summary.peak_workers) =
            (end, self.written.threads, self.peak);
        let total = |part: fn(&WorkerLife) -> Time| -> TimeSum {
            self.lives.iter().map(|life| TimeSum::from(part(life)).times(life.threads)).sum()
        };
        let (paid, starting) = match self.written.place_launch {
            Some(_) => (summary.ledger.busy(), TimeSum::default()),
            None => (total(WorkerLife::paid), total(WorkerLife::starting)),
        };
        assert!(summary.ledger.busy() + starting <= paid, "no thread works unpaid");
        let has_no_end = matches!(summary.outcome, Outcome::Stalled | Outcome::CutOff);
        assert_eq!(summary.elapsed.is_none(), has_no_end);
        summary.paid = paid;
        summary.ledger.close(paid, starting);
        run.bills_only_busy_time = self.written.place_launch.is_some();
        run.workers = self.lives;
    }
}
