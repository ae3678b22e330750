//! One truth: over every example, every lesson's variants and generated scenarios, a sentence, a
//! figure, a point on a plot and the run that adopting it gives all agree.

use std::fs;

use serde_json::{Value, json};

use super::Report;
use crate::{
    figure::{Cell, Figure, Mark, Patch, Stroke, Tone, Unit},
    plots::{Kind, Options, Sweep},
    run::Run,
    scenario::{Document, Scenario},
    sim,
    trial::{Measure, Measures},
    wire::Account,
    wording::{duration, worker_time},
};

#[path = "../sim/tests/generator.rs"]
#[allow(clippy::duplicate_mod)]
mod generator;

const GENERATED: u64 = 30;

fn files_in(folder: &str) -> impl Iterator<Item = Value> {
    let entries = fs::read_dir(format!("{}/www/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
    paths.map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
}

/// Each document, with the only sweep to look at if not all of them.
fn cases() -> Vec<(Document, Option<Kind>)> {
    let document = |json: &Value| Document::from_text(&json.to_string()).unwrap();
    let examples = files_in("site/examples").chain(files_in("element"));
    let mut cases: Vec<_> = examples.map(|json| (document(&json), None)).collect();
    let chapters: Vec<_> = files_in("lessons").collect();
    for lesson in chapters.iter().filter_map(|it| it["lessons"].as_array()).flatten() {
        for step in lesson["steps"].as_array().unwrap() {
            let variant = lesson["variants"][step["variant"].as_str().unwrap()].as_object();
            let mut patches: Vec<Patch> = variant.cloned().into_iter().flatten().collect();
            patches.push(("version".into(), json!(1)));
            let view = step["view"].as_str().or(lesson["view"].as_str()).unwrap();
            let varied = document(&lesson["scenario"]).patched(&patches).unwrap();
            cases.push((varied, Some(view.parse().unwrap())));
        }
    }
    assert!(cases.len() > 100, "the lessons were not found");
    for seed in 0..GENERATED {
        let step =
            |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        let bytes =
            std::iter::successors(Some(seed), step).skip(2).map(|state| (state >> 56) as u8);
        if seed % 4 == 0 {
            cases.push((document(&generator::continuous(bytes.clone())), None));
        }
        cases.push((document(&generator::scenario(bytes)), None));
    }
    cases
}

fn runs() -> impl Iterator<Item = (Document, Scenario, Run, Option<Kind>)> {
    cases().into_iter().filter_map(|(document, only)| {
        let scenario = document.scenario().unwrap();
        let run = sim::simulate(&scenario).ok()?;
        Some((document, scenario, run, only))
    })
}

/// The durations and amounts of work in a sentence, each with all of its units.
fn quantities(sentence: &str) -> Vec<String> {
    let words: Vec<_> = sentence.split(' ').collect();
    let mut found: Vec<(usize, String)> = Vec::new();
    for (place, pair) in words.windows(2).enumerate() {
        let unit = pair[1].trim_end_matches(['.', ',', ';']);
        let is_unit =
            ["ms", "s", "min", "h", "days"].contains(&unit) || unit.starts_with("worker-");
        if is_unit && pair[0].starts_with(|it: char| it.is_ascii_digit()) {
            match found.last_mut().filter(|last| {
                last.0 + 2 == place && words[place - 1].ends_with(char::is_alphabetic)
            }) {
                Some(last) => last.1 += &format!(" {} {unit}", pair[0]),
                None => found.push((place, format!("{} {unit}", pair[0]))),
            }
        }
    }
    found.into_iter().map(|(_, quantity)| quantity).collect()
}

fn assert_among(sentence: &str, times: &[f64], work: &[f64]) {
    let known = times.iter().map(|&it| duration(it)).chain(work.iter().map(|&it| worker_time(it)));
    let known: Vec<_> = known.collect();
    for quantity in quantities(sentence) {
        assert!(known.contains(&quantity), "{quantity} in \"{sentence}\" is not among {known:?}");
    }
}

#[test]
fn a_sentence_with_a_figure_of_its_own_is_caught() {
    let sentence = "It takes 1 min 5 s, 3 s more, for 2 worker-minutes.";
    assert_eq!(quantities(sentence), ["1 min 5 s", "3 s", "2 worker-minutes"]);
    assert!(std::panic::catch_unwind(|| assert_among(sentence, &[65.0, 3.0], &[60.0])).is_err());
}

#[test]
fn each_figure_in_an_answer_is_in_the_report_or_in_the_run_that_it_is_compared_with() {
    for (document, scenario, run, _) in runs() {
        let report = json!(Report::of(&scenario, &run, &Default::default(), None));
        let (other, own) = (&report["compared_with"], Measure::from(&run));
        let patches: Vec<Patch> =
            serde_json::from_value(other["patches"].clone()).unwrap_or_default();
        let reruns = Measures::of(document.patched(&patches).and_then(|it| it.scenario()));
        let rerun = reruns.whole;
        assert!(other.is_null() || rerun.elapsed == other["elapsed"].as_f64(), "{report}");

        let numbers =
            |fields: &[&Value]| fields.iter().filter_map(|it| it.as_f64()).collect::<Vec<_>>();
        let mut times = numbers(&[&report["elapsed"], &report["owed_wait"], &other["elapsed"]]);
        times.extend(scenario.changes.iter().map(|change| change.at.seconds()));
        times.extend([own.would_catch_up, rerun.would_catch_up].into_iter().flatten());
        times.extend(scenario.share.iter().filter_map(|share| share.grace).map(|it| it.seconds()));
        // A pool's answer tells each job's time, and how the other run changes it.
        for (job, other) in Measures::from(&run).jobs.iter().zip(&reruns.jobs) {
            let [with, without] = [job, other].map(|it| it.own.time_spent().unwrap_or_default());
            times.extend([with, without, (with - without).abs(), job.waited]);
        }
        let lost: f64 =
            report["lost"].as_object().unwrap().values().filter_map(Value::as_f64).sum();
        let lost = lost / report["threads"].as_f64().unwrap();
        let mut work = vec![lost, lost - rerun.lost_worker_seconds()];
        work.extend(numbers(&[
            &report["worker_seconds"],
            &other["worker_seconds"],
            &report["verdict"]["wait_saved"],
        ]));
        let answer = report["answer"].as_str().unwrap();
        assert_among(answer, &times, &work);

        let account = Account::of(&scenario, &run, answer.into());
        let figure =
            |label| account.figures.iter().find(|it| it.label == label).map(|it| &*it.value);
        if answer.contains("destroys no work") {
            assert!(matches!(figure("Work lost"), None | Some("none")), "{answer}");
        }
        if let Some(elapsed) = figure("Elapsed").filter(|&it| it != "never" && !scenario.is_pool())
        {
            assert!(answer.contains(elapsed), "\"{answer}\" beside {elapsed}");
        }
    }
}

fn cells(figure: &Figure, unit: Unit) -> Vec<f64> {
    let row = |row: &'_ Vec<Cell>| {
        let pairs = row.iter().zip(&figure.table.columns);
        let number = |(cell, column): (&Cell, &crate::figure::Column)| match cell {
            // The sentences never speak of the other seeds.
            Cell::Number(number) if column.unit == unit && !column.name.starts_with("elapsed_") => {
                Some(*number)
            }
            _ => None,
        };
        pairs.filter_map(number).collect::<Vec<_>>()
    };
    figure.table.rows.iter().flat_map(row).collect()
}

/// Whether a line, a lone dot or the top of a bar of the first panel is at this place.
fn is_drawn(figure: &Figure, x: f64, y: f64) -> bool {
    figure.panels[0].marks.iter().any(|mark| match mark {
        Mark::Line { points, tone: Tone::Muted, stroke: Stroke::Dashed, .. } => points[0][1] == y,
        Mark::Line { points, .. } | Mark::Dots { points, .. } => points.contains(&[x, y]),
        Mark::Bars { areas, .. } => areas.iter().any(|bar| bar[0] < x && x < bar[1] && bar[3] == y),
        _ => false,
    })
}

/// A pool's table has a row for each job at each point.
fn assert_each_job_is_told(document: &Document, figure: &Figure) {
    let rows = figure.table.json();
    let listed: Vec<_> = rows.as_array().unwrap().iter().map(|it| it["elapsed"].as_f64()).collect();
    for spot in &figure.spots {
        let jobs = Measures::of(document.patched(&spot.patches).and_then(|it| it.scenario())).jobs;
        let times: Vec<_> = jobs.iter().map(|job| job.own.elapsed).collect();
        assert!(listed.chunks(times.len()).any(|point| point == times), "{}", spot.text);
        assert!(jobs.iter().all(|job| spot.text.contains(&job.ending())), "{}", spot.text);
    }
}

#[test]
fn adopting_a_point_gives_the_time_that_is_plotted_listed_and_told() {
    let mut adopted = 0;
    for (document, scenario, run, only) in runs() {
        let kinds = only.map_or_else(|| Kind::offered(&scenario, &run), |kind| vec![kind]);
        // A point of the risk plot stands for many runs, and so for no one time.
        for kind in kinds.into_iter().filter(|&kind| kind.is_sweep() && kind != Kind::Risk) {
            let sweep =
                Sweep::plan(&scenario, &run, &Default::default(), kind, &Options::default())
                    .unwrap();
            // Three seeds are enough for a median that is not the scenario's own.
            let trials = sweep.len().min(3 * sweep.trials().points.len());
            let measures: Vec<_> = (0..trials).map(|trial| Some(sweep.measure(trial))).collect();
            let figure = sweep.figure(&measures);
            if scenario.is_pool() {
                assert_each_job_is_told(&document, &figure);
                continue;
            }
            let rows = figure.table.json();
            for (spot, row) in figure.spots.iter().zip(rows.as_array().unwrap()) {
                let rerun =
                    Measure::of(document.patched(&spot.patches).and_then(|it| it.scenario()));
                assert_eq!(rerun.elapsed, row["elapsed"].as_f64(), "{kind:?}: {}", spot.text);
                let (Some(time), x) = (rerun.elapsed, spot.area[0].midpoint(spot.area[1])) else {
                    continue;
                };
                assert!(spot.text.contains(&duration(time)), "{kind:?}: {}", spot.text);
                let is_on_a_time_axis =
                    kind != Kind::Interval && x <= figure.x.to.max(figure.x.from);
                assert!(
                    !is_on_a_time_axis || is_drawn(&figure, x, time),
                    "{kind:?}: {}",
                    spot.text
                );
                adopted += 1;
            }
            let fastest = cells(&figure, Unit::Seconds).into_iter().reduce(f64::min);
            let is_beaten = |mark: &Mark| match mark {
                Mark::Point { y, label, .. } => label.starts_with("best") && Some(*y) != fastest,
                _ => false,
            };
            assert!(kind != Kind::Pieces || !figure.panels[0].marks.iter().any(is_beaten));
            // The moments of a verdict lie between the rows, and are said to be "about" so.
            if kind != Kind::Moment {
                let mut times = cells(&figure, Unit::Seconds);
                times.extend(measures.iter().flatten().filter_map(|it| it.whole.would_catch_up));
                times.extend(scenario.changes.iter().map(|change| change.at.seconds()));
                times.extend([scenario.cluster.startup, run.summary.end].map(|it| it.seconds()));
                assert_among(&figure.finding, &times, &cells(&figure, Unit::WorkerSeconds));
            }
        }
    }
    assert!(adopted > 3000, "only {adopted} points were adopted");
}
