//! Why an input was refused.

use std::fmt;

/// A refusal: what is wrong and, for a scenario, at which field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    path: String,
    message: String,
}

impl Error {
    /// The field at fault, such as `cluster.workers`. Empty where there is no one such field.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::at("", message)
    }

    pub(crate) fn at(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    /// The same refusal, seen from the field that holds the one at fault.
    pub(crate) fn within(mut self, parent: &str) -> Self {
        let joint = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{parent}{joint}{}", self.path);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.path.as_str() {
            "" => out.write_str(&self.message),
            path => write!(out, "{path}: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Refuses the field at `path` unless `holds`.
pub(crate) fn require(holds: bool, path: &str, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::at(path, message)) }
}

/// A user's text in quotes, cut to a length that fits a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).filter(|c| !c.is_control()).collect();
    format!("'{shown}{}'", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// "; did you mean 'x'?" for the candidate that `typed` is most likely a slip for.
pub(crate) fn suggestion<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let folded = |text: &str| text.chars().take(60).collect::<String>().to_lowercase();
    let typed = folded(typed);
    let (distance, nearest) = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&typed, &folded(candidate)), candidate))
        .min()?;
    (distance <= (typed.len() / 3).max(1)).then(|| format!("; did you mean {}?", quoted(nearest)))
}
