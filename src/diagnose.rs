//! What happened in a run and why, as facts. They are drawn from its numbers alone, so the same
//! code diagnoses a simulated run and a recorded one. The manual is made from the comments below.
//!
//! Work is counted in thread-seconds, unless a field says otherwise.

pub(crate) mod answer;
pub(crate) mod bad_machine;
pub(crate) mod contention;
pub(crate) mod coordinator;
pub(crate) mod files;
pub(crate) mod idle;
pub(crate) mod idle_grant;
pub(crate) mod joins;
pub(crate) mod long_piece;
pub(crate) mod lost_work;
pub(crate) mod memory;
mod operators;
mod ordering;
pub(crate) mod oversized_piece;
pub(crate) mod piece_count;
pub(crate) mod pins;
pub(crate) mod platform_kill;
pub(crate) mod pool;
pub(crate) mod python;
pub(crate) mod queries;
pub(crate) mod recorded;
pub(crate) mod rereading;
pub(crate) mod slow_machine;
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
    run::{Origin, PoolRun, Run},
};

/// Short of a failure, the least share of the time, cost or memory that makes a finding.
const LEAST_STAKE: f64 = 0.05;
/// Two runs of a real job differ by this much, however short it is.
const LEAST_SECONDS: f64 = 1.0;

/// Gives each kind of finding its published id and its place among the facts. Those after a `|` are
/// published under the id before them.
macro_rules! kinds {
    ($($(#[$test:meta])+ $id:ident($facts:ty) $(| $variant:ident($other:ty))*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum FindingId { $($(#[$test])+ $id,)* }

        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Facts { $($id($facts), $($variant($other),)*)* }

        impl Finding {
            pub fn id(&self) -> FindingId {
                match self.facts { $(Facts::$id(_) $(| Facts::$variant(_))* => FindingId::$id,)* }
            }
        }
    };
}

kinds! {
    /// The job did not finish, and a piece that never completed ran out of memory.
    OversizedPiece(oversized_piece::OversizedPiece),
    /// A worker was killed for its memory.
    PlatformKill(platform_kill::PlatformKill),
    /// Three quarters of a machine's attempts failed, more than chance explains, or were slow.
    BadMachine(bad_machine::BadMachine) | SlowMachine(slow_machine::SlowMachine),
    /// A pin stayed in memory after its last reader.
    DeadPin(pins::DeadPin),
    /// Readers had to rebuild parts of a pin.
    RecomputedPin(pins::RecomputedPin),
    /// A round had fewer pieces than there were free threads. There is one finding for each thing
    /// that fixed a count.
    TooFewPieces(piece_count::TooFewPieces),
    /// A round had over two pieces a thread, and a fifth of its median piece was fixed cost.
    TooManyPieces(piece_count::TooManyPieces) | SmallInputFiles(files::SmallFiles),
    /// A round ended on pieces of at least twice its median.
    LongPiece(long_piece::LongPiece) | FewKeys(long_piece::FewKeys),
    /// A grant's workers ran pieces for under half of their paid time.
    IdleGrant(idle_grant::IdleGrant),
    /// Work was lost to the share policy or a provider.
    CostlyReclaim(lost_work::RedoneWork),
    /// Work was lost with workers that died or were decommissioned.
    LostWorkers(lost_work::RedoneWork),
    /// A recorded run failed, and no other finding explains it.
    FailedRun(recorded::FailedRun),
    /// Garbage collection took a tenth of a recorded run's task time.
    Collection(recorded::Collection),
    /// Workers were not needed for over a minute, or a quarter of the bill went by with no piece
    /// running. It must come to five seconds of them all.
    IdleWorkers(idle::IdleWorkers) | Planning(coordinator::Planning) | Errand(coordinator::Errand),
    /// Some of the initial workers never ran a piece.
    UnusedWorkers(idle::UnusedWorkers),
    /// Pieces spilled. A log does not time that, so 100 MiB/s is assumed.
    Spill(memory::Spill),
    /// A recorded run spilled nothing, and its heap is 1 GiB more than 1.5 times its peak.
    UnusedMemory(memory::UnusedMemory),
    /// Scans of at least 16 MiB read the same data, or several queries compute the same rows from one table.
    RepeatedRead(rereading::RepeatedRead) | RepeatedWork(rereading::RepeatedWork) | InferredSchema(rereading::InferredSchema),
    /// Pieces queued for storage, a disk, a network card or cores.
    Contention(contention::Contention),
    /// A join put out ten times the rows of its larger side, or as its cause says.
    ExplodingJoin(joins::ExplodingJoin),
    /// One side of a shuffled join was at most 256 MiB, a quarter of a worker's budget and a tenth
    /// of the other side.
    ShuffledSmallTable(joins::ShuffledSmallTable),
    /// A row-at-a-time function kept its tasks outside the JVM.
    PythonFunction(python::PythonFunction),
    /// A write made at least 100 files of under 2 MiB on average.
    SmallOutputFiles(files::SmallFiles),
    /// A stream's state grew over nine batches or more, and never fell.
    GrowingState(queries::GrowingState),
    /// A query waited ten times as long as it ran, behind one of ten times its work.
    QueuedQuery(queries::QueuedQuery),
}

/// What lies behind a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The oversized piece had at least twice the median's data.
    OutsizedShare,
    /// It had ordinary data, with one thing in it that must fit whole.
    Indivisible,
    /// Several of its round's pieces failed, and none finished.
    EveryPiece,
    /// The long piece had more data.
    Bytes,
    /// The long piece's worker was slow for other pieces too.
    Worker,
    /// The run does not show it.
    Unknown,
    /// Workers idled while the coordinator worked.
    Coordinator,
    /// They idled between the commands of a shell, or in pauses of over five minutes.
    Waiting,
    /// They idled beside rounds that need few workers.
    SmallRounds,
    /// Over six queries or more, the plans and the pauses before them both doubled.
    Planning,
    /// The driver was finding files.
    Listing,
    /// The driver was moving the files of a write.
    Commit,
    /// A codec such as gzip, or a file's row groups, fixed the count.
    Unsplittable,
    /// A `coalesce` fixed it.
    Coalesce,
    /// A `repartition` fixed it.
    Repartition,
    /// A window with no partition fixed it.
    Window,
    /// A database read with no bounds fixed it.
    Jdbc,
    /// Adaptive execution merged the partitions.
    Adaptive,
    /// The shuffle partitions or the split size fixed the count.
    Setting,
    /// A scan read at least 100 files of under 2 MiB on average.
    SmallFiles,
    /// A tenth of a shuffle's partitions held every row.
    FewKeys,
    /// The machine's tasks took twice the usual time for their bytes.
    Slow,
    /// A reader passed over text files to infer their schema.
    InferredSchema,
    /// The join tripled its rows, and a later step dropped nine tenths.
    Order,
    /// The join has no equality.
    NestedLoop,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub facts: Facts,
    /// The share of the time, cost or memory at stake; 1 where the job did not finish for it.
    pub stake: f64,
    pub cause: Option<Cause>,
    pub subject: Subject,
    /// Where the log shows what mending the code would save: each round, and the share of its work
    /// that would go.
    pub waste: Vec<(usize, f64)>,
}

/// What a finding is about, by places in its job's run. In each list the worst comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Subject {
    /// Only in a pool.
    pub job: Option<usize>,
    pub rounds: Vec<usize>,
    /// In the worst round's plan.
    pub operator: Option<usize>,
    pub pins: Vec<usize>,
    pub piece: Option<u32>,
    pub worker: Option<u32>,
    pub machines: Vec<u32>,
}

/// The largest stake first, but a cause before its symptoms. A healthy run has none.
pub(crate) fn findings(run: &Run) -> Vec<Finding> {
    if let Some(pool) = &run.pool {
        return of_each_job(pool);
    }
    let survey = Survey::of(run);
    let oversized = oversized_piece::oversized_piece(&survey);
    let kill = platform_kill::platform_kill(&survey, oversized.as_ref());
    let failed = recorded::failed_run(&survey, oversized.is_some());
    let failures = [failed, oversized, kill, bad_machine::bad_machine(&survey)];
    let of_the_schedule = [
        pins::dead_pin,
        pins::recomputed_pin,
        piece_count::too_many,
        long_piece::long_piece,
        long_piece::few_keys,
        slow_machine::slow_machine,
        idle_grant::idle_grant,
        lost_work::costly_reclaim,
        lost_work::lost_workers,
        idle::idle_workers,
        idle::unused_workers,
        memory::spill,
        contention::contention,
        recorded::collection,
        memory::unused_memory,
    ];
    let of_the_code = [
        joins::exploding_join,
        joins::nested_loop,
        joins::shuffled_small_table,
        python::python_function,
        files::small_input_files,
        files::small_output_files,
        rereading::inferred_schema,
        rereading::repeated_read,
        rereading::repeated_work,
        coordinator::planning,
        coordinator::listing,
        coordinator::commit,
        queries::queued_query,
        queries::growing_state,
    ];
    let wastes = of_the_schedule
        .iter()
        .filter_map(|test| test(&survey))
        .chain(piece_count::too_few(&survey));
    let mut found: Vec<_> = failures.into_iter().flatten().collect();
    let is_real = run.rounds.iter().any(|round| round.plan.is_some());
    let least = if is_real { share(LEAST_SECONDS, run.summary.end.seconds()) } else { 0.0 };
    // Spill is no matter of timing, and grows with the data.
    let least = |it: &Finding| if it.id() == FindingId::Spill { 0.0 } else { least };
    found.extend(wastes.filter(|finding| finding.stake >= LEAST_STAKE.max(least(finding))));
    let in_code = of_the_code.iter().filter_map(|test| test(&survey));
    found.extend(in_code.filter(|it| is_worth_rewriting(it.stake, run.summary.end.seconds())));
    ordering::causes_first(found)
}

/// Whether to ask anyone to change their code for this share of a job of so many seconds.
pub(crate) fn is_worth_rewriting(share: f64, elapsed: f64) -> bool {
    let seconds = share * elapsed;
    (share >= 2.0 * LEAST_STAKE && seconds >= 2.0) || (share >= LEAST_STAKE && seconds >= 60.0)
}

/// Workers that came late were of little use because it queued, and not for their number.
pub(crate) fn of_a_pooled_job(run: &Run) -> Vec<Finding> {
    let has_queued = run.workers.iter().any(|it| it.origin == Origin::Initial && it.granted.0 > 0);
    let mut found = findings(run);
    found.retain(|it| {
        !has_queued || !matches!(it.facts, Facts::UnusedWorkers(_) | Facts::IdleGrant(_))
    });
    found
}

/// Each stake is a share of its own job's time, cost or memory.
fn of_each_job(pool: &PoolRun) -> Vec<Finding> {
    const MOST: usize = 50;
    let mut found = Vec::new();
    for (place, job) in pool.jobs.iter().enumerate() {
        for mut finding in of_a_pooled_job(&job.run) {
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
        Self {
            facts,
            stake: stake.min(1.0),
            cause: None,
            subject: Subject::default(),
            waste: Vec::new(),
        }
    }

    fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    fn with_no_known_saving(self) -> Self {
        Self { waste: Vec::new(), ..self }
    }

    fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }
}

impl Subject {
    fn rounds(rounds: impl IntoIterator<Item = usize>) -> Self {
        Self { rounds: rounds.into_iter().collect(), ..Self::default() }
    }

    fn at(self, operator: impl Into<Option<usize>>) -> Self {
        Self { operator: operator.into(), ..self }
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
