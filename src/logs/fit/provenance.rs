//! The log's story, as the scenario carries it: what happened, what is assumed, what is missing and
//! how strong the evidence was. It holds no message, host, path or SQL.

use std::collections::BTreeMap;

use super::{Parts, contention::Contention, counts::Counts, learn::data_ratio, mapreduce};
use crate::{
    logs::{
        measurements::{Ending, Input, Measurements, Stage},
        notes::{Assumed, Departure, Event, those},
        recording::{Loss, Particulars},
        statistics::median,
    },
    scenario::{
        Actor, Cluster, Evidence, FailureCause, LogOutcome, OtherRun, Provenance, Recorded,
        RecordedFailure, Setup,
    },
    units::Bytes,
};

pub(super) fn recorded(
    parts: &Parts,
    cluster: &Cluster,
    evidence: Evidence,
    setup: Setup,
) -> Recorded {
    let run = parts.run;
    let failure = run.failure().map(|failure| {
        let piece = failure.piece.map(|(stage, place)| (&run.stages[stage], place));
        RecordedFailure {
            cause: failure.cause,
            stage: piece.map(|(stage, _)| stage.id),
            task: piece.map(|(stage, place)| stage.pieces[place].partition),
        }
    });
    let (setup, mapreduce) = match run.particulars {
        Particulars::Spark => (Some(setup), None),
        Particulars::Hadoop(history) => {
            (None, parts.containers.as_ref().map(|it| it.evidence(run, history)))
        }
    };
    let log = Provenance {
        outcome: match run.ending {
            Ending::Finished => LogOutcome::Finished,
            Ending::CutOff => LogOutcome::CutOff,
            Ending::Failed(_) => LogOutcome::Failed,
        },
        failure,
        totals: run.totals,
        most_executors: parts.fleet.peak,
        // A dialect words the notes, once the import is done.
        events: Vec::new(),
        gaps: Vec::new(),
        assumptions: Vec::new(),
        heap: cluster.memory.as_ref().map(|memory| memory.size),
        peak_heap: (run.peak_heap > 0).then_some(Bytes(run.peak_heap)),
        evidence,
        setup,
        mapreduce,
        fingerprint: None,

        check: None,
    };
    Recorded { workers: cluster.workers, elapsed: run.since_start(run.end), log }
}

pub(super) fn setup(parts: &Parts, counts: &Counts) -> Setup {
    let (run, rules) = (parts.run, &parts.run.rules);
    let usual = run.executors.iter().find(|it| it.slots == parts.fleet.threads);
    let mut stages = run.stages.iter().zip(&counts.all);
    Setup {
        manager: rules.manager,
        is_old: rules.version < (3, 0),
        cores: usual.map_or(parts.fleet.threads, |executor| executor.cores),
        language: run.language,
        speculates: rules.speculates,
        speculates_early: rules.version < (4, 0),
        parallelism: rules.counting.parallelism,
        coalesces: rules.counting.coalesces,
        has_initial_count: rules.counting.is_initial_count,
        reads_blocks: stages.any(|(it, count)| it.input == Input::Blocks && count.sizing.is_some()),
        piece_count: counts.rules.clone(),
        part: run.part,
        is_open: run.part.is_none() && !rules.has_ended && matches!(run.ending, Ending::Finished),
        was_denied: parts.fleet.was_denied(run),
        overhead_factor: rules
            .memory
            .overhead
            .is_none()
            .then(|| rules.memory.overhead_factor.unwrap_or(super::memory::OVERHEAD_FACTOR)),
        python: rules.memory.python,
        submission: rules.submission.clone(),
    }
}

pub(super) fn events(parts: &Parts) -> Vec<Event> {
    let run = parts.run;
    if let Particulars::Hadoop(history) = run.particulars {
        return mapreduce::events(run, history);
    }
    let jobs = run.survived.len() as u64;
    let survived = run.survived.first().map(|&first| Event::FailedJobs { jobs, first });
    lost_executors(parts).into_iter().chain(survived).collect()
}

fn lost_executors(parts: &Parts) -> Option<Event> {
    use FailureCause::{ContainerMemory, Crash, Disk, Heap, Unknown};
    let mut counts = BTreeMap::new();
    for (place, executor) in parts.run.executors.iter().enumerate() {
        let how = match parts.fleet.taken_by(parts.run, place).zip(executor.left) {
            Some((_, (_, Loss::Scaled))) => Departure::Scaled,
            Some((Actor::Decommission, _)) => Departure::Decommissioned,
            Some((Actor::Node, _)) => Departure::WithItsMachine,
            Some((Actor::Share, _)) => Departure::Preempted,
            Some((_, (_, Loss::Dismissed))) => Departure::Dismissed,
            Some((_, (_, Loss::Died(cause @ (Heap | ContainerMemory | Disk | Crash))))) => {
                Departure::Died(cause)
            }
            Some(_) => Departure::Died(Unknown),
            None => continue,
        };
        *counts.entry(how).or_default() += 1;
    }
    (!counts.is_empty()).then(|| Event::Lost(counts.into_iter().collect()))
}

pub(super) fn assumptions_of_order(run: &Measurements) -> Vec<Assumed> {
    let any = |holds: fn(&Stage) -> bool| run.stages.iter().any(holds);
    those([
        (run.rules.is_fair, Assumed::FirstComeFirstServed),
        (any(|stage| !stage.after.is_empty()), Assumed::JobOrder),
        (any(|stage| stage.was_triggered), Assumed::SameBatches),
        (any(|stage| stage.is_barrier), Assumed::Barrier),
        (run.part.is_some(), Assumed::Alone),
        (any(|stage| stage.pieces.iter().any(|it| it.earlier.is_some())), Assumed::RetriesAsOne),
        (run.rules.speculates, Assumed::NoFurtherCopies),
        (run.failure().is_some() || !run.survived.is_empty(), Assumed::OnlyStartedTasks),
    ])
}

pub(super) fn evidence(
    parts: &Parts,
    others: &[Parts],
    counts: &Counts,
    contention: &Contention,
) -> Evidence {
    let run = parts.run;
    let time = |stage: usize| (run.stages[stage].finished - run.stages[stage].started) as f64;
    let share = |stages: &mut dyn Iterator<Item = usize>| {
        hundredths(
            stages.map(time).sum::<f64>() / (0..run.stages.len()).map(time).sum::<f64>().max(1.0),
        )
    };
    let other_run = |other: &Parts| OtherRun {
        workers: other.fleet.cluster(other.run).workers,
        scale: hundredths(data_ratio(other.run, run)).clamp(0.01, 1e6),
        elapsed: other.run.since_start(other.run.end),
    };
    let rebuilding: f64 = parts.cache.rebuilding.all().sum();
    let finished = others.iter().filter(|other| matches!(other.run.ending, Ending::Finished));
    Evidence {
        threads: parts.fleet.threads,
        uneven: hundredths(contention.unexplained),
        one_wave: share(&mut parts.cold.assumed.iter().copied()),
        assumed_counts: share(&mut (0..run.stages.len()).filter(|&it| counts.all[it].is_assumed)),
        stragglers: hundredths(straggling(parts) / (run.end - run.start).max(1) as f64).min(1.0),
        missed: hundredths(rebuilding / (rebuilding + parts.own.all().sum::<f64>()).max(1.0)),
        cached: most_wanted_in_cache(run),
        miss_cost: hundredths(parts.cache.all_misses / parts.own.all().sum::<f64>().max(1.0))
            .min(1e6),
        delays: Default::default(),
        runs: finished.map(other_run).collect(),
    }
}

/// How long each stage's slowest task outlasted its usual one, beyond what its bytes explain.
fn straggling(parts: &Parts) -> f64 {
    let of_stage = |(index, stage): (usize, &Stage)| {
        let bytes = |piece| stage.metrics(piece).bytes_read() as f64 + 1.0;
        let usual_bytes = median(stage.pieces.iter().map(bytes))?;
        let usual = median(parts.own[index].iter().copied())?;
        let pieces = stage.pieces.iter().zip(&parts.own[index]);
        pieces.map(|(it, time)| time - usual * (bytes(it) / usual_bytes).max(1.0)).reduce(f64::max)
    };
    parts.run.stages.iter().enumerate().filter_map(of_stage).map(|it| it.max(0.0)).sum()
}

fn hundredths(share: f64) -> f64 {
    (share * 100.0).round() / 100.0
}

/// The most bytes that the job wanted in its heaps at once, whether or not they fitted.
fn most_wanted_in_cache(run: &Measurements) -> Bytes {
    let in_heap = run.datasets.iter().filter(|it| it.level.memory && !it.level.off_heap);
    let changes = in_heap.flat_map(|dataset| {
        let size = dataset.sizes.iter().map(|&size| i128::from(size)).sum::<i128>();
        let until = dataset.released.unwrap_or(u64::MAX);
        [(run.stages[dataset.producer].started, size), (until, -size)]
    });
    let mut changes: Vec<_> = changes.collect();
    changes.sort_unstable();
    let (_, most) =
        changes.iter().fold((0, 0), |(now, most), it| (now + it.1, most.max(now + it.1)));
    Bytes(u64::try_from(most).unwrap_or(u64::MAX))
}
