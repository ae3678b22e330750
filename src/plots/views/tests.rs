use serde_json::json;

use super::*;
use crate::{
    chart::{self, Theme},
    figure::{Mark, Paint},
    fixture::{chain, column, figure, oversized, scenario, streaming, view},
};

const GIB: u64 = 1 << 30;

fn reclaimed() -> Scenario {
    chain(json!([{ "at": 25, "reclaim": 2 }]))
}

/// One worker: 10 s to make a 2 GiB pin, 10 s to read it, and 30 s of other work that needs 7 GiB.
fn pinned() -> Scenario {
    let rounds = json!([
        { "name": "make", "pieces": 1, "time": 10 },
        { "name": "read", "pieces": 1, "time": 10, "uses": ["table"] },
        { "name": "rest", "pieces": 1, "time": 30, "memory": { "working_set": "7g" } },
    ]);
    let job = json!({ "rounds": rounds, "pins": [{ "name": "table", "producer": "make", "size": "2g" }] });
    scenario(json!({ "workers": 1, "memory": { "size": "8g" } }), job, json!([]))
}

/// The lengths of the bars with this paint in the timeline's lanes.
fn lengths(figure: &Figure, wanted: Paint) -> Vec<f64> {
    let areas = figure.panels[2].marks.iter().flat_map(|mark| match mark {
        Mark::Bars { areas, paint, .. } if *paint == wanted => &areas[..],
        _ => &[],
    });
    areas.map(|area| area[1] - area[0]).collect()
}

#[test]
fn the_timeline_shows_what_a_reclaim_abandons_and_has_redone() {
    let figure = figure(&reclaimed(), "timeline");
    assert_eq!(lengths(&figure, Paint::ABANDONED), [5.0, 5.0]);
    assert_eq!(lengths(&figure, Paint::REDONE), [10.0; 4]);
    assert_eq!((figure.handles[0].path.as_str(), figure.handles[0].at), ("changes[0].at", 25.0));
}

#[test]
fn the_playhead_says_what_goes_on_at_its_instant() {
    let figure =
        view(&reclaimed(), "timeline", &Viewport { playhead: Some(22.0), ..Viewport::default() });
    assert_eq!(
        figure.finding,
        "At 22 s: 2 threads working, 2 threads on work that will be abandoned and 12 pieces waiting."
    );
}

#[test]
fn a_large_timeline_is_merged_by_pixel_and_zooming_in_finds_single_pieces() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 20_000, "time": 1 }] });
    let scenario = scenario(json!({ "workers": 4 }), job, json!([]));
    assert_eq!(lengths(&figure(&scenario, "timeline"), Paint::USEFUL), [5000.0; 4]);
    let zoomed = Viewport { from: Some(100.0), to: Some(103.0), ..Viewport::default() };
    assert_eq!(lengths(&view(&scenario, "timeline", &zoomed), Paint::USEFUL), [1.0; 12]);
}

#[test]
fn many_threads_share_lanes_of_whole_workers() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 500, "time": 10 }] });
    let figure =
        figure(&scenario(json!({ "workers": 100, "threads": 10 }), job, json!([])), "timeline");
    assert_eq!(figure.panels[2].y.title, "Workers, a lane for every 20 threads");
    assert_eq!(figure.panels[2].y.from, 50.0);
}

#[test]
fn elapsed_time_is_divided_by_what_held_the_job_up() {
    let rounds = json!([
        { "name": "scan", "times": [10, 10, 10, 25] },
        { "name": "report", "delay": 5, "pieces": 1, "time": 7 },
    ]);
    let figure =
        figure(&scenario(json!({ "workers": 2 }), json!({ "rounds": rounds }), json!([])), "time");
    // The five causes, and then the two rounds.
    assert_eq!(column(&figure, "time", json!({})), json!([5, 0, 20, 7, 15, 35, 7]));
}

#[test]
fn a_pin_is_dead_from_its_last_reader_to_the_end() {
    let figure = figure(&pinned(), "pins");
    let end = crate::sim::summarize(&pinned()).unwrap().end.seconds();
    assert_eq!(column(&figure, "last_read", json!({ "last_reader": "read" })), json!([20]));
    assert_eq!(column(&figure, "dead", json!({}))[0].as_f64(), Some(end - 20.0));
}

#[test]
fn a_dead_pin_fills_the_budget_and_the_next_round_spills() {
    let memory = figure(&pinned(), "memory");
    assert_eq!(column(&memory, "pins", json!({ "at": 20 })), json!([2 * GIB]));
    assert_eq!(column(&memory, "operators", json!({ "at": 20 })), json!([6 * GIB]));
    assert_eq!(column(&figure(&pinned(), "spill"), "spill", json!({})), json!([0, 0, GIB]));
}

#[test]
fn ordinary_volume_with_outsized_memory_points_to_an_indivisible_thing() {
    let figure = figure(&oversized(), "failure");
    assert_eq!(column(&figure, "peak_memory", json!({ "piece": "median" })), json!([GIB]));
    assert_eq!(
        figure.finding,
        "Piece 7 of 'group' fails 4 times on 4 machines while 7 others finish, which rules out the \
         logic, a passing fault and a bad machine. Its volume is ordinary, so it holds one \
         indivisible thing that is larger than its room."
    );
}

#[test]
fn every_view_of_any_run_draws_through_any_viewport() {
    let job = json!({ "rounds": [{ "name": "nothing", "pieces": 1, "time": 0 }] });
    let instant = scenario(json!({ "workers": 1 }), job, json!([]));
    let odd = Viewport {
        job: None,
        rows: None,
        width: f64::NAN,
        from: Some(9.0),
        to: Some(f64::NAN),
        worker: Some(99),
        playhead: Some(-1.0),
        motion: Some(0.0),
    };
    let beyond = Viewport { from: Some(1e6), to: Some(2e6), ..Viewport::default() };
    for scenario in
        [instant, pinned(), streaming(), oversized(), chain(json!([{ "at": 0, "reclaim": 4 }]))]
    {
        let run = crate::sim::simulate(&scenario).unwrap();
        let kinds =
            ["memory", "spill", "pins", "failure", "attempts"].map(|it| it.parse().unwrap());
        for kind in Kind::offered(&scenario, &run).into_iter().chain(kinds) {
            for viewport in [&Viewport::default(), &odd, &beyond] {
                let Ok(figure) = Views::default().figure(&scenario, &run, kind, viewport) else {
                    assert!(kind.is_sweep() || run.continuous.is_some(), "{}", kind.name());
                    continue;
                };
                assert_eq!(serde_json::from_value::<Figure>(json!(figure)).unwrap(), figure);
                assert!(
                    !chart::svg(&figure, &Theme::default(), 320.0).contains("NaN"),
                    "{}",
                    kind.name()
                );
            }
        }
    }
}

#[test]
fn the_backlog_jumps_at_a_rollback_and_falls_after_the_restart() {
    let figure = figure(&streaming(), "backlog");
    assert_eq!(column(&figure, "backlog", json!({ "at": 100 })), json!([0, 40_000]));
    assert_eq!(
        figure.finding,
        "The job falls 60,000 records behind and has caught up at 4 min. It stops once, with 40,000 records to replay."
    );
}

#[test]
fn time_between_places_is_not_called_idle() {
    let mut placed = chain(json!([]));
    placed.cluster.place_launch = Some(crate::units::Time::ZERO);
    let last_key = |scenario: &Scenario| figure(scenario, "timeline").legend.pop().unwrap().label;
    assert_eq!(last_key(&placed), "Free, and not paid for");
    assert_eq!(last_key(&chain(json!([]))), "Idle");
}

#[test]
fn a_grip_says_how_many_workers_really_leave() {
    let label = |scenario: Scenario| figure(&scenario, "timeline").handles.remove(0).label;
    assert_eq!(label(reclaimed()), "−2 workers");
    assert_eq!(
        label(chain(json!([{ "at": 25, "reclaim": 2, "which": [0, 9] }]))),
        "−1 of 2 workers asked for"
    );
    let refused = chain(json!([{ "at": 25, "reclaim": 2, "policy": "never" }]));
    assert_eq!(label(refused), "2 workers asked for, none taken");
    let mut protected = reclaimed();
    protected.cluster.protected = true;
    assert_eq!(label(protected), "2 workers asked for, none taken");
}

#[test]
fn the_memory_view_shows_a_pieces_share_and_that_the_job_fails() {
    let mut shared = oversized();
    shared.cluster.threads = 4;
    let figure = figure(&shared, "memory");
    let end = crate::sim::summarize(&shared).unwrap().end.seconds();
    assert!(figure.panels[0].marks.contains(&Mark::rule(
        end,
        Tone::Failed,
        Stroke::Solid,
        "the job fails"
    )));
    let is_share =
        |it: &Mark| matches!(it, Mark::Line { points, .. } if points[0][1] == (2 * GIB) as f64);
    assert!(figure.panels[1].marks.iter().any(is_share));
}
