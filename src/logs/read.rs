//! Event-log bytes in, recordings out. Nothing here knows of files or browsers.
//!
//! `unpack` opens archives and codecs down to text, `lines` cuts that up, `layout` decides which
//! application each line belongs to, and that application's `builder` takes the event in. Every
//! source is read once, as a stream; a builder accepts a log's parts in any order. A MapReduce job's
//! file goes to `history` instead.

mod builder;
mod codec;
mod dates;
mod error;
mod events;
mod finish;
mod history;
mod layout;
mod lenient;
mod lines;
mod meter;
mod outcome;
#[cfg(test)]
mod tests;
mod trouble;
mod unpack;

use std::io::{self, Read, Seek};

pub(crate) use error::{Limit, LogError};
pub(crate) use layout::family_name;
pub(crate) use unpack::is_litter;

use super::recording::Recording;
use meter::Meter;
use unpack::{Format, Unpacker};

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
            matches!(Format::of(&text), Format::Events | Format::Reformatted | Format::History(_))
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
