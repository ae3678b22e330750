//! Workers killed for crossing a ceiling that the engine never saw.

use std::collections::BTreeSet;

use super::{
    Evidence, Finding, FindingId, Subject,
    lost_work::lost_with,
    notes,
    survey::{Survey, is_memory_failure},
};
use crate::{
    order,
    run::{Attempt, Departure, Failure, Fate, Run},
    units::{Bytes, Time},
    wording::{self, plural},
};

pub(super) fn platform_kill(survey: &Survey, oversized: Option<&Finding>) -> Option<Finding> {
    let run = survey.run;
    // An oversized piece that shows nothing outside the books explains its workers' deaths itself.
    let is_explained = |attempt: &&Attempt| {
        attempt.fate == Fate::Failed(Failure::Killed)
            && attempt.usage.untracked == Bytes::ZERO
            && oversized.is_some_and(|finding| {
                finding.subject.piece == Some(attempt.piece)
                    && finding.subject.round.as_ref()
                        == Some(&run.rounds[attempt.round as usize].name)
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
    let round = culprit.map(|attempt| survey.name(attempt.round as usize));

    let kills = plural(killed.len() as u64, "worker");
    let title = match run.is_recorded {
        true => format!("{kills} died for want of memory"),
        false => format!("The platform killed {kills} for crossing the memory ceiling"),
    };
    let mut explanation = "All that a killed worker ran and held went with it.".to_owned();
    let mut evidence = vec![
        Evidence::count("kills", "Workers killed", killed.len() as u64),
        Evidence::work("lost", "Work lost with them", lost, run),
    ];
    let mut rules_out = Vec::new();
    if let Some(memory) = run.memory_of(worker).filter(|_| untracked > Bytes::ZERO) {
        let [tracked_text, budget, outside] =
            [tracked, memory.budget, untracked].map(|size| wording::bytes(size.0 as f64));
        explanation += &format!(
            " At the first kill the engine's books showed {tracked_text} of {budget} in use, and \
             {outside} more was held outside them."
        );
        evidence.extend([
            Evidence::bytes("tracked", "In the engine's books", tracked),
            Evidence::bytes("untracked", "Outside them", untracked),
            Evidence::bytes("budget", "A worker's budget", memory.budget),
            Evidence::bytes("ceiling", "The platform's ceiling", memory.ceiling),
        ]);
        rules_out.push("a refusal by the engine, which never saw the ceiling");
    }
    let fatal = !survey.finished()
        && survey.may_lack_memory()
        && survey.last_failure().is_none_or(is_memory_failure);
    let stake = if fatal { 1.0 } else { survey.share_of_paid(lost) };
    Some(Finding {
        subject: Subject {
            rounds: round.iter().cloned().collect(),
            round,
            pin: pins.last().cloned(),
            pins,
            worker: Some(worker),
            ..Subject::default()
        },
        evidence,
        rules_out: notes(rules_out),
        leaves_open: notes(["what holds memory outside the books: copies, buffers or native code"]),
        ..Finding::new(FindingId::PlatformKill, stake, title, explanation)
    })
}

/// What a worker held as it left, in the books and outside them, and the pins with copies outside.
fn memory_at_leaving(run: &Run, worker: u32, left: Time) -> (Bytes, Bytes, Vec<String>) {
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
    (tracked, untracked, pins.into_iter().map(|pin| run.pins[pin].name.clone()).collect())
}
