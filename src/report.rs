//! A run's figures, in the published form. Fields may be added, but never renamed or removed.

#[cfg(test)]
mod agreement;
mod answer;
mod from_log;
mod pool;
mod recorded;
pub(crate) mod stages;
mod text;

pub use stages::Stages;
pub(crate) use stages::{BRIEF, Part};

use answer::{Answer, OtherRun, answer};
use from_log::FromLog;
use pool::JobReport;
use recorded::RecordedReport;
use serde::Serialize;

use crate::{
    diagnose::{Finding, findings},
    dialect::Vocabulary,
    improve::{Remedy, remedies},
    logs::import::Import,
    run::{Ledger, Outcome, Run},
    scenario::{FixedBy, Scenario},
    trial::{
        Likely, Measures,
        bill::Bill,
        measure::Measure,
        odds::Risk,
        twin::{Twin, refusing_reclaims},
        verdict::Verdict,
    },
    units::{Bytes, Time, TimeSum},
};

/// What became of a job. It displays as text for people and serializes as the fields that the
/// manual lists.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    outcome: Outcome,
    reason: Option<String>,
    answer: String,
    /// The other run that the answer speaks of.
    compared_with: Option<OtherRun>,
    elapsed: Option<Time>,
    /// Only for a scenario from a log, and only if it has an `elapsed` and does not fail.
    likely: Option<crate::dialect::Range>,
    worker_seconds: f64,
    bill: Bill,
    /// Only where a provider takes machines at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    risk: Option<Risk>,
    /// Those two in words, each with its heading.
    #[serde(skip)]
    money_and_odds: Vec<(&'static str, String)>,
    threads: u32,
    peak_workers: u32,
    #[serde(flatten)]
    ledger: Ledger,
    owed_wait: Option<Time>,
    verdict: Option<Verdict>,
    attempts: u64,
    spill_bytes: Bytes,
    rounds: Vec<RoundReport>,
    pins: Vec<PinReport>,
    /// Only for a pool, as is the worker time for which no job held its workers.
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<Vec<JobReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unheld_worker_seconds: Option<TimeSum>,
    findings: Vec<FindingReport>,
    /// Only for a log that was changed, whose `findings` are still the recorded run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    what_if_findings: Option<Vec<FindingReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded: Option<RecordedReport>,
    #[serde(skip)]
    findings_are_recorded: bool,
    /// The costliest stages of a log, as text.
    #[serde(skip)]
    stages: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FindingReport {
    #[serde(flatten)]
    finding: Finding,
    /// Only when asked for, since each takes a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    remedies: Option<Vec<Remedy>>,
}

impl FindingReport {
    fn all(run: &Run, vocabulary: &Vocabulary) -> Vec<Self> {
        let said = findings(run).into_iter().map(|finding| finding.in_words_of(vocabulary));
        said.map(|finding| Self { finding, remedies: None }).collect()
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RoundReport {
    name: String,
    pieces: u32,
    fixed_by: FixedBy,
    started: Option<Time>,
    finished: Option<Time>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PinReport {
    name: String,
    bytes: Bytes,
    created: Option<Time>,
    released: Option<Time>,
    rebuilt_parts: u64,
    refused_parts: u64,
}

impl Report {
    /// `log` is the import that the scenario came from, if it did.
    pub(crate) fn of(scenario: &Scenario, run: &Run, twin: &Twin, log: Option<&Import>) -> Self {
        let summary = &run.summary;
        let rounds = run.rounds.iter().map(|round| RoundReport {
            name: round.name.clone(),
            pieces: round.pieces,
            fixed_by: round.fixed_by,
            started: round.started,
            finished: round.finished,
        });
        let pins = run.pins.iter().map(|pin| PinReport {
            name: pin.name.clone(),
            bytes: pin.size,
            created: pin.created,
            released: pin.released,
            rebuilt_parts: pin.rebuilds,
            refused_parts: pin.refused,
        });
        let from_log = FromLog::of(scenario, run);
        let is_what_if = from_log.is_some_and(|it| it.is_what_if);
        let finished = summary.elapsed.filter(|_| summary.outcome == Outcome::Finished);
        let likely =
            finished.and_then(|it| Likely::of(scenario, scenario.cluster.workers, it.seconds()));
        let (never, mut compared_with) = (twin.of(scenario), None);
        let mut usual = || {
            let said = usual_answer(scenario, run, never);
            compared_with = said.compared_with;
            said.text
        };
        let answer = match from_log {
            Some(it) => it.answer(log.and_then(|it| it.message.as_deref()), likely.as_ref(), usual),
            None => usual(),
        };
        let verdict = never.map(|never| match scenario.is_pool() {
            true => Measures::from(run).verdict(never),
            false => Verdict::of(&Measure::from(summary), &never.whole),
        });
        let (vocabulary, is_cut_off) = (Vocabulary::of(scenario), scenario.is_cut_off());
        let findings = |run| FindingReport::all(run, &vocabulary);
        Self {
            outcome: if is_cut_off && finished.is_some() {
                Outcome::CutOff
            } else {
                summary.outcome
            },
            reason: summary
                .reason
                .as_ref()
                .map(|reason| crate::dialect::Dialect::of(scenario).reason(reason)),
            answer,
            compared_with,
            likely: likely.map(|it| crate::dialect::Dialect::of(scenario).range(&it)),
            elapsed: summary.elapsed,
            worker_seconds: summary.worker_seconds(),
            bill: Bill::of(scenario, run),
            risk: None,
            money_and_odds: Vec::new(),
            threads: summary.threads,
            peak_workers: summary.peak_workers,
            ledger: summary.ledger,
            owed_wait: summary.owed_wait,
            verdict,
            attempts: summary.attempts,
            spill_bytes: summary.spill,
            rounds: rounds.collect(),
            pins: pins.collect(),
            jobs: JobReport::all(run),
            unheld_worker_seconds: run.pool.as_ref().map(|pool| pool.unheld),
            recorded: RecordedReport::of(scenario, log, is_what_if),
            findings: findings(log.map_or(run, |log| &log.run)),
            what_if_findings: (is_what_if && log.is_some()).then(|| findings(run)),
            findings_are_recorded: log.is_some(),
            stages: None,
        }
    }

    /// Runs it under many seeds, if it is on machines that may be taken.
    pub(crate) fn with_risk(mut self, scenario: &Scenario, run: &Run) -> Self {
        self.risk = Risk::of(scenario, run);
        let odds = self.risk.as_ref().map(|risk| {
            let words = risk.words(scenario);
            format!("This is one run, with seed {}. {words} ({} runs)", scenario.seed, risk.seeds)
        });
        let price = self.bill.words(scenario);
        let vocabulary = Vocabulary::of(scenario);
        let said = |(label, text): (_, Option<String>)| Some((label, vocabulary.say(&text?)));
        self.money_and_odds =
            [("Price", price), ("Risk", odds)].into_iter().filter_map(said).collect();
        self
    }

    pub(crate) fn with_stages(self, stages: Option<Stages>) -> Self {
        Self { stages: stages.map(|stages| stages.text(BRIEF)), ..self }
    }

    /// Tries the remedies for the findings that hold of `scenario`, and `run` is theirs: a what-if
    /// may already have cured what was recorded.
    pub(crate) fn with_remedies(mut self, scenario: &Scenario, run: &Run) -> Self {
        for report in self.what_if_findings.as_mut().unwrap_or(&mut self.findings) {
            report.remedies = Some(remedies(scenario, run, &report.finding));
        }
        self
    }

    #[cfg(any(test, target_arch = "wasm32"))]
    pub(crate) fn answer(&self) -> &str {
        &self.answer
    }
}

fn usual_answer(scenario: &Scenario, run: &Run, never: Option<&Measures>) -> Answer {
    if !scenario.is_pool() {
        return answer(scenario, run, never.map(|never| never.whole));
    }
    let compared_with = never.map(|it| OtherRun::new(refusing_reclaims(scenario), it.whole));
    Answer { text: pool::answer(scenario, run, never), compared_with }
}
