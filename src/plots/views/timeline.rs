//! The run itself: pieces remaining, the rounds, and a lane for each thread.

use super::{
    Window, attempts,
    lanes::{self, ACTIVITIES, Activity, Census, Lanes, Stretch},
    round_title,
};
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Scale, Spot, Stroke, Table, Tone, Unit},
    run::{Attempt, Outcome, Run},
    units::Time,
    wording::{self, duration, plural},
};

/// With more attempts than this in view, they are merged by pixel.
const MOST_DRAWN_SINGLY: usize = 2000;
const COLUMN_PIXELS: usize = 2;
/// Steps closer than this on average are drawn as a slope.
const STEP_PIXELS: usize = 3;
const SPOT_COLUMNS: usize = 8;
const ROUND_ROWS: usize = 3;
const LANES_PANEL: usize = 2;

pub(super) fn figure(run: &Run, lanes: &Lanes, window: Window, playhead: Option<f64>) -> Figure {
    let mut spots = Vec::new();
    let mut attempt_spots = Vec::new();
    let (lanes_panel, censuses) = lanes_panel(run, lanes, window, &mut attempt_spots);
    let panels = vec![
        remaining_panel(run, lanes, window, &censuses, &mut spots),
        rounds_panel(run, window, &mut spots),
        lanes_panel,
    ];
    spots.append(&mut attempt_spots);
    let occurring = ACTIVITIES
        .iter()
        .cycle()
        .skip(1)
        .take(ACTIVITIES.len())
        .filter(|entry| lanes.occurs(entry.0));
    let key = |&(activity, name, paint): &(Activity, &str, Paint)| {
        let is_free = activity == Activity::Present && run.bills_only_busy_time;
        Key::area(if is_free { "Free, and not paid for" } else { name }, paint)
    };
    Figure {
        title: "The run, thread by thread".into(),
        finding: playhead.map_or_else(
            || finding(run),
            |moment| {
                let clauses = instant(run, &lanes.at(moment), moment);
                format!("At {}: {}.", duration(moment), wording::list(&clauses))
            },
        ),
        legend: occurring.map(key).collect(),
        x: window.axis(),
        panels,
        spots,
        table: table(run, window),
        ..Figure::default()
    }
}

fn finding(run: &Run) -> String {
    let (summary, end) = (&run.summary, duration(run.summary.end.seconds()));
    let ending = match summary.outcome {
        Outcome::Finished => format!("The job finishes in {end}."),
        Outcome::Failed => format!("The job fails at {end}."),
        Outcome::Stalled => format!("The job stalls at {end}."),
        Outcome::CutOff => format!("What is known of the job ends at {end}."),
    };
    let ledger = &summary.ledger;
    let uses = [
        (ledger.useful, "useful"),
        (ledger.lost.total(), "lost"),
        (ledger.overhead, "overhead"),
        (ledger.starting, "spent starting"),
        (ledger.idle, "idle"),
    ];
    let shares = wording::percents(&uses.map(|(time, _)| time.seconds())).into_iter().zip(uses);
    let shares: Vec<_> = shares
        .filter(|(share, (time, _))| time.0 > 0 && share != wording::SLIVER)
        .map(|(share, (_, name))| format!("{share} is {name}"))
        .collect();
    if shares.is_empty() {
        ending
    } else {
        format!("{ending} Of the time paid for, {}.", wording::list(&shares))
    }
}

fn remaining_at(run: &Run, moment: f64) -> u32 {
    let passed = run.remaining.partition_point(|step| step.0.seconds() <= moment);
    run.remaining.get(passed.saturating_sub(1)).map_or(0, |step| step.1)
}

/// What is going on at a moment, as clauses.
fn instant(run: &Run, threads: &Census, moment: f64) -> Vec<String> {
    let of = |activities: &[Activity]| {
        activities.iter().map(|&activity| threads[activity as usize]).sum::<f64>()
    };
    let doings = [
        (of(&[Activity::Useful, Activity::UsefulOdd, Activity::Overhead]), "working"),
        (of(&[Activity::Redone]), "redoing lost work"),
        (of(&[Activity::Abandoned]), "on work that will be abandoned"),
        (of(&[Activity::Failed]), "on work that will fail"),
        (of(&[Activity::Starting]), "starting"),
        (2.0 * of(&[Activity::Present]) - threads.iter().sum::<f64>(), "idle"),
    ];
    let doings = doings.into_iter().filter(|doing| doing.0 >= 1.0);
    let doings = doings.map(|(count, doing)| format!("{} {doing}", plural(count as u64, "thread")));
    doings
        .chain([format!("{} waiting", plural(remaining_at(run, moment).into(), "piece"))])
        .collect()
}

fn remaining_panel(
    run: &Run,
    lanes: &Lanes,
    window: Window,
    censuses: &[Census],
    spots: &mut Vec<Spot>,
) -> Panel {
    let passed = |moment: f64| run.remaining.partition_point(|step| step.0.seconds() <= moment);
    let steps = &run.remaining[passed(window.from)..passed(window.to)];
    let edges = window.edges(COLUMN_PIXELS);
    let point = |moment: f64| [moment, remaining_at(run, moment).into()];
    let mut points = vec![point(window.from)];
    if steps.len() <= window.pixels / STEP_PIXELS {
        for moment in steps.iter().map(|step| step.0.seconds()).chain([window.to]) {
            points.extend([[moment, points[points.len() - 1][1]], point(moment)]);
        }
    } else {
        points = edges.iter().copied().map(point).collect();
    }
    let y =
        Axis::up_to("Pieces remaining (not yet started)", Unit::Count, lanes.most_remaining.into());
    for first in (0..censuses.len()).step_by(SPOT_COLUMNS) {
        let end = (first + SPOT_COLUMNS).min(censuses.len());
        let middle = (first + end - 1) / 2;
        let moment = edges[middle + 1];
        let clauses = instant(run, &censuses[middle], moment);
        let text = format!("At {}\n{}", duration(moment), clauses.join("\n"));
        spots.push(Spot::over(0, [edges[first], edges[end], 0.0, y.to], text));
    }
    let area = points.iter().map(|&[x, y]| [x, 0.0, y]).collect();
    let marks = vec![
        Mark::Band { points: area, paint: Paint::faint(Tone::Muted) },
        Mark::line(points, Tone::Ink, Stroke::Solid, ""),
    ];
    Panel { y, height: 56.0, marks }
}

/// Rounds that overlap in time take further rows, and those too short to see are left out.
fn rounds_panel(run: &Run, window: Window, spots: &mut Vec<Spot>) -> Panel {
    let mut row_ends: Vec<Time> = Vec::new();
    let mut marks = Vec::new();
    for (place, round) in run.rounds.iter().enumerate() {
        let (Some(start), end) = (round.started, round.finished.unwrap_or(run.summary.end)) else {
            continue;
        };
        let (from, to) = (start.seconds(), end.seconds());
        if to - from < 3.0 * window.pixel() || !window.shows(start, end) {
            continue;
        }
        let row = row_ends.iter().position(|&taken| taken <= start).unwrap_or(row_ends.len());
        if row == ROUND_ROWS {
            continue;
        }
        row_ends.resize(row_ends.len().max(row + 1), end);
        row_ends[row] = end;
        let (row, tone) =
            (row as f64, if place % 2 == 0 { Tone::Primary } else { Tone::PrimaryLight });
        marks.push(Mark::Bars {
            areas: vec![[from, to, row + 0.86, row + 1.0]],
            paint: Paint::solid(tone),
            apart: true,
        });
        marks.push(Mark::Caption {
            from,
            to,
            y: row + 0.42,
            tone: Tone::Ink,
            text: round.name.clone(),
        });
        let pieces = plural(round.pieces.into(), "piece");
        let text =
            format!("{}\n{pieces} from {} to {}", round_title(round), duration(from), duration(to));
        spots.push(Spot::over(1, [from, to, row, row + 1.0], text));
    }
    // The height follows the whole run and not the window, so that zooming moves nothing.
    let rows = concurrent_rounds(run).clamp(row_ends.len().max(1), ROUND_ROWS);
    Panel { y: Axis::rows("", rows), height: 19.0 * rows as f64, marks }
}

/// How many rows the first rounds need.
fn concurrent_rounds(run: &Run) -> usize {
    let rounds = &run.rounds[..run.rounds.len().min(64)];
    let open_at = |moment: Time| {
        let is_open = |round: &&crate::run::RoundRecord| {
            round.started.is_some_and(|start| start <= moment)
                && round.finished.is_none_or(|end| end > moment)
        };
        rounds.iter().filter(is_open).count()
    };
    rounds.iter().filter_map(|round| round.started).map(open_at).max().unwrap_or(1)
}

/// With a census as each column ends, which would take as long again to find apart.
fn lanes_panel(
    run: &Run,
    lanes: &Lanes,
    window: Window,
    spots: &mut Vec<Spot>,
) -> (Panel, Vec<Census>) {
    let count = lanes.lanes.len().max(1);
    let pitch = (260 / count).clamp(3, 18) as f64;
    let extent =
        |row: usize| [row as f64, row as f64 + 1.0 - if pitch > 4.0 { 1.0 / pitch } else { 0.0 }];
    let in_view: usize = lanes.lanes.iter().map(|lane| lane.attempts_in(run, window).len()).sum();
    let singly = lanes.threads_per_lane == 1 && in_view <= MOST_DRAWN_SINGLY;
    let mut areas: [Vec<[f64; 4]>; ACTIVITIES.len()] = Default::default();
    let edges = window.edges(COLUMN_PIXELS);
    let mut censuses = vec![Census::default(); edges.len() - 1];
    for (row, lane) in lanes.lanes.iter().enumerate() {
        let [top, bottom] = extent(row);
        let merged = lane.merged(&edges, lanes.threads_per_lane, &mut censuses);
        if !singly {
            for Stretch { activity, fill, from, to } in merged {
                areas[activity as usize].push([from, to, bottom - (bottom - top) * fill, bottom]);
            }
            continue;
        }
        let mut add = |activity: Activity, from: f64, to: f64| {
            areas[activity as usize].extend((from < to).then_some([from, to, top, bottom]));
        };
        let worker = &run.workers[lane.worker as usize];
        add(Activity::Present, worker.granted.seconds(), worker.left.seconds());
        add(Activity::Starting, worker.granted.seconds(), worker.ready.min(worker.left).seconds());
        for attempt in
            lane.attempts_in(run, window).iter().map(|&place| &run.attempts[place as usize])
        {
            for (activity, from, to) in lanes::stretches(attempt) {
                add(activity, from.seconds(), to.seconds());
            }
            let area = [attempt.start.seconds(), attempt.end.seconds(), top, bottom];
            spots.push(Spot::over(LANES_PANEL, area, attempt_text(run, attempt)));
        }
    }
    let bars = |(areas, (activity, _, paint))| Mark::Bars {
        areas,
        paint,
        apart: singly && activity != Activity::Overhead,
    };
    let marks = areas.into_iter().zip(ACTIVITIES).map(bars).collect();
    (Panel { y: lanes_axis(lanes), height: pitch * count as f64, marks }, censuses)
}

fn lanes_axis(lanes: &Lanes) -> Axis {
    let mut names = Vec::new();
    let mut row = 0.0;
    for group in lanes.lanes.chunk_by(|a, b| a.worker == b.worker) {
        names.push((row + group.len() as f64 / 2.0, wording::count(group[0].worker.into())));
        row += group.len() as f64;
    }
    let title = match lanes.threads_per_lane {
        1 => "Workers, a lane for each thread".into(),
        threads => format!("Workers, a lane for every {}", plural(threads as u64, "thread")),
    };
    Axis { scale: Scale::Named(names), ..Axis::rows(title, lanes.lanes.len().max(1)) }
}

fn attempt_text(run: &Run, attempt: &Attempt) -> String {
    let (_, fate) = attempts::fate(attempt.fate);
    let round = run.rounds.get(attempt.round as usize).map_or("", |round| &round.name);
    let (start, length) = (duration(attempt.start.seconds()), duration(attempt.length().seconds()));
    let mut text = format!(
        "{round}, piece {}\nOn worker {} from {start}\n{fate} after {length}",
        attempt.piece, attempt.worker
    );
    for (time, name) in [(attempt.overhead, "Overhead"), (attempt.rebuilding, "Rebuilding pins")] {
        if time > Time::ZERO {
            text += &format!("\n{name}: {}", duration(time.seconds()));
        }
    }
    text
}

fn table(run: &Run, window: Window) -> Table {
    let mut table = Table::new(&[
        ("round", Unit::Number),
        ("pieces", Unit::Count),
        ("started", Unit::Seconds),
        ("finished", Unit::Seconds),
        ("work", Unit::ThreadSeconds),
        ("longest_piece", Unit::Seconds),
    ]);
    let shown = run.rounds.iter().filter(|round| {
        round.started.is_none_or(|start| start.seconds() <= window.to)
            && round.finished.is_none_or(|end| end.seconds() >= window.from)
    });
    for round in shown.take(window.rows) {
        table.rows.push(vec![
            round.name.as_str().into(),
            f64::from(round.pieces).into(),
            round.started.map(Time::seconds).into(),
            round.finished.map(Time::seconds).into(),
            round.work.seconds().into(),
            round.longest_piece.seconds().into(),
        ]);
    }
    table
}
