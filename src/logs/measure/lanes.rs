//! Which thread of its executor each task had, and for how long. The log names no threads, and
//! dates a task's finish a little after its thread has gone to the next.

use std::collections::BTreeSet;

use super::slots::Slots;
use crate::logs::recording::{Millis, Recording, Task, TaskEnd};

/// Where an executor's slots are unknown, run times that overlap by less than this are put down to
/// rounding and to two machines' clocks.
const CLOCK_ERROR: Millis = 20;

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
    /// By executor: its slots, or where the log does not give them, the most seen at work.
    pub threads: Vec<u32>,
}

#[derive(Default)]
struct Threads {
    opened: u32,
    /// The tasks that last had them, the most recently ended on top.
    free: Vec<usize>,
    /// The tasks that have them, by their logged ends and by the ends of their work.
    by_end: BTreeSet<(Millis, usize)>,
    by_work: BTreeSet<(Millis, usize)>,
}

impl Lanes {
    pub fn of(log: &Recording, slots: &Slots) -> Self {
        let mut executors: Vec<_> = slots.most.iter().map(|_| Threads::default()).collect();
        let mut seats: Vec<Seat> = Vec::with_capacity(log.tasks.len());
        for (number, task) in log.tasks.iter().enumerate() {
            let (executor, now) = (task.executor as usize, task.launched);
            let (threads, most) = (&mut executors[executor], slots.most[executor]);
            while let Some(earlier) = threads.next_freed(now, most) {
                let (seat, ended) = (&mut seats[earlier], &log.tasks[earlier]);
                threads.by_end.remove(&(seat.end, earlier));
                threads.by_work.remove(&(work_ends(ended, seat.end), earlier));
                threads.free.push(earlier);
                // A task that plainly ran on keeps its time, so that the self-check shows it.
                if work_ends(ended, seat.end) <= now + CLOCK_ERROR.max(ended.duration() / 10) {
                    seat.end = seat.end.min(now);
                }
            }
            let (thread, free_since) = match threads.free.pop() {
                Some(earlier) => (seats[earlier].thread, seats[earlier].end),
                None => {
                    threads.opened += 1;
                    (threads.opened - 1, log.executors[executor].added.unwrap_or(now).min(now))
                }
            };
            let end = latest_end(log, task);
            threads.by_end.insert((end, number));
            threads.by_work.insert((work_ends(task, end), number));
            seats.push(Seat { thread, free_since, end });
        }
        let threads =
            slots.most.iter().zip(executors).map(|(most, seen)| most.unwrap_or(seen.opened));
        Self { seats, threads: threads.map(|threads| threads.max(1)).collect() }
    }
}

impl Threads {
    /// A task that has ended by now, or must have, for another to start.
    fn next_freed(&self, now: Millis, slots: Option<u32>) -> Option<usize> {
        let &(end, first) = self.by_end.first()?;
        let &(work_end, likeliest) = self.by_work.first()?;
        let has_no_room = match slots {
            Some(slots) => self.opened >= slots,
            None => work_end <= now + CLOCK_ERROR,
        };
        (end <= now).then_some(first).or((has_no_room && self.free.is_empty()).then_some(likeliest))
    }
}

/// A task with no metrics, such as one whose end was dropped, is over once its thread is needed.
fn work_ends(task: &Task, end: Millis) -> Millis {
    task.work_ends().min(end)
}

/// A task whose end is not in the log is taken to have stopped with its stage or its executor.
fn latest_end(log: &Recording, task: &Task) -> Millis {
    if task.end != TaskEnd::Unfinished {
        return task.finished;
    }
    let stage_end = log.stage(task.stage).and_then(|stage| stage.attempts.last()?.completed);
    let removal = log.executors[task.executor as usize].removed.as_ref().map(|it| it.time);
    stage_end.into_iter().chain(removal).fold(task.finished, Millis::min).max(task.launched)
}
