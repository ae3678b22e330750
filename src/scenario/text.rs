//! What a user wrote in their own words. It has types of its own, so that a scenario can be shared
//! without it: see [`super::nameless`].

use std::{borrow::Borrow, fmt, ops::Deref};

use serde::{Deserialize, Serialize};

macro_rules! users_text {
    ($(#[doc = $about:literal] $text:ident,)*) => {$(
        #[doc = $about]
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub(crate) struct $text(String);

        impl Deref for $text {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $text {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $text {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }

        impl<T: Into<String>> From<T> for $text {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl<T: AsRef<str> + ?Sized> PartialEq<T> for $text {
            fn eq(&self, other: &T) -> bool {
                self.0 == other.as_ref()
            }
        }

        impl PartialEq<$text> for String {
            fn eq(&self, other: &$text) -> bool {
                *self == other.0
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $text {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($text).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "description": $about.trim(), "type": "string" })
            }
        }
    )*};
}

users_text! {
    /// What a thing is called, where it is declared or mentioned.
    Name,
    /// Text for people, on which nothing depends.
    Prose,
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
