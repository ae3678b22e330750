//! What happens in a run, in order, as facts for its captions.

use std::collections::BTreeMap;

use super::{super::pins::last_use, index::output_gone};
use crate::{
    order,
    run::{Departure, Ending, Fate, Origin, Run},
    scenario::{Job, Output, Scenario},
    units::Time,
};

/// No more than this many are looked back over, or marked on the scrubber.
const MOST: usize = 64;
const GRAVE: u8 = 4;

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub at: Time,
    /// Its place in its pool, or 0.
    pub job: usize,
    pub what: What,
}

/// Rounds, attempts, pins and stops are given by their places in the job's run.
#[derive(Clone, Copy)]
pub(super) enum What {
    Arrives,
    Ends,
    RoundBegins(usize),
    LastPieceOut(usize),
    Again {
        round: usize,
        pieces: u32,
    },
    Fails(usize),
    Granted(Workers),
    Ready(Workers),
    Marked(Workers),
    Leave(Workers, Departure, Loss),
    /// Without any worker leaving: its machine has gone, or the job starts over.
    OutputLost(u32),
    Evicted(usize),
    Dead(usize),
    Released(usize),
    Saved,
    Stops(usize),
    Resumes(usize),
    CatchesUp,
    Input(f64),
}

/// Those to which the same happens at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Workers {
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Loss {
    pub running: u32,
    pub output: u32,
    pub parts: u32,
    /// Pieces whose output was sent to other workers in time.
    pub saved: u32,
}

impl What {
    /// A weightier event keeps the caption for a while, though lighter ones follow it.
    fn weight(self) -> u8 {
        match self {
            Self::Ends => GRAVE + 1,
            Self::Leave(_, Departure::Released, _) => 1,
            Self::Leave(..) | Self::OutputLost(_) | Self::Fails(_) => GRAVE,
            // Or a job that runs again would still be said to stop.
            Self::Stops(_) | Self::Resumes(_) => GRAVE,
            Self::Marked(_) | Self::Arrives => 3,
            Self::Again { .. } | Self::Granted(_) | Self::Evicted(_) => 2,
            Self::Ready(_) | Self::RoundBegins(_) | Self::CatchesUp | Self::Input(_) => 2,
            Self::Dead(_) | Self::Released(_) => 1,
            Self::LastPieceOut(_) | Self::Saved => 0,
        }
    }
}

pub(super) struct Events(Vec<Event>);

impl Events {
    pub fn of(scenario: &Scenario, run: &Run) -> Self {
        let mut events = Vec::new();
        let mut add = |job: usize, arrived: Time, run: &Run, written: &Job| {
            let mut add = |at: Time, what| events.push(Event { at: arrived + at, job, what });
            of_flow(run, &mut add);
            of_workers(run, written.output(), &mut add);
            of_pieces(run, &mut add);
            of_pins(run, &mut add);
            add(run.summary.end, What::Ends);
            if scenario.is_pool() {
                add(Time::ZERO, What::Arrives);
            }
        };
        match &run.pool {
            None => add(0, Time::ZERO, run, &scenario.job),
            Some(pool) => (pool.jobs.iter().zip(&scenario.jobs).enumerate())
                .for_each(|(place, (it, written))| add(place, it.arrived, &it.run, &written.job)),
        }
        order::sort_by_key(&mut events, |event| event.what.weight().into());
        order::sort_by_key(&mut events, |event| event.at.0);
        Self(events)
    }

    /// The one that has the caption now, and the next weightiest of the same instant.
    pub fn shown(&self, now: Time, lingering: Time) -> Vec<Event> {
        let past = &self.0[..self.0.partition_point(|event| event.at <= now)];
        let recent = past.len().saturating_sub(MOST)..past.len();
        let recent = recent.filter(|&place| now <= past[place].at + lingering);
        let chief = recent.max_by_key(|&place| past[place].what.weight());
        let Some(chief) = chief.or(past.len().checked_sub(1)) else { return Vec::new() };
        let Event { at, what, .. } = past[chief];
        let most = if matches!(what, What::Ends | What::Fails(_)) { 1 } else { 2 };
        past[..=chief].iter().rev().take_while(|event| event.at == at).take(most).copied().collect()
    }

    /// When something is lost, in seconds.
    pub fn gravest(&self) -> Vec<f64> {
        let grave = self.0.iter().filter(|event| event.what.weight() == GRAVE);
        let grave = grave.filter(|event| !matches!(event.what, What::Stops(_) | What::Resumes(_)));
        grave.take(MOST).map(|event| event.at.seconds()).collect()
    }
}

type Add<'a> = &'a mut dyn FnMut(Time, What);

fn of_workers(run: &Run, output: Output, add: Add) {
    let mut groups: [BTreeMap<Time, Workers>; 4] = Default::default();
    for (number, life) in (0..).zip(&run.workers) {
        let is_added = life.origin != Origin::Initial || life.granted > Time::ZERO;
        let moments = [
            is_added.then_some(life.granted),
            (life.granted < life.ready && life.ready < life.left).then_some(life.ready),
            life.marked.filter(|&at| at < life.left),
            (life.departure != Departure::JobEnded).then_some(life.left),
        ];
        for (group, at) in groups.iter_mut().zip(moments) {
            let Some(at) = at else { continue };
            group.entry(at).or_insert(Workers { first: number, count: 0 }).count += 1;
        }
    }
    let mut losses = BTreeMap::<Time, Loss>::new();
    for attempt in run.attempts.iter().filter(|it| !it.fate.is_completion()) {
        if attempt.end == run.workers[attempt.worker as usize].left {
            losses.entry(attempt.end).or_default().running += 1;
        }
    }
    for gone in output_gone(run, output) {
        let loss = losses.entry(gone.at).or_default();
        *(if gone.to.is_some() { &mut loss.saved } else { &mut loss.output }) += 1;
    }
    for holding in run.holdings.iter().filter(|it| it.ending == Ending::Lost) {
        losses.entry(holding.until).or_default().parts += 1;
    }

    let [granted, ready, marked, left] = groups;
    granted.into_iter().for_each(|(at, workers)| add(at, What::Granted(workers)));
    ready.into_iter().for_each(|(at, workers)| add(at, What::Ready(workers)));
    marked.into_iter().for_each(|(at, workers)| add(at, What::Marked(workers)));
    for (at, workers) in left {
        let departure = run.workers[workers.first as usize].departure;
        add(at, What::Leave(workers, departure, losses.remove(&at).unwrap_or_default()));
    }
    for (at, loss) in losses.into_iter().filter(|(_, loss)| loss.output > 0) {
        add(at, What::OutputLost(loss.output));
    }
}

fn of_pieces(run: &Run, add: Add) {
    let mut last_out = vec![Time::ZERO; run.rounds.len()];
    for (place, attempt) in run.attempts.iter().enumerate() {
        let last = &mut last_out[attempt.round as usize];
        match attempt.fate {
            Fate::Useful if !attempt.is_copy => *last = attempt.start.max(*last),
            Fate::Failed(_) => add(attempt.end, What::Fails(place)),
            _ => {}
        }
    }
    let rounds = run.rounds.iter().zip(last_out).enumerate().filter(|_| run.continuous.is_none());
    for (place, (round, last_out)) in rounds {
        let Some(started) = round.started else { continue };
        add(started, What::RoundBegins(place));
        if started < last_out && round.finished.is_some() {
            add(last_out, What::LastPieceOut(place));
        }
    }
    let mut again = BTreeMap::<_, i32>::new();
    for change in &run.queued {
        if run.rounds[change.round as usize].started.is_some_and(|at| at < change.at) {
            *again.entry((change.at, change.round as usize)).or_default() += change.pieces;
        }
    }
    // Of those at one instant the last is told, and the earliest round's loss is the surprise.
    for ((at, round), pieces) in again.into_iter().rev().filter(|(_, pieces)| *pieces > 0) {
        add(at, What::Again { round, pieces: pieces as u32 });
    }
}

fn of_pins(run: &Run, add: Add) {
    let evicted = run.holdings.iter().filter(|it| it.ending == Ending::Evicted);
    for (at, pin) in order::set_of(evicted.map(|it| (it.until, it.pin as usize))) {
        add(at, What::Evicted(pin));
    }
    for (place, pin) in run.pins.iter().enumerate().filter(|(_, pin)| pin.created.is_some()) {
        let last_use = last_use(run, pin);
        if last_use < pin.released.unwrap_or(run.summary.end) {
            add(last_use, What::Dead(place));
        }
        pin.released.into_iter().for_each(|at| add(at, What::Released(place)));
    }
}

fn of_flow(run: &Run, add: Add) {
    let Some(flow) = &run.continuous else { return };
    flow.recovery_points.iter().for_each(|&at| add(at, What::Saved));
    flow.input.iter().for_each(|&(at, rate)| add(at, What::Input(rate)));
    for (place, stop) in flow.stops.iter().enumerate() {
        add(stop.at, What::Stops(place));
        stop.resumed.into_iter().for_each(|at| add(at, What::Resumes(place)));
    }
    let caught_up = flow.behind.iter().map(|it| it.1).filter(|&at| at < run.summary.end);
    caught_up.for_each(|at| add(at, What::CatchesUp));
}
