//! The few fields of a history's event that matter, from either encoding and any Hadoop's schema.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::logs::{
    read::lenient::{LATEST_TIME, Number},
    recording::{Millis, TaskMetrics},
};

/// Enough of an error for the exceptions that caused it.
const LONGEST_TEXT: usize = 16 << 10;

/// A field that the event lacks is empty, or for a number -1.
#[derive(Default)]
pub(super) struct Event {
    pub kind: String,
    pub job: String,
    pub name: String,
    pub queue: String,
    pub attempt: String,
    pub host: String,
    pub locality: String,
    pub error: String,
    pub started: Number,
    pub launched: Number,
    pub fetched: Number,
    pub finished: Number,
    pub maps: Number,
    pub reducers: Number,
    pub is_uber: bool,
    pub metrics: TaskMetrics,
    /// How many values were gone through.
    pub values: u64,
    most_values: u64,
    /// What the next counter's value is of.
    counter: Option<fn(&mut TaskMetrics, Number)>,
}

/// Where a value lies.
#[derive(Clone, Copy)]
enum Place {
    Root,
    Body,
    Counters,
    CounterName,
    CounterValue,
    Text(fn(&mut Event) -> &mut String),
    Number(fn(&mut Event) -> &mut Number),
    Uber,
    Elsewhere,
}

impl Event {
    pub fn new(most_values: u64) -> Self {
        Self { most_values, ..Self::default() }
    }

    pub fn reader(&mut self) -> Reader<'_> {
        Reader { event: self, place: Place::Root }
    }
}

/// None for a time that is absent, or that is not one of the years 1970 to 2109 in milliseconds.
pub(super) fn moment(time: Number) -> Option<Millis> {
    time.id().filter(|time| (1..LATEST_TIME as Millis).contains(time))
}

impl Place {
    fn of_field(self, key: &str) -> Self {
        match (self, key) {
            // JSON wraps a union's value in an object that names its type.
            _ if key == "string" || key.starts_with("org.apache.hadoop.") => self,
            (Self::Root, "type") => Self::Text(|it| &mut it.kind),
            (Self::Root, "event") => Self::Body,
            (Self::Body, "jobid") => Self::Text(|it| &mut it.job),
            (Self::Body, "jobName") => Self::Text(|it| &mut it.name),
            (Self::Body, "jobQueueName") => Self::Text(|it| &mut it.queue),
            (Self::Body, "attemptId") => Self::Text(|it| &mut it.attempt),
            (Self::Body, "trackerName" | "nodeManagerHost") => Self::Text(|it| &mut it.host),
            (Self::Body, "locality") => Self::Text(|it| &mut it.locality),
            (Self::Body, "error" | "diagnostics") => Self::Text(|it| &mut it.error),
            (Self::Body, "startTime" | "submitTime") => Self::Number(|it| &mut it.started),
            (Self::Body, "launchTime") => Self::Number(|it| &mut it.launched),
            (Self::Body, "shuffleFinishTime") => Self::Number(|it| &mut it.fetched),
            (Self::Body, "finishTime") => Self::Number(|it| &mut it.finished),
            (Self::Body, "totalMaps") => Self::Number(|it| &mut it.maps),
            (Self::Body, "totalReduces") => Self::Number(|it| &mut it.reducers),

            (Self::Body, "uberized") => Self::Uber,
            (Self::Body, "counters") | (Self::Counters, "groups" | "counts") => Self::Counters,
            (Self::Counters, "name") => Self::CounterName,
            (Self::Counters, "value") => Self::CounterValue,
            _ => Self::Elsewhere,
        }
    }
}

/// Bytes are counted by the input format, by the file system or by both.
fn counter(name: &str) -> Option<fn(&mut TaskMetrics, Number)> {
    Some(match name {
        "CPU_MILLISECONDS" => |it, value| it.run_cpu_millis = value.count(),
        "GC_TIME_MILLIS" => |it, value| it.garbage_collection_millis = value.count(),
        "MAP_INPUT_RECORDS" => |it, value| it.input_records = value.count(),
        "REDUCE_INPUT_RECORDS" => |it, value| it.shuffle_read_records = value.count(),
        "MAP_OUTPUT_MATERIALIZED_BYTES" => |it, value| it.shuffle_write_bytes = value.bytes(),
        "REDUCE_SHUFFLE_BYTES" => |it, value| it.shuffle_read_bytes = value.bytes(),
        // The local disk holds spill and map output.
        _ if name.starts_with("FILE_") => return None,
        _ if name.ends_with("BYTES_READ") => {
            |it, value| it.input_bytes = it.input_bytes.max(value.bytes())
        }
        _ if name.ends_with("BYTES_WRITTEN") => {
            |it, value| it.output_bytes = it.output_bytes.max(value.bytes())
        }
        _ => return None,
    })
}

/// Goes through every value, even those of no use, so that all of them are counted.
pub(super) struct Reader<'a> {
    event: &'a mut Event,
    place: Place,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.event.values += 1;
        if self.event.values > self.event.most_values {
            return Err(Error::custom("too many values"));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an event")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(place) = fields.next_key_seed(Key(self.place))? {
            fields.next_value_seed(Reader { event: self.event, place })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Reader { event: self.event, place: self.place })?.is_some() {}
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        match self.place {
            Place::Text(field) => {
                text[..text.floor_char_boundary(LONGEST_TEXT)].clone_into(field(self.event));
            }
            Place::CounterName => self.event.counter = counter(text),
            Place::Number(_) | Place::CounterValue => {
                return self.visit_i64(text.trim().parse().unwrap_or(-1));
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        let (event, value) = (self.event, Number(value));
        match (self.place, event.counter) {
            (Place::Number(field), _) => *field(event) = value,
            (Place::CounterValue, Some(enter)) => enter(&mut event.metrics, value),

            _ => {}
        }
        Ok(())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.visit_i64(value.try_into().unwrap_or(i64::MAX))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.visit_i64(value as i64)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.event.is_uber |= value && matches!(self.place, Place::Uber);
        Ok(())
    }

    fn visit_bytes<E: Error>(self, _: &[u8]) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }
}

/// Reads a field's name as the place of its value.
struct Key(Place);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Place;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Place, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Place;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Place, E> {
        Ok(self.0.of_field(key))
    }
}
