//! Stored input that is read more often than the job needs.

use std::collections::BTreeMap;

use super::{
    Cause, Facts, Finding,
    operators::{Culprit, Site},
    share,
    survey::Survey,
};
use crate::{
    scenario::{FileFormat, OperatorKind as Kind},
    units::{Bytes, Time},
};

/// A smaller input is read again sooner than it is cached.
const LEAST_INPUT: Bytes = Bytes::mebibytes(16);

/// Two rounds may come to fewer rows than these by chance.
const FEWEST_ROWS: u64 = 1000;
/// Even packed text is parsed faster than this. A slower round is doing more than reading.
const SLOWEST_RATE: Bytes = Bytes::mebibytes(2);

/// Seconds to pack a row of a few columns into a query's cache, which no log of a job without one shows.
const CACHING_A_ROW: f64 = 2e-6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RepeatedRead {
    pub readings: u64,
    pub size: Bytes,
    /// What all the workers together may cache, where that is known.
    pub room: Option<Bytes>,
    /// It is parsed at each reading.
    pub is_text: bool,
    /// Filling a cache would take back much of what it saves.
    is_dear_to_keep: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RepeatedWork {
    pub queries: u64,
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InferredSchema {
    pub size: Bytes,
}

impl RepeatedRead {
    pub fn fits(&self) -> bool {
        self.room.is_none_or(|room| self.size <= room)
    }
}

/// What it really read, which for a columnar file may be a small part.
fn size(survey: &Survey, scan: Site) -> Bytes {
    let read: Bytes = survey.completed[scan.round].iter().map(|attempt| attempt.usage.bytes).sum();
    let alike = scan.plan.all(Kind::Scan).filter(|it| it.1.reading == scan.reading).count();
    let read = Bytes(read.0 / if scan.reading.is_some() { alike as u64 } else { 1 });
    // Newer readers of Parquet count only its footers.
    let is_counted = read.0 >= scan.rows.unwrap_or(0) / 64;
    scan.bytes.map_or(read, |files| if is_counted { files.min(read) } else { files })
}

/// None for an RDD, whose rows are kept as they are.
fn rows_to_keep<'a>(survey: &Survey<'a>, scan: Site<'a>) -> Option<u64> {
    let filter = survey.operators.downstream(scan).next().filter(|it| it.kind == Kind::Filter);
    scan.plan.query.and(filter.unwrap_or(scan).rows)
}

pub(super) fn inferred_schema(survey: &Survey) -> Option<Finding> {
    let passes =
        survey.operators.of_kind(Kind::Scan).filter(|site| site.plan.has(Kind::InferSchema));
    let finding = survey.blame(passes.map(|site| {
        let facts = Facts::InferredSchema(InferredSchema { size: size(survey, site) });
        Culprit { site, facts, waste: vec![(site.round, 1.0)] }
    }))?;
    Some(finding.because(Cause::InferredSchema))
}

pub(super) fn repeated_read<'a>(survey: &Survey<'a>) -> Option<Finding> {
    let mut inputs = BTreeMap::<u32, Vec<Site<'a>>>::new();
    for scan in survey.operators.of_kind(Kind::Scan) {
        scan.reading.into_iter().for_each(|reading| inputs.entry(reading).or_default().push(scan));
    }
    let room = survey.run.memory.map(|it| it.budget.scaled(survey.run.summary.peak_workers.into()));
    let culprit = |mut scans: Vec<Site<'a>>| {
        // Where it is not timed, reading takes no longer than the quickest of the rounds that do it.
        let seconds = |scan: &Site| scan.time.unwrap_or(scan.plan.work).seconds();
        let quickest = scans.iter().map(seconds).fold(f64::INFINITY, f64::min);
        scans.retain(|scan| !scan.plan.has(Kind::InferSchema));
        let (site, readings) = (*scans.get(1)?, scans.len() as u64);
        let is_text = site.format != Some(FileFormat::Columnar);
        // A platform's own cache may serve the later ones, whose bytes then go uncounted.
        let size = scans.iter().map(|&scan| size(survey, scan)).max()?;
        let once = quickest.min(Time::to_move(size, SLOWEST_RATE).seconds());
        let kept = scans.iter().filter_map(|&scan| rows_to_keep(survey, scan)).max().unwrap_or(0);
        let is_dear_to_keep = kept as f64 * CACHING_A_ROW > once * (readings - 1) as f64 / 2.0;
        let facts = RepeatedRead { readings, size, room, is_text, is_dear_to_keep };
        // Columns are read from their files about as fast as from a cache on disk, so where memory
        // cannot hold them, only a query that could do with one pass has anything to gain.
        let is_of_one_query =
            scans.iter().all(|it| it.plan.query.is_some_and(|it| Some(it) == site.plan.query));
        (facts.size >= LEAST_INPUT && (is_text || facts.fits() || is_of_one_query)).then_some(())?;
        let waste = scans[1..].iter().map(|it| (it.round, share(once, it.plan.work.seconds())));
        Some(Culprit { site, waste: waste.collect(), facts: Facts::RepeatedRead(facts) })
    };
    let finding = survey.blame(inputs.into_values().filter_map(culprit))?;
    Some(match &finding.facts {
        Facts::RepeatedRead(facts) if facts.is_text && facts.fits() && !facts.is_dear_to_keep => {
            finding
        }
        _ => finding.with_no_known_saving(),
    })
}

/// Rounds of several queries that take one table through the same steps, to the same rows at each.
pub(super) fn repeated_work<'a>(survey: &Survey<'a>) -> Option<Finding> {
    let mut alike = BTreeMap::<Vec<_>, Vec<Site<'a>>>::new();
    for end in survey.operators.of_kind(Kind::ShuffleWrite) {
        let (plan, has) = (end.plan, |kind| end.plan.has(kind));
        let is_costly = [Kind::Aggregate, Kind::BroadcastJoin, Kind::Python].into_iter().any(has);
        let is_fresh = has(Kind::Scan) && !has(Kind::ShuffleRead) && !has(Kind::CacheScan);
        if is_costly
            && is_fresh
            && plan.batch.is_none()
            && end.table.is_some()
            && end.rows >= Some(FEWEST_ROWS)
        {
            let steps = plan.operators.iter().map(|it| (it.kind as u8, it.table, it.rows));
            alike.entry(steps.collect()).or_default().push(end);
        }
    }
    let culprit = |mut ends: Vec<Site<'a>>| {
        ends.dedup_by_key(|end| end.plan.query);
        let site = *ends.get(1)?;
        let facts = RepeatedWork { queries: ends.len() as u64, rows: site.rows? };
        let waste = ends[1..].iter().map(|end| (end.round, 1.0)).collect();
        Some(Culprit { site, waste, facts: Facts::RepeatedWork(facts) })
    };
    Some(survey.blame(alike.into_values().filter_map(culprit))?.with_no_known_saving())
}
