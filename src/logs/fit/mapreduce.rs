//! What is MapReduce's own: a launch for every attempt, and reducers that start before the maps end.

use super::{Fleet, Times, learn};
use crate::{
    logs::{
        measurements::{Attempt, Measurements, Piece, Stage, time},
        notes::{Assumed, Event, those},
        recording::{History, MAP, Millis, Particulars, REDUCE, Shuffle, TaskEnd},
        statistics::{median, quantile},
    },
    scenario::{Engine, MapReduce, Round, Scenario},
    trial::tuned::{launch, short_tasks, slow_start, spare_containers, thread_share},
    units::{Bytes, Time},
};

/// Hadoop's default for `mapreduce.job.reduce.slowstart.completedmaps`.
const USUAL_SLOW_START: f64 = 0.05;

/// Times are milliseconds.
pub(super) struct Containers {
    launch: f64,
    /// From one attempt's end to the start of the next in its place.
    lag: f64,
    slow_start: f64,
    /// The share of a reducer's own time that goes to fetching, if any reducer shows it.
    fetching: Option<f64>,
    /// By stage.
    thread_shares: Vec<Option<f64>>,
    /// Each piece's launch and its wait for the maps.
    pub overhead: Times,
    /// That, less the time of the piece's attempts that Hadoop killed or had to repeat.
    pub charged: Times,
}

/// `others` are further runs of the same job.
pub(super) fn fit(
    run: &Measurements,
    history: &History,
    fleet: &Fleet,
    others: &[Measurements],
) -> Containers {
    let maps_end = stage(run, MAP).map_or(0, |maps| maps.finished);
    let unhindered: Vec<_> = history.shuffles.iter().filter(|it| it.launched >= maps_end).collect();
    let launch = if launch::is_on() { launch(run, history, &unhindered, others) } else { 0.0 };
    let beyond_launch = |until: fn(&Shuffle) -> Millis| -> f64 {
        unhindered.iter().map(|it| ((until(it) - it.launched) as f64 - launch).max(0.0)).sum()
    };
    let fetching = (!unhindered.is_empty())
        .then(|| beyond_launch(|it| it.fetched) / beyond_launch(|it| it.finished).max(1.0))
        .map(|share| (share * 100.0).round().min(99.0) / 100.0);
    // The round that closes a job is launched too, which tasks cut short by that end make up for.
    let last_end = run.stages.iter().map(|stage| stage.finished).max().unwrap_or(run.end);
    let is_stopped = run.failure().is_some_and(|failure| failure.piece.is_none());
    let closing = if is_stopped { (launch - (run.end - last_end) as f64).max(0.0) } else { 0.0 };

    let overhead = |stage: &Stage, piece: &Piece| {
        let first = piece.earlier.map_or(stage.attempt(piece), |it| &stage.attempts[it as usize]);
        let early =
            if stage.id == REDUCE { maps_end.saturating_sub(first.task.launched) } else { 0 };
        let after_maps = (piece.time - f64::from(first.lag) - early as f64).max(0.0);
        let own = match early {
            0 => piece.time - launch,
            _ => (piece.time - launch).min(after_maps / (1.0 - fetching.unwrap_or(0.0))),
        };
        piece.time - own.max(0.0) + if stage.succeeded(piece) { 0.0 } else { closing }
    };
    let rows = || run.stages.iter().map(|it| Times::row(it, |_, piece| overhead(it, piece)));
    let charged = run.stages.iter().zip(rows()).map(|(stage, mut row)| {
        row.iter_mut().zip(repeats(stage, maps_end)).for_each(|(time, again)| *time -= again);
        row
    });
    let lags = run.attempts().filter(|it| it.lag > 0).map(|it| f64::from(it.lag));
    Containers {
        launch,
        lag: median(lags).unwrap_or(0.0),
        slow_start: slow_start(run, fleet),
        fetching,
        thread_shares: run.stages.iter().map(|it| thread_share(run, fleet, it, maps_end)).collect(),
        overhead: rows().collect(),
        charged: charged.collect(),
    }
}

fn stage<'a>(run: &'a Measurements, id: u32) -> Option<&'a Stage<'a>> {
    run.stages.iter().find(|stage| stage.id == id)
}

/// What a task takes with no data: its launch, and its process's warming up. No event marks that.
/// Runs with other numbers of reducers show it best, and then maps of unequal size. Failing both,
/// it is the least of the times that hold a launch and little else.
fn launch(
    run: &Measurements,
    history: &History,
    unhindered: &[&Shuffle],
    others: &[Measurements],
) -> f64 {
    let is_sample =
        unhindered.iter().filter(|it| it.has_one_clock).count() >= launch::FEWEST_REDUCERS;
    let shuffles = unhindered.iter().filter(|it| it.has_one_clock || !is_sample);
    let until_fetched = median(shuffles.map(|it| (it.fetched - it.launched) as f64));
    let seen = until_fetched.or(history.masters_start.map(|it| it as f64)).unwrap_or(0.0);
    let runs = [run].into_iter().chain(others).filter_map(|other| {
        let (maps, reducers) = (stage(other, MAP)?, stage(other, REDUCE)?);
        let whole = reducers.attempts.iter().filter(|it| it.succeeded());
        let whole = whole.filter(|it| it.task.launched >= maps.finished);
        let (usual, count) = (median(whole.map(Attempt::length))?, f64::from(reducers.planned));
        Some((learn::data_ratio(other, run), count, usual * count))
    });
    let learned = learn::cost_for_each_slot(&runs.collect::<Vec<_>>()).filter(|&it| it > 0.0);
    let successes = run.attempts().filter(|it| it.succeeded());
    let shortest = quantile(successes.map(Attempt::length), 0.0).unwrap_or(f64::MAX);
    learned.or_else(|| map_of_no_input(run)).unwrap_or(seen).min(shortest)
}

/// Follows the line through the usual small map and the usual large one back to no bytes.
fn map_of_no_input(run: &Measurements) -> Option<f64> {
    let maps = stage(run, MAP)?.attempts.iter().filter(|it| it.succeeded());
    let bytes = |map: &Attempt| map.task.metrics.input_bytes as f64;
    let half = quantile(maps.clone().map(bytes), 1.0)? / 2.0;
    let usual = |is_large: bool| {
        let like = maps.clone().filter(|&map| (bytes(map) > half) == is_large);
        median(like.clone().map(bytes)).zip(median(like.map(Attempt::length)))
    };
    let ((few, short), (many, long)) = (usual(false)?, usual(true)?);
    let fixed = short - few * (long - short) / (many - few);
    // Sizes that lie close, or that do not decide the times, say nothing.
    (many >= launch::FAR_ENOUGH * few && long > short && fixed > 0.0).then_some(fixed)
}

/// By place: how long a piece's other attempts kept containers from the job. Copies take only those
/// that are spare, and what is repeated for the reducers' sake is in their time already.
fn repeats(stage: &Stage, maps_end: Millis) -> Vec<f64> {
    let mut times = vec![0.0; stage.pieces.len()];
    for ((number, attempt), place) in (0..).zip(&stage.attempts).zip(stage.places_of_attempts()) {
        let (piece, task) = (&stage.pieces[place], attempt.task);
        let is_counted = number == piece.attempt
            || stage.attempt(piece).task.speculative
            || matches!(task.end, TaskEnd::Threw(_));
        let span = match stage.id {
            MAP => attempt.end.min(maps_end).saturating_sub(task.launched),
            _ => attempt.end.saturating_sub(task.launched.max(maps_end)),
        };
        times[place] += if is_counted || task.speculative { 0.0 } else { span as f64 };
    }
    times
}

/// A history does not hold the setting, but shows how many maps were done when a reducer started.
fn slow_start(run: &Measurements, fleet: &Fleet) -> f64 {
    let Some((maps, reducers)) = stage(run, MAP).zip(stage(run, REDUCE)) else { return 1.0 };
    if !slow_start::is_on() || reducers.started >= maps.finished {
        return 1.0;
    }
    let done_by = |moment: Millis| {
        let ends = maps.pieces.iter().map(|piece| maps.attempt(piece));
        ends.filter(|it| it.succeeded() && it.end <= moment).count() as f64
            / maps.pieces.len() as f64
    };
    let (least, most) = (
        done_by(reducers.started.saturating_sub(slow_start::HEARTBEATS)),
        done_by(reducers.started),
    );
    // Whatever the setting, the first reducer waits until its share comes to one container.
    let by_default = USUAL_SLOW_START.max(1.0 / f64::from(fleet.peak));
    if least <= by_default && most >= USUAL_SLOW_START {
        USUAL_SLOW_START
    } else {
        (least.midpoint(most) * 100.0).floor().min(99.0) / 100.0
    }
}

/// The share of the containers that a stage had while its tasks queued, if the job left many unused.
fn thread_share(run: &Measurements, fleet: &Fleet, stage: &Stage, maps_end: Millis) -> Option<f64> {
    let from = if stage.id == REDUCE { stage.started.max(maps_end) } else { stage.started };
    let until = stage.first_attempts().into_iter().map(|it| it.task.launched).max()?;
    (from < until && stage.attempts.iter().any(|it| it.end <= until)).then_some(())?;
    let share = |attempts: &mut dyn Iterator<Item = &Attempt>| {
        let held = attempts.map(|it| {
            let since = it.task.launched.saturating_sub(it.lag.into());
            it.end.min(until).saturating_sub(since.max(from)) as f64
        });
        held.sum::<f64>() / fleet.slot_time(from, until).max(1.0)
    };
    let own = (share(&mut stage.attempts.iter()) * 100.0).round() / 100.0;
    (thread_share::is_on() && share(&mut run.attempts()) < thread_share::FULL).then_some(own)
}

/// Whether every task of each phase started before any had ended.
fn had_room(run: &Measurements) -> bool {
    let is_one_wave = |stage: &Stage| {
        let launches = stage.first_attempts().into_iter().map(|it| it.task.launched);
        launches.max() < stage.attempts.iter().map(|it| it.end).min()
    };
    let is_uber = matches!(run.particulars, Particulars::Hadoop(it) if it.is_uber);
    spare_containers::is_on()
        && !is_uber
        && run.failure().is_none()
        && run.stages.iter().all(is_one_wave)
}

/// For a phase of short tasks: the cost of each that leaves as much work as its bytes can explain.
fn fixed_cost(stage: &Stage, round: &Round) -> Option<Time> {
    let mut times = round.times.as_ref().filter(|_| short_tasks::is_on())?.to_vec();
    times.sort_unstable_by_key(|&time| std::cmp::Reverse(time));
    let bytes = Bytes(stage.total(|it| it.bytes_read()));
    (times[0] <= time(short_tasks::LONGEST) && bytes > Bytes::ZERO).then_some(())?;
    let (work, mut sum) = (Time::to_move(bytes, short_tasks::SLOWEST_RATE), Time::ZERO);
    // The level to which the longest tasks are cut down by taking that work away.
    let levels = (1..).zip(times).map(|(count, time)| {
        sum += time;
        Time((sum - work).0 / count)
    });
    levels.max()
}

impl Containers {
    /// Makes a scenario that was written as Spark's into MapReduce's.
    pub fn amend(&self, run: &Measurements, scenario: &mut Scenario) {
        let (job, launch) = (&mut scenario.job, time(self.launch));
        scenario.cluster.place_launch = Some(launch);
        scenario.cluster.workers *= if had_room(run) { spare_containers::TIMES } else { 1 };
        (job.engine, job.piece_cost, job.placed_among) =
            (Engine::DiskToDisk, Some(time(self.lag)), None);
        job.slow_start = stage(run, REDUCE).map(|_| self.slow_start);
        for (index, round) in job.rounds.iter_mut().enumerate() {
            let Some(stage) = run.stages.get(index) else {
                round.delay = round.delay.map(|delay| delay - launch);
                round.description = Some("The time after the last task".into());
                continue;
            };
            (round.placed_on, round.thread_share) = (None, self.thread_shares[index]);
            round.piece_cost = fixed_cost(stage, round).filter(|&it| Some(it) > job.piece_cost);
            round.fetching = self.fetching.filter(|&share| stage.id == REDUCE && share > 0.0);
        }
        job.rounds.pop_if(|closing| closing.delay == Some(Time::ZERO) && closing.failure.is_none());
    }

    pub fn evidence(&self, run: &Measurements, history: &History) -> MapReduce {
        let span = |id| stage(run, id).map_or(0, |it| it.finished - it.started);
        let waits = history.shuffles.iter().map(|it| (it.fetched - it.launched) as f64);
        let unseen = quantile(waits, 0.0).filter(|_| self.fetching.is_none());
        MapReduce {
            reducers: stage(run, REDUCE).map_or(0, |it| it.pieces.len() as u32),
            slow_start: self.slow_start,
            map_time: time(span(MAP) as f64),
            unseen_fetching: time(unseen.unwrap_or(0.0)),
            is_uber: history.is_uber,
        }
    }

    pub fn assumptions(&self, run: &Measurements, fleet: &Fleet) -> Vec<Assumed> {
        let has_reducers = stage(run, REDUCE).is_some();
        let shares = run.stages.iter().zip(&self.thread_shares).filter_map(|(stage, share)| {
            Some((true, Assumed::ThreadShare { round: stage.id, share: (*share)? }))
        });
        let notes = [
            (!had_room(run), Assumed::Containers(fleet.peak)),
            (had_room(run), Assumed::SpareContainers(fleet.peak * spare_containers::TIMES)),
            (true, Assumed::Launch(time(self.launch))),
            (
                matches!(run.particulars, Particulars::Hadoop(it) if it.is_uber),
                Assumed::UberStartsFree,
            ),
            (has_reducers, Assumed::SlowStart(self.slow_start)),
            (has_reducers && self.fetching.is_none(), Assumed::NoFetching),
        ];
        those(notes.into_iter().chain(shares))
    }
}

pub(super) fn events(run: &Measurements, history: &History) -> Vec<Event> {
    let count =
        |is_one: fn(&Attempt) -> bool| run.attempts().filter(|it| is_one(it)).count() as u64;
    let restarts = u64::from(history.masters.saturating_sub(1));
    let failed = count(|it| matches!(it.task.end, TaskEnd::Threw(_)));
    let lost = count(|it| it.task.output_lost);
    those([
        (restarts > 0, Event::MasterRestarts(restarts)),
        (failed > 0 && run.failure().is_none(), Event::FailedAttempts(failed)),
        (lost > 0, Event::LostMapOutputs(lost)),
        (history.is_uber, Event::Uber),
    ])
}
