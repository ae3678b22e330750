//! The driver's time after a write's last task, in which it moves the files into place.

use std::collections::BTreeMap;

use super::{lanes::Lanes, stages::StageRun};
use crate::{
    logs::recording::{Millis, Recording},
    scenario::OperatorKind,
};

/// By stage: when the commit ended, for one that was the last of a query that wrote.
pub(super) fn ends(log: &Recording, runs: &[StageRun], lanes: &Lanes) -> Vec<Option<Millis>> {
    // By query, whether a statement or one that runs for it.
    let mut last_stages = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        let end = (run.finished(log, lanes), index);
        for query in run.job.iter().flat_map(|job| [job.query, log.statement_of(job)]).flatten() {
            let last = last_stages.entry(query).or_insert(end);
            *last = end.max(*last);
        }
    }
    let mut ends = vec![None; runs.len()];
    for (query, (_, index)) in last_stages {
        let run = &runs[index];
        let wrote = run.stage.operators.iter().any(|it| it.shared.kind == OperatorKind::Write)
            || run.attempts.iter().any(|&(task, _)| log.tasks[task].metrics.output_bytes > 0);
        let commits = wrote && run.job.is_some_and(|it| it.batch.is_none() && it.failure.is_none());
        let ended = log.query(query).and_then(|query| query.ended).filter(|_| commits);
        ends[index] = ends[index].max(ended);
    }
    ends
}
