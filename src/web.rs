//! The wasm-bindgen boundary: the only module that knows of a browser.
//!
//! Its exports serve the scripts in `www/` alone, and are no public interface. Whatever a user
//! wrote arrives as JSON text, and a refusal is thrown as a plain `{ path, message }`.

mod blob;
#[cfg(feature = "page-logs")]
mod log;
#[cfg(feature = "page-logs")]
mod many;
mod plot;
#[cfg(feature = "page-logs")]
mod pool;
mod scenario;
mod study;

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use crate::{
    dialect::{Dialect, Noun},
    error::Error,
    plots::{Kind, Options},
    report::page::{Problem, View},
    scenario::assignment,
    wording,
};

/// A seed for the "new seed" button, short enough to read aloud.
#[wasm_bindgen(js_name = newSeed)]
pub fn new_seed() -> Result<u32, Error> {
    Ok(getrandom::u32().map_err(|error| Error::new(error.to_string()))? % 1_000_000)
}

#[wasm_bindgen(js_name = sayDuration)]
pub fn say_duration(seconds: f64) -> String {
    wording::duration(seconds)
}

#[wasm_bindgen(js_name = sayWork)]
pub fn say_work(worker_seconds: f64, words: &str) -> Result<String, Error> {
    Ok(dialect(words)?.worker.time(worker_seconds))
}

/// Each of our nouns with the engine's, alone and with its article.
#[wasm_bindgen(js_name = nounsOf)]
pub fn nouns_of(words: &str) -> Result<JsValue, Error> {
    let forms =
        |(ours, theirs): (Noun, Noun)| [[ours.0.into(), theirs.0.into()], [ours.a(), theirs.a()]];
    Ok(to_js(&Vec::from_iter(dialect(words)?.translations().flat_map(forms))))
}

fn dialect(words: &str) -> Result<Dialect, Error> {
    let refusal = |_| Error::at("words", "expected plain, spark, flink or hadoop");
    serde_json::from_value(words.into()).map(Dialect::speaking).map_err(refusal)
}

#[wasm_bindgen(js_name = sayBytes)]
pub fn say_bytes(bytes: f64) -> String {
    wording::bytes(bytes)
}

/// A deadline in seconds, from a time written as in a scenario.
#[wasm_bindgen(js_name = readDeadline)]
pub fn read_deadline(text: &str) -> Result<f64, Error> {
    Options::read_deadline(text)
}

/// The moment that the `at` attribute names, in seconds.
#[wasm_bindgen(js_name = readMoment)]
pub fn read_moment(text: &str) -> Result<f64, Error> {
    crate::plots::Viewport::read_moment(text)
}

/// The patches that the `set` attribute stands for.
#[wasm_bindgen(js_name = readOverrides)]
pub fn read_overrides(text: &str) -> Result<JsValue, Error> {
    Ok(to_js(&assignment::read_list(text)?))
}

/// The view that the `view` attribute names.
#[wasm_bindgen(js_name = viewNamed)]
pub fn view_named(name: &str) -> Result<JsValue, Error> {
    let kind: Kind = name.parse().map_err(|error: Error| error.within("view"))?;
    Ok(to_js(&View::of(kind, crate::dialect::PLAIN)))
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        to_js(&Problem { path: error.path(), message: error.message() })
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw()
}

/// For what only passes through the page on its way to another instance of this module.
fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_throw()
}

fn from_json<Value: DeserializeOwned>(json: &str) -> Result<Value, Error> {
    serde_json::from_str(json).map_err(|error| Error::new(error.to_string()))
}
