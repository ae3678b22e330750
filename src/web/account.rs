//! What the page says of one run, simulated or recorded.

use serde::Serialize;

use crate::{
    run::{Outcome, Run, Summary},
    scenario::{Engine, Scenario},
    study::Kind,
    units::Time,
    wording,
};

#[derive(Serialize)]
pub(super) struct Account {
    answer: String,
    figures: Vec<KeyFigure>,
    views: Vec<View>,
    /// How many there ever were.
    workers: usize,
}

#[derive(Serialize)]
pub(super) struct KeyFigure {
    label: &'static str,
    value: String,
}

#[derive(Serialize)]
pub(super) struct View {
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
        Self {
            answer,
            figures: key_figures(scenario, &run.summary),
            views: Kind::offered(scenario, run).into_iter().map(View::of).collect(),
            workers: run.workers.len(),
        }
    }

    /// Nothing can be swept over what was recorded.
    #[cfg(feature = "page-logs")]
    pub fn recorded(scenario: &Scenario, run: &Run, answer: String) -> Self {
        let mut account = Self::of(scenario, run, answer);
        account.views.retain(|view| !view.sweep);
        account
    }
}

fn key_figures(scenario: &Scenario, summary: &Summary) -> Vec<KeyFigure> {
    let duration = |time: Time| wording::duration(time.seconds());
    let continuous = scenario.job.engine == Engine::Continuous;
    let ending = match (summary.outcome, summary.elapsed) {
        (Outcome::Failed, _) => ("Fails at", duration(summary.end)),
        (_, Some(Time::ZERO)) if continuous => ("Behind its input", "never".into()),
        (_, elapsed) => {
            let label = if continuous { "Caught up at" } else { "Elapsed" };
            (label, elapsed.map_or("never".into(), duration))
        }
    };
    let mut figures = vec![ending, ("Cost", wording::worker_time(summary.worker_seconds()))];
    if let Some(price) = scenario.cluster.price {
        figures.push(("Price", wording::decimal(price * summary.worker_seconds() / 3600.0, 2)));
    }
    let (ledger, paid) = (&summary.ledger, summary.paid.seconds());
    if paid > 0.0 {
        figures.push(("Useful time", wording::percent(ledger.useful.seconds() / paid)));
    }
    let reclaims = scenario.changes.iter().any(|change| change.is_share_reclaim());
    let lost = ledger.lost.total().seconds() / f64::from(summary.threads.max(1));
    if reclaims || lost > 0.0 {
        figures.push((
            "Work lost",
            if lost > 0.0 { wording::worker_time(lost) } else { "none".into() },
        ));
    }
    if reclaims {
        figures
            .push(("Whoever is owed waits", summary.owed_wait.map_or("for ever".into(), duration)));
    }
    if summary.spill.0 > 0 {
        figures.push(("Spill", wording::bytes(summary.spill.0 as f64)));
    }
    figures.into_iter().map(|(label, value)| KeyFigure { label, value }).collect()
}
