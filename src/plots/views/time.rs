//! Where the elapsed time went, and the rounds that took longest.

use super::{Scene, coverage::Spans, round_span, round_title};
use crate::{
    figure::{Figure, Listing, Paint, Tone, Unit},
    order,
    plots::bars,
    run::{Outcome, RoundRecord, Run},
    units::Time,
    wording::{self, duration, percent},
};

const COSTLIEST: usize = 3;

#[derive(Clone, Copy)]
enum Cause {
    Coordinator,
    WaitingForWorkers,
    AllBusy,
    TooFewPieces,
    Tail,
}

/// Each cause's value in the table, its name, its meaning and its paint, in the order of declaration.
const CAUSES: [(&str, &str, &str, Paint); 5] = [
    (
        "coordinator",
        "{coordinator}",
        "no {piece} is out, which more {worker}s cannot shorten",
        Paint::OVERHEAD,
    ),
    (
        "waiting-for-workers",
        "waiting for {worker}s",
        "a {round} is due and no {worker} is ready",
        Paint::STARTING,
    ),
    (
        "all-threads-busy",
        "all {thread}s busy",
        "every {thread} has a {piece}, which more {worker}s can shorten",
        Paint::USEFUL,
    ),
    (
        "too-few-pieces",
        "too few {piece}s",
        "the {round}s under way have fewer {piece}s than there are {thread}s",
        Paint::REDONE,
    ),
    ("tail", "tail", "{thread}s stand idle while a {round}'s last {piece}s run", Paint::ABANDONED),
];

/// The run's length, divided among [`CAUSES`].
fn breakdown(run: &Run) -> [Time; 5] {
    let [running, ready_threads, pieces_of_open_rounds] = [0, 1, 2];
    let (end, mut attempts) = (run.summary.end, Spans::default());
    for attempt in &run.attempts {
        (0..attempt.threads()).for_each(|_| attempts.add(attempt.start, attempt.end));
    }
    let mut steps: Vec<_> =
        attempts.changes().into_iter().map(|(at, step)| (at, running, step)).collect();
    let mut add = |from: Time, to: Time, count: usize, amount: u32| {
        if from < to {
            steps.extend([(from, count, f64::from(amount)), (to, count, -f64::from(amount))]);
        }
    };
    run.workers.iter().for_each(|it| add(it.ready, it.left, ready_threads, it.threads));
    for round in &run.rounds {
        let (due, finished) =
            (round.due.or(round.started).unwrap_or(Time::NEVER), round.finished.unwrap_or(end));
        add(
            due,
            finished,
            pieces_of_open_rounds,
            round.pieces.saturating_mul(1 + round.further_threads),
        );
    }
    steps.push((end, running, 0.0));
    order::sort_by_key(&mut steps, |step| step.0.0);
    let (mut times, mut counts, mut now) = ([Time::ZERO; 5], [0.0; 3], Time::ZERO);
    for (moment, count, step) in steps {
        let cause = match counts {
            [0.0, 0.0, pieces] if pieces > 0.0 => Cause::WaitingForWorkers,
            [0.0, ..] => Cause::Coordinator,
            [running, threads, _] if running >= threads => Cause::AllBusy,
            [_, threads, pieces] if pieces < threads => Cause::TooFewPieces,
            _ => Cause::Tail,
        };
        times[cause as usize] += moment.min(end) - now;
        now = moment.min(end);
        counts[count] += step;
    }
    times
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, dialect, .. } = *scene;
    let (times, whole) = (breakdown(run).map(Time::seconds), run.summary.end.seconds().max(1e-6));
    let shares = wording::percents(&times);
    let length = |round| round_span(run, round).map_or(0.0, |(from, to)| (to - from).seconds());
    let mut rounds: Vec<_> = run.rounds.iter().map(|round| (length(round), round)).collect();
    order::sort_by_key(&mut rounds, |round| order::falling(round.0));
    rounds.truncate(COSTLIEST);
    let row = |name: String, detail: String, time: f64, share: &str, paint| {
        let amount = format!("{}, {share}", duration(time));
        bars::Row {
            text: format!("{name}\n{amount}\n{detail}"),
            name,
            bars: vec![(time, paint)],
            amount,
        }
    };
    let of_cause = |(at, (_, name, meaning, paint)): (usize, _)| {
        row(dialect.heading(name), dialect.heading(meaning), times[at], &shares[at], paint)
    };
    let of_round = |&(time, round): &(f64, &RoundRecord)| {
        let longest = duration(round.longest_piece.seconds());
        let detail = format!("{}, the longest {longest}", dialect.piece.count(round.pieces));
        row(round_title(round), detail, time, &percent(time / whole), Paint::solid(Tone::Muted))
    };
    let groups = vec![
        ("By what held the job up".into(), CAUSES.into_iter().enumerate().map(of_cause).collect()),
        (dialect.heading("the costliest {round}s"), rounds.iter().map(of_round).collect()),
    ];
    let causes = CAUSES.iter().zip(times).map(|(cause, time)| (Some(cause.0), None, time));
    let rows: Vec<_> =
        causes.chain(rounds.iter().map(|&(time, it)| (None, Some(&it.name), time))).collect();
    let mut list = Listing::of(&rows, dialect);
    list.add("cause", Unit::Number, |&(cause, ..)| cause);
    list.add("round", Unit::Number, |&(_, round, _)| round).headed("{round}");
    list.add("time", Unit::Seconds, |&(.., time)| time);
    list.add("share", Unit::Share, |(.., time)| time / whole);
    let largest = (0..CAUSES.len()).max_by_key(|&it| order::rising(times[it])).unwrap_or(0);
    Figure {
        title: "Where the time went".into(),
        finding: format!(
            "For {} of the run's {}, {}.{}",
            shares[largest],
            duration(run.summary.end.seconds()),
            dialect.fill(CAUSES[largest].2),
            if run.summary.outcome == Outcome::Failed { " It then fails." } else { "" }
        ),
        table: list.table,
        ..bars::figure("", Unit::Seconds, groups)
    }
}
