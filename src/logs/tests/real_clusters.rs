//! Predicts other people's runs on real clusters from one another, and prints the table in
//! docs/accuracy.md. The logs are read from their repositories and never kept.

use std::{io::Cursor, process::Command, sync::Arc};

use serde::Deserialize;

use super::{simple_methods::*, *};
use crate::trial::Likely;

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

struct Prediction {
    kind: &'static str,
    held_out: bool,
    error: f64,
    is_in_range: bool,
    high_over_low: Option<f64>,
    /// The errors of simple methods.
    simple: Vec<(&'static str, f64)>,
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

fn predictions(folder: &Path, series: &Series) -> Vec<Prediction> {
    let runs = &series.runs;
    let logs: Vec<_> = runs
        .iter()
        .map(|entry| check_out(folder, &series.repository, &series.commit, &entry.path))
        .collect();
    let imports: Vec<_> = logs.iter().map(whole).collect();
    let mut made = Vec::new();
    let mut predict = |kind: usize, import: &Import, (from, to): (usize, usize), simple: Vec<_>| {
        let mut scenario = with_workers(&import.scenario, runs[to].workers);
        scenario.job.scale = Some(runs[to].data / runs[from].data);
        let real = if from == to { import.totals().elapsed.unwrap() } else { runs[to].seconds };
        let ours = elapsed(&scenario);
        let likely = Likely::of(&scenario, runs[to].workers, ours).unwrap();
        let miss = error(ours, real);
        println!("{} {}: {from} to {to} is {miss:.0}% off", series.name, KINDS[kind]);
        made.push(Prediction {
            kind: KINDS[kind],
            held_out: series.held_out,
            error: miss,
            is_in_range: likely.high.is_some_and(|high| (likely.low..=high).contains(&real)),
            high_over_low: likely.high.map(|high| high / likely.low),
            simple: simple.into_iter().map(|(name, guess)| (name, error(guess, real))).collect(),
        });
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
    made
}

/// Prints the row, and returns its mean error.
fn row(title: &str, made: &[&Prediction]) -> f64 {
    let errors = || made.iter().map(|it| it.error);
    let (average, usual) = (mean(errors()).unwrap(), median(errors()).unwrap());
    let inside = 100 * made.iter().filter(|it| it.is_in_range).count() / made.len();
    let width = median(made.iter().filter_map(|it| it.high_over_low)).unwrap();
    let simple = made[0].simple.iter().enumerate().map(|(method, (name, _))| {
        format!("{name} {:.0}%", mean(made.iter().map(|it| it.simple[method].1)).unwrap())
    });
    println!(
        "| {title} | {} | {average:.1}% | {usual:.1}% | {:.0}% | {inside}% | {width:.2} | {} |",
        made.len(),
        errors().fold(0.0, f64::max),
        simple.collect::<Vec<_>>().join(", "),
    );
    average
}

#[test]
#[ignore = "needs clones of two repositories: ./build.sh accuracy FOLDER"]
fn runs_on_real_clusters_are_predicted() {
    let folder = std::env::var("PIECEWORK_LOGS").expect("PIECEWORK_LOGS names the folder");
    let all: Vec<Series> =
        serde_json::from_str(include_str!("../../../tests/fixtures/real-clusters.json")).unwrap();
    let made: Vec<_> = all.iter().flat_map(|it| predictions(Path::new(&folder), it)).collect();
    println!(
        "\n| Prediction | Count | Mean error | Median | Worst | In range | High ÷ low | Simple methods |"
    );
    let means = KINDS.map(|kind| {
        let mut of_kind: Vec<_> = made.iter().filter(|it| it.kind == kind).collect();
        let average = row(kind, &of_kind);
        of_kind.retain(|it| it.held_out);
        row("  held out", &of_kind);
        average
    });
    assert!(means.iter().zip([2.0, 15.0, 15.0, 14.0]).all(|(found, target)| *found <= target));
}
