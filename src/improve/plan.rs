//! Several levers, pulled together.

use super::levers::{
    LeverId, Pull, Reach,
    memory::Heap,
    workers::{Threads, Workers},
};
use crate::scenario::{Patch, Scenario};

/// It has at most one position of each lever, in the catalogue's order. The others stay as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Plan(Vec<Pull>);

impl Plan {
    pub fn pulls(&self) -> &[Pull] {
        &self.0
    }

    pub fn has(&self, lever: LeverId) -> bool {
        self.0.iter().any(|pull| pull.lever() == lever)
    }

    pub fn with(&self, position: impl Into<Pull>) -> Self {
        let pull = position.into();
        let mut plan = self.without(pull.lever());
        plan.0.insert(plan.0.partition_point(|other| other.lever() < pull.lever()), pull);
        plan
    }

    pub fn without(&self, lever: LeverId) -> Self {
        Self(self.0.iter().filter(|pull| pull.lever() != lever).cloned().collect())
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        other.0.iter().fold(self.clone(), |plan, pull| plan.with(pull.clone()))
    }

    /// This plan with one lever in each of these positions, and with it at rest.
    pub(super) fn varying<Position: Into<Pull>>(
        &self,
        positions: impl IntoIterator<Item = Position>,
    ) -> Vec<Self> {
        let pulls: Vec<Pull> = positions.into_iter().map(Into::into).collect();
        let at_rest = pulls.first().map(|pull| self.without(pull.lever()));
        pulls.into_iter().map(|pull| self.with(pull)).chain(at_rest).collect()
    }

    pub(super) fn resized(&self, scenario: &Scenario, workers: u32) -> Self {
        match workers.max(1) {
            same if same == scenario.cluster.workers => self.without(LeverId::Workers),
            other => self.with(Workers(other)),
        }
    }

    pub(super) fn workers(&self, scenario: &Scenario) -> u32 {
        let pulled = self.0.iter().find_map(|pull| match pull {
            Pull::Workers(Workers(count)) => Some(*count),
            _ => None,
        });
        pulled.unwrap_or(scenario.cluster.workers)
    }

    /// Of each worker.
    pub(super) fn threads(&self, scenario: &Scenario) -> u32 {
        let pulled = self.0.iter().find_map(|pull| match pull {
            Pull::Threads(Threads(count)) => Some(*count),
            _ => None,
        });
        pulled.unwrap_or(scenario.cluster.threads)
    }

    pub(super) fn all_threads(&self, scenario: &Scenario) -> u32 {
        self.workers(scenario).saturating_mul(self.threads(scenario))
    }

    /// Whether the two are steps of the ladder that one lever climbs against a failure.
    pub(super) fn is_step_below(&self, other: &Self) -> bool {
        use LeverId::{Heap, MergeTarget, Overhead, Partitions, Recut, Split};
        let ladders = [Heap, Overhead, Partitions, Split, MergeTarget, Recut];
        self.reach() == other.reach() && ladders.into_iter().any(|it| self.has(it) && other.has(it))
    }

    /// Whether it changes the cluster, which all of an application's queries share.
    pub(super) fn reshapes(&self) -> bool {
        use LeverId::{Heap, Holders, Overhead, Scaling, Threads, Workers};
        [Heap, Holders, Overhead, Scaling, Threads, Workers].into_iter().any(|it| self.has(it))
    }

    pub(super) fn fuss(&self) -> u32 {
        self.0.iter().map(Pull::fuss).sum()
    }

    pub fn reach(&self) -> Reach {
        self.0.iter().map(Pull::reach).max().unwrap_or(Reach::Setting)
    }

    /// None for a plan that the job would not heed in full, or that is not safe.
    pub(super) fn patches(&self, scenario: &Scenario) -> Option<Vec<Patch>> {
        let mut patches = Vec::new();
        for pull in &self.0 {
            patches.extend(pull.acts(scenario).then(|| pull.patches(scenario, self))??);
        }
        if !patches.is_empty() && !self.has(LeverId::Heap) && !self.has(LeverId::Overhead) {
            patches.extend(Heap::kept(scenario, self)?);
        }
        Some(patches)
    }
}
