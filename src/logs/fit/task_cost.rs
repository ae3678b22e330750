//! What any task costs, however little it holds. Another number of tasks pays it more or less often.

use super::Parts;
use crate::{
    logs::{
        measurements::{Stage, time},
        statistics::median,
    },
    scenario::{Language, OperatorKind as Kind},
    trial::tuned::task_cost,
    units::Time,
};

/// Its launch, its deserialising and its result, which the log times.
pub(super) fn of_the_job(parts: &Parts) -> Time {
    let overheads = || parts.run.attempts().filter(|it| it.succeeded()).map(|it| it.overhead());
    let usual = median(overheads()).unwrap_or(0.0);
    // In a job of a wave or two to each stage, the usual task is one that loads its stage's code.
    let firsts = parts.run.stages.len() as u64 * parts.fleet.threads_at_peak();
    let is_cold = task_cost::is_on() && overheads().count() as u64 <= 2 * firsts;
    time(if is_cold { usual.min(task_cost::WARM_LAUNCH) } else { usual })
}

/// With what lies inside its run time, which no log sets apart. None where that is next to nothing.
pub(super) fn of_stage(parts: &Parts, stage: &Stage, of_the_job: Time) -> Option<Time> {
    let is_of_rdds = stage.query.is_none();
    let calls_python = stage.has(Kind::Python)
        || stage.has(Kind::PythonBatches)
        || (is_of_rdds && stage.has(Kind::Map) && parts.run.language == Some(Language::Python));
    let inside = [
        (!is_of_rdds, task_cost::OF_SQL),
        (calls_python, task_cost::OF_PYTHON),
        (stage.has(Kind::Write), task_cost::OF_WRITING),
    ];
    let inside: f64 = inside.into_iter().filter(|it| it.0).map(|it| it.1).sum();
    (task_cost::is_on() && inside > 0.0).then(|| of_the_job + time(inside))
}
