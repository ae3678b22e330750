//! Two runs of one job: which stages changed, and what accounts for it.

mod causes;
#[cfg(test)]
mod tests;

use causes::Seconds;
pub(crate) use causes::{CAUSES, Cause};

use crate::{
    logs::import::{Pair, Side, StageFacts},
    order,
};

/// Repeats of one job differ by about this share of its time.
const NOISE: f64 = 0.06;
/// A cause or a stage matters if its part is this share of the largest cause's.
const MATTERS: f64 = 0.15;
/// A quantity is evidence if it grew or shrank by this factor.
const TELLING: f64 = 1.1;

pub(crate) struct TwoRuns<'a> {
    /// The largest first. They add up to the change in elapsed time.
    pub changes: Vec<Change<'a>>,
    pub totals: Seconds,
    /// None where the runs differ no more than repeats do.
    pub account: Option<Account>,
}

pub(crate) struct Account {
    /// Those that matter, with the seconds that each added, the largest first.
    pub causes: Vec<(Cause, f64)>,
    /// The place among the changes of the stage that changed most, if that matters.
    pub stage: Option<usize>,
}

/// Of a stage in either run or both, or with neither, of the time between stages.
pub(crate) struct Change<'a> {
    pub stages: [Option<&'a StageFacts>; 2],
    pub times: [f64; 2],
    pub by_cause: Seconds,
}

/// What can be held against a stage, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Read,
    Tasks,
    Slots,
    Skew,
    Spill,
    CacheMisses,
    LostTime,
    TaskTime,
}

impl<'a> TwoRuns<'a> {
    pub fn of(pair: &'a Pair) -> Self {
        let changes = changes(pair);
        let totals = CAUSES
            .map(|(cause, _)| changes.iter().map(|it| it.by_cause[cause as usize]).sum::<f64>());
        let mut causes: Vec<_> = CAUSES.iter().map(|it| it.0).zip(totals).collect();
        order::sort_by_key(&mut causes, |part| order::falling(part.1.abs()));
        let (largest, [before, after]) =
            (causes[0].1.abs(), pair.sides.each_ref().map(|it| it.elapsed));
        let matters = |seconds: f64| seconds.abs() >= MATTERS * largest;
        causes.retain(|part| matters(part.1));
        let stage = changes.iter().position(|it| it.stages.iter().any(Option::is_some));
        let stage = stage.filter(|&it| matters(changes[it].seconds()));
        let is_noise = largest.max((after - before).abs()) < NOISE * before;
        Self { changes, totals, account: (!is_noise).then_some(Account { causes, stage }) }
    }
}

fn changes(pair: &Pair) -> Vec<Change<'_>> {
    let [before, after] = &pair.sides;
    let mut changes = Vec::new();
    let mut alone = pair.sides.each_ref().map(|it| it.stages.iter().map(Some).collect::<Vec<_>>());
    for &(one, other) in &pair.matches {
        let (was, is) = (&before.stages[one], &after.stages[other]);
        let by_cause = causes::divide(was, is, &pair.differences, pair.has_same_input);
        let stages = [alone[0][one].take(), alone[1][other].take()];
        changes.push(Change { stages, times: [was.time, is.time], by_cause });
    }
    let mut add = |stages, times: [f64; 2], cause| {
        changes.push(Change { stages, times, by_cause: causes::only(cause, times[1] - times[0]) });
    };
    let [former, new] = alone.map(|stages| stages.into_iter().flatten());
    for stages in former.map(|it| [Some(it), None]).chain(new.map(|it| [None, Some(it)])) {
        let lacking = if stages[0].is_none() { before } else { after };
        let cause = if lacking.mishap.is_some() { Cause::Failures } else { Cause::Plan };
        add(stages, stages.map(|stage| stage.map_or(0.0, |it| it.time)), cause);
    }
    let pause = |side: &Side| side.elapsed - side.stages.iter().map(|it| it.time).sum::<f64>();
    add([None; 2], [pause(before).max(0.0), pause(after).max(0.0)], Cause::Driver);
    order::sort_by_key(&mut changes, |change| order::falling(change.seconds().abs()));
    changes
}

impl Change<'_> {
    pub fn seconds(&self) -> f64 {
        self.times[1] - self.times[0]
    }

    pub fn call_site(&self) -> Option<&str> {
        self.stages[1].or(self.stages[0])?.call_site.as_deref()
    }

    /// The one that did most towards it.
    pub fn cause(&self) -> Option<Cause> {
        let toward = |cause: &Cause| self.by_cause[*cause as usize] * self.seconds().signum();
        let main =
            CAUSES.iter().map(|it| it.0).max_by(|one, other| toward(one).total_cmp(&toward(other)));
        main.filter(|_| self.seconds() != 0.0)
    }

    /// The quantities that differ, each before and after.
    pub fn evidence(&self) -> Vec<(Quantity, [f64; 2])> {
        let [Some(before), Some(after)] = self.stages else { return Vec::new() };
        let [before, after] = [before, after].map(|it| {
            [
                (Quantity::Read, it.read),
                (Quantity::Tasks, it.tasks),
                (Quantity::Slots, it.slots.round()),
                (Quantity::Skew, (it.largest_read * it.tasks / it.read.max(1.0)).round()),
                (Quantity::Spill, it.spill),
                (Quantity::CacheMisses, it.cache_misses),
                (Quantity::LostTime, (it.task_time - it.useful_time).round()),
                (Quantity::TaskTime, it.useful_time),
            ]
        });
        let pairs =
            before.into_iter().zip(after).map(|((quantity, from), (_, to))| (quantity, [from, to]));
        pairs.filter(|&(_, [from, to])| from.max(to) > TELLING * from.min(to)).collect()
    }
}
