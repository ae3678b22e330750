//! A job that never ends, as the world steps it.
//!
//! The job is always in one [`Phase`]. Every change of its workers or widths goes the same way:
//! it stops, rolls back to its last recovery point, and restarts on what it then has. Policies
//! and tooling differ only in whether a recovery point comes first.
//!
//! Its steps are here and in `workers`, `restarts` and `closing`. `flow`, `layout`, `scaling`,
//! `scheduling` and `script` are mechanisms, which own their state and are never handed the job.

mod closing;
mod flow;
mod layout;
mod restarts;
mod scaling;
mod scheduling;
mod script;
#[cfg(test)]
mod tests;
mod workers;

use std::collections::BTreeSet;

use self::{
    flow::{Flow, Pace},
    layout::Layout,
    scaling::Scaler,
    scheduling::Scheduling,
    script::Script,
};
use super::{
    fleet::Fleet,
    ids::WorkerId,
    job::{self, News},
};
use crate::{
    error::Error,
    run::{ContinuousRun, Run, StopCause},
    scenario::{Job, Scenario},
    units::{Bytes, Time, TimeSum},
};

/// With the fleet taken this many times over and no new record processed, the job is going nowhere.
const HOPELESS_TURNOVER: u64 = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Running,
    /// Paused for a recovery point.
    Saving {
        until: Time,
    },
    /// On no worker: a loss is not yet noticed, nobody has restarted it, or it waits for threads.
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

pub(super) struct ContinuousJob<'a> {
    scenario: &'a Scenario,
    job: &'a Job,
    work_of_operators: Vec<f64>,
    now: Time,
    phase: Phase,
    /// None while down.
    deployment: Option<Deployment>,
    /// Where the state is while the job is stopped.
    last_ran: Option<Deployment>,
    next_recovery_point: Time,
    /// When one that waits behind queued records gets through them. `NEVER` if none waits.
    queued_recovery_point: Time,
    /// When the last one was complete.
    last_saved: Time,

    ready: BTreeSet<WorkerId>,
    ready_threads: u32,
    /// Workers in use that go at the next recovery point or stop.
    leaving: Vec<WorkerId>,
    /// One of them cannot wait for a routine recovery point.
    is_warned: bool,
    /// Workers in use that the job will hand back when it stops to narrow.
    spare: Vec<WorkerId>,
    /// Why the widths may have to change.
    rescale: Option<StopCause>,

    running: TimeSum,
    overhead: TimeSum,
    restarts: u64,
    subtasks_started: u64,
    /// Workers that the provider has taken since the job last got further than it had been.
    taken_in_vain: u64,
    /// It lost a worker, and has nothing to restart from.
    has_failed: bool,
    /// None where only totals are wanted.
    record: Option<ContinuousRun>,

    fleet: Fleet<'a>,
    script: Script,
    flow: Flow,
    scheduling: Scheduling,
    scaler: Option<Scaler<'a>>,
}

impl<'a> job::Job<'a> for ContinuousJob<'a> {
    fn next_time(&self) -> Time {
        let phase_end = match self.phase {
            _ if self.is_over() => self.now,
            Phase::Running => self.flow.clears_at(self.now, self.pace()),
            Phase::Down { until } if until <= self.now => Time::NEVER,
            Phase::Saving { until } | Phase::Down { until } | Phase::Restarting { until } => until,
        };
        let recovery_point = self.next_recovery_point.min(self.queued_recovery_point);
        let set_times = recovery_point.min(self.script.next_time()).min(self.until());
        let scaler = self.scaler.as_ref().map_or(Time::NEVER, Scaler::next_time);
        phase_end.min(set_times).min(scaler).min(self.scheduling.next_time(self.now))
    }

    fn catch_up(&mut self, now: Time) {
        self.advance(now);
        if !self.has_ended() {
            self.keep_time();
            self.follow_script();
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            _ if self.is_over() => {}
            News::Ready(worker) => {
                self.ready.insert(worker);
                self.ready_threads += self.fleet.life(worker).threads;
                self.rescale.get_or_insert(StopCause::Grant);
            }
            News::Marked(worker, policy) => self.mark(worker, policy),
            News::Reprieved(worker) => {
                self.leaving.retain(|&leaving| leaving != worker);
                self.is_warned &= !self.leaving.is_empty();
            }
            News::MustLeave(worker) => self.lose(worker),
            // State lives in ready workers and recovery points, never in a machine's server.
            News::Granted(_) | News::MachineGone(_) | News::Served(..) => {}
        }
    }

    fn proceed(&mut self, undisturbed_until: Time) -> Result<Time, Error> {
        loop {
            self.autoscale();
            self.stop_if_needed();
            self.restart_if_possible()?;
            // Again, since a stop or a start changes what the job is short of or can spare.
            self.autoscale();
            let next = self.next_time();
            let needs_the_world = self.fleet.has_messages() || self.is_over();
            if needs_the_world || next >= undisturbed_until.min(self.until()) {
                return Ok(self.now);
            }
            self.catch_up(next);
        }
    }

    fn has_ended(&self) -> bool {
        self.now >= self.until() || self.is_over()
    }

    fn fleet(&mut self) -> &mut Fleet<'a> {
        &mut self.fleet
    }

    fn close(self: Box<Self>) -> Run {
        self.into_run()
    }
}

impl<'a> ContinuousJob<'a> {
    pub fn new(scenario: &'a Scenario, keeps_all: bool) -> Self {
        let job = &scenario.job;
        let origin = || vec![(Time::ZERO, 0.0)];
        let record = || ContinuousRun { backlog: origin(), input: origin(), ..Default::default() };

        let autoscale = scenario.cluster.autoscale.as_ref();
        Self {
            scenario,
            job,
            work_of_operators: job.work_of_operators(),
            now: Time::ZERO,
            phase: Phase::Down { until: Time::ZERO },
            deployment: None,
            last_ran: None,
            next_recovery_point: job.recovery_interval.unwrap_or(Time::NEVER),
            queued_recovery_point: Time::NEVER,
            last_saved: Time::NEVER,
            ready: BTreeSet::new(),
            ready_threads: 0,
            leaving: Vec::new(),
            is_warned: false,
            spare: Vec::new(),
            rescale: None,
            running: TimeSum::default(),
            overhead: TimeSum::default(),
            restarts: 0,
            subtasks_started: 0,
            taken_in_vain: 0,
            has_failed: false,
            record: keeps_all.then(record),
            fleet: Fleet::new(&scenario.cluster),
            script: Script::new(job),
            flow: Flow::default(),
            scheduling: Scheduling::new(job.scheduler()),
            scaler: autoscale.map(|written| Scaler::new(written, scenario, job.work_per_record())),
        }
    }

    fn until(&self) -> Time {
        self.job.until.unwrap_or_default()
    }

    /// Whether it ends before its time.
    fn is_over(&self) -> bool {
        self.has_failed || self.is_hopeless()
    }

    fn is_hopeless(&self) -> bool {
        self.taken_in_vain > HOPELESS_TURNOVER * u64::from(self.fleet.peak())
    }

    /// Comes first at an instant, so that a recovery point due then is not lost to a reclaim.
    fn keep_time(&mut self) {
        if self.next_recovery_point <= self.now {
            self.next_recovery_point += self.job.recovery_interval.unwrap_or(Time::NEVER);
            if self.phase == Phase::Running {
                self.begin_recovery_point();
            }
        }
        if self.queued_recovery_point <= self.now {
            self.pause_for_recovery_point();
        }
        match self.phase {
            Phase::Restarting { until } if until <= self.now => self.resume(),
            Phase::Saving { until } if until <= self.now => {
                self.flow.save();
                self.last_saved = self.now;
                self.phase = Phase::Running;
                if let Some(record) = &mut self.record {
                    record.recovery_points.push(self.now);
                }
            }
            _ => {}
        }
    }

    /// Its marker travels with the records, so it is held up by those that are queued in the job.
    fn begin_recovery_point(&mut self) {
        if self.queued_recovery_point == Time::NEVER {
            let queue = Time::from_seconds(self.flow.backlog / self.pace().capacity);
            match self.job.recovery_wait.unwrap_or_default().min(queue) {
                Time::ZERO => self.pause_for_recovery_point(),
                wait => self.queued_recovery_point = self.now + wait,
            }
        }
    }

    fn pause_for_recovery_point(&mut self) {
        self.queued_recovery_point = Time::NEVER;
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

    fn pace(&self) -> Pace {
        let (capacity, sustained) = match (self.phase, &self.deployment) {
            (Phase::Running, Some(deployment)) => (deployment.capacity, deployment.sustained),
            (Phase::Saving { .. }, Some(deployment)) => (0.0, deployment.sustained),
            _ => (0.0, 0.0),
        };
        Pace { input: self.script.input, capacity, sustained }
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
