//! A picture that has no axes: boxes and words, placed in CSS pixels.

use serde::{Deserialize, Serialize};

use super::{Paint, Stroke, Tone};

/// It takes the place of a figure's panels, and its spots' areas are in its own pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Drawing {
    pub width: f64,
    pub height: f64,
    /// In drawing order.
    pub parts: Vec<Part>,
    /// The values of x at which something is worth stopping for.
    pub moments: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Part {
    /// Each is left, top, width and height, in quarters of a pixel, which are quick to send.
    Boxes(Look, Vec<[i32; 4]>),
    /// One line of text in a box: a name at its left and a remark at its right, cut to fit.
    Words { within: Rect, name: (String, Tone), remark: (String, Tone) },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub paint: Paint,
    pub opacity: f64,
    pub radius: f64,
    /// Set when only the outline is drawn.
    pub edge: Option<Stroke>,
}

impl Look {
    pub const fn of(paint: Paint) -> Self {
        Self { paint, opacity: 1.0, radius: 0.0, edge: None }
    }

    pub const fn solid(tone: Tone) -> Self {
        Self::of(Paint::solid(tone))
    }

    pub const fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub const fn rounded(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    pub const fn outlined(self, stroke: Stroke) -> Self {
        Self { edge: Some(stroke), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    const QUARTERS: f64 = 4.0;

    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width: width.max(0.0), height: height.max(0.0) }
    }

    pub fn from_quarters(quarters: [i32; 4]) -> Self {
        let [x, y, width, height] = quarters.map(|it| f64::from(it) / Self::QUARTERS);
        Self { x, y, width, height }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn inset(self, by: f64) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2.0 * by, self.height - 2.0 * by)
    }

    /// Takes a strip off the top, and a gap after it.
    pub fn cut_top(&mut self, height: f64, gap: f64) -> Self {
        let strip = Self { height: height.min(self.height), ..*self };
        *self = Self::new(self.x, strip.bottom() + gap, self.width, self.height - height - gap);
        strip
    }

    pub fn cut_bottom(&mut self, height: f64, gap: f64) -> Self {
        let height = height.min(self.height);
        let strip = Self { y: self.bottom() - height, height, ..*self };
        self.height = (self.height - height - gap).max(0.0);
        strip
    }

    /// The part between two shares of its width.
    pub fn between(self, from: f64, to: f64) -> Self {
        let [from, to] = [from, to].map(|share| share.clamp(0.0, 1.0) * self.width);
        Self::new(self.x + from, self.y, to - from, self.height)
    }

    /// A share of the way to becoming the other.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        let (width, height) = (mix(self.width, other.width), mix(self.height, other.height));
        Self::new(mix(self.x, other.x), mix(self.y, other.y), width, height)
    }

    /// As a spot's area.
    pub fn edges(self) -> [f64; 4] {
        [self.x, self.right(), self.y, self.bottom()]
    }
}

impl Drawing {
    pub fn add(&mut self, rect: Rect, look: Look) {
        let quarters = [rect.x, rect.y, rect.width, rect.height]
            .map(|it| (it * Rect::QUARTERS).round() as i32);
        match self.parts.last_mut() {
            _ if quarters[2] <= 0 || quarters[3] <= 0 => {}
            Some(Part::Boxes(last, boxes)) if *last == look => boxes.push(quarters),
            _ => self.parts.push(Part::Boxes(look, vec![quarters])),
        }
    }

    pub fn words(&mut self, within: Rect, name: (String, Tone), remark: (String, Tone)) {
        self.parts.push(Part::Words { within, name, remark });
    }
}
