//! Colours for tones. The hues follow Okabe and Ito's palette for colour-blind readers.

use serde::Deserialize;

use crate::figure::Tone;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Theme {
    pub dark: bool,
    /// A CSS font family list.
    pub font: String,
}

impl Default for Theme {
    fn default() -> Self {
        Self { dark: false, font: "Inter, system-ui, Helvetica, Arial, sans-serif".into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Color {
    /// `0xrrggbb`.
    pub rgb: u32,
    pub opacity: f64,
}

impl Color {
    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity: self.opacity * opacity, ..self }
    }
}

impl Theme {
    pub(super) fn fill(&self, tone: Tone) -> Color {
        match tone {
            Tone::Ink => self.either(0x1c2128, 0xe8ebef),
            Tone::Muted => self.either(0x636c77, 0x9ba4b0),
            Tone::Primary => self.either(0x1769aa, 0x5aa7e6),
            Tone::PrimaryLight => self.either(0x64a5d8, 0x3574ab),
            Tone::Good => self.either(0x00896a, 0x3cc49e),
            Tone::Abandoned => self.either(0xd4540f, 0xf47d42),
            Tone::Redone => self.either(0xe8a317, 0xeebb4d),
            Tone::Failed => self.either(0xa3173a, 0xf2637f),
            Tone::Starting => self.either(0x4db69b, 0x37997f),
            Tone::Overhead => self.either(0xa56bb0, 0xbf8fcb),
            Tone::Idle => self.either(0xe0e4e9, 0x343a43),
            Tone::Paper => self.paper(),
        }
    }

    /// Pale tones are darkened where they colour text.
    pub(super) fn text(&self, tone: Tone) -> Color {
        match tone {
            Tone::PrimaryLight => self.fill(Tone::Primary),
            Tone::Starting | Tone::Good => self.either(0x00755a, 0x3cc49e),
            Tone::Redone => self.either(0x946200, 0xeebb4d),
            Tone::Abandoned => self.either(0xb8460a, 0xf47d42),
            Tone::Overhead => self.either(0x884c94, 0xbf8fcb),
            Tone::Idle => self.fill(Tone::Muted),
            _ => self.fill(tone),
        }
    }

    pub(super) fn paper(&self) -> Color {
        self.either(0xffffff, 0x15181d)
    }

    pub(super) fn grid(&self) -> Color {
        self.fill(Tone::Ink).faded(0.1)
    }

    fn either(&self, light: u32, dark: u32) -> Color {
        Color { rgb: if self.dark { dark } else { light }, opacity: 1.0 }
    }
}
