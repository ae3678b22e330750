//! The executors: which the job set out with, how it asked for more, and what was done to it.

use std::collections::BTreeMap;

use super::{Assumptions, median, millis, quantity, setting, steps::Extract, time};
use crate::{
    run::{Departure, Origin},
    scenario::{Autoscale, Change, Cluster, Policy},
    spark::recording::{Master, Millis, Recording, TaskEnd},
    units::{Bytes, Time},
    wording::{duration, plural},
};

/// In a log with no request times, executors that arrive within this of the first were asked for
/// with it.
const START_UP_WINDOW: Millis = 120_000;
/// More than one host is ever likely to be given.
const ONE_HOST: u32 = 1000;
/// Not in any log: about what a gigabit link carries.
const MIGRATION_RATE: Bytes = Bytes::mebibytes(100);

pub(super) struct Member {
    /// An index into `Recording::executors`.
    pub executor: usize,
    pub origin: Origin,
    pub added: Millis,
    pub left: Option<(Millis, Departure)>,
    /// In the part that is imported.
    first_launch: Option<Millis>,
    last_launch: Millis,
    last_success: Millis,
    lost_a_task: bool,
    task_time: Millis,
}

pub(super) struct Fleet {
    /// By worker number.
    pub members: Vec<Member>,
    pub threads: u32,
    pub startup: Millis,
    is_dynamic: bool,
    /// The scenario itself gets workers killed for memory, and replaces them.
    kills_are_simulated: bool,
}

impl Fleet {
    pub fn of(extract: &Extract, kills_are_simulated: bool) -> Self {
        let log = extract.log;
        let is_dynamic = log.settings.flag("spark.dynamicAllocation.enabled") == Some(true)
            && !matches!(log.settings.master, Master::Local { .. });
        let mut members = members(extract);
        let initial = count_initial(extract, &members, is_dynamic);
        // The simulator's first hand-out goes by number, so this order repeats Spark's.
        members[..initial].sort_by_key(|member| member.first_launch.unwrap_or(Millis::MAX));
        for member in &mut members[initial..] {
            member.origin = if is_dynamic { Origin::Autoscale } else { Origin::Grant };
        }
        for member in &mut members {
            member.left = departure(extract, member, is_dynamic);
        }
        let threads_of = |member: &Member| extract.lanes.threads[member.executor];
        let threads = commonest(members.iter().map(|it| (threads_of(it), it.task_time + 1)));
        let startup = startup(extract, &members, initial, is_dynamic);
        Self { members, threads, startup, is_dynamic, kills_are_simulated }
    }

    fn initial(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.origin == Origin::Initial)
    }

    pub fn peak(&self) -> u32 {
        let arrivals = self.members.iter().map(|member| (member.added, 1));
        let departures = self.members.iter().filter_map(|member| Some((member.left?.0, -1)));
        let mut steps: Vec<(Millis, i32)> = arrivals.chain(departures).collect();
        steps.sort_unstable();
        steps.iter().fold((0, 1), |(now, peak), (_, step)| (now + step, peak.max(now + step))).1
            as u32
    }

    pub fn describe(
        &self,
        extract: &Extract,
        assumptions: &mut Assumptions,
    ) -> (Cluster, Vec<Change>) {
        let log = extract.log;
        let initial = self.initial().count() as u32;
        let ready_at: Vec<_> =
            self.initial().map(|member| extract.since_start(member.added)).collect();
        let migrates = log.settings.flag("spark.storage.decommission.enabled") == Some(true);
        let mut cluster = Cluster {
            workers: initial,
            threads: self.threads,
            workers_per_machine: self.workers_per_machine(log, assumptions),
            startup: time(self.startup as f64),
            ready_at: ready_at.iter().any(|&at| at > Time::ZERO).then_some(ready_at),
            detection: detection(log),
            move_rate: migrates.then_some(MIGRATION_RATE),
            ..Cluster::default()
        };
        if self.is_dynamic {
            cluster.workers = self.peak().max(initial);
            cluster.autoscale = Some(autoscale(log, initial));
            assumptions.note(format!(
                "Dynamic allocation can get {}, the most that it had, each {} after it asks.",
                plural(cluster.workers.into(), "executor"),
                duration(cluster.startup.seconds()),
            ));
        }
        if self.members.iter().any(|member| extract.lanes.threads[member.executor] != self.threads)
        {
            let threads = plural(self.threads.into(), "task");
            assumptions
                .note(format!("Executors differed in size; here each runs {threads} at once."));
        }
        if migrates {
            assumptions.note("A decommissioned executor moves its blocks at 100 MiB/s.");
        }
        let changes = self.changes(extract, cluster.detection.map_or(0, millis));
        (cluster, changes)
    }

    fn workers_per_machine(&self, log: &Recording, assumptions: &mut Assumptions) -> u32 {
        let mut by_host = BTreeMap::<u32, u32>::new();
        for member in &self.members {
            *by_host.entry(log.executors[member.executor].host).or_default() += 1;
        }
        if by_host.len() == 1 && self.members.len() > 1 {
            assumptions.note("All executors shared one host, and so does any that is added.");
            return ONE_HOST;
        }
        self.peak().div_ceil(by_host.len() as u32).max(1)
    }

    fn changes(&self, extract: &Extract, detection: Millis) -> Vec<Change> {
        let grant = |at| Change { at: extract.since_start(at), add: Some(1), ..Change::default() };
        let was_killed = |member: &&Member| matches!(member.left, Some((_, Departure::Killed)));
        let kills = self.members.iter().filter(was_killed).count();
        let mut replacements = if self.kills_are_simulated { kills } else { 0 };
        let mut changes = Vec::new();
        for (number, member) in (0..).zip(&self.members) {
            if member.origin == Origin::Grant && replacements > 0 {
                replacements -= 1;
            } else if member.origin == Origin::Grant {
                changes.push(grant(member.added.saturating_sub(self.startup)));
            }
            let (at, grace) = match member.left {
                Some((_, Departure::Killed)) if self.kills_are_simulated => continue,
                // The notice is not logged, but no task went out after it.
                Some((removed, Departure::Reclaimed(Policy::Warn))) => {
                    let at = (member.last_launch + 1).max(member.added).min(removed);
                    (at, Some(time((removed - at) as f64)))
                }
                Some((removed, Departure::Killed | Departure::Reclaimed(_))) => (
                    removed.saturating_sub(detection).max(member.last_success).max(member.added),
                    None,
                ),
                _ => continue,
            };
            changes.push(Change {
                at: extract.since_start(at),
                reclaim: Some(1),
                policy: Some(if grace.is_some() { Policy::Warn } else { Policy::Immediate }),
                grace,
                // Under autoscaling the simulated workers' numbers are not the recorded ones.
                which: (!self.is_dynamic).then(|| vec![number]),
                ..Change::default()
            });
            changes.extend(self.is_dynamic.then(|| grant(at)));
        }
        merged(changes)
    }
}

/// Executors present at some time in the part imported, in order of arrival.
fn members(extract: &Extract) -> Vec<Member> {
    let log = extract.log;
    let new = |(executor, logged): (usize, &crate::spark::recording::Executor)| Member {
        executor,
        origin: Origin::Initial,
        added: logged.added.or(logged.block_manager_added).unwrap_or(Millis::MAX),
        left: None,
        first_launch: None,
        last_launch: 0,
        last_success: 0,
        lost_a_task: false,
        task_time: 0,
    };
    let mut members: Vec<_> = log.executors.iter().enumerate().map(new).collect();
    for &(task, _) in extract.steps.iter().flat_map(|step| &step.attempts) {
        let (task, order) = (&log.tasks[task], task as Millis);
        let member = &mut members[task.executor as usize];
        member.added = member.added.min(task.launched);
        member.first_launch = Some(member.first_launch.map_or(order, |first| first.min(order)));
        member.last_launch = member.last_launch.max(task.launched);
        member.lost_a_task |= task.end == TaskEnd::ExecutorLost;
        member.task_time = member.task_time.saturating_add(task.duration());
        if task.end == TaskEnd::Success {
            member.last_success = member.last_success.max(task.finished);
        }
    }
    let is_local = matches!(log.settings.master, Master::Local { .. });
    members.retain(|member| {
        let logged = &log.executors[member.executor];
        let stayed = logged.removed.as_ref().is_none_or(|removal| removal.time > extract.start);
        let is_worker = is_local || logged.id != "driver";
        member.first_launch.is_some() || (is_worker && stayed && member.added < extract.end)
    });
    members.sort_by_key(|member| member.added);
    members
}

/// How many of the first to arrive the job had, or had asked for, when it set out.
fn count_initial(extract: &Extract, members: &[Member], is_dynamic: bool) -> usize {
    let log = extract.log;
    let present = members.partition_point(|member| member.added <= extract.start);
    if is_dynamic {
        let is_first_job =
            log.jobs.iter().all(|job| job.submitted.is_none_or(|at| at >= extract.start));
        let keys = [
            "dynamicAllocation.initialExecutors",
            "dynamicAllocation.minExecutors",
            "executor.instances",
        ];
        let asked =
            keys.iter().filter_map(|key| setting::<usize>(log, &format!("spark.{key}"))).max();
        // Several that came before any stage could use them were asked for at the start too.
        let room = present.max(1) * extract.lanes.threads[members[0].executor] as usize;
        let backlog = extract.steps.iter().find(|step| step.pieces.len() > room);
        let early =
            members.partition_point(|it| backlog.is_some_and(|step| it.added <= step.submitted));
        let asked =
            asked.filter(|_| is_first_job).unwrap_or(0).max(if early > 1 { early } else { 0 });
        return present.max(asked).min(members.len());
    }
    let removals =
        members.iter().filter_map(|member| log.executors[member.executor].removed.as_ref());
    let first_removal = removals.map(|removal| removal.time).min().unwrap_or(Millis::MAX);
    let was_asked_for = |member: &&Member| match log.executors[member.executor].requested {
        Some(requested) => requested <= extract.start,
        None => member.added <= (members[0].added + START_UP_WINDOW).min(first_removal),
    };
    (present + members[present..].iter().take_while(was_asked_for).count()).max(1)
}

fn departure(extract: &Extract, member: &Member, is_dynamic: bool) -> Option<(Millis, Departure)> {
    let log = extract.log;
    let removal =
        log.executors[member.executor].removed.as_ref().filter(|it| it.time < extract.end)?;
    let reason = removal.reason.to_lowercase();
    let was_released = is_dynamic && !member.lost_a_task && !reason.contains("preempt");
    let was_warned = reason.contains("decommission")
        || (log.settings.flag("spark.decommission.enabled") == Some(true) && !member.lost_a_task);
    let departure = match () {
        () if removal.out_of_memory => Departure::Killed,
        () if was_released => Departure::Released,
        () if was_warned => Departure::Reclaimed(Policy::Warn),
        () => Departure::Reclaimed(Policy::Immediate),
    };
    Some((removal.time.max(member.added), departure))
}

/// From a request to the executor's arrival, by the best evidence that the log has.
fn startup(extract: &Extract, members: &[Member], initial: usize, is_dynamic: bool) -> Millis {
    let log = extract.log;
    let wait = |member: &Member, asked: Millis| member.added.saturating_sub(asked) as f64;
    let logged = |members: &[Member]| {
        median(
            members.iter().filter_map(|it| Some(wait(it, log.executors[it.executor].requested?))),
        )
    };
    // Requests double each interval, so the nth executor is asked for after log2(n) + 1 of them.
    let interval = millis(autoscale(log, 0).backlog);
    let capacity: usize =
        members[..initial].iter().map(|it| extract.lanes.threads[it.executor] as usize).sum();
    let backlog =
        extract.steps.iter().find(|step| step.pieces.len() > capacity).filter(|_| is_dynamic);
    let from_ramp = || {
        let (step, threads) = (backlog?, extract.lanes.threads[members[0].executor] as usize);
        let needed = (step.pieces.len() - capacity).div_ceil(threads);
        let ramp = (1_u32..).zip(&members[initial..]).take(needed);
        let ramp = ramp.take_while(|(_, member)| member.added <= step.finished);
        median(
            ramp.map(|(nth, it)| wait(it, step.submitted + interval * u64::from(nth.ilog2() + 1))),
        )
    };
    let from_start = || {
        let started = log.application.started?;
        let first = members.iter().map(|member| member.added).min()?;
        median(members[..initial].iter().map(|it| wait(it, started)))
            .filter(|_| first < started + START_UP_WINDOW)
    };
    let estimate =
        logged(&members[initial..]).or_else(from_ramp).or(logged(members)).or_else(from_start);
    estimate.unwrap_or(0.0) as Millis
}

fn autoscale(log: &Recording, initial: u32) -> Autoscale {
    let usual = Autoscale::default();
    let period = |key| quantity(log, key, "s").filter(|&period| period > Time::ZERO);
    Autoscale {
        min: setting(log, "spark.dynamicAllocation.minExecutors").unwrap_or(0),
        initial,
        backlog: period("spark.dynamicAllocation.schedulerBacklogTimeout").unwrap_or(usual.backlog),
        idle: period("spark.dynamicAllocation.executorIdleTimeout").unwrap_or(usual.idle),
        keep_holders: true,
    }
}

/// From 3.4, a standalone driver waits this long after a disconnection for the cause to arrive.
fn detection(log: &Recording) -> Option<Time> {
    let mut version = log.application.spark_version.as_deref()?.split('.').map(str::parse::<u32>);
    let waits = (version.next()?.ok()?, version.next()?.ok()?) >= (3, 4);
    let stated = quantity(log, "spark.standalone.executorRemoveDelayOnDisconnection", "ms");
    (waits && log.settings.master == Master::Standalone)
        .then(|| stated.unwrap_or(Time::from_whole_seconds(5)))
}

/// Makes one change of those of a kind that came within a second, as one order's executors do.
fn merged(mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by_key(|change| (change.add.is_some(), change.at));
    changes.dedup_by(|next, kept| {
        let is_same =
            next.policy == kept.policy && next.at - kept.at <= Time::from_whole_seconds(1);
        if is_same {
            kept.add = kept.add.map(|workers| workers + 1);
            kept.reclaim = kept.reclaim.map(|workers| workers + 1);
            kept.grace = kept.grace.max(next.grace);
            kept.which.iter_mut().for_each(|which| which.extend(next.which.iter().flatten()));
        }
        is_same
    });
    changes.sort_by_key(|change| change.at);
    changes
}

fn commonest(weighted: impl Iterator<Item = (u32, u64)>) -> u32 {
    let mut weights = BTreeMap::<u32, u128>::new();
    weighted.for_each(|(value, weight)| *weights.entry(value).or_default() += u128::from(weight));
    weights.into_iter().max_by_key(|&(_, weight)| weight).map_or(1, |(value, _)| value)
}
