//! Workers killed for crossing a ceiling that the engine never saw.

use std::collections::BTreeSet;

use super::{
    Facts, Finding, Subject,
    lost_work::lost_with,
    survey::{Survey, is_memory_failure},
};
use crate::{
    order,
    run::{Attempt, Departure, Failure, Fate, Run, WorkerMemory},
    units::{Bytes, Time},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlatformKill {
    pub kills: u64,
    pub lost: f64,
    /// What the first worker held, in the engine's books and outside them.
    pub tracked: Bytes,
    pub untracked: Bytes,
    pub memory: Option<WorkerMemory>,
}

pub(super) fn platform_kill(survey: &Survey, oversized: Option<&Finding>) -> Option<Finding> {
    let run = survey.run;
    // An oversized piece that shows nothing outside the books explains its workers' deaths itself.
    let is_explained = |attempt: &&Attempt| {
        attempt.fate == Fate::Failed(Failure::Killed)
            && attempt.usage.untracked == Bytes::ZERO
            && oversized.is_some_and(|finding| {
                finding.subject.piece == Some(attempt.piece)
                    && finding.subject.round() == Some(attempt.round as usize)
            })
    };
    let explained = order::set_of(
        survey.others.iter().copied().filter(is_explained).map(|attempt| attempt.worker),
    );
    let killed: Vec<_> = (0..)
        .zip(&run.workers)
        .filter(|(worker, life)| life.departure == Departure::Killed && !explained.contains(worker))
        .collect();
    let &(worker, life) = killed.iter().min_by_key(|(_, life)| life.left)?;
    let (tracked, untracked, pins) = memory_at_leaving(run, worker, life.left);
    let lost = lost_with(run, |departure| departure == Departure::Killed);
    let culprit = run
        .attempts
        .iter()
        .find(|attempt| attempt.worker == worker && attempt.fate == Fate::Failed(Failure::Killed));

    let fatal = !survey.finished()
        && survey.may_lack_memory()
        && survey.last_failure().is_none_or(is_memory_failure);
    let stake = if fatal { 1.0 } else { survey.share_of_paid(lost) };
    let facts = Facts::PlatformKill(PlatformKill {
        kills: killed.len() as u64,
        lost,
        tracked,
        untracked,
        memory: run.memory_of(worker),
    });
    let rounds = culprit.map(|attempt| attempt.round as usize);
    Some(Finding::new(facts, stake).about(Subject {
        pins,
        worker: Some(worker),
        ..Subject::rounds(rounds)
    }))
}

/// What a worker held as it left, in the books and outside them, and the pins with copies outside.
fn memory_at_leaving(run: &Run, worker: u32, left: Time) -> (Bytes, Bytes, Vec<usize>) {
    let (mut tracked, mut untracked, mut pins) = (Bytes::ZERO, Bytes::ZERO, BTreeSet::new());
    for attempt in run.attempts.iter().filter(|it| it.worker == worker && it.end >= left) {
        tracked += attempt.usage.peak_memory;
        untracked += attempt.usage.untracked;
    }
    for holding in run.holdings.iter().filter(|it| it.worker == worker && it.until >= left) {
        tracked += if holding.on_disk { Bytes::ZERO } else { holding.bytes };
        untracked += holding.untracked;
        pins.extend((holding.untracked > Bytes::ZERO).then_some(holding.pin as usize));
    }
    (tracked, untracked, pins.into_iter().rev().collect())
}
