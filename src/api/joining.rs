//! Putting one more job on a pool, or making a pool of two jobs that each ran alone.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::{
    error::{Error, require},
    scenario::{Cluster, Document, Group, Job, Name, POOLS_OWN, PooledJob, Scenario, WorkerKind},
    sim,
};

/// What describes a job's own machines or their coming, and means nothing on a pool's.
const LEFT_BEHIND: [&str; 3] = ["startup", "ready_at", "faults"];

/// `host` with the guest's job beside its own. Each job that joins gets a group of its own.
pub(crate) fn joined(host: &Scenario, guest: &Scenario) -> Result<Scenario, Error> {
    require(!guest.is_pool(), "jobs", "a pool cannot join another; add its jobs one at a time")?;
    let mut pool = if host.is_pool() { host.clone() } else { pool_for(host)? };
    // A job's times were fitted to its cluster's limits, which must therefore come with it.
    pool.cluster.contention = pool.cluster.contention.or(guest.cluster.contention.clone());
    let newcomer = pooled(guest, &pool)?;
    let (size, wanted) = (pool.cluster.workers, newcomer.workers.unwrap_or(0));
    let groups = &mut pool.share.get_or_insert_default().groups;
    if !host.is_pool() {
        pool.cluster.workers = size.max(wanted).max(2);
        groups[0].workers = size.min(pool.cluster.workers.div_ceil(2));
    }
    let unpromised = pool.cluster.workers - groups.iter().map(|group| group.workers).sum::<u32>();
    groups.push(Group {
        name: newcomer.name.clone(),
        workers: unpromised.min(wanted),
        ..Group::default()
    });
    pool.jobs.push(newcomer);
    pool.validate().map(|()| pool)
}

/// A pool of the job's own workers, with that job alone on it.
fn pool_for(host: &Scenario) -> Result<Scenario, Error> {
    let own = host.cluster.clone();
    let cluster = Cluster {
        threads: own.threads,
        kinds: own.kinds.into_iter().map(|kind| WorkerKind { memory: None, ..kind }).collect(),
        workers_per_machine: own.workers_per_machine,
        startup: own.startup,
        pool: own.pool,
        provider: own.provider,
        price: own.price,
        billing: own.billing,
        contention: own.contention,
        ..Cluster::default()
    };
    let (job, changes) = (Job::default(), Vec::new());
    let mut pool = Scenario { name: None, cluster, job, changes, recorded: None, ..host.clone() };
    let first = pooled(host, &pool)?;
    pool.cluster.workers = first.workers.unwrap_or(1);
    pool.share
        .get_or_insert_default()
        .groups
        .push(Group { name: first.name.clone(), ..Group::default() });
    pool.jobs.push(first);
    Ok(pool)
}

/// The job on as many threads as it had, with as much memory for each.
pub(super) fn pooled(alone: &Scenario, pool: &Scenario) -> Result<PooledJob, Error> {
    let workers = match alone.cluster.autoscale {
        Some(_) => {
            alone.cluster.workers + alone.changes.iter().filter_map(|it| it.add).sum::<u32>()
        }
        None => sim::summarize(alone)?.peak_workers,
    };
    let growth = pool.cluster.mean_threads() / alone.cluster.mean_threads();
    let resized = |workers: u32| (f64::from(workers) / growth).ceil() as u32;
    let mut cluster = alone.cluster.clone();
    if let Some(autoscale) = &mut cluster.autoscale {
        (autoscale.min, autoscale.initial) = (resized(autoscale.min), resized(autoscale.initial));
    }
    if let Some(memory) = &mut cluster.memory {
        let growth = f64::from(pool.cluster.threads) / f64::from(alone.cluster.threads);
        memory.size = memory.reserved + (memory.size - memory.reserved).scaled(growth);
        memory.off_heap = memory.off_heap.map(|pool| pool.scaled(growth));
        memory.margin = memory.margin.map(|margin| margin.scaled(growth));
    }
    let name = Name::from(new_name(alone.name.as_deref(), pool));
    Ok(PooledJob {
        group: Some(name.clone()),
        name,
        workers: Some(resized(workers).max(1)),
        cluster: own_fields(&Scenario { cluster, job: Job::default(), ..alone.clone() }),
        job: alone.job.clone(),
        recorded: alone.recorded.clone(),
        ..PooledJob::default()
    })
}

fn own_fields(alone: &Scenario) -> Map<String, Value> {
    let written = Document::of(alone).get("cluster").and_then(Value::as_object).cloned();
    let mut fields = written.unwrap_or_default();
    fields.retain(|field, _| !POOLS_OWN.iter().chain(&LEFT_BEHIND).any(|other| other == field));
    fields
}

/// A title that is short enough to be a name, unless a job or a group has it.
fn new_name(title: Option<&str>, pool: &Scenario) -> String {
    const LONGEST: usize = 32;
    let mut taken = BTreeSet::new();
    taken.extend(
        pool.jobs.iter().map(|job| &job.name).chain(pool.groups().iter().map(|it| &it.name)),
    );
    let title = title.map(str::trim).filter(|it| (1..=LONGEST).contains(&it.chars().count()));
    let numbered = (pool.jobs.len() + 1..).map(|number| format!("job {number}"));
    title
        .map(String::from)
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&Name::from(name)))
        .unwrap_or_default()
}
