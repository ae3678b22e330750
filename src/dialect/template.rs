//! Words for constant tables, where `format!` cannot be called.

use super::{Dialect, Noun, PLAIN};
use crate::wording::capitalized;

impl Dialect {
    fn nouns(self) -> [Noun; 8] {
        let Self { worker, piece, round, thread, coordinator, pin, .. } = self;
        [worker, piece, round, thread, coordinator, pin, self.recovery_point, self.output_server]
    }

    /// Each of our nouns, with this dialect's for it.
    pub fn translations(self) -> impl Iterator<Item = (Noun, Noun)> {
        PLAIN.nouns().into_iter().zip(self.nouns())
    }

    /// The template with this dialect's noun for each of `{worker}`, `{piece}` and the rest. It is
    /// a constant, so a user's words never pass through here.
    pub fn fill(self, template: &'static str) -> String {
        let fill = |text: String, (ours, theirs): (Noun, Noun)| match text.contains('{') {
            true => text.replace(&format!("{{{ours}}}"), theirs.0),
            false => text,
        };
        self.translations().fold(template.into(), fill)
    }

    /// Likewise, with a capital.
    pub fn heading(self, template: &'static str) -> String {
        capitalized(&self.fill(template))
    }
}
