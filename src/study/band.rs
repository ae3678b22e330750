//! How far to trust a prediction made from a recorded run.

/// Shares of the predicted time. They are a rule of thumb, not a confidence interval.
const AS_RECORDED: f64 = 0.03;
const FOR_EACH_DOUBLING: f64 = 0.10;

/// The likely error, as a share of the predicted time, with `workers` in place of `recorded`.
pub(crate) fn band(recorded: u32, workers: f64) -> f64 {
    let doublings = libm::log2(workers.max(1.0) / f64::from(recorded.max(1)));
    AS_RECORDED + FOR_EACH_DOUBLING * doublings.abs()
}
