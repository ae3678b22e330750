use serde_json::{Value, json};

use super::{
    super::{
        Viewport, Views,
        lanes::{Activity, Lanes},
        passed_by,
    },
    *,
};
use crate::{
    chart::{self, Theme},
    figure::{Choice, Part, Stroke},
    fixture::{chain, column, imported, scenario, streaming, view},
    run::{Run, WorkerLife},
    scenario::{Document, Scenario},
    sim::{self, tests as generated},
};

fn at(seconds: f64) -> Viewport {
    Viewport { playhead: Some(seconds), ..Viewport::default() }
}

fn picture(scenario: &Scenario, seconds: f64) -> Figure {
    view(scenario, "cluster", &at(seconds))
}

/// How many boxes are drawn in a way that `is_meant` picks.
fn boxes(figure: &Figure, is_meant: impl Fn(&Look) -> bool) -> usize {
    let count = |part: &Part| match part {
        Part::Boxes(look, boxes) if is_meant(look) => boxes.len(),
        _ => 0,
    };
    figure.drawing.iter().flat_map(|it| &it.parts).map(count).sum()
}

fn solid(figure: &Figure, paint: Paint) -> usize {
    boxes(figure, |look| look.paint == paint && look.edge.is_none() && look.opacity == 1.0)
}

fn lost_output(figure: &Figure) -> usize {
    boxes(figure, |look| look.paint.tone == LOST.tone && look.edge == Some(Stroke::Solid))
}

fn with(scenario: &Scenario, choice: &Choice) -> Scenario {
    let mut document = Document::from_text(&json!(scenario).to_string()).unwrap();
    choice.patches.iter().for_each(|(path, value)| document.set(path, value.clone()).unwrap());
    document.scenario().unwrap()
}

#[test]
fn the_table_tells_starting_busy_marked_and_idle_workers_apart() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 3, "time": 20 }] });
    let changes =
        json!([{ "at": 5, "add": 1 }, { "at": 6, "reclaim": 1, "which": [0], "policy": "warn" }]);
    let cluster = json!({ "workers": 3, "threads": 1, "startup": 5, "workers_per_machine": 2 });
    let scenario = scenario(cluster, job, changes);
    let rows = |seconds, name| column(&picture(&scenario, seconds), name, json!({}));
    assert_eq!(rows(7.0, "state"), json!(["marked", "busy", "busy", "starting"]));
    assert_eq!(rows(7.0, "machine"), json!([0, 0, 1, 1]));
    assert_eq!(rows(10.0, "state")[3], "idle");
    assert_eq!(rows(10.0, "running"), json!([1, 1, 1, 0]));
    assert_eq!(rows(99.0, "worker"), json!([]));
}

#[test]
fn a_reclaim_takes_pieces_in_flight_and_held_output_and_they_queue_again() {
    // Each worker holds two of the scan's pieces, and is half way through one of the join's.
    let scenario = chain(json!([{ "at": 25, "reclaim": 2 }]));
    let (before, after) = (picture(&scenario, 24.0), picture(&scenario, 25.0));
    assert_eq!([solid(&before, OUTPUT), solid(&before, LOST), lost_output(&before)], [8, 0, 0]);
    assert_eq!([solid(&after, OUTPUT), solid(&after, LOST), lost_output(&after)], [4, 2, 4]);
    assert_eq!(solid(&after, AGAIN), 4 + 2);
    assert_eq!(
        after.finding,
        "At 25 s, 2 workers are taken. Lost: 2 running pieces and the output of 4 finished pieces. \
         4 pieces of 'scan' must be done again."
    );
    assert_eq!(
        after.note,
        "Workers: 2 busy and 2 gone. Pieces: 2 running, 18 waiting and 4 with output held for a later round."
    );
}

#[test]
fn a_doomed_piece_is_only_as_far_on_as_its_work() {
    let text = picture(&chain(json!([{ "at": 25, "reclaim": 2 }])), 24.0).spots.remove(3).text;
    assert!(text.contains("Running: join, piece 3, 40% done"), "{text}");
}

#[test]
fn served_output_outlives_its_worker_but_not_its_machine() {
    let left = |by: &str| {
        let mut served = chain(json!([{ "at": 25, "reclaim": 2, "by": by }]));
        served.job.output = Some(Output::Server);
        let figure = picture(&served, 26.0);
        [solid(&figure, OUTPUT), lost_output(&figure)]
    };
    assert_eq!([left("failure"), left("node")], [[8, 0], [4, 4]]);
}

#[test]
fn output_that_is_moved_in_a_warning_is_seen_on_its_new_workers() {
    let mut moving = chain(json!([{ "at": 21, "reclaim": 1, "policy": "warn", "grace": 5 }]));
    moving.cluster.move_rate = Some(crate::units::Bytes::mebibytes(100));
    let figure = picture(&moving, 27.0);
    assert_eq!([solid(&figure, OUTPUT), lost_output(&figure)], [8, 0]);
}

#[test]
fn a_pin_is_seen_to_fill_to_die_and_to_be_lost() {
    let rounds = json!([
        { "name": "make", "pieces": 4, "time": 10 },
        { "name": "read", "after": [], "pieces": 4, "time": 10, "uses": ["table"] },
        { "name": "rest", "after": ["read"], "pieces": 2, "time": 30 },
    ]);
    let job = json!({ "rounds": rounds, "pins": [{ "name": "table", "producer": "make", "size": "2g" }] });
    let scenario = scenario(json!({ "workers": 2 }), job, json!([{ "at": 50, "reclaim": 1 }]));
    let parts = |seconds| [PIN, DEAD_PIN, LOST].map(|it| solid(&picture(&scenario, seconds), it));
    // The piece in flight is lost too.
    assert_eq!(
        [5.0, 15.0, 25.0, 45.0, 51.0].map(parts),
        [[0; 3], [2, 0, 0], [4, 0, 0], [0, 4, 0], [0, 2, 3]]
    );
}

#[test]
fn a_stream_stops_with_its_key_groups_lost_and_deals_them_out_again() {
    let subtasks = |seconds| column(&picture(&streaming(), seconds), "running", json!({}));
    assert_eq!(
        [50.0, 110.0, 130.0].map(subtasks),
        [json!([1, 1, 1, 1]), json!([0, 0, 0]), json!([1, 1, 1])]
    );
    let stopped = picture(&streaming(), 101.0);
    assert_eq!(solid(&stopped, Paint::solid(LOST.tone)), 120 / 4);
    assert_eq!(
        stopped.finding,
        "At 1 min 40 s, worker 3 is taken. The job stops, with 40,000 records to replay."
    );
    let replaying = picture(&streaming(), 125.0);
    assert!(replaying.finding.starts_with("At 2 min, the job runs again"));
    // The 40,000 records take under 27 s at 1,500 a second.
    assert!(solid(&replaying, AGAIN) >= 120 && solid(&picture(&streaming(), 147.0), AGAIN) == 0);
    assert!(picture(&streaming(), 130.0).spots[2].text.ends_with("count: key groups 80 to 119"));
}

#[test]
fn choosing_a_worker_enters_its_loss_in_the_scenario_at_that_instant() {
    let (quiet, figure) = (chain(json!([])), picture(&chain(json!([])), 25.04));
    let choices = &figure.spots[1].choices;
    for choice in [&choices[0], &choices[2]] {
        let after = picture(&with(&quiet, choice), 25.04);
        assert_eq!(column(&after, "worker", json!({})), json!([0, 2, 3]), "{}", choice.label);
        assert!(after.finding.starts_with("At 25 s, worker 1 is"), "{}", after.finding);
    }
    let grown = picture(&with(&quiet, &figure.choices[0]), 25.04);
    assert_eq!(grown.table.rows.len(), 5);
}

#[test]
fn a_thousand_workers_are_a_cell_each() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 1000, "time": 10 }] });
    let figure = picture(&scenario(json!({ "workers": 1000 }), job, json!([])), 5.0);
    assert_eq!([solid(&figure, PIECE), figure.spots.len()], [1000; 2]);
}

/// Every moment at which anything changes, thinned to a few, and the instant before each.
fn moments(run: &Run, arrived: Time) -> Vec<Time> {
    let attempts = run.attempts.iter().flat_map(|it| [it.start, it.end]);
    let lives = run.workers.iter().flat_map(|it| [it.granted, it.ready, it.left]);
    let all = order::set_of(attempts.chain(lives).chain(run.queued.iter().map(|it| it.at)));
    let thinned = all.iter().step_by(all.len() / 12 + 1).map(|&at| arrived + at);
    thinned.flat_map(|at| [at - Time(1), at]).collect()
}

fn sum(figure: &Figure, name: &str, filter: &Value) -> u64 {
    column(figure, name, filter.clone()).as_array().unwrap().iter().flat_map(Value::as_u64).sum()
}

/// `filter` picks the rows of the job whose run this is.
fn assert_agrees(figure: &Figure, filter: &Value, run: &Run, lanes: &Lanes, now: Time) {
    let workers = column(figure, "worker", filter.clone()).as_array().unwrap().len();
    let is_there = |life: &&WorkerLife| life.granted <= now && now < life.left;
    assert_eq!(workers, run.workers.iter().filter(is_there).count(), "workers at {now:?}");
    if let Some(flow) = &run.continuous {
        // A loss that has yet to be noticed leaves a stint short of subtasks.
        let stint = flow.stints.iter().find(|it| it.from <= now && now < it.to);
        let workers = stint.iter().flat_map(|it| &it.workers);
        if workers.map(|&it| &run.workers[it as usize]).all(|life| is_there(&life)) {
            let subtasks = stint.map_or(0, |it| it.widths.iter().sum::<u32>());
            assert_eq!(sum(figure, "running", filter), u64::from(subtasks), "subtasks at {now:?}");
        }
        return;
    }
    let threads = lanes.at(now.seconds());
    let busy = threads.iter().sum::<f64>()
        - threads[Activity::Present as usize]
        - threads[Activity::Starting as usize];
    let running = run.attempts.iter().filter(|it| it.start <= now && now < it.end);
    let further: u64 = running.map(|it| u64::from(it.further_threads)).sum();
    assert_eq!((sum(figure, "running", filter) + further) as f64, busy, "threads at {now:?}");
}

/// At every change of either, the queues hold what the timeline says remains.
fn assert_queues_agree(run: &Run) {
    let index = Index::of(run, Output::Worker);
    let changes = run.remaining.iter().map(|it| it.0).chain(run.queued.iter().map(|it| it.at));
    for now in
        changes.chain(run.attempts.iter().map(|it| it.start)).filter(|&at| at < run.summary.end)
    {
        let waiting = (0..run.rounds.len()).map(|round| index.waiting(run, round, now)[0]);
        let remaining = passed_by(&run.remaining, now).last().map_or(0, |it| it.1);
        assert_eq!(waiting.sum::<u32>(), remaining, "waiting at {now:?}");
    }
}

fn check(scenario: &Scenario, run: &Run) {
    let views = Views::default();
    let jobs = match &run.pool {
        Some(pool) => {
            pool.jobs.iter().map(|it| (&it.run, it.arrived, json!({ "job": it.name }))).collect()
        }
        None => vec![(run, Time::ZERO, json!({}))],
    };
    for (own, arrived, filter) in jobs {
        assert_queues_agree(own);
        let lanes = Lanes::of(own);
        for (turn, now) in moments(own, arrived).into_iter().filter(|&at| at >= arrived).enumerate()
        {
            let viewport = Viewport {
                width: [1000.0, 320.0][turn % 2],
                motion: Some(1.0),
                ..at(now.seconds())
            };
            let figure =
                views.figure(scenario, run, "cluster".parse().unwrap(), &viewport).unwrap();
            assert_agrees(&figure, &filter, own, &lanes, now.min(run.summary.end) - arrived);
            if turn == 5 {
                assert!(!chart::svg(&figure, &Theme::default(), 720.0).contains("NaN"));
                let choices = figure.spots.iter().take(1).flat_map(|spot| &spot.choices);
                choices.chain(&figure.choices).for_each(|choice| drop(with(scenario, choice)));
            }
        }
    }
}

#[test]
fn the_picture_agrees_with_the_timeline_in_generated_jobs_and_pools() {
    let jobs = (0..200).map(generated::invariants::generated);
    let pools = (0..25).map(|seed| generated::pool_invariants::generated_pool(seed).to_string());
    for text in jobs.chain(pools).chain((0..60).map(generated::invariants::generated_stream)) {
        let scenario = generated::invariants::parsed(&text);
        let run = sim::simulate(&scenario).unwrap();
        let checked =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&scenario, &run)));
        assert!(checked.is_ok(), "{text}");
    }
}

#[test]
fn the_picture_agrees_with_the_timeline_of_real_runs_and_offers_no_change_to_them() {
    for name in ["recorded/chain-w4", "recorded/hotkey-w2-oom"] {
        let log = imported(name);
        check(&log.scenario, &log.run);
        let figure = Views::default().figure(
            &log.scenario,
            &log.run,
            "cluster".parse().unwrap(),
            &Viewport::default(),
        );
        assert!(figure.unwrap().spots.iter().all(|spot| spot.choices.is_empty()));
    }
}
