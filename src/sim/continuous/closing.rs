//! The step in which the run's outcome, ledger and record are made up.

use super::{ContinuousJob, Phase, flow::surplus};
use crate::{
    run::{ContinuousRun, Departure, Lag, Outcome, Reason, RoundRecord, Run},
    scenario::{FixedBy, Policy},
    units::{Time, TimeSum},
};

impl ContinuousJob<'_> {
    pub(super) fn into_run(mut self) -> Run {
        let mut run = Run::default();
        self.end_stint();
        let summary = &mut run.summary;
        summary.reason = self.why_unfinished();
        (summary.outcome, summary.elapsed) = match summary.reason {
            Some(Reason::NoRecoveryPoint) => (Outcome::Failed, Some(self.now)),
            Some(_) => (Outcome::Stalled, None),
            None => (Outcome::Finished, Some(self.flow.last_caught_up)),
        };
        // Rounding must not let the work exceed the time that there was for it.
        let work = self.job.work_per_record();
        let ledger = &mut summary.ledger;
        ledger.lost.replayed = thread_time(self.flow.replayed * work).min(self.running);
        ledger.useful =
            thread_time(self.flow.processed_once * work).min(self.running - ledger.lost.replayed);
        ledger.overhead = self.overhead;

        if let Some(mut record) = self.record.take() {
            record.behind.extend(self.flow.behind_since.map(|since| (since, self.now)));
            record.threads_needed = self.script.threads_needed();
            record.is_about_to_widen = self.is_about_to_widen();
            run.rounds = self.operator_records(&record);
            run.continuous = Some(record);
        }
        let endless = self.is_a_wait_endless();
        self.fleet.close(self.now, endless, &mut run);
        run
    }

    fn why_unfinished(&self) -> Option<Reason> {
        if self.has_failed {
            return Some(Reason::NoRecoveryPoint);
        }
        if self.is_hopeless() {
            return Some(Reason::ProviderOutpaces);
        }
        self.flow.behind_since?;
        let (input, records) = (self.script.input, self.flow.backlog);
        let lag = match (self.phase, &self.deployment) {
            (_, None) if self.ready.is_empty() => Lag::NoWorker,
            (_, None) if self.has_too_few_threads() => {
                Lag::TooNarrow { threads: self.ready_threads, width: self.script.threads_needed() }
            }
            (Phase::Restarting { .. }, _) | (_, None) => Lag::Restarting,
            (_, Some(deployment)) => match surplus(deployment.sustained, input) {
                surplus if surplus > 0.0 => Lag::Gaining { seconds: records / surplus },
                _ if self.is_about_to_widen() => Lag::AboutToWiden,
                _ => Lag::Losing { input, capacity: deployment.sustained },
            },
        };
        Some(Reason::Behind { records, after: self.now, lag })
    }

    fn is_about_to_widen(&self) -> bool {
        let (Some(_), Some(deployment)) = (self.rescale, &self.deployment) else { return false };
        self.widths().iter().zip(&deployment.layout.widths).any(|(next, now)| next > now)
    }

    /// Whether a worker is owed that the job would not give up however long it were followed.
    fn is_a_wait_endless(&self) -> bool {
        let has_boundaries = self.job.recovery_interval.is_some();
        self.fleet.present_lives().any(|life| match life.departure {
            Departure::Reclaimed(Policy::Never) => true,
            Departure::Reclaimed(Policy::Boundary) => !has_boundaries,
            _ => false,
        })
    }

    /// Each operator as a round whose pieces are the subtasks that it first ran with.
    fn operator_records(&self, record: &ContinuousRun) -> Vec<RoundRecord> {
        let first = record.stints.first();
        let operators = self.job.operators.iter().zip(&self.work_of_operators).enumerate();
        let records = operators.map(|(place, (operator, work))| RoundRecord {
            name: operator.name.to_string(),
            pieces: first.map_or(0, |stint| stint.widths[place]),
            fixed_by: FixedBy::Width,
            due: Some(Time::ZERO),
            started: first.map(|stint| stint.from),
            work: thread_time(self.flow.processed_once * work),
            ..RoundRecord::default()
        });
        records.collect()
    }
}

fn thread_time(seconds: f64) -> TimeSum {
    TimeSum((seconds * 1e6 + 0.5) as u128)
}
