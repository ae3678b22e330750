//! The methods that other tools use, to compare with.

use super::*;
use crate::scenario::Job;

/// Each task's recorded time, on identical slots, in the same order of stages.
pub(super) fn slot_replay(import: &Import, workers: u32) -> f64 {
    let rounds = import.scenario.job.rounds.iter().zip(0..).map(|(round, index)| {
        let of_round = import.run.attempts.iter().filter(|attempt| attempt.round == index);
        let mut attempts: Vec<_> = of_round.collect();
        attempts.sort_by_key(|attempt| attempt.start);
        let times = attempts.iter().map(|attempt| attempt.length()).chain([Time::ZERO]);
        let Round { name, reads, after, delay, .. } = round.clone();
        Round { name, reads, after, delay, times: Some(times.collect()), ..Round::default() }
    });
    let threads = import.scenario.cluster.threads;
    elapsed(&Scenario {
        cluster: crate::scenario::Cluster {
            workers,
            threads,
            workers_per_machine: 1,
            ..Default::default()
        },
        job: Job { rounds: rounds.collect(), ..Job::default() },
        ..import.scenario.clone()
    })
}

/// Each stage's task time divided by the slots that it can use, with the total scaled to the time
/// for which stages ran. The rest of the recorded time is unchanged.
pub(super) fn even_spread(import: &Import, workers: u32) -> f64 {
    let (run, cluster) = (&import.run, &import.scenario.cluster);
    let ideal = |workers: u32| -> f64 {
        let slots = |round: u32| run.rounds[round as usize].pieces.min(workers * cluster.threads);
        run.attempts.iter().map(|it| it.length().seconds() / f64::from(slots(it.round))).sum()
    };
    let mut spans: Vec<_> =
        run.rounds.iter().filter_map(|it| it.started.zip(it.finished)).collect();
    spans.sort_unstable();
    let (busy, _) = spans.into_iter().fold((0.0, Time::ZERO), |(busy, reached), (from, until)| {
        (busy + (until - from.max(reached)).seconds(), until.max(reached))
    });
    import.totals().elapsed.unwrap() + busy * (ideal(workers) / ideal(cluster.workers) - 1.0)
}

/// A serial part and a parallel one through two runs' workers and times, or a power law where the
/// serial part would be negative.
pub(super) fn amdahl([a, b]: [(f64, f64); 2], workers: f64) -> f64 {
    let parallel = (a.1 - b.1) / (1.0 / a.0 - 1.0 / b.0);
    match a.1 - parallel / a.0 {
        serial if serial >= 0.0 => serial + parallel / workers,
        _ => a.1 * libm::pow(workers / a.0, libm::log(b.1 / a.1) / libm::log(b.0 / a.0)),
    }
}
