//! A Flink job's figures, as a continuous job that takes its mean input with Flink's own rules.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::replies::{Replies, Vertex};
use crate::{
    error::Error,
    logs::recording::Recording,
    scenario::{
        Cluster, Engine, FASTEST_RATE, FlinkJob, Imported, InputRate, Job, Operator, Reload,
        Scenario, Scheduler, StreamDoubt::*, VERSION, Vocabulary, limits,
    },
    units::{Bytes, Time},
};

/// The defaults of `heartbeat.timeout` and `heartbeat.interval`, and of the first back-off.
const HEARTBEAT_TIMEOUT: Time = Time::from_whole_seconds(50);
const HEARTBEAT_INTERVAL: Time = Time::from_whole_seconds(10);
const BACK_OFF: Time = Time::from_whole_seconds(1);
/// That of the recorded job in docs/accuracy.md.
const RESTART: Time = Time(1_500_000);
/// A source that is held back for more of its time than this was not taking all that it was offered.
const HELD_BACK: f64 = 0.1;
/// A subtask that is this many times as busy as its key groups explain has a hot key.
const SKEWED: f64 = 1.5;
/// In a shorter run, starting up is much of the busy time.
const BRIEF: f64 = 300_000.0;
/// With fewer bytes than this, a checkpoint's time is that of its messages.
const LARGE_STATE: f64 = (10 << 20) as f64;
const HOUR: Time = Time::from_whole_seconds(3600);

fn time(millis: f64) -> Time {
    Time::from_seconds(millis / 1000.0).min(Time::YEAR)
}

/// None unless the log is Flink's.
pub(crate) fn scenario(log: &Recording) -> Option<Result<Scenario, Error>> {
    let name = crate::logs::job_name(log).into();
    Some(fit(log.stream.as_ref()?).map(|it| Scenario { name: Some(name), ..it }))
}

fn fit(replies: &Replies) -> Result<Scenario, Error> {
    let job = replies.job.as_ref().expect("a recording has its job");
    let vertices = &job.vertices;
    limits::OPERATORS.check(vertices.len() as u64, "job.operators")?;
    let widest = vertices.iter().map(|it| it.width).max().unwrap_or(1);
    limits::KEY_GROUPS.check(widest.into(), "job.operators")?;
    let key_groups =
        vertices.iter().filter_map(|it| it.key_groups).filter(|&it| it >= widest).min();
    let key_groups = key_groups.unwrap_or(crate::scenario::flinks_key_groups(widest));

    let rates: Vec<_> = vertices.iter().map(|it| records_a_second(it, vertices)).collect();
    let sources = || vertices.iter().zip(&rates).filter(|it| it.0.inputs.is_empty());
    let counted = Some(sources().filter_map(|it| *it.1).sum::<f64>()).filter(|&it| it > 0.0);
    let input = counted.unwrap_or(1.0);
    let mut doubts = Vec::from_iter(counted.is_none().then_some(NoRecords));
    let (mut operators, mut names) = (Vec::new(), BTreeSet::new());
    for (vertex, rate) in vertices.iter().zip(&rates) {
        let volume =
            rate.filter(|_| counted.is_some()).map_or(1.0, |rate| (rate / input).clamp(1e-9, 1e9));
        // The part of its records that the subtask with most key groups gets.
        let part = f64::from(key_groups.div_ceil(vertex.width)) / f64::from(key_groups);
        let by_groups =
            vertex.busy.zip(vertex.duration).map(|(busy, duration)| busy / duration * part);
        let busiest = replies.subtasks.get(&vertex.id).and_then(|it| it.busiest);
        if busiest
            .zip(by_groups)
            .is_some_and(|(seen, even)| seen > SKEWED * even && seen > HELD_BACK)
            && !doubts.contains(&Skewed)
        {
            doubts.push(Skewed);
        }
        let busy = busiest.or(by_groups).filter(|&it| it > 0.0);
        let name = without_tables(&vertex.name);
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let name = [name.clone()].into_iter().chain(numbered).find(|it| names.insert(it.clone()));
        operators.push(Operator {
            name: name.unwrap_or_default().into(),
            rate: busy.map_or(FASTEST_RATE, |busy| {
                (input * volume * part / busy.min(1.0)).clamp(1e-6, FASTEST_RATE)
            }),
            width: Some(vertex.width),
            width_changes: Vec::new(),
            volume: Some(volume),
            output_ratio: None,
            state: replies.state.get(&vertex.id).map(|it| Bytes(it.1 as u64)),
        });
    }

    let checkpoints = replies.checkpoints.as_ref();
    // A job that takes no checkpoints is given an interval that never ends.
    let interval = replies.interval.map(time).filter(|&it| it > Time::ZERO && it < Time::YEAR);
    let usual = checkpoints.and_then(|it| it.usual).map(time);
    let pause = replies.pause.map(time).or(usual).zip(interval);
    let setting = |key: &str| replies.settings.get(key).map(|it| it.trim().to_ascii_lowercase());
    let strategy = setting("restart-strategy.type").or(setting("restart-strategy"));
    let starting = replies.subtasks.values().filter_map(|it| it.starting).reduce(f64::max);
    let is_held_back = |(it, _): (&Vertex, _)| {
        it.held_back
            .zip(it.duration)
            .is_some_and(|(held, all)| held > HELD_BACK * all * f64::from(it.width))
    };
    let (cluster, state) =
        (cluster(replies, widest), replies.state.values().map(|it| it.1).sum::<f64>());
    let has_restored = checkpoints.is_some_and(|it| it.restored > 0.0);
    // A start that restored nothing does not show the loading, which is taken to be as fast as the saving.
    let saving =
        checkpoints.and_then(|it| it.slowest).filter(|_| !has_restored && state >= LARGE_STATE);
    let state_rate =
        saving.map(|millis| state / f64::from(cluster.workers) / millis.max(1.0) * 1000.0);
    let others = [
        (vertices.iter().any(|it| !replies.subtasks.contains_key(&it.id)), NoSubtasks),
        (
            replies.interval.is_none() && checkpoints.is_none_or(|it| it.completed > 0.0),
            NoCheckpointConfig,
        ),
        (interval.is_some() && replies.pause.is_none(), NoPause),
        (
            interval.is_some()
                && (state >= LARGE_STATE || replies.state.is_empty())
                && !has_restored,
            NoRestore,
        ),
        (sources().any(is_held_back), HeldBack),
        (vertices.iter().all(|it| it.duration.is_none_or(|it| it < BRIEF)), Brief),
    ];
    doubts.extend(others.into_iter().filter(|it| it.0).map(|it| it.1));
    let is_adaptive = setting("jobmanager.scheduler").is_some_and(|it| it == "adaptive");
    let continuous = Job {
        engine: Engine::Continuous,
        until: Some(HOUR.max(interval.unwrap_or_default().scaled(4.0)).min(Time::YEAR)),
        input_rate: Some(InputRate::Steady(input.clamp(1e-6, FASTEST_RATE))),
        key_groups: Some(key_groups),
        recovery_interval: interval,
        recovery_cost: pause.map(|(pause, interval)| pause.min(interval.scaled(0.5))),
        recovery_wait: checkpoints
            .and_then(|it| it.slowest)
            .and_then(|it| interval.and(Some(time(it)))),
        restart: Some(starting.map_or(RESTART, time)),
        reload: Some(Reload::All),
        state_rate: state_rate.map(|it| Bytes((it as u64).max(1))),
        scheduler: Some(if is_adaptive {
            Scheduler::FLINK_ADAPTIVE
        } else {
            Scheduler::FLINK_DEFAULT
        }),
        heeds_warnings: Some(false),
        needs_recovery_points: Some(
            strategy.is_none_or(|it| ["none", "off", "disable"].contains(&it.as_str())),
        ),
        shares_slots: Some(true),
        operators,
        ..Job::default()
    };
    let flink = FlinkJob {
        vertices: vertices
            .iter()
            .map(|it| it.id.chars().filter(char::is_ascii_hexdigit).take(32).collect())
            .collect(),
        ran_for: time(job.duration),
        failures: replies.failures,
        checkpoint_time: usual.unwrap_or_default(),
        doubts,
    };
    let imported = Some(Imported { flink: Some(flink), ..Imported::default() });
    let scenario = Scenario {
        version: VERSION,
        words: Some(Vocabulary::Flink),
        cluster,
        job: continuous,
        imported,
        ..Scenario::default()
    };
    scenario.validate().map(|()| scenario)
}

/// The TaskManagers that its widest operator fills.
fn cluster(replies: &Replies, widest: u32) -> Cluster {
    let seen: BTreeSet<_> = replies.subtasks.values().flat_map(|it| &it.task_managers).collect();
    let stated =
        replies.settings.get("taskmanager.numberOfTaskSlots").and_then(|it| it.trim().parse().ok());
    // The JobManager's copy of that setting need not be the TaskManagers'.
    let least = (!seen.is_empty()).then(|| widest.div_ceil(seen.len() as u32));
    let threads = stated.max(least).unwrap_or(1).clamp(1, limits::KEY_GROUPS.most as u32);
    let setting = |key| {
        replies.settings.get(key).and_then(|text| match text.trim().parse() {
            Ok(millis) => Some(time(f64::max(millis, 0.0))),
            Err(_) => Time::deserialize(serde_json::Value::from(text.as_str())).ok(),
        })
    };
    let timeout = setting("heartbeat.timeout").unwrap_or(HEARTBEAT_TIMEOUT);
    let interval = setting("heartbeat.interval").unwrap_or(HEARTBEAT_INTERVAL).min(timeout);
    // The timeout runs from the last heartbeat, which is half an interval old on average.
    let detection = Some(timeout - interval.scaled(0.5) + BACK_OFF);
    Cluster {
        workers: widest.div_ceil(threads),
        threads,
        workers_per_machine: 1,
        detection,
        ..Cluster::default()
    }
}

/// What it reads. A source reads nothing from Flink, so it has what it writes, or else what its
/// first reader that has no other input reads.
fn records_a_second(vertex: &Vertex, all: &[Vertex]) -> Option<f64> {
    let rate = |of: &Vertex, records: Option<f64>| {
        Some(records.filter(|&it| it > 0.0)? / of.duration? * 1000.0)
    };
    if !vertex.inputs.is_empty() {
        return rate(vertex, vertex.read);
    }
    let mut readers = all.iter().filter(|it| it.inputs == [vertex.id.as_str()]);
    rate(vertex, vertex.written).or_else(|| readers.find_map(|it| rate(it, it.read)))
}

/// A chain's name without the SQL, the tables and the paths that Flink puts in it.
fn without_tables(name: &str) -> String {
    const LONGEST: usize = 60;
    let is_sql = name.contains('[');
    let steps = name.split(" -> ").filter_map(|step| {
        let step = step.trim_start_matches('(');
        let step = match step.split_once(": ") {
            Some((kind @ ("Source" | "Sink"), _)) if is_sql || step.contains(['/', '@']) => kind,
            Some((table, kind)) if table.ends_with(']') => kind,
            _ => step,
        };
        let step = step.split(['(', '[', ')']).next()?.trim();
        (!step.is_empty() && step.chars().all(|it| it.is_alphanumeric() || " :_-.".contains(it)))
            .then_some(step)
    });
    let chain: String = Vec::from_iter(steps).join(" → ").chars().take(LONGEST).collect();
    if chain.is_empty() { "operator".into() } else { chain }
}
