//! What must hold of any run.

use super::*;
use crate::{
    run::StopCause,
    sim::{random::Draws, tests::generator},
};

fn random_scenario(seed: u32) -> Scenario {
    let draws = Draws::new(seed, "test");
    let written = generator::continuous((0..).map(|n| (draws.numbered(n).uniform() * 256.0) as u8));
    Document::from_text(&written.to_string()).unwrap().scenario().unwrap()
}

#[test]
fn every_thread_second_and_every_record_is_accounted_for() {
    let mut stalled = 0;
    for seed in 0..400 {
        let scenario = random_scenario(seed);
        let run = sim::simulate(&scenario).unwrap();
        let (summary, ledger, story) = (&run.summary, run.summary.ledger, run.story());
        assert_eq!(*summary, sim::summarize(&scenario).unwrap(), "seed {seed}");
        assert_eq!(ledger.busy() + ledger.starting + ledger.idle, summary.paid, "seed {seed}");
        stalled += u32::from(summary.outcome == Outcome::Stalled);

        let ends = story.input.iter().skip(1).map(|&(at, _)| at).chain([summary.end]);
        let arrived: f64 = story
            .input
            .iter()
            .zip(ends)
            .map(|(&(at, rate), end)| rate * (end - at).seconds())
            .sum();
        let rolled_back: f64 = story.stops.iter().map(|stop| stop.rolled_back).sum();
        let &(last_corner, backlog) = story.backlog.last().unwrap();
        let work = scenario.job.work_per_record();
        let processed = (ledger.useful + ledger.lost.replayed).seconds() / work;
        assert!((arrived + rolled_back - backlog - processed).abs() < 1.0, "seed {seed}");
        assert!(run.replayed() / work < rolled_back + 1.0, "seed {seed}");
        assert!(last_corner == summary.end && story.backlog.is_sorted_by_key(|(at, _)| at));
        let last_behind = story.behind.last().map_or(Time::ZERO, |&(_, to)| to);
        assert_eq!(summary.elapsed.unwrap_or(summary.end), last_behind, "seed {seed}");
    }
    assert!((40..360).contains(&stalled), "both outcomes must be tried: {stalled}");
}

#[test]
fn a_scheduler_is_never_overruled() {
    let mut rescales = 0;
    for seed in 0..400 {
        let scenario = random_scenario(seed);
        let (run, rules) = (sim::simulate(&scenario).unwrap(), scenario.job.scheduler());
        let story = run.story();
        let is_rescale = |stop: &&Stop| {
            matches!(stop.cause, StopCause::Grant | StopCause::Width | StopCause::Release)
        };
        for stop in story.stops.iter().filter(is_rescale) {
            let stint = story.stints.iter().find(|stint| stint.to == stop.at).unwrap();
            assert!(stint.to - stint.from >= rules.cooldown, "seed {seed}");
            if rules.at_boundary && scenario.job.recovery_interval.is_some() {
                assert!(story.recovery_points.contains(&stop.at), "seed {seed}");
                rescales += 1;
            }
        }
        let operators = scenario.job.operators.iter().enumerate();
        for (place, fixed) in operators.filter(|it| !rules.narrows && it.1.width_changes.is_empty())
        {
            let is_kept = |width| story.stints.iter().all(|stint| stint.widths[place] == width);
            assert!(fixed.width.is_none_or(is_kept), "seed {seed}");
        }
    }
    assert!(rescales > 20, "too few were tried: {rescales}");
}
