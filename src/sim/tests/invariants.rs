//! What holds of every run, checked from its record alone. For a longer search, set
//! `PIECEWORK_SEEDS` to the number of scenarios.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic,
};

use super::generator;
use crate::{
    run::{Attempt, Departure, Fate, Outcome, Run},
    scenario::{Document, Output, Policy, Scenario},
    sim::{self, random::Draws},
    units::{Bytes, Time, TimeSum},
};

#[test]
fn every_generated_scenario_keeps_the_invariants() {
    let seeds = std::env::var("PIECEWORK_SEEDS").map_or(500, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let text = generated(seed);
        let checked = panic::catch_unwind(|| check(&parsed(&text)));
        assert!(checked.is_ok(), "seed {seed}: {text}");
    }
}

#[test]
fn the_generator_reaches_every_way_that_things_can_end() {
    let runs: Vec<_> =
        (0..300).map(|seed| sim::simulate(&parsed(&generated(seed))).unwrap()).collect();
    let mut seen = BTreeSet::new();
    for run in &runs {
        seen.insert(format!("job {:?}", run.summary.outcome));
        seen.extend(run.attempts.iter().map(|it| format!("attempt {:?}", it.fate)));
        seen.extend(run.workers.iter().map(|it| format!("worker {:?}", it.departure)));
        seen.extend(run.holdings.iter().map(|it| format!("part {:?}", it.ending)));
    }
    // A worker marked under `never` is not taken, so departures are 4, 3 policies and 3 losses.
    assert_eq!(seen.len(), 3 + 7 + 10 + 5, "{seen:?}");
    let attempts = || runs.iter().flat_map(|run| &run.attempts);
    assert!(attempts().any(|it| it.is_copy && it.fate == Fate::Useful));
    assert!(attempts().any(|it| it.contended > Time::ZERO));
    let rounds = || runs.iter().flat_map(|run| &run.rounds);
    assert!(rounds().any(|it| it.started.zip(it.due).is_some_and(|(out, due)| out < due)));
    let finished = runs.iter().filter(|run| run.summary.outcome == Outcome::Finished);
    assert!(finished.count() > runs.len() / 2);
}

pub(crate) fn generated(seed: u32) -> String {
    let draws = Draws::new(seed, "scenario");
    generator::scenario((0..).map(|n| (draws.numbered(n).uniform() * 256.0) as u8)).to_string()
}

pub(crate) fn generated_stream(seed: u32) -> String {
    let draws = Draws::new(seed, "scenario");
    generator::continuous((0..).map(|n| (draws.numbered(n).uniform() * 256.0) as u8)).to_string()
}

pub(crate) fn parsed(text: &str) -> Scenario {
    Document::from_text(text).unwrap().scenario().unwrap()
}

fn check(scenario: &Scenario) {
    let run = sim::simulate(scenario).unwrap();
    assert_eq!(sim::summarize(scenario).unwrap(), run.summary);
    check_job(scenario, &run);
    a_stall_has_a_cause(scenario, &run);
}

/// What holds of a finite job, alone or in a pool.
pub(super) fn check_job(scenario: &Scenario, run: &Run) {
    no_thread_runs_two_pieces(run);
    attempts_lie_within_their_workers_ready_life(run);
    completed_attempts_had_their_input(scenario, run);
    all_time_paid_for_is_accounted_for(scenario, run);
    a_finished_job_did_each_piece_once_and_beat_no_bound(run);
    pins_keep_within_the_held_share(scenario, run);
    assert!(
        crate::diagnose::findings(run).iter().all(|finding| (0.0..=1.0).contains(&finding.stake))
    );
}

fn completed(run: &Run) -> impl Iterator<Item = &Attempt> {
    run.attempts.iter().filter(|attempt| matches!(attempt.fate, Fate::Useful | Fate::Redone))
}

fn by_thread(run: &Run) -> impl Iterator<Item = (&Attempt, u32)> {
    run.threads_taken().map(|(place, thread)| (&run.attempts[place], thread))
}

fn no_thread_runs_two_pieces(run: &Run) {
    let mut free_from = BTreeMap::new();
    for (attempt, thread) in by_thread(run) {
        assert!(thread < run.workers[attempt.worker as usize].threads);
        let before = free_from.insert((attempt.worker, thread), attempt.end);
        assert!(before <= Some(attempt.start), "{attempt:?}");
    }
}

fn attempts_lie_within_their_workers_ready_life(run: &Run) {
    for attempt in &run.attempts {
        let life = run.workers[attempt.worker as usize];
        let moments =
            [life.granted, life.ready, attempt.start, attempt.end, life.left, run.summary.end];
        assert!(moments.is_sorted(), "{attempt:?} on {life:?}");
    }
}

fn completed_attempts_had_their_input(scenario: &Scenario, run: &Run) {
    let graph = scenario.job.graph().unwrap();
    let stays_put = scenario.job.output() == Output::Worker && scenario.cluster.move_rate.is_none();
    let mut outputs = BTreeMap::<_, Vec<_>>::new();
    for attempt in completed(run) {
        let until = if stays_put { run.workers[attempt.worker as usize].left } else { Time::NEVER };
        outputs
            .entry((attempt.round as usize, attempt.piece))
            .or_default()
            .push(attempt.end..=until);
    }
    for attempt in completed(run) {
        let round = &run.rounds[attempt.round as usize];
        let finishes = round.follows.iter().map(|&earlier| run.rounds[earlier].finished.unwrap());
        let due = finishes.max().unwrap_or_default() + round.delay;
        // One that started early needs its input only from some moment of its life.
        let is_early = scenario.job.slow_start.is_some() && round.started <= round.due;
        let latest = if is_early { attempt.end } else { attempt.start };
        assert!(due <= latest);
        for &read in &graph.rounds[attempt.round as usize].reads {
            let exists = |piece| {
                let mut spans = outputs[&(read, piece)].iter();
                spans.any(|it| *it.start() <= latest && attempt.start <= *it.end())
            };
            assert!((0..run.rounds[read].pieces).all(exists), "{attempt:?} lacks round {read}");
        }
    }
}

fn all_time_paid_for_is_accounted_for(scenario: &Scenario, run: &Run) {
    let (summary, ledger) = (&run.summary, run.summary.ledger);
    let [mut useful, mut overhead, mut lost, mut starting, mut idle, mut paid] = [0_u64; 6];
    let mut free_from = BTreeMap::new();
    for (attempt, thread) in by_thread(run) {
        let length = attempt.end.0 - attempt.start.0;
        if attempt.fate == Fate::Useful {
            useful += length - attempt.overhead.0 - attempt.rebuilding.0;
            overhead += attempt.overhead.0;
            lost += attempt.rebuilding.0;
        } else {
            lost += length;
        }
        let before = free_from.insert((attempt.worker, thread), attempt.end);
        idle += attempt.start.0 - before.unwrap_or(run.workers[attempt.worker as usize].ready).0;
    }
    for (worker, life) in (0..).zip(&run.workers) {
        let ready = life.ready.min(life.left);
        for thread in 0..life.threads {
            paid += life.left.0 - life.granted.0;
            starting += ready.0 - life.granted.0;
            idle += life.left.0 - free_from.get(&(worker, thread)).unwrap_or(&ready).0;
        }
    }
    assert_eq!(useful + overhead + lost + starting + idle, paid);
    if scenario.cluster.place_launch.is_some() {
        (paid, starting, idle) = (paid - starting - idle, 0, 0);
    }
    let reported = [
        ledger.useful,
        ledger.overhead,
        ledger.lost.total(),
        ledger.starting,
        ledger.idle,
        summary.paid,
    ];
    assert_eq!(
        reported,
        [useful, overhead, lost, starting, idle, paid].map(|it| TimeSum(it.into()))
    );
}

fn a_finished_job_did_each_piece_once_and_beat_no_bound(run: &Run) {
    let summary = &run.summary;
    if summary.outcome != Outcome::Finished {
        return;
    }
    let useful = run.attempts.iter().filter(|attempt| attempt.fate == Fate::Useful).count();
    assert_eq!(useful as u32, run.rounds.iter().map(|round| round.pieces).sum::<u32>());
    let work: TimeSum = run.rounds.iter().map(|round| round.work).sum();
    let most_threads = run.workers.iter().map(|life| life.threads).max().unwrap();
    assert!(TimeSum::from(summary.end).times(summary.peak_workers * most_threads) >= work);
    assert!(summary.end >= run.longest_chain());
    assert_eq!(run.remaining.last().map(|&(_, pieces)| pieces), Some(0));
}

fn pins_keep_within_the_held_share(scenario: &Scenario, run: &Run) {
    let share = scenario.cluster.memory.as_ref().map_or(1.0, |it| it.held_share());
    let held_share =
        |worker| run.memory_of(worker).map_or(Bytes(u64::MAX), |it| it.budget.scaled(share));
    let mut changes = Vec::new();
    for holding in &run.holdings {
        let life = run.workers[holding.worker as usize];
        assert!([life.ready, holding.from, holding.until, life.left].is_sorted(), "{holding:?}");
        let bytes = if holding.on_disk { 0 } else { holding.bytes.0 as i64 };
        changes.extend([
            (holding.worker, holding.from, bytes),
            (holding.worker, holding.until, -bytes),
        ]);
    }
    changes.sort_unstable();
    let mut held = 0;
    for (worker, _, bytes) in changes {
        held += bytes;
        assert!(held.max(0) as u64 <= held_share(worker).0);
    }
}

fn a_stall_has_a_cause(scenario: &Scenario, run: &Run) {
    if run.summary.outcome != Outcome::Stalled {
        return;
    }
    // Only a worker that is marked for a boundary or is too small can be present and of no use,
    // unless pieces must run together.
    let has_boundary = scenario.changes.iter().any(|change| change.policy() == Policy::Boundary);
    let widest = run.rounds.iter().map(|round| 1 + round.further_threads).max().unwrap();
    let mut present = run.workers.iter().filter(|life| life.departure == Departure::JobEnded);
    let none_is_usable =
        present.all(|life| has_boundary && life.marked.is_some() || life.threads < widest);
    let last_progress = run.attempts.iter().rfind(|attempt| attempt.fate == Fate::Useful);
    let since = last_progress.map_or(Time::ZERO, |attempt| attempt.end);
    let is_outpaced = run.workers.iter().filter(|life| life.left >= since).count() > 1000;
    let needs_many = scenario.job.rounds.iter().any(|round| round.together == Some(true));
    assert!(none_is_usable || is_outpaced || needs_many, "{:?}", run.summary.reason);
}
