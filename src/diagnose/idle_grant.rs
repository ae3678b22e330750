//! Workers that were granted in vain.

use std::collections::BTreeMap;

use super::{
    Evidence, Finding, FindingId, notes, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::{Origin, Run, WorkerLife},
    units::{Time, TimeSum},
    wording::{self, plural},
};

/// A grant is idle when its workers run pieces for less than this share of the time paid for.
const WELL_USED: f64 = 0.5;

#[derive(Clone, Copy, Default)]
struct Grant {
    at: Time,
    is_autoscaled: bool,
    workers: u64,
    unused_workers: u64,
    paid: TimeSum,
    starting: TimeSum,
    working: TimeSum,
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
    let used = |grant: &Grant| share(grant.working.seconds(), grant.paid.seconds());
    let idle = grants(run).filter(|grant| used(grant) < WELL_USED);
    let (unused, grants) = worst_first(idle.map(|it| ((it.paid - it.working).seconds(), it)))?;
    // Where a place is granted for each piece, idle time is not on the bill.
    let unused = unused.min((ledger.idle + ledger.starting).seconds());
    let worst = grants[0];
    let before = run.remaining.partition_point(|&(at, _)| at < worst.at);
    let remaining = run.remaining[..before.max(1).min(run.remaining.len())].last();

    let (workers, at) = (plural(worst.workers, "worker"), wording::duration(worst.at.seconds()));
    let title = match worst.is_autoscaled {
        true => "The workers that autoscaling asked for are mostly idle".into(),
        false => format!("The grant of {workers} at {at} is mostly idle"),
    };
    let explanation = format!(
        "Pieces ran for {} of the time paid for it. New workers take only pieces that have not \
         started, and only once they are ready.",
        wording::percent(used(&worst)),
    );
    let mut evidence = vec![
        Evidence::count("workers", "Workers granted, in all", worst.workers),
        Evidence::count("unused_workers", "Those that ran nothing", worst.unused_workers),
        Evidence::share("used", "Share of their time spent on pieces", used(&worst)),
        Evidence::work("starting", "Spent starting", worst.starting.seconds(), run),
        Evidence::work("unused", "Paid for and unused, all such grants", unused, run),
    ];
    let pieces = |&(_, left): &(Time, u32)| {
        Evidence::count("remaining", "Pieces unstarted at the grant", left.into())
    };
    evidence.extend(remaining.map(pieces));
    Some(Finding {
        evidence,
        rules_out: notes(["a shortage of workers from then on"]),
        leaves_open: notes([
            "whether the same grant would repay itself earlier, or with more pieces",
        ]),
        ..Finding::new(FindingId::IdleGrant, survey.share_of_paid(unused), title, explanation)
    })
}
