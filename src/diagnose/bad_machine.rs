//! A machine on which attempts fail far more often than chance allows.

use super::{Facts, Finding, Subject, share, survey::Survey};
use crate::{
    order,
    run::{Attempt, Failure, Fate},
    units::TimeSum,
};

/// A machine is suspect when at least this share of its attempts end in a fault,
const SUSPECT_RATE: f64 = 0.75;
/// and bad when chance would give some machine such a record less often than this.
const BY_CHANCE: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BadMachine {
    /// The worst machine, and the sound ones together.
    pub there: Record,
    pub sound: Record,
    /// On all the bad ones.
    pub lost: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub attempts: u64,
    pub faults: u64,
    lost: TimeSum,
}

impl Record {
    fn sum<'a>(records: impl Iterator<Item = &'a Self>) -> Self {
        records.fold(Self::default(), |sum, record| Self {
            attempts: sum.attempts + record.attempts,
            faults: sum.faults + record.faults,
            lost: sum.lost + record.lost,
        })
    }

    fn is_suspect(&self) -> bool {
        share(self.faults as f64, self.attempts as f64) >= SUSPECT_RATE
    }
}

pub(super) fn bad_machine(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let is_fault = |attempt: &Attempt| attempt.fate == Fate::Failed(Failure::Fault);
    survey.others.iter().find(|attempt| is_fault(attempt))?;
    let machines = run.workers.iter().map(|life| life.machine as usize + 1).max()?;
    let mut records = vec![Record::default(); machines];
    for attempt in &run.attempts {
        let record = &mut records[survey.machine(attempt) as usize];
        let ran_its_course =
            is_fault(attempt) || matches!(attempt.fate, Fate::Useful | Fate::Redone);
        record.attempts += u64::from(ran_its_course);
        if is_fault(attempt) {
            record.faults += 1;
            record.lost += attempt.length();
        }
    }
    let sound = Record::sum(records.iter().filter(|record| !record.is_suspect()));
    // By the rule of succession, so that a few clean attempts elsewhere prove little.
    let rate = (sound.faults + 1) as f64 / (sound.attempts + 2) as f64;
    let chance = |record: &Record| libm::pow(rate, record.faults as f64) * machines as f64;
    let is_bad = |record: &Record| record.is_suspect() && chance(record) < BY_CHANCE;
    let bad: Vec<u32> =
        (0..).zip(&records).filter(|(_, record)| is_bad(record)).map(|(at, _)| at).collect();
    let &worst = bad.iter().rev().max_by_key(|&&machine| records[machine as usize].faults)?;
    let on_worst = run.attempts.iter().filter(|it| is_fault(it) && survey.machine(it) == worst);
    let pieces = order::set_of(on_worst.map(|attempt| (attempt.round, attempt.piece)));
    if sound.attempts == 0 || pieces.len() < 2 {
        return None;
    }

    let (there, lost) =
        (records[worst as usize], Record::sum(records.iter().filter(|it| is_bad(it))).lost);
    let fatal = !survey.finished()
        && survey
            .last_failure()
            .is_some_and(|last| is_bad(&records[survey.machine(last) as usize]));
    let stake = if fatal { 1.0 } else { survey.share_of_paid(lost.seconds()) };
    let machines = [worst].into_iter().chain(bad.into_iter().filter(|&it| it != worst)).collect();
    let facts = Facts::BadMachine(BadMachine { there, sound, lost: lost.seconds() });
    Some(Finding::new(facts, stake).about(Subject { machines, ..Subject::default() }))
}
