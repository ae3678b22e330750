//! What tasks paid for being first on an executor, in all or in one stage. More executors mean
//! more first tasks, so this cost must move with the what-if and not stay with the task.

use std::collections::BTreeMap;

use super::{
    Assumptions, mean, median, quantile,
    steps::{Extract, Piece},
    time,
};
use crate::{
    scenario::{Cluster, Round},
    spark::recording::{Millis, Task, TaskMetrics},
    units::Time,
    wording::duration,
};

/// A difference in run time is believed when it is this many standard errors.
const SIGNIFICANT: f64 = 2.5;
/// Deserialising that takes this many times its CPU time is waiting for the host's cores.
const STARVED: f64 = 2.0;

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

/// Milliseconds of warm-up.
#[derive(Clone, Copy, Default)]
struct WarmUp {
    alone: f64,
    for_each_other: f64,
}

pub(super) fn separate(
    extract: &mut Extract,
    cluster: &mut Cluster,
    rounds: &mut [Round],
    assumptions: &mut Assumptions,
) {
    let ever = Openings::of(extract, 0..extract.log.tasks.len());
    let first_ever = warm_up_of_executors(extract, &ever);
    (cluster.cold_start, cluster.cold_crowding) = first_ever.written();
    let mut longest = 0.0_f64;
    for (index, round) in rounds.iter_mut().enumerate() {
        let step = &extract.steps[index];
        let openings = Openings::of(extract, step.attempts.iter().map(|&(task, _)| task));
        let already_paid = |task: &Task| ever.paid(task, first_ever);
        let warm_up = warm_up_in_step(extract, &step.pieces, &openings, already_paid);
        (round.cold_start, round.cold_crowding) = warm_up.written();
        for piece in &mut extract.steps[index].pieces {
            for task in piece.tasks().map(|task| &extract.log.tasks[task]).collect::<Vec<_>>() {
                let paid = already_paid(task) + openings.paid(task, warm_up);
                piece.own = (piece.own - paid.min(task.duration() as f64)).max(0.0);
                longest = longest.max(paid);
            }
        }
    }
    if longest >= 100.0 {
        assumptions.note(format!(
            "An executor's first tasks, in all and in each stage, took up to {} longer than later \
             ones. Every executor is taken to pay that, however many there are.",
            duration(longest / 1000.0)
        ));
    }
}

impl Openings {
    /// From tasks in order of launch.
    fn of(extract: &Extract, tasks: impl Iterator<Item = usize>) -> Self {
        let mut all = BTreeMap::new();
        for number in tasks {
            let (task, end) = (&extract.log.tasks[number], extract.lanes.seats[number].end);
            let opening = Opening { launched: task.launched, warm: end, crowd: 1.0 };
            let opening = all.entry(task.executor).or_insert(opening);
            opening.warm = opening.warm.min(end);
        }
        let host = |executor: u32| extract.log.executors[executor as usize].host;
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

    fn at(&self, task: &Task) -> Opening {
        self.0[&task.executor]
    }

    /// Launched with its executor's first task, give or take.
    fn is_first(&self, task: &Task) -> bool {
        let Opening { launched, warm, .. } = self.at(task);
        task.launched - launched <= (warm - launched) / 4
    }

    fn is_later(&self, task: &Task) -> bool {
        !self.is_first(task) && task.launched >= self.at(task).warm
    }

    /// What the simulator charges a task that starts when this one did.
    fn paid(&self, task: &Task, warm_up: WarmUp) -> f64 {
        let Opening { launched, crowd, .. } = self.at(task);
        let whole = warm_up.alone + warm_up.for_each_other * (crowd - 1.0);
        let missed = if self.is_first(task) { 0 } else { task.launched - launched };
        (whole - missed as f64).max(0.0)
    }

    /// The part of a warm-up that is `computing` grows with the crowd, if the host was short of
    /// cores; the part that is `waiting` does not.
    fn warm_up(&self, first: &[&Task], computing: f64, waiting: f64) -> WarmUp {
        let crowd = mean(first.iter().map(|task| self.at(task).crowd)).unwrap_or(1.0);
        if crowd > 1.0 && starvation(first) >= STARVED {
            WarmUp { alone: waiting + computing / crowd, for_each_other: computing / crowd }
        } else {
            WarmUp { alone: waiting + computing, for_each_other: 0.0 }
        }
    }
}

impl WarmUp {
    fn written(self) -> (Option<Time>, Option<Time>) {
        let unless_zero = |millis| Some(time(millis)).filter(|&time| time > Time::ZERO);
        (unless_zero(self.alone), unless_zero(self.for_each_other))
    }
}

/// How many times its CPU time deserialising took. 1 where the log has no CPU times.
fn starvation(tasks: &[&Task]) -> f64 {
    let cpu = average(tasks, |metrics| metrics.deserialize_cpu_millis.into());
    let wall = average(tasks, |metrics| metrics.deserialize_millis.into());
    if cpu > 0.0 { (wall / cpu).max(1.0) } else { 1.0 }
}

fn average(tasks: &[&Task], figure: impl Fn(&TaskMetrics) -> f64) -> f64 {
    mean(tasks.iter().map(|task| figure(&task.metrics))).unwrap_or(0.0)
}

/// Loading classes and fetching jars, which shows outside the run time of the very first tasks.
fn warm_up_of_executors(extract: &Extract, ever: &Openings) -> WarmUp {
    let pieces =
        || extract.steps.iter().flat_map(|step| &step.pieces).filter(|it| extract.succeeded(it));
    let mut were_cold: BTreeMap<u32, bool> = BTreeMap::new();
    for task in pieces().map(|piece| extract.task(piece)) {
        were_cold.insert(task.executor, ever.at(task).launched >= extract.start);
    }
    if were_cold.values().filter(|&&was_cold| was_cold).count() * 2 <= were_cold.len() {
        return WarmUp::default();
    }
    let first: Vec<_> = pieces().filter(|piece| ever.is_first(extract.task(piece))).collect();
    let later = pieces().filter(|piece| ever.is_later(extract.task(piece)));
    let usual = median(later.map(|piece| extract.overhead(piece.task))).unwrap_or(0.0);
    let surplus =
        median(first.iter().map(|piece| extract.overhead(piece.task))).unwrap_or(0.0) - usual;
    let first: Vec<_> = first.iter().map(|piece| extract.task(piece)).collect();
    ever.warm_up(&first, surplus.max(0.0), 0.0)
}

fn warm_up_in_step(
    extract: &Extract,
    pieces: &[Piece],
    openings: &Openings,
    already_paid: impl Fn(&Task) -> f64,
) -> WarmUp {
    let group = |belongs: fn(&Openings, &Task) -> bool| -> Vec<&Piece> {
        let comparable = pieces.iter().filter(|it| extract.succeeded(it) && !it.missed_cache);
        comparable.filter(|piece| belongs(openings, extract.task(piece))).collect()
    };
    let (first, later) = (group(Openings::is_first), group(Openings::is_later));
    let overhead =
        |piece: &&Piece| extract.overhead(piece.task) - already_paid(extract.task(piece));
    let usual = median(later.iter().map(overhead)).unwrap_or(extract.usual_overhead);
    let outside_run = (median(first.iter().map(overhead)).unwrap_or(0.0) - usual).max(0.0);
    let tasks =
        |pieces: &[&Piece]| -> Vec<&Task> { pieces.iter().map(|it| extract.task(it)).collect() };
    let (first, later) = (tasks(&first), tasks(&later));
    let (computing, waiting) = surplus_of_run_time(&first, &later);
    openings.warm_up(&first, outside_run + computing, waiting)
}

/// How much longer first tasks ran than later ones would have on the same bytes, as computing
/// and waiting. Tasks vary too much for a few run times to show a small surplus, so it is worked
/// out from CPU time and fetch waits, unless the run times clearly say otherwise.
fn surplus_of_run_time(first: &[&Task], later: &[&Task]) -> (f64, f64) {
    if first.len() < 2 || later.len() < 2 {
        return (0.0, 0.0);
    }
    let bytes =
        |metrics: &TaskMetrics| (metrics.input_bytes + metrics.shuffle_read_bytes) as f64 + 1.0;
    let size = (average(first, bytes) / average(later, bytes)).max(1.0);
    let surplus =
        |figure: fn(&TaskMetrics) -> f64| average(first, figure) - size * average(later, figure);
    let explained = surplus(|it| it.run_cpu_millis.into()).max(0.0) * starvation(first)
        + surplus(|it| it.fetch_wait_millis.into()).max(0.0);

    let run = |metrics: &TaskMetrics| f64::from(metrics.run_millis);
    let variance_of_mean = |tasks: &[&Task]| {
        let centre = average(tasks, run);
        average(tasks, |it| (run(it) - centre) * (run(it) - centre)) / (tasks.len() - 1) as f64
    };
    let error = (variance_of_mean(first) + size * size * variance_of_mean(later)).sqrt();
    let observed = surplus(run);
    let believed =
        if (observed - explained).abs() > SIGNIFICANT * error { observed } else { explained };
    // A cost of being first is one that nearly every first task paid.
    let quickest = quantile(first.iter().map(|task| run(&task.metrics)), 0.1).unwrap_or(0.0);
    let believed = believed.clamp(0.0, quickest);
    (believed.min(explained), (believed - explained).max(0.0))
}
