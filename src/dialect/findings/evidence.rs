//! One figure that a finding rests on, as a number and in words.

use serde::Serialize;

use super::Teller;
use crate::{run::Usage, units::Bytes, wording};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Evidence {
    pub name: &'static str,
    pub label: String,
    pub value: f64,
    unit: &'static str,
    pub text: String,
}

pub(super) fn count(
    name: &'static str,
    label: impl Into<String>,
    count: impl Into<u64>,
) -> Evidence {
    let count = count.into();
    Evidence {
        name,
        label: label.into(),
        value: count as f64,
        unit: "count",
        text: wording::count(count),
    }
}

pub(super) fn seconds(name: &'static str, label: impl Into<String>, value: f64) -> Evidence {
    Evidence { name, label: label.into(), value, unit: "seconds", text: wording::duration(value) }
}

pub(super) fn size(name: &'static str, label: impl Into<String>, size: Bytes) -> Evidence {
    Evidence { name, label: label.into(), value: size.0 as f64, unit: "bytes", text: size.said() }
}

pub(super) fn share(name: &'static str, label: impl Into<String>, value: f64) -> Evidence {
    Evidence { name, label: label.into(), value, unit: "share", text: wording::percent(value) }
}

impl Teller<'_> {
    pub(super) fn work(
        &self,
        name: &'static str,
        label: impl Into<String>,
        value: f64,
    ) -> Evidence {
        Evidence {
            name,
            label: label.into(),
            value,
            unit: "thread-seconds",
            text: self.worker_time(value),
        }
    }

    /// A piece beside its round's median piece. A figure of zero is unknown, and left out.
    pub(super) fn beside_median(&self, [own, median]: &[Usage; 2]) -> Vec<Evidence> {
        let usual = |label: &str| format!("{label}, median {}", self.dialect.piece);
        let figures = [
            count("records", "Records", own.records),
            count("median_records", usual("Records"), median.records),
            size("bytes", "Bytes read", own.bytes),
            size("median_bytes", usual("Bytes read"), median.bytes),
            size("peak_memory", "Peak memory", own.peak_memory),
            size("median_peak_memory", usual("Peak memory"), median.peak_memory),
            size("spill", "Spill", own.spill),
            size("median_spill", usual("Spill"), median.spill),
        ];
        figures.into_iter().filter(|figure| figure.value > 0.0).collect()
    }

    /// The rounds that it covers, and the seconds of elapsed time at stake in them.
    pub(super) fn gain(&self, gain: f64) -> Vec<Evidence> {
        let rounds = self.finding.subject.rounds.len() as u64;
        vec![
            count("rounds", format!("{:#}s like it", self.dialect.round), rounds),
            seconds("time_at_stake", "Elapsed time at stake in them", gain),
        ]
    }
}
