//! Writes each stage down as a round, from what the mechanisms made of it.

use super::{Parts, Times, contention::Contention, counts::Counts, failure::Fatal};
use crate::{
    logs::{
        measurements::{Measurements, Stage, time},
        recording::TaskMetrics,
    },
    scenario::{CLOSING_ROUND, Column, Name, Round, RoundFailure},
    trial::tuned::{closing, placement},
    units::{Bytes, Time},
};

/// `for_each_slot` is what each stage costs an executor beyond its warm-up, in milliseconds.
pub(super) fn of(
    parts: &Parts,
    own: &Times,
    counts: &Counts,
    contention: &Contention,
    for_each_slot: &[f64],
    fatal: Option<&Fatal>,
) -> Vec<Round> {
    let run = parts.run;
    let names =
        |stages: &[usize]| stages.iter().map(|&it| run.stages[it].name.as_str().into()).collect();
    let round = |(index, stage): (usize, &Stage)| {
        let (count, cold) = (&counts.all[index], parts.cold.of_stages[index]);
        let fatal = fatal.filter(|fatal| fatal.stage == index);
        let fatal_at = |place| fatal.filter(|fatal| fatal.place == place);
        let column = |amount: &dyn Fn(usize, &TaskMetrics) -> u64| {
            let amounts =
                || stage.pieces.iter().enumerate().map(|(at, it)| amount(at, stage.metrics(it)));
            amounts().any(|amount| amount > 0).then(|| amounts().collect::<Column<u64>>())
        };
        let bytes = column(&|at, it| it.bytes_read().max(fatal_at(at).map_or(0, |it| it.bytes.0)));
        let times =
            (0..stage.pieces.len()).map(|at| fatal_at(at).map_or(own.at(index, at), |it| it.own));
        let uses = parts.cache.uses.get(&index).cloned().unwrap_or_default();
        Round {
            name: stage.name.as_str().into(),
            description: stage.call_site.as_deref().map(Into::into),
            reads: Some(names(&stage.reads)),
            after: (!stage.after.is_empty()).then(|| names(&stage.after)),
            delay: (stage.driver_time > 0).then(|| time(stage.driver_time as f64)),
            not_before: stage.was_triggered.then(|| run.since_start(stage.started)),
            together: stage.is_barrier.then_some(true),
            threads: Some(stage.slots_a_task.min(parts.fleet.threads)).filter(|&it| it > 1),
            times: Some(times.map(time).collect()),
            placed_on: placed_on(parts, stage).filter(|_| uses.is_empty()),
            fixed_by: Some(count.fixed_by),
            per_thread: count.per_thread,
            sizing: count.sizing.clone(),
            cold_start: Some(time(cold.alone + for_each_slot[index])).filter(|&it| it > Time::ZERO),
            cold_crowding: cold.crowding(),
            bytes: bytes.map(|column| column.map(Bytes)),
            records: column(&|_, it| it.records_read()),
            output_bytes: column(&|_, it| it.shuffle_write_bytes).map(|column| column.map(Bytes)),
            memory: parts.memory.needs.get(index).cloned().flatten(),
            demand: contention.demand(index),
            failure: fatal.map(|fatal| fatal.failure.clone()),
            uses,
            ..Round::default()
        }
    };
    run.stages.iter().enumerate().map(round).collect()
}

/// Spark shuffles the executors before it offers them a stage, so only the first wave's places
/// are chance. Later tasks go wherever a slot comes free.
fn placed_on(parts: &Parts, stage: &Stage) -> Option<std::sync::Arc<[u32]>> {
    let first_wave = parts.fleet.size_at(stage.started).slots as usize;
    let executors = stage.first_attempts().into_iter().take(first_wave).map(|it| it.executor);
    let numbers = executors.map(|executor| parts.fleet.members[executor as usize].number);
    (placement::is_on() && parts.run.executors.len() > 1).then(|| numbers.collect())
}

/// A round with no work, for what the driver did after the last task, and for its own failure.
pub(super) fn closing(run: &Measurements) -> Option<Round> {
    let last = run.stages.iter().max_by_key(|stage| stage.finished)?;
    let closing = (run.end - last.finished) as f64;
    let failure = run.failure().filter(|failure| failure.piece.is_none());
    let is_long = closing::is_on() && closing > closing::SHARE * (run.end - run.start) as f64;
    (failure.is_some() || (is_long && run.failure().is_none())).then(|| Round {
        name: CLOSING_ROUND.into(),
        description: Some("The driver's time after the last task".into()),
        after: Some(unfollowed(run)),
        delay: Some(time(closing)),
        times: Some([Time::ZERO].into()),
        failure: failure.map(|failure| RoundFailure::at_once(failure.cause)),
        ..Round::default()
    })
}

/// The stages that no other waits for.
fn unfollowed(run: &Measurements) -> Vec<Name> {
    let mut is_followed = vec![false; run.stages.len()];
    let links = run.stages.iter().flat_map(|stage| stage.reads.iter().chain(&stage.after));
    links.for_each(|&earlier| is_followed[earlier] = true);
    run.stages
        .iter()
        .zip(is_followed)
        .filter(|it| !it.1)
        .map(|(stage, _)| stage.name.as_str().into())
        .collect()
}
