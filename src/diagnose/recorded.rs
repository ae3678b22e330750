//! What only a real run shows: why it failed, and time lost to garbage collection.

use super::{Facts, Finding, Subject, share, survey::Survey};
use crate::scenario::FailureCause;

/// Some collection is the price of any JVM. Spark's own pages flag it above this share.
const MUCH_COLLECTION: f64 = 0.1;
/// Elapsed seconds. A young JVM collects for this long while its heap grows, however large it may be.
const LEAST_COLLECTION: f64 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FailedRun {
    pub cause: FailureCause,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Collection {
    /// Time that pieces stood still, and its share of all their time.
    pub paused: f64,
    pub share: f64,
}

/// A want of an executor's memory has findings of its own, which say more.
pub(super) fn failed_run(survey: &Survey, is_explained: bool) -> Option<Finding> {
    let run = survey.run;
    let cause = run.summary.cause().filter(|_| !is_explained)?;
    let of_a_task = !matches!(
        cause,
        FailureCause::DriverMemory | FailureCause::Cancelled | FailureCause::Unknown
    );
    let round = survey.last_failure().filter(|_| of_a_task).map(|last| last.round as usize);
    Some(Finding::new(Facts::FailedRun(FailedRun { cause }), 1.0).about(Subject::rounds(round)))
}

pub(super) fn collection(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let paused: f64 = run.rounds.iter().map(|round| round.collection.seconds()).sum();
    let of_task_time = share(paused, run.summary.ledger.busy().seconds());
    let worst = (0..run.rounds.len()).max_by_key(|&round| run.rounds[round].collection)?;
    let seconds = of_task_time * run.summary.end.seconds();
    (of_task_time >= MUCH_COLLECTION && seconds >= LEAST_COLLECTION).then_some(())?;
    let facts = Facts::Collection(Collection { paused, share: of_task_time });
    Some(Finding::new(facts, survey.share_of_paid(paused)).about(Subject::rounds([worst])))
}
