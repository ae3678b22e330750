//! What only the page asks of a chart: to draw on its canvas, and to say what its pointer means.

use plotters::backend::DrawingBackend;

use super::{Layout, PlacedSpot, Theme, backend, frame, sketch};
use crate::figure::Figure;

/// Draws the figure over the whole back end, which has `pixel_ratio` pixels to a CSS pixel and
/// should be [`frame::height`] tall. No background is painted. The back end must divide its
/// coordinates by [`fineness`].
pub(crate) fn draw<Backend: DrawingBackend>(
    mut backend: Backend,
    figure: &Figure,
    theme: &Theme,
    pixel_ratio: f64,
) -> Layout {
    let mut sketch = sketch::Sketch::new(theme);
    let width = f64::from(backend.get_size().0) / pixel_ratio;
    let layout = frame::lay_out(&mut sketch, figure, [0.0, 0.0], width);
    backend::paint(&mut backend, &sketch, pixel_ratio * fineness(figure), 1.0);
    layout
}

/// plotters takes whole coordinates. That keeps a plot crisp, but would make a drawing's curves
/// ragged and its movements jerky.
pub(crate) fn fineness(figure: &Figure) -> f64 {
    if figure.drawing.is_some() { 4.0 } else { 1.0 }
}

impl Layout {
    /// The spot that a pointer at this position means, if any is near.
    pub fn spot_at(&self, x: f64, y: f64) -> Option<usize> {
        // A drawing's spots are the things that it shows, so a near miss means none of them.
        let reach = if self.moments.is_none() { 40.0 } else { 4.0 };
        // People aim along x, so a miss in y counts for less.
        let distance = |spot: &PlacedSpot| {
            let across = ((x - spot.x).abs() - spot.width / 2.0).max(0.0);
            let down = ((y - spot.y).abs() - spot.height / 2.0).max(0.0);
            across + if spot.height > 0.0 { down * 4.0 } else { down / 6.0 }
        };
        let distances = self.spots.iter().map(distance).enumerate();
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|&(_, distance)| distance <= reach).map(|(index, _)| index)
    }
}
