//! Turns a panel's marks into shapes, and asks for their labels.

use super::{
    labels::Labels,
    scale::Plane,
    sketch::{Area, Position, Shape, Sketch},
};
use crate::figure::{Mark, Paint, Pattern};

pub(super) fn draw(sketch: &mut Sketch, marks: &[Mark], plane: &Plane) {
    let mut labels = Labels::new(plane.area);
    for mark in marks {
        draw_one(sketch, &mut labels, mark, plane);
    }
    labels.draw(sketch);
}

fn draw_one(sketch: &mut Sketch, labels: &mut Labels, mark: &Mark, plane: &Plane) {
    let theme = sketch.theme;
    match mark {
        Mark::Line { points, tone, stroke, label } => {
            let paths = visible_paths(points, plane);
            labels.along_line(&paths, label, *tone);
            paths.into_iter().for_each(|path| sketch.line(path, *tone, *stroke));
        }
        Mark::Band { points, paint } => {
            let lows = points.iter().map(|&[x, low, _]| [x, low]);
            let highs = points.iter().rev().map(|&[x, _, high]| [x, high]);
            let outline = lows.chain(highs).map(|point| plane.area.nearest(plane.position(point)));
            sketch.shapes.push((Shape::Polygon(outline.collect()), sketch.color_of(*paint)));
        }
        Mark::Bars { areas, paint, apart } => {
            for area in areas.iter().filter_map(|&area| plane.rectangle(area)) {
                bar(sketch, area, *paint, *apart);
                labels.filled.push(area);
            }
        }
        Mark::Rule { x, tone, stroke, label } => {
            let x = plane.x.pixel(*x).round();
            if plane.shows([x, plane.area.top]) {
                sketch.line(vec![[x, plane.area.top], [x, plane.area.bottom]], *tone, *stroke);
                labels.beside_rule(x, label, *tone);
            }
        }
        Mark::Region { from, to, tone, label } => {
            if let Some(area) = plane.stretch(*from, *to) {
                sketch.rectangle(area, theme.fill(*tone).faded(0.1));
                labels.in_region(area, label, *tone);
            }
        }
        Mark::Point { x, y, tone, hollow, label } => {
            let center = plane.position([*x, *y]);
            if plane.shows(center) {
                sketch.disc(center, 6.5, theme.paper());
                sketch.disc(center, 5.0, theme.fill(*tone));
                if *hollow {
                    sketch.disc(center, 3.0, theme.paper());
                }
                labels.around_point(center, label, *tone, !hollow);
            }
        }
        Mark::Dots { points, tone } => {
            let centers = points.iter().map(|&point| plane.position(point));
            for center in centers.filter(|&center| plane.shows(center)) {
                sketch.disc(center, 2.2, theme.fill(*tone));
            }
        }
        Mark::Label { x, y, tone, anchor, text } => {
            let column = (plane.x.pixel(x + 1.0) - plane.x.pixel(*x)).abs();
            labels.at(plane.position([*x, *y]), *anchor, text, *tone, column);
        }
        Mark::Caption { from, to, y, tone, text } => {
            if let Some(area) = plane.stretch(*from, *to) {
                labels.within(area, plane.y.pixel(*y), text, *tone);
            }
        }
    }
}

fn bar(sketch: &mut Sketch, mut area: Area, paint: Paint, apart: bool) {
    if area.width() <= 0.0 || area.height() <= 0.0 {
        return;
    }
    if apart && area.width() >= 4.0 && paint.pattern != Pattern::Faint {
        (area.left, area.right) = (area.left.round(), area.right.round() - 1.0);
    } else {
        // Smoothed edges between pixels would leave seams between neighbours.
        (area.left, area.right) =
            (area.left.round(), area.right.round().max(area.left.round() + 0.5));
    }
    sketch.fill(area, paint);
}

/// The stretches of a line that lie inside the panel.
fn visible_paths(points: &[[f64; 2]], plane: &Plane) -> Vec<Vec<Position>> {
    let window = plane.area.grown(0.5);
    let mut paths: Vec<Vec<Position>> = Vec::new();
    for pair in points.windows(2) {
        let Some([from, to]) = window.clip(plane.position(pair[0]), plane.position(pair[1])) else {
            continue;
        };
        match paths.last_mut() {
            Some(path) if path.last() == Some(&from) => path.push(to),
            _ => paths.push(vec![from, to]),
        }
    }
    paths
}
