//! What the share policy costs one job of a pool and saves another. Jobs are known by their places.

use crate::trial::{Measures, Status, verdict::Verdict};

pub(crate) struct PoolAnswer {
    pub now: Measures,
    pub unfinished: Vec<usize>,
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
pub(crate) fn answer(now: Measures, never: Option<&Measures>) -> PoolAnswer {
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
    let wait = || greatest(&|job| now.jobs[job].waited).map(|(job, _)| Story::Wait(job));
    let slowest = greatest(&|job| now.jobs[job].own.time_spent().unwrap_or(0.0)).map(|it| it.0);
    let story = trade.or_else(wait).unwrap_or(Story::Calm { slowest });
    let unfinished = jobs.filter(|&job| now.jobs[job].own.status != Status::Finished).collect();
    PoolAnswer { now, unfinished, story }
}
