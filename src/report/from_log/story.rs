//! The answer for a scenario from a log. What really happened comes first, then any doubt, and only
//! then a prediction.

use super::FromLog;
use crate::{
    dialect::{self, Dialect, Vocabulary},
    run::{Outcome, Run},
    scenario::FailureCause,
    trial::{self, Likely},
    wording::plural,
};

impl FromLog<'_> {
    /// `usual` gives the answer that any scenario would get, which takes further runs.
    pub fn answer(
        &self,
        message: Option<&str>,
        likely: Option<&Likely>,
        usual: impl FnOnce() -> String,
    ) -> String {
        let Self { scenario, log, run, is_what_if } = *self;
        let at_failure = self.at_the_failure(run);
        if !is_what_if {
            let prediction = log.failure.is_none().then(usual).map(|it| format!(" {it}"));
            return dialect::recorded_answer(scenario, message).join(" ")
                + &prediction.unwrap_or_default();
        }
        let mut sentences = Vec::from_iter(dialect::warning(scenario));
        let threat = trial::threat(scenario).filter(|_| run.summary.outcome != Outcome::Failed);
        sentences.extend(threat.map(|threat| {
            format!(
                "{} What follows holds only if it does not.",
                Dialect::of(scenario).threat(threat)
            )
        }));
        match at_failure {
            Some(sentence) => sentences.push(sentence),
            None => {
                sentences.push(usual());
                sentences.extend(log.failure.as_ref().filter(|_| likely.is_some()).map(|_| {
                    "That rests on a guess of what the failed task needs, and leaves out any later \
                     job that never ran."
                        .into()
                }));
                sentences.extend(likely.and_then(Likely::sentence));
                sentences
                    .extend(self.range_over_victims().map(|it| Vocabulary::of(scenario).say(&it)));
            }
        }
        sentences.extend(self.cautions());
        sentences.push(dialect::recorded_fate(scenario, log));
        sentences.join(" ")
    }

    /// For a run that ends at the recorded failure, or where the log's knowledge does.
    fn at_the_failure(&self, run: &Run) -> Option<String> {
        let (summary, failure) = (&run.summary, self.log.failure.as_ref()?);
        let vocabulary = Vocabulary::of(self.scenario);
        match (summary.outcome, summary.cause()) {
            (Outcome::CutOff, _) => Some(format!(
                "The job gets past its failure, if the guess of what the task needs is right. It \
                 has no finishing time: the log holds {} that had started, and nothing of the \
                 work that was still to come.",
                plural(self.log.totals.task_attempts as u64, "task"),
            )),
            (_, Some(cause)) if cause == failure.cause => {
                let (because, advice) =
                    (vocabulary.say(cause.in_words()), vocabulary.advice(cause));
                Some(match self.may_be_cured_unseen() {
                    true => format!(
                        "Smaller tasks may get the job past its failure, but the log cannot show \
                         whether they would. The simulation still stops where {because}. {advice}"
                    ),
                    false => format!("The job still fails, because {because}. {advice}"),
                })
            }
            _ => None,
        }
    }

    /// Whether the failed round was cut finer, and what its piece ran out of is not simulated.
    fn may_be_cured_unseen(&self) -> bool {
        use FailureCause::{ContainerMemory, Disk, GpuMemory, Heap};
        self.scenario.job.rounds.iter().zip(&self.run.rounds).any(|(written, ran)| {
            let failure = written.failure.as_ref().filter(|it| it.needs.is_none());
            let recorded = written.times.as_ref().map_or(usize::MAX, |times| times.len());
            failure.is_some_and(|it| matches!(it.cause, Heap | ContainerMemory | GpuMemory | Disk))
                && ran.pieces as usize > recorded
        })
    }
}
