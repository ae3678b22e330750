//! A machine that takes far longer than the others over the same work.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Cause, Facts, Finding, Subject,
    long_piece::own_time,
    survey::{Survey, median, median_time},
};
use crate::{order, run::Attempt};

/// A piece is slow at this many times its round's usual pace.
const SLOW: f64 = 2.0;
/// A machine is slow if this share of its pieces are, and at least so many.
const MOST: f64 = 0.75;
const FEWEST: usize = 4;
/// The median of fewer pieces may be a slow one, and shorter ones are mostly noise.
const FEWEST_IN_A_ROUND: usize = 8;
const SHORTEST_SECONDS: f64 = 0.2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SlowMachine {
    /// The worst machine's pieces that could be compared, and their median pace against the usual.
    pub pieces: u64,
    pub slowdown: f64,
}

#[derive(Default)]
struct Record {
    /// In thousandths.
    paces: Vec<u64>,
    excess: f64,
    threads: BTreeSet<(u32, u32)>,
}

impl Record {
    /// Any thread's first piece may be slow, so it must have run more than those.
    fn is_slow(&self) -> bool {
        let slow = self.paces.iter().filter(|&&pace| pace as f64 >= SLOW * 1e3).count();
        slow >= FEWEST.max(self.threads.len() + 1) && slow as f64 >= MOST * self.paces.len() as f64
    }
}

pub(super) fn slow_machine(survey: &Survey) -> Option<Finding> {
    let first = survey.run.workers.first().filter(|_| survey.run.is_recorded)?.machine;
    survey.run.workers.iter().find(|life| life.machine != first)?;
    let mut records = BTreeMap::<u32, Record>::new();
    for (round, pieces) in
        survey.completed.iter().enumerate().filter(|it| it.1.len() >= FEWEST_IN_A_ROUND)
    {
        let usual = median_time(pieces.iter().map(|attempt| own_time(attempt))).seconds();
        let bytes = survey.median_usage(round).bytes.0.max(1) as f64;
        let expected = |attempt: &Attempt| usual * (attempt.usage.bytes.0 as f64 / bytes).max(1.0);
        for attempt in pieces.iter().filter(|_| usual >= SHORTEST_SECONDS) {
            let (record, own) =
                (records.entry(survey.machine(attempt)).or_default(), own_time(attempt).seconds());
            record.paces.push((own / expected(attempt) * 1e3) as u64);
            record.excess += own - expected(attempt);
            record.threads.insert((attempt.worker, attempt.thread));
        }
    }
    let mut slow = Vec::from_iter(records.into_iter().filter(|(_, record)| record.is_slow()));
    order::sort_by_key(&mut slow, |it| order::falling(it.1.excess));
    let worst = &slow.first()?.1;
    let slowdown = median(worst.paces.clone()) as f64 / 1e3;
    let facts = Facts::SlowMachine(SlowMachine { pieces: worst.paces.len() as u64, slowdown });
    let machines: Vec<_> = slow.iter().map(|it| it.0).collect();
    // The rounds that wait for it keep every other machine waiting too.
    let waiting = super::long_piece::waiting_for(survey, &machines);
    let stake = survey.share_of_paid(slow.iter().map(|it| it.1.excess).sum()).max(waiting);
    Some(
        Finding::new(facts, stake)
            .because(Cause::Slow)
            .about(Subject { machines, ..Subject::default() }),
    )
}
