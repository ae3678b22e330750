//! Where the elapsed time went, and the rounds that took longest.

use super::{coverage::Spans, round_title};
use crate::{
    figure::{Anchor, Axis, Cell, Figure, Mark, Paint, Panel, Pattern, Spot, Table, Tone, Unit},
    order,
    run::{Outcome, RoundRecord, Run},
    units::Time,
    wording::{self, duration, percent, plural},
};

const COSTLIEST: usize = 3;
const ROW_HEIGHT: f64 = 36.0;

#[derive(Clone, Copy)]
enum Cause {
    Coordinator,
    WaitingForWorkers,
    AllBusy,
    TooFewPieces,
    Tail,
}

/// Each cause's name, meaning and paint, in the order of declaration.
const CAUSES: [(&str, &str, Paint); 5] = [
    ("coordinator", "no piece is out, which more workers cannot shorten", Paint::OVERHEAD),
    ("waiting for workers", "a round is due and no worker is ready", Paint::STARTING),
    ("all threads busy", "every thread has a piece, which more workers can shorten", Paint::USEFUL),
    (
        "too few pieces",
        "the rounds under way have fewer pieces than there are threads",
        Paint::REDONE,
    ),
    (
        "tail",
        "threads stand idle while a round's last pieces run",
        Paint { tone: Tone::Abandoned, pattern: Pattern::Rising },
    ),
];

/// The counts that decide the cause.
const RUNNING: usize = 0;
const READY_THREADS: usize = 1;
const PIECES_OF_OPEN_ROUNDS: usize = 2;

/// The run's length, divided among [`CAUSES`].
fn breakdown(run: &Run) -> [Time; 5] {
    let end = run.summary.end;
    let mut attempts = Spans::default();
    for attempt in &run.attempts {
        (0..attempt.threads()).for_each(|_| attempts.add(attempt.start, attempt.end));
    }
    let attempts = attempts.changes().into_iter().map(|(at, step)| (at, RUNNING, step as i64));
    let workers =
        run.workers.iter().map(|worker| (worker.ready, worker.left, READY_THREADS, worker.threads));
    let rounds = run.rounds.iter().filter_map(|round| {
        Some((
            round.due.or(round.started)?,
            round.finished.unwrap_or(end),
            PIECES_OF_OPEN_ROUNDS,
            round.pieces.saturating_mul(1 + round.further_threads),
        ))
    });
    let spans = workers.chain(rounds).filter(|span| span.0 < span.1);
    let edges = |(from, to, count, amount): (Time, Time, usize, u32)| {
        [(from, count, i64::from(amount)), (to, count, -i64::from(amount))]
    };
    let mut steps: Vec<_> = attempts.chain(spans.flat_map(edges)).chain([(end, 0, 0)]).collect();
    order::sort_by_key(&mut steps, |step| step.0.0);
    let (mut times, mut counts, mut now) = ([Time::ZERO; 5], [0_i64; 3], Time::ZERO);
    for (moment, count, step) in steps {
        let [running, threads, pieces] = counts;
        let cause = match running {
            0 if threads == 0 && pieces > 0 => Cause::WaitingForWorkers,
            0 => Cause::Coordinator,
            _ if running >= threads => Cause::AllBusy,
            _ if pieces < threads => Cause::TooFewPieces,
            _ => Cause::Tail,
        };
        times[cause as usize] += moment.min(end) - now;
        now = moment.min(end);
        counts[count] += step;
    }
    times
}

fn length(run: &Run, round: &RoundRecord) -> f64 {
    round.started.map_or(0.0, |start| (round.finished.unwrap_or(run.summary.end) - start).seconds())
}

pub(super) fn figure(run: &Run) -> Figure {
    let (times, whole) = (breakdown(run).map(Time::seconds), run.summary.end.seconds().max(1e-6));
    let mut rounds: Vec<(f64, &RoundRecord)> =
        run.rounds.iter().map(|round| (length(run, round), round)).collect();
    order::sort_by_key(&mut rounds, |round| order::falling(round.0));
    rounds.truncate(COSTLIEST);
    let longest = rounds.iter().map(|round| round.0).chain(times).fold(0.0, f64::max);
    let x = Axis::linear("", Unit::Seconds, 0.0, longest * 1.7);
    let mut table = Table::new(&[
        ("cause", Unit::Number),
        ("round", Unit::Number),
        ("time", Unit::Seconds),
        ("share", Unit::Share),
    ]);
    let mut panels =
        [("By what held the job up", CAUSES.len()), ("The costliest rounds", rounds.len().max(1))]
            .map(|(title, rows)| Panel {
                y: Axis::rows(title, rows),
                height: ROW_HEIGHT * rows as f64,
                marks: Vec::new(),
            });
    let mut spots = Vec::new();
    let mut add = |panel: usize, row: usize, name: &str, detail: &str, time, share: &str, paint| {
        let (row, amount) = (row as f64, format!("{}, {share}", duration(time)));
        panels[panel].marks.extend([
            Mark::label([0.0, row + 0.2], Tone::Ink, Anchor::Start, name),
            Mark::bar([0.0, time, row + 0.46, row + 0.86], paint),
            Mark::label([time, row + 0.66], Tone::Muted, Anchor::After, &amount),
        ]);
        spots.push(Spot::over(
            panel,
            [0.0, whole, row, row + 1.0],
            format!("{name}\n{amount}\n{detail}"),
        ));
    };
    let mut list = |cause: Cell, round: Cell, time: f64| {
        table.rows.push(vec![cause, round, time.into(), (time / whole).into()]);
    };
    let shares = wording::percents(&times);
    for (row, ((name, meaning, paint), time)) in CAUSES.into_iter().zip(times).enumerate() {
        let [title, meaning] = [name, meaning].map(wording::capitalized);
        add(0, row, &title, &meaning, time, &shares[row], paint);
        list(Cell::Text(name.replace(' ', "-")), Cell::Empty, time);
    }
    for (row, (time, round)) in rounds.into_iter().enumerate() {
        let detail = format!(
            "{}, the longest {}",
            plural(round.pieces.into(), "piece"),
            duration(round.longest_piece.seconds())
        );
        add(
            1,
            row,
            &round_title(round),
            &detail,
            time,
            &percent(time / whole),
            Paint::solid(Tone::Muted),
        );
        list(Cell::Empty, round.name.as_str().into(), time);
    }
    let largest = (0..CAUSES.len()).max_by_key(|&it| order::rising(times[it])).unwrap_or(0);
    Figure {
        title: "Where the time went".into(),
        finding: format!(
            "For {} of the run's {}, {}.{}",
            shares[largest],
            duration(run.summary.end.seconds()),
            CAUSES[largest].1,
            if run.summary.outcome == Outcome::Failed { " It then fails." } else { "" }
        ),
        x,
        panels: panels.into(),
        spots,
        table,
        ..Figure::default()
    }
}
