//! Work that was done again because workers were reclaimed or lost.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Facts, Finding, LEAST_STAKE, share, survey::Survey};
use crate::{
    order,
    run::{Attempt, Departure, Ending, Failure, Fate, Outcome, Run, WorkerLife},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RedoneWork {
    /// How each worker left, and when the first did.
    pub departures: Vec<Departure>,
    pub first: f64,
    /// In flight, held output, pins and replay.
    pub lost: [f64; 4],
}

/// The share of the redone pieces' time whose output went with departures of one kind. Output that
/// a machine served goes with the machine, though its worker may have been handed back long before.
fn blame_for_output(run: &Run, is_meant: &dyn Fn(Departure) -> bool) -> Option<f64> {
    (run.summary.ledger.lost.held_output.0 > 0).then_some(())?;
    let gone = run.workers.iter().filter(|life| life.departure.takes_the_machine());
    let mut machines = BTreeMap::new();
    gone.for_each(|life| _ = machines.insert(life.machine, life));
    let (mut makers, mut meant, mut all) = (FxHashMap::default(), 0.0, 0.0);
    for attempt in run.attempts.iter().filter(|attempt| attempt.fate.is_completion()) {
        let maker = makers.insert((attempt.round, attempt.piece), attempt.worker);
        let Some(maker) = maker.filter(|_| attempt.fate == Fate::Redone) else { continue };
        let life = &run.workers[maker as usize];
        let machine = machines.get(&life.machine).filter(|it| it.left <= attempt.start);
        let departure = machine.map_or(life.departure, |it| it.departure);
        if departure != Departure::JobEnded {
            all += attempt.length().seconds();
            meant += if is_meant(departure) { attempt.length().seconds() } else { 0.0 };
        }
    }
    (all > 0.0).then(|| meant / all)
}

/// Thread-seconds lost to departures of one kind: in flight, held output, pins and replay.
fn losses(run: &Run, is_meant: impl Fn(Departure) -> bool) -> [f64; 4] {
    let (lost, lives) = (run.summary.ledger.lost, &run.workers);
    // Where work does not say which departure undid it, those that could have share it by the time
    // that their workers had served.
    let served = |counts: &dyn Fn(Departure) -> bool| -> f64 {
        let gone = lives.iter().filter(|life| counts(life.departure));
        gone.map(|life| (life.left - life.ready).seconds()).sum()
    };
    let blame = share(served(&is_meant), served(&|departure| departure != Departure::JobEnded));
    let output_blame = blame_for_output(run, &is_meant).unwrap_or(blame);
    let (mut in_flight, mut fetches) = (0.0, 0.0);
    let piece_at_end = |attempt: &Attempt| (attempt.round, attempt.piece, attempt.end);
    let copied = run.attempts.iter().filter(|it| it.is_copy).map(piece_at_end);
    let races = order::set_of(copied);
    for attempt in &run.attempts {
        let (life, seconds) = (
            &lives[attempt.worker as usize],
            attempt.length().seconds() * f64::from(attempt.threads()),
        );
        let went_with_worker = life.departure != Departure::JobEnded && attempt.end >= life.left;
        match attempt.fate {
            Fate::Abandoned | Fate::Failed(Failure::Killed) if went_with_worker => {
                in_flight += if is_meant(life.departure) { seconds } else { 0.0 };
            }
            // It lost to its twin, which no departure is to blame for.
            Fate::Abandoned if races.contains(&piece_at_end(attempt)) => {}
            Fate::Abandoned if attempt.end < run.summary.end => in_flight += seconds * blame,
            Fate::Failed(Failure::Fetch) => fetches += seconds,
            _ => {}
        }
    }
    let taken = run.holdings.iter().filter(|holding| {
        holding.ending == Ending::Lost && is_meant(lives[holding.worker as usize].departure)
    });
    let rebuilds: u64 = run.pins.iter().map(|pin| pin.rebuilds).sum();
    let cached = lost.cached.seconds() * share(taken.count() as f64, rebuilds as f64).min(1.0);
    let held_output = (lost.held_output.seconds() + fetches) * output_blame;
    [in_flight, held_output, cached, lost.replayed.seconds() * blame]
}

pub(super) fn lost_with(run: &Run, is_meant: impl Fn(Departure) -> bool) -> f64 {
    losses(run, is_meant).iter().sum()
}

pub(super) fn costly_reclaim(survey: &Survey) -> Option<Finding> {
    let is_reclaim = |departure| matches!(departure, Departure::Reclaimed(_) | Departure::Provider);
    redone_work(survey, is_reclaim, Facts::CostlyReclaim)
}

pub(super) fn lost_workers(survey: &Survey) -> Option<Finding> {
    redone_work(survey, |departure| matches!(departure, Departure::Lost(_)), Facts::LostWorkers)
}

/// What the departures of one kind cost.
fn redone_work(
    survey: &Survey,
    is_meant: fn(Departure) -> bool,
    facts: fn(RedoneWork) -> Facts,
) -> Option<Finding> {
    let run = survey.run;
    let taken: Vec<&WorkerLife> = run.workers.iter().filter(|it| is_meant(it.departure)).collect();
    let first = taken.iter().map(|life| life.left).min()?.seconds();
    let stalled = run.summary.outcome == Outcome::Stalled;
    let lost_in_all = run.summary.ledger.lost.total().seconds();
    (stalled || survey.share_of_paid(lost_in_all) >= LEAST_STAKE).then_some(())?;
    let lost = losses(run, is_meant);
    let stake = if stalled { 1.0 } else { survey.share_of_paid(lost.iter().sum()) };
    let departures = taken.iter().map(|life| life.departure).collect();
    Some(Finding::new(facts(RedoneWork { departures, first, lost }), stake))
}
