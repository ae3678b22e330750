//! How large each cached block was, where it stayed, and which tasks found it missing: from block
//! updates where the log has them, and else from what the readers' tasks read.

use std::collections::BTreeMap;

use super::Cached;
use crate::{
    error::Error,
    run::Ending,
    scenario::limits,
    spark::{
        import::{mean, steps::Extract},
        recording::{BlockUpdate, Millis},
    },
};

/// One block on one executor.
#[derive(Clone, Copy)]
pub(in crate::spark::import) struct Stay {
    pub partition: u32,
    pub executor: u32,
    pub bytes: u64,
    pub on_disk: bool,
    pub from: Millis,
    pub until: Millis,
    pub ending: Ending,
}

pub(super) fn measure(extract: &Extract, all: &mut [Cached]) {
    let mut updates = BTreeMap::<u32, Vec<&BlockUpdate>>::new();
    extract.log.block_updates.iter().for_each(|it| updates.entry(it.rdd).or_default().push(it));
    if updates.is_empty() {
        return measure_from_readers(extract, all);
    }
    let mut releases = BTreeMap::new();
    for cached in all {
        let updates = updates.get(&cached.rdd.id).map_or(&[][..], Vec::as_slice);
        // Blocks of an earlier caching went with its release.
        let released = releases.insert(cached.rdd.id, cached.released).flatten();
        let earlier = updates.partition_point(|update| Some(update.time) < released);
        follow_updates(extract, cached, &updates[earlier..]);
        let mut sizes = vec![None; parts(extract, cached)];
        for stay in &cached.stays {
            if let Some(size) = sizes.get_mut(stay.partition as usize) {
                *size = Some(stay.bytes).max(*size);
            }
        }
        cached.sizes = filled_in(&sizes);
        cached.misses = pieces_reading(extract, cached)
            .filter(|&read| !was_held(extract, cached, read))
            .collect();
    }
}

/// Sizes and misses are kept part by part, so the simulator's limits on those apply beforehand.
pub(super) fn check_limits(extract: &Extract, all: &[Cached]) -> Result<(), Error> {
    let parts = |cached: &Cached| parts(extract, cached) as u64;
    limits::PARTS.check(all.iter().map(parts).sum(), "job.pins")?;
    let reads = all.iter().flat_map(|cached| pieces_reading(extract, cached));
    let reads = reads.take(limits::PART_READS.most as usize + 1).count();
    limits::PART_READS.check(reads as u64, "job.pins")
}

/// No more than its producer's tasks, so that a damaged count cannot allocate without bound.
fn parts(extract: &Extract, cached: &Cached) -> usize {
    (cached.rdd.partitions as usize).clamp(1, extract.steps[cached.producer].pieces.len())
}

/// Steps and places of the successful pieces whose partition is that of the block they read.
fn pieces_reading<'a>(
    extract: &'a Extract,
    cached: &'a Cached,
) -> impl Iterator<Item = (usize, usize)> {
    let aligned = cached
        .whole_readers
        .iter()
        .filter(|&&step| extract.steps[step].pieces.len() == parts(extract, cached));
    aligned.flat_map(|&step| {
        let pieces = extract.steps[step].pieces.iter().enumerate();
        pieces.filter(|(_, piece)| extract.succeeded(piece)).map(move |(place, _)| (step, place))
    })
}

/// A block of unknown size is taken to be like the others.
fn filled_in(sizes: &[Option<u64>]) -> Vec<u64> {
    let usual = mean(sizes.iter().flatten().map(|&size| size as f64));
    usual
        .map_or(Vec::new(), |usual| sizes.iter().map(|size| size.unwrap_or(usual as u64)).collect())
}

/// A stay that lasts until the RDD's release, its executor's loss or the end.
fn stay(extract: &Extract, cached: &Cached, block: BlockUpdate) -> Stay {
    let removal = extract.log.executors[block.executor as usize].removed.as_ref();
    let endings = [
        cached.released.map(|at| (at, Ending::Released)),
        removal.map(|removal| (removal.time, Ending::Lost)),
    ];
    let early = endings.into_iter().flatten().filter(|&(at, _)| at < extract.end);
    let (until, ending) =
        early.min_by_key(|&(at, _)| at).unwrap_or((extract.end, Ending::JobEnded));
    let BlockUpdate { partition, executor, time: from, memory_bytes, disk_bytes, .. } = block;
    let on_disk = memory_bytes == 0;
    let bytes = if on_disk { disk_bytes } else { memory_bytes };
    Stay { partition, executor, bytes, on_disk, from, until: until.max(from), ending }
}

/// Leaves `stays` in order of partition.
fn follow_updates(extract: &Extract, cached: &mut Cached, updates: &[&BlockUpdate]) {
    let since = cached
        .readers
        .iter()
        .chain([&cached.producer])
        .map(|&step| extract.steps[step].submitted)
        .min();
    let until = cached.released.unwrap_or(extract.end);
    let mut open = BTreeMap::new();
    for update in updates.iter().take_while(|update| update.time <= until) {
        if let Some(place) = open.remove(&(update.partition, update.executor)) {
            let earlier: &mut Stay = &mut cached.stays[place];
            if update.time < earlier.until {
                (earlier.until, earlier.ending) = (update.time, Ending::Evicted);
            }
        }
        if update.memory_bytes + update.disk_bytes > 0 {
            open.insert((update.partition, update.executor), cached.stays.len());
            let new = stay(extract, cached, **update);
            cached.stays.push(new);
        }
    }
    cached.stays.retain(|stay| Some(stay.until) >= since);
    cached.stays.sort_by_key(|stay| stay.partition);
}

fn was_held(extract: &Extract, cached: &Cached, (step, place): (usize, usize)) -> bool {
    let launched = extract.task(&extract.steps[step].pieces[place]).launched;
    let from = cached.stays.partition_point(|stay| (stay.partition as usize) < place);
    let mut stays = cached.stays[from..].iter().take_while(|stay| stay.partition as usize == place);
    stays.any(|stay| stay.from < launched && launched <= stay.until)
}

/// A hit counts the block's size as input. A miss reads what the producer read instead.
fn measure_from_readers(extract: &Extract, all: &mut [Cached]) {
    let mut used_by = BTreeMap::<usize, Vec<usize>>::new();
    for (place, cached) in all.iter().enumerate() {
        cached.readers.iter().for_each(|&step| used_by.entry(step).or_default().push(place));
    }
    let metrics =
        |step: usize, place: usize| extract.task(&extract.steps[step].pieces[place]).metrics;
    let mut hits = BTreeMap::<(usize, usize, usize), Vec<usize>>::new();
    for (index, cached) in all.iter_mut().enumerate() {
        let reads_a_source = !used_by.contains_key(&cached.producer);
        let missed = |&(step, place): &(usize, usize)| {
            let (read, first) = (metrics(step, place), metrics(cached.producer, place));
            let fetched_unasked =
                read.shuffle_read_bytes > 0 && extract.steps[step].reads.is_empty();
            read.input_bytes == 0
                || (reads_a_source
                    && read.input_bytes.abs_diff(first.input_bytes) * 100 <= first.input_bytes)
                || (fetched_unasked && !cached.reads.is_empty())
        };
        let (misses, found): (Vec<_>, Vec<_>) = pieces_reading(extract, cached).partition(missed);
        for (step, place) in found {
            hits.entry((used_by[&step].len(), step, place)).or_default().push(index);
        }
        cached.misses = misses;
    }

    // Steps that read one RDD come first, and what they show is taken off those that read more.
    let mut sizes: Vec<_> = all.iter().map(|cached| vec![None; parts(extract, cached)]).collect();
    for ((used, step, place), found) in hits {
        if found.len() < used {
            continue;
        }
        let known: u64 = found.iter().filter_map(|&index| sizes[index][place]).sum();
        let unknown: Vec<_> =
            found.into_iter().filter(|&index| sizes[index][place].is_none()).collect();
        let task = extract.task(&extract.steps[step].pieces[place]);
        for &index in &unknown {
            let bytes = task.metrics.input_bytes.saturating_sub(known) / unknown.len() as u64;
            sizes[index][place] = Some(bytes);
            let made = extract.task(&extract.steps[all[index].producer].pieces[place]);
            let block = BlockUpdate {
                time: made.finished,
                rdd: all[index].rdd.id,
                partition: place as u32,
                executor: made.executor,
                memory_bytes: bytes.max(1),
                disk_bytes: 0,
            };
            let new = stay(extract, &all[index], block);
            all[index].stays.push(new);
        }
    }
    all.iter_mut().zip(sizes).for_each(|(cached, sizes)| cached.sizes = filled_in(&sizes));
}
