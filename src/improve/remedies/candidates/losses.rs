//! Candidates that make it cost less to lose a worker.

use super::List;
use crate::scenario::{Actor, Engine, Output, Policy, Recovery, set};

/// The label of a change to each of [`Policy::ALL`].
pub(in crate::improve::remedies) const POLICY_LABELS: [&str; 4] =
    ["Never reclaim", "Reclaim at a boundary", "Warn, then take", "Take at once"];

impl List<'_> {
    pub(super) fn gentler_reclaims(&mut self) {
        let scenario = self.scenario;
        for (policy, label) in Policy::ALL.into_iter().zip(POLICY_LABELS) {
            let changes = scenario.changes.iter().enumerate();
            let others = changes.filter(|(_, it)| it.is_share_reclaim() && it.policy() != policy);
            self.add(
                label,
                others.map(|(place, _)| set(format!("changes[{place}].policy"), policy)),
            );
        }
        let has_provider = scenario.cluster.provider.is_some()
            || scenario.changes.iter().any(|change| change.by == Some(Actor::Provider));
        if has_provider && scenario.cluster.provider.as_ref().is_none_or(|it| !it.replace) {
            self.add("Replace what the provider takes", [set("cluster.provider.replace", true)]);
        }
        self.safer_output();
    }

    pub(super) fn safer_output(&mut self) {
        let (scenario, job) = (self.scenario, &self.scenario.job);
        let is_warned = scenario.changes.iter().any(|it| it.by == Some(Actor::Decommission));
        if job.engine == Engine::Continuous {
            if let Some(interval) = job.recovery_interval {
                let patch = set("job.recovery_interval", interval.scaled(0.25).seconds());
                self.add("Recovery points four times as often", [patch]);
            }
            return;
        }
        if is_warned && scenario.cluster.move_rate.is_none() {
            self.add("Move output away on a warning", [set("cluster.move_rate", "100MiB")]);
        }
        if job.output() == Output::Worker {
            self.add("Serve output from the machine", [set("job.output", "server")]);
        }
        if job.output() != Output::Durable {
            self.add("Write output durably", [set("job.output", "durable")]);
        }
        if job.recovery == Some(Recovery::Restart) {
            self.add("Redo only the lost pieces", [set("job.recovery", "redo")]);
        }
        self.more_pieces();
    }
}
