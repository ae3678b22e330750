//! Brings what any release saved to today's form, as it is read. Nothing else knows of older forms.
//!
//! The document is not checked yet, so whatever is malformed is left for the checks to refuse.

#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scenario, Totals, path, reader::Reader};
use crate::units::Time;

pub(super) fn upgrade(json: &mut Value) {
    let pooled = 0..json["jobs"].as_array().map_or(0, Vec::len);
    for owner in [String::new()].into_iter().chain(pooled.map(|place| format!("jobs[{place}]"))) {
        let mut saved = Saved { json, owner };
        saved.add_the_log();
        saved.take_the_fingerprint_out_of_the_check();
        saved.restore_times_of_failure();
    }
}

/// One job of a document. Paths start from the object that has its `job` and `recorded`.
struct Saved<'a> {
    json: &'a mut Value,
    owner: String,
}

impl Saved<'_> {
    /// The first release's `recorded` had only `workers`, and `elapsed` if the run had finished.
    fn add_the_log(&mut self) {
        const LACKING: &str = "The first release of Piecework saved this scenario, and kept only the \
            run's size and time. Its totals are counted from its own tasks, as one job, and it was \
            never checked against its log; import the log again.";
        if !self.get("recorded.workers").is_number() || !self.get("recorded.log").is_null() {
            return;
        }
        let workers = self.get("recorded.workers").clone();
        let Ok(elapsed) = Time::deserialize(Reader(self.get("recorded.elapsed"))) else {
            return self.set("recorded", Value::Null);
        };
        let rounds = self.get("job.rounds").as_array().into_iter().flatten();
        let listed = |round: &Value| Vec::<Time>::deserialize(Reader(&round["times"])).ok();
        let times: Vec<_> = rounds.filter_map(listed).flatten().collect();
        let totals = Totals {
            elapsed: Some(elapsed.seconds()),
            task_attempts: times.len(),
            task_seconds: times.iter().map(|time| time.seconds()).sum(),
            jobs: 1,
            stage_attempts: self.get("job.rounds").as_array().map_or(0, Vec::len),
            successful_tasks: times.len(),
            executors_peak: workers.as_u64().unwrap_or_default() as usize,
        };
        let threads = self.json["cluster"].get("threads").cloned().unwrap_or(json!(1));
        let log = json!({
            "outcome": "finished", "totals": totals, "most_executors": workers, "gaps": [LACKING],
            "evidence": { "threads": threads },
        });
        self.set("recorded.log", log);
        self.set("recorded.log.fingerprint", json!(self.as_imported().map(|it| it.fingerprint())));
    }

    /// The second release kept it among what is now the import's own, and may come and go.
    fn take_the_fingerprint_out_of_the_check(&mut self) {
        let fingerprint = self.get("recorded.log.check.fingerprint").clone();
        if !fingerprint.is_null() {
            self.set("recorded.log.check.fingerprint", Value::Null);
            self.set("recorded.log.fingerprint", fingerprint);
        }
    }

    /// In leaving out names, the second release put one such as `round-3` in `failure.after`.
    fn restore_times_of_failure(&mut self) {
        const LOST: &str = "Leaving out names lost how long the task that failed had run, so here \
            the job fails as soon as that task starts, which is too early; ask the sender for a \
            new link.";
        let rounds = self.rounds_with_a_name_for_a_time("job");
        rounds.iter().for_each(|round| self.set(&format!("{round}.failure.after"), Value::Null));
        if let [round] = &rounds[..]
            && let Some(time) = self.time_of_failure()
        {
            self.set(&format!("{round}.failure.after"), json!(time));
        } else if let Some(gaps) = self.get("recorded.log.gaps").as_array().map(Vec::len) {
            rounds
                .iter()
                .for_each(|_| self.set(&format!("recorded.log.gaps[{gaps}]"), json!(LOST)));
        } else {
            rounds.iter().for_each(|round| self.set(&format!("{round}.description"), json!(LOST)));
        }
    }

    fn rounds_with_a_name_for_a_time(&self, parent: &str) -> Vec<String> {
        let mut paths = Vec::new();
        let rounds = self.get(parent)["rounds"].as_array().into_iter().flatten();
        for (place, round) in rounds.enumerate() {
            let path = || format!("{parent}.rounds[{place}]");
            if round["failure"]["after"].as_str().is_some_and(|it| it.starts_with("round-")) {
                paths.push(path());
            } else if round["rounds"].is_array() {
                paths.extend(self.rounds_with_a_name_for_a_time(&path()));
            }
        }
        paths
    }

    /// The fingerprint still holds it, unless more than the number of workers was changed.
    fn time_of_failure(&self) -> Option<Time> {
        let without = self.as_imported()?;
        let mut with = without.clone();
        with.job.rounds.iter_mut().find_map(|round| round.failure.as_mut())?.after = Time::YEAR;
        let fingerprint = without.provenance()?.fingerprint.as_ref()?;
        let seconds = without.number_that_gives(&with, fingerprint)?;
        // An import's times are whole milliseconds, as an arbitrary number all but never is.
        let time = Time(((seconds * 1000.0).round() as u64).saturating_mul(1000));
        (time <= Time::YEAR && time.seconds().to_bits() == seconds.to_bits()).then_some(time)
    }

    /// As far as can be told. A pool's job is no longer as it was imported.
    fn as_imported(&self) -> Option<Scenario> {
        self.owner.is_empty().then_some(())?;
        let mut scenario = Scenario::deserialize(Reader(self.json)).ok()?;
        scenario.cluster.workers = scenario.recorded.as_ref()?.workers;
        Some(scenario)
    }

    fn get(&self, path: &str) -> &Value {
        path::get(self.json, &format!("{}.{path}", self.owner)).unwrap_or(&Value::Null)
    }

    fn set(&mut self, path: &str, value: Value) {
        path::set(self.json, &format!("{}.{path}", self.owner), value).ok();
    }
}
