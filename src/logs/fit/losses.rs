//! What was done to the executors while the job ran: losses of each kind, and arrivals.

use std::collections::VecDeque;

use super::Fleet;
use crate::{
    logs::{
        measurements::{Measurements, millis, time},
        notes::{Assumed, those},
        recording::{Loss, Millis, TaskEnd},
        statistics::median,
    },
    run::Origin,
    scenario::{Actor, Change, LogEngine},
    trial::tuned::losses,
    units::{Bytes, Time},
};

pub(super) struct Losses {
    pub changes: Vec<Change>,
    pub detection: Option<Time>,
    pub move_rate: Option<Bytes>,
    pub assumptions: Vec<Assumed>,
}

impl Fleet {
    /// Who or what took an executor that was not released.
    pub fn taken_by(&self, run: &Measurements, place: usize) -> Option<Actor> {
        let (_, loss) = run.executors[place].left.filter(|_| !self.was_released(run, place))?;
        let went_quietly = run.rules.decommissions && !self.members[place].lost_a_task;
        Some(match loss {
            Loss::Node => Actor::Node,
            Loss::Preempted => Actor::Share,
            Loss::Decommissioned | Loss::Scaled => Actor::Decommission,
            Loss::Dismissed | Loss::Unexplained if went_quietly => Actor::Decommission,
            Loss::Died(_) | Loss::Dismissed | Loss::Unexplained => Actor::Failure,
        })
    }
}

pub(super) fn fit(run: &Measurements, fleet: &Fleet) -> Losses {
    let silences = silences(run, fleet);
    let measured = median(silences.iter().flatten().map(|&silence| silence as f64));
    let detection = run.rules.removal_delay.or(measured.map(time));
    // From the fatal task's start on, its own failure stands for all that it brought about.
    let doom = run.failure().and_then(|failure| failure.piece).map(|(stage, place)| {
        let stage = &run.stages[stage];
        stage.attempts_at(stage.pieces[place].partition).map(|it| it.task.launched).min()
    });
    let is_told = |moment: Millis| doom.flatten().is_none_or(|doom| moment <= doom);
    let workers = fleet.cluster(run).workers;

    let lost = (0..run.executors.len()).filter_map(|place| {
        let (by, member) = (fleet.taken_by(run, place)?, fleet.members[place]);
        let (added, removed) = (run.executors[place].added, run.executors[place].left?.0);
        // A notice is not logged, but no task went out after it.
        let at = match by {
            Actor::Decommission => (member.last_launch + 1).max(run.start),
            _ => {
                let unnoticed = run.rules.removal_delay.map(millis).or(silences[place]);
                removed.saturating_sub(unnoticed.unwrap_or(0)).max(member.last_success)
            }
        };
        let at = at.clamp(added, removed);
        let grace = (by == Actor::Decommission).then(|| time((removed - at) as f64));
        let change = Change {
            at: run.since_start(at),
            reclaim: Some(1),
            by: Some(by),
            grace,
            which: Some(vec![member.number]),
            among: Some(workers),
            ..Change::default()
        };
        is_told(removed).then_some((at, change))
    });
    let mut lost: Vec<_> = lost.collect();
    lost.sort_by_key(|&(at, _)| at);

    let (mut changes, mut unreplaced) = (Vec::new(), VecDeque::from(lost));
    for (executor, member) in run.executors.iter().zip(&fleet.members).skip(fleet.initial) {
        let asked = executor.added.saturating_sub(fleet.startup);
        if let Some((at, loss)) = unreplaced.pop_front_if(|(at, _)| *at <= executor.added) {
            // Under autoscaling the job itself decides when to ask again.
            let wait = if member.origin == Origin::Grant { asked.saturating_sub(at) } else { 0 };
            changes.push(Change { replaced_after: Some(time(wait as f64)), ..loss });
        } else if member.origin == Origin::Grant && is_told(asked) {
            changes.push(Change { at: run.since_start(asked), add: Some(1), ..Change::default() });
        }
    }
    changes.extend(unreplaced.into_iter().map(|(_, loss)| loss));
    changes.retain(|_| losses::is_on());
    let assumptions = those([
        (
            changes.iter().any(|change| change.reclaim.is_some()),
            if run.engine == LogEngine::Hadoop {
                Assumed::MasterLostAlike
            } else {
                Assumed::LossesScale
            },
        ),
        (run.rules.migrates, Assumed::Migration(losses::MIGRATION_RATE)),
    ]);
    let move_rate = run.rules.migrates.then_some(losses::MIGRATION_RATE);
    Losses { changes: merged(changes), detection, move_rate, assumptions }
}

/// By executor: for how long it had been dead when the driver noticed, if its tasks show that. It
/// died about halfway through the tasks that it never finished.
fn silences(run: &Measurements, fleet: &Fleet) -> Vec<Option<Millis>> {
    let mut silences = vec![None; run.executors.len()];
    for stage in &run.stages {
        let lost =
            stage.attempts.iter().filter(|it| matches!(it.task.end, TaskEnd::ExecutorLost(_)));
        let mut lost = lost.peekable();
        let lengths = stage.attempts.iter().filter(|it| it.succeeded()).map(|it| it.length());
        let Some(usual) = lost.peek().and_then(|_| median(lengths)) else { continue };
        for attempt in lost {
            let member = &fleet.members[attempt.executor as usize];
            let quiet =
                attempt.end.saturating_sub(member.last_launch.max(member.last_success)) as f64;
            // A straggler is quiet too, but it is not quiet at its next attempt for as long.
            let again = stage.attempts_at(attempt.partition).find(|it| it.succeeded());
            let expected = again.map_or(usual, |it| it.length().max(usual));
            if quiet > losses::SILENT * expected {
                silences[attempt.executor as usize] = Some((quiet - expected / 2.0) as Millis);
            }
        }
    }
    silences
}

fn merged(mut changes: Vec<Change>) -> Vec<Change> {
    let kind = |it: &Change| (it.by.map(|by| by as u8), it.replaced_after.is_some());
    changes.sort_by_key(|change| (kind(change), change.at));
    changes.dedup_by(|next, kept| {
        let (a, b) =
            (next.replaced_after.unwrap_or_default(), kept.replaced_after.unwrap_or_default());
        let is_same = kind(next) == kind(kept)
            && next.at - kept.at <= losses::TOGETHER
            && a.max(b) - a.min(b) <= losses::TOGETHER;
        if is_same {
            kept.add = kept.add.map(|workers| workers + 1);
            kept.reclaim = kept.reclaim.map(|workers| workers + 1);
            kept.grace = kept.grace.max(next.grace);
            kept.which.iter_mut().for_each(|which| which.extend(next.which.iter().flatten()));
        }
        is_same
    });
    changes.sort_by_key(|change| change.at);
    changes
}
