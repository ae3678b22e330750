//! A figure of named rows, each a bar with its amount beside it.

use crate::figure::{Anchor, Axis, Figure, Mark, Paint, Panel, Spot, Tone, Unit, most};

/// The axis is this much longer than the longest bar, to leave room for its amount.
const ROOM_FOR_AMOUNTS: f64 = 1.7;

pub(super) struct Row {
    pub name: String,
    /// Drawn one under another.
    pub bars: Vec<(f64, Paint)>,
    pub amount: String,
    /// Its spot's.
    pub text: String,
}

/// Its axis, its spots, and a panel for each title and its rows.
pub(super) fn figure(axis: &str, unit: Unit, groups: Vec<(String, Vec<Row>)>) -> Figure {
    let end = |row: &Row| most(row.bars.iter().map(|bar| bar.0));
    let longest = most(groups.iter().flat_map(|group| &group.1).map(end));
    let x = Axis::linear(axis, unit, 0.0, longest * ROOM_FOR_AMOUNTS);
    let (mut panels, mut spots) = (Vec::new(), Vec::new());
    for (title, rows) in groups {
        let (top, depth, mut marks) = (0.46, 0.4, Vec::new());
        for (place, row) in rows.iter().enumerate() {
            let (y, each) = (place as f64, depth / row.bars.len() as f64);
            marks.push(Mark::label([0.0, y + 0.2], Tone::Ink, Anchor::Start, &row.name));
            for (bar, &(length, paint)) in row.bars.iter().enumerate() {
                let from = y + top + each * bar as f64;
                marks.push(Mark::bar([0.0, length, from, from + each], paint));
            }
            marks.push(Mark::label([end(row), y + 0.66], Tone::Muted, Anchor::After, &row.amount));
            spots.push(Spot::over(panels.len(), [0.0, x.to, y, y + 1.0], row.text.clone()));
        }
        let height = if rows.iter().any(|row| row.bars.len() > 1) { 40.0 } else { 36.0 };
        panels.push(Panel::of_rows(title, rows.len(), height, marks));
    }
    Figure { x, panels, spots, ..Figure::default() }
}
