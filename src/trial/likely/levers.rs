//! The doubts of a what-if that changes something other than the cluster's size.

use super::{Doubt, Reason};
use crate::{
    scenario::{Provenance, Release, Scenario},
    sim,
    trial::tuned::{
        doubt_of_counts, doubt_of_failure, doubt_of_rewriting, doubt_of_spill, doubt_of_the_heap,
    },
    units::Time,
};

/// `change` is the logarithm of the prediction over the recorded time.
pub(super) fn doubts(scenario: &Scenario, change: f64) -> Vec<Doubt> {
    let Some(log) = scenario.provenance() else { return Vec::new() };
    let is_recut = scenario.job.rounds.iter().any(|round| round.recut.is_some())
        || log.setup.as_ref().is_some_and(|it| it.piece_count != scenario.job.piece_count);
    let planned = is_recut.then(|| sim::planned_counts(scenario).unwrap_or_default());
    let counts = planned.as_ref().map(|planned| {
        let far = doubt_of_counts::FOR_EACH_DOUBLING * doublings_of_counts(scenario, planned);
        Doubt::either_way(libm::hypot(doubt_of_counts::SHARE * change, far), Reason::OtherCounts)
    });
    let first_halving = change.max(-std::f64::consts::LN_2);
    let widening = planned
        .filter(|planned| change < 0.0 && widens_a_round(scenario, planned))
        .map(|_| Doubt::against(doubt_of_counts::UNDIVIDED * first_halving, Reason::MoreAtOnce));
    let spill = hidden_spill(scenario, log, is_recut)
        .map(|share| Doubt::new(libm::log1p(share), 0.0, Reason::Spill));
    let failure = log
        .failure
        .is_some()
        .then(|| Doubt::either_way(libm::log(doubt_of_failure::FACTOR), Reason::FailedPiece));
    let delays: Time = scenario.job.rounds.iter().filter_map(|round| round.delay).sum();
    let is_rewritten = scenario.job.rounds.iter().any(|round| round.work_share.is_some())
        || delays < log.evidence.delays;
    let rewritten = is_rewritten
        .then(|| Doubt::either_way(doubt_of_rewriting::SHARE * change.abs(), Reason::Rewritten));
    let heap = scenario.cluster.memory.as_ref().zip(log.heap).map(|(memory, had)| {
        let doublings = libm::log2(memory.size.0.max(1) as f64 / had.0.max(1) as f64).abs();
        let far = doublings.min(doubt_of_the_heap::MOST_DOUBLINGS);
        Doubt::either_way(doubt_of_the_heap::FOR_EACH_DOUBLING * far, Reason::OtherHeap)
    });
    [counts, widening, heap, rewritten, spill, failure].into_iter().flatten().collect()
}

/// Whether a round that left threads free is given more pieces to fill them.
fn widens_a_round(scenario: &Scenario, planned: &[u32]) -> bool {
    let threads = scenario.cluster.threads_of_first(scenario.cluster.workers) as usize;
    scenario.job.rounds.iter().zip(planned).any(|(round, &count)| {
        let had = round.times.as_ref().map_or(0, |times| times.len());
        let has_rows = |&piece: &usize| round.records.as_ref().is_none_or(|it| it.get(piece) > 0);
        count as usize > had && (0..had).filter(has_rows).count() < threads
    })
}

/// How far the rounds' counts are from the recorded ones, weighed by their work.
fn doublings_of_counts(scenario: &Scenario, planned: &[u32]) -> f64 {
    let rounds = scenario.job.rounds.iter().zip(planned).filter_map(|(round, &count)| {
        let times = round.times.as_ref()?;
        let doublings = libm::log2(f64::from(count.max(1)) / times.len().max(1) as f64).abs();
        let work = times.iter().copied().sum::<Time>().seconds();
        Some((work * doublings.min(doubt_of_counts::MOST_DOUBLINGS), work))
    });
    let (weighed, work) = rounds.fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    weighed / f64::max(work, 1e-3)
}

/// The share of task time that spill may take beyond its charge, if the what-if could end it.
fn hidden_spill(scenario: &Scenario, log: &Provenance, is_recut: bool) -> Option<f64> {
    let (memory, spill) = (scenario.cluster.memory.as_ref()?, log.check.as_ref()?.spill);
    let mut pins = scenario.job.pins.iter();
    let has_more_room = is_recut
        || memory.size > log.heap?
        || scenario.cluster.threads < log.evidence.threads
        || pins.any(|pin| pin.release == Some(Release::LastReader) || pin.keep == Some(false));
    let charged = 2.0 * spill.0 as f64 / memory.disk_rate().0.max(1) as f64;
    let share = (doubt_of_spill::AT_WORST - 1.0) * charged / log.totals.task_seconds.max(1e-3);
    (has_more_room && share > 0.0).then_some(share.min(1.0))
}
