//! What other runs of a job showed that no mechanism explains.

use super::{
    limits,
    validate::{between, each},
};
use crate::error::Error;

section! {
    /// On so many threads in all, with so much data in so many pieces, listed work takes `factor`
    /// times as long.
    #[derive(Copy)]
    pub(crate) struct Pace {
        pub threads: u32,
        pub scale: f64,
        pub pieces: u32,
        pub factor: f64,
    }
}

impl Pace {
    fn way_to(&self, other: &Self) -> [f64; 3] {
        let place = |it: &Self| {
            [f64::from(it.threads.max(1)), it.scale, f64::from(it.pieces.max(1))].map(libm::log)
        };
        let (from, to) = (place(self), place(other));
        [0, 1, 2].map(|axis| to[axis] - from[axis])
    }

    /// The factor here: between two of the known ones it is in proportion, and beyond them the nearest.
    pub fn among(&self, known: &[Self]) -> f64 {
        let along = |a: [f64; 3], b: [f64; 3]| -> f64 { a.iter().zip(b).map(|(a, b)| a * b).sum() };
        let by_distance = |a: &&Self, b: &&Self| {
            let [a, b] = [a, b].map(|it| along(it.way_to(self), it.way_to(self)));
            a.total_cmp(&b)
        };
        let Some(nearest) = known.iter().min_by(by_distance) else { return 1.0 };
        let here = nearest.way_to(self);
        let beyond =
            known.iter().filter(|it| along(nearest.way_to(it), here) > 0.0).min_by(by_distance);
        beyond.map_or(nearest.factor, |other| {
            let whole = nearest.way_to(other);
            let share = (along(whole, here) / along(whole, whole)).min(1.0);
            nearest.factor * libm::pow(other.factor / nearest.factor, share)
        })
    }

    pub(super) fn validate(all: &[Self]) -> Result<(), Error> {
        limits::NOTES.check(all.len() as u64, "paces")?;
        each(all, "paces", |pace| {
            between(Some(pace.scale), 1e-6, 1e6, "scale")?;
            between(Some(pace.factor), 0.01, 100.0, "factor")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_between_two_runs_lies_between_their_factors_and_one_beyond_takes_the_nearest() {
        let pace = |threads, factor| Pace { threads, scale: 1.0, pieces: 100, factor };
        let known = [pace(8, 1.0), pace(32, 4.0)];
        let factors = [2, 8, 16, 32, 128].map(|threads| pace(threads, 1.0).among(&known));
        assert!(
            factors.iter().zip([1.0, 1.0, 2.0, 4.0, 4.0]).all(|(a, b)| (a - b).abs() < 1e-9),
            "{factors:?}"
        );
    }
}
