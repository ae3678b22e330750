use serde_json::{Value, json};

use super::{
    Cause, Facts, Finding,
    FindingId::{self, *},
    findings,
    pins::Miss,
};
use crate::{
    dialect::{ToldFinding, tell},
    fixture::{chain, oversized, scenario},
    scenario::Scenario,
    sim,
};

const GIB: f64 = (1_u64 << 30) as f64;

/// A finding, beside the figures that are published for it.
struct Found(Finding, ToldFinding);

impl std::ops::Deref for Found {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.0
    }
}

fn found(scenario: &Scenario) -> Vec<Found> {
    let run = sim::simulate(scenario).unwrap();
    findings(&run).into_iter().map(|it| Found(it.clone(), tell(scenario, &run, &it))).collect()
}

fn ids(scenario: &Scenario) -> Vec<FindingId> {
    found(scenario).iter().map(|finding| finding.id()).collect()
}

#[track_caller]
fn only(scenario: &Scenario, id: FindingId) -> Found {
    assert_eq!(ids(scenario), [id]);
    found(scenario).remove(0)
}

fn figure(finding: &Found, name: &str) -> f64 {
    finding.1.telling.evidence.iter().find(|evidence| evidence.name == name).unwrap().value
}

#[track_caller]
fn assert_stake(finding: &Finding, expected: f64) {
    assert!((finding.stake - expected).abs() < 1e-9, "{} is not {expected}", finding.stake);
}

fn one_round(cluster: Value, round: Value) -> Scenario {
    scenario(cluster, json!({ "rounds": [round] }), json!([]))
}

#[test]
fn output_lost_with_a_machine_is_laid_to_the_provider_though_its_makers_were_handed_back() {
    let cluster = json!({
        "workers": 8, "workers_per_machine": 8, "provider": { "notice": 0, "replace": true },
        "autoscale": { "initial": 8, "idle": 1 },
    });
    let rounds = json!([
        { "name": "scan", "pieces": 8, "time": 100 },
        { "name": "write", "pieces": 1, "time": 10 },
    ]);
    let job = json!({ "output": "server", "rounds": rounds });
    let taken = scenario(cluster, job, json!([{ "at": 105, "reclaim": 1, "by": "provider" }]));
    let finding = found(&taken).into_iter().find(|it| it.id() == CostlyReclaim).unwrap();
    // All eight scans are done again, and only one of their workers was still there.
    assert_eq!(figure(&finding, "held_output"), 800.0);
}

#[test]
fn a_healthy_run_has_no_findings() {
    assert_eq!(ids(&chain(json!([]))), []);
    for seed in 0..20 {
        let round = json!({ "name": "scan", "pieces": 400, "time": 10, "spread": 0.3 });
        let uneven = one_round(json!({ "workers": 4, "threads": 4, "cold_start": 20 }), round);
        assert_eq!(ids(&Scenario { seed, ..uneven }), []);
    }
}

#[test]
fn an_ordinary_piece_that_always_fails_holds_an_indivisible_thing() {
    let finding = only(&oversized(), OversizedPiece);
    assert_eq!((finding.cause, finding.subject.piece), (Some(Cause::Indivisible), Some(7)));
    let figures = ["failures", "workers", "finished_pieces"].map(|name| figure(&finding, name));
    assert_eq!(figures, [4.0, 4.0, 7.0]);
    assert_eq!(figure(&finding, "bytes"), figure(&finding, "median_bytes"));
    assert_eq!(figure(&finding, "peak_memory"), 8.0 * GIB);
    assert_eq!(figure(&finding, "median_peak_memory"), GIB);
    assert_eq!(
        finding.1.telling.rules_out.len(),
        5,
        "logic, machine, passing fault, capacity and race"
    );
    assert_eq!(json!(finding.1)["id"], "oversized-piece");
}

#[test]
fn a_failing_piece_that_read_far_more_had_an_outsized_share() {
    let data = json!({ "bytes": "20g", "rate": "100m", "skew": 0.5 });
    let memory = json!({ "per_byte": 1, "spills": false });
    let round = json!({ "name": "join", "pieces": 10, "data": data, "memory": memory });
    let skewed = one_round(json!({ "workers": 4, "memory": { "size": "8g" } }), round);
    let finding = only(&skewed, OversizedPiece);
    assert_eq!(finding.cause, Some(Cause::OutsizedShare));
    assert_eq!([figure(&finding, "bytes"), figure(&finding, "median_bytes")], [11.0 * GIB, GIB]);
}

#[test]
fn without_volumes_the_numbers_cannot_tell_why_a_piece_is_oversized() {
    let mut blind = oversized();
    blind.job.rounds[0].bytes = None;
    assert_eq!(only(&blind, OversizedPiece).cause, Some(Cause::Unknown));
}

#[test]
fn a_slightly_larger_piece_among_tight_ones_is_not_called_indivisible() {
    let memory = json!({ "per_byte": 1, "spills": false });
    let round = json!({ "name": "join", "pieces": 3, "time": 10, "bytes": ["7g", "7g", "9g"], "memory": memory });
    let tight = one_round(json!({ "workers": 4, "memory": { "size": "8g" } }), round);
    assert_eq!(only(&tight, OversizedPiece).cause, Some(Cause::Unknown));
}

#[test]
fn when_no_piece_fits_every_piece_is_too_large() {
    let memory = json!({ "working_set": "9g", "spills": false });
    let round = json!({ "name": "join", "pieces": 8, "time": 10, "memory": memory });
    let cramped = one_round(json!({ "workers": 4, "memory": { "size": "8g" } }), round);
    let finding = only(&cramped, OversizedPiece);
    assert_eq!(finding.cause, Some(Cause::EveryPiece));
    assert_eq!(figure(&finding, "finished_pieces"), 0.0);
}

/// Each turn pins 1 GiB on the one worker, which has 8 GiB.
fn pinning_loop(turns: u32, pin: Value) -> Scenario {
    let round = json!({ "name": "step", "repeat": turns, "reads": [], "uses": ["state"], "pieces": 1, "time": 10 });
    let mut written = json!({ "name": "state", "producer": "step", "size": "1g" });
    written.as_object_mut().unwrap().extend(pin.as_object().unwrap().clone());
    let cluster = json!({ "workers": 1, "memory": { "size": "8g", "margin": 0 } });
    scenario(cluster, json!({ "rounds": [round], "pins": [written] }), json!([]))
}

#[test]
fn a_kill_is_shown_beside_the_room_in_the_engines_books() {
    let mut copying = pinning_loop(4, json!({ "untracked_copy": 2 }));
    copying.job.attempts = Some(1);
    let finding = found(&copying).remove(0);
    assert_eq!((finding.id(), finding.stake), (PlatformKill, 1.0));
    let figures = ["tracked", "untracked", "budget"].map(|name| figure(&finding, name) / GIB);
    assert_eq!(figures, [3.0, 6.0, 8.0]);
    assert!(!ids(&copying).contains(&OversizedPiece), "the piece needs nothing");
}

#[test]
fn faults_on_one_machine_name_it_but_passing_faults_name_none() {
    let round = json!({ "name": "scan", "pieces": 100, "time": 10 });
    let with = |faults| one_round(json!({ "workers": 4, "faults": faults }), round.clone());
    let finding = found(&with(json!({ "bad_machines": [2] }))).remove(0);
    assert_eq!((finding.id(), &finding.subject.machines[..]), (BadMachine, &[2][..]));
    assert_eq!(figure(&finding, "faults"), figure(&finding, "attempts"));
    assert_eq!(figure(&finding, "attempts_elsewhere"), 100.0);
    for seed in 0..20 {
        assert!(!ids(&Scenario { seed, ..with(json!({ "passing": 0.2 })) }).contains(&BadMachine));
    }
}

#[test]
fn pins_held_past_their_last_reader_are_dead() {
    // The first two pins are dead for 20 s and 10 s of the 40.
    let finding = only(&pinning_loop(4, json!({})), DeadPin);
    assert_stake(&finding, 30.0 / (8.0 * 40.0));
    assert_eq!(finding.subject.pins, [0, 1]);
    assert_eq!(finding.subject.round(), Some(1));
    assert_eq!([figure(&finding, "dead_time"), figure(&finding, "dead_bytes")], [20.0, GIB]);
}

#[test]
fn a_pin_that_is_released_or_small_is_not_dead() {
    assert_eq!(ids(&pinning_loop(4, json!({ "release": "last-reader" }))), []);
    assert_eq!(ids(&pinning_loop(4, json!({ "size": "100m" }))), []);
}

#[test]
fn a_pin_that_finds_no_room_is_recomputed() {
    let finding = only(&pinning_loop(2, json!({ "size": "5g" })), RecomputedPin);
    assert_stake(&finding, 10.0 / 30.0);
    assert!(matches!(&finding.facts, Facts::RecomputedPin(it) if it.miss == Miss::NoRoom));
}

#[test]
fn a_round_with_fewer_pieces_than_threads_has_too_few() {
    let round = json!({ "name": "scan", "pieces": 2, "time": 10 });
    let finding = found(&one_round(json!({ "workers": 4, "threads": 2 }), round)).remove(0);
    assert_stake(&finding, 0.75);
    assert_eq!([figure(&finding, "pieces"), figure(&finding, "threads")], [2.0, 8.0]);
}

#[test]
fn narrow_rounds_that_fill_the_threads_together_do_not_have_too_few() {
    let rounds =
        ["a", "b"].map(|name| json!({ "name": name, "reads": [], "pieces": 2, "time": 10 }));
    assert_eq!(ids(&scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), json!([]))), []);
}

#[test]
fn pieces_that_are_mostly_fixed_cost_are_too_many() {
    let with_time = |time: f64| {
        let round = json!({ "name": "scan", "pieces": 400, "time": time });
        scenario(
            json!({ "workers": 4 }),
            json!({ "piece_cost": 0.5, "rounds": [round] }),
            json!([]),
        )
    };
    // All but 8 of the 400 pieces pay 0.5 s, on 4 threads, in 100 s.
    assert_stake(&only(&with_time(1.0), TooManyPieces), 0.49);
    assert_eq!(ids(&with_time(10.0)), []);
}

#[test]
fn a_long_piece_follows_its_bytes_or_its_worker_or_neither() {
    let round = |bytes| json!({ "name": "join", "times": [10, 10, 10, 50], "bytes": bytes });
    let heavy = only(&one_round(json!({ "workers": 4 }), round([1, 1, 1, 5])), LongPiece);
    assert_eq!((heavy.cause, heavy.subject.piece), (Some(Cause::Bytes), Some(3)));
    // Spread evenly, the 80 s of work would take 20 s and not 50.
    assert_stake(&heavy, 0.6);
    let plain = only(&one_round(json!({ "workers": 4 }), round([1, 1, 1, 1])), LongPiece);
    assert_eq!(plain.cause, Some(Cause::Unknown));

    let round = json!({ "name": "join", "repeat": 2, "pieces": 4, "time": 10, "bytes": 1 });
    let cluster = json!({ "workers": 4, "faults": { "slow_machines": [1], "slowdown": 5 } });
    let slow = only(&one_round(cluster, round), LongPiece);
    assert_eq!((slow.cause, slow.subject.worker), (Some(Cause::Worker), Some(1)));
}

#[test]
fn a_long_piece_that_nothing_waits_for_is_no_finding() {
    let rounds = json!([
        { "name": "side", "times": [10, 10, 50] },
        { "name": "main", "reads": [], "pieces": 41, "time": 10 },
    ]);
    assert_eq!(ids(&scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), json!([]))), []);
}

#[test]
fn a_grant_after_the_last_hand_out_is_idle_but_an_early_one_is_not() {
    let finding = only(&chain(json!([{ "at": 55, "add": 4 }])), IdleGrant);
    assert_stake(&finding, 20.0 / 260.0);
    assert_eq!([figure(&finding, "unused_workers"), figure(&finding, "remaining")], [4.0, 0.0]);
    assert_eq!(ids(&chain(json!([{ "at": 0, "add": 4 }]))), []);
}

#[test]
fn a_reclaim_is_costly_only_when_it_destroys_work() {
    // Two pieces are 5 s in, and four of the first round's are lost. The two workers that stay
    // are done at 30 + 20 + 30 + 40 = 120 s.
    let finding = only(&chain(json!([{ "at": 25, "reclaim": 2 }])), CostlyReclaim);
    assert_eq!([figure(&finding, "in_flight"), figure(&finding, "held_output")], [10.0, 40.0]);
    assert_stake(&finding, 50.0 / 290.0);
    assert_eq!(ids(&chain(json!([{ "at": 0, "reclaim": 2 }]))), []);
}

mod recorded;

fn paused(delay: u32) -> Scenario {
    let rounds = json!([
        { "name": "load", "pieces": 40, "time": 10 },
        { "name": "query", "delay": delay, "pieces": 40, "time": 10 },
    ]);
    scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), json!([]))
}

#[test]
fn workers_idle_through_a_pause_once_it_is_long_or_much_of_the_run() {
    assert_eq!(ids(&paused(20)), []);
    // Three of the four workers could go for all 200 s, of 4 × 400 s.
    let working = only(&paused(200), IdleWorkers);
    assert_eq!((working.cause, working.subject.round()), (Some(Cause::Coordinator), Some(1)));
    assert_stake(&working, 600.0 / 1600.0);
    assert_eq!(only(&paused(3600), IdleWorkers).cause, Some(Cause::Waiting));
}

#[test]
fn workers_idle_beside_many_small_rounds_after_a_minute() {
    let rounds = json!([
        { "name": "load", "pieces": 40, "time": 10 },
        { "name": "step", "repeat": 600, "delay": 0.1, "pieces": 1, "time": 0.4 },
    ]);
    let job = scenario(json!({ "workers": 4 }), json!({ "rounds": rounds }), json!([]));
    let finding = only(&job, IdleWorkers);
    assert_eq!(finding.cause, Some(Cause::SmallRounds));
    assert_stake(&finding, 3.0 * 240.0 / 1600.0);
}

#[test]
fn spill_is_at_stake_for_its_time_on_disk() {
    let cluster = json!({ "workers": 2, "memory": { "size": "8g", "disk_rate": "1g" } });
    let round =
        json!({ "name": "sort", "pieces": 4, "time": 16, "memory": { "working_set": "10g" } });
    assert_stake(&only(&one_round(cluster, round), Spill), 4.0 / 20.0);
}

#[test]
fn a_finding_that_stands_for_several_rounds_says_so() {
    let round = json!({ "name": "step", "repeat": 3, "pieces": 2, "time": 10 });
    let found = found(&one_round(json!({ "workers": 8 }), round));
    assert_eq!(found[0].1.telling.title, "'step 1' and 2 other rounds have too few pieces");
    assert_eq!(found[1].1.telling.title, "6 of 8 workers never get a piece");
}

#[test]
fn a_round_that_autoscaling_could_have_given_more_threads_has_too_few_pieces() {
    let rounds = json!([
        { "name": "scan", "pieces": 80, "time": 100 },
        { "name": "write", "pieces": 2, "time": 2000 },
    ]);
    let cluster = json!({ "workers": 8, "autoscale": {} });
    let job = scenario(cluster, json!({ "rounds": rounds, "output": "server" }), json!([]));
    assert_eq!(figure(&only(&job, TooFewPieces), "threads"), 8.0);
}

#[test]
fn workers_beyond_what_storage_can_feed_only_queue() {
    // Each piece reads 10 MiB a second, so 240 MiB a second feed 24.
    let round = json!({ "name": "scan", "pieces": 96, "time": 10, "bytes": "100m", "demand": { "storage": 1 } });
    let on = |workers: u32| {
        one_round(
            json!({ "workers": workers, "contention": { "storage_rate": "240m" } }),
            round.clone(),
        )
    };
    assert_eq!(ids(&on(24)), []);
    let finding = only(&on(48), Contention);
    assert_eq!(figure(&finding, "enough_workers"), 24.0);
    assert!((finding.stake - 0.5).abs() < 1e-3);
}
