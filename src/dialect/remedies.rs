//! What a remedy does, and what to do about a finding.

use super::{Change, Dialect};
use crate::{
    error::quoted,
    improve::{NOTICEABLE, Remedies, Remedy, Tried},
    scenario::{Patch, Scenario},
    trial::Runner,
    wording::{decimal, duration, percent},
};
use serde::Serialize;

fn change(after: f64, before: f64, what: &str) -> String {
    match after / before - 1.0 {
        growth if growth.is_infinite() => format!("more {what}"),
        growth if growth >= NOTICEABLE => format!("{} more {what}", percent(growth)),
        growth if growth <= -NOTICEABLE => format!("{} less {what}", percent(-growth)),
        _ => format!("the same {what}"),
    }
}

/// Its time and cost against today's, where both finish.
pub(crate) fn effect(tried: &Tried, now: &Tried) -> Option<String> {
    let time = change(tried.measure.elapsed?, now.measure.elapsed?, "time");
    Some(format!("{time} and {}", change(tried.cost, now.cost, "cost")))
}

/// After beside before, in a sentence or two. `job` is the scenario of the job that it is for.
pub(crate) fn outcome(job: &Scenario, tried: &Tried, now: &Tried) -> String {
    let ends = tried.measure.ending(job);
    let mut said = match (tried.measure.elapsed, effect(tried, now)) {
        (None, _) if tried.measure.status == now.measure.status => {
            return format!("The job still {ends}.");
        }
        (None, _) => return format!("The job {ends}."),
        (_, Some(effect)) => format!("The job {ends}: {effect}."),
        (_, None) => format!("The job {ends}, for {}.", super::cost(job, tried.cost)),
    };
    if let Some(likely) =
        tried.likely.as_ref().filter(|_| tried.time() < now.time() || tried.cost < now.cost)
    {
        // With no top to the range, its first reason says why.
        let range = likely.sentence().unwrap_or_else(|| Dialect::of(job).doubt(likely.reasons[0]));
        said += &format!(" {range}");
    }
    said
}

/// Its outcome, and all else that comes of it. `whole` is the pool that `job` is on, or the same.
pub(crate) fn note([whole, job]: [&Scenario; 2], remedy: &Remedy, now: &Tried) -> String {
    let (tried, worker) = (&remedy.tried, Dialect::of(whole).worker);
    let mut sentences = vec![outcome(job, tried, now)];
    let wait = tried.measure.owed_wait;
    if !whole.is_pool() && tried.measure.elapsed.is_some() && wait != now.measure.owed_wait {
        let wait = wait.map_or("for ever".into(), duration);
        sentences.push(format!("Getting the {worker}s back takes {wait}."));
    }
    let has_failed = job.provenance().is_some_and(|log| log.failure.is_some());
    if remedy.helps && has_failed && !now.gets_through() {
        sentences.push("How much it needs is a guess, so more may be wanted.".into());
    }
    let again = remedy.fails_again_at.map(|growth| decimal(growth, 1));
    sentences.extend(again.map(|growth| format!("It fails again at {growth} times the data.")));
    sentences.extend(remedy.sets_back.map(|(other, [now, then])| {
        let name = quoted(&whole.jobs[other].name);
        format!("But {name} {}, where now it {}.", then.ending(), now.ending())
    }));
    sentences.join(" ")
}

pub(crate) const NO_PROMISE: &str = "The log cannot show how much that would save.";

/// What to do about a finding of a job from a log.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Fix {
    /// What to change in its engine, and what that would save.
    pub fix: Option<String>,
    /// The code that this speaks of.
    pub lines: Vec<String>,
    /// What makes the fix in the scenario, as far as it can be simulated.
    patches: Vec<Patch>,
}

impl Fix {
    /// The change that goes to the cause, and the best that was simulated.
    pub fn of(runner: &Runner, remedies: &Remedies) -> Option<Self> {
        let before = runner.scenario();
        let terms = |plan, patches| {
            let after = &runner.edited(patches).ok()?;
            Some(Change { dialect: Dialect::of(before), plan, before, after }.terms())
        };
        let (mut sentences, mut fix) = (Vec::new(), Self::default());
        if let Some(unshown) = remedies.unshown.first() {
            let terms = terms(&unshown.plan, &unshown.patches)?;
            sentences.extend(terms.said().into_iter().chain([NO_PROMISE.into()]));
            fix.lines = terms.lines;
        }
        // Slowing the job down is no stand-in for its cure.
        let stands_in = |it: &&Remedy| {
            sentences.is_empty() || it.tried.time() <= remedies.now.time() * (1.0 + NOTICEABLE)
        };
        if let Some(Remedy { tried, .. }) = remedies.best().filter(stands_in) {
            let terms = terms(&tried.plan, &tried.patches)?;
            sentences.extend((!sentences.is_empty()).then(|| "Short of that:".into()));
            sentences.extend(terms.said().into_iter().chain([outcome(
                before,
                tried,
                &remedies.now,
            )]));
            let is_in_doubt = tried.is_in_doubt(&remedies.now);
            sentences
                .extend(is_in_doubt.then(|| "So small a gain may not be worth the change.".into()));
            fix.lines.extend(terms.lines);
            fix.patches.clone_from(&tried.patches);
        }
        Some(Self { fix: (!sentences.is_empty()).then(|| sentences.join(" ")), ..fix })
    }
}
