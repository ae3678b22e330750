//! Round values for an axis, in units that people use.

use super::scale::Mapping;
use crate::{
    figure::{Axis, Scale, Unit},
    wording,
};

const CLOCK_STEPS: [f64; 16] = [
    1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0,
    21_600.0, 43_200.0,
];
const MOST_TICKS: usize = 60;

/// Values and their labels, about `spacing` pixels apart or more.
pub(super) fn ticks(axis: &Axis, mapping: &Mapping, spacing: f64) -> Vec<(f64, String)> {
    let (low, high) = (mapping.from.min(mapping.to), mapping.from.max(mapping.to));
    let room = (mapping.length() / spacing).max(2.0);
    match &axis.scale {
        Scale::Named(names) => names.clone(),
        Scale::Bare => vec![(low, wording::number(low))],
        _ if mapping.logarithmic => logarithmic(axis.unit, low, high, room),
        _ => {
            let least_step = (high - low) / room;
            // Ticks such as "2 min 30 s" need more room than "2 min", and read worse.
            let is_compound = axis.unit == Unit::Seconds
                && [60.0, 3600.0].iter().any(|&unit| least_step <= unit / 2.0 && high > unit * 2.0);
            linear(axis.unit, low, high, least_step * if is_compound { 1.7 } else { 1.0 })
        }
    }
}

fn linear(unit: Unit, low: f64, high: f64, least_step: f64) -> Vec<(f64, String)> {
    let (step, size, suffix) = step_and_unit(unit, high, least_step);
    let decimals = (-(step / size).log10() - 1e-9).ceil().clamp(0.0, 9.0) as usize;
    let first = (low / step - 1e-9).ceil();
    let values = (0..MOST_TICKS).map(|index| (first + index as f64) * step);
    let label = |value: f64| match value {
        0.0 => "0".into(),
        // As in a sentence, unless the ticks are finer than a sentence would tell apart.
        60.0.. if unit == Unit::Seconds && step >= if value < 3600.0 { 1.0 } else { 60.0 } => {
            wording::duration(value)
        }
        _ => format!("{}{suffix}", wording::decimal(value / size, decimals)),
    };
    values
        .take_while(|&value| value <= high + step * 1e-9)
        .map(|value| (value, label(value)))
        .collect()
}

/// The step between ticks, and the size and suffix of the one unit that labels them all.
fn step_and_unit(unit: Unit, high: f64, least_step: f64) -> (f64, f64, &'static str) {
    let decimal = |size: f64, suffix| (round_step(least_step / size) * size, size, suffix);
    let largest = |units: &[(f64, &'static str)], value: f64| {
        units.iter().copied().rfind(|&(size, _)| size <= value).unwrap_or(units[0])
    };
    match unit {
        Unit::Seconds if least_step <= 0.5 => decimal(1.0, " s"),
        Unit::Seconds => match CLOCK_STEPS.iter().find(|&&step| step >= least_step) {
            Some(&step) => {
                let (size, suffix) = largest(&[(1.0, " s"), (60.0, " min"), (3600.0, " h")], step);
                (step, size, suffix)
            }
            None => decimal(86_400.0, " d"),
        },
        Unit::Bytes => {
            const KIB: f64 = 1024.0;
            let (mib, gib) = (KIB * KIB, KIB * KIB * KIB);
            let units =
                [(1.0, " B"), (KIB, " KiB"), (mib, " MiB"), (gib, " GiB"), (gib * KIB, " TiB")];
            let (size, suffix) = largest(&units, high);
            decimal(size, suffix)
        }
        Unit::WorkerSeconds => decimal(wording::EFFORT_SECONDS, ""),
        Unit::Share => decimal(0.01, "%"),
        Unit::Times => decimal(1.0, "×"),
        Unit::Count | Unit::Number if high >= 2e6 => decimal(1e6, "M"),
        Unit::Count | Unit::Number if high >= 2e4 => decimal(1e3, "k"),
        Unit::Count => (round_step(least_step).max(1.0), 1.0, ""),
        Unit::Number | Unit::Money => decimal(1.0, ""),
    }
}

/// The least of 1, 2 and 5 times a power of ten that reaches `least`.
fn round_step(least: f64) -> f64 {
    let power = 10.0_f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn logarithmic(unit: Unit, low: f64, high: f64, room: f64) -> Vec<(f64, String)> {
    const CLOCK: [f64; 14] =
        [0.01, 0.1, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 21_600.0];
    let decades = (high / low).log10();
    let digits: &[f64] = if decades * 3.0 <= room * 1.3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = low.log10().floor() as i32..=high.log10().ceil() as i32;
    let values: Vec<f64> = match unit {
        Unit::Seconds => CLOCK.into(),
        Unit::Bytes => {
            let stride = ((high / low).log2() / room).ceil().max(1.0) as usize;
            (0..60).step_by(stride).map(|power| 2.0_f64.powi(power)).collect()
        }
        _ => powers
            .flat_map(|power| digits.iter().map(move |digit| digit * 10.0_f64.powi(power)))
            .collect(),
    };
    let shown = values.into_iter().filter(|value| (low..=high).contains(value));
    shown.map(|value| (value, unit.say(value))).collect()
}
