//! What decided how many of a stage's tasks have work to do, and so which settings cannot change it.

use crate::{
    logs::{
        measurements::{Input, Piece, Stage},
        recording::{Batch, CountOrigin, Operator},
    },
    scenario::{CountedBy, FileFormat, OperatorKind as Kind, Revise},
    units::Bytes,
};

/// A task reads a little past its split, to finish its last record.
const OVERRUN: f64 = 1.1;
/// Hadoop's formats cut at blocks, which no usual store makes larger than this.
const LARGEST_BLOCK: Bytes = Bytes::mebibytes(512);
/// What Parquet's writers put in a group of rows, and ORC's in two stripes.
const ROW_GROUP: Bytes = Bytes::mebibytes(128);
/// A shuffle has few keys when no more than this share of its partitions hold rows,
const FEW_FILLED: f64 = 0.1;
/// and those take this share of its time. Otherwise it is the empty ones that cost.
const MOST_OF_THE_TIME: f64 = 0.8;

/// `cores` is what the cluster had when the stage was planned.
pub(super) fn of(stage: &Stage, cores: u32) -> Option<CountedBy> {
    match stage.input {
        _ if stage.has(Kind::Coalesce) => Some(CountedBy::Coalesce),
        Input::Shuffle { .. } if stage.batch.is_some() => of_a_batch(stage),
        Input::Shuffle { of_sql, was_revised } => of_shuffle(stage, of_sql, was_revised, cores),
        Input::Files | Input::Blocks if does_not_split(stage, cores) => {
            Some(CountedBy::Unsplittable)
        }
        Input::Files | Input::Blocks => Some(CountedBy::Setting),
        Input::Other if stage.has(Kind::DatabaseScan) => Some(CountedBy::Jdbc),
        Input::Other | Input::Cache => None,
    }
}

fn of_shuffle(stage: &Stage, of_sql: bool, was_revised: bool, cores: u32) -> Option<CountedBy> {
    let (pieces, setting) = (stage.pieces.len() as u32, stage.counting.shuffle_partitions);
    let shuffles = || stage.operators.iter().filter_map(|operator| operator.partitioning);
    let is_from = |origin| shuffles().any(|it| it.origin == origin && it.count == stage.planned);
    match () {
        () if stage.is_whole && has_few_keys(stage, was_revised, cores) => Some(CountedBy::Keys),
        () if is_from(CountOrigin::Code) => Some(CountedBy::Repartition),
        () if is_from(CountOrigin::Operator) => {
            stage.has(Kind::Window).then_some(CountedBy::Window)
        }
        () if was_revised => Some(CountedBy::Adaptive),
        () if of_sql && pieces == setting => Some(CountedBy::Setting),
        () if is_from(CountOrigin::Unstated) => Some(CountedBy::Repartition),
        () => None,
    }
}

fn of_a_batch(stage: &Stage) -> Option<CountedBy> {
    let shuffle = stage.operators.iter().find_map(|operator| operator.partitioning)?;
    match shuffle.origin {
        CountOrigin::Code => Some(CountedBy::Repartition),
        CountOrigin::Operator => None,
        CountOrigin::Setting | CountOrigin::Unstated => {
            matches!(stage.batch, Some(Batch::Numbered(..))).then_some(CountedBy::Checkpoint)
        }
    }
}

fn has_few_keys(stage: &Stage, was_revised: bool, cores: u32) -> bool {
    let read = |piece: &Piece| stage.metrics(piece).shuffle_read_bytes;
    let filled = || stage.pieces.iter().filter(|piece| read(piece) > 0);
    let (count, rules) = (filled().count() as f64, &stage.counting);
    if !was_revised {
        let [theirs, all] =
            [filled().map(|it| it.time).sum::<f64>(), stage.pieces.iter().map(|it| it.time).sum()];
        return count <= FEW_FILLED * stage.pieces.len() as f64 && theirs >= MOST_OF_THE_TIME * all;
    }
    // Merging stops at its target, so a piece that is well over it is one partition.
    let total = Bytes(stage.total(|it| it.shuffle_read_bytes));
    let for_each_core =
        if rules.coalesces_to_cores { Bytes(total.0 / u64::from(cores.max(1))) } else { total };
    let target = for_each_core.min(rules.advisory_size).max(Revise::SMALLEST);
    let in_large: u64 = filled().map(read).filter(|&bytes| bytes / 2 > target.0).sum();
    count <= FEW_FILLED * f64::from(rules.shuffle_partitions)
        && stage.operators.iter().any(|it| it.partitioning.is_some())
        && in_large as f64 > MOST_OF_THE_TIME * total.0 as f64
}

fn does_not_split(stage: &Stage, cores: u32) -> bool {
    let tables = || scans(stage).filter_map(|scan| scan.table.as_ref());
    if tables().next().is_some() && tables().all(|table| table.is_packed) {
        return true;
    }
    let (rules, pieces) = (&stage.counting, stage.pieces.len() as u64);
    let reads = || stage.pieces.iter().map(|piece| stage.metrics(piece));
    if is_columnar(stage) {
        // A split that holds no group's midpoint has nothing to read.
        let filled = reads().filter(|it| it.input_records > 0).count() as u64;
        return stage.is_whole && filled > 0 && 2 * filled <= pieces;
    }
    let files =
        scans(stage).map(|scan| scan.shared.files).reduce(|a, b| a?.checked_add(b?)).flatten();
    let opening = rules.open_cost.scaled(files.unwrap_or(pieces) as f64);
    let total = Bytes(stage.total(|it| it.input_bytes)) + opening;
    let for_each_core = Bytes(total.0 / u64::from(rules.scan_parallelism.unwrap_or(cores).max(1)));
    let split = match stage.input {
        Input::Files => for_each_core.max(rules.open_cost).min(rules.split),
        _ => LARGEST_BLOCK,
    };
    files.is_none_or(|files| pieces <= files)
        && reads().any(|it| it.input_bytes > split.scaled(OVERRUN).0)
}

/// The most tasks that can have work in a scan of columnar files, as far as their sizes show.
pub(super) fn row_groups(stage: &Stage) -> Option<u32> {
    let groups = |scan: &Operator| {
        let (files, bytes) = (scan.shared.files?.max(1), scan.shared.bytes?);
        files.checked_mul((bytes.0 / files).div_ceil(ROW_GROUP.0))
    };
    let groups = scans(stage).map(groups).reduce(|a, b| a?.checked_add(b?))??;
    u32::try_from(groups.max(stage.pieces.len() as u64)).ok().filter(|_| is_columnar(stage))
}

/// The total that Spark cuts into splits: whole files, however little of them the tasks then read,
/// and the cost of opening each.
pub(super) fn size_to_split(stage: &Stage) -> Bytes {
    let sum = |figure: fn(&Operator) -> Option<u64>| {
        scans(stage).filter_map(figure).fold(0, u64::saturating_add)
    };
    let stored = sum(|scan| Some(scan.shared.bytes?.0)).max(stage.total(|it| it.input_bytes));
    Bytes(stored) + stage.counting.open_cost.scaled(sum(|scan| scan.shared.files).max(1) as f64)
}

fn scans<'a>(stage: &'a Stage) -> impl Iterator<Item = &'a Operator> {
    stage.operators.iter().filter(|operator| operator.is_scan())
}

fn is_columnar(stage: &Stage) -> bool {
    scans(stage)
        .any(|it| it.table.as_ref().is_some_and(|it| it.format == Some(FileFormat::Columnar)))
}
