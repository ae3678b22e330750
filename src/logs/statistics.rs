//! Averages, each None of nothing.

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub(super) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    let place = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// The variance of the mean of two or more values.
pub(super) fn variance_of_mean(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let (centre, others) = (mean(values.clone())?, values.clone().count() - 1);
    let variance = mean(values.map(|value| (value - centre) * (value - centre)))?;
    (others > 0).then(|| variance / others as f64)
}
