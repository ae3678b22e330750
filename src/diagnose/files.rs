//! Files so small that the time goes to opening and closing them.

use super::{
    Cause, Facts, Finding,
    operators::{Culprit, Site},
    share,
    survey::Survey,
};
use crate::{
    scenario::OperatorKind as Kind,
    units::{Bytes, Time},
};

/// Spark reckons that opening a file costs as much as reading twice this.
const SMALL: Bytes = Bytes::mebibytes(2);
/// Fewer files than these, or than a few for each thread, are not worth gathering.
const MANY: u64 = 100;
const FOR_EACH_THREAD: u64 = 4;
/// Even text is read and written faster than this by one thread,
const SLOW_RATE: Bytes = Bytes::mebibytes(10);
/// and even an object store opens or closes a file within this many seconds.
const SLOW_OPENING: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SmallFiles {
    pub files: u64,
    pub bytes: Bytes,
    /// Only for a write that divides its rows among folders.
    pub folders: Option<u64>,
}

pub(super) fn small_input_files(survey: &Survey) -> Option<Finding> {
    let finding = small_files(survey, Kind::Scan, Facts::SmallInputFiles)?;
    Some(finding.because(Cause::SmallFiles))
}

pub(super) fn small_output_files(survey: &Survey) -> Option<Finding> {
    small_files(survey, Kind::Write, Facts::SmallOutputFiles)
}

fn small_files<'a>(
    survey: &Survey<'a>,
    kind: Kind,
    facts: fn(SmallFiles) -> Facts,
) -> Option<Finding> {
    let threads =
        u64::from(survey.run.summary.peak_workers) * u64::from(survey.run.summary.threads);
    let culprit = |site: Site<'a>| {
        let pieces = &survey.completed[site.round];
        let is_alone = site.plan.all(kind).count() == 1;
        let read = pieces.iter().map(|attempt| attempt.usage.bytes).sum::<Bytes>();
        let bytes = site.bytes.or((is_alone && kind == Kind::Scan).then_some(read))?;
        // An RDD has a piece for each file.
        let files =
            site.files.or((is_alone && site.plan.query.is_none()).then_some(pieces.len() as u64))?;
        let fewest =
            MANY.max(FOR_EACH_THREAD * threads).max(site.folders.unwrap_or(0).saturating_mul(2));
        (files >= fewest && bytes > Bytes::ZERO && bytes.0 / files < SMALL.0).then_some(())?;

        let others =
            site.plan.operators.iter().filter(|it| it.kind != kind).filter_map(|it| it.time);
        let unexplained = site.plan.work - others.sum::<Time>() - Time::to_move(bytes, SLOW_RATE);
        let opening = unexplained.seconds().min(SLOW_OPENING * files as f64);
        let waste = vec![(site.round, share(opening, site.plan.work.seconds()))];
        Some(Culprit {
            site,
            facts: facts(SmallFiles { files, bytes, folders: site.folders }),
            waste,
        })
    };
    Some(survey.blame(survey.operators.of_kind(kind).filter_map(culprit))?.with_no_known_saving())
}
