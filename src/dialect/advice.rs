//! The words of a decision.

use super::{Dialect, effect, remedies::NO_PROMISE, warning};
use crate::{
    improve::{
        Goal, Tried,
        decision::{Caution, Deadline, Decision},
    },
    scenario::Scenario,
    trial::{Likely, Status},
    wording::{capitalized, duration, percent, plural},
};

impl Goal {
    /// Its published name, and its label.
    pub fn said(self) -> (&'static str, String) {
        match self {
            Self::Deadline(time) => ("deadline", format!("Cheapest within {}", duration(time))),
            Self::SameSpeed => ("same-speed", "Cheapest at today's speed".into()),
            Self::SameCost => ("same-cost", "Fastest at today's cost".into()),
            Self::Fastest => ("fastest", "Fastest".into()),
            Self::TwiceTheTime => ("twice-the-time", "Cheapest within twice the time".into()),
            Self::Finish { has_spare: true } => {
                ("finish", "Past the failure, with room to spare".into())
            }
            Self::Finish { has_spare: false } => {
                ("finish", "The least that gets past the failure".into())
            }
            Self::Relieve => ("relieve", "Against the worst trouble".into()),
            Self::Leave => ("leave", "Leave it as it is".into()),
        }
    }
}

/// Its time, its range and its cost.
pub(crate) fn summary(scenario: &Scenario, tried: &Tried) -> String {
    let Some(elapsed) = tried.measure.elapsed else {
        return capitalized(&format!("it {}", tried.measure.ending(scenario)));
    };
    let range = |likely: &Likely| match likely.high {
        Some(high) => format!(" (likely {} to {})", duration(likely.low), duration(high)),
        None => format!(" (likely at least {})", duration(likely.low)),
    };
    let range = tried.likely.as_ref().map(range).unwrap_or_default();
    format!("{}{range}, for {}", duration(elapsed), super::cost(scenario, tried.cost))
}

impl Decision<'_> {
    /// An option's time and cost against today's. None if today's job does not finish.
    pub fn effect(&self, (goal, tried): (Goal, &Tried)) -> Option<String> {
        match self.first_finding.filter(|_| goal == Goal::Relieve) {
            Some(finding) => Some(format!("up to {} is at stake", percent(finding.stake))),
            None => effect(tried, self.now),
        }
    }

    /// `what` names the recommended plan, and `cause` is the title of the first finding, if that lies
    /// in the code.
    pub fn answer(&self, scenario: &Scenario, what: &str, cause: Option<&str>) -> Vec<String> {
        let mut sentences = Vec::from_iter(cause.map(|title| format!("{title}.")));
        match self.options.first() {
            Some((Goal::Leave, _)) if cause.is_none() => {
                sentences.push(format!("{}.", Goal::Leave.said().1))
            }
            _ => {}
        }
        sentences.extend(self.remarks(scenario));
        if let Some(&(goal, tried)) = self.options.first().filter(|it| it.0 != Goal::Leave) {
            let effect = self.effect((goal, tried)).map(|it| format!(": {it}")).unwrap_or_default();
            sentences.push(format!("{what}{effect}."));
            sentences.extend((goal == Goal::Relieve).then(|| NO_PROMISE.into()));
        }
        sentences
    }

    /// A failure, a deadline that is not met, or why nothing is recommended.
    pub fn remarks(&self, scenario: &Scenario) -> Vec<String> {
        let failure = self.now.measure.elapsed.is_none().then(|| self.failure(scenario));
        let is_left = self.options.first().is_some_and(|it| it.0 == Goal::Leave);
        let unmet =
            |how: &str, seconds| Some(format!("{how} the deadline of {}.", duration(seconds)));
        let verdict = match self.deadline {
            Some(Deadline::Unsure(seconds)) => unmet("No setting tried is sure to meet", seconds),
            Some(Deadline::Missed(seconds)) => unmet("No setting tried meets", seconds),
            Some(Deadline::Unknown(seconds)) => {
                unmet("Part of a job cannot show what meets", seconds)
            }
            _ if !is_left => None,
            Some(Deadline::Met) => {
                Some("It meets the deadline, and no setting tried does so for clearly less.".into())
            }
            None => Some(
                "No setting tried is clearly cheaper at today's speed, or faster at today's cost."
                    .into(),
            ),
        };
        failure.into_iter().chain(verdict).collect()
    }

    fn failure(&self, scenario: &Scenario) -> String {
        let (dialect, status) = (Dialect::of(scenario), self.now.measure.status);
        let failure = scenario.provenance().and_then(|log| log.failure.as_ref());
        let what = match failure {
            Some(failure) => format!("The job failed because {}.", dialect.cause(failure.cause)),
            None => format!("As it is, the job {}.", status.fate(scenario)),
        };
        let outlook = match (self.options.is_empty(), failure) {
            _ if status == Status::CutOff => {
                "These settings get past that, and the log holds nothing of the rest.".into()
            }
            (true, Some(failure)) => dialect.bearing(failure.cause),
            (true, None) => format!(
                "None of {} tried changes that.",
                plural(self.runs as u64 - 1, "other setting")
            ),
            (false, Some(_)) => "How much it needs is a guess, which only a run can settle.".into(),
            (false, None) => return what,
        };
        format!("{what} {outlook}")
    }

    pub fn cautions(&self, scenario: &Scenario) -> Vec<String> {
        let worker = Dialect::of(scenario).worker;
        let said = self.cautions.iter().map(|caution| match caution {
            Caution::CutOff => {
                "The log stops before the job does, so all this holds only for the part in it."
                    .into()
            }
            Caution::WhatIf => {
                "Today's figures and settings are those of the what-if, and not of the log.".into()
            }
            Caution::RecordedChanges => format!(
                "{worker:#}s come and go at the log's times in every option, so a quicker one may \
                 only have outrun a loss."
            ),
            Caution::Part => format!(
                "This is one part of an application. Its {worker}s serve the other parts too, so \
                 they are changed only for a deadline or a failure."
            ),
            Caution::Machines => match scenario.cluster.machines() {
                1 => format!(
                    "Its {worker}s share one machine, so holding less lowers the bill only if that \
                     machine is made smaller or does other work."
                ),
                machines => format!(
                    "Holding less lowers the bill only if some of the {} are given up or do other work.",
                    plural(machines.into(), "machine")
                ),
            },
            Caution::OneSeed => "Every figure is of one seed, and chance may move it.".into(),
            Caution::MemoryPrice => {
                format!(
                    "Cost is counted in {worker}s of today's size, with 8 GiB priced as one core."
                )
            }
        });
        warning(scenario).into_iter().chain(said).collect()
    }
}
