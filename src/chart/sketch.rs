//! A list of shapes in CSS pixels, with the dashes, hatching and text widths that back ends lack.

use super::theme::{Color, Theme};
use crate::{
    figure::{Paint, Pattern, Stroke, Tone},
    wording,
};

pub(super) type Position = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn sized([left, top]: Position, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn grown(&self, by: f64) -> Self {
        Self::sized(
            [self.left - by, self.top - by],
            self.width() + 2.0 * by,
            self.height() + 2.0 * by,
        )
    }

    pub fn holds(&self, [x, y]: Position) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let across = self.left < other.right && other.left < self.right;
        across && self.top < other.bottom && other.top < self.bottom
    }

    pub fn nearest(&self, [x, y]: Position) -> Position {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }

    /// The part of a segment that lies inside.
    pub fn clip(&self, from: Position, to: Position) -> Option<[Position; 2]> {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (axis, low, high) in [(0, self.left, self.right), (1, self.top, self.bottom)] {
            let travel = to[axis] - from[axis];
            if travel != 0.0 {
                let (a, b) = ((low - from[axis]) / travel, (high - from[axis]) / travel);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if !(low..=high).contains(&from[axis]) {
                return None;
            }
        }
        let end = if leaves == 1.0 { to } else { between(from, to, leaves) };
        (enters <= leaves).then(|| [between(from, to, enters), end])
    }
}

pub(super) fn between(from: Position, to: Position, share: f64) -> Position {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}

pub(super) fn distance(from: Position, to: Position) -> f64 {
    let (across, down) = (to[0] - from[0], to[1] - from[1]);
    (across * across + down * down).sqrt()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub const TICK: Self = Self { size: 11.0, bold: false };
    pub const LABEL: Self = Self { size: 12.0, bold: false };
    pub const STRONG: Self = Self { size: 12.0, bold: true };

    /// A slightly generous width for common sans-serif faces. An SVG's reader chooses the face,
    /// so it cannot be measured.
    pub fn width(self, text: &str) -> f64 {
        let ems = text.chars().map(|letter| match letter {
            ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '!' => 0.31,
            'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.41,
            'm' | 'w' | 'M' | 'W' | '%' | '…' | '@' => 0.97,
            'A'..='Z' => 0.7,
            '0'..='9' => 0.64,
            '\u{2e80}'.. => 1.05,
            _ => 0.61,
        });
        ems.sum::<f64>() * self.size * if self.bold { 1.1 } else { 1.0 }
    }

    /// The text, cut with an ellipsis if it is wider than `room`; nothing if too little is left.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.into();
        }
        let mut used = self.width("…");
        let fits = |letter: &char| {
            used += self.width(letter.encode_utf8(&mut [0; 4]));
            used <= room
        };
        let kept: String = text.chars().take_while(fits).collect();
        if kept.chars().count() < 3 { String::new() } else { format!("{}…", kept.trim_end()) }
    }
}

/// The places at which a line may break: after a space, unless that parts a number from its unit.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut after_digit = false;
    text.split_inclusive(move |letter: char| {
        !std::mem::replace(&mut after_digit, letter.is_ascii_digit()) && letter == ' '
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Rectangle(Area),
    Polygon(Vec<Position>),
    Path {
        points: Vec<Position>,
        width: f64,
    },
    Disc {
        center: Position,
        radius: f64,
    },
    /// `at` is half way up the text.
    Text {
        text: String,
        at: Position,
        align: Align,
        font: Font,
    },
}

pub(super) struct Sketch<'a> {
    pub theme: &'a Theme,
    pub shapes: Vec<(Shape, Color)>,
}

impl<'a> Sketch<'a> {
    pub fn new(theme: &'a Theme) -> Self {
        Self { theme, shapes: Vec::new() }
    }

    pub fn rectangle(&mut self, area: Area, color: Color) {
        self.shapes.push((Shape::Rectangle(area), color));
    }

    pub fn disc(&mut self, center: Position, radius: f64, color: Color) {
        self.shapes.push((Shape::Disc { center, radius }, color));
    }

    pub fn text(&mut self, text: &str, at: Position, align: Align, font: Font, color: Color) {
        if !text.is_empty() {
            let text = wording::printable(text);
            self.shapes.push((Shape::Text { text, at, align, font }, color));
        }
    }

    pub fn line(&mut self, points: Vec<Position>, tone: Tone, stroke: Stroke) {
        let color = self.theme.fill(tone);
        match stroke {
            Stroke::Solid => self.path(points, 2.0, color),
            Stroke::Thin => self.path(points, 1.0, color),
            Stroke::Dashed => self.dashes(&points, [5.0, 4.0], color),
            Stroke::Dotted => self.dashes(&points, [1.5, 3.0], color),
        }
    }

    pub fn path(&mut self, points: Vec<Position>, width: f64, color: Color) {
        self.shapes.push((Shape::Path { points, width }, color));
    }

    pub fn dashes(&mut self, points: &[Position], [dash, gap]: [f64; 2], color: Color) {
        // Where the current dash starts, measured from the start of the current segment.
        let mut start = 0.0_f64;
        for pair in points.windows(2) {
            let length = distance(pair[0], pair[1]);
            while length > 0.0 && start < length {
                let ends = [start.max(0.0), (start + dash).min(length)];
                let ends = ends.map(|along| between(pair[0], pair[1], along / length));
                self.path(ends.to_vec(), 1.4, color);
                if start + dash > length {
                    break;
                }
                start += dash + gap;
            }
            start -= length;
        }
    }

    pub fn color_of(&self, paint: Paint) -> Color {
        let color = self.theme.fill(paint.tone);
        if paint.pattern == Pattern::Faint { color.faded(0.17) } else { color }
    }

    /// Fills an area. Hatching is aligned to the page, so that it runs on across neighbours.
    pub fn fill(&mut self, area: Area, paint: Paint) {
        const SPACING: f64 = 6.0;
        self.rectangle(area, self.color_of(paint));
        if area.width() < 2.0 || area.height() < 2.0 {
            return;
        }
        let color = self.theme.paper().faded(0.6);
        let every = |spacing: f64, from: f64, to: f64| {
            let steps = (from / spacing).ceil() as i64..(to / spacing).ceil() as i64;
            steps.map(move |step| step as f64 * spacing)
        };
        let slopes: &[f64] = match paint.pattern {
            Pattern::Rising => &[-1.0],
            Pattern::Falling => &[1.0],
            Pattern::Crossed => &[-1.0, 1.0],
            _ => &[],
        };
        for slope in slopes {
            let (upper, lower) = (slope * area.top, slope * area.bottom);
            for x in every(SPACING, area.left - upper.max(lower), area.right - upper.min(lower)) {
                if let Some(ends) = area.clip([x + upper, area.top], [x + lower, area.bottom]) {
                    self.path(ends.to_vec(), 1.0, color);
                }
            }
        }
        if paint.pattern == Pattern::Upright {
            for x in every(4.0, area.left + 1.0, area.right - 1.0) {
                self.rectangle(Area { left: x, right: x + 1.0, ..area }, color);
            }
        } else if paint.pattern == Pattern::Level {
            for y in every(4.0, area.top + 1.0, area.bottom - 1.0) {
                self.rectangle(Area { top: y, bottom: y + 1.0, ..area }, color);
            }
        }
    }
}
