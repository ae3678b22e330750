//! The executors that were there for the part of the log that is measured.

use std::ops::Range;

use super::{lanes::Lanes, slots::Slots, stages::StageRun};
use crate::logs::{
    measurements::Executor,
    recording::{Master, Millis, Recording},
};

/// In order of arrival, with each logged executor's place among them.
pub(super) fn present(
    log: &Recording,
    runs: &[StageRun],
    slots: &Slots,
    lanes: &Lanes,
    during: Range<Millis>,
) -> (Vec<Executor>, Vec<Option<u32>>) {
    let mut first_launches = vec![Millis::MAX; log.executors.len()];
    for task in log.tasks.iter().rev() {
        first_launches[task.executor as usize] = task.launched;
    }
    let mut worked = vec![false; log.executors.len()];
    for &(task, _) in runs.iter().flat_map(|run| &run.attempts) {
        worked[log.tasks[task].executor as usize] = true;
    }
    let is_local = matches!(log.settings.master, Master::Local { .. });
    let mut present = Vec::new();
    for (number, logged) in log.executors.iter().enumerate() {
        // One that was never announced had come before the log begins.
        let added = logged.added.or(logged.block_manager_added).unwrap_or(during.start);
        let added = added.min(first_launches[number]);
        let stayed = logged.removed.as_ref().is_none_or(|removal| removal.time > during.start);
        let is_worker = is_local == (logged.id == "driver");
        let stood_by = is_worker && stayed && added < during.end;
        if !worked[number] && !stood_by {
            continue;
        }
        let removal = logged.removed.as_ref().filter(|removal| removal.time < during.end);
        let executor = Executor {
            host: logged.host,
            cores: slots.cores(logged).unwrap_or(lanes.threads[number]),
            slots: lanes.threads[number],
            requested: logged.requested,
            added,
            left: removal.map(|removal| (removal.time.max(added), removal.loss)),
            pool_bytes: logged.maximum_memory,
            off_heap_bytes: logged.off_heap_memory,
            was_warm: first_launches[number] < during.start,
        };
        present.push((number, executor));
    }
    present.sort_by_key(|(_, executor)| executor.added);
    let mut places = vec![None; log.executors.len()];
    (0..).zip(&present).for_each(|(place, &(number, _))| places[number] = Some(place));
    (present.into_iter().map(|(_, executor)| executor).collect(), places)
}
