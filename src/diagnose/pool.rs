//! What the share policy costs one job of a pool and saves another. Jobs are known by their places.

use std::collections::BTreeMap;

use crate::{
    order,
    run::{PoolRun, Run},
    scenario::{LogOutcome, Scenario},
    trial::{Measures, Status, verdict::Verdict},
    units::Time,
};

pub(crate) struct PoolAnswer {
    pub now: Measures,
    /// Other than those that did not finish in their logs either.
    pub unfinished: Vec<usize>,
    /// Those that miss their deadlines.
    pub late: Vec<usize>,
    /// By job.
    pub waited_for: Vec<Option<usize>>,
    pub story: Story,
}

pub(crate) enum Story {
    /// Reclaiming makes a difference. Each job comes with the seconds that it gains or loses.
    Trade {
        verdict: Verdict,
        /// It finishes only because of it.
        rescued: Option<usize>,
        gains_most: Option<(usize, f64)>,
        loses_most: Option<(usize, f64)>,
    },
    /// This job waits longest for its first worker.
    Wait(usize),
    Calm {
        slowest: Option<usize>,
    },
}

/// `never` is the same pool with nothing reclaimed.
pub(crate) fn answer(scenario: &Scenario, run: &Run, never: Option<&Measures>) -> PoolAnswer {
    let now = Measures::from(run);
    let jobs = 0..now.jobs.len();
    // The job for which an amount is greatest, if that is more than 0.
    let greatest = |amount: &dyn Fn(usize) -> f64| {
        let amounts = jobs.clone().rev().map(|job| (job, amount(job)));
        amounts.max_by(|one, other| one.1.total_cmp(&other.1)).filter(|&(_, most)| most > 0.0)
    };
    let trade = never.and_then(|never| {
        let verdict = Some(now.verdict(never)).filter(|it| it.sound.is_some())?;
        let times = |job: usize| [&now, never].map(|run| run.jobs[job].own.time_spent());
        let slower = |job: usize| match times(job) {
            [Some(with), Some(without)] => with - without,
            _ => 0.0,
        };
        Some(Story::Trade {
            verdict,
            rescued: jobs.clone().find(|&job| matches!(times(job), [Some(_), None])),
            gains_most: greatest(&|job| -slower(job)),
            loses_most: greatest(&slower),
        })
    });
    // A job that autoscales from nothing takes a while to ask.
    let queued = |job: usize| match now.jobs[job].waited {
        0.0 => 0.0,
        waited => {
            let own = scenario
                .alone(job)
                .ok()
                .map(|it| it.cluster)
                .filter(|it| it.initial_workers() == 0);
            let first = run.pool.as_ref().and_then(|pool| pool.jobs[job].run.rounds.first()?.due);
            waited
                - own
                    .and_then(|it| Some(it.autoscale?.backlog + first?))
                    .unwrap_or_default()
                    .seconds()
        }
    };
    let wait = || greatest(&queued).map(|(job, _)| Story::Wait(job));
    let slowest = greatest(&|job| now.jobs[job].own.time_spent().unwrap_or(0.0)).map(|it| it.0);
    let story = trade.or_else(wait).unwrap_or(Story::Calm { slowest });
    let could_finish = |&job: &usize| {
        scenario.jobs[job].recorded.as_ref().is_none_or(|it| it.log.outcome == LogOutcome::Finished)
    };
    let unfinished = jobs.clone().filter(|&job| now.jobs[job].own.status != Status::Finished);
    let unfinished =
        unfinished.filter(|job| scenario.imported.is_none() || could_finish(job)).collect();
    let is_late = |&job: &usize| now.jobs[job].is_late(&scenario.jobs[job]);
    let (late, waited_for) =
        (jobs.filter(is_late).collect(), run.pool.as_ref().map(waited_for).unwrap_or_default());
    PoolAnswer { now, unfinished, late, waited_for, story }
}

/// By job: the other job that handed on most of the workers for which it had to wait. A worker that
/// changes hands in an instant was being waited for.
pub(crate) fn waited_for(pool: &PoolRun) -> Vec<Option<usize>> {
    let mut left = BTreeMap::new();
    for (place, job) in pool.jobs.iter().enumerate() {
        let stays = job.seats.iter().zip(&job.run.workers).filter(|it| it.1.granted < it.1.left);
        left.extend(stays.map(|(seat, life)| ((*seat, job.arrived + life.left), place)));
    }
    let holders = pool.jobs.iter().enumerate().map(|(place, job)| {
        let mut counts = BTreeMap::<usize, u32>::new();
        for (seat, life) in
            job.seats.iter().zip(&job.run.workers).filter(|it| it.1.granted > Time::ZERO)
        {
            if let Some(&holder) =
                left.get(&(*seat, job.arrived + life.granted)).filter(|it| **it != place)
            {
                *counts.entry(holder).or_default() += 1;
            }
        }
        counts.into_iter().rev().max_by_key(|it| it.1).map(|it| it.0)
    });
    holders.collect()
}

/// So many of its jobs, in their own order: the late, then those that wait or run longest.
pub(crate) fn worst(scenario: &Scenario, run: &Run, count: usize) -> Vec<usize> {
    let (measures, mut jobs) = (Measures::from(run).jobs, Vec::from_iter(0..scenario.jobs.len()));
    let totals = |job: &usize| &run.summary.jobs[*job];
    order::sort_by_key(&mut jobs, |job| !totals(job).summary.end.0);
    order::sort_by_key(&mut jobs, |job| !totals(job).waited.0);
    order::sort_by_key(&mut jobs, |&job| (!measures[job].is_late(&scenario.jobs[job])).into());
    Vec::from_iter(order::set_of(jobs.into_iter().take(count)))
}
