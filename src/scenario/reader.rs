//! Turns JSON into the scenario's types, with refusals that give the field's path, what is wrong
//! and what would do. It takes quoted numbers, and choices in any letter case.

use super::packed;
use std::{borrow::Cow, fmt::Display};

use serde::de::{self, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;

use crate::{
    error::{Error, quoted, suggestion},
    units::ungrouped,
};

pub(super) const UNKNOWN_FIELD: &str = "unknown field";

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("the text {}", quoted(text)),
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => format!("{number:?}"),
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "an object".into(),
            _ => "null".into(),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "u32" => "a whole number from 0 to 4294967295",
            "u64" => "a whole number, 0 or more",
            "f64" => "a number",
            "a boolean" => "true or false",
            "a string" => "text in quotes",
            "a sequence" => "a list in [ ]",
            other if other == "a map" || other.starts_with("struct") => "an object in { }",
            other => other,
        };
        Self::new(format!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(typed: &str, choices: &'static [&'static str]) -> Self {
        Self::new(format!("{} is not a choice here{}", quoted(typed), advice(typed, choices)))
    }

    fn unknown_field(typed: &str, fields: &'static [&'static str]) -> Self {
        Self::new(format!("{UNKNOWN_FIELD}{}", advice(typed, fields)))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::at(field, "is required")
    }
}

fn advice(typed: &str, known: &[&str]) -> String {
    suggestion(typed, known.iter().copied())
        .unwrap_or_else(|| format!("; use one of {}", known.join(", ")))
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a Value);

impl Reader<'_> {
    fn number(self) -> Option<f64> {
        let quoted = || ungrouped(self.0.as_str()?.trim()).parse().ok();
        self.0.as_f64().or_else(quoted).filter(|number: &f64| number.is_finite())
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(_) => self.deserialize_u64(visitor),
            Value::String(text) if packed::numbers(self.0).is_none() => visitor.visit_str(text),
            Value::Array(_) | Value::String(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_struct("", &[], visitor),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.number() {
            Some(number) if number == (number as u64) as f64 => visitor.visit_u64(number as u64),
            Some(number) if number == (number as i64) as f64 => visitor.visit_i64(number as i64),
            Some(number) => visitor.visit_f64(number),
            None => Err(mismatch(self.0, &visitor)),
        }
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_u64(visitor)
    }

    /// A name such as 2024 needs no quotes.
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.as_u64() {
            Some(number) => visitor.visit_string(number.to_string()),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match Items::of(self.0) {
            Some(items) => visitor.visit_seq(items),
            None => Err(mismatch(self.0, &visitor)),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::Object(fields) => {
                visitor.visit_map(Fields { rest: fields.iter(), current: ("", &Value::Null) })
            }
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0.as_str() {
            Some(text) => visitor.visit_enum(text.trim().to_lowercase().into_deserializer()),
            None => Err(mismatch(self.0, &format!("one of {}", choices.join(", ")).as_str())),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 f32 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map identifier ignored_any
    }
}

fn mismatch(found: &Value, expected: &dyn Expected) -> Error {
    let found = match found {
        Value::Null => Unexpected::Unit,
        Value::Bool(value) => Unexpected::Bool(*value),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Unexpected::Signed(whole),
            None => Unexpected::Float(number.as_f64().unwrap_or_default()),
        },
        Value::String(text) => Unexpected::Str(text),
        Value::Array(_) => Unexpected::Seq,
        Value::Object(_) => Unexpected::Map,
    };
    de::Error::invalid_type(found, expected)
}

struct Items<'a>(Box<dyn Iterator<Item = (usize, Cow<'a, Value>)> + 'a>);

impl<'a> Items<'a> {
    fn of(list: &'a Value) -> Option<Self> {
        Some(Self(match list {
            Value::Array(items) => Box::new(items.iter().map(Cow::Borrowed).enumerate()),
            _ => Box::new(packed::numbers(list)?.map(Cow::Owned).enumerate()),
        }))
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(&item)).map(Some).map_err(|e| e.within(&format!("[{index}]")))
    }
}

struct Fields<'a> {
    rest: serde_json::map::Iter<'a>,
    current: (&'a str, &'a Value),
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.current = (name, value);
        seed.deserialize(name.as_str().into_deserializer())
            .map(Some)
            .map_err(|error: Error| error.within(quoted(name).trim_matches('\'')))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (name, value) = self.current;
        seed.deserialize(Reader(value)).map_err(|error| error.within(name))
    }
}
