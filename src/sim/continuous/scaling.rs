//! How many workers the input calls for, and when the job acts on that.

use crate::{
    scenario::{Autoscale, Scenario},
    sim::ROUNDING,
    units::Time,
};

pub(super) struct Scaler<'a> {
    written: &'a Autoscale,
    key_groups: u32,
    /// The input rate that keeps one thread as busy as is wanted.
    thread_rate: f64,
    /// On average, where workers differ.
    threads_per_worker: f64,
    /// Its threads.
    smallest_worker: u32,
    /// `NEVER` while the job is not short of workers.
    request_at: Time,
    /// `NEVER` while it has none to spare.
    release_at: Time,
}

impl<'a> Scaler<'a> {
    pub fn new(written: &'a Autoscale, scenario: &Scenario, work_per_record: f64) -> Self {
        let (job, cluster) = (&scenario.job, &scenario.cluster);
        let kinds = cluster.thread_shares().into_iter();
        Self {
            written,
            key_groups: job.key_groups(),
            thread_rate: job.utilization() * job.working_share() / work_per_record,
            threads_per_worker: cluster.mean_threads(),
            smallest_worker: kinds.map(|(threads, _)| threads).min().unwrap_or(1),
            request_at: Time::NEVER,
            release_at: Time::NEVER,
        }
    }

    pub fn next_time(&self) -> Time {
        self.request_at.min(self.release_at)
    }

    /// The fewest on which no thread owns more key groups than it can serve, and which are sure
    /// to have `least_threads`.
    pub fn workers_wanted(&self, input: f64, least_threads: u32, most_threads: u32) -> u32 {
        let groups = (f64::from(self.key_groups) * self.thread_rate / input + ROUNDING) as u32;
        let threads = self.key_groups.div_ceil(groups.max(1)).min(most_threads);
        let workers = (f64::from(threads) / self.threads_per_worker - ROUNDING).ceil();
        (workers as u32).max(self.written.min).max(least_threads.div_ceil(self.smallest_worker))
    }

    /// Whether the job has now been short of workers for long enough to ask.
    pub fn is_time_to_request(&mut self, now: Time, is_short: bool) -> bool {
        has_lasted(&mut self.request_at, now, is_short, self.written.backlog)
    }

    pub fn is_time_to_release(&mut self, now: Time, has_spare: bool) -> bool {
        has_lasted(&mut self.release_at, now, has_spare, self.written.idle)
    }
}

fn has_lasted(due: &mut Time, now: Time, holds: bool, period: Time) -> bool {
    let is_due = holds && *due <= now;
    *due = if holds && !is_due { (*due).min(now + period) } else { Time::NEVER };
    is_due
}
