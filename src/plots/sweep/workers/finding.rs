//! What the curve against worker count says.

use super::{Results, Sample, odds_search::Search};
use crate::{
    dialect::Dialect,
    trial::{Measure, Status},
    wording::{self, duration, percent, plural},
};

/// More workers no longer pay where even the best count saves less than this share.
const WORTHWHILE: f64 = 0.05;
/// A share of fewer runs than this says too little.
const ENOUGH_TO_QUOTE: u32 = 30;

/// What a finished run cost: money, or without rates worker-seconds.
pub(super) fn paid(run: &Measure) -> Option<f64> {
    run.finished_price().or(run.cost())
}

/// The fewest workers that come near the best time, if more have been tried.
pub(super) fn knee<'a>(line: &[Sample<'a>]) -> Option<Sample<'a>> {
    let best = line.iter().filter_map(|sample| sample.own.time_spent()).reduce(f64::min)?;
    let is_near = |time: f64| time * (1.0 - WORTHWHILE) <= best;
    line[..line.len() - 1].iter().copied().find(|it| it.own.time_spent().is_some_and(is_near))
}

/// How the scenario's own run, `now`, stands among the other counts.
pub(super) fn standing(results: &Results, now: &Measure, line: &[Sample]) -> String {
    let Results { scenario, dialect: Dialect { worker, .. }, .. } = *results;
    let fewest = |holds: fn(&Measure) -> bool| line.iter().find(|sample| holds(sample.own));
    let Some(last) = line.last() else { return String::new() };
    let Some(finishing) = fewest(|run| run.status == Status::Finished) else {
        let all = line.iter().all(|sample| sample.own.status == last.own.status);
        let fate = if all { last.own.status.fate(scenario) } else { "does not get to its end" };
        return format!(
            "The job {fate} at every count tried, up to {}.",
            worker.count(last.x as u64)
        );
    };
    match (now.elapsed, fewest(|run| run.elapsed == Some(0.0))) {
        (None, _) => format!(
            "With {} the job {}. The fewest tried with which it {} is {}.",
            worker.count(scenario.cluster.workers),
            now.ending(scenario),
            Status::Finished.fate(scenario),
            wording::number(finishing.x)
        ),
        (Some(0.0), Some(enough)) if results.is_continuous() => {
            format!("It takes {} never to fall behind.", worker.count(enough.x as u64))
        }
        _ => doubling(results, line).unwrap_or_default(),
    }
}

fn doubling(results: &Results, line: &[Sample]) -> Option<String> {
    let (scenario, workers) = (results.scenario, results.scenario.cluster.workers);
    let at = |count: u32| line.iter().find(|sample| sample.x == f64::from(count));
    let (now, doubled) = (at(workers)?.own, at(workers * 2)?.own);
    let cap = if scenario.cluster.autoscale.is_some() { "the cap " } else { "" };
    let subject = format!("Doubling {cap}to {}", results.dialect.worker.count(workers * 2));
    let (before, Some(after)) = (now.time_spent()?, doubled.time_spent()) else {
        return Some(format!("{subject} means that the job {}.", doubled.ending(scenario)));
    };
    let what = if results.is_continuous() { "the time spent behind" } else { "the time" };
    let [from, to] = [before, after].map(duration);
    let time = match after < before {
        _ if wording::is_same_duration(before, after) => format!("leaves {what} at {to}"),
        true => format!("cuts {what} from {from} to {to}"),
        false => format!("stretches {what} from {from} to {to}"),
    };
    let cost = match paid(doubled)? / paid(now)? - 1.0 {
        growth @ 0.005.. => format!("costs {} more", percent(growth)),
        growth @ ..-0.005 => format!("costs {} less", percent(-growth)),
        _ => "costs the same".into(),
    };
    Some(format!("{subject} {time} and {cost}."))
}

/// Where more workers stop paying. `most` is the end of the axis.
pub(super) fn returns(Dialect { worker, .. }: Dialect, line: &[Sample], most: u32) -> String {
    match knee(line) {
        Some(knee) if knee.own.time_spent() == Some(0.0) => String::new(),
        Some(knee) => {
            let of = if knee.own.behind.is_some() { " of the time behind" } else { "" };
            let workers = worker.count(knee.x as u64);
            format!("Past {workers}, more save {}{of} at most.", percent(WORTHWHILE))
        }
        None if line.iter().all(|sample| sample.own.elapsed.is_none()) => String::new(),
        None => format!("More {worker}s still pay past {}.", wording::count(most.into())),
    }
}

pub(super) fn deadline(results: &Results, line: &[Sample], deadline: f64) -> String {
    let goal = format!("a deadline of {}", duration(deadline));
    if line.iter().any(|sample| sample.own.is_partial) {
        return format!("Part of a job cannot show what meets {goal}.");
    }
    let Some(Sample { x, own, .. }) = line.iter().find(|it| it.own.meets(deadline)) else {
        return format!("No count tried meets {goal}.");
    };
    let cost = results.cost_words(own.worker_seconds, own.price);
    format!("It takes {} to meet {goal}, for {cost}.", results.dialect.worker.count(*x as u64))
}

/// The answer for a job with chance in it, and a note of what it rests on.
pub(super) fn likely_deadline(results: &Results, search: &Search) -> (String, String) {
    let goal = format!("a deadline of {} nine times in ten", duration(search.deadline));
    let tally = search.answer().unwrap_or(search.nearest);
    let (workers, runs) =
        (results.dialect.worker.count(tally.workers), plural(tally.runs.into(), "run"));
    if !search.is_over() {
        return (format!("Still finding what meets {goal}."), String::new());
    }
    if search.answer().is_some() {
        let price = results.scenario.cluster.has_rates().then(|| tally.mean(tally.price));
        let cost = results.cost_words(tally.mean(tally.worker_seconds), price);
        let note = format!("That count met it in {} of {runs}.", percent(tally.chance()));
        return (format!("It takes {workers} to meet {goal}, for {cost} on average."), note);
    }
    let most = wording::count(search.most.into());
    let mut finding = format!("No count tried, up to {most}, is shown to meet {goal}.");
    if tally.runs >= ENOUGH_TO_QUOTE {
        // Rounded down, so that a near miss never reads as nine in ten.
        let share = wording::decimal((tally.chance() * 1000.0).floor() / 10.0, 1);
        finding += &format!(" The nearest is {workers}, in {share}% of {runs}.");
    }
    (finding, String::new())
}
