//! Each job's figures, in the published form.

use std::fmt;

use serde::Serialize;

use crate::{
    figure::{Table, Unit},
    run::{Ledger, Outcome, Run},
    trial::Measures,
    units::Time,
};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct JobReport {
    name: String,
    group: Option<String>,
    outcome: Outcome,
    reason: Option<String>,
    arrived: Time,
    /// From its arrival.
    elapsed: Option<Time>,
    /// For its first worker.
    waited: Time,
    /// For a continuous job, how long it was behind in all.
    behind: Option<f64>,
    worker_seconds: f64,
    peak_workers: u32,
    #[serde(flatten)]
    ledger: Ledger,
    attempts: u64,
    #[serde(skip)]
    ending: String,
}

impl JobReport {
    /// None unless the run is a pool's.
    pub fn all(run: &Run) -> Option<Vec<Self>> {
        let pool = run.pool.as_ref()?;
        let jobs = pool.jobs.iter().zip(&run.summary.jobs).zip(Measures::from(run).jobs);
        let reports = jobs.map(|((job, totals), measure)| {
            let summary = &totals.summary;
            Self {
                name: job.name.clone(),
                group: job.group.map(|group| pool.groups[group].name.clone()),
                outcome: summary.outcome,
                reason: summary.reason.as_ref().map(|it| crate::dialect::PLAIN.reason(it)),
                arrived: job.arrived,
                elapsed: summary.elapsed,
                waited: totals.waited,
                behind: measure.own.behind,
                worker_seconds: summary.worker_seconds(),
                peak_workers: summary.peak_workers,
                ledger: summary.ledger,
                attempts: summary.attempts,
                ending: measure.ending(),
            }
        });
        Some(reports.collect())
    }
}

/// `threads` are those of a worker.
pub(super) fn write_jobs(
    jobs: &[JobReport],
    threads: u32,
    out: &mut fmt::Formatter,
) -> fmt::Result {
    let mut table = Table::new(&[
        ("job", Unit::Number),
        ("group", Unit::Number),
        ("arrives", Unit::Seconds),
        ("waits", Unit::Seconds),
        ("result", Unit::Number),
        ("cost", Unit::WorkerSeconds),
        ("lost", Unit::WorkerSeconds),
    ]);
    table.rows.extend(jobs.iter().map(|job| {
        vec![
            job.name.as_str().into(),
            job.group.as_deref().unwrap_or_default().into(),
            job.arrived.seconds().into(),
            job.waited.seconds().into(),
            job.ending.as_str().into(),
            job.worker_seconds.into(),
            (job.ledger.lost.total().seconds() / f64::from(threads)).into(),
        ]
    }));
    write!(out, "\n{}", table.text())
}
