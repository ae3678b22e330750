//! Task attempts, each of which Spark may report several times.

use std::collections::hash_map::Entry;

use super::{Builder, Taken, required};
use crate::logs::{
    read::{Limit, trouble},
    recording::{Task, TaskEnd},
    spark::{
        events::{Kind, TaskEvent},
        outcome,
    },
};

impl Builder<'_> {
    pub(super) fn task(&mut self, kind: Kind, event: &TaskEvent) -> Taken {
        let info = &event.info;
        let id = required(info.id.id())?;
        let launched = required(self.tick(info.launched))?;
        let mut task = Task {
            stage: required(event.stage.id())?,
            stage_attempt: event.stage_attempt.attempt(),
            index: required(info.index.id())?,
            partition: info.partition.id(),
            attempt: info.attempt.attempt(),
            executor: self.executor_place(&info.executor, &info.host)?,
            launched,
            finished: launched,
            locality: outcome::locality(&info.locality),
            speculative: info.speculative,
            ..Task::default()
        };
        if kind == Kind::TaskEnd {
            self.end_task(&mut task, event)?;
        }
        self.attempt(task.stage, task.stage_attempt)?;
        self.keep_task(id, task)
    }

    fn end_task(&mut self, task: &mut Task, event: &TaskEvent) -> Taken {
        task.finished = required(self.tick(event.info.finished))?;
        task.end = outcome::task_end(&event.reason);
        if let Some(cause) = task.end.cause() {
            let message = self.recording.task_messages.entry((task.stage, cause));
            message.or_insert_with(|| trouble::gist(&outcome::message(&event.reason)));
        }
        let heap = event.memory.heap.bytes().max(event.heap_from_bulk.bytes());
        self.recording.peak_heap = self.recording.peak_heap.max(heap);
        task.output_lost = event.reason.reason.bytes() == b"Resubmitted";
        if let (TaskEnd::FetchFailed { source }, Some(from)) = (&mut task.end, &event.reason.source)
        {
            *source = Some(self.executor_place(&from.executor, &from.host)?);
        }
        if let Some(metrics) = &event.metrics {
            task.metrics = outcome::metrics(metrics);
        }
        if task.finished < task.launched {
            self.backward_tasks += 1;
            task.finished = task.work_ends();
        }
        for block in event.metrics.iter().flat_map(|metrics| &metrics.blocks) {
            self.block_update(task.finished, task.executor, &block.id, &block.status)?;
        }
        Ok(())
    }

    fn keep_task(&mut self, id: u64, task: Task) -> Taken {
        let tasks = &mut self.recording.tasks;
        match self.task_places.entry(id) {
            Entry::Occupied(place) => {
                let kept = &mut tasks[*place.get() as usize];
                *kept = merged(*kept, task);
            }
            Entry::Vacant(place) => {
                self.meter.spend(Limit::Tasks, 1)?;
                place.insert(tasks.len() as u32);
                // This is most of the memory used, and WebAssembly never gives any back.
                if tasks.len() == tasks.capacity() {
                    tasks.reserve_exact(tasks.len() / 4 + 64);
                }
                tasks.push(task);
            }
        }
        Ok(())
    }
}

/// The first end stands, and a later report only leaves a mark on it.
fn merged(kept: Task, new: Task) -> Task {
    let rank = |task: &Task| (task.end == TaskEnd::Unfinished, task.finished, task.output_lost);
    let new_is_first = rank(&new) < rank(&kept);
    let (first, later) = if new_is_first { (new, kept) } else { (kept, new) };
    let success = |task: &Task| task.end == TaskEnd::Success || task.succeeded_late;
    Task {
        output_lost: first.output_lost || later.output_lost,
        succeeded_late: first.end != TaskEnd::Success && (success(&first) || success(&later)),
        ..first
    }
}
