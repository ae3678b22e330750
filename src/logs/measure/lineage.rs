//! Follows each stage's RDDs back to the shuffles and cached RDDs that it really read. A stage
//! lists every ancestor, even those that a cached RDD saved it from computing.

use std::collections::{BTreeMap, BTreeSet};

use super::{names, stages::StageRun};
use crate::logs::{
    measurements::{self, Dataset},
    recording::{Millis, Recording, Stage},
};

/// Where a walk back from an RDD ended.
#[derive(Default)]
struct Sources {
    /// RDDs on the far side of a shuffle.
    shuffled: BTreeSet<u32>,
    /// Places in the list of cached RDDs.
    held: BTreeSet<usize>,
    /// RDDs marked for caching that it had to compute.
    computed: BTreeSet<u32>,
}

/// Fills in each stage's `reads`, and returns the cached datasets, without their sizes.
pub(super) fn trace(
    log: &Recording,
    runs: &[StageRun],
    stages: &mut [measurements::Stage],
) -> Vec<Dataset> {
    let mut all: Vec<Dataset> = Vec::new();
    // By RDD: its places in `all`, and the latest stage that computed it.
    let mut cachings = BTreeMap::<u32, Vec<usize>>::new();
    let mut computers = BTreeMap::<u32, usize>::new();
    let mut by_id = BTreeMap::<u32, usize>::new();
    let mut unpersists = BTreeMap::<u32, Vec<Millis>>::new();
    log.unpersists.iter().for_each(|it| unpersists.entry(it.rdd).or_default().push(it.time));

    for (index, run) in runs.iter().enumerate() {
        let is_whole = stages[index].is_whole;
        let current = |all: &[Dataset], cachings: &BTreeMap<u32, Vec<usize>>, rdd| {
            let place: usize = *cachings.get(&rdd)?.last()?;
            all[place].released.is_none_or(|at| at > run.submitted).then_some(place)
        };
        let is_made = |place: &usize| stages[all[*place].producer].finished <= run.started;
        let found =
            walk(log, run.stage, run.rdd(), |rdd| current(&all, &cachings, rdd).filter(is_made));
        for &place in &found.held {
            all[place].readers.push(index);
            all[place].whole_readers.extend(is_whole.then_some(index));
        }
        for &id in found.computed.iter().filter(|_| is_whole) {
            let (Some(rdd), None) = (log.rdd(id), current(&all, &cachings, id)) else { continue };
            let behind = match rdd.parents.is_empty() {
                true => Sources::default(),
                false => walk(log, run.stage, Some(id), |rdd| current(&all, &cachings, rdd)),
            };
            let earlier = cachings.entry(id).or_default();
            let released = unpersists
                .get(&id)
                .and_then(|times| times.get(times.partition_point(|&at| at <= run.started)));
            all.push(Dataset {
                name: names::of_dataset(rdd, earlier.len()),
                rdd: id,
                level: rdd.storage,
                partitions: rdd.partitions,
                producer: index,
                ends_its_producer: run.rdd() == Some(id),
                readers: Vec::new(),
                whole_readers: Vec::new(),
                reads: behind.shuffled.iter().filter_map(|it| computers.get(it).copied()).collect(),
                sources: behind.held.into_iter().collect(),
                released: released.copied(),
                sizes: Vec::new(),
                stays: Vec::new(),
                misses: Vec::new(),
            });
            earlier.push(all.len() - 1);
        }
        stages[index].reads = stages_read(log, run.stage, &found, &computers, &by_id);
        let writes = stages[index].total(|metrics| metrics.shuffle_write_bytes) > 0;
        computers.extend(run.rdd().filter(|_| writes).map(|rdd| (rdd, index)));
        by_id.insert(run.stage.id, index);
    }
    all
}

/// Parents that ran for this stage, and skipped ones whose output from an earlier job it fetched.
fn stages_read(
    log: &Recording,
    stage: &Stage,
    found: &Sources,
    computers: &BTreeMap<u32, usize>,
    by_id: &BTreeMap<u32, usize>,
) -> Vec<usize> {
    let place_of = |&parent: &u32| {
        let rdd = log.stage(parent).and_then(|stage| stage.rdds.last());
        let fetched = rdd.filter(|rdd| found.shuffled.contains(rdd));
        let is_hidden = !found.held.is_empty() && fetched.is_none();
        let ran = by_id.get(&parent).filter(|_| !is_hidden);
        ran.or(fetched.and_then(|rdd| computers.get(rdd))).copied()
    };
    let reads: BTreeSet<_> = stage.parents.iter().flatten().filter_map(place_of).collect();
    reads.into_iter().collect()
}

fn walk(
    log: &Recording,
    stage: &Stage,
    from: Option<u32>,
    held: impl Fn(u32) -> Option<usize>,
) -> Sources {
    let parents = |rdd: u32| log.rdd(rdd).map_or(&[][..], |rdd| &rdd.parents);
    // Spark 1.3 names no RDD's parents, so all that the stage lists must count.
    let mut wanted: Vec<u32> = match from {
        Some(rdd) if !parents(rdd).is_empty() => vec![rdd],
        _ => stage.rdds.clone(),
    };
    let (mut found, mut seen) = (Sources::default(), BTreeSet::new());
    while let Some(rdd) = wanted.pop() {
        let is_cached = stage.cached_rdds.binary_search(&rdd).is_ok();
        if !seen.insert(rdd) {
            continue;
        } else if stage.rdds.binary_search(&rdd).is_err() {
            found.shuffled.insert(rdd);
        } else if let Some(place) = held(rdd).filter(|_| is_cached) {
            found.held.insert(place);
        } else {
            found.computed.extend(is_cached.then_some(rdd));
            wanted.extend(parents(rdd));
        }
    }
    found
}
