//! The mapping from an axis's values to pixels.

use super::sketch::{Area, Position};
use crate::figure::{Axis, Scale};

/// Always has a finite range that is not empty, whatever the axis says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mapping {
    pub from: f64,
    pub to: f64,
    pub logarithmic: bool,
    start: f64,
    end: f64,
}

impl Mapping {
    pub fn new(axis: &Axis, start: f64, end: f64) -> Self {
        let (from, to) = match (axis.from, axis.to) {
            (from, to) if !(to - from).is_finite() => (0.0, 1.0),
            (from, to) if from == to => (from, from + from.abs().max(1.0)),
            range => range,
        };
        let logarithmic = axis.scale == Scale::Logarithmic && from > 0.0 && to > 0.0;
        Self { from, to, logarithmic, start, end }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        const FAR: f64 = 1e4;
        let share = if self.logarithmic {
            (value / self.from).ln() / (self.to / self.from).ln()
        } else {
            (value - self.from) / (self.to - self.from)
        };
        let share = if share.is_nan() { 0.0 } else { share.clamp(-FAR, FAR) };
        self.start + share * (self.end - self.start)
    }

    pub fn length(&self) -> f64 {
        (self.end - self.start).abs()
    }
}

/// One panel's place and both of its mappings.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub area: Area,
    pub x: Mapping,
    pub y: Mapping,
}

impl Plane {
    pub fn position(&self, [x, y]: [f64; 2]) -> Position {
        [self.x.pixel(x), self.y.pixel(y)]
    }

    /// Whether a position is inside, allowing for rounding at the edge.
    pub fn shows(&self, position: Position) -> bool {
        self.area.grown(0.5).holds(position)
    }

    /// The visible part of `[x, x, y, y]`, if any.
    pub fn rectangle(&self, [x0, x1, y0, y1]: [f64; 4]) -> Option<Area> {
        let ([x0, y0], [x1, y1]) = (self.position([x0, y0]), self.position([x1, y1]));
        let whole =
            Area { left: x0.min(x1), right: x0.max(x1), top: y0.min(y1), bottom: y0.max(y1) };
        let [left, top] = self.area.nearest([whole.left, whole.top]);
        let [right, bottom] = self.area.nearest([whole.right, whole.bottom]);
        whole.overlaps(&self.area.grown(0.01)).then_some(Area { left, top, right, bottom })
    }

    /// The visible part of a stretch of x, from top to bottom.
    pub fn stretch(&self, from: f64, to: f64) -> Option<Area> {
        self.rectangle([from, to, self.y.from, self.y.to])
    }
}
