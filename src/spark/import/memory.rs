//! An executor's memory, what tasks held in it, and the pieces that did not fit.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Assumptions,
    cache::Cache,
    mean, quantity, setting,
    steps::{Extract, Step},
};
use crate::{
    scenario::{Cluster, Column, Memory, PieceMemory, Round},
    spark::recording::{Master, Millis, TaskEnd, TaskMetrics},
    units::{Bytes, Time},
    wording,
};

/// What Spark sets aside before it takes its share of the heap.
const RESERVED: Bytes = Bytes::mebibytes(300);
/// A log shows only that a failing task needed more than there was. This much more is assumed.
const SHORTFALL: f64 = 1.25;
/// No more of a task's time than this is put down to its spill.
const MOST_SPILL_SHARE: f64 = 0.5;

/// A piece that ran out of memory until its job failed, with no success after it.
pub(super) struct Fatal {
    pub step: usize,
    pub place: usize,
    /// What was written for its stage and read by no other piece.
    pub bytes: Bytes,
}

/// Of the pieces that never succeeded, the one that ran out of memory most often. Others die
/// beside it, or are cancelled before a retry could save them.
pub(super) fn fatal_piece(extract: &Extract) -> Option<Fatal> {
    let failed_jobs: BTreeSet<_> = extract.last_failures().iter().map(|job| job.id).collect();
    let has_failed =
        |(_, step): &(usize, &Step)| step.job.is_some_and(|job| failed_jobs.contains(&job.id));
    let worst_of = |(index, step): (usize, &Step)| {
        let mut failures = BTreeMap::<u32, u32>::new();
        for &(task, partition) in &step.attempts {
            if extract.log.tasks[task].end == TaskEnd::OutOfMemory {
                *failures.entry(partition).or_default() += 1;
            }
        }
        let undone = step.pieces.iter().enumerate().filter(|(_, it)| !extract.succeeded(it));
        undone.filter_map(|(place, it)| Some((*failures.get(&it.partition)?, index, place))).max()
    };
    let (_, step, place) =
        extract.steps.iter().enumerate().filter(has_failed).filter_map(worst_of).max()?;
    Some(Fatal { step, place, bytes: unread_bytes(extract, &extract.steps[step]) })
}

/// What was written for a step, less what its other pieces read or would have.
fn unread_bytes(extract: &Extract, step: &Step) -> Bytes {
    let done = |step: &Step| -> Vec<&TaskMetrics> {
        let done = step.pieces.iter().filter(|piece| extract.succeeded(piece));
        done.map(|piece| &extract.task(piece).metrics).collect()
    };
    let writers = step.reads.iter().flat_map(|&read| done(&extract.steps[read]));
    let written: Bytes = writers.map(|it| Bytes(it.shuffle_write_bytes)).sum();
    let pieces = f64::from(step.stage.task_count.max(1));
    let usual = mean(done(step).iter().map(|it| it.shuffle_read_bytes as f64));
    written - Bytes((usual.unwrap_or(written.0 as f64 / pieces) * (pieces - 1.0)) as u64)
}

pub(super) fn separate(
    extract: &mut Extract,
    cache: &Cache,
    fatal: Option<&Fatal>,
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
    assumptions.note(
        "Less memory changes only caching and spill. A log does not show how much heap a task \
         needs, so it cannot foretell running out.",
    );
    if spilled {
        assumptions.note("Spill is written and read back at 100 MiB/s.");
    }
    if let Some(piece) = fatal {
        describe_failure(
            extract,
            piece,
            &mut memory,
            cluster.threads,
            &mut rounds[piece.step],
            assumptions,
        );
    }
    cluster.memory = Some(memory);
}

/// A task that took its executor with it ran out of heap. One that only threw was refused its share.
fn describe_failure(
    extract: &mut Extract,
    fatal: &Fatal,
    memory: &mut Memory,
    threads: u32,
    round: &mut Round,
    assumptions: &mut Assumptions,
) {
    let (log, step) = (extract.log, &mut extract.steps[fatal.step]);
    let partition = step.pieces[fatal.place].partition;
    let attempts = step.attempts.iter().filter(|it| it.1 == partition).map(|it| &log.tasks[it.0]);
    let failed = attempts.filter(|task| task.end == TaskEnd::OutOfMemory);
    let kills = failed.clone().any(|task| {
        log.executors[task.executor as usize].removed.as_ref().is_some_and(|it| it.out_of_memory)
    });
    let had = if kills {
        memory.size - memory.reserved
    } else {
        Bytes(memory.budget().0 / u64::from(threads))
    };
    let need = fatal.bytes.max(had.scaled(SHORTFALL));
    let until_failure = mean(failed.map(|task| task.duration() as f64)).unwrap_or(0.0);
    step.pieces[fatal.place].own = until_failure * need.0 as f64 / had.0.max(1) as f64;

    let with_own = |column: Option<Column<Bytes>>, own: Bytes| {
        let column = column.unwrap_or_default();
        let size = |place| if place == fatal.place { own } else { column.get(place) };
        Some((0..step.pieces.len()).map(size).collect())
    };
    round.bytes = with_own(round.bytes.take(), fatal.bytes);
    let needs = round.memory.get_or_insert_default();
    needs.working_set = with_own(needs.working_set.take(), Bytes::ZERO);
    if kills {
        // No margin outside the heap helps.
        (needs.untracked, memory.margin) = (with_own(None, need), Some(Bytes::ZERO));
    } else {
        (needs.indivisible, round.hot_piece) = (Some(need), Some(fatal.place as u32));
    }
    assumptions.note(format!(
        "The task for partition {partition} of {} needs {} of memory. The log shows only that it \
         needs more than it had, and nothing of the stages that never ran. Trust that the job \
         fails, but not the simulated time at which it does.",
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
