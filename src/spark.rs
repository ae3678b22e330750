//! Spark event logs.

mod read;
pub(crate) mod recording;

#[allow(unused_imports)]
pub(crate) use read::{LogError, ReadSeek, SNIFF_BYTES, Source, looks_like_log, read};
