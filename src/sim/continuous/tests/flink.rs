//! Predicts runs of real Flink from two of them, and prints the figures in docs/accuracy.md.

use serde_json::Value;

use super::*;
use crate::{
    controls::presets,
    fixture::flink::{
        Backlog, CAUGHT_UP_SECONDS, Change, Kind, Plan, Recorded, all_runs, error, mean,
    },
    scenario::Variations,
};

const UNDISTURBED: &str = "steady";
const RESTARTED: &str = "kill-at-10";
const SLOTS: u32 = 2;
/// The default of `restart-strategy.exponential-delay.initial-backoff`, in seconds.
const BACK_OFF: f64 = 1.0;
/// The error in the time to catch up that the manual aims at, in per cent.
const TARGET: f64 = 10.0;
/// Every other run is within the target. The manual names these, and says what is known of why.
const KNOWN_MISSES: [&str; 7] = [
    "adaptive-narrower",
    "adaptive-soon-after-start",
    "fresh-adaptive-wider",
    "fresh-savepoint-narrower",
    "fresh-savepoint-uneven",
    "savepoint-wider",
    "savepoint-wider-behind",
];

/// All that a prediction knows of how Flink behaved.
struct Calibration {
    rate: f64,
    detection: f64,
    restart: f64,
    recovery_wait: f64,
}

impl Calibration {
    fn of(runs: &[Recorded]) -> Self {
        let named = |name: &str| runs.iter().find(|run| run.plan.name == name).unwrap();
        let steady = &named(UNDISTURBED).measured;
        let (detection, restart) = named(RESTARTED).downtime();
        let rate = steady.records.unwrap() / steady.busy_seconds.unwrap();
        Self {
            rate,
            detection,
            restart,
            recovery_wait: named(RESTARTED).measured.slowest_checkpoint,
        }
    }

    /// Of the run itself it takes the plan, when the job began and when a new worker was ready.
    fn simulate(&self, run: &Recorded) -> (Backlog, u32) {
        let plan = &run.plan;
        // The plan's clock starts at a checkpoint, and ours with the job.
        let head_start = (-run.measured.started / plan.interval).round() * plan.interval;
        let step = |&(at, rate): &(f64, f64)| json!({ "at": head_start + at, "rate": rate });
        let mut operator = json!({ "name": "count", "rate": self.rate, "width": plan.width });
        let add = |at: f64| json!({ "at": head_start + at, "add": 1 });
        let mut changes = Vec::from_iter(run.measured.worker_ready.map(add));
        let mut detection = self.detection;
        if let Some(Change { kind, at, width }) = plan.change {
            let at = head_start + at;
            match width {
                Some(width) => operator["width_changes"] = json!([{ "at": at, "width": width }]),
                None => changes.push(json!({ "at": at, "reclaim": 1, "which": [0] })),
            }
            if kind == Kind::Freeze {
                // The timeout runs from the last heartbeat, which is half an interval old on average.
                let seconds = |name: &str| plan.setting(name).unwrap().seconds();
                detection =
                    seconds("heartbeat.timeout") - seconds("heartbeat.interval") / 2.0 + BACK_OFF;
            }
        }
        let written = json!({
            "version": 1, "changes": changes,
            "cluster": { "workers": plan.workers, "threads": SLOTS, "detection": detection },
            "job": {
                "engine": "continuous", "until": head_start + plan.until,
                "input_rate": Value::from_iter(plan.input.iter().map(step)),
                "key_groups": plan.key_groups, "recovery_interval": plan.interval,
                "recovery_wait": self.recovery_wait, "restart": self.restart,
                "scheduler": scheduler(plan), "operators": [operator],
            },
        });
        let scenario = Document::from_text(&written.to_string()).unwrap().scenario().unwrap();
        let story = sim::simulate(&scenario).unwrap().continuous.unwrap();
        let corners =
            story.backlog.iter().map(|&(at, records)| (at.seconds() - head_start, records));
        (corners.collect(), story.stints.last().unwrap().widths[0])
    }

    /// Downtime + what is then waiting ÷ (width × rate − input), with the measured times.
    fn envelope(&self, run: &Recorded) -> f64 {
        let (plan, at) = (&run.plan, run.disturbed());
        let is_loss = plan.change.is_some_and(|change| change.width.is_none());
        let is_grant = run.measured.worker_ready.is_some();
        let workers = plan.workers + u32::from(is_grant) - u32::from(is_loss);
        let declared = plan.change.and_then(|change| change.width).unwrap_or(plan.width);
        let capacity = |width: u32, workers: u32| f64::from(width.min(workers * SLOTS)) * self.rate;
        let ends = plan.input.iter().skip(1).map(|step| step.0).chain([at]);
        let waiting = plan.input.iter().zip(ends).fold(0.0, |waiting, (&(from, rate), to)| {
            f64::max(waiting + (rate - capacity(plan.width, plan.workers)) * (to - from), 0.0)
        });
        let restarts = plan.change.is_some() || is_grant;
        let down = f64::from(is_loss) * self.detection + f64::from(restarts) * self.restart;
        let replayed = if is_loss { at % plan.interval } else { 0.0 };
        let input = plan.last_input().1;
        let gap = waiting + input * (down + replayed - CAUGHT_UP_SECONDS);
        down + gap / (capacity(declared, workers) - input)
    }
}

/// The presets' schedulers, with the waits that the run set.
fn scheduler(plan: &Plan) -> Scheduler {
    if plan.settings["jobmanager.scheduler"] != "adaptive" {
        return Scheduler::FLINK_DEFAULT;
    }
    let set = |name: &str| plan.setting(&format!("jobmanager.adaptive-scheduler.{name}"));
    let usual = Scheduler::FLINK_ADAPTIVE;
    Scheduler {
        start_wait: set("submission.resource-stabilization-timeout").unwrap_or(usual.start_wait),
        rescale_wait: set("executing.resource-stabilization-timeout").unwrap_or(usual.rescale_wait),
        cooldown: set("executing.cooldown-after-rescaling").unwrap_or(usual.cooldown),
        ..usual
    }
}

/// Prints a row for each run, and returns our errors in the time to catch up.
fn score<'a>(title: &str, known: &Calibration, runs: &[&'a Recorded]) -> Vec<(&'a Plan, f64)> {
    println!("\n| {title} | Flink | Predicted | Error | Envelope's error |\n|---|---|---|---|---|");
    let mut errors = Vec::new();
    for run in runs {
        let (name, (backlog, width)) = (&run.plan.name, known.simulate(run));
        assert_eq!(width, run.measured.final_width, "{name}");
        let time = |backlog| run.plan.caught_up(backlog).map(|at| at - run.disturbed());
        match (time(&run.backlog()), time(&backlog)) {
            (Some(real), Some(predicted)) => {
                let [ours, simple] = [predicted, known.envelope(run)].map(|it| error(it, real));
                println!("| {name} | {real:.1} s | {predicted:.1} s | {ours:.1}% | {simple:.1}% |");
                errors.push((&run.plan, ours, simple));
            }
            (None, None) => {
                let (real, predicted) = (*run.backlog.last().unwrap(), backlog.last().unwrap().1);
                let ours = error(predicted, real);
                println!("| {name} | {real} behind | {predicted:.0} behind | {ours:.1}% | |");
                assert!(ours < TARGET, "{name}");
            }
            times => {
                panic!("{name}: only one of the real and predicted runs catches up: {times:?}")
            }
        }
    }
    let (ours, simple) = (mean(errors.iter().map(|it| it.1)), mean(errors.iter().map(|it| it.2)));
    println!("| Mean of the {} that catch up | | | {ours:.1}% | {simple:.1}% |", errors.len());
    assert!(ours < simple, "{title}");
    errors.into_iter().map(|(plan, ours, _)| (plan, ours)).collect()
}

#[test]
fn predictions_come_true() {
    let runs = all_runs();
    let known = Calibration::of(&runs);
    let Calibration { rate, detection, restart, recovery_wait } = known;
    println!(
        "\nFlink: {rate:.1} records a second, detection {detection:.1} s, restart {restart:.1} s, \
         wait {recovery_wait:.1} s"
    );
    let is_predicted = |run: &&Recorded| {
        let name = run.plan.name.as_str();
        ![UNDISTURBED, RESTARTED].contains(&name) && !name.starts_with("default-")
    };
    let (held_out, studied): (Vec<_>, Vec<_>) =
        runs.iter().filter(is_predicted).partition(|run| run.plan.name.starts_with("fresh-"));
    let errors =
        [score("Studied", &known, &studied), score("Held out", &known, &held_out)].concat();
    let mean_of = |counts: fn(&Plan) -> bool| {
        mean(errors.iter().filter(|(plan, _)| counts(plan)).map(|&(_, error)| error))
    };
    fn has_savepoint(plan: &Plan) -> bool {
        plan.change.is_some_and(|change| change.kind == Kind::Savepoint)
    }
    let [all, savepoints, others] =
        [|_: &Plan| true, has_savepoint, |it: &Plan| !has_savepoint(it)].map(mean_of);
    println!("\nAll {all:.1}%; from a savepoint {savepoints:.1}%; the others {others:.1}%");
    let mut missed: Vec<_> =
        errors.iter().filter(|it| it.1 > TARGET).map(|it| &it.0.name).collect();
    missed.sort();
    assert_eq!(missed, KNOWN_MISSES);
    assert!(others < TARGET);
}

#[test]
fn the_preset_has_the_times_that_flink_took_with_its_own_heartbeats() {
    let runs = all_runs();
    let silent = runs.iter().find(|run| run.plan.name == "default-freeze").unwrap();
    let (detection, restart) = silent.downtime();
    let patches = presets::offered(&scenario(&[]).unwrap()).remove(0).patches;
    let preset = Variations::of(&scenario(&[]).unwrap()).with(&patches).unwrap();
    assert!((preset.cluster.detection.unwrap().seconds() - detection).abs() < 0.5);
    assert!((preset.job.restart.unwrap().seconds() - restart).abs() < 0.05);
}
