//! How much of its room a cache can really use, and what a miss then costs the job.
//!
//! Blocks need room to be unrolled, so eviction begins below a full cache. A miss also costs more
//! than its rebuilding, in collection, waits for locality and the tasks that it holds up. No figure
//! in a log gives either, so both are found by simulating: the room that loses as many bytes as the
//! log lost, and the price at which the stages that read the cache take as long as they did.

use crate::{
    logs::{
        measurements::{Input, Measurements},
        notes::{Assumed, those},
    },
    run::Run,
    scenario::Scenario,
    sim,
    trial::tuned::cache_edge,
};

pub(super) fn fit(run: &Measurements, scenario: &mut Scenario) -> Vec<Assumed> {
    let Some(share) = usable_share(run, scenario) else { return Vec::new() };
    *scenario = with_share(scenario, share);
    let price = price(run, scenario).unwrap_or(1.0);
    *scenario = with_price(scenario, price);
    those([(share < 1.0, Assumed::CacheRoom(share)), (price != 1.0, Assumed::MissPrice(price))])
}

/// None if no cache comes near to mattering.
fn usable_share(run: &Measurements, scenario: &Scenario) -> Option<f64> {
    cache_edge::is_on().then_some(())?;
    let budget = scenario.cluster.memory.as_ref()?.budget().0 as f64;
    let in_heap = run.datasets.iter().filter(|it| it.level.memory && !it.level.off_heap);
    let largest = *in_heap.flat_map(|dataset| &dataset.sizes).max()? as f64;
    let unrolling = if run.rules.memory.is_legacy { cache_edge::UNROLLING } else { 0.0 };
    let expected = 1.0 - unrolling * largest * f64::from(scenario.cluster.threads) / budget;
    // The least that leaves no more than that free comes first, and then those beside it.
    let first = cache_edge::SHARES.iter().rposition(|&share| share >= expected - 1e-9).unwrap_or(0);
    let mut shares: Vec<_> = cache_edge::SHARES.into_iter().enumerate().collect();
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
        if mismatch <= cache_edge::NEAR_ENOUGH * missed {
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
    let (mut range, mut price, mut best) = (cache_edge::PRICES, 1.0, (f64::INFINITY, 1.0));
    for _ in 0..=cache_edge::PRICING_ROUNDS {
        let simulated = sim::simulate(&with_price(scenario, price)).ok()?;
        simulated.pins.iter().any(|pin| pin.rebuilds > 0).then_some(())?;
        let error = time(&simulated)? / recorded - 1.0;
        if error.abs() < best.0 {
            best = (error.abs(), price);
        }
        if error.abs() <= cache_edge::NEAR_ENOUGH {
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
