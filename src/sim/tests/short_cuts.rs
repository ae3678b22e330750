//! What is done for speed must change nothing.

use serde_json::json;

use super::invariants::generated;
use crate::{
    error::Error,
    run::Run,
    scenario::{Document, Scenario},
    sim::{self, Manner},
    units::Time,
};

fn scenario(json: serde_json::Value) -> Scenario {
    Document::from_text(&json.to_string()).unwrap().scenario().unwrap()
}

fn the_long_way(scenario: &Scenario) -> Result<Run, Error> {
    sim::run(scenario, Manner { keeps_all: true, takes_short_cuts: false })
}

#[test]
fn relaying_gives_the_run_that_the_whole_loop_gives() {
    for seed in 0..120_usize {
        let policy = ["never", "boundary", "warn", "immediate"][seed % 4];
        let round = |name, reads: &[&str], time| json!({"name": name, "reads": reads, "pieces": 60, "time": time, "spread": 0.5});
        // Times of a few microseconds bring ties and pieces of no length.
        let (time, unit) = if seed % 3 == 0 { (2e-6, 1e-6) } else { (2.0, 1.0) };
        let relayed = scenario(json!({
            "version": 1, "seed": seed, "cluster": {"workers": 4 + seed % 3, "threads": 1 + seed % 2},
            "job": {"rounds": [round("a", &[], time), round("b", &[], time), round("c", &["a", "b"], time)]},
            "changes": [
                {"at": (seed % 50) as f64 * unit, "reclaim": 2, "policy": policy},
                {"at": 30.0 * unit, "add": 2},
            ],
        }));
        // A mechanism that is on but costs nothing keeps a round from being plain.
        let mut whole = relayed.clone();
        whole.job.piece_cost = Some(Time::ZERO);
        assert_eq!(sim::simulate(&relayed), the_long_way(&whole), "seed {seed}");
    }
}

#[test]
fn relaying_changes_nothing_under_any_mix_of_mechanisms() {
    for seed in 0..400 {
        let mut crowded = Document::from_text(&generated(seed)).unwrap().scenario().unwrap();
        // A relay needs a queue of pieces that end at different times, and no pins in its round.
        crowded.cluster.workers += 3;
        for round in &mut crowded.job.rounds {
            if round.times.is_none() {
                (round.pieces, round.spread) = (Some(60), Some(0.5));
            }
            round.uses.truncate(seed as usize % 2);
        }
        crowded.job.pins.retain(|_| seed % 2 == 1);
        assert_eq!(sim::simulate(&crowded), the_long_way(&crowded), "seed {seed}");
    }
}

#[test]
fn parking_the_rounds_that_wait_for_their_parts_changes_nothing() {
    let seeds = std::env::var("PIECEWORK_SEEDS").map_or(600, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut patient = Document::from_text(&generated(seed)).unwrap().scenario().unwrap();
        patient.job.locality_wait = Some(Time::from_whole_seconds([3, 30, 300][seed as usize % 3]));
        patient.cluster.workers += seed % 5;
        assert_eq!(sim::simulate(&patient), the_long_way(&patient), "seed {seed}");
    }
}

#[test]
fn thousands_of_rounds_may_wait_for_one_worker() {
    // Offering each freed thread to every round would make 50 million offers, over the limit.
    let run = sim::summarize(&scenario(json!({
        "version": 1, "cluster": {"workers": 2},
        "job": {
            "locality_wait": "1d",
            "rounds": [
                {"name": "load", "pieces": 1, "time": 1},
                {"name": "ask", "reads": [], "uses": ["table"], "pieces": 1, "time": 1, "repeat": 10_000},
            ],
            "pins": [{"name": "table", "producer": "load", "size": 1}],
        },
    })));
    assert_eq!(run.unwrap().elapsed, Some(Time::from_whole_seconds(10_001)));
}

#[test]
fn pieces_that_end_years_apart_end_in_order() {
    let days = [300, 1, 200, 2, 150, 3, 365, 90];
    let run = sim::simulate(&scenario(json!({
        "version": 1, "cluster": {"workers": 3},
        "job": {"rounds": [{"name": "slow", "times": days.map(|days| days * 86_400)}]},
    })));
    let ends = run.unwrap().attempts.iter().map(|it| it.end.0 / 86_400_000_000).collect::<Vec<_>>();
    assert_eq!(ends, [1, 3, 153, 156, 200, 290, 300, 521]);
}
