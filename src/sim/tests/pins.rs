//! Pinned results.

use serde_json::{Value, json};

use super::{Case, gibibytes};
use crate::run::{Departure, Ending, Outcome};

/// One 10 s piece that reads nothing but these pins.
fn step(name: &str, uses: &[&str]) -> Value {
    json!({ "name": name, "reads": [], "uses": uses, "pieces": 1, "time": 10 })
}

fn pin(name: &str, producer: &str, size: &str) -> Value {
    json!({ "name": name, "producer": producer, "size": size })
}

/// Pins may fill 4 of the worker's 8 GiB, and a GiB of spill takes 2 s.
fn on_one_worker(rounds: &[Value], pins: &[Value]) -> Case {
    let memory = json!({ "size": "8g", "margin": 0, "disk_rate": "1g" });
    Case::new(json!({ "workers": 1, "memory": memory }), json!(rounds)).with("job.pins", pins)
}

fn load_and_use(size: &str) -> Case {
    let rounds = [step("load", &[]), step("use", &["table"]), step("later", &[])];
    on_one_worker(&rounds, &[pin("table", "load", size)])
}

/// Ten turns that each need 7 GiB and pin half a GiB.
fn leaking_loop() -> Case {
    on_one_worker(&[step("step", &["state"])], &[pin("state", "step", "512m")])
        .with("job.rounds[0].repeat", 10)
        .with("job.rounds[0].memory.working_set", "7g")
        .with("cluster.memory.held_share", 1)
}

/// Two pins that do not fit together, and then a reader of the first.
fn crowded(when_full: &str) -> Case {
    let rounds = [step("a", &[]), step("b", &[]), step("use", &["first"])];
    on_one_worker(&rounds, &[pin("first", "a", "3g"), pin("second", "b", "3g")])
        .with("job.pins[0].when_full", when_full)
        .with("job.pins[1].when_full", when_full)
}

fn spills(case: &Case) -> Vec<f64> {
    case.run().attempts.iter().map(|attempt| gibibytes(attempt.usage.spill)).collect()
}

/// When and why the first stay in memory ended.
fn first_ending(case: &Case) -> (f64, Ending) {
    let holding = case.run().holdings[0];
    (holding.until.seconds(), holding.ending)
}

#[test]
fn a_pin_ends_by_release_or_eviction_or_with_the_job_but_not_with_its_last_reader() {
    let kept = load_and_use("1g");
    assert_eq!(first_ending(&kept), (30.0, Ending::JobEnded));
    assert_eq!(
        first_ending(&kept.with("job.pins[0].release", "last-reader")),
        (20.0, Ending::Released)
    );
    assert_eq!(first_ending(&crowded("drop")), (20.0, Ending::Evicted));
}

#[test]
fn a_pin_makes_a_later_round_spill_on_unchanged_input() {
    let hungry = load_and_use("3g")
        .with("job.rounds[0].memory.working_set", "7g")
        .with("job.rounds[2].memory.working_set", "7g");
    assert_eq!(spills(&hungry), [0.0, 0.0, 2.0]);
    assert_eq!(hungry.round_times(), [10.0, 10.0, 14.0]);
}

#[test]
fn a_loop_that_never_releases_is_fine_at_first_and_then_spills_ever_more() {
    assert_eq!(spills(&leaking_loop()), [0.0, 0.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5]);
    assert_eq!(leaking_loop().round_times()[9], 17.0);
    assert!(leaking_loop().run().holdings.iter().all(|it| it.ending == Ending::JobEnded));
}

#[test]
fn releasing_after_the_last_reader_makes_the_rounds_after_the_first_equal() {
    let releasing = leaking_loop().with("job.pins[0].release", "last-reader");
    assert_eq!(releasing.round_times(), [10.0; 10]);
    let tight = releasing.with("job.rounds[0].memory.working_set", "8g").round_times();
    assert_eq!((tight[0], &tight[1..]), (10.0, &[11.0; 9][..]));
}

#[test]
fn spill_levels_off_where_the_held_share_is_full() {
    let capped = leaking_loop().with("cluster.memory.held_share", 0.25);
    assert_eq!(spills(&capped)[3..], [0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn pins_held_as_objects_lengthen_pauses() {
    let objects = load_and_use("4g").with("job.pins[0].objects", true);
    assert_eq!(objects.round_times(), [10.0, 12.5, 12.5]);
    assert_eq!(load_and_use("4g").round_times(), [10.0; 3]);
}

#[test]
fn copies_outside_the_books_get_a_worker_killed_while_the_books_show_room() {
    let run = load_and_use("3g").with("job.pins[0].untracked_copy", 2).run();
    assert_eq!(run.workers[0].departure, Departure::Killed);
    assert_eq!((gibibytes(run.holdings[0].bytes), run.holdings[0].ending), (3.0, Ending::Lost));
}

#[test]
fn operators_evict_a_pin_that_is_a_request_but_not_one_that_is_guaranteed() {
    let guaranteed = load_and_use("3g").with("job.rounds[2].memory.working_set", "7g");
    let request = guaranteed.with("cluster.memory.guaranteed_share", 0);
    assert_eq!((spills(&guaranteed)[2], first_ending(&guaranteed).1), (2.0, Ending::JobEnded));
    assert_eq!((spills(&request)[2], first_ending(&request).1), (0.0, Ending::Evicted));
}

#[test]
fn a_full_held_share_drops_the_least_recently_used_and_recomputes_it() {
    assert_eq!((crowded("drop").round_times()[2], crowded("drop").lost()[2]), (20.0, 10.0));
    let rounds = [step("a", &[]), step("b", &[]), step("c", &["first"])];
    let pins = [pin("first", "a", "2g"), pin("second", "b", "2g"), pin("third", "c", "2g")];
    let dropped = on_one_worker(&rounds, &pins).run().holdings[0];
    assert_eq!((dropped.pin, dropped.ending), (1, Ending::Evicted));
}

#[test]
fn a_full_held_share_overflows_to_disk_and_blurs_the_spill_figures() {
    assert_eq!((crowded("disk").round_times()[2], spills(&crowded("disk"))[2]), (13.0, 3.0));
}

#[test]
fn a_full_held_share_refuses_by_a_failure_or_a_reported_fallback() {
    assert_eq!(crowded("fail").outcome(), Outcome::Failed);
    assert_eq!(
        (crowded("fallback").elapsed(), crowded("fallback").run().pins[1].refused),
        (30.0, 1)
    );
}

#[test]
fn an_engine_without_pins_recomputes_on_every_use() {
    let no_pins = load_and_use("1g").with("job.engine", "disk-to-disk");
    assert_eq!((no_pins.round_times()[1], no_pins.run().holdings.len()), (20.0, 0));
}

#[test]
fn dead_pins_squeeze_operators_while_a_live_one_is_recomputed_and_a_release_cures_both() {
    let rounds = [step("load", &[]), step("step", &["state"]), step("use", &["table"])];
    let twice = on_one_worker(&rounds, &[pin("table", "load", "2g"), pin("state", "step", "1g")])
        .with("job.rounds[1].repeat", 3)
        .with("job.rounds[2].after", json!(["step"]))
        .with("job.rounds[2].memory.working_set", "6g");
    assert_eq!((spills(&twice)[4], twice.lost()[2], twice.elapsed()), (1.0, 10.0, 62.0));
    assert_eq!(twice.with("job.pins[1].release", "last-reader").elapsed(), 50.0);
}

#[test]
fn releasing_too_early_makes_readers_recompute_but_loses_no_data() {
    let early = load_and_use("1g").with("job.pins[0].release_after", "load");
    assert_eq!(early.round_times(), [10.0, 20.0, 10.0]);
}

#[test]
fn a_narrower_copy_costs_less_in_proportion() {
    let spill =
        |size| spills(&load_and_use(size).with("job.rounds[1].memory.working_set", "8g"))[1];
    assert_eq!(["4g", "2g", "1g"].map(spill), [4.0, 2.0, 1.0]);
}

#[test]
fn a_pin_costs_more_than_it_saves_on_a_cheap_scan_but_not_on_a_dear_one() {
    let pinned = load_and_use("4g").with("job.rounds[1].memory.working_set", "8g");
    let unpinned =
        |scan: u32| pinned.with("job.pins[0].keep", false).with("job.pins[0].rebuild", scan);
    assert_eq!(
        [unpinned(1).elapsed(), pinned.elapsed(), unpinned(20).elapsed()],
        [31.0, 38.0, 50.0]
    );
}

#[test]
fn the_record_of_a_pin_gives_its_readers_its_size_and_its_life() {
    let pin = load_and_use("3g").run().pins.remove(0);
    assert_eq!((pin.producer, pin.readers, gibibytes(pin.size)), (0, vec![1], 3.0));
    assert_eq!((pin.created.map(|time| time.seconds()), pin.released), (Some(10.0), None));
}

fn in_parts(parts: u32, size: &str) -> Case {
    on_one_worker(&[step("load", &[]), step("use", &["table"])], &[pin("table", "load", size)])
        .with("job.rounds[0].pieces", parts)
        .with("job.rounds[1].pieces", parts)
}

#[test]
fn more_workers_make_a_pin_fit() {
    let elapsed =
        [1, 2].map(|workers| in_parts(4, "8g").with("cluster.workers", workers).elapsed());
    assert_eq!(elapsed, [100.0, 40.0]);
}

#[test]
fn a_reader_waits_a_while_for_the_worker_that_holds_its_part() {
    let grown =
        in_parts(2, "2g").with("cluster.network_rate", "1g").change(json!({ "at": 20, "add": 1 }));
    let elapsed = [0, 3, 30].map(|wait| grown.with("job.locality_wait", wait).elapsed());
    assert_eq!(elapsed, [31.0, 34.0, 40.0]);
}

#[test]
fn an_idle_worker_kept_for_its_pins_is_handed_back_once_they_are_released() {
    let later = json!({ "name": "later", "after": ["wait"], "pieces": 1, "time": 100 });
    let scaling = in_parts(2, "2g")
        .with("job.rounds[2]", json!({ "name": "wait", "after": ["use"], "pieces": 1, "time": 30 }))
        .with("job.rounds[3]", later)
        .with("job.pins[0].release_after", "wait")
        .with("cluster.workers", 2)
        .with("cluster.autoscale", json!({ "initial": 2, "idle": 5, "keep_holders": true }));
    // The pin is released at 50 s, from when the idle period runs anew.
    assert_eq!(scaling.run().workers[1].left.seconds(), 55.0);
}
