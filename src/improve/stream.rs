//! The widths, the workers and the recovery interval for a continuous job.

use crate::{
    error::{Error, require},
    parallel,
    scenario::{Patch, Scenario, limits, set, unset},
    trial::{
        Runner,
        stream::{Headroom, Insurance, time_to_recover, undisturbed},
    },
    units::Time,
};

/// A deadline is met by going so many times below the usual load, or below the best interval.
const ROOM: [f64; 7] = [1.0, 1.25, 1.6, 2.0, 3.0, 5.0, 10.0];
const HASTE: [f64; 4] = [1.0, 2.0, 4.0, 16.0];

#[derive(Clone)]
pub(crate) struct Tried {
    pub patches: Vec<Patch>,
    pub scenario: Scenario,
    /// At its peak input. None if it cannot start.
    pub headroom: Option<Headroom>,
    /// Seconds to catch up after the worst loss.
    pub recovery: Option<f64>,
    pub insurance: Insurance,
}

pub(crate) struct Decision {
    pub now: Tried,
    pub advised: Tried,
    pub runs: usize,
}

/// `deadline` is for catching up after a loss. Every deadline is answered from the same runs.
pub(crate) fn decide(runner: &Runner, deadline: Option<f64>) -> Result<Decision, Error> {
    let scenario = runner.scenario();
    let advice = "Advice needs an operator's rate: what one subtask gets through in a second.";
    require(scenario.job.is_measured(), "", advice)?;
    let ways = ROOM.iter().flat_map(|&room| HASTE.map(|haste| (room, haste)));
    let ways: Vec<_> = ways.take(if deadline.is_some() { usize::MAX } else { 1 }).collect();
    let tried = parallel::map(&ways, |&(room, haste)| {
        let mut patches = sized(scenario, scenario.job.utilization() / room);
        let insurance = Insurance::of(&runner.edited(&patches)?);
        let interval =
            Time::from_seconds((insurance.best() / haste).round().max(insurance.shortest()));
        patches.extend(
            (Some(interval) != scenario.job.recovery_interval)
                .then(|| set("job.recovery_interval", interval)),
        );
        tried(runner, patches)
    });
    let mut tried = tried.into_iter();
    let usual = tried.next().expect("one way is always tried")?;
    let all: Vec<_> = [usual].into_iter().chain(tried.flatten()).collect();
    let time = |it: &Tried| it.recovery.unwrap_or(f64::INFINITY);
    let meeting = all.iter().filter(|it| deadline.is_none_or(|most| time(it) <= most));
    let quickest = || all.iter().min_by(|a, b| time(a).total_cmp(&time(b)));
    let advised = meeting
        .min_by_key(|it| it.scenario.cluster.workers)
        .or_else(quickest)
        .unwrap_or(&all[0])
        .clone();
    Ok(Decision { now: self::tried(runner, Vec::new())?, advised, runs: all.len() + 1 })
}

fn tried(runner: &Runner, patches: Vec<Patch>) -> Result<Tried, Error> {
    let scenario = runner.edited(&patches)?;
    let headroom = Headroom::of(&scenario, &Runner::of(&undisturbed(&scenario)).record(&[])?);
    Ok(Tried {
        patches,
        headroom,
        recovery: time_to_recover(&scenario),
        insurance: Insurance::of(&scenario),
        scenario,
    })
}

/// The least widths and workers at which the peak input keeps no thread busier than this.
fn sized(scenario: &Scenario, busy: f64) -> Vec<Patch> {
    let (job, cluster) = (&scenario.job, &scenario.cluster);
    let width_for = |work: f64| {
        let groups_each = f64::from(job.key_groups()) * busy / (work * job.peak_input()) + 1e-9;
        job.key_groups().div_ceil((groups_each as u32).max(1))
    };
    let (mut patches, mut widest) = (Vec::new(), 1);
    for ((place, operator), work) in job.operators.iter().enumerate().zip(job.work_of_operators()) {
        let width = match job.shares_slots() {
            true if operator.is_measured() => width_for(work),
            true => operator.width.unwrap_or(1),
            // Each thread then has one subtask of every operator.
            false => width_for(job.work_per_record()),
        };
        let path = |field| format!("job.operators[{place}].{field}");
        patches.extend((operator.width != Some(width)).then(|| set(path("width"), width)));
        patches.extend((!operator.width_changes.is_empty()).then(|| unset(path("width_changes"))));
        widest = widest.max(width);
    }
    let workers =
        (f64::from(widest) / cluster.mean_threads()).ceil().min(limits::THREADS.most as f64) as u32;
    patches.extend((workers != cluster.workers).then(|| set("cluster.workers", workers)));
    patches
}
