//! How many tasks were out at each moment, in the whole cluster.

use super::lanes::Lanes;
use crate::logs::recording::{Millis, Recording};

/// The totals up to a moment at which the number changed.
#[derive(Clone, Copy, Default)]
struct Step {
    at: Millis,
    running: u32,
    task_time: f64,
    idle_time: Millis,
}

pub(super) struct Occupancy(Vec<Step>);

impl Occupancy {
    pub fn of(log: &Recording, lanes: &Lanes) -> Self {
        let mut ends: Vec<_> = lanes.seats.iter().map(|seat| seat.end).collect();
        ends.sort_unstable();
        let (mut ends, mut launches) =
            (ends.into_iter().peekable(), log.tasks.iter().map(|task| task.launched).peekable());
        let mut steps = vec![Step::default()];
        while let Some(&end) = ends.peek() {
            let at = launches.peek().map_or(end, |&launch| launch.min(end));
            let mut step = steps[steps.len() - 1].carried_to(at);
            step.running += std::iter::from_fn(|| launches.next_if_eq(&at)).count() as u32;
            step.running -= std::iter::from_fn(|| ends.next_if_eq(&at)).count() as u32;
            steps.push(step);
        }
        Self(steps)
    }

    fn at(&self, moment: Millis) -> Step {
        self.0[self.0.partition_point(|step| step.at <= moment) - 1].carried_to(moment)
    }

    /// Time in which no task was out.
    pub fn idle_between(&self, from: Millis, until: Millis) -> Millis {
        self.at(until).idle_time.saturating_sub(self.at(from).idle_time)
    }

    pub fn mean_between(&self, from: Millis, until: Millis) -> f64 {
        (self.at(until).task_time - self.at(from).task_time) / (until - from).max(1) as f64
    }
}

impl Step {
    fn carried_to(self, at: Millis) -> Self {
        let passed = at - self.at;
        Self {
            at,
            running: self.running,
            task_time: self.task_time + passed as f64 * f64::from(self.running),
            idle_time: self.idle_time + if self.running == 0 { passed } else { 0 },
        }
    }
}
