//! From the trials of a finished search to a few options, and the sentence that recommends one.

use super::{Search, goal::Goal};
use crate::{
    dialect::Vocabulary,
    trial::measure::Status,
    wording::{duration, plural},
};

/// An option that is not recommended is shown only if it beats those before it by this factor.
const DISTINCT: f64 = 0.9;

pub(super) struct Choice {
    /// A place among the trials.
    pub trial: usize,
    pub goal: &'static str,
    pub label: String,
}

fn leave() -> Choice {
    Choice { trial: 0, goal: "leave", label: "Leave it as it is".into() }
}

impl Search {
    /// The recommended one first, with what must be said before it.
    pub(super) fn choices(&self) -> (Vec<Choice>, String) {
        let (trials, now) = (&self.trials, &self.trials[0]);
        if now.measure.elapsed.is_none() {
            return self.rescues();
        }
        let choose = |goal: Goal| {
            Some(Choice { trial: goal.choice(trials)?, goal: goal.id(), label: goal.label() })
        };
        let burden = |choice: &Choice| trials[choice.trial].surely(now).iter().product::<f64>();
        let (first, preface) = match self.deadline {
            Some(deadline) => match choose(Goal::Deadline(deadline)) {
                Some(choice) => (choice, String::new()),
                None => self.nearest_to(deadline),
            },
            None => {
                let free = [Goal::SameSpeed, Goal::SameCost].into_iter().filter_map(choose);
                (
                    free.min_by(|a, b| burden(a).total_cmp(&burden(b))).unwrap_or_else(leave),
                    String::new(),
                )
            }
        };
        let (first, preface) = match (first.trial, self.deadline) {
            (0, Some(_)) if preface.is_empty() => (
                leave(),
                "It meets the deadline, and no setting tried does so for clearly less.".into(),
            ),
            (0, None) => (
                leave(),
                "No setting tried is clearly cheaper at today's speed, or faster at today's cost."
                    .into(),
            ),
            (0, _) => (leave(), preface),
            _ => (first, preface),
        };
        let mut choices = vec![first];
        for choice in Goal::all(self.deadline).into_iter().filter_map(choose) {
            let trial = &trials[choice.trial];
            let adds_to = |other: &Choice| {
                let other = &trials[other.trial];
                trial.time() < DISTINCT * other.time() || trial.cost < DISTINCT * other.cost
            };
            if choice.trial != 0 && choices.iter().all(adds_to) {
                choices.push(choice);
            }
        }
        (choices, preface)
    }

    /// For a deadline that no plan is sure to meet.
    fn nearest_to(&self, deadline: f64) -> (Choice, String) {
        let trial = Goal::Fastest.choice(&self.trials).unwrap_or(0);
        let how = if self.trials[trial].time() <= deadline { "is sure to meet" } else { "meets" };
        let choice = Choice { trial, goal: Goal::Fastest.id(), label: Goal::Fastest.label() };
        (choice, format!("No setting tried {how} the deadline of {}.", duration(deadline)))
    }

    /// For a job that does not finish.
    fn rescues(&self) -> (Vec<Choice>, String) {
        let scenario = &self.variations.scenario;
        let gets_through = |plan| {
            let place = self.trials.iter().position(|trial| trial.plan == plan)?;
            matches!(self.trials[place].measure.status, Status::Finished | Status::CutOff)
                .then_some(place)
        };
        let failure = scenario.provenance().and_then(|log| log.failure.as_ref());
        let (fate, vocabulary) =
            (self.trials[0].measure.status.fate(scenario), Vocabulary::of(scenario));
        let mut preface = match failure {
            Some(it) => format!("The job failed because {}.", vocabulary.say(it.cause.in_words())),
            None => format!("As it is, the job {fate}."),
        };
        if self.trials[0].measure.status == Status::CutOff {
            return (
                Vec::new(),
                preface + " These settings get past that, and the log holds nothing of the rest.",
            );
        }
        let mut choices = Vec::new();
        for steps in self.levers.rescues(scenario) {
            let mut passing = steps.into_iter().filter_map(gets_through);
            let Some(least) = passing.next() else { continue };
            // What a recorded failure needed is a guess, so the next step up comes first.
            let spare = passing.next().filter(|_| failure.is_some());
            let rescue = |trial, label: &str| Choice { trial, goal: "finish", label: label.into() };
            choices.extend(spare.map(|it| rescue(it, "Past the failure, with room to spare")));
            choices.push(rescue(least, "The least that gets past the failure"));
        }
        preface += &match (choices.is_empty(), failure) {
            (true, Some(failure)) => format!(" {}", vocabulary.advice(failure.cause)),
            (true, None) => format!(
                " None of {} tried changes that.",
                plural(self.trials.len() as u64 - 1, "other setting")
            ),
            (false, Some(_)) => {
                " How much it needs is a guess, which only a run can settle.".into()
            }
            (false, None) => String::new(),
        };
        (choices, preface)
    }
}
