//! One value for all pieces, or one for each.

use std::{fmt, marker::PhantomData, sync::Arc};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IntoDeserializer, value::SeqAccessDeserializer},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "{T}Column"))]
#[serde(untagged)]
pub(crate) enum Column<T> {
    Same(T),
    // Shared, since a sweep copies its scenario for every run.
    Each(Arc<[T]>),
}

impl<T: Copy> Column<T> {
    pub fn get(&self, index: usize) -> T {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[index],
        }
    }

    pub fn listed_len(&self) -> Option<usize> {
        match self {
            Self::Same(_) => None,
            Self::Each(values) => Some(values.len()),
        }
    }

    pub fn list(&mut self) -> Option<&mut Arc<[T]>> {
        match self {
            Self::Same(_) => None,
            Self::Each(values) => Some(values),
        }
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Column<U> {
        match self {
            Self::Same(value) => Column::Same(convert(*value)),
            Self::Each(values) => Column::Each(values.iter().copied().map(convert).collect()),
        }
    }
}

impl<T: Default> Default for Column<T> {
    fn default() -> Self {
        Self::Same(T::default())
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::Each(values.into_iter().collect())
    }
}

// Written out because an untagged enum would lose the path and cause of an error inside it.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrList(PhantomData))
    }
}

struct OneOrList<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> OneOrList<T> {
    fn one<E: de::Error>(value: impl IntoDeserializer<'de, E>) -> Result<Column<T>, E> {
        T::deserialize(value.into_deserializer()).map(Column::Same)
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for OneOrList<T> {
    type Value = Column<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("one value or a list of them")
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Column<T>, E> {
        Self::one(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Column<T>, E> {
        Self::one(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Column<T>, E> {
        Self::one(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Column<T>, E> {
        Self::one(value)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, values: A) -> Result<Column<T>, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(values)).map(Column::Each)
    }
}
