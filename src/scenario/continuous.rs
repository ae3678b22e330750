//! A job that never ends: its input, its operators and its scheduler.

pub(crate) mod rules;

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, value::SeqAccessDeserializer},
};

use super::{Job, Name};
use crate::{
    error::quoted,
    order,
    units::{Bytes, Time},
};

/// An import gives it to an operator whose rate it cannot tell, which then never sets the pace.
pub(crate) const FASTEST_RATE: f64 = 1e12;

section! {
    /// One step of a continuous job.
    pub(crate) struct Operator {
        pub name: Name,
        /// Records a second that one thread gets through, doing nothing else.
        pub rate: f64,
        /// Its number of subtasks. Default: one for each thread, up to the key groups.
        pub width: Option<u32>,
        /// New declared widths, each of which takes a restart.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub width_changes: Vec<WidthChange>,
        /// Records that it reads for each one of the job's input, which lets it join or branch.
        /// Default: what the operator before it puts out.
        pub volume: Option<f64>,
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

impl Operator {
    pub fn is_measured(&self) -> bool {
        self.rate < FASTEST_RATE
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

    pub const FLINK_DEFAULT: Self = Self { narrows: false, ..Self::PROMPT };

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

    /// The thread-seconds that each operator spends on one record of the job's input.
    pub fn work_of_operators(&self) -> Vec<f64> {
        let mut put_out = 1.0;
        let work = self.operators.iter().map(|operator| {
            let volume = operator.volume.unwrap_or(put_out);
            put_out = volume * operator.output_ratio.unwrap_or(1.0);
            volume / operator.rate
        });
        work.collect()
    }

    /// The same for all of them. A slot is as busy as the busiest subtask in it.
    pub fn work_per_record(&self) -> f64 {
        let work = self.work_of_operators().into_iter();
        if self.shares_slots() { work.fold(0.0, f64::max) } else { work.sum() }
    }

    pub fn peak_input(&self) -> f64 {
        let steps = self.input_rate.iter().flat_map(InputRate::steps);
        steps.map(|step| step.rate).fold(0.0, f64::max)
    }

    /// Whether anything is known of how fast it is.
    pub fn is_measured(&self) -> bool {
        self.operators.iter().any(Operator::is_measured)
    }

    pub fn heeds_warnings(&self) -> bool {
        self.heeds_warnings.unwrap_or(true)
    }

    pub fn shares_slots(&self) -> bool {
        self.shares_slots == Some(true)
    }

    pub fn survives_a_loss(&self) -> bool {
        self.recovery_interval.is_some() || self.needs_recovery_points != Some(true)
    }

    pub fn has_tooling(&self) -> bool {
        self.tooling.unwrap_or(true)
    }
}

/// What Flink takes for a job that does not set them.
pub(crate) fn flinks_key_groups(width: u32) -> u32 {
    (width + width / 2).next_power_of_two().clamp(128, 32_768)
}

#[cfg(test)]
mod tests {
    #[test]
    fn flinks_key_groups_are_half_as_many_again_as_the_width_up_to_a_power_of_two() {
        let groups = [1, 85, 86, 200, 30_000].map(super::flinks_key_groups);
        assert_eq!(groups, [128, 128, 256, 512, 32_768]);
    }
}
