//! Executors, their block managers and their cached blocks.

use std::collections::{BTreeMap, HashMap};

use super::super::events::{BlockEvent, BlockStatus, ExecutorEvent, Kind, ProfileEvent};
use super::super::lenient::Text;
use super::super::{Limit, outcome};
use super::{Builder, Rejection, Taken, counted, keep_earliest, required};
use crate::spark::recording::{BlockUpdate, Executor, Millis, Removal, Unpersist};

/// Longer than any executor id or host name.
const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub(in crate::spark::read) struct Cluster {
    /// In order of first mention, which is what tasks and blocks refer to until the end.
    pub executors: Vec<Mentioned>,
    pub task_cpus_by_profile: BTreeMap<u32, u32>,
    places: HashMap<Vec<u8>, u32>,
}

#[derive(Default)]
pub(in crate::spark::read) struct Mentioned {
    pub executor: Executor,
    pub host: Vec<u8>,
    pub profile: Option<u32>,
}

impl Builder<'_> {
    pub(super) fn executor_place(&mut self, id: &Text, host: &Text) -> Taken<u32> {
        let id: &[u8] = match id.bytes() {
            b"<driver>" | b"localhost" => b"driver",
            id if id.is_empty() || id.len() > LONGEST_NAME => return Err(Rejection::Unreadable),
            id => id,
        };
        let cluster = &mut self.cluster;
        let next = cluster.executors.len() as u32;
        let place = cluster.places.get(id).copied().unwrap_or(next);
        if place == next {
            self.meter.spend(Limit::Executors, 1)?;
            let executor =
                Executor { id: String::from_utf8_lossy(id).into(), ..Executor::default() };
            cluster.executors.push(Mentioned { executor, ..Mentioned::default() });
            cluster.places.insert(id.to_vec(), place);
        }
        let known_host = &mut cluster.executors[place as usize].host;
        if known_host.is_empty() {
            known_host.extend(host.bytes().iter().take(LONGEST_NAME));
        }
        Ok(place)
    }

    pub(super) fn profile(&mut self, event: &ProfileEvent) -> Taken {
        let id = required(event.id.id())?;
        let profiles = &mut self.cluster.task_cpus_by_profile;
        *counted(profiles, id, self.meter, Limit::Executors)? = event.task.cpus.amount.count();
        Ok(())
    }

    pub(super) fn executor(&mut self, kind: Kind, event: &ExecutorEvent) -> Taken {
        let time = required(self.tick(event.time))?;
        let place = self.executor_place(&event.id, &event.info.host)?;
        let Mentioned { executor, profile, host } = &mut self.cluster.executors[place as usize];
        if kind == Kind::ExecutorAdded {
            keep_earliest(&mut executor.added, Some(time));
            executor.cores = event.info.cores.id();
            executor.requested = event.info.requested.time();
            *profile = event.info.profile.id();
            // A block manager may give the same host as an address.
            *host = event.info.host.bytes().iter().take(LONGEST_NAME).copied().collect();
        } else if executor.removed.as_ref().is_none_or(|earlier| time < earlier.time) {
            let reason = event.reason.short().unwrap_or_default();
            let out_of_memory = outcome::died_for_memory(&event.reason);
            executor.removed = Some(Removal { time, reason, out_of_memory });
        }
        Ok(())
    }

    pub(super) fn block_manager(&mut self, kind: Kind, event: &ExecutorEvent) -> Taken {
        let time = self.tick(event.time);
        let place =
            self.executor_place(&event.block_manager.executor, &event.block_manager.host)?;
        let executor = &mut self.cluster.executors[place as usize].executor;
        if kind == Kind::BlockManagerAdded {
            keep_earliest(&mut executor.block_manager_added, time);
            executor.maximum_memory = Some(event.maximum_memory.bytes()).filter(|bytes| *bytes > 0);
        } else {
            keep_earliest(&mut executor.block_manager_removed, time);
        }
        Ok(())
    }

    pub(super) fn block(&mut self, kind: Kind, event: &BlockEvent) -> Taken {
        if kind == Kind::Unpersist {
            let rdd = required(event.unpersisted.id())?;
            self.meter.spend(Limit::BlockUpdates, 1)?;
            self.recording.unpersists.push(Unpersist { time: self.clock, rdd });
            return Ok(());
        }
        let BlockStatus { block_manager, id, .. } = &event.status;
        let executor = self.executor_place(&block_manager.executor, &block_manager.host)?;
        self.block_update(self.clock, executor, id, &event.status)
    }

    pub(super) fn block_update(
        &mut self,
        time: Millis,
        executor: u32,
        id: &Text,
        status: &BlockStatus,
    ) -> Taken {
        let Some((rdd, partition)) = rdd_block(&id.whole()) else { return Ok(()) };
        self.meter.spend(Limit::BlockUpdates, 1)?;
        // An eviction reports the size that was dropped, at a level that no longer has it.
        let memory_bytes = if status.level.memory { status.memory.bytes() } else { 0 };
        let disk_bytes = if status.level.disk { status.disk.bytes() } else { 0 };
        let update = BlockUpdate { time, rdd, partition, executor, memory_bytes, disk_bytes };
        self.recording.block_updates.push(update);
        Ok(())
    }
}

fn rdd_block(id: &str) -> Option<(u32, u32)> {
    let (rdd, partition) = id.strip_prefix("rdd_")?.split_once('_')?;
    Some((rdd.parse().ok()?, partition.parse().ok()?))
}
