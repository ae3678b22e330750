//! Draws figures through plotters: on a canvas in the page, and as SVG anywhere.
//!
//! A figure is first laid out as a list of shapes in CSS pixels. Only the last short step knows
//! the back end, so canvas and SVG show the same picture and the layout is compiled once.

mod backend;
#[cfg(any(test, target_arch = "wasm32"))]
mod canvas;
mod drawing;
mod export;
mod frame;
mod labels;
mod marks;
mod scale;
mod sketch;
#[cfg(test)]
mod tests;
mod theme;
mod ticks;

use serde::Serialize;

use crate::figure::{Choice, Figure, Patch};
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use canvas::draw;
pub(crate) use export::{room_in_svg, svg};
pub(crate) use theme::Theme;
#[cfg(target_arch = "wasm32")]
pub(crate) use {canvas::fineness, export::swatch, frame::height};

/// Where things were drawn, in CSS pixels, so that the pointer agrees with the picture.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Layout {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// The values of x at `left` and `right`.
    pub from: f64,
    pub to: f64,
    pub spots: Vec<PlacedSpot>,
    pub handles: Vec<PlacedHandle>,
    pub playhead: Option<f64>,
    /// Only for a drawing.
    pub moments: Option<Vec<f64>>,
    pub choices: Vec<Choice>,
}

impl Layout {
    /// What does not depend on where things were drawn.
    fn of(figure: &Figure, [from, to]: [f64; 2]) -> Self {
        Self {
            from,
            to,
            playhead: figure.playhead,
            choices: figure.choices.clone(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct PlacedSpot {
    pub x: f64,
    pub y: f64,
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub text: String,
    pub patches: Vec<Patch>,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct PlacedHandle {
    pub x: f64,
    pub y: f64,
    pub path: String,
    pub at: f64,
    pub label: String,
}
