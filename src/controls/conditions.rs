//! The defaults and conditions that rows of the table share.

use serde_json::{Value, json};

use super::Place;
use crate::scenario::{Engine, Memory};

pub(super) fn zero(_: &Place) -> Value {
    json!(0)
}

pub(super) fn one(_: &Place) -> Value {
    json!(1)
}

pub(super) fn yes(_: &Place) -> Value {
    json!(true)
}

pub(super) fn no(_: &Place) -> Value {
    json!(false)
}

pub(super) fn of_memory(root: &Place, read: fn(&Memory) -> Value) -> Value {
    root.scenario.cluster.memory.as_ref().map_or(Value::Null, read)
}

pub(super) fn is_finite(root: &Place) -> bool {
    root.scenario.job.engine != Engine::Continuous
}

pub(super) fn is_continuous(root: &Place) -> bool {
    !is_finite(root)
}

pub(super) fn narrows(root: &Place) -> bool {
    is_continuous(root) && root.scenario.job.scheduler().narrows
}

pub(super) fn has_memory(root: &Place) -> bool {
    root.has("cluster.memory")
}

pub(super) fn has_provider(root: &Place) -> bool {
    root.has("cluster.provider")
}

pub(super) fn is_billed(root: &Place) -> bool {
    root.has("cluster.billing")
}

pub(super) fn takes_a_count(change: &Place) -> bool {
    change.has("reclaim") && !change.has("which")
}

pub(super) fn is_loss(change: &Place) -> bool {
    ["failure", "node", "decommission"].iter().any(|by| change.is("by", by))
}

pub(super) fn is_by_share(change: &Place) -> bool {
    !is_loss(change) && !change.is("by", "provider")
}

pub(super) fn autoscales(root: &Place) -> bool {
    root.has("cluster.autoscale")
}

/// Whether any round leaves its piece count to these settings.
pub(super) fn counts_pieces(root: &Place) -> bool {
    let rounds = root.items("job.rounds");
    root.has("job.piece_count") || rounds.iter().any(|round| round.has("data"))
}

/// A rate limits nothing until a round says what it uses.
pub(super) fn contends(root: &Place) -> bool {
    let rounds = root.items("job.rounds");
    root.has("cluster.contention") || rounds.iter().any(|round| round.has("demand"))
}
