//! The words in which a scenario's results are told: the engine's own for one made from a log.

use crate::{
    figure::Figure,
    scenario::{FailureCause, Scenario},
    wording::capitalized,
};

/// Each of our nouns, and Spark's. A thread is a slot and not a core, since a task may take several.
const SPARK: [(&str, &str); 6] = [
    ("worker", "executor"),
    ("piece", "task"),
    ("round", "stage"),
    ("thread", "slot"),
    ("coordinator", "driver"),
    ("pin", "cache"),
];

/// The same for MapReduce. What is said only of logs is written in Spark's nouns, so they are here too.
const HADOOP: [(&str, &str); 8] = [
    ("worker", "container"),
    ("executor", "container"),
    ("piece", "task"),
    ("round", "phase"),
    ("stage", "phase"),
    ("thread", "slot"),
    ("coordinator", "application master"),
    ("driver", "application master"),
];

type Nouns = &'static [(&'static str, &'static str)];

#[derive(Default)]
pub(crate) struct Vocabulary<'a> {
    /// At most one of these holds.
    pub is_sparks: bool,
    pub is_hadoops: bool,
    /// For a MapReduce job that failed: whether it did so in a reducer.
    has_failed_reducer: bool,
    /// The user's own names and descriptions that hold one of our nouns, and must stay as written.
    kept: Vec<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let is_hadoops = scenario.log_engine() == Some(crate::scenario::LogEngine::Hadoop);
        let is_sparks = scenario.recorded.is_some() && !is_hadoops;
        let failure = scenario.provenance().and_then(|log| log.failure.as_ref());
        let has_failed_reducer = failure.is_some_and(|it| it.stage > Some(0));
        let mut vocabulary = Self { is_sparks, is_hadoops, has_failed_reducer, kept: Vec::new() };
        let (nouns, kept) = (vocabulary.nouns(), &mut vocabulary.kept);
        if !nouns.is_empty() {
            for round in scenario.job.all_rounds() {
                kept.extend([Some(&*round.name), round.description.as_deref()].iter().flatten());
            }
            kept.extend(scenario.job.pins.iter().map(|pin| &*pin.name));
            kept.retain(|name| name.split(is_between_words).any(|it| theirs(nouns, it).is_some()));
        }
        vocabulary
    }

    /// For what is said of logs without a scenario, which is in Spark's nouns to begin with.
    pub fn of_logs(is_hadoops: bool) -> Self {
        Self { is_hadoops, ..Self::default() }
    }

    fn nouns(&self) -> Nouns {
        match (self.is_sparks, self.is_hadoops) {
            (true, _) => &SPARK,
            (_, true) => &HADOOP,
            _ => &[],
        }
    }

    /// What bears on a recorded failure.
    pub fn advice(&self, cause: FailureCause) -> String {
        let task = if self.has_failed_reducer { "reduce" } else { "map" };
        if self.is_hadoops {
            crate::dialect::hadoop::advice(cause, task)
        } else {
            cause.advice().into()
        }
    }

    pub fn figure(&self, mut figure: Figure) -> Figure {
        if !self.nouns().is_empty() {
            figure.reword(&|text| self.say(text));
        }
        figure
    }

    pub fn say(&self, text: &str) -> String {
        if self.nouns().is_empty() {
            return text.into();
        }
        let (mut said, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(first) = rest.chars().next() {
            let kept = self.kept.iter().find(|name| rest.starts_with(**name)).map(|it| it.len());
            let word = rest.find(is_between_words).unwrap_or(rest.len());
            let (taken, after) = rest.split_at(kept.unwrap_or(word.max(first.len_utf8())));
            // Such as cluster.workers or worker.py.
            let is_in_a_path = said.ends_with('.')
                || after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
            match theirs(self.nouns(), taken).filter(|_| kept.is_none() && !is_in_a_path) {
                Some(word) => {
                    let article = said.rsplit(' ').nth(1).filter(|_| said.ends_with(' '));
                    match (article, word.starts_with(['a', 'e'])) {
                        (Some("a" | "A"), true) => said.insert(said.len() - 1, 'n'),
                        (Some("an" | "An"), false) => _ = said.remove(said.len() - 2),
                        _ => {}
                    }
                    said += &word;
                }
                None => said += taken,
            }
            rest = after;
        }
        said
    }
}

fn is_between_words(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

fn theirs(nouns: Nouns, word: &str) -> Option<String> {
    let (singular, ending) = word.strip_suffix('s').map_or((word, ""), |stem| (stem, "s"));
    let (_, theirs) = nouns.iter().find(|(ours, _)| ours.eq_ignore_ascii_case(singular))?;
    let theirs = format!("{theirs}{ending}");
    Some(if word.starts_with(char::is_uppercase) { capitalized(&theirs) } else { theirs })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_become_sparks_but_paths_and_the_users_names_stay() {
        let spark =
            Vocabulary { is_sparks: true, kept: vec!["round trips"], ..Vocabulary::default() };
        assert_eq!(
            spark.say("A worker runs 3 pieces of round trips. Pieces cost 2 worker-minutes."),
            "An executor runs 3 tasks of round trips. Tasks cost 2 executor-minutes."
        );
        let untouched = "cluster.workers, job.piece_cost, worker.py:12 and a networker, around é";
        assert_eq!(spark.say(untouched), untouched);
    }

    #[test]
    fn our_nouns_and_sparks_become_hadoops() {
        assert_eq!(
            Vocabulary::of_logs(true).say("An executor waits for a driver. Stages have 2 workers."),
            "A container waits for an application master. Phases have 2 containers."
        );
    }
}
