//! Pins held after their last reader, and pins computed again.

use super::{
    Evidence, Finding, FindingId, Subject, notes, share,
    survey::{Survey, worst_first},
};
use crate::{
    error::quoted,
    run::{Ending, Holding, PinRecord, Run},
    units::{Bytes, Time},
    wording::{self, plural},
};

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

fn subject(run: &Run, pins: &[usize], round: usize) -> Subject {
    let pins: Vec<_> = pins.iter().map(|&pin| run.pins[pin].name.clone()).collect();
    let round = Some(run.rounds[round].name.clone());
    Subject { pin: pins.first().cloned(), pins, round, ..Subject::default() }
}

/// "Pin 'a' stays" or "Pin 'a' and 2 other pins stay".
fn headline(run: &Run, pins: &[usize], one_does: &str, many_do: &str) -> String {
    let first = quoted(&run.pins[pins[0]].name);
    match pins.len() as u64 - 1 {
        0 => format!("Pin {first} {one_does}"),
        others => format!("Pin {first} and {} {many_do}", plural(others, "other pin")),
    }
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
    let title = headline(run, &pins, "outlives its last reader", "outlive their last readers");
    let explanation = format!(
        "{} held {} for {} after {}, the last round to use it. Dead pins took {} of the workers' \
         budget over the run.",
        quoted(&run.pins[pins[0]].name),
        wording::bytes(size.0 as f64),
        wording::duration(dead_seconds),
        survey.quoted(reader),
        wording::percent(stake),
    );
    Some(Finding {
        subject: subject(run, &pins, reader),
        evidence: vec![
            Evidence::count("dead_pins", "Pins held after their last reader", pins.len() as u64),
            Evidence::bytes("dead_bytes", "Held by the largest, on average", size),
            Evidence::seconds("dead_time", "Held for", dead_seconds),
            Evidence::share("budget_share", "Share of the budget, all dead pins", stake),
            Evidence::bytes("later_spill", "Spill from then on", spill),
        ],
        rules_out: notes([
            "harm from releasing it, since nothing read it again and no release loses data",
        ]),
        leaves_open: notes(["whether a step that this run did not reach would read it"]),
        ..Finding::new(FindingId::DeadPin, stake, title, explanation)
    })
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
    let reasons = [
        (0, "It was never kept."),
        (released, "It was released before its last reader."),
        (lost, "Its parts went with the workers that held them."),
        (worst.refused, "Its parts found no room in the held share."),
        (evicted, "Its parts were pushed out of memory."),
    ];
    let (_, reason) = reasons.into_iter().rev().max_by_key(|&(parts, _)| parts)?;

    let stake = share(seconds, run.summary.ledger.busy().seconds());
    let title = headline(run, &pins, "is computed again", "are computed again");
    let explanation = format!(
        "Readers rebuilt {} of {}. {reason} Rebuilding pins was {} of all work.",
        plural(worst.rebuilds, "part"),
        quoted(&worst.name),
        wording::percent(stake),
    );
    Some(Finding {
        subject: subject(run, &pins, worst.producer),
        evidence: vec![
            Evidence::work("rebuilding", "Rebuilding, all pins", seconds, run),
            Evidence::count("rebuilds", "Parts rebuilt", worst.rebuilds),
            Evidence::count("parts", "Parts in the pin", worst.parts.into()),
            Evidence::count("evicted", "Parts pushed out", evicted),
            Evidence::count("refused", "Parts that found no room", worst.refused),
            Evidence::count("lost", "Parts lost with a worker", lost),
            Evidence::bytes("size", "Size of the pin", worst.size),
        ],
        rules_out: notes(["a slower cluster, since the extra time is work that was done before"]),
        leaves_open: notes(["whether its readers need all that it holds"]),
        ..Finding::new(FindingId::RecomputedPin, stake, title, explanation)
    })
}
