//! Predicts real runs from others of the same job that had other settings, and prints the rows in
//! docs/accuracy.md.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{real_clusters::check_out, scores::*, *};
use crate::fixture::imported;

/// The recorder's own setting for how much data a job reads.
const FILES: &str = "spark.orders.files";

#[derive(Deserialize)]
struct Variation {
    name: String,
    series: String,
    settings: BTreeMap<String, String>,
    elapsed_seconds: f64,
}

#[derive(Deserialize)]
struct Pair {
    job: String,
    held_out: bool,
    repository: String,
    commit: String,
    path: String,
    settings: Vec<String>,
    seconds_before: f64,
    seconds: f64,
}

fn variations() -> Vec<Variation> {
    serde_json::from_str(include_str!("../../../tests/fixtures/variations/runs.json")).unwrap()
}

/// Within a series, and with adaptive execution turned on or off at the same count.
fn ours(of_data: bool) -> Vec<Prediction> {
    let (runs, mut made) = (variations(), Vec::new());
    for from in runs.iter().filter(|run| (run.series == "data") == of_data) {
        let scenario = imported(&format!("variations/{}", from.name)).scenario;
        for to in runs.iter().filter(|to| to.name != from.name) {
            let changed =
                to.settings.iter().filter(|&(key, value)| from.settings.get(key) != Some(value));
            let changed: Vec<_> = changed.map(|(key, value)| format!("{key}={value}")).collect();
            let is_of_one_job =
                [from, to].iter().all(|run| ["sql", "adaptive"].contains(&&*run.series));
            if from.series != to.series && !(is_of_one_job && changed.len() == 1) {
                continue;
            }
            let mut what_if = configured(&scenario, if of_data { &[] } else { &changed });
            let files = |run: &Variation| run.settings[FILES].parse::<f64>().unwrap();
            what_if.job.scale = of_data.then(|| files(to) / files(from));
            print!("{} to {}", from.name, to.name);
            let same = [("no change", from.elapsed_seconds)];
            made.push(Prediction::of(&from.series, false, &what_if, to.elapsed_seconds, &same));
        }
    }
    made
}

#[test]
fn our_jobs_are_predicted_under_other_settings() {
    let (of_settings, of_data) = (ours(false), ours(true));
    println!("\n{HEADINGS}");
    let settings = score("Another setting, on our own host", &of_settings);
    assert!(score("Three times the data, or a third", &of_data).mean <= 18.0);
    assert!(settings.mean <= 18.0 && settings.held >= COVERAGE && settings.held_if_left_out >= 0.7);
}

#[test]
#[ignore = "needs clones of two repositories: ./build.sh accuracy FOLDER"]
fn other_peoples_jobs_are_predicted_under_other_settings() {
    let folder = std::env::var("PIECEWORK_LOGS").expect("PIECEWORK_LOGS names the folder");
    let pairs: Vec<Pair> =
        serde_json::from_str(include_str!("../../../tests/fixtures/real-settings.json")).unwrap();
    let predict = |pair: &Pair| {
        let import =
            whole(&check_out(Path::new(&folder), &pair.repository, &pair.commit, &pair.path));
        print!("{}", pair.settings.join(" "));
        let (what_if, same) =
            (configured(&import.scenario, &pair.settings), [("no change", pair.seconds_before)]);
        Prediction::of(&pair.job, pair.held_out, &what_if, pair.seconds, &same)
    };
    let made: Vec<_> = pairs.iter().map(predict).collect();
    println!("\n{HEADINGS}");
    let score = score("Other reducers or cores", &made);
    assert!(score.mean <= 18.0 && score.held >= COVERAGE);
}
