//! A decision, as it is published.

mod pool;
mod stream;

use std::fmt;

use serde::Serialize;

use super::stages::{Part, Stages};
use crate::{
    diagnose::FindingId,
    dialect::{self, Change, Dialect, Range, Terms},
    error::Error,
    improve::{Goal, Plan, Search, Tried},
    run::Run,
    scenario::{LogEngine, Patch, Scenario},
    wording::printable,
};

/// Settings for Spark or Hadoop and changes of code, each with what it would do. It displays as
/// text for people and serializes as the fields that the manual lists.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Advice {
    answer: String,
    /// What makes all of its figures less sure.
    cautions: Vec<String>,
    now: Figures,
    /// The recommended one first.
    options: Vec<Suggestion>,
    /// What the recommended option's range rests on most.
    doubt: Option<String>,
    /// Waste that only a change of code would mend.
    code: Vec<CodeChange>,
    spending: Vec<Part>,
    /// How many runs were simulated.
    runs: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Figures {
    /// Null if the job does not finish, or the log holds only part of it.
    elapsed: Option<f64>,
    likely: Option<Range>,
    /// Money, given rates. Otherwise hours of one of today's workers, with 8 GiB priced as one
    /// core.
    cost: f64,
    worker_seconds: f64,
    /// The same in words.
    summary: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Suggestion {
    label: String,
    goal: &'static str,
    /// What it changes, in a few words.
    change: String,
    #[serde(flatten)]
    terms: Terms,
    patches: Vec<Patch>,
    #[serde(flatten)]
    figures: Figures,
    /// Its time and cost against today's, in words.
    effect: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CodeChange {
    finding: FindingId,
    title: String,
    change: String,
    lines: Vec<String>,
    /// Empty where the change cannot be simulated.
    patches: Vec<Patch>,
}

impl Advice {
    /// `run` is the one that the finished search was begun with.
    pub(crate) fn of(
        search: &Search,
        run: &Run,
        deadline: Option<f64>,
        stages: Stages,
    ) -> Result<Self, Error> {
        let (before, decision) = (search.runner.scenario(), search.decide(deadline));
        // A job that was written by hand is advised as if it ran on Spark.
        let engine = Dialect::of_engine(before.log_engine().unwrap_or(LogEngine::Spark));
        let said = |plan: &Plan, patches: &[Patch]| {
            let change = Change {
                dialect: Dialect::of(before),
                plan,
                before,
                after: &search.runner.edited(patches)?,
            };
            Ok::<_, Error>((change.label(), Change { dialect: engine, ..change }.terms()))
        };
        let (mut options, mut code) = (Vec::new(), Vec::new());
        for &(goal, tried) in &decision.options {
            let ((change, terms), (id, label)) = (said(&tried.plan, &tried.patches)?, goal.said());
            let effect = decision.effect((goal, tried)).unwrap_or_else(|| "it gets through".into());
            let (patches, figures) = (tried.patches.clone(), Figures::of(before, tried));
            options.push(Suggestion { label, goal: id, change, terms, patches, figures, effect });
        }
        for &(finding, plan, tried) in &decision.code {
            let patches = tried.map(|it| it.patches.clone()).unwrap_or_default();
            let saving = tried.map_or(dialect::NO_PROMISE.into(), |it| {
                dialect::outcome(before, it, decision.now)
            });
            let terms = said(plan, &patches)?.1;
            let change = [terms.said(), vec![saving]].concat().join(" ");
            let title = dialect::tell(before, run, finding).telling.title;
            code.push(CodeChange {
                finding: finding.id(),
                title,
                change,
                lines: terms.lines,
                patches,
            });
        }
        let first = options
            .first()
            .zip(decision.options.first())
            .filter(|(_, it)| ![Goal::Leave, Goal::Relieve].contains(&it.0));
        let doubt = first.and_then(|(first, _)| first.figures.likely.as_ref()?.reasons.first());
        let what = options.first().map_or("", |first| &first.change);
        let leads = decision.code.first().is_some_and(|it| Some(it.0) == decision.first_finding);
        let cause = code.first().filter(|_| leads).map(|it| &*it.title);
        Ok(Self {
            answer: decision.answer(before, what, cause).join(" "),

            cautions: decision.cautions(before),
            now: Figures::of(before, decision.now),
            doubt: doubt.map(|reason| format!("The recommendation's main doubt: {reason}")),
            options,
            code,
            spending: stages.spending,
            runs: decision.runs,
        })
    }
}

impl Figures {
    fn of(scenario: &Scenario, tried: &Tried) -> Self {
        Self {
            elapsed: tried.measure.elapsed,
            likely: tried.likely.as_ref().map(|it| Dialect::of(scenario).range(it)),
            cost: tried.cost,
            worker_seconds: tried.measure.worker_seconds,
            summary: dialect::summary(scenario, tried),
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", printable(&self.answer))?;
        self.cautions.iter().try_for_each(|caution| writeln!(out, "{}", printable(caution)))?;
        writeln!(out, "\nAs it is, simulated: {}.", self.now.summary)?;
        for (place, option) in self.options.iter().enumerate().filter(|it| !it.1.patches.is_empty())
        {
            let mark = if place == 0 { " (recommended)" } else { "" };
            writeln!(
                out,
                "\n{}{mark}: {}\n  {}: {}.",
                option.label,
                option.effect,
                printable(&option.change),
                option.figures.summary
            )?;
            if !option.terms.arguments.is_empty() {
                writeln!(out, "    {}", option.terms.arguments.join(" \\\n    "))?;
            }
            option
                .terms
                .steps
                .iter()
                .try_for_each(|step| writeln!(out, "  {}", printable(step)))?;
            write_lines(&option.terms.lines, out)?;
        }
        if let Some(doubt) = &self.doubt {
            writeln!(out, "\n{}", printable(doubt))?;
        }
        let is_told = |it: &&CodeChange| {
            !it.patches.is_empty()
                && self
                    .options
                    .first()
                    .is_some_and(|first| it.patches.iter().all(|it| first.patches.contains(it)))
        };
        for change in self.code.iter().filter(|it| !is_told(it)) {
            writeln!(
                out,
                "\nIn the code: {}.\n  {}",
                printable(&change.title),
                printable(&change.change)
            )?;
            write_lines(&change.lines, out)?;
        }
        Ok(())
    }
}

fn write_lines(lines: &[String], out: &mut fmt::Formatter) -> fmt::Result {
    lines.iter().try_for_each(|line| writeln!(out, "    {line}"))
}
