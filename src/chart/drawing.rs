//! Turns a drawing's boxes and words into shapes.

use super::{
    Layout, frame,
    sketch::{Align, Area, Font, Position, Shape, Sketch},
};
use crate::figure::{Drawing, Figure, Look, Part, Pattern, Rect, Stroke, Tone};

/// A quarter of a circle, as cosines at even steps. Backwards, they are the sines.
const QUARTER: [f64; 5] = [1.0, 0.924, 0.707, 0.383, 0.0];

/// A drawing that was made for another width is scaled to this one.
pub(super) fn height(drawing: &Drawing, width: f64) -> f64 {
    (drawing.height * width / drawing.width).ceil()
}

pub(super) fn lay_out(
    sketch: &mut Sketch,
    figure: &Figure,
    drawing: &Drawing,
    [left, top]: Position,
    width: f64,
) -> Layout {
    let scale = width / drawing.width;
    let place = |it: Rect| {
        Area::sized([left + it.x * scale, top + it.y * scale], it.width * scale, it.height * scale)
    };
    for part in &drawing.parts {
        match part {
            Part::Boxes(look, boxes) => {
                boxes.iter().for_each(|&it| one_box(sketch, place(Rect::from_quarters(it)), *look));
            }
            Part::Words { within, name, remark } => words(sketch, place(*within), name, remark),
        }
    }
    let spots = figure.spots.iter().map(|spot| {
        let [left, right, top, bottom] = spot.area;
        frame::placed(spot, place(Rect::new(left, top, right - left, bottom - top)))
    });
    Layout {
        left,
        right: left + width,
        top,
        bottom: top + height(drawing, width),
        spots: spots.collect(),
        moments: Some(drawing.moments.clone()),
        ..Layout::of(figure, [figure.x.from, figure.x.to])
    }
}

fn one_box(sketch: &mut Sketch, area: Area, Look { paint, opacity, radius, edge }: Look) {
    let color = sketch.color_of(paint).faded(opacity);
    match edge {
        Some(stroke) => {
            let width = if stroke == Stroke::Solid { 2.0 } else { 1.0 };
            let mut points = outline(area.grown(-width / 2.0), radius);
            points.push(points[0]);
            match stroke {
                Stroke::Solid | Stroke::Thin => sketch.path(points, width, color),
                _ => sketch.dashes(&points, [5.0, 4.0], color),
            }
        }
        None if !matches!(paint.pattern, Pattern::Solid | Pattern::Faint) => {
            sketch.fill(area, paint);
        }
        None if radius > 0.0 => sketch.shapes.push((Shape::Polygon(outline(area, radius)), color)),
        None => sketch.rectangle(area, color),
    }
}

/// Clockwise from the top left.
fn outline(area: Area, radius: f64) -> Vec<Position> {
    let radius = radius.min(area.width() / 2.0).min(area.height() / 2.0).max(0.0);
    let Area { left, top, right, bottom } = area.grown(-radius);
    let stride = if radius > 3.0 { 1 } else { 2 };
    let arc = (0..QUARTER.len()).step_by(stride);
    let arc = arc.map(|step| (QUARTER[step] * radius, QUARTER[QUARTER.len() - 1 - step] * radius));
    let mut points = Vec::from_iter(arc.clone().map(|(cos, sin)| [left - cos, top - sin]));
    points.extend(arc.clone().map(|(cos, sin)| [right + sin, top - cos]));
    points.extend(arc.clone().map(|(cos, sin)| [right + cos, bottom + sin]));
    points.extend(arc.map(|(cos, sin)| [left - sin, bottom + cos]));
    points
}

/// The name gives way to the remark, but keeps the greater part of the room.
fn words(sketch: &mut Sketch, area: Area, name: &(String, Tone), remark: &(String, Tone)) {
    let (theme, y, room) = (sketch.theme, area.top + area.height() / 2.0, area.width());
    let left = Font::STRONG.fit(&name.0, (room - Font::LABEL.width(&remark.0)).max(room * 0.62));
    let right = Font::LABEL.fit(&remark.0, room - Font::STRONG.width(&left));
    // A few letters of a remark say nothing.
    let (left, right) = match right == remark.0 || right.chars().count() > 9 {
        true => (left, right),
        false => (Font::STRONG.fit(&name.0, room), String::new()),
    };
    sketch.text(&left, [area.left, y], Align::Left, Font::STRONG, theme.text(name.1));
    sketch.text(&right, [area.right, y], Align::Right, Font::LABEL, theme.text(remark.1));
}
