//! What the page says of one run, simulated or recorded.

use serde::Serialize;

use crate::{
    dialect::{Vocabulary, money},
    plots::Kind,
    run::{Outcome, Run},
    scenario::{Engine, Scenario},
    trial::{Measure, Measures, Status, bill::Bill},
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
    label: &'static str,
    sweep: bool,
}

impl View {
    pub fn of(kind: Kind) -> Self {
        Self { kind: kind.name(), label: kind.label(), sweep: kind.is_sweep() }
    }
}

impl Account {
    pub fn of(scenario: &Scenario, run: &Run, answer: String) -> Self {
        let (headline, detail) = answer.split_at(first_sentence(&answer));
        let vocabulary = Vocabulary::of(scenario);
        let reworded = |it: KeyFigure| KeyFigure { value: vocabulary.say(&it.value), ..it };
        Self {
            headline: headline.into(),
            detail: detail.trim().into(),
            figures: key_figures(scenario, run).into_iter().map(reworded).collect(),
            views: Kind::offered(scenario, run).into_iter().map(View::of).collect(),
            workers: run.workers.len(),
        }
    }

    /// Adds a view that is of more than this run.
    #[cfg(feature = "page-logs")]
    pub fn offer(&mut self, kind: &'static str, label: &'static str) {
        self.views.push(View { kind, label, sweep: false });
    }

    /// Nothing can be swept over what was recorded.
    #[cfg(feature = "page-logs")]
    pub fn recorded(scenario: &Scenario, run: &Run, answer: String) -> Self {
        let mut account = Self::of(scenario, run, answer);
        account.views.retain(|view| !view.sweep);
        account
    }
}

/// The length of the first sentence. A stop inside a quoted name ends none.
pub(super) fn first_sentence(text: &str) -> usize {
    let is_outside_quotes = |&end: &usize| {
        let opening = text[..end].rfind(" '");
        opening.is_none_or(|opening| text[opening + 2..end].contains('\''))
    };
    text.match_indices(". ").map(|(stop, _)| stop + 1).find(is_outside_quotes).unwrap_or(text.len())
}

pub(super) fn key_figures(scenario: &Scenario, run: &Run) -> Vec<KeyFigure> {
    let (summary, measure) = (&run.summary, Measure::from(run));
    let mut figures = Vec::new();
    let mut add = |label: &str, amount: Option<f64>, value: String| {
        let amount = amount.filter(|_| summary.outcome == Outcome::Finished);
        figures.push(KeyFigure { label: label.into(), value, amount });
    };
    let continuous = scenario.job.engine == Engine::Continuous;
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
    // Thread time, so that a change is true of workers of any size.
    add("Cost", Some(summary.paid.seconds()), wording::worker_time(measure.worker_seconds));
    if let Some(price) = Bill::price(scenario, run) {
        add("Price", Some(price), money(scenario, price));
    }
    if summary.paid.0 > 0 {
        let useful = summary.ledger.useful.seconds() / summary.paid.seconds();
        add("Useful time", None, wording::percent(useful));
    }
    let reclaims = scenario.changes.iter().any(|change| change.is_share_reclaim())
        || Kind::Grace.suits(scenario);
    let lost = measure.lost_worker_seconds();
    if reclaims || lost > 0.0 {
        add(
            "Work lost",
            Some(lost),
            if lost > 0.0 { wording::worker_time(lost) } else { "none".into() },
        );
    }
    if reclaims {
        let wait = measure.owed_wait;
        add("Time to reclaim", wait, wait.map_or("for ever".into(), duration));
    }
    if summary.spill.0 > 0 {
        add("Spill", Some(summary.spill.0 as f64), wording::bytes(summary.spill.0 as f64));
    }
    figures
}
