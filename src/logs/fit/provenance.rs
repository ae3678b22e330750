//! The log's story, as the scenario carries it: what happened, what is assumed, what is missing and
//! how strong the evidence was. It holds no message, host, path or SQL.

use std::collections::BTreeMap;

use super::{Parts, contention::Contention, counts::Counts, learn::data_ratio, mapreduce};
use crate::{
    logs::{
        measurements::{Ending, Input, Measurements, Stage},
        recording::{Gap, Loss, Particulars},
        statistics::median,
    },
    scenario::{
        Actor, Assumption, Cluster, Evidence, FailureCause, LogOutcome, OtherRun, Provenance,
        Recorded, RecordedFailure, Setup,
    },
    units::Bytes,
    wording::{list, plural},
};

pub(super) fn recorded(
    parts: &Parts,
    cluster: &Cluster,
    assumptions: Vec<Assumption>,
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
    let (events, setup, mapreduce) = match run.particulars {
        Particulars::Spark => {
            let events = [lost_executors(parts), survived_failures(run)];
            (events.into_iter().flatten().collect(), Some(setup), None)
        }
        Particulars::Hadoop(history) => {
            let evidence = parts.containers.as_ref().map(|it| it.evidence(run, history));
            (mapreduce::events(run, history), None, evidence)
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
        events,
        gaps: run.gaps.iter().map(Gap::shareable).collect(),
        assumptions,
        heap: cluster.memory.as_ref().map(|memory| memory.size),
        peak_heap: (run.peak_heap > 0).then_some(Bytes(run.peak_heap)),
        evidence,
        setup,
        mapreduce,
        check: None,
    };
    Recorded { workers: cluster.workers, elapsed: Some(run.since_start(run.end)), log: Some(log) }
}

pub(super) fn setup(parts: &Parts, counts: &Counts) -> Setup {
    let (run, rules) = (parts.run, &parts.run.rules);
    let usual = run.executors.iter().find(|it| it.slots == parts.fleet.threads);
    let mut stages = run.stages.iter().zip(&counts.all);
    Setup {
        manager: rules.manager,
        is_old: rules.version < (3, 0),
        cores: usual.map_or(parts.fleet.threads, |executor| executor.cores),
        speculates: rules.speculates,
        coalesces: rules.counting.coalesces,
        has_initial_count: rules.counting.is_initial_count,
        reads_blocks: stages.any(|(it, count)| it.input == Input::Blocks && count.sizing.is_some()),
        piece_count: counts.rules.clone(),
    }
}

fn lost_executors(parts: &Parts) -> Option<String> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for (place, executor) in parts.run.executors.iter().enumerate() {
        let how = match (parts.fleet.taken_by(parts.run, place), executor.left) {
            (Some(_), Some((_, Loss::Scaled))) => "that the platform removed",
            (Some(Actor::Decommission), _) => "to decommissioning",
            (Some(Actor::Node), _) => "whose machine went",
            (Some(Actor::Share), _) => "to pre-emption",
            (Some(_), Some((_, Loss::Dismissed))) => "that the driver had killed",
            (Some(_), Some((_, Loss::Died(cause)))) => cause.as_a_death(),
            (Some(_), _) => FailureCause::Unknown.as_a_death(),
            (None, _) => continue,
        };
        *counts.entry(how).or_default() += 1;
    }
    let kinds: Vec<_> =
        counts.iter().map(|(how, &count)| format!("{} {how}", plural(count, "executor"))).collect();
    (!kinds.is_empty()).then(|| format!("It lost {}.", list(&kinds)))
}

fn survived_failures(run: &Measurements) -> Option<String> {
    let cause = run.survived.first()?.in_words();
    let jobs = plural(run.survived.len() as u64, "job");
    let which = if run.survived.len() > 1 { "the first time " } else { "" };
    Some(format!(
        "{jobs} failed along the way, {which}because {cause}, and the application went on."
    ))
}

pub(super) fn assumptions_of_order(run: &Measurements) -> Vec<Assumption> {
    let pieces = || run.stages.iter().flat_map(|stage| &stage.pieces);
    let texts = [
        (run.rules.is_fair, "Fair scheduling is treated as first come, first served."),
        (
            run.stages.iter().any(|stage| !stage.after.is_empty()),
            "A job waits for the jobs that had ended when it was submitted.",
        ),
        (
            run.stages.iter().any(|stage| stage.was_triggered),
            "A stream's batch starts no sooner than it did, and holds the same input. A real \
             stream that fell behind would run fewer and larger batches.",
        ),
        (
            run.stages.iter().any(|stage| stage.is_barrier),
            "A barrier stage needs a slot for every task at once. After a loss only the lost \
             tasks run again here, where Spark would repeat them all.",
        ),
        (
            !run.is_whole_application,
            "These jobs have the cluster to themselves, and whatever was cached before them stays \
             as it was.",
        ),
        (
            pieces().any(|piece| piece.earlier.is_some()),
            "A task that threw and was retried, or was overtaken by a speculative copy, is one \
             piece that takes the whole of that time.",
        ),
        (
            run.rules.speculates,
            "Speculation is replayed as it turned out: no further copies are simulated.",
        ),
        (
            run.failure().is_some() || !run.survived.is_empty(),
            "A failed job holds only the tasks that had started when it failed.",
        ),
    ];
    Assumption::those(texts.map(|(holds, text)| (holds, text.into())))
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
