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
    trial::tuned::{pauses, remote_reads, seen_misses},
    units::Bytes,
};

pub(super) struct Cache {
    pub pins: Vec<Pin>,
    /// By stage: the pins that it reads.
    pub uses: BTreeMap<usize, Vec<Name>>,
    /// What pieces spent on blocks that were missing, and on blocks that were elsewhere.
    pub rebuilding: Times,
    pub fetching: Times,
    /// What pieces that hit lost to the collection that evictions brought about.
    pub pauses: Times,
    pub prices: Prices,
    /// The milliseconds that it would cost if every read missed.
    pub all_misses: f64,
}

/// What a run that missed its cache can teach one that did not.
#[derive(Clone, Copy, Default)]
pub(super) struct Prices {
    /// Time spent on misses, over what first computing the same blocks took.
    pub miss_to_first: Option<f64>,
    pub network_rate: Option<Bytes>,
}

/// By stage and place: the datasets that a piece had to rebuild.
type Misses = BTreeMap<(usize, usize), Vec<usize>>;

pub(super) fn fit(run: &Measurements, times: &Times, taught: &[Prices]) -> Cache {
    let known = || run.datasets.iter().enumerate().filter(|(_, dataset)| dataset.has_size());
    let pauses = pauses(run);
    let times = &times.less(&pauses);
    let hit_times: Vec<_> = (0..run.stages.len()).map(|it| hit_time(run, times, it)).collect();
    let mut misses = Misses::new();
    for (index, dataset) in known() {
        dataset.misses.iter().for_each(|&miss| misses.entry(miss).or_default().push(index));
    }
    let first = first_computing(run, times, &hit_times, &misses);
    let surplus = |(stage, place): (usize, usize)| {
        hit_times[stage].map(|hit| (times.at(stage, place) - hit).max(0.0))
    };
    let seen = misses.iter().filter(|_| seen_misses::is_on());
    let seen: Vec<_> = seen.filter_map(|(&at, of)| Some((surplus(at)?, at.1, of))).collect();
    let expected = |factors: &[f64], part: usize, of: &[usize]| -> f64 {
        of.iter().map(|&dataset| factors[dataset] * first[dataset][part]).sum()
    };
    let unit = vec![1.0; run.datasets.len()];
    let (spent, at_first) = seen.iter().fold((0.0, 0.0), |(spent, at_first), &(time, part, of)| {
        (spent + time, at_first + expected(&unit, part, of))
    });
    let miss_to_first = (at_first > 0.0)
        .then(|| spent / at_first)
        .or_else(|| mean(taught.iter().filter_map(|prices| prices.miss_to_first)));

    // Misses that were seen are better evidence than the first computing, which ran cold.
    let mut factors = vec![miss_to_first.unwrap_or(1.0); run.datasets.len()];
    for _ in 0..seen_misses::SHARING_ROUNDS {
        let mut tallies = vec![(0.0, 0.0); factors.len()];
        for &(time, part, of) in &seen {
            let whole = expected(&factors, part, of).max(f64::MIN_POSITIVE);
            for &dataset in of {
                tallies[dataset].0 += time * factors[dataset] * first[dataset][part] / whole;
                tallies[dataset].1 += first[dataset][part];
            }
        }
        let seen = factors.iter_mut().zip(tallies).filter(|(_, tally)| tally.1 > 0.0);
        seen.for_each(|(factor, (share, at_first))| *factor = share / at_first);
    }

    let of_readers = |charge: &dyn Fn(usize, usize, CacheRead) -> Option<f64>| -> Times {
        let rows = run.stages.iter().enumerate().map(|(index, stage)| {
            let charged = |place, read: Option<CacheRead>| charge(index, place, read?);
            Times::row(stage, |place, piece| charged(place, piece.cache).unwrap_or(0.0))
        });
        if run.datasets.is_empty() { Times::default() } else { rows.collect() }
    };
    let rebuilding = of_readers(&|stage, place, _| {
        let expected = expected(&factors, place, misses.get(&(stage, place))?);
        Some(surplus((stage, place)).unwrap_or(expected).min(times.at(stage, place)))
    });
    let fetching = of_readers(&|stage, place, read| {
        let is_slow = times.at(stage, place) > remote_reads::SLOW * hit_times[stage]?;
        surplus((stage, place))
            .filter(|_| remote_reads::is_on() && read == CacheRead::Remote && is_slow)
    });
    let taught_rate = || taught.iter().find_map(|prices| prices.network_rate);
    let prices =
        Prices { miss_to_first, network_rate: network_rate(run, &fetching).or_else(taught_rate) };

    let mut ends: Vec<_> = run.stages.iter().map(|stage| stage.finished).zip(0..).collect();
    ends.sort_unstable();
    let (mut pins, mut uses, mut all_misses) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), 0.0);
    for (index, dataset) in known() {
        let rebuild: Vec<_> = first[index].iter().map(|time| time * factors[index]).collect();
        all_misses += rebuild.iter().sum::<f64>() * dataset.whole_readers.len() as f64;
        pins.push(pin(run, dataset, &rebuild, &ends));
        for &stage in &dataset.whole_readers {
            uses.entry(stage).or_default().push(dataset.name.as_str().into());
        }
    }
    Cache { pins, uses, rebuilding, fetching, pauses, prices, all_misses }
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
        let share = 1.0
            - (further_work.unwrap_or(0.0) / usual.max(1.0)).min(seen_misses::MOST_FURTHER_WORK);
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

fn network_rate(run: &Measurements, fetching: &Times) -> Option<Bytes> {
    let (mut bytes, mut millis) = (0.0, 0.0);
    for (index, stage) in run.stages.iter().enumerate() {
        for (piece, time) in stage.pieces.iter().zip(&fetching[index]) {
            if piece.cache == Some(CacheRead::Remote) {
                bytes += stage.metrics(piece).input_bytes as f64;
                millis += time;
            }
        }
    }
    (millis > 0.0).then(|| Bytes((bytes / millis * 1000.0) as u64)).filter(|rate| rate.0 > 0)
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
            (known().count() > 0 && self.prices.miss_to_first.is_none(), Assumed::RebuiltAsAtFirst),
            (known().any(|dataset| dataset.level.replication > 1), Assumed::OneCopyOfCache),
            (known().any(|dataset| dataset.level.off_heap), Assumed::OffHeapCacheFits),
            (unknown > 0, Assumed::UnsizedCaches(unknown)),
        ])
    }
}
