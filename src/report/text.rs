//! A report as the command prints it.

use std::fmt;

use super::{
    FindingReport, Report,
    jobs::{JobReport, write_jobs},
    recorded::write_list,
    stages::BRIEF,
};
use crate::{
    dialect::NO_FINDINGS,
    run::{Ledger, Outcome},
    units::Time,
    wording::{duration, percents, printable},
};

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let time =
            |time: Option<Time>, none: &str| time.map_or(none.into(), |it| duration(it.seconds()));
        if let Some(recorded) = self.recorded.as_ref().filter(|recorded| !recorded.what_if) {
            writeln!(out, "{}", printable(&self.answer.recorded.join(" ")))?;
            FindingReport::write_briefly(&self.findings, out)?;
            self.write_stages(out)?;
            return recorded.fmt(out);
        }
        let label = if self.recorded.is_some() { "What-if. " } else { "" };
        writeln!(out, "{label}{}\n", printable(&self.answer.sentences().join(" ")))?;
        if self.stream.as_ref().is_some_and(|it| !it.is_measured) {
            return write_list("Bear in mind", self.caveats.as_deref().unwrap_or_default(), out);
        }
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let only_streams = self.jobs.as_ref().is_some_and(|it| it.iter().all(JobReport::is_stream));
        let (outcome, endless) = match self.outcome {
            Outcome::CutOff => ("Cut off".into(), "not known"),
            Outcome::Finished if self.stream.is_some() || only_streams => {
                ("Keeping up".into(), "never")
            }
            outcome => (format!("{outcome:?}"), "never"),
        };
        writeln!(out, "Outcome    {outcome}{}", printable(&reason))?;
        match (
            &self.stream,
            self.elapsed.filter(|it| it.0 > 0 && self.outcome == Outcome::Finished),
        ) {
            (None, _) if only_streams => {}
            (None, _) => writeln!(out, "Elapsed    {}", time(self.elapsed, endless))?,
            (Some(stream), None) => stream.fmt(out)?,
            (Some(stream), at) => write!(out, "Caught up  At {}\n{stream}", time(at, endless))?,
        }
        if self.verdict.is_some() {
            writeln!(out, "Owed wait  {}", time(self.owed_wait, "endless"))?;
        }
        self.money_and_odds
            .iter()
            .try_for_each(|(label, text)| writeln!(out, "{label:<11}{text}"))?;
        writeln!(out, "Paid for   {}", self.dialect.worker.time(self.worker_seconds))?;
        if self.stages.is_none() {
            self.write_ledger(out)?;
        }
        self.jobs.iter().try_for_each(|jobs| write_jobs(jobs, self.threads, out))?;
        write_list("Bear in mind", self.caveats.as_deref().unwrap_or_default(), out)?;
        self.write_stages(out)?;
        let Some(recorded) = &self.recorded else {
            if self.replay.is_some() && !self.findings.iter().any(FindingReport::lists_remedies) {
                let worst =
                    Vec::from_iter(self.findings.iter().take(5).map(FindingReport::heading));
                return write_list(
                    "The worst findings; run a job's own log to learn more",
                    &worst,
                    out,
                );
            }
            return self.findings.iter().try_for_each(|finding| write!(out, "\n{finding}"));
        };
        let reasons = self.likely.as_ref().map(|it| &it.reasons[..]);
        write_list("What a real run's time rests on", reasons.unwrap_or_default(), out)?;
        FindingReport::write_briefly(
            self.what_if_findings.as_ref().unwrap_or(&self.findings),
            out,
        )?;
        recorded.fmt(out)
    }
}

impl Report {
    fn write_stages(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.stages.iter().try_for_each(|stages| write!(out, "\n{}", stages.text(BRIEF)))
    }

    fn write_ledger(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Ledger { useful, starting, idle, overhead, lost } = self.ledger;
        let lost_pins = format!("lost {}s", self.dialect.pin);
        let entries = [
            ("useful", useful),
            ("starting", starting),
            ("idle", idle),
            ("overhead", overhead),
            ("lost in flight", lost.in_flight),
            ("lost output", lost.held_output),
            (&lost_pins, lost.cached),
            ("replayed", lost.replayed),
            ("failed", lost.failed),
        ];
        let shares = percents(&entries.map(|(_, time)| time.seconds()));
        for ((label, time), share) in entries.into_iter().zip(shares).filter(|it| it.0.1.0 > 0) {
            let amount = self.dialect.worker.time(time.seconds() / f64::from(self.threads));
            writeln!(out, "  {label:<15}{share:>5}  {amount}")?;
        }
        Ok(())
    }
}

impl FindingReport {
    /// So that a log's fit on one screen.
    fn write_briefly(reports: &[Self], out: &mut fmt::Formatter) -> fmt::Result {
        const IN_FULL: usize = 2;
        let Some(first) = reports.first() else { return writeln!(out, "\n{NO_FINDINGS}") };
        let (told, named) = reports.split_at(if first.lists_remedies() {
            reports.len()
        } else {
            reports.len().min(IN_FULL)
        });
        told.iter().try_for_each(|report| write!(out, "\n{report}"))?;
        write_list(
            "Also, as --remedies tells in full",
            &Vec::from_iter(named.iter().map(Self::heading)),
            out,
        )
    }
}
