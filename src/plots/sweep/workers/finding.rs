//! What the curve against worker count says.

use super::odds_search::Search;
use crate::{
    plots::sweep::{rows, sample::Sample},
    scenario::{Engine, Scenario},
    trial::{Measure, Status},
    wording::{self, duration, percent, plural},
};

/// More workers no longer pay where even the best count saves less than this share.
const WORTHWHILE: f64 = 0.05;
/// A share of fewer runs than this says too little.
const ENOUGH_TO_QUOTE: u32 = 30;

pub(super) fn workers(sample: &Sample) -> String {
    plural(sample.x() as u64, "worker")
}

/// The fewest workers that come near the best time, if more have been tried.
pub(super) fn knee<'a>(line: &[&'a Sample]) -> Option<&'a Sample<'a>> {
    let best = line.iter().filter_map(|sample| sample.own().time_spent()).reduce(f64::min)?;
    let is_near = |time: f64| time * (1.0 - WORTHWHILE) <= best;
    let tried_beyond = line[..line.len() - 1].iter().copied();
    tried_beyond.into_iter().find(|sample| sample.own().time_spent().is_some_and(is_near))
}

/// The fewest workers that meet the deadline.
pub(super) fn meeting<'a>(line: &[&'a Sample], deadline: f64) -> Option<&'a Sample<'a>> {
    line.iter().copied().find(|sample| sample.elapsed().is_some_and(|time| time <= deadline))
}

/// How the scenario's own run, `now`, stands among the other counts.
pub(super) fn standing(scenario: &Scenario, now: &Measure, line: &[&Sample]) -> String {
    let current = plural(scenario.cluster.workers.into(), "worker");
    let fewest = |holds: fn(&Measure) -> bool| line.iter().find(|sample| holds(sample.own()));
    let Some(last) = line.last() else { return String::new() };
    let Some(finishing) = fewest(|run| run.status == Status::Finished) else {
        let fate = last.status().fate(scenario);
        let all = line.iter().all(|sample| sample.status() == last.status());
        let fate = if all { fate } else { "does not get to its end" };
        return format!("The job {fate} at every count tried, up to {}.", workers(last));
    };
    match (now.elapsed, fewest(|run| run.elapsed == Some(0.0))) {
        (None, _) => format!(
            "With {current} the job {}. The fewest tried with which it {} is {}.",
            now.ending(scenario),
            Status::Finished.fate(scenario),
            wording::number(finishing.x())
        ),
        (Some(0.0), Some(enough)) if scenario.job.engine == Engine::Continuous => {
            format!("It takes {} never to fall behind.", workers(enough))
        }
        _ => doubling(scenario, line).unwrap_or_default(),
    }
}

fn doubling(scenario: &Scenario, line: &[&Sample]) -> Option<String> {
    let at = |count: u32| line.iter().find(|sample| sample.x() == f64::from(count));
    let (now, doubled) = (at(scenario.cluster.workers)?, at(scenario.cluster.workers * 2)?);
    let cap = if scenario.cluster.autoscale.is_some() { "the cap " } else { "" };
    let subject = format!("Doubling {cap}to {}", workers(doubled));
    let (before, Some(after)) = (now.own().time_spent()?, doubled.own().time_spent()) else {
        return Some(format!("{subject} means that the job {}.", doubled.own().ending(scenario)));
    };
    let what = if now.own().behind.is_some() { "the time spent behind" } else { "the time" };
    let time = match (duration(before), duration(after)) {
        (from, to) if from == to => format!("leaves {what} at {to}"),
        (from, to) if after < before => format!("cuts {what} from {from} to {to}"),
        (from, to) => format!("stretches {what} from {from} to {to}"),
    };
    let cost = |sample: &Sample| sample.own().finished_price().or(sample.own().cost());
    let cost = match cost(doubled)? / cost(now)? - 1.0 {
        growth @ 0.005.. => format!("costs {} more", percent(growth)),
        growth @ ..-0.005 => format!("costs {} less", percent(-growth)),
        _ => "costs the same".into(),
    };
    Some(format!("{subject} {time} and {cost}."))
}

/// Where more workers stop paying. `most` is the end of the axis.
pub(super) fn returns(line: &[&Sample], most: u32) -> String {
    match knee(line) {
        Some(knee) if knee.own().time_spent() == Some(0.0) => String::new(),
        Some(knee) => {
            let of = if knee.own().behind.is_some() { " of the time behind" } else { "" };
            format!("Past {}, more save {}{of} at most.", workers(knee), percent(WORTHWHILE))
        }
        None if line.iter().all(|sample| sample.elapsed().is_none()) => String::new(),
        None => format!("More workers still pay past {}.", wording::count(most.into())),
    }
}

pub(super) fn deadline(scenario: &Scenario, line: &[&Sample], deadline: f64) -> String {
    let goal = format!("a deadline of {}", duration(deadline));
    match meeting(line, deadline) {
        Some(sample) => {
            let cost = rows::cost_words(scenario, sample.own().worker_seconds, sample.own().price);
            format!("It takes {} to meet {goal}, for {cost}.", workers(sample))
        }
        None => format!("No count tried meets {goal}."),
    }
}

/// The answer for a job with chance in it, and a note of what it rests on.
pub(super) fn likely_deadline(
    scenario: &Scenario,
    search: &Search,
    deadline: f64,
) -> (String, String) {
    let goal = format!("a deadline of {} nine times in ten", duration(deadline));
    match search.answer() {
        _ if !search.is_over() => (format!("Still finding what meets {goal}."), String::new()),
        Some(tally) => {
            let price = scenario.cluster.has_rates().then(|| tally.mean_price());
            let cost = rows::cost_words(scenario, tally.mean_worker_seconds(), price);
            let (workers, runs) = (plural(tally.workers.into(), "worker"), tally.runs.into());
            (
                format!("It takes {workers} to meet {goal}, for {cost} on average."),
                format!(
                    "That count met it in {} of {}.",
                    percent(tally.chance()),
                    plural(runs, "run")
                ),
            )
        }
        None => {
            let most = wording::count(search.most.into());
            let best = search.nearest;
            let mut finding = format!("No count tried, up to {most}, is shown to meet {goal}.");
            if best.runs >= ENOUGH_TO_QUOTE {
                let (workers, runs) = (plural(best.workers.into(), "worker"), best.runs.into());
                // Rounded down, so that a near miss never reads as nine in ten.
                let share = wording::decimal((best.chance() * 1000.0).floor() / 10.0, 1);
                let share = format!("{share}% of {}", plural(runs, "run"));
                finding += &format!(" The nearest is {workers}, in {share}.");
            }
            (finding, String::new())
        }
    }
}
