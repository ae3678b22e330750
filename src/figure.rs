//! The description of a plot as plain data, in the data's own units.
//!
//! A figure is made where the runs are and drawn elsewhere, so it knows nothing of pixels, fonts
//! or colours. Every number in it is finite, so that it survives JSON.

mod brief;
mod drawing;
mod listing;
mod mark;
mod table;

use serde::{Deserialize, Serialize};

pub(crate) use crate::scenario::Patch;
use crate::wording;
pub(crate) use brief::Brief;
pub(crate) use drawing::{Drawing, Look, Part, Rect};
pub(crate) use listing::Listing;
pub(crate) use mark::{Anchor, Mark, Paint, Pattern, Stroke, Tone};
pub(crate) use table::{Cell, Column, Table};

/// One plot: stacked panels that share an x axis, what they show in words, and the same as a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figure {
    pub title: String,
    /// What the data says, in a sentence or two.
    pub finding: String,
    /// What was assumed or tried to make the plot. Often empty.
    pub note: String,
    /// Where its figures come from, if from a log. An export prints these lines beneath it.
    pub provenance: Vec<String>,
    pub legend: Vec<Key>,
    pub x: Axis,
    pub panels: Vec<Panel>,
    pub drawing: Option<Drawing>,
    /// In the order in which the keyboard visits them.
    pub spots: Vec<Spot>,
    pub handles: Vec<Handle>,
    /// What can be done that belongs to no spot.
    pub choices: Vec<Choice>,
    /// Everything to the right of this x is dimmed.
    pub playhead: Option<f64>,
    pub table: Table,
    pub brief: Option<Brief>,
    /// Only for programs.
    #[serde(skip)]
    pub deadline: Option<Meeting>,
}

/// The fewest workers that meet a deadline nine times in ten, if any do, and their chance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Meeting {
    pub workers: Option<u32>,
    pub chance: Option<f64>,
}

impl Figure {
    pub fn add_note(&mut self, sentence: &str) {
        self.note = joined(&self.note, sentence);
    }

    /// Stretches each y axis to hold those of another run's figure, so that the two can be compared.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn share_heights(&mut self, others: &[Axis]) {
        let measures = |axis: &Axis| matches!(axis.scale, Scale::Linear | Scale::Bare);
        for (Panel { y, .. }, other) in self.panels.iter_mut().zip(others) {
            if !measures(y) || other.scale != Scale::Linear || other.unit != y.unit {
                continue;
            }
            let top = if y.scale == Scale::Bare { other.to } else { y.to.max(other.to) };
            (y.from, y.to, y.scale) = (y.from.min(other.from), top, Scale::Linear);
        }
    }

    /// Puts a sentence before the finding.
    pub fn preface(&mut self, sentence: &str) {
        self.finding = joined(sentence, &self.finding);
    }
}

fn joined(first: &str, second: &str) -> String {
    [first, second].join(if first.is_empty() || second.is_empty() { "" } else { " " })
}

/// The greatest of the values, or 0.
pub(crate) fn most(values: impl IntoIterator<Item: Into<Option<f64>>>) -> f64 {
    values.into_iter().filter_map(Into::into).fold(0.0, f64::max)
}

/// One entry of the legend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Key {
    pub label: String,
    pub tone: Tone,
    pub pattern: Pattern,
    /// Set when the entry stands for a line and not for an area.
    pub stroke: Option<Stroke>,
}

impl Key {
    pub fn area(label: impl Into<String>, paint: Paint) -> Self {
        Self { label: label.into(), tone: paint.tone, pattern: paint.pattern, stroke: None }
    }

    pub fn line(label: impl Into<String>, tone: Tone, stroke: Stroke) -> Self {
        Self { label: label.into(), tone, pattern: Pattern::Solid, stroke: Some(stroke) }
    }

    pub fn series(label: String, index: usize) -> Self {
        Self::line(label, Tone::series(index), Stroke::Solid)
    }
}

/// What a number measures, which decides its ticks and how it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unit {
    #[default]
    Number,
    Count,
    Seconds,
    /// Written as a bare number. An axis's title or a column's heading names the unit.
    WorkerSeconds,
    Bytes,
    /// A share of one.
    Share,
    /// A multiple of something else.
    Times,
    /// In the scenario's currency.
    Money,
}

impl Unit {
    /// The value as a person would say it.
    pub fn say(self, value: f64) -> String {
        match self {
            Self::Number | Self::Count => wording::number(value),
            Self::Seconds => wording::duration(value),
            Self::WorkerSeconds => wording::number(value / wording::EFFORT_SECONDS),
            Self::Bytes => wording::bytes(value),
            Self::Share => wording::percent(value),
            Self::Money => wording::price(value),
            Self::Times => format!("{}×", wording::number(value)),
        }
    }
}

/// An axis. `from` lies at the left or the bottom, and may be the greater end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub title: String,
    pub unit: Unit,
    pub from: f64,
    pub to: f64,
    pub scale: Scale,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scale {
    #[default]
    Linear,
    Logarithmic,
    /// Has nothing to measure, and so no tick but its first.
    Bare,
    /// Linear, with these names in place of ticks and no grid.
    Named(Vec<(f64, String)>),
}

impl Axis {
    pub fn linear(title: impl Into<String>, unit: Unit, from: f64, to: f64) -> Self {
        Self { title: title.into(), unit, from, to, scale: Scale::Linear }
    }

    pub fn logarithmic(title: impl Into<String>, unit: Unit, [from, to]: [f64; 2]) -> Self {
        Self { scale: Scale::Logarithmic, ..Self::linear(title, unit, from, to) }
    }

    /// From zero to a little above `most`, which leaves room for a label.
    pub fn up_to(title: impl Into<String>, unit: Unit, most: f64) -> Self {
        let axis = Self::linear(title, unit, 0.0, most * 1.12);
        if most > 0.0 { axis } else { Self { to: 1.0, scale: Scale::Bare, ..axis } }
    }

    /// Categories centred on 0, 1, 2 and so on.
    pub fn categories(title: impl Into<String>, names: Vec<String>) -> Self {
        let to = names.len() as f64 - 0.5;
        let names = names.into_iter().enumerate().map(|(at, name)| (at as f64, name)).collect();
        Self { scale: Scale::Named(names), ..Self::linear(title, Unit::Number, -0.5, to) }
    }

    /// Unnamed rows from the top down, where row `n` spans `n` to `n + 1`.
    pub fn rows(title: impl Into<String>, count: usize) -> Self {
        let rows = Self::linear(title, Unit::Number, count.max(1) as f64, 0.0);
        Self { scale: Scale::Named(Vec::new()), ..rows }
    }

    pub fn named_rows<'a>(title: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> =
            (0..).zip(names).map(|(row, it)| (f64::from(row) + 0.5, it.into())).collect();
        let rows = Self::rows(title, names.len());
        Self { scale: Scale::Named(names), ..rows }
    }

    /// Where a value's spot goes: no higher than the top, and half way up if there is no value.
    pub fn place(&self, value: Option<f64>) -> f64 {
        value.map_or(self.from.midpoint(self.to), |value| value.min(self.to))
    }
}

/// One y axis and what is drawn against it, in drawing order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Panel {
    pub y: Axis,
    /// In CSS pixels.
    pub height: f64,
    pub marks: Vec<Mark>,
}

impl Panel {
    /// `height` is that of each row.
    pub fn of_rows(title: impl Into<String>, count: usize, height: f64, marks: Vec<Mark>) -> Self {
        let y = Axis::rows(title, count);
        Self { height: height * y.from, y, marks }
    }
}

/// A target for the pointer and the keyboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub panel: usize,
    /// Left, right, and the two ends in y. A point has no extent.
    pub area: [f64; 4],
    /// The exact figures, a line each, under a first line that names the spot.
    pub text: String,
    /// What makes this spot the current scenario. Empty when it cannot be adopted.
    pub patches: Vec<Patch>,
    /// What else can be done here, for the visitor to pick from.
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Choice {
    pub label: String,
    pub patches: Vec<Patch>,
}

impl Spot {
    pub fn point(panel: usize, x: f64, y: f64, text: String) -> Self {
        Self::over(panel, [x, x, y, y], text)
    }

    pub fn over(panel: usize, area: [f64; 4], text: String) -> Self {
        Self { panel, area, text, ..Self::default() }
    }

    pub fn adopting(self, patches: &[Patch]) -> Self {
        Self { patches: patches.into(), ..self }
    }

    /// Each of the columns in each of the panels, from its bottom to its top.
    pub fn through(panels: &[Panel], columns: impl Iterator<Item = Self> + Clone) -> Vec<Self> {
        let fill = |(panel, Panel { y, .. }): (usize, &Panel)| {
            let (from, to) = (y.from, y.to);
            columns.clone().map(move |it| Self {
                panel,
                area: [it.area[0], it.area[1], from, to],
                ..it
            })
        };
        panels.iter().enumerate().flat_map(fill).collect()
    }
}

/// A change that can be dragged along the time axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handle {
    /// The field that takes the new time, in seconds.
    pub path: String,
    pub at: f64,
    pub label: String,
    pub tone: Tone,
}
