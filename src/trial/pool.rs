//! What is kept of a run of several jobs, and whether reclaiming among them was worth it.

use serde::{Deserialize, Serialize};

use super::{Measure, verdict::Verdict};
use crate::{
    error::Error,
    run::Run,
    scenario::{Engine, LogOutcome, PooledJob, Scenario},
    sim,
};

/// A run's measure and, for a pool, each job's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measures {
    pub whole: Measure,
    pub jobs: Vec<JobMeasure>,
    /// Worker-seconds of the pool that no job held.
    pub unheld: f64,
    /// Worker-seconds of the whole pool, until its last job ended.
    pub pool_seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct JobMeasure {
    pub own: Measure,
    pub waited: f64,
    /// 0 unless it ever waited for its group's share.
    pub owed_workers: u32,
}

impl JobMeasure {
    pub fn is_late(&self, written: &PooledJob) -> bool {
        written.deadline.is_some_and(|deadline| !self.meets(written, deadline.seconds()))
    }

    /// A part of a job never meets a deadline for the whole. A continuous job meets one by being
    /// behind for no longer.
    pub fn meets(&self, written: &PooledJob, deadline: f64) -> bool {
        let is_whole =
            written.recorded.as_ref().is_none_or(|it| it.log.outcome != LogOutcome::CutOff);
        is_whole && self.own.time_spent().is_some_and(|time| time <= deadline)
    }
}

impl Measures {
    /// Runs a checked scenario. One that was refused has a measure that says so.
    pub fn of(scenario: Result<Scenario, Error>) -> Self {
        let run = |scenario: Scenario| {
            let is_a_stream = scenario.job.engine == Engine::Continuous;
            let run =
                if is_a_stream { sim::simulate(&scenario)? } else { sim::outline(&scenario)? };
            Ok(Self::priced(&scenario, &run))
        };
        scenario.and_then(run).unwrap_or_default()
    }

    pub fn priced(scenario: &Scenario, run: &Run) -> Self {
        Self { whole: Measure::priced(scenario, run), ..Self::from(run) }
    }

    /// The work that reclaiming destroys, against the time that it spares the jobs which were
    /// owed workers, for each worker that they were owed. A job that ends no sooner for having
    /// its share sooner was spared nothing.
    pub fn verdict(&self, never: &Self) -> Verdict {
        let (mut wait_saved, mut spoils_a_job) = (Some(0.0), false);
        for (with, without) in self.jobs.iter().zip(&never.jobs) {
            match (with.own.time_spent(), without.own.time_spent()) {
                (None, Some(_)) => spoils_a_job = true,
                _ if without.owed_workers == 0 => {}
                (Some(now), Some(before)) => {
                    let saved = (before - now).max(0.0) * f64::from(without.owed_workers);
                    wait_saved = wait_saved.map(|others| others + saved);
                }
                (Some(_), None) => wait_saved = None,
                (None, None) => {}
            }
        }
        let work_destroyed = self.whole.lost_worker_seconds() - never.whole.lost_worker_seconds();
        let sound = wait_saved.is_none_or(|saved| work_destroyed < saved) && !spoils_a_job;
        let has_effect = wait_saved != Some(0.0) || work_destroyed != 0.0 || spoils_a_job;
        Verdict { wait_saved, work_destroyed, sound: has_effect.then_some(sound) }
    }
}

impl From<&Run> for Measures {
    fn from(run: &Run) -> Self {
        let runs = run.pool.iter().flat_map(|pool| &pool.jobs);
        let jobs = runs.zip(&run.summary.jobs).map(|(job, totals)| JobMeasure {
            own: Measure::from(&job.run),
            waited: totals.waited.seconds(),
            owed_workers: totals.owed_workers,
        });
        let unheld = run.pool.as_ref().map_or(0.0, |pool| pool.unheld.seconds());
        let sizes = run.pool.as_ref().map_or(&[][..], |pool| &pool.size);
        let ends = sizes.iter().skip(1).map(|step| step.0).chain([run.summary.end]);
        let there = sizes
            .iter()
            .zip(ends)
            .map(|(&(from, size), to)| (to - from).seconds() * f64::from(size));
        Self { whole: Measure::from(run), jobs: jobs.collect(), unheld, pool_seconds: there.sum() }
    }
}
