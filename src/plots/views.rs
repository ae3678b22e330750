//! Figures of one run, simulated or recorded, sized to the pixels that will show them.

mod attempts;
mod backlog;
mod changes;
mod coverage;
mod failure;
mod holders;
mod lanes;
mod memory;
mod pins;
mod share;
mod spill;
#[cfg(test)]
mod tests;
mod time;
mod timeline;

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::{
    dialect::vocabulary::Vocabulary,
    figure::{Axis, Figure, Mark, Stroke, Tone, Unit},
    run::{Outcome, Run},
    scenario::Scenario,
    units::Time,
    wording::duration,
};

/// A view has at most this many spots of one kind.
const MOST_SPOTS: usize = 500;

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
    pub playhead: Option<f64>,
    /// How many of the table's rows are wanted. Default: all.
    pub rows: Option<usize>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 720.0, from: None, to: None, worker: None, playhead: None, rows: None }
    }
}

/// What is worked out once for a run, so that a later figure costs by its pixels.
pub(crate) struct Views {
    lanes: OnceCell<lanes::Lanes>,
    holders: OnceCell<holders::Holders>,
    window: Window,
}

impl Views {
    pub fn new(run: &Run) -> Self {
        let mut end = run.summary.end.seconds();
        // A continuous job may be followed for long after the last thing that happens to it.
        if let Some(&(_, caught_up)) = run.continuous.as_ref().and_then(|flow| flow.behind.last()) {
            end = end.min(caught_up.seconds() * 2.0);
        }
        Self {
            lanes: OnceCell::new(),
            holders: OnceCell::new(),
            window: Window { from: 0.0, to: if end > 0.0 { end } else { 1.0 }, pixels: 0, rows: 0 },
        }
    }

    /// `run` must be the one that these views were made for. A sweep's kind gives an empty figure.
    pub fn figure(
        &self,
        scenario: &Scenario,
        run: &Run,
        kind: Kind,
        viewport: &Viewport,
    ) -> Figure {
        let window = self.window.narrowed(viewport);
        let playhead = viewport.playhead.filter(|playhead| playhead.is_finite());
        if let Some(pool) = run.pool.as_ref() {
            let holders = self.holders.get_or_init(|| holders::Holders::of(pool));
            let mut figure = Figure { playhead, ..holders::figure(run, pool, holders, window) };
            figure.handles.extend(changes::handles(scenario, run));
            if kind == Kind::Attempts {
                figure.table = attempts::of_pool(pool, window);
            }
            figure.provenance = crate::dialect::origins(scenario);
            return figure;
        }
        let mut figure = match kind {
            Kind::Timeline | Kind::Attempts if run.continuous.is_none() => {
                let lanes = self.lanes.get_or_init(|| lanes::Lanes::of(run));
                Figure {
                    handles: changes::handles(scenario, run),
                    playhead,
                    ..timeline::figure(run, lanes, window, playhead)
                }
            }
            Kind::Timeline | Kind::Backlog => Figure {
                handles: changes::handles(scenario, run),
                playhead,
                ..backlog::figure(run, window, playhead)
            },
            Kind::Memory => {
                Figure { playhead, ..memory::figure(scenario, run, window, viewport.worker) }
            }
            Kind::Pins => Figure { playhead, ..pins::figure(run, window) },
            Kind::Spill => spill::figure(run, window),
            Kind::Failure => failure::figure(run),
            Kind::Time => time::figure(run),
            _ => Figure::default(),
        };
        match kind {
            Kind::Attempts => figure.table = attempts::table(run, window),
            Kind::Memory | Kind::Pins | Kind::Spill => mark_bad_end(&mut figure, run),
            _ => {}
        }
        figure.table.add_worker_seconds(run.summary.threads);
        figure.provenance = crate::dialect::caption(scenario, run.is_recorded);
        Vocabulary::of(scenario).figure(figure)
    }
}

/// For the views that would otherwise look the same whether the job finished or not.
fn mark_bad_end(figure: &mut Figure, run: &Run) {
    let (fate, end) = match run.summary.outcome {
        Outcome::Finished => return,
        Outcome::Failed => ("fails", run.summary.end.seconds()),
        Outcome::Stalled => ("stalls", run.summary.end.seconds()),
        Outcome::CutOff => ("is cut off", run.summary.end.seconds()),
    };
    figure.finding = format!("The job {fate} at {}. {}", duration(end), figure.finding);
    if let (Unit::Seconds, Some(panel)) = (figure.x.unit, figure.panels.first_mut()) {
        panel.marks.push(Mark::rule(end, Tone::Failed, Stroke::Solid, &format!("the job {fate}")));
    }
}

/// A stretch of the run that is never empty, the pixels across it, and the most rows of its table.
#[derive(Clone, Copy, Debug)]
struct Window {
    from: f64,
    to: f64,
    pixels: usize,
    rows: usize,
}

impl Window {
    fn narrowed(self, viewport: &Viewport) -> Self {
        let (from, to) = (viewport.from.unwrap_or(self.from), viewport.to.unwrap_or(self.to));
        let pixels = (viewport.width as usize).clamp(160, 4000);
        let rows = viewport.rows.unwrap_or(usize::MAX);
        if from < to && (to - from).is_finite() {
            Self { from, to, pixels, rows }
        } else {
            Self { pixels, rows, ..self }
        }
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

    fn axis(self) -> Axis {
        Axis::linear("", Unit::Seconds, self.from, self.to)
    }
}

/// A round's name, and what it does where that is known.
fn round_title(round: &crate::run::RoundRecord) -> String {
    match &round.description {
        Some(description) => format!("{}: {description}", round.name),
        None => round.name.clone(),
    }
}
