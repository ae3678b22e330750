//! A run, cut wherever the number of its threads that are paid for, ready or running changes.

use crate::{order, run::Run, units::Time};

#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub from: Time,
    pub to: Time,
    pub paid: f64,
    pub ready: f64,
    pub running: f64,
    /// Whether one of the running attempts is a long one.
    pub has_long: bool,
}

impl Stretch {
    pub fn seconds(&self) -> f64 {
        (self.to - self.from).seconds()
    }
}

/// In order of time. An attempt is long if it takes more than `long`.
pub(crate) fn stretches(run: &Run, long: Time) -> Vec<Stretch> {
    let [paid, ready, running, long_ones] = [0, 1, 2, 3];
    let mut steps = Vec::new();
    let mut add = |count: usize, from: Time, to: Time, threads: u32| {
        if from < to {
            steps.extend([(from, count, i64::from(threads)), (to, count, -i64::from(threads))]);
        }
    };
    for life in &run.workers {
        add(paid, life.granted, life.left, life.threads);
        add(ready, life.ready, life.left, life.threads);
    }
    for attempt in &run.attempts {
        add(running, attempt.start, attempt.end, attempt.threads());
        if attempt.length() > long {
            add(long_ones, attempt.start, attempt.end, 1);
        }
    }
    order::sort_by_key(&mut steps, |step| step.0.0);
    let (mut all, mut counts, mut from) = (Vec::new(), [0_i64; 4], Time::ZERO);
    for (to, count, step) in steps {
        let [paid, ready, running, long_ones] = counts.map(|count| count as f64);
        if from < to {
            all.push(Stretch { from, to, paid, ready, running, has_long: long_ones > 0.0 });
        }
        from = to;
        counts[count] += step;
    }
    all
}
