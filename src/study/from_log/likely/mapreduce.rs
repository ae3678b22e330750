//! The doubts of a what-if that changes a MapReduce job's reducers, or when they start.

use super::Doubt;
use crate::{
    scenario::{MapReduce, Scenario},
    study::in_hadoop,
};

/// A task's fixed cost may be this share more or less than one history suggests.
const FIXED_COST: f64 = 0.5;
/// A reducer with twice the input may take this share longer for each byte, as it merges on disk.
const MERGING: f64 = 0.1;
/// Early reducers hold up to half of the containers, and about half of that while they ramp up.
const MOST_HELD: f64 = 0.5;
/// The share of its wait that an early reducer may really have spent fetching.
const UNSEEN_FETCHING: f64 = 0.25;

pub(super) fn doubts(scenario: &Scenario, workers: u32, elapsed: f64) -> Vec<Doubt> {
    let recorded = scenario.provenance().and_then(|log| log.mapreduce.as_ref());
    let reduce = in_hadoop::reduce_round(scenario);
    let Some((recorded, reduce)) = recorded.filter(|it| it.reducers > 0).zip(reduce) else {
        return Vec::new();
    };
    let MapReduce { map_time, unseen_fetching, .. } = *recorded;
    let count = in_hadoop::reducers(scenario);
    let (before, now) = (f64::from(recorded.reducers), f64::from(count.unwrap_or(1).max(1)));
    let slots = f64::from(workers.max(1)) * f64::from(scenario.cluster.threads);
    let (waves, growth) = ((now / slots).ceil(), scenario.job.scale() * before / now);
    let width = |seconds: f64| libm::log1p(seconds.max(0.0) / elapsed.max(1e-3));
    let doubt =
        |below, above, reason: &str| Doubt { below, above, reason: reason.into(), question: None };

    let fixed = [scenario.cluster.place_launch, scenario.job.piece_cost];
    let fixed: f64 = fixed.iter().flatten().map(|it| it.seconds()).sum();
    let fixed = width(FIXED_COST * fixed * waves * (growth - 1.0).abs());
    let times = reduce.times.iter().flat_map(|times| times.iter());
    let work = times.map(|it| it.seconds()).sum::<f64>() / before * growth * waves;
    let merging = MERGING * work * libm::log2(growth);
    let held =
        |reducers: f64, slow_start: f64| (reducers / slots).min(MOST_HELD) * (1.0 - slow_start);
    let slow_start = scenario.job.slow_start.unwrap_or(1.0);
    let taken = held(now, slow_start) - held(before, recorded.slow_start);
    let crowding = MOST_HELD * taken * map_time.seconds();
    let exposed = (slow_start - recorded.slow_start).max(0.0) + f64::from(now != before) / 2.0;
    let fetching = UNSEEN_FETCHING * exposed.min(1.0) * unseen_fetching.seconds() * growth * waves;
    vec![
        doubt(
            fixed,
            fixed,
            "One history shows only roughly how much of a reducer's time is a fixed cost. One with \
             another number of reducers shows more.",
        ),
        doubt(
            width(-merging),
            width(merging),
            "A reducer whose input outgrows its memory merges it on disk, and a history does not \
             show at what size that begins.",
        ),
        doubt(
            width(crowding),
            width(-crowding),
            "Maps may run faster while waiting reducers leave fewer of them on each machine.",
        ),
        doubt(
            0.0,
            width(fetching),
            "The history does not show how long the reducers' fetching took beside the maps.",
        ),
    ]
}
