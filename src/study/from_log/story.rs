//! The answer for a scenario from a log. What really happened comes first, then any doubt, and only
//! then a prediction.

use super::{FromLog, Likely, cautions, check, recorded_time};
use crate::{
    run::{Outcome, Run},
    scenario::{FailureCause, LogOutcome, Provenance, RecordedFailure, Scenario},
    study::Vocabulary,
    wording::{count, duration, percent, plural, printable},
};

fn executors(log: &Provenance) -> String {
    match (log.most_executors, log.events.is_empty()) {
        (0 | 1, _) => "one executor".into(),
        (most, true) => format!("{} executors", count(most.into())),
        (most, false) => format!("up to {} executors", count(most.into())),
    }
}

fn place(log: &Provenance, failure: &RecordedFailure) -> String {
    match (failure.stage.zip(failure.task), &log.mapreduce) {
        (None, _) => String::new(),
        (Some((stage, task)), None) => format!(", in task {task} of stage {stage}"),
        (Some((0, task)), Some(_)) => format!(", in map {task}"),
        (Some((_, task)), Some(_)) => format!(", in reducer {task}"),
    }
}

/// What became of the real run, to follow "the run".
fn fate(scenario: &Scenario, log: &Provenance) -> String {
    let (time, executors) = (duration(recorded_time(scenario).seconds()), executors(log));
    let scales =
        scenario.cluster.autoscale.is_some() && log.most_executors > 1 && log.events.is_empty();
    let executors = if scales { format!("up to {executors}") } else { executors };
    let fate = match (&log.failure, log.outcome) {
        (Some(failure), _) => {
            format!(
                "failed after {time}{}, because {}",
                place(log, failure),
                failure.cause.in_words()
            )
        }
        (_, LogOutcome::CutOff) => {
            format!("is cut off at {time}, where its log stops with work still going on")
        }
        _ => format!("finished in {time} on {executors}"),
    };
    Vocabulary::of(scenario).say(&fate)
}

/// What happened, and how near the simulation comes. `message` is the log's own.
pub(crate) fn recorded_answer(scenario: &Scenario, message: Option<&str>) -> String {
    let Some(log) = scenario.provenance() else { return String::new() };
    let mut sentences = vec![format!("The recorded run {}.", fate(scenario, log))];
    let message = message.map(|it| it.trim_end_matches('.')).filter(|it| !it.is_empty());
    sentences.extend(message.map(|message| format!("The log says: \"{}\".", printable(message))));
    sentences.extend(log.failure.as_ref().map(|it| Vocabulary::of(scenario).advice(it.cause)));
    sentences.extend(log.events.iter().cloned());
    let miss = check::miss(scenario);
    let agreement = match (log.outcome, miss.abs() < 0.01) {
        (LogOutcome::Failed, _) => "The simulation fails there too.".into(),
        (_, true) => "The simulation comes within 1% of that time.".into(),
        _ if miss < 0.0 => format!("The simulation takes {} less.", percent(-miss)),
        _ => format!("The simulation takes {} more.", percent(miss)),
    };
    sentences.push(check::warning(scenario).unwrap_or(agreement));
    sentences.join(" ")
}

/// The lines that go under an exported figure, so that nobody takes a prediction for a fact.
pub(crate) fn caption(scenario: &Scenario, is_recorded: bool) -> Vec<String> {
    if scenario.is_pool() {
        return crate::study::pool::origins(scenario);
    }
    let Some(log) = scenario.provenance() else { return Vec::new() };
    let source =
        if is_recorded { "Recorded in" } else { "Simulated, not measured: a prediction from" };
    let kind = if log.mapreduce.is_some() { "MapReduce history" } else { "Spark log" };
    let mut lines = vec![format!("{source} a {kind}, whose run {}.", fate(scenario, log))];
    lines.extend(check::warning(scenario).filter(|_| !is_recorded));
    lines.extend(log.gaps.iter().map(|gap| format!("Missing: {gap}")));
    let assumptions = log.assumptions.iter().filter(|_| !is_recorded);
    lines.extend(assumptions.map(|assumption| format!("Assumed: {}", assumption.text)));
    lines
}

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
            return recorded_answer(scenario, message) + &prediction.unwrap_or_default();
        }
        let mut sentences = Vec::from_iter(check::warning(scenario));
        let threat = cautions::threat(scenario).filter(|_| run.summary.outcome != Outcome::Failed);
        sentences.extend(
            threat.map(|threat| format!("{threat} What follows holds only if it does not.")),
        );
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
        sentences.push(format!("The recorded run {}.", fate(scenario, log)));
        sentences.join(" ")
    }

    /// For a run that ends at the recorded failure, or where the log's knowledge does.
    fn at_the_failure(&self, run: &Run) -> Option<String> {
        let (summary, failure) = (&run.summary, self.log.failure.as_ref()?);
        let vocabulary = Vocabulary::of(self.scenario);
        match (summary.outcome, summary.cause) {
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
