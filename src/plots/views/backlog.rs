//! A continuous job's backlog over time, with its recovery points, stops and replays.

use super::{MOST_SPOTS, Scene, Window, changes, moment_text, passed};
use crate::{
    dialect::Dialect,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Pattern, Spot, Stroke, Tone, Unit, most},
    run::{ContinuousRun, Outcome, Run, Stop, StopCause},
    units::Time,
    wording::{self, duration, number, plural},
};

const SPOT_PIXELS: usize = 8;
/// Recovery points closer together than this are thinned.
const TICK_PIXELS: f64 = 4.0;
const RUNNING: Paint = Paint::USEFUL;
const STOPPED: Paint = Paint::ABANDONED;
const REPLAYING: Paint = Paint::REDONE;
const TICKS: Paint = Paint { pattern: Pattern::Upright, tone: Tone::Ink };

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, window, dialect, .. } = *scene;
    let flow = run.continuous.as_ref().expect("the plot's row asks for a continuous job");
    let corners = corners(flow, window);
    let mut panels = vec![
        backlog_panel(flow, &corners),
        state_panel(run, flow, window),
        rate_panel(flow, window),
    ];
    panels.truncate(if scene.scenario.job.is_measured() { 3 } else { 2 });
    let mut list = scene.listing(&corners);
    list.add("at", Unit::Seconds, |&[moment, _]| moment);
    list.add("backlog", Unit::Count, |&[_, backlog]| backlog);
    list.add("input_rate", Unit::Number, |&[moment, _]| input_at(flow, moment));
    list.add("capacity", Unit::Number, |&[moment, _]| capacity_at(flow, moment));
    let column = |edge: &[f64]| {
        let moment = (edge[0] + edge[1]) / 2.0;
        Spot::over(
            0,
            [edge[0], edge[1], 0.0, panels[0].y.to],
            moment_text(moment, &instant(flow, moment)),
        )
    };
    let mut spots: Vec<_> = window.edges(SPOT_PIXELS).windows(2).map(column).collect();
    let end = |stop: &Stop| stop.resumed.unwrap_or(run.summary.end);
    let stops = flow.stops.iter().filter(|stop| window.shows(stop.at, end(stop))).take(MOST_SPOTS);
    spots.extend(stops.map(|it| {
        Spot::over(1, [it.at.seconds(), end(it).seconds(), 0.0, 1.0], stop_text(dialect, it))
    }));
    let keys = [
        (true, "Running", RUNNING),
        (!flow.stops.is_empty(), "Stopped", STOPPED),
        (!flow.replays.is_empty(), "Replaying", REPLAYING),
        (!flow.recovery_points.is_empty(), "{recovery point}s", TICKS),
    ];
    Figure {
        title: "Backlog over time".into(),
        finding: scene
            .at_playhead(|moment| instant(flow, moment))
            .unwrap_or_else(|| finding(run, flow)),
        legend: keys
            .into_iter()
            .filter(|key| key.0)
            .map(|key| Key::area(dialect.heading(key.1), key.2))
            .collect(),
        panels,
        spots,
        handles: changes::handles(scene),
        table: list.table,
        ..scene.over_time()
    }
}

pub(super) fn backlog_at(flow: &ContinuousRun, moment: f64) -> f64 {
    let passed = passed(&flow.backlog, moment);
    match (flow.backlog[..passed].last(), flow.backlog.get(passed)) {
        (Some(&(from, before)), Some(&(to, after))) => {
            before + (after - before) * (moment - from.seconds()) / (to - from).seconds()
        }
        (before, _) => before.map_or(0.0, |corner| corner.1),
    }
}

pub(super) fn input_at(flow: &ContinuousRun, moment: f64) -> f64 {
    flow.input[..passed(&flow.input, moment)].last().map_or(0.0, |step| step.1)
}

pub(super) fn capacity_at(flow: &ContinuousRun, moment: f64) -> f64 {
    let begun = &flow.stints[..flow.stints.partition_point(|stint| stint.from.seconds() <= moment)];
    let is_last = |to: Time| flow.backlog.last().is_some_and(|corner| corner.0 == to);
    begun
        .last()
        .filter(|it| moment < it.to.seconds() || is_last(it.to))
        .map_or(0.0, |it| it.sustained)
}

fn records(count: f64) -> String {
    plural(count.round() as u64, "record")
}

fn instant(flow: &ContinuousRun, moment: f64) -> Vec<String> {
    let state = match capacity_at(flow, moment) {
        0.0 => "the job stopped".into(),
        capacity => format!("room for {} a second", number(capacity)),
    };
    let (behind, arriving) = (records(backlog_at(flow, moment)), number(input_at(flow, moment)));
    vec![format!("{behind} behind"), format!("{arriving} arriving a second"), state]
}

/// The backlog's corners in the window. Of many in one pixel, the lowest and highest are kept.
fn corners(flow: &ContinuousRun, window: Window) -> Vec<[f64; 2]> {
    let shown = &flow.backlog[passed(&flow.backlog, window.from)..passed(&flow.backlog, window.to)];
    let pixel = |it: &(Time, f64)| ((it.0.seconds() - window.from) / window.pixel()) as usize;
    let mut points = vec![[window.from, backlog_at(flow, window.from)]];
    for crowd in shown.chunk_by(|a, b| pixel(a) == pixel(b)) {
        let by_height = |a: &usize, b: &usize| crowd[*a].1.total_cmp(&crowd[*b].1);
        let extremes = [(0..crowd.len()).min_by(by_height), (0..crowd.len()).max_by(by_height)];
        let kept = (0..crowd.len()).filter(|&it| crowd.len() <= 3 || extremes.contains(&Some(it)));
        points.extend(kept.map(|it| [crowd[it].0.seconds(), crowd[it].1]));
    }
    points.push([window.to, backlog_at(flow, window.to)]);
    points.dedup();
    points
}

fn backlog_panel(flow: &ContinuousRun, points: &[[f64; 2]]) -> Panel {
    let y = Axis::up_to("Backlog, records", Unit::Count, most(points.iter().map(|point| point[1])));
    let mut marks = Mark::shaded_line(points, Tone::Primary, Tone::Primary);
    let caught_up =
        flow.behind.last().map(|it| it.1.seconds()).filter(|&at| backlog_at(flow, at) < 1.0);
    marks
        .extend(caught_up.map(|at| {
            Mark::point([at, 0.0], Tone::Good, format!("caught up at {}", duration(at)))
        }));
    Panel { y, height: 180.0, marks }
}

fn state_panel(run: &Run, flow: &ContinuousRun, window: Window) -> Panel {
    // Spans that share a pixel are joined, and none is thinner than one.
    let bars = |spans: &mut dyn Iterator<Item = (Time, Time)>, paint| {
        let mut areas: Vec<[f64; 4]> = Vec::new();
        for (from, to) in spans.filter(|span| window.shows(span.0, span.1)) {
            let (from, to) = (from.seconds(), to.seconds().max(from.seconds() + window.pixel()));
            match areas.last_mut() {
                Some(last) if from <= last[1] + window.pixel() => last[1] = to,
                _ => areas.push([from, to, 0.0, 0.6]),
            }
        }
        Mark::bars(areas, paint)
    };
    let points = &flow.recovery_points;
    let first_from =
        |at: f64| Some(points.get(points.partition_point(|it| it.seconds() < at))?.seconds());
    let ticks = std::iter::successors(first_from(window.from), |at| {
        first_from(at + TICK_PIXELS * window.pixel())
    });
    let ticks = ticks.take(window.pixels).take_while(|&at| at <= window.to);
    let marks = vec![
        bars(&mut flow.stints.iter().map(|stint| (stint.from, stint.to)), RUNNING),
        bars(&mut flow.replays.iter().copied(), REPLAYING),
        bars(
            &mut flow.stops.iter().map(|it| (it.at, it.resumed.unwrap_or(run.summary.end))),
            STOPPED,
        ),
        Mark::bars(ticks.map(|at| [at, at + window.pixel(), 0.66, 1.0]), Paint::solid(TICKS.tone)),
    ];
    Panel::of_rows("", 1, 24.0, marks)
}

fn rate_panel(flow: &ContinuousRun, window: Window) -> Panel {
    let [capacity, input] = [capacity_at, input_at].map(|rate| {
        let mut points = vec![[window.from, rate(flow, window.from)]];
        for moment in window.edges(1) {
            let (before, after) = (points[points.len() - 1][1], rate(flow, moment));
            if before != after {
                points.extend([[moment, before], [moment, after]]);
            }
        }
        points.push([window.to, points[points.len() - 1][1]]);
        points
    });
    let most = most(capacity.iter().chain(&input).map(|point| point[1]));
    let marks = vec![
        Mark::line(capacity, Tone::Good, Stroke::Solid, "capacity"),
        Mark::line(input, Tone::Ink, Stroke::Dashed, "input"),
    ];
    Panel { y: Axis::up_to("Records a second", Unit::Number, most * 1.15), height: 90.0, marks }
}

fn stop_text(dialect: Dialect, stop: &Stop) -> String {
    let cause = dialect.fill(match stop.cause {
        StopCause::NoWorkers => "for want of {worker}s",
        StopCause::Grant => "to widen",
        StopCause::Width => "for a new width",
        StopCause::Release => "to hand {worker}s back",
        StopCause::Reclaim(_) => "by a reclaim",
        StopCause::Provider => "by the provider",
    });
    let length =
        stop.resumed.map_or("the rest of the run".into(), |it| duration((it - stop.at).seconds()));
    format!(
        "Stopped {cause} at {}\nFor {length}\n{} to replay\n{} of the key groups moved",
        duration(stop.at.seconds()),
        records(stop.rolled_back),
        wording::percent(stop.moved_share),
    )
}

fn finding(run: &Run, flow: &ContinuousRun) -> String {
    let peak = records(most(flow.backlog.iter().map(|corner| corner.1)));
    let replayed: f64 = flow.stops.iter().map(|stop| stop.rolled_back).sum();
    let replayed = if replayed < 0.5 { "nothing".into() } else { records(replayed) };
    let stops = match flow.stops.len() as u64 {
        0 => String::new(),
        1 => format!(" It stops once, with {replayed} to replay."),
        stops => format!(" It stops {}, with {replayed} to replay.", plural(stops, "time")),
    };
    let ending = match (run.summary.outcome, run.summary.elapsed.unwrap_or_default()) {
        (Outcome::Finished, Time::ZERO) if flow.backlog.iter().any(|corner| corner.1 >= 0.5) => {
            return format!(
                "The job keeps up, and soon clears the {peak} that a pause leaves.{stops}"
            );
        }
        (Outcome::Finished, Time::ZERO) => return format!("The job never falls behind.{stops}"),
        (Outcome::Finished, at) => format!("has caught up at {}", duration(at.seconds())),
        _ => format!("has not caught up by {}", duration(run.summary.end.seconds())),
    };
    format!("The job falls {peak} behind and {ending}.{stops}")
}
