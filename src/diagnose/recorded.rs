//! What only a real run shows: why it failed, and time lost to garbage collection.

use super::{Evidence, Finding, FindingId, Subject, share, survey::Survey};
use crate::{
    scenario::FailureCause,
    wording::{self, capitalized},
};

/// Some collection is the price of any JVM. Spark's own pages flag it above this share.
const MUCH_COLLECTION: f64 = 0.1;

/// A want of an executor's memory has findings of its own, which say more.
pub(super) fn failed_run(survey: &Survey, is_explained: bool) -> Option<Finding> {
    let run = survey.run;
    let is_memory =
        |cause: &FailureCause| matches!(cause, FailureCause::Heap | FailureCause::ContainerMemory);
    let cause = run.summary.cause().filter(|cause| !(is_explained && is_memory(cause)))?;
    let of_a_task = !matches!(
        cause,
        FailureCause::DriverMemory | FailureCause::Cancelled | FailureCause::Unknown
    );
    let round =
        survey.last_failure().filter(|_| of_a_task).map(|last| survey.name(last.round as usize));
    let title = capitalized(&format!("the job failed because {}", cause.in_words()));
    Some(Finding {
        subject: Subject {
            rounds: round.iter().cloned().collect(),
            round,
            failure: Some(cause),
            ..Subject::default()
        },
        evidence: vec![Evidence::seconds("failed_at", "It ran for", run.summary.end.seconds())],
        ..Finding::new(FindingId::FailedRun, 1.0, title, cause.advice().into())
    })
}

pub(super) fn collection(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let paused: f64 = run.rounds.iter().map(|round| round.collection.seconds()).sum();
    let of_task_time = share(paused, run.summary.ledger.busy().seconds());
    let worst = run.rounds.iter().max_by_key(|round| round.collection)?;
    (of_task_time >= MUCH_COLLECTION).then_some(())?;
    let title = format!(
        "Pieces spend {} of their time in garbage collection",
        wording::percent(of_task_time)
    );
    let explanation = format!(
        "Most of it is in {}. Less cached as objects, a larger heap or fewer pieces at once in \
         each may shorten it. The simulation keeps it as part of each piece's time, so it cannot \
         say by how much.",
        crate::error::quoted(&worst.name),
    );
    Some(Finding {
        subject: Subject { round: Some(worst.name.clone()), ..Subject::default() },
        evidence: vec![
            Evidence::share("collection_share", "Share of all pieces' time", of_task_time),
            Evidence::work("collection", "Time in collection", paused, run),
        ],
        ..Finding::new(FindingId::Collection, survey.share_of_paid(paused), title, explanation)
    })
}
