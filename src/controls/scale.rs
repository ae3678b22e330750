//! The values that a field's control offers, and how one of them is written.

use serde::Serialize;
use serde_json::Value;

use crate::{dialect::Dialect, units::Time, wording};

pub(super) const MEBIBYTE: f64 = (1 << 20) as f64;
pub(super) const GIBIBYTE: f64 = 1024.0 * MEBIBYTE;

const SECONDS: [f64; 30] = [
    0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 10.0, 15.0, 20.0, 30.0, 45.0,
    60.0, 90.0, 120.0, 180.0, 300.0, 450.0, 600.0, 900.0, 1200.0, 1800.0, 3600.0, 7200.0, 21600.0,
];

/// A range only guides the slider. Any valid value can be typed.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// Every whole number from the first, up to the second or well past the current value.
    Count(f64, f64),
    /// From 0 to the first, in steps of the second.
    Number(f64, f64),
    PositiveShare,
    /// Round whole numbers over orders of magnitude, and their unit.
    Wide(f64, f64, &'static str),
    /// A factor, from a quarter to sixteen.
    Multiple,
    Seconds(f64, f64),
    /// A time during the run.
    Moment,
    Bytes(f64, f64),
    BytesPerSecond,
    /// Values and their labels.
    Choice(&'static [(&'static str, &'static str)]),
    Flag,
    /// A part of the scenario that may be absent, with the JSON that adds it.
    Part(&'static str),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Input {
    Slider {
        min: f64,
        max: f64,
        step: f64,
    },
    /// A slider over these values.
    Stops {
        values: Vec<f64>,
    },
    Choice {
        choices: Vec<(&'static str, String)>,
    },
    Toggle {
        on: Value,
        off: Value,
    },
}

impl Scale {
    /// Times and sizes carry their unit in their text.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Wide(_, _, unit) => unit,
            Self::Multiple => "×",
            _ => "",
        }
    }

    pub fn text(self, value: &Value) -> String {
        let Some(number) = value.as_f64() else { return String::new() };
        match self {
            Self::Seconds(..) | Self::Moment => wording::duration(number),
            Self::Bytes(..) => wording::bytes(number),
            Self::BytesPerSecond => wording::bytes(number) + "/s",
            _ => wording::decimal(number, 4).replace(',', ""),
        }
    }

    /// The value as the control holds it.
    pub fn shown(self, value: Value) -> Value {
        let is_present = !value.is_null() && value != Value::Array(Vec::new());
        if let Self::Part(_) = self { Value::Bool(is_present) } else { value }
    }

    pub fn input(self, value: &Value, end: Time, dialect: Dialect) -> Input {
        let current = value.as_f64();
        let number = current.unwrap_or(0.0);
        match self {
            Self::Count(min, mut max) => {
                while number > max {
                    max *= 4.0;
                }
                Input::Slider { min, max, step: 1.0 }
            }
            Self::Number(max, step) => Input::Slider { min: 0.0, max: max.max(number), step },
            Self::PositiveShare => Input::Slider { min: 0.05, max: 1.0, step: 0.05 },
            Self::Moment => {
                let max = rounded_moment(end.seconds(), end).max(number);
                Input::Slider { min: 0.0, max, step: moment_step(end) }
            }
            Self::Wide(least, most, _) => {
                let values = ladder(10.0, &[1.0, 1.2, 1.6, 2.0, 2.5, 3.2, 4.0, 5.0, 6.0, 8.0]);
                stops(values.map(f64::round), least, most, current)
            }
            Self::Multiple => {
                stops(ladder(2.0, &[1.0, 1.25, 1.5]).map(|value| value / 4.0), 0.0, 16.0, current)
            }
            Self::Seconds(least, most) => stops(SECONDS.into_iter(), least, most, current),
            Self::Bytes(least, most) => stops(ladder(2.0, &[1.0, 1.25, 1.5]), least, most, current),
            Self::BytesPerSecond => {
                Self::Bytes(MEBIBYTE, 4.0 * GIBIBYTE).input(value, end, dialect)
            }
            Self::Choice(choices) => Input::Choice {
                choices: choices.iter().map(|it| (it.0, dialect.heading(it.1))).collect(),
            },
            Self::Flag => Input::Toggle { on: true.into(), off: false.into() },
            Self::Part(json) => Input::Toggle {
                on: serde_json::from_str(json).unwrap_or_default(),
                off: Value::Null,
            },
        }
    }
}

/// Each of the rungs times each power of the base.
fn ladder(base: f64, rungs: &'static [f64]) -> impl Iterator<Item = f64> {
    let powers = std::iter::successors(Some(1.0), move |power| Some(power * base));
    powers.flat_map(move |power| rungs.iter().map(move |rung| rung * power))
}

/// The rising values that lie within the range, with the current one in its place.
fn stops(rising: impl Iterator<Item = f64>, least: f64, most: f64, current: Option<f64>) -> Input {
    let within = rising.skip_while(|&value| value < least).take_while(|&value| value <= most);
    let mut values: Vec<f64> = within.collect();
    if let Some(current) = current {
        values.insert(values.partition_point(|&value| value < current), current);
    }
    values.dedup();
    Input::Stops { values }
}

/// The power of ten, in seconds, that cuts the run into 50 to 500 steps.
fn moment_step(end: Time) -> f64 {
    Time(10_u64.pow((end.0 / 50).max(1).ilog10())).seconds()
}

pub(super) fn rounded_moment(seconds: f64, end: Time) -> f64 {
    let step = moment_step(end);
    Time::from_seconds((seconds / step).round() * step).seconds()
}
