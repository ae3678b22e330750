//! Random draws that depend on what they are for and never on the schedule, so that two runs
//! differ only by what was changed. `libm` keeps them the same on every platform.

use std::f64::consts::TAU;

#[derive(Clone, Copy)]
pub(super) struct Draws(u64);

impl Draws {
    pub fn new(seed: u32, purpose: &str) -> Self {
        Self(seed.into()).named(purpose)
    }

    pub fn named(self, name: &str) -> Self {
        name.bytes()
            .fold(self.numbered(name.len() as u64), |draws, byte| draws.numbered(byte.into()))
    }

    /// The constants are SplitMix64's.
    pub fn numbered(self, number: u64) -> Self {
        let mut bits =
            self.0.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(bits ^ (bits >> 31))
    }

    /// Between 0 and 1, and never either.
    pub fn uniform(self) -> f64 {
        ((self.0 >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    /// With a mean of 1.
    pub fn exponential(self) -> f64 {
        -libm::log(self.uniform())
    }

    /// With a mean of 1.
    pub fn log_normal(self, sigma: f64) -> f64 {
        let normal =
            libm::sqrt(2.0 * self.exponential()) * libm::cos(TAU * self.numbered(0).uniform());
        libm::exp(sigma * normal - sigma * sigma / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_normal_draws_have_the_stated_mean_and_sigma() {
        let draws = Draws::new(7, "test");
        let sample: Vec<_> = (0..50_000).map(|n| draws.numbered(n).log_normal(0.5)).collect();
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        assert!((mean(&sample) - 1.0).abs() < 0.01);
        let squares: Vec<_> = sample.iter().map(|value| (value.ln() + 0.125).powi(2)).collect();
        assert!((mean(&squares).sqrt() - 0.5).abs() < 0.01);
    }
}
