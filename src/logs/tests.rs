//! Imports of real runs, and of small recordings built here.

mod accuracy;
mod built;
mod causes;
mod histories;
mod mechanisms;
mod operators;
mod public;
mod real;
mod real_clusters;
mod real_histories;
mod scores;
mod settings;
mod sharing;
mod simple_methods;

use std::{fs::File, path::Path};

use super::{
    notes::{Assumed, Event},
    recording::{Gap, Millis},
    statistics::*,
    *,
};
use crate::{
    logs,
    scenario::{Output, Round, Scenario},
    sim,
    units::{Bytes, Time},
};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/recorded");

fn read(path: &Path) -> Result<Vec<Recording>, logs::LogError> {
    let entries = walkdir::WalkDir::new(path).into_iter().map(Result::unwrap);
    let sources = entries.filter(|entry| entry.file_type().is_file()).map(|entry| logs::Source {
        name: entry.path().to_string_lossy().into(),
        len: entry.metadata().unwrap().len(),
        open: Box::new(move || Ok(Box::new(File::open(entry.path())?))),
    });
    logs::read(sources.collect(), &mut |_, _| {})
}

fn recording(name: &str) -> Recording {
    read(Path::new(&format!("{RECORDED}/{name}.jsonl.zst"))).unwrap().remove(0)
}

fn whole(log: &Recording) -> Import {
    part(log, Scope::Application).unwrap()
}

fn part(log: &Recording, scope: Scope) -> Result<Import, Error> {
    import(log, scope, &[]).map(crate::dialect::with_notes)
}

impl Import {
    fn totals(&self) -> crate::scenario::Totals {
        self.scenario.provenance().unwrap().totals
    }

    fn assumes(&self, assumed: Assumed) -> bool {
        self.notes.assumed.contains(&assumed)
    }
}

fn elapsed(scenario: &Scenario) -> f64 {
    sim::summarize(scenario).unwrap().end.seconds()
}

fn with_workers(scenario: &Scenario, workers: u32) -> Scenario {
    let mut what_if = scenario.clone();
    what_if.cluster.workers = workers;
    what_if
}

/// The absolute error, in per cent.
fn error(predicted: f64, actual: f64) -> f64 {
    100.0 * (predicted / actual - 1.0).abs()
}
