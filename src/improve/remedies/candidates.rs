//! What people try for each finding, as patches. Whether any of it helps is for a run to say.

mod losses;
mod memory;
mod pieces;
mod workers;

use std::borrow::Cow;

pub(super) use losses::POLICY_LABELS;
use serde_json::Value;

use crate::{
    diagnose::{Finding, FindingId},
    run::{Outcome, Run},
    scenario::{Engine, Manager, Patch, Scenario, graph::Graph, set},
    units::Bytes,
    wording,
};

pub(super) struct Candidate {
    pub label: String,
    pub patches: Vec<Patch>,
    pub adds_memory: bool,
}

struct List<'a> {
    scenario: &'a Scenario,
    run: &'a Run,
    finding: &'a Finding,
    /// None for a continuous job.
    graph: Option<Cow<'a, Graph<'a>>>,
    candidates: Vec<Candidate>,
}

/// In the order in which equals are shown.
pub(super) fn list(scenario: &Scenario, run: &Run, finding: &Finding) -> Vec<Candidate> {
    let is_finite = scenario.job.engine != Engine::Continuous;
    let graph = scenario.job.graph().ok().filter(|_| is_finite);
    let mut list = List { scenario, run, finding, graph, candidates: Vec::new() };
    match finding.id {
        FindingId::OversizedPiece | FindingId::PlatformKill => {
            list.more_memory();
            list.fewer_threads();
            list.more_pieces();
            list.split_at_run_time();
            list.lighter_pins();
        }
        FindingId::DeadPin | FindingId::RecomputedPin => {
            list.lighter_pins();
            list.more_memory();
        }
        FindingId::BadMachine => list.avoid_machines(),
        FindingId::TooFewPieces => list.fill_threads(),
        FindingId::TooManyPieces => list.fewer_pieces(),
        FindingId::LongPiece => {
            list.more_pieces();
            list.split_at_run_time();
            list.avoid_machines();
            list.speculate();
        }
        FindingId::Contention => list.less_crowding(),
        FindingId::IdleGrant => list.other_grants(),
        FindingId::CostlyReclaim => list.gentler_reclaims(),
        FindingId::LostWorkers => list.safer_output(),
        FindingId::IdleWorkers => list.hand_workers_back(),
        FindingId::UnusedWorkers => list.only_used_workers(),
        FindingId::Spill => {
            list.more_pieces();
            list.more_memory();
            list.fewer_threads();
        }
        FindingId::UnusedMemory => list.less_memory(),
        // Nothing that the model could change is known to bear on these.
        FindingId::FailedRun | FindingId::Collection | FindingId::RepeatedRead => {
            return Vec::new();
        }
    }
    // It is what people try first, whatever the matter. In a real job that finishes it would only
    // speed up other stages, and so pass for a cure.
    if scenario.recorded.is_none() || run.summary.outcome == Outcome::Failed {
        list.resize("Twice the workers", scenario.cluster.workers * 2);
    }
    list.candidates
}

impl List<'_> {
    fn add(&mut self, label: impl Into<String>, patches: impl IntoIterator<Item = Patch>) {
        let patches: Vec<_> = patches.into_iter().collect();
        if !patches.is_empty() && self.candidates.iter().all(|other| other.patches != patches) {
            self.candidates.push(Candidate { label: label.into(), patches, adds_memory: false });
        }
    }

    fn resize(&mut self, label: &str, workers: u32) {
        if workers > 0 && workers != self.scenario.cluster.workers && !self.is_under(Manager::Local)
        {
            let label = format!("{label} ({})", wording::count(workers.into()));
            self.add(label, [set("cluster.workers", workers)]);
        }
    }

    fn is_under(&self, manager: Manager) -> bool {
        self.scenario.setup().is_some_and(|setup| setup.manager == manager)
    }
}

/// As a person would write it, where that is exact.
fn size_value(size: Bytes) -> Value {
    let units = [(30, "GiB"), (20, "MiB")].into_iter();
    let mut whole = units.filter(|(bits, _)| size.0.trailing_zeros() >= *bits);
    whole.next().map_or(size.0.into(), |(bits, unit)| format!("{}{unit}", size.0 >> bits).into())
}
