//! A finding with its fix and its remedies.

use std::fmt;

use serde::Serialize;

use crate::{
    diagnose::{Finding, findings},
    dialect::{self, Change, Dialect, Fix, Range, Terms, ToldFinding},
    improve::{Remedies, Remedy, Tried},
    run::Run,
    scenario::{Patch, Scenario},
    trial::{Measures, Runner},
    wording::{count, percent, printable},
};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct FindingReport {
    #[serde(flatten)]
    pub told: ToldFinding,
    #[serde(flatten)]
    fix: Fix,
    /// Only when asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    remedies: Option<Vec<RemedyReport>>,
    #[serde(skip)]
    finding: Finding,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct RemedyReport {
    pub label: String,
    /// To be applied in order.
    pub patches: Vec<Patch>,
    /// Empty unless the job came from a log.
    #[serde(flatten)]
    pub terms: Terms,
    pub helps: bool,
    /// After beside before, in a sentence.
    pub note: String,
    before: RunReport,
    after: RunReport,
    /// Where a real run's time would fall, for a job from a log.
    likely: Option<Range>,
    /// For more memory that saves a failed job: the multiple of today's data that fails it again.
    fails_again_at: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RunReport {
    #[cfg_attr(test, schemars(with = "crate::run::Outcome"))]
    outcome: &'static str,
    /// Null unless it finished: a failed run is never a fast one.
    elapsed: Option<f64>,
    /// As advice counts it.
    cost: f64,
    worker_hours: f64,
    /// Where the workers' memory is known.
    memory_gib_hours: Option<f64>,
    /// Null when endless.
    owed_wait: Option<f64>,
}

impl FindingReport {
    pub fn all(scenario: &Scenario, run: &Run) -> Vec<Self> {
        let report = |finding| Self {
            told: dialect::tell(scenario, run, &finding),
            fix: Fix::default(),
            remedies: None,
            finding,
        };
        findings(run).into_iter().map(report).collect()
    }

    pub fn heading(&self) -> String {
        format!("{} ({} at stake)", printable(&self.told.telling.title), percent(self.told.stake))
    }

    pub fn lists_remedies(&self) -> bool {
        self.remedies.is_some()
    }

    /// `run` is the one that they were found in, and `now` the scenario's own simulated run.
    pub fn cure(
        reports: &mut [Self],
        runner: &Runner,
        run: &Run,
        now: &Measures,
        lists_remedies: bool,
    ) {
        let is_from_log = runner.scenario().recorded.is_some();
        for report in reports.iter_mut().filter(|_| is_from_log || lists_remedies) {
            let remedies = Remedies::of(runner, run, now, &report.finding);
            report.fix =
                is_from_log.then(|| Fix::of(runner, &remedies)).flatten().unwrap_or_default();
            report.remedies =
                lists_remedies.then(|| RemedyReport::all(runner, &report.finding, &remedies));
        }
    }
}

impl RemedyReport {
    pub fn all(runner: &Runner, finding: &Finding, remedies: &Remedies) -> Vec<Self> {
        let whole = runner.scenario();
        let own = |scenario: Scenario| {
            finding.subject.job.and_then(|it| scenario.alone(it).ok()).unwrap_or(scenario)
        };
        let (before, now) = (own(whole.clone()), &remedies.now);
        let report = |remedy: &Remedy| {
            let Tried { plan, patches, likely, .. } = &remedy.tried;
            let after = own(runner.edited(patches).ok()?);
            let change =
                Change { dialect: Dialect::of(whole), plan, before: &before, after: &after };
            Some(Self {
                label: change.label(),
                patches: patches.clone(),
                terms: change.terms(),
                helps: remedy.helps,
                note: dialect::note([whole, &before], remedy, now),
                before: RunReport::of(now),
                after: RunReport::of(&remedy.tried),
                likely: likely.as_ref().map(|it| change.dialect.range(it)),
                fails_again_at: remedy.fails_again_at,
            })
        };
        remedies.tried.iter().filter_map(report).collect()
    }

    /// The engine's terms, or else the command's own.
    fn how(&self) -> Vec<String> {
        const MOST_PATCHES: usize = 4;
        if self.terms != Terms::default() {
            return [&self.terms.arguments[..], &self.terms.steps, &self.terms.lines].concat();
        }
        let flag = |(path, value): &Patch| {
            format!("--set '{}'", format!("{path}={value}").replace('\'', r"'\''"))
        };
        let more = self.patches.len().saturating_sub(MOST_PATCHES) as u64;
        let rest = (more > 0).then(|| format!("and {} more, which --json lists", count(more)));
        self.patches.iter().take(MOST_PATCHES).map(flag).chain(rest).collect()
    }
}

impl RunReport {
    fn of(Tried { measure, cost, memory, .. }: &Tried) -> Self {
        let worker_hours = measure.worker_seconds / 3600.0;
        Self {
            outcome: measure.outcome(),
            elapsed: measure.elapsed,
            cost: *cost,
            worker_hours,
            memory_gib_hours: memory.map(|size| size.0 as f64 / f64::from(1 << 30) * worker_hours),
            owed_wait: measure.owed_wait,
        }
    }
}

impl fmt::Display for FindingReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let telling = &self.told.telling;
        writeln!(out, "{}", self.heading())?;
        writeln!(out, "  {}", printable(&telling.explanation))?;
        // A log has many findings, whose evidence is left to the JSON.
        if let Some(fix) = &self.fix.fix {
            writeln!(out, "  What to do: {}", printable(fix))?;
            self.fix.lines.iter().try_for_each(|line| writeln!(out, "      {line}"))?;
        } else {
            telling
                .evidence
                .iter()
                .try_for_each(|it| writeln!(out, "    {}: {}", it.label, it.text))?;
            telling.rules_out.iter().try_for_each(|text| writeln!(out, "  Ruled out: {text}"))?;
            telling.leaves_open.iter().try_for_each(|text| writeln!(out, "  Left open: {text}"))?;
        }
        write_remedies(self.remedies.as_deref().unwrap_or_default(), out)
    }
}

/// Those that help most with how to apply them, and the others by name. The JSON has all in full.
fn write_remedies(remedies: &[RemedyReport], out: &mut fmt::Formatter) -> fmt::Result {
    const MOST_SHOWN: usize = 3;
    let (helping, others) = remedies.split_at(remedies.partition_point(|remedy| remedy.helps));
    let (shown, lesser) = helping.split_at(helping.len().min(MOST_SHOWN));
    for remedy in shown {
        writeln!(out, "  Helps: {}. {}", remedy.label, printable(&remedy.note))?;
        remedy.how().iter().try_for_each(|line| writeln!(out, "      {}", printable(line)))?;
    }
    for (verdict, rest) in [("Helps less", lesser), ("Does not help", others)] {
        let labels: Vec<_> = rest.iter().map(|remedy| remedy.label.as_str()).collect();
        if !labels.is_empty() {
            writeln!(out, "  {verdict}: {}.", labels.join("; "))?;
        }
    }
    Ok(())
}
