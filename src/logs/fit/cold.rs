//! What tasks paid for being first on an executor, in all or in one stage. More executors mean
//! more first tasks, so this cost must move with the what-if and not stay with the task.

use std::collections::{BTreeMap, BTreeSet};

use super::Times;
use crate::{
    logs::{
        measurements::{Attempt, Measurements, Piece, Stage, time},
        notes::{Assumed, those},
        recording::{Millis, TaskMetrics},
        statistics::{mean, median, quantile, variance_of_mean},
    },
    trial::tuned::{crowding, guessed_warm_up, warm_up},
    units::Time,
};

pub(super) struct Cold {
    pub of_executors: WarmUp,
    /// By stage.
    pub of_stages: Vec<WarmUp>,
    pub charged: Times,
    /// The stages whose warm-up is this share of their run by assumption, and not by measurement.
    pub assumed: Vec<usize>,
    assumed_share: f64,
}

/// In milliseconds.
#[derive(Clone, Copy, Default)]
pub(super) struct WarmUp {
    pub alone: f64,
    for_each_other: f64,
}

/// When an executor began, in a stage or in all.
#[derive(Clone, Copy)]
struct Opening {
    launched: Millis,
    /// Its first task's end, by when it is warm.
    warm: Millis,
    /// Executors that were opening on the same host then, itself included.
    crowd: f64,
}

/// By executor.
struct Openings(BTreeMap<u32, Opening>);

/// A stage's tasks that can be compared, by whether they were first on their executor.
struct Waves<'a> {
    openings: Openings,
    first: Vec<&'a Attempt<'a>>,
    later: Vec<&'a Attempt<'a>>,
}

pub(super) fn fit(run: &Measurements) -> Cold {
    if !warm_up::is_on() {
        return Cold::of_every_attempt(run, Times::default());
    }
    let ever = Openings::of(run, run.attempts());
    let of_executors = warm_up_of_executors(run, &ever);
    let usual_overhead = median(successes(run).map(Attempt::overhead)).unwrap_or(0.0);
    let waves: Vec<_> = run.stages.iter().map(|stage| Waves::of(run, stage)).collect();
    let measured: Vec<_> = waves.iter().map(Waves::surplus_of_run_time).collect();
    let shares = waves.iter().zip(&measured).filter_map(|(waves, surplus)| {
        surplus.map(|(computing, waiting)| (computing + waiting) / waves.quickest_first().max(1.0))
    });
    // A log whose other stages show less of it than usual is believed.
    let assumed_share =
        shares.reduce(f64::max).unwrap_or(guessed_warm_up::SHARE).min(guessed_warm_up::SHARE);

    let (mut seen, mut assumed, mut of_stages) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (index, (stage, waves)) in run.stages.iter().zip(&waves).enumerate() {
        let is_new_code = seen.insert(&stage.fingerprint);
        let reads = stage.total(TaskMetrics::bytes_read) > 0;
        let can_guess = guessed_warm_up::is_on() && assumed_share > 0.0;
        let is_assumed = is_new_code && reads && waves.later.len() < 2 && can_guess;
        assumed.extend(is_assumed.then_some(index));
        let guess = if is_assumed { assumed_share * waves.quickest_first() } else { 0.0 };
        let (computing, waiting) =
            measured[index].unwrap_or((0.0, guess.min(guessed_warm_up::LONGEST)));
        let overhead = |it: &&Attempt| it.overhead() - ever.paid(it, of_executors);
        let usual = median(waves.later.iter().map(overhead)).unwrap_or(usual_overhead);
        let outside_run =
            (median(waves.first.iter().map(overhead)).unwrap_or(0.0) - usual).max(0.0);
        of_stages.push(waves.openings.warm_up(&waves.first, outside_run + computing, waiting));
    }
    let charged =
        run.stages.iter().zip(&waves).zip(&of_stages).map(|((stage, waves), &warm_up)| {
            let paid = |place: u32| {
                let attempt = &stage.attempts[place as usize];
                let paid = ever.paid(attempt, of_executors) + waves.openings.paid(attempt, warm_up);
                paid.min(attempt.length())
            };
            Times::row(stage, |_, piece| paid(piece.attempt) + piece.earlier.map_or(0.0, paid))
        });
    Cold { charged: charged.collect(), of_executors, of_stages, assumed, assumed_share }
}

impl Cold {
    /// Where each attempt has a process of its own, none pays for being first.
    pub fn of_every_attempt(run: &Measurements, charged: Times) -> Self {
        let of_stages = vec![WarmUp::default(); run.stages.len()];
        Self {
            of_executors: WarmUp::default(),
            of_stages,
            charged,
            assumed: vec![],
            assumed_share: 0.0,
        }
    }

    pub fn assumptions(&self) -> Vec<Assumed> {
        let mut warm_ups = self.of_stages.iter().chain([&self.of_executors]);
        let warms_up = warm_ups.any(|it| it.alone > 0.0);
        let longest = self.charged.all().filter(|_| warms_up).fold(0.0, f64::max);
        let guessed =
            self.assumed.iter().filter(|&&it| self.of_stages[it].alone >= warm_up::NOTICEABLE);
        let (share, rounds) = (self.assumed_share, guessed.count() as u64);
        those([
            (longest >= warm_up::NOTICEABLE, Assumed::WarmUp(time(longest))),
            (
                rounds > 0,
                Assumed::GuessedWarmUp { share, most: time(guessed_warm_up::LONGEST), rounds },
            ),
        ])
    }
}

impl WarmUp {
    pub fn alone(self) -> Option<Time> {
        Some(time(self.alone)).filter(|&time| time > Time::ZERO)
    }

    pub fn crowding(self) -> Option<Time> {
        Some(time(self.for_each_other)).filter(|&time| time > Time::ZERO)
    }
}

fn successes<'a>(run: &'a Measurements) -> impl Iterator<Item = &'a Attempt<'a>> {
    let of_stage = |stage: &'a Stage| stage.pieces.iter().map(|piece| stage.attempt(piece));
    run.stages.iter().flat_map(of_stage).filter(|attempt| attempt.succeeded())
}

impl Openings {
    fn of<'a>(run: &Measurements, attempts: impl Iterator<Item = &'a Attempt<'a>>) -> Self {
        let mut all = BTreeMap::new();
        for attempt in attempts {
            let (launched, warm) = (attempt.task.launched, attempt.end);
            let opening =
                all.entry(attempt.executor).or_insert(Opening { launched, warm, crowd: 1.0 });
            (opening.launched, opening.warm) =
                (opening.launched.min(launched), opening.warm.min(warm));
        }
        let host = |executor: u32| run.executors[executor as usize].host;
        let mut starts: Vec<_> = all.iter().map(|(&id, it)| (host(id), it.launched)).collect();
        starts.sort_unstable();
        for (&executor, opening) in &mut all {
            let reach = (opening.warm - opening.launched) / 2;
            let before = |moment| starts.partition_point(|&start| start < (host(executor), moment));
            let near = before(opening.launched + reach + 1)
                - before(opening.launched.saturating_sub(reach));
            opening.crowd = near as f64;
        }
        Self(all)
    }

    fn at(&self, attempt: &Attempt) -> Opening {
        self.0[&attempt.executor]
    }

    /// Launched with its executor's first task, give or take.
    fn is_first(&self, attempt: &Attempt) -> bool {
        let Opening { launched, warm, .. } = self.at(attempt);
        (attempt.task.launched - launched) as f64 <= warm_up::FIRST_WAVE * (warm - launched) as f64
    }

    fn is_later(&self, attempt: &Attempt) -> bool {
        !self.is_first(attempt) && attempt.task.launched >= self.at(attempt).warm
    }

    /// What the simulator charges a task that starts when this one did.
    fn paid(&self, attempt: &Attempt, warm_up: WarmUp) -> f64 {
        let Opening { launched, crowd, .. } = self.at(attempt);
        let whole = warm_up.alone + warm_up.for_each_other * (crowd - 1.0);
        let missed = if self.is_first(attempt) { 0 } else { attempt.task.launched - launched };
        (whole - missed as f64).max(0.0)
    }

    /// The part of a warm-up that is `computing` grows with the crowd, if the host was short of
    /// cores; the part that is `waiting` does not.
    fn warm_up(&self, first: &[&Attempt], computing: f64, waiting: f64) -> WarmUp {
        let crowd = mean(first.iter().map(|attempt| self.at(attempt).crowd)).unwrap_or(1.0);
        if crowding::is_on() && crowd > 1.0 && starvation(first) >= crowding::STARVED {
            WarmUp { alone: waiting + computing / crowd, for_each_other: computing / crowd }
        } else {
            WarmUp { alone: waiting + computing, for_each_other: 0.0 }
        }
    }
}

/// How many times its CPU time deserialising took. 1 where the log has no CPU times.
fn starvation(attempts: &[&Attempt]) -> f64 {
    let cpu = average(attempts, |metrics| metrics.deserialize_cpu_millis.into());
    let wall = average(attempts, |metrics| metrics.deserialize_millis.into());
    if cpu > 0.0 { (wall / cpu).max(1.0) } else { 1.0 }
}

fn average(attempts: &[&Attempt], figure: impl Fn(&TaskMetrics) -> f64) -> f64 {
    mean(attempts.iter().map(|attempt| figure(&attempt.task.metrics))).unwrap_or(0.0)
}

fn run_time(attempt: &&Attempt) -> f64 {
    attempt.task.metrics.run_millis.into()
}

/// Loading classes and fetching jars, which shows outside the run time of the very first tasks.
fn warm_up_of_executors(run: &Measurements, ever: &Openings) -> WarmUp {
    let were_cold = ever.0.keys().filter(|&&it| !run.executors[it as usize].was_warm).count();
    if were_cold * 2 <= ever.0.len() {
        return WarmUp::default();
    }
    let first: Vec<_> = successes(run).filter(|attempt| ever.is_first(attempt)).collect();
    let later = successes(run).filter(|attempt| ever.is_later(attempt));
    let usual = median(later.map(Attempt::overhead)).unwrap_or(0.0);
    let surplus = median(first.iter().map(|attempt| attempt.overhead())).unwrap_or(0.0) - usual;
    ever.warm_up(&first, surplus.max(0.0), 0.0)
}

impl<'a> Waves<'a> {
    fn of(run: &Measurements, stage: &'a Stage) -> Self {
        let openings = Openings::of(run, stage.attempts.iter());
        let is_comparable = |piece: &&Piece| stage.succeeded(piece) && piece.read_plainly();
        let comparable = || stage.pieces.iter().filter(is_comparable).map(|it| stage.attempt(it));
        let first = comparable().filter(|attempt| openings.is_first(attempt)).collect();
        let later = comparable().filter(|attempt| openings.is_later(attempt)).collect();
        Self { openings, first, later }
    }

    /// A cost of being first is one that nearly every first task paid.
    fn quickest_first(&self) -> f64 {
        quantile(self.first.iter().map(run_time), warm_up::QUICKEST).unwrap_or(0.0)
    }

    /// How much longer first tasks ran than later ones would have on the same bytes, as computing
    /// and waiting. Tasks vary too much for a few run times to show a small surplus, so it is
    /// worked out from CPU time and fetch waits, unless the run times clearly say otherwise.
    fn surplus_of_run_time(&self) -> Option<(f64, f64)> {
        let Self { first, later, .. } = self;
        let variance = |attempts: &[&Attempt]| variance_of_mean(attempts.iter().map(run_time));
        let (of_first, of_later) = (variance(first)?, variance(later)?);
        let bytes = |metrics: &TaskMetrics| metrics.bytes_read() as f64 + 1.0;
        let size = (average(first, bytes) / average(later, bytes)).max(1.0);
        let surplus = |figure: fn(&TaskMetrics) -> f64| {
            average(first, figure) - size * average(later, figure)
        };
        let explained = surplus(|it| it.run_cpu_millis.into()).max(0.0) * starvation(first)
            + surplus(|it| it.fetch_wait_millis.into()).max(0.0);
        let observed = surplus(|it| it.run_millis.into());
        let error = (of_first + size * size * of_later).sqrt();
        let is_clear = (observed - explained).abs() > warm_up::SIGNIFICANT * error;
        let believed =
            if is_clear { observed } else { explained }.clamp(0.0, self.quickest_first());
        Some((believed.min(explained), (believed - explained).max(0.0)))
    }
}
