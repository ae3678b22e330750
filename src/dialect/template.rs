//! Words for constant tables, where `format!` cannot be called.

use super::Dialect;
use crate::wording::capitalized;

impl Dialect {
    /// The template with this dialect's noun for each of `{worker}`, `{piece}` and the rest. It is
    /// a constant, so a user's words never pass through here.
    pub fn fill(self, template: &'static str) -> String {
        let nouns = [
            ("{worker}", self.worker),
            ("{piece}", self.piece),
            ("{round}", self.round),
            ("{thread}", self.thread),
            ("{coordinator}", self.coordinator),
            ("{pin}", self.pin),
        ];
        nouns.iter().fold(template.into(), |text, (place, noun)| text.replace(place, noun.0))
    }

    /// Likewise, with a capital.
    pub fn heading(self, template: &'static str) -> String {
        capitalized(&self.fill(template))
    }
}
