//! How a continuous job stands.

use super::Dialect;
use crate::{
    error::quoted,
    scenario::{Scenario, StreamDoubt},
    trial::stream::{Headroom, Insurance},
    wording::{duration, number, percent},
};

/// A sentence without its stop.
pub(crate) fn headroom(scenario: &Scenario, headroom: &Headroom) -> String {
    let (input, capacity) = (number(headroom.input), number(headroom.capacity));
    let room = match headroom.spare() {
        spare if spare >= 2.0 => format!("It has room for {} times its input", number(spare + 1.0)),
        spare if spare >= 0.0005 => format!("It has room for {} more input", percent(spare)),
        spare if spare > -0.0005 => "It has no room for more input".into(),
        spare => format!("It lacks room for {} of its input", percent(-spare)),
    };
    let limit = match &scenario.job.operators[..] {
        [_] => String::new(),
        all => format!(", as limited by {}", quoted(&all[headroom.bottleneck].name)),
    };
    format!("{room}: {input} records arrive a second, and it can process {capacity}{limit}")
}

/// Likewise. `seconds` is its time to recover.
pub(crate) fn recovery(scenario: &Scenario, seconds: Option<f64>) -> String {
    let Dialect { worker, recovery_point, .. } = Dialect::of(scenario);
    let loss = format!("After losing {}", worker.a());
    match (seconds, scenario.job.recovery_interval) {
        (Some(seconds), _) => format!("{loss} it takes up to {} to catch up", duration(seconds)),
        (None, Some(_)) => format!("{loss} it never catches up"),
        _ if scenario.job.survives_a_loss() => format!("{loss} it reads all of its input again"),
        _ => format!("{loss} it fails, since it takes no {recovery_point}s"),
    }
}

/// What the best interval rests on, in sentences.
pub(crate) fn premises(scenario: &Scenario, insurance: &Insurance) -> Vec<String> {
    let every = duration(insurance.between_losses);
    let mut sentences = vec![match insurance.is_assumed {
        true => format!("Nothing says how often losses come, so this assumes one every {every}."),
        false => format!("These are averages over all luck, for a loss every {every}."),
    }];
    let is_warned = scenario.cluster.provider.as_ref().is_some_and(|it| it.notice.0 > 0);
    if is_warned && scenario.job.heeds_warnings() {
        sentences.push(
            "They do not count on the provider's notice: Flink saves nothing on one unless \
             something outside it asks."
                .into(),
        );
    }
    if scenario.job.recovery_cost.is_none_or(|cost| cost.0 == 0) {
        sentences.push("Until job.recovery_cost is given, shorter is always better.".into());
    }
    sentences
}

/// What a Flink job's archive lacks and what to supply, each in a sentence.
pub(super) fn doubts(scenario: &Scenario) -> Vec<String> {
    let Some(flink) = scenario.flink_job() else { return Vec::new() };
    let job = &scenario.job;
    let unmeasured = job.operators.iter().enumerate().filter(|it| !it.1.is_measured());
    let mut sentences = Vec::from_iter(unmeasured.map(|(place, operator)| format!(
        "No busy time is known of {}, so it is taken never to set the pace. Set job.operators[{place}].rate to a subtask's \
         numRecordsInPerSecond × 1000 ÷ busyTimeMsPerSecond.",
        quoted(&operator.name)
    )));
    let said = flink.doubts.iter().filter_map(|doubt| Some(match doubt {
        StreamDoubt::NoRecords => "No records were counted, so the input is taken as 1 a second, and every rate is a multiple of today's input.",
        StreamDoubt::NoSubtasks => "Subtasks are taken to be equally busy, and a restart to be quick. Add the reply to /jobs/<id>/vertices/<vertex> for each vertex.",
        StreamDoubt::NoCheckpointConfig if job.recovery_interval.is_none() => "The checkpoint interval is not known. Add the reply to /jobs/<id>/checkpoints/config, or set job.recovery_interval.",
        StreamDoubt::NoPause => "A checkpoint's pause is not known, so all of its time is counted. Set job.recovery_cost to its synchronous part.",
        StreamDoubt::NoRestore if job.state_rate.is_none() => "Its state is not known, so a restart is taken to be as quick as its start. Set its operators' state, and job.state_rate.",
        StreamDoubt::NoRestore => "It never restored its state, so loading is taken to be as fast as a checkpoint's saving. Set job.state_rate to the bytes that a TaskManager loads in a second.",
        StreamDoubt::HeldBack => "A source was held back, so more was probably offered than it read. Set job.input_rate to what really arrives.",
        StreamDoubt::Skewed => "One subtask is far busier than the others. If a hot key is the cause, more parallelism will help less than is shown.",
        StreamDoubt::Brief => "It ran for under 5 min, so starting up is much of its busy time.",
        _ => return None,
    }));
    sentences.extend(said.map(String::from));
    sentences.push(
        "The archive shows the mean input, and none of its peaks. Set job.input_rate to the peak."
            .into(),
    );
    sentences
}
