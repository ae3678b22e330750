//! The doubts of a what-if that changes a MapReduce job's tasks, or when its reducers start.

use super::{Doubt, Reason};
use crate::{
    scenario::{MapReduce, Scenario},
    trial::tuned::{
        doubt_of_launch,
        doubt_of_reducers::{MERGING, MOST_HELD, UNSEEN_FETCHING},
    },
};

pub(super) fn doubts(scenario: &Scenario, workers: u32, elapsed: f64) -> Vec<Doubt> {
    let Some(recorded) = scenario.history() else {
        return Vec::new();
    };
    let slots = f64::from(workers.max(1)) * f64::from(scenario.cluster.threads);
    let maps = of_maps(scenario, slots, elapsed);
    maps.into_iter().chain(of_reducers(scenario, recorded, slots, elapsed)).collect()
}

fn share_of(elapsed: f64, seconds: f64) -> f64 {
    libm::log1p(seconds.max(0.0) / elapsed.max(1e-3))
}

/// The seconds in doubt when each task has `growth` times the data that it had.
fn fixed_cost_in_doubt(scenario: &Scenario, waves: f64, growth: f64) -> f64 {
    let fixed = [scenario.cluster.place_launch, scenario.job.piece_cost];
    let fixed: f64 = fixed.iter().flatten().map(|it| it.seconds()).sum();
    doubt_of_launch::SHARE * fixed * waves * (growth - 1.0).abs()
}

fn of_maps(scenario: &Scenario, slots: f64, elapsed: f64) -> Option<Doubt> {
    let (map, scale) = (scenario.job.rounds.first()?, scenario.job.scale());
    let before = map.times.as_ref()?.len() as f64;
    let split = scenario.job.piece_count.as_ref().map(|count| count.split.0.max(1));
    let splits = map.sizing.as_ref().zip(split);
    let splits = splits.map(|(sizing, split)| sizing.volume.scaled(scale).0.div_ceil(split).max(1));
    let now = map.recut.map(f64::from).or(splits.map(|it| it as f64)).unwrap_or(before);
    let seconds = fixed_cost_in_doubt(scenario, (now / slots).ceil(), scale * before / now);
    Some(Doubt::either_way(share_of(elapsed, seconds), Reason::MapCost))
}

fn of_reducers(scenario: &Scenario, recorded: &MapReduce, slots: f64, elapsed: f64) -> Vec<Doubt> {
    let Some(reduce) = scenario.reduce_round().filter(|_| recorded.reducers > 0) else {
        return Vec::new();
    };
    let MapReduce { map_time, unseen_fetching, .. } = *recorded;
    let count = scenario.reducers();
    let (before, now) = (f64::from(recorded.reducers), f64::from(count.unwrap_or(1).max(1)));
    let (waves, growth) = ((now / slots).ceil(), scenario.job.scale() * before / now);
    let width = |seconds: f64| share_of(elapsed, seconds);
    let fixed = width(fixed_cost_in_doubt(scenario, waves, growth));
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
    let is_alone = scenario.provenance().is_some_and(|log| log.evidence.runs.is_empty());

    vec![
        Doubt::either_way(fixed, Reason::ReducerCost { is_alone }),
        Doubt::new(width(-merging), width(merging), Reason::Merging),
        Doubt::new(width(crowding), width(-crowding), Reason::EarlyReducers),
        Doubt::new(0.0, width(fetching), Reason::UnseenFetching),
    ]
}
