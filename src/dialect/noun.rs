//! A noun that dialects differ in.

use std::fmt;

use crate::wording::{capitalized, effort, plural};

/// Its plural is regular, so `{piece}s` gives it. `{piece:#}` begins a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Noun(pub &'static str);

impl Noun {
    /// `a worker`, `an executor`.
    pub fn a(self) -> String {
        let article = if self.0.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
        format!("{article} {self}")
    }

    /// `1 worker`, `1,200 pieces`.
    pub fn count(self, count: impl Into<u64>) -> String {
        plural(count.into(), self.0)
    }

    /// What [`Self::time`] counts in.
    pub fn time_unit(self) -> String {
        format!("{self}-minutes")
    }

    /// Seconds summed over several: `31 worker-minutes`.
    pub fn time(self, seconds: f64) -> String {
        effort(seconds, self.0)
    }
}

impl fmt::Display for Noun {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if out.alternate() { out.write_str(&capitalized(self.0)) } else { out.write_str(self.0) }
    }
}
