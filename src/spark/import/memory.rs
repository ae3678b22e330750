//! An executor's memory, what tasks held in it, and the pieces that did not fit.

use super::{Assumptions, cache::Cache, mean, quantity, setting, steps::Extract};
use crate::{
    scenario::{Cluster, Column, Memory, PieceMemory, Round},
    spark::recording::{Master, Millis, Task, TaskEnd},
    units::{Bytes, Time},
    wording,
};

/// What Spark sets aside before it takes its share of the heap.
const RESERVED: Bytes = Bytes::mebibytes(300);
/// A log shows only that a failing task needed more than there was. This much more is assumed.
const SHORTFALL: f64 = 1.25;
/// No more of a task's time than this is put down to its spill.
const MOST_SPILL_SHARE: f64 = 0.5;

/// A piece that ran out of memory until the last job failed.
pub(super) struct Fatal {
    pub step: usize,
    pub place: usize,
    /// What was written for its stage and read by no other piece.
    pub bytes: Bytes,
}

pub(super) fn fatal_pieces(extract: &Extract) -> Vec<Fatal> {
    let last_job =
        extract.jobs.iter().max_by_key(|job| job.ended).filter(|job| job.failure.is_some());
    let mut fatal = Vec::new();
    for (index, step) in extract.steps.iter().enumerate() {
        if last_job.is_none() || step.job.map(|job| job.id) != last_job.map(|job| job.id) {
            continue;
        }
        let undone: Vec<_> =
            step.pieces.iter().enumerate().filter(|(_, it)| !extract.succeeded(it)).collect();
        let failures: Vec<u32> = step
            .attempts
            .iter()
            .filter_map(|&(task, partition)| {
                (extract.log.tasks[task].end == TaskEnd::OutOfMemory).then_some(partition)
            })
            .collect();
        let mut counts = std::collections::BTreeMap::<u32, u32>::new();
        failures.into_iter().for_each(|partition| *counts.entry(partition).or_default() += 1);
        // Others died beside it, but it is the one that failed most often.
        let worst = undone
            .iter()
            .filter_map(|&(place, it)| Some((*counts.get(&it.partition)?, place)))
            .max();
        let total = |step: usize, bytes: fn(&Task) -> u64| -> Bytes {
            let done = extract.steps[step].pieces.iter().filter(|piece| extract.succeeded(piece));
            done.map(|piece| Bytes(bytes(extract.task(piece)))).sum()
        };
        let written: Bytes =
            step.reads.iter().map(|&read| total(read, |it| it.metrics.shuffle_write_bytes)).sum();
        let unread = written - total(index, |it| it.metrics.shuffle_read_bytes);
        let done = step.pieces.len() - undone.len();
        let others = (step.stage.task_count as usize).saturating_sub(done + 1);
        let usual = (written - unread).0 as f64 / done.max(1) as f64;
        let bytes = if done == 0 {
            Bytes(unread.0 / (others as u64 + 1))
        } else {
            unread - Bytes((usual * others as f64) as u64)
        };
        fatal.extend(worst.map(|(_, place)| Fatal { step: index, place, bytes }));
    }
    fatal
}

pub(super) fn separate(
    extract: &mut Extract,
    cache: &Cache,
    fatal: &[Fatal],
    cluster: &mut Cluster,
    rounds: &mut [Round],
    assumptions: &mut Assumptions,
) {
    let Some(mut memory) = executor_memory(extract) else { return };
    let held = HeldOverTime::of(cache);
    let mut spilled = false;
    for (step, round) in extract.steps.iter_mut().zip(rounds.iter_mut()) {
        let share =
            held.at(step.finished).max(held.at(step.started)) / u64::from(cluster.workers.max(1));
        let room = |held: Bytes| Bytes((memory.budget() - held).0 / u64::from(cluster.threads));
        let guaranteed = memory.budget().scaled(memory.guaranteed_share());
        // Sized to behave as it did beside the cache as it was: fit, or spill so much.
        let working_sets: Vec<_> = step
            .pieces
            .iter_mut()
            .map(|piece| {
                let metrics = &extract.log.tasks[piece.task].metrics;
                if metrics.disk_spill_bytes == 0 {
                    return Bytes(metrics.peak_execution_bytes).min(room(Bytes(share)));
                }
                let spill_time = 2000.0
                    * Time::to_move(Bytes(metrics.disk_spill_bytes), memory.disk_rate()).seconds();
                let charged = spill_time.min(MOST_SPILL_SHARE * piece.own);
                (piece.own, spilled) = (piece.own - charged, true);
                room(Bytes(share).min(guaranteed))
                    + Bytes(metrics.disk_spill_bytes).scaled(charged / spill_time)
            })
            .collect();
        if working_sets.iter().any(|&size| size > Bytes::ZERO) {
            let working_set = Some(working_sets.into_iter().collect());
            round.memory = Some(PieceMemory { working_set, ..PieceMemory::default() });
        }
    }
    if spilled {
        assumptions.note("Spill is written and read back at 100 MiB/s.");
    }
    for piece in fatal {
        // It is the heap that ran out, and no margin outside it helps.
        memory.margin = Some(Bytes::ZERO);
        describe_failure(extract, piece, &memory, &mut rounds[piece.step], assumptions);
    }
    cluster.memory = Some(memory);
}

fn describe_failure(
    extract: &mut Extract,
    fatal: &Fatal,
    memory: &Memory,
    round: &mut Round,
    assumptions: &mut Assumptions,
) {
    let (heap, tasks) = (memory.size - memory.reserved, &extract.log.tasks);
    let need = fatal.bytes.max(heap.scaled(SHORTFALL));
    let step = &mut extract.steps[fatal.step];
    let partition = step.pieces[fatal.place].partition;
    let attempts =
        step.attempts.iter().filter(|it| it.1 == partition).map(|&(task, _)| &tasks[task]);
    let failed = attempts.filter(|task| task.end == TaskEnd::OutOfMemory);
    let until_failure = mean(failed.map(|task| task.duration() as f64)).unwrap_or(0.0);
    step.pieces[fatal.place].own = until_failure * need.0 as f64 / heap.0 as f64;

    let with_own = |column: Option<Column<Bytes>>, own: Bytes| {
        let column = column.unwrap_or_default();
        let size = |place| if place == fatal.place { own } else { column.get(place) };
        Some((0..step.pieces.len()).map(size).collect())
    };
    round.bytes = with_own(round.bytes.take(), fatal.bytes);
    let needs = round.memory.get_or_insert_default();
    needs.working_set = with_own(needs.working_set.take(), Bytes::ZERO);
    needs.untracked = with_own(None, need);
    assumptions.note(format!(
        "The task for partition {partition} of {} needs {} of heap. The log shows only that it \
         needs more than it had, and nothing of the stages that never ran.",
        step.name(),
        wording::bytes(need.0 as f64),
    ));
}

fn executor_memory(extract: &Extract) -> Option<Memory> {
    let log = extract.log;
    let used = extract
        .steps
        .iter()
        .map(|step| &log.executors[extract.task(&step.pieces[0]).executor as usize]);
    let budget =
        Bytes(super::median(used.filter_map(|it| Some(it.maximum_memory? as f64)))? as u64);
    let key = match log.settings.master {
        Master::Local { .. } => "spark.driver.memory",
        _ => "spark.executor.memory",
    };
    let fraction =
        setting(log, "spark.memory.fraction").filter(|it| (0.01..=1.0).contains(it)).unwrap_or(0.6);
    let stated = quantity::<Bytes>(log, key, "m").filter(|&size| size >= budget + RESERVED);
    let size = stated.unwrap_or(budget.scaled(1.0 / fraction) + RESERVED);
    // Before 1.6 the cache had a share of its own, which operators could not enter.
    let version = log.application.spark_version.as_deref().unwrap_or_default();
    let is_legacy = ["1.3", "1.4", "1.5"].iter().any(|old| version.starts_with(old))
        || log.settings.flag("spark.memory.useLegacyMode") == Some(true);
    let guaranteed =
        setting(log, "spark.memory.storageFraction").filter(|it| (0.0..=1.0).contains(it));
    (budget > Bytes::ZERO).then(|| Memory {
        size,
        reserved: RESERVED,
        tracked_share: Some((budget.0 as f64 / (size - RESERVED).0 as f64).min(1.0)),
        margin: None,
        held_share: Some(1.0),
        guaranteed_share: Some(if is_legacy { 1.0 } else { guaranteed.unwrap_or(0.5) }),
        lend: false,
        disk_rate: None,
        pause_share: None,
    })
}

/// Cached bytes in all executors' memory, from each moment at which they changed.
struct HeldOverTime(Vec<(Millis, u64)>);

impl HeldOverTime {
    fn of(cache: &Cache) -> Self {
        let stays = cache.all.iter().flat_map(|cached| &cached.stays).filter(|stay| !stay.on_disk);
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
        self.0[..self.0.partition_point(|&(at, _)| at <= moment)]
            .last()
            .map_or(0, |&(_, held)| held)
    }
}
