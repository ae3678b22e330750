//! The cluster at one instant of a run: the pieces that wait, and each worker with what it runs
//! and holds.
//!
//! `index` and `events` are worked out once for a run. `instant` looks one moment up in them, and
//! the other modules draw that moment or put it in words.

mod captions;
mod choices;
mod events;
mod floor;
mod grid;
mod index;
mod instant;
mod pool;
mod queues;
mod stream;
#[cfg(test)]
mod tests;
mod worker;

use std::{cell::OnceCell, collections::BTreeMap};

use self::{
    events::Events,
    floor::{Place, Seating},
    index::Index,
    instant::{Job, State, Worker},
};
use super::Scene;
use crate::{
    dialect::Dialect,
    figure::{Drawing, Figure, Key, Look, Paint, Pattern, Rect, Spot, Table, Tone, Unit},
    order,
    scenario::Output,
    units::Time,
    wording::duration,
};

const PIECE: Paint = Paint::USEFUL;
const AGAIN: Paint = Paint::solid(Tone::Redone);
const OUTPUT: Paint = Paint::solid(Tone::Good);
const PIN: Paint = Paint::solid(Tone::Overhead);
const DEAD_PIN: Paint = Paint { pattern: Pattern::Rising, ..PIN };
const WORKING_MEMORY: Paint = Paint::solid(Tone::PrimaryLight);
const LOST: Paint = Paint::ABANDONED;

/// From this width on, the queues stand beside the workers and not above them.
const WIDE: f64 = 560.0;
const WIDE_HEIGHT: f64 = 288.0;
/// An event is still shown for this share of the run after it.
const LINGERING: f64 = 0.1;

/// What is worked out once for a run.
pub(super) struct Prepared {
    /// One for each job.
    indexes: Vec<OnceCell<Index>>,
    seating: Seating,
    events: Events,
}

impl Prepared {
    fn of(Scene { scenario, run, .. }: &Scene) -> Self {
        let jobs = run.pool.as_ref().map_or(1, |pool| pool.jobs.len());
        let indexes = std::iter::repeat_with(OnceCell::new).take(jobs).collect();
        Self { indexes, seating: Seating::of(run), events: Events::of(scenario, run) }
    }
}

/// The drawing under way.
struct Canvas {
    drawing: Drawing,
    dialect: Dialect,
    /// How long a movement takes. Nothing moves in a still.
    motion: Time,
    /// By job and round: the head of each queue that is shown.
    heads: BTreeMap<(usize, usize), Rect>,
    /// What is on its way, to be drawn over everything else.
    flying: Vec<(Rect, Look)>,
}

impl Canvas {
    fn add(&mut self, rect: Rect, look: Look) {
        self.drawing.add(rect, look);
    }

    /// How far a movement that began so long ago has got, unless it is over.
    fn moved(&self, since: Time, movements: f64) -> Option<f64> {
        let share = since.seconds() / (self.motion.seconds() * movements);
        (share < 1.0).then_some(share * share * (3.0 - 2.0 * share))
    }

    fn fly(&mut self, [from, to]: [Rect; 2], share: f64, tone: Tone) {
        self.flying.push((from.towards(to, share), Look::solid(tone).rounded(2.0)));
    }
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, window, dialect, .. } = *scene;
    let prepared = scene.views.cluster.get_or_init(|| Prepared::of(scene));
    let now = moment(scene);
    let lingering = Time::from_seconds((window.to - window.from) * LINGERING);
    let jobs = Job::all(scene, prepared, now, lingering);
    let places = match &run.pool {
        Some(pool) => pool::places(pool, &jobs, now),
        None => prepared.seating.places(&jobs[0]),
    };

    let mut canvas = Canvas {
        drawing: Drawing { moments: prepared.events.gravest(), ..Drawing::default() },
        dialect,
        motion: Time::from_seconds(window.motion.unwrap_or(0.0)),
        heads: BTreeMap::new(),
        flying: Vec::new(),
    };
    let [side, floor] = divide(scene, places.len());
    (canvas.drawing.width, canvas.drawing.height) = (floor.right(), floor.bottom());
    match (&run.pool, &run.continuous) {
        (Some(pool), _) => pool::draw_jobs(
            &mut canvas,
            (pool, now),
            &scene.scenario.series_of_jobs(),
            &jobs,
            &places,
            side,
        ),
        (_, Some(flow)) => stream::draw_backlog(&mut canvas, &jobs[0], flow, side),
        _ => queues::draw_rounds(&mut canvas, &jobs[0], &places, side),
    }
    let boxes = floor::draw(&mut canvas, &places, floor);
    let Canvas { mut drawing, flying, .. } = canvas;
    flying.into_iter().for_each(|(rect, look)| drawing.add(rect, look));

    // Nobody can point at one of a great many workers while they flicker.
    let has_spots = window.motion.is_none() || places.len() <= 100;
    let spot = |(place, rect): (&Place, Rect)| {
        let worker = place.worker.as_ref().filter(|_| has_spots)?;
        let spot = Spot::over(0, rect.edges(), captions::of_worker(scene, worker));
        Some(Spot { choices: choices::for_worker(scene, worker, now), ..spot })
    };
    Figure {
        title: format!("The cluster at {}", duration(now.seconds())),
        finding: captions::of_events(scene, prepared.events.shown(now, lingering)),
        note: captions::of_instant(dialect, &jobs, &places),
        legend: legend(scene),
        drawing: Some(drawing),
        spots: places.iter().zip(boxes).filter_map(spot).collect(),
        choices: choices::for_cluster(scene, now),
        table: table(scene, &places),
        playhead: Some(now.seconds()),
        ..scene.over_time()
    }
}

/// Unless one is asked for, a moment early in the run at which something is running.
fn moment(Scene { run, window, .. }: &Scene) -> Time {
    let early = run.attempts.get(run.attempts.len() / 5);
    let usual = early.map_or(window.to * 0.35, |it| (it.start + it.length().scaled(0.6)).seconds());
    Time::from_seconds(window.playhead.unwrap_or(usual)).min(run.summary.end)
}

/// The room for what waits, and that for the workers.
fn divide(Scene { run, window, .. }: &Scene, places: usize) -> [Rect; 2] {
    let width = window.pixels as f64;
    if width >= WIDE {
        let side = (width * 0.24).clamp(170.0, 250.0).round();
        let start = side + (width * 0.03).round();
        return [(0.0, side), (start, width - start)]
            .map(|(x, width)| Rect::new(x, 0.0, width, WIDE_HEIGHT));
    }
    let queues = run.pool.as_ref().map_or(run.rounds.len(), |pool| pool.jobs.len());
    let side = 40.0 * if run.continuous.is_some() { 3.0 } else { queues.clamp(2, 3) as f64 };
    let floor = (places.div_ceil(3) as f64 * 92.0).clamp(120.0, 300.0);
    [Rect::new(0.0, 0.0, width, side), Rect::new(0.0, side + 6.0, width, floor)]
}

/// It is the same at every instant, so it tells nothing of what is to come.
fn legend(Scene { scenario, run, dialect, .. }: &Scene) -> Vec<Key> {
    let kept = match scenario.job.output() {
        Output::Worker => "Held output",
        Output::Server => "Output on the machine",
        Output::Durable => "Stored output",
    };
    let (has_pins, is_batch) = (!run.pins.is_empty(), run.pool.is_none());
    let keys = match run.continuous {
        Some(_) => vec![
            (true, "Key group", PIECE),
            (true, "Stopped", Paint::faint(Tone::Muted)),
            (true, "Replaying", AGAIN),
        ],
        None => vec![
            (is_batch, "{piece}", PIECE),
            (run.rounds.iter().any(|round| !round.reads.is_empty()), kept, OUTPUT),
            (run.memory.is_some(), "{piece}s' memory", WORKING_MEMORY),
            (has_pins, "{pin}", PIN),
            (has_pins, "Dead {pin}", DEAD_PIN),
            (is_batch, "To do again", AGAIN),
            (!is_batch, "Starting", Paint::STARTING),
        ],
    };
    let keys = keys.into_iter().chain([(true, "Lost", LOST)]).filter(|key| key.0);
    keys.map(|(_, label, paint)| Key::area(dialect.heading(label), paint)).collect()
}

/// A row for each worker that is there.
fn table(scene: &Scene, places: &[Place]) -> Table {
    let is_there = |it: &&Worker| !matches!(it.state, State::Gone | State::Done);
    let workers = places.iter().filter_map(|place| place.worker.as_ref()).filter(is_there);
    let mut workers: Vec<_> = workers.collect();
    order::sort_by_key(&mut workers, |worker| worker.name.into());
    let mut list = scene.listing(&workers);
    list.add("worker", Unit::Count, |it| it.name).headed("{worker}");
    list.add("machine", Unit::Count, |it| it.machine);
    list.add("state", Unit::Number, |it| it.state.name());
    list.add("running", Unit::Count, |it| it.running());
    if let Some(pool) = &scene.run.pool {
        let job = |it: &Worker| it.tenure.as_ref().map(|it| &pool.jobs[it.job.place]);
        list.add("job", Unit::Number, |it| job(it).map(|job| &job.name));
        list.add("group", Unit::Number, |it| Some(&pool.groups[job(it)?.group?].name));
    }
    list.table
}
