//! The edits that sweeps make: to a scenario in order to run it, and as patches in order to adopt it.

use serde_json::{Value, json};

use crate::figure::Patch;
use crate::scenario::{Change, Policy, Round, Scenario};
use crate::units::Time;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    Workers(u32),
    /// Switches autoscaling off.
    FixedFleet,
    /// Lets an operator be as wide as the cluster.
    FreeWidth {
        operator: usize,
    },
    Interval(Time),
    /// Appends a change to a list that has `place` of them.
    Append {
        place: usize,
        change: Change,
    },
    Remove {
        change: usize,
    },
    Move {
        change: usize,
        at: Time,
    },
    Grant {
        change: usize,
        workers: u32,
    },
    Govern {
        change: usize,
        policy: Policy,
    },
    /// `round` is its place in the job, and then in each enclosing loop's body.
    Pieces {
        round: Vec<usize>,
        recut: bool,
        count: u32,
    },
}

impl Edit {
    pub fn apply(&self, scenario: &mut Scenario) {
        match *self {
            Self::Workers(workers) => scenario.cluster.workers = workers,
            Self::FixedFleet => scenario.cluster.autoscale = None,
            Self::FreeWidth { operator } => {
                let operator = &mut scenario.job.operators[operator];
                (operator.width, operator.width_changes) = (None, Vec::new());
            }
            Self::Interval(interval) => scenario.job.recovery_interval = Some(interval),
            Self::Append { ref change, .. } => scenario.changes.push(change.clone()),
            Self::Remove { change } => drop(scenario.changes.remove(change)),
            Self::Move { change, at } => scenario.changes[change].at = at,
            Self::Grant { change, workers } => scenario.changes[change].add = Some(workers),
            Self::Govern { change, policy } => scenario.changes[change].policy = Some(policy),
            Self::Pieces { ref round, recut, count } => {
                let round = round_at(&mut scenario.job.rounds, round);
                *(if recut { &mut round.recut } else { &mut round.pieces }) = Some(count);
                round.per_thread = None;
            }
        }
    }

    pub fn patches(&self) -> Vec<Patch> {
        let (path, value) = match self {
            Self::Workers(workers) => ("cluster.workers".into(), json!(workers)),
            Self::FixedFleet => ("cluster.autoscale".into(), Value::Null),
            Self::FreeWidth { operator } => {
                let path = |field| format!("job.operators[{operator}].{field}");
                return vec![(path("width"), Value::Null), (path("width_changes"), Value::Null)];
            }
            Self::Interval(interval) => ("job.recovery_interval".into(), json!(interval)),
            Self::Append { place, change } => {
                let mut written = json!(change);
                written
                    .as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                (format!("changes[{place}]"), written)
            }
            Self::Remove { change } => (format!("changes[{change}]"), Value::Null),
            Self::Move { change, at } => (format!("changes[{change}].at"), json!(at)),
            Self::Grant { change, workers } => (format!("changes[{change}].add"), json!(workers)),
            Self::Govern { change, policy } => (format!("changes[{change}].policy"), json!(policy)),
            Self::Pieces { round, recut, count } => {
                let path: String = round.iter().map(|place| format!(".rounds[{place}]")).collect();
                let field = if *recut { "recut" } else { "pieces" };
                let unfollow = (format!("job{path}.per_thread"), Value::Null);
                return vec![(format!("job{path}.{field}"), json!(count)), unfollow];
            }
        };
        vec![(path, value)]
    }
}

fn round_at<'a>(rounds: &'a mut [Round], places: &[usize]) -> &'a mut Round {
    places[1..].iter().fold(&mut rounds[places[0]], |round, &place| &mut round.rounds[place])
}
