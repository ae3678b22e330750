//! Equal cells in a rectangle.

use crate::figure::Rect;

/// Cells that fill their room, row by row.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    first: Rect,
    pub columns: usize,
    gap: f64,
}

impl Grid {
    pub fn new(room: Rect, count: usize, columns: usize, gap: f64) -> Self {
        let (columns, rows) = (columns.max(1), count.div_ceil(columns.max(1)).max(1));
        let share = |length: f64, among: usize| (length + gap) / among as f64 - gap;
        let first = Rect::new(room.x, room.y, share(room.width, columns), share(room.height, rows));
        Self { first, columns, gap }
    }

    /// With the columns that give the largest cells of about this shape. A ragged last row counts
    /// against them, and so does parting the cells that come in runs of `together`.
    pub fn fitted(room: Rect, count: usize, aspect: f64, together: usize) -> usize {
        let merit = |&columns: &usize| {
            let cell = Self::new(room, count, columns, 0.0).first;
            let ragged = if count.is_multiple_of(columns) { 1.0 } else { 0.9 };
            let parted = if columns.is_multiple_of(together.max(1)) { 1.0 } else { 0.8 };
            (cell.width / aspect).min(cell.height) * ragged * parted
        };
        (1..=count.clamp(1, 2000)).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(1)
    }

    /// Cells are no larger than this, and whole pixels where they are large enough for that.
    pub fn at_most(self, width: f64, height: f64) -> Self {
        let whole = |length: f64| if length >= 4.0 { length.floor() } else { length };
        let (width, height) = (self.first.width.min(width), self.first.height.min(height));
        Self { first: Rect::new(self.first.x, self.first.y, whole(width), whole(height)), ..self }
    }

    pub fn cell(&self, place: usize) -> Rect {
        let (row, column) = ((place / self.columns) as f64, (place % self.columns) as f64);
        let Rect { x, y, width, height } = self.first;
        Rect::new(x + column * (width + self.gap), y + row * (height + self.gap), width, height)
    }
}

/// Small squares that count things, column by column. Where the things are too many, each square
/// stands for several.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    room: Rect,
    pitch: f64,
    rows: u32,
    each: u32,
    /// Set where they go row by row instead.
    columns: Option<u32>,
}

impl Blocks {
    const LEAST_PITCH: u32 = 5;

    /// For up to `most` things, in squares no further apart than `largest` pixels.
    pub fn new(room: Rect, most: u32, largest: u32) -> Self {
        let fitting = |length: f64, pitch: u32| ((length + 1.0) as u32 / pitch).max(1);
        let holds = |pitch: u32| fitting(room.width, pitch) * fitting(room.height, pitch);
        let largest = largest.min(room.height as u32 + 1);
        let pitch = (Self::LEAST_PITCH..=largest).rev().find(|&pitch| holds(pitch) >= most);
        let pitch = pitch.unwrap_or(Self::LEAST_PITCH);
        let each = most.div_ceil(holds(pitch)).max(1);
        let rows = most.div_ceil(each).div_ceil(fitting(room.width, pitch)).max(1);
        Self { room, pitch: pitch.into(), rows, each, columns: None }
    }

    pub fn row_by_row(self) -> Self {
        Self { columns: Some((((self.room.width + 1.0) / self.pitch) as u32).max(1)), ..self }
    }

    /// How many squares so many things take.
    pub fn taken_by(&self, things: u32) -> u32 {
        things.div_ceil(self.each)
    }

    pub fn square(&self, place: u32) -> Rect {
        let [column, row] = match self.columns {
            Some(columns) => [place % columns, place / columns],
            None => [place / self.rows, place % self.rows],
        }
        .map(f64::from);
        let side = self.pitch - if self.pitch > 8.0 { 2.0 } else { 1.0 };
        let (x, y) = (self.room.x.round(), self.room.y.round());
        Rect::new(x + column * self.pitch, y + row * self.pitch, side, side)
    }

    pub fn radius(&self) -> f64 {
        if self.pitch > 8.0 { 2.0 } else { 0.0 }
    }
}
