//! The event loop of a job that never ends.
//!
//! The job is always in one [`Phase`]. Every change of its workers or widths goes the same way:
//! it stops, rolls back to its last recovery point, and restarts on what it then has. Policies
//! and tooling differ only in whether a recovery point comes first.
//!
//! The loop's steps are here, in `restarts` and in `closing`. `flow`, `layout`, `scaling` and
//! `script` are mechanisms, which own their state and are never handed the simulation.

mod closing;
mod flow;
mod layout;
mod restarts;
mod scaling;
mod script;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::{
    flow::{Flow, Pace},
    layout::Layout,
    scaling::Scaler,
    script::Script,
};
use super::{
    cluster::{Cluster, ClusterEvent},
    observer::Observer,
};
use crate::{
    error::Error,
    run::{ContinuousRun, Departure, Origin, Run, StopCause},
    scenario::{Job, Policy, Scenario},
    units::{Bytes, Time, TimeSum},
};

/// With the fleet taken this many times over and no new record processed, the job is going nowhere.
const HOPELESS_TURNOVER: u64 = 1000;

pub(super) fn run(scenario: &Scenario, observer: Observer) -> Result<Run, Error> {
    let mut simulation = Simulation::new(scenario, observer.keeps_all)?;
    simulation.run_to_end()?;
    Ok(simulation.close(observer.run))
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Running,
    /// Paused for a recovery point.
    Saving {
        until: Time,
    },
    /// On no worker: a loss is not yet noticed, nobody has restarted it, or no worker is ready.
    Down {
        until: Time,
    },
    Restarting {
        until: Time,
    },
}

/// The job as it is, or is being, started on particular workers.
struct Deployment {
    layout: Layout,
    capacity: f64,
    sustained: f64,
    bottleneck: usize,
    moved_share: f64,
    loaded: Bytes,
}

struct Simulation<'a> {
    scenario: &'a Scenario,
    job: &'a Job,
    work_per_record: Vec<f64>,
    now: Time,
    phase: Phase,
    /// None while down.
    deployment: Option<Deployment>,
    /// Where the state is while the job is stopped.
    last_ran: Option<Layout>,
    next_recovery_point: Time,

    ready: BTreeSet<u32>,
    /// Workers in use that go at the next recovery point or stop.
    leaving: Vec<u32>,
    /// One of them cannot wait for a routine recovery point.
    is_warned: bool,
    /// Workers in use that the job will hand back when it stops to narrow.
    spare: Vec<u32>,
    /// Why the widths may have to change.
    rescale: Option<StopCause>,

    running: TimeSum,
    overhead: TimeSum,
    restarts: u64,
    subtasks_started: u64,
    /// Workers that the provider has taken since the job last got further than it had been.
    taken_in_vain: u64,
    /// None where only totals are wanted.
    record: Option<ContinuousRun>,

    cluster: Cluster<'a>,
    script: Script,
    flow: Flow,
    scaler: Option<Scaler<'a>>,
}

impl<'a> Simulation<'a> {
    fn new(scenario: &'a Scenario, keeps_all: bool) -> Result<Self, Error> {
        let job = &scenario.job;
        let origin = || vec![(Time::ZERO, 0.0)];
        let record = || ContinuousRun { backlog: origin(), input: origin(), ..Default::default() };
        let work_per_record = layout::work_per_record(job);
        let (work, threads) = (work_per_record.iter().sum(), scenario.cluster.threads);
        let autoscale = scenario.cluster.autoscale.as_ref();
        Ok(Self {
            scenario,
            job,
            work_per_record,
            now: Time::ZERO,
            phase: Phase::Down { until: Time::ZERO },
            deployment: None,
            last_ran: None,
            next_recovery_point: job.recovery_interval.unwrap_or(Time::NEVER),
            ready: BTreeSet::new(),
            leaving: Vec::new(),
            is_warned: false,
            spare: Vec::new(),
            rescale: None,
            running: TimeSum::default(),
            overhead: TimeSum::default(),
            restarts: 0,
            subtasks_started: 0,
            taken_in_vain: 0,
            record: keeps_all.then(record),
            cluster: Cluster::new(scenario)?,
            script: Script::new(job),
            flow: Flow::default(),
            scaler: autoscale.map(|written| Scaler::new(written, job, work, threads)),
        })
    }

    fn run_to_end(&mut self) -> Result<(), Error> {
        let until = self.job.until.unwrap_or_default();
        while self.now < until && !self.is_hopeless() {
            self.keep_time();
            self.follow_script();
            self.follow_cluster()?;
            self.autoscale();
            self.stop_if_needed();
            self.restart_if_possible()?;
            // Again, since a stop or a start changes what the job is short of or can spare.
            self.autoscale();
            self.advance(self.next_time().min(until));
        }
        Ok(())
    }

    fn is_hopeless(&self) -> bool {
        self.taken_in_vain > HOPELESS_TURNOVER * u64::from(self.cluster.peak())
    }

    /// Comes first at an instant, so that a recovery point due then is not lost to a reclaim.
    fn keep_time(&mut self) {
        if self.next_recovery_point <= self.now {
            self.next_recovery_point += self.job.recovery_interval.unwrap_or(Time::NEVER);
            if self.phase == Phase::Running {
                self.begin_recovery_point();
            }
        }
        match self.phase {
            Phase::Restarting { until } if until <= self.now => self.resume(),
            Phase::Saving { until } if until <= self.now => {
                self.flow.save();
                self.phase = Phase::Running;
                if let Some(record) = &mut self.record {
                    record.recovery_points.push(self.now);
                }
            }
            _ => {}
        }
    }

    fn begin_recovery_point(&mut self) {
        self.phase = Phase::Saving { until: self.now + self.job.recovery_cost.unwrap_or_default() };
    }

    fn follow_script(&mut self) {
        if self.script.follow_input(self.now)
            && let Some(record) = &mut self.record
        {
            record.input.pop_if(|(at, _)| *at == self.now);
            record.input.push((self.now, self.script.input));
        }
        if self.script.follow_widths(self.now) {
            self.rescale = Some(StopCause::Width);
        }
    }

    fn follow_cluster(&mut self) -> Result<(), Error> {
        while !self.is_hopeless()
            && let Some(event) = self.cluster.next_event(self.now)?
        {
            match event {
                ClusterEvent::Ready(worker) => {
                    self.ready.insert(worker);
                    self.rescale.get_or_insert(StopCause::Grant);
                }
                ClusterEvent::Marked(worker, policy) => self.mark(worker, policy),
                ClusterEvent::MustLeave(worker) => self.lose(worker),
                // State lives in workers and recovery points, never in a machine's server.
                ClusterEvent::MachineGone(_) => {}
            }
        }
        Ok(())
    }

    fn uses(&self, worker: u32) -> bool {
        self.deployment.as_ref().is_some_and(|deployment| deployment.layout.uses(worker))
    }

    fn mark(&mut self, worker: u32, policy: Policy) {
        match policy {
            Policy::Never | Policy::Immediate => {}
            _ if !self.uses(worker) => self.depart(worker),
            Policy::Boundary | Policy::Warn => {
                self.leaving.push(worker);
                self.is_warned |= policy == Policy::Warn;
            }
        }
    }

    /// A worker's time is up, whether or not the job has saved itself.
    fn lose(&mut self, worker: u32) {
        if self.uses(worker) {
            let is_unannounced = self.cluster.is_unannounced(self.cluster.life(worker).departure);
            let detection = self.scenario.cluster.detection.filter(|_| is_unannounced);
            self.stop(self.cause(worker), detection.unwrap_or_default());
        }
        self.depart(worker);
    }

    fn cause(&self, marked: u32) -> StopCause {
        match self.cluster.life(marked).departure {
            Departure::Reclaimed(policy) => StopCause::Reclaim(policy),
            _ => StopCause::Provider,
        }
    }

    /// Every departure goes through here. A worker that nobody marked is being handed back.
    fn depart(&mut self, worker: u32) {
        if self.cluster.is_present(worker) {
            let departure = match self.cluster.life(worker).departure {
                Departure::JobEnded => Departure::Released,
                marked => marked,
            };
            self.taken_in_vain += u64::from(departure == Departure::Provider);
            self.ready.remove(&worker);
            self.cluster.depart(self.now, worker, departure);
        }
    }

    fn autoscale(&mut self) {
        let Some(scaler) = &mut self.scaler else { return };
        let wanted = scaler.workers_wanted(self.script.input, self.script.widest());
        let shortfall = wanted.min(self.cluster.cap()).saturating_sub(self.cluster.expected());
        if scaler.is_time_to_request(self.now, shortfall > 0) {
            self.cluster.request(self.now, shortfall, Origin::Autoscale);
        }
        // Operators side by side can use more threads than would widen any of them.
        let kept = scaler.workers_wanted(self.script.input, self.script.subtasks()) as usize;
        let is_calm = matches!(self.phase, Phase::Running | Phase::Saving { .. })
            && self.flow.behind_since.is_none()
            && self.leaving.is_empty()
            && self.rescale.is_none();
        if scaler.is_time_to_release(self.now, is_calm && self.ready.len() > kept) {
            let extra = self.ready.iter().copied().skip(kept);
            let (used, unused): (Vec<_>, _) = extra.partition(|&worker| self.uses(worker));
            unused.into_iter().for_each(|worker| self.depart(worker));
            self.rescale = (!used.is_empty()).then_some(StopCause::Release);
            self.spare = used;
        }
    }

    fn pace(&self) -> Pace {
        let (capacity, sustained) = match (self.phase, &self.deployment) {
            (Phase::Running, Some(deployment)) => (deployment.capacity, deployment.sustained),
            (Phase::Saving { .. }, Some(deployment)) => (0.0, deployment.sustained),
            _ => (0.0, 0.0),
        };
        Pace { input: self.script.input, capacity, sustained }
    }

    fn next_time(&self) -> Time {
        let phase_end = match self.phase {
            Phase::Running => self.flow.clears_at(self.now, self.pace()),
            Phase::Down { until } if until <= self.now => Time::NEVER,
            Phase::Saving { until } | Phase::Down { until } | Phase::Restarting { until } => until,
        };
        let set_times = self.next_recovery_point.min(self.script.next_time());
        let scaler = self.scaler.as_ref().map_or(Time::NEVER, Scaler::next_time);
        phase_end.min(set_times).min(scaler).min(self.cluster.next_time())
    }

    fn advance(&mut self, to: Time) {
        let threads = self.deployment.as_ref().map_or(0, |deployment| deployment.layout.threads);
        let spent = TimeSum::from(to - self.now).times(threads);
        match self.phase {
            Phase::Running => self.running += spent,
            _ => self.overhead += spent,
        }
        let processed = self.flow.processed_once;
        self.flow.advance(self.now, to, self.pace(), self.record.as_mut());
        if self.flow.processed_once > processed || self.flow.backlog == 0.0 && to > self.now {
            self.taken_in_vain = 0;
        }
        self.now = to;
    }
}
