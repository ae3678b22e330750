//! A figure's short form, for a row of small plots.

use serde::{Deserialize, Serialize};

use super::{Figure, Key};

/// What is left of a figure where there is room only for its main point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Brief {
    /// Of the first panels. The others are left out.
    pub heights: Vec<f64>,
    pub legend: Vec<Key>,
    pub note: String,
}

impl Brief {
    /// The height of a short form's only panel.
    const HEIGHT: f64 = 178.0;

    /// The figure's first panel, with its legend and note as they are now.
    pub fn of(figure: &Figure) -> Self {
        let (legend, note) = (figure.legend.clone(), figure.note.clone());
        Self { heights: vec![Self::HEIGHT], legend, note }
    }

    /// The heights of two panels that take as much room as one, the second's title and gap included.
    pub fn shared(second: f64) -> Vec<f64> {
        vec![Self::HEIGHT - 38.0 - second, second]
    }
}

impl Figure {
    /// The short form, or the whole figure if it has none.
    #[cfg(target_arch = "wasm32")]
    pub fn briefly(mut self) -> Self {
        let Some(Brief { heights, legend, note, .. }) = self.brief.clone() else { return self };
        self.panels.truncate(heights.len());
        self.panels.iter_mut().zip(heights).for_each(|(panel, height)| panel.height = height);
        Self { legend, note, ..self }
    }
}
