//! Many logs as one pool. Only the second module has it, and so the readers of XML and YAML.

use std::collections::BTreeMap;

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::blob::{BlobReader, first_bytes};
use crate::{
    api::{LogFile, PoolEntry, Scenario},
    error::Error,
    logs::{SNIFF_BYTES, queues},
};

#[wasm_bindgen(js_name = holdsQueues)]
pub fn holds_queues(path: &str, file: &Blob) -> Result<bool, Error> {
    let could = [".xml", ".yaml", ".yml"].iter().any(|end| path.ends_with(end));
    Ok(could && queues::looks_like_queues(path, &first_bytes(file, SNIFF_BYTES)?))
}

/// The pool's text. `on_progress` is called with the share read.
#[wasm_bindgen(js_name = poolOf)]
pub fn pool_of(
    paths: Vec<String>,
    files: Vec<Blob>,
    on_progress: &Function,
) -> Result<String, Error> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (path, file) in paths.into_iter().zip(files).filter(|it| !LogFile::is_litter(&it.0)) {
        let (family, len) = (LogFile::family(&path), file.size() as u64);
        families
            .entry(family)
            .or_default()
            .push(LogFile::new(path, len, move || Ok(BlobReader::new(file.clone()))));
    }
    let all = families.len() as f64;
    let entries = families.into_iter().enumerate().map(|(done, (name, files))| {
        let _ = on_progress.call1(&JsValue::NULL, &(done as f64 / all).into());
        PoolEntry::read(&name, Ok(files))
    });
    Ok(Scenario::pool(entries.collect())?.to_string())
}

/// The text of that pool with the groups and the policy of these files.
#[wasm_bindgen(js_name = withQueues)]
pub fn with_queues(pool: &str, files: Vec<Blob>) -> Result<String, Error> {
    let read = files.iter().map(|file| first_bytes(file, queues::TEXT.most as usize + 1));
    let (files, mut pool) =
        (read.collect::<Result<Vec<_>, _>>()?, Scenario::from_bytes(pool.as_bytes())?);
    pool.set_queues(&Vec::from_iter(files.iter().map(Vec::as_slice)))?;
    Ok(pool.to_string())
}
