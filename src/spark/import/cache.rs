//! Cached RDDs as pins: who made and read each, how large it was, and what a miss costs.

mod blocks;
mod lineage;

use std::collections::BTreeMap;

use super::{
    Assumptions, mean, median, names,
    steps::{Extract, Piece},
    time,
};
use crate::{
    error::Error,
    scenario::{Pin, Round, WhenFull},
    spark::recording::{Millis, Rdd},
    units::Bytes,
};
pub(super) use blocks::Stay;

/// One RDD from its first caching to its release.
pub(super) struct Cached<'a> {
    pub rdd: &'a Rdd,
    pub name: String,
    pub producer: usize,
    /// Every step that read it, and those of them that read all of it.
    pub readers: Vec<usize>,
    whole_readers: Vec<usize>,
    /// The steps and cached RDDs that computing it reads.
    reads: Vec<usize>,
    sources: Vec<usize>,
    pub released: Option<Millis>,
    /// By partition. Empty if the log gives no clue.
    pub sizes: Vec<u64>,
    pub stays: Vec<Stay>,
    /// Steps, and places among their pieces, that found their partition missing.
    pub misses: Vec<(usize, usize)>,
}

pub(super) struct Cache<'a> {
    pub all: Vec<Cached<'a>>,
}

impl<'a> Cache<'a> {
    /// Also fills in each step's `reads`, since a cached RDD hides the stages behind it, and marks
    /// the pieces that missed.
    pub fn of(extract: &mut Extract<'a>) -> Result<Self, Error> {
        let mut all = lineage::trace(extract);
        blocks::check_limits(extract, &all)?;
        for cached in &all {
            for &step in cached.whole_readers.iter().chain([&cached.producer]) {
                extract.steps[step].pieces.sort_by_key(|piece| piece.partition);
            }
        }
        blocks::measure(extract, &mut all);
        for &(step, piece) in all.iter().filter(|it| it.is_modelled()).flat_map(|it| &it.misses) {
            extract.steps[step].pieces[piece].missed_cache = true;
        }
        Ok(Self { all })
    }

    /// Takes the cost of each miss out of its piece, and returns the pins that will charge it.
    pub fn separate(
        &self,
        extract: &mut Extract,
        rounds: &mut [Round],
        assumptions: &mut Assumptions,
    ) -> Vec<Pin> {
        let modelled = || self.all.iter().filter(|cached| cached.is_modelled());
        let hit_times: Vec<_> = extract.steps.iter().map(|step| hit_time(&step.pieces)).collect();
        let mut made_together = BTreeMap::<usize, f64>::new();
        modelled().for_each(|it| *made_together.entry(it.producer).or_default() += it.weight());
        let mut missed_together = BTreeMap::<(usize, usize), f64>::new();
        for cached in modelled() {
            cached
                .misses
                .iter()
                .for_each(|&miss| *missed_together.entry(miss).or_default() += cached.weight());
        }

        let mut ends: Vec<_> = extract.steps.iter().map(|step| step.finished).zip(0..).collect();
        ends.sort_unstable();
        let mut pins = Vec::new();
        let mut rebuilding = BTreeMap::<(usize, usize), f64>::new();
        for cached in modelled() {
            // RDDs computed in one go share the time by size.
            let seen = cached.misses.iter().filter_map(|&(step, piece)| {
                let surplus = extract.steps[step].pieces[piece].own - hit_times[step]?;
                Some((piece, surplus * cached.weight() / missed_together[&(step, piece)]))
            });
            let first_time = cached.first_computing(extract, &hit_times);
            let share = cached.weight() / made_together[&cached.producer];
            let rebuild = rebuild_times(seen.collect(), first_time.iter().map(|time| time * share));
            cached
                .misses
                .iter()
                .for_each(|&miss| *rebuilding.entry(miss).or_default() += rebuild[miss.1]);
            cached
                .whole_readers
                .iter()
                .for_each(|&step| rounds[step].uses.push(cached.name.clone()));
            pins.push(self.pin(extract, cached, &rebuild, &ends));
        }
        for ((step, piece), expected) in rebuilding {
            let piece = &mut extract.steps[step].pieces[piece];
            let own = hit_times[step].unwrap_or(piece.own - expected).clamp(0.0, piece.own);
            (piece.own, piece.rebuilding) = (own, piece.own - own);
        }
        self.note(extract, assumptions);
        pins
    }

    /// `ends` holds each step's end and place, in order.
    fn pin(
        &self,
        extract: &Extract,
        cached: &Cached,
        rebuild: &[f64],
        ends: &[(Millis, usize)],
    ) -> Pin {
        let steps = &extract.steps;
        let last_before = |moment| {
            let ended = ends[..ends.partition_point(|&(end, _)| end <= moment)].iter();
            ended
                .map(|&(_, step)| step)
                .rfind(|&step| step >= cached.producer)
                .unwrap_or(cached.producer)
        };
        let (level, sources) = (cached.rdd.storage, cached.sources.iter().map(|&it| &self.all[it]));
        let in_memory = |&size: &u64| Bytes(if level.memory || level.off_heap { size } else { 0 });
        Pin {
            name: cached.name.clone(),
            producer: steps[cached.producer].name(),
            size: cached.sizes.iter().map(in_memory).collect(),
            rebuild: Some(rebuild.iter().map(|&millis| time(millis)).collect()),
            reads: Some(cached.reads.iter().map(|&step| steps[step].name()).collect()),
            uses: Some(sources.filter(|it| it.is_modelled()).map(|it| it.name.clone()).collect()),
            release: None,
            release_after: cached.released.map(|moment| steps[last_before(moment)].name()),
            when_full: Some(if level.disk { WhenFull::Disk } else { WhenFull::Drop }),
            keep: None,
            objects: None,
            untracked_copy: None,
        }
    }

    fn note(&self, extract: &Extract, assumptions: &mut Assumptions) {
        let (modelled, unknown): (Vec<_>, Vec<_>) =
            self.all.iter().partition(|it| it.is_modelled());
        if !modelled.is_empty() && extract.log.block_updates.is_empty() {
            assumptions
                .note("Cached blocks are as large as the input bytes of the tasks that read them.");
        }
        if modelled.iter().any(|cached| cached.misses.is_empty()) {
            assumptions.note("A cached block that was never missed takes as long to rebuild as to compute at first.");
        }
        if !unknown.is_empty() {
            let count = crate::wording::plural(unknown.len() as u64, "cached dataset");
            assumptions.note(format!(
                "The log gives no size for {count}, left out of the memory figures."
            ));
        }
    }
}

impl Cached<'_> {
    pub fn is_modelled(&self) -> bool {
        !self.sizes.is_empty()
    }

    /// Its size, kept above zero so that shares of it are defined.
    fn weight(&self) -> f64 {
        self.sizes.iter().map(|&size| size as f64).sum::<f64>() + 1.0
    }

    /// By partition: the producer's time, less what it did with the RDD once it had it. The
    /// quickest reader stands in for that.
    fn first_computing(&self, extract: &Extract, hit_times: &[Option<f64>]) -> Vec<f64> {
        let producer = &extract.steps[self.producer];
        let hits = self.whole_readers.iter().filter_map(|&step| hit_times[step]);
        let further_work = hits.reduce(f64::min).filter(|_| producer.rdd() != Some(self.rdd.id));
        let usual = median(producer.pieces.iter().map(|piece| piece.own)).unwrap_or(0.0);
        let share = 1.0 - (further_work.unwrap_or(0.0) / usual.max(1.0)).min(MOST_FURTHER_WORK);
        let per_part = producer.pieces.len() as f64 / self.sizes.len() as f64;
        let time = |part: usize| producer.pieces[(part as f64 * per_part) as usize].own;
        (0..self.sizes.len()).map(|part| time(part) * share * per_part.max(1.0)).collect()
    }

    fn name_for(rdd: &Rdd, times_cached_before: usize) -> String {
        let given = names::if_harmless(&rdd.name).filter(|name| !name.ends_with("RDD"));
        let name =
            given.map_or(format!("rdd {}", rdd.id), |name| format!("{name} (rdd {})", rdd.id));
        if times_cached_before == 0 {
            name
        } else {
            format!("{name}, cached again {times_cached_before}")
        }
    }
}

/// Readers may do more with an RDD than its producer did; nobody caches what costs nothing.
const MOST_FURTHER_WORK: f64 = 0.5;

fn hit_time(pieces: &[Piece]) -> Option<f64> {
    mean(pieces.iter().filter(|piece| !piece.missed_cache).map(|piece| piece.own))
}

/// Misses that were seen are better evidence than the first computing, which may have run cold.
fn rebuild_times(mut seen: Vec<(usize, f64)>, first_time: impl Iterator<Item = f64>) -> Vec<f64> {
    let Some(usual) = mean(seen.iter().map(|&(_, time)| time)) else { return first_time.collect() };
    let mut times: Vec<_> = first_time.map(|_| usual.max(0.0)).collect();
    seen.sort_by_key(|&(part, _)| part);
    for misses in seen.chunk_by(|a, b| a.0 == b.0) {
        times[misses[0].0] = mean(misses.iter().map(|&(_, time)| time)).unwrap_or(usual).max(0.0);
    }
    times
}
