//! How a continuous job stands.

use super::Dialect;
use crate::{
    error::quoted,
    scenario::Scenario,
    trial::stream::{Headroom, Insurance},
    wording::{duration, number, percent},
};

/// A sentence without its stop.
pub(crate) fn headroom(scenario: &Scenario, headroom: &Headroom) -> String {
    let (input, capacity) = (number(headroom.input), number(headroom.capacity));
    let room = match headroom.spare() {
        spare if spare >= 2.0 => format!("It has room for {} times its input", number(spare + 1.0)),
        spare if spare >= 0.0005 => format!("It has room for {} more input", percent(spare)),
        spare if spare > -0.0005 => "It has no room for more input".into(),
        spare => format!("It lacks room for {} of its input", percent(-spare)),
    };
    let limit = match &scenario.job.operators[..] {
        [_] => String::new(),
        all => format!(", as limited by {}", quoted(&all[headroom.bottleneck].name)),
    };
    format!("{room}: {input} records arrive a second, and it can process {capacity}{limit}")
}

/// Likewise. `seconds` is its time to recover.
pub(crate) fn recovery(scenario: &Scenario, seconds: Option<f64>) -> String {
    let loss = format!("After losing {}", Dialect::of(scenario).worker.a());
    match (seconds, scenario.job.recovery_interval) {
        (Some(seconds), _) => format!("{loss} it takes up to {} to catch up", duration(seconds)),
        (None, Some(_)) => format!("{loss} it never catches up"),
        _ if scenario.job.survives_a_loss() => format!("{loss} it reads all of its input again"),
        _ => format!("{loss} it fails, since it takes no recovery points"),
    }
}

/// What the best interval rests on, in sentences.
pub(crate) fn premises(scenario: &Scenario, insurance: &Insurance) -> Vec<String> {
    let every = duration(insurance.between_losses);
    let mut sentences = vec![match insurance.is_assumed {
        true => format!("Nothing says how often losses come, so this assumes one every {every}."),
        false => format!("These are averages over all luck, for a loss every {every}."),
    }];
    let is_warned = scenario.cluster.provider.as_ref().is_some_and(|it| it.notice.0 > 0);
    if is_warned && scenario.job.heeds_warnings() {
        sentences.push(
            "They do not count on the provider's notice: Flink saves nothing on one unless \
             something outside it asks."
                .into(),
        );
    }
    if scenario.job.recovery_cost.is_none_or(|cost| cost.0 == 0) {
        sentences.push("Until job.recovery_cost is given, shorter is always better.".into());
    }
    sentences
}
