//! Who is granted, marked and taken, and when. Every engine shares this; what a worker is doing,
//! and so when a marked one is free to go, is the engine's business.

mod autoscale;
mod debts;
mod machines;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    ops::Range,
};

pub(super) use autoscale::Autoscaler;
use debts::Debts;
use machines::Machines;

use super::{index_set::IndexSet, random::Draws};
use crate::{
    error::Error,
    run::{Departure, Origin, Outcome, Run, WorkerLife},
    scenario::{self, Actor, Change, Policy, Provider, Scenario, limits},
    units::{Time, TimeSum},
};

/// What the engine must act on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ClusterEvent {
    Ready(u32),
    /// The worker is to leave under this policy, for which the engine calls [`Cluster::depart`].
    /// A provider's notice counts as a warning, and may follow another mark.
    Marked(u32, Policy),
    /// Its time is up.
    MustLeave(u32),
    /// A machine is gone, with the output that it served for these workers.
    MachineGone(Range<u32>),
}

/// In the order in which they happen at one instant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Change(usize),
    Grant { workers: u32, origin: Origin },
    ProviderNotice(u32),
    Deadline(u32),
    MachineEnd(u32),
    Ready(u32),
}

pub(super) struct Cluster<'a> {
    written: &'a scenario::Cluster,
    changes: &'a [Change],
    provider: Provider,
    machine_lives: Draws,
    agenda: BinaryHeap<Reverse<(Time, Due)>>,
    untold: VecDeque<ClusterEvent>,
    /// A present worker's `left` is `NEVER`, and its `departure` is the one it is marked for.
    lives: Vec<WorkerLife>,
    unmarked: IndexSet,
    machines: Machines,
    debts: Debts,
    present: u32,
    peak: u32,
    /// Asked of the pool and not yet answered.
    requested: u32,
    /// The autoscaler's.
    cap: u32,
}

impl<'a> Cluster<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self, Error> {
        let changes = scenario.changes.iter().enumerate();
        let mut cluster = Self {
            written: &scenario.cluster,
            changes: &scenario.changes,
            provider: scenario.cluster.provider.clone().unwrap_or_default(),
            machine_lives: Draws::new(scenario.seed, "machine"),
            agenda: changes
                .map(|(place, change)| Reverse((change.at, Due::Change(place))))
                .collect(),
            untold: VecDeque::new(),
            lives: Vec::new(),
            unmarked: IndexSet::default(),
            machines: Machines::new(scenario.cluster.workers_per_machine),
            debts: Debts::default(),
            present: 0,
            peak: 0,
            requested: 0,
            cap: scenario.cluster.workers,
        };
        cluster.admit(Time::ZERO, scenario.cluster.initial_workers(), Origin::Initial)?;
        Ok(cluster)
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.agenda.peek().map_or(Time::NEVER, |Reverse((time, _))| *time)
    }

    /// The next thing that happens by `now`. Call until there is none.
    pub fn next_event(&mut self, now: Time) -> Result<Option<ClusterEvent>, Error> {
        while self.untold.is_empty() && self.next_time() <= now {
            let Some(Reverse((_, due))) = self.agenda.pop() else { break };
            match due {
                Due::Change(place) => self.apply(now, &self.changes[place])?,
                Due::Grant { workers, origin } => {
                    self.requested -= workers;
                    self.grant(now, workers, origin)?;
                }
                Due::ProviderNotice(machine) => self.give_notice(now, machine),
                Due::Deadline(worker) if self.is_present(worker) => {
                    self.untold.push_back(ClusterEvent::MustLeave(worker));
                }
                Due::MachineEnd(machine) => {
                    self.untold
                        .push_back(ClusterEvent::MachineGone(self.machines.workers(machine)));
                }
                Due::Ready(worker) if self.is_present(worker) => {
                    self.untold.push_back(ClusterEvent::Ready(worker));
                }
                Due::Deadline(_) | Due::Ready(_) => {}
            }
        }
        Ok(self.untold.pop_front())
    }

    pub fn life(&self, worker: u32) -> &WorkerLife {
        &self.lives[worker as usize]
    }

    pub fn is_present(&self, worker: u32) -> bool {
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

    /// Workers that the job has or has asked for.
    pub fn expected(&self) -> u32 {
        self.present + self.requested
    }

    /// The most that the autoscaler can get.
    pub fn cap(&self) -> u32 {
        self.cap.min(self.pool_cap())
    }

    fn pool_delay(&self) -> Time {
        self.written.pool.as_ref().map_or(Time::ZERO, |pool| pool.delay)
    }

    fn pool_cap(&self) -> u32 {
        self.written.pool.as_ref().and_then(|pool| pool.cap).unwrap_or(u32::MAX)
    }

    /// Whether the coordinator is left to find out that a worker has gone this way.
    pub fn is_unannounced(&self, departure: Departure) -> bool {
        match departure {
            Departure::Reclaimed(Policy::Immediate) => true,
            Departure::Provider => self.provider.notice == Time::ZERO,
            _ => false,
        }
    }

    pub fn request(&mut self, now: Time, workers: u32, origin: Origin) {
        self.requested += workers;
        self.agenda.push(Reverse((now + self.pool_delay(), Due::Grant { workers, origin })));
    }

    /// The one way out. A marked worker's `departure` is in its [`Self::life`].
    pub fn depart(&mut self, now: Time, worker: u32, departure: Departure) {
        let life = &mut self.lives[worker as usize];
        (life.left, life.departure) = (now, departure);
        self.machines.lose_worker(life.machine);
        self.unmarked.remove(worker);
        self.present -= 1;
        if self.debts.settle(now, worker) {
            return;
        }
        match departure {
            Departure::Released => self.pay_a_debt(now),
            Departure::Killed => self.request(now, 1, Origin::Replacement),
            Departure::Provider if self.provider.replace => {
                self.request(now, 1, Origin::Replacement)
            }
            _ => {}
        }
    }

    /// A worker that the job hands back stands in for one marked under `never`.
    fn pay_a_debt(&mut self, now: Time) {
        while let Some(worker) = self.debts.next_patient() {
            let life = &mut self.lives[worker as usize];
            if life.departure == Departure::Reclaimed(Policy::Never)
                && self.debts.settle(now, worker)
            {
                (life.marked, life.departure) = (None, Departure::JobEnded);
                return self.unmarked.insert(worker);
            }
        }
    }

    /// Ends the run: workers still present leave, and the bill is made up. The run's outcome and
    /// busy time must be entered already. With `endless`, whoever is still owed waits for ever.
    pub fn close(mut self, end: Time, endless: bool, run: &mut Run) {
        for life in self.lives.iter_mut().filter(|life| life.left == Time::NEVER) {
            (life.left, life.departure) = (end, Departure::JobEnded);
        }
        let summary = &mut run.summary;
        (summary.owed_wait, summary.owed_wait_sum) = self.debts.close(end, endless).unzip();
        (summary.end, summary.threads, summary.peak_workers) =
            (end, self.written.threads, self.peak);
        let total = |part: fn(&WorkerLife) -> Time| {
            self.lives.iter().map(part).sum::<TimeSum>().times(self.written.threads)
        };
        let (paid, starting) = match self.written.place_launch {
            Some(_) => (summary.ledger.busy(), TimeSum::default()),
            None => (total(WorkerLife::paid), total(WorkerLife::starting)),
        };
        summary.paid = paid;
        summary.ledger.close(paid, starting);
        debug_assert_eq!(summary.elapsed.is_none(), summary.outcome == Outcome::Stalled);
        run.bills_only_busy_time = self.written.place_launch.is_some();
        run.workers = self.lives;
    }

    fn apply(&mut self, now: Time, change: &Change) -> Result<(), Error> {
        let is_prompt = self.pool_delay() == Time::ZERO;
        match (change.add, change.reclaim.unwrap_or(0), change.by.unwrap_or_default()) {
            (Some(workers), ..) if self.written.autoscale.is_some() => self.cap += workers,
            // At once, so that a later change at this instant sees them.
            (Some(workers), ..) if is_prompt => self.grant(now, workers, Origin::Grant)?,
            (Some(workers), ..) => self.request(now, workers, Origin::Grant),
            (None, machines, Actor::Provider) => self.take_machines(now, machines, change),
            (None, _, Actor::Share) if self.written.protected => {}
            (None, workers, Actor::Share) => self.reclaim(now, workers, change),
        }
        Ok(())
    }

    fn grant(&mut self, now: Time, workers: u32, origin: Origin) -> Result<(), Error> {
        let cap = if self.written.autoscale.is_some() { self.cap() } else { self.pool_cap() };
        self.admit(now, workers.min(cap.saturating_sub(self.present)), origin)
    }

    fn admit(&mut self, now: Time, workers: u32, origin: Origin) -> Result<(), Error> {
        let (first, threads) = (self.lives.len() as u32, self.written.threads);
        let ever = (u64::from(first) + u64::from(workers)) * u64::from(threads);
        limits::THREADS_EVER.check(ever, "")?;
        for worker in first..first + workers {
            let ready = match origin {
                Origin::Initial => self.written.ready_at(worker),
                _ => now + self.written.startup,
            };
            let (machine, is_new) = self.machines.host(worker);
            if is_new && self.provider.rate > 0.0 {
                let hours =
                    self.machine_lives.numbered(machine.into()).exponential() / self.provider.rate;
                let life = Time::from_seconds(hours * 3600.0).max(Time(1));
                if life.0 <= limits::CLOCK.most / 2 {
                    self.agenda.push(Reverse((now + life, Due::ProviderNotice(machine))));
                }
            }
            let (granted, left) = (now, Time::NEVER);
            self.lives.push(WorkerLife {
                machine,
                threads,
                origin,
                granted,
                ready,
                left,
                ..Default::default()
            });
            self.unmarked.insert(worker);
            self.agenda.push(Reverse((ready, Due::Ready(worker))));
        }
        self.present += workers;
        self.peak = self.peak.max(self.present);
        Ok(())
    }

    fn reclaim(&mut self, now: Time, workers: u32, change: &Change) {
        self.cap = self.cap.saturating_sub(workers);
        match &change.which {
            Some(which) => which.iter().for_each(|&worker| self.mark(now, worker, change)),
            None => {
                for _ in 0..workers {
                    let Some(worker) = self.unmarked.last() else { break };
                    self.mark(now, worker, change);
                }
            }
        }
    }

    fn mark(&mut self, now: Time, worker: u32, change: &Change) {
        if !self.unmarked.contains(worker) {
            return;
        }
        let policy = change.policy();
        self.debts.incur(now, worker, policy);
        let wait = match policy {
            Policy::Never | Policy::Boundary => None,
            Policy::Warn => Some(change.grace()),
            Policy::Immediate => Some(Time::ZERO),
        };
        self.announce(now, worker, Departure::Reclaimed(policy), policy, wait);
    }

    fn take_machines(&mut self, now: Time, machines: u32, change: &Change) {
        match &change.which {
            Some(which) => which.iter().for_each(|&machine| self.give_notice(now, machine)),
            None => {
                for _ in 0..machines {
                    let Some(machine) = self.machines.highest_in_use() else { break };
                    self.give_notice(now, machine);
                }
            }
        }
    }

    fn give_notice(&mut self, now: Time, machine: u32) {
        if !self.machines.condemn(machine) {
            return;
        }
        let notice = self.provider.notice;
        let policy = if notice == Time::ZERO { Policy::Immediate } else { Policy::Warn };
        for worker in self.machines.workers(machine) {
            if self.is_present(worker) {
                self.announce(now, worker, Departure::Provider, policy, Some(notice));
            }
        }
        self.agenda.push(Reverse((now + notice, Due::MachineEnd(machine))));
    }

    fn announce(
        &mut self,
        now: Time,
        worker: u32,
        departure: Departure,
        policy: Policy,
        wait: Option<Time>,
    ) {
        let life = &mut self.lives[worker as usize];
        life.marked.get_or_insert(now);
        life.departure = departure;
        self.unmarked.remove(worker);
        self.untold.push_back(ClusterEvent::Marked(worker, policy));
        self.agenda.extend(wait.map(|wait| Reverse((now + wait, Due::Deadline(worker)))));
    }
}
