//! Pieces that wait for something that they share, and not for a thread.

use super::{
    Evidence, Finding, FindingId, Subject, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::Attempt,
    wording::{list, percent, plural},
};

pub(super) fn contention(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let sum = |round: usize, time: fn(&Attempt) -> f64| -> f64 {
        survey.completed[round].iter().map(|attempt| time(attempt)).sum()
    };
    let queued = |round| sum(round, |it| it.contended.seconds() * f64::from(it.threads()));
    let limited = survey.spans.iter().filter(|it| !run.rounds[it.round].limited_by.is_empty());
    let (in_all, spans) = worst_first(limited.map(|it| (queued(it.round), it)))?;
    let (round, record) = (spans[0].round, &run.rounds[spans[0].round]);
    let busy = sum(round, |it| it.length().seconds() * f64::from(it.threads()));
    let (waiting, name) = (share(queued(round), busy), survey.quoted(round));
    let seconds = (record.finished? - record.started?).seconds();
    let threads = (busy - queued(round)) / seconds;
    let enough = (threads / f64::from(run.summary.threads)).round().max(1.0) as u64;
    let mut evidence = vec![
        Evidence::share("queued_share", "Share of its pieces' time", waiting),
        Evidence::work("queued", "Time in queues", in_all, run),
    ];
    let (title, remedy) = if record.limited_by == [crate::scenario::Resource::Storage] {
        evidence.push(Evidence::count("enough_workers", "Workers that storage can feed", enough));
        let title = format!("Past {} they only queue for storage", plural(enough, "worker"));
        (title, "The whole cluster shares it, so more workers only lengthen the queue.")
    } else {
        let limits: Vec<_> = record.limited_by.iter().map(|it| format!("{it:?}")).collect();
        let title = format!("Pieces queue for what they share: {}", list(&limits));
        (title, "What a machine has grows with more machines, and not with more workers on each.")
    };
    let explanation =
        format!("The pieces of {name} spend {} of their time waiting. {remedy}", percent(waiting));
    Some(Finding {
        subject: Subject { round: Some(survey.name(round)), ..Subject::default() },
        evidence,
        ..Finding::new(FindingId::Contention, survey.share_of_paid(in_all), title, explanation)
    })
}
