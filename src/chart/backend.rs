//! Hands a sketch's shapes to a plotters back end.

use plotters::backend::DrawingBackend;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color as _, FontDesc, FontFamily, FontStyle, RGBAColor};

use super::sketch::{Align, Position, Shape, Sketch};

/// Back ends take whole device pixels, so everything is scaled by `pixel_ratio` first.
/// `font_ratio` undoes a back end's own scaling of text.
pub(super) fn paint<Backend: DrawingBackend>(
    backend: &mut Backend,
    sketch: &Sketch,
    pixel_ratio: f64,
    font_ratio: f64,
) {
    let pixel =
        |[x, y]: Position| ((x * pixel_ratio).round() as i32, (y * pixel_ratio).round() as i32);
    let length = |length: f64| (length * pixel_ratio).round().max(1.0) as u32;
    for (shape, color) in &sketch.shapes {
        let [_, red, green, blue] = color.rgb.to_be_bytes();
        let color = RGBAColor(red, green, blue, color.opacity);
        // A shape that the back end refuses is no reason to leave out the others.
        let _ = match shape {
            Shape::Rectangle(area) => {
                let (left, top) = pixel([area.left, area.top]);
                let (right, bottom) = pixel([area.right, area.bottom]);
                let corner = (right.max(left + 1), bottom.max(top + 1));
                backend.draw_rect((left, top), corner, &color.filled(), true)
            }
            Shape::Polygon(points) => {
                backend.fill_polygon(points.iter().copied().map(pixel), &color.filled())
            }
            Shape::Path { points, width } => backend
                .draw_path(points.iter().copied().map(pixel), &color.stroke_width(length(*width))),
            Shape::Disc { center, radius } => {
                backend.draw_circle(pixel(*center), length(*radius), &color.filled(), true)
            }
            Shape::Text { text, at, align, font } => {
                let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
                let side = match align {
                    Align::Left => HPos::Left,
                    Align::Center => HPos::Center,
                    Align::Right => HPos::Right,
                };
                let size = font.size * pixel_ratio * font_ratio;
                let face = FontDesc::new(FontFamily::Name(&sketch.theme.font), size, weight);
                let style = face.color(&color).pos(Pos::new(side, VPos::Center));
                backend.draw_text(text, &style, pixel(*at))
            }
        };
    }
    let _ = backend.present();
}
