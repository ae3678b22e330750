//! A job that never ends: its input, its operators, and the rules that they must keep.

use std::{collections::BTreeSet, fmt};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, value::SeqAccessDeserializer},
};

use super::{
    Cluster, Job, limits,
    validate::{between, each, new_name, none_of},
};
use crate::{
    error::{Error, quoted, require},
    order,
    units::{Bytes, Time},
};

const SLOWEST_RATE: f64 = 1e-6;
const FASTEST_RATE: f64 = 1e12;

section! {
    /// One step of a continuous job. It reads what the one before it puts out.
    pub(crate) struct Operator {
        pub name: String,
        /// Records a second that one thread gets through, doing nothing else.
        pub rate: f64,
        /// Its number of subtasks. Default: one for each thread, up to the key groups.
        pub width: Option<u32>,
        /// New declared widths, each of which takes a restart.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub width_changes: Vec<WidthChange>,
        /// Records put out for each one read. Default: 1.
        pub output_ratio: Option<f64>,
        /// Its keyed state, spread evenly over the key groups.
        pub state: Option<Bytes>,
    }

    pub(crate) struct WidthChange {
        pub at: Time,
        pub width: u32,
    }

    /// When a continuous job starts and rescales. By default it does both as soon as it can.
    #[derive(Copy)]
    #[serde(default)]
    pub(crate) struct Scheduler {
        /// Whether it runs on fewer threads than a declared width. If not, it waits for them.
        pub narrows: bool,
        /// After a loss, how long it waits for the threads of a declared width before it narrows.
        pub start_wait: Time,
        /// How long it puts off a rescale that would still fall short of a declared width.
        pub rescale_wait: Time,
        /// How long it must have run since its last start before it rescales.
        pub cooldown: Time,
        /// Whether a rescale waits for the next routine recovery point.
        pub at_boundary: bool,
    }

    /// Records arrive at `rate` a second from `at` until the next step.
    pub(crate) struct RateStep {
        pub at: Time,
        pub rate: f64,
    }
}

choice! {
    #[derive(Default)]
    pub(crate) enum Reload {
        /// Only the key groups whose owner changes.
        #[default]
        Moved,
        /// Every key group, as Flink does.
        All,
    }
}

impl Scheduler {
    const PROMPT: Self = Self {
        narrows: true,
        start_wait: Time::ZERO,
        rescale_wait: Time::ZERO,
        cooldown: Time::ZERO,
        at_boundary: false,
    };

    #[cfg(any(test, target_arch = "wasm32"))]
    pub const FLINK_DEFAULT: Self = Self { narrows: false, ..Self::PROMPT };

    #[cfg(any(test, target_arch = "wasm32"))]
    pub const FLINK_ADAPTIVE: Self = Self {
        narrows: true,
        start_wait: Time::from_whole_seconds(10),
        rescale_wait: Time::from_whole_seconds(60),
        cooldown: Time::from_whole_seconds(30),
        at_boundary: true,
    };
}

impl Default for Scheduler {
    fn default() -> Self {
        Self::PROMPT
    }
}

/// Records a second: one number, or steps in any order. Nothing arrives before the first step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub(crate) enum InputRate {
    Steady(f64),
    Steps(Vec<RateStep>),
}

impl InputRate {
    /// In order of time.
    pub fn steps(&self) -> Vec<RateStep> {
        let mut steps = match self {
            Self::Steady(rate) => vec![RateStep { at: Time::ZERO, rate: *rate }],
            Self::Steps(steps) => steps.clone(),
        };
        order::sort_by_key(&mut steps, |step| step.at.0);
        steps
    }
}

// Written out because an untagged enum would lose the path and cause of an error inside it.
impl<'de> Deserialize<'de> for InputRate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrSteps)
    }
}

struct NumberOrSteps;

impl<'de> de::Visitor<'de> for NumberOrSteps {
    type Value = InputRate;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number of records a second, or a list of steps with at and rate")
    }

    fn visit_f64<E: de::Error>(self, rate: f64) -> Result<InputRate, E> {
        Ok(InputRate::Steady(rate))
    }

    fn visit_u64<E: de::Error>(self, rate: u64) -> Result<InputRate, E> {
        self.visit_f64(rate as f64)
    }

    fn visit_i64<E: de::Error>(self, rate: i64) -> Result<InputRate, E> {
        self.visit_f64(rate as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<InputRate, E> {
        let refusal = || E::invalid_type(de::Unexpected::Other(&quoted(text)), &self);
        text.trim().parse().map(InputRate::Steady).map_err(|_| refusal())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, steps: A) -> Result<InputRate, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(steps)).map(InputRate::Steps)
    }
}

impl Job {
    pub fn key_groups(&self) -> u32 {
        self.key_groups.unwrap_or(128)
    }

    pub fn utilization(&self) -> f64 {
        self.utilization.unwrap_or(0.7)
    }

    /// The share of the time that routine recovery points leave for records.
    pub fn working_share(&self) -> f64 {
        let cost = self.recovery_cost.unwrap_or_default();
        self.recovery_interval
            .map_or(1.0, |interval| (interval - cost).seconds() / interval.seconds())
    }

    pub fn scheduler(&self) -> Scheduler {
        self.scheduler.unwrap_or_default()
    }

    pub fn has_tooling(&self) -> bool {
        self.tooling.unwrap_or(true)
    }
}

/// Refuses a continuous job's fields in a finite one.
pub(super) fn absent_from(job: &Job) -> Result<(), Error> {
    let given = [
        ("job.operators", !job.operators.is_empty()),
        ("job.until", job.until.is_some()),
        ("job.input_rate", job.input_rate.is_some()),
        ("job.key_groups", job.key_groups.is_some()),
        ("job.recovery_interval", job.recovery_interval.is_some()),
        ("job.recovery_cost", job.recovery_cost.is_some()),
        ("job.recovery_wait", job.recovery_wait.is_some()),
        ("job.restart", job.restart.is_some()),
        ("job.state_rate", job.state_rate.is_some()),
        ("job.reload", job.reload.is_some()),
        ("job.tooling", job.tooling.is_some()),
        ("job.outage", job.outage.is_some()),
        ("job.scheduler", job.scheduler.is_some()),
        ("job.utilization", job.utilization.is_some()),
    ];
    none_of(&given, "belongs to a continuous job; remove it, or set job.engine to continuous")
}

pub(super) fn validate(job: &Job, cluster: &Cluster) -> Result<(), Error> {
    let finite = [
        ("job.rounds", !job.rounds.is_empty()),
        ("job.pins", !job.pins.is_empty()),
        ("job.output", job.output.is_some()),
        ("job.slow_start", job.slow_start.is_some()),
        ("job.recovery", job.recovery.is_some()),
        ("job.attempts", job.attempts.is_some()),
        ("job.locality_wait", job.locality_wait.is_some()),
        ("job.scale", job.scale.is_some()),
        ("job.piece_cost", job.piece_cost.is_some()),
        ("job.speculation", job.speculation.is_some()),
        ("job.piece_count", job.piece_count.is_some()),
    ];
    none_of(&finite, "belongs to a batch or disk-to-disk job, not to a continuous one")?;
    let unmodelled = [
        (
            "cluster.autoscale.keep_holders",
            cluster.autoscale.as_ref().is_some_and(|written| written.keep_holders),
        ),
        ("cluster.memory", cluster.memory.is_some()),
        ("cluster.faults", cluster.faults.is_some()),
        ("cluster.contention", cluster.contention.is_some()),
        ("cluster.cold_start", cluster.cold_start.is_some()),
        ("cluster.cold_crowding", cluster.cold_crowding.is_some()),
        ("cluster.cold_read", cluster.cold_read.is_some()),
        ("cluster.move_rate", cluster.move_rate.is_some()),
        ("cluster.network_rate", cluster.network_rate.is_some()),
        ("cluster.place_launch", cluster.place_launch.is_some()),
    ];
    none_of(&unmodelled, "is not simulated for a continuous job; remove it")?;
    continuous_job(job).map_err(|error| error.within("job"))
}

fn continuous_job(job: &Job) -> Result<(), Error> {
    let until = job.until.ok_or(Error::at("until", "is required: how long to follow the job"))?;
    require(until > Time::ZERO, "until", "must be more than 0")?;
    let input = job.input_rate.as_ref();
    input_rate(input.ok_or(Error::at("input_rate", "is required: records a second"))?)?;
    require(job.key_groups() > 0, "key_groups", "must be at least 1")?;
    limits::KEY_GROUPS.check(job.key_groups().into(), "key_groups")?;
    require(job.state_rate != Some(Bytes::ZERO), "state_rate", "must be more than 0")?;
    between(job.utilization, 0.01, 1.0, "utilization")?;
    if let Some(interval) = job.recovery_interval {
        let advice = "must be more than 0; leave it out for no recovery points";
        require(interval > Time::ZERO, "recovery_interval", advice)?;
        let advice = "must be longer than recovery_cost, or the job does nothing else";
        require(interval > job.recovery_cost.unwrap_or_default(), "recovery_interval", advice)?;
        limits::RECOVERY_POINTS.check(until.0 / interval.0, "recovery_interval")?;
    }
    require(!job.operators.is_empty(), "operators", "needs at least one operator")?;
    limits::OPERATORS.check(job.operators.len() as u64, "operators")?;
    let (mut names, mut changes, mut volume) = (BTreeSet::new(), 0, 1.0);
    each(&job.operators, "operators", |written| {
        new_name(&written.name, &mut names)?;
        changes += written.width_changes.len() as u64;
        limits::CHANGES.check(changes, "width_changes")?;
        operator(written, job.key_groups())?;
        volume *= written.output_ratio.unwrap_or(1.0);
        require(volume <= 1e9, "output_ratio", "makes over a billion records of each one put in")
    })
}

fn input_rate(input: &InputRate) -> Result<(), Error> {
    let steps = match input {
        InputRate::Steady(steady) => return rate(*steady, "input_rate"),
        InputRate::Steps(steps) => steps,
    };
    limits::RATE_STEPS.check(steps.len() as u64, "input_rate")?;
    let mut moments = BTreeSet::new();
    each(steps, "input_rate", |step| {
        require(moments.insert(step.at), "at", "is the time of another step too")?;
        if step.rate == 0.0 { Ok(()) } else { rate(step.rate, "rate") }
    })?;
    let flows = steps.iter().any(|step| step.rate > 0.0);
    require(flows, "input_rate", "needs a step with a rate above 0")
}

fn rate(rate: f64, path: &str) -> Result<(), Error> {
    require(rate > 0.0, path, "must be more than 0 records a second")?;
    between(Some(rate), SLOWEST_RATE, FASTEST_RATE, path)
}

fn operator(operator: &Operator, key_groups: u32) -> Result<(), Error> {
    rate(operator.rate, "rate")?;
    between(operator.output_ratio, 0.0, 1000.0, "output_ratio")?;
    operator.width.map_or(Ok(()), |declared| width(declared, key_groups))?;
    let mut moments = BTreeSet::new();
    each(&operator.width_changes, "width_changes", |change| {
        require(moments.insert(change.at), "at", "is the time of another change too")?;
        width(change.width, key_groups)
    })
}

fn width(width: u32, key_groups: u32) -> Result<(), Error> {
    require(width > 0, "width", "must be at least 1")?;
    let advice = format!(
        "is {width}, above the {key_groups} key groups, of which each subtask needs one; \
         lower it or raise job.key_groups"
    );
    require(width <= key_groups, "width", &advice)
}
