//! What is said to the owner of a MapReduce job: its settings, and what bears on each finding.

use super::{Dialect, InSpark, Noun, Vocabulary};
use crate::{
    diagnose::{Cause, Finding, FindingId},
    scenario::{FailureCause, FixedBy, Scenario},
    wording::{capitalized, count, plural},
};

const SPLIT: &str = "mapreduce.input.fileinputformat.split";

/// The difference between two scenarios, as Hadoop's settings and the steps that no setting takes.
pub(crate) fn between(before: &Scenario, after: &Scenario) -> InSpark {
    let mut terms = InSpark::default();
    let mut set = |name: &str, value: String| terms.settings.insert(name.into(), value.into());
    if let Some(reducers) = changed(before, after, Scenario::reducers) {
        set("mapreduce.job.reduces", reducers.to_string());
    }
    if let Some(share) = changed(before, after, |it| it.job.slow_start) {
        set("mapreduce.job.reduce.slowstart.completedmaps", share.to_string());
    }
    if let Some(split) = changed(before, after, |it| Some(it.job.piece_count.as_ref()?.split)) {
        set(&format!("{SPLIT}.minsize"), split.0.to_string());
        set(&format!("{SPLIT}.maxsize"), split.0.to_string());
    }
    if changed(before, after, |it| it.job.speculation.clone()).is_some() {
        set("mapreduce.map.speculative", "true".into());
        set("mapreduce.reduce.speculative", "true".into());
    }
    match changed(before, after, |it| Some(it.cluster.workers)) {
        Some(fewer) if fewer < before.cluster.workers => {
            set("mapreduce.job.running.map.limit", fewer.to_string());
            set("mapreduce.job.running.reduce.limit", fewer.to_string());
        }
        Some(more) => {
            if before.history().is_some_and(|it| it.is_uber) {
                set("mapreduce.job.ubertask.enable", "false".into());
            }
            let containers = plural(more.into(), "container");
            terms.steps.push(format!("The job's queue needs room for {containers} at once."));
        }
        None => {}
    }
    if let Some(maps) = changed(before, after, |it| it.job.rounds.first()?.recut) {
        let maps = count(maps.into());
        terms.steps.push(format!("Choose a split size, or files, that give {maps} maps."));
    }
    terms
}

fn changed<T: PartialEq>(
    before: &Scenario,
    after: &Scenario,
    read: fn(&Scenario) -> Option<T>,
) -> Option<T> {
    read(after).filter(|new| read(before).as_ref() != Some(new))
}

/// What gives a round this many pieces.
pub(crate) fn lever(fixed_by: FixedBy, pieces: f64) -> String {
    match fixed_by {
        FixedBy::Default => format!("mapreduce.job.reduces={pieces}"),
        _ => format!("another split size, through {SPLIT}.minsize and .maxsize"),
    }
}

/// None where Hadoop has no setting for it.
pub(crate) fn fix(finding: &Finding) -> Option<String> {
    let is_reduce = finding.subject.fixed_by == FixedBy::Default;
    let kind = if is_reduce { "reduce" } else { "map" };
    let text = match (finding.id, finding.cause) {
        (FindingId::OversizedPiece | FindingId::PlatformKill | FindingId::Collection, _) => {
            format!("raise mapreduce.{kind}.memory.mb, and -Xmx in mapreduce.{kind}.java.opts")
        }
        (FindingId::TooFewPieces, _) if is_reduce => "raise mapreduce.job.reduces".into(),
        (FindingId::TooFewPieces, _) => format!("lower {SPLIT}.maxsize, if the files can be split"),
        (FindingId::TooManyPieces, _) if is_reduce => "lower mapreduce.job.reduces".into(),
        (FindingId::TooManyPieces, _) => {
            format!("raise {SPLIT}.minsize, or read small files with CombineFileInputFormat")
        }
        (FindingId::LongPiece, Some(Cause::Bytes)) if is_reduce => {
            "spread the hot key with a partitioner, or shrink it with a combiner".into()
        }
        (FindingId::LongPiece, Some(Cause::Worker)) => {
            format!("set mapreduce.{kind}.speculative=true")
        }
        _ => return None,
    };
    Some(capitalized(&text) + ".")
}

/// What bears on a failure of a `task`, which is "map" or "reduce".
pub(crate) fn advice(cause: FailureCause, task: &str) -> String {
    let smaller = if task == "map" { "smaller splits" } else { "more reducers" };
    match cause {
        FailureCause::Heap => format!(
            "A larger -Xmx in mapreduce.{task}.java.opts bears on it, in a container large enough \
             for that. So do {smaller}, if a task's memory grows with its input."
        ),
        FailureCause::ContainerMemory => format!(
            "A larger mapreduce.{task}.memory.mb bears on it, and if the limit was on virtual \
             memory, so does yarn.nodemanager.vmem-pmem-ratio."
        ),
        FailureCause::Timeout => "Unless it hung, a longer mapreduce.task.timeout bears on it, as \
                                  does reporting progress from the code."
            .into(),
        FailureCause::Crash => {
            "The attempt's own log may say why; no change to the cluster is known to cure it."
                .into()
        }
        FailureCause::Unknown | FailureCause::DriverMemory => {
            "The application master's own log may say why.".into()
        }
        neutral => neutral.advice().into(),
    }
}

pub(super) const HADOOP: Dialect = Dialect {
    worker: Noun("container"),
    piece: Noun("task"),
    round: Noun("phase"),
    thread: Noun("slot"),
    coordinator: Noun("application master"),
    pin: Noun("cache"),
    log: "MapReduce history",
    place: |(phase, task)| format!("{} {task}", if phase == 0 { "map" } else { "reducer" }),
    bearing: |scenario, cause| Vocabulary::of(scenario).advice(cause),
};
