//! The batch simulator, held by cases worked out by hand and by invariants over generated ones.

mod contention;
pub(super) mod generator;
mod growth;
pub(crate) mod invariants;
mod limits;
mod memory;
mod piece_count;
mod pins;
mod pool;
pub(crate) mod pool_invariants;
mod reclaim;
mod recorded;
mod short_cuts;
mod slow_start;
mod speculation;
mod unequal;

use serde_json::{Value, json};

use crate::{
    run::{Outcome, Run},
    scenario::Document,
    sim,
    units::{Bytes, Time},
};

struct Case(Document);

impl Case {
    fn new(cluster: Value, rounds: Value) -> Self {
        let scenario =
            json!({ "version": 1, "cluster": cluster, "job": { "rounds": rounds }, "changes": [] });
        Self(Document::from_text(&scenario.to_string()).unwrap())
    }

    /// One round of equal pieces on one-thread workers.
    fn even(workers: u32, pieces: u32, time: u32) -> Self {
        Self::new(json!({ "workers": workers }), json!([round("scan", pieces, time)]))
    }

    fn with(&self, path: &str, value: impl Into<Value>) -> Self {
        let mut document = self.0.clone();
        document.set(path, value.into()).unwrap();
        Self(document)
    }

    fn change(&self, change: Value) -> Self {
        self.with("changes", json!([change]))
    }

    fn run(&self) -> Run {
        sim::simulate(&self.0.scenario().unwrap()).unwrap()
    }

    fn outcome(&self) -> Outcome {
        self.run().summary.outcome
    }

    /// Of a job that must finish.
    #[track_caller]
    fn elapsed(&self) -> f64 {
        let summary = self.run().summary;
        assert_eq!(summary.outcome, Outcome::Finished, "{:?}", summary.reason);
        summary.end.seconds()
    }

    fn bill(&self) -> f64 {
        self.run().summary.worker_seconds()
    }

    fn owed_wait(&self) -> Option<f64> {
        self.run().summary.owed_wait.map(Time::seconds)
    }

    /// In flight, held output and pins.
    fn lost(&self) -> [f64; 3] {
        let lost = self.run().summary.ledger.lost;
        [lost.in_flight, lost.held_output, lost.cached].map(|time| time.seconds())
    }

    fn piece_counts(&self) -> Vec<u32> {
        self.run().rounds.iter().map(|round| round.pieces).collect()
    }

    fn round_times(&self) -> Vec<f64> {
        let rounds = self.run().rounds;
        rounds.iter().map(|it| (it.finished.unwrap() - it.started.unwrap()).seconds()).collect()
    }
}

fn round(name: &str, pieces: u32, time: u32) -> Value {
    json!({ "name": name, "pieces": pieces, "time": time })
}

fn gibibytes(size: Bytes) -> f64 {
    size.0 as f64 / f64::from(1 << 30)
}
