//! The run itself: pieces remaining, the rounds, and a lane for each thread.

use super::{
    COLUMN_PIXELS, Scene, attempts, changes,
    lanes::{self, ACTIVITIES, Activity, Census, Lanes, Stretch},
    moment_text, passed, round_span, round_title,
};
use crate::{
    dialect::Dialect,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Scale, Spot, Table, Tone, Unit},
    run::{Attempt, Outcome, RoundRecord, Run},
    units::Time,
    wording::{self, duration},
};

/// With more attempts than this in view, they are merged by pixel.
const MOST_DRAWN_SINGLY: usize = 2000;
/// Steps closer than this on average are drawn as a slope.
const STEP_PIXELS: usize = 3;
const SPOT_COLUMNS: usize = 8;
const ROUND_ROWS: usize = 3;
const LANES_PANEL: usize = 2;

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, dialect, .. } = *scene;
    let lanes = scene.views.lanes.get_or_init(|| Lanes::of(run));
    let (mut spots, mut attempt_spots) = (Vec::new(), Vec::new());
    let (lanes_panel, censuses) = lanes_panel(scene, lanes, &mut attempt_spots);
    let remaining = remaining_panel(scene, lanes, &censuses, &mut spots);
    let panels = vec![remaining, rounds_panel(scene, &mut spots), lanes_panel];
    spots.append(&mut attempt_spots);
    let [idle, others @ ..] = ACTIVITIES;
    let idle =
        if run.bills_only_busy_time { (idle.0, "Free, and not paid for", idle.2) } else { idle };
    let occurring = others.into_iter().chain([idle]).filter(|entry| lanes.occurs(entry.0));
    let now = scene.at_playhead(|moment| instant(scene, &lanes.at(moment), moment));
    Figure {
        title: dialect.fill("The run, {thread} by {thread}"),
        finding: now.unwrap_or_else(|| finding(run)),
        legend: occurring.map(|(_, name, paint)| Key::area(dialect.fill(name), paint)).collect(),
        panels,
        spots,
        handles: changes::handles(scene),
        table: table(scene),
        ..scene.over_time()
    }
}

fn finding(run: &Run) -> String {
    let (ledger, end) = (&run.summary.ledger, duration(run.summary.end.seconds()));
    let ending = match run.summary.outcome {
        Outcome::Finished => format!("The job finishes in {end}."),
        Outcome::Failed => format!("The job fails at {end}."),
        Outcome::Stalled => format!("The job stalls at {end}."),
        Outcome::CutOff => format!("What is known of the job ends at {end}."),
    };
    let times = [ledger.useful, ledger.lost.total(), ledger.overhead, ledger.starting, ledger.idle];
    let uses = ["useful", "lost", "overhead", "spent starting", "idle"];
    let shares = wording::whole_percents(&times.map(|time| time.seconds())).into_iter().zip(uses);
    match &shares
        .filter(|it| it.0 > 0.0)
        .map(|(share, name)| format!("{share}% is {name}"))
        .collect::<Vec<_>>()[..]
    {
        [] => ending,
        shares => format!("{ending} Of the time paid for, {}.", wording::list(shares)),
    }
}

fn remaining_at(run: &Run, moment: f64) -> u32 {
    run.remaining.get(passed(&run.remaining, moment).saturating_sub(1)).map_or(0, |step| step.1)
}

/// What is going on at a moment, as clauses.
fn instant(Scene { run, dialect, .. }: &Scene, threads: &Census, moment: f64) -> Vec<String> {
    let of = |activity: Activity| threads[activity as usize];
    let doings = [
        (of(Activity::Useful) + of(Activity::UsefulOdd) + of(Activity::Overhead), "working"),
        (of(Activity::Redone), "redoing lost work"),
        (of(Activity::Abandoned), "on work that will be abandoned"),
        (of(Activity::Failed), "on work that will fail"),
        (of(Activity::Starting), "starting"),
        (2.0 * of(Activity::Present) - threads.iter().sum::<f64>(), "idle"),
    ];
    let doings = doings.into_iter().filter(|doing| doing.0 >= 1.0);
    let doings =
        doings.map(|(count, doing)| format!("{} {doing}", dialect.thread.count(count as u64)));
    doings.chain([format!("{} waiting", dialect.piece.count(remaining_at(run, moment)))]).collect()
}

fn remaining_panel(
    scene: &Scene,
    lanes: &Lanes,
    censuses: &[Census],
    spots: &mut Vec<Spot>,
) -> Panel {
    let Scene { run, window, dialect, .. } = *scene;
    let steps =
        &run.remaining[passed(&run.remaining, window.from)..passed(&run.remaining, window.to)];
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
    let title = dialect.heading("{piece}s remaining (not yet started)");
    let y = Axis::up_to(title, Unit::Count, lanes.most_remaining.into());
    for first in (0..censuses.len()).step_by(SPOT_COLUMNS) {
        let end = (first + SPOT_COLUMNS).min(censuses.len());
        let middle = (first + end - 1) / 2;
        let moment = edges[middle + 1];
        let text = moment_text(moment, &instant(scene, &censuses[middle], moment));
        spots.push(Spot::over(0, [edges[first], edges[end], 0.0, y.to], text));
    }
    Panel { y, height: 56.0, marks: Mark::shaded_line(&points, Tone::Ink, Tone::Muted) }
}

/// Rounds that overlap in time take further rows, and those too short to see are left out.
fn rounds_panel(Scene { run, window, dialect, .. }: &Scene, spots: &mut Vec<Spot>) -> Panel {
    let (mut row_ends, mut marks) = ([Time::ZERO; ROUND_ROWS], Vec::new());
    // The height follows the whole run and not the window, so that zooming moves nothing.
    let mut rows = concurrent_rounds(run).min(ROUND_ROWS);
    for (place, round) in run.rounds.iter().enumerate() {
        let Some((start, end)) = round_span(run, round) else { continue };
        let (from, to) = (start.seconds(), end.seconds());
        let is_seen = to - from >= 3.0 * window.pixel() && window.shows(start, end);
        let Some(row) = row_ends.iter().position(|&taken| is_seen && taken <= start) else {
            continue;
        };
        (row_ends[row], rows) = (end, rows.max(row + 1));
        let (row, tone) = (row as f64, [Tone::Primary, Tone::PrimaryLight][place % 2]);
        let areas = vec![[from, to, row + 0.86, row + 1.0]];
        marks.push(Mark::Bars { areas, paint: Paint::solid(tone), apart: true });
        marks.push(Mark::Caption {
            from,
            to,
            y: row + 0.42,
            tone: Tone::Ink,
            text: round.name.clone(),
        });
        let (title, pieces) = (round_title(round), dialect.piece.count(round.pieces));
        let text = format!("{title}\n{pieces} from {} to {}", duration(from), duration(to));
        spots.push(Spot::over(1, [from, to, row, row + 1.0], text));
    }
    Panel::of_rows("", rows, 19.0, marks)
}

/// How many rows the first rounds need.
fn concurrent_rounds(run: &Run) -> usize {
    let span = |round: &RoundRecord| Some(round.started?..round.finished.unwrap_or(Time::NEVER));
    let spans: Vec<_> = run.rounds.iter().take(64).filter_map(span).collect();
    let open_at = |moment: Time| spans.iter().filter(|span| span.contains(&moment)).count();
    spans.iter().map(|span| open_at(span.start)).max().unwrap_or(1)
}

/// With a census as each column ends, which would take as long again to find apart.
fn lanes_panel(scene: &Scene, lanes: &Lanes, spots: &mut Vec<Spot>) -> (Panel, Vec<Census>) {
    let Scene { run, window, dialect, .. } = *scene;
    let count = lanes.lanes.len().max(1);
    let pitch = (260 / count).clamp(3, 18) as f64;
    let gap = if pitch > 4.0 { 1.0 / pitch } else { 0.0 };
    let in_view: usize = lanes.lanes.iter().map(|lane| lane.attempts_in(run, window).len()).sum();
    let singly = lanes.threads_per_lane == 1 && in_view <= MOST_DRAWN_SINGLY;
    let mut areas: [Vec<[f64; 4]>; ACTIVITIES.len()] = Default::default();
    let edges = window.edges(COLUMN_PIXELS);
    let mut censuses = vec![Census::default(); edges.len() - 1];
    for (row, lane) in lanes.lanes.iter().enumerate() {
        let (top, bottom) = (row as f64, row as f64 + 1.0 - gap);
        let merged = lane.merged(&edges, lanes.threads_per_lane, &mut censuses);
        if !singly {
            for Stretch { activity, fill, from, to } in merged {
                areas[activity as usize].push([from, to, bottom - (bottom - top) * fill, bottom]);
            }
            continue;
        }
        let area = |from: Time, to: Time| [from.seconds(), to.seconds(), top, bottom];
        let attempts = lane.attempts_in(run, window).iter().map(|&it| &run.attempts[it as usize]);
        let life = lanes::life(&run.workers[lane.worker as usize]);
        for (activity, from, to) in
            life.into_iter().chain(attempts.clone().flat_map(lanes::stretches))
        {
            areas[activity as usize].extend((from < to).then(|| area(from, to)));
        }
        spots
            .extend(attempts.map(|it| {
                Spot::over(LANES_PANEL, area(it.start, it.end), attempt_text(scene, it))
            }));
    }
    let bars = |(areas, (activity, _, paint))| Mark::Bars {
        areas,
        paint,
        apart: singly && activity != Activity::Overhead,
    };
    let marks = areas.into_iter().zip(ACTIVITIES).map(bars).collect();
    (Panel { y: lanes_axis(dialect, lanes), height: pitch * count as f64, marks }, censuses)
}

fn lanes_axis(Dialect { worker, thread, .. }: Dialect, lanes: &Lanes) -> Axis {
    let (mut names, mut row) = (Vec::new(), 0.0);
    for group in lanes.lanes.chunk_by(|a, b| a.worker == b.worker) {
        names.push((row + group.len() as f64 / 2.0, wording::count(group[0].worker.into())));
        row += group.len() as f64;
    }
    let title = match lanes.threads_per_lane {
        1 => format!("{worker:#}s, a lane for each {thread}"),
        threads => format!("{worker:#}s, a lane for every {}", thread.count(threads as u64)),
    };
    Axis { scale: Scale::Named(names), ..Axis::rows(title, lanes.lanes.len()) }
}

fn attempt_text(Scene { run, dialect, .. }: &Scene, attempt: &Attempt) -> String {
    let (Dialect { piece, worker, .. }, round) =
        (dialect, &run.rounds[attempt.round as usize].name);
    let [start, length] = [attempt.start, attempt.length()].map(|time| duration(time.seconds()));
    let fate = dialect.fill(attempts::fate(attempt.fate).1);
    let mut text = format!(
        "{round}, {piece} {}\nOn {worker} {} from {start}\n{fate} after {length}",
        attempt.piece, attempt.worker
    );
    for (time, name) in [(attempt.overhead, "Overhead"), (attempt.rebuilding, "Rebuilding {pin}s")]
    {
        if time > Time::ZERO {
            text += &format!("\n{}: {}", dialect.fill(name), duration(time.seconds()));
        }
    }
    text
}

fn table(scene: &Scene) -> Table {
    let Scene { run, window, .. } = *scene;
    let is_shown = |it: &&RoundRecord| {
        window.touches(it.started.unwrap_or_default(), it.finished.unwrap_or(Time::NEVER))
    };
    let rounds: Vec<_> = run.rounds.iter().filter(is_shown).take(window.rows).collect();
    let mut list = scene.listing(&rounds);
    list.add("round", Unit::Number, |it| &it.name).headed("{round}");
    list.add("pieces", Unit::Count, |it| it.pieces).headed("{piece}s");
    list.add("started", Unit::Seconds, |it| it.started);
    list.add("finished", Unit::Seconds, |it| it.finished);
    list.add_thread_time("work", run.summary.threads, |it| Some(it.work.seconds()));
    list.add("longest_piece", Unit::Seconds, |it| it.longest_piece).headed("longest {piece}");
    list.table
}
