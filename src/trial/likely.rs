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
    trial::tuned::*,
};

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
    MoreAtOnce,
    OtherHeap,
    Rewritten,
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
        doubts.retain(|doubt| doubt.reason.is_on());
        let sum = |side: fn(&Doubt) -> f64| {
            doubts.iter().map(|it| side(it) * side(it)).sum::<f64>().sqrt()
        };
        let (low, high) =
            (elapsed / libm::exp(sum(|it| it.below)), elapsed * libm::exp(sum(|it| it.above)));
        order::sort_by_key(&mut doubts, |it| order::falling(it.below + it.above));
        doubts.retain(|doubt| doubt.below.max(doubt.above) >= doubt_of_repeats::SHARE / 2.0);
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

impl Reason {
    fn is_on(self) -> bool {
        match self {
            Self::Repeats => doubt_of_repeats::is_on(),
            Self::Miss(_) => doubt_of_the_check::is_on(),
            Self::Distance => doubt_of_distance::is_on(),
            Self::Uneven(_) | Self::UnmetLimit => doubt_of_limits::is_on(),
            Self::OneWave => doubt_of_one_wave::is_on(),
            Self::Stragglers(_) => doubt_of_stragglers::is_on(),
            Self::CacheMisses(_) => doubt_of_misses::is_on(),
            Self::CacheEdge(_) => doubt_of_the_edge::is_on(),
            Self::StorageRate => doubt_of_storage::is_on(),
            Self::OtherCounts | Self::MoreAtOnce => doubt_of_counts::is_on(),
            Self::OtherHeap => doubt_of_the_heap::is_on(),
            Self::Rewritten => doubt_of_rewriting::is_on(),
            Self::Spill => doubt_of_spill::is_on(),
            Self::FailedPiece => doubt_of_failure::is_on(),
            Self::MapCost | Self::ReducerCost { .. } => doubt_of_launch::is_on(),
            Self::Merging | Self::EarlyReducers | Self::UnseenFetching => {
                doubt_of_reducers::is_on()
            }
            Self::Threat(_) | Self::Failed | Self::CutOff | Self::FurtherRun { .. } => true,
        }
    }
}

impl Doubt {
    fn new(below: f64, above: f64, reason: Reason) -> Self {
        Self { below, above, reason, question: None }
    }

    fn either_way(width: f64, reason: Reason) -> Self {
        Self::new(width, width, reason)
    }

    /// That this much of a predicted change, as a logarithm, may not come about.
    fn against(change: f64, reason: Reason) -> Self {
        Self::new(change.max(0.0), (-change).max(0.0), reason)
    }

    fn asking(self, question: Question) -> Self {
        Self { question: Some(question), ..self }
    }
}

fn doubts(scenario: &Scenario, workers: u32, elapsed: f64) -> Option<Vec<Doubt>> {
    let recorded = scenario.recorded.as_ref()?;
    let evidence = &recorded.log.evidence;
    let (scale, threads) = (scenario.job.scale(), f64::from(scenario.cluster.threads));
    let slots = f64::from(workers.max(1)) * threads / f64::from(evidence.threads.max(1));
    let others = evidence.runs.iter().map(|run| (run.workers, run.scale, run.elapsed));
    let runs = [(recorded.workers, 1.0, recorded.elapsed)].into_iter().chain(others);
    let runs = runs.map(|(workers, data, elapsed)| {
        let size = libm::log2(slots / f64::from(workers.max(1)));
        (size.abs() + libm::log2(scale / data).abs(), size, elapsed.seconds())
    });
    let runs: Vec<_> = runs.collect();
    let &(doublings, _, nearest) = runs.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_between = runs.iter().any(|run| run.1 > 0.0) && runs.iter().any(|run| run.1 < 0.0);
    let unseen = match runs.len() {
        1 => 1.0,
        _ if is_between => doubt_of_limits::UNSEEN_BETWEEN_RUNS,
        _ => doubt_of_limits::UNSEEN_BEYOND_RUNS,
    };
    let (whole_change, away) =
        (libm::log(elapsed.max(1e-3) / nearest.max(1e-3)), doublings.min(1.0));
    let change = whole_change * away * unseen;

    let Evidence { uneven, one_wave, assumed_counts, stragglers, missed, .. } = *evidence;
    let always = doubt_of_limits::ALWAYS_HIDDEN;
    let limit = if uneven > always { Reason::Uneven(uneven) } else { Reason::UnmetLimit };
    let fixed = doubt_of_one_wave::HIDDEN * one_wave.max(assumed_counts);
    let miss = miss(scenario);
    let mut doubts = vec![
        Doubt::either_way(doubt_of_repeats::SHARE, Reason::Repeats),
        Doubt::against(libm::log1p(miss.max(-0.9)), Reason::Miss(miss.abs())),
        Doubt::either_way(doubt_of_distance::FOR_EACH_DOUBLING * doublings, Reason::Distance),
        Doubt::against((always + uneven) * change, limit).asking(Question::SharedLimit),
        Doubt::against(fixed * change, Reason::OneWave).asking(Question::FixedCost),
        Doubt::either_way(
            doubt_of_stragglers::LUCK * stragglers * away,
            Reason::Stragglers(stragglers),
        ),
        Doubt::either_way(doubt_of_misses::LUCK * missed * away, Reason::CacheMisses(missed)),
    ];
    if scenario.cluster.contention.is_some() {
        let doubt = Doubt::either_way(doubt_of_storage::SHARE * away, Reason::StorageRate);
        doubts.push(doubt.asking(Question::Storage));
    }
    doubts.extend(cache_edge(scenario, evidence, workers, doublings));
    doubts.extend(levers::doubts(scenario, whole_change));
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
    let [safe, edge, past] = doubt_of_the_edge::FULLNESS;
    let nearness = ((fullness - safe) / (edge - safe)).min((past - fullness) / (past - edge));
    (nearness > 0.0 && (doublings > 0.0 || memory.size != had)).then_some(())?;
    // What the reads in doubt cost, against the job with the misses that it is sure to have.
    let sure = (1.0 - 1.0 / fullness).max(0.0);
    let work = |missed: f64| libm::log1p(evidence.miss_cost * missed.max(0.0));
    let in_doubt = doubt_of_the_edge::READS * nearness;
    Some(Doubt {
        below: work(sure + in_doubt / 2.0) - work(sure - in_doubt / 2.0),
        above: work(sure + in_doubt) - work(sure),
        reason: Reason::CacheEdge(fullness),
        question: Some(Question::Cache),
    })
}
