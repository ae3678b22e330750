//! A panel of named rows, each a bar with its amount beside it.

use crate::figure::{Anchor, Axis, Mark, Paint, Panel, Tone};

const ROW_HEIGHT: f64 = 40.0;
/// The axis is this much longer than the longest bar, to leave room for its amount.
pub(super) const ROOM_FOR_AMOUNTS: f64 = 1.7;

pub(super) struct Row {
    pub name: String,
    /// Drawn one under another.
    pub bars: Vec<(f64, Paint)>,
    pub amount: String,
}

pub(super) fn panel(title: &str, rows: &[Row]) -> Panel {
    let (top, depth) = (0.46, 0.4);
    let mut marks = Vec::new();
    for (place, row) in rows.iter().enumerate() {
        let (y, each) = (place as f64, depth / row.bars.len() as f64);
        marks.push(Mark::label([0.0, y + 0.2], Tone::Ink, Anchor::Start, &row.name));
        for (bar, &(length, paint)) in row.bars.iter().enumerate() {
            let from = y + top + each * bar as f64;
            marks.push(Mark::bar([0.0, length, from, from + each], paint));
        }
        let end = row.bars.iter().map(|bar| bar.0).fold(0.0, f64::max);
        marks.push(Mark::label(
            [end, y + top + depth / 2.0],
            Tone::Muted,
            Anchor::After,
            &row.amount,
        ));
    }
    let count = rows.len().max(1);
    Panel { y: Axis::rows(title, count), height: ROW_HEIGHT * count as f64, marks }
}
