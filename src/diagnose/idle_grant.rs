//! Workers that were granted in vain.

use std::collections::BTreeMap;

use super::{
    Facts, Finding, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::{Origin, Run, WorkerLife},
    units::{Time, TimeSum},
};

/// A grant is idle when its workers run pieces for less than this share of the time paid for.
const WELL_USED: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IdleGrant {
    pub worst: Grant,
    /// Pieces that had not started at that grant.
    pub remaining: Option<u32>,
    /// Of all such grants.
    pub unused: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Grant {
    pub at: Time,
    pub is_autoscaled: bool,
    pub workers: u64,
    pub unused_workers: u64,
    paid: TimeSum,
    pub starting: TimeSum,
    working: TimeSum,
}

impl Grant {
    /// The share of its time that went to pieces.
    pub fn used(&self) -> f64 {
        share(self.working.seconds(), self.paid.seconds())
    }
}

/// Grants at set times, each apart, and all that autoscaling asked for as one.
fn grants(run: &Run) -> impl Iterator<Item = Grant> {
    let mut working = vec![TimeSum::default(); run.workers.len()];
    for attempt in &run.attempts {
        working[attempt.worker as usize] +=
            TimeSum::from(attempt.length()).times(attempt.threads());
    }
    let mut grants = BTreeMap::new();
    for (life, working) in run.workers.iter().zip(working) {
        let key = match life.origin {
            Origin::Grant => Some(life.granted),
            Origin::Autoscale => None,
            Origin::Initial | Origin::Replacement => continue,
        };
        let grant = grants.entry(key).or_insert(Grant { at: life.granted, ..Grant::default() });
        grant.is_autoscaled = key.is_none();
        grant.workers += 1;
        grant.unused_workers += u64::from(working.0 == 0);
        grant.paid += TimeSum::from(life.paid()).times(life.threads);
        grant.starting += TimeSum::from(life.starting()).times(life.threads);
        grant.working += working;
    }
    grants.into_values()
}

pub(super) fn idle_grant(survey: &Survey) -> Option<Finding> {
    let (run, ledger) = (survey.run, &survey.run.summary.ledger);
    let came_later = |life: &WorkerLife| matches!(life.origin, Origin::Grant | Origin::Autoscale);
    if survey.spans.is_empty() || !run.workers.iter().any(came_later) {
        return None;
    }

    let idle = grants(run).filter(|grant| grant.used() < WELL_USED);
    let (unused, grants) = worst_first(idle.map(|it| ((it.paid - it.working).seconds(), it)))?;
    // Where a place is granted for each piece, idle time is not on the bill.
    let unused = unused.min((ledger.idle + ledger.starting).seconds());
    let worst = grants[0];
    let before = run.remaining.partition_point(|&(at, _)| at < worst.at);
    let remaining = run.remaining[..before.max(1).min(run.remaining.len())].last();

    let facts =
        Facts::IdleGrant(IdleGrant { worst, remaining: remaining.map(|&(_, left)| left), unused });
    Some(Finding::new(facts, survey.share_of_paid(unused)))
}
