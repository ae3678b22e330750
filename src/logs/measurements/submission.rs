//! How the application was submitted, and the limits that its platform set.

use crate::{
    logs::recording::{Recording, Settings},
    scenario::{Manager, SUBMIT_FLAGS, Submission},
    units::Bytes,
};

pub(super) fn of(log: &Recording, manager: Manager, version: (u32, u32)) -> Submission {
    let (settings, command) = (&log.settings, log.command.as_ref());
    let count = |key: &str| settings.number::<u32>(&format!("spark.{key}"));
    let by_flag = match command {
        Some(command) => command.flagged.keys().map(String::from).collect(),
        // On the cluster the driver cannot tell, and a flag takes effect either way.
        None if manager == Manager::Yarn => {
            SUBMIT_FLAGS[..3].iter().map(|it| it.0.into()).collect()
        }
        None => Vec::new(),
    };
    let at_first = [
        "executor.instances",
        "dynamicAllocation.initialExecutors",
        "dynamicAllocation.minExecutors",
    ];
    let has =
        |key: &str| settings.text(&format!("spark.kubernetes.executor.{key}.cores")).is_some();
    let largest = settings.number("spark.hadoop.yarn.scheduler.maximum-allocation-mb");
    Submission {
        by_flag,
        in_code: in_code(log).into_iter().map(String::from).collect(),
        unexplained: unexplained(log).map(String::from).collect(),
        at_first: at_first.into_iter().filter_map(count).max().unwrap_or(0),
        most_cores: count("cores.max").filter(|_| manager == Manager::Standalone),
        has_pod_cores: has("limit") || has("request"),
        has_gpus: manager != Manager::Local
            && settings.text("spark.task.resource.gpu.amount").is_some(),
        largest_container: largest
            .filter(|_| manager == Manager::Yarn)
            .map(|it: u32| Bytes::mebibytes(it.into())),
        has_yarn_overhead: version < (2, 3),
    }
}

/// Those that the session changed, that the command gave in vain, or that the code put in it.
fn in_code(log: &Recording) -> std::collections::BTreeSet<&'static str> {
    let launched = &log.launch_settings;
    let of_sessions = log.queries.iter().map(|query| &query.settings).chain([&log.settings]);
    let changed = of_sessions.flat_map(|settings: &Settings| settings.unlike(launched));
    let overruled = log.command.iter().flat_map(|command| command.settings.unlike(launched));
    let built = log.command.iter().filter(|it| it.is_from_code).flat_map(|it| it.settings.keys());
    changed.chain(overruled).chain(built).collect()
}

fn unexplained(log: &Recording) -> impl Iterator<Item = &'static str> {
    log.command.iter().flat_map(|command| log.launch_settings.unlike(&command.settings))
}
