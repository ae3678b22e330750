//! Divides what listed pieces hold among another number of pieces, keeping the total.
//!
//! Ordinary amounts flow evenly across the new borders. What an outlier has beyond the ordinary
//! stays whole, since one hot key would.

use crate::{scenario::Column, units::Time};

/// An amount over this many times the median is an outlier.
const OUTLIER_FACTOR: u64 = 3;

pub(super) fn times(column: &Column<Time>, from: u32, to: u32) -> Column<Time> {
    if from == to {
        column.clone()
    } else {
        amounts(&column.map(|time| time.0), from, to).map(Time)
    }
}

pub(super) fn amounts(column: &Column<u64>, from: u32, to: u32) -> Column<u64> {
    let old = match column {
        _ if from == to => return column.clone(),
        Column::Same(each) => {
            return Column::Same((*each as f64 * f64::from(from) / f64::from(to)).round() as u64);
        }
        Column::Each(old) => old,
    };
    let median = *old.to_vec().select_nth_unstable((old.len() - 1) / 2).1;
    let mut new = vec![0.0; to as usize];
    // On a line of length from × to, an old piece is `to` long and a new one `from`.
    let (old_length, new_length) = (u64::from(to), u64::from(from));
    for (piece, &amount) in (0..).zip(old.iter()) {
        let ordinary = if amount > median.saturating_mul(OUTLIER_FACTOR) { median } else { amount };
        new[heir(piece, from, to) as usize] += (amount - ordinary) as f64;
        let (mut at, end) = (u64::from(piece) * old_length, u64::from(piece + 1) * old_length);
        while at < end {
            let target = at / new_length;
            let until = end.min((target + 1) * new_length);
            new[target as usize] += ordinary as f64 * (until - at) as f64 / old_length as f64;
            at = until;
        }
    }
    new.into_iter().map(|amount| amount.round() as u64).collect()
}

pub(super) fn evenly(column: &Column<u64>, from: u32, to: u32) -> Column<u64> {
    let total: f64 = (0..from as usize).map(|piece| column.get(piece) as f64).sum();
    Column::Same((total / f64::from(to)).round() as u64)
}

/// The new piece in which the middle of an old one falls.
pub(super) fn heir(piece: u32, from: u32, to: u32) -> u32 {
    ((2 * u64::from(piece) + 1) * u64::from(to) / (2 * u64::from(from))) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recut(old: &[u64], to: u32) -> Column<u64> {
        amounts(&old.iter().copied().collect(), old.len() as u32, to)
    }

    #[test]
    fn ordinary_amounts_flow_across_the_new_borders() {
        assert_eq!(recut(&[10, 20, 30], 2), [20, 40].into_iter().collect());
        assert_eq!(recut(&[10, 20], 4), [5, 5, 10, 10].into_iter().collect());
    }

    #[test]
    fn an_outliers_excess_stays_in_one_piece() {
        assert_eq!(recut(&[10, 10, 100], 6), [5, 5, 5, 5, 5, 95].into_iter().collect());
    }
}
