//! Bytes in, recordings out, and what the engines' readers share. Nothing here knows of files or
//! browsers. Every source is read once, as a stream.

mod error;
pub(super) mod lenient;
pub(super) mod lines;
pub(super) mod meter;
pub(super) mod readers;
#[cfg(test)]
mod tests;
pub(super) mod trouble;

use std::io::{self, Read, Seek};

pub(crate) use error::{Limit, LogError};

use super::{
    recording::Recording,
    unpack::{Format, Unpacker},
};
use meter::Meter;

/// How much of a file's start is looked at to tell what it is.
pub(crate) const SNIFF_BYTES: usize = 64 << 10;

pub(crate) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// One file. It is opened when its turn comes and read in blocks of up to a megabyte.
pub(crate) struct Source {
    /// A relative path with `/`. It only groups the parts of a rolled log.
    pub name: String,
    pub len: u64,
    pub open: Box<dyn Fn() -> io::Result<Box<dyn ReadSeek>>>,
}

/// Reads every application attempt that ran a job, in order of their starts.
///
/// `progress` hears how many bytes of the sources have been consumed, and their total.
pub(crate) fn read(
    sources: Vec<Source>,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Vec<Recording>, LogError> {
    read_within(Limit::bound, sources, progress)
}

/// Whether a file's first `SNIFF_BYTES` are those of an event log, an archive or compressed data.
pub(crate) fn looks_like_log(first_bytes: &[u8]) -> bool {
    match Format::of(first_bytes) {
        Format::Other => false,
        Format::Packed(codec) if codec.is_text() => {
            let mut text = Vec::new();
            // The bytes may stop in the middle of a character.
            let _ = codec.decoder(first_bytes, &Meter::new(Limit::bound)).read_to_end(&mut text);
            matches!(Format::of(&text), Format::Log(_) | Format::Reformatted)
        }
        _ => true,
    }
}

fn read_within(
    bound: fn(Limit) -> u64,
    mut sources: Vec<Source>,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Vec<Recording>, LogError> {
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    let total = sources.iter().fold(0, |sum: u64, source| sum.saturating_add(source.len));
    let meter = Meter::new(bound);
    let mut unpacker = Unpacker::new(&meter);
    let mut done: u64 = 0;
    for source in &sources {
        unpacker.source(source, &mut |bytes| {
            progress(done.saturating_add(bytes.min(source.len)), total);
        })?;
        done = done.saturating_add(source.len);
        progress(done, total);
    }
    unpacker.finish()
}
