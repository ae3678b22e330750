//! Spark event logs.

mod import;
mod read;
pub(crate) mod recording;

pub(crate) use import::{Assumption, Import, Scope, import, scopes};
pub(crate) use read::{LogError, ReadSeek, SNIFF_BYTES, Source, looks_like_log, read};
