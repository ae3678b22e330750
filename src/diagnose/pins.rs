//! Pins held after their last reader, and pins computed again.

use super::{
    Facts, Finding, Subject, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::{Ending, Holding, PinRecord, Run},
    units::{Bytes, Time},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DeadPin {
    /// What the worst held on average after its last reader, and for how many seconds.
    pub size: Bytes,
    pub held_for: f64,
    pub later_spill: Bytes,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RecomputedPin {
    /// The time that all pins' rebuilding took.
    pub rebuilding: f64,
    /// The worst one's parts that were pushed out, and that went with a worker.
    pub evicted: u64,
    pub lost: u64,
    pub miss: Miss,
}

/// Why most of a pin's parts were not there to be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Miss {
    NeverKept,
    ReleasedEarly,
    Lost,
    NoRoom,
    Evicted,
}

/// A pin's stay in memory after its last reader.
#[derive(Clone, Copy, Default)]
struct Afterlife {
    byte_seconds: f64,
    until: Time,
}

/// The round that used it last, and when that finished. None while a reader has yet to finish.
fn last_use(run: &Run, pin: &PinRecord) -> Option<(Time, usize)> {
    let mut users = pin.readers.iter().chain([&pin.producer]);
    users.try_fold((Time::ZERO, pin.producer), |last, &round| {
        Some(last.max((run.rounds[round].finished?, round)))
    })
}

pub(super) fn dead_pin(survey: &Survey) -> Option<Finding> {
    let (run, usual) = (survey.run, survey.run.memory?);
    let mut starts: Vec<Time> = run.rounds.iter().filter_map(|round| round.started).collect();
    starts.sort_unstable();
    // A pin that is released before another round starts was in nobody's way.
    let death = |pin: &PinRecord| {
        let (died, reader) = last_use(run, pin)?;
        let next_start =
            *starts.get(starts.partition_point(|&start| start < died)).unwrap_or(&Time::NEVER);
        pin.released.is_none_or(|released| released > next_start).then_some((died, reader))
    };
    let deaths: Vec<_> = run.pins.iter().map(death).collect();
    let mut afterlives = vec![Afterlife::default(); run.pins.len()];
    for holding in run.holdings.iter().filter(|holding| !holding.on_disk) {
        let Some((died, _)) = deaths[holding.pin as usize] else { continue };
        let afterlife = &mut afterlives[holding.pin as usize];
        let dead = holding.until - holding.from.max(died);
        afterlife.byte_seconds += holding.bytes.0 as f64 * dead.seconds();
        afterlife.until = afterlife.until.max(holding.until);
    }
    let (byte_seconds, pins) = worst_first(afterlives.iter().map(|it| it.byte_seconds).zip(0..))?;
    let budgets = run.workers.iter().map(|life| {
        life.memory.unwrap_or(usual).budget.0 as f64 * (life.left - life.ready).seconds()
    });
    let stake = share(byte_seconds, budgets.sum());

    let (worst, (died, reader)) = (afterlives[pins[0]], deaths[pins[0]]?);
    let dead_seconds = (worst.until - died).seconds();
    let size = Bytes(share(worst.byte_seconds, dead_seconds).round() as u64);
    let later = run.attempts.iter().filter(|attempt| attempt.start >= died);
    let spill: Bytes = later.map(|attempt| attempt.usage.spill).sum();
    let facts = Facts::DeadPin(DeadPin { size, held_for: dead_seconds, later_spill: spill });
    Some(Finding::new(facts, stake).about(Subject { pins, ..Subject::rounds([reader]) }))
}

pub(super) fn recomputed_pin(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let (seconds, pins) =
        worst_first(run.pins.iter().map(|pin| pin.rebuilding.seconds()).zip(0..))?;
    let worst = &run.pins[pins[0]];
    let stays = || run.holdings.iter().filter(|holding| holding.pin as usize == pins[0]);
    let ended = |ending| stays().filter(|it: &&Holding| it.ending == ending).count() as u64;
    let (evicted, lost) = (ended(Ending::Evicted), ended(Ending::Lost));
    let is_early = |released| last_use(run, worst).is_none_or(|(last, _)| released < last);
    let released = if worst.released.is_some_and(is_early) { ended(Ending::Released) } else { 0 };
    let misses = [
        (0, Miss::NeverKept),
        (released, Miss::ReleasedEarly),
        (lost, Miss::Lost),
        (worst.refused, Miss::NoRoom),
        (evicted, Miss::Evicted),
    ];
    let (_, miss) = misses.into_iter().rev().max_by_key(|&(parts, _)| parts)?;

    let stake = share(seconds, run.summary.ledger.busy().seconds());
    let facts = Facts::RecomputedPin(RecomputedPin { rebuilding: seconds, evicted, lost, miss });
    Some(Finding::new(facts, stake).about(Subject { pins, ..Subject::rounds([worst.producer]) }))
}
