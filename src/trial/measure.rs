//! The few numbers that are kept of one run.

use serde::{Deserialize, Serialize};

use super::bill::Bill;
use crate::{
    run::{ContinuousRun, Outcome, Run, Summary},
    scenario::Scenario,
    units::{Time, TimeSum},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Finished,
    Failed,
    Stalled,
    /// It gets to the end of what is known of it.
    #[serde(rename = "cut-off")]
    CutOff,
    /// A continuous job that is behind when the run ends, but not for good. Reports call it stalled.
    Late,
    /// The variation crossed a limit, or contradicts the rest of the scenario.
    #[default]
    Refused,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Stalled | Self::Late => "stalled",
            Self::CutOff => "cut-off",
            Self::Refused => "refused",
        }
    }
}

/// The kinds of lost time, in the order of [`Measure::lost`].
pub(crate) const LOSSES: [&str; 5] =
    ["lost_in_flight", "lost_held_output", "lost_cached", "lost_replayed", "lost_failed"];

/// Times are seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measure {
    pub status: Status,
    /// Only for a run that finished, so that an early failure never passes for a fast time.
    pub elapsed: Option<f64>,
    /// The scenario is only as much of a job as its log holds, and so is all that is measured.
    pub is_partial: bool,
    pub worker_seconds: f64,
    /// Where the scenario that was run has rates.
    pub price: Option<f64>,
    pub threads: u32,
    /// In thread-seconds, as is `overhead`.
    pub lost: [f64; 5],
    pub overhead: f64,
    /// In bytes.
    pub spill: f64,
    pub unfitting_parts: u64,
    /// None when endless, as is `owed_wait_sum`.
    pub owed_wait: Option<f64>,
    pub owed_wait_sum: Option<f64>,
    /// For a continuous job: how long it was behind in all, and its widest operator at the end.
    pub behind: Option<f64>,
    pub width: Option<u32>,
    /// For a late one: when it would catch up, were it followed further.
    pub would_catch_up: Option<f64>,
}

impl Measure {
    pub fn priced(scenario: &Scenario, run: &Run) -> Self {
        let (price, is_partial) = (Bill::price(scenario, run), scenario.is_cut_off());
        Self { price, is_partial, ..Self::from(run) }
    }

    /// As it is published. A part of a job never passes for the whole.
    pub fn outcome(&self) -> &'static str {
        if self.is_partial && self.status == Status::Finished {
            Status::CutOff
        } else {
            self.status
        }
        .name()
    }

    /// The one rule for a deadline, in seconds. A part of a job never meets it for the whole.
    pub fn meets(&self, deadline: f64) -> bool {
        !self.is_partial && self.elapsed.is_some_and(|time| time <= deadline)
    }

    /// The time by which finished runs are ranked. A continuous job's clock time would count the
    /// calm before its trouble began.
    pub fn time_spent(&self) -> Option<f64> {
        self.elapsed.map(|elapsed| self.behind.unwrap_or(elapsed))
    }

    fn follow(&mut self, flow: &ContinuousRun, run: &Run) {
        let (end, last) = (run.summary.end, flow.stints.last());
        self.behind = Some(flow.behind.iter().map(|&(from, to)| to - from).sum::<Time>().seconds());
        self.width = last.and_then(|stint| stint.widths.iter().copied().max());
        if self.status != Status::Stalled {
            return;
        }
        let input = flow.input.last().map_or(0.0, |step| step.1);
        let threads = run.workers.iter().filter(|life| life.left == end).map(|life| life.threads);
        match last.filter(|stint| stint.to == end) {
            // Rates that are equal on paper may differ in their last digits.
            Some(running) if running.sustained > input * (1.0 + 1e-9) => {
                let backlog = flow.backlog.last().map_or(0.0, |corner| corner.1);
                self.would_catch_up = Some(end.seconds() + backlog / (running.sustained - input));
                self.status = Status::Late;
            }
            _ if flow.is_about_to_widen => self.status = Status::Late,
            None if threads.sum::<u32>() >= flow.threads_needed => self.status = Status::Late,
            _ => {}
        }
    }

    pub fn lost_worker_seconds(&self) -> f64 {
        self.per_worker(self.lost.iter().sum())
    }

    /// Thread-seconds as worker-seconds.
    pub fn per_worker(&self, thread_seconds: f64) -> f64 {
        thread_seconds / f64::from(self.threads.max(1))
    }

    pub fn finished_price(&self) -> Option<f64> {
        self.elapsed.and(self.price)
    }

    /// What a finished run cost, in worker-seconds.
    pub fn cost(&self) -> Option<f64> {
        self.elapsed.map(|_| self.worker_seconds)
    }
}

impl From<&Run> for Measure {
    fn from(run: &Run) -> Self {
        let mut measure = Self::from(&run.summary);
        run.continuous.iter().for_each(|flow| measure.follow(flow, run));
        measure
    }
}

impl From<&Summary> for Measure {
    fn from(summary: &Summary) -> Self {
        let status = match summary.outcome {
            Outcome::Finished => Status::Finished,
            Outcome::Failed => Status::Failed,
            Outcome::Stalled => Status::Stalled,
            Outcome::CutOff => Status::CutOff,
        };
        let lost = summary.ledger.lost;
        let lost = [lost.in_flight, lost.held_output, lost.cached, lost.replayed, lost.failed];
        Self {
            status,
            elapsed: summary.elapsed.filter(|_| status == Status::Finished).map(Time::seconds),
            worker_seconds: summary.worker_seconds(),
            threads: summary.threads,
            lost: lost.map(TimeSum::seconds),
            overhead: summary.ledger.overhead.seconds(),
            spill: summary.spill.0 as f64,
            unfitting_parts: summary.unfitting_parts,
            owed_wait: summary.owed_wait.map(Time::seconds),
            owed_wait_sum: summary.owed_wait_sum.map(TimeSum::seconds),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Document;

    /// Four threads of 500 records a second, with two more that the job will not use before 130 s.
    fn waiting_to_widen(input_rate: &str) -> Measure {
        let text = r#"{"version": 1, "cluster": {"workers": 4}, "changes": [{"at": 70, "add": 2}],
            "job": {"engine": "continuous", "until": 100, "input_rate": INPUT, "key_groups": 120,
                "scheduler": {"rescale_wait": 60},
                "operators": [{"name": "count", "rate": 500, "width": 8}]}}"#;
        crate::trial::Measures::of(
            Document::from_text(&text.replace("INPUT", input_rate)).unwrap().scenario(),
        )
        .whole
    }

    #[test]
    fn a_job_that_waits_to_widen_is_late_and_has_an_estimate_if_it_is_gaining() {
        let losing = waiting_to_widen("2500");
        assert_eq!((losing.status, losing.would_catch_up), (Status::Late, None));
        // It is 45,000 behind at 90 s, and then gains 1,000 a second.
        let gaining = waiting_to_widen(r#"[{"at": 0, "rate": 2500}, {"at": 90, "rate": 1000}]"#);
        assert_eq!(gaining.status, Status::Late);
        assert!((gaining.would_catch_up.unwrap() - 135.0).abs() < 1e-6);
    }
}
