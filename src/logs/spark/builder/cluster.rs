//! Executors, their block managers and their cached blocks.

use std::collections::HashMap;

use super::{Builder, Rejection, Taken, counted, keep_earliest, required};
use crate::logs::{
    read::{Limit, lenient::Text, trouble},
    recording::{BlockUpdate, Executor, Millis, Profile, Removal, Unpersist},
    spark::events::{BlockEvent, BlockStatus, ExecutorEvent, Kind, ProfileEvent},
};

/// Longer than any executor id or host name.
const LONGEST_NAME: usize = 255;
/// More kinds of resource than any executor has.
const MOST_RESOURCES: usize = 8;

#[derive(Default)]
pub(in crate::logs::spark) struct Cluster {
    /// In order of first mention, which is what tasks and blocks refer to until the end.
    pub executors: Vec<Mentioned>,
    places: HashMap<Vec<u8>, u32>,
}

#[derive(Default)]
pub(in crate::logs::spark) struct Mentioned {
    pub executor: Executor,
    pub host: Vec<u8>,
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
        let amounts = event.task.iter().take(MOST_RESOURCES);
        let cores = event.executor.iter().find(|(name, _)| name.bytes() == b"cores");
        *counted(&mut self.recording.profiles, id, self.meter, Limit::Executors)? = Profile {
            task_amounts: amounts
                .filter_map(|(name, it)| Some((name.short()?, it.amount)))
                .collect(),
            executor_cores: cores.map(|(_, request)| request.amount as u32),
        };
        Ok(())
    }

    pub(super) fn executor(&mut self, kind: Kind, event: &ExecutorEvent) -> Taken {
        let time = required(self.tick(event.time))?;
        let place = self.executor_place(&event.id, &event.info.host)?;
        let Mentioned { executor, host } = &mut self.cluster.executors[place as usize];
        if kind == Kind::ExecutorAdded {
            keep_earliest(&mut executor.added, Some(time));
            executor.cores = event.info.cores.id();
            executor.requested = event.info.requested.time();
            executor.profile = event.info.profile.id();
            let resources = event.info.resources.iter().take(MOST_RESOURCES);
            executor.resources = resources
                .filter_map(|(name, it)| Some((name.short()?, it.addresses.len() as u32)))
                .collect();
            // A block manager may give the same host as an address.
            *host = event.info.host.bytes().iter().take(LONGEST_NAME).copied().collect();
        } else if executor.removed.as_ref().is_none_or(|earlier| time < earlier.time) {
            let reason = event.reason.short().unwrap_or_default();
            let loss = trouble::loss(&event.reason.whole());
            executor.removed = Some(Removal { time, reason, loss });
        }
        Ok(())
    }

    pub(super) fn block_manager(&mut self, event: &ExecutorEvent) -> Taken {
        let time = self.tick(event.time);
        let place =
            self.executor_place(&event.block_manager.executor, &event.block_manager.host)?;
        let executor = &mut self.cluster.executors[place as usize].executor;
        keep_earliest(&mut executor.block_manager_added, time);
        executor.off_heap_memory = event.off_heap_memory.bytes();
        let in_heap = event.maximum_memory.bytes().saturating_sub(executor.off_heap_memory);
        executor.maximum_memory = Some(in_heap).filter(|bytes| *bytes > 0);
        Ok(())
    }

    /// The driver reports its own heap too, which is no executor's.
    pub(super) fn stage_memory(&mut self, event: &ExecutorEvent) -> Taken {
        if event.id.bytes() != b"driver" {
            self.recording.peak_heap = self.recording.peak_heap.max(event.memory.heap.bytes());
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
