//! The changes that a Spark job's code needs, each with its place.

use super::SPARK;
use crate::{
    dialect::{Change, Terms},
    error::quoted,
    improve::levers::{
        code::{Cure, Rewrite},
        pieces::Recut,
        pins::Pins,
    },
    scenario::{Round, Scenario},
    wording::plural,
};

fn place(round: &Round) -> String {
    match &round.description {
        Some(site) => format!("{} ({site})", round.name),
        None => round.name.to_string(),
    }
}

/// By its place in the run, where loops are expanded.
fn place_of(scenario: &Scenario, round: usize) -> String {
    scenario
        .job
        .graph()
        .ok()
        .and_then(|graph| Some(place(graph.rounds.get(round)?.written)))
        .unwrap_or_default()
}

pub(super) fn rewrite(terms: &mut Terms, change: Change, rewrite: &Rewrite) {
    let at = rewrite.round.map_or("that stage".into(), |round| place_of(change.before, round));
    terms.step(match rewrite.cure {
        Cure::SpreadKey => format!(
            "Spread the hot key before {at}: salt it, or reduce in place of grouping. For a join, \
             spark.sql.adaptive.skewJoin.enabled=true does it."
        ),
        Cure::FindCostlyRecords => format!("Look for costly records in that task of {at}."),
        Cure::KeepInput => format!("Call persist() on what {at} reads, or on what is made of it, before it is used again."),
        Cure::ShortenCoordinator => format!("Shorten what the driver does before {at}."),
        Cure::LargerHeap | Cure::LargerContainer => "Give each executor more memory.".into(),
        Cure::LargerCoordinator => "Collect or broadcast less, or raise spark.driver.memory and spark.driver.maxResultSize.".into(),
        Cure::LongerTimeout => "Unless it hung, raise spark.network.timeout.".into(),
    });
}

pub(super) fn recut(terms: &mut Terms, change: Change, recut: &Recut) {
    let (round, count) = recut.counts[0];
    let (count, at) = (plural(count.into(), "partition"), place_of(change.before, round));
    terms.step_for_each(
        format!("Ask for {count} in the code that leads to {at}."),
        recut.counts.len(),
        SPARK.round,
    );
}

pub(super) fn caches(terms: &mut Terms, change: Change, pins: &Pins) {
    let (changed, job) = (pins.changed(change.before), &change.before.job);
    let (pin, rounds) = (&job.pins[changed[0]], job.all_rounds());
    let producer = rounds.iter().find(|round| round.name == pin.producer);
    let last_reader = rounds.iter().rfind(|round| round.uses.contains(&pin.name)).or(producer);
    let [made, read] =
        [producer, last_reader].map(|round| round.map(|it| place(it)).unwrap_or_default());
    let name = quoted(&pin.name);
    let step = match pins {
        Pins::Release => format!("Call unpersist() on {name} after {read}."),
        Pins::Narrow(_) => format!("Keep only half the bytes of {name}, before {made}."),
        Pins::Drop(_) => format!("Do not persist {name} before {made}."),
        Pins::Keep(_) => format!("Persist {name} before {made}."),
        Pins::Overflow(_) => format!("Persist {name} with MEMORY_AND_DISK before {made}."),
    };
    terms.step_for_each(step, changed.len(), SPARK.pin);
}
