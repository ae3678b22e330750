//! Every log is first simulated as it was recorded, and the scenario remembers how that went.

use super::import::Import;
use crate::{
    error::Error,
    order,
    run::{Outcome, RoundRecord, Run},
    scenario::{Name, Recorded, SelfCheck},
    sim,
};

/// So many rounds are named, each holding at least this share of the miss.
const MOST_NAMED: usize = 3;
const LEAST_SHARE: f64 = 0.1;

pub(super) fn check_itself(mut import: Import) -> Result<Import, Error> {
    let simulated = sim::simulate(&import.scenario)?;
    let (summary, real) = (&simulated.summary, &import.run.summary);
    let check = SelfCheck {
        ends_alike: summary.elapsed.is_some()
            && (summary.outcome == Outcome::Failed) == (real.outcome == Outcome::Failed),
        end: summary.end,
        worker_seconds: summary.worker_seconds(),
        spill: summary.spill,
        rebuilt_parts: simulated.pins.iter().map(|pin| pin.rebuilds).sum(),
        parted: parted(&import.run, &simulated),
    };
    let fingerprint = import.scenario.fingerprint();
    if let Some(Recorded { log, .. }) = &mut import.scenario.recorded {
        (log.fingerprint, log.check) = (Some(fingerprint), Some(check));
    }
    Ok(import)
}

/// The rounds whose lengths differ most, counted from when the rounds before them had finished.
fn parted(real: &Run, simulated: &Run) -> Vec<Name> {
    let length = |run: &Run, round: &RoundRecord| {
        let finished = |round: &RoundRecord| round.finished.unwrap_or(run.summary.end);
        let freed = round.follows.iter().map(|&earlier| finished(&run.rounds[earlier])).max();
        (finished(round) - freed.unwrap_or_default()).seconds()
    };
    let pairs = real.rounds.iter().zip(&simulated.rounds);
    let mut misses: Vec<_> =
        pairs.map(|(a, b)| ((length(real, a) - length(simulated, b)).abs(), &a.name)).collect();
    let whole = (real.summary.end.seconds() - simulated.summary.end.seconds()).abs();
    order::sort_by_key(&mut misses, |&(miss, _)| order::falling(miss));
    let largest = misses.into_iter().take(MOST_NAMED).enumerate();
    let named = largest
        .filter(|&(place, (miss, _))| miss > 0.0 && (place == 0 || miss > LEAST_SHARE * whole));
    named.map(|(_, (_, name))| name.into()).collect()
}
