//! Which scans read the same data. A plan says what a scan asks for. Without one, a scan is known
//! by its shape: its tasks, bytes and records.

use std::{collections::BTreeMap, sync::Arc};

use super::plans::number;
use crate::{
    logs::{
        measurements::{Input, Measurements, Stage},
        recording::{Operator, Table},
    },
    scenario::OperatorKind,
};

/// Two readings of one input differ in bytes by no more than this share, through buffering.
const BUFFERING: f64 = 0.01;
/// A shape is compared with only so many of those before it that have as many tasks.
const MOST_COMPARED: usize = 32;

#[derive(Clone)]
pub(super) struct Reading {
    pub number: u32,
    /// As another scan of it names it.
    pub table: Option<Arc<Table>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    /// What is asked for, and the files and bytes that this came to.
    Asked(u64, Option<u64>, Option<u64>),
    /// The stage that first had a shape.
    Shaped(usize),
}

/// Of each of a stage's scans, on average.
struct Shape {
    tasks: usize,
    bytes: f64,
    /// None for a pass that counts lines where the query will count rows.
    records: Option<f64>,
}

/// By stage and place among its operators.
pub(super) fn of(run: &Measurements) -> BTreeMap<(usize, usize), Reading> {
    let (mut readings, mut numbers) = (BTreeMap::new(), BTreeMap::new());
    let mut shapes = BTreeMap::<usize, Vec<(Shape, Reading)>>::new();
    let mut stages: Vec<_> =
        run.stages.iter().enumerate().filter(|it| reads_in_full(it.1)).collect();
    // Those with plans go first, to lend their names to the rest.
    stages.sort_by_key(|(_, stage)| scans(stage).all(|(_, scan)| asked(scan).is_none()));
    for (index, stage) in stages {
        let Some(shape) = Shape::of(stage) else { continue };
        let alike = shapes.entry(shape.tasks).or_default();
        let twin = alike.iter().rev().take(MOST_COMPARED).find(|it| it.0.is_like(&shape));
        let twin = twin.map(|(_, reading)| reading.clone());
        let mut latest = None;
        for (place, scan) in scans(stage) {
            let table = named(scan).or_else(|| opened_before(run, index));
            let name = |table: &Option<Arc<Table>>| table.as_ref().map(|it| it.name.clone());
            let twin = twin.clone().filter(|it| table.is_none() || name(&it.table) == name(&table));
            latest = match (asked(scan), twin) {
                (Some(asked), _) => Some(Reading { number: number(&mut numbers, asked), table }),
                (None, Some(twin)) => Some(twin),
                (None, None) if scans(stage).count() > 1 => None,
                _ => Some(Reading { number: number(&mut numbers, Identity::Shaped(index)), table }),
            };
            readings.extend(latest.clone().map(|reading| ((index, place), reading)));
        }
        alike.extend(latest.filter(|_| scans(stage).count() == 1).map(|reading| (shape, reading)));
    }
    readings
}

fn named(scan: &Operator) -> Option<Arc<Table>> {
    scan.table.clone().filter(|table| !table.name.is_empty())
}

/// A reader that infers a schema has just read the header, in a query that names the table.
fn opened_before(run: &Measurements, index: usize) -> Option<Arc<Table>> {
    let (stage, before) = (&run.stages[index], &run.stages[index.checked_sub(1)?]);
    (stage.has(OperatorKind::InferSchema) && stage.call_site == before.call_site).then_some(())?;
    scans(before).find_map(|(_, scan)| named(scan))
}

fn scans<'a>(stage: &'a Stage) -> impl Iterator<Item = (usize, &'a Operator)> {
    stage.operators.iter().enumerate().filter(|(_, operator)| operator.is_scan())
}

/// A sort's sample is taken again whatever is cached, and a limit stops early.
fn reads_in_full(stage: &Stage) -> bool {
    let stops_short =
        stage.has(OperatorKind::Sample) || stage.total(|it| it.input_records.into()) == 1;
    stage.is_whole && !stops_short && matches!(stage.input, Input::Files | Input::Blocks)
}

fn asked(scan: &Operator) -> Option<Identity> {
    let selection = scan.table.as_ref()?.selection?;
    Some(Identity::Asked(selection, scan.shared.files, scan.shared.bytes.map(|it| it.0)))
}

impl Shape {
    fn of(stage: &Stage) -> Option<Self> {
        let count = scans(stage).count();
        let each = |total: u64| total as f64 / count as f64;
        let records = each(stage.total(|it| it.input_records.into()));
        Some(Self {
            tasks: stage.pieces.len().checked_div(count)?,
            bytes: each(stage.total(|it| it.input_bytes)),
            records: (!stage.has(OperatorKind::InferSchema)).then_some(records),
        })
    }

    /// Any two large files are alike in their splits, so it is their records that tell them apart.
    fn is_like(&self, other: &Self) -> bool {
        let records = self.records.zip(other.records);
        (self.bytes - other.bytes).abs() < BUFFERING * self.bytes
            && records.is_none_or(|(own, theirs)| (own - theirs).abs() <= self.tasks as f64)
    }
}
