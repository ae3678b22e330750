//! A pool's answer.

use super::{Dialect, Noun, origins};
use crate::{
    diagnose::pool::{PoolAnswer, Story},
    error::quoted,
    scenario::{Policy, Scenario},
    trial::{Measures, Status, verdict::Verdict},
    wording::{duration, percent, plural},
};

/// `never` is the same pool with nothing reclaimed.
pub(crate) fn pool_answer(
    scenario: &Scenario,
    answer: &PoolAnswer,
    never: Option<&Measures>,
) -> Vec<String> {
    let (jobs, mut sentences) = (&answer.now.jobs, Vec::new());
    let worker = Dialect::of(scenario).worker;
    let name = |job: usize| quoted(&scenario.jobs[job].name);
    let policy = scenario.share.as_ref().map(|share| (share.policy(), share.grace()));
    if let Some(&first) = answer.unfinished.first() {
        let otherwise =
            never.map(|it| it.jobs[first]).filter(|it| it.own.status == Status::Finished);
        let otherwise = otherwise.map(|job| format!("; with no reclaim it {}", job.ending()));
        sentences.push(format!(
            "Job {} {}{}.",
            name(first),
            jobs[first].ending(),
            otherwise.unwrap_or_default()
        ));
        let all = answer.unfinished.len() as u64;
        sentences
            .extend((all > 1).then(|| format!("In all, {} do not finish.", plural(all, "job"))));
    }
    if let Some(&first) = answer.late.first() {
        let deadline = duration(scenario.jobs[first].deadline.unwrap_or_default().seconds());
        let holder = answer.waited_for[first].map(|it| format!(", after waiting for {}", name(it)));
        let how = format!(
            "{} {} against a deadline of {deadline}{}",
            name(first),
            jobs[first].ending(),
            holder.unwrap_or_default()
        );
        sentences.push(match answer.late.len() as u64 {
            1 => format!("Job {how}."),
            all => format!("{} miss their deadlines: {how}.", plural(all, "job")),
        });
    } else if scenario.jobs.iter().any(|job| job.deadline.is_some()) {
        sentences.push("Every deadline is met.".into());
    }
    match answer.story {
        Story::Trade { verdict, rescued, gains_most, loses_most } => {
            let is_continuous = |job: usize| jobs[job].own.behind.is_some();
            let amount = |(job, time): (usize, f64)| {
                let behind = if is_continuous(job) { " behind its input" } else { "" };
                format!("{} {}{behind}", name(job), duration(time))
            };
            let gain = match (rescued, gains_most) {
                (Some(job), _) if is_continuous(job) => format!("lets {} catch up", name(job)),
                (Some(job), _) => format!("lets {} finish", name(job)),
                (None, Some(most)) => format!("saves {}", amount(most)),
                (None, None) => "makes no job faster".into(),
            };
            let price = loses_most.map(|most| format!(" and costs {}", amount(most)));
            let how = match policy {
                Some((Policy::Boundary, _)) => "at a boundary".into(),
                Some((Policy::Warn, grace)) => {
                    format!("with {} of warning", duration(grace.seconds()))
                }
                _ => "without warning".into(),
            };
            sentences.extend([
                format!("Reclaiming {how} {gain}{}.", price.unwrap_or_default()),
                balance(worker, verdict),
            ]);
        }
        Story::Wait(job)
            if jobs[job].own.worker_seconds == 0.0 && jobs[job].own.elapsed.is_none() =>
        {
            sentences.push(format!("Job {} is never given {}.", name(job), worker.a()));
        }
        Story::Wait(job) => {
            let why = match (jobs[job].owed_workers, policy) {
                (0, _) => "Its group is owed none, so nothing is reclaimed for it.",
                (_, Some((Policy::Never, _))) => {
                    "Its group's share is out on loan, and is never reclaimed."
                }
                _ => "Its group is under its share, but reclaiming gets it none sooner.",
            };
            let wait = duration(jobs[job].waited);
            let holder = answer.waited_for[job]
                .map(|it| format!(", behind {}", name(it)))
                .unwrap_or_default();
            sentences.extend([
                format!("Job {} waits {wait} for its first {worker}{holder}.", name(job)),
                why.into(),
            ]);
        }
        Story::Calm { slowest } => {
            let fleet = worker.count(scenario.cluster.workers);
            let sharing = match jobs.len() as u64 {
                1 => format!("The one job has the pool of {fleet} to itself"),
                all => format!(
                    "On a pool of {fleet}, each of the {} gets {} as it arrives",
                    plural(all, "job"),
                    worker.a()
                ),
            };
            let slowest = slowest.map(|job| format!(", and {} {}", name(job), jobs[job].ending()));
            sentences.push(format!("{sharing}{}.", slowest.unwrap_or_default()));
            let unheld = answer.now.unheld / answer.now.pool_seconds;
            sentences.extend(
                (unheld >= 0.005)
                    .then(|| format!("{} of the pool's time goes to no job.", percent(unheld))),
            );
        }
    }
    [sentences, origins(scenario)].concat()
}

fn balance(worker: Noun, Verdict { wait_saved, work_destroyed, .. }: Verdict) -> String {
    let destroyed = match work_destroyed > 0.0 {
        true => format!("destroys {} of work", worker.time(work_destroyed)),
        false => "destroys no work".into(),
    };
    let saved = match wait_saved {
        Some(0.0) => "spares no wait".into(),
        Some(saved) => format!("spares {} of waiting", worker.time(saved)),
        None => "spares a wait that would not have ended in time".into(),
    };
    format!("It {destroyed} and {saved}.")
}
