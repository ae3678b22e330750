use serde_json::json;

use super::{curve::Spread, *};
use crate::{
    chart::{self, Theme},
    figure::{Mark, Stroke},
    fixture::{
        chain, column, figure, oversized, regions, reported, scenario, streaming, sweep_with, waves,
    },
    scenario::Document,
    sim,
};

fn reclaimed(policy: &str) -> Scenario {
    chain(json!([{ "at": 25, "reclaim": 2, "policy": policy, "grace": 10 }]))
}

#[test]
fn a_streams_plot_against_workers_shows_the_width_that_each_count_ends_at() {
    let figure = figure(&streaming(), "workers");
    let panel = figure.panels.iter().find(|panel| panel.y.title.starts_with("Width")).unwrap();
    // One of the workers is taken.
    let has_point =
        |it: &Mark| matches!(it, Mark::Line { points, .. } if points.contains(&[8.0, 7.0]));
    assert!(panel.marks.iter().any(has_point));
}

#[test]
fn the_opening_example_shows_the_plain_truth() {
    let text = include_str!("../../../www/element/example.json");
    let example = Document::from_text(text).unwrap().scenario().unwrap();
    let values = |kind, name, filter| -> Vec<f64> {
        serde_json::from_value(column(&figure(&example, kind), name, filter)).unwrap()
    };
    assert!(values("workers", "elapsed", json!({})).is_sorted_by(|fewer, more| fewer >= more));
    assert!(values("remaining", "elapsed", json!({ "grant": 8 })).is_sorted());
    assert!(values("policy", "elapsed", json!({})).is_sorted_by(|gentle, harsh| gentle < harsh));
    assert!(values("policy", "owed_wait", json!({})).is_sorted_by(|gentle, harsh| gentle > harsh));
}

#[test]
fn even_pieces_make_a_staircase_that_ends_at_the_longest_chain() {
    let figure = figure(&chain(json!([])), "workers");
    // Three rounds of ceil(8 ÷ workers) waves.
    let expected = json!([240, 120, 90, 60, 60, 60, 60, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30]);
    assert_eq!(column(&figure, "elapsed", json!({})), expected);
    assert_eq!(column(&figure, "worker_seconds", json!({ "workers": 16 })), json!([480]));
    assert_eq!(
        figure.finding,
        "Doubling to 8 workers cuts the time from 1 min to 30 s and costs the same. Past 8 workers, more save 5% at most."
    );
    let floor = Mark::level(&figure.x, 30.0, Tone::Muted, Stroke::Dotted, "longest chain, 30 s");
    assert!(figure.panels[0].marks.contains(&floor));
}

#[test]
fn a_long_step_of_the_staircase_is_not_taken_for_its_end() {
    // Two waves from 10 workers to 19, and the axis ends at 16.
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 20, "time": 10 }] });
    let figure = figure(&scenario(json!({ "workers": 4 }), job, json!([])), "workers");

    assert_eq!(regions(&figure), []);
}

#[test]
fn doubt_about_a_recorded_job_grows_with_distance_from_what_was_recorded() {
    let mut saved = crate::scenario::Document::of(&chain(json!([])));
    saved.set("recorded", json!({ "workers": 4, "elapsed": 61 })).unwrap();
    let scenario = crate::scenario::Document::from_text(&saved.text()).unwrap().scenario().unwrap();
    let marks = &figure(&scenario, "workers").panels[0].marks;
    assert!(marks.contains(&Mark::ring([4.0, 61.0], Tone::Ink, "recorded: 1 min 1 s")));
    let Some(Mark::Band { points, .. }) =
        marks.iter().find(|mark| matches!(mark, Mark::Band { .. }))
    else {
        panic!("no band")
    };
    let width = |workers: usize| points[workers - 1][2] / points[workers - 1][1];
    assert!(
        width(1) > width(2) && width(2) > width(4) && width(4) < width(8) && width(8) < width(16)
    );
}

#[test]
fn the_first_few_trials_outline_the_curve() {
    let sweep = sweep_with(&chain(json!([])), "workers", &Options::default());
    let coarse: Vec<_> =
        (0..sweep.trials().coarse).map(|trial| Some(sweep.measure(trial))).collect();
    assert_eq!(column(&sweep.figure(&coarse), "workers", json!({})), json!([2, 4, 8, 16, 32]));
    assert_eq!(sweep.figure(&[]).finding, "From a few runs so far.");
}

#[test]
fn under_autoscaling_the_axis_is_the_cap_with_a_fixed_fleet_beside_it() {
    let mut scenario = chain(json!([]));
    scenario.cluster.autoscale = Some(Default::default());
    let figure = figure(&scenario, "workers");
    assert_eq!(figure.x.title, "Cap on workers, of 1 thread each");
    assert_eq!(column(&figure, "elapsed", json!({ "workers": 4, "fleet": "fixed" })), json!([60]));
    let scaled = column(&figure, "elapsed", json!({ "workers": 4, "fleet": "autoscaling" }));
    assert!(scaled[0].as_f64().unwrap() > 60.0);
}

#[test]
fn a_failed_run_is_a_marked_region_and_never_a_fast_time() {
    let figure = figure(&oversized(), "workers");
    assert_eq!(column(&figure, "elapsed", json!({ "outcome": "failed" })), json!(vec![(); 17]));
    assert_eq!(regions(&figure), [(0.0, figure.x.to, "fails")]);
    assert_eq!(figure.finding, "The job fails at every count tried, up to 32 workers.");
}

fn with_deadline(scenario: &Scenario, kind: &str, deadline: f64) -> Figure {
    sweep_with(scenario, kind, &Options { deadline: Some(deadline), ..Options::default() })
        .complete()
}

#[test]
fn a_deadline_is_met_by_the_fewest_workers_that_can_and_at_their_price() {
    let mut scenario = chain(json!([]));
    scenario.cluster.price = Some(40.0);
    // Three workers take 90 s: 270 worker-seconds, or 0.075 worker-hours.
    assert_eq!(
        with_deadline(&scenario, "workers", 100.0).finding,
        "It takes 3 workers to meet a deadline of 1 min 40 s, for 4.5 worker-minutes (price 3.00). \
         Past 8 workers, more save 5% at most."
    );
    assert_eq!(with_deadline(&scenario, "workers", 29.0).deadline.unwrap().workers, None);
}

#[test]
fn nine_in_ten_is_the_ninth_of_ten_and_a_failure_counts_as_slowest() {
    let over = |failures| {
        Spread::of((1..11).map(|time| Some(f64::from(time)).filter(|_| time > failures)))
    };
    assert_eq!([over(0).low, over(0).median, over(0).high], [Some(2.0), Some(5.0), Some(9.0)]);
    assert_eq!(over(1).high, Some(10.0));
    assert_eq!(over(2).high, None);
}

#[test]
fn chance_gives_a_band_over_seeds_and_the_table_keeps_the_scenarios_own_run() {
    let mut scenario = chain(json!([]));
    scenario.job.rounds[0].spread = Some(0.5);
    let time = |seed| {
        sim::summarize(&Scenario { seed, ..scenario.clone() }).unwrap().elapsed.unwrap().seconds()
    };
    let mut times: Vec<f64> = (0..10).map(time).collect();
    times.sort_by(f64::total_cmp);
    let figure = figure(&scenario, "workers");
    let cells = ["elapsed", "elapsed_p10", "elapsed_median", "elapsed_p90"];
    let cells =
        cells.map(|name| column(&figure, name, json!({ "workers": 4 }))[0].as_f64().unwrap());
    assert_eq!(cells, [time(0), times[1], times[4], times[8]]);
    assert!(figure.panels[0].marks.iter().any(|mark| matches!(mark, Mark::Band { .. })));
}

#[test]
fn a_late_grant_stops_repaying_its_startup() {
    let figure = figure(&waves(json!([{ "at": 12, "add": 2 }])), "remaining");
    assert_eq!(column(&figure, "elapsed", json!({ "grant": 0 })), json!([40]));
    assert_eq!(column(&figure, "remaining", json!({ "grant": 2 })), json!([6, 4, 4, 2, 0]));
    assert_eq!(column(&figure, "elapsed", json!({ "grant": 2 })), json!([25, 30, 30, 35, 40]));
    // With two left it saves two workers 5 s each, which is just what the new two spend starting.
    assert_eq!(regions(&figure), [(2.0, 0.0, "+2 no longer repays")]);
}

#[test]
fn pieces_remaining_can_be_counted_in_one_round() {
    let options = Options { round: Some("join".into()), deadline: None, group: None };
    let figure = sweep_with(&chain(json!([])), "remaining", &options).complete();
    assert_eq!(column(&figure, "at", json!({ "grant": 4 })), json!([20, 30]));
    assert_eq!(column(&figure, "remaining", json!({ "grant": 4 })), json!([4, 0]));
    assert_eq!(column(&figure, "elapsed", json!({ "grant": 4 })), json!([40, 50]));
}

#[test]
fn the_four_policies_trade_work_destroyed_for_wait_saved() {
    let figure = figure(&reclaimed("warn"), "policy");
    let all = |name| column(&figure, name, json!({}));
    assert_eq!(all("policy"), json!(["never", "boundary", "warn", "immediate"]));
    assert_eq!(all("elapsed"), json!([60, 120, 120, 120]));
    assert_eq!(all("owed_wait"), json!([35, 15, 5, 0]));
    assert_eq!(all("wait_saved"), json!([0, 40, 60, 70]));
    assert_eq!(all("work_destroyed"), json!([0, 80, 60, 50]));
    assert_eq!(all("verdict"), json!([null, "unsound", "unsound", "sound"]));
}

#[test]
fn the_verdict_is_on_the_policy_as_written() {
    let verdict_on = |policy| reported(&reclaimed(policy), "verdict");
    assert_eq!(
        verdict_on("immediate"),
        json!({ "wait_saved": 70.0, "work_destroyed": 50.0, "sound": true })
    );
    assert_eq!(verdict_on("boundary")["sound"], false);
    assert!(verdict_on("never")["sound"].is_null());
    assert!(reported(&chain(json!([])), "verdict").is_null());
}

#[test]
fn a_deadline_is_met_exactly_even_past_the_axis() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 100, "time": 10 }] });
    let figure = with_deadline(&scenario(json!({ "workers": 4 }), job, json!([])), "workers", 55.0);
    // Five waves of twenty.
    assert_eq!(figure.deadline.unwrap().workers, Some(20));
}

#[test]
fn a_reclaim_that_stalls_the_job_is_never_sound() {
    assert_eq!(reported(&chain(json!([{ "at": 1, "reclaim": 4 }])), "verdict")["sound"], false);
}

#[test]
fn an_early_reclaim_is_sound_and_a_late_one_is_not() {
    let figure = figure(&reclaimed("immediate"), "moment");
    let verdicts = column(&figure, "verdict", json!({ "policy": "immediate" }));
    let verdicts = verdicts.as_array().unwrap();
    assert_eq!([&verdicts[0], verdicts.last().unwrap()], ["sound", "unsound"]);
    assert_eq!(column(&figure, "work_destroyed", json!({ "at": 25 })), json!([0, 80, 60, 50]));
}

#[test]
fn with_no_grant_or_reclaim_a_sweep_tries_one() {
    let scenario = chain(json!([]));
    let reclaim = json!({ "at": 33.0, "reclaim": 1, "policy": "never" });
    assert_eq!(figure(&scenario, "policy").spots[0].patches, [("changes[0]".into(), reclaim)]);
    assert_eq!(
        column(&figure(&scenario, "remaining"), "grant", json!({ "at": 0 })),
        json!([4, 2, 8])
    );
}

#[test]
fn time_against_piece_count_is_a_u() {
    let round = json!({ "name": "sort", "pieces": 8, "data": { "bytes": "400m", "rate": "10m" } });
    let job = json!({ "piece_cost": 1, "rounds": [round] });
    let figure = figure(&scenario(json!({ "workers": 4 }), job, json!([])), "pieces");
    // 40 s of work and 1 s a piece, in waves of four.
    for (pieces, elapsed) in [(1, 41), (4, 11), (8, 12), (64, 26)] {
        assert_eq!(column(&figure, "elapsed", json!({ "pieces": pieces })), json!([elapsed]));
    }
    assert!(figure.panels[0].marks.contains(&Mark::ring([4.0, 11.0], Tone::Primary, "best: 4")));
    assert_eq!(figure.note, "Changing a count fixed by the author means an edit and resubmitting.");
}

#[test]
fn a_trial_handed_over_as_patches_is_the_same_trial() {
    let mut uneven = reclaimed("warn");
    uneven.job.rounds[0].spread = Some(0.5);
    for scenario in [uneven, streaming()] {
        let offered = Kind::offered(&scenario, &sim::simulate(&scenario).unwrap());
        for kind in offered.into_iter().filter(|kind| kind.is_sweep()) {
            let sweep = sweep_with(&scenario, kind.name(), &Options::default());
            let Trials { points, seeds, .. } = sweep.trials();
            assert_eq!(points.len() * seeds.len(), sweep.len());
            for trial in (0..sweep.len()).step_by(7) {
                let patches: Vec<_> = serde_json::from_str(&points[trial % points.len()]).unwrap();
                let patched =
                    Document::of(&scenario).patched(&patches).unwrap().scenario().unwrap();
                let seed = seeds[trial / points.len()];
                assert_eq!(Measures::of(Ok(Scenario { seed, ..patched })), sweep.measure(trial));
            }
        }
    }
}

#[test]
fn any_part_of_any_sweep_draws_and_survives_json() {
    let job = json!({ "rounds": [{ "name": "nothing", "pieces": 1, "time": 0 }] });
    let instant = scenario(json!({ "workers": 1 }), job, json!([]));
    for scenario in [instant, oversized(), streaming(), chain(json!([{ "at": 0, "reclaim": 4 }]))] {
        let run = sim::simulate(&scenario).unwrap();
        for kind in Kind::offered(&scenario, &run).into_iter().filter(|kind| kind.is_sweep()) {
            let sweep = sweep_with(&scenario, kind.name(), &Options::default());
            for every in [1, 3, usize::MAX] {
                let measure = |trial| (trial % every == every - 1).then(|| sweep.measure(trial));
                let figure = sweep.figure(&(0..sweep.len()).map(measure).collect::<Vec<_>>());
                assert_eq!(serde_json::from_value::<Figure>(json!(figure)).unwrap(), figure);
                let svg = chart::svg(&figure, &Theme::default(), 320.0);
                assert!(!svg.contains("NaN") && !svg.contains("inf "), "{}", kind.name());
            }
        }
    }
}

#[test]
fn a_continuous_job_too_narrow_to_catch_up_is_a_marked_region() {
    let figure = figure(&streaming(), "workers");
    // 60,000 records behind at 120 s, worked off at 500 a second by three and 1,000 by four.
    assert_eq!(
        column(&figure, "elapsed", json!({})).as_array().unwrap()[2..5],
        [json!(null), json!(240), json!(180)]
    );
    assert_eq!(regions(&figure)[0], (0.0, 3.5, "never catches up"));
}

#[test]
fn behind_a_continuous_job_never_is_an_endless_wait() {
    let figure = figure(&streaming(), "policy");
    assert_eq!(column(&figure, "elapsed", json!({})), json!([0, 180, 160, 240]));
    assert_eq!(column(&figure, "owed_wait", json!({})), json!([null, 20, 0, 0]));
    assert_eq!(column(&figure, "wait_saved", json!({})), json!([0, null, null, null]));
}

#[test]
fn a_reclaim_replays_half_an_interval_on_average_so_there_is_a_best_interval() {
    let mut scenario = streaming();
    let free = figure(&scenario, "interval");
    // 30 s of input at two threads' worth of work.
    assert_eq!(column(&free, "replayed", json!({ "interval": 60 })), json!([60]));
    // 3,600 ÷ I pauses of 1 s on three or four threads, against I: least near I = 105.
    scenario.job.recovery_cost = Some(crate::units::Time::from_whole_seconds(1));
    let is_best = |mark: &Mark| matches!(mark, Mark::Point { x: 120.0, hollow: true, .. });
    assert!(figure(&scenario, "interval").panels[0].marks.iter().any(is_best));
}

#[test]
fn the_best_interval_counts_on_no_warning_and_moves_with_neither_the_seed_nor_the_end() {
    for (seed, until, notice) in [(0, "3h", 0), (7, "3h", 120), (1, "5m", 120), (2, "20h", 0)] {
        let provider = json!({ "rate": 0.75, "notice": notice, "replace": true });
        let job = json!({
            "engine": "continuous", "until": until, "input_rate": 1000, "key_groups": 120,
            "recovery_cost": 3, "operators": [{ "name": "count", "rate": 500 }],
        });
        let mut scenario = scenario(json!({ "workers": 4, "provider": provider }), job, json!([]));
        scenario.seed = seed;
        let figure = figure(&scenario, "interval");
        assert!(figure.finding.starts_with("A recovery point every 2 min"), "{}", figure.finding);
        // Both arms of the U are there, whatever became of the runs.
        let total = |interval: u32| {
            column(&figure, "total", json!({ "interval": interval }))[0].as_f64().unwrap()
        };
        assert!(total(10) > 3.0 * total(120) && total(1200) > 3.0 * total(120));
    }
}

#[test]
fn a_policy_is_not_judged_when_the_job_ends_before_the_reclaim() {
    assert_eq!(
        figure(&chain(json!([{ "at": 90, "reclaim": 2 }])), "policy").finding,
        "The job finishes in 1 min, before the reclaim at 1 min 30 s, so the policy makes no difference."
    );
}

#[test]
fn a_continuous_jobs_workers_are_judged_by_its_time_behind_and_not_by_the_clock() {
    let mut late = streaming();
    late.changes[0].at = crate::units::Time::from_whole_seconds(3040);
    let figure = figure(&late, "workers");
    // Stopped for 20 s with 60,000 records to make up, at 500 and then at 2,500 a second.
    assert_eq!(column(&figure, "behind", json!({ "workers": 4 })), json!([140]));

    // By the clock 4 workers, level at 3,180 s, would be within 5% of any count.
    let is_early_knee =
        |it: &Mark| matches!(it, Mark::Region { tone: Tone::Muted, from: ..=8.0, .. });
    assert!(!figure.panels[0].marks.iter().any(is_early_knee));
    late.changes.clear();
    assert_eq!(
        crate::fixture::figure(&late, "workers").finding,
        "It takes 2 workers never to fall behind."
    );
}

#[test]
fn lost_time_has_columns_that_name_their_unit() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 8, "time": 10 }] });
    let changes = json!([{ "at": 5, "reclaim": 1 }]);
    let figure = figure(&scenario(json!({ "workers": 2, "threads": 4 }), job, changes), "policy");
    let immediate = |name| column(&figure, name, json!({ "policy": "immediate" }));
    assert_eq!(immediate("lost_in_flight"), json!([20]));
    assert_eq!(immediate("lost_in_flight_worker_seconds"), json!([5]));
}

#[test]
fn a_logs_piece_counts_are_varied_only_as_spark_can_vary_them() {
    let scenario = crate::fixture::imported("recorded/sql-w4-noaqe").scenario;
    let figure = figure(&scenario, "pieces");
    let by_setting = |spot: &&crate::figure::Spot| {
        spot.patches.iter().any(|it| it.0 == "job.piece_count.default")
    };
    assert!(figure.spots.iter().filter(by_setting).count() > 4);
    assert!(figure.spots.iter().all(|spot| spot.patches.len() <= 2), "a point recuts two rounds");
    assert_eq!(figure.title, "Elapsed time against task count");
}

#[test]
fn a_small_job_is_run_at_every_count_so_that_no_line_slopes_through_a_step() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 24, "time": 30 }] });
    let figure = figure(&scenario(json!({ "workers": 12 }), job, json!([])), "workers");
    // Three waves with eleven workers, and two with twelve.
    assert_eq!(column(&figure, "elapsed", json!({ "workers": 11 })), json!([90]));
    assert_eq!(column(&figure, "elapsed", json!({ "workers": 12 })), json!([60]));
}
