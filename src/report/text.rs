//! A report as the command prints it.

use std::fmt;

use super::{FindingReport, Report, jobs::write_jobs, recorded::write_list, stages::BRIEF};
use crate::{
    run::{Ledger, Outcome},
    units::Time,
    wording::{duration, percents, printable},
};

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let time =
            |time: Option<Time>, none: &str| time.map_or(none.into(), |it| duration(it.seconds()));
        let what_if = self.recorded.as_ref().map(|recorded| recorded.what_if);
        let label = if what_if == Some(true) { "What-if. " } else { "" };
        writeln!(out, "{label}{}\n", printable(&self.answer.sentences().join(" ")))?;
        if what_if == Some(false) {
            writeln!(out, "Simulated as recorded")?;
        }
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let (outcome, endless) = match self.outcome {
            Outcome::CutOff => ("Cut off".into(), "not known"),
            outcome => (format!("{outcome:?}"), "never"),
        };
        writeln!(out, "Outcome    {outcome}{}", printable(&reason))?;
        writeln!(out, "Elapsed    {}", time(self.elapsed, endless))?;
        if self.verdict.is_some() {
            writeln!(out, "Owed wait  {}", time(self.owed_wait, "endless"))?;
        }
        self.money_and_odds
            .iter()
            .try_for_each(|(label, text)| writeln!(out, "{label:<11}{text}"))?;
        writeln!(out, "Paid for   {}", self.dialect.worker.time(self.worker_seconds))?;
        self.write_ledger(out)?;
        self.jobs.iter().try_for_each(|jobs| write_jobs(jobs, self.threads, out))?;
        self.stages.iter().try_for_each(|stages| write!(out, "\n{}", stages.text(BRIEF)))?;
        let reasons =
            self.likely.as_ref().filter(|_| what_if == Some(true)).map(|it| &it.reasons[..]);
        write_list("What a real run's time rests on", reasons.unwrap_or_default(), out)?;
        let what_if = self.what_if_findings.as_deref().unwrap_or_default();
        FindingReport::write_all(what_if, Some("Findings in the what-if"), out)?;
        let heading = self.stages.is_some().then_some("Findings in the recorded run");
        FindingReport::write_all(&self.findings, heading, out)?;
        self.recorded.iter().try_for_each(|recorded| recorded.fmt(out))
    }
}

impl Report {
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
    fn write_all(reports: &[Self], heading: Option<&str>, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(heading) = heading.filter(|_| !reports.is_empty()) {
            writeln!(out, "\n{heading}")?;
        }
        reports.iter().try_for_each(|report| write!(out, "\n{report}"))
    }
}
