//! A report's answer, and the run that it is set beside.

use serde::{Serialize, Serializer};

use crate::{
    diagnose::{self, what_if},
    dialect::{self, Prediction},
    logs::import::Import,
    run::Run,
    scenario::Patch,
    trial::{Likely, Measure, Measures, Runner, is_what_if, twin::refusing_reclaims},
};

/// Sentences. They are published as one text.
#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    /// What really happened, for a log that was not changed.
    pub recorded: Vec<String>,
    pub simulated: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct OtherRun {
    /// What turns the scenario into it.
    patches: Vec<Patch>,
    outcome: &'static str,
    /// Null unless it finished.
    elapsed: Option<f64>,
    worker_seconds: f64,
}

impl Answer {
    /// `never` is the same run with no reclaim honoured.
    pub fn of(
        runner: &Runner,
        run: &Run,
        never: Option<&Measures>,
        import: Option<&Import>,
        likely: Option<&Likely>,
    ) -> (Self, Option<OtherRun>) {
        let (scenario, mut other) = (runner.scenario(), None);
        // It takes further runs, and so is worked out only where it is told.
        let mut usual = || {
            if scenario.is_pool() {
                other = never.map(|it| (refusing_reclaims(scenario), it.whole));
                return dialect::pool_answer(
                    scenario,
                    &diagnose::pool::answer(scenario, run, never),
                    never,
                );
            }
            let answer = diagnose::answer::answer(runner, run, never.map(|it| it.whole));
            other.clone_from(&answer.other);
            dialect::answer(scenario, run, &answer)
        };
        let answer = match scenario.provenance() {
            Some(log) if is_what_if(scenario) => {
                let at_the_failure =
                    what_if::at_the_failure(scenario, run).map(Prediction::AtTheFailure);
                let prediction =
                    at_the_failure.unwrap_or_else(|| Prediction::Usual(usual(), likely));
                let cautions = what_if::cautions(runner, run);
                Self {
                    simulated: dialect::what_if_answer(scenario, log, run, prediction, &cautions),
                    ..Self::default()
                }
            }
            log => Self {
                recorded: dialect::recorded_answer(
                    scenario,
                    import.and_then(|it| it.message.as_deref()),
                ),
                simulated: if log.is_some_and(|it| it.failure.is_some()) {
                    Vec::new()
                } else {
                    usual()
                },
            },
        };
        let published = |(patches, run): (_, Measure)| OtherRun {
            patches,
            outcome: run.outcome(),
            elapsed: run.elapsed,
            worker_seconds: run.worker_seconds,
        };
        (answer, other.map(published))
    }

    pub fn sentences(&self) -> Vec<String> {
        [&self.recorded[..], &self.simulated].concat()
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sentences().join(" ").serialize(serializer)
    }
}
