//! What went wrong in a run, drawn from its numbers alone, so that the same code diagnoses a
//! simulated run and a recorded one. `docs/findings.md` states each test.

mod bad_machine;
mod contention;
mod evidence;
mod fixes;
mod idle;
mod idle_grant;
mod long_piece;
mod lost_work;
mod memory;
mod oversized_piece;
mod piece_count;
mod pins;
mod platform_kill;
mod recorded;
mod rereading;
pub(crate) mod stretches;
mod survey;
#[cfg(test)]
mod tests;

pub(crate) use memory::safe_heap;
pub(crate) use oversized_piece::oversized_account;
use std::{borrow::Cow, fmt};

use evidence::Evidence;
use serde::Serialize;
use survey::Survey;

use crate::{
    dialect::Vocabulary,
    error::quoted,
    order,
    run::{PoolRun, Run},
    scenario::{FailureCause, FixedBy},
    wording,
};

/// Short of a failure, the least share of the time, cost or memory that makes a finding.
const LEAST_STAKE: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FindingId {
    OversizedPiece,
    PlatformKill,
    BadMachine,
    DeadPin,
    RecomputedPin,
    TooFewPieces,
    TooManyPieces,
    LongPiece,
    IdleGrant,
    CostlyReclaim,
    LostWorkers,
    FailedRun,
    Collection,
    IdleWorkers,
    UnusedWorkers,
    Spill,
    UnusedMemory,
    RepeatedRead,
    Contention,
}

/// What sets an oversized or a long piece apart, or what goes on while workers are idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    OutsizedShare,
    Indivisible,
    /// Nothing does: the round's other pieces fail too.
    EveryPiece,
    Bytes,
    Worker,
    Unknown,
    Coordinator,
    /// For a person or a clock.
    Waiting,
    SmallRounds,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Finding {
    pub id: FindingId,
    pub title: String,
    pub explanation: String,
    /// The share of the time, cost or memory at stake; 1 where the job did not finish for it.
    pub stake: f64,
    pub cause: Option<Cause>,
    #[serde(flatten)]
    pub subject: Subject,
    pub evidence: Vec<Evidence>,
    pub rules_out: Vec<Cow<'static, str>>,
    pub leaves_open: Vec<Cow<'static, str>>,
    /// Only for a job from a log: what to change in its engine.
    pub fix: Option<String>,
}

/// What a finding is about. Where it covers several rounds or pins, these name the worst.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Subject {
    /// Only in a pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    pub round: Option<String>,
    /// That round's, in a job from a log.
    pub call_site: Option<String>,
    pub pin: Option<String>,
    pub piece: Option<u32>,
    pub worker: Option<u32>,
    pub machine: Option<u32>,
    /// All that it covers, for the remedies.
    #[serde(skip)]
    pub rounds: Vec<String>,
    #[serde(skip)]
    pub pins: Vec<String>,
    #[serde(skip)]
    pub machines: Vec<u32>,
    #[serde(skip)]
    pub fixed_by: FixedBy,
    /// For a finding that says only what bears on this failure.
    #[serde(skip)]
    pub failure: Option<FailureCause>,
}

/// The largest stake first. A healthy run has none.
pub(crate) fn findings(run: &Run) -> Vec<Finding> {
    if let Some(pool) = &run.pool {
        return of_each_job(pool);
    }
    let survey = Survey::of(run);
    let oversized = oversized_piece::oversized_piece(&survey);
    let kill = platform_kill::platform_kill(&survey, oversized.as_ref());
    let failed = recorded::failed_run(&survey, oversized.is_some());
    let failures = [failed, oversized, kill, bad_machine::bad_machine(&survey)];
    let wastes = [
        pins::dead_pin,
        pins::recomputed_pin,
        piece_count::too_few,
        piece_count::too_many,
        long_piece::long_piece,
        idle_grant::idle_grant,
        lost_work::costly_reclaim,
        lost_work::lost_workers,
        idle::idle_workers,
        idle::unused_workers,
        memory::spill,
        contention::contention,
    ];
    let of_logs = [recorded::collection, memory::unused_memory, rereading::repeated_read];
    let of_logs = if run.is_recorded { &of_logs[..] } else { &[] };
    let wastes = wastes.iter().chain(of_logs).filter_map(|test| test(&survey));
    let mut found: Vec<_> = failures.into_iter().flatten().collect();
    found.extend(wastes.filter(|finding| finding.stake >= LEAST_STAKE));
    for Finding { subject, .. } in &mut found {
        let round = run.rounds.iter().find(|round| Some(&round.name) == subject.round.as_ref());
        subject.call_site = round.and_then(|round| round.description.clone());
        subject.fixed_by = round.map(|round| round.fixed_by).unwrap_or_default();
    }
    // Spill comes after the dead pins that cause it, however much it costs.
    let dead = found.iter().find(|it| it.id == FindingId::DeadPin).map_or(1.0, |it| it.stake);
    order::sort_by_key(&mut found, |finding| match finding.id {
        FindingId::Spill => order::falling(finding.stake.min(dead)),
        _ => order::falling(finding.stake),
    });
    found
}

/// Each stake is a share of its own job's time, cost or memory.
fn of_each_job(pool: &PoolRun) -> Vec<Finding> {
    const MOST: usize = 50;
    let mut found = Vec::new();
    for job in &pool.jobs {
        for mut finding in findings(&job.run) {
            finding.title = format!("Job {}: {}", quoted(&job.name), finding.title);
            if job.arrived.0 > 0 {
                let arrived = wording::duration(job.arrived.seconds());
                finding.explanation +=
                    &format!(" Times count from the job's arrival, at {arrived}.");
            }
            finding.subject.job = Some(job.name.clone());
            found.push(finding);
        }
    }
    order::sort_by_key(&mut found, |finding| order::falling(finding.stake));
    found.truncate(MOST);
    found
}

impl Finding {
    fn new(id: FindingId, stake: f64, title: String, explanation: String) -> Self {
        let (cause, subject, evidence, rules_out, leaves_open, fix) = Default::default();
        let stake = stake.min(1.0);
        Self {
            id,
            title,
            explanation,
            stake,
            cause,
            subject,
            evidence,
            rules_out,
            leaves_open,
            fix,
        }
    }

    /// Whether it is the job's code, and no setting, that would mend it.
    pub(crate) fn lies_in_the_code(&self) -> bool {
        use FindingId::*;
        let has_setting =
            matches!(self.subject.fixed_by, FixedBy::Default | FixedBy::Engine | FixedBy::Files);
        match self.id {
            DeadPin | RecomputedPin | RepeatedRead | LongPiece => true,
            TooFewPieces | TooManyPieces | Spill => !has_setting,
            OversizedPiece => self.cause == Some(Cause::OutsizedShare),
            IdleWorkers => self.cause == Some(Cause::Coordinator),
            _ => false,
        }
    }

    pub(crate) fn in_words_of(mut self, vocabulary: &Vocabulary) -> Self {
        let say = |text: &mut String| *text = vocabulary.say(text);
        [&mut self.title, &mut self.explanation].into_iter().for_each(say);
        self.rules_out.iter_mut().chain(&mut self.leaves_open).for_each(|text| say(text.to_mut()));
        for evidence in &mut self.evidence {
            [evidence.label.to_mut(), &mut evidence.text].into_iter().for_each(say);
        }
        if vocabulary.is_sparks {
            self.fix = fixes::in_spark(&self);
        } else {
            self.subject.call_site = None;
        }
        if vocabulary.is_hadoops {
            self.fix = crate::dialect::hadoop::fix(&self);
            self.subject.failure.inspect(|&it| self.explanation = vocabulary.advice(it));
        }
        self
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{} ({} at stake)", self.title, wording::percent(self.stake))?;
        writeln!(out, "  {}", self.explanation)?;
        // A log has many findings, whose evidence is left to the JSON.
        if let Some(fix) = &self.fix {
            return writeln!(out, "  What to do: {}", wording::printable(fix));
        }
        for evidence in &self.evidence {
            writeln!(out, "    {}: {}", evidence.label, evidence.text)?;
        }
        self.rules_out.iter().try_for_each(|text| writeln!(out, "  Ruled out: {text}"))?;
        self.leaves_open.iter().try_for_each(|text| writeln!(out, "  Left open: {text}"))
    }
}

/// `part` over `whole`, or 0 of nothing.
fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn notes(texts: impl IntoIterator<Item = &'static str>) -> Vec<Cow<'static, str>> {
    texts.into_iter().map(Cow::Borrowed).collect()
}
