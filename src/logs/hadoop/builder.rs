//! Gathers one job's events, and records its maps and its reducers as two stages.

use std::collections::{BTreeMap, HashMap};

use super::{
    containers,
    event::{Event, moment},
};
use crate::{
    logs::{
        read::{Limit, LogError, lenient::short, meter::Meter, trouble},
        recording::{
            Gap, History, Job, Locality, MAP, Millis, Particulars, REDUCE, Recording, Shuffle,
            Stage, StageAttempt, Task, TaskEnd, Trouble,
        },
    },
    scenario::FailureCause,
};

pub(super) struct Builder<'m> {
    meter: &'m Meter,
    /// Holds what needs no key. A task's `executor` is its host until the end.
    recording: Recording,
    history: History,
    job: Job,
    /// How many maps and reducers were to run.
    planned: [u32; 2],
    /// From an attempt's stage, task and number to its place in `recording.tasks`.
    places: HashMap<(u32, u32, u32), usize>,
    hosts: HashMap<String, u32>,
    /// When each application master started, and on which host.
    masters: BTreeMap<Millis, u32>,
    pub unreadable: u64,
    /// The latest event stops short.
    pub is_cut: bool,
    pub is_damaged: bool,
}

impl<'m> Builder<'m> {
    pub fn new(meter: &'m Meter) -> Result<Self, LogError> {
        meter.spend(Limit::Applications, 1)?;
        let (recording, history, job, planned, places, hosts, masters) = Default::default();
        let (unreadable, is_cut, is_damaged) = (0, false, false);
        Ok(Self {
            meter,
            recording,
            history,
            job,
            planned,
            places,
            hosts,
            masters,
            unreadable,
            is_cut,
            is_damaged,
        })
    }

    pub fn take(&mut self, event: &Event) -> Result<(), LogError> {
        let application = &mut self.recording.application;
        let (started, finished) = (moment(event.started), moment(event.finished));
        application.last_seen = application.last_seen.max(started.max(finished).unwrap_or(0));
        if !event.queue.is_empty() {
            application.queue = Some(short(&event.queue));
        }
        match event.kind.as_str() {
            "JOB_SUBMITTED" => {
                let named = |text| Some(short(text)).filter(|it| !it.is_empty());
                (application.name, application.id) = (named(event.name.trim()), named(&event.job));
                (application.started, self.job.submitted) = (started, started);
                self.history.kind_of_job = without_serial_numbers(&event.name);
            }
            "JOB_INITED" => {
                self.planned = [event.maps.count(), event.reducers.count()];
                self.history.is_uber = event.is_uber;
                let since = moment(event.launched).zip(self.masters.keys().next_back());
                self.history.masters_start = since.and_then(|(at, &since)| at.checked_sub(since));
            }
            "AM_STARTED" => {
                self.meter.spend(Limit::StageAttempts, 1)?;
                let host = self.host(&event.host)?;
                self.masters.extend(started.map(|at| (at, host)));
            }
            "JOB_FINISHED" => self.end(event, None),
            "JOB_FAILED" | "JOB_ERROR" => self.end(event, Some(FailureCause::Unknown)),
            "JOB_KILLED" => self.end(event, Some(FailureCause::Cancelled)),
            kind => match kind.split_once("_ATTEMPT_") {
                Some(("MAP", step)) => self.attempt(MAP, step, event)?,
                Some(("REDUCE", step)) => self.attempt(REDUCE, step, event)?,
                _ => {}
            },
        }
        Ok(())
    }

    fn host(&mut self, name: &str) -> Result<u32, LogError> {
        let (name, next) = (short(name), self.hosts.len() as u32);
        self.meter.spend(Limit::Executors, usize::from(!self.hosts.contains_key(&name)))?;
        Ok(*self.hosts.entry(name).or_insert(next))
    }

    /// The first end stands. Why a job failed is left to its tasks to say.
    fn end(&mut self, event: &Event, cause: Option<FailureCause>) {
        if self.job.ended.is_none() {
            let message = short(event.error.trim_start());
            let last_seen = self.recording.application.last_seen;
            self.job.ended = Some(moment(event.finished).unwrap_or(last_seen));
            self.job.failure = cause.map(|cause| Trouble {
                cause,
                message,
                task: None,
                is_routine: false,
                is_of_shutdown: false,
            });
        }
    }

    fn attempt(&mut self, stage: u32, step: &str, event: &Event) -> Result<(), LogError> {
        let mut numbers = event.attempt.rsplit('_').map(|number| number.parse::<u32>().ok());
        let (Some(Some(number)), Some(Some(index))) = (numbers.next(), numbers.next()) else {
            self.unreadable += 1;
            return Ok(());
        };
        let place = self.places.get(&(stage, index, number)).copied();
        // An attempt that is killed before it has a container has no start, or one on no host.
        let launched = moment(event.started).filter(|_| event.host != "UNKNOWN");
        match (step, place, launched) {
            ("STARTED", None, Some(launched)) => {
                self.meter.spend(Limit::Tasks, 1)?;
                self.places.insert((stage, index, number), self.recording.tasks.len());
                let task = Task {
                    stage,
                    index,
                    partition: Some(index),
                    attempt: number.try_into().unwrap_or(u16::MAX),
                    executor: self.host(&event.host)?,
                    launched,
                    locality: match event.locality.as_str() {
                        "RACK_LOCAL" => Locality::Rack,
                        "OFF_SWITCH" => Locality::Any,
                        _ => Locality::Node,
                    },
                    ..Task::default()
                };
                self.recording.tasks.push(task);
            }
            ("FINISHED" | "FAILED" | "KILLED", Some(place), _) => self.close(place, step, event),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, place: usize, step: &str, event: &Event) {
        let task = &mut self.recording.tasks[place];
        // A map that succeeded is reported again when its output is lost.
        task.output_lost |= task.end == TaskEnd::Success && step != "FINISHED";
        if task.end != TaskEnd::Unfinished {
            return;
        }
        let finished = moment(event.finished).unwrap_or(self.recording.application.last_seen);
        self.unreadable += u64::from(finished < task.launched);
        task.finished = finished.max(task.launched);
        task.metrics = event.metrics;
        task.metrics.run_millis = task.duration().try_into().unwrap_or(u32::MAX);
        if task.stage == REDUCE {
            task.metrics.input_bytes = 0;
        }
        task.end = match step {
            "FINISHED" => TaskEnd::Success,
            "KILLED" => TaskEnd::Killed,
            _ => TaskEnd::Threw(trouble::of_attempt(&event.error)),
        };
        match (task.end, task.stage) {
            (TaskEnd::Threw(cause), stage) => {
                let message = self.recording.task_messages.entry((stage, cause));
                message.or_insert_with(|| trouble::gist(&event.error));
            }
            (TaskEnd::Success, REDUCE) => {
                let master = self.masters.range(..=task.launched).next_back();
                self.history.shuffles.extend(moment(event.fetched).map(|fetched| Shuffle {
                    launched: task.launched,
                    fetched: fetched.clamp(task.launched, task.finished),
                    finished: task.finished,
                    has_one_clock: master.is_some_and(|(_, &host)| host == task.executor),
                }));
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Result<Recording, LogError> {
        let Some(submitted) = self.job.submitted else {
            let is_broken = self.is_damaged || self.unreadable > 0;
            return Err(if is_broken { LogError::AlteredHistory } else { LogError::CutHistory });
        };
        let last_seen = self.recording.application.last_seen;
        let tasks = &mut self.recording.tasks;
        for task in tasks.iter_mut().filter(|task| task.end == TaskEnd::Unfinished) {
            task.finished = self.job.ended.unwrap_or(last_seen).max(task.launched);
        }
        tasks.sort_unstable_by_key(|task| (task.launched, task.stage, task.index, task.attempt));
        mark_copies(tasks);
        let restarts: Vec<_> = self.masters.keys().copied().skip(1).collect();
        self.recording.executors = containers::number(tasks, submitted, &restarts);
        self.meter.spend(Limit::Executors, self.recording.executors.len())?;
        self.recording.stages = [MAP, REDUCE].into_iter().filter_map(|id| self.stage(id)).collect();
        self.job.stages = self.recording.stages.iter().map(|stage| stage.id).collect();
        self.recording.gaps = self.gaps();
        self.recording.application.ended = self.job.ended;
        let history = History { masters: self.masters.len() as u32, ..self.history };
        let particulars = Particulars::Hadoop(history);
        Ok(Recording { jobs: vec![self.job], particulars, ..self.recording })
    }

    fn stage(&self, id: u32) -> Option<Stage> {
        let tasks = || self.recording.tasks.iter().filter(|task| task.stage == id);
        let seen = tasks().map(|task| task.index.saturating_add(1)).max().unwrap_or(0);
        let task_count = seen.max(self.planned[id as usize]);
        let attempt = tasks().next().map(|first| StageAttempt {
            task_count,
            submitted: Some(first.launched),
            completed: self.job.ended,
            ..StageAttempt::default()
        });
        (task_count > 0).then(|| Stage {
            id,
            parents: Some(if id == REDUCE { vec![MAP] } else { Vec::new() }),
            task_count,
            attempts: Vec::from_iter(attempt),
            ..Stage::default()
        })
    }

    fn gaps(&self) -> Vec<Gap> {
        let tried = self.recording.tasks.iter().filter(|task| task.end != TaskEnd::Unfinished);
        let tried = crate::order::set_of(tried.map(|task| (task.stage, task.index))).len() as u64;
        let planned: u64 = self.recording.stages.iter().map(|it| u64::from(it.task_count)).sum();
        let has_succeeded = self.job.ended.is_some() && self.job.failure.is_none();
        let (tasks, count) = (planned.saturating_sub(tried), self.unreadable);
        let gaps = [
            (self.is_cut, Gap::Truncated),
            (self.is_damaged, Gap::DamagedFile { name: "The history".into() }),
            (count > 0, Gap::UnreadableEvents { count }),
            (self.job.ended.is_none(), Gap::Unfinished { jobs: 1 }),
            (has_succeeded && tasks > 0, Gap::MissingTasks { tasks }),
        ];
        gaps.into_iter().filter_map(|(found, gap)| found.then_some(gap)).collect()
    }
}

/// Older histories do not say which attempts are speculative: they start beside another.
fn mark_copies(tasks: &mut [Task]) {
    let mut busy_until = HashMap::new();
    for task in tasks {
        let until = busy_until.entry((task.stage, task.index)).or_insert(0);
        task.speculative = task.launched < *until;
        *until = task.finished.max(*until);
    }
}

/// Leaves out the dates and ids that differ between runs of one job, and keeps "Stage-2".
fn without_serial_numbers(name: &str) -> String {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut is_serial = false;
    let kept = runs.filter(|run| {
        let is_number = run[0].is_ascii_digit();
        // The month and day follow the year after one mark.
        is_serial =
            if is_number { is_serial || run.len() > 3 } else { is_serial && run.len() == 1 };
        !is_serial
    });
    String::from_utf8_lossy(&kept.flatten().copied().collect::<Vec<_>>()).into()
}
