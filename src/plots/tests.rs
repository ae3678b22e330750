//! Each lesson's figure shows what its words say.

use super::{Kind, Options};
use crate::{
    api::Study,
    figure::{Figure, Mark, Pattern, Tone},
    fixture::cases::{self, Case},
    scenario::Document,
};

fn plot(text: &str, kind: &str) -> Figure {
    let scenario = Document::from_text(text).unwrap().scenario().unwrap();
    Study::new(&scenario, None)
        .plot(kind.parse().unwrap(), &Options::default(), &Default::default())
        .unwrap()
        .0
}

fn figure_of(case: &Case, kind: &str) -> Option<Figure> {
    let kind: Kind = kind.parse().unwrap();
    Some(
        Study::new(&case.scenario, None)
            .plot(kind, &Options::default(), &Default::default())
            .ok()?
            .0,
    )
}

#[test]
fn a_pools_hatching_is_all_the_work_that_was_lost() {
    let mut hatched_in_all = 0.0;
    for case in cases::lessons().chain(cases::examples()).filter(|it| it.scenario.is_pool()) {
        let figure = figure_of(&case, "timeline").unwrap();
        let marks = figure.panels.iter().flat_map(|panel| &panel.marks);
        let areas = marks.flat_map(|mark| match mark {
            Mark::Bars { areas, paint, .. } if paint.pattern == Pattern::Crossed => &areas[..],
            _ => &[],
        });
        let hatched: f64 = areas.map(|it| (it[1] - it[0]) * (it[3] - it[2])).sum();
        let jobs = case.run.pool.as_ref().unwrap().jobs.iter().map(|job| &job.run.summary);
        let lost: f64 =
            jobs.map(|it| it.ledger.lost.total().seconds() / f64::from(it.threads)).sum();
        assert!((hatched - lost).abs() <= 0.01 * lost + 0.01, "{hatched} of {lost}");
        hatched_in_all += hatched;
    }
    assert!(hatched_in_all > 1000.0);
}

#[test]
fn a_late_grant_is_shaded_from_the_count_that_is_named() {
    let text = r#"{"version": 1, "cluster": {"workers": 4, "startup": 45, "cold_read": 15},
        "job": {"rounds": [{"name": "scan", "pieces": 120, "time": 10}]},
        "changes": [{"at": 20, "add": 4}]}"#;
    let figure = plot(text, "remaining");
    let shaded = figure.panels[0].marks.iter().find_map(|mark| match mark {
        Mark::Region { from, tone: Tone::Abandoned, .. } => Some(*from),
        _ => None,
    });
    assert!(figure.finding.contains(&format!("With {} left, they no longer", shaded.unwrap())));
}

#[test]
fn a_reclaim_is_marked_with_the_workers_that_paid_it() {
    // Seven are handed back during the long piece. Its own worker, the last, is among those marked.
    let label = |asked: u32| {
        let text = format!(
            r#"{{"version": 1, "cluster": {{"workers": 8, "autoscale": {{"min": 1, "initial": 8, "idle": 20}}}},
            "job": {{"output": "durable", "rounds": [{{"name": "scan", "times": [9, 9, 9, 9, 9, 9, 9, 200]}}]}},
            "changes": [{{"at": 5, "reclaim": {asked}, "policy": "never"}}]}}"#
        );
        plot(&text, "timeline").handles.remove(0).label
    };
    assert_eq!(label(6), "−6 workers");
    assert_eq!(label(8), "−7 of 8 workers asked for");
}

#[test]
fn no_two_entries_of_the_memory_plots_legend_look_alike() {
    let mut most = 0;
    for figure in cases::lessons().filter_map(|case| figure_of(&case, "memory")) {
        for (place, key) in figure.legend.iter().enumerate() {
            let mut earlier = figure.legend[..place].iter();
            assert!(earlier.all(|it| (it.tone, it.pattern) != (key.tone, key.pattern)), "{key:?}");
        }
        let labels = Vec::from_iter(figure.legend.iter().map(|key| &*key.label));
        most += usize::from(labels.starts_with(&["table", "scratch 1 and its later turns"]));
    }
    assert!(most > 0, "a table beside a loop's pins has no colour of its own");
}

#[test]
fn figures_that_share_heights_have_the_same_axes() {
    let spill = |size: &str| {
        let text = format!(
            r#"{{"version": 1, "cluster": {{"workers": 1, "memory": {{"size": "8GiB"}}}},
            "job": {{"rounds": [{{"name": "load", "pieces": 1, "time": 1}},
            {{"name": "sort", "pieces": 1, "time": 1, "memory": {{"working_set": "6GiB"}}}}],
            "pins": [{{"name": "table", "producer": "load", "size": "{size}"}}]}}}}"#
        );
        plot(&text, "spill")
    };
    let heights = |figure: &Figure| Vec::from_iter(figure.panels.iter().map(|it| it.y.clone()));
    let (mut none, mut some) = (spill("1GiB"), spill("4GiB"));
    let [low, high] = [&none, &some].map(heights);
    none.share_heights(&high);
    some.share_heights(&low);
    assert_ne!(low, high);
    assert_eq!([heights(&none), heights(&some)], [high.clone(), high]);
}
