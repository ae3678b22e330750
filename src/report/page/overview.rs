//! All that the page shows of a scenario's own run, apart from the plots.

use serde::Serialize;

use super::{account::Account, provenance::Provenance};
use crate::{
    controls::Panel, error::Error, report::Report, run::Run, scenario::Scenario, trial::Risk,
};

/// A menu of more rounds than this helps nobody.
const MOST_ROUNDS_OFFERED: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Overview<'a> {
    pub account: Account,
    name: Option<&'a str>,
    report: &'a Report,
    rounds: Vec<&'a str>,
    /// Null where the seed makes no difference.
    seed: Option<u32>,
    /// Whether a run takes only a few milliseconds.
    is_light: bool,
    /// Whether the published report has a risk or fixes, which take many runs and are asked for apart.
    has_more: bool,
    /// Only for a scenario that came from a log.
    provenance: Option<Provenance<'a>>,
    panel: Panel,
}

impl<'a> Overview<'a> {
    /// `controls` names the only fields to give controls for.
    pub fn of(
        scenario: &'a Scenario,
        run: &'a Run,
        report: &'a Report,
        controls: Option<&[String]>,
    ) -> Result<Self, Error> {
        let rounds = run.rounds.iter().take(MOST_ROUNDS_OFFERED);
        let panel = match controls {
            Some(paths) => Panel::named(scenario, run.summary.end, paths)?,
            None => Panel::of(scenario, run.summary.end),
        };
        Ok(Self {
            account: Account::of(scenario, run, report),
            provenance: Provenance::of(scenario),
            name: scenario.name.as_deref(),
            report,
            rounds: rounds.map(|round| round.name.as_str()).collect(),
            seed: scenario.has_chance().then_some(scenario.seed),
            is_light: run.is_light(),
            has_more: Risk::applies_to(scenario) || scenario.recorded.is_some(),
            panel,
        })
    }
}
