//! Writes down what each stage does, with its tables as numbers.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{counts::Counts, readings};
use crate::{
    logs::{
        measurements::{Measurements, Stage, time},
        recording::{Batch, Millis, Operator},
    },
    run::TableNames,
    scenario::{LoggedPlan, OperatorKind as Kind, PlanOperator, StreamBatch},
    units::Bytes,
};

/// A pause beside a query of this many files is taken to be their listing,
const MANY_FILES: u64 = 1000;
/// unless it is longer than one request to an object store for each.
const LISTING_A_FILE: Millis = 50;

pub(super) struct Plans {
    /// By stage. None where the log shows nothing of what it does.
    pub all: Vec<Option<Arc<LoggedPlan>>>,
    pub tables: TableNames,
}

/// Numbers things from 0, in order of first mention.
pub(super) fn number<Key: Ord>(numbers: &mut BTreeMap<Key, u32>, key: Key) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

pub(super) fn fit(run: &Measurements, counts: &Counts) -> Plans {
    let (mut tables, mut streams) = (BTreeMap::new(), BTreeMap::new());
    let (readings, listings) = (readings::of(run), listings(run));
    let mut all = Vec::new();
    for (index, stage) in run.stages.iter().enumerate() {
        let shared = |(place, operator): (usize, &Operator)| {
            let reading = readings.get(&(index, place));
            let table = operator.table.as_ref().filter(|table| !table.name.is_empty());
            let table = table.or(reading.and_then(|reading| reading.table.as_ref()));
            let name = table
                .map(|it| it.folder.as_ref().filter(|_| stage.batch.is_some()).unwrap_or(&it.name));
            PlanOperator {
                table: name.map(|name| number(&mut tables, name.clone())),
                format: operator
                    .table
                    .as_ref()
                    .filter(|_| operator.is_scan())
                    .and_then(|it| it.format),
                reading: reading.map(|reading| reading.number),
                bytes: operator.shared.bytes.filter(|&bytes| bytes <= Bytes::MOST),
                ..operator.shared.clone()
            }
        };
        let length = |millis: Millis| (millis > 0).then(|| time(millis as f64));
        let plan = LoggedPlan {
            operators: stage.operators.iter().enumerate().map(shared).collect(),
            work: time(stage.pieces.iter().map(|piece| stage.attempt(piece).length()).sum()),
            counted_by: counts.all[index].counted_by(stage),

            query: stage.statement,
            size: (stage.plan_size > 0).then_some(Bytes(stage.plan_size)),
            listing: length(listings[index]),
            commit: length(stage.committed.unwrap_or(0).saturating_sub(stage.finished)),
            batch: match stage.batch {
                Some(Batch::Numbered(stream, batch)) => Some(StreamBatch {
                    stream: number(&mut streams, stream),
                    number: *batch,
                    state_rows: stage.state_rows,
                    state_bytes: stage.state_bytes.map(|it| Bytes(it).min(Bytes::MOST)),
                }),
                _ => None,
            },
        };
        all.push((!plan.operators.is_empty()).then(|| Arc::new(plan)));
    }
    let by_number: BTreeMap<_, _> = tables.into_iter().map(|(name, at)| (at, name)).collect();
    Plans { all, tables: by_number.into_values().collect() }
}

/// By stage: the part of the driver's time before it that went to finding files.
fn listings(run: &Measurements) -> Vec<Millis> {
    let files = |stage: &Stage, kind| {
        let all = stage.operators.iter().filter(|it| it.shared.kind == kind);
        all.filter_map(|it| it.shared.files).fold(0, u64::saturating_add)
    };
    // By statement: the files of the tables that it was the first to read, and the time stated.
    let (mut statements, mut seen) = (BTreeMap::<u64, (u64, Millis)>::new(), BTreeSet::new());
    for stage in &run.stages {
        let Some(statement) = stage.statement else { continue };
        let (new_files, stated) = statements.entry(statement).or_default();
        for scan in stage.operators.iter().filter(|it| it.is_scan()) {
            let is_new = seen.insert(scan.table.as_ref().map(|table| &table.name));
            *new_files =
                new_files.saturating_add(scan.shared.files.filter(|_| is_new).unwrap_or(0));
            *stated = stated.saturating_add(scan.listing);
        }
    }
    let of_stage = |stage: &Stage| {
        let (scanned, stated) =
            stage.statement.and_then(|it| statements.remove(&it)).unwrap_or_default();
        let beside = stage.after.iter().map(|&earlier| &run.stages[earlier]).chain([stage]);
        let listed = beside.map(|it| files(it, Kind::ListFiles)).max().unwrap_or(0);
        let files = listed.max(if scanned >= MANY_FILES { scanned } else { 0 });
        let is_plausible = stage.driver_time <= files.saturating_mul(LISTING_A_FILE);
        if is_plausible { stage.driver_time } else { stated.min(stage.driver_time) }
    };
    run.stages.iter().map(of_stage).collect()
}
