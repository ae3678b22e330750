//! Cuts text into lines, and finds a line's event name without parsing it.

use std::io::Read;

use memchr::{memchr, memchr2, memmem, memrchr2};

use super::{Limit, LogError, meter::Meter};

const BLOCK_BYTES: usize = 1 << 20;

/// A stream as blocks of whole lines, which can be parsed side by side. Of a line that is too long
/// to hold, a block has only the start, which is still over the limit.
pub(in crate::logs) struct Blocks<'a> {
    input: &'a mut dyn Read,
    meter: &'a Meter,
    /// The start of a line that the last block did not finish.
    begun: Vec<u8>,
    /// The length so far of a line whose rest is being passed over.
    passing: Option<u64>,
    is_over: bool,
}

impl<'a> Blocks<'a> {
    pub fn of(input: &'a mut dyn Read, meter: &'a Meter) -> Self {
        Self { input, meter, begun: Vec::new(), passing: None, is_over: false }
    }

    /// Fills `block`, which may be one that has been used. It is left empty at the end.
    pub fn fill(&mut self, block: &mut Vec<u8>) -> Result<(), LogError> {
        let mut held = self.begun.len();
        block.resize(block.len().max(held), 0);
        block[..held].copy_from_slice(&std::mem::take(&mut self.begun));
        loop {
            let (from, mut until) = (held, held + self.read_at(block, held));
            if until == from {
                block.truncate(held);
                return Ok(());
            }
            if let Some(length) = self.passing.take() {
                let end = memchr2(b'\n', b'\r', &block[..until]);
                let length = length + end.unwrap_or(until) as u64;
                self.meter.check(Limit::AnyLineBytes, length)?;
                self.passing = end.is_none().then_some(length);
                block.copy_within(end.unwrap_or(until)..until, 0);
                until -= end.unwrap_or(until);
            }
            held = until;
            if let Some(end) = memrchr2(b'\n', b'\r', &block[from..until]) {
                self.begun = block[from + end + 1..until].to_vec();
                held = from + end + 1;
            } else if held as u64 > self.meter.bound(Limit::NeededLineBytes) {
                self.passing = Some(held as u64);
            } else {
                continue;
            }
            block.truncate(held);
            return Ok(());
        }
    }

    /// It offers room enough to pass any buffer by, and asks a decoder several times.
    fn read_at(&mut self, block: &mut Vec<u8>, at: usize) -> usize {
        let mut count = 0;
        while count < BLOCK_BYTES / 4 && !self.is_over {
            block.resize(at + BLOCK_BYTES, 0);
            let read = self.input.read(&mut block[at + count..]).unwrap_or(0);
            (count, self.is_over) = (count + read, read == 0);
        }
        count
    }
}

/// Without their ends, which may be those of any system.
pub(in crate::logs) fn of_block(mut rest: &mut [u8]) -> impl Iterator<Item = &mut [u8]> {
    std::iter::from_fn(move || {
        let end = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let next = end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
        let line = rest.split_off_mut(..next.min(rest.len())).filter(|it| !it.is_empty())?;
        Some(&mut line[..end])
    })
}

/// Whether any line of `head` is a Spark event. The first may be a note, or cut.
pub(in crate::logs) fn holds_event(head: &[u8]) -> bool {
    let mut names = head.split(|byte| b"\n\r".contains(byte)).map(trimmed).filter_map(event_name);
    names.any(|name| memmem::find(name, b"Listener").is_some())
}

/// Whether `head` is JSON with Spark's events in it, however it is laid out.
pub(in crate::logs) fn is_json_of_events(head: &[u8]) -> bool {
    let marks = [&br#""Event":"SparkListener"#[..], br#""Event": "SparkListener"#];
    matches!(trimmed(head).first(), Some(b'[' | b'{'))
        && marks.iter().any(|mark| memmem::find(head, mark).is_some())
}

pub(in crate::logs) fn event_name(line: &[u8]) -> Option<&[u8]> {
    // Spark writes the name first and without spaces; a tool that rewrote the log may not have.
    let name = line.strip_prefix(br#"{"Event":""#).or_else(|| {
        let rest = line.strip_prefix(b"{")?;
        let key = br#""Event""#;
        let after_key = &rest[memmem::find(rest, key)? + key.len()..];
        after_key.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start().strip_prefix(b"\"")
    })?;
    Some(&name[..memchr(b'"', name)?])
}

/// Drops spaces and a byte-order mark, which joined files carry mid-way too.
pub(in crate::logs) fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}
