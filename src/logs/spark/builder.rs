//! Gathers one application's events.
//!
//! Everything is keyed by Spark's ids and the earliest report wins, so parts may come in any order
//! and overlap.

mod cluster;
mod jobs;
mod plans;
mod tasks;

use std::collections::HashMap;

use std::collections::btree_map::{BTreeMap, Entry};

use serde_json::from_str;

use super::{
    events::{ApplicationEvent, Kind},
    operators::language,
    parsed::{self, Line},
};
use crate::{
    logs::{
        read::{Limit, LogError, lenient::Moment, meter::Meter},
        recording::{Command, Gap, Job, Millis, Query, Rdd, Recording, Settings, Stage},
    },
    scenario::Language,
};
use cluster::Cluster;
use plans::Plans;

pub(super) enum Rejection {
    /// The line is passed over and counted.
    Unreadable,
    Refused(LogError),
}

impl From<serde_json::Error> for Rejection {
    fn from(_: serde_json::Error) -> Self {
        Self::Unreadable
    }
}

impl From<LogError> for Rejection {
    fn from(refusal: LogError) -> Self {
        Self::Refused(refusal)
    }
}

type Taken<T = ()> = Result<T, Rejection>;

pub(super) struct Builder<'m> {
    pub meter: &'m Meter,
    /// Holds what needs no key, in order of arrival.
    pub recording: Recording,
    pub cluster: Cluster,
    pub jobs: BTreeMap<u32, Job>,
    pub queries: BTreeMap<u64, Query>,
    pub stages: BTreeMap<u32, Stage>,
    pub rdds: BTreeMap<u32, Rdd>,
    plans: Plans,
    /// From Spark's task id to a place in `recording.tasks`.
    pub task_places: HashMap<u64, u32>,
    /// What the jobs say of settings that a session may change as it goes.
    pub session: Settings,
    pub unreadable_lines: u64,
    /// Tasks that ended before they started.
    pub backward_tasks: u64,
    pub has_untimed_job: bool,
    /// A job's submission is plainly not in milliseconds.
    pub has_other_time_unit: bool,
    pub has_job_in_part: bool,
    /// The latest time in this part, for events that carry none.
    clock: Millis,
    /// How many block updates and unpersists came before this part.
    before_part: (usize, usize),
}

impl<'m> Builder<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        Self {
            meter,
            recording: Recording::default(),
            cluster: Cluster::default(),
            jobs: BTreeMap::new(),
            queries: BTreeMap::new(),
            stages: BTreeMap::new(),
            rdds: BTreeMap::new(),
            plans: Plans::default(),
            task_places: HashMap::new(),
            session: Settings::default(),
            unreadable_lines: 0,
            backward_tasks: 0,
            has_untimed_job: false,
            has_other_time_unit: false,
            has_job_in_part: false,
            clock: 0,
            before_part: (0, 0),
        }
    }

    pub fn begin_part(&mut self) {
        self.clock = 0;
        self.plans.part += 1;
        self.has_job_in_part = false;
        self.before_part = (self.recording.block_updates.len(), self.recording.unpersists.len());
    }

    /// Keeps the first gap of each kind.
    pub fn note(&mut self, gap: Gap) {
        let kind = std::mem::discriminant;
        if !self.recording.gaps.iter().any(|noted| kind(noted) == kind(&gap)) {
            self.recording.gaps.push(gap);
        }
    }

    pub fn event(&mut self, kind: Kind, line: &Line) -> Taken {
        if let Some(task) = &line.task {
            return self.task(kind, task);
        }
        if kind != Kind::PlanUpdate {
            self.parsed_event(kind, &parsed::json(kind, line.text))?;
        }
        if matches!(kind, Kind::QueryStart | Kind::PlanUpdate) {
            self.plan(kind, line.text);
        }
        Ok(())
    }

    fn parsed_event(&mut self, kind: Kind, json: &str) -> Taken {
        // Once parsed, an object takes far more memory than its two braces.
        if json.len() as u64 > self.meter.bound(Limit::LineObjects) && !kind.is_dispensable() {
            let objects = memchr::memchr_iter(b'{', json.as_bytes()).count();
            self.meter.check(Limit::LineObjects, objects as u64)?;
        }
        match kind {
            Kind::LogStart
            | Kind::Rollover
            | Kind::ApplicationStart
            | Kind::ApplicationEnd
            | Kind::Environment => {
                self.application(kind, &from_str(json)?);
                Ok(())
            }
            Kind::ResourceProfile => self.profile(&from_str(json)?),
            Kind::ExecutorAdded | Kind::ExecutorRemoved => self.executor(kind, &from_str(json)?),
            Kind::BlockManagerAdded => self.block_manager(&from_str(json)?),
            Kind::StageMemory => self.stage_memory(&from_str(json)?),
            Kind::BatchDone | Kind::StreamEnd => self.stream(kind, &from_str(json)?),
            Kind::JobStart | Kind::JobEnd => self.job(kind, &from_str(json)?),
            Kind::QueryStart | Kind::QueryEnd => self.query(kind, &from_str(json)?),
            Kind::PlanUpdate => Ok(()),
            Kind::DriverMetrics => self.driver_metrics(&from_str(json)?),
            Kind::StageSubmitted | Kind::StageCompleted => {
                self.stage_attempt(kind, &from_str(json)?)
            }
            Kind::TaskStart | Kind::TaskEnd => self.task(kind, &from_str(json)?),
            Kind::BlockUpdated | Kind::Unpersist => self.block(kind, &from_str(json)?),
        }
    }

    fn application(&mut self, kind: Kind, event: &ApplicationEvent) {
        let time = if kind == Kind::Rollover { None } else { self.tick(event.time) };
        let application = &mut self.recording.application;
        match kind {
            Kind::ApplicationStart => {
                application.name = event.name.short();
                application.id = event.id.short();
                application.attempt = event.attempt.short();
                application.started = time;
            }
            Kind::ApplicationEnd => {
                (application.ended, application.exit_code) = (time, event.exit_code.id());
            }
            Kind::Environment => {
                for (key, value) in &event.settings {
                    self.recording.settings.offer(&key.whole(), &value.whole());
                    if names_the_queue(&key.whole()) {
                        application.queue = value.short();
                    }
                }
                if let Some(size) = event.hadoop.largest_container.short() {
                    self.recording
                        .settings
                        .offer("spark.hadoop.yarn.scheduler.maximum-allocation-mb", &size);
                }
                let command = event.system.command.whole();
                self.recording.command = Command::read(&command);
                self.written_in(language(&command));
            }
            _ => application.version = event.version.short(),
        }
    }

    /// The JVM runs every job, so a sign of any other language says more.
    fn written_in(&mut self, language: Option<Language>) {
        self.recording.application.language = self.recording.application.language.max(language);
    }

    /// Reads an event's time, and moves the clock on to it.
    fn tick(&mut self, time: Moment) -> Option<Millis> {
        let time = time.time()?;
        let recording = &mut self.recording;
        if self.clock == 0 {
            // What opened the part is dated by the first time after it.
            let (updates, unpersists) = self.before_part;
            recording.block_updates[updates..].iter_mut().for_each(|it| it.time = time);
            recording.unpersists[unpersists..].iter_mut().for_each(|it| it.time = time);
        }
        self.clock = self.clock.max(time);
        recording.application.last_seen = recording.application.last_seen.max(time);
        Some(time)
    }
}

/// The value at `key`. Making it counts against `limit`.
fn counted<'a, Key: Ord, Value: Default>(
    map: &'a mut BTreeMap<Key, Value>,
    key: Key,
    meter: &Meter,
    limit: Limit,
) -> Result<&'a mut Value, LogError> {
    let entry = map.entry(key);
    meter.spend(limit, usize::from(matches!(entry, Entry::Vacant(_))))?;
    Ok(entry.or_default())
}

fn keep_earliest(kept: &mut Option<Millis>, time: Option<Millis>) {
    *kept = kept.iter().copied().chain(time).min();
}

fn required<T>(field: Option<T>) -> Taken<T> {
    field.ok_or(Rejection::Unreadable)
}

/// On YARN, or by the label or annotation of a pod from which YuniKorn takes it.
fn names_the_queue(key: &str) -> bool {
    let of_a_pod = ["spark.kubernetes.driver.", "spark.kubernetes.executor."];
    let mark = of_a_pod.iter().find_map(|prefix| key.strip_prefix(prefix));
    key == "spark.yarn.queue"
        || mark.is_some_and(|mark| {
            mark == "label.queue" || mark.ends_with(".yunikorn.apache.org/queue")
        })
}
