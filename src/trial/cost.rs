//! What a run costs, where runs on workers of different sizes are compared.

use super::Measure;
use crate::{
    scenario::{Billing, Scenario},
    units::Bytes,
};

/// Clouds that price them apart ask about as much for this much memory as for one core.
const MEMORY_WORTH_A_CORE: Bytes = Bytes::mebibytes(8 << 10);

/// A worker's size, in cores' worth.
pub(crate) fn size(cores: f64, memory: Bytes) -> f64 {
    cores + memory.0 as f64 / MEMORY_WORTH_A_CORE.0 as f64
}

fn size_of_a_worker(scenario: &Scenario) -> f64 {
    let memory = scenario.cluster.memory.as_ref();
    let memory = memory.map(|it| it.ceiling() + it.off_heap.unwrap_or_default());
    size(scenario.cluster.threads.into(), memory.unwrap_or_default())
}

/// Whether its rates charge more for a larger worker. A price for any worker, or for a machine of
/// no stated size, would make a larger one look free.
pub(crate) fn is_billed_by_size(scenario: &Scenario) -> bool {
    let follows_size = |it: &Billing| {
        it.machine_hour.is_none() || it.machine_cores.is_some() || it.machine_memory.is_some()
    };
    let cluster = &scenario.cluster;
    cluster.has_rates() && cluster.price.is_none() && cluster.billing.iter().all(follows_size)
}

/// The cost of a run of `changed`. It is money if `now` has rates, and otherwise hours of one of
/// its workers.
pub(crate) fn cost(now: &Scenario, changed: &Scenario, run: &Measure) -> f64 {
    let paid = run.price.unwrap_or(run.worker_seconds / 3600.0);
    if is_billed_by_size(now) {
        paid
    } else {
        paid * size_of_a_worker(changed) / size_of_a_worker(now)
    }
}
