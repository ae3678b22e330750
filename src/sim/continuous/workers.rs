//! The steps in which the job loses workers, asks for them and hands them back.

use super::{ContinuousJob, Phase};
use crate::{
    run::{Departure, Origin, StopCause},
    scenario::Policy,
    sim::ids::WorkerId,
    units::Time,
};

impl ContinuousJob<'_> {
    fn uses(&self, worker: WorkerId) -> bool {
        self.deployment.as_ref().is_some_and(|deployment| deployment.layout.uses(worker))
    }

    pub(super) fn mark(&mut self, worker: WorkerId, policy: Policy) {
        match policy {
            Policy::Never | Policy::Immediate => {}
            _ if !self.uses(worker) => self.depart(worker),
            Policy::Warn if !self.job.heeds_warnings() => {}
            Policy::Boundary | Policy::Warn => {
                self.leaving.push(worker);
                self.is_warned |= policy == Policy::Warn;
            }
        }
    }

    /// A worker's time is up, whether or not the job has saved itself.
    pub(super) fn lose(&mut self, worker: WorkerId) {
        if self.uses(worker) {
            let is_unannounced = self.fleet.is_unannounced(self.fleet.life(worker).departure)
                || !self.job.heeds_warnings();
            self.has_failed |= !self.job.survives_a_loss();
            let detection = self.scenario.cluster.detection.filter(|_| is_unannounced);
            self.stop(self.cause(worker), detection.unwrap_or_default());
        }
        self.depart(worker);
    }

    pub(super) fn cause(&self, marked: WorkerId) -> StopCause {
        match self.fleet.life(marked).departure {
            Departure::Reclaimed(policy) => StopCause::Reclaim(policy),
            _ => StopCause::Provider,
        }
    }

    /// Every departure goes through here. A worker that nobody marked is being handed back.
    pub(super) fn depart(&mut self, worker: WorkerId) {
        if self.fleet.is_present(worker) {
            let departure = match self.fleet.life(worker).departure {
                Departure::JobEnded => Departure::Released,
                marked => marked,
            };
            self.taken_in_vain += u64::from(departure == Departure::Provider);
            if self.ready.remove(&worker) {
                self.ready_threads -= self.fleet.life(worker).threads;
            }
            self.fleet.depart(self.now, worker, departure);
        }
    }

    pub(super) fn autoscale(&mut self) {
        let Some(scaler) = &mut self.scaler else { return };
        let (input, needed) = (self.script.input, self.script.threads_needed());
        let wanted = scaler.workers_wanted(input, needed, self.script.widest());
        self.fleet.want_at_most(wanted);
        let shortfall = self.fleet.shortfall(wanted);
        if scaler.is_time_to_request(self.now, shortfall > 0) {
            self.fleet.request(shortfall, Origin::Autoscale);
        }
        // Operators side by side can use more threads than would widen any of them.
        let kept =
            scaler.workers_wanted(input, needed, self.script.most_threads(self.job.shares_slots()))
                as usize;
        self.reconsider_release(kept);
        let Some(scaler) = &mut self.scaler else { return };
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

    /// While the scheduler holds a release back, the job may come to need those workers again.
    fn reconsider_release(&mut self, kept: usize) {
        let is_held_back = self.rescale == Some(StopCause::Release)
            && self.phase == Phase::Running
            && self.queued_recovery_point == Time::NEVER
            && self.last_saved != self.now;
        if is_held_back {
            let extra = self.ready.len().saturating_sub(kept);
            self.spare.drain(..self.spare.len().saturating_sub(extra));
            if self.spare.is_empty() {
                // Workers may have come meanwhile. If none has, no width changes and this lapses.
                self.rescale = Some(StopCause::Grant);
            }
        }
    }
}
