//! Memory that is too small for what pieces sort and join, and memory that is never used.

use super::{
    Facts, Finding, Subject, share,
    survey::{Survey, worst_first},
};
use crate::{
    run::Attempt,
    trial::cost,
    units::{Bytes, Time},
};

/// No log times its spill, so it is taken to be written and read back on an ordinary disk,
const DISK_RATE: Bytes = Bytes::mebibytes(100);
/// in no more than this share of its attempt.
const MOST_SPILL_SHARE: f64 = 0.5;
/// A log only samples the heap, and a collector needs room to work in.
const HEADROOM: f64 = 1.5;
/// A short log may have sampled the heap only while it was empty.
const LEAST_KEPT: f64 = 0.25;
/// Less than this is not worth the risk of giving up.
const LEAST_SURPLUS: Bytes = Bytes::mebibytes(1024);
/// Spark refuses a heap of under 450 MiB.
const SMALLEST_HEAP: Bytes = Bytes::mebibytes(512);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spill {
    /// What the worst round spills, and in what share of its pieces.
    pub spilled: Bytes,
    pub share_of_pieces: f64,
    /// The time that all spill takes.
    pub spilling: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UnusedMemory {
    pub peak: Bytes,
    pub size: Bytes,
    pub enough: Bytes,
}

pub(super) fn spill(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    (run.summary.spill > Bytes::ZERO && survey.finished()).then_some(())?;
    let time = |attempt: &Attempt| match run.is_recorded {
        true => Time::to_move(attempt.usage.spill.scaled(2.0), DISK_RATE)
            .min(attempt.length().scaled(MOST_SPILL_SHARE)),
        false => attempt.overhead - attempt.contended,
    };
    let spilling = |round: usize| survey.completed[round].iter().filter(|it| it.usage.spill.0 > 0);
    let seconds = |round| spilling(round).map(|attempt| time(attempt).seconds()).sum();
    let (seconds, rounds) = worst_first((0..run.rounds.len()).map(|it| (seconds(it), it)))?;
    let (worst, pieces) = (rounds[0], spilling(rounds[0]).count() as u64);
    let spilled: Bytes = spilling(worst).map(|attempt| attempt.usage.spill).sum();
    let share_of_pieces = share(pieces as f64, survey.completed[worst].len() as f64);
    let facts = Facts::Spill(Spill { spilled, share_of_pieces, spilling: seconds });
    Some(Finding::new(facts, survey.share_of_paid(seconds)).about(Subject::rounds(rounds)))
}

/// The least heap to suggest for this peak, in a size that a person would write.
pub(crate) fn safe_heap(peak: Bytes, had: Bytes) -> Bytes {
    let least = peak.scaled(HEADROOM).max(had.scaled(LEAST_KEPT)).max(SMALLEST_HEAP);
    let step = Bytes::mebibytes(if least > Bytes::mebibytes(4096) { 1024 } else { 256 });
    Bytes(least.0.div_ceil(step.0).saturating_mul(step.0))
}

pub(super) fn unused_memory(survey: &Survey) -> Option<Finding> {
    let (run, peak, memory) = (survey.run, survey.run.peak_heap?, survey.run.memory?);
    let is_short = run.summary.spill > Bytes::ZERO || run.pins.iter().any(|pin| pin.rebuilds > 0);
    (survey.finished() && !is_short).then_some(())?;
    let (enough, cores) = (safe_heap(peak, memory.size), f64::from(run.summary.threads));
    (memory.size - enough >= LEAST_SURPLUS).then_some(())?;
    let stake = share(cost::size(0.0, memory.size - enough), cost::size(cores, memory.ceiling));
    Some(Finding::new(Facts::UnusedMemory(UnusedMemory { peak, size: memory.size, enough }), stake))
}
