//! Which stages waited for which, and how long the driver took in between.

use std::collections::{BTreeMap, BTreeSet};

use super::{occupancy::Occupancy, stages::StageRun};
use crate::logs::{
    measurements::Stage,
    recording::{Batch, Executor, Millis, Recording},
    statistics::median,
};

/// A stage waits for at most this many, the latest to end. More would only slow the simulator.
const MOST_PREDECESSORS: usize = 64;
/// A batch waited for its trigger if the pause before it was this many times the driver's usual
/// time for a batch. Less may be the driver's own unevenness.
const TRIGGER_WAIT: f64 = 1.5;

/// Fills in `after`, `driver_time` and `was_triggered`, and `reads` where the log names no parents.
pub(super) fn link(
    log: &Recording,
    runs: &[StageRun],
    occupancy: &Occupancy,
    start: Millis,
    stages: &mut [Stage],
) {
    follow_ended_jobs(runs, stages);
    // By when each left: the first arrival among it and those that outlasted it.
    let life = |it: &Executor| {
        (it.removed.as_ref().map_or(Millis::MAX, |it| it.time), it.added.unwrap_or(0))
    };
    let mut arrivals: Vec<_> = log.executors.iter().map(life).collect();
    arrivals.sort_unstable();
    for place in (1..arrivals.len()).rev() {
        arrivals[place - 1].1 = arrivals[place - 1].1.min(arrivals[place].1);
    }
    for index in 0..stages.len() {
        let stage = &stages[index];
        let followed = stage.reads.iter().chain(&stage.after).map(|&it| stages[it].finished);
        let since = followed.fold(start, Millis::max);
        // A wait for an executor, when there is none, is the cluster's time and not the driver's.
        let next = arrivals.get(arrivals.partition_point(|it| it.0 <= stage.submitted));
        let arrival = next.map_or(0, |it| it.1).clamp(stage.submitted, stage.started);
        let before = occupancy.idle_between(since, stage.submitted);
        // Work that went out before this stage was submitted got the free threads, whatever its
        // priority. One tick of the log's clock keeps that order.
        let came_second = before < stage.submitted.saturating_sub(since);
        let after = occupancy.idle_between(arrival.max(since), stage.started);
        let after = if arrival > stage.submitted { 0 } else { after };
        stages[index].driver_time = before + after + Millis::from(came_second);
    }
    mark_triggers(log, runs, stages);
}

/// The driver's program is not in the log. A job is taken to have needed whatever had ended when
/// it was submitted; where stages name no parents, so is a stage.
fn follow_ended_jobs(runs: &[StageRun], stages: &mut [Stage]) {
    let mut job_ends = BTreeMap::new();
    for stage in stages.iter() {
        let end = job_ends.entry(stage.job).or_insert(stage.finished);
        *end = stage.finished.max(*end);
    }
    let by_stage = |index: usize| runs[index].stage.parents.is_none() || runs[index].job.is_none();
    // At one moment, in order of stages: so an end comes before the starts that follow it.
    let mut moments = Vec::new();
    for (index, stage) in stages.iter().enumerate() {
        let (start, end) = match by_stage(index) {
            true => (stage.submitted, stage.finished),
            false => (runs[index].job_submitted(), job_ends[&stage.job]),
        };
        moments.extend([(start, index, false), (end.max(start), index, true)]);
    }
    moments.sort_unstable();

    // The ended stages that no other ended stage followed.
    let mut latest = BTreeSet::new();
    for (_, index, is_end) in moments {
        let stage = &stages[index];
        if is_end {
            for &earlier in stage.reads.iter().chain(&stage.after) {
                latest.remove(&(stages[earlier].finished, earlier));
            }
            latest.insert((stage.finished, index));
        } else if !stage.reads.iter().any(|&read| stages[read].job == stage.job) {
            let recent = latest.iter().rev().take(MOST_PREDECESSORS).map(|&(_, earlier)| earlier);
            let unread =
                recent.filter(|earlier| *earlier < index && !stage.reads.contains(earlier));
            let is_parent = |&earlier: &usize| by_stage(index) && stages[earlier].job == stage.job;
            let (parents, after): (Vec<_>, _) = unread.partition(is_parent);
            stages[index].reads.extend(parents);
            stages[index].after = after;
        }
    }
}

/// A stream's pause between batches is mostly a wait for the clock or for input. Only the part that
/// a batch spends outside its stages is the driver's.
fn mark_triggers(log: &Recording, runs: &[StageRun], stages: &mut [Stage]) {
    let mut batches = BTreeMap::<&Batch, Vec<usize>>::new();
    for (index, run) in runs.iter().enumerate() {
        if let Some(batch) = run.job.and_then(|job| job.batch.as_ref()) {
            batches.entry(batch).or_default().push(index);
        }
    }
    let span = |members: &Vec<usize>| {
        let end = members.iter().map(|&index| stages[index].finished).max().unwrap_or(0);
        end.saturating_sub(stages[members[0]].started) as f64
    };
    let whole = median(log.streams.batch_lengths.iter().map(|&length| f64::from(length)));
    let outside = whole.zip(median(batches.values().map(span))).map(|(whole, span)| whole - span);
    for (batch, members) in batches {
        for &index in members.iter().take_while(|&&it| runs[it].job == runs[members[0]].job) {
            let stage = &mut stages[index];
            let usual = match batch {
                Batch::Due(due) => stage.started.saturating_sub(*due) as f64,
                Batch::Numbered(..) => outside.unwrap_or(0.0).max(0.0),
            };
            if stage.driver_time as f64 > TRIGGER_WAIT * usual && !stage.after.is_empty() {
                (stage.driver_time, stage.was_triggered) = (usual as Millis, true);
            }
        }
    }
}
