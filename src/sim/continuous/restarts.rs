//! The steps in which the job stops, moves its state and starts again.

use super::{ContinuousJob, Deployment, Layout, Phase};
use crate::{
    error::Error,
    run::{Stint, Stop, StopCause},
    scenario::{Reload, limits},
    units::{Bytes, Time},
};

impl ContinuousJob<'_> {
    pub(super) fn stop_if_needed(&mut self) {
        if !matches!(self.phase, Phase::Running | Phase::Restarting { .. }) {
            return;
        }
        let current = self.deployment.as_ref().map(|deployment| &deployment.layout.widths);
        self.rescale =
            self.rescale.filter(|_| !self.spare.is_empty() || current != Some(&self.widths()));
        let (is_saved, can_save) = (self.flow.is_saved(), self.job.recovery_interval.is_some());
        let rescale = self.rescale_due();
        match (self.leaving.first(), rescale) {
            (Some(&worker), _) if is_saved => self.stop(self.cause(worker), Time::ZERO),
            _ if self.is_warned && can_save => self.begin_recovery_point(),
            (_, Some(cause)) if !self.job.has_tooling() => {
                self.stop(cause, self.job.outage.unwrap_or_default());
            }
            (_, Some(cause)) if is_saved || !can_save => self.stop(cause, Time::ZERO),
            (_, Some(_)) => self.begin_recovery_point(),
            (_, None) => {}
        }
    }

    /// Why the job rescales now, if it wants to and its scheduler lets it.
    fn rescale_due(&mut self) -> Option<StopCause> {
        let Some(cause) = self.rescale else {
            self.scheduling.wants_no_rescale();
            return None;
        };
        let is_short = self.is_short() && cause != StopCause::Release;
        let is_at_boundary = self.last_saved == self.now || self.job.recovery_interval.is_none();
        self.scheduling.may_rescale(self.now, is_short, is_at_boundary).then_some(cause)
    }

    fn is_short(&self) -> bool {
        self.ready_threads < self.script.threads_declared()
    }

    pub(super) fn has_too_few_threads(&self) -> bool {
        self.ready_threads < self.script.threads_needed()
    }

    pub(super) fn widths(&self) -> Vec<u32> {
        self.script.widths(self.ready_threads)
    }

    /// Stops the job, or abandons a restart, for at least `down`.
    pub(super) fn stop(&mut self, cause: StopCause, down: Time) {
        let deployment = self.deployment.take();
        if !matches!(self.phase, Phase::Restarting { .. }) {
            self.last_ran = deployment;
            self.end_stint();
            let rolled_back = self.flow.roll_back(self.now, self.record.as_mut());
            let (at, resumed, moved_share, loaded) = (self.now, None, 0.0, Bytes::ZERO);
            if let Some(record) = &mut self.record {
                record.stops.push(Stop { at, resumed, cause, rolled_back, moved_share, loaded });
            }
        }
        self.phase = Phase::Down { until: self.now + down };
        (self.is_warned, self.queued_recovery_point) = (false, Time::NEVER);
        if matches!(cause, StopCause::Grant | StopCause::Width | StopCause::Release) {
            self.scheduling.skip_start_wait(self.now);
        }
        // After any other stop the job is behind, and may need them.
        let spare =
            std::mem::take(&mut self.spare).into_iter().filter(|_| cause == StopCause::Release);
        for worker in std::mem::take(&mut self.leaving).into_iter().chain(spare) {
            self.depart(worker);
        }
    }

    pub(super) fn end_stint(&mut self) {
        let stint = self.record.as_mut().and_then(|record| record.stints.last_mut());
        if let Some(stint) = stint.filter(|stint| stint.to == Time::NEVER) {
            stint.to = self.now;
        }
    }

    pub(super) fn restart_if_possible(&mut self) -> Result<(), Error> {
        // A replacement that comes at this very instant should not cost a second restart.
        let is_settled = !self.fleet.expects_an_answer() && !self.is_over();
        if !is_settled || !matches!(self.phase, Phase::Down { until } if until <= self.now) {
            return Ok(());
        }
        let is_first_chance = self.now == Time::ZERO && self.restarts == 0;
        if self.has_too_few_threads() {
            self.scheduling.cannot_start();
            if is_first_chance {
                self.stop(StopCause::NoWorkers, Time::ZERO);
            }
            return Ok(());
        }
        if !is_first_chance && !self.scheduling.may_start(self.now, self.is_short()) {
            return Ok(());
        }
        let deployment = self.deploy();
        self.restarts += 1;
        self.subtasks_started += u64::from(deployment.layout.widths.iter().sum::<u32>());
        limits::RESTARTS.check(self.restarts - 1, "")?;
        limits::SUBTASKS.check(self.subtasks_started, "")?;
        let restart = if is_first_chance { Time::ZERO } else { self.restart_time(&deployment) };
        self.phase = Phase::Restarting { until: self.now + restart };
        self.scheduling.starts(self.now + restart);
        (self.deployment, self.rescale) = (Some(deployment), None);
        if is_first_chance {
            self.resume();
        }
        Ok(())
    }

    fn deploy(&self) -> Deployment {
        let job = self.job;
        let ready = self.ready.iter().map(|&worker| (worker, self.fleet.life(worker).threads));
        let layout = Layout::new(job, self.widths(), ready);
        let (capacity, bottleneck) = match &self.last_ran {
            // A long job mostly restarts as it was, and this is most of what a restart takes.
            Some(last) if last.layout.is_as_wide_as(&layout) => (last.capacity, last.bottleneck),
            _ => layout.capacity(&self.work_of_operators),
        };
        let sustained = capacity * job.working_share();
        let (mut moved_share, mut loaded) = (0.0, Bytes::ZERO);
        let is_wanted = self.record.is_some() || job.state_rate.is_some();
        if let Some(Deployment { layout: last, .. }) = self.last_ran.as_ref().filter(|_| is_wanted)
        {
            for (place, operator) in job.operators.iter().enumerate() {
                let moved =
                    last.moved_share(&layout, place, |worker| self.fleet.is_present(worker));
                let share = if job.reload == Some(Reload::All) { 1.0 } else { moved };
                moved_share += moved / job.operators.len() as f64;
                loaded += operator.state.unwrap_or_default().scaled(share);
            }
        }
        Deployment { layout, capacity, sustained, bottleneck, moved_share, loaded }
    }

    fn restart_time(&self, deployment: &Deployment) -> Time {
        let workers = deployment.layout.workers.len() as f64;
        let loading = |rate: Bytes| Time::to_move(deployment.loaded, rate.scaled(workers));
        self.job.restart.unwrap_or_default() + self.job.state_rate.map_or(Time::ZERO, loading)
    }

    pub(super) fn resume(&mut self) {
        self.phase = Phase::Running;
        let (Some(record), Some(deployment)) = (&mut self.record, &self.deployment) else { return };
        if let Some(stop) = record.stops.last_mut() {
            stop.resumed = Some(self.now);
            (stop.moved_share, stop.loaded) = (deployment.moved_share, deployment.loaded);
        }
        record.stints.push(Stint {
            from: self.now,
            to: Time::NEVER,
            widths: deployment.layout.widths.clone(),
            threads: deployment.layout.threads,
            shares_slots: self.job.shares_slots(),
            workers: deployment.layout.workers.iter().map(|worker| worker.0).collect(),
            capacity: deployment.capacity,
            sustained: deployment.sustained,
            bottleneck: deployment.bottleneck,
        });
    }
}
