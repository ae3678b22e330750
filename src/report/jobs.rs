//! Each job's figures, in the published form.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{
    diagnose::pool::{waited_for, worst},
    dialect::PLAIN,
    figure::{Listing, Unit},
    run::{Ledger, Outcome, Run},
    scenario::Scenario,
    trial::Measures,
    units::Time,
    wording::{count, duration},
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
    /// The job that handed on most of the workers for which it had to wait.
    waited_for: Option<String>,
    /// From its arrival. It and `meets_deadline` are null for a job that has none.
    deadline: Option<Time>,
    meets_deadline: Option<bool>,
    /// What its log says that it took.
    recorded_elapsed: Option<Time>,
    /// For a continuous job, how long it was behind in all.
    behind: Option<f64>,
    worker_seconds: f64,
    peak_workers: u32,
    #[serde(flatten)]
    ledger: Ledger,
    attempts: u64,
    #[serde(skip)]
    ending: String,
    /// Whether the text has room for it.
    #[serde(skip)]
    is_shown: bool,
}

impl JobReport {
    /// None unless the run is a pool's.
    pub fn all(scenario: &Scenario, run: &Run) -> Option<Vec<Self>> {
        let pool = run.pool.as_ref()?;
        let jobs = pool.jobs.iter().zip(&run.summary.jobs).zip(Measures::from(run).jobs);
        let jobs = jobs.zip(&scenario.jobs).zip(waited_for(pool));
        let shown = worst(
            scenario,
            run,
            if pool.jobs.len() > MOST_ROWS { MOST_ROWS / 2 } else { MOST_ROWS },
        );
        let reports =
            jobs.enumerate().map(|(place, ((((job, totals), measure), written), holder))| {
                let summary = &totals.summary;
                Self {
                    name: job.name.clone(),
                    group: job.group.map(|group| pool.groups[group].name.clone()),
                    outcome: summary.outcome,
                    reason: summary.reason.as_ref().map(|it| PLAIN.reason(it)),
                    arrived: job.arrived,
                    elapsed: summary.elapsed,
                    waited: totals.waited,
                    waited_for: holder.map(|holder| pool.jobs[holder].name.clone()),
                    deadline: written.deadline,
                    meets_deadline: written.deadline.map(|it| measure.meets(written, it.seconds())),
                    recorded_elapsed: written.recorded.as_ref().map(|it| it.elapsed),
                    behind: measure.own.behind,
                    worker_seconds: summary.worker_seconds(),
                    peak_workers: summary.peak_workers,
                    ledger: summary.ledger,
                    attempts: summary.attempts,
                    ending: measure.ending(),
                    is_shown: shown.contains(&place),
                }
            });
        Some(reports.collect())
    }
}

/// More rows than this fill more than a screen.
const MOST_ROWS: usize = 24;

impl JobReport {
    pub fn is_stream(&self) -> bool {
        self.behind.is_some()
    }

    fn lost(&self, threads: u32) -> f64 {
        self.ledger.lost.total().seconds() / f64::from(threads)
    }

    fn is_late(&self) -> bool {
        self.meets_deadline == Some(false)
    }
}

/// Many jobs are told by group, and then only those that fared worst. `threads` are a worker's.
pub(super) fn write_jobs(
    jobs: &[JobReport],
    threads: u32,
    out: &mut fmt::Formatter,
) -> fmt::Result {
    let shown: Vec<_> = jobs.iter().filter(|job| job.is_shown).collect();
    if shown.len() < jobs.len() {
        write_groups(jobs, threads, out)?;
        write!(
            out,
            "\nThose that are late or wait longest; the JSON has all {}:",
            count(jobs.len() as u64)
        )?;
    }
    let mut list = Listing::of(&shown, PLAIN);
    list.add("job", Unit::Number, |job| &job.name);
    list.add("group", Unit::Number, |job| job.group.as_deref().unwrap_or_default());
    list.add("arrives", Unit::Seconds, |job| job.arrived);
    list.add("waits", Unit::Seconds, |job| job.waited);
    if shown.iter().any(|job| job.waited_for.is_some()) {
        list.add("for", Unit::Number, |job| job.waited_for.as_deref().unwrap_or_default());
    }
    list.add("result", Unit::Number, |job| &job.ending);
    if shown.iter().any(|job| job.deadline.is_some()) {
        list.add("deadline", Unit::Number, |job| {
            let verdict = if job.is_late() { "misses" } else { "meets" };
            job.deadline
                .map(|it| format!("{verdict} {}", duration(it.seconds())))
                .unwrap_or_default()
        });
    }
    list.add("cost", Unit::WorkerSeconds, |job| job.worker_seconds);
    list.add("lost", Unit::WorkerSeconds, |job| job.lost(threads));
    write!(out, "\n{}", list.table.text())
}

fn write_groups(jobs: &[JobReport], threads: u32, out: &mut fmt::Formatter) -> fmt::Result {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    jobs.iter().for_each(|job| groups.entry(job.group.as_deref()).or_default().push(job));
    let groups = Vec::from_iter(groups);
    let mut list = Listing::of(&groups, PLAIN);
    list.add("group", Unit::Number, |(name, _)| name.unwrap_or_default());
    list.add("jobs", Unit::Count, |(_, jobs)| jobs.len() as u64);
    list.add("longest_wait", Unit::Seconds, |(_, jobs)| jobs.iter().map(|it| it.waited).max());
    if jobs.iter().any(|job| job.deadline.is_some()) {
        list.add("late", Unit::Count, |(_, jobs)| {
            jobs.iter().filter(|it| it.is_late()).count() as u64
        });
    }
    list.add("cost", Unit::WorkerSeconds, |(_, jobs)| {
        jobs.iter().map(|it| it.worker_seconds).sum::<f64>()
    });
    list.add("lost", Unit::WorkerSeconds, |(_, jobs)| {
        jobs.iter().map(|it| it.lost(threads)).sum::<f64>()
    });
    write!(out, "\n{}", list.table.text())
}
