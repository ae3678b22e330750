//! Candidates that change how many workers there are, where they run and when they come.

use serde_json::json;

use super::List;
use crate::{
    order,
    run::Outcome,
    scenario::{Manager, set, unset},
    units::Time,
    wording::{self, plural},
};

/// So many grants are tried one by one.
const GRANTS_TRIED: usize = 4;

impl List<'_> {
    pub(super) fn hand_workers_back(&mut self) {
        let cluster = &self.scenario.cluster;
        // Databricks scales by a rule of its own, which the model does not have.
        if !self.is_under(Manager::Databricks) {
            let fresh = json!({ "min": 1, "initial": cluster.workers, "keep_holders": true });
            let patch = match &cluster.autoscale {
                Some(had) => (had.min > 1).then(|| set("cluster.autoscale.min", 1)),
                None => Some(set("cluster.autoscale", fresh)),
            };
            self.add("Hand idle workers back", patch);
        }
        self.resize("Half the workers", cluster.workers.div_ceil(2));
        self.resize("A quarter of the workers", cluster.workers.div_ceil(4));
        self.resize("The fewest workers", 1);
    }

    pub(super) fn only_used_workers(&mut self) {
        let used = order::set_of(self.run.attempts.iter().map(|attempt| attempt.worker));
        self.resize("Only the workers that were used", used.len() as u32);
    }

    pub(super) fn less_crowding(&mut self) {
        self.resize("Half the workers", self.scenario.cluster.workers / 2);
        if self.scenario.cluster.workers_per_machine > 1 {
            self.add("A machine for each worker", [set("cluster.workers_per_machine", 1)]);
        }
    }

    pub(super) fn avoid_machines(&mut self) {
        let (scenario, machines) = (self.scenario, &self.finding.subject.machines);
        let Some(faults) = &scenario.cluster.faults else { return };
        let lists =
            [("bad_machines", &faults.bad_machines), ("slow_machines", &faults.slow_machines)];
        let patches = lists.into_iter().filter_map(|(field, listed)| {
            let rest: Vec<u32> =
                listed.iter().copied().filter(|it| !machines.contains(it)).collect();
            (rest.len() < listed.len()).then(|| set(format!("cluster.faults.{field}"), rest))
        });
        self.add(format!("Replace {}", plural(machines.len() as u64, "machine")), patches);
        if self.run.summary.outcome == Outcome::Failed {
            self.add("Twice the attempts", [set("job.attempts", scenario.job.attempts() * 2)]);
        }
    }

    pub(super) fn other_grants(&mut self) {
        let scenario = self.scenario;
        let grants = || scenario.changes.iter().enumerate().filter(|(_, it)| it.add.is_some());
        for (place, grant) in grants().rev().take(GRANTS_TRIED) {
            let label = format!("Drop the grant at {}", wording::duration(grant.at.seconds()));
            self.add(label, [unset(format!("changes[{place}]"))]);
        }
        let large =
            grants().filter_map(|(place, it)| Some((place, it.add.filter(|&add| add > 1)?)));
        self.add(
            "Grant half as many",
            large.map(|(place, add)| set(format!("changes[{place}].add"), add / 2)),
        );
        let late = grants().filter(|(_, grant)| grant.at > Time::ZERO);
        self.add(
            "Grant them at the start",
            late.map(|(place, _)| set(format!("changes[{place}].at"), 0)),
        );
        if let Some(autoscale) = &scenario.cluster.autoscale {
            let idle = set("cluster.autoscale.idle", autoscale.idle.seconds() / 4.0);
            self.add("Hand idle workers back in a quarter of the time", [idle]);
            self.resize("Half the cap", scenario.cluster.workers / 2);
        }
        self.more_pieces();
    }
}
