//! What became of several jobs on one pool.

use super::{Run, Summary};
use crate::units::{Time, TimeSum};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PoolRun {
    /// In the order written.
    pub jobs: Vec<JobRun>,
    pub groups: Vec<GroupRecord>,
    /// The pool's workers, held or not, from each moment at which their number changed.
    pub size: Vec<(Time, u32)>,
    /// Worker time for which no job held them.
    pub unheld: TimeSum,
    /// By number.
    pub seats: Vec<Seat>,
}

/// One of the pool's workers, whoever holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Seat {
    pub machine: u32,
    pub from: Time,
    pub until: Time,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct JobRun {
    pub name: String,
    /// A place in `groups`.
    pub group: Option<usize>,
    pub arrived: Time,
    /// Its times count from its arrival.
    pub run: Run,
    /// By worker: which of the pool's it was.
    pub seats: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GroupRecord {
    pub name: String,
    pub share: u32,
    pub lends: bool,
}

/// The totals of one job of a pool.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct JobSummary {
    pub summary: Summary,
    /// From its arrival until it was given its first worker, or until it ended without one.
    pub waited: Time,
    /// If it ever wanted more while its group was under its share: the workers that it wants, up
    /// to that share. Otherwise 0.
    pub owed_workers: u32,
}
