//! The index behind the timeline: for each lane, when its threads did what.

use super::{
    Window,
    coverage::{Coverage, Spans},
};
use crate::{
    figure::{Paint, Tone},
    run::{Attempt, Fate, Run, WorkerLife},
    units::Time,
};

/// With more threads than this, a lane stands for several.
const MOST_LANES: usize = 96;
const GROUPED_LANES: usize = 64;

/// What a thread can be doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Activity {
    /// Its worker is being paid for. Every other activity is drawn over this one, which shows
    /// through as idle time.
    #[default]
    Present,
    Useful,
    /// Useful work in every second round.
    UsefulOdd,
    Overhead,
    Starting,
    Redone,
    Abandoned,
    Failed,
}

/// How many threads are at each activity.
pub(super) type Census = [f64; ACTIVITIES.len()];

/// In the order of declaration, each with a template of its name.
pub(super) const ACTIVITIES: [(Activity, &str, Paint); 8] = [
    (Activity::Present, "Idle", Paint::IDLE),
    (Activity::Useful, "Useful", Paint::USEFUL),
    (Activity::UsefulOdd, "Useful, next {round}", Paint::solid(Tone::PrimaryLight)),
    (Activity::Overhead, "Overhead", Paint::OVERHEAD),
    (Activity::Starting, "Starting", Paint::STARTING),
    (Activity::Redone, "Redone", Paint::REDONE),
    (Activity::Abandoned, "Abandoned", Paint::ABANDONED),
    (Activity::Failed, "Failed", Paint::FAILED),
];

#[derive(Default)]
pub(super) struct Lane {
    /// The worker of its first thread.
    pub worker: u32,
    activities: [Coverage; ACTIVITIES.len()],
    /// Its attempts' places in the run, in order. Kept only for a lane of one thread.
    attempts: Vec<u32>,
}

pub(super) struct Lanes {
    pub lanes: Vec<Lane>,
    pub threads_per_lane: usize,
    pub most_remaining: u32,
}

impl Lanes {
    pub fn of(run: &Run) -> Self {
        let mut first_threads = Vec::with_capacity(run.workers.len());
        let mut threads = 0;
        for worker in &run.workers {
            first_threads.push(threads);
            threads += worker.threads as usize;
        }
        let threads_per_lane = threads_per_lane(threads, run.summary.threads.max(1) as usize);
        let mut lanes: Vec<Lane> =
            (0..threads.div_ceil(threads_per_lane)).map(|_| Lane::default()).collect();
        let mut spans: Vec<[Spans; ACTIVITIES.len()]> =
            lanes.iter().map(|_| Default::default()).collect();
        for (number, (worker, &first)) in run.workers.iter().zip(&first_threads).enumerate().rev() {
            for thread in first..first + worker.threads as usize {
                let lane = thread / threads_per_lane;
                lanes[lane].worker = number as u32;
                for (activity, from, to) in life(worker) {
                    spans[lane][activity as usize].add(from, to);
                }
            }
        }
        for (place, thread) in run.threads_taken() {
            let attempt = &run.attempts[place];
            let Some(first) = first_threads.get(attempt.worker as usize) else { continue };
            let lane = (first + thread as usize) / threads_per_lane;
            let Some(spans) = spans.get_mut(lane) else { continue };
            for &(activity, from, to) in &stretches(attempt) {
                spans[activity as usize].add(from, to);
            }
            if threads_per_lane == 1 {
                lanes[lane].attempts.push(place as u32);
            }
        }
        for (lane, spans) in lanes.iter_mut().zip(spans) {
            lane.activities = spans.map(|spans| Coverage::of(spans.changes()));
        }
        let most_remaining = run.remaining.iter().map(|step| step.1).max().unwrap_or(0);
        Self { lanes, threads_per_lane, most_remaining }
    }

    pub fn occurs(&self, activity: Activity) -> bool {
        self.lanes.iter().any(|lane| !lane.activities[activity as usize].is_empty())
    }

    pub fn at(&self, moment: f64) -> Census {
        std::array::from_fn(|activity| {
            self.lanes.iter().map(|lane| lane.activities[activity].at(moment)).sum()
        })
    }
}

/// Whole workers, where a lane holds more than one.
fn threads_per_lane(threads: usize, threads_per_worker: usize) -> usize {
    match threads.div_ceil(GROUPED_LANES) {
        _ if threads <= MOST_LANES => 1,
        least => least.next_multiple_of(threads_per_worker),
    }
}

/// The time of each of a worker's threads, before its attempts are drawn over it.
pub(super) fn life(worker: &WorkerLife) -> [(Activity, Time, Time); 2] {
    let WorkerLife { granted, ready, left, .. } = *worker;
    [(Activity::Present, granted, left), (Activity::Starting, granted, ready.min(left))]
}

/// An attempt's time by activity. The record does not say when in an attempt its overhead and
/// rebuilding fell, so they are put first.
#[inline]
pub(super) fn stretches(attempt: &Attempt) -> [(Activity, Time, Time); 3] {
    let activity = match attempt.fate {
        Fate::Useful if attempt.round.is_multiple_of(2) => Activity::Useful,
        Fate::Useful => Activity::UsefulOdd,
        Fate::Redone => Activity::Redone,
        Fate::Abandoned => Activity::Abandoned,
        Fate::Failed(_) => Activity::Failed,
    };
    let [overhead, rebuilding] = if attempt.fate == Fate::Useful {
        [attempt.overhead, attempt.rebuilding]
    } else {
        [Time::ZERO; 2]
    };
    let ready = (attempt.start + overhead).min(attempt.end);
    let rebuilt = (ready + rebuilding).min(attempt.end);
    [
        (Activity::Overhead, attempt.start, ready),
        (Activity::Redone, ready, rebuilt),
        (activity, rebuilt, attempt.end),
    ]
}

impl Lane {
    /// The places of its attempts in the window. One thread's attempts end in the order in which
    /// they start.
    pub fn attempts_in(&self, run: &Run, window: Window) -> &[u32] {
        let attempt = |place: &u32| &run.attempts[*place as usize];
        let first =
            self.attempts.partition_point(|place| attempt(place).end.seconds() <= window.from);
        let later = &self.attempts[first..];
        &later[..later.partition_point(|place| attempt(place).start.seconds() < window.to)]
    }

    /// What shows in each column between `edges`, with like neighbours merged. The lane's threads
    /// are also counted into `censuses`, as each column ends.
    pub fn merged(&self, edges: &[f64], threads: usize, censuses: &mut [Census]) -> Vec<Stretch> {
        let mut columns = vec![Column::default(); edges.len() - 1];
        for (coverage, &(activity, ..)) in self.activities.iter().zip(&ACTIVITIES) {
            if !coverage.is_empty() {
                coverage.between(edges, |place, time, level| {
                    columns[place].add(activity, time);
                    censuses[place][activity as usize] += level;
                });
            }
        }
        let mut merged: Vec<Stretch> = Vec::new();
        let mut show = |column: usize, activity: Activity, time: f64| {
            let (from, to) = (edges[column], edges[column + 1]);
            let Some(fill) = quarters(time, (to - from) * threads as f64) else { return };
            match merged.last_mut() {
                Some(last) if last.activity == activity && last.fill == fill && last.to == from => {
                    last.to = to;
                }
                _ => merged.push(Stretch { activity, fill, from, to }),
            }
        };
        for (place, column) in columns.iter().enumerate() {
            show(place, Activity::Present, column.present);
        }
        for (place, column) in columns.iter().enumerate() {
            show(place, column.chief, column.busy);
        }
        merged
    }
}

/// Neighbouring columns of a lane that look the same.
pub(super) struct Stretch {
    pub activity: Activity,
    /// The share of the lane's height.
    pub fill: f64,
    pub from: f64,
    pub to: f64,
}

/// A share of a column's thread time in quarters, of which anything over a trace gets one.
#[inline]
fn quarters(time: f64, room: f64) -> Option<f64> {
    (time * 1000.0 > room).then(|| f64::from(((time / room * 4.0 + 0.5) as i32).clamp(1, 4)) / 4.0)
}

/// A column's thread time, and the activity that stands for the busy part.
#[derive(Clone, Copy, Default)]
struct Column {
    present: f64,
    busy: f64,
    chief: Activity,
    weight_of_chief: f64,
}

impl Column {
    /// Lost time counts threefold, so that it is not hidden.
    #[inline]
    fn add(&mut self, activity: Activity, time: f64) {
        if activity == Activity::Present {
            self.present = time;
            return;
        }
        self.busy += time;
        let weight = if activity >= Activity::Redone { time * 3.0 } else { time };
        if weight >= self.weight_of_chief {
            (self.chief, self.weight_of_chief) = (activity, weight);
        }
    }
}
