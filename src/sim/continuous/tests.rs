//! Expected figures are worked by hand. A backlog clears in backlog ÷ (capacity − input).

mod flink;
mod growth;
mod ledger;
mod reclaims;
mod refusals;
mod scaling;
mod scheduling;

use serde_json::json;

use crate::{
    error::Error,
    run::{ContinuousRun, Lag, Outcome, Reason, Run, Stop},
    scenario::{Document, Scenario, Scheduler},
    sim,
    units::Time,
};

/// 1,000 records a second into 4 threads of 500 each, with `settings` as `--set` takes them.
fn scenario(settings: &[&str]) -> Result<Scenario, Error> {
    let base = json!({
        "version": 1,
        "cluster": { "workers": 4 },
        "job": {
            "engine": "continuous", "until": "1h", "input_rate": 1000, "key_groups": 120,
            "recovery_interval": "60s", "restart": "20s",
            "operators": [{ "name": "count", "rate": 500 }]
        }
    });
    let mut document = Document::from_text(&base.to_string())?;
    settings.iter().try_for_each(|setting| document.assign(setting))?;
    document.scenario()
}

fn run(settings: &[&str]) -> Run {
    sim::simulate(&scenario(settings).unwrap()).unwrap()
}

impl Run {
    fn caught_up(&self) -> Option<f64> {
        self.summary.elapsed.map(Time::seconds)
    }

    fn replayed(&self) -> f64 {
        self.summary.ledger.lost.replayed.seconds()
    }

    fn waited(&self) -> Option<f64> {
        self.summary.owed_wait.map(Time::seconds)
    }

    fn story(&self) -> &ContinuousRun {
        self.continuous.as_ref().unwrap()
    }

    fn only_stop(&self) -> &Stop {
        assert_eq!(self.story().stops.len(), 1);
        &self.story().stops[0]
    }

    /// From and to, in seconds.
    fn stopped(&self) -> Vec<(f64, f64)> {
        let span = |stop: &Stop| (stop.at.seconds(), stop.resumed.unwrap().seconds());
        self.story().stops.iter().map(span).collect()
    }

    fn first_capacity(&self) -> f64 {
        self.story().stints[0].capacity.round()
    }

    fn stall(&self) -> &Reason {
        assert_eq!((self.summary.outcome, self.caught_up()), (Outcome::Stalled, None));
        self.summary.reason.as_ref().unwrap()
    }

    fn lag(&self) -> Lag {
        let Reason::Behind { lag, .. } = self.stall() else { panic!("{:?}", self.stall()) };
        *lag
    }
}

#[test]
fn a_job_left_alone_is_never_behind() {
    let run = run(&[]);
    assert_eq!((run.summary.outcome, run.caught_up()), (Outcome::Finished, Some(0.0)));
    assert_eq!(run.summary.worker_seconds(), 4.0 * 3600.0);
    assert_eq!(run.summary.ledger.useful.seconds(), 7200.0);
    assert_eq!(run.story().backlog.len(), 2);
    assert_eq!(run.story().recovery_points.len(), 59);
}

#[test]
fn a_job_with_exactly_enough_capacity_keeps_up() {
    for (workers, input) in [(2, 1000), (3, 1500), (5, 2500), (6, 3000), (15, 7500)] {
        let run = run(&[&format!("cluster.workers={workers}"), &format!("job.input_rate={input}")]);
        assert_eq!(run.caught_up(), Some(0.0));
    }
}

#[test]
fn routine_pauses_do_not_put_a_healthy_job_behind() {
    // The run ends in the middle of the pause that begins at 3,600 s.
    let run = run(&["job.recovery_cost=6s", "job.until=3603"]);
    assert_eq!(run.caught_up(), Some(0.0));
    assert_eq!(run.summary.ledger.overhead.seconds(), (59.0 * 6.0 + 3.0) * 4.0);
}

#[test]
fn but_pauses_that_leave_too_little_time_do() {
    assert_eq!(run(&["job.recovery_cost=30s"]).caught_up(), Some(0.0));
    let lag = run(&["job.recovery_cost=33s"]).lag();
    assert!(matches!(lag, Lag::Losing { input: 1000.0, capacity } if capacity.round() == 900.0));
}

#[test]
fn a_burst_of_input_builds_a_backlog_that_clears_afterwards() {
    let steps = r#"[{"at":200,"rate":1000},{"at":10,"rate":1000},{"at":100,"rate":3000}]"#;
    let run = run(&[&format!("job.input_rate={steps}")]);
    assert_eq!(run.caught_up(), Some(300.0));
    let corners = run.story().backlog.iter().map(|(at, records)| (at.seconds(), records.round()));
    let expected = [(0.0, 0.0), (100.0, 0.0), (200.0, 1e5), (300.0, 0.0), (3600.0, 0.0)];
    assert_eq!(corners.collect::<Vec<_>>(), expected);
    assert_eq!(run.story().input[0], (Time::ZERO, 0.0));
}

#[test]
fn the_subtask_with_most_key_groups_sets_the_pace() {
    // Of 128 groups, some of 100 subtasks own two: no faster than 64 subtasks.
    let capacity = |workers| {
        run(&["job.key_groups=128", &format!("cluster.workers={workers}")]).first_capacity()
    };
    assert_eq!([64, 100, 128, 200].map(capacity), [32_000.0, 32_000.0, 64_000.0, 64_000.0]);
}

#[test]
fn operators_on_the_same_threads_share_their_time() {
    // A record costs 1 ms to parse, and half of them 6 ms to count.
    let chain =
        r#"[{"name":"parse","rate":1000,"output_ratio":0.5},{"name":"count","rate":166.6666667}]"#;
    let run = run(&[&format!("job.operators={chain}"), "job.input_rate=500"]);
    assert_eq!((run.first_capacity(), run.story().stints[0].bottleneck), (1000.0, 1));
    let work: Vec<_> = run.rounds.iter().map(|round| round.work.seconds().round()).collect();
    assert_eq!(work, [1800.0, 5400.0]);
}

#[test]
fn but_on_threads_of_their_own_the_slowest_decides() {
    let chain = r#"[{"name":"parse","rate":900,"width":1},{"name":"count","rate":500,"width":3}]"#;
    let run = run(&[&format!("job.operators={chain}")]);
    assert_eq!((run.first_capacity(), run.story().stints[0].bottleneck), (900.0, 0));
    assert_eq!(run.rounds.iter().map(|round| round.pieces).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn operators_that_share_slots_need_as_many_as_the_widest_and_the_slowest_sets_the_pace() {
    let operators =
        r#"job.operators=[{"name":"a","rate":500,"width":4},{"name":"b","rate":900,"width":2}]"#;
    for workers in ["cluster.workers=4", "cluster.workers=6"] {
        let run = run(&[operators, workers, "job.shares_slots=true"]);
        let first = &run.story().stints[0];
        assert_eq!((first.threads, run.first_capacity(), first.bottleneck), (4, 1800.0, 1));
    }
}

#[test]
fn a_volume_lets_two_sources_meet_in_a_join() {
    let operators = r#"job.operators=[{"name":"clicks","rate":1000,"volume":0.75},
        {"name":"users","rate":1000,"volume":0.25},{"name":"join","rate":500,"volume":1,"output_ratio":0.5},
        {"name":"sink","rate":500}]"#;
    // 0.75 + 0.25 + 2 + 1 ms for each record, on four threads.
    assert_eq!(run(&[operators]).first_capacity(), 1000.0);
}
