//! The index behind the timeline: for each lane, when its threads did what.

use super::Window;
use super::coverage::Coverage;
use crate::figure::{Paint, Tone};
use crate::run::{Attempt, Fate, Run};
use crate::units::Time;

/// With more threads than this, a lane stands for several.
const MOST_LANES: usize = 96;
const GROUPED_LANES: usize = 64;

/// What a thread can be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    /// Its worker is being paid for. Every other activity is drawn over this one, which shows
    /// through as idle time.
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

/// In the order of declaration.
pub(super) const ACTIVITIES: [(Activity, &str, Paint); 8] = [
    (Activity::Present, "Idle", Paint::IDLE),
    (Activity::Useful, "Useful", Paint::USEFUL),
    (Activity::UsefulOdd, "Useful, next round", Paint::solid(Tone::PrimaryLight)),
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
    pub activities: [Coverage; ACTIVITIES.len()],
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
        for (number, (worker, &first)) in run.workers.iter().zip(&first_threads).enumerate().rev() {
            let end = first + worker.threads as usize;
            let places = first / threads_per_lane..end.div_ceil(threads_per_lane);
            for (place, lane) in places.clone().zip(&mut lanes[places]) {
                let shared =
                    end.min((place + 1) * threads_per_lane) - first.max(place * threads_per_lane);

                lane.worker = number as u32;
                lane.add(Activity::Present, worker.granted, worker.left, shared);
                lane.add(Activity::Starting, worker.granted, worker.ready.min(worker.left), shared);
            }
        }
        for (place, attempt) in run.attempts.iter().enumerate() {
            let thread = first_threads
                .get(attempt.worker as usize)
                .map(|first| first + attempt.thread as usize);
            let Some(lane) = thread.and_then(|thread| lanes.get_mut(thread / threads_per_lane))
            else {
                continue;
            };
            stretches(attempt)
                .into_iter()
                .for_each(|(activity, from, to)| lane.add(activity, from, to, 1));
            if threads_per_lane == 1 {
                lane.attempts.push(place as u32);
            }
        }
        lanes.iter_mut().flat_map(|lane| &mut lane.activities).for_each(Coverage::seal);
        let most_remaining = run.remaining.iter().map(|step| step.1).max().unwrap_or(0);
        Self { lanes, threads_per_lane, most_remaining }
    }

    pub fn occurs(&self, activity: Activity) -> bool {
        self.lanes.iter().any(|lane| !lane.activities[activity as usize].is_empty())
    }

    /// How many threads are at each activity.
    pub fn at(&self, moment: f64) -> [f64; ACTIVITIES.len()] {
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

/// An attempt's time by activity. The record does not say when in an attempt its overhead and
/// rebuilding fell, so they are put first.
pub(super) fn stretches(attempt: &Attempt) -> [(Activity, Time, Time); 3] {
    let (activity, overhead, rebuilding) = match attempt.fate {
        Fate::Useful => {
            let activity = if attempt.round.is_multiple_of(2) {
                Activity::Useful
            } else {
                Activity::UsefulOdd
            };
            (activity, attempt.overhead, attempt.rebuilding)
        }
        Fate::Redone => (Activity::Redone, Time::ZERO, Time::ZERO),
        Fate::Abandoned => (Activity::Abandoned, Time::ZERO, Time::ZERO),
        Fate::Failed(_) => (Activity::Failed, Time::ZERO, Time::ZERO),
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
    fn add(&mut self, activity: Activity, from: Time, to: Time, threads: usize) {
        self.activities[activity as usize].add(from.seconds(), to.seconds(), threads as f64);
    }

    /// The places of its attempts in the window. One thread's attempts end in the order in which
    /// they start.
    pub fn attempts_in(&self, run: &Run, window: Window) -> &[u32] {
        let attempt = |place: &u32| &run.attempts[*place as usize];
        let first =
            self.attempts.partition_point(|place| attempt(place).end.seconds() <= window.from);
        let later = &self.attempts[first..];
        &later[..later.partition_point(|place| attempt(place).start.seconds() < window.to)]
    }

    /// What shows in each column between `edges`, with like neighbours merged.
    pub fn merged(&self, edges: &[f64], threads: usize) -> Vec<Stretch> {
        let mut columns = vec![[0.0; ACTIVITIES.len()]; edges.len() - 1];
        for (activity, coverage) in
            self.activities.iter().enumerate().filter(|(_, coverage)| !coverage.is_empty())
        {
            let mut before = coverage.before(edges[0]);
            for (column, &edge) in columns.iter_mut().zip(&edges[1..]) {
                let through = coverage.before(edge);
                column[activity] = through - std::mem::replace(&mut before, through);
            }
        }
        let mut merged: Vec<Stretch> = Vec::new();
        for layer in [presence, work] {
            for (times, edge) in columns.iter().zip(edges.windows(2)) {
                let Some((activity, fill)) = layer(times, (edge[1] - edge[0]) * threads as f64)
                else {
                    continue;
                };
                match merged.last_mut() {
                    Some(last)
                        if (last.activity, last.fill, last.to) == (activity, fill, edge[0]) =>
                    {
                        last.to = edge[1]
                    }
                    _ => merged.push(Stretch { activity, fill, from: edge[0], to: edge[1] }),
                }
            }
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
fn quarters(time: f64, room: f64) -> Option<f64> {
    (time > room / 1000.0).then(|| (time / room * 4.0).round().clamp(1.0, 4.0) / 4.0)
}

fn presence(times: &[f64; ACTIVITIES.len()], room: f64) -> Option<(Activity, f64)> {
    Some((Activity::Present, quarters(times[Activity::Present as usize], room)?))
}

/// The activity that stands for a column's busy time. Lost time counts threefold, so that it is
/// not hidden.
fn work(times: &[f64; ACTIVITIES.len()], room: f64) -> Option<(Activity, f64)> {
    let weight =
        |place: usize| times[place] * if place >= Activity::Redone as usize { 3.0 } else { 1.0 };
    let most = (1..times.len()).max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
    Some((ACTIVITIES[most].0, quarters(times[1..].iter().sum(), room)?))
}
