//! How much is going on at any moment of a run, and over any stretch of it, found by search.

use crate::{order, units::Time};

/// Stretches of time that each count once, in any order.
#[derive(Default)]
pub(super) struct Spans {
    starts: Vec<Time>,
    ends: Vec<Time>,
}

impl Spans {
    #[inline]
    pub fn add(&mut self, from: Time, to: Time) {
        if from < to {
            self.starts.push(from);
            self.ends.push(to);
        }
    }

    /// Each change in how many are open, in order. Where one span takes over from another there is
    /// none, so a busy thread's pieces come to a single span.
    pub fn changes(mut self) -> Vec<(Time, f64)> {
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        let (mut changes, mut begun) = (Vec::new(), 0);
        for end in self.ends {
            while let Some(&start) = self.starts.get(begun).filter(|&&start| start < end) {
                changes.push((start, 1.0));
                begun += 1;
            }
            if self.starts.get(begun) == Some(&end) {
                begun += 1;
            } else {
                changes.push((end, -1.0));
            }
        }
        changes
    }
}

/// The level from a moment on, and level × time before it.
#[derive(Clone, Copy, Default)]
struct Step {
    moment: f64,
    level: f64,
    before: f64,
}

impl Step {
    #[inline]
    fn until(&self, moment: f64) -> f64 {
        self.before + self.level * (moment - self.moment)
    }
}

#[derive(Default)]
pub(super) struct Coverage(Vec<Step>);

impl Coverage {
    /// `changes` are in order of time.
    pub fn of(changes: Vec<(Time, f64)>) -> Self {
        let mut last = Step::default();
        let step = |(moment, change): (Time, f64)| {
            let moment = moment.seconds();
            last = Step { moment, level: last.level + change, before: last.until(moment) };
            last
        };
        Self(changes.into_iter().map(step).collect())
    }

    /// Of stretches in any order, each of which counts for its amount.
    pub fn of_amounts(spans: impl Iterator<Item = (Time, Time, f64)>) -> Self {
        let mut changes: Vec<_> =
            spans.flat_map(|(from, to, it)| [(from, it), (to, -it)]).collect();
        order::sort_by_key(&mut changes, |change| change.0.0);
        Self::of(changes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, moment: f64) -> f64 {
        self.step(self.0.partition_point(|step| step.moment <= moment)).level
    }

    /// Tells `column` of each stretch between rising edges: its place, level × time within it, and
    /// the level as it ends.
    #[inline]
    pub fn between(&self, edges: &[f64], mut column: impl FnMut(usize, f64, f64)) {
        let mut passed = self.passed(0, edges[0]);
        let mut before = self.step(passed).until(edges[0]);
        for (place, &edge) in edges[1..].iter().enumerate() {
            if self.0.get(passed).is_some_and(|step| step.moment <= edge) {
                passed = self.passed(passed, edge);
            }
            let step = self.step(passed);
            let through = step.until(edge);
            column(place, through - std::mem::replace(&mut before, through), step.level);
        }
    }

    /// How many steps are no later than the moment, given that `known` are. The search gallops from
    /// there, so that a near moment touches little memory.
    fn passed(&self, mut known: usize, moment: f64) -> usize {
        let mut stride = 1;
        while self.0.get(known + stride).is_some_and(|step| step.moment <= moment) {
            (known, stride) = (known + stride, stride * 2);
        }
        let rest = &self.0[known..self.0.len().min(known + stride)];
        known + rest.partition_point(|step| step.moment <= moment)
    }

    #[inline]
    fn step(&self, passed: usize) -> Step {
        passed.checked_sub(1).map_or(Step::default(), |last| self.0[last])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(ends: impl IntoIterator<Item = (f64, f64)>) -> Spans {
        let mut spans = Spans::default();
        for (from, to) in ends {
            spans.add(Time::from_seconds(from), Time::from_seconds(to));
        }
        spans
    }

    fn columns(coverage: &Coverage, edges: &[f64]) -> Vec<f64> {
        let mut amounts = Vec::new();
        coverage.between(edges, |_, amount, _| amounts.push(amount));
        amounts
    }

    #[test]
    fn overlapping_spans_add_up() {
        let coverage = Coverage::of(spans([(4.0, 10.0), (0.0, 6.0), (4.0, 10.0)]).changes());
        assert_eq!([0.0, 5.0, 6.0, 10.0].map(|moment| coverage.at(moment)), [1.0, 3.0, 2.0, 0.0]);
        assert_eq!(columns(&coverage, &[1.0, 5.0, 99.0]), [6.0, 11.0]);
    }

    #[test]
    fn spans_that_meet_are_one() {
        let changes = spans([(2.0, 3.0), (1.0, 2.0), (3.0, 3.0)]).changes();
        assert_eq!(changes, [(Time(1_000_000), 1.0), (Time(3_000_000), -1.0)]);
    }

    #[test]
    fn columns_of_any_width_find_their_spans() {
        let halves = (0..100).map(|second| (f64::from(second), f64::from(second) + 0.5));
        let coverage = Coverage::of(spans(halves).changes());
        let edges = [0.0, 1.0, 3.0, 3.0, 10.0, 42.0, 99.0, 200.0];
        assert_eq!(columns(&coverage, &edges), [0.5, 1.0, 0.0, 3.5, 16.0, 28.5, 0.5]);
    }
}
