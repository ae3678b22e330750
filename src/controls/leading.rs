//! The few controls that stand beside the main plots.

use super::{Control, Section};
use crate::scenario::{Change, LogEngine, Scenario};

const MOST_LEADING: usize = 4;

/// Paths, each with the label that it needs away from its heading, if its own will not do.
type Wanted = &'static [(&'static str, Option<&'static str>)];

const OF_A_RECLAIM: Wanted =
    &[("at", Some("Reclaim at")), ("reclaim", None), ("policy", Some("Reclaim policy"))];
const OF_A_GRANT: Wanted = &[("at", Some("Grant at")), ("add", None)];
const OF_A_HISTORY: Wanted = &[
    ("job.piece_count.default", Some("Reducers")),
    ("job.slow_start", None),
    ("job.piece_count.split", None),
];
const OF_A_SPARK_LOG: Wanted = &[
    ("cluster.threads", None),
    ("cluster.memory.size", Some("Memory each")),
    ("job.piece_count.default", Some("Shuffle partitions")),
    ("job.piece_count.split", None),
];
const OTHERS: Wanted = &[
    ("cluster.threads", None),
    ("cluster.memory.size", Some("Memory each")),
    ("cluster.startup", Some("Startup")),
    ("job.output", None),
];

/// Moves the controls that matter most out of their topics.
pub(super) fn take(topics: &mut Vec<Section>, scenario: &Scenario) -> Vec<Control> {
    let first = |is_one: fn(&Change) -> bool| {
        Some(format!("changes[{}].", scenario.changes.iter().position(is_one)?))
    };
    let last = match scenario.log_engine() {
        Some(LogEngine::Hadoop) => OF_A_HISTORY,
        Some(LogEngine::Spark) => OF_A_SPARK_LOG,
        None => OTHERS,
    };
    let groups: [(_, Wanted); 4] = [
        (Some(String::new()), &[("cluster.workers", None)]),
        (first(|change| change.reclaim.is_some()), OF_A_RECLAIM),
        (first(|change| change.add.is_some()), OF_A_GRANT),
        (Some(String::new()), last),
    ];
    let wanted = groups.iter().flat_map(|(prefix, all)| all.iter().map(move |it| (prefix, it)));
    let controls = wanted.filter_map(|(prefix, &(field, label))| {
        let path = format!("{}{field}", prefix.as_ref()?);
        let control = topics.iter_mut().find_map(|Section { controls, .. }| {
            Some(controls.remove(controls.iter().position(|control| control.path == path)?))
        })?;
        Some(Control { label: label.map_or(control.label, String::from), ..control })
    });
    let leading = controls.take(MOST_LEADING).collect();
    topics.retain(|topic| !topic.controls.is_empty() || !topic.actions.is_empty());
    leading
}
