//! What each job and each worker is doing at one moment.

use super::{super::passed_by, Index, Prepared, Scene};
use crate::{
    figure::Tone,
    run::{Attempt, Departure, Run, Stint, WorkerLife},
    scenario::{self, Output},
    units::Time,
};

/// A job that has arrived and did not end long ago.
pub(super) struct Job<'a> {
    /// Its place in its pool, or 0.
    pub place: usize,
    pub run: &'a Run,
    pub index: &'a Index,
    pub written: &'a scenario::Job,
    /// Counted from its arrival.
    pub now: Time,
    /// How long a loss is still shown for.
    pub lingering: Time,
    /// Its own colour, in a pool.
    pub tone: Option<Tone>,
    /// For each worker of [`Self::stint`]: the number of its first thread there.
    first_threads: Vec<u32>,
}

impl<'a> Job<'a> {
    pub fn all(scene: &Scene<'a>, prepared: &'a Prepared, now: Time, lingering: Time) -> Vec<Self> {
        let job = |place: usize, run: &'a Run, written: &'a scenario::Job, now, tone| {
            let index = prepared.indexes[place].get_or_init(|| Index::of(run, written.output()));
            let job = Self {
                place,
                run,
                index,
                written,
                now,
                lingering,
                tone,
                first_threads: Vec::new(),
            };
            let workers = job.stint().into_iter().flat_map(|stint| &stint.workers);
            let first_threads = workers.scan(0, |next, &worker| {
                Some(std::mem::replace(next, *next + run.workers[worker as usize].threads))
            });
            Self { first_threads: first_threads.collect(), ..job }
        };
        let Some(pool) = &scene.run.pool else {
            return vec![job(0, scene.run, &scene.scenario.job, now, None)];
        };
        let series = scene.scenario.series_of_jobs();
        let jobs = pool.jobs.iter().zip(&scene.scenario.jobs).enumerate();
        jobs.filter(|(_, (it, _))| {
            (it.arrived..=it.arrived + it.run.summary.end + lingering).contains(&now)
        })
        .map(|(place, (it, written))| {
            job(place, &it.run, &written.job, now - it.arrived, Some(Tone::series(series[place])))
        })
        .collect()
    }

    pub fn output(&self) -> Output {
        self.written.output()
    }

    pub fn is_over(&self) -> bool {
        self.now >= self.run.summary.end
    }

    /// The pieces that wait in all its rounds.
    pub fn waiting(&self) -> u32 {
        let rounds = 0..self.run.rounds.len();
        rounds.map(|round| self.index.waiting(self.run, round, self.now)[0]).sum()
    }

    /// The stretch that a continuous job is in, or was in last.
    fn stint(&self) -> Option<&'a Stint> {
        let stints = &self.run.continuous.as_ref()?.stints;
        stints[..stints.partition_point(|it| it.from <= self.now)].last()
    }

    /// The records that a continuous job's last stop rolled back, and that it has yet to replay.
    pub fn to_replay(&self) -> f64 {
        let Some(flow) = &self.run.continuous else { return 0.0 };
        let Some(stop) = flow.stops[..flow.stops.partition_point(|it| it.at <= self.now)].last()
        else {
            return 0.0;
        };
        let since = passed_by(&flow.replays, self.now).iter().rev().take_while(|it| it.1 > stop.at);
        let seconds: f64 = since.map(|&(from, to)| (to.min(self.now) - from).seconds()).sum();
        let replayed = seconds * self.stint().map_or(0.0, |stint| stint.capacity);
        (stop.rolled_back - replayed).max(0.0).round()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Starting,
    Idle,
    Busy,
    /// A reclaim has asked for it.
    Marked,
    /// No job of its pool holds it.
    Free,
    Gone,
    /// It stayed to the end of its job, which has come.
    Done,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Idle => "idle",
            Self::Busy => "busy",
            Self::Marked => "marked",
            Self::Free => "free",
            Self::Gone => "gone",
            Self::Done => "done",
        }
    }
}

pub(super) struct Worker<'a> {
    /// Its number in its pool, or else in its job.
    pub name: u32,
    pub machine: u32,
    pub state: State,
    /// None if it is free.
    pub tenure: Option<Tenure<'a>>,
    /// In a pool: the job's that it was taken from just now.
    pub former: Option<Tenure<'a>>,
}

/// A worker's time with one job.
pub(super) struct Tenure<'a> {
    pub job: &'a Job<'a>,
    pub number: usize,
    pub life: &'a WorkerLife,
    /// By thread: what it runs, or if the worker has gone, what it was running.
    pub slots: Vec<Slot<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot<'a> {
    pub running: Option<Running<'a>>,
    /// The attempt that ended on it last.
    pub ended: Option<&'a Attempt>,
}

#[derive(Clone, Copy)]
pub(super) struct Running<'a> {
    pub attempt: &'a Attempt,
    /// The share of its work that is done.
    pub progress: f64,
    pub is_repeat: bool,
}

impl<'a> Tenure<'a> {
    pub fn of(job: &'a Job<'a>, number: usize) -> Self {
        let (run, index, life) = (job.run, job.index, &job.run.workers[number]);
        let attempt = |place: &u32| &run.attempts[*place as usize];
        let slot = |places: &Vec<u32>| {
            let is_past = |it: &Attempt| match job.now < life.left {
                true => it.end <= job.now,
                false => it.end < life.left || it.fate.is_completion(),
            };
            let (past, rest) = places.split_at(places.partition_point(|it| is_past(attempt(it))));
            let running = rest.first().filter(|it| attempt(it).start <= job.now).map(|place| {
                let it = attempt(place);
                let wait = run.wait_for_input(it);
                let (done, whole) = (job.now.min(it.end) - it.start, index.full_length(run, it));
                let progress = (done - wait).0 as f64 / (whole - wait).0.max(1) as f64;
                Running { attempt: it, progress, is_repeat: index.is_repeat[*place as usize] }
            });
            Slot { running, ended: past.last().map(attempt) }
        };
        Self { job, number, life, slots: index.threads[number].iter().map(slot).collect() }
    }

    pub fn has_left(&self) -> bool {
        self.life.left <= self.job.now
    }

    /// It went against the job's will.
    pub fn was_taken(&self) -> bool {
        self.has_left() && !matches!(self.life.departure, Departure::JobEnded | Departure::Released)
    }

    /// Each attempt once, however many threads it takes.
    pub fn attempts(&self) -> impl Iterator<Item = Running<'a>> {
        let own = |(thread, slot): (u32, &Slot<'a>)| {
            slot.running.filter(|it| it.attempt.thread == thread)
        };
        (0..).zip(&self.slots).filter_map(own)
    }

    /// Which of a continuous job's threads are its own, in that job's latest stretch.
    pub fn stream_threads(&self) -> Option<(&'a Stint, std::ops::Range<u32>)> {
        let stint = self.job.stint()?;
        let place = stint.workers.binary_search(&(self.number as u32)).ok()?;
        let first = self.job.first_threads[place];
        Some((stint, first..(first + self.life.threads).min(stint.threads)))
    }

    /// Its attempts, or a continuous job's subtasks.
    fn running(&self) -> u32 {
        match self.stream_threads() {
            _ if self.has_left() => 0,
            Some((stint, _)) if self.job.now >= stint.to => 0,
            Some((stint, threads)) => threads.flat_map(|it| stint.subtasks_on(it)).count() as u32,
            None => self.attempts().count() as u32,
        }
    }

    fn state(&self) -> State {
        let (life, now) = (self.life, self.job.now);
        match life.departure {
            Departure::JobEnded if self.has_left() => State::Done,
            _ if self.has_left() => State::Gone,
            _ if life.marked.is_some_and(|at| at <= now) => State::Marked,
            _ if self.running() > 0 => State::Busy,
            _ if now < life.ready => State::Starting,
            _ => State::Idle,
        }
    }
}

impl<'a> Worker<'a> {
    pub fn of(job: &'a Job<'a>, number: usize) -> Self {
        let tenure = Tenure::of(job, number);
        let (name, machine, state) = (number as u32, tenure.life.machine, tenure.state());
        Self { name, machine, state, tenure: Some(tenure), former: None }
    }

    pub fn running(&self) -> u32 {
        self.tenure.as_ref().map_or(0, Tenure::running)
    }
}
