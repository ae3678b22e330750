//! JSON values as logs really hold them, brought within bounds.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, Error, Visitor};
use serde_json::value::RawValue;

use crate::logs::recording::Millis;

const LONGEST_TEXT: usize = 300;
/// In the year 2109.
pub(in crate::logs) const LATEST_TIME: f64 = (1_u64 << 42) as f64;
/// The years 2001 to 2109 in seconds. In milliseconds, some weeks of early 1970.
pub(in crate::logs) const EPOCH_SECONDS: Range<Millis> = 1_000_000_000..LATEST_TIME as u64 / 1000;
/// 2 TiB, which can be summed over the most tasks that a log may hold.
const MOST_BYTES: i64 = 1 << 41;

/// A whole number, whether written as one, as a fraction or in quotes. Absent or null is -1, as
/// Spark itself writes for "none".
#[derive(Clone, Copy)]
pub(in crate::logs) struct Number(pub i64);

impl Number {
    pub fn bytes(self) -> u64 {
        self.0.clamp(0, MOST_BYTES) as u64
    }

    pub fn count(self) -> u32 {
        self.0.clamp(0, u32::MAX.into()) as u32
    }

    pub fn id<Id: TryFrom<u64>>(self) -> Option<Id> {
        u64::try_from(self.0).ok()?.try_into().ok()
    }

    /// For a field that old logs lack because it was always 0.
    pub fn attempt(self) -> u16 {
        self.count().try_into().unwrap_or(u16::MAX)
    }
}

impl Default for Number {
    fn default() -> Self {
        Self(-1)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Number, E> {
        Ok(Number(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Number, E> {
        Ok(Number(value.try_into().unwrap_or(i64::MAX)))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Number, E> {
        Ok(Number(value as i64))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Number, E> {
        Ok(value.trim().parse().map(Number).unwrap_or_default())
    }

    fn visit_unit<E: Error>(self) -> Result<Number, E> {
        Ok(Number::default())
    }
}

/// An accumulator's value, if it is a count. An author's own may be of any form.
#[derive(Clone, Copy, Default)]
pub(in crate::logs) struct Amount(pub Option<u64>);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(written.trim_matches('"').parse().ok()))
    }
}

/// A time as it was written. Absent or null is 0, and text that is no number is NaN.
#[derive(Clone, Copy, Default)]
pub(in crate::logs) struct Moment(f64);

impl Moment {
    pub fn time(self) -> Option<Millis> {
        (1.0..LATEST_TIME).contains(&self.0).then_some(self.0 as u64)
    }

    /// Whether it can only be a date in words, or a count of seconds or of some finer unit.
    pub fn has_other_unit(self) -> bool {
        let is_seconds = |time| EPOCH_SECONDS.contains(&time) && time as f64 != self.0;
        self.0.is_nan() || self.0 >= LATEST_TIME || self.time().is_some_and(is_seconds)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MomentVisitor)
    }
}

struct MomentVisitor;

impl Visitor<'_> for MomentVisitor {
    type Value = Moment;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a time")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Moment, E> {
        Ok(Moment(value as f64))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Moment, E> {
        Ok(Moment(value as f64))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Moment, E> {
        Ok(Moment(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Moment, E> {
        Ok(Moment(value.trim().parse().unwrap_or(f64::NAN)))
    }

    fn visit_unit<E: Error>(self) -> Result<Moment, E> {
        Ok(Moment::default())
    }
}

/// A string, borrowed where it has no escapes. Absent or null is empty. It is read as bytes
/// because Java strings may hold half a surrogate pair, which `str` refuses.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::logs) struct Text<'a>(Cow<'a, [u8]>);

impl Text<'_> {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn whole(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    /// The start of the first line, if there is any text.
    pub fn short(&self) -> Option<String> {
        let text = self.0.trim_ascii_start();
        let start = String::from_utf8_lossy(&text[..text.len().min(4 * LONGEST_TEXT)]);
        Some(short(&start)).filter(|line| !line.is_empty())
    }
}

pub(in crate::logs) fn short(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default().trim_end();
    line[..line.floor_char_boundary(LONGEST_TEXT)].to_owned()
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_none<E: Error>(self) -> Result<Text<'de>, E> {
        Ok(Text::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text<'de>, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E: Error>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
        Ok(Text(Cow::Borrowed(bytes)))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
        Ok(Text(Cow::Owned(bytes.to_vec())))
    }
}
