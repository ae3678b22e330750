//! A report as the command prints it.

use std::fmt;

use super::{FindingReport, Report, pool, recorded::write_list};
use crate::{
    improve::remedies,
    run::{Ledger, Outcome},
    units::Time,
    wording::{duration, percents, printable, worker_time},
};

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let time =
            |time: Option<Time>, none: &str| time.map_or(none.into(), |it| duration(it.seconds()));
        let what_if = self.recorded.as_ref().map(|recorded| recorded.what_if);
        let label = if what_if == Some(true) { "What-if. " } else { "" };
        writeln!(out, "{label}{}\n", printable(&self.answer))?;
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
        writeln!(out, "Paid for   {}", self.work(self.worker_seconds))?;
        self.write_ledger(out)?;
        self.jobs.iter().try_for_each(|jobs| pool::write_jobs(jobs, self.threads, out))?;
        self.stages.iter().try_for_each(|stages| write!(out, "\n{stages}"))?;
        let reasons =
            self.likely.as_ref().filter(|_| what_if == Some(true)).map(|it| &it.reasons[..]);
        write_list("What a real run's time rests on", reasons.unwrap_or_default(), out)?;
        let what_if = self.what_if_findings.as_deref().unwrap_or_default();
        FindingReport::write_all(what_if, Some("Findings in the what-if"), out)?;
        let heading = self.findings_are_recorded.then_some("Findings in the recorded run");
        FindingReport::write_all(&self.findings, heading, out)?;
        self.recorded.iter().try_for_each(|recorded| recorded.fmt(out))
    }
}

impl Report {
    fn work(&self, worker_seconds: f64) -> String {
        let said = worker_time(worker_seconds);
        self.recorded.as_ref().map_or(said.clone(), |log| said.replace("worker", &log.worker))
    }

    fn write_ledger(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Ledger { useful, starting, idle, overhead, lost } = self.ledger;
        let entries = [
            ("useful", useful),
            ("starting", starting),
            ("idle", idle),
            ("overhead", overhead),
            ("lost in flight", lost.in_flight),
            ("lost output", lost.held_output),
            ("lost pins", lost.cached),
            ("replayed", lost.replayed),
            ("failed", lost.failed),
        ];
        let shares = percents(&entries.map(|(_, time)| time.seconds()));
        for ((label, time), share) in entries.into_iter().zip(shares).filter(|it| it.0.1.0 > 0) {
            let amount = self.work(time.seconds() / f64::from(self.threads));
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
        for Self { finding, remedies } in reports {
            write!(out, "\n{finding}")?;
            remedies::write_all(remedies.as_deref().unwrap_or_default(), out)?;
        }
        Ok(())
    }
}
