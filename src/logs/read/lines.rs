//! Cuts text into lines, and finds a line's event name without parsing it.

use std::io::BufRead;

use memchr::{memchr, memchr2, memmem};

use super::{Limit, LogError, meter::Meter};

pub(in crate::logs) enum Line<'a> {
    Whole(&'a [u8]),
    /// Too long to hold: this is its start.
    Enormous(&'a [u8]),
}

pub(in crate::logs) fn each_line(
    input: &mut dyn BufRead,
    meter: &Meter,
    take: &mut dyn FnMut(Line) -> Result<(), LogError>,
) -> Result<(), LogError> {
    let most_held = meter.bound(Limit::NeededLineBytes);
    // Only a line that crosses the end of the input's buffer is copied.
    let mut held = Vec::new();
    let mut length = 0;
    let mut after_return = false;
    loop {
        let buffer = input.fill_buf().unwrap_or_default();
        if std::mem::take(&mut after_return) && buffer.starts_with(b"\n") {
            input.consume(1);
            continue;
        }
        let end = memchr2(b'\n', b'\r', buffer);
        let piece = &buffer[..end.unwrap_or(buffer.len())];
        let last = buffer.is_empty();
        let was_held = length <= most_held;
        length += piece.len() as u64;
        meter.check(Limit::AnyLineBytes, length)?;
        if was_held && (end.is_none() || !held.is_empty()) {
            held.extend_from_slice(piece);
        }
        let text = if held.is_empty() { piece } else { &held };
        if was_held && length > most_held {
            take(Line::Enormous(trimmed(text)))?;
        } else if was_held && (end.is_some() || last) {
            take(Line::Whole(trimmed(text)))?;
        }
        if last {
            return Ok(());
        }
        let used = piece.len() + usize::from(end.is_some());
        after_return = end.is_some_and(|end| buffer[end] == b'\r');
        input.consume(used);
        if end.is_some() {
            held.clear();
            length = 0;
        }
    }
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
