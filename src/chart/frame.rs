//! The frame of a figure: where its panels go, their axes and grids, its handles and playhead.

use super::{
    Layout, PlacedHandle, PlacedSpot, drawing, marks,
    scale::{Mapping, Plane},
    sketch::{Align, Area, Font, Position, Shape, Sketch},
    ticks,
};
use crate::figure::{Axis, Figure, Panel, Scale, Spot, Stroke, Tone};

const HANDLES_HEIGHT: f64 = 26.0;
const TITLE_HEIGHT: f64 = 24.0;
const PANEL_GAP: f64 = 14.0;
const TICKS_HEIGHT: f64 = 24.0;
const X_TITLE_HEIGHT: f64 = 18.0;
const RIGHT_MARGIN: f64 = 8.0;
const NARROW: f64 = 380.0;

/// The height in CSS pixels that a figure takes at this width.
pub(crate) fn height(figure: &Figure, width: f64) -> f64 {
    if let Some(drawing) = &figure.drawing {
        return drawing::height(drawing, width);
    }
    let bottom = panel_extents(figure, width).last().map_or(0.0, |extent| extent[1]);
    bottom + TICKS_HEIGHT + if figure.x.title.is_empty() { 0.0 } else { X_TITLE_HEIGHT }
}

/// The top and bottom of each panel.
fn panel_extents(figure: &Figure, width: f64) -> Vec<[f64; 2]> {
    let mut y = if figure.handles.is_empty() { 0.0 } else { HANDLES_HEIGHT };
    let extent = |panel: &Panel| {
        // Rows hold text, so only measured axes can give up height on a phone.
        let shrinks = width < NARROW && !is_named(&panel.y);
        let top = y + if panel.y.title.is_empty() { 0.0 } else { TITLE_HEIGHT };
        let bottom = top + (panel.height * if shrinks { 0.85 } else { 1.0 }).round();
        y = bottom + PANEL_GAP;
        [top, bottom]
    };
    figure.panels.iter().map(extent).collect()
}

fn is_named(axis: &Axis) -> bool {
    matches!(axis.scale, Scale::Named(_))
}

/// Sketches the figure with its top left corner at `origin`.
pub(super) fn lay_out(
    sketch: &mut Sketch,
    figure: &Figure,
    origin: Position,
    width: f64,
) -> Layout {
    if let Some(drawing) = &figure.drawing {
        return drawing::lay_out(sketch, figure, drawing, origin, width);
    }
    let whole = Area::sized(origin, width.max(160.0), height(figure, width));
    let extents =
        panel_extents(figure, width).into_iter().map(|extent| extent.map(|y| y + whole.top));
    let y_axes: Vec<_> = (figure.panels.iter().zip(extents))
        .map(|(panel, [top, bottom])| {
            let mapping = Mapping::new(&panel.y, bottom, top);
            (top, bottom, mapping, ticks::ticks(&panel.y, &mapping, 30.0))
        })
        .collect();
    let label_widths = y_axes.iter().flat_map(|axis| &axis.3).map(|tick| Font::TICK.width(&tick.1));
    // A least margin keeps the plot still while its labels change.
    let margin = label_widths.map(|width| (width + 8.0).max(44.0)).fold(0.0, f64::max);
    let (left, right) =
        (whole.left + margin.min(whole.width() / 3.0).ceil(), whole.right - RIGHT_MARGIN);
    let x = Mapping::new(&figure.x, left, right);
    let x_ticks = ticks::ticks(&figure.x, &x, 48.0);

    let mut planes = Vec::new();
    for (panel, (top, bottom, y, y_ticks)) in figure.panels.iter().zip(y_axes) {
        let plane = Plane { area: Area { left, top, right, bottom }, x, y };
        y_axis(sketch, &panel.y, &plane, &y_ticks, whole);
        if is_named(&panel.y) && !is_named(&figure.x) {
            x_grid(sketch, &plane, &x_ticks);
        }
        marks::draw(sketch, &panel.marks, &plane);
        planes.push(plane);
    }
    let (Some(first), Some(last)) = (planes.first(), planes.last()) else {
        return Layout::default();
    };
    x_axis(sketch, &figure.x, last, &x_ticks, whole);
    if let Some(playhead) = figure.playhead {
        planes.iter().for_each(|plane| veil(sketch, plane, playhead));
    }
    let place = |spot: &Spot| Some(placed(spot, planes.get(spot.panel)?.rectangle(spot.area)?));
    let spots = figure.spots.iter().filter_map(place).collect();
    let handles = handles(sketch, figure, &planes, whole);
    let (top, bottom) = (first.area.top, last.area.bottom);
    Layout { left, right, top, bottom, spots, handles, ..Layout::of(figure, [x.from, x.to]) }
}

fn y_axis(sketch: &mut Sketch, axis: &Axis, plane: &Plane, ticks: &[(f64, String)], whole: Area) {
    let (theme, area) = (sketch.theme, plane.area);
    let title = Font::STRONG.fit(&axis.title, whole.width());
    let title_at = [whole.left, area.top - TITLE_HEIGHT + 8.0];
    sketch.text(&title, title_at, Align::Left, Font::STRONG, theme.text(Tone::Ink));
    let mut last_y = f64::MIN;
    for (value, label) in ticks {
        let y = plane.y.pixel(*value).round();
        if (y - last_y).abs() < 13.0 {
            continue;
        }
        last_y = y;
        if !is_named(axis) {
            sketch.rectangle(Area { top: y, bottom: y + 1.0, ..area }, theme.grid());
        }
        let label = Font::TICK.fit(label, area.left - whole.left - 6.0);
        sketch.text(
            &label,
            [area.left - 7.0, y],
            Align::Right,
            Font::TICK,
            theme.text(Tone::Muted),
        );
    }
    let baseline = Area { top: area.bottom, bottom: area.bottom + 1.0, ..area };
    sketch.rectangle(baseline, theme.fill(Tone::Ink).faded(0.45));
}

fn x_grid(sketch: &mut Sketch, plane: &Plane, ticks: &[(f64, String)]) {
    for (value, _) in ticks {
        let x = plane.x.pixel(*value).round();
        sketch.rectangle(
            Area { left: x, right: x + 1.0, ..plane.area },
            sketch.theme.grid().faded(0.7),
        );
    }
}

fn x_axis(sketch: &mut Sketch, axis: &Axis, plane: &Plane, ticks: &[(f64, String)], whole: Area) {
    let (theme, area) = (sketch.theme, plane.area);
    let (font, tone) =
        if is_named(axis) { (Font::LABEL, Tone::Ink) } else { (Font::TICK, Tone::Muted) };
    let mut taken: Option<Area> = None;
    for (value, label) in ticks {
        let x = plane.x.pixel(*value).round();
        let room = if is_named(axis) { area.width() / ticks.len() as f64 } else { whole.width() };
        let label = font.fit(label, room.max(72.0));
        let half = font.width(&label) / 2.0;
        let center = x.max(whole.left + half).min(whole.right - half);
        let place = Area::sized([center - half, 0.0], 2.0 * half, 1.0);
        if taken.is_some_and(|taken| taken.grown(3.0).overlaps(&place)) {
            continue;
        }
        taken = Some(place);
        if !is_named(axis) {
            sketch.rectangle(
                Area::sized([x, area.bottom + 1.0], 1.0, 4.0),
                theme.fill(Tone::Ink).faded(0.45),
            );
        }
        sketch.text(&label, [center, area.bottom + 15.0], Align::Center, font, theme.text(tone));
    }
    let title = Font::LABEL.fit(&axis.title, whole.width() - RIGHT_MARGIN);
    let title_at = [area.right, area.bottom + TICKS_HEIGHT + 9.0];
    sketch.text(&title, title_at, Align::Right, Font::LABEL, theme.text(Tone::Muted));
}

fn veil(sketch: &mut Sketch, plane: &Plane, playhead: f64) {
    if let Some(future) = plane.stretch(playhead, plane.x.to.max(playhead)) {
        sketch.rectangle(future, sketch.theme.paper().faded(0.78));
        if playhead >= plane.x.from {
            let line = Area { left: future.left - 1.0, right: future.left + 1.0, ..future };
            sketch.rectangle(line, sketch.theme.fill(Tone::Ink));
        }
    }
}

pub(super) fn placed(spot: &Spot, area: Area) -> PlacedSpot {
    PlacedSpot {
        x: (area.left + area.right) / 2.0,
        y: (area.top + area.bottom) / 2.0,
        left: area.left,
        top: area.top,
        width: area.width(),
        height: area.height(),
        text: spot.text.clone(),
        patches: spot.patches.clone(),
        choices: spot.choices.clone(),
    }
}

/// Each handle is a knob above the panels and a line through them, with its label where it fits.
fn handles(
    sketch: &mut Sketch,
    figure: &Figure,
    planes: &[Plane],
    whole: Area,
) -> Vec<PlacedHandle> {
    const RADIUS: f64 = 7.0;
    let (theme, first, y) = (sketch.theme, planes[0], whole.top + RADIUS + 3.0);
    let positions = figure.handles.iter().map(|handle| (handle, first.x.pixel(handle.at).round()));
    let shown: Vec<_> = positions.filter(|&(_, x)| first.shows([x, first.area.top])).collect();
    let mut taken: Vec<_> =
        shown.iter().map(|&(_, x)| Area::sized([x, y], 0.0, 0.0).grown(RADIUS)).collect();
    let mut placed = Vec::new();
    for (handle, x) in shown {
        for plane in planes {
            let ends = vec![[x, plane.area.top - 4.0], [x, plane.area.bottom]];
            sketch.line(ends, Tone::Ink, Stroke::Thin);
        }
        sketch.disc([x, y], RADIUS, theme.fill(handle.tone));
        for side in [-1.0, 1.0] {
            let arrow =
                vec![[x + side * 5.0, y], [x + side * 1.5, y - 3.0], [x + side * 1.5, y + 3.0]];
            sketch.shapes.push((Shape::Polygon(arrow), theme.paper()));
        }
        let width = Font::STRONG.width(&handle.label);
        let sides = [(x + 11.0, Align::Left), (x - 11.0 - width, Align::Right)];
        let sides = sides
            .map(|(left, align)| (Area::sized([left, y - RADIUS], width, 2.0 * RADIUS), align));
        let is_free = |area: &Area| {
            area.left >= whole.left
                && area.right <= whole.right
                && !taken.iter().any(|other| other.overlaps(area))
        };
        if let Some((area, align)) = sides.into_iter().find(|(area, _)| is_free(area)) {
            let edge = if align == Align::Left { area.left } else { area.right };
            sketch.text(&handle.label, [edge, y], align, Font::STRONG, theme.text(handle.tone));
            taken.push(area);
        }
        placed.push(PlacedHandle {
            x,
            y,
            path: handle.path.clone(),
            at: handle.at,
            label: handle.label.clone(),
        });
    }
    placed
}
