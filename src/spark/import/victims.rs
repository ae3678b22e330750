//! Which simulated workers stand for the executors that were lost. Pieces land on other workers
//! than they really did, and what a loss costs depends on what its victim was running.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    run::{Attempt, Run},
    scenario::Scenario,
    sim,
    units::Time,
};

use super::steps::Extract;

/// Each takes a run of the simulator.
const MOST_MATCHED: usize = 3;

/// Renumbers the first reclaims' victims to the workers that are running the same pieces.
pub(super) fn follow_pieces(extract: &Extract, recorded: &Run, scenario: &mut Scenario) {
    let named =
        (0..scenario.changes.len()).filter(|&place| scenario.changes[place].which.is_some());
    let named: Vec<_> = named.collect();
    for (done, &place) in named.iter().enumerate().take(MOST_MATCHED) {
        let undisturbed =
            Scenario { changes: scenario.changes[..place].to_vec(), ..scenario.clone() };
        let Ok(simulated) = sim::simulate(&undisturbed) else { return };
        let twins = twins(extract, recorded, &simulated, scenario.changes[place].at);
        // Later reclaims follow the same renumbering, so that no worker is taken twice.
        for &later in &named[done..] {
            let victims = scenario.changes[later].which.iter_mut().flatten();
            victims.for_each(|victim| *victim = twins.get(victim).copied().unwrap_or(*victim));
        }
    }
}

/// Pairs the workers present at `moment`, by the pieces running then, longest piece first.
fn twins(extract: &Extract, recorded: &Run, simulated: &Run, moment: Time) -> BTreeMap<u32, u32> {
    let is_running = |attempt: &&Attempt| attempt.start <= moment && moment < attempt.end;
    let real_workers: BTreeMap<_, _> = recorded
        .attempts
        .iter()
        .filter(is_running)
        .map(|it| ((it.round, it.piece), it.worker))
        .collect();
    let is_present = |run: &Run, worker: u32| {
        run.workers
            .get(worker as usize)
            .is_some_and(|life| life.ready <= moment && moment < life.left)
    };
    let all = 0..simulated.workers.len() as u32;
    let present =
        all.filter(|&worker| is_present(recorded, worker) && is_present(simulated, worker));
    let mut unpaired_real: BTreeSet<_> = present.collect();
    let mut unpaired = unpaired_real.clone();

    let mut running: Vec<_> = simulated.attempts.iter().filter(is_running).collect();
    running.sort_by_key(|attempt| std::cmp::Reverse(attempt.length()));
    let mut twins = BTreeMap::new();
    for attempt in running {
        let piece = extract
            .steps
            .get(attempt.round as usize)
            .and_then(|it| it.pieces.get(attempt.piece as usize));
        if let Some(real) =
            piece.and_then(|piece| real_workers.get(&(attempt.round, piece.partition)))
            && unpaired.contains(&attempt.worker)
            && unpaired_real.remove(real)
        {
            unpaired.remove(&attempt.worker);
            twins.insert(*real, attempt.worker);
        }
    }
    twins.extend(unpaired_real.into_iter().zip(unpaired));
    twins
}
