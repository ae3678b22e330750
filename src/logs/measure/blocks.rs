//! How large each cached block was, where it stayed, and which tasks found it missing: from block
//! updates where the log has them, and else from what the readers' tasks read.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    error::Error,
    logs::{
        measurements::{CacheRead, Dataset, Input, Stage, Stay},
        recording::{BlockUpdate, Locality, Millis, ReadMethod, Recording},
        statistics::mean,
    },
    run::Ending,
    scenario::limits,
};

struct Blocks<'a> {
    log: &'a Recording,
    /// Each logged executor's place in the table.
    places: &'a [Option<u32>],
    end: Millis,
    stages: &'a [Stage<'a>],
}

/// Fills in each dataset's sizes, stays and misses, and how each piece found the cache.
pub(super) fn measure(
    log: &Recording,
    places: &[Option<u32>],
    end: Millis,
    stages: &mut [Stage],
    datasets: &mut [Dataset],
) -> Result<(), Error> {
    for dataset in datasets.iter() {
        for &stage in dataset.whole_readers.iter().chain([&dataset.producer]) {
            stages[stage].pieces.sort_by_key(|piece| piece.partition);
        }
    }
    let blocks = Blocks { log, places, end, stages };
    blocks.check_limits(datasets)?;
    match log.block_updates.is_empty() {
        true => blocks.measure_from_readers(datasets),
        false => blocks.measure_from_updates(datasets),
    }
    for ((stage, place), read) in blocks.reads(datasets) {
        stages[stage].pieces[place].cache = Some(read);
    }
    for dataset in datasets.iter().filter(|dataset| dataset.has_size()) {
        dataset.whole_readers.iter().for_each(|&stage| stages[stage].input = Input::Cache);
    }
    Ok(())
}

impl Blocks<'_> {
    /// Sizes and misses are kept part by part, so the simulator's limits on those apply beforehand.
    fn check_limits(&self, datasets: &[Dataset]) -> Result<(), Error> {
        limits::PARTS.check(datasets.iter().map(|it| self.parts(it) as u64).sum(), "job.pins")?;
        let reads = datasets.iter().flat_map(|dataset| self.pieces_reading(dataset));
        let reads = reads.take(limits::PART_READS.most as usize + 1).count();
        limits::PART_READS.check(reads as u64, "job.pins")
    }

    /// No more than its producer's tasks, so that a damaged count cannot allocate without bound.
    fn parts(&self, dataset: &Dataset) -> usize {
        (dataset.partitions as usize).clamp(1, self.stages[dataset.producer].pieces.len())
    }

    /// Stages and places of the successful pieces whose partition is that of the block they read.
    fn pieces_reading(&self, dataset: &Dataset) -> impl Iterator<Item = (usize, usize)> {
        let readers = dataset.whole_readers.iter().map(|&index| (index, &self.stages[index]));
        readers.filter(|(_, stage)| stage.pieces.len() == self.parts(dataset)).flat_map(
            |(index, stage)| {
                let pieces = stage.pieces.iter().enumerate();
                pieces.filter(|(_, it)| stage.succeeded(it)).map(move |(place, _)| (index, place))
            },
        )
    }

    fn reads(&self, datasets: &[Dataset]) -> BTreeMap<(usize, usize), CacheRead> {
        let mut reads = BTreeMap::new();
        let known = || datasets.iter().filter(|dataset| dataset.has_size());
        for (stage, place) in known().flat_map(|dataset| self.pieces_reading(dataset)) {
            let task = self.stages[stage].attempt(&self.stages[stage].pieces[place]).task;
            let is_remote = match task.metrics.read_method {
                Some(method) => method == ReadMethod::Network,
                None => task.locality != Locality::Process && self.places.len() > 1,
            };
            reads
                .insert((stage, place), if is_remote { CacheRead::Remote } else { CacheRead::Hit });
        }
        reads.extend(known().flat_map(|it| &it.misses).map(|&miss| (miss, CacheRead::Miss)));
        reads
    }

    /// A stay that lasts until the dataset's release, its executor's loss or the end.
    fn stay(&self, dataset: &Dataset, block: BlockUpdate) -> Option<Stay> {
        let removal = self.log.executors[block.executor as usize].removed.as_ref();
        let endings = [
            dataset.released.map(|at| (at, Ending::Released)),
            removal.map(|removal| (removal.time, Ending::Lost)),
        ];
        let early = endings.into_iter().flatten().filter(|&(at, _)| at < self.end);
        let (until, ending) =
            early.min_by_key(|&(at, _)| at).unwrap_or((self.end, Ending::JobEnded));
        let BlockUpdate { partition, time: from, memory_bytes, disk_bytes, .. } = block;
        let (executor, on_disk) = (self.places[block.executor as usize]?, memory_bytes == 0);
        let bytes = if on_disk { disk_bytes } else { memory_bytes };
        Some(Stay { partition, executor, bytes, on_disk, from, until: until.max(from), ending })
    }

    fn measure_from_updates(&self, datasets: &mut [Dataset]) {
        let mut updates = BTreeMap::<u32, Vec<&BlockUpdate>>::new();
        self.log.block_updates.iter().for_each(|it| updates.entry(it.rdd).or_default().push(it));
        let mut releases = BTreeMap::new();
        for dataset in datasets.iter_mut() {
            let updates = updates.get(&dataset.rdd).map_or(&[][..], Vec::as_slice);
            // Blocks of an earlier caching went with its release.
            let released = releases.insert(dataset.rdd, dataset.released).flatten();
            let earlier = updates.partition_point(|update| Some(update.time) < released);
            dataset.stays = self.stays(dataset, &updates[earlier..]);
            let mut sizes = vec![None; self.parts(dataset)];
            for stay in &dataset.stays {
                if let Some(size) = sizes.get_mut(stay.partition as usize) {
                    *size = Some(stay.bytes).max(*size);
                }
            }
            dataset.sizes = filled_in(&sizes);
        }
        // A miss reads the dataset's sources in turn, and those come earlier in the list.
        let mut wanted = vec![BTreeSet::new(); datasets.len()];
        for index in (0..datasets.len()).rev() {
            let mut reads = std::mem::take(&mut wanted[index]);
            let dataset = &datasets[index];
            reads.extend(self.pieces_reading(dataset));
            reads.retain(|&read| !self.was_held(dataset, read));
            let aligned = |it: &&usize| datasets[**it].sizes.len() == dataset.sizes.len();
            dataset.sources.iter().filter(aligned).for_each(|&it| wanted[it].extend(&reads));
            datasets[index].misses = reads.into_iter().collect();
        }
    }

    fn stays(&self, dataset: &Dataset, updates: &[&BlockUpdate]) -> Vec<Stay> {
        let users = dataset.readers.iter().chain([&dataset.producer]);
        let since = users.map(|&stage| self.stages[stage].submitted).min();
        let until = dataset.released.unwrap_or(self.end);
        let (mut stays, mut open) = (Vec::<Stay>::new(), BTreeMap::<_, usize>::new());
        for update in updates.iter().take_while(|update| update.time <= until) {
            let key = (update.partition, update.executor);
            if let Some(earlier) = open.remove(&key).map(|place| &mut stays[place])
                && update.time < earlier.until
            {
                (earlier.until, earlier.ending) = (update.time, Ending::Evicted);
            }
            if update.memory_bytes + update.disk_bytes > 0
                && let Some(stay) = self.stay(dataset, **update)
            {
                open.insert(key, stays.len());
                stays.push(stay);
            }
        }
        stays.retain(|stay| Some(stay.until) >= since);
        stays.sort_by_key(|stay| stay.partition);
        stays
    }

    /// Old logs date an update by its task's end, so a block that this very task stored was
    /// missing, though its eviction may be dated later than the task's launch.
    fn was_held(&self, dataset: &Dataset, (stage, place): (usize, usize)) -> bool {
        let attempt = self.stages[stage].attempt(&self.stages[stage].pieces[place]);
        let (launched, finished) = (attempt.task.launched, attempt.task.finished);
        let from = dataset.stays.partition_point(|stay| (stay.partition as usize) < place);
        let stays = dataset.stays[from..].iter().take_while(|it| it.partition as usize == place);
        let stored =
            |it: &Stay| it.executor == attempt.executor && it.from == finished && !it.on_disk;
        !stays.clone().any(stored)
            && stays.clone().any(|it| it.from < launched && launched <= it.until)
    }

    /// A hit counts the block's size as input. A miss reads what the producer read instead.
    fn measure_from_readers(&self, datasets: &mut [Dataset]) {
        let mut used_by = BTreeMap::<usize, usize>::new();
        let readers = datasets.iter().flat_map(|dataset| &dataset.readers);
        readers.for_each(|&stage| *used_by.entry(stage).or_default() += 1);
        let task = |stage: usize, place: usize| {
            self.stages[stage].attempt(&self.stages[stage].pieces[place]).task
        };
        let mut hits = BTreeMap::<(usize, usize, usize), Vec<usize>>::new();
        for (index, dataset) in datasets.iter_mut().enumerate() {
            let reads_a_source = !used_by.contains_key(&dataset.producer);
            let missed = |&(stage, place): &(usize, usize)| {
                let (read, first) =
                    (task(stage, place).metrics, task(dataset.producer, place).metrics);
                let as_at_first =
                    read.input_bytes.abs_diff(first.input_bytes) * 100 <= first.input_bytes;
                let fetched_unasked =
                    read.shuffle_read_bytes > 0 && self.stages[stage].reads.is_empty();
                read.input_bytes == 0
                    || (reads_a_source && as_at_first)
                    || (fetched_unasked && !dataset.reads.is_empty())
            };
            let (misses, found): (Vec<_>, Vec<_>) = self.pieces_reading(dataset).partition(missed);
            for (stage, place) in found {
                hits.entry((used_by[&stage], stage, place)).or_default().push(index);
            }
            dataset.misses = misses;
        }

        // Stages that read one dataset come first, and what they show is taken off the others.
        let mut sizes: Vec<_> = datasets.iter().map(|it| vec![None; self.parts(it)]).collect();
        for ((_, stage, place), found) in hits.into_iter().filter(|it| it.1.len() >= it.0.0) {
            let known: u64 = found.iter().filter_map(|&index| sizes[index][place]).sum();
            let unknown: Vec<_> =
                found.into_iter().filter(|&it| sizes[it][place].is_none()).collect();
            for &index in &unknown {
                let read = task(stage, place).metrics.input_bytes;
                let bytes = read.saturating_sub(known) / unknown.len() as u64;
                sizes[index][place] = Some(bytes);
                let made = task(datasets[index].producer, place);
                let block = BlockUpdate {
                    time: made.finished,
                    rdd: datasets[index].rdd,
                    partition: place as u32,
                    executor: made.executor,
                    memory_bytes: bytes.max(1),
                    disk_bytes: 0,
                };
                let stay = self.stay(&datasets[index], block);
                datasets[index].stays.extend(stay);
            }
        }
        for (dataset, sizes) in datasets.iter_mut().zip(sizes) {
            dataset.sizes = filled_in(&sizes);
            dataset.stays.sort_by_key(|stay| stay.partition);
        }
    }
}

/// A block of unknown size is taken to be like the others.
fn filled_in(sizes: &[Option<u64>]) -> Vec<u64> {
    let usual = mean(sizes.iter().flatten().map(|&size| size as f64));
    usual
        .map_or(Vec::new(), |usual| sizes.iter().map(|size| size.unwrap_or(usual as u64)).collect())
}
