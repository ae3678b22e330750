//! Self-contained SVG: a whole figure with its words and legend, or one swatch of a legend.

use plotters::backend::SVGBackend;

use super::{
    Theme, backend, frame,
    sketch::{Align, Area, Font, Position, Sketch, words},
};
use crate::figure::{Figure, Key, Paint, Tone};

/// plotters takes whole coordinates, so the SVG's own units are finer than its pixels.
const UNITS_PER_PIXEL: f64 = 4.0;
/// plotters divides the size of SVG text by this.
const SVG_FONT_RATIO: f64 = 1.24;
const PADDING: f64 = 16.0;
const SWATCH: [f64; 2] = [18.0, 12.0];

/// What an SVG document of this width leaves for the figure itself.
pub(crate) fn room_in_svg(width: f64) -> f64 {
    let width = if width.is_finite() { width.clamp(240.0, 8000.0).round() } else { 720.0 };
    width - 2.0 * PADDING
}

/// The figure as an SVG document `width` pixels wide, on the theme's background.
pub(crate) fn svg(figure: &Figure, theme: &Theme, width: f64) -> String {
    let room = room_in_svg(width);
    let width = room + 2.0 * PADDING;
    let mut sketch = Sketch::new(theme);
    let title = Font { size: 17.0, bold: true };
    let mut y = paragraph(&mut sketch, &figure.title, title, Tone::Ink, PADDING, room);
    y = paragraph(
        &mut sketch,
        &figure.finding,
        Font { size: 13.5, bold: false },
        Tone::Ink,
        y + 2.0,
        room,
    );
    y = legend(&mut sketch, &figure.legend, y + 8.0, room) + 6.0;
    frame::lay_out(&mut sketch, figure, [PADDING, y.round()], room);
    y += frame::height(figure, room);
    y = paragraph(&mut sketch, &figure.note, Font::TICK, Tone::Muted, y + 4.0, room);
    for line in &figure.provenance {
        y = paragraph(&mut sketch, line, Font::TICK, Tone::Muted, y + 2.0, room);
    }
    let height = (y + PADDING / 2.0).ceil();
    sketch.rectangle(Area::sized([0.0, 0.0], width, height), theme.paper());
    sketch.shapes.rotate_right(1);
    document(&sketch, width, height)
}

/// The small picture that stands before a legend entry's label.
#[cfg(target_arch = "wasm32")]
pub(crate) fn swatch(key: &Key, theme: &Theme) -> String {
    let mut sketch = Sketch::new(theme);
    sketch_swatch(&mut sketch, key, [0.0, 0.0]);
    document(&sketch, SWATCH[0], SWATCH[1])
}

fn document(sketch: &Sketch, width: f64, height: f64) -> String {
    let size = ((width * UNITS_PER_PIXEL) as u32, (height * UNITS_PER_PIXEL) as u32);
    let mut text = String::new();
    backend::paint(
        &mut SVGBackend::with_string(&mut text, size),
        sketch,
        UNITS_PER_PIXEL,
        SVG_FONT_RATIO,
    );
    let in_units = format!(r#"width="{}" height="{}""#, size.0, size.1);
    let in_pixels = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
    text.replacen(&in_units, &in_pixels, 1)
}

/// Sets wrapped text from `top` down, and returns where it ends.
fn paragraph(sketch: &mut Sketch, text: &str, font: Font, tone: Tone, top: f64, room: f64) -> f64 {
    let mut lines: Vec<String> = Vec::new();
    for word in words(text) {
        let word = word.trim_end();
        match lines.last_mut() {
            Some(line) if font.width(line) + font.width(" ") + font.width(word) <= room => {
                *line += " ";
                *line += word;
            }
            _ => lines.push(font.fit(word, room)),
        }
    }
    let leading = (font.size * 1.4).round();
    for (index, line) in lines.iter().enumerate() {
        let at = [PADDING, top + (index as f64 + 0.5) * leading];
        sketch.text(line, at, Align::Left, font, sketch.theme.text(tone));
    }
    top + lines.len() as f64 * leading
}

fn legend(sketch: &mut Sketch, keys: &[Key], top: f64, room: f64) -> f64 {
    const ROW: f64 = 19.0;
    let (mut x, mut y) = (0.0, top);
    for key in keys {
        let label = Font::LABEL.fit(&key.label, room - SWATCH[0] - 5.0);
        let width = SWATCH[0] + 5.0 + Font::LABEL.width(&label);
        if x > 0.0 && x + width > room {
            (x, y) = (0.0, y + ROW);
        }
        sketch_swatch(sketch, key, [(PADDING + x).round(), y]);
        let at = [PADDING + x + SWATCH[0] + 5.0, y + SWATCH[1] / 2.0];
        sketch.text(&label, at, Align::Left, Font::LABEL, sketch.theme.text(Tone::Muted));
        x += width + 12.0;
    }
    if keys.is_empty() { top } else { y + ROW }
}

fn sketch_swatch(sketch: &mut Sketch, key: &Key, corner: Position) {
    let area = Area::sized(corner, SWATCH[0], SWATCH[1]);
    let middle = area.top + area.height() / 2.0;
    match key.stroke {
        Some(stroke) => {
            sketch.line(vec![[area.left, middle], [area.right, middle]], key.tone, stroke)
        }
        None => sketch.fill(area, Paint { tone: key.tone, pattern: key.pattern }),
    }
}
