//! Several jobs on one pool, and the shares that their groups are guaranteed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Autoscale, Change, Cluster, Engine, Job, Name, Policy, Recorded, Scenario, WorkerKind, limits,
    reader::Reader,
    validate::{at_least_one, each, new_name, stated_pieces},
};
use crate::{
    error::{Error, quoted, require, suggestion},
    units::Time,
};

/// The fields of `cluster` that describe the pool, and so are the same for every job on it.
pub(crate) const POOLS_OWN: [&str; 10] = [
    "workers",
    "threads",
    "kinds",
    "workers_per_machine",
    "pool",
    "provider",
    "price",
    "billing",
    "protected",
    "contention",
];

section! {
    /// One of several jobs on a pool.
    #[derive(Default)]
    pub(crate) struct PooledJob {
        pub name: Name,
        /// One of `share.groups`. Default: none, so that it only borrows.
        pub group: Option<Name>,
        /// When it arrives. Times within `job` count from here.
        #[serde(default)]
        pub at: Time,
        /// How many it wants until it ends, or under autoscaling the most. Default: the pool.
        pub workers: Option<u32>,
        /// When it must have finished, counted from its arrival. For a continuous job, the longest
        /// that it may be behind.
        pub deadline: Option<Time>,
        /// Fields of `cluster` that differ for this job, such as `autoscale` or `memory`. Those
        /// that describe the pool or its prices may not.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub cluster: Map<String, Value>,
        /// As for a job alone.
        pub job: Job,
        /// Workers that it comes to want, and those that it loses whatever the policy.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub changes: Vec<Change>,
        /// The run that it was imported from.
        pub recorded: Option<Recorded>,
    }

    /// Who is guaranteed what, and how it is got back from those that borrowed it.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Share {
        /// Default: immediate.
        pub policy: Option<Policy>,
        /// How long `warn` waits. Default: 30 s.
        pub grace: Option<Time>,
        /// How long a group is under its share, with a job wanting more, before a reclaim.
        pub patience: Time,
        pub groups: Vec<Group>,
    }

    #[derive(Default)]
    pub(crate) struct Group {
        pub name: Name,
        /// Its guaranteed share.
        pub workers: u32,
        /// Whether others may use its share while it does not. Default: true.
        pub lends: Option<bool>,
        /// The most workers that it may hold, loans included. Default: the pool.
        pub max: Option<u32>,
        /// Whether what it has borrowed may be reclaimed. Default: true.
        pub yields: Option<bool>,
        /// Its path in the scheduler, such as `root.etl.nightly`. Advice names it so.
        pub queue: Option<Name>,
    }
}

impl Share {
    pub fn policy(&self) -> Policy {
        self.policy.unwrap_or_default()
    }

    pub fn grace(&self) -> Time {
        self.grace.unwrap_or(Change::default().grace())
    }
}

impl Group {
    pub fn lends(&self) -> bool {
        self.lends.unwrap_or(true)
    }
}

impl Job {
    /// What stands in the place of `job` in a scenario that has `jobs`.
    pub fn is_absent(&self) -> bool {
        *self == Self::default()
    }
}

impl Scenario {
    pub fn is_pool(&self) -> bool {
        !self.jobs.is_empty()
    }

    /// Its one job, or each of its pool's.
    pub fn all_jobs(&mut self) -> impl Iterator<Item = &mut Job> {
        let sole = self.jobs.is_empty().then_some(&mut self.job);
        sole.into_iter().chain(self.jobs.iter_mut().map(|pooled| &mut pooled.job))
    }

    pub fn groups(&self) -> &[Group] {
        self.share.as_ref().map_or(&[], |share| &share.groups)
    }

    /// Whether any group is guaranteed a worker, and so could have one reclaimed for it.
    pub fn has_shares(&self) -> bool {
        self.groups().iter().any(|group| group.workers > 0)
    }

    /// By job: the place of its group.
    pub fn groups_of_jobs(&self) -> Vec<Option<usize>> {
        let mut places = BTreeMap::new();
        places.extend(self.groups().iter().map(|group| group.name.as_str()).zip(0..));
        self.jobs.iter().map(|job| places.get(job.group.as_deref()?).copied()).collect()
    }

    /// A pool's job as a scenario of its own, on the workers that it wants.
    pub fn alone(&self, place: usize) -> Result<Self, Error> {
        let written = &self.jobs[place];
        let mut cluster = match written.job.engine {
            Engine::Continuous => for_a_continuous_job(&self.cluster),
            _ => self.cluster.clone(),
        };
        if !written.cluster.is_empty() {
            let mut json = serde_json::to_value(&cluster).expect("a cluster has only text keys");
            written.cluster.iter().for_each(|(field, value)| json[field] = value.clone());
            cluster = Cluster::deserialize(Reader(&json))
                .map_err(|error| error.within(&format!("jobs[{place}].cluster")))?;
        }
        cluster.workers = written.workers.unwrap_or(self.cluster.workers.max(1));
        Ok(Self {
            version: self.version,
            schema: None,
            name: Some(written.name.as_str().into()),
            words: self.words,
            seed: self.seed,
            cluster,
            job: written.job.clone(),
            jobs: Vec::new(),
            share: None,
            changes: written.changes.clone(),
            recorded: written.recorded.clone(),
            imported: None,
        })
    }

    /// A refusal of [`Self::alone`], with its path as this scenario has it.
    pub fn blame_job(&self, place: usize, error: Error) -> Error {
        let mut steps = error.path().split(['.', '[']);
        match (steps.next(), steps.next()) {
            (Some("cluster"), Some("workers")) => {
                Error::at(format!("jobs[{place}].workers"), error.message())
            }
            (Some("cluster"), Some(field)) if !self.jobs[place].cluster.contains_key(field) => {
                error
            }
            _ => error.within(&format!("jobs[{place}]")),
        }
    }
}

/// Leaves out what is only simulated for the finite jobs beside it.
fn for_a_continuous_job(pool: &Cluster) -> Cluster {
    let kind = |kind: &WorkerKind| WorkerKind { memory: None, ..kind.clone() };
    Cluster {
        threads: pool.threads,
        kinds: pool.kinds.iter().map(kind).collect(),
        workers_per_machine: pool.workers_per_machine,
        startup: pool.startup,
        ready_at: pool.ready_at.clone(),
        detection: pool.detection,
        autoscale: pool.autoscale.as_ref().map(|it| Autoscale { keep_holders: false, ..*it }),
        pool: pool.pool.clone(),
        provider: pool.provider.clone(),
        price: pool.price,
        billing: pool.billing.clone(),
        ..Cluster::default()
    }
}

/// `most_workers` is the pool with all its grants.
pub(super) fn validate(scenario: &Scenario, most_workers: u64) -> Result<(), Error> {
    let advice = "is for one job alone; give its group \"lends\": false";
    require(!scenario.cluster.protected, "cluster.protected", advice)?;
    each(&scenario.changes, "changes", |change| {
        let advice = "in a pool, workers are reclaimed for the groups in share; a change can \
                      only add workers, or have the provider take machines";
        require(!change.is_share_reclaim() && !change.is_loss(), "reclaim", advice)
    })?;
    let never_lent = groups(scenario.groups(), scenario.cluster.workers)?;
    limits::JOBS.check(scenario.jobs.len() as u64, "jobs")?;
    let (mut names, mut places) = (BTreeSet::new(), scenario.groups_of_jobs().into_iter());
    each(&scenario.jobs, "jobs", |job| {
        new_name(&job.name, &mut names)?;
        at_least_one(job.workers, "workers")?;
        each(&job.changes, "changes", |change| {
            let advice = "must be failure, node or decommission; the pool's policy and provider take the rest";
            require(change.reclaim.is_none() || change.is_loss(), "by", advice)
        })?;
        require(job.deadline != Some(Time::ZERO), "deadline", "must be more than 0")?;
        if let Some(field) = POOLS_OWN.iter().find(|&&field| job.cluster.contains_key(field)) {
            let advice = "describes the pool, so it belongs in the scenario's own cluster";
            return Err(Error::at(format!("cluster.{field}"), advice));
        }
        let group = places.next().flatten().map(|place| &scenario.groups()[place]);
        if let (Some(name), None) = (&job.group, group) {
            let known = scenario.groups().iter().map(|group| group.name.as_str());
            let advice = suggestion(name, known).unwrap_or("; add it to share.groups".into());
            return Err(Error::at("group", format!("there is no group {}{advice}", quoted(name))));
        }
        let advice = "can never be served: it has no share, and the whole pool belongs to groups \
                      that never lend";
        require(
            group.is_some_and(|it| it.workers > 0) || never_lent < most_workers,
            "group",
            advice,
        )
    })?;
    jobs_alone_and_together(scenario)
}

/// Returns how many workers are never lent.
fn groups(groups: &[Group], pool: u32) -> Result<u64, Error> {
    limits::GROUPS.check(groups.len() as u64, "share.groups")?;
    let (mut names, mut promised, mut never_lent) = (BTreeSet::new(), 0, 0);
    each(groups, "share.groups", |group| {
        new_name(&group.name, &mut names)?;
        at_least_one(group.max, "max")?;
        require(
            group.max.is_none_or(|max| max >= group.workers),
            "max",
            "must be at least the group's share",
        )?;
        limits::NAME.check(group.queue.as_deref().map_or(0, str::len) as u64, "queue")?;
        promised += u64::from(group.workers);
        never_lent += if group.lends() { 0 } else { u64::from(group.workers) };
        let advice = format!(
            "brings the shares to {promised}, but the pool has {pool}; lower a share or raise \
             cluster.workers"
        );
        require(promised <= pool.into(), "workers", &advice)
    })?;
    Ok(never_lent)
}

/// The limits on one job's size hold for all the jobs together.
fn jobs_alone_and_together(scenario: &Scenario) -> Result<(), Error> {
    let [mut rounds, mut pins, mut pieces, mut recovery_points] = [0; 4];
    for place in 0..scenario.jobs.len() {
        let alone = scenario.alone(place)?;
        alone.validate().map_err(|error| scenario.blame_job(place, error))?;
        if let Some((until, interval)) = alone.job.until.zip(alone.job.recovery_interval) {
            recovery_points += until.0 / interval.0;
        } else if alone.job.engine != Engine::Continuous {
            let graph = alone.job.graph()?;
            (rounds, pins) = (rounds + graph.rounds.len() as u64, pins + graph.pins.len() as u64);
            let stated = graph.rounds.iter().filter_map(|round| stated_pieces(round.written));
            pieces += stated.sum::<usize>() as u64;
        }
        limits::ROUNDS.check(rounds, "jobs")?;
        limits::PINS.check(pins, "jobs")?;
        limits::PIECES.check(pieces, "jobs")?;
        limits::RECOVERY_POINTS.check(recovery_points, "jobs")?;
    }
    Ok(())
}
