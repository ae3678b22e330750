//! What a run used, in the units that clouds bill, and its price at the scenario's rates.

#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::{
    order,
    run::{Run, WorkerLife},
    scenario::{Billing, Scenario},
    units::Time,
};

const HOUR: f64 = 3600.0;
const GIBIBYTE: f64 = (1 << 30) as f64;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Bill {
    pub core_hours: f64,
    /// 0 where the workers' memory is not known.
    pub gib_hours: f64,
    pub machine_hours: f64,
    /// Null where the scenario gives no rate.
    pub total: Option<f64>,
    /// The part of the total that is for the coordinator.
    pub coordinator: f64,
    /// What the discount took off.
    pub saved: f64,
    currency: Option<String>,
}

/// A worker as the bill sees it.
struct Stay {
    from: Time,
    until: Time,
    machine: u32,
    threads: f64,
    bytes: f64,
    is_reclaimable: bool,
}

impl Bill {
    pub fn of(scenario: &Scenario, run: &Run) -> Self {
        let (cluster, unset) = (&scenario.cluster, Billing::default());
        let billing = cluster.billing.as_ref().unwrap_or(&unset);
        let rate = |rate: Option<f64>| rate.unwrap_or(0.0);
        let (stays, cores_a_thread) = (stays(scenario, run), cores_a_thread(scenario));
        let hours = |stay: &Stay| (stay.until - stay.from).seconds() / HOUR;
        // Less than 1 where a place is granted for each piece, and only busy time is paid for.
        let held: f64 = stays.iter().map(|stay| hours(stay) * stay.threads).sum();
        let paid = if held > 0.0 { run.summary.paid.seconds() / HOUR / held } else { 0.0 };

        let coordinators: f64 = jobs(run).iter().map(|(_, run)| run.summary.end.seconds()).sum();
        let coordinator = rate(billing.coordinator_hour) * coordinators / HOUR;
        let mut bill = Self { coordinator, currency: billing.currency.clone(), ..Self::default() };
        let mut total = coordinator;
        for (is_reclaimable, discount) in [(false, 0.0), (true, rate(billing.discount))] {
            let alike: Vec<_> =
                stays.iter().filter(|stay| stay.is_reclaimable == is_reclaimable).collect();
            let sum = |size: fn(&Stay) -> f64| {
                paid * alike.iter().fold(0.0, |sum, stay| sum + hours(stay) * size(stay))
            };
            let (threads, gibs) = (sum(|it| it.threads), sum(|it| it.bytes / GIBIBYTE));
            let machines = paid * machine_hours(&alike, billing, cores_a_thread);
            let price = rate(cluster.price) * threads / f64::from(cluster.threads.max(1))
                + rate(billing.core_hour) * threads * cores_a_thread
                + rate(billing.gib_hour) * gibs
                + rate(billing.machine_hour) * machines;
            bill.core_hours += threads * cores_a_thread;
            bill.gib_hours += gibs;
            bill.machine_hours += machines;
            bill.saved += price * discount;
            total += price * (1.0 - discount);
        }
        Self { total: cluster.has_rates().then_some(total), ..bill }
    }

    /// The total, without the work of finding it where there is none.
    pub fn price(scenario: &Scenario, run: &Run) -> Option<f64> {
        scenario.cluster.has_rates().then(|| Self::of(scenario, run).total)?
    }
}

/// The cores and the bytes that a worker of this pool takes from its scheduler: those of its
/// middle job, if jobs differ.
pub(crate) fn worker_size(pool: &Scenario) -> (f64, Option<f64>) {
    let alone: Vec<_> = (0..pool.jobs.len()).filter_map(|place| pool.alone(place).ok()).collect();
    let middle = |size: fn(&Scenario) -> Option<f64>| {
        let mut sizes: Vec<_> = alone.iter().filter_map(size).collect();
        order::sort_by_key(&mut sizes, |&size| order::rising(size));
        sizes.get(sizes.len() / 2).copied()
    };
    let bytes = middle(|job| {
        job.cluster
            .memory
            .as_ref()
            .map(|it| (it.ceiling() + it.off_heap.unwrap_or_default()).0 as f64)
    });
    (middle(|job| Some(cores_a_thread(job))).unwrap_or(1.0) * pool.cluster.mean_threads(), bytes)
}

/// More than 1 for a log whose tasks each took several cores.
fn cores_a_thread(scenario: &Scenario) -> f64 {
    let sizes = scenario.setup().zip(scenario.provenance());
    sizes.map_or(1.0, |(setup, log)| {
        (f64::from(setup.cores) / f64::from(log.evidence.threads.max(1))).max(1.0)
    })
}

/// Each job's arrival and its run.
fn jobs(run: &Run) -> Vec<(Time, &Run)> {
    match &run.pool {
        Some(pool) => pool.jobs.iter().map(|job| (job.arrived, &job.run)).collect(),
        None => vec![(Time::ZERO, run)],
    }
}

fn stays(scenario: &Scenario, run: &Run) -> Vec<Stay> {
    let off_heap = scenario.cluster.memory.as_ref().and_then(|it| it.off_heap).unwrap_or_default();
    let mut stays = Vec::new();
    for (arrived, run) in jobs(run) {
        stays.extend(run.workers.iter().map(|life: &WorkerLife| Stay {
            from: arrived + life.granted,
            until: arrived + life.left,
            machine: life.machine,
            threads: life.threads.into(),
            bytes: life.memory.or(run.memory).map_or(0.0, |it| (it.ceiling + off_heap).0 as f64),
            is_reclaimable: life.is_reclaimable,
        }));
    }
    stays
}

fn machine_hours(stays: &[&Stay], billing: &Billing, cores_a_thread: f64) -> f64 {
    /// Sums of thirds and the like are not exact.
    const SLACK: f64 = 1e-6;
    let is_packed = billing.machine_cores.is_some() || billing.machine_memory.is_some();
    let mut steps = Vec::new();
    for stay in stays {
        let by_cores =
            billing.machine_cores.map(|it| f64::from(it) / (stay.threads * cores_a_thread));
        let by_memory = billing.machine_memory.map(|it| it.0 as f64 / stay.bytes);
        let fit = by_cores.into_iter().chain(by_memory).fold(f64::INFINITY, f64::min);
        let (machine, share) = match is_packed {
            false => (stay.machine, 1.0),
            true if fit.is_infinite() => (0, 1.0),
            true if fit >= 1.0 => (0, 1.0 / fit.floor()),
            true => (0, (1.0 / fit).ceil()),
        };
        steps.extend([(machine, stay.from, share), (machine, stay.until, -share)]);
    }
    order::sort_by_key(&mut steps, |step| step.1.0);
    order::sort_by_key(&mut steps, |step| step.0.into());
    let (mut filled, mut hours) = (0.0, 0.0);
    for pair in steps.windows(2) {
        filled += pair[0].2;
        if pair[0].0 == pair[1].0 {
            let machines = (filled - SLACK).ceil().clamp(0.0, if is_packed { 1e9 } else { 1.0 });
            hours += machines * (pair[1].1 - pair[0].1).seconds() / HOUR;
        }
    }
    hours
}
