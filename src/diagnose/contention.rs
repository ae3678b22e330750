//! Pieces that wait for something that they share, and not for a thread.

use super::{
    Facts, Finding, Subject, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::{Attempt, RoundRecord},
    scenario::Resource,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Contention {
    /// The share of the worst round's time that went to queues, and the time of all rounds.
    pub waiting: f64,
    pub queued: f64,
    /// The workers that what they share can feed.
    pub enough: u32,
}

pub(super) fn contention(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let sum = |round: usize, time: fn(&Attempt) -> f64| -> f64 {
        survey.completed[round].iter().map(|attempt| time(attempt)).sum()
    };
    let queued = |round| sum(round, |it| it.contended.seconds() * f64::from(it.threads()));
    // Most real machines have two slots to a core, which is no trouble.
    let is_trouble = |it: &RoundRecord| match it.limited_by[..] {
        [] => false,
        [Resource::Cores] => it.plan.is_none(),
        _ => true,
    };
    let limited = survey.spans.iter().filter(|it| is_trouble(&run.rounds[it.round]));
    let (in_all, spans) = worst_first(limited.map(|it| (queued(it.round), it)))?;
    let (round, record) = (spans[0].round, &run.rounds[spans[0].round]);
    let busy = sum(round, |it| it.length().seconds() * f64::from(it.threads()));

    let seconds = (record.finished? - record.started?).seconds();
    let threads = (busy - queued(round)) / seconds;
    let enough = (threads / f64::from(run.summary.threads)).round().max(1.0) as u32;
    let facts = Facts::Contention(Contention {
        waiting: share(queued(round), busy),
        queued: in_all,
        enough,
    });
    Some(Finding::new(facts, survey.share_of_paid(in_all)).about(Subject::rounds([round])))
}
