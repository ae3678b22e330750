//! Every attempt has a container of its own. Those that follow one another are taken as one, so
//! that the job has as many as it ever ran at once.

use std::collections::BTreeSet;

use crate::{
    logs::recording::{Executor, Loss, MAP, Millis, Removal, Task},
    scenario::FailureCause,
};

/// The application master asks YARN for containers this often.
const HEARTBEAT: Millis = 1000;
/// Each new application master numbers a task's attempts from the next multiple of this.
const ATTEMPTS_FOR_EACH_MASTER: u16 = 1000;

#[derive(Default)]
struct Containers {
    all: Vec<Executor>,
    /// With the ends of their attempts and their hosts.
    busy: BTreeSet<(Millis, u32, u32)>,
    /// With the times since which they are free: all of them, and by host.
    free: BTreeSet<(Millis, u32, u32)>,
    free_by_host: BTreeSet<(u32, Millis, u32)>,
    /// The first of those that this application master has had.
    first: usize,
}

/// `tasks` are in order of launch. Each one's `executor` changes from its host to its container.
pub(super) fn number(tasks: &mut [Task], submitted: Millis, restarts: &[Millis]) -> Vec<Executor> {
    let (mut containers, mut restarts) = (Containers::default(), restarts.iter().peekable());
    let mut first_launch = tasks.first().map_or(submitted, |task| task.launched);
    let mut there_from = submitted.min(first_launch);
    for task in tasks {
        let (now, host) = (task.launched, task.executor);
        while restarts.next_if(|&&at| at <= now).is_some() {
            if containers.lose_all() {
                (first_launch, there_from) = (now, now);
            }
        }
        // A map waits for its container from the start. Other attempts are not asked for so soon.
        let came_late = task.stage == MAP && task.attempt % ATTEMPTS_FOR_EACH_MASTER == 0;
        let added = if came_late && now > first_launch + HEARTBEAT { now } else { there_from };
        task.executor = containers.take(now, host).unwrap_or_else(|| containers.open(host, added));
        containers.busy.insert((task.finished, host, task.executor));
    }
    containers.all
}

impl Containers {
    /// The one that has been free for longest, on the same host if there is one.
    fn take(&mut self, now: Millis, host: u32) -> Option<u32> {
        while let Some(&(since, host, container)) = self.busy.first().filter(|it| it.0 <= now) {
            self.busy.pop_first();
            self.free.insert((since, host, container));
            self.free_by_host.insert((host, since, container));
        }
        let near = self.free_by_host.range((host, 0, 0)..).next().filter(|it| it.0 == host);
        let near = near.map(|&(host, since, container)| (since, host, container));
        let (since, host, container) = near.or(self.free.first().copied())?;
        self.free.remove(&(since, host, container));
        self.free_by_host.remove(&(host, since, container));
        Some(container)
    }

    fn open(&mut self, host: u32, added: Millis) -> u32 {
        self.all.push(Executor {
            id: self.all.len().to_string(),
            host,
            cores: Some(1),
            requested: (self.first > 0).then_some(added),
            added: Some(added),
            ..Executor::default()
        });
        self.all.len() as u32 - 1
    }

    /// A history keeps only what had ended when its application master died, so the last of those
    /// ends stands for that moment. Returns whether there was any.
    fn lose_all(&mut self) -> bool {
        let Some(&(time, ..)) = self.busy.last().max(self.free.last()) else { return false };
        let loss = Loss::Died(FailureCause::Unknown);
        for container in &mut self.all[self.first..] {
            container.removed = Some(Removal { time, reason: String::new(), loss });
        }
        *self =
            Self { first: self.all.len(), all: std::mem::take(&mut self.all), ..Self::default() };
        true
    }
}
