//! Who fixed each stage's task count, and what it would be with other cores, data or settings.
//!
//! Spark cuts files into splits of the total over the default parallelism, but no smaller than the
//! cost of opening a file and no larger than `maxPartitionBytes`. Adaptive execution merges shuffle
//! partitions in the same way, between 1 MiB and the advisory size. A log gives those totals only
//! roughly, so each is held to the count that Spark chose.

use super::{
    Fleet, counted_by,
    fleet::Size,
    learn::{Counterpart, Counterparts},
};
use crate::{
    logs::{
        measurements::{Input, Measurements, Stage},
        notes::{Assumed, those},
        statistics::{median, quantile},
    },
    scenario::{CountedBy, FixedBy, LogEngine, PieceCount, Revise, Sizing},
    trial::tuned::counts,
    units::Bytes,
};

/// Hadoop's formats cut a small input into this many.
const FEWEST_BLOCKS: u32 = 2;

pub(super) struct Counts {
    /// By stage.
    pub all: Vec<Count>,
    pub rules: Option<PieceCount>,
}

#[derive(Default)]
pub(super) struct Count {
    pub fixed_by: FixedBy,
    counted_by: Option<CountedBy>,
    pub per_thread: Option<f64>,
    pub sizing: Option<Sizing>,
    /// That it follows the cluster rests on one log alone.
    pub is_assumed: bool,
}

/// A stage as the rule that cut it saw it.
struct Cutting {
    pieces: u32,
    bytes: Bytes,
    /// The count that the rule aims at, and that for each slot if it follows the cores.
    aim: u32,
    slots: Option<u32>,
    smallest: Bytes,
    largest: Bytes,
}

pub(super) fn fit(run: &Measurements, fleet: &Fleet, counterparts: &Counterparts) -> Counts {
    if !counts::is_on() {
        return Counts { all: run.stages.iter().map(|_| Count::default()).collect(), rules: None };
    }
    if run.engine == LogEngine::Hadoop {
        return of_mapreduce(run);
    }
    let rules = &run.rules.counting;
    let was_revised = |it: &Stage| matches!(it.input, Input::Shuffle { was_revised: true, .. });
    let revises = run.stages.iter().any(was_revised);
    let stages = run.stages.iter().zip(counterparts);
    let of_stage = |(stage, counterparts): (&Stage, &Vec<_>)| {
        let planned = stage.submitted.saturating_sub(counts::SETTLING).max(run.start);
        let cores = fleet.size_at(planned).cores.min(fleet.size_at(stage.submitted).cores);
        let counted_by = counted_by::of(stage, cores);
        Count { counted_by, ..count(run, fleet, stage, counted_by, counterparts, revises) }
    };
    let all: Vec<_> = stages.map(of_stage).collect();
    let has = |fixed_by| all.iter().any(|it| it.fixed_by == fixed_by && it.sizing.is_some());
    let follows = |it: &Count| it.fixed_by == FixedBy::Default || it.per_thread.is_some();
    let usual = PieceCount::default();
    let rules = all.iter().any(|it| it.sizing.is_some() || follows(it)).then(|| PieceCount {
        default: rules.shuffle_partitions,
        split: if has(FixedBy::Files) { rules.split } else { usual.split },
        pack: has(FixedBy::Files).then_some(rules.open_cost),
        revise: has(FixedBy::Engine).then(|| Revise {
            target: rules.advisory_size,
            fill_threads: Some(true),
            ..Revise::default()
        }),
        ..usual
    });
    Counts { all, rules }
}

/// Maps follow the splits of their input, and reducers one setting.
fn of_mapreduce(run: &Measurements) -> Counts {
    let mut rules = PieceCount { default: 1, ..PieceCount::default() };
    let of_stage = |stage: &Stage| match stage.input {
        Input::Shuffle { .. } => {
            rules.default = stage.pieces.len() as u32;
            Count { fixed_by: FixedBy::Default, ..Count::default() }
        }
        Input::Blocks => {
            let sizes = stage.pieces.iter().map(|piece| stage.metrics(piece).input_bytes as f64);
            let usual = median(sizes).filter(|&size| size >= counts::SMALLEST_BLOCK);
            let usual = usual.filter(|_| stage.pieces.len() as u32 > FEWEST_BLOCKS);
            let whole = |size: f64| Bytes::mebibytes((size / f64::from(1 << 20)).round() as u64);
            let split = usual.map_or(rules.split, whole);
            let is_complete = stage.is_whole && stage.pieces.iter().all(|it| stage.succeeded(it));
            let sizing = in_blocks(stage, split).filter(|_| is_complete);
            rules.split = if sizing.is_some() { split } else { rules.split };
            Count { fixed_by: FixedBy::Files, sizing, ..Count::default() }
        }
        _ => Count::default(),
    };
    Counts { all: run.stages.iter().map(of_stage).collect(), rules: Some(rules) }
}

fn count(
    run: &Measurements,
    fleet: &Fleet,
    stage: &Stage,
    counted_by: Option<CountedBy>,
    counterparts: &[Counterpart],
    revises: bool,
) -> Count {
    let (rules, pieces) = (&run.rules.counting, stage.pieces.len() as u32);
    let size = fleet.size_at(stage.submitted);
    // Under dynamic allocation the simulated cores at that moment need not be the recorded ones.
    let around = (
        stage.submitted.saturating_sub(counts::SETTLING).max(run.start),
        stage.started + counts::SETTLING,
    );
    let is_steady = run.rules.allocation.is_none() && fleet.is_steady(around.0, around.1);
    let slots = Some(size.slots).filter(|&slots| is_steady && slots > 0);
    let is_complete = stage.is_whole && stage.pieces.iter().all(|piece| stage.succeeded(piece));
    let sized = |fixed_by, sizing: Option<Sizing>| Count {
        fixed_by,
        // The scenario has one set of rules, which a query with its own does not follow.
        sizing: sizing.filter(|_| is_complete && stage.counting.cuts_like(rules, stage.input)),
        ..Count::default()
    };
    let merging = Cutting {
        pieces,
        bytes: Bytes(stage.total(|it| it.shuffle_read_bytes)),
        aim: if rules.coalesces_to_cores { size.cores } else { pieces },
        slots: slots.filter(|_| rules.coalesces_to_cores),
        smallest: Revise::SMALLEST,
        largest: rules.advisory_size,
    };
    let by_author = || {
        let (follows, is_assumed) = follows_cluster(run, stage, size, counterparts);
        let slots = slots.filter(|_| follows && is_complete && !stage.is_barrier);
        let per_thread = slots.map(|slots| f64::from(pieces) / f64::from(slots));
        Count { per_thread, is_assumed: is_assumed && slots.is_some(), ..Count::default() }
    };
    match counted_by {
        Some(CountedBy::Unsplittable) => return sized(FixedBy::Files, None),
        Some(CountedBy::Keys | CountedBy::Window | CountedBy::Jdbc | CountedBy::Checkpoint) => {
            return Count::default();
        }
        Some(CountedBy::Coalesce | CountedBy::Repartition) => return by_author(),
        Some(CountedBy::Adaptive | CountedBy::Setting) | None => {}
    }
    match stage.input {
        Input::Cache => sized(FixedBy::Pin, None),
        Input::Blocks => sized(FixedBy::Files, in_blocks(stage, rules.split)),
        Input::Files => {
            let splitting = Cutting {
                pieces,
                bytes: counted_by::size_to_split(stage),
                aim: rules.scan_parallelism.unwrap_or(size.cores),
                slots: slots.filter(|_| rules.scan_parallelism.is_none()),
                smallest: rules.open_cost.min(rules.split),
                largest: rules.split,
            };
            let at_most = counted_by::row_groups(stage);
            sized(FixedBy::Files, splitting.sizing().map(|it| Sizing { at_most, ..it }))
        }
        // More than there were to merge, so skewed ones were split.
        Input::Shuffle { was_revised: true, .. } if pieces > rules.shuffle_partitions => {
            sized(FixedBy::Engine, None)
        }
        Input::Shuffle { was_revised: true, .. } => sized(FixedBy::Engine, merging.sizing()),
        Input::Shuffle { of_sql: true, .. } if pieces == rules.shuffle_partitions => {
            // What adaptive execution left alone though it was small, it may not merge.
            let is_large = merging.bytes.0 >= rules.advisory_size.0 / 2 * u64::from(pieces);
            let volume = match revises || rules.coalesces {
                true => {
                    is_large.then(|| merging.bytes.max(rules.advisory_size.scaled(pieces.into())))
                }
                false => Some(merging.bytes),
            };
            let per_thread = Some(f64::from(size.cores.max(1)) / f64::from(size.slots.max(1)));
            sized(
                FixedBy::Default,
                volume.map(|volume| Sizing { volume, per_thread, at_least: None, at_most: None }),
            )
        }
        _ => by_author(),
    }
}

/// Whether the author's count follows the cluster, and whether that is only assumed. Spark's default
/// parallelism is the number of cores unless it is set, and authors often go by the executors.
fn follows_cluster(
    run: &Measurements,
    stage: &Stage,
    size: Size,
    counterparts: &[Counterpart],
) -> (bool, bool) {
    let pieces = stage.pieces.len() as u32;
    if run.datasets.iter().any(|dataset| run.stages[dataset.producer].id == stage.id) {
        return (false, false);
    }
    if let Some(counterpart) =
        counterparts.iter().find(|counterpart| counterpart.size().slots != size.slots)
    {
        let (theirs, slots) =
            (counterpart.stage().pieces.len() as u64, u64::from(counterpart.size().slots));
        return (theirs * u64::from(size.slots) == u64::from(pieces) * slots, false);
    }
    let is_set = run.rules.counting.parallelism == Some(pieces);
    (pieces > 1 && !is_set && [size.cores, size.slots, size.executors].contains(&pieces), true)
}

impl Cutting {
    /// None if no total would give this count, as with files that cannot be split.
    fn sizing(&self) -> Option<Sizing> {
        let (pieces, aim) = (f64::from(self.pieces), f64::from(self.aim.max(1)));
        let (least, most) = (self.smallest.scaled(pieces), self.largest.scaled(pieces));
        let is_full = self.bytes.0 >= most.0 / 2;
        let (volume, aim) = match () {
            () if pieces > counts::MOST_PACKED * aim => (most, aim),
            () if pieces >= counts::FEWEST_PACKED * aim => (self.bytes.clamp(least, most), pieces),
            () if is_full => return None,
            () => (least, aim),
        };
        let per_thread = self.slots.map(|slots| aim / f64::from(slots));
        let at_least = Some(aim.min(pieces) as u32).filter(|_| per_thread.is_none());
        Some(Sizing { volume, per_thread, at_least, at_most: None })
    }
}

/// The scenario's one split size stands for the block size, whatever that was.
fn in_blocks(stage: &Stage, split: Bytes) -> Option<Sizing> {
    let sizes = || stage.pieces.iter().map(|piece| stage.metrics(piece).input_bytes as f64);
    let (pieces, largest) = (stage.pieces.len() as u32, quantile(sizes(), counts::FULL_BLOCK)?);
    (largest >= counts::SMALLEST_BLOCK && median(sizes())? >= largest / 2.0).then_some(())?;
    let block = if pieces > FEWEST_BLOCKS { largest } else { largest.max(split.0 as f64) };
    let fewest = if pieces > FEWEST_BLOCKS { f64::from(pieces) - 0.99 } else { 0.0 };
    let blocks = (sizes().sum::<f64>() / block).clamp(fewest, pieces.into());
    let at_least = Some(pieces.min(FEWEST_BLOCKS));
    Some(Sizing { volume: split.scaled(blocks), per_thread: None, at_least, at_most: None })
}

impl Count {
    /// A scan that has a task for each group of rows cannot have more, whatever cut it.
    pub fn counted_by(&self, stage: &Stage) -> Option<CountedBy> {
        let most = self.sizing.as_ref().and_then(|sizing| sizing.at_most);
        let is_full = most.is_some_and(|most| most as usize <= stage.pieces.len());
        if is_full { Some(CountedBy::Unsplittable) } else { self.counted_by }
    }
}

impl Counts {
    pub fn assumptions(&self) -> Vec<Assumed> {
        let rounds = self.all.iter().filter(|count| count.is_assumed).count() as u64;
        those([(rounds > 0, Assumed::CountsFollow { rounds })])
    }
}
