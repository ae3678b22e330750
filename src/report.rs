//! The published JSON and text. Fields may be added, but never renamed or removed.

mod advice;
mod answer;
mod findings;
mod jobs;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) mod page;
mod recorded;
mod stages;
mod stream;
#[cfg(test)]
mod tests;
mod text;

pub use advice::Advice;
use answer::{Answer, OtherRun};
use findings::FindingReport;
use jobs::JobReport;
use recorded::RecordedReport;
use serde::Serialize;
pub use stages::Stages;
pub(crate) use stages::require_one_finite_job;
use stream::StreamReport;

use crate::{
    dialect::{Dialect, Range},
    logs::import::Import,
    run::{Ledger, Outcome, Run},
    scenario::{FixedBy, Replay, Scenario},
    trial::{
        Likely, Measure, Measures, Risk, Runner, Twin, bill::Bill, is_what_if, verdict::Verdict,
    },
    units::{Bytes, Time, TimeSum},
};

/// What became of a job. It displays as text for people and serializes as the fields that the
/// manual lists.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// `finished`, `failed`, `stalled`, or `cut-off` for a log that holds part of a job. A pool has
    /// the gravest of its jobs'.
    outcome: Outcome,
    /// Why it did not finish.
    reason: Option<String>,
    /// The result in a few sentences.
    #[cfg_attr(test, schemars(with = "String"))]
    answer: Answer,
    /// The other run that the answer speaks of.
    compared_with: Option<OtherRun>,
    /// Until the job finished or failed. For a continuous job, when it last caught up.
    elapsed: Option<Time>,
    /// Only for a scenario from a log, and only if it has an `elapsed` and does not fail.
    likely: Option<Range>,
    /// The time paid for.
    worker_seconds: f64,
    bill: Bill,
    /// Only where a provider takes machines at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    risk: Option<Risk>,
    /// Those two in words, each with its heading.
    #[serde(skip)]
    money_and_odds: Vec<(&'static str, String)>,
    /// Of one worker.
    threads: u32,
    peak_workers: u32,
    #[serde(flatten)]
    ledger: Ledger,
    /// The longest wait for a reclaimed worker, or for a group's share. Null if it is endless.
    owed_wait: Option<Time>,
    /// Whether the share policy's reclaims were worth it, against the policy `never`.
    verdict: Option<Verdict>,
    /// How many times a piece was started, repeats included.
    attempts: u64,
    spill_bytes: Bytes,
    rounds: Vec<RoundReport>,
    pins: Vec<PinReport>,
    /// Only for a continuous job.
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<StreamReport>,
    /// Only for a pool, as is the worker time for which no job held its workers.
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<Vec<JobReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unheld_worker_seconds: Option<TimeSum>,
    /// For a pool of logs: how many of its jobs matched them, on the pool as it was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replay>,
    /// What an import left out or does not simulate, each in a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveats: Option<Vec<String>>,
    findings: Vec<FindingReport>,
    /// Only for a log that was changed, whose `findings` are still the recorded run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    what_if_findings: Option<Vec<FindingReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded: Option<RecordedReport>,
    #[serde(skip)]
    dialect: Dialect,
    /// Only while the log is at hand.
    #[serde(skip)]
    stages: Option<Stages>,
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
    pub(crate) fn of(runner: &Runner, run: &Run, twin: &Twin, log: Option<&Import>) -> Self {
        let (scenario, summary) = (runner.scenario(), &run.summary);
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
        let (dialect, is_what_if) = (Dialect::of(scenario), is_what_if(scenario));
        let finished = summary.elapsed.filter(|_| summary.outcome == Outcome::Finished);
        let likely =
            finished.and_then(|it| Likely::of(scenario, scenario.cluster.workers, it.seconds()));
        let never = twin.of(scenario);
        let (answer, compared_with) = Answer::of(runner, run, never, log, likely.as_ref());
        let verdict = never.map(|never| match scenario.is_pool() {
            true => Measures::from(run).verdict(never),
            false => Verdict::of(&Measure::from(summary), &never.whole),
        });

        Self {
            outcome: if scenario.is_cut_off() && finished.is_some() {
                Outcome::CutOff
            } else {
                summary.outcome
            },
            reason: summary.reason.as_ref().map(|reason| dialect.reason(reason)),
            answer,
            compared_with,
            likely: likely.map(|it| dialect.range(&it)),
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
            stream: StreamReport::of(scenario, run),
            jobs: JobReport::all(scenario, run),
            replay: scenario.imported.as_ref().and_then(|it| it.replay.clone()),
            caveats: scenario.imported.as_ref().map(|_| crate::dialect::caveats(scenario)),
            unheld_worker_seconds: run.pool.as_ref().map(|pool| pool.unheld),
            recorded: RecordedReport::of(scenario, log, is_what_if),
            findings: match log {
                Some(log) => FindingReport::all(&log.scenario, &log.run),
                None => FindingReport::all(scenario, run),
            },
            what_if_findings: (is_what_if && log.is_some())
                .then(|| FindingReport::all(scenario, run)),
            dialect,
            stages: log.and_then(|log| {
                Stages::of(scenario, if is_what_if { run } else { &log.run }, Some(&log.run)).ok()
            }),
        }
    }

    /// With these sentences before its answer.
    pub(crate) fn after(mut self, remarks: &[String]) -> Self {
        let Answer { recorded, simulated } = &mut self.answer;
        if recorded.is_empty() { simulated } else { recorded }.splice(..0, remarks.iter().cloned());
        self
    }

    /// Runs it under many seeds, if it is on machines that may be taken.
    pub(crate) fn with_risk(mut self, scenario: &Scenario, run: &Run) -> Self {
        self.risk = Risk::of(scenario, run);
        let odds = self.risk.as_ref().map(|risk| {
            let words = risk.words(scenario);
            format!("This is one run, with seed {}. {words} ({} runs)", scenario.seed, risk.seeds)
        });
        let price = self.bill.words(scenario);
        let said = |(label, text): (_, Option<String>)| Some((label, text?));
        self.money_and_odds =
            [("Price", price), ("Risk", odds)].into_iter().filter_map(said).collect();
        self
    }

    /// Simulates what might cure each finding. A log's findings each get a fix from that, and with
    /// `lists_remedies` all that was tried is kept for those that hold of the scenario as it is now.
    pub(crate) fn with_cures(
        mut self,
        runner: &Runner,
        run: &Run,
        log: Option<&Import>,
        lists_remedies: bool,
    ) -> Self {
        let now = Measures::priced(runner.scenario(), run);
        match (log, &mut self.what_if_findings) {
            (Some(log), Some(what_if)) => {
                FindingReport::cure(what_if, runner, run, &now, lists_remedies);
                let imported = Runner::of(&log.scenario);
                FindingReport::cure(
                    &mut self.findings,
                    &imported,
                    &log.run,
                    &imported.run(&[]),
                    false,
                );
            }
            _ => FindingReport::cure(
                &mut self.findings,
                runner,
                log.map_or(run, |it| &it.run),
                &now,
                lists_remedies,
            ),
        }
        self
    }
}
