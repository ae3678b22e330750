//! What a what-if's figures would hide: a risk of failing, data that no longer fits, and changes that
//! the model pays no heed to.

mod victims;

use crate::{
    run::{Outcome, Run},
    scenario::{FailureCause, FixedBy, PieceCount, Round, Scenario},
    trial::Runner,
    units::{Bytes, Time},
};

/// Spill or rebuilding is worth a word when it grows by this factor.
const GROWTH: f64 = 1.5;

/// Each amount is the what-if's, and then the recorded run's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Caution {
    /// Its time depends on which workers, or whole machines, are taken.
    Victims {
        range: [Time; 2],
        are_machines: bool,
    },
    Spill([Bytes; 2]),
    Misses([u64; 2]),
    FullerHeap,
    NoDifference,
    Ignored(Unheeded),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unheeded {
    Split,
    Adaptive,
    Reducers,
    Partitions,
    HiddenSize,
}

/// How a what-if of a failed run ends, where that is not at the job's end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AtTheFailure {
    /// It gets past it, to where the log's knowledge ends.
    Past,
    /// The failed round was cut finer, and what its piece ran out of is not simulated.
    MayBeCured(FailureCause),
    StillFails(FailureCause),
}

pub(crate) fn at_the_failure(scenario: &Scenario, run: &Run) -> Option<AtTheFailure> {
    use FailureCause::{ContainerMemory, Disk, GpuMemory, Heap, LargeBlock};
    let cause = scenario.provenance()?.failure.as_ref()?.cause;
    let is_finer = scenario.job.rounds.iter().zip(&run.rounds).any(|(written, ran)| {
        let failure = written.failure.as_ref().filter(|it| it.needs.is_none());
        let recorded = written.times.as_ref().map_or(usize::MAX, |times| times.len());
        failure.is_some_and(|it| {
            matches!(it.cause, Heap | ContainerMemory | GpuMemory | Disk | LargeBlock)
        }) && ran.pieces as usize > recorded
    });
    match run.summary.outcome {
        Outcome::CutOff => Some(AtTheFailure::Past),
        _ if run.summary.cause() != Some(cause) => None,
        _ if is_finer => Some(AtTheFailure::MayBeCured(cause)),
        _ => Some(AtTheFailure::StillFails(cause)),
    }
}

pub(crate) fn cautions(runner: &Runner, run: &Run) -> Vec<Caution> {
    let (scenario, summary) = (runner.scenario(), &run.summary);
    let Some((log, check)) = scenario.provenance().and_then(|log| Some((log, log.check.as_ref()?)))
    else {
        return Vec::new();
    };
    let rebuilt: u64 = run.pins.iter().map(|pin| pin.rebuilds).sum();
    let crowding = f64::from(scenario.cluster.threads) / f64::from(log.evidence.threads.max(1));
    let heap = scenario.cluster.memory.as_ref().zip(log.heap);
    let growth = heap.map_or(1.0, |(now, had)| now.size.0 as f64 / had.0.max(1) as f64);
    let ignored = ignored(scenario);
    let is_same = (summary.end, summary.spill) == (check.end, check.spill)
        && summary.worker_seconds() == check.worker_seconds;
    let own = [
        (summary.spill > check.spill.scaled(GROWTH), Caution::Spill([summary.spill, check.spill])),
        (
            rebuilt as f64 > GROWTH * check.rebuilt_parts as f64,
            Caution::Misses([rebuilt, check.rebuilt_parts]),
        ),
        (scenario.job.scale() * crowding > growth.max(1.0), Caution::FullerHeap),
        (ignored.is_empty() && is_same, Caution::NoDifference),
    ];
    let victims = victims::range(runner, run).filter(|([least, most], _)| least != most);
    (victims.map(|(range, are_machines)| Caution::Victims { range, are_machines }).into_iter())
        .chain(own.into_iter().filter_map(|(holds, caution)| holds.then_some(caution)))
        .chain(ignored.into_iter().map(Caution::Ignored))
        .collect()
}

/// An import writes these fields only where a round follows them.
fn ignored(scenario: &Scenario) -> Vec<Unheeded> {
    let Some(written) = &scenario.job.piece_count else { return Vec::new() };
    let (usual, history) = (PieceCount::default(), scenario.history());
    let any = |follows: &dyn Fn(&Round) -> bool| {
        scenario.job.rounds.iter().any(|round| round.data.is_some() || follows(round))
    };
    let is_sized = |round: &Round, by: &[FixedBy]| {
        round.sizing.is_some() && round.fixed_by.is_some_and(|fixed_by| by.contains(&fixed_by))
    };
    let shuffles = [FixedBy::Default, FixedBy::Engine];
    let unheeded = [
        (
            written.split != usual.split && !any(&|round| is_sized(round, &[FixedBy::Files])),
            Unheeded::Split,
        ),
        (
            history.is_none()
                && written.revise.is_some()
                && !any(&|round| is_sized(round, &shuffles)),
            Unheeded::Adaptive,
        ),
        (history.is_some_and(|it| it.reducers == 0) && written.default != 1, Unheeded::Reducers),
        (
            history.is_none()
                && written.default != usual.default
                && !any(&|round| {
                    round.fixed_by == Some(FixedBy::Default) || is_sized(round, &shuffles)
                }),
            Unheeded::Partitions,
        ),
        (written.hidden.is_some() && !any(&|_| false), Unheeded::HiddenSize),
    ];
    unheeded.into_iter().filter_map(|(holds, field)| holds.then_some(field)).collect()
}
