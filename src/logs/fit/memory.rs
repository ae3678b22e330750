//! An executor's heap, overhead and off-heap memory, and what tasks held in them.

use super::{Fleet, Times};
use crate::{
    logs::{
        measurements::{Input, Measurements, MemoryRules, Stage},
        notes::{Assumed, those},
        recording::{Millis, TaskMetrics},
        statistics::{median, quantile},
    },
    scenario::{self, PieceMemory},
    trial::tuned::{pages, spill},
    units::{Bytes, Time},
};

/// What Spark sets aside before it takes its share of the heap.
const RESERVED: Bytes = Bytes::mebibytes(300);
/// A container's usual overhead, as a share of the heap.
pub(super) const OVERHEAD_FACTOR: f64 = 0.1;

#[derive(Default)]
pub(super) struct Memory {
    /// None where the log does not give an executor's memory.
    pub of_executors: Option<scenario::Memory>,
    /// By stage.
    pub needs: Vec<Option<PieceMemory>>,
    pub charged: Times,
}

pub(super) fn fit(run: &Measurements, fleet: &Fleet, times: &Times) -> Memory {
    let Some(memory) = executor_memory(run, times) else { return Memory::default() };
    let held = HeldOverTime::of(run);
    let guaranteed = memory.budget().scaled(memory.guaranteed_share());
    let of_stage = |(index, stage): (usize, &Stage)| {
        let cached =
            Bytes(held.at(stage.finished).max(held.at(stage.started)) / u64::from(fleet.peak));
        // Only SQL's operators can work outside the heap.
        let is_sql = matches!(stage.input, Input::Files | Input::Shuffle { of_sql: true, .. });
        let off_heap = memory.off_heap.filter(|_| is_sql);
        let room = |cached: Bytes, slots: u32| {
            let pool = off_heap.unwrap_or(memory.budget() - cached);
            Bytes(pool.0 / u64::from((slots / stage.slots_a_task).max(1)))
        };
        let (on_disk, in_memory) =
            (stage.total(|it| it.disk_spill_bytes), stage.total(spilled_in_memory));
        let ratio = (spill::is_on() && on_disk > 0).then(|| on_disk as f64 / in_memory as f64);
        // Sized to behave as it did beside the cache as it was: fit, or spill so much.
        let working_set =
            |metrics: &TaskMetrics| match ratio.filter(|_| metrics.disk_spill_bytes > 0) {
                None => filled(metrics).min(room(cached, fleet.most_threads)),
                Some(ratio) => {
                    room(cached.min(guaranteed), fleet.threads)
                        + Bytes(metrics.disk_spill_bytes).scaled(1.0 / ratio)
                }
            };
        let working_sets = || stage.pieces.iter().map(|piece| working_set(stage.metrics(piece)));
        let needs = working_sets().any(|size| size > Bytes::ZERO).then(|| PieceMemory {
            working_set: Some(working_sets().collect()),
            spill_ratio: ratio.filter(|&ratio| ratio < 1.0),
            off_heap: off_heap.map(|_| true),
            ..PieceMemory::default()
        });
        let charged = ratio.map(|_| {
            Times::row(stage, |place, piece| {
                let once =
                    Time::to_move(Bytes(stage.metrics(piece).disk_spill_bytes), memory.disk_rate());
                (2000.0 * once.seconds()).min(times.at(index, place))
            })
        });
        (needs, charged.unwrap_or_default())
    };
    let (needs, charged): (_, Vec<_>) = run.stages.iter().enumerate().map(of_stage).unzip();
    Memory { needs, charged: charged.into_iter().collect(), of_executors: Some(memory) }
}

/// Spark hands out memory in pages of many megabytes, and logs a page as used however empty it is.
/// Fewer tasks would fill those pages, and not need them all at once.
fn filled(metrics: &TaskMetrics) -> Bytes {
    let peak = Bytes(metrics.peak_execution_bytes);
    let moved = Bytes(metrics.bytes_read() + metrics.shuffle_write_bytes + metrics.output_bytes);
    let is_known = pages::is_on() && metrics.bytes_read() > 0;
    if is_known { peak.min(moved.scaled(pages::MOST_EXPANSION)) } else { peak }
}

/// Spill is serialised and compressed, so it was larger in memory than it is on disk.
fn spilled_in_memory(metrics: &TaskMetrics) -> u64 {
    if metrics.disk_spill_bytes == 0 {
        0
    } else {
        metrics.memory_spill_bytes.max(metrics.disk_spill_bytes)
    }
}

fn executor_memory(run: &Measurements, times: &Times) -> Option<scenario::Memory> {
    let used =
        || run.stages.iter().map(|stage| &run.executors[stage.attempts[0].executor as usize]);
    let budget = Bytes(median(used().filter_map(|it| Some(it.pool_bytes? as f64)))? as u64);
    let off_heap = Bytes(median(used().map(|it| it.off_heap_bytes as f64))? as u64);
    let rules = &run.rules.memory;
    let stated = rules.heap.filter(|&size| size >= budget + RESERVED);
    let size = stated.unwrap_or(budget.scaled(1.0 / rules.fraction) + RESERVED);
    Some(scenario::Memory {
        size,
        reserved: RESERVED,
        tracked_share: Some((budget.0 as f64 / (size - RESERVED).0 as f64).min(1.0)),
        margin: overhead(rules, size),
        off_heap: (off_heap > Bytes::ZERO).then_some(off_heap),
        held_share: Some(1.0),
        guaranteed_share: Some(rules.storage_fraction),
        lend: false,
        disk_rate: disk_rate(run, times),
        pause_share: None,
    })
}

/// None where it is a tenth of the heap, so that it follows a what-if's heap as Spark's would.
fn overhead(rules: &MemoryRules, heap: Bytes) -> Option<Bytes> {
    let by_factor = heap.scaled(rules.overhead_factor.unwrap_or(OVERHEAD_FACTOR));
    let usual = rules.has_containers.then(|| by_factor.max(scenario::Memory::LEAST_OVERHEAD));
    let overhead = rules.overhead.or(usual)? + rules.python;
    (overhead != heap.scaled(OVERHEAD_FACTOR)).then_some(overhead)
}

fn disk_rate(run: &Measurements, times: &Times) -> Option<Bytes> {
    let of_stage = run.stages.iter().enumerate().flat_map(|(index, stage)| {
        let spills = stage.pieces.iter().map(|piece| stage.metrics(piece).disk_spill_bytes);
        spills.zip(&times[index]).filter(|&(spill, _)| spill > 0)
    });
    let needed =
        of_stage.map(|(spill, time)| 2000.0 * spill as f64 / (spill::MOST_SHARE * time.max(1.0)));
    quantile(needed, spill::TASKS)
        .map(|rate| Bytes(rate as u64))
        .filter(|&rate| rate > spill::DISK_RATE)
}

impl Memory {
    pub fn assumptions(&self) -> Vec<Assumed> {
        let Some(memory) = &self.of_executors else { return Vec::new() };
        let spills = self.charged.all().any(|time| time > 0.0);
        those([(true, Assumed::HeapSuffices), (spills, Assumed::SpillRate(memory.disk_rate()))])
    }
}

/// Cached bytes in all executors' heaps, from each moment at which they changed.
struct HeldOverTime(Vec<(Millis, u64)>);

impl HeldOverTime {
    fn of(run: &Measurements) -> Self {
        let in_heap = run.datasets.iter().filter(|dataset| !dataset.level.off_heap);
        let stays = in_heap.flat_map(|dataset| &dataset.stays).filter(|stay| !stay.on_disk);
        let changes = stays.flat_map(|it| {
            [(it.from, i128::from(it.bytes)), (it.until + 1, -i128::from(it.bytes))]
        });
        let mut changes: Vec<_> = changes.collect();
        changes.sort_unstable();
        let totals = changes.into_iter().scan(0, |held, (at, change)| {
            *held += change;
            Some((at, u64::try_from(*held).unwrap_or(u64::MAX)))
        });
        Self(totals.collect())
    }

    fn at(&self, moment: Millis) -> u64 {
        let so_far = &self.0[..self.0.partition_point(|&(at, _)| at <= moment)];
        so_far.last().map_or(0, |&(_, held)| held)
    }
}
