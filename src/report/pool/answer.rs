//! What the share policy costs one job and saves another, in two sentences.

use crate::dialect::origins;
use crate::{
    error::quoted,
    run::Run,
    scenario::{Policy, Scenario},
    trial::{JobMeasure, Measures, measure::Status, verdict::Verdict},
    wording::{duration, percent, plural, worker_time},
};

/// `never` is the same pool with nothing reclaimed.
pub(crate) fn answer(scenario: &Scenario, run: &Run, never: Option<&Measures>) -> String {
    let now = Measures::from(run);
    let told = never.and_then(|never| trade(scenario, &now, never));
    let told =
        told.or_else(|| longest_wait(scenario, &now)).unwrap_or_else(|| calm(scenario, &now));
    let trouble = unfinished(scenario, &now, never).map(|sentence| sentence + " ");
    let origins = origins(scenario).into_iter().map(|sentence| format!(" {sentence}"));
    trouble.unwrap_or_default() + &told + &origins.collect::<String>()
}

fn name(scenario: &Scenario, job: usize) -> String {
    quoted(&scenario.jobs[job].name)
}

/// The job for which `amount` is greatest, if that is more than 0.
fn greatest(jobs: usize, amount: &dyn Fn(usize) -> f64) -> Option<(usize, f64)> {
    let amounts = (0..jobs).rev().map(|job| (job, amount(job)));
    amounts.max_by(|one, other| one.1.total_cmp(&other.1)).filter(|&(_, most)| most > 0.0)
}

fn unfinished(scenario: &Scenario, now: &Measures, never: Option<&Measures>) -> Option<String> {
    let is_unfinished = |job: &JobMeasure| job.own.status != Status::Finished;
    let first = now.jobs.iter().position(is_unfinished)?;
    let (job, ending) = (name(scenario, first), now.jobs[first].ending());
    let otherwise = never.map(|never| &never.jobs[first]).filter(|job| !is_unfinished(job));
    let otherwise = otherwise.map(|job| format!("; with no reclaim it {}", job.ending()));
    let others = match now.jobs.iter().filter(|job| is_unfinished(job)).count() as u64 {
        1 => String::new(),
        all => format!(" In all, {} do not finish.", plural(all, "job")),
    };
    Some(format!("Job {job} {ending}{}.{others}", otherwise.unwrap_or_default()))
}

fn trade(scenario: &Scenario, now: &Measures, never: &Measures) -> Option<String> {
    let Verdict { wait_saved, work_destroyed, sound } = now.verdict(never);
    sound?;
    let slower = |job: usize| {
        let [with, without] = [now, never].map(|run| run.jobs[job].own.time_spent());
        with.zip(without).map_or(0.0, |(with, without)| with - without)
    };
    let rescued = (0..now.jobs.len())
        .find(|&job| now.jobs[job].own.elapsed.is_some() && never.jobs[job].own.elapsed.is_none());
    let is_continuous = |job: usize| now.jobs[job].own.behind.is_some();
    let amount = |(job, time): (usize, f64)| {
        let behind = if is_continuous(job) { " behind its input" } else { "" };
        format!("{} {}{behind}", name(scenario, job), duration(time))
    };
    let gain = match (rescued, greatest(now.jobs.len(), &|job| -slower(job))) {
        (Some(job), _) if is_continuous(job) => format!("lets {} catch up", name(scenario, job)),
        (Some(job), _) => format!("lets {} finish", name(scenario, job)),
        (None, Some(most)) => format!("saves {}", amount(most)),
        (None, None) => "makes no job faster".into(),
    };
    let price =
        greatest(now.jobs.len(), &slower).map(|most| format!(" and costs {}", amount(most)));
    let share = scenario.share.as_ref()?;
    let how = match share.policy() {
        Policy::Boundary => "at a boundary".into(),
        Policy::Warn => format!("with {} of warning", duration(share.grace().seconds())),
        Policy::Never | Policy::Immediate => "without warning".into(),
    };
    let destroyed = if work_destroyed > 0.0 {
        format!("destroys {} of work", worker_time(work_destroyed))
    } else {
        "destroys no work".into()
    };
    let saved = match wait_saved {
        Some(0.0) => "spares no wait".into(),
        Some(saved) => format!("spares {} of waiting", worker_time(saved)),
        None => "spares a wait that would not have ended in time".into(),
    };
    Some(format!(
        "Reclaiming {how} {gain}{}. It {destroyed} and {saved}.",
        price.unwrap_or_default()
    ))
}

fn longest_wait(scenario: &Scenario, now: &Measures) -> Option<String> {
    let (job, wait) = greatest(now.jobs.len(), &|job| now.jobs[job].waited)?;
    let policy = scenario.share.as_ref().map(|share| share.policy());
    let why = match (now.jobs[job].owed_workers, policy) {
        (0, _) => "Its group is owed none, so nothing is reclaimed for it.",
        (_, Some(Policy::Never)) => "Its group's share is out on loan, and is never reclaimed.",
        _ => "Its group is under its share, but reclaiming gets it none sooner.",
    };
    let (name, wait) = (name(scenario, job), duration(wait));
    Some(match now.jobs[job].own.worker_seconds {
        0.0 if now.jobs[job].own.elapsed.is_none() => {
            format!("Job {name} is never given a worker.")
        }
        _ => format!("Job {name} waits {wait} for its first worker. {why}"),
    })
}

fn calm(scenario: &Scenario, now: &Measures) -> String {
    let fleet = plural(scenario.cluster.workers.into(), "worker");
    let sharing = match now.jobs.len() as u64 {
        1 => format!("The one job has the pool of {fleet} to itself"),
        jobs => format!(
            "On a pool of {fleet}, each of the {} gets a worker as it arrives",
            plural(jobs, "job")
        ),
    };
    let time = |job: usize| now.jobs[job].own.time_spent().unwrap_or(0.0);
    let slowest = greatest(now.jobs.len(), &time)
        .map(|(job, _)| format!(", and {} {}", name(scenario, job), now.jobs[job].ending()));
    let unheld = now.unheld / (now.unheld + now.whole.worker_seconds);
    let unheld = (unheld >= 0.005)
        .then(|| format!(" {} of the pool's time goes to no job.", percent(unheld)));
    format!("{sharing}{}.{}", slowest.unwrap_or_default(), unheld.unwrap_or_default())
}
