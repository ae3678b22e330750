//! One figure that a finding rests on, as a number and in words.

use std::borrow::Cow;

use serde::Serialize;

use crate::{
    run::{Run, Usage},
    units::Bytes,
    wording,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Evidence {
    pub name: &'static str,
    pub label: Cow<'static, str>,
    pub value: f64,
    pub unit: &'static str,
    pub text: String,
}

impl Evidence {
    pub fn count(name: &'static str, label: &'static str, count: u64) -> Self {
        Self {
            name,
            label: label.into(),
            value: count as f64,
            unit: "count",
            text: wording::count(count),
        }
    }

    pub fn seconds(name: &'static str, label: &'static str, value: f64) -> Self {
        Self { name, label: label.into(), value, unit: "seconds", text: wording::duration(value) }
    }

    /// Programs get thread-seconds, as they were promised. People are told worker-time.
    pub fn work(name: &'static str, label: &'static str, value: f64, run: &Run) -> Self {
        let text = wording::worker_time(value / f64::from(run.summary.threads.max(1)));
        Self { name, label: label.into(), value, unit: "thread-seconds", text }
    }

    pub fn bytes(name: &'static str, label: &'static str, bytes: Bytes) -> Self {
        let value = bytes.0 as f64;
        Self { name, label: label.into(), value, unit: "bytes", text: wording::bytes(value) }
    }

    pub fn share(name: &'static str, label: &'static str, value: f64) -> Self {
        Self { name, label: label.into(), value, unit: "share", text: wording::percent(value) }
    }

    /// A piece beside its round's median piece. A figure of zero is unknown, and left out.
    pub fn beside_median(piece: &Usage, median: &Usage) -> impl Iterator<Item = Self> + use<> {
        let figures = [
            Self::count("records", "Records", piece.records),
            Self::count("median_records", "Records, median piece", median.records),
            Self::bytes("bytes", "Bytes read", piece.bytes),
            Self::bytes("median_bytes", "Bytes read, median piece", median.bytes),
            Self::bytes("peak_memory", "Peak memory", piece.peak_memory),
            Self::bytes("median_peak_memory", "Peak memory, median piece", median.peak_memory),
            Self::bytes("spill", "Spill", piece.spill),
            Self::bytes("median_spill", "Spill, median piece", median.spill),
        ];
        figures.into_iter().filter(|figure| figure.value > 0.0)
    }
}
