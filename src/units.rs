//! Time and size, as the simulator counts them and as people write them.

use std::{fmt, iter::Sum, ops};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::quoted;

/// A moment or a length of simulated time, in whole microseconds. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Time(pub u64);

impl Time {
    pub const ZERO: Self = Self(0);
    pub const NEVER: Self = Self(u64::MAX);
    pub const YEAR: Self = Self::from_whole_seconds(365 * 86_400);

    pub const fn from_whole_seconds(seconds: u64) -> Self {
        Self(seconds * 1_000_000)
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self(nearest(seconds * 1e6))
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self(product(self.0, factor))
    }

    /// How long `bytes` take at `rate` a second.
    pub fn to_move(bytes: Bytes, rate: Bytes) -> Self {
        if bytes == Bytes::ZERO {
            return Self::ZERO;
        }
        Self::from_seconds(bytes.0 as f64 / rate.0 as f64)
    }
}

/// A size, or where a field says so a size per second. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Bytes(pub u64);

impl Bytes {
    pub const ZERO: Self = Self(0);
    /// The most that a scenario may state.
    pub const MOST: Self = Self(1 << 53);

    pub const fn mebibytes(count: u64) -> Self {
        Self(count << 20)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self(product(self.0, factor))
    }
}

/// Time summed over threads or workers, which outgrows [`Time`]. Written as seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimeSum(pub u128);

impl TimeSum {
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn times(self, count: u32) -> Self {
        Self(self.0 * u128::from(count))
    }
}

impl From<Time> for TimeSum {
    fn from(time: Time) -> Self {
        Self(time.0.into())
    }
}

/// Most of a run's factors are 0 or 1, and converting to and from floats is slow in WebAssembly.
#[inline]
fn product(amount: u64, factor: f64) -> u64 {
    match factor {
        0.0 => 0,
        _ if factor == 1.0 || amount == 0 => amount,
        _ => nearest(amount as f64 * factor),
    }
}

/// Rounds half up; what is negative or not a number becomes 0.
fn nearest(value: f64) -> u64 {
    (value + 0.5) as u64
}

macro_rules! saturating_arithmetic {
    ($($unit:ident),*) => {$(
        impl<T: Into<$unit>> ops::Add<T> for $unit {
            type Output = Self;
            fn add(self, other: T) -> Self {
                Self(self.0.saturating_add(other.into().0))
            }
        }
        impl<T: Into<$unit>> ops::Sub<T> for $unit {
            type Output = Self;
            fn sub(self, other: T) -> Self {
                Self(self.0.saturating_sub(other.into().0))
            }
        }
        impl<T: Into<$unit>> ops::AddAssign<T> for $unit {
            fn add_assign(&mut self, other: T) {
                *self = *self + other;
            }
        }
        impl<T: Into<$unit>> ops::SubAssign<T> for $unit {
            fn sub_assign(&mut self, other: T) {
                *self = *self - other;
            }
        }
        impl<T: Into<$unit>> Sum<T> for $unit {
            fn sum<I: Iterator<Item = T>>(items: I) -> Self {
                items.fold(Self(0), |sum, item| sum + item)
            }
        }
    )*};
}
saturating_arithmetic!(Time, Bytes, TimeSum);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.seconds())
    }
}

impl Serialize for TimeSum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.seconds())
    }
}

/// The text without the commas of a leading number such as `1,000`. Any other comma, as in `1,5`,
/// could be a decimal one, and stays to be refused.
pub(crate) fn ungrouped(text: &str) -> String {
    let length = text.find(|letter: char| !letter.is_ascii_digit() && letter != ',');
    let (number, rest) = text.split_at(length.unwrap_or(text.len()));
    let mut groups = number.split(',');
    let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
    let is_grouped = groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3);
    if is_grouped { number.replace(',', "") + rest } else { text.into() }
}

/// Reads a bare number, or text with a unit.
struct Quantity {
    expected: &'static str,
    parse: fn(&str) -> Option<f64>,
    most: f64,
    most_in_words: &'static str,
}

const TIME: Quantity = Quantity {
    expected: "a time such as 90, \"90s\", \"1.5 min\" or \"1h30m\"",
    // Lower case first, or "5M" would be five months.
    parse: |text| Some(humantime::parse_duration(&text.to_lowercase()).ok()?.as_secs_f64()),
    most: (Time::YEAR.0 / 1_000_000) as f64,
    most_in_words: "365 days",
};

const SIZE: Quantity = Quantity {
    expected: "a size such as 1024, \"512MiB\" or \"8g\"",
    // Binary throughout, as Spark reads "8g" and "8gb".
    parse: |text| {
        let size = text.strip_suffix("/s").or(text.strip_suffix("/S")).unwrap_or(text);
        Some(parse_size::Config::new().with_binary().parse_size(size).ok()? as f64)
    },
    most: Bytes::MOST.0 as f64,
    most_in_words: "8 PiB",
};

impl de::Visitor<'_> for &Quantity {
    type Value = f64;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        if value > self.most {
            Err(E::custom(format!("is over the limit of {}", self.most_in_words)))
        } else if value >= 0.0 {
            Ok(value)
        } else {
            Err(E::custom(format!("must be 0 or more: {}", self.expected)))
        }
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let text = text.trim();
        if ["Kb/s", "Mb/s", "Gb/s", "Tb/s"].iter().any(|bits| text.ends_with(bits)) {
            let advice = "may mean bits; write bytes, as in 125MB/s for a gigabit a second";
            return Err(E::custom(format!("{} {advice}", quoted(text))));
        }
        let plain = ungrouped(text);
        match plain.parse().ok().or_else(|| (self.parse)(&plain)) {
            Some(value) => self.visit_f64(value),
            None => Err(E::custom(format!("{} is not {}", quoted(text), self.expected))),
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(&TIME).map(Self::from_seconds)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(&SIZE).map(|bytes| Self(bytes.round() as u64))
    }
}

#[cfg(test)]
mod schema {
    macro_rules! number_or_text {
        ($($unit:ident: $description:literal),*) => {$(
            impl schemars::JsonSchema for super::$unit {
                fn schema_name() -> std::borrow::Cow<'static, str> {
                    stringify!($unit).into()
                }
                fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    if generator.contract().is_serialize() {
                        return schemars::json_schema!({ "type": "number" });
                    }
                    schemars::json_schema!({
                        "description": $description, "type": ["number", "string"], "minimum": 0
                    })
                }
            }
        )*};
    }
    number_or_text!(
        Time: "Seconds, or text such as \"90s\", \"1.5 min\" or \"1h30m\".",
        TimeSum: "Seconds.",
        Bytes: "Bytes, or text such as \"512MiB\" or \"8g\". Every unit is binary."
    );
}
