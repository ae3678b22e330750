//! JSON text in and out.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::{
    limits,
    packed::{self, Packer},
};
use crate::error::{Error, quoted};

pub(super) fn parse(text: &str) -> Result<Value, Error> {
    let mut json = text.trim_start_matches('\u{feff}').to_owned();
    json_strip_comments::strip(&mut json).map_err(|_| {
        Error::new("not valid JSON: a / must start a comment, and each /* needs a */")
    })?;
    if json.trim().is_empty() {
        return Err(Error::new("the scenario is empty; it needs version, cluster and job"));
    }
    // Once read, a value takes far more memory than its two bytes of text.
    if json.len() as u64 > limits::VALUES.most {
        let values = json.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        limits::VALUES.check(values as u64, "")?;
    }
    serde_json::from_str(&json).map(|Unrepeated(value)| value).map_err(|error| {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let hint = if line.contains(['“', '”', '‘', '’', '\'']) {
            "; names and text need straight double quotes"
        } else if line.contains('\u{a0}') {
            "; the line has a no-break space, so type its spaces again"
        } else {
            ""
        };
        Error::new(format!("not valid JSON: {error}{hint}"))
    })
}

/// JSON in which no object names a field twice. `Value` alone would keep the last in silence.
struct Unrepeated(Value);

impl<'de> Deserialize<'de> for Unrepeated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder { packs: false }).map(Self)
    }
}

struct Builder {
    /// Whether a list of numbers is packed.
    packs: bool,
}

impl<'de> de::DeserializeSeed<'de> for Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! keep_scalars {
    ($($visit:ident: $scalar:ty),*) => {$(
        fn $visit<E>(self, value: $scalar) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> de::Visitor<'de> for Builder {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    keep_scalars!(visit_bool: bool, visit_u64: u64, visit_i64: i64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (mut items, mut packer) = (Vec::new(), self.packs.then(Packer::new));
        while let Some(Unrepeated(item)) = access.next_element()? {
            if let Some((packer, number)) = packer.as_mut().zip(item.as_f64()) {
                packer.push(number);
                continue;
            }
            if let Some(mut so_far) = packer.take().map(Packer::finish) {
                packed::unpack(&mut so_far);
                items = so_far.as_array_mut().map(std::mem::take).unwrap_or_default();
            }
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(packer.map_or(items.into(), Packer::finish))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = access.next_key::<String>()? {
            let value = access.next_value_seed(Self { packs: packed::FIELDS.contains(&&*name) })?;
            if fields.contains_key(&name) {
                return Err(de::Error::custom(format!("{} is given twice", quoted(&name))));
            }
            fields.insert(name, value);
        }
        Ok(fields.into())
    }
}

/// Indented JSON in which short objects and lists of plain values keep to one line.
pub(super) fn lay_out(json: &Value) -> String {
    let mut text = String::new();
    write_indented(json, 0, &mut text);
    text
}

fn write_indented(json: &Value, depth: usize, text: &mut String) {
    const MOST_FIELDS_ON_A_LINE: usize = 5;
    if let Some(numbers) = packed::numbers(json) {
        for (place, number) in numbers.enumerate() {
            text.push_str(if place == 0 { "[" } else { ", " });
            write_indented(&number, depth, text);
        }
        return text.push(']');
    }
    let is_plain =
        |value: &Value| !value.is_object() && !value.is_array() && packed::numbers(value).is_none();
    let (brackets, on_one_line, entries): (_, _, Vec<_>) = match json {
        Value::Object(fields) => (
            ['{', '}'],
            fields.len() <= MOST_FIELDS_ON_A_LINE && fields.values().all(is_plain),
            fields.iter().map(|(name, value)| (Some(name), value)).collect(),
        ),
        Value::Array(items) => (
            ['[', ']'],
            items.iter().all(is_plain),
            items.iter().map(|item| (None, item)).collect(),
        ),
        plain => return text.push_str(plain.to_string().trim_end_matches(".0")),
    };
    let break_line = |text: &mut String, depth: usize| {
        text.push('\n');
        text.push_str(&"  ".repeat(depth));
    };
    text.push(brackets[0]);
    for (place, (name, value)) in entries.into_iter().enumerate() {
        if place > 0 {
            text.push_str(if on_one_line { ", " } else { "," });
        }
        if !on_one_line {
            break_line(text, depth + 1);
        }
        if let Some(name) = name {
            text.push_str(&format!("{}: ", Value::from(name.as_str())));
        }
        write_indented(value, depth + 1, text);
    }
    if !on_one_line {
        break_line(text, depth);
    }
    text.push(brackets[1]);
}
