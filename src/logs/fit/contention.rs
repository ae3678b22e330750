//! Storage that the whole cluster shares, where tasks are seen to queue for it.
//!
//! Tasks that do the same work show it in two ways: in one log, the last of a stage run faster as
//! it empties; in two, twice the slots move hardly more bytes a second.

use super::{
    Parts, Times,
    learn::{Counterpart, Counterparts},
};
use crate::{
    logs::{
        measurements::{Attempt, Input, Stage},
        recording::{Locality, TaskMetrics},
        statistics::{mean, median, quantile},
    },
    scenario::{self, Assumption, Demand},
    units::Bytes,
    wording::bytes,
};

/// Fewer tasks or slots than these show nothing beyond chance.
const FEWEST_TASKS: usize = 32;
const FEWEST_AT_ONCE: f64 = 8.0;
/// Tasks do the same work if what they read and write is within this share of the median's.
const ALIKE: f64 = 0.1;
/// Waiting must make the usual task this many times as long as the quickest,
const QUEUEING: f64 = 1.5;
/// and those that end a stage must be this many times as fast as the usual one.
const RELIEF: f64 = 1.4;
/// A stage that is over in two waves never empties enough for that. It has queued if its usual task
/// took this many times as long as the quickest.
const PLAIN_QUEUEING: f64 = 3.0;
/// A doubling of the slots that moves less than this many times the bytes has met a limit.
const FLAT: f64 = 1.25;
/// Hadoop's file system writes this many copies unless it is told otherwise.
const COPIES: f64 = 3.0;
/// Another stage is at the limit too if it moves this share of the rate.
const AT_THE_LIMIT: f64 = 0.6;

#[derive(Default)]
pub(super) struct Contention {
    /// Bytes a millisecond, and the stage that showed it.
    limit: Option<(f64, String)>,
    /// By stage: the bytes that it moves in storage for each that it reads.
    demands: Vec<f64>,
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
            let pace = pace.as_ref().filter(|_| reads_shared_storage(stage))?;
            let theirs: Vec<_> = counterparts
                .iter()
                .filter_map(|it: &Counterpart| self::pace(it.parts, it.index))
                .collect();
            let is_limited =
                match theirs.iter().find(|it| apart(it.concurrency, pace.concurrency) > QUEUEING) {
                    Some(other) => pace.is_flat_with(other),
                    None => pace.shows_queueing(),
                };
            is_limited.then_some((pace.throughput, stage.name.clone()))
        });
    let Some((rate, shown_by)) = limits.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Contention { unexplained, ..Contention::default() };
    };
    let of_stage = |(index, stage): (usize, &Stage)| {
        let scanned =
            if stage.input == Input::Cache { 0 } else { stage.total(|it| it.input_bytes) };
        let moved = scanned as f64 + COPIES * stage.total(|it| it.output_bytes) as f64;
        let demand = moved / stage.total(TaskMetrics::bytes_read).max(1) as f64;
        let is_limited = |pace: &&Pace| pace.throughput * demand >= AT_THE_LIMIT * rate;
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
    Contention { limit: Some((rate, shown_by)), demands, charged, unexplained: 0.0 }
}

fn apart(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

/// What is read on its own machine comes from disks that grow in number with the executors.
fn reads_shared_storage(stage: &Stage) -> bool {
    let local = stage.attempts.iter().filter(|it| it.task.locality == Locality::Node).count();
    matches!(stage.input, Input::Files | Input::Blocks) && local * 2 < stage.attempts.len()
}

fn pace(parts: &Parts, index: usize) -> Option<Pace> {
    let (stage, own) = (&parts.run.stages[index], &parts.own[index]);
    let figures: [fn(&TaskMetrics) -> u64; 2] =
        [TaskMetrics::bytes_read, |it| it.shuffle_write_bytes + it.output_bytes];
    let usual = figures.map(|figure| {
        median(stage.pieces.iter().map(|piece| figure(stage.metrics(piece)) as f64)).unwrap_or(0.0)
    });
    let is_alike = |metrics: &TaskMetrics| {
        figures
            .iter()
            .zip(usual)
            .all(|(figure, usual)| (figure(metrics) as f64 - usual).abs() <= ALIKE * usual)
    };
    let pieces =
        stage.pieces.iter().zip(own).filter(|(it, _)| stage.succeeded(it) && it.read_plainly());
    let mut like: Vec<_> = pieces
        .map(|(piece, &time)| (stage.attempt(piece), time))
        .filter(|(attempt, _)| usual[0] > 0.0 && is_alike(&attempt.task.metrics))
        .collect();
    (like.len() as f64 >= FEWEST_AT_ONCE && like.len() * 2 > stage.pieces.len()).then_some(())?;
    like.sort_by_key(|(attempt, _)| attempt.task.launched);
    // What a task computed beyond the others is its own doing, not a queue's.
    let cpu = |it: &(&Attempt, f64)| f64::from(it.0.task.metrics.run_cpu_millis);
    let least_cpu = quantile(like.iter().map(cpu), 0.1)?;
    let times: Vec<_> =
        like.iter().map(|it| it.1 - (cpu(it) - least_cpu).clamp(0.0, it.1)).collect();
    let (time, whole) = (mean(times.iter().copied())?, mean(like.iter().map(|it| it.1))?);
    let concurrency = median(like.iter().map(|it| f64::from(it.0.concurrency)))?;
    let last = &times[times.len() - (concurrency as usize / 4).clamp(1, times.len())..];
    Some(Pace {
        slowdown: (time / quantile(times.iter().copied(), 0.1)?.max(1.0)).max(1.0),
        relief: time / mean(last.iter().copied())?.max(1.0),
        throughput: concurrency * usual[0] / whole.max(1.0),
        concurrency,
        tasks: like.len(),
    })
}

impl Pace {
    fn shows_queueing(&self) -> bool {
        let is_enough = self.tasks >= FEWEST_TASKS && self.concurrency >= FEWEST_AT_ONCE;
        let is_relieved = self.slowdown >= QUEUEING && self.relief >= RELIEF;
        is_enough && (is_relieved || self.slowdown >= PLAIN_QUEUEING)
    }

    fn is_flat_with(&self, other: &Self) -> bool {
        let (small, large) =
            if self.concurrency < other.concurrency { (self, other) } else { (other, self) };
        let doublings = libm::log2(large.concurrency / small.concurrency);
        large.throughput / small.throughput < libm::pow(FLAT, doublings)
    }
}

impl Contention {
    pub fn rates(&self) -> Option<scenario::Contention> {
        let storage_rate = Some(Bytes((self.limit.as_ref()?.0 * 1000.0) as u64).max(Bytes(1)));
        Some(scenario::Contention { storage_rate, ..scenario::Contention::default() })
    }

    pub fn demand(&self, stage: usize) -> Option<Demand> {
        let storage = self.demands.get(stage).copied().filter(|&demand| demand > 0.0)?;
        Some(Demand { storage: storage.min(1000.0), ..Demand::default() })
    }

    pub fn is_limited(&self, stage: usize) -> bool {
        !self.charged[stage].is_empty()
    }

    pub fn assumptions(&self) -> Vec<Assumption> {
        let text = match &self.limit {
            Some((rate, stage)) => format!(
                "The tasks of {stage} ran more slowly the more of them ran. They are taken \
                 to queue for storage that serves the whole cluster {} a second, and that writes \
                 three copies of any output.",
                bytes(rate * 1000.0),
            ),
            None => "No task was seen to queue for storage, so a task's own work takes as long at \
                     any cluster size. A log cannot show a limit of storage, disks, cores or the \
                     network that only a larger cluster would meet."
                .into(),
        };
        vec![Assumption { text, switch: None }]
    }
}
