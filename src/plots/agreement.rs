//! One truth: a point on a plot, its row of the table and the run that adopting it gives all agree.

use super::{Kind, Options, Sweep};
use crate::{
    figure::{Figure, Mark, Spot, Stroke, Tone},
    fixture::cases::{self, Case},
    scenario::Document,
    trial::Measures,
};

/// Whether a level, a line, a lone dot or the top of a bar of the first panel is at this place.
fn is_drawn(figure: &Figure, x: f64, y: f64) -> bool {
    figure.panels[0].marks.iter().any(|mark| match mark {
        Mark::Line { points, tone: Tone::Muted, stroke: Stroke::Dashed, .. } => points[0][1] == y,
        Mark::Line { points, .. } | Mark::Dots { points, .. } => points.contains(&[x, y]),
        Mark::Bars { areas, .. } => areas.iter().any(|bar| bar[0] < x && x < bar[1] && bar[3] == y),
        _ => false,
    })
}

/// Returns how many points it adopted.
fn check(document: &Document, kind: &str, figure: &Figure) -> usize {
    let rows = figure.table.json();
    let listed: Vec<_> = rows.as_array().unwrap().iter().map(|it| it["elapsed"].as_f64()).collect();
    let spots: Vec<&Spot> = figure.spots.iter().filter(|spot| spot.panel == 0).collect();
    for (place, spot) in spots.iter().enumerate() {
        let rerun = Measures::of(document.patched(&spot.patches).and_then(|it| it.scenario()));
        // A pool's table has a row for each job at each point.
        if !rerun.jobs.is_empty() {
            let times: Vec<_> = rerun.jobs.iter().map(|job| job.own.elapsed).collect();
            assert_eq!(listed[place * times.len()..][..times.len()], times, "{kind}: {spot:?}");
            continue;
        }
        assert_eq!(listed[place], rerun.whole.elapsed, "{kind}: {spot:?}");
        let x = spot.area[0].midpoint(spot.area[1]);
        let is_on_a_time_axis = kind != "interval" && x <= figure.x.to.max(figure.x.from);
        let time = rerun.whole.elapsed.filter(|_| is_on_a_time_axis);
        assert!(time.is_none_or(|time| is_drawn(figure, x, time)), "{kind}: {spot:?}");
    }
    // The only ring among the piece counts is around the best of them.
    let fastest = listed.into_iter().flatten().reduce(f64::min);
    let is_beaten =
        |it: &Mark| matches!(it, Mark::Point { y, hollow: true, .. } if Some(*y) != fastest);
    assert!(kind != "pieces" || !figure.panels[0].marks.iter().any(is_beaten));
    spots.len()
}

fn adopt_every_point(cases: impl Iterator<Item = Case>) -> usize {
    let mut adopted = 0;
    for Case { document, scenario, run, view } in cases {
        let kinds = view.map_or_else(|| Kind::offered(&scenario, &run), |kind| vec![kind]);
        // A point of the risk plot stands for many runs, and so for no one time.
        for kind in kinds.into_iter().filter(|kind| kind.is_sweep() && kind.name() != "risk") {
            let sweep =
                Sweep::plan(&scenario, &run, &Default::default(), kind, &Options::default())
                    .unwrap();
            // Three seeds are enough for a median that is not the scenario's own.
            let trials = sweep.len().min(3 * sweep.trials().points.len());
            let measures: Vec<_> = (0..trials).map(|trial| Some(sweep.measure(trial))).collect();
            adopted += check(&document, kind.name(), &sweep.figure(&measures));
        }
    }
    adopted
}

#[test]
fn adopting_a_point_of_an_example_gives_the_time_that_is_plotted_and_listed() {
    assert!(adopt_every_point(cases::examples()) > 500);
}

#[test]
fn adopting_a_point_of_a_lesson_gives_the_time_that_is_plotted_and_listed() {
    assert!(adopt_every_point(cases::lessons()) > 500);
}

#[test]
fn adopting_a_point_of_any_scenario_gives_the_time_that_is_plotted_and_listed() {
    assert!(adopt_every_point(cases::generated()) > 2000);
}
