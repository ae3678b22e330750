//! What happened in a run and why, as facts. They are drawn from its numbers alone, so the same
//! code diagnoses a simulated run and a recorded one. `docs/findings.md` states each test.
//!
//! Work is counted in thread-seconds, unless a field says otherwise.

pub(crate) mod answer;
pub(crate) mod bad_machine;
pub(crate) mod contention;
pub(crate) mod idle;
pub(crate) mod idle_grant;
pub(crate) mod long_piece;
pub(crate) mod lost_work;
pub(crate) mod memory;
pub(crate) mod oversized_piece;
pub(crate) mod piece_count;
pub(crate) mod pins;
pub(crate) mod platform_kill;
pub(crate) mod pool;
pub(crate) mod recorded;
pub(crate) mod rereading;
pub(crate) mod stretches;
mod survey;
#[cfg(test)]
mod tests;
pub(crate) mod two_runs;
pub(crate) mod what_if;

use serde::Serialize;
use survey::Survey;

use crate::{
    order,
    run::{PoolRun, Run},
};

/// Short of a failure, the least share of the time, cost or memory that makes a finding.
const LEAST_STAKE: f64 = 0.05;

/// Gives each kind of finding its published id and its place among the facts.
macro_rules! kinds {
    ($($name:ident($facts:ty),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum FindingId { $($name,)* }

        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Facts { $($name($facts),)* }

        impl Finding {
            pub fn id(&self) -> FindingId {
                match self.facts { $(Facts::$name(_) => FindingId::$name,)* }
            }
        }
    };
}

kinds! {
    OversizedPiece(oversized_piece::OversizedPiece),
    PlatformKill(platform_kill::PlatformKill),
    BadMachine(bad_machine::BadMachine),
    DeadPin(pins::DeadPin),
    RecomputedPin(pins::RecomputedPin),
    TooFewPieces(piece_count::TooFewPieces),
    TooManyPieces(piece_count::TooManyPieces),
    LongPiece(long_piece::LongPiece),
    IdleGrant(idle_grant::IdleGrant),
    CostlyReclaim(lost_work::RedoneWork),
    LostWorkers(lost_work::RedoneWork),
    FailedRun(recorded::FailedRun),
    Collection(recorded::Collection),
    IdleWorkers(idle::IdleWorkers),
    UnusedWorkers(idle::UnusedWorkers),
    Spill(memory::Spill),
    UnusedMemory(memory::UnusedMemory),
    RepeatedRead(rereading::RepeatedRead),
    Contention(contention::Contention),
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub facts: Facts,
    /// The share of the time, cost or memory at stake; 1 where the job did not finish for it.
    pub stake: f64,
    pub cause: Option<Cause>,
    pub subject: Subject,
}

/// What a finding is about, by places in its job's run. In each list the worst comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Subject {
    /// Only in a pool.
    pub job: Option<usize>,
    pub rounds: Vec<usize>,
    pub pins: Vec<usize>,
    pub piece: Option<u32>,
    pub worker: Option<u32>,
    pub machines: Vec<u32>,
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
        recorded::collection,
        memory::unused_memory,
        rereading::repeated_read,
    ];
    let wastes = wastes.iter().filter_map(|test| test(&survey));
    let mut found: Vec<_> = failures.into_iter().flatten().collect();
    found.extend(wastes.filter(|finding| finding.stake >= LEAST_STAKE));
    // Spill comes after the dead pins that cause it, however much it costs.
    let dead = found.iter().find(|it| it.id() == FindingId::DeadPin).map_or(1.0, |it| it.stake);
    order::sort_by_key(&mut found, |finding| match finding.id() {
        FindingId::Spill => order::falling(finding.stake.min(dead)),
        _ => order::falling(finding.stake),
    });
    found
}

/// Each stake is a share of its own job's time, cost or memory.
fn of_each_job(pool: &PoolRun) -> Vec<Finding> {
    const MOST: usize = 50;
    let mut found = Vec::new();
    for (place, job) in pool.jobs.iter().enumerate() {
        for mut finding in findings(&job.run) {
            finding.subject.job = Some(place);
            found.push(finding);
        }
    }
    order::sort_by_key(&mut found, |finding| order::falling(finding.stake));
    found.truncate(MOST);
    found
}

impl Finding {
    fn new(facts: Facts, stake: f64) -> Self {
        Self { facts, stake: stake.min(1.0), cause: None, subject: Subject::default() }
    }

    fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }
}

impl Subject {
    fn rounds(rounds: impl IntoIterator<Item = usize>) -> Self {
        Self { rounds: rounds.into_iter().collect(), ..Self::default() }
    }

    pub fn round(&self) -> Option<usize> {
        self.rounds.first().copied()
    }

    /// The run that its places are in, given the one that was diagnosed.
    pub fn run<'a>(&self, whole: &'a Run) -> &'a Run {
        whole.pool.as_ref().zip(self.job).map_or(whole, |(pool, job)| &pool.jobs[job].run)
    }
}

/// `part` over `whole`, or 0 of nothing.
fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
