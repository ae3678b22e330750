//! A continuous job's backlog over time, with its recovery points, stops and replays.

use super::{MOST_SPOTS, Window};
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Spot, Stroke, Table, Tone, Unit},
    run::{ContinuousRun, Outcome, Run, Stop, StopCause},
    units::Time,
    wording::{self, duration, plural},
};

const SPOT_PIXELS: usize = 8;
/// Recovery points closer together than this are thinned.
const TICK_PIXELS: f64 = 4.0;
const RUNNING: Paint = Paint::USEFUL;
const STOPPED: Paint = Paint::ABANDONED;
const REPLAYING: Paint = Paint::REDONE;

pub(super) fn figure(run: &Run, window: Window, playhead: Option<f64>) -> Figure {
    let Some(flow) = &run.continuous else { return Figure::default() };
    let panels =
        vec![backlog_panel(flow, window), state_panel(run, flow, window), rate_panel(flow, window)];
    let mut table = Table::new(&[
        ("at", Unit::Seconds),
        ("backlog", Unit::Count),
        ("input_rate", Unit::Number),
        ("capacity", Unit::Number),
    ]);
    let corners = corners(flow, window);
    for &[moment, backlog] in corners.iter().take(window.rows) {
        table.rows.push(
            [moment, backlog, input_at(flow, moment), capacity_at(flow, moment)]
                .map(Into::into)
                .into(),
        );
    }
    let column = |edge: &[f64]| {
        let moment = (edge[0] + edge[1]) / 2.0;
        Spot::over(
            0,
            [edge[0], edge[1], 0.0, panels[0].y.to],
            format!("At {}\n{}", duration(moment), instant(flow, moment).join("\n")),
        )
    };
    let mut spots: Vec<_> = window.edges(SPOT_PIXELS).windows(2).map(column).collect();
    let shown =
        flow.stops.iter().filter(|stop| window.shows(stop.at, stop.resumed.unwrap_or(Time::NEVER)));
    spots.extend(shown.take(MOST_SPOTS).map(|stop| {
        Spot::over(
            1,
            [stop.at.seconds(), stop.resumed.unwrap_or(run.summary.end).seconds(), 0.0, 1.0],
            stop_text(stop),
        )
    }));
    let keys = [
        (true, Key::area("Running", RUNNING)),
        (!flow.stops.is_empty(), Key::area("Stopped", STOPPED)),
        (!flow.replays.is_empty(), Key::area("Replaying", REPLAYING)),
        (
            !flow.recovery_points.is_empty(),
            Key::area(
                "Recovery points",
                Paint { pattern: crate::figure::Pattern::Upright, tone: Tone::Ink },
            ),
        ),
    ];
    Figure {
        title: "Backlog over time".into(),
        finding: playhead.map_or_else(
            || finding(run, flow),
            |moment| format!("At {}: {}.", duration(moment), wording::list(&instant(flow, moment))),
        ),
        legend: keys.into_iter().filter(|key| key.0).map(|key| key.1).collect(),
        x: window.axis(),
        panels,
        spots,
        table,
        ..Figure::default()
    }
}

fn backlog_at(flow: &ContinuousRun, moment: f64) -> f64 {
    let passed = flow.backlog.partition_point(|corner| corner.0.seconds() <= moment);
    match (flow.backlog.get(passed.wrapping_sub(1)), flow.backlog.get(passed)) {
        (Some(&(from, before)), Some(&(to, after))) => {
            before + (after - before) * (moment - from.seconds()) / (to - from).seconds()
        }
        (before, _) => before.map_or(0.0, |corner| corner.1),
    }
}

fn input_at(flow: &ContinuousRun, moment: f64) -> f64 {
    let passed = flow.input.partition_point(|step| step.0.seconds() <= moment);
    flow.input[..passed].last().map_or(0.0, |step| step.1)
}

fn capacity_at(flow: &ContinuousRun, moment: f64) -> f64 {
    let begun = flow.stints.partition_point(|stint| stint.from.seconds() <= moment);
    let is_last = |to: Time| flow.backlog.last().is_some_and(|corner| corner.0 == to);
    let stint = flow.stints[..begun]
        .last()
        .filter(|stint| moment < stint.to.seconds() || is_last(stint.to));
    stint.map_or(0.0, |stint| stint.sustained)
}

fn instant(flow: &ContinuousRun, moment: f64) -> Vec<String> {
    let state = match capacity_at(flow, moment) {
        0.0 => "the job stopped".into(),
        capacity => format!("room for {} a second", wording::number(capacity)),
    };
    let behind = plural(backlog_at(flow, moment).round() as u64, "record");
    vec![
        format!("{behind} behind"),
        format!("{} arriving a second", wording::number(input_at(flow, moment))),
        state,
    ]
}

/// The backlog's corners in the window. Of many in one pixel, the lowest and highest are kept.
fn corners(flow: &ContinuousRun, window: Window) -> Vec<[f64; 2]> {
    let passed = |moment: f64| flow.backlog.partition_point(|corner| corner.0.seconds() <= moment);
    let pixel =
        |corner: &(Time, f64)| ((corner.0.seconds() - window.from) / window.pixel()) as usize;
    let mut points = vec![[window.from, backlog_at(flow, window.from)]];
    for crowd in
        flow.backlog[passed(window.from)..passed(window.to)].chunk_by(|a, b| pixel(a) == pixel(b))
    {
        let by_height = |a: &usize, b: &usize| crowd[*a].1.total_cmp(&crowd[*b].1);
        let extremes = [(0..crowd.len()).min_by(by_height), (0..crowd.len()).max_by(by_height)];
        let kept = crowd
            .iter()
            .enumerate()
            .filter(|(place, _)| crowd.len() <= 3 || extremes.contains(&Some(*place)));
        points.extend(kept.map(|(_, corner)| [corner.0.seconds(), corner.1]));
    }
    points.push([window.to, backlog_at(flow, window.to)]);
    points.dedup();
    points
}

fn backlog_panel(flow: &ContinuousRun, window: Window) -> Panel {
    let points = corners(flow, window);
    let y = Axis::up_to(
        "Backlog, records",
        Unit::Count,
        points.iter().map(|point| point[1]).fold(0.0, f64::max),
    );
    let mut marks = vec![
        Mark::Band {
            points: points.iter().map(|&[x, y]| [x, 0.0, y]).collect(),
            paint: Paint::faint(Tone::Primary),
        },
        Mark::line(points, Tone::Primary, Stroke::Solid, ""),
    ];
    let caught_up = flow
        .behind
        .last()
        .map(|behind| behind.1.seconds())
        .filter(|&moment| backlog_at(flow, moment) < 1.0);
    marks.extend(caught_up.map(|moment| {
        Mark::point([moment, 0.0], Tone::Good, &format!("caught up at {}", duration(moment)))
    }));
    Panel { y, height: 180.0, marks }
}

/// Spans in order, with those that share a pixel joined and none thinner than one.
fn bars(spans: &mut dyn Iterator<Item = (Time, Time)>, window: Window, paint: Paint) -> Mark {
    let mut areas: Vec<[f64; 4]> = Vec::new();
    for (from, to) in spans.filter(|span| window.shows(span.0, span.1)) {
        let (from, to) = (from.seconds(), to.seconds().max(from.seconds() + window.pixel()));
        match areas.last_mut() {
            Some(last) if from <= last[1] + window.pixel() => last[1] = to,
            _ => areas.push([from, to, 0.0, 0.6]),
        }
    }
    Mark::Bars { areas, paint, apart: false }
}

fn state_panel(run: &Run, flow: &ContinuousRun, window: Window) -> Panel {
    let mut ticks = Vec::new();
    let mut next = window.from;
    while let Some(point) = flow
        .recovery_points
        .get(flow.recovery_points.partition_point(|point| point.seconds() < next))
        && point.seconds() <= window.to
        && ticks.len() < window.pixels
    {
        ticks.push([point.seconds(), point.seconds() + window.pixel(), 0.66, 1.0]);
        next = point.seconds() + TICK_PIXELS * window.pixel();
    }
    let marks = vec![
        bars(&mut flow.stints.iter().map(|stint| (stint.from, stint.to)), window, RUNNING),
        bars(&mut flow.replays.iter().copied(), window, REPLAYING),
        bars(
            &mut flow.stops.iter().map(|stop| (stop.at, stop.resumed.unwrap_or(run.summary.end))),
            window,
            STOPPED,
        ),
        Mark::Bars { areas: ticks, paint: Paint::solid(Tone::Ink), apart: false },
    ];
    Panel { y: Axis::rows("", 1), height: 24.0, marks }
}

fn rate_panel(flow: &ContinuousRun, window: Window) -> Panel {
    let steps = |rate: fn(&ContinuousRun, f64) -> f64| {
        let mut points = vec![[window.from, rate(flow, window.from)]];
        for moment in window.edges(1) {
            let (before, after) = (points[points.len() - 1][1], rate(flow, moment));
            points.extend(
                [[moment, before], [moment, after]].into_iter().filter(|_| before != after),
            );
        }
        points.push([window.to, points[points.len() - 1][1]]);
        points
    };
    let (capacity, input) = (steps(capacity_at), steps(input_at));
    let most = capacity.iter().chain(&input).map(|point| point[1]).fold(0.0, f64::max);
    let marks = vec![
        Mark::line(capacity, Tone::Good, Stroke::Solid, "capacity"),
        Mark::line(input, Tone::Ink, Stroke::Dashed, "input"),
    ];
    Panel { y: Axis::up_to("Records a second", Unit::Number, most * 1.15), height: 90.0, marks }
}

fn stop_text(stop: &Stop) -> String {
    let cause = match stop.cause {
        StopCause::NoWorkers => "for want of workers",
        StopCause::Grant => "to widen",
        StopCause::Width => "for a new width",
        StopCause::Release => "to hand workers back",
        StopCause::Reclaim(_) => "by a reclaim",
        StopCause::Provider => "by the provider",
    };
    let length = stop
        .resumed
        .map_or("the rest of the run".into(), |resumed| duration((resumed - stop.at).seconds()));
    format!(
        "Stopped {cause} at {}\nFor {length}\n{} to replay\n{} of the key groups moved",
        duration(stop.at.seconds()),
        plural(stop.rolled_back.round() as u64, "record"),
        wording::percent(stop.moved_share),
    )
}

fn finding(run: &Run, flow: &ContinuousRun) -> String {
    let peak = plural(
        flow.backlog.iter().map(|corner| corner.1).fold(0.0, f64::max).round() as u64,
        "record",
    );
    let replayed: f64 = flow.stops.iter().map(|stop| stop.rolled_back).sum();
    let stops = match (flow.stops.len() as u64, replayed.round() as u64) {
        (0, _) => String::new(),
        (stops, 0) => format!(" It stops {}, with nothing to replay.", times(stops)),
        (stops, replayed) => {
            format!(" It stops {}, with {} to replay.", times(stops), plural(replayed, "record"))
        }
    };
    match (run.summary.outcome, run.summary.elapsed.unwrap_or_default()) {
        (Outcome::Finished, Time::ZERO) => format!("The job never falls behind.{stops}"),
        (Outcome::Finished, at) => format!(
            "The job falls {peak} behind and has caught up at {}.{stops}",
            duration(at.seconds())
        ),
        _ => format!(
            "The job falls {peak} behind and has not caught up by {}.{stops}",
            duration(run.summary.end.seconds())
        ),
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { plural(count, "time") }
}
