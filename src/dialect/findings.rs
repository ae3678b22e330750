//! Findings in words, in the form in which they are published.

mod coordinator;
mod evidence;
mod memory;
mod operators;
mod pieces;
mod workers;

pub(crate) use evidence::Evidence;
use serde::Serialize;

use super::{
    Dialect, Noun,
    operators::{operator_name, round_name, table_name},
};
use crate::{
    diagnose::{Cause, Facts, Finding, FindingId},
    error::quoted,
    run::{RoundRecord, Run},
    scenario::{LoggedPlan, PlanOperator, Scenario},
    wording::{capitalized, duration, percent, plural},
};

pub(crate) const NO_FINDINGS: &str = "Nothing stands out in this run.";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ToldFinding {
    pub id: FindingId,
    #[serde(flatten)]
    pub telling: Telling,
    /// The share of the time, cost or memory at stake; 1 where the job did not finish for it.
    pub stake: f64,
    cause: Option<Cause>,
    /// Only in a pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<String>,
    /// Where it covers several rounds or pins, these name the worst.
    round: Option<String>,
    /// That round's, in a job from a log.
    pub call_site: Option<String>,
    /// The one at fault in that round, where its plan shows it.
    operator: Option<String>,
    table: Option<String>,
    pin: Option<String>,
    piece: Option<u32>,
    worker: Option<u32>,
    machine: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Telling {
    pub title: String,
    pub explanation: String,
    pub evidence: Vec<Evidence>,
    /// Other explanations that the figures exclude.
    pub rules_out: Vec<String>,
    /// What the figures cannot settle.
    pub leaves_open: Vec<String>,
}

/// What the words of any one finding draw on.
struct Teller<'a> {
    dialect: Dialect,
    /// Its own job's.
    run: &'a Run,
    finding: &'a Finding,
}

/// `whole` is the run that was diagnosed.
pub(crate) fn tell(scenario: &Scenario, whole: &Run, finding: &Finding) -> ToldFinding {
    let (subject, run) = (&finding.subject, finding.subject.run(whole));
    let teller = Teller { dialect: Dialect::of(scenario), run, finding };
    let mut telling = teller.tell();
    telling.title = capitalized(&telling.title);
    let job = whole.pool.as_ref().zip(subject.job).map(|(pool, job)| &pool.jobs[job]);
    if let Some(job) = job {
        telling.title = format!("Job {}: {}", quoted(&job.name), telling.title);
        if job.arrived.0 > 0 {
            let arrived = duration(job.arrived.seconds());
            telling.explanation += &format!(" Times count from the job's arrival, at {arrived}.");
        }
    }
    let round = subject.round().map(|round| &run.rounds[round]);
    ToldFinding {
        id: finding.id(),
        telling,
        stake: finding.stake,
        cause: finding.cause,
        job: job.map(|job| job.name.to_string()),
        round: round.map(|round| round.name.to_string()),
        call_site: scenario
            .log_engine()
            .and(round)
            .and_then(|it| it.description.as_deref().map(String::from)),
        operator: teller.operator().map(|(plan, it)| operator_name(plan, it, &run.tables)),
        table: teller.operator().and_then(|(_, it)| Some(table_name(it.table?, &run.tables))),
        pin: subject.pins.first().map(|&pin| run.pins[pin].name.to_string()),
        piece: subject.piece,
        worker: subject.worker,
        machine: subject.machines.first().copied(),
    }
}

impl Teller<'_> {
    fn tell(&self) -> Telling {
        match &self.finding.facts {
            Facts::OversizedPiece(facts) => self.oversized_piece(facts),
            Facts::PlatformKill(facts) => self.platform_kill(facts),
            Facts::BadMachine(facts) => self.bad_machine(facts),
            Facts::DeadPin(facts) => self.dead_pin(facts),
            Facts::RecomputedPin(facts) => self.recomputed_pin(facts),
            Facts::TooFewPieces(facts) => self.too_few_pieces(facts),
            Facts::TooManyPieces(facts) => self.too_many_pieces(facts),
            Facts::LongPiece(facts) => self.long_piece(facts),
            Facts::IdleGrant(facts) => self.idle_grant(facts),
            Facts::CostlyReclaim(facts) => self.costly_reclaim(facts),
            Facts::LostWorkers(facts) => self.lost_workers(facts),
            Facts::FailedRun(facts) => self.failed_run(facts),
            Facts::Collection(facts) => self.collection(facts),
            Facts::IdleWorkers(facts) => self.idle_workers(facts),
            Facts::UnusedWorkers(facts) => self.unused_workers(facts),
            Facts::Spill(facts) => self.spill(facts),
            Facts::UnusedMemory(facts) => self.unused_memory(facts),
            Facts::RepeatedRead(facts) => self.repeated_read(facts),
            Facts::RepeatedWork(facts) => self.repeated_work(facts),
            Facts::Contention(facts) => self.contention(facts),
            Facts::SlowMachine(facts) => self.slow_machine(facts),
            Facts::FewKeys(facts) => self.few_keys(facts),
            Facts::SmallInputFiles(facts) => self.small_files(facts, "read from"),
            Facts::SmallOutputFiles(facts) => self.small_files(facts, "written as"),
            Facts::InferredSchema(facts) => self.inferred_schema(facts),
            Facts::ExplodingJoin(facts) => self.exploding_join(facts),
            Facts::ShuffledSmallTable(facts) => self.shuffled_small_table(facts),
            Facts::PythonFunction(facts) => self.python_function(facts),
            Facts::Planning(facts) => self.planning(facts),
            Facts::Errand(facts) => self.errand(facts),
            Facts::QueuedQuery(facts) => self.queued_query(facts),
            Facts::GrowingState(facts) => self.growing_state(facts),
        }
    }

    /// The worst round, for a finding that is about rounds.
    fn round(&self) -> &RoundRecord {
        &self.run.rounds[self.finding.subject.rounds[0]]
    }

    fn operator(&self) -> Option<(&LoggedPlan, &PlanOperator)> {
        let subject = &self.finding.subject;
        let plan = self.run.rounds[subject.round()?].plan.as_deref()?;
        Some((plan, plan.operators.get(subject.operator?)?))
    }

    /// That operator's table, or words that stand for it.
    fn table(&self) -> String {
        self.table_or(self.operator().and_then(|(_, operator)| operator.table), "the data")
    }

    fn table_or(&self, table: Option<u32>, unnamed: &str) -> String {
        table.map_or(unnamed.into(), |table| quoted(&table_name(table, &self.run.tables)))
    }

    /// With what it does, where a log shows that.
    fn name(&self) -> String {
        let round = self.round();
        match round.plan.as_ref().and_then(|plan| round_name(plan, &self.run.tables)) {
            Some(does) => format!("{} ({does})", round.name),
            None => quoted(&round.name),
        }
    }

    /// A sentence on the other rounds that have the same trouble, or nothing.
    fn likewise(&self) -> String {
        match self.finding.subject.rounds.len() as u64 - 1 {
            0 => String::new(),
            others => format!(
                " So it is in {}.",
                plural(others, &format!("other {}", self.dialect.round))
            ),
        }
    }

    /// "'scan' spills" or "'scan' and 2 other rounds spill".
    fn rounds(&self, one_does: &str, many_do: &str) -> String {
        let count = self.finding.subject.rounds.len();
        worst_of(self.name(), count, self.dialect.round, [one_does, many_do])
    }

    fn stake(&self) -> String {
        percent(self.finding.stake)
    }

    fn share_of_paid(&self, work: f64) -> String {
        percent(work / self.run.summary.paid.seconds().max(f64::MIN_POSITIVE))
    }

    /// People are told thread-seconds as the time of whole workers.
    fn worker_time(&self, work: f64) -> String {
        self.dialect.worker.time(work / f64::from(self.run.summary.threads.max(1)))
    }
}

fn worst_of(worst: String, count: usize, noun: Noun, [one_does, many_do]: [&str; 2]) -> String {
    match count as u64 - 1 {
        0 => format!("{worst} {one_does}"),
        others => format!("{worst} and {} {many_do}", plural(others, &format!("other {noun}"))),
    }
}

fn those_that_hold(notes: impl IntoIterator<Item = (bool, String)>) -> Vec<String> {
    notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
}
