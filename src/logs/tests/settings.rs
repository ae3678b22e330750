//! Predicts real runs from others of the same job that had other settings, and prints the rows in
//! docs/accuracy.md.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{real_clusters::check_out, scores::*, *};
use crate::fixture::imported;

const HELD_OUT: [&str; 2] = ["report", "heap"];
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
            made.push(Prediction::of(
                &from.series,
                HELD_OUT.contains(&&*from.series),
                &what_if,
                to.elapsed_seconds,
                &same,
            ));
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
    assert!(settings.mean <= 18.0 && settings.has_a_range_that_holds());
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
    // Today's figure. The aim is 18%.
    assert!(score.mean <= 21.0 && score.has_a_range_that_holds());
}

fn variation(name: &str) -> Recording {
    read(Path::new(&format!("{RECORDED}/../variations/{name}.jsonl.zst"))).unwrap().remove(0)
}

/// Its tasks report 25 KiB read of four Parquet files that hold 174 MB, one group of rows each.
#[test]
fn a_scan_is_split_by_the_size_of_its_files_however_little_of_them_is_read() {
    let scenario = imported("variations/window-128m").scenario;
    let tasks =
        |scenario: &Scenario| crate::fixture::reported(scenario, "rounds")[1]["pieces"].clone();
    assert_eq!([1, 2, 4, 8].map(|it| tasks(&with_workers(&scenario, it))), [2, 2, 4, 4]);
}

#[test]
fn a_run_that_is_learned_from_is_reproduced() {
    let cases = [
        ("sql-64", "sql-250", "spark.sql.shuffle.partitions=250"),
        ("udf-1000", "udf-8", "spark.sql.shuffle.partitions=8"),
        ("split-128m", "split-2m", "spark.sql.files.maxPartitionBytes=2m"),
    ];
    let runs = variations();
    let real = |name: &str| runs.iter().find(|run| run.name == name).unwrap().elapsed_seconds;
    for (own, other, setting) in cases {
        let learned = import(&variation(own), Scope::Application, &[&variation(other)]);
        let learned = learned.unwrap().scenario;
        let as_the_other = elapsed(&configured(&learned, &[setting.into()]));
        assert!(error(elapsed(&learned), real(own)) <= 5.0, "{own}");
        assert!(error(as_the_other, real(other)) <= 5.0, "{other}: {as_the_other}");
    }
}

#[test]
fn a_size_between_two_runs_takes_a_time_between_theirs() {
    let [small, large] = ["cliff-w1", "cliff-w4"].map(recording);
    for (own, other) in [(&small, &large), (&large, &small)] {
        let learned = import(own, Scope::Application, &[other]).unwrap().scenario;
        let [one, two, four] = [1, 2, 4].map(|it| elapsed(&with_workers(&learned, it)));
        let real = |log| whole(log).scenario.recorded.unwrap().elapsed.seconds();
        assert!(
            error(one, real(&small)) <= 5.0 && error(four, real(&large)) <= 5.0,
            "{one} {four}"
        );
        assert!(four < two && two < one, "{two}");
    }
}

#[test]
fn a_setting_that_would_do_nothing_or_is_misspelt_is_named() {
    let job = imported("variations/rdd-8").scenario;
    let configure = |setting: &str| crate::dialect::configure(&job, &[setting]);
    let in_vain = configure("spark.sql.shuffle.partitions=64").unwrap();
    assert_eq!((in_vain.patches.len(), in_vain.remarks.len()), (0, 1));
    let refusal = |setting| configure(setting).unwrap_err().to_string();
    assert!(refusal("spark.executor.core=2").ends_with("did you mean spark.executor.cores?"));
    assert!(refusal("spark.executor.cores=two").contains("a whole number from 1"));
    assert!(refusal("spark.executor.cores").contains("KEY=VALUE"));
}

#[test]
fn a_setting_whose_effect_the_log_cannot_tell_is_refused() {
    let mut job = imported("variations/rdd-8").scenario;
    job.cluster.autoscale = Some(Default::default());
    let setup = job.recorded.as_mut().and_then(|it| it.log.setup.as_mut()).unwrap();
    setup.submission.has_gpus = true;
    let refusal = |settings: &[&str]| crate::dialect::configure(&job, settings).err();
    let off = "spark.dynamicAllocation.enabled=false";
    assert!(refusal(&[off]).unwrap().to_string().contains("spark.executor.instances"));
    assert!(refusal(&[off, "spark.executor.instances=3"]).is_none());
    assert!(refusal(&["spark.executor.cores=32"]).unwrap().to_string().contains("GPUs"));
}

#[test]
fn sizes_are_read_as_spark_reads_them() {
    let job = imported("variations/sql-8").scenario;
    for written in ["2g", "2G", "2gb", "2048", "2048m"] {
        let changed = configured(&job, &[format!("spark.executor.memory={written}")]);
        assert_eq!(changed.cluster.memory.unwrap().size, Bytes::mebibytes(2048), "{written}");
    }
}
