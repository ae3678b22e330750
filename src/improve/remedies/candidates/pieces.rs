//! Candidates that divide the work otherwise, or copy its slow pieces.

use std::collections::{BTreeMap, HashMap};

use serde_json::json;

use super::{List, size_value};
use crate::{
    order,
    scenario::{FixedBy, Patch, Round, Sizing, set},
    units::Bytes,
};

impl List<'_> {
    pub(super) fn more_pieces(&mut self) {
        self.recount("4 times the pieces", |pieces| pieces.saturating_mul(4));
    }

    pub(super) fn fill_threads(&mut self) {
        let threads = self.threads();
        self.recount("A piece for every thread", |pieces| pieces.max(threads));
        self.recount("3 pieces for every thread", |pieces| pieces.max(3 * threads));
        self.resize("Half the workers", self.scenario.cluster.workers.div_ceil(2));
    }

    pub(super) fn fewer_pieces(&mut self) {
        let threads = self.threads();
        self.recount("2 pieces for every thread", |pieces| pieces.min(2 * threads));
        self.recount("A quarter of the pieces", |pieces| pieces.div_ceil(4));
        self.split_at_run_time();
    }

    pub(super) fn split_at_run_time(&mut self) {
        let Some(graph) = &self.graph else { return };
        let is_revised =
            self.scenario.job.piece_count.as_ref().is_some_and(|it| it.revise.is_some());
        let worst =
            graph.rounds.iter().find(|it| Some(&it.name) == self.finding.subject.round.as_ref());
        let could_be = worst.is_some_and(|node| {
            let data = node.written.data.as_ref();
            let may_merge = self.scenario.setup().is_some_and(|it| !it.is_old && !it.coalesces);
            let is_shuffle =
                node.written.fixed_by == Some(FixedBy::Default) && node.written.sizing.is_some();
            (may_merge && is_shuffle)
                || (data.is_some_and(|data| data.files.is_none()) && node.written.pieces.is_none())
        });
        if could_be && !is_revised {
            let patch = set("job.piece_count.revise", json!({ "fill_threads": true }));
            self.add("Let the engine re-divide rounds as it runs", [patch]);
        }
    }

    /// With Spark's defaults, and with those that it had before version 4.
    pub(super) fn speculate(&mut self) {
        let sooner = json!({ "quantile": 0.75, "multiplier": 1.5 });
        let current = self.scenario.job.speculation.as_ref();
        if current.is_none() {
            self.add("Copy slow pieces", [set("job.speculation", json!({}))]);
        }
        if current.is_none_or(|it| it.quantile > 0.75 || it.multiplier > 1.5) {
            self.add("Copy slow pieces early", [set("job.speculation", sooner)]);
        }
    }

    /// Gives the rounds concerned, or all if the finding names none, another piece count.
    fn recount(&mut self, label: &str, count: impl Fn(u32) -> u32) {
        let Some(graph) = &self.graph else { return };
        let concerned = order::set_of(self.finding.subject.rounds.iter().map(String::as_str));
        let rounds = self.run.rounds.iter();
        let counts: HashMap<&str, u32> = rounds.map(|it| (it.name.as_str(), it.pieces)).collect();
        let mut patches = BTreeMap::new();
        let worst =
            graph.rounds.iter().find(|it| Some(&it.name) == self.finding.subject.round.as_ref());
        let setting = worst.and_then(|node| {
            let pieces = *counts.get(node.name.as_str())?;
            self.setting_for(node.written, count(pieces)).filter(|_| count(pieces) != pieces)
        });
        if let Some(patches) = setting {
            return self.add(label, patches);
        }
        for node in &graph.rounds {
            if let Some(&pieces) = counts.get(node.name.as_str())
                && (concerned.is_empty() || concerned.contains(node.name.as_str()))
                && count(pieces) != pieces
                && self.setting_for(node.written, pieces).is_none()
            {
                let field = if node.written.data.is_some() { "pieces" } else { "recut" };
                patches.insert(format!("{}.{field}", node.path), count(pieces));
            }
        }
        self.add(label, patches.into_iter().map(|(path, pieces)| set(path, pieces)));
    }

    /// For a round of a log whose count one of Spark's settings decides: that setting, for this count.
    fn setting_for(&self, round: &Round, pieces: u32) -> Option<Vec<Patch>> {
        let (setup, rules) = (self.scenario.setup()?, self.scenario.job.piece_count.as_ref()?);
        let each = |sizing: &Sizing| {
            let volume = sizing.volume.scaled(self.scenario.job.scale());
            size_value(Bytes::mebibytes(
                (volume.0 / u64::from(pieces.max(1))).div_ceil(1 << 20).max(1),
            ))
        };
        let default = |count: u32| set("job.piece_count.default", count);
        match (round.fixed_by?, &round.sizing) {
            _ if round.recut.is_some() => None,
            (FixedBy::Default, _) => Some(vec![default(pieces)]),
            (FixedBy::Engine, Some(sizing)) => Some(vec![
                default(pieces.max(rules.default)),
                set("job.piece_count.revise.target", each(sizing)),
            ]),
            (FixedBy::Files, Some(sizing)) if !setup.reads_blocks => {
                Some(vec![set("job.piece_count.split", each(sizing))])
            }
            _ => None,
        }
    }

    fn threads(&self) -> u32 {
        (self.run.summary.peak_workers * self.scenario.cluster.threads).max(1)
    }
}
