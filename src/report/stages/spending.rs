//! All that was paid, in five parts.

use serde::Serialize;

use crate::{
    diagnose::stretches::Stretch,
    dialect::{Dialect, money},
    order,
    run::Run,
    scenario::Scenario,
    trial::{bill::Bill, cost, measure::Measure},
    wording::{percents, plural},
};

const BAR_WIDTH: f64 = 60.0;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Part {
    pub part: &'static str,
    /// Its name and its share, for people.
    pub label: String,
    pub share: f64,
    pub cost: f64,
}

pub(super) fn parts(scenario: &Scenario, run: &Run, stretches: &[Stretch]) -> Vec<Part> {
    let ledger = &run.summary.ledger;
    let pauses = stretches.iter().filter(|stretch| stretch.running == 0.0);
    let paused: f64 = pauses.map(|stretch| stretch.ready * stretch.seconds()).sum();
    let driver = paused.min(ledger.idle.seconds());
    let held = run.held_waiting();
    let Dialect { worker, coordinator, .. } = Dialect::of(scenario);
    let idle = &match held.0 {
        0 => format!("idle {worker}s"),
        _ => format!("{worker}s idle or waiting for input"),
    };
    let coordinating = &format!("{coordinator} time");
    let useful = ledger.useful + ledger.overhead - held;
    let parts = [
        ("useful", "useful work and its overhead", useful.seconds()),
        ("driver", coordinating, driver),
        ("idle", idle, (ledger.idle + held).seconds() - driver),
        ("starting", "starting", ledger.starting.seconds()),
        ("lost", "lost work", ledger.lost.total().seconds()),
    ];
    let whole = parts.iter().map(|part| part.2).sum::<f64>().max(1e-9);
    let paid = cost::cost(scenario, scenario, &Measure::priced(scenario, run));

    let part = |((part, name, seconds), said): ((_, &str, f64), String)| {
        let share = seconds / whole;
        let label = format!("{name} {said}");
        Part { part, label, share, cost: share * paid }
    };
    parts.into_iter().zip(percents(&parts.map(|part| part.2))).map(part).collect()
}

/// The bar and its legend, on two lines.
pub(super) fn bar(parts: &[Part]) -> String {
    let (mut bar, mut legend, mut so_far) = (String::new(), Vec::new(), 0.0);
    for (part, fill) in parts.iter().zip(["█", "▓", "░", "▒", "x"]) {
        let cells = |share: f64| (share * BAR_WIDTH).round() as usize;
        bar += &fill.repeat(cells(so_far + part.share) - cells(so_far));
        so_far += part.share;
        legend.extend((part.share >= 0.0005).then(|| format!("{fill} {}", part.label)));
    }
    format!("  {bar}\n  {}\n", legend.join("   "))
}

/// `41 executor-minutes on 8 machines`, with the price where there is one.
pub(super) fn bill(scenario: &Scenario, run: &Run) -> String {
    let machines = order::set_of(run.workers.iter().map(|life| life.machine)).len() as u64;
    let price = Bill::price(scenario, run).map(|price| format!(" ({})", money(scenario, price)));
    let time = Dialect::of(scenario).worker.time(run.summary.worker_seconds());
    format!("{time}{} on {}", price.unwrap_or_default(), plural(machines, "machine"))
}
