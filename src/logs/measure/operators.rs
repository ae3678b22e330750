//! Each stage's operators: those of its query's plan, or else what its RDDs show.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::StageRun;
use crate::{
    logs::{
        measurements::{Dataset, Stage, time},
        recording::{Operator, Recording, TaskMetrics},
    },
    scenario::{FileFormat, OperatorKind as Kind, PlanOperator, limits},
    units::Bytes,
};

/// A function that sees under this share of the rows scanned has little part in a stage's waiting.
const FEW_ROWS: f64 = 0.01;

pub(super) fn describe(
    log: &Recording,
    runs: &[StageRun],
    datasets: &[Dataset],
    stages: &mut [Stage],
) {
    let cached = datasets.iter().flat_map(|it| it.readers.iter().map(|&reader| (reader, it.rdd)));
    let cached: BTreeSet<_> = cached.collect();
    for (index, (run, stage)) in runs.iter().zip(stages).enumerate() {
        let mut operators = match run.job.and_then(|job| job.listed_paths) {
            Some(paths) => vec![PlanOperator { files: Some(paths), ..of(Kind::ListFiles) }.into()],
            None if reads_footers(run, stage) => vec![of(Kind::InferSchema).into()],
            None if run.stage.operators.is_empty() => {
                let mut operators = of_rdds(log, run, |rdd| cached.contains(&(index, rdd)));
                add_figures_and_ending(&mut operators, run, stage);
                operators
            }
            None => run.stage.operators.clone(),
        };
        time_python(&mut operators, stage);
        stage.operators = operators;
    }
}

/// Spark opens Parquet's footers in a job of its own, which counts nothing as read or written.
fn reads_footers(run: &StageRun, stage: &Stage) -> bool {
    let call = run.stage.name.split_once(" at ").map(|it| it.0);
    matches!(call, Some("parquet" | "load" | "sql" | "table"))
        && stage.query.is_none()
        && stage.total(|it| it.bytes_read() + it.output_bytes + it.shuffle_write_bytes) == 0
}

fn of(kind: Kind) -> PlanOperator {
    PlanOperator { kind, ..PlanOperator::default() }
}

/// A stage lists every ancestor, even those that a cached RDD saved it from computing.
fn of_rdds(log: &Recording, run: &StageRun, was_cached: impl Fn(u32) -> bool) -> Vec<Operator> {
    let (mut needed, mut computed) = (BTreeSet::from_iter(run.rdd()), Vec::new());
    for rdd in run.stage.rdds.iter().rev().filter_map(|&id| log.rdd(id)) {
        if needed.contains(&rdd.id) {
            needed.extend(rdd.parents.iter().filter(|_| !was_cached(rdd.id)));
            computed.push(rdd);
        }
    }
    // One place is kept for what the stage ends in.
    computed.truncate(limits::PLAN_OPERATORS.most as usize - 1);
    let (mut operators, mut latest) = (Vec::<Operator>::new(), BTreeMap::<u32, Vec<u32>>::new());
    for rdd in computed.into_iter().rev() {
        let parents = rdd.parents.iter().filter_map(|parent| latest.remove(parent));
        let mut inputs: Vec<u32> = parents.flatten().collect();
        let kind = if was_cached(rdd.id) { Some(Kind::CacheScan) } else { rdd.kind };
        let is_repeat = |&kind: &Kind| matches!(inputs[..], [one] if operators[one as usize].shared.kind == kind);
        if let Some(kind) = kind.filter(|kind| !is_repeat(kind)) {
            let inputs = std::mem::replace(&mut inputs, vec![operators.len() as u32]);
            let shared = PlanOperator { inputs, ..of(kind) };
            operators.push(Operator { table: rdd.table.clone(), ..shared.into() });
        }
        latest.insert(rdd.id, inputs);
    }
    operators
}

/// The tasks' own figures are those of the operators at the stage's two ends.
fn add_figures_and_ending(operators: &mut Vec<Operator>, run: &StageRun, stage: &Stage) {
    let total = |figure: fn(&TaskMetrics) -> u64| Some(stage.total(figure)).filter(|&it| it > 0);
    let read = [
        (Kind::Scan, total(|it| it.input_records.into()), total(|it| it.input_bytes)),
        (Kind::ShuffleRead, total(|it| it.shuffle_read_records.into()), None),
    ];
    for (kind, rows, bytes) in read {
        let mut all = operators.iter_mut().filter(|it| it.shared.kind == kind);
        if let (Some(only), None) = (all.next(), all.next()) {
            (only.shared.rows, only.shared.bytes) = (rows, bytes.map(Bytes));
        }
    }
    let Some(last) = operators.last() else { return };
    let reads_text = operators.iter().any(|it| {
        let format = it.table.as_ref().and_then(|table| table.format);
        it.shared.kind == Kind::Scan && format != Some(FileFormat::Columnar)
    });
    let kind = match () {
        () if last.shared.kind == Kind::Write => return,
        () if total(|it| it.shuffle_write_bytes).is_some() => Kind::ShuffleWrite,
        () if total(|it| it.output_bytes).is_some() => Kind::Write,
        () if run.stage.opens_files && stage.query.is_none() && reads_text => Kind::InferSchema,
        () => return,
    };
    let (inputs, bytes) =
        (vec![operators.len() as u32 - 1], total(|it| it.output_bytes).map(Bytes));
    operators.push(PlanOperator { inputs, bytes, ..of(kind) }.into());
}

/// Python runs in a process of its own, so its time is what the JVM spent on nothing else. It is
/// given to the function that saw the most rows.
fn time_python(operators: &mut [Operator], stage: &Stage) -> Option<()> {
    let all = |kind| operators.iter().enumerate().filter(move |it| it.1.shared.kind == kind);
    let (place, function) = all(Kind::Python).max_by_key(|it| it.1.shared.rows)?;
    (stage.total(|it| it.run_cpu_millis.into()) > 0).then_some(())?;
    let outside = time(stage.total(|it| {
        let accounted = [it.run_cpu_millis, it.garbage_collection_millis, it.fetch_wait_millis];
        accounted.into_iter().fold(it.run_millis, u32::saturating_sub).into()
    }) as f64);
    let scanned = stage.total(TaskMetrics::records_read) as f64;
    let sees_few = function.shared.rows.is_some_and(|rows| (rows as f64) < FEW_ROWS * scanned);
    let scanning =
        all(Kind::Scan).filter(|_| sees_few).map(|it| it.1.shared.time.unwrap_or(outside));
    operators[place].shared.time = Some(scanning.fold(outside, |left, scan| left - scan));
    Some(())
}
