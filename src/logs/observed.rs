//! The measurements as a [`Run`], so that whatever studies a simulated run can study the real one.

use std::collections::BTreeMap;

use super::{
    fit::{Fit, unread_bytes},
    measurements::{self, Dataset, Ending, Measurements, time},
    recording::{Loss, Millis, TaskEnd},
};
use crate::{
    run::{
        Attempt, Departure, Failure, Fate, Holding, LoggedRound, Origin, Outcome, PinRecord,
        Queued, RoundRecord, Run, Summary, Usage, WorkerLife, WorkerMemory,
    },
    scenario::{Actor, FailureCause, LogEngine, Policy},
    units::{Bytes, Time, TimeSum},
};

struct Observer<'a> {
    measured: &'a Measurements<'a>,
    fit: &'a Fit,
}

pub(super) fn run(measured: &Measurements, fit: &Fit) -> Run {
    let observer = Observer { measured, fit };
    let mut run = Run {
        workers: observer.workers(),
        rounds: (0..measured.stages.len()).map(|stage| observer.round(stage)).collect(),
        memory: fit.scenario.cluster.memory.as_ref().map(WorkerMemory::of),
        peak_heap: (measured.peak_heap > 0).then_some(Bytes(measured.peak_heap)),
        tables: fit.tables.clone(),
        is_recorded: true,
        bills_only_busy_time: measured.engine == LogEngine::Hadoop,
        ..Run::default()
    };
    let attempts = measured.stages.iter().map(|stage| stage.attempts.len()).sum();
    run.attempts.reserve_exact(attempts);
    let mut waiting_changes = Vec::with_capacity(attempts);
    for stage in 0..measured.stages.len() {
        let pieces = run.rounds[stage].pieces as i32;
        run.queued.push(Queued { at: Time::ZERO, round: stage as u32, pieces });
        observer.add_attempts(stage, &mut run, &mut waiting_changes);
    }
    // This sort moves keys, and needs no second copy of the attempts.
    run.attempts.sort_by_cached_key(|attempt| attempt.end);
    let pieces = run.rounds.iter().map(|round| i64::from(round.pieces)).sum();
    run.remaining = remaining(pieces, waiting_changes);
    for dataset in measured.datasets.iter().filter(|dataset| dataset.has_size()) {
        observer.add_pin(dataset, &mut run);
    }
    run.summary = observer.summary(&run);
    run
}

impl Observer<'_> {
    fn number(&self, executor: u32) -> u32 {
        self.fit.fleet.members[executor as usize].number
    }

    fn departure(&self, place: usize) -> Departure {
        let Some((_, loss)) = self.measured.executors[place].left else {
            return Departure::JobEnded;
        };
        match (self.fit.fleet.taken_by(self.measured, place), loss) {
            (None, _) => Departure::Released,
            (_, Loss::Died(FailureCause::Heap | FailureCause::ContainerMemory)) => {
                Departure::Killed
            }
            (Some(Actor::Share), _) => Departure::Reclaimed(Policy::Immediate),
            (Some(actor), _) => Departure::Lost(actor),
        }
    }

    fn workers(&self) -> Vec<WorkerLife> {
        let (measured, fleet, mut machines) = (self.measured, &self.fit.fleet, BTreeMap::new());
        let mut lives = vec![WorkerLife::default(); measured.executors.len()];
        for (place, (executor, member)) in measured.executors.iter().zip(&fleet.members).enumerate()
        {
            let (departure, next) = (self.departure(place), machines.len() as u32);
            let left = measured.since_start(executor.left.map_or(measured.end, |(at, _)| at));
            let asked = executor.requested.unwrap_or(executor.added.saturating_sub(fleet.startup));
            lives[member.number as usize] = WorkerLife {
                machine: *machines.entry(executor.host).or_insert(next),
                threads: executor.slots,
                origin: member.origin,
                granted: match member.origin {
                    Origin::Initial => Time::ZERO,
                    _ => measured.since_start(asked.min(executor.added)),
                },
                ready: measured.since_start(executor.added),
                marked: matches!(departure, Departure::Reclaimed(_)).then_some(left),
                left,
                departure,
                ..WorkerLife::default()
            };
        }
        lives
    }

    fn round(&self, index: usize) -> RoundRecord {
        let (stage, round) = (&self.measured.stages[index], &self.fit.scenario.job.rounds[index]);
        let own = || self.fit.own[index].iter().map(|&millis| time(millis));
        let last_partition = stage.pieces.iter().map(|piece| piece.partition).max().unwrap_or(0);
        let is_done = stage.pieces.iter().all(|piece| stage.succeeded(piece));
        let at_least =
            if is_done { 0 } else { last_partition.min(stage.planned).saturating_add(1) };
        let collection = stage
            .attempts
            .iter()
            .map(|it| time(f64::from(it.task.metrics.garbage_collection_millis).min(it.length())));
        RoundRecord {
            name: round.name.to_string(),
            description: round.description.as_deref().map(Into::into),
            pieces: (stage.pieces.len() as u32).max(at_least),
            fixed_by: round.fixed_by.unwrap_or_default(),
            follows: stage.reads.iter().chain(&stage.after).copied().collect(),
            reads: stage.reads.clone(),
            delay: round.delay.unwrap_or_default(),
            due: Some(self.measured.since_start(stage.submitted)),
            started: Some(self.measured.since_start(stage.started)),
            finished: is_done.then(|| self.measured.since_start(stage.finished)),
            piece_cost: round.piece_cost.unwrap_or_default(),
            input_whole: self.measured.input_whole(stage).map(|at| self.measured.since_start(at)),
            work: own().sum(),
            longest_piece: own().max().unwrap_or_default(),
            limited_by: self.fit.scenario.cluster.limiting(round.demand.as_ref()),
            collection: collection.sum(),
            plan: round.plan.clone(),
            logged: Some(LoggedRound {
                stage: stage.id,
                job: stage.job,
                query: stage.query,
                output: Bytes(stage.total(|it| it.output_bytes)),
                input: Bytes(stage.total(|it| it.input_bytes)),
                shuffle_read: Bytes(stage.total(|it| it.shuffle_read_bytes)),
                shuffle_written: Bytes(stage.total(|it| it.shuffle_write_bytes)),
            }),
            ..RoundRecord::default()
        }
    }

    fn fate(&self, attempt: &measurements::Attempt, was_done: bool) -> Fate {
        let was_killed = self.departure(attempt.executor as usize) == Departure::Killed;
        let is_in_flight =
            matches!(self.measured.ending, Ending::CutOff) && attempt.end >= self.measured.end;
        match (attempt.task.end, attempt.task.end.cause()) {
            (TaskEnd::Success, _) if was_done => Fate::Redone,
            (TaskEnd::Success, _) => Fate::Useful,
            // The log stops, and not the task: what it had done by then is not lost.
            (TaskEnd::Unfinished, _) if is_in_flight && !was_done => Fate::Useful,
            (_, Some(FailureCause::Heap | FailureCause::ContainerMemory)) => {
                Fate::Failed(if was_killed { Failure::Killed } else { Failure::Refused })
            }
            (_, Some(FailureCause::LargeBlock)) => Fate::Failed(Failure::Refused),
            (TaskEnd::FetchFailed { .. }, _) => Fate::Failed(Failure::Fetch),
            (TaskEnd::Threw(_), _) => Fate::Failed(Failure::Fault),
            _ => Fate::Abandoned,
        }
    }

    fn add_attempts(&self, index: usize, run: &mut Run, waiting_changes: &mut Vec<(Time, i64)>) {
        let (measured, stage) = (self.measured, &self.measured.stages[index]);
        let places = stage.places_of_attempts();
        let fatal = measured.failure().and_then(|it| it.piece).filter(|&(at, _)| at == index);
        let fatal = fatal.map(|(_, place)| (place, unread_bytes(measured, stage)));
        let within = |moment: Millis| measured.since_start(moment.min(measured.end));
        // By place: whether it has succeeded, and since when it may have been waiting again.
        let mut so_far: Vec<Option<(bool, Time)>> = vec![None; stage.pieces.len()];
        for (logged, place) in stage.attempts.iter().zip(places) {
            let (metrics, before) = (&logged.task.metrics, so_far[place]);
            let was_done = before.is_some_and(|(was_done, _)| was_done);
            // As in the scenario, a hand-out's lag is part of what a task costs, and not idle time.
            let launched = within(logged.task.launched);
            let lag = time(if before.is_none() { logged.lag.into() } else { 0.0 }).min(launched);
            let mut attempt = Attempt {
                round: index as u32,
                piece: logged.partition,
                worker: self.number(logged.executor),
                thread: logged.thread,
                start: launched - lag,
                end: within(logged.end),
                fate: self.fate(logged, was_done),
                is_copy: logged.task.speculative,
                usage: Usage {
                    bytes: Bytes(metrics.bytes_read()),
                    records: metrics.records_read(),
                    peak_memory: Bytes(metrics.peak_execution_bytes),
                    spill: Bytes(metrics.disk_spill_bytes),
                    untracked: Bytes::ZERO,
                },
                ..Attempt::default()
            };
            if attempt.fate == Fate::Useful && logged.succeeded() {
                attempt.contended = time(self.fit.queueing.at(index, place)).min(attempt.length());
                let launching = self.fit.launching.at(index, place);
                let overhead = lag + time(logged.overhead() + launching) + attempt.contended;
                attempt.overhead = overhead.min(attempt.length());
                let rebuilding = time(self.fit.rebuilding.at(index, place));
                attempt.rebuilding = rebuilding.min(attempt.length() - attempt.overhead);
            } else if let Some((_, bytes)) = fatal.filter(|&(fatal, _)| fatal == place) {
                attempt.usage.bytes = attempt.usage.bytes.max(bytes);
            }
            let life = &mut run.workers[attempt.worker as usize];
            (life.threads, life.left) =
                (life.threads.max(logged.thread + 1), life.left.max(attempt.end));
            waiting_changes.extend(before.map(|(_, since)| (since.min(attempt.start), 1)));
            waiting_changes.push((attempt.start, -1));
            let queued = |at, pieces| Queued { at, round: index as u32, pieces };
            run.queued.extend(before.map(|(_, since)| queued(since.min(attempt.start), 1)));
            run.queued.extend(attempt.is_copy.then(|| queued(attempt.start, -1)));
            let since = if logged.succeeded() { life.left } else { attempt.end };
            so_far[place] = Some((was_done || attempt.fate == Fate::Useful, since));
            run.attempts.push(attempt);
        }
    }

    fn add_pin(&self, dataset: &Dataset, run: &mut Run) {
        let (measured, pin) = (self.measured, run.pins.len() as u32);
        run.holdings.extend(dataset.stays.iter().map(|stay| Holding {
            pin,
            part: stay.partition,
            worker: self.number(stay.executor),
            bytes: Bytes(stay.bytes),
            untracked: Bytes::ZERO,
            on_disk: stay.on_disk,
            from: measured.since_start(stay.from),
            until: measured.since_start(stay.until),
            ending: stay.ending,
        }));
        let rebuilding =
            dataset.misses.iter().map(|&(stage, at)| time(self.fit.rebuilding.at(stage, at)));
        run.pins.push(PinRecord {
            name: dataset.name.clone(),
            written: run.pins.len(),
            producer: dataset.producer,
            readers: dataset.readers.clone(),
            parts: dataset.sizes.len() as u32,
            size: dataset.sizes.iter().copied().map(Bytes).sum(),
            created: dataset.stays.iter().map(|stay| measured.since_start(stay.from)).min(),
            released: dataset
                .released
                .filter(|&at| at <= measured.end)
                .map(|at| measured.since_start(at)),
            rebuilds: dataset.misses.len() as u64,
            rebuilding: rebuilding.sum(),
            refused: 0,
        });
    }

    fn summary(&self, run: &Run) -> Summary {
        let (measured, failure) = (self.measured, self.measured.failure());
        let end = measured.since_start(measured.end);
        let total = |part: fn(&WorkerLife) -> Time| -> TimeSum {
            run.workers.iter().map(|life| TimeSum::from(part(life)).times(life.threads)).sum()
        };
        let mut summary = Summary {
            outcome: match measured.ending {
                Ending::Finished => Outcome::Finished,
                Ending::CutOff => Outcome::CutOff,
                Ending::Failed(_) => Outcome::Failed,
            },
            reason: failure.map(|failure| crate::run::Reason::Recorded(failure.cause)),
            elapsed: Some(end),
            end,
            threads: self.fit.fleet.threads,
            paid: total(WorkerLife::paid),
            owed_wait: Some(Time::ZERO),
            owed_wait_sum: Some(TimeSum::default()),
            attempts: run.attempts.len() as u64,
            peak_workers: self.fit.fleet.peak,
            spill: run.attempts.iter().map(|attempt| attempt.usage.spill).sum(),
            ..Summary::default()
        };
        run.attempts.iter().for_each(|attempt| summary.ledger.enter(attempt));
        let mut starting = total(WorkerLife::starting);
        if run.bills_only_busy_time {
            (summary.paid, starting) = (summary.ledger.busy(), TimeSum::default());
        }
        summary.ledger.close(summary.paid, starting);
        summary
    }
}

fn remaining(mut waiting: i64, mut changes: Vec<(Time, i64)>) -> Vec<(Time, u32)> {
    changes.sort_unstable();
    let mut series = vec![(Time::ZERO, waiting as u32)];
    for at_once in changes.chunk_by(|a, b| a.0 == b.0) {
        waiting += at_once.iter().map(|&(_, change)| change).sum::<i64>();
        series.push((at_once[0].0, waiting.max(0) as u32));
    }
    series
}
