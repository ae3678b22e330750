//! Remedies for one job of a pool. Each is tried on the whole pool, is judged by that job, and
//! says what it does to the others. One that keeps another job from finishing does not help.

use super::{
    Remedy,
    candidates::{self, Candidate, POLICY_LABELS},
    trial::Trial,
};
use crate::{
    diagnose::{Finding, FindingId},
    error::quoted,
    order,
    run::Run,
    scenario::{POOLS_OWN, Patch, Policy, Scenario, Variations, set},
    sim,
    trial::{Measures, measure::Measure},
};

pub(super) fn remedies(scenario: &Scenario, run: &Run, finding: &Finding) -> Option<Vec<Remedy>> {
    let place =
        scenario.jobs.iter().position(|job| Some(&job.name) == finding.subject.job.as_ref())?;
    let alone = scenario.alone(place).ok()?;
    let (variations, now) = (Variations::of(scenario), Measures::from(run));
    let trial = |scenario: &Scenario, run: &Run| {
        let measure = Measure::from(&run.summary.jobs[place].summary);
        let own = Trial::from_measure(&scenario.alone(place).ok()?, measure)?;
        Some(Trial { owed_wait: None, ..own })
    };
    let before = trial(scenario, run)?;
    let own = candidates::list(&alone, &run.pool.as_ref()?.jobs[place].run, finding);
    let own = own.into_iter().map(|candidate| {
        let is_more = |(path, count): &Patch| {
            path == "cluster.workers" && count.as_u64() > Some(alone.cluster.workers.into())
        };
        let whence =
            if candidate.patches.iter().any(is_more) { ", from the same pool" } else { "" };
        let patches = candidate.patches.into_iter().map(|it| in_the_pool(scenario, place, it));
        Candidate { label: candidate.label + whence, patches: patches.collect(), ..candidate }
    });
    let tried =
        gentler_policies(scenario, finding).into_iter().chain(own).filter_map(|candidate| {
            let changed = variations.with(&candidate.patches).ok()?;
            let run = sim::outline(&changed).ok()?;
            let (after, then) = (trial(&changed, &run)?, Measures::from(&run));
            let mut remedy = Remedy::judged(candidate, before, after, &alone);
            remedy.note += &worst_off(scenario, place, &now, &then).unwrap_or_default();
            let mut pairs = now.jobs.iter().zip(&then.jobs);
            remedy.helps &=
                pairs.all(|(now, then)| now.own.elapsed.is_none() || then.own.elapsed.is_some());
            Some(remedy)
        });
    Some(tried.collect())
}

/// The same change to the job, with its path as the pool has it.
fn in_the_pool(scenario: &Scenario, place: usize, (path, value): Patch) -> Patch {
    let mut steps = path.split(['.', '[']);
    let is_the_pools = match (steps.next(), steps.next()) {
        (Some("cluster"), Some("workers")) => return (format!("jobs[{place}].workers"), value),
        (Some("cluster"), Some(field)) => {
            POOLS_OWN.contains(&field) || !scenario.jobs[place].cluster.contains_key(field)
        }
        _ => false,
    };
    (if is_the_pools { path } else { format!("jobs[{place}].{path}") }, value)
}

fn gentler_policies(scenario: &Scenario, finding: &Finding) -> Vec<Candidate> {
    let share = scenario.share.as_ref().filter(|_| finding.id == FindingId::CostlyReclaim);
    let is_other = |policy| share.is_some_and(|share| share.policy() != policy);
    let policies = Policy::ALL.into_iter().zip(POLICY_LABELS);
    let others = policies.filter(|&(policy, _)| policy != Policy::Immediate && is_other(policy));
    let candidate = |(policy, label): (Policy, &str)| Candidate {
        label: label.into(),
        patches: vec![set("share.policy", policy)],
        adds_memory: false,
    };
    others.map(candidate).collect()
}

/// The other job that a change sets back most.
fn worst_off(
    scenario: &Scenario,
    place: usize,
    before: &Measures,
    after: &Measures,
) -> Option<String> {
    let delay = |&job: &usize| match [before, after].map(|run| run.jobs[job].own.time_spent()) {
        [Some(before), Some(after)] => after - before,
        [Some(_), None] => f64::INFINITY,
        [None, _] => 0.0,
    };
    let others = (0..scenario.jobs.len()).filter(|job| *job != place && delay(job) > 0.0);
    let job = others.max_by_key(|job| order::rising(delay(job)))?;
    let (now, then) = (before.jobs[job].ending(), after.jobs[job].ending());
    Some(format!(" But {} {then}, where now it {now}.", quoted(&scenario.jobs[job].name)))
}
