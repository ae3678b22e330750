//! The changes that a headline can blame, and which of them did most.

use crate::{
    run::{Departure, Run},
    scenario::{Actor, Change, Patch, Scenario, unset},
    trial::{Measure, Status, twin::refusing_reclaims},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Reclaim,
    Provider,
    Loss,
    Grant,
}

impl Cause {
    /// Of two that did as much, the earlier is named.
    pub const ALL: [Self; 4] = [Self::Reclaim, Self::Provider, Self::Loss, Self::Grant];

    /// The patches that take this cause away and leave the others. None if the run has none of it.
    pub fn removal(self, scenario: &Scenario, run: &Run) -> Option<Vec<Patch>> {
        let removing = |is_one: fn(&Change) -> bool| -> Vec<Patch> {
            let places = (0..scenario.changes.len()).rev();
            let places = places.filter(|&place| is_one(&scenario.changes[place]));
            places.map(|place| unset(format!("changes[{place}]"))).collect()
        };
        let patches = match self {
            Self::Reclaim => refusing_reclaims(scenario),
            Self::Grant => removing(|change| change.add.is_some()),
            Self::Loss => removing(Change::is_loss),
            Self::Provider => {
                run.workers.iter().find(|life| life.departure == Departure::Provider)?;
                let mut patches = removing(|change| change.by == Some(Actor::Provider));
                patches.push(unset("cluster.provider"));
                patches
            }
        };
        Some(patches).filter(|patches| !patches.is_empty())
    }
}

/// The place of the run that differs most from `now`: in whether it finishes, then in time, then in
/// work lost. A job that does not finish without any one cause either has another.
pub(super) fn chief<'a>(now: &Measure, others: impl Iterator<Item = &'a Measure>) -> Option<usize> {
    let mut chief: Option<(usize, [f64; 2])> = None;
    for (place, other) in others.enumerate().filter(|(_, other)| other.status != Status::Refused) {
        let time = match (now.time_spent(), other.time_spent()) {
            (Some(with), Some(without)) => (with - without).abs(),
            (None, None) => continue,
            _ => f64::INFINITY,
        };
        let weight = [time, (now.lost_worker_seconds() - other.lost_worker_seconds()).abs()];
        if chief.is_none_or(|(_, greatest)| weight > greatest) {
            chief = Some((place, weight));
        }
    }
    chief.map(|(place, _)| place)
}
