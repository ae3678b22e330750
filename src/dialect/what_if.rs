//! The answer for a what-if of a log: any doubt first, then the prediction, then what really happened.

use super::{Dialect, recorded_fate, warning};
use crate::{
    diagnose::what_if::{AtTheFailure, Caution, Unheeded},
    run::{Outcome, Run},
    scenario::{Provenance, Scenario},
    trial::{self, Likely},
    wording::{count, duration},
};

pub(crate) enum Prediction<'a> {
    AtTheFailure(AtTheFailure),
    /// The answer that any scenario would get.
    Usual(Vec<String>, Option<&'a Likely>),
}

pub(crate) fn what_if_answer(
    scenario: &Scenario,
    log: &Provenance,
    run: &Run,
    prediction: Prediction,
    cautions: &[Caution],
) -> Vec<String> {
    let (dialect, mut sentences) = (Dialect::of(scenario), Vec::from_iter(warning(scenario)));
    if let Some(threat) = trial::threat(scenario).filter(|_| run.summary.outcome != Outcome::Failed)
    {
        sentences
            .extend([dialect.threat(threat), "What follows holds only if it does not.".into()]);
    }
    match prediction {
        Prediction::AtTheFailure(ending) => sentences.extend(dialect.at_the_failure(ending, log)),
        Prediction::Usual(usual, likely) => {
            sentences.extend(usual);
            sentences.extend(log.failure.as_ref().and(likely).map(|_| {
                "That rests on a guess of what the failed task needs, and leaves out any later job \
                 that never ran."
                    .into()
            }));
            sentences.extend(likely.and_then(Likely::sentence));
        }
    }
    sentences.extend(cautions.iter().map(|&caution| dialect.caution(caution)));
    sentences.push(recorded_fate(scenario, log));
    sentences
}

impl Dialect {
    fn at_the_failure(self, ending: AtTheFailure, log: &Provenance) -> Vec<String> {
        match ending {
            AtTheFailure::Past => vec![
                "The job gets past its failure, if the guess of what the task needs is right.".into(),
                format!(
                    "It has no finishing time: the log holds {} that had started, and nothing of \
                     the work that was still to come.",
                    self.piece.count(log.totals.task_attempts as u64),
                ),
            ],
            AtTheFailure::MayBeCured(cause) => vec![
                "Smaller tasks may get the job past its failure, but the log cannot show whether they would.".into(),
                format!("The simulation still stops where {}.", self.cause(cause)),
                self.bearing(cause),
            ],
            AtTheFailure::StillFails(cause) => {
                vec![format!("The job still fails, because {}.", self.cause(cause)), self.bearing(cause)]
            }
        }
    }

    fn caution(self, caution: Caution) -> String {
        let against = |before: u64, said: String| match before {
            0 => "where it had none".into(),
            _ => format!("against {said} as recorded"),
        };
        match caution {
            Caution::Victims { range, are_machines } => {
                let [least, most] = range.map(|it| duration(it.seconds()));
                let which = if are_machines { "machine" } else { self.worker.0 };
                format!("It takes {least} to {most}, depending on which {which}s go.")
            }
            Caution::Spill([now, before]) => {
                format!("It has {} of spill, {}.", now.said(), against(before.0, before.said()))
            }
            Caution::Misses([now, before]) => {
                format!("Its misses of the cache come to {}, {}.", count(now), against(before, count(before)))
            }
            Caution::FullerHeap => "Each heap holds more data, and the log cannot show whether it fits.".into(),
            Caution::NoDifference => "This change makes no difference to the simulated run.".into(),
            Caution::Ignored(field) => match field {
                Unheeded::Split => "The split size is ignored: the log has no scan whose splits can be worked out.",
                Unheeded::Adaptive => "Adaptive execution is ignored: the log has no shuffle that it is known to merge.",
                Unheeded::Reducers => "The number of reducers is ignored: none ran in this history.",
                Unheeded::Partitions => "The number of shuffle partitions is ignored: no stage of the log took its count from it.",
                Unheeded::HiddenSize => "A platform's hidden task size is ignored for a log.",
            }
            .into(),
        }
    }
}
