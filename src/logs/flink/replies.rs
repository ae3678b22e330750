//! The few figures that matter in Flink's replies. Times are milliseconds. A figure that is absent,
//! incomplete or "NaN" is None.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::logs::read::lenient::short;

/// The rest may hold secrets, and are never kept.
const KEPT: [&str; 6] = [
    "heartbeat.interval",
    "heartbeat.timeout",
    "jobmanager.scheduler",
    "restart-strategy",
    "restart-strategy.type",
    "taskmanager.numberOfTaskSlots",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Replies {
    pub(super) job: Option<Job>,
    /// By vertex.
    pub(super) subtasks: BTreeMap<String, Subtasks>,
    pub(super) interval: Option<f64>,
    pub(super) checkpoints: Option<Checkpoints>,
    /// By vertex: the id of the latest checkpoint that tells its state, and the bytes.
    pub(super) state: BTreeMap<String, (f64, f64)>,
    /// The longest that a vertex stood still for a checkpoint, by the mean of its subtasks.
    pub(super) pause: Option<f64>,
    pub(super) failures: u32,
    pub(super) settings: BTreeMap<&'static str, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Job {
    pub id: String,
    pub name: String,
    pub started: Option<u64>,
    pub duration: f64,
    pub is_batch: bool,
    pub vertices: Vec<Vertex>,
}

/// A chain of operators. Its figures are of its last attempt, summed over its subtasks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vertex {
    pub id: String,
    pub name: String,
    pub width: u32,
    pub key_groups: Option<u32>,
    pub inputs: Vec<String>,
    pub duration: Option<f64>,
    pub read: Option<f64>,
    pub written: Option<f64>,
    pub busy: Option<f64>,
    pub held_back: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subtasks {
    /// The share of its time for which the busiest was busy.
    pub busiest: Option<f64>,
    /// The longest that one took from its deployment until it ran.
    pub starting: Option<f64>,
    pub task_managers: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Checkpoints {
    pub completed: f64,
    pub restored: f64,
    /// From end to end.
    pub usual: Option<f64>,
    pub slowest: Option<f64>,
}

fn figure(value: &Value) -> Option<f64> {
    value.as_f64().filter(|it| (0.0..1e18).contains(it))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn most(figures: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    figures.into_iter().flatten().reduce(f64::max)
}

impl Replies {
    pub(super) fn take(&mut self, reply: &Value) {
        let has = |field: &str| reply.get(field).is_some();
        if has("jid") && has("vertices") {
            self.job = Some(Job::of(reply));
        } else if has("subtasks") && has("parallelism") {
            self.subtasks.insert(text(&reply["id"]), Subtasks::of(list(&reply["subtasks"])));
        } else if has("interval") && has("min_pause") {
            self.interval = figure(&reply["interval"]).or(Some(0.0));
        } else if has("counts") {
            let (counts, time) = (&reply["counts"], &reply["summary"]["end_to_end_duration"]);
            let [completed, restored] =
                ["completed", "restored"].map(|it| figure(&counts[it]).unwrap_or(0.0));
            self.checkpoints = Some(Checkpoints {
                completed,
                restored,
                usual: figure(&time["avg"]),
                slowest: figure(&time["max"]),
            });
        } else if has("exceptionHistory") {
            self.failures = list(&reply["exceptionHistory"]["entries"]).len() as u32;
        } else if reply["status"] == "COMPLETED" {
            self.take_checkpoint(reply);
        }
        for setting in list(reply) {
            let kept = KEPT.iter().find(|key| setting["key"] == **key);
            self.settings.extend(kept.map(|&key| (key, short(&text(&setting["value"])))));
        }
    }

    fn take_checkpoint(&mut self, reply: &Value) {
        self.pause =
            most([self.pause, figure(&reply["summary"]["checkpoint_duration"]["sync"]["avg"])]);
        let id = figure(&reply["id"]).unwrap_or(0.0);
        for (vertex, part) in reply["tasks"].as_object().into_iter().flatten() {
            figure(&part["state_size"])
                .into_iter()
                .for_each(|size| self.note_state(vertex.clone(), (id, size)));
        }
    }

    fn note_state(&mut self, vertex: String, state: (f64, f64)) {
        let known = self.state.entry(vertex).or_insert(state);
        if state.0 > known.0 {
            *known = state;
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.subtasks.extend(other.subtasks);
        self.settings.extend(other.settings);
        other.state.into_iter().for_each(|(vertex, state)| self.note_state(vertex, state));
        self.interval = self.interval.or(other.interval);
        self.checkpoints = self.checkpoints.take().or(other.checkpoints);
        self.pause = most([self.pause, other.pause]);
        self.failures = self.failures.max(other.failures);
    }
}

impl Job {
    fn of(reply: &Value) -> Self {
        let nodes = list(&reply["plan"]["nodes"]).iter();
        let inputs: BTreeMap<_, _> =
            nodes.map(|it| (it["id"].as_str(), list(&it["inputs"]))).collect();
        let vertex = |vertex: &Value| {
            let metric = |name: &str| {
                let is_whole = vertex["metrics"][format!("{name}-complete")] != false;
                figure(&vertex["metrics"][name]).filter(|_| is_whole)
            };
            let inputs = inputs.get(&vertex["id"].as_str()).copied().unwrap_or_default();
            Vertex {
                id: text(&vertex["id"]),
                name: text(&vertex["name"]),
                width: figure(&vertex["parallelism"]).unwrap_or(1.0).max(1.0) as u32,
                key_groups: figure(&vertex["maxParallelism"]).map(|it| it as u32),
                inputs: inputs.iter().map(|it| text(&it["id"])).collect(),
                duration: figure(&vertex["duration"]).filter(|&it| it > 0.0),
                read: metric("read-records"),
                written: metric("write-records"),
                busy: metric("accumulated-busy-time"),
                held_back: metric("accumulated-backpressured-time"),
            }
        };
        Self {
            id: text(&reply["jid"]),
            name: text(&reply["name"]),
            started: figure(&reply["start-time"]).filter(|&it| it < 4e12).map(|it| it as u64),
            duration: figure(&reply["duration"]).unwrap_or(0.0),
            is_batch: reply["job-type"] == "BATCH" || reply["plan"]["type"] == "BATCH",
            vertices: list(&reply["vertices"]).iter().map(vertex).collect(),
        }
    }
}

impl Subtasks {
    fn of(all: &[Value]) -> Self {
        let busy = |it: &Value| {
            let duration = figure(&it["duration"]).filter(|&it| it > 0.0)?;
            Some(figure(&it["metrics"]["accumulated-busy-time"])? / duration)
        };
        let starting = |it: &Value| {
            ["DEPLOYING", "INITIALIZING"]
                .iter()
                .map(|state| figure(&it["status-duration"][state]))
                .sum()
        };
        Self {
            busiest: most(all.iter().map(busy)),
            starting: most(all.iter().map(starting)),
            task_managers: all
                .iter()
                .filter_map(|it| it["taskmanager-id"].as_str().map(Into::into))
                .collect(),
        }
    }
}
