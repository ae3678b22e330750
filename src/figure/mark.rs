//! What can be drawn in a panel, and the meanings that a theme turns into colours.

use serde::{Deserialize, Serialize};

use super::Axis;

/// What a colour means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tone {
    Ink,
    Muted,
    /// The main series, and useful time.
    Primary,
    /// Useful time again, so that neighbouring rounds can be told apart.
    PrimaryLight,
    Good,
    Abandoned,
    Redone,
    Failed,
    Starting,
    Overhead,
    Idle,
    /// The background.
    Paper,
}

impl Tone {
    /// The tone of one among several series that have no meaning of their own.
    pub fn series(index: usize) -> Self {
        const ORDER: [Tone; 5] =
            [Tone::Primary, Tone::Redone, Tone::Good, Tone::Overhead, Tone::Abandoned];
        ORDER[index % ORDER.len()]
    }
}

/// The texture of an area, which repeats what its colour says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pattern {
    Solid,
    /// Translucent, for bands and regions.
    Faint,
    Rising,
    Falling,
    Crossed,
    Upright,
    Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Paint {
    pub tone: Tone,
    pub pattern: Pattern,
}

impl Paint {
    pub const USEFUL: Self = Self::solid(Tone::Primary);
    pub const ABANDONED: Self = Self { tone: Tone::Abandoned, pattern: Pattern::Rising };
    pub const REDONE: Self = Self { tone: Tone::Redone, pattern: Pattern::Falling };
    pub const FAILED: Self = Self { tone: Tone::Failed, pattern: Pattern::Crossed };
    pub const STARTING: Self = Self { tone: Tone::Starting, pattern: Pattern::Upright };
    pub const OVERHEAD: Self = Self { tone: Tone::Overhead, pattern: Pattern::Level };
    pub const IDLE: Self = Self::solid(Tone::Idle);

    pub const fn solid(tone: Tone) -> Self {
        Self { tone, pattern: Pattern::Solid }
    }

    pub const fn faint(tone: Tone) -> Self {
        Self { tone, pattern: Pattern::Faint }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stroke {
    Solid,
    Thin,
    Dashed,
    Dotted,
}

/// Where a label sits in relation to its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Anchor {
    /// Centred, in two lines if it is wider than one unit of x.
    Above,
    /// The text starts at the position.
    Start,
    /// The text starts a little after the position, or ends before it where there is no room.
    After,
}

/// An empty label draws nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    Line {
        points: Vec<[f64; 2]>,
        tone: Tone,
        stroke: Stroke,
        label: String,
    },
    /// The area between a low and a high line, as `[x, low, high]`.
    Band {
        points: Vec<[f64; 3]>,
        paint: Paint,
    },
    /// Rectangles as `[left, right, y, y]`. With `apart`, neighbours keep a hairline between them.
    Bars {
        areas: Vec<[f64; 4]>,
        paint: Paint,
        apart: bool,
    },
    /// A vertical line through the panel.
    Rule {
        x: f64,
        tone: Tone,
        stroke: Stroke,
        label: String,
    },
    /// A stretch of x, shaded from top to bottom.
    Region {
        from: f64,
        to: f64,
        tone: Tone,
        label: String,
    },
    Point {
        x: f64,
        y: f64,
        tone: Tone,
        hollow: bool,
        label: String,
    },
    /// Small unlabelled dots: where a line was measured.
    Dots {
        points: Vec<[f64; 2]>,
        tone: Tone,
    },
    Label {
        x: f64,
        y: f64,
        tone: Tone,
        anchor: Anchor,
        text: String,
    },
    /// Text inside a stretch of x, shortened to fit it.
    Caption {
        from: f64,
        to: f64,
        y: f64,
        tone: Tone,
        text: String,
    },
}

impl Mark {
    pub fn line(
        points: impl IntoIterator<Item = [f64; 2]>,
        tone: Tone,
        stroke: Stroke,
        label: impl Into<String>,
    ) -> Self {
        Self::Line { points: Vec::from_iter(points), tone, stroke, label: label.into() }
    }

    /// A horizontal line across the axis.
    pub fn level(x: &Axis, y: f64, tone: Tone, stroke: Stroke, label: impl Into<String>) -> Self {
        Self::line([[x.from, y], [x.to, y]], tone, stroke, label)
    }

    /// A line over the area beneath it.
    pub fn shaded_line(points: &[[f64; 2]], tone: Tone, shade: Tone) -> Vec<Self> {
        let area = points.iter().map(|&[x, y]| [x, 0.0, y]).collect();
        let line = Self::line(points.to_vec(), tone, Stroke::Solid, "");
        vec![Self::Band { points: area, paint: Paint::faint(shade) }, line]
    }

    pub fn bars(areas: impl IntoIterator<Item = [f64; 4]>, paint: Paint) -> Self {
        Self::Bars { areas: Vec::from_iter(areas), paint, apart: false }
    }

    pub fn bar(area: [f64; 4], paint: Paint) -> Self {
        Self::bars([area], paint)
    }

    pub fn rule(x: f64, tone: Tone, stroke: Stroke, label: impl Into<String>) -> Self {
        Self::Rule { x, tone, stroke, label: label.into() }
    }

    pub fn region(from: f64, to: f64, tone: Tone, label: impl Into<String>) -> Self {
        Self::Region { from, to, tone, label: label.into() }
    }

    pub fn point([x, y]: [f64; 2], tone: Tone, label: impl Into<String>) -> Self {
        Self::Point { x, y, tone, hollow: false, label: label.into() }
    }

    pub fn ring([x, y]: [f64; 2], tone: Tone, label: impl Into<String>) -> Self {
        Self::Point { x, y, tone, hollow: true, label: label.into() }
    }

    pub fn label([x, y]: [f64; 2], tone: Tone, anchor: Anchor, text: impl Into<String>) -> Self {
        Self::Label { x, y, tone, anchor, text: text.into() }
    }
}
