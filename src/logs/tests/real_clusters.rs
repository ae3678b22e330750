//! Predicts other people's runs on real clusters from one another, and prints the table in
//! docs/accuracy.md. The logs are read from their repositories and never kept.

use std::{io::Cursor, process::Command, sync::Arc};

use serde::Deserialize;

use super::{scores::*, simple_methods::*, *};

#[derive(Deserialize)]
struct Series {
    name: String,
    /// Not looked at while the mechanisms were chosen.
    held_out: bool,
    repository: String,
    commit: String,
    runs: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    workers: u32,
    data: f64,
    /// The median of the run's repeats.
    seconds: f64,
}

const KINDS: [&str; 4] = [
    "The log's own run",
    "Half or twice the executors",
    "Up to four times more or less data",
    "A third size, from two logs",
];

pub(super) fn check_out(folder: &Path, repository: &str, commit: &str, path: &str) -> Recording {
    let clone = folder.join(repository.replace('/', "+"));
    let clone = Some(clone.join("repo")).filter(|inner| inner.exists()).unwrap_or(clone);
    let blob = format!("{commit}:{path}");
    let shown = Command::new("git").arg("-C").arg(&clone).args(["show", &blob]).output().unwrap();
    assert!(shown.status.success(), "{} does not hold {blob}", clone.display());
    let bytes = Arc::<[u8]>::from(shown.stdout);
    let source = logs::Source {
        name: path.into(),
        len: bytes.len() as u64,
        open: Box::new(move || Ok(Box::new(Cursor::new(bytes.clone())))),
    };
    logs::read(vec![source], &mut |_, _| {}).unwrap().remove(0)
}

fn apart(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

fn predictions(folder: &Path, series: &Series, made: &mut [Vec<Prediction>; 4]) {
    let runs = &series.runs;
    let logs: Vec<_> = runs
        .iter()
        .map(|entry| check_out(folder, &series.repository, &series.commit, &entry.path))
        .collect();
    let imports: Vec<_> = logs.iter().map(whole).collect();

    let mut predict = |kind: usize, import: &Import, (from, to): (usize, usize), simple: Vec<_>| {
        let mut scenario = with_workers(&import.scenario, runs[to].workers);
        scenario.job.scale = Some(runs[to].data / runs[from].data);
        let real = if from == to { import.totals().elapsed.unwrap() } else { runs[to].seconds };
        print!("{kind}: {} to {}", runs[from].workers, runs[to].workers);
        made[kind].push(Prediction::of(&series.name, series.held_out, &scenario, real, &simple));
    };
    let workers = |run: usize| f64::from(runs[run].workers);
    let pairs = (0..runs.len()).flat_map(|from| (0..runs.len()).map(move |to| (from, to)));
    for (from, to) in pairs {
        let (import, data) = (&imports[from], runs[to].data / runs[from].data);
        if from == to {
            predict(0, import, (from, to), vec![]);
        } else if data == 1.0 && (1.8..=2.2).contains(&apart(workers(from), workers(to))) {
            let replay = ("slot replay", slot_replay(import, runs[to].workers));
            let spread = ("even spread", even_spread(import, runs[to].workers));
            predict(1, import, (from, to), vec![replay, spread]);
        } else if workers(from) == workers(to) && apart(data, 1.0) <= 4.2 {
            predict(2, import, (from, to), vec![("in proportion", runs[from].seconds * data)]);
        }
        let is_between = |&it: &usize| workers(from) < workers(it) && workers(it) < workers(to);
        let middles =
            (0..runs.len()).filter(is_between).filter(|&it| runs[it].data == runs[to].data);
        for middle in middles.filter(|_| data == 1.0 && workers(to) <= 4.0 * workers(from)) {
            for (own, other, target) in [(middle, from, to), (middle, to, from), (from, to, middle)]
            {
                let learned =
                    crate::logs::tests::import(&logs[own], Scope::Application, &[&logs[other]]);
                let learned = learned.unwrap();
                let known = [own, other].map(|run| (workers(run), runs[run].seconds));
                let simple = vec![("Amdahl's law", amdahl(known, workers(target)))];
                predict(3, &learned, (own, target), simple);
            }
        }
    }
}

#[test]
#[ignore = "needs clones of two repositories: ./build.sh accuracy FOLDER"]
fn runs_on_real_clusters_are_predicted() {
    let folder = std::env::var("PIECEWORK_LOGS").expect("PIECEWORK_LOGS names the folder");
    let all: Vec<Series> =
        serde_json::from_str(include_str!("../../../tests/fixtures/real-clusters.json")).unwrap();
    let mut made = Default::default();
    all.iter().for_each(|series| predictions(Path::new(&folder), series, &mut made));
    println!("\n{HEADINGS}");
    let scores = [0, 1, 2, 3].map(|kind| score(KINDS[kind], &made[kind]));
    assert!(scores.iter().zip([2.0, 14.5, 12.0, 13.5]).all(|(score, target)| score.mean <= target));
    // A log's own run is no prediction, and has the least range there is.
    assert!(scores[1..].iter().all(Score::has_a_range_that_holds));
    // The two kinds of size have more jobs to set a width on. They hold 33 of 42 and 33 of 45.
    assert!(scores[1].held_if_left_out >= 0.75 && scores[3].held_if_left_out >= 0.73);
}
