//! The range in which a real run's time falls four times in five.
//!
//! Each doubt widens it by a factor, and independent doubts add as errors do, in squares of their
//! logarithms. Most of them lean one way: whatever a log hides does not divide among executors, so
//! the truth tends to lie between the prediction and the recorded time.

mod levers;
mod mapreduce;

use serde::Serialize;

use super::{cautions, check};
use crate::{
    scenario::{Evidence, Scenario},
    study::Vocabulary,
    wording::{duration, percent, plural},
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
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Likely {
    pub low: f64,
    /// Null if the job may not finish.
    pub high: Option<f64>,
    /// The weightiest first. The last may say which further run would narrow the range most.
    reasons: Vec<String>,
}

/// How far below and above the prediction one thing may put the truth, as logarithms.
struct Doubt {
    below: f64,
    above: f64,
    reason: String,
    /// What a run at the predicted size would show.
    question: Option<&'static str>,
}

impl Likely {
    /// For `scenario` on this many workers, where it is simulated to take `elapsed`.
    pub fn of(scenario: &Scenario, workers: u32, elapsed: f64) -> Option<Self> {
        let mut likely = Self::in_our_words(scenario, workers, elapsed)?;
        let vocabulary = Vocabulary::of(scenario);
        likely.reasons.iter_mut().for_each(|reason| *reason = vocabulary.say(reason));
        Some(likely)
    }

    /// For a plot, which needs a range at every point and shows no reasons.
    pub fn in_our_words(scenario: &Scenario, workers: u32, elapsed: f64) -> Option<Self> {
        let mut doubts = doubts(scenario, workers, elapsed)?;
        let sum = |side: fn(&Doubt) -> f64| {
            doubts.iter().map(|it| side(it) * side(it)).sum::<f64>().sqrt()
        };
        let (low, high) =
            (elapsed / libm::exp(sum(|it| it.below)), elapsed * libm::exp(sum(|it| it.above)));
        crate::order::sort_by_key(&mut doubts, |it| crate::order::falling(it.below + it.above));
        doubts.retain(|doubt| doubt.below.max(doubt.above) >= REPEATS / 2.0);
        let further_run = doubts.iter().find_map(|doubt| doubt.question).map(|question| {
            let data = if scenario.job.scale() == 1.0 { "" } else { " with this much data" };
            format!("A run on {}{data} would show {question}.", plural(workers.into(), "executor"))
        });
        let threat = cautions::threat(scenario)
            .or(scenario
                .provenance()
                .and_then(|log| log.failure.as_ref())
                .map(|_| "It failed when it was recorded.".into()))
            .or(scenario.is_cut_off().then(|| "The log stops before the job does.".into()));
        let high = threat.is_none().then_some(high);
        let reasons =
            threat.into_iter().chain(doubts.into_iter().map(|it| it.reason)).chain(further_run);
        Some(Self { low, high, reasons: reasons.collect() })
    }

    pub fn sentence(&self) -> Option<String> {
        let (low, high) = (duration(self.low), duration(self.high?));
        Some(format!("A real run would likely take {low} to {high}."))
    }

    pub fn reasons(&self) -> &[String] {
        &self.reasons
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
        |width: f64, reason: String| Doubt { below: width, above: width, reason, question: None };
    let hidden = |share: f64, reason: String, question| Doubt {
        below: share * change.max(0.0),
        above: share * (-change).max(0.0),
        reason,
        question: Some(question),
    };
    let miss = libm::log1p(check::miss(scenario).max(-0.9));
    let Evidence { uneven, one_wave, assumed_counts, stragglers, missed, .. } = *evidence;
    let away = doublings.min(1.0);
    let mut doubts = vec![
        either_way(REPEATS, "Repeats of one job differ by a few per cent.".into()),
        Doubt {
            below: miss.max(0.0),
            above: (-miss).max(0.0),
            ..either_way(0.0, format!("As recorded, the simulation is {} off.", percent(check::miss(scenario).abs())))
        },
        either_way(
            FOR_EACH_DOUBLING * doublings,
            "The further from a recorded run, the more the small things that are not modelled add up.".into(),
        ),
        hidden(
            ALWAYS_HIDDEN + uneven,
            match uneven > ALWAYS_HIDDEN {
                true => format!("Like tasks differ by {} of their time, as they would if they queued for something shared.", percent(uneven)),
                false => "A log cannot show a limit of storage, disks or the network that it never met.".into(),
            },
            "whether something shared is the limit",
        ),
        hidden(
            HIDDEN_IN_ONE_WAVE * one_wave.max(assumed_counts),
            "Much of the time is in stages of one wave, which hide how much of a task is a fixed cost.".into(),
            "how much of a task's time is fixed",
        ),
    ];
    doubts.extend([
        either_way(
            LUCK * stragglers * away,
            format!(
                "{} of the recorded time was a wait for slow tasks, which is partly luck.",
                percent(stragglers)
            ),
        ),
        either_way(
            PRICE_OF_MISSES * missed * away,
            format!(
                "Misses of the cache took {} of the task time, and no two cost the same.",
                percent(missed)
            ),
        ),
    ]);
    doubts.extend(scenario.cluster.contention.as_ref().map(|_| Doubt {
        question: Some("whether storage is the limit"),
        ..either_way(
            STORAGE_RATE * away,
            "The rate at which storage limits the tasks may differ from day to day.".into(),
        )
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
        reason: format!(
            "The cache would fill {} of its room. So near the edge, chance decides how many blocks \
             are evicted, and each miss can evict more.",
            percent(fullness)
        ),
        question: Some("whether the cache fits"),
    })
}
