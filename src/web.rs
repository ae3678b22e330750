//! The wasm-bindgen boundary: the only module that knows of a browser.
//!
//! Its exports serve the scripts in `www/` alone, and are no public interface.

use wasm_bindgen::prelude::*;

/// A seed for the "new seed" button, short enough to read aloud.
#[wasm_bindgen(js_name = newSeed)]
pub fn new_seed() -> Result<u32, JsError> {
    Ok(getrandom::u32().map_err(|error| JsError::new(&error.to_string()))? % 1_000_000)
}
