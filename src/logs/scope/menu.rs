//! The parts of an application that the page offers.

use std::collections::BTreeMap;

use super::Scope;
use crate::{
    logs::recording::{Millis, Recording, Stage},
    order,
    scenario::{LogEngine, OperatorKind},
    wording,
};

/// A menu shows only the longest so many queries, and as many jobs.
const MOST_OFFERED: usize = 100;

/// The whole application, then its longest queries and jobs, each with a label, and a sentence if
/// there are more than these. A part is as long as what opening it shows: its jobs that ran tasks.
pub(crate) fn scopes(log: &Recording) -> (Vec<(Scope, String)>, Option<String>) {
    let mut work_ends = BTreeMap::<u32, Millis>::new();
    for task in &log.tasks {
        work_ends
            .entry(task.stage)
            .and_modify(|end| *end = task.finished.max(*end))
            .or_insert(task.finished);
    }
    let mut queries = BTreeMap::<u64, (Millis, Millis, bool)>::new();
    let mut jobs = Vec::new();
    for job in &log.jobs {
        let Some(from) = job.submitted else { continue };
        // A stage that an earlier job still ran is that job's work.
        let is_its_own = |id: &&u32| {
            let submitted =
                log.stage(**id).and_then(|it| it.attempts.iter().find_map(|it| it.submitted));
            submitted.is_none_or(|at| at >= from)
        };
        let worked = job.stages.iter().filter(is_its_own).filter_map(|id| work_ends.get(id)).max();
        let until = job.ended.or(worked.copied()).unwrap_or(from).max(from);
        if let Some(id) = log.statement_of(job) {
            let span = queries.entry(id).or_insert((from, until, false));
            *span = (span.0.min(from), span.1.max(until), span.2 || worked.is_some());
        }
        let last_stage = job.stages.last().and_then(|&id| log.stage(id)).map(|it| it.name.as_str());
        let about = job.description.as_deref().or(last_stage).unwrap_or_default();
        if worked.is_some() && log.jobs.len() > 1 {
            jobs.push((until - from, Scope::Job(job.id), about));
        }
    }
    let labels = query_labels(log);
    let queries = queries.into_iter().filter(|(_, span)| span.2).map(|(id, (from, until, _))| {
        (until - from, Scope::Query(id), labels.get(&id).map_or("", String::as_str))
    });
    if log.engine() == LogEngine::Hadoop {
        return (vec![(Scope::Application, "The whole job".into())], None);
    }
    let (mut all, mut more) = (vec![(Scope::Application, "The whole application".into())], vec![]);
    for (mut parts, noun) in [(queries.collect::<Vec<_>>(), "queries"), (jobs, "jobs")] {
        let count = wording::count(parts.len() as u64);
        more.extend(
            (parts.len() > MOST_OFFERED).then(|| format!("{MOST_OFFERED} of {count} {noun}")),
        );
        parts.sort_by_key(|part| std::cmp::Reverse(part.0));
        all.extend(parts.into_iter().take(MOST_OFFERED).map(|(length, scope, about)| {
            let about: String = wording::printable(about).chars().take(60).collect();
            let (name, length) = (wording::capitalized(&scope.id()), length as f64 / 1000.0);
            (scope, format!("{name} ({}) {about}", wording::duration(length)))
        }));
    }
    let listed = wording::list(&more);
    let note = format!("The menu has the longest {listed}. The command line opens any.");
    (all, (!more.is_empty()).then_some(note))
}

/// A statement's own description, or else its action and tables. A notebook describes all its
/// statements by their cell, and PySpark by one line of Java.
fn query_labels(log: &Recording) -> BTreeMap<u64, String> {
    let mut uses = BTreeMap::<&str, u32>::new();
    for query in log.queries.iter().filter(|query| query.root.is_none()) {
        *uses.entry(&query.description).or_default() += 1;
    }
    let mut stages = BTreeMap::<u64, Vec<&Stage>>::new();
    for job in &log.jobs {
        let Some(statement) = log.statement_of(job) else { continue };
        stages
            .entry(statement)
            .or_default()
            .extend(job.stages.iter().filter_map(|&id| log.stage(id)));
    }
    let label = |(id, stages): (u64, Vec<&Stage>)| {
        let description = log.query(id).map_or("", |query| &query.description);
        let tables = |kinds: &[OperatorKind]| {
            let all = stages.iter().flat_map(|stage| &stage.operators);
            let tables =
                all.filter(|it| kinds.contains(&it.shared.kind)).filter_map(|it| it.table.as_ref());
            Vec::from_iter(order::set_of(tables.map(|table| &*table.name))).join(", ")
        };
        let (read, written) = (
            tables(&[OperatorKind::Scan, OperatorKind::DatabaseScan]),
            tables(&[OperatorKind::Write]),
        );
        let action =
            stages.last().and_then(|stage| stage.name.split(' ').next()).unwrap_or_default();
        let tells = uses.get(description) == Some(&1) && !description.ends_with(".java:0");
        let label = match () {
            () if tells || (read.is_empty() && written.is_empty()) => description.into(),
            () if written.is_empty() => format!("{action} of {read}"),
            () if read.is_empty() => format!("write {written}"),
            () => format!("write {written} from {read}"),
        };
        (id, label)
    };
    stages.into_iter().map(label).collect()
}
