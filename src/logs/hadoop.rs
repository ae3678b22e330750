//! The reader of MapReduce jobs' histories. Each is a line that names the encoding, a line of Avro
//! schema, and events.

mod builder;
mod containers;
mod event;

use std::io::{self, BufRead, Read};

use serde::de::DeserializeSeed;
use serde_avro_fast::de::{DeserializerConfig, DeserializerState, read::ReaderRead};

use super::{
    read::{
        Limit, LogError,
        lines::{self, Blocks},
        meter::{Meter, Work},
    },
    recording::Recording,
};
use builder::Builder;
use event::Event;

const JSON: &[u8] = b"Avro-Json";
const BINARY: &[u8] = b"Avro-Binary";
/// Hadoop's own schema is under 10 kB.
const LONGEST_SCHEMA: u64 = 64 << 10;
/// In Hadoop's schema every value but a record takes a byte. Another could make any number of
/// values from no bytes at all.
const MOST_VALUES_A_BYTE: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    Json,
    Binary,
    /// The lines of `KEY="value"` that Hadoop 1 wrote.
    Obsolete,
}

impl Encoding {
    pub fn of(head: &[u8]) -> Option<Self> {
        match lines::trimmed(head) {
            head if head.starts_with(JSON) => Some(Self::Json),
            head if head.starts_with(BINARY) => Some(Self::Binary),
            head if head.starts_with(b"Meta VERSION=\"1\"") => Some(Self::Obsolete),
            _ => None,
        }
    }
}

/// Each job in the file, or why it cannot be simulated. Only a crossed limit stops the reading.
pub(super) fn read(
    encoding: Encoding,
    input: &mut dyn BufRead,
    meter: &Meter,
) -> Result<Vec<Result<Recording, LogError>>, LogError> {
    let builders = match encoding {
        Encoding::Json => read_json(input, meter)?,
        Encoding::Binary => vec![read_binary(input, meter)?],
        Encoding::Obsolete => return Ok(vec![Err(LogError::ObsoleteHistory)]),
    };
    if builders.is_empty() {
        return Ok(vec![Err(LogError::AlteredHistory)]);
    }
    Ok(builders.into_iter().map(Builder::finish).collect())
}

fn read_json<'m>(input: &mut dyn BufRead, meter: &'m Meter) -> Result<Vec<Builder<'m>>, LogError> {
    let (mut builders, mut stray) = (Vec::new(), 0);
    let mut take = |line: &[u8]| -> Result<(), LogError> {
        meter.spend(Limit::Lines, 1)?;
        meter.work(Work::Line, 1);
        stray += 1;
        meter.check(Limit::StrayLines, stray)?;
        meter.check(Limit::NeededLineBytes, line.len() as u64)?;
        let text = lines::trimmed(line);
        // Histories may have been joined end to end.
        if text == JSON {
            builders.push(Builder::new(meter)?);
        }
        let Some(builder) = builders.last_mut().filter(|_| text != JSON && !text.is_empty()) else {
            return Ok(());
        };
        builder.unreadable += u64::from(std::mem::take(&mut builder.is_cut));
        let mut event = Event::new(meter.bound(Limit::LineObjects));
        meter.work(Work::ParsedLine, 1);
        meter.work(Work::TextByte, text.len());
        let text = String::from_utf8_lossy(text);
        let mut json = serde_json::Deserializer::from_str(&text);
        let read = event.reader().deserialize(&mut json).and_then(|()| json.end());
        meter.check(Limit::LineObjects, event.values)?;
        match read {
            Ok(()) => {
                stray = 0;
                builder.take(&event)?;
            }
            Err(fault) if fault.is_eof() => builder.is_cut = true,
            Err(_) => builder.unreadable += 1,
        }
        Ok(())
    };
    let (mut blocks, mut block) = (Blocks::of(input, meter), Vec::new());
    while blocks.fill(&mut block).map(|()| !block.is_empty())? {
        lines::of_block(&mut block).try_for_each(|line| take(line))?;
    }
    Ok(builders)
}

/// Nothing marks where an event starts, so reading stops at the first that is broken.
fn read_binary<'m>(input: &mut dyn BufRead, meter: &'m Meter) -> Result<Builder<'m>, LogError> {
    let (mut builder, mut line) = (Builder::new(meter)?, String::new());
    for _encoding_and_schema in 0..2 {
        line.clear();
        let _ = input.take(LONGEST_SCHEMA).read_line(&mut line);
    }
    let Ok(schema) = line.parse() else {
        builder.unreadable += u64::from(has_more(input));
        return Ok(builder);
    };
    while has_more(input) {
        meter.spend(Limit::Lines, 1)?;
        let most_bytes = meter.bound(Limit::NeededLineBytes);
        let mut event = Event::new(meter.bound(Limit::LineObjects));
        let mut rationed = input.take(most_bytes);
        let mut bytes = ReaderRead::new(&mut rationed);
        bytes.max_alloc_size = most_bytes as usize;
        let mut avro = DeserializerState::with_config(bytes, DeserializerConfig::new(&schema));
        let read = event.reader().deserialize(avro.deserializer());
        meter.work(Work::ParsedLine, 1);
        meter.work(Work::AvroValue, event.values as usize);
        let is_plausible = event.values <= MOST_VALUES_A_BYTE * (most_bytes - rationed.limit());
        match read {
            Ok(()) if is_plausible => builder.take(&event)?,
            Err(fault) if fault.io_error().is_some_and(is_end) && !has_more(input) => {
                builder.is_cut = true;
            }
            _ => {
                builder.is_damaged = true;
                break;
            }
        }
    }
    Ok(builder)
}

fn has_more(input: &mut dyn BufRead) -> bool {
    input.fill_buf().is_ok_and(|rest| !rest.is_empty())
}

fn is_end(fault: &io::Error) -> bool {
    fault.kind() == io::ErrorKind::UnexpectedEof
}
