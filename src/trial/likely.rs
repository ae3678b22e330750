//! The range in which a real run's time falls four times in five.
//!
//! Each doubt widens it by a factor, and independent doubts add as errors do, in squares of their
//! logarithms. Most of them lean one way: whatever a log hides does not divide among executors, so
//! the truth tends to lie between the prediction and the recorded time.

mod levers;
mod mapreduce;

use super::{Threat, miss, threat};
use crate::{
    order,
    scenario::{Evidence, Scenario},
};

/// Four in five repeats of one job on one cluster lie within about this share of its usual time.
const REPEATS: f64 = 0.06;
/// What every doubling or halving adds, through the many small things that are not modelled.
const FOR_EACH_DOUBLING: f64 = 0.08;
/// The share of a predicted change that may not come about, in any job,
const ALWAYS_HIDDEN: f64 = 0.15;
/// and in the part of it that ran in one wave, or whose task count is assumed to follow.
const HIDDEN_IN_ONE_WAVE: f64 = 0.3;
/// The share of what slow tasks cost that another run may gain or be spared,
const LUCK: f64 = 0.7;
/// and likewise of what misses of the cache cost.
const PRICE_OF_MISSES: f64 = 0.4;
/// Storage that others use too is faster on one day than on another.
const STORAGE_RATE: f64 = 0.2;
/// Cached blocks land unevenly and need room to be unrolled, so misses begin below a full cache.
/// Well above it, the share that is missed is all but certain.
const CACHE_EDGE: [f64; 3] = [0.7, 1.0, 2.0];
/// The share of reads that may go either way at the very edge.
const READS_IN_DOUBT: f64 = 0.2;

/// Times are seconds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Likely {
    pub low: f64,
    /// None if the job may not finish.
    pub high: Option<f64>,
    /// The weightiest first. The last may say which further run would narrow the range most.
    pub reasons: Vec<Reason>,
}

/// What a range rests on. Each number is the share that the log shows of that thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    Threat(Threat),
    Failed,
    CutOff,
    Repeats,
    Miss(f64),
    Distance,
    Uneven(f64),
    UnmetLimit,
    OneWave,
    Stragglers(f64),
    CacheMisses(f64),
    StorageRate,
    CacheEdge(f64),
    OtherCounts,
    Spill,
    FailedPiece,
    MapCost,
    ReducerCost { is_alone: bool },
    Merging,
    EarlyReducers,
    UnseenFetching,
    FurtherRun { workers: u32, has_other_data: bool, question: Question },
}

/// What a run at the predicted size would show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    SharedLimit,
    FixedCost,
    Storage,
    Cache,
}

/// How far below and above the prediction one thing may put the truth, as logarithms.
struct Doubt {
    below: f64,
    above: f64,
    reason: Reason,
    question: Option<Question>,
}

impl Likely {
    /// For `scenario` on this many workers, where it is simulated to take `elapsed`.
    pub fn of(scenario: &Scenario, workers: u32, elapsed: f64) -> Option<Self> {
        let mut doubts = doubts(scenario, workers, elapsed)?;
        let sum = |side: fn(&Doubt) -> f64| {
            doubts.iter().map(|it| side(it) * side(it)).sum::<f64>().sqrt()
        };
        let (low, high) =
            (elapsed / libm::exp(sum(|it| it.below)), elapsed * libm::exp(sum(|it| it.above)));
        order::sort_by_key(&mut doubts, |it| order::falling(it.below + it.above));
        doubts.retain(|doubt| doubt.below.max(doubt.above) >= REPEATS / 2.0);
        let has_other_data = scenario.job.scale() != 1.0;
        let further_run = (doubts.iter().find_map(|doubt| doubt.question))
            .map(|question| Reason::FurtherRun { workers, has_other_data, question });
        let has_failed = scenario.provenance().is_some_and(|log| log.failure.is_some());
        let threat = (threat(scenario).map(Reason::Threat))
            .or(has_failed.then_some(Reason::Failed))
            .or(scenario.is_cut_off().then_some(Reason::CutOff));
        let reasons =
            threat.into_iter().chain(doubts.iter().map(|it| it.reason)).chain(further_run);
        Some(Self { low, high: threat.is_none().then_some(high), reasons: reasons.collect() })
    }
}

fn doubts(scenario: &Scenario, workers: u32, elapsed: f64) -> Option<Vec<Doubt>> {
    // A scenario imported by the first release says only how large and how long its run was.
    let (recorded, unknown) = (
        scenario.recorded.as_ref()?,
        Evidence { threads: scenario.cluster.threads, ..Evidence::default() },
    );
    let evidence = scenario.provenance().map_or(&unknown, |log| &log.evidence);
    let (scale, threads) = (scenario.job.scale(), f64::from(scenario.cluster.threads));
    let slots = f64::from(workers.max(1)) * threads / f64::from(evidence.threads.max(1));
    let others = evidence.runs.iter().map(|run| (run.workers, run.scale, run.elapsed));
    let runs = [(recorded.workers, 1.0, recorded.elapsed?)].into_iter().chain(others);
    let runs = runs.map(|(workers, data, elapsed)| {
        let size = libm::log2(slots / f64::from(workers.max(1)));
        (size.abs() + libm::log2(scale / data).abs(), size, elapsed.seconds())
    });
    let runs: Vec<_> = runs.collect();
    let &(doublings, _, nearest) = runs.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_between = runs.iter().any(|run| run.1 > 0.0) && runs.iter().any(|run| run.1 < 0.0);
    // Further runs show most of what one hides, and nearly all of it between them.
    let unseen = if runs.len() == 1 {
        1.0
    } else if is_between {
        0.3
    } else {
        0.6
    };
    let change = libm::log(elapsed.max(1e-3) / nearest.max(1e-3)) * doublings.min(1.0) * unseen;

    let either_way =
        |width: f64, reason: Reason| Doubt { below: width, above: width, reason, question: None };
    let hidden = |share: f64, reason: Reason, question| Doubt {
        below: share * change.max(0.0),
        above: share * (-change).max(0.0),
        reason,
        question: Some(question),
    };
    let (off, miss) = (miss(scenario).abs(), libm::log1p(miss(scenario).max(-0.9)));
    let Evidence { uneven, one_wave, assumed_counts, stragglers, missed, .. } = *evidence;
    let away = doublings.min(1.0);
    let mut doubts = vec![
        either_way(REPEATS, Reason::Repeats),
        Doubt {
            below: miss.max(0.0),
            above: (-miss).max(0.0),
            ..either_way(0.0, Reason::Miss(off))
        },
        either_way(FOR_EACH_DOUBLING * doublings, Reason::Distance),
        hidden(
            ALWAYS_HIDDEN + uneven,
            match uneven > ALWAYS_HIDDEN {
                true => Reason::Uneven(uneven),
                false => Reason::UnmetLimit,
            },
            Question::SharedLimit,
        ),
        hidden(
            HIDDEN_IN_ONE_WAVE * one_wave.max(assumed_counts),
            Reason::OneWave,
            Question::FixedCost,
        ),
    ];
    doubts.extend([
        either_way(LUCK * stragglers * away, Reason::Stragglers(stragglers)),
        either_way(PRICE_OF_MISSES * missed * away, Reason::CacheMisses(missed)),
    ]);
    doubts.extend(scenario.cluster.contention.as_ref().map(|_| Doubt {
        question: Some(Question::Storage),
        ..either_way(STORAGE_RATE * away, Reason::StorageRate)
    }));
    doubts.extend(cache_edge(scenario, evidence, workers, doublings));
    doubts.extend(levers::doubts(scenario, libm::log(elapsed.max(1e-3) / nearest.max(1e-3))));
    doubts.extend(mapreduce::doubts(scenario, workers, elapsed));
    Some(doubts)
}

fn cache_edge(
    scenario: &Scenario,
    evidence: &Evidence,
    workers: u32,
    doublings: f64,
) -> Option<Doubt> {
    let (memory, had) = (scenario.cluster.memory.as_ref()?, scenario.provenance()?.heap?);
    let room = memory.budget().0 as f64 * memory.held_share() * f64::from(workers.max(1));
    let fullness = evidence.cached.0 as f64 * scenario.job.scale() / room.max(1.0);
    let [safe, edge, past] = CACHE_EDGE;
    let nearness = ((fullness - safe) / (edge - safe)).min((past - fullness) / (past - edge));
    (nearness > 0.0 && (doublings > 0.0 || memory.size != had)).then_some(())?;
    // What the reads in doubt cost, against the job with the misses that it is sure to have.
    let sure = (1.0 - 1.0 / fullness).max(0.0);
    let work = |missed: f64| libm::log1p(evidence.miss_cost * missed.max(0.0));
    let in_doubt = READS_IN_DOUBT * nearness;
    Some(Doubt {
        below: work(sure + in_doubt / 2.0) - work(sure - in_doubt / 2.0),
        above: work(sure + in_doubt) - work(sure),
        reason: Reason::CacheEdge(fullness),
        question: Some(Question::Cache),
    })
}
