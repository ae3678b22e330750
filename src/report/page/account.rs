//! What the page says of one run, simulated or recorded.

use serde::Serialize;

use crate::{
    dialect::{Dialect, NO_FINDINGS, money},
    plots::Kind,
    report::{Report, answer::Answer},
    run::{Outcome, Run},
    scenario::{Engine, Scenario},
    trial::{Measure, Measures, Status, bill::Bill, stream::Headroom},
    wording::{self, duration},
};

/// A pool of more jobs than this has only its totals among the key figures.
const MOST_JOBS_LISTED: usize = 4;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Account {
    /// The answer's first sentence, and the rest of it.
    pub headline: String,
    pub detail: String,
    /// Only where the headline is a log's first finding, or its lack of any: what became of the run.
    pub fate: Option<String>,
    pub figures: Vec<KeyFigure>,
    views: Vec<View>,
    /// How many there ever were.
    workers: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct KeyFigure {
    pub label: String,
    pub value: String,
    /// For comparing runs. None where a ratio would mislead, as for the cost of a job that failed.
    #[serde(skip)]
    pub amount: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct View {
    kind: &'static str,
    label: String,
    sweep: bool,
}

impl View {
    pub fn of(kind: Kind, dialect: Dialect) -> Self {
        Self { kind: kind.name(), label: kind.label(dialect), sweep: kind.is_sweep() }
    }
}

impl Account {
    pub fn of(scenario: &Scenario, run: &Run, report: &Report) -> Self {
        let Answer { recorded, simulated } = &report.answer;
        let answer = if recorded.is_empty() { simulated } else { recorded };
        // Whoever brings the log of a job that finished knows how long it took.
        let knows_its_fate = !recorded.is_empty() && report.outcome == Outcome::Finished;
        let (headline, detail) = match report.findings.first().map(|first| &first.told.telling) {
            _ if !knows_its_fate => (
                answer.first().cloned().unwrap_or_default(),
                answer.get(1..).unwrap_or_default().join(" "),
            ),
            Some(first) => (format!("{}.", first.title), first.explanation.clone()),
            None => (NO_FINDINGS.into(), String::new()),
        };
        Self {
            headline,
            detail,
            fate: knows_its_fate.then(|| recorded.join(" ")),
            figures: key_figures(scenario, run, false),
            views: Kind::offered(scenario, run)
                .into_iter()
                .map(|kind| View::of(kind, Dialect::of(scenario)))
                .collect(),
            workers: run.workers.len(),
        }
    }

    /// Adds a view that is of more than this run.
    #[cfg(feature = "page-logs")]
    pub fn offer(&mut self, kind: &'static str, label: &'static str) {
        self.views.push(View { kind, label: label.into(), sweep: false });
    }

    /// Nothing can be swept over what was recorded.
    #[cfg(any(test, feature = "page-logs"))]
    pub fn recorded(run: &Run, scenario: &Scenario, report: &Report) -> Self {
        let unalterable = Scenario { changes: Vec::new(), ..scenario.clone() };
        let mut account = Self::of(&unalterable, run, report);
        account.views.retain(|view| !view.sweep);
        account
    }
}

/// Summed time is said by the worker, or else `by_thread`.
pub(super) fn key_figures(scenario: &Scenario, run: &Run, by_thread: bool) -> Vec<KeyFigure> {
    let (summary, measure) = (&run.summary, Measure::from(run));
    let mut figures = Vec::new();
    let mut add = |label: &str, amount: Option<f64>, value: String| {
        let amount = amount.filter(|_| summary.outcome == Outcome::Finished);
        figures.push(KeyFigure { label: label.into(), value, amount });
    };
    let continuous = scenario.job.engine == Engine::Continuous;
    if continuous && !scenario.job.is_measured() {
        add("Headroom", None, "not known".into());
        return figures;
    }
    let label = if continuous { "Caught up at" } else { "Elapsed" };
    let jobs = Measures::from(run).jobs;
    let is_listed = (1..=MOST_JOBS_LISTED).contains(&jobs.len());
    for (written, job) in scenario.jobs.iter().zip(&jobs).filter(|_| is_listed) {
        add(&written.name, job.own.time_spent(), job.ending());
    }
    match (summary.outcome, measure.elapsed, measure.would_catch_up) {
        _ if is_listed => {}
        (Outcome::Failed, ..) if scenario.is_pool() => add(label, None, "a job fails".into()),
        (Outcome::Failed, ..) => add("Fails at", None, duration(summary.end.seconds())),
        (Outcome::CutOff, ..) if run.is_recorded => {
            add("Cut off at", None, duration(summary.end.seconds()))
        }
        (Outcome::CutOff, ..) => add(label, None, "not known".into()),
        (_, Some(time), _) if scenario.is_cut_off() => {
            add("Reaches the log's end at", Some(time), duration(time))
        }
        (_, Some(0.0), _) if continuous => add(label, None, "never behind".into()),
        (_, Some(time), _) => add(label, Some(time), duration(time)),
        (_, _, Some(time)) => add(label, None, format!("about {}", duration(time))),
        _ if measure.status == Status::Late => add(label, None, "not yet".into()),
        _ => add(label, None, "never".into()),
    }
    if let Some(behind) = measure.behind.filter(|&behind| behind > 0.0) {
        add("Time spent behind", Some(behind), duration(behind));
    }
    if let Some(room) = Headroom::of(scenario, run) {
        add("Headroom", None, wording::percent(room.spare()));
    }
    // Thread time, so that a change is true of workers of any size.
    let Dialect { worker, thread, .. } = Dialect::of(scenario);
    let summed = |seconds: f64| match by_thread {
        true => thread.time(seconds),
        false => worker.time(seconds / f64::from(summary.threads.max(1))),
    };
    add("Cost", Some(summary.paid.seconds()), summed(summary.paid.seconds()));
    if let Some(price) = Bill::price(scenario, run) {
        add("Price", Some(price), money(scenario, price));
    }
    // A log has its own account of where the time went.
    if summary.paid.0 > 0 && scenario.recorded.is_none() {
        let useful = summary.ledger.useful.seconds() / summary.paid.seconds();
        add("Useful time", None, wording::percent(useful));
    }
    let reclaims =
        scenario.changes.iter().any(|change| change.is_share_reclaim()) || scenario.has_shares();
    let lost = summary.ledger.lost.total().seconds();
    if reclaims || lost > 0.0 {
        add("Work lost", Some(lost), if lost > 0.0 { summed(lost) } else { "none".into() });
    }
    if reclaims {
        let wait = measure.owed_wait;
        let label = if scenario.is_pool() { "Longest wait for a share" } else { "Time to reclaim" };
        add(label, wait, wait.map_or("for ever".into(), duration));
    }
    if summary.spill.0 > 0 {
        add("Spill", Some(summary.spill.0 as f64), wording::bytes(summary.spill.0 as f64));
    }
    figures
}
