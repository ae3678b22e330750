//! Which thread of its executor each task had, and for how long. The log names no threads, and
//! dates a task's finish a little after its thread has gone to the next.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::setting;
use crate::spark::recording::{Executor, Master, Millis, Recording, Task, TaskEnd};

/// Times are rounded to the millisecond in several places.
const ROUNDING: Millis = 2;

#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub thread: u32,
    /// Since when the thread had been free.
    pub free_since: Millis,
    pub end: Millis,
}

pub(super) struct Lanes {
    /// By task.
    pub seats: Vec<Seat>,
    /// By executor: as announced, or else the most that were seen at work.
    pub threads: Vec<u32>,
}

#[derive(Default)]
struct Threads {
    opened: u32,
    /// The tasks that last had them, the most recently ended on top.
    free: Vec<usize>,
    busy: BinaryHeap<Reverse<(Millis, usize)>>,
}

impl Lanes {
    pub fn of(log: &Recording) -> Self {
        let announced: Vec<_> = log.executors.iter().map(|it| announced_threads(log, it)).collect();
        let mut executors: Vec<_> = announced.iter().map(|_| Threads::default()).collect();
        let mut seats: Vec<Seat> = Vec::with_capacity(log.tasks.len());
        for (number, task) in log.tasks.iter().enumerate() {
            let (executor, now) = (task.executor as usize, task.launched);
            let threads = &mut executors[executor];
            let has_unopened = threads.opened < announced[executor].unwrap_or(1);
            while let Some(&Reverse((end, earlier))) = threads.busy.peek() {
                let must_have_ended = !has_unopened
                    && threads.free.is_empty()
                    && work_ends(&log.tasks[earlier]) <= now + ROUNDING;
                if end > now && !must_have_ended {
                    break;
                }
                threads.busy.pop();
                threads.free.push(earlier);
                seats[earlier].end = end.min(now);
            }
            let (thread, free_since) = match threads.free.pop() {
                Some(earlier) => (seats[earlier].thread, seats[earlier].end),
                None => {
                    threads.opened += 1;
                    (threads.opened - 1, log.executors[executor].added.unwrap_or(now).min(now))
                }
            };
            let end = latest_end(log, task);
            threads.busy.push(Reverse((end, number)));
            seats.push(Seat { thread, free_since, end });
        }
        let threads =
            announced.iter().zip(executors).map(|(stated, seen)| stated.unwrap_or(seen.opened));
        Self { seats, threads: threads.map(|threads| threads.max(1)).collect() }
    }
}

fn announced_threads(log: &Recording, executor: &Executor) -> Option<u32> {
    let local = match log.settings.master {
        Master::Local { threads } => threads,
        _ => None,
    };
    let task_cpus = executor.task_cpus.or(setting(log, "spark.task.cpus")).unwrap_or(1);
    Some(executor.cores.or(local)? / task_cpus.max(1)).filter(|&threads| threads > 0)
}

/// The earliest that the executor can have been done with it.
fn work_ends(task: &Task) -> Millis {
    task.launched + u64::from(task.metrics.deserialize_millis) + u64::from(task.metrics.run_millis)
}

/// A task whose end is not in the log is taken to have stopped with its stage.
fn latest_end(log: &Recording, task: &Task) -> Millis {
    let stage_end = || log.stage(task.stage)?.attempts.last()?.completed;
    match task.end {
        TaskEnd::Unfinished => stage_end().unwrap_or(task.finished).max(task.launched),
        _ => task.finished,
    }
}
