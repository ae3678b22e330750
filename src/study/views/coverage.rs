//! A set of weighted spans of time that answers, by binary search, how much of it lies before or
//! across any moment.

/// Moments in order, each with the running totals of weight and of weight × moment up to it.
#[derive(Default)]
struct Edges {
    moments: Vec<f64>,
    totals: Vec<[f64; 2]>,
}

impl Edges {
    fn push(&mut self, moment: f64, weight: f64) {
        self.totals.push([moment, weight]);
    }

    fn seal(&mut self) {
        self.totals.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        self.moments = self.totals.iter().map(|edge| edge[0]).collect();
        let mut sums = [0.0; 2];
        for edge in &mut self.totals {
            sums = [sums[0] + edge[1], sums[1] + edge[1] * edge[0]];
            *edge = sums;
        }
    }

    fn through(&self, moment: f64) -> [f64; 2] {
        let passed = self.moments.partition_point(|&edge| edge <= moment);
        passed.checked_sub(1).map_or([0.0; 2], |last| self.totals[last])
    }
}

/// Add every span, seal it, and then ask.
#[derive(Default)]
pub(super) struct Coverage {
    starts: Edges,
    ends: Edges,
}

impl Coverage {
    pub fn add(&mut self, from: f64, to: f64, weight: f64) {
        if from < to {
            self.starts.push(from, weight);
            self.ends.push(to, weight);
        }
    }

    pub fn seal(&mut self) {
        self.starts.seal();
        self.ends.seal();
    }

    pub fn is_empty(&self) -> bool {
        self.starts.totals.is_empty()
    }

    /// The weight of the spans that have begun and not ended.
    pub fn at(&self, moment: f64) -> f64 {
        self.starts.through(moment)[0] - self.ends.through(moment)[0]
    }

    /// Weight × time before the moment.
    pub fn before(&self, moment: f64) -> f64 {
        let (begun, ended) = (self.starts.through(moment), self.ends.through(moment));
        (begun[0] - ended[0]) * moment - (begun[1] - ended[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_spans_add_up() {
        let mut coverage = Coverage::default();
        coverage.add(4.0, 10.0, 2.0);
        coverage.add(0.0, 6.0, 1.0);
        coverage.seal();
        assert_eq!([0.0, 5.0, 6.0, 10.0].map(|moment| coverage.at(moment)), [1.0, 3.0, 2.0, 0.0]);
        assert_eq!([0.0, 5.0, 99.0].map(|moment| coverage.before(moment)), [0.0, 7.0, 18.0]);
    }
}
