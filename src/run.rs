//! The record of one run, simulated or real. It holds what could be observed, and nothing of how
//! the scenario was written.

mod attempt;
mod continuous;
mod ledger;
mod pin;
mod pool;
mod reason;
mod tables;
mod whereabouts;
mod worker;

pub(crate) use attempt::*;
pub(crate) use continuous::*;
pub(crate) use ledger::*;
pub(crate) use pin::*;
pub(crate) use pool::*;
pub(crate) use reason::*;
use serde::{Deserialize, Serialize};
pub(crate) use tables::*;
pub(crate) use whereabouts::*;
pub(crate) use worker::*;

use crate::{
    scenario::{FailureCause, FixedBy, LoggedPlan, Resource},
    units::{Bytes, Time, TimeSum},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    #[default]
    Finished,
    Failed,
    Stalled,
    /// What is known of the job ends before the job does.
    CutOff,
}

/// A run's totals: all that a sweep keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub outcome: Outcome,
    pub reason: Option<Reason>,
    /// None when stalled, or past all that is known of the job. For a continuous job, when it last caught up.
    pub elapsed: Option<Time>,
    /// When the clock stopped, and the workers still present left.
    pub end: Time,
    /// Threads of one worker. Where workers differ, of the one in which the bill is counted.
    pub threads: u32,
    /// Thread time paid for: the whole of the ledger.
    pub paid: TimeSum,
    pub ledger: Ledger,
    /// The longest wait for a worker that the share policy marked. None when endless.
    pub owed_wait: Option<Time>,
    /// Those waits summed over the marked workers. None when endless.
    pub owed_wait_sum: Option<TimeSum>,
    pub attempts: u64,
    pub peak_workers: u32,
    pub spill: Bytes,
    /// How often a pin's part found no room in memory, or was pushed out of it.
    pub unfitting_parts: u64,
    /// Only for a pool, whose other totals are those of all its jobs. In the order written.
    pub jobs: Vec<JobSummary>,
}

impl Summary {
    /// Where it failed as a recorded run did.
    pub fn cause(&self) -> Option<FailureCause> {
        match self.reason {
            Some(Reason::Recorded(cause)) => Some(cause),
            _ => None,
        }
    }

    pub fn worker_seconds(&self) -> f64 {
        self.paid.seconds() / f64::from(self.threads.max(1))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Run {
    pub summary: Summary,
    /// By number.
    pub workers: Vec<WorkerLife>,
    /// In file order, with loops expanded.
    pub rounds: Vec<RoundRecord>,
    /// In order of their ends.
    pub attempts: Vec<Attempt>,
    /// For attempts that took several threads: the place in `attempts`, and each further thread.
    pub further_threads: Vec<(u32, u32)>,
    /// Unstarted pieces, from each moment at which their number changed.
    pub remaining: Vec<(Time, u32)>,
    pub queued: Vec<Queued>,
    /// A log does not tell of this.
    pub output_gone: Vec<OutputGone>,
    pub pins: Vec<PinRecord>,
    pub holdings: Vec<Holding>,
    /// One worker's memory, where it is known.
    pub memory: Option<WorkerMemory>,
    /// The most heap that any worker was seen to use. Only a log knows it.
    pub peak_heap: Option<Bytes>,
    pub tables: TableNames,
    /// It really happened.
    pub is_recorded: bool,
    /// A place is granted for each piece, so the time between pieces is not paid for.
    pub bills_only_busy_time: bool,
    /// Only for a continuous job, whose `rounds` are its operators and which has no attempts.
    pub continuous: Option<ContinuousRun>,
    /// Only for a pool, which has nothing else but `summary`: the rest is in its jobs' runs.
    pub pool: Option<PoolRun>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RoundRecord {
    pub name: String,
    pub description: Option<String>,
    pub pieces: u32,
    pub fixed_by: FixedBy,
    /// How many threads each piece takes beyond one.
    pub further_threads: u32,
    /// Rounds that had to finish first, and the coordinator's time after them.
    pub follows: Vec<usize>,
    pub delay: Time,
    /// Those of them whose output it fetches.
    pub reads: Vec<usize>,
    pub due: Option<Time>,
    /// When its first piece went out.
    pub started: Option<Time>,
    pub finished: Option<Time>,
    /// Its pieces' own work, done once: the sum over threads, and the longest.
    pub work: TimeSum,
    pub longest_piece: Time,
    /// What each piece pays however little it holds, where the round has such a cost of its own.
    pub piece_cost: Time,
    /// Only where pieces went out before their input was whole: when it was.
    pub input_whole: Option<Time>,
    /// The share of a piece's work that could be done before its input was whole.
    pub fetched_early: f64,
    /// The shared things that its pieces can queue for.
    pub limited_by: Vec<Resource>,
    /// Time that its attempts stood still for garbage collection. Only a log knows it.
    pub collection: TimeSum,
    pub logged: Option<LoggedRound>,
    /// What it does, in a job from a log.
    pub plan: Option<std::sync::Arc<LoggedPlan>>,
    /// Its code was changed, so the plan no longer says where its time goes.
    pub is_rewritten: bool,
}

/// What only a log knows of a round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LoggedRound {
    /// The numbers by which the engine's own pages know it.
    pub stage: u32,
    pub job: Option<u32>,
    pub query: Option<u64>,

    pub input: Bytes,
    pub shuffle_read: Bytes,
    pub shuffle_written: Bytes,
    pub output: Bytes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorkerMemory {
    /// What is paid for.
    pub size: Bytes,
    /// What operators and pins share.
    pub budget: Bytes,
    /// Where the platform kills the worker.
    pub ceiling: Bytes,
}

impl WorkerMemory {
    pub fn of(written: &crate::scenario::Memory) -> Self {
        Self { size: written.size, budget: written.budget(), ceiling: written.ceiling() }
    }
}

/// A run with no more events than this takes a few milliseconds.
const MOST_EVENTS_OF_A_LIGHT_RUN: usize = 10_000;

impl Run {
    pub fn memory_of(&self, worker: u32) -> Option<WorkerMemory> {
        self.workers.get(worker as usize).and_then(|life| life.memory).or(self.memory)
    }

    /// Each attempt's place in `attempts` with each thread that it took, in order of place.
    pub fn threads_taken(&self) -> impl Iterator<Item = (usize, u32)> {
        let mut further = self.further_threads.as_slice();
        self.attempts.iter().enumerate().flat_map(move |(place, attempt)| {
            let count = further.iter().take_while(|&&(of, _)| of as usize == place).count();
            let own = further.split_off(..count).unwrap_or_default().iter().map(|it| it.1);
            own.chain([attempt.thread]).map(move |thread| (place, thread))
        })
    }

    /// How long an attempt held its place before its input was whole.
    pub fn wait_for_input(&self, attempt: &Attempt) -> Time {
        let whole = self.rounds[attempt.round as usize].input_whole.unwrap_or_default();
        whole.clamp(attempt.start, attempt.end) - attempt.start
    }

    /// The part of the ledger's overhead in which pieces only held their places.
    pub fn held_waiting(&self) -> TimeSum {
        let completed = self.attempts.iter().filter(|it| it.fate == Fate::Useful);
        let held = |it: &Attempt| self.wait_for_input(it).min(it.overhead);
        completed.map(|it| TimeSum::from(held(it)).times(it.threads())).sum()
    }

    /// Whether making it again is over sooner than it could be handed to another worker.
    pub fn is_light(&self) -> bool {
        self.events() <= MOST_EVENTS_OF_A_LIGHT_RUN
    }

    fn events(&self) -> usize {
        let corners = self.continuous.as_ref().map_or(0, |flow| flow.backlog.len());
        let jobs = self.pool.iter().flat_map(|pool| &pool.jobs);
        self.attempts.len()
            + self.workers.len()
            + corners
            + jobs.map(|job| job.run.events()).sum::<usize>()
    }

    /// The longest chain of pieces and delays, which no worker count shortens.
    pub fn longest_chain(&self) -> Time {
        let mut ends: Vec<Time> = Vec::with_capacity(self.rounds.len());
        for round in &self.rounds {
            let start = round.follows.iter().map(|&earlier| ends[earlier]).max();
            let rest = round.longest_piece - round.longest_piece.scaled(round.fetched_early);
            ends.push(start.unwrap_or_default() + round.delay + rest);
        }
        ends.into_iter().max().unwrap_or_default()
    }
}
