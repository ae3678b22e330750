//! What might cure a finding, each tried in the simulator and ranked by what came of it.

mod candidates;
mod pooled;
#[cfg(test)]
mod tests;
mod trial;

use std::fmt;

use candidates::Candidate;
use serde::Serialize;
use trial::Trial;
pub(super) use trial::change;

use crate::{
    diagnose::Finding,
    dialect::{InSpark, Vocabulary},
    order, parallel,
    run::{Outcome, Run},
    scenario::{Patch, Scenario, Variations},
    trial::Likely,
    wording,
};

/// The data is doubled this many times in search of the failure,
const DOUBLINGS: u32 = 6;
/// and the last step is then halved this many times, which finds it to within 2%.
const HALVINGS: u32 = 6;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Remedy {
    pub label: String,
    /// To be applied in order.
    pub patches: Vec<Patch>,
    /// Both are empty unless the job came from a log.
    #[serde(flatten)]
    pub in_spark: InSpark,
    pub helps: bool,
    /// After beside before, in a sentence.
    pub note: String,
    pub before: Trial,
    pub after: Trial,
    /// Where a real run's time would fall, for a job from a log.
    pub likely: Option<crate::dialect::Range>,
    /// For more memory that saves a failed job: the multiple of today's data that fails it again.
    pub fails_again_at: Option<f64>,
}

impl Remedy {
    /// With what two runs say, and nothing that only a log could add.
    fn judged(candidate: Candidate, before: Trial, after: Trial, scenario: &Scenario) -> Self {
        Self {
            label: candidate.label,
            patches: candidate.patches,
            in_spark: InSpark::default(),
            helps: after.improves_on(&before),
            note: after.compared_with(&before, scenario),
            before,
            after,
            likely: None,
            fails_again_at: None,
        }
    }

    fn add_range(&mut self, changed: &Scenario) {
        let workers = changed.cluster.workers;
        let (likely, dialect) = (
            self.after.elapsed.and_then(|it| Likely::of(changed, workers, it)),
            crate::dialect::Dialect::of(changed),
        );
        self.likely = likely.as_ref().map(|it| dialect.range(it));
        if let Some(likely) = likely.filter(|_| self.helps) {
            // With no top to the range, its first reason says why.
            let range = likely.sentence().unwrap_or_else(|| dialect.doubt(likely.reasons[0]));
            self.note += &format!(" {range}");
        }
    }

    /// For more memory that saves the failed `run`: how long it will be enough.
    fn add_headroom(&mut self, changed: Scenario, run: &Run) {
        // What a recorded failure needs is a guess, from which no such figure should follow.
        if run.summary.cause().is_some() {
            self.note += " How much it needs is a guess, so more may be wanted.";
        } else if let Some(growth) = growth_that_fails(changed) {
            self.fails_again_at = Some(growth);
            let growth = wording::decimal(growth, 1);
            self.note += &format!(" It fails again at {growth} times the data.");
        }
    }
}

/// The best first, down to those that do not help. `run` may be the recorded run that the scenario
/// was imported from: before and after are both simulated, so that only the remedy differs.
pub(crate) fn remedies(scenario: &Scenario, run: &Run, finding: &Finding) -> Vec<Remedy> {
    if scenario.is_pool() {
        return ranked(pooled::remedies(scenario, run, finding).unwrap_or_default());
    }
    tried(scenario, run, candidates::list(scenario, run, finding))
}

/// The remedy that helps most among those that take no setting.
pub(super) fn best_change_of_code(
    scenario: &Scenario,
    run: &Run,
    finding: &Finding,
) -> Option<Remedy> {
    let is_code =
        |(path, _): &Patch| path.starts_with("job.rounds") || path.starts_with("job.pins");
    // A narrower cache is another job, which nobody has written yet.
    let is_at_hand = |patch: &Patch| is_code(patch) && !patch.0.ends_with(".size");
    let mut candidates = candidates::list(scenario, run, finding);
    candidates.retain(|it| scenario.recorded.is_some() && it.patches.iter().all(is_at_hand));
    tried(scenario, run, candidates).into_iter().find(|remedy| remedy.helps)
}

fn tried(scenario: &Scenario, run: &Run, candidates: Vec<Candidate>) -> Vec<Remedy> {
    let before = if candidates.is_empty() { None } else { Trial::of(scenario) };
    let Some(before) = before else { return Vec::new() };
    let (variations, vocabulary) = (Variations::of(scenario), Vocabulary::of(scenario));
    // A candidate that goes over a limit is no remedy.
    let results = parallel::map(&candidates, |candidate| {
        let changed = variations.with(&candidate.patches).ok()?;
        Some((Trial::of(&changed)?, changed))
    });
    let mut remedies = Vec::new();
    let mut memory_has_cured = false;
    for (candidate, result) in candidates.into_iter().zip(results) {
        let adds_memory = candidate.adds_memory;
        let Some((after, changed)) = result.filter(|_| !(adds_memory && memory_has_cured)) else {
            continue;
        };
        let mut remedy = Remedy::judged(candidate, before, after, scenario);
        remedy.add_range(&changed);
        if vocabulary.is_sparks {
            remedy.in_spark = InSpark::between(scenario, &changed);
        }
        if adds_memory && after.gets_through() {
            memory_has_cured = true;
            if !before.gets_through() {
                remedy.add_headroom(changed, run);
            }
        }
        (remedy.label, remedy.note) = (vocabulary.say(&remedy.label), vocabulary.say(&remedy.note));
        remedies.push(remedy);
    }
    ranked(remedies)
}

fn ranked(mut remedies: Vec<Remedy>) -> Vec<Remedy> {
    order::sort_by_key(&mut remedies, |remedy| order::rising(remedy.after.rank()));
    order::sort_by_key(&mut remedies, |remedy| (!remedy.helps).into());
    remedies
}

fn growth_that_fails(mut scenario: Scenario) -> Option<f64> {
    let scale = scenario.job.scale();
    let mut fails = |growth: f64| {
        scenario.job.scale = Some(scale * growth);
        Some(Trial::of(&scenario)?.outcome != Outcome::Finished)
    };
    let mut failing = 2.0;
    while !fails(failing)? {
        failing *= 2.0;
        if failing > f64::from(1 << DOUBLINGS) {
            return None;
        }
    }
    let mut passing = failing / 2.0;
    for _ in 0..HALVINGS {
        let middle = (passing + failing) / 2.0;
        *(if fails(middle)? { &mut failing } else { &mut passing }) = middle;
    }
    Some(failing)
}

/// Those that help with how to apply them, and the others by name. The JSON has all in full.
pub(crate) fn write_all(remedies: &[Remedy], out: &mut fmt::Formatter) -> fmt::Result {
    const MOST_REMEDIES: usize = 3;
    const MOST_PATCHES: usize = 4;
    let (helping, others) = remedies.split_at(remedies.partition_point(|remedy| remedy.helps));
    let (shown, lesser) = helping.split_at(helping.len().min(MOST_REMEDIES));
    for Remedy { label, note, patches, in_spark, .. } in shown {
        writeln!(out, "  Helps: {label}. {}", wording::printable(note))?;
        let mut lines = [in_spark.arguments(), in_spark.steps.clone()].concat();
        if lines.is_empty() {
            let assignment =
                |(path, value): &Patch| format!("{path}={value}").replace('\'', r"'\''");
            lines.extend(
                patches.iter().take(MOST_PATCHES).map(|it| format!("--set '{}'", assignment(it))),
            );
            let more = patches.len().saturating_sub(MOST_PATCHES) as u64;
            lines.extend(
                (more > 0)
                    .then(|| format!("and {} more, which --json lists", wording::count(more))),
            );
        }
        lines.iter().try_for_each(|line| writeln!(out, "      {}", wording::printable(line)))?;
    }
    for (verdict, rest) in [("Helps less", lesser), ("Does not help", others)] {
        let labels: Vec<_> = rest.iter().map(|remedy| remedy.label.as_str()).collect();
        if !labels.is_empty() {
            writeln!(out, "  {verdict}: {}.", labels.join("; "))?;
        }
    }
    Ok(())
}
