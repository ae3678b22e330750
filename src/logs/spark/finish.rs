//! Puts what a builder gathered in order, and works out what is missing from it.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{builder::Builder, dates};
use crate::logs::{
    read::{LogError, lenient::EPOCH_SECONDS},
    recording::{Gap, Loss, Master, Millis, Recording, Task, TaskEnd},
};

impl Builder<'_> {
    /// `parts` is what the numbers of a rolled log's parts show to be missing.
    pub fn finish(mut self, parts: Option<Gap>) -> Result<Recording, LogError> {
        if self.has_other_time_unit || self.is_in_whole_seconds() {
            return Err(LogError::NotMilliseconds);
        }
        if self.jobs.values().all(|job| job.submitted.is_none()) {
            return Err(self.why_no_job());
        }
        self.task_places = HashMap::new();
        self.tie_the_rest();
        let listed = self.jobs.values().flat_map(|job| &job.stages);
        let undescribed: Vec<u32> =
            listed.filter(|id| !self.stages.contains_key(id)).copied().collect();
        for id in undescribed {
            self.stage(id)?;
        }
        let places = self.order_executors();
        let mut recording = Recording {
            jobs: self.jobs.into_values().collect(),
            queries: self.queries.into_values().collect(),
            stages: self.stages.into_values().collect(),
            rdds: self.rdds.into_values().collect(),
            ..self.recording
        };
        recording.launch_settings = recording.settings.clone();
        recording.settings.overrule(self.session);
        let tasks = self.backward_tasks;
        recording.gaps.extend((tasks > 0).then_some(Gap::ClockSteppedBack { tasks }));
        dates::mend(&mut recording);
        order_tasks(&mut recording, &places);
        order_blocks(&mut recording, &places);
        await_plugins(&mut recording);
        let count = self.unreadable_lines;
        recording.gaps.extend((count > 0).then_some(Gap::UnreadableLines { count }));
        recording.gaps.extend(parts);
        recording.gaps.extend(gaps(&recording));
        Ok(recording)
    }

    /// Ten digits alone could come from a clock that was never set, so the log must also contradict
    /// itself: by tasks that ran far longer than they existed, or by times left in milliseconds.
    fn is_in_whole_seconds(&self) -> bool {
        let first = self.jobs.values().filter_map(|job| job.submitted).min();
        let sum = |figure: fn(&Task) -> u64| -> f64 {
            self.recording.tasks.iter().map(|task| figure(task) as f64).sum()
        };
        first.is_some_and(|first| EPOCH_SECONDS.contains(&first))
            && (self.recording.application.last_seen >= 1000 * EPOCH_SECONDS.start
                || sum(|task| task.metrics.run_millis.into()) > 10.0 * sum(Task::duration))
    }

    fn why_no_job(&self) -> LogError {
        let recording = &self.recording;
        let damaged = recording.gaps.iter().find_map(|gap| match gap {
            Gap::DamagedFile { name } => Some(LogError::Damaged { name: name.clone() }),
            _ => None,
        });
        if self.has_untimed_job {
            LogError::TooOld
        } else if recording.application.started.is_none() && !self.stages.is_empty() {
            LogError::OnlyLaterPart
        } else if self.unreadable_lines > 0 {
            damaged.unwrap_or(LogError::NotOneEventALine)
        } else if recording.application.ended.is_none() {
            damaged.unwrap_or(LogError::CutBeforeJobs)
        } else {
            damaged.unwrap_or(LogError::NoJobs)
        }
    }

    /// Lists the executors that were announced or ran a task, and gives each mentioned
    /// executor's place in that list.
    fn order_executors(&mut self) -> Vec<Option<u32>> {
        let mentioned = std::mem::take(&mut self.cluster.executors);
        let mut first_task = vec![u64::MAX; mentioned.len()];
        for task in &self.recording.tasks {
            let first = &mut first_task[task.executor as usize];
            *first = task.launched.min(*first);
        }
        let mut places = vec![None; mentioned.len()];
        let by_arrival = mentioned.into_iter().enumerate().map(|(old, it)| {
            let arrival = it.executor.added.unwrap_or(first_task[old]);
            ((arrival, it.executor.id.len(), it.executor.id.clone()), (old, it))
        });
        let mut hosts = HashMap::new();
        for ((arrival, ..), (old, it)) in by_arrival.collect::<BTreeMap<_, _>>() {
            if arrival == u64::MAX {
                break;
            }
            let mut executor = it.executor;
            let next_host = hosts.len() as u32;
            executor.host = *hosts.entry(it.host).or_insert(next_host);
            places[old] = Some(self.recording.executors.len() as u32);
            self.recording.executors.push(executor);
        }
        places
    }
}

fn order_tasks(recording: &mut Recording, places: &[Option<u32>]) {
    for task in &mut recording.tasks {
        task.executor = places[task.executor as usize].unwrap_or_default();
        let removal = recording.executors[task.executor as usize].removed.as_ref();
        match &mut task.end {
            TaskEnd::FetchFailed { source } => {
                *source = source.and_then(|old| places[old as usize])
            }
            TaskEnd::Unfinished => task.finished = recording.application.last_seen,
            // Old versions give the reason only with the executor's removal.
            TaskEnd::ExecutorLost(loss @ Loss::Unexplained) => {
                *loss = removal.map_or(*loss, |removal| removal.loss);
            }
            _ => {}
        }
    }
    recording.tasks.shrink_to_fit();
    // An unstable sort needs no second copy of the tasks.
    recording.tasks.sort_unstable_by_key(|task| {
        (task.launched, task.stage, task.stage_attempt, task.index, task.attempt)
    });
}

fn order_blocks(recording: &mut Recording, places: &[Option<u32>]) {
    recording.block_updates.retain_mut(|update| {
        places[update.executor as usize].map(|place| update.executor = place).is_some()
    });
    recording.block_updates.sort_by_key(|update| update.time);
    recording.unpersists.sort_by_key(|unpersist| unpersist.time);
}

fn gaps(recording: &Recording) -> Vec<Gap> {
    let Recording { application, jobs, stages, executors, .. } = recording;
    let unended = jobs.iter().filter(|job| job.ended.is_none()).count();
    let unstarted = jobs.iter().filter(|job| job.submitted.is_none()).count();
    let tasks = missing_tasks(recording);
    let unannounced = executors.iter().filter(|executor| executor.added.is_none()).count();
    let parentless = stages.iter().any(|stage| stage.parents.is_none() && !stage.rdds.is_empty());
    let cached = stages.iter().any(|stage| stage.was_submitted() && !stage.cached_rdds.is_empty());
    [
        (application.started.is_none(), Gap::MissingStart),
        (application.ended.is_none() || unended > 0, Gap::Unfinished { jobs: unended }),
        (tasks > 0 || unstarted > 0, Gap::DroppedEvents { tasks, jobs: unstarted }),
        (unannounced > 0, Gap::UnannouncedExecutors { count: unannounced }),
        (parentless, Gap::NoStageParents),
        (cached && recording.block_updates.is_empty(), Gap::NoBlockUpdates),
    ]
    .into_iter()
    .filter_map(|(found, gap)| found.then_some(gap))
    .collect()
}

/// Spark does not log that it dropped events, but a stage cannot succeed without its tasks.
fn missing_tasks(recording: &Recording) -> u64 {
    let mut successes: BTreeMap<u32, u32> = BTreeMap::new();
    for task in &recording.tasks {
        if task.end == TaskEnd::Success || task.succeeded_late {
            *successes.entry(task.stage).or_default() += 1;
        }
    }
    let missing = recording.stages.iter().map(|stage| {
        let succeeded =
            stage.attempts.iter().filter(|it| it.completed.is_some() && it.failure.is_none());
        let needed = succeeded.map(|attempt| attempt.task_count).max().unwrap_or(0);
        u64::from(needed.saturating_sub(successes.get(&stage.id).copied().unwrap_or(0)))
    });
    missing.sum()
}

/// An executor is announced before its plugins have loaded, and is offered no task until they have.
/// That shows as a first stage that waits beside executors which have only just come.
fn await_plugins(recording: &mut Recording) -> Option<()> {
    const WAITS: Range<Millis> = 5000..120_000;
    let first = recording.tasks.first()?;
    let submitted = recording.stage(first.stage)?.attempts.first()?.submitted?;
    let (launched, is_local) =
        (first.launched, matches!(recording.settings.master, Master::Local { .. }));
    (!is_local && WAITS.contains(&launched.saturating_sub(submitted))).then_some(())?;
    for added in recording.executors.iter_mut().filter_map(|it| it.added.as_mut()) {
        *added = if (launched - WAITS.end.min(launched)..launched).contains(added) {
            launched
        } else {
            *added
        };
    }
    Some(())
}
