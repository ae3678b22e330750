//! Memory that is too small for what pieces sort and join, and memory that is never used.

use super::{
    Evidence, Finding, FindingId, notes,
    piece_count::{headline, subject},
    share,
    survey::{Survey, worst_first},
};
use crate::{
    run::Attempt,
    trial::cost,
    units::{Bytes, Time},
    wording::{bytes, percent},
};

/// No log times its spill, so it is taken to be written and read back on an ordinary disk,
const DISK_RATE: Bytes = Bytes::mebibytes(100);
/// in no more than this share of its attempt.
const MOST_SPILL_SHARE: f64 = 0.5;
/// A log only samples the heap, and a collector needs room to work in.
const HEADROOM: f64 = 1.5;
/// A short log may have sampled the heap only while it was empty.
const LEAST_KEPT: f64 = 0.25;
/// Spark refuses a heap of under 450 MiB.
const SMALLEST_HEAP: Bytes = Bytes::mebibytes(512);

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
    let explanation = format!(
        "{} spills {}, in {} of its pieces. Writing all spill and reading it back takes about {} \
         of what is paid for.",
        survey.quoted(worst),
        bytes(spilled.0 as f64),
        percent(share(pieces as f64, survey.completed[worst].len() as f64)),
        percent(survey.share_of_paid(seconds)),
    );
    let title = headline(survey, worst, rounds.len(), "spills to disk", "spill to disk");
    Some(Finding {
        subject: subject(survey, rounds.into_iter()),
        evidence: vec![
            Evidence::bytes("spill", "Spill, all rounds", run.summary.spill),
            Evidence::work("spilling", "Time spent on it", seconds, run),
        ],
        rules_out: notes(["more workers alone, since each piece has the same room on any"]),
        ..Finding::new(FindingId::Spill, survey.share_of_paid(seconds), title, explanation)
    })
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
    let stake = share(cost::size(0.0, memory.size - enough), cost::size(cores, memory.ceiling));
    let [peak_text, size, enough_text] = [peak, memory.size, enough].map(|it| bytes(it.0 as f64));
    let title = format!("No worker uses more than {peak_text} of its {size} of heap");
    let explanation = format!(
        "Nothing spills, and {enough_text} would leave room to spare. That saves money only \
         where memory is billed, or where smaller machines can be had."
    );
    Some(Finding {
        evidence: vec![
            Evidence::bytes("peak_heap", "Most heap seen in use", peak),
            Evidence::bytes("enough", "Heap that leaves room", enough),
        ],
        leaves_open: notes(["a higher peak between the moments at which the heap was sampled"]),
        ..Finding::new(FindingId::UnusedMemory, stake, title, explanation)
    })
}
