//! What a visitor can do to the cluster at the instant shown. Each is one more change in the scenario.

use serde_json::{Value, json};

use super::{
    Scene,
    instant::{State, Worker},
};
use crate::{
    figure::Choice,
    scenario::{Change, Output},
    units::Time,
    wording::duration,
};

pub(super) fn for_worker(scene: &Scene, worker: &Worker, now: Time) -> Vec<Choice> {
    let Scene { scenario, .. } = *scene;
    if matches!(worker.state, State::Gone | State::Done | State::Marked) {
        return Vec::new();
    }
    let machine = json!({ "reclaim": 1, "by": "provider", "which": [worker.machine] });
    let machine = ("Take its machine".into(), machine);
    let Some(tenure) = worker.tenure.as_ref().filter(|_| !scenario.is_pool()) else {
        return offered(scene, now, now, [machine]);
    };
    // With `among`, a cluster of another size loses the same share of its workers.
    let loss = |field: &str, value: &str| {
        let among = scenario.cluster.workers.max(1);
        json!({ "reclaim": 1, field: value, "which": [worker.name], "among": among })
    };
    let warned =
        format!("Take it after {} of warning", duration(Change::default().grace().seconds()));
    let takings =
        [("Take it now".into(), loss("policy", "immediate")), (warned, loss("policy", "warn"))];
    let takings = takings.into_iter().filter(|_| !scenario.cluster.protected);
    let machine_matters =
        scenario.cluster.workers_per_machine > 1 || tenure.job.output() == Output::Server;
    let others = [("Make it crash".into(), loss("by", "failure"))]
        .into_iter()
        .chain(machine_matters.then_some(machine));
    offered(scene, now, tenure.life.granted + Time(1), takings.chain(others))
}

pub(super) fn for_cluster(scene: &Scene, now: Time) -> Vec<Choice> {
    let workers = (scene.scenario.cluster.workers / 4).max(1);
    let label = format!("Add {}", scene.dialect.worker.count(workers));
    offered(scene, now, Time::ZERO, [(label, json!({ "add": workers }))])
}

/// Each change is made at a round time just before `now`, so that its effect is seen at once, but
/// not before `earliest`.
fn offered(
    Scene { scenario, run, .. }: &Scene,
    now: Time,
    earliest: Time,
    changes: impl IntoIterator<Item = (String, Value)>,
) -> Vec<Choice> {
    // What really happened cannot be changed.
    if run.is_recorded || now >= run.summary.end {
        return Vec::new();
    }
    let step = 10_u64.pow((run.summary.end.0 / 200).max(1).ilog10());
    let at = Time(now.0 / step * step).max(earliest.min(now));
    let choice = |(label, mut change): (String, Value)| {
        change["at"] = at.seconds().into();
        Choice { label, patches: vec![(format!("changes[{}]", scenario.changes.len()), change)] }
    };
    changes.into_iter().map(choice).collect()
}
