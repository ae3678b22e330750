//! Milliseconds for each piece of each stage.

use std::ops::Index;

use crate::logs::measurements::{Measurements, Piece, Stage};

/// By stage, then by place. A stage with nothing to show has an empty row.
#[derive(Clone, Default)]
pub(in crate::logs) struct Times(Vec<Vec<f64>>);

impl Times {
    pub(super) fn whole(run: &Measurements) -> Self {
        run.stages.iter().map(|stage| Self::row(stage, |_, piece| piece.time)).collect()
    }

    pub(super) fn row(stage: &Stage, time: impl Fn(usize, &Piece) -> f64) -> Vec<f64> {
        stage.pieces.iter().enumerate().map(|(place, piece)| time(place, piece)).collect()
    }

    pub fn at(&self, stage: usize, place: usize) -> f64 {
        self.0.get(stage).and_then(|row| row.get(place)).copied().unwrap_or(0.0)
    }

    pub(super) fn less(&self, charged: &Self) -> Self {
        let row = |(stage, row): (usize, &Vec<f64>)| {
            let rest = |(place, time): (usize, &f64)| (time - charged.at(stage, place)).max(0.0);
            row.iter().enumerate().map(rest).collect()
        };
        self.0.iter().enumerate().map(row).collect()
    }

    pub(super) fn sum(&self, stage: usize) -> f64 {
        self[stage].iter().sum()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().copied()
    }
}

impl Index<usize> for Times {
    type Output = [f64];

    fn index(&self, stage: usize) -> &[f64] {
        self.0.get(stage).map_or(&[], Vec::as_slice)
    }
}

impl FromIterator<Vec<f64>> for Times {
    fn from_iter<I: IntoIterator<Item = Vec<f64>>>(rows: I) -> Self {
        Self(rows.into_iter().collect())
    }
}
