//! A figure on the main thread, where the canvas is.

use plotters_canvas::CanvasBackend;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::{from_json, to_js};
use crate::{
    chart::{self, Layout},
    error::Error,
    figure::{Axis, Figure},
    report::page::{LegendEntry, Words},
};

#[wasm_bindgen]
pub struct Plot {
    figure: Figure,
    /// From the latest drawing.
    layout: Layout,
}

#[wasm_bindgen]
impl Plot {
    #[wasm_bindgen(constructor)]
    pub fn new(figure: &str, is_brief: bool) -> Result<Self, Error> {
        let figure: Figure = from_json(figure)?;
        Ok(Self {
            figure: if is_brief { figure.briefly() } else { figure },
            layout: Layout::default(),
        })
    }

    /// `others` lists the y axes of each figure that it is to be compared with.
    #[wasm_bindgen(js_name = shareHeights)]
    pub fn share_heights(&mut self, others: &str) -> Result<(), Error> {
        let others: Vec<Vec<Axis>> = from_json(others)?;
        others.iter().for_each(|axes| self.figure.share_heights(axes));
        Ok(())
    }

    pub fn words(&self, theme: &str) -> Result<JsValue, Error> {
        let theme = from_json(theme)?;
        let Figure { title, finding, note, legend, .. } = &self.figure;

        let legend = legend
            .iter()
            .map(|key| LegendEntry { label: &key.label, swatch: chart::swatch(key, &theme) });
        Ok(to_js(&Words { title, finding, note, legend: legend.collect() }))
    }

    pub fn height(&self, width: f64) -> f64 {
        chart::height(&self.figure, width)
    }

    /// Returns the layout without its spots, which are many and are fetched one at a time.
    pub fn draw(
        &mut self,
        canvas: HtmlCanvasElement,
        theme: &str,
        pixel_ratio: f64,
    ) -> Result<JsValue, Error> {
        if let Ok(Some(context)) = canvas.get_context("2d") {
            let unit = 1.0 / chart::fineness(&self.figure);
            let context: CanvasRenderingContext2d = context.unchecked_into();
            _ = context.set_transform(unit, 0.0, 0.0, unit, 0.0, 0.0);
        }
        let backend = CanvasBackend::with_canvas_object(canvas)
            .ok_or_else(|| Error::new("the browser gave no canvas to draw on"))?;
        let mut layout = chart::draw(backend, &self.figure, &from_json(theme)?, pixel_ratio);
        let spots = std::mem::take(&mut layout.spots);
        let outline = to_js(&layout);
        self.layout = Layout { spots, ..layout };
        Ok(outline)
    }

    #[wasm_bindgen(js_name = spotCount)]
    pub fn spot_count(&self) -> usize {
        self.layout.spots.len()
    }

    #[wasm_bindgen(js_name = spotAt)]
    pub fn spot_at(&self, x: f64, y: f64) -> Option<usize> {
        self.layout.spot_at(x, y)
    }

    pub fn spot(&self, index: usize) -> JsValue {
        self.layout.spots.get(index).map_or(JsValue::UNDEFINED, to_js)
    }

    /// The table in words, headings first.
    pub fn rows(&self) -> JsValue {
        to_js(&self.figure.table.worded())
    }

    pub fn csv(&self) -> String {
        self.figure.table.csv()
    }

    /// `source` says whose run it is, such as "What-if", where that could be doubted.
    pub fn svg(&self, theme: &str, width: f64, source: &str) -> Result<String, Error> {
        let mut figure = self.figure.clone();
        if !source.is_empty() {
            figure.title = format!("{source}: {}", figure.title);
        }
        Ok(chart::svg(&figure, &from_json(theme)?, width))
    }
}
