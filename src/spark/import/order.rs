//! Which steps waited for which, and how long the driver took in between.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    steps::{Extract, Step},
    time,
};
use crate::{scenario::Round, spark::recording::Millis, units::Time};

/// A step waits for at most this many, the latest to end. More would only slow the simulator.
const MOST_PREDECESSORS: usize = 64;
/// The driver's time after the last task gets a round when it is this share of the whole.
const CLOSING_SHARE: f64 = 0.005;

/// Fills in `after` and `delay`, and `reads` where the log names no parents.
pub(super) fn link(extract: &mut Extract) {
    follow_ended_jobs(extract);
    let busy = Busy::of(extract);
    let executors = extract.log.executors.iter();
    let first_arrival = executors.map(|it| it.added.unwrap_or(0)).min().unwrap_or(0);
    for index in 0..extract.steps.len() {
        let step = &extract.steps[index];
        let followed = step.reads.iter().chain(&step.after).map(|&it| extract.steps[it].finished);
        // A wait for the first executor is the cluster's time, not the driver's.
        let until = if first_arrival > step.submitted { step.submitted } else { step.started };
        let since = followed.fold(extract.start, Millis::max);
        // Work that went out before this step was submitted got the free threads, whatever its
        // priority. One tick of the log's clock keeps that order.
        let came_second =
            busy.idle_between(since, step.submitted) < step.submitted.saturating_sub(since);
        extract.steps[index].delay = busy.idle_between(since, until) + Millis::from(came_second);
    }
}

/// The driver's program is not in the log. A job is taken to have needed whatever had ended when
/// it was submitted; where stages name no parents, so is a stage.
fn follow_ended_jobs(extract: &mut Extract) {
    let steps = &mut extract.steps;
    let job_of = |step: &Step| step.job.map(|job| job.id);
    let mut job_ends = BTreeMap::new();
    for step in steps.iter() {
        let end = job_ends.entry(job_of(step)).or_insert(step.finished);
        *end = step.finished.max(*end);
    }
    let by_stage = |step: &Step| step.stage.parents.is_none() || step.job.is_none();
    // At one moment, in order of steps: so an end comes before the starts that follow it.
    let mut moments = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (start, end) = match by_stage(step) {
            true => (step.submitted, step.finished),
            false => (step.job_submitted(), job_ends[&job_of(step)]),
        };
        moments.extend([(start, index, false), (end.max(start), index, true)]);
    }
    moments.sort_unstable();

    // The ended steps that no other ended step followed.
    let mut latest = BTreeSet::new();
    for (_, index, is_end) in moments {
        let step = &steps[index];
        if is_end {
            for &earlier in step.reads.iter().chain(&step.after) {
                latest.remove(&(steps[earlier].finished, earlier));
            }
            latest.insert((step.finished, index));
        } else if !step.reads.iter().any(|&read| job_of(&steps[read]) == job_of(step)) {
            let recent = latest.iter().rev().take(MOST_PREDECESSORS).map(|&(_, earlier)| earlier);
            let unread = recent.filter(|earlier| *earlier < index && !step.reads.contains(earlier));
            let is_parent =
                |&earlier: &usize| by_stage(step) && job_of(&steps[earlier]) == job_of(step);
            let (parents, after): (Vec<_>, _) = unread.partition(is_parent);
            steps[index].reads.extend(parents);
            steps[index].after = after;
        }
    }
}

/// The stretches in which some task was out, each with the busy time before it.
struct Busy(Vec<(Millis, Millis, Millis)>);

impl Busy {
    fn of(extract: &Extract) -> Self {
        let mut stretches: Vec<(Millis, Millis, Millis)> = Vec::new();
        for (task, seat) in extract.log.tasks.iter().zip(&extract.lanes.seats) {
            match stretches.last_mut() {
                Some((_, end, _)) if task.launched <= *end => *end = seat.end.max(*end),
                last => {
                    let before = last.map_or(0, |&mut (start, end, before)| before + end - start);
                    stretches.push((task.launched, seat.end, before));
                }
            }
        }
        Self(stretches)
    }

    fn idle_between(&self, from: Millis, until: Millis) -> Millis {
        let idle_by = |moment: Millis| {
            let begun = &self.0[..self.0.partition_point(|&(start, ..)| start <= moment)];
            moment
                - begun.last().map_or(0, |&(start, end, before)| before + end.min(moment) - start)
        };
        idle_by(until).saturating_sub(idle_by(from))
    }
}

/// A round with no work, for what the driver did between the last task and the last job's end.
pub(super) fn closing_round(extract: &Extract) -> Option<Round> {
    let last = extract.steps.iter().max_by_key(|step| step.finished)?;
    let closing = (extract.end - last.finished) as f64;
    (closing > CLOSING_SHARE * (extract.end - extract.start) as f64).then(|| Round {
        name: "end".into(),
        description: Some("The driver's time after the last task".into()),
        after: Some(vec![last.name()]),
        delay: Some(time(closing)),
        times: Some([Time::ZERO].into()),
        ..Round::default()
    })
}
