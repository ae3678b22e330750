//! Prices, costs and their odds.

use super::Dialect;
use crate::{
    scenario::Scenario,
    trial::{Risk, bill::Bill},
    wording::{self, duration, percent},
};

/// An amount with the scenario's currency.
pub(crate) fn money(scenario: &Scenario, amount: f64) -> String {
    let billing = scenario.cluster.billing.as_ref();
    let currency = billing.and_then(|it| it.currency.as_deref()).unwrap_or_default();
    format!("{} {currency}", wording::price(amount)).trim_end().into()
}

/// An amount as the cost model gives it.
pub(crate) fn cost(now: &Scenario, cost: f64) -> String {
    match now.cluster.has_rates() {
        true => money(now, cost),
        false => Dialect::of(now).worker.time(cost * 3600.0),
    }
}

/// An amount as [`Risk::cost`] gives it.
pub(crate) fn risked_cost(scenario: &Scenario, cost: f64) -> String {
    match scenario.cluster.has_rates() {
        true => format!("a price of {}", money(scenario, cost)),
        false => Dialect::of(scenario).worker.time(cost),
    }
}

impl Bill {
    /// The total and what it is made of, if there is one.
    pub fn words(&self, scenario: &Scenario) -> Option<String> {
        let coordinator = Dialect::of(scenario).coordinator;
        let mut words = money(scenario, self.total?);
        let Some(billing) = &scenario.cluster.billing else { return Some(words) };
        let used = [
            (billing.core_hour, self.core_hours, "core-hours"),
            (billing.gib_hour, self.gib_hours, "GiB-hours"),
            (billing.machine_hour, self.machine_hours, "machine-hours"),
        ];
        let used = used.into_iter().filter(|part| part.0.is_some());
        let used: Vec<_> = used.map(|it| format!("{} {}", wording::number(it.1), it.2)).collect();
        if !used.is_empty() {
            words += &format!(" for {}", wording::list(&used));
        }
        words += &match billing.coordinator_hour {
            Some(_) => {
                format!(", with {} for the {coordinator}", money(scenario, self.coordinator))
            }
            None => format!(", without the {coordinator}"),
        };
        if self.saved > 0.0 {
            words += &format!(", after a discount of {}", money(scenario, self.saved));
        }
        Some(words)
    }
}

impl Risk {
    pub fn words(&self, scenario: &Scenario) -> String {
        let (times, costs) = (self.elapsed, self.cost(scenario));
        let within = |time: Option<f64>, cost: Option<f64>| {
            Some(format!("{} and {}", duration(time?), risked_cost(scenario, cost?)))
        };
        let mut sentences = Vec::new();
        sentences.extend(within(times.median, costs.median).map(|half| {
            let most =
                within(times.p90, costs.p90).map(|it| format!(", and nine in ten within {it}"));
            format!("Half of all runs finish within {half}{}.", most.unwrap_or_default())
        }));
        if self.unfinished > 0.0 {
            sentences.push(format!("{} of runs do not finish.", percent(self.unfinished)));
        }
        sentences.extend(
            self.late
                .map(|late| format!("In {} of runs a job misses its deadline.", percent(late))),
        );
        sentences.join(" ")
    }
}
