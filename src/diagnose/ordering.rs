//! The order of findings: by their stakes, but a cause before its symptoms or in their place.

use super::{Cause, Facts, Finding, FindingId::*};
use crate::order;

/// A cause with less than this share of another finding's stake does not account for it.
const ACCOUNTS_FOR: f64 = 1.0 / 3.0;

pub(super) fn causes_first(mut found: Vec<Finding>) -> Vec<Finding> {
    let all = found.clone();
    found.retain(|symptom| !all.iter().any(|cause| absorbs(cause, symptom)));
    order::sort_by_key(&mut found, |finding| order::falling(finding.stake));
    for place in 0..found.len() {
        if let Some(first) = found[..place].iter().position(|it| explains(&found[place], it)) {
            found[first..=place].rotate_right(1);
        }
    }
    found
}

/// Whether the symptom would only say the same again.
fn absorbs(cause: &Finding, symptom: &Finding) -> bool {
    match (&cause.facts, &symptom.facts) {
        (Facts::SlowMachine(_), Facts::LongPiece(_)) => {
            symptom.subject.machines.iter().all(|it| cause.subject.machines.contains(it))
        }
        (Facts::RepeatedWork(_), Facts::RepeatedRead(_)) => {
            is_of_one_round(cause, symptom) && cause.stake >= symptom.stake
        }
        (Facts::SmallInputFiles(_), Facts::TooManyPieces(_)) => is_of_one_round(cause, symptom),
        (Facts::TooFewPieces(_) | Facts::FewKeys(_), Facts::IdleWorkers(_)) => {
            symptom.cause == Some(Cause::SmallRounds) && cause.stake >= symptom.stake / 2.0
        }
        (Facts::Planning(_) | Facts::Errand(_), Facts::IdleWorkers(_)) => {
            symptom.cause != Some(Cause::SmallRounds) && cause.stake >= symptom.stake / 2.0
        }
        _ => false,
    }
}

fn explains(cause: &Finding, symptom: &Finding) -> bool {
    let is_narrow = matches!(cause.id(), TooFewPieces | LongPiece);
    let bears = match (symptom.id(), symptom.cause) {
        // However much the spill costs.
        (Spill, _) if cause.id() == DeadPin => return true,
        (UnusedWorkers | IdleGrant, _) | (IdleWorkers, Some(Cause::SmallRounds)) => is_narrow,
        (IdleWorkers, Some(Cause::Listing)) => cause.cause == Some(Cause::SmallFiles),
        (IdleWorkers, Some(Cause::Commit)) => cause.id() == SmallOutputFiles,
        (IdleWorkers, Some(Cause::Coordinator)) => {
            matches!(cause.facts, Facts::Planning(_) | Facts::Errand(_))
        }
        (Spill | Collection, _) => {
            (is_narrow || matches!(cause.id(), ExplodingJoin | ShuffledSmallTable))
                && is_of_one_round(cause, symptom)
        }
        (LongPiece, _) => cause.id() == ExplodingJoin && is_of_one_round(cause, symptom),
        // Memory that lies unused is the least of a job's troubles.
        (UnusedMemory, _) => true,
        _ => false,
    };
    // What has no known cause of its own must account for more.
    let least = if cause.cause == Some(Cause::Unknown) { 0.5 } else { ACCOUNTS_FOR };
    bears && cause.stake >= least * symptom.stake
}

fn is_of_one_round(cause: &Finding, symptom: &Finding) -> bool {
    symptom.subject.round().is_some_and(|round| cause.subject.rounds.contains(&round))
}
