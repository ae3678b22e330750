//! The picture in words: its events, its workers, and the whole of one instant.

use super::{
    super::backlog::backlog_at,
    Place, Scene,
    events::{Event, Loss, What, Workers},
    instant::{Job, State, Tenure, Worker},
};
use crate::{
    dialect::Dialect,
    error::quoted,
    figure::Tone,
    run::{Departure, Failure, Fate, Outcome, Run, StopCause, key_groups_of},
    scenario::Actor,
    wording::{self, capitalized, count, duration, number, percent, plural},
};

pub(super) fn of_events(scene: &Scene, events: Vec<Event>) -> String {
    let Some(first) = events.first() else { return "Nothing has happened yet.".into() };
    let mut text = format!("At {}", duration(first.at.seconds()));
    for (place, event) in events.iter().enumerate() {
        let pooled = scene.run.pool.as_ref().map(|pool| &pool.jobs[event.job]);
        let teller = Teller {
            dialect: scene.dialect,
            run: pooled.map_or(scene.run, |job| &job.run),
            job: pooled.map_or("the job".into(), |job| quoted(&job.name)),
            seats: pooled.map(|job| &job.seats[..]),
        };
        let clause = teller.tell(event.what);
        text += &if place == 0 {
            format!(", {clause}.")
        } else {
            format!(" {}.", capitalized(&clause))
        };
    }
    text
}

struct Teller<'a> {
    dialect: Dialect,
    run: &'a Run,
    job: String,
    /// In a pool, which numbers the workers in its own way.
    seats: Option<&'a [u32]>,
}

impl Teller<'_> {
    fn tell(&self, what: What) -> String {
        let Self { dialect: Dialect { piece, pin, .. }, run, job, .. } = self;
        let whose = if self.seats.is_some() { format!(" of {job}") } else { String::new() };
        let round = |place: usize| format!("{}{whose}", quoted(&run.rounds[place].name));
        let pinned = |place: usize| format!("the {pin} {}", quoted(&run.pins[place].name));
        let records = |count: f64| plural(count.round() as u64, "record");
        let stop = |place: usize| &run.continuous.as_ref().expect("only a flow stops").stops[place];
        match what {
            What::Arrives => format!("{job} arrives"),
            What::Ends => format!("{job} {}", self.ending()),
            What::RoundBegins(it) => {
                format!(
                    "{} begins to hand out its {}",
                    round(it),
                    piece.count(run.rounds[it].pieces)
                )
            }
            What::LastPieceOut(it) => format!("the last {piece} of {} goes out", round(it)),
            What::Again { round: it, pieces } => {
                format!("{} of {} must be done again", piece.count(pieces), round(it))
            }
            What::Fails(place) => {
                let attempt = &run.attempts[place];
                let how = match attempt.fate {
                    Fate::Failed(Failure::Refused | Failure::Killed) => "runs out of memory",
                    Fate::Failed(Failure::Fetch) => "finds its input gone",
                    _ => "fails",
                };
                let on = self.workers(Workers { first: attempt.worker, count: 1 }).0;
                format!(
                    "{piece} {} of {} {how} on {on}",
                    attempt.piece,
                    round(attempt.round as usize)
                )
            }
            What::Granted(it) => format!("{job} is given {}", self.workers(it).0),
            What::Ready(it) => self.workers_are(it, "ready for work"),
            What::Marked(it) => self.workers_are(it, &format!("asked back from {job}")),
            What::Leave(it, departure, loss) => {
                let how = match departure {
                    Departure::JobEnded | Departure::Released => "handed back".into(),
                    Departure::Reclaimed(_) if self.seats.is_some() => format!("taken from {job}"),
                    Departure::Reclaimed(_) => "taken".into(),
                    Departure::Provider => "taken by the provider".into(),
                    Departure::Killed => "killed for using too much memory".into(),
                    Departure::Lost(Actor::Failure) => "killed".into(),
                    Departure::Lost(_) => "lost, machine and all".into(),
                };
                self.workers_are(it, &how) + &self.loss(loss)
            }
            What::OutputLost(pieces) => format!("the output of {} is lost", piece.count(pieces)),
            What::Evicted(it) => format!("part of {} is pushed out of memory", pinned(it)),
            What::Dead(it) => format!("{} has no reader left, but keeps its memory", pinned(it)),
            What::Released(it) => format!("{} is released", pinned(it)),
            What::Saved => format!("{job} saves {}", self.dialect.recovery_point.a()),
            What::Stops(it) => {
                let why = match stop(it).cause {
                    StopCause::NoWorkers => " for want of threads",
                    StopCause::Grant | StopCause::Width | StopCause::Release => " to rescale",
                    _ => "",
                };
                match stop(it).rolled_back {
                    ..0.5 => format!("{job} stops{why}"),
                    lost => format!("{job} stops{why}, with {} to replay", records(lost)),
                }
            }
            What::Resumes(it) => {
                format!(
                    "{job} runs again, with {} of its key groups moved",
                    percent(stop(it).moved_share)
                )
            }
            What::CatchesUp => format!("{job} has caught up"),
            What::Input(rate) => format!("{} records a second begin to reach {job}", number(rate)),
        }
    }

    fn ending(&self) -> &'static str {
        match self.run.summary.outcome {
            _ if self.run.continuous.is_some() => "is followed no further",
            Outcome::Finished => "finishes",
            Outcome::Failed => "fails",
            Outcome::Stalled => "stalls",
            Outcome::CutOff => "is cut off",
        }
    }

    fn workers(&self, Workers { first, count }: Workers) -> (String, &'static str) {
        let (worker, name) =
            (self.dialect.worker, self.seats.map_or(first, |it| it[first as usize]));
        if count == 1 { (format!("{worker} {name}"), "is") } else { (worker.count(count), "are") }
    }

    fn workers_are(&self, workers: Workers, how: &str) -> String {
        let (who, are) = self.workers(workers);
        format!("{who} {are} {how}")
    }

    fn loss(&self, loss: Loss) -> String {
        let lost = losses(self.dialect, loss);
        let saved = match loss.saved {
            0 => String::new(),
            saved => {
                format!(". The output of {} was moved in time", self.dialect.piece.count(saved))
            }
        };
        match &lost[..] {
            [] if self.run.continuous.is_some() => saved,
            [] => format!(", and nothing is lost{saved}"),
            lost => format!(". Lost: {}{saved}", wording::list(lost)),
        }
    }
}

fn losses(Dialect { piece, pin, .. }: Dialect, loss: Loss) -> Vec<String> {
    let parts = [
        (loss.running, plural(loss.running.into(), &format!("running {piece}"))),
        (
            loss.output,
            format!("the output of {}", plural(loss.output.into(), &format!("finished {piece}"))),
        ),
        (loss.parts, format!("{} of a {pin}", plural(loss.parts.into(), "part"))),
    ];
    parts.into_iter().filter(|part| part.0 > 0).map(|part| part.1).collect()
}

/// The word in the corner of its box.
pub(super) fn of_state(worker: &Worker) -> (String, Tone) {
    let Some(tenure) = &worker.tenure else { return ("free".into(), Tone::Muted) };
    let (word, tone) = match (worker.state, tenure.life.departure) {
        (State::Gone, Departure::Released) => ("let go", Tone::Muted),
        (State::Gone, Departure::Reclaimed(_) | Departure::Provider) => ("taken", Tone::Abandoned),
        (State::Gone, _) => ("killed", Tone::Abandoned),
        (State::Marked, _) => ("marked", Tone::Abandoned),
        (State::Starting, _) => ("starting", Tone::Starting),
        (State::Idle, _) if tenure.stream_threads().is_some() => ("stopped", Tone::Muted),
        (State::Busy, _) => (work_of(tenure), Tone::Muted),
        (state, _) => (state.name(), Tone::Muted),
    };
    (word.into(), tone)
}

fn work_of<'a>(tenure: &Tenure<'a>) -> &'a str {
    let round = match tenure.stream_threads() {
        Some((stint, threads)) => stint.subtasks_on(threads.start).next().map(|it| it.0),
        None => tenure.attempts().next().map(|it| it.attempt.round as usize),
    };
    round.map_or("", |round| &tenure.job.run.rounds[round].name)
}

/// The text of its spot.
pub(super) fn of_worker(Scene { run, dialect, .. }: &Scene, it: &Worker) -> String {
    const MOST_LINES: usize = 4;
    let Dialect { worker, piece, .. } = dialect;
    let mut lines = vec![format!("{worker:#} {}, on machine {}", it.name, it.machine)];
    let Some(tenure @ Tenure { job, .. }) = &it.tenure else { return lines.remove(0) + "\nFree" };
    lines.extend(
        run.pool.iter().map(|pool| format!("Held by {}", quoted(&pool.jobs[job.place].name))),
    );
    if it.state != State::Busy {
        lines.push(capitalized(&of_state(it).0));
    }
    let verb = if tenure.has_left() { "Lost" } else { "Running" };
    lines.extend(tenure.attempts().take(MOST_LINES).map(|it| {
        let round = &job.run.rounds[it.attempt.round as usize].name;
        format!("{verb}: {round}, {piece} {}, {} done", it.attempt.piece, percent(it.progress))
    }));
    let more = tenure.attempts().count().saturating_sub(MOST_LINES);
    lines.extend((more > 0).then(|| format!("and {} more", count(more as u64))));
    if let Some((stint, threads)) = tenure.stream_threads().filter(|_| it.running() > 0) {
        let subtasks = threads.flat_map(|thread| stint.subtasks_on(thread)).take(MOST_LINES);
        lines.extend(subtasks.map(|(operator, subtask)| {
            let groups = key_groups_of(subtask, stint.widths[operator], job.written.key_groups());
            let name = &job.run.rounds[operator].name;
            format!("{name}: key groups {} to {}", groups.start, groups.end.saturating_sub(1))
        }));
    }
    let [spent, needed] = job.index.shelves[tenure.number].at(job.now);
    lines.extend((needed > 0).then(|| format!("Holds the output of {}", piece.count(needed))));
    lines.extend(
        (spent > 0).then(|| format!("Holds the output of {}, already read", piece.count(spent))),
    );
    lines.join("\n")
}

/// All that the picture shows, for those who cannot see it.
pub(super) fn of_instant(dialect: Dialect, jobs: &[Job], places: &[Place]) -> String {
    let workers = || places.iter().filter_map(|place| place.worker.as_ref());
    let states = [
        State::Busy,
        State::Idle,
        State::Starting,
        State::Marked,
        State::Free,
        State::Gone,
        State::Done,
    ];
    let counts =
        states.map(|state| (workers().filter(|it| it.state == state).count() as u64, state));
    let counts = counts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(all, state)| format!("{} {}", count(*all), state.name()));
    let counts = Some(wording::list(&counts.collect::<Vec<_>>())).filter(|it| !it.is_empty());
    let mut text = format!("{:#}s: {}.", dialect.worker, counts.unwrap_or("none".into()));

    let (streams, batches): (Vec<&Job>, Vec<&Job>) =
        jobs.iter().partition(|job| job.run.continuous.is_some());
    if !batches.is_empty() {
        let tenures = || {
            workers()
                .filter_map(|it| it.tenure.as_ref())
                .filter(|it| it.job.run.continuous.is_none())
        };
        let running = tenures().filter(|it| !it.has_left()).map(|it| it.attempts().count() as u64);
        let waiting =
            batches.iter().filter(|job| !job.is_over()).map(|job| u64::from(job.waiting()));
        let held = tenures().map(|it| u64::from(it.job.index.shelves[it.number].at(it.job.now)[1]));
        let [running, waiting, held] = [running.sum(), waiting.sum(), held.sum()].map(count);
        text += &format!(
            " {:#}s: {running} running, {waiting} waiting and {held} with output held for a later {}.",
            dialect.piece, dialect.round
        );
    }
    if !streams.is_empty() {
        let behind = streams
            .iter()
            .filter_map(|job| Some(backlog_at(job.run.continuous.as_ref()?, job.now.seconds())));
        text += &format!(" Backlog: {}.", plural(behind.sum::<f64>().round() as u64, "record"));
    }
    text
}
