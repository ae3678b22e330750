//! A scenario's twin, in which no reclaim is honoured. Verdicts are measured against it.

use std::sync::OnceLock;

use super::{Measures, Runner, Status};
use crate::scenario::{Patch, Policy, Scenario, set};

/// It is run when first asked for, and then serves the report and every sweep.
#[derive(Default)]
pub(crate) struct Twin(OnceLock<Option<Measures>>);

impl Twin {
    /// None where nothing can be reclaimed. One twin must always be asked of the same scenario.
    pub fn of(&self, scenario: &Scenario) -> Option<&Measures> {
        let run = || {
            let patches = Some(refusing_reclaims(scenario)).filter(|it| !it.is_empty())?;
            let never = Runner::of(scenario).run(&patches);
            (never.whole.status != Status::Refused).then_some(never)
        };
        self.0.get_or_init(run).as_ref()
    }
}

/// The patches that put each of the share policy's reclaims under `never`.
pub(crate) fn refusing_reclaims(scenario: &Scenario) -> Vec<Patch> {
    if scenario.is_pool() {
        return Vec::from_iter(scenario.has_shares().then(|| set("share.policy", Policy::Never)));
    }
    let reclaims = scenario.changes.iter().enumerate().filter(|(_, it)| it.is_share_reclaim());
    reclaims.map(|(place, _)| set(format!("changes[{place}].policy"), Policy::Never)).collect()
}
