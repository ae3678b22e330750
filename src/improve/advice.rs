//! Which settings to give Spark or Hadoop, found by simulating them. `docs/advice.md` states the rules.

mod choice;
mod goal;
mod levers;
mod search;
#[cfg(test)]
mod tests;

use std::fmt;

use choice::Choice;
use goal::Trial;
pub(crate) use search::Search;
use serde::Serialize;

use super::remedies::{self, change};
use crate::{
    diagnose::{FindingId, findings},
    dialect::{InSpark, Vocabulary},
    error::Error,
    report::{
        Stages,
        stages::{BRIEF, Part},
    },
    run::Run,
    scenario::{Patch, Scenario},
    trial::{Likely, cost},
    wording::{capitalized, duration, list, printable},
};

/// So many fit beside the options on one screen.
const MOST_CODE_CHANGES: usize = 3;

/// Settings for Spark or Hadoop, each with what it would do. It displays as text for people and serializes
/// as the fields that the manual lists.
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
    #[serde(skip)]
    stages: Stages,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Figures {
    /// Null if the job does not finish, or the log holds only part of it.
    elapsed: Option<f64>,
    likely: Option<crate::dialect::Range>,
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
    #[serde(flatten)]
    in_spark: InSpark,
    /// The settings as arguments of `spark-submit`, or of `hadoop jar`.
    arguments: Vec<String>,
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
    /// Empty where the change cannot be simulated.
    patches: Vec<Patch>,
}

impl Search {
    /// `run` is the recorded run, or for any other scenario the simulated one.
    pub fn advice(&self, run: &Run, recorded: Option<&Run>) -> Result<Advice, Error> {
        let scenario = &self.variations.scenario;
        let (choices, preface) = self.choices();
        let options = choices.iter().map(|choice| self.suggestion(choice));
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let recommendation = options.first().map(|first| match first.patches.is_empty() {
            true => format!("{}.", first.label),
            false => format!("{}: {}.", first.label, first.effect),
        });
        let is_left = options.first().is_some_and(|first| first.patches.is_empty());
        let mut sentences = [preface, recommendation.unwrap_or_default()];
        if is_left {
            sentences.reverse();
        }
        let (stages, code) = (Stages::of(scenario, run, recorded)?, code_changes(scenario, run));
        if let Some(first) = code.first().filter(|_| is_left) {
            sentences[1] += &format!(" The code is another matter: {}.", first.title);
        }
        Ok(Advice {
            answer: sentences.join(" ").trim().into(),
            cautions: cautions(scenario, &options),
            now: self.figures(&self.trials[0]),
            doubt: options.first().filter(|_| !is_left).and_then(|first| {
                let reason = first.figures.likely.as_ref()?.reasons.first()?;
                Some(format!("The recommendation's main doubt: {reason}"))
            }),
            options,
            code,
            spending: stages.spending.clone(),
            runs: self.trials.len(),
            stages,
        })
    }

    fn figures(&self, trial: &Trial) -> Figures {
        let (scenario, measure) = (&self.variations.scenario, trial.measure);
        let range = |likely: &Likely| match likely.high {
            Some(high) => format!(" (likely {} to {})", duration(likely.low), duration(high)),
            None => format!(" (likely at least {})", duration(likely.low)),
        };
        let summary = match measure.elapsed {
            Some(elapsed) => {
                let range = trial.likely.as_ref().map(range).unwrap_or_default();
                format!(
                    "{}{range}, for {}",
                    duration(elapsed),
                    crate::dialect::cost(scenario, trial.cost)
                )
            }
            None => capitalized(&format!("it {}", measure.ending(scenario))),
        };
        Figures {
            elapsed: measure.elapsed,
            likely: trial.likely.as_ref().map(|it| crate::dialect::Dialect::of(scenario).range(it)),
            cost: trial.cost,
            worker_seconds: measure.worker_seconds,
            summary: Vocabulary::of(scenario).say(&summary),
        }
    }

    fn suggestion(&self, choice: &Choice) -> Result<Suggestion, Error> {
        let (scenario, trial, now) =
            (&self.variations.scenario, &self.trials[choice.trial], &self.trials[0]);
        let in_spark = InSpark::between(scenario, &self.variations.with(&trial.patches)?);
        let effect = match trial.measure.elapsed.zip(now.measure.elapsed) {
            Some((after, before)) => {
                list(&[change(after, before, "time"), change(trial.cost, now.cost, "cost")])
            }
            None => in_spark.arguments().join(" "),
        };
        Ok(Suggestion {
            label: choice.label.clone(),
            goal: choice.goal,
            arguments: in_spark.arguments(),
            in_spark,
            patches: trial.patches.clone(),
            figures: self.figures(trial),
            effect,
        })
    }
}

fn cautions(scenario: &Scenario, options: &[Suggestion]) -> Vec<String> {
    let sets = |name: &str| {
        options.iter().any(|it| it.in_spark.settings.keys().any(|key| key.ends_with(name)))
    };
    let is_from_log = scenario.recorded.is_some();
    let cautions = [
        (
            scenario.is_cut_off(),
            "The log stops before the job does, so all this holds only for the part in it.",
        ),
        (
            crate::trial::is_what_if(scenario),
            "Today's figures and settings are those of the what-if, and not of the log.",
        ),
        (
            is_from_log && !scenario.changes.is_empty(),
            "Executors come and go at the log's times in every option, so a quicker one may only have outrun a loss.",
        ),
        (scenario.has_chance(), "Every figure is of one seed, and chance may move it."),
        (
            (sets(".memory") || sets(".memoryOverhead")) && !cost::is_billed_by_size(scenario),
            "Cost is counted in executors of today's size, with 8 GiB priced as one core.",
        ),
    ];
    let held = cautions.into_iter().filter(|it| it.0).map(|it| Vocabulary::of(scenario).say(it.1));
    crate::dialect::warning(scenario).into_iter().chain(held).collect()
}

/// The search has tried the settings, so only what they cannot reach is left to say.
fn code_changes(scenario: &Scenario, run: &Run) -> Vec<CodeChange> {
    let vocabulary = Vocabulary::of(scenario);
    let found = findings(run).into_iter().filter(|finding| finding.lies_in_the_code());
    let changes = found.filter_map(|finding| {
        let remedy = remedies::best_change_of_code(scenario, run, &finding);
        let remedy = remedy.filter(|it| !it.in_spark.steps.is_empty());
        let finding = finding.in_words_of(&vocabulary);
        let (change, patches) = match remedy {
            Some(it) => (format!("{} {}", it.in_spark.steps.join(" "), it.note), it.patches),
            // Other counts were simulated, and did not help.
            None if matches!(finding.id, FindingId::TooFewPieces | FindingId::TooManyPieces) => {
                return None;
            }
            None => (finding.fix?, Vec::new()),
        };
        Some(CodeChange { finding: finding.id, title: finding.title, change, patches })
    });
    changes.take(MOST_CODE_CHANGES).collect()
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", printable(&self.answer))?;
        self.cautions.iter().try_for_each(|caution| writeln!(out, "{}", printable(caution)))?;
        writeln!(out, "\n{}", self.stages.text(BRIEF))?;
        writeln!(out, "As it is, simulated: {}.", self.now.summary)?;
        for (place, option) in self.options.iter().enumerate().filter(|it| !it.1.patches.is_empty())
        {
            let mark = if place == 0 { " (recommended)" } else { "" };
            let effect = self.now.elapsed.map_or(String::new(), |_| format!(": {}", option.effect));
            writeln!(out, "\n{}{mark}{effect}\n  {}.", option.label, option.figures.summary)?;
            if !option.arguments.is_empty() {
                writeln!(out, "    {}", option.arguments.join(" \\\n    "))?;
            }
            option
                .in_spark
                .steps
                .iter()
                .try_for_each(|step| writeln!(out, "  {}", printable(step)))?;
        }
        if let Some(doubt) = &self.doubt {
            writeln!(out, "\n{}", printable(doubt))?;
        }
        if !self.code.is_empty() {
            writeln!(out, "\nIn the code")?;
        }
        self.code.iter().try_for_each(|it| {
            writeln!(out, "  {}.\n    {}", printable(&it.title), printable(&it.change))
        })
    }
}
