//! What must hold of any run.

use super::*;
use crate::sim::random::Draws;

fn random_scenario(seed: u32) -> Scenario {
    let mut draws = (0..).map(|number| Draws::new(seed, "test").numbered(number).uniform());
    let mut below = |bound: u32| (draws.next().unwrap() * f64::from(bound)) as u32;
    let changes: Vec<_> = (0..below(6))
        .map(|_| match below(5) as usize {
            4 => json!({ "at": below(20) * 30, "add": 1 + below(4) }),
            policy => json!({
                "at": below(20) * 30, "reclaim": 1 + below(2), "grace": below(8),
                "policy": (["never", "boundary", "warn", "immediate"][policy]),
            }),
        })
        .collect();
    let operators: Vec<_> = (0..1 + below(3))
        .map(|place| {
            json!({
                "name": place.to_string(), "rate": 300 + below(2000), "state": below(4) << 28,
                "width": (below(2) == 0).then(|| 1 + below(8)),
                "width_changes": [{ "at": below(3000), "width": 1 + below(8) }],
            })
        })
        .collect();
    let written = json!({
        "version": 1, "seed": seed, "changes": changes,
        "cluster": {
            "workers": 1 + below(8), "threads": 1 + below(3), "workers_per_machine": 1 + below(2),
            "startup": below(3) * 15, "detection": below(2) * 10,
            "autoscale": (below(3) == 0).then(|| json!({ "initial": below(8), "idle": 45 })),
            "provider": { "rate": below(3) * 2, "notice": below(3) * 3, "replace": below(3) > 0 },
        },
        "job": {
            "engine": "continuous", "until": 1000, "key_groups": 8 + below(120),
            "input_rate": [{ "at": 0, "rate": 700 }, { "at": 1 + below(900), "rate": below(3) * 500 }],
            "recovery_interval": (below(6) > 0).then(|| 10 + below(4) * 20),
            "recovery_cost": below(3) * 3, "restart": below(3) * 10, "state_rate": "64m",
            "tooling": below(3) > 0, "outage": below(60), "operators": operators,
        },
    });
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
        let work: f64 = scenario.job.operators.iter().map(|operator| 1.0 / operator.rate).sum();
        let processed = (ledger.useful + ledger.lost.replayed).seconds() / work;
        assert!((arrived + rolled_back - backlog - processed).abs() < 1.0, "seed {seed}");
        assert!(run.replayed() / work < rolled_back + 1.0, "seed {seed}");
        assert!(last_corner == summary.end && story.backlog.is_sorted_by_key(|(at, _)| at));
        let last_behind = story.behind.last().map_or(Time::ZERO, |&(_, to)| to);
        assert_eq!(summary.elapsed.unwrap_or(summary.end), last_behind, "seed {seed}");
    }
    assert!((40..360).contains(&stalled), "both outcomes must be tried: {stalled}");
}
