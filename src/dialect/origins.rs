//! What must be said of a pool's jobs that came from logs.

use crate::{
    error::quoted,
    scenario::{LogOutcome, Scenario},
    trial::is_doubtful,
    wording::{duration, plural},
};

const MOST_TOLD: usize = 3;

/// A sentence for each such job, the least trustworthy first.
pub(crate) fn origins(scenario: &Scenario) -> Vec<String> {
    if let Some(replay) = scenario.imported.as_ref().and_then(|it| it.replay.as_ref()) {
        return vec![super::imported::replay(replay)];
    }
    let origin = |place: usize| {
        let (name, recorded) =
            (quoted(&scenario.jobs[place].name), scenario.jobs[place].recorded.as_ref()?);
        let time = duration(recorded.elapsed.seconds());
        let outcome = recorded.log.outcome;
        let mut sentence = match outcome {
            LogOutcome::Finished => {
                format!("Job {name} is a what-if from the log of a run that took {time}.")
            }
            LogOutcome::Failed => {
                format!("Job {name} is a what-if from the log of a run that failed at {time}.")
            }
            LogOutcome::CutOff => {
                format!("Job {name} is only as much as its log holds, which is cut off at {time}.")
            }
        };
        let is_doubted = is_doubtful(&scenario.alone(place).ok()?);
        if is_doubted {
            sentence += " Doubt it: simulated as recorded, it does not match its log.";
        }
        Some((!is_doubted && outcome == LogOutcome::Finished, sentence))
    };
    let (sound, weak): (Vec<_>, Vec<_>) =
        (0..scenario.jobs.len()).filter_map(origin).partition(|it| it.0);
    let mut sentences: Vec<_> = weak.into_iter().chain(sound).map(|it| it.1).collect();
    if sentences.len() > MOST_TOLD {
        let all = plural(sentences.len() as u64, "job");
        sentences.truncate(MOST_TOLD);
        sentences.push(format!("In all, {all} are from logs."));
    }
    sentences
}
