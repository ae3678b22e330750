//! Cached datasets as pins, and what a miss of each costs over a hit.

use std::collections::BTreeMap;

use super::Times;
use crate::{
    logs::{
        measurements::{CacheRead, Dataset, Measurements, Piece, Stage, time},
        notes::{Assumed, those},
        recording::{Gap, Millis},
        statistics::{mean, median, quantile},
    },
    run::Ending,
    scenario::{Name, Pin, WhenFull},
    trial::tuned::{cache_edge, pauses},
    units::Bytes,
};

pub(super) struct Cache {
    pub pins: Vec<Pin>,
    /// By stage: the pins that it reads.
    pub uses: BTreeMap<usize, Vec<Name>>,
    /// What pieces spent on blocks that were missing.
    pub rebuilding: Times,
    /// What pieces that hit lost to the collection that evictions brought about.
    pub pauses: Times,
    /// The milliseconds that it would cost if every read missed.
    pub all_misses: f64,
}

/// By stage and place: the datasets that a piece had to rebuild.
type Misses = BTreeMap<(usize, usize), Vec<usize>>;

pub(super) fn fit(run: &Measurements, times: &Times) -> Cache {
    let known = || run.datasets.iter().enumerate().filter(|(_, dataset)| dataset.has_size());
    let pauses = pauses(run);
    let times = &times.less(&pauses);
    let hit_times: Vec<_> = (0..run.stages.len()).map(|it| hit_time(run, times, it)).collect();
    let mut misses = Misses::new();
    for (index, dataset) in known() {
        dataset.misses.iter().for_each(|&miss| misses.entry(miss).or_default().push(index));
    }
    let first = first_computing(run, times, &hit_times, &misses);
    let rebuilt = |stage: usize, place: usize| {
        let at_first = misses.get(&(stage, place))?.iter().map(|&dataset| first[dataset][place]);
        let over_a_hit = hit_times[stage].map(|hit| (times.at(stage, place) - hit).max(0.0));
        Some(over_a_hit.unwrap_or(at_first.sum()).min(times.at(stage, place)))
    };
    let of_stage =
        |(index, stage)| Times::row(stage, |place, _| rebuilt(index, place).unwrap_or(0.0));
    let stages = run.stages.iter().filter(|_| !run.datasets.is_empty());
    let rebuilding = stages.enumerate().map(of_stage).collect();

    let mut ends: Vec<_> = run.stages.iter().map(|stage| stage.finished).zip(0..).collect();
    ends.sort_unstable();
    let (mut pins, mut uses, mut all_misses) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), 0.0);
    for (index, dataset) in known() {
        let rebuild = &first[index];
        all_misses += rebuild.iter().sum::<f64>() * dataset.whole_readers.len() as f64;
        pins.push(pin(run, dataset, rebuild, &ends));
        for &stage in &dataset.whole_readers {
            uses.entry(stage).or_default().push(dataset.name.as_str().into());
        }
    }
    Cache { pins, uses, rebuilding, pauses, all_misses }
}

/// Eviction and rebuilding make garbage, and its collection stops the tasks that hit as well.
fn pauses(run: &Measurements) -> Times {
    let mut stays = run.datasets.iter().flat_map(|dataset| &dataset.stays);
    if !pauses::is_on() || !stays.any(|stay| stay.ending == Ending::Evicted) {
        return Times::default();
    }
    let of_stage = |stage: &Stage| {
        let pause = |piece: &Piece| f64::from(stage.metrics(piece).garbage_collection_millis);
        let is_hit = |piece: &&Piece| piece.cache == Some(CacheRead::Hit);
        let usual =
            quantile(stage.pieces.iter().filter(is_hit).map(pause), pauses::USUAL).unwrap_or(0.0);
        Times::row(stage, |_, it| if is_hit(&it) { (pause(it) - usual).max(0.0) } else { 0.0 })
    };
    run.stages.iter().map(of_stage).collect()
}

fn hit_time(run: &Measurements, times: &Times, stage: usize) -> Option<f64> {
    let pieces = run.stages[stage].pieces.iter().zip(&times[stage]);
    mean(pieces.filter(|(piece, _)| piece.cache == Some(CacheRead::Hit)).map(|(_, &time)| time))
}

/// By dataset and partition: the producer's time, less what it spent on missing sources and what
/// it did with the dataset once it had it. The quickest reader stands in for the latter.
fn first_computing(
    run: &Measurements,
    times: &Times,
    hit_times: &[Option<f64>],
    misses: &Misses,
) -> Vec<Vec<f64>> {
    // Kept above zero, so that shares of it are defined.
    let weight = |dataset: &Dataset| dataset.sizes.iter().sum::<u64>() as f64 + 1.0;
    let mut made_together = BTreeMap::<usize, f64>::new();
    run.datasets.iter().for_each(|it| *made_together.entry(it.producer).or_default() += weight(it));
    let of_dataset = |dataset: &Dataset| {
        let (stage, own) = (dataset.producer, &times[dataset.producer]);
        let usual = hit_times[stage].or(median(own.iter().copied())).unwrap_or(0.0);
        let hits = dataset.whole_readers.iter().filter_map(|&reader| hit_times[reader]);
        let further_work = hits.reduce(f64::min).filter(|_| !dataset.ends_its_producer);
        let share =
            1.0 - (further_work.unwrap_or(0.0) / usual.max(1.0)).min(cache_edge::MOST_FURTHER_WORK);
        // Datasets computed in one go share the time by size.
        let share = share * weight(dataset) / made_together[&stage];
        let per_part = own.len() as f64 / dataset.sizes.len() as f64;
        let time = |part: usize| {
            let place = (part as f64 * per_part) as usize;
            if misses.contains_key(&(stage, place)) { usual } else { own[place] }
        };
        (0..dataset.sizes.len()).map(|part| time(part) * share * per_part.max(1.0)).collect()
    };
    run.datasets.iter().map(of_dataset).collect()
}

/// `ends` holds each stage's end and place, in order.
fn pin(run: &Measurements, dataset: &Dataset, rebuild: &[f64], ends: &[(Millis, usize)]) -> Pin {
    let name = |stage: usize| Name::from(&run.stages[stage].name);
    let last_before = |moment| {
        let ended = ends[..ends.partition_point(|&(end, _)| end <= moment)].iter();
        let last = ended.map(|&(_, stage)| stage).rfind(|&stage| stage >= dataset.producer);
        name(last.unwrap_or(dataset.producer))
    };
    let (level, sources) = (dataset.level, dataset.sources.iter().map(|&it| &run.datasets[it]));
    let copies =
        if level.memory && !level.off_heap { u64::from(level.replication.max(1)) } else { 0 };
    Pin {
        name: dataset.name.as_str().into(),
        producer: name(dataset.producer),
        size: dataset.sizes.iter().map(|size| Bytes(size * copies)).collect(),
        rebuild: Some(rebuild.iter().map(|&millis| time(millis)).collect()),
        reads: Some(dataset.reads.iter().copied().map(name).collect()),
        uses: Some(sources.filter(|it| it.has_size()).map(|it| it.name.as_str().into()).collect()),
        release: None,
        release_after: dataset.released.map(last_before),
        when_full: Some(if level.disk { WhenFull::Disk } else { WhenFull::Drop }),
        keep: None,
        objects: None,
        untracked_copy: None,
    }
}

impl Cache {
    pub fn assumptions(&self, run: &Measurements) -> Vec<Assumed> {
        let known = || run.datasets.iter().filter(|dataset| dataset.has_size());
        let unknown = (run.datasets.len() - known().count()) as u64;
        let sized_by_reads = known().count() > 0 && run.gaps.contains(&Gap::NoBlockUpdates);
        those([
            (sized_by_reads, Assumed::CacheSizedByReads),
            (
                known().count() > 0 && known().all(|it| it.misses.is_empty()),
                Assumed::RebuiltAsAtFirst,
            ),
            (known().any(|dataset| dataset.level.replication > 1), Assumed::OneCopyOfCache),
            (known().any(|dataset| dataset.level.off_heap), Assumed::OffHeapCacheFits),
            (unknown > 0, Assumed::UnsizedCaches(unknown)),
        ])
    }
}
