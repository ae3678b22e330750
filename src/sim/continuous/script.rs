//! What the scenario sets at stated times: the input rate and the declared widths.

use std::collections::VecDeque;

use crate::{
    order,
    scenario::{InputRate, Job, RateStep},
    units::Time,
};

pub(super) struct Script {
    pub input: f64,
    /// By operator.
    declared: Vec<Option<u32>>,
    key_groups: u32,
    narrows: bool,
    rate_steps: VecDeque<RateStep>,
    /// When, which operator and how wide.
    width_changes: VecDeque<(Time, usize, u32)>,
}

impl Script {
    pub fn new(job: &Job) -> Self {
        let operators = job.operators.iter();
        let changes = operators.clone().enumerate().flat_map(|(place, operator)| {
            operator.width_changes.iter().map(move |change| (change.at, place, change.width))
        });
        let mut width_changes: Vec<_> = changes.collect();
        order::sort_by_key(&mut width_changes, |change| change.0.0);
        Self {
            input: 0.0,
            declared: operators.map(|written| written.width).collect(),
            key_groups: job.key_groups(),
            narrows: job.scheduler().narrows,
            rate_steps: job.input_rate.as_ref().map(InputRate::steps).unwrap_or_default().into(),
            width_changes: width_changes.into(),
        }
    }

    pub fn next_time(&self) -> Time {
        let rate = self.rate_steps.front().map_or(Time::NEVER, |step| step.at);
        self.width_changes.front().map_or(rate, |&(at, ..)| at.min(rate))
    }

    /// Whether the input rate was set.
    pub fn follow_input(&mut self, now: Time) -> bool {
        let step = self.rate_steps.pop_front_if(|step| step.at <= now);
        step.map(|step| self.input = step.rate).is_some()
    }

    /// Whether a width was declared.
    pub fn follow_widths(&mut self, now: Time) -> bool {
        let waiting = self.width_changes.len();
        while let Some((_, place, width)) = self.width_changes.pop_front_if(|(at, ..)| *at <= now) {
            self.declared[place] = Some(width);
        }
        self.width_changes.len() < waiting
    }

    /// The most subtasks that each operator may have.
    fn most(&self) -> impl Iterator<Item = u32> {
        self.declared.iter().map(|declared| declared.unwrap_or(self.key_groups))
    }

    pub fn most_threads(&self, shares_slots: bool) -> u32 {
        super::layout::threads_used(shares_slots, self.most())
    }

    pub fn widest(&self) -> u32 {
        self.most().max().unwrap_or_default()
    }

    /// The threads that every declared width fits on.
    pub fn threads_declared(&self) -> u32 {
        self.declared.iter().flatten().copied().max().unwrap_or(1)
    }

    /// The fewest that the job will run on.
    pub fn threads_needed(&self) -> u32 {
        if self.narrows { 1 } else { self.threads_declared() }
    }

    /// Each operator's width on this many threads, or on those that the job must wait for.
    pub fn widths(&self, threads: u32) -> Vec<u32> {
        let threads = threads.max(self.threads_needed());
        self.most().map(|most| most.min(threads)).collect()
    }
}
