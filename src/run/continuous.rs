//! What became of a job that never ends. Amounts and rates are in records of its input.

use crate::{
    scenario::Policy,
    units::{Bytes, Time},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ContinuousRun {
    /// Records that have arrived and are not yet processed: the corners of a line from 0 to the
    /// end. A rollback is two corners at one moment.
    pub backlog: Vec<(Time, f64)>,
    /// Records arriving a second, from each moment at which that changed.
    pub input: Vec<(Time, f64)>,
    /// Each stretch from a start to the next stop. Between them the capacity is 0.
    pub stints: Vec<Stint>,
    /// When each was complete.
    pub recovery_points: Vec<Time>,
    pub stops: Vec<Stop>,
    /// From and to when it processed input for a second time.
    pub replays: Vec<(Time, Time)>,
    /// From and to when it was behind. The last one ends with the run if that stalled.
    pub behind: Vec<(Time, Time)>,
    /// The fewest that it would run on at the end.
    pub threads_needed: u32,
    /// It ends waiting to rescale onto more threads, so its last capacity does not decide its fate.
    pub is_about_to_widen: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stint {
    pub from: Time,
    pub to: Time,
    /// By operator.
    pub widths: Vec<u32>,
    /// Threads that have a subtask.
    pub threads: u32,
    /// Each operator's subtasks begin at the first of them.
    pub shares_slots: bool,
    /// The workers of those threads, in order of number.
    pub workers: Vec<u32>,
    /// Records a second that it can process between recovery points.
    pub capacity: f64,
    /// The same over time, with the pauses for recovery points taken off.
    pub sustained: f64,
    /// The operator that takes most of the busiest thread's time.
    pub bottleneck: usize,
}

impl Stint {
    /// Each operator that has a subtask on the thread, with that subtask's number.
    pub fn subtasks_on(&self, thread: u32) -> impl Iterator<Item = (usize, u32)> {
        let mut before = 0;
        self.widths.iter().enumerate().filter_map(move |(operator, &width)| {
            let subtask = (thread + self.threads - before) % self.threads;
            before = if self.shares_slots { 0 } else { (before + width) % self.threads };
            (subtask < width).then_some((operator, subtask))
        })
    }
}

/// Flink gives group g to subtask floor(g × width ÷ groups); this is the inverse.
pub(crate) fn key_groups_of(subtask: u32, width: u32, groups: u32) -> std::ops::Range<u32> {
    let first = |subtask: u32| (subtask * groups).div_ceil(width);
    first(subtask)..first(subtask + 1)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stop {
    pub at: Time,
    /// None if the run ended first.
    pub resumed: Option<Time>,
    /// What first stopped it. More may have happened before it resumed.
    pub cause: StopCause,
    /// Records processed since the last recovery point, which must be replayed.
    pub rolled_back: f64,
    /// The share of all operators' key groups that changed owner.
    pub moved_share: f64,
    /// The state that was loaded to resume.
    pub loaded: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopCause {
    /// It had too few workers to begin with.
    NoWorkers,
    /// New workers let it widen.
    Grant,
    /// A new width was declared.
    Width,
    /// Autoscaling handed workers back.
    Release,
    Reclaim(Policy),
    Provider,
}
