//! What really happened to a job from a log, and how near its simulation comes.

use super::{Dialect, origins};
use crate::{
    scenario::{LogOutcome, Part, Provenance, Scenario},
    trial,
    wording::{capitalized, duration, list, percent, printable},
};

/// What became of the real run, to follow "the run".
fn fate(scenario: &Scenario, log: &Provenance) -> String {
    let (dialect, time) = (Dialect::of(scenario), duration(scenario.recorded_time().seconds()));
    if let Some(failure) = &log.failure {
        let place = failure.stage.zip(failure.task).map(dialect.place);
        let place = place.map(|place| format!(", in {place}")).unwrap_or_default();
        return format!("failed after {time}{place}, because {}", dialect.cause(failure.cause));
    }
    let is_steady = log.events.is_empty() && scenario.cluster.autoscale.is_none();
    let workers = match log.most_executors {
        0 | 1 => format!("one {}", dialect.worker),
        most if is_steady => dialect.worker.count(most),
        most => format!("up to {}", dialect.worker.count(most)),
    };
    match log.outcome {
        LogOutcome::CutOff => {
            format!("is cut off at {time}, where its log stops with work still going on")
        }
        _ if scenario.setup().is_some_and(|setup| setup.is_open) => {
            format!("had not ended when its log stopped; its jobs so far took {time} on {workers}")
        }
        _ => format!("finished in {time} on {workers}"),
    }
}

pub(crate) fn recorded_fate(scenario: &Scenario, log: &Provenance) -> String {
    format!("{} {}.", capitalized(&subject(scenario)), fate(scenario, log))
}

fn subject(scenario: &Scenario) -> String {
    match scenario.part() {
        Some(Part::Query(id)) => format!("query {id}, one part of its application,"),
        Some(Part::Job(id)) => format!("job {id}, one part of its application,"),
        None => "the recorded run".into(),
    }
}

/// In sentences. `message` is the log's own.
pub(crate) fn recorded_answer(scenario: &Scenario, message: Option<&str>) -> Vec<String> {
    let Some(log) = scenario.provenance() else { return Vec::new() };
    let mut sentences = vec![recorded_fate(scenario, log)];
    let message = message.map(|it| it.trim_end_matches('.')).filter(|it| !it.is_empty());
    sentences.extend(message.map(|message| format!("The log says: \"{}\".", printable(message))));
    sentences.extend(log.failure.as_ref().map(|it| Dialect::of(scenario).bearing(it.cause)));
    sentences.extend(log.events.iter().cloned());
    let miss = trial::miss(scenario);
    let agreement = match (log.outcome, miss.abs() < 0.01) {
        (LogOutcome::Failed, _) => "The simulation fails there too.".into(),
        (_, true) => "The simulation comes within 1% of that time.".into(),
        _ if miss < 0.0 => format!("The simulation takes {} less.", percent(-miss)),
        _ => format!("The simulation takes {} more.", percent(miss)),
    };
    sentences.extend(warning(scenario).or(log.check.as_ref().map(|_| agreement)));
    sentences
}

/// What must come before any prediction, if the simulation does not match the log.
pub(crate) fn warning(scenario: &Scenario) -> Option<String> {
    let mismatch = trial::mismatch(scenario)?;
    let how = mismatch.timing.map_or("does not end as it really did".into(), |(time, miss)| {
        let side = if miss < 0.0 { "less" } else { "more" };
        let (time, miss) = (duration(time.seconds()), percent(miss.abs()));
        format!("takes {time}, {miss} {side} than it really did")
    });
    let whence = match mismatch.parted {
        [] => String::new(),
        rounds => {
            let rounds: Vec<_> = rounds.iter().map(ToString::to_string).collect();
            format!(", and parts from the log most in {}", list(&rounds))
        }
    };
    Some(format!("Doubt every what-if: simulated as recorded, this run {how}{whence}."))
}

/// The lines that go under an exported figure, so that nobody takes a prediction for a fact.
pub(crate) fn caption(scenario: &Scenario, is_recorded: bool) -> Vec<String> {
    let Some(log) = scenario.provenance() else { return origins(scenario) };
    let source =
        if is_recorded { "Recorded in" } else { "Simulated, not measured: a prediction from" };
    let kind = Dialect::of(scenario).log;
    let mut lines =
        vec![format!("{source} a {kind}, in which {} {}.", subject(scenario), fate(scenario, log))];
    lines.extend(warning(scenario).filter(|_| !is_recorded));
    lines.extend(log.gaps.iter().map(|gap| format!("Missing: {gap}")));
    let assumptions = log.assumptions.iter().filter(|_| !is_recorded);
    lines.extend(assumptions.map(|assumption| format!("Assumed: {}", assumption.text)));
    lines
}
