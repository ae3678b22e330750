//! Figures of one run, simulated or recorded, sized to the pixels that will show them.

pub(super) mod attempts;
pub(super) mod backlog;
mod changes;
pub(super) mod cluster;
mod coverage;
pub(super) mod failure;
pub(super) mod holders;
pub(super) mod jobs;
mod lanes;
pub(super) mod memory;
pub(super) mod pins;
mod share;
pub(super) mod spill;
#[cfg(test)]
mod tests;
pub(super) mod time;
pub(super) mod timeline;

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::{Kind, kind::Maker};
use crate::{
    dialect::{self, Dialect, Noun},
    error::Error,
    figure::{Axis, Figure, Listing, Mark, Stroke, Tone, Unit},
    run::{Outcome, RoundRecord, Run},
    scenario::Scenario,
    units::Time,
    wording::{self, duration},
};

/// A view has at most this many spots of one kind.
const MOST_SPOTS: usize = 500;
const COLUMN_PIXELS: usize = 2;

/// What is on screen. Times are seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Viewport {
    /// In CSS pixels.
    pub width: f64,
    /// Default: the whole run, or a continuous one until well after it has caught up.
    pub from: Option<f64>,
    pub to: Option<f64>,
    /// Whose memory to show. Default: the worker that is in most trouble.
    pub worker: Option<u32>,
    /// Whose lanes to show, of a pool's jobs. Default: the one that fares worst.
    pub job: Option<String>,
    pub playhead: Option<f64>,
    /// Set while the run is being played: how much of its time one movement takes in the picture.
    pub motion: Option<f64>,
    /// How many of the table's rows are wanted. Default: all.
    pub rows: Option<usize>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            width: 720.0,
            from: None,
            to: None,
            worker: None,
            job: None,
            playhead: None,
            motion: None,
            rows: None,
        }
    }
}

impl Viewport {
    /// In seconds, from a time written as in a scenario.
    pub fn read_moment(text: &str) -> Result<f64, Error> {
        let time = Time::deserialize(serde_json::Value::from(text));
        time.map(Time::seconds).map_err(|error| Error::at("at", error.to_string()))
    }
}

/// What is worked out once for a run, so that a later figure costs by its pixels.
#[derive(Default)]
pub(crate) struct Views {
    lanes: OnceCell<lanes::Lanes>,
    holders: OnceCell<Vec<holders::Holder>>,
    cluster: OnceCell<cluster::Prepared>,
}

impl Views {
    /// They must always be asked of the same run.
    pub fn figure(
        &self,
        scenario: &Scenario,
        run: &Run,
        kind: Kind,
        viewport: &Viewport,
    ) -> Result<Figure, Error> {
        let Some(Maker::View(figure)) = kind.maker(scenario) else {
            return Err(kind.refusal(scenario, run));
        };
        let (dialect, window) = (Dialect::of(scenario), Window::of(run, viewport));
        let names = scenario.jobs.iter().map(|job| job.name.as_str());
        let job = super::sweep::place_of(&viewport.job, Noun("job"), names)?;
        let figure = figure(&Scene {
            scenario,
            run,
            dialect,
            window,
            worker: viewport.worker,
            job,
            views: self,
        });
        Ok(Figure { provenance: dialect::caption(scenario, run.is_recorded), ..figure })
    }
}

/// What a view is drawn from.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    scenario: &'a Scenario,
    run: &'a Run,
    dialect: Dialect,
    window: Window,
    worker: Option<u32>,
    job: Option<usize>,
    views: &'a Views,
}

impl Scene<'_> {
    /// As many of the items as are wanted.
    fn listing<'a, Item>(&self, items: &'a [Item]) -> Listing<'a, Item> {
        Listing::of(&items[..items.len().min(self.window.rows)], self.dialect)
    }

    /// What a figure along the run's time begins from.
    fn over_time(&self) -> Figure {
        Figure { x: self.window.axis(), playhead: self.window.playhead, ..Figure::default() }
    }

    /// What goes on at the playhead, from its clauses.
    fn at_playhead(&self, clauses: impl Fn(f64) -> Vec<String>) -> Option<String> {
        let moment = self.window.playhead?;
        Some(format!("At {}: {}.", duration(moment), wording::list(&clauses(moment))))
    }

    /// For the views that would otherwise look the same whether the job finished or not.
    fn with_bad_end(&self, mut figure: Figure) -> Figure {
        let (summary, is_over_time) = (&self.run.summary, figure.x.unit == Unit::Seconds);
        let fate = match summary.outcome {
            Outcome::Finished => return figure,
            Outcome::Failed => "fails",
            Outcome::Stalled => "stalls",
            Outcome::CutOff => "is cut off",
        };
        figure.preface(&format!("The job {fate} at {}.", duration(summary.end.seconds())));
        let rule = Mark::rule(
            summary.end.seconds(),
            Tone::Failed,
            Stroke::Solid,
            format!("the job {fate}"),
        );
        if let Some(panel) = figure.panels.first_mut().filter(|_| is_over_time) {
            panel.marks.push(rule);
        }
        figure
    }
}

/// A stretch of the run that is never empty, the pixels across it, and the most rows of its table.
#[derive(Clone, Copy, Debug)]
struct Window {
    from: f64,
    to: f64,
    pixels: usize,
    rows: usize,
    playhead: Option<f64>,
    motion: Option<f64>,
}

impl Window {
    fn of(run: &Run, viewport: &Viewport) -> Self {
        // A continuous job may be followed for long after the last thing that happens to it.
        let behind = run.continuous.as_ref().and_then(|flow| flow.behind.last());
        let end = behind.map_or(f64::MAX, |it| it.1.seconds() * 2.0).min(run.summary.end.seconds());
        let end = if end > 0.0 { end } else { 1.0 };
        let (from, to) = (viewport.from.unwrap_or(0.0), viewport.to.unwrap_or(end));
        let (from, to) = if from < to && (to - from).is_finite() { (from, to) } else { (0.0, end) };
        let (pixels, rows) =
            ((viewport.width as usize).clamp(160, 4000), viewport.rows.unwrap_or(usize::MAX));
        let playhead = viewport.playhead.filter(|it| it.is_finite());
        let motion = viewport.motion.filter(|&it| it.is_finite() && it >= 0.0);
        Self { from, to, pixels, rows, playhead, motion }
    }

    /// The edges of columns `width` pixels wide, to within a tenth of a pixel: more digits would
    /// only be slower to write and read.
    fn edges(self, width: usize) -> Vec<f64> {
        let columns = self.pixels / width;
        let mut scale = 1.0;
        while self.pixel() * scale < 10.0 && scale < 1e15 {
            scale *= 10.0;
        }
        let edge = |edge| self.from + (self.to - self.from) * edge as f64 / columns as f64;
        (0..=columns).map(|place| (edge(place) * scale).round() / scale).collect()
    }

    fn pixel(self) -> f64 {
        (self.to - self.from) / self.pixels as f64
    }

    fn shows(self, from: Time, to: Time) -> bool {
        from.seconds() < self.to && to.seconds() > self.from
    }

    /// Likewise, but meeting its edge is enough.
    fn touches(self, from: Time, to: Time) -> bool {
        from.seconds() <= self.to && to.seconds() >= self.from
    }

    fn axis(self) -> Axis {
        Axis::linear("", Unit::Seconds, self.from, self.to)
    }
}

/// A round's name, and what it does where that is known.
fn round_title(round: &RoundRecord) -> String {
    match &round.description {
        Some(description) => format!("{}: {description}", round.name),
        None => round.name.clone(),
    }
}

/// From its start until it finished or the run ended. None if it never started.
fn round_span(run: &Run, round: &RoundRecord) -> Option<(Time, Time)> {
    Some((round.started?, round.finished.unwrap_or(run.summary.end)))
}

/// How many of the steps of a series come no later than the moment.
fn passed<Value>(steps: &[(Time, Value)], moment: f64) -> usize {
    steps.partition_point(|step| step.0.seconds() <= moment)
}

/// Those steps themselves.
fn passed_by<Value>(steps: &[(Time, Value)], now: Time) -> &[(Time, Value)] {
    &steps[..steps.partition_point(|step| step.0 <= now)]
}

/// The text of a spot that stands for one moment.
fn moment_text(moment: f64, clauses: &[String]) -> String {
    format!("At {}\n{}", duration(moment), clauses.join("\n"))
}

/// Adds a rectangle, or widens the one before it if that is as high and ends where this begins.
fn join(areas: &mut Vec<[f64; 4]>, area @ [left, right, low, high]: [f64; 4]) {
    let is_near = |one: f64, other: f64| (one - other).abs() < 1e-6;
    match areas.last_mut() {
        _ if is_near(low, high) => {}
        Some(last) if last[1] == left && is_near(last[2], low) && is_near(last[3], high) => {
            last[1] = right
        }
        _ => areas.push(area),
    }
}
