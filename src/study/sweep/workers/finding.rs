//! What a curve of time against workers says.

use super::Workers;
use crate::scenario::Scenario;
use crate::study::sweep::Status;
use crate::study::sweep::curve::{self, Sample};
use crate::wording::{self, duration, percent, plural};

/// More workers have stopped paying once all of them together save no more than this share.
const WORTHWHILE: f64 = 0.05;

pub(super) fn workers(sample: &Sample) -> String {
    plural(sample.x() as u64, "worker")
}

/// The fewest workers that come near the best time, if more have been tried.
pub(super) fn knee<'a>(line: &[&'a Sample]) -> Option<&'a Sample<'a>> {
    let best = line.iter().filter_map(|sample| sample.elapsed().median).reduce(f64::min)?;
    let is_near = |time: f64| time * (1.0 - WORTHWHILE) <= best;
    line[..line.len() - 1]
        .iter()
        .copied()
        .find(|sample| sample.elapsed().median.is_some_and(is_near))
}

/// The fewest workers with which nine runs in ten meet the deadline.
pub(super) fn meeting<'a>(line: &[&'a Sample], deadline: f64) -> Option<&'a Sample<'a>> {
    line.iter().copied().find(|sample| sample.elapsed().high.is_some_and(|time| time <= deadline))
}

impl Workers {
    pub(super) fn finding(&self, scenario: &Scenario, line: &[&Sample]) -> String {
        let Some(last) = line.last() else { return String::new() };
        let Some(fewest) = line.iter().find(|sample| sample.status() == Status::Finished) else {
            let fate = curve::fate(scenario, last.status());
            return format!("The job {fate} at every count tried, up to {}.", workers(last));
        };
        let first = match (self.deadline, self.now.elapsed) {
            (Some(deadline), _) => deadline_finding(scenario, line, deadline),
            (None, Some(0.0)) => format!("It takes {} to keep up.", workers(fewest)),
            (None, Some(_)) => self.doubling(line).unwrap_or_default(),
            (None, None) => {
                let [now, then] =
                    [self.now.status, Status::Finished].map(|status| curve::fate(scenario, status));
                let current = plural(self.current.into(), "worker");
                format!(
                    "With {current} the job {now}. The fewest tried with which it {then} is {}.",
                    wording::number(fewest.x())
                )
            }
        };
        let second = match knee(line) {
            _ if !self.has_looked_far(line) => String::new(),
            Some(knee) => {
                format!("Past {}, more save {} at most.", workers(knee), percent(WORTHWHILE))
            }
            None => format!("More workers still pay past {}.", wording::count(self.most.into())),
        };
        format!("{first} {second}").trim().into()
    }

    fn doubling(&self, line: &[&Sample]) -> Option<String> {
        let at = |count: u32| line.iter().find(|sample| sample.x() == f64::from(count));
        let (now, doubled) = (at(self.current)?, at(self.current * 2)?);
        let (before, after) = (now.elapsed().median?, doubled.elapsed().median?);
        let growth = doubled.cost().median? / now.cost().median? - 1.0;
        let time = match (duration(before), duration(after)) {
            (from, to) if from == to => format!("leaves the time at {to}"),
            (from, to) if after < before => format!("cuts {from} to {to}"),
            (from, to) => format!("lengthens {from} to {to}"),
        };
        let cost = match growth {
            0.005.. => format!("costs {} more", percent(growth)),
            ..-0.005 => format!("costs {} less", percent(-growth)),
            _ => "costs the same".into(),
        };
        let subject = if self.autoscales { "the cap " } else { "" };
        let median = if now.runs.len() > 1 { "In the median run, doubling" } else { "Doubling" };
        Some(format!("{median} {subject}to {} {time} and {cost}.", workers(doubled)))
    }
}

fn deadline_finding(scenario: &Scenario, line: &[&Sample], deadline: f64) -> String {
    let odds = if scenario.has_chance() { " nine times in ten" } else { "" };
    let goal = format!("a deadline of {}{odds}", duration(deadline));
    match meeting(line, deadline) {
        Some(sample) => {
            let cost = curve::cost_words(scenario, sample.cost().median.unwrap_or_default());
            format!("It takes {} to meet {goal}, for {cost}.", workers(sample))
        }
        None => format!("No count tried meets {goal}."),
    }
}
