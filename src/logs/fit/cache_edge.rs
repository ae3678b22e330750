//! How much of its room a cache can really use, and what a miss then costs the job.
//!
//! Blocks need room to be unrolled, so eviction begins below a full cache. A miss also costs more
//! than its rebuilding, in collection, waits for locality and the tasks that it holds up. No figure
//! in a log gives either, so both are found by simulating: the room that loses as many bytes as the
//! log lost, and the price at which the stages that read the cache take as long as they did.

use crate::{
    logs::measurements::{Input, Measurements},
    run::Run,
    scenario::{Assumption, Scenario},
    sim,
    wording::{number, percent},
};

/// To unroll a block, the store of Spark before 1.6 clears up to half as much again as it takes.
/// Later ones are taken to need no such room, unless their logs show that they did.
const UNROLLING: f64 = 0.5;
const SHARES: [f64; 9] = [1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6];
/// A price further out than this would be covering for something other than the cache.
const PRICES: (f64, f64) = (0.5, 2.0);
const PRICING_ROUNDS: usize = 6;
/// Stages this near to their recorded time need no other price.
const NEAR_ENOUGH: f64 = 0.02;

pub(super) fn fit(run: &Measurements, scenario: &mut Scenario) -> Vec<Assumption> {
    let Some(share) = usable_share(run, scenario) else { return Vec::new() };
    *scenario = with_share(scenario, share);
    let price = price(run, scenario).unwrap_or(1.0);
    *scenario = with_price(scenario, price);
    let room = format!(
        "The cache is taken to use {} of its room, since blocks need some to be unrolled.",
        percent(share)
    );
    let cost = format!(
        "A miss is priced at {} times what rebuilding took, so that the stages that read the \
         cache take as long as they did. The simulation as recorded is no check of that.",
        number(price)
    );
    Assumption::those([(share < 1.0, room), (price != 1.0, cost)])
}

/// None if no cache comes near to mattering.
fn usable_share(run: &Measurements, scenario: &Scenario) -> Option<f64> {
    let budget = scenario.cluster.memory.as_ref()?.budget().0 as f64;
    let in_heap = run.datasets.iter().filter(|it| it.level.memory && !it.level.off_heap);
    let largest = *in_heap.flat_map(|dataset| &dataset.sizes).max()? as f64;
    let unrolling = if run.rules.memory.is_legacy { UNROLLING } else { 0.0 };
    let expected = 1.0 - unrolling * largest * f64::from(scenario.cluster.threads) / budget;
    // The least that leaves no more than that free comes first, and then those beside it.
    let first = SHARES.iter().rposition(|&share| share >= expected - 1e-9).unwrap_or(0);
    let mut shares: Vec<_> = SHARES.into_iter().enumerate().collect();
    shares.sort_by_key(|&(place, _)| place.abs_diff(first));
    let known = run.datasets.iter().filter(|dataset| dataset.has_size());
    let missed: f64 = known
        .map(|it| {
            it.misses.len() as f64 * it.sizes.iter().sum::<u64>() as f64 / it.sizes.len() as f64
        })
        .sum();
    if missed == 0.0 && first == 0 {
        return None;
    }
    let mut best = (f64::INFINITY, 1.0);
    for (_, share) in shares {
        let simulated = sim::simulate(&with_share(scenario, share)).ok()?;
        let of_pins = simulated
            .pins
            .iter()
            .map(|pin| pin.rebuilds as f64 * pin.size.0 as f64 / f64::from(pin.parts.max(1)));
        let mismatch = (of_pins.sum::<f64>() - missed).abs();
        if mismatch < best.0 {
            best = (mismatch, share);
        }
        if mismatch <= NEAR_ENOUGH * missed {
            break;
        }
    }
    Some(best.1)
}

/// None if the log missed nothing, or its simulation does not.
fn price(run: &Measurements, scenario: &Scenario) -> Option<f64> {
    run.datasets.iter().any(|dataset| !dataset.misses.is_empty()).then_some(())?;
    let readers = || run.stages.iter().enumerate().filter(|(_, it)| it.input == Input::Cache);
    let recorded: f64 = readers().map(|(_, it)| (it.finished - it.started) as f64 / 1000.0).sum();
    let time = |simulated: &Run| -> Option<f64> {
        let rounds = readers().map(|(index, _)| &simulated.rounds[index]);
        rounds.map(|round| Some((round.finished? - round.started?).seconds())).sum()
    };
    let (mut range, mut price, mut best) = (PRICES, 1.0, (f64::INFINITY, 1.0));
    for _ in 0..=PRICING_ROUNDS {
        let simulated = sim::simulate(&with_price(scenario, price)).ok()?;
        simulated.pins.iter().any(|pin| pin.rebuilds > 0).then_some(())?;
        let error = time(&simulated)? / recorded - 1.0;
        if error.abs() < best.0 {
            best = (error.abs(), price);
        }
        if error.abs() <= NEAR_ENOUGH {
            break;
        }
        range = if error > 0.0 { (range.0, price) } else { (price, range.1) };
        price = (range.0 * range.1).sqrt();
    }
    Some(best.1)
}

fn with_share(scenario: &Scenario, share: f64) -> Scenario {
    let mut scenario = scenario.clone();
    if let Some(memory) = &mut scenario.cluster.memory {
        memory.guaranteed_share = Some(memory.guaranteed_share().min(share));
        memory.held_share = Some(share);
    }
    scenario
}

fn with_price(scenario: &Scenario, price: f64) -> Scenario {
    let mut scenario = scenario.clone();
    for pin in &mut scenario.job.pins {
        pin.rebuild = pin.rebuild.take().map(|times| times.map(|time| time.scaled(price)));
    }
    scenario
}
