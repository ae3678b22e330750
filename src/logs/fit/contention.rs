//! Storage that the whole cluster shares, where tasks are seen to queue for it.
//!
//! Tasks that do the same work show it in two ways: in one log, the last of a stage run faster as
//! it empties; in two, twice the slots move hardly more bytes a second. A database shows the second
//! in one log too, if the cluster grew while it was read.

use super::{
    Parts, Times,
    cores::Cores,
    learn::{Counterpart, Counterparts},
};
use crate::{
    logs::{
        measurements::{Attempt, Input, Stage},
        notes::Assumed,
        recording::{Locality, TaskMetrics},
        statistics::{mean, median, quantile},
    },
    scenario::{self, Demand, OperatorKind},
    trial::tuned::storage,
    units::Bytes,
};

/// Hadoop's file system writes this many copies unless it is told otherwise.
const COPIES: f64 = 3.0;

/// A database reports records and no bytes. Any size gives the same queue.
const RECORD_SIZE: Bytes = Bytes(100);

#[derive(Default)]
pub(super) struct Contention {
    /// Bytes a millisecond, and the stage that showed it.
    limit: Option<(f64, u32)>,
    is_of_a_database: bool,
    /// By stage: the bytes that it moves in storage for each that it reads.
    demands: Vec<f64>,
    /// A machine's, where no storage is the limit.
    cores: Option<f64>,
    pub charged: Times,
    /// The share of all task time that varies between like tasks, as queueing would make it.
    pub unexplained: f64,
}

/// What a stage's like tasks show.
struct Pace {
    /// Their usual time over that of the quickest tenth.
    slowdown: f64,
    /// Their usual time over that of the last to start.
    relief: f64,
    concurrency: f64,
    /// Bytes read a millisecond, by all of them together.
    throughput: f64,
    tasks: usize,
    /// It had at least twice the slots that it began with, and moved hardly more.
    grew_in_vain: bool,
}

pub(super) fn fit(parts: &Parts, counterparts: &Counterparts) -> Contention {
    let stages = &parts.run.stages;
    let paces: Vec<_> = (0..stages.len()).map(|index| pace(parts, index)).collect();
    let varying = paces.iter().enumerate().filter_map(|(index, pace)| {
        Some(parts.own.sum(index) * (1.0 - 1.0 / pace.as_ref()?.slowdown))
    });
    let unexplained = varying.sum::<f64>() / parts.own.all().sum::<f64>().max(1.0);
    let limits =
        stages.iter().zip(&paces).zip(counterparts).filter_map(|((stage, pace), counterparts)| {
            let pace = pace.as_ref().filter(|_| storage::is_on() && reads_shared_storage(stage))?;
            let theirs: Vec<_> = counterparts
                .iter()
                .filter_map(|it: &Counterpart| self::pace(it.parts, it.index))
                .collect();
            let is_limited = match theirs
                .iter()
                .find(|it| apart(it.concurrency, pace.concurrency) > storage::QUEUEING)
            {
                Some(other) => pace.is_flat_with(other),
                None => pace.shows_queueing(),
            };
            is_limited.then_some((pace.throughput, stage))
        });
    let Some((rate, shown_by)) = limits.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Contention { unexplained, ..Contention::default() };
    };
    let is_of_a_database = reads_a_database(shown_by);
    let of_stage = |(index, stage): (usize, &Stage)| {
        if reads_a_database(stage) != is_of_a_database {
            return (0.0, Vec::new());
        }
        let scanned =
            if stage.input == Input::Cache { 0 } else { stage.total(|it| it.input_bytes) };
        let moved = scanned as f64 + COPIES * stage.total(|it| it.output_bytes) as f64;
        let read = stage.total(TaskMetrics::bytes_read).max(1) as f64;
        let demand = if is_of_a_database { 1.0 } else { moved / read };
        let is_limited = |pace: &&Pace| pace.throughput * demand >= storage::AT_THE_LIMIT * rate;
        let Some(pace) = paces[index].as_ref().filter(is_limited) else {
            return (demand, Vec::new());
        };
        // With fewer than this many running, nothing queues.
        let unhindered = pace.concurrency / pace.slowdown;
        let waited = Times::row(stage, |place, piece| {
            let slowdown = (f64::from(stage.attempt(piece).concurrency) / unhindered).max(1.0);
            parts.own.at(index, place) * (1.0 - 1.0 / slowdown)
        });
        (rate / pace.throughput, waited)
    };
    let (demands, charged): (_, Vec<_>) = stages.iter().enumerate().map(of_stage).unzip();
    let charged = charged.into_iter().collect();
    let limit = Some((rate, shown_by.id));
    Contention { limit, is_of_a_database, demands, cores: None, charged, unexplained: 0.0 }
}

fn apart(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

/// What is read on its own machine comes from disks that grow in number with the executors.
fn reads_shared_storage(stage: &Stage) -> bool {
    let local = stage.attempts.iter().filter(|it| it.task.locality == Locality::Node).count();
    let reads_files = matches!(stage.input, Input::Files | Input::Blocks);
    reads_a_database(stage) || (reads_files && local * 2 < stage.attempts.len())
}

fn reads_a_database(stage: &Stage) -> bool {
    stage.has(OperatorKind::DatabaseScan) && stage.total(TaskMetrics::bytes_read) == 0
}

fn pace(parts: &Parts, index: usize) -> Option<Pace> {
    let (stage, own) = (&parts.run.stages[index], &parts.own[index]);
    let read: fn(&TaskMetrics) -> u64 = match reads_a_database(stage) {
        true => |it| it.records_read().saturating_mul(RECORD_SIZE.0),
        false => TaskMetrics::bytes_read,
    };
    let figures = [read, |it| it.shuffle_write_bytes + it.output_bytes];
    let usual = figures.map(|figure| {
        median(stage.pieces.iter().map(|piece| figure(stage.metrics(piece)) as f64)).unwrap_or(0.0)
    });
    let is_alike = |metrics: &TaskMetrics| {
        figures
            .iter()
            .zip(usual)
            .all(|(figure, usual)| (figure(metrics) as f64 - usual).abs() <= storage::ALIKE * usual)
    };
    let pieces =
        stage.pieces.iter().zip(own).filter(|(it, _)| stage.succeeded(it) && it.read_plainly());
    let mut like: Vec<_> = pieces
        .map(|(piece, &time)| (stage.attempt(piece), time))
        .filter(|(attempt, _)| usual[0] > 0.0 && is_alike(&attempt.task.metrics))
        .collect();
    (like.len() as f64 >= storage::FEWEST_AT_ONCE && like.len() * 2 > stage.pieces.len())
        .then_some(())?;
    like.sort_by_key(|(attempt, _)| attempt.task.launched);
    let grown = reads_a_database(stage).then(|| Pace::after_growing_in_vain(&like, usual[0]));
    grown.flatten().or(Pace::of(&like, usual[0]))
}

impl Pace {
    /// `like` are attempts in order of launch, with their own times. Each read `volume` bytes.
    fn of(like: &[(&Attempt, f64)], volume: f64) -> Option<Self> {
        // What a task computed beyond the others is its own doing, not a queue's.
        let cpu = |it: &(&Attempt, f64)| f64::from(it.0.task.metrics.run_cpu_millis);
        let least_cpu = quantile(like.iter().map(cpu), storage::QUICKEST)?;
        let times: Vec<_> =
            like.iter().map(|it| it.1 - (cpu(it) - least_cpu).clamp(0.0, it.1)).collect();
        let (time, whole) = (mean(times.iter().copied())?, mean(like.iter().map(|it| it.1))?);
        let concurrency = median(like.iter().map(|it| f64::from(it.0.concurrency)))?;
        let last =
            &times[times.len() - ((storage::LAST * concurrency) as usize).clamp(1, times.len())..];
        Some(Self {
            slowdown: (time / quantile(times.iter().copied(), storage::QUICKEST)?.max(1.0))
                .max(1.0),
            relief: time / mean(last.iter().copied())?.max(1.0),
            throughput: concurrency * volume / whole.max(1.0),
            concurrency,
            tasks: like.len(),
            grew_in_vain: false,
        })
    }

    fn after_growing_in_vain(like: &[(&Attempt, f64)], volume: f64) -> Option<Self> {
        let at_once = |it: &(&Attempt, f64)| f64::from(it.0.concurrency);
        let (first, most) = (at_once(like.first()?), like.iter().map(at_once).reduce(f64::max)?);
        let beside = |count: f64| {
            let near = like.iter().filter(|it| apart(at_once(it), count) <= storage::FLAT);
            let near: Vec<_> = near.copied().collect();
            Self::of(&near, volume).filter(|it| it.tasks as f64 >= storage::FEWEST_AT_ONCE)
        };
        let (few, many) = (beside(first)?, beside(most)?);
        let slowdown = many.concurrency / many.throughput * few.throughput / few.concurrency;
        (most >= 2.0 * first && many.is_flat_with(&few)).then_some(Self {
            slowdown,
            grew_in_vain: true,
            ..many
        })
    }

    fn shows_queueing(&self) -> bool {
        let is_enough =
            self.tasks >= storage::FEWEST_TASKS && self.concurrency >= storage::FEWEST_AT_ONCE;
        let is_relieved = self.slowdown >= storage::QUEUEING && self.relief >= storage::RELIEF;
        self.grew_in_vain
            || (is_enough && (is_relieved || self.slowdown >= storage::PLAIN_QUEUEING))
    }

    fn is_flat_with(&self, other: &Self) -> bool {
        let (small, large) =
            if self.concurrency < other.concurrency { (self, other) } else { (other, self) };
        let doublings = libm::log2(large.concurrency / small.concurrency);
        large.throughput / small.throughput < libm::pow(storage::FLAT, doublings)
    }
}

impl Contention {
    pub fn add(&mut self, cores: &Cores) {
        (self.cores, self.charged, self.unexplained) =
            (Some(cores.count), cores.charged.clone(), 0.0);
    }

    pub fn rates(&self) -> Option<scenario::Contention> {
        let storage_rate = self.limit.map(|(rate, _)| Bytes((rate * 1000.0) as u64).max(Bytes(1)));
        let limits = scenario::Contention { storage_rate, cores: self.cores, ..Default::default() };
        (limits != scenario::Contention::default()).then_some(limits)
    }

    pub fn demand(&self, stage: usize) -> Option<Demand> {
        if self.cores.is_some() {
            return self.is_limited(stage).then(|| Demand { cpu: 1.0, ..Demand::default() });
        }
        let storage = self.demands.get(stage).copied().filter(|&demand| demand > 0.0)?;
        let record_size = self.is_of_a_database.then_some(RECORD_SIZE);
        Some(Demand { storage: storage.min(1000.0), record_size, ..Demand::default() })
    }

    pub fn is_limited(&self, stage: usize) -> bool {
        !self.charged[stage].is_empty()
    }

    pub fn assumptions(&self) -> Vec<Assumed> {
        vec![match self.limit.map(|(rate, round)| ((rate * 1000.0) as u64, round)) {
            None => Assumed::NoStorageLimit,
            Some((rate, round)) if self.is_of_a_database => {
                Assumed::DatabaseLimit { round, records: rate / RECORD_SIZE.0 }
            }
            Some((rate, round)) => Assumed::StorageLimit { round, rate: Bytes(rate) },
        }]
    }
}
