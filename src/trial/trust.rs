//! How far the runs of a scenario from a log can be trusted at all.

use crate::{
    scenario::{Name, Scenario},
    units::{Bytes, Time},
};

/// A simulation further than this from the recorded time makes every what-if doubtful.
const TOLERANCE: f64 = 0.10;
/// A log's clock cannot tell a smaller miss than this.
const CLOCK_ERROR: Time = Time(20_000);

/// How the simulation of a log, as it was recorded, departs from the real run.
pub(crate) struct Mismatch<'a> {
    /// Its time and its [`miss`]. None if it does not even end as the real run did.
    pub timing: Option<(Time, f64)>,
    /// The rounds in which it departs most.
    pub parted: &'a [Name],
}

/// Why a job may not finish, though its simulation does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Threat {
    pub heap: Bytes,
    pub recorded_heap: Bytes,
    pub recorded_peak: Option<Bytes>,
}

/// Whether a scenario from a log differs from the one that was imported.
pub(crate) fn is_what_if(scenario: &Scenario) -> bool {
    let imported = scenario.provenance().and_then(|log| log.fingerprint.as_ref());
    imported.is_some_and(|imported| *imported != scenario.fingerprint())
}

/// The simulated time as recorded over the real one, less 1.
pub(crate) fn miss(scenario: &Scenario) -> f64 {
    let check = scenario.provenance().and_then(|log| log.check.as_ref());
    check.map_or(0.0, |check| miss_of(check.end, scenario.recorded_time()))
}

pub(crate) fn miss_of(simulated: Time, real: Time) -> f64 {
    let differs = simulated.max(real) - simulated.min(real) > CLOCK_ERROR;
    if differs { simulated.seconds() / real.max(CLOCK_ERROR).seconds() - 1.0 } else { 0.0 }
}

pub(crate) fn mismatch(scenario: &Scenario) -> Option<Mismatch<'_>> {
    let (check, miss) = (scenario.provenance()?.check.as_ref()?, miss(scenario));
    let timing = check.ends_alike.then_some((check.end, miss));
    (!check.ends_alike || miss.abs() > TOLERANCE)
        .then_some(Mismatch { timing, parted: &check.parted })
}

pub(crate) fn is_doubtful(scenario: &Scenario) -> bool {
    mismatch(scenario).is_some()
}

pub(crate) fn threat(scenario: &Scenario) -> Option<Threat> {
    let (log, heap) = (scenario.provenance()?, scenario.cluster.memory.as_ref()?.size);
    let recorded_heap = log.heap.filter(|&had| heap < had)?;
    let threat = Threat { heap, recorded_heap, recorded_peak: log.peak_heap };
    log.peak_heap.is_none_or(|peak| heap < peak).then_some(threat)
}
