//! The executors: which the job set out with, of what sizes, and how it asked for more.

use std::collections::BTreeMap;

use crate::{
    logs::{
        measurements::{Allocation, Executor, Measurements, millis, time},
        notes::{Assumed, those},
        recording::{Loss, Millis, TaskEnd},
        statistics::median,
    },
    run::Origin,
    scenario::{Autoscale, Cluster, WorkerKind},
    trial::tuned::start_up,
    units::Time,
};

/// More than one host is ever likely to be given.
const ONE_HOST: u32 = 1000;

pub(in crate::logs) struct Fleet {
    /// By place in the table, which is in order of arrival.
    pub members: Vec<Member>,
    /// How many of the first to arrive the job had, or had asked for, when it set out.
    pub initial: usize,
    /// The slots of the executors that did most of the work, and of the largest.
    pub threads: u32,
    pub most_threads: u32,
    pub startup: Millis,
    pub peak: u32,
    /// From each moment at which it changed.
    sizes: Vec<(Millis, Size)>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::logs) struct Member {
    /// Its number as a worker.
    pub number: u32,
    pub origin: Origin,
    pub last_launch: Millis,
    pub last_success: Millis,
    pub lost_a_task: bool,
    task_time: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Size {
    pub executors: u32,
    pub cores: u32,
    pub slots: u32,
}

impl Fleet {
    pub(super) fn of(run: &Measurements) -> Self {
        let mut members = vec![Member::default(); run.executors.len()];
        for attempt in run.attempts() {
            let member = &mut members[attempt.executor as usize];
            member.last_launch = member.last_launch.max(attempt.task.launched);
            member.last_success =
                member.last_success.max(if attempt.succeeded() { attempt.end } else { 0 });
            member.lost_a_task |= matches!(attempt.task.end, TaskEnd::ExecutorLost(_));
            member.task_time += attempt.length();
        }
        let mut work = BTreeMap::<u32, f64>::new();
        for (executor, member) in run.executors.iter().zip(&members) {
            *work.entry(executor.slots).or_default() += member.task_time;
        }
        let threads = work.iter().max_by(|a, b| a.1.total_cmp(b.1)).map_or(1, |(&slots, _)| slots);
        let initial = count_initial(run);
        // A scenario lists the initial workers kind by kind.
        let mut order: Vec<_> = (0..members.len()).collect();
        order[..initial].sort_by_key(|&place| run.executors[place].slots);
        let later = if run.rules.allocation.is_some() { Origin::Autoscale } else { Origin::Grant };
        for (number, place) in (0..).zip(order) {
            members[place].number = number;
            members[place].origin = if place < initial { Origin::Initial } else { later };
        }
        let sizes = sizes(&run.executors);
        Self {
            startup: if start_up::is_on() { startup(run, initial) } else { 0 },
            most_threads: work.keys().copied().max().unwrap_or(1),
            peak: sizes.iter().map(|(_, size)| size.executors).fold(1, u32::max),
            members,
            initial,
            threads,
            sizes,
        }
    }

    pub(super) fn threads_at_peak(&self) -> u64 {
        u64::from(self.peak) * u64::from(self.most_threads)
    }

    pub(super) fn size_at(&self, moment: Millis) -> Size {
        let so_far = &self.sizes[..self.sizes.partition_point(|&(at, _)| at <= moment)];
        so_far.last().map_or(Size::default(), |&(_, size)| size)
    }

    pub(super) fn is_steady(&self, from: Millis, until: Millis) -> bool {
        let changes_by = |moment| self.sizes.partition_point(|&(at, _)| at <= moment);
        changes_by(from) == changes_by(until)
    }

    pub(super) fn lost_none(&self, from: Millis, until: Millis) -> bool {
        let first = self.sizes.partition_point(|&(at, _)| at < from).saturating_sub(1);
        let mut pairs = self.sizes[first..].windows(2).take_while(|pair| pair[1].0 < until);
        pairs.all(|pair| pair[1].1.executors >= pair[0].1.executors)
    }

    /// In slot-milliseconds.
    pub(super) fn slot_time(&self, from: Millis, until: Millis) -> f64 {
        let later = &self.sizes[self.sizes.partition_point(|&(at, _)| at <= from)..];
        let (mut since, mut slots, mut total) = (from, self.size_at(from).slots, 0.0);
        for &(at, size) in later.iter().take_while(|&&(at, _)| at < until) {
            total += (at - since) as f64 * f64::from(slots);
            (since, slots) = (at, size.slots);
        }
        total + (until - since) as f64 * f64::from(slots)
    }

    /// Whether it went because the job, or the platform on its behalf, had no use for it.
    pub fn was_released(&self, run: &Measurements, place: usize) -> bool {
        let is_routine = |loss| matches!(loss, Loss::Dismissed | Loss::Scaled | Loss::Unexplained);
        run.rules.allocation.is_some()
            && !self.members[place].lost_a_task
            && run.executors[place].left.is_some_and(|(_, loss)| is_routine(loss))
    }

    pub(super) fn cluster(&self, run: &Measurements) -> Cluster {
        let mut initial: Vec<_> = run.executors[..self.initial].iter().collect();
        initial.sort_by_key(|executor| executor.slots);
        // If the first stage waited for executors, they were of no use until it could start.
        let first = run.stages.first().filter(|stage| stage.submitted < run.executors[0].added);
        let earliest = first.map_or(0, |stage| stage.started);
        let ready_at: Vec<_> =
            initial.iter().map(|it| run.since_start(it.added.max(earliest))).collect();
        let kinds = initial.chunk_by(|a, b| a.slots == b.slots).map(|alike| WorkerKind {
            workers: alike.len() as u32,
            threads: Some(alike[0].slots).filter(|&slots| slots != self.threads),
            ..WorkerKind::default()
        });
        // Later workers carry on the mix, which is right only if the first are all there are.
        let is_mixed = initial.iter().any(|it| it.slots != self.threads)
            && initial.iter().any(|it| it.slots == self.threads);
        let allocation = run.rules.allocation.as_ref();
        Cluster {
            workers: allocation.map_or(self.initial as u32, |rules| self.cap(run, rules)),
            threads: self.threads,
            kinds: kinds.filter(|_| is_mixed).collect(),
            workers_per_machine: self.workers_per_machine(run),
            startup: time(self.startup as f64),
            ready_at: ready_at.iter().any(|&at| at > Time::ZERO).then_some(ready_at),
            autoscale: allocation.map(|rules| self.autoscale(run, rules)),
            ..Cluster::default()
        }
    }

    /// The stated cap, unless the job could have used more than it ever got.
    fn cap(&self, run: &Measurements, rules: &Allocation) -> u32 {
        let most = self.peak.max(self.initial as u32);
        let is_serial = run.stages.windows(2).all(|pair| pair[0].finished <= pair[1].submitted);
        let had_enough = is_serial && self.wanted(run, rules) <= f64::from(most);
        let fits =
            |&cap: &u32| cap >= most && u64::from(cap) * u64::from(self.most_threads) <= 100_000;
        rules.max.filter(|_| had_enough).filter(fits).unwrap_or(most)
    }

    /// The executors that its widest stage could have used.
    fn wanted(&self, run: &Measurements, rules: &Allocation) -> f64 {
        let tasks = run.stages.iter().map(|stage| stage.planned).max().unwrap_or(0);
        f64::from(tasks) * rules.ratio.unwrap_or(1.0) / f64::from(self.threads)
    }

    /// Whether something other than its own settings kept it from more executors.
    pub(super) fn was_denied(&self, run: &Measurements) -> bool {
        let cores = run.executors[0].cores.max(1);
        let asked = match &run.rules.allocation {
            Some(rules) => (self.wanted(run, rules) as u32).min(rules.max.unwrap_or(u32::MAX)),
            None => {
                run.rules.submission.most_cores.map_or(run.rules.instances, |most| most / cores)
            }
        };
        asked > self.peak && run.part.is_none()
    }

    fn autoscale(&self, run: &Measurements, rules: &Allocation) -> Autoscale {
        let usual = Autoscale::default();
        let released = (0..self.members.len()).filter(|&place| self.was_released(run, place));
        let idle_times = released.filter_map(|place| {
            let executor = &run.executors[place];
            let since = self.members[place].last_success.max(executor.added).max(run.start);
            Some(executor.left?.0.saturating_sub(since).max(1) as f64)
        });
        // A platform does not say its rule, so it is taken from what it did.
        let idle = match rules.by_platform {
            true => median(idle_times).map_or(Time::YEAR, time),
            false => rules.idle.unwrap_or(usual.idle),
        };
        Autoscale {
            min: rules.min.min(self.peak),
            initial: self.initial as u32,
            backlog: rules.backlog.unwrap_or(usual.backlog),
            sustained_backlog: self.time_between_requests(run).or(rules.sustained_backlog),
            ratio: rules.ratio,
            idle,
            keep_holders: rules.keeps_holders,
        }
    }

    /// Logged requests overrule the setting where they came more often than it allows.
    fn time_between_requests(&self, run: &Measurements) -> Option<Time> {
        let stated = millis(run.rules.allocation.as_ref()?.sustained_backlog?);
        let mut requests: Vec<_> =
            run.executors[self.initial..].iter().filter_map(|it| it.requested).collect();
        requests.sort_unstable();
        requests.dedup();
        let usual = median(requests.windows(2).map(|pair| (pair[1] - pair[0]) as f64))?;
        (usual < stated as f64 / 2.0).then(|| time(usual).max(Autoscale::default().backlog))
    }

    /// An application that had many executors on a single host is taken to be confined to it only
    /// if nothing could have given it another: a resource manager places executors where it likes.
    fn workers_per_machine(&self, run: &Measurements) -> u32 {
        let hosts =
            run.executors.iter().map(|it| it.host).collect::<std::collections::BTreeSet<_>>();
        match hosts.len() {
            1 if self.members.len() > 1 && !run.rules.memory.has_containers => ONE_HOST,
            hosts => self.peak.div_ceil(hosts as u32).max(1),
        }
    }

    pub(super) fn assumptions(&self, run: &Measurements, cluster: &Cluster) -> Vec<Assumed> {
        let allocation = run.rules.allocation.as_ref();
        let by_platform = allocation.is_some_and(|rules| rules.by_platform);
        let is_stated = allocation.is_some_and(|rules| rules.max == Some(cluster.workers));
        let (cap, startup, threads) = (cluster.workers, cluster.startup, self.threads);
        let is_unlisted = |it: &Executor| it.slots != threads && cluster.kinds.is_empty();
        those([
            (allocation.is_some(), Assumed::Scaling { by_platform, cap, is_stated, startup }),
            (cluster.workers_per_machine == ONE_HOST, Assumed::OneHost),
            (run.executors.iter().any(is_unlisted), Assumed::LaterWorkersAlike { threads }),
            (run.stages.iter().any(|stage| stage.has_own_executors), Assumed::AnyWorkerWillDo),
        ])
    }
}

fn sizes(executors: &[Executor]) -> Vec<(Millis, Size)> {
    let arrivals = executors.iter().map(|it| (it.added, true, it));
    let mut changes: Vec<_> = arrivals
        .chain(executors.iter().filter_map(|it| Some((it.left?.0.max(it.added + 1), false, it))))
        .collect();
    changes.sort_by_key(|&(at, arrives, _)| (at, arrives));
    let sizes = changes.into_iter().scan(Size::default(), |size, (at, arrives, executor)| {
        let change = if arrives { u32::saturating_add } else { u32::saturating_sub };
        *size = Size {
            executors: change(size.executors, 1),
            cores: change(size.cores, executor.cores),
            slots: change(size.slots, executor.slots),
        };
        Some((at, *size))
    });
    sizes.collect()
}

fn count_initial(run: &Measurements) -> usize {
    let executors = &run.executors;
    let present = executors.partition_point(|executor| executor.added <= run.start);
    if let Some(rules) = &run.rules.allocation {
        // Several that came before any stage could use them were asked for at the start too.
        let room = present.max(1) * executors[0].slots as usize;
        let backlog = run.stages.iter().find(|stage| stage.pieces.len() > room);
        let early = executors
            .partition_point(|it| backlog.is_some_and(|stage| it.added <= stage.submitted));
        let is_first_job = !executors.iter().any(|executor| executor.was_warm);
        // Those that it was launched with are handed back if the first job is long in coming.
        let patience = millis(rules.idle.unwrap_or(Autoscale::default().idle));
        let have_gone =
            present == 0 && run.rules.launched.is_some_and(|at| run.start > at + patience);
        let asked = if is_first_job && !have_gone { rules.initial as usize } else { 0 };
        return present.max(asked).max(if early > 1 { early } else { 0 }).min(executors.len());
    }
    let first_removal =
        executors.iter().filter_map(|it| Some(it.left?.0)).min().unwrap_or(Millis::MAX);
    let was_asked_for = |&(place, executor): &(usize, &Executor)| match executor.requested {
        Some(requested) => requested <= run.start,
        None => {
            let is_prompt = executor.added <= executors[0].added + start_up::WINDOW;
            executor.added <= first_removal && (is_prompt || place < run.rules.instances as usize)
        }
    };
    (present + executors.iter().enumerate().skip(present).take_while(was_asked_for).count()).max(1)
}

/// From a request to the executor's arrival, by the best evidence that the log has.
fn startup(run: &Measurements, initial: usize) -> Millis {
    let (first, later) = run.executors.split_at(initial);
    let wait = |executor: &Executor, asked: Millis| executor.added.saturating_sub(asked) as f64;
    let logged = |executors: &[Executor]| {
        median(executors.iter().filter_map(|it| Some(wait(it, it.requested?))))
    };
    let from_ramp = || {
        let rules = run.rules.allocation.as_ref()?;
        let backlog = millis(rules.backlog.unwrap_or(Autoscale::default().backlog));
        let sustained = rules.sustained_backlog.map_or(backlog, millis);
        let capacity: usize = first.iter().map(|it| it.slots as usize).sum();
        let stage = run.stages.iter().find(|stage| stage.pieces.len() > capacity)?;
        let needed = (stage.pieces.len() - capacity).div_ceil(run.executors[0].slots as usize);
        // Those that came after a loss may have been asked for only then.
        let losses = run.executors.iter().filter_map(|it| Some(it.left?.0));
        let until = losses.filter(|&at| at > stage.submitted).fold(stage.finished, Millis::min);
        let ramp = (1_u32..).zip(later).take(needed).take_while(|it| it.1.added <= until);
        // Requests double each interval, so the nth executor is asked for after log2(n) more.
        let asked = |nth: u32| stage.submitted + backlog + sustained * u64::from(nth.ilog2());
        median(ramp.map(|(nth, executor)| wait(executor, asked(nth))))
    };
    let from_start = || {
        let launched = run.rules.launched?;
        let is_prompt = run.executors[0].added < launched + start_up::WINDOW;
        median(first.iter().map(|executor| wait(executor, launched))).filter(|_| is_prompt)
    };
    // None was asked for before the job set out, nor before the loss that it made good.
    let at_most = || {
        let mut losses: Vec<_> = run.executors.iter().filter_map(|it| Some(it.left?.0)).collect();
        losses.sort_unstable();
        let asked =
            |nth: usize, it: &Executor| losses.get(nth).copied().filter(|&at| at <= it.added);
        let waits = later.iter().enumerate();
        let usual = median(waits.map(|(nth, it)| wait(it, asked(nth, it).unwrap_or(run.start))))?;
        Some(usual.min(wait(&later[0], run.start)))
    };
    let from_first = || {
        let estimate = logged(first).or_else(from_start)?;
        Some(at_most().map_or(estimate, |most| estimate.min(most)))
    };
    logged(later).or_else(from_ramp).or_else(from_first).unwrap_or(0.0) as Millis
}
