//! Many logs as one pool, and a scheduler's queues as its groups.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Log, LogFile, joining::pooled};
use crate::{
    dialect::{self, Dialect},
    error::Error,
    logs::{
        self, Scope, queues,
        recording::{Gap, Millis, Recording},
    },
    parallel,
    run::{Fate, Run},
    scenario::{
        Autoscale, Change, Cluster, Document, Group, Imported, LogEngine, Policy, PooledJob,
        REPLAY_TOLERANCE, Replay, Scenario, Share, VERSION, limits,
    },
    sim,
    trial::miss_of,
    units::Time,
};

/// The applications of one log, ready for a pool, or why they could not be read. It holds far less
/// than the log did.
#[derive(Clone, Debug, Default)]
pub struct PoolEntry {
    applications: Vec<Application>,
    unread: Vec<String>,
}

#[derive(Clone, Debug)]
struct Application {
    name: String,
    /// Copies of one log have the same.
    label: String,
    started: Millis,
    queue: String,
    alone: Scenario,
}

impl PoolEntry {
    /// It never fails: a refusal is kept under `name`, and the pool tells of it.
    pub fn read(name: &str, files: Result<Vec<LogFile>, String>) -> Self {
        // A refusal goes into the scenario, which holds no paths.
        let file = |path: &str| {
            path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned()
        };
        let bare = |mut it: LogFile| {
            it.0.name = file(&it.0.name);
            it
        };
        let files =
            files.map(|all| if all.len() == 1 { all.into_iter().map(bare).collect() } else { all });
        let (mut entry, name) = (Self::default(), file(name));
        match files.and_then(|files| Log::read(files).map_err(|error| error.to_string())) {
            Ok(logs) => logs.iter().for_each(|log| entry.add(&name, &log.0)),
            Err(reason) => entry.unread.push(format!("{name}: {reason}")),
        }
        entry
    }

    fn add(&mut self, file: &str, log: &Recording) {
        let is_of_others =
            |gap: &&Gap| matches!(gap, Gap::OthersLeftOut { .. } | Gap::DamagedFile { .. });
        for gap in log.gaps.iter().filter(is_of_others) {
            let said = format!("{file}: {}", Dialect::of_engine(LogEngine::Spark).gap(gap));
            self.unread.extend((!self.unread.contains(&said)).then_some(said));
        }
        let application = &log.application;
        let first_job = log.jobs.iter().filter_map(|job| job.submitted).min();
        let for_as_long_as_it_ran = |mut stream: Scenario| {
            stream.job.until = stream.flink_job().map(|it| it.ran_for.max(Time(1)));
            stream
        };
        let finite =
            || Ok(dialect::with_notes(logs::import(log, Scope::Application, &[])?).scenario);
        match logs::flink::scenario(log).map_or_else(finite, |it| it.map(for_as_long_as_it_ran)) {
            Ok(alone) => self.applications.push(Application {
                name: logs::job_name(log),
                label: log.label(),
                started: application.started.or(first_job).unwrap_or_default(),
                queue: application
                    .queue
                    .as_deref()
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .unwrap_or("default")
                    .into(),
                alone,
            }),
            Err(error) => self.unread.push(format!("{file}: {error}")),
        }
    }
}

impl super::Scenario {
    /// One pool, on which each application arrives when it really started, in the group of its
    /// queue. It is just large enough for none to wait.
    pub fn pool(entries: Vec<PoolEntry>) -> Result<Self, Error> {
        Ok(Self { document: Document::of(&pool_of(entries)?), log: None, remarks: Vec::new() })
    }

    /// Takes its groups, their shares and its policy from YARN's `capacity-scheduler.xml` or
    /// `fair-scheduler.xml`, with or without `yarn-site.xml`, or from YuniKorn's `queues.yaml`.
    /// Shares are of the pool's size as it is now.
    pub fn set_queues(&mut self, files: &[&[u8]]) -> Result<(), Error> {
        self.document = Document::of(&queues::with_queues(self.document.unchecked()?, files)?);
        Ok(())
    }
}

fn pool_of(entries: Vec<PoolEntry>) -> Result<Scenario, Error> {
    let (mut all, mut unread) = (Vec::new(), Vec::new());
    for entry in entries {
        all.extend(entry.applications);
        unread.extend(entry.unread);
    }
    all.sort_by(|a, b| (a.started, &a.label).cmp(&(b.started, &b.label)));
    all.dedup_by(|a, b| (a.started, &a.label) == (b.started, &b.label));
    let latest = all.last().map_or(0, |it| it.started);
    let too_old = all.drain(..all.partition_point(|it| latest - it.started > Time::YEAR.0 / 1000));
    unread
        .extend(too_old.map(|it| format!("{}: it began over a year before the latest.", it.name)));
    limits::JOBS.check(all.len() as u64, "jobs")?;
    // The largest worker of which every job's own are whole numbers.
    let threads = all.iter().map(|it| it.alone.cluster.threads).fold(0, greatest_divisor);
    let cluster = Cluster { workers: 1, threads, workers_per_machine: 1, ..Cluster::default() };
    let mut pool = Scenario { version: VERSION, cluster, ..Scenario::default() };
    let jobs = parallel::map(&all, |application| as_it_ran(&application.alone, &pool));
    let (mut ample, mut names, mut queues, mut earliest) =
        (0, BTreeSet::new(), BTreeMap::new(), None);
    let (mut paths, mut was_preempted) = (Vec::new(), Vec::new());
    for (application, job) in all.iter().zip(jobs) {
        let (job, peak) = match job {
            Ok(fitted) => fitted,
            Err(error) => {
                unread.push(format!("{}: {error}", application.name));
                continue;
            }
        };
        let numbered = (2..).map(|number| format!("{} ({number})", application.name));
        let name = [application.name.clone()]
            .into_iter()
            .chain(numbered)
            .find(|it| names.insert(it.clone()));
        let at = Time((application.started - *earliest.get_or_insert(application.started)) * 1000);
        let path = queues::below_root(&application.queue);
        queues.entry(path).or_insert(&application.queue);
        paths.push(path);
        was_preempted.push(application.alone.changes.iter().any(Change::is_share_reclaim));
        pool.jobs.push(PooledJob { name: name.unwrap_or_default().into(), at, ..job });
        ample += u64::from(peak);
    }
    if pool.jobs.is_empty() {
        let first = unread.first().map(|it| format!(". {it}")).unwrap_or_default();
        return Err(Error::new(format!("no log here could be read{first}")));
    }
    let group = |queue: &&String| Group { queue: Some(queue.as_str().into()), ..Group::default() };
    let mut groups: Vec<_> = queues.values().map(group).collect();
    queues::name_by_leaves(&mut groups);
    let names: BTreeMap<_, _> =
        queues.keys().zip(&groups).map(|(path, it)| (*path, &it.name)).collect();
    pool.jobs.iter_mut().zip(paths).for_each(|(job, path)| job.group = Some(names[path].clone()));
    pool.share = Some(Share { policy: Some(Policy::Never), groups, ..Share::default() });
    pool.cluster.workers = ample.clamp(1, limits::THREADS.most / u64::from(threads)) as u32;
    pool.validate()?;
    let run = sim::outline(&pool)?;
    pool.cluster.workers = run.summary.peak_workers.max(1);
    let unread = unread.iter().map(|it| crate::wording::printable(it).into()).collect();
    pool.imported = Some(Imported {
        replay: replay(&pool, &run, &was_preempted),
        unread,
        ..Imported::default()
    });
    Ok(pool)
}

fn greatest_divisor(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { greatest_divisor(other, one % other) }
}

/// The job on the pool's workers, which come and go as its own did, and the most that it then holds.
/// Those that were preempted are not taken again, since that is for the pool's policy to do.
fn as_it_ran(alone: &Scenario, pool: &Scenario) -> Result<(PooledJob, u32), Error> {
    let (own, run) = (&alone.cluster, sim::simulate(alone)?);
    let mut job = PooledJob { group: None, ..pooled(alone, pool)? };
    let parts = own.threads / pool.cluster.threads;
    let workers = (f64::from(own.workers) * own.mean_threads() / f64::from(pool.cluster.threads))
        .ceil() as u32;
    let split = |change: &Change| Change {
        add: change.add.map(|it| it * parts),
        reclaim: change.reclaim.map(|it| it * parts),
        which: change
            .which
            .as_ref()
            .map(|all| all.iter().flat_map(|it| it * parts..(it + 1) * parts).collect()),
        among: change.among.map(|_| workers),
        ..change.clone()
    };
    job.workers = Some(workers.max(1));
    job.changes =
        alone.changes.iter().filter(|it| it.add.is_some() || it.is_loss()).map(split).collect();
    let ready = own.ready_at.clone().unwrap_or_default();
    job.cluster
        .insert("ready_at".into(), json!(if ready.is_empty() { vec![Time::ZERO] } else { ready }));
    job.cluster.insert("startup".into(), json!(own.startup));
    if own.place_launch.is_some() {
        // A place that is granted for each piece goes back as soon as no piece waits for it.
        let (initial, moment) = (job.workers.unwrap_or(1), Time(1000));
        job.cluster.insert(
            "autoscale".into(),
            json!({ "initial": initial, "backlog": moment, "idle": Autoscale::default().backlog }),
        );
    }
    let alone_on_the_pool = |job: &PooledJob| {
        let cluster = Cluster {
            workers: workers + job.changes.iter().filter_map(|it| it.add).sum::<u32>(),
            ..pool.cluster.clone()
        };
        let only = Scenario { cluster, jobs: vec![job.clone()], ..pool.clone() };
        only.validate()?;
        Ok::<_, Error>(sim::simulate(&only)?.pool.expect("it has jobs").jobs.remove(0).run)
    };
    let mut replayed = alone_on_the_pool(&job)?;
    // What its pieces lost by crowding its own machines, the pool's machines cannot show.
    if own.contention.is_some() || own.cold_crowding.is_some() {
        let [before, after] = [&run, &replayed].map(time_of_each_piece);
        for (place, round) in (0..).zip(job.job.rounds.iter_mut()) {
            let Some(times) = &round.times else { continue };
            let is_as_listed =
                |run: &Run| run.rounds[place as usize].pieces as usize == times.len();
            let slowed = (0..).zip(times.iter()).map(|(piece, &time)| {
                let both = before.get(&(place, piece)).zip(after.get(&(place, piece)));
                both.map_or(time, |(&crowded, &apart)| time + crowded - apart)
            });
            if is_as_listed(&run) && is_as_listed(&replayed) {
                round.times = Some(Vec::from_iter(slowed).into());
            }
        }
        replayed = alone_on_the_pool(&job)?;
    }
    Ok((job, replayed.summary.peak_workers))
}

/// By round and piece.
fn time_of_each_piece(run: &Run) -> BTreeMap<(u32, u32), Time> {
    let useful = run.attempts.iter().filter(|attempt| attempt.fate == Fate::Useful);
    useful.map(|it| ((it.round, it.piece), it.length())).collect()
}

fn replay(pool: &Scenario, run: &Run, was_preempted: &[bool]) -> Option<Replay> {
    let jobs = pool.jobs.iter().zip(&run.summary.jobs).zip(was_preempted);
    let misses = jobs.filter_map(|((job, simulated), &was_preempted)| {
        Some((
            &job.name,
            miss_of(simulated.summary.end, job.recorded.as_ref()?.elapsed),
            was_preempted,
        ))
    });
    let misses: Vec<_> = misses.collect();
    let &(furthest, miss, _) = misses.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
    let (near, far): (Vec<&(_, f64, _)>, Vec<_>) =
        misses.iter().partition(|it| it.1.abs() <= REPLAY_TOLERANCE);
    Some(Replay {
        jobs: misses.len() as u32,
        matched: near.len() as u32,
        spared: far.iter().filter(|it| it.2 && it.1 < 0.0).count() as u32,
        furthest: furthest.clone(),
        miss,
    })
}
