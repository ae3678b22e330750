//! From the archives of three real jobs, predicts a run of each at another width and with a loss.

use serde_json::{Value, json};

use crate::{
    fixture::flink::{FIXTURES, Recorded, error, mean},
    sim,
};

const JOBS: [&str; 3] = ["filter-wider", "join-narrower", "state-wider"];
/// In per cent, on average.
const TARGET: f64 = 10.0;

/// The records a second that it can process, and the seconds until it catches up. Of the later run
/// it is told only the plan.
fn predicted(run: &Recorded) -> [f64; 2] {
    let plan = &run.plan;
    let archive =
        std::fs::read_to_string(format!("{FIXTURES}/archives/{}.json", plan.job)).unwrap();
    let mut job = super::from_text(archive).unwrap();
    let written: Value = serde_json::from_str(&job.to_string()).unwrap();
    let operators = 0..written["job"]["operators"].as_array().unwrap().len();
    let widths = operators.map(|it| format!("job.operators[{it}].width={}", plan.width));
    let loss = json!([{ "at": run.disturbed(), "reclaim": 1, "which": [0] }]);
    let others = [
        format!("cluster.workers={}", plan.workers),
        format!("job.input_rate={}", plan.last_input().1),
        format!("job.until={}", plan.until),
        format!("changes={loss}"),
    ];
    widths.chain(others).for_each(|assignment| job.set(&assignment).unwrap());
    let capacity = json!(job.run().unwrap())["stream"]["capacity"].as_f64().unwrap();
    let scenario = crate::scenario::Document::from_text(&job.to_string()).unwrap().scenario();
    let backlog = sim::simulate(&scenario.unwrap()).unwrap().continuous.unwrap().backlog;
    let backlog = backlog.iter().map(|&(at, records)| (at.seconds(), records)).collect();
    [capacity, plan.caught_up(&backlog).unwrap() - run.disturbed()]
}

/// It runs flat out while it catches up. The first and last seconds are left out, since its
/// buffers fill and drain in them.
fn real(run: &Recorded) -> [f64; 2] {
    let backlog = run.backlog();
    let (resumed, caught_up) =
        (run.measured.resumed.unwrap(), run.plan.caught_up(&backlog).unwrap());
    let at = |moment: f64| backlog[(moment / run.sample_seconds) as usize];
    let ((from, before), (to, after)) = (at(resumed + 2.0), at(caught_up - 2.0));
    [run.plan.last_input().1 + (before - after) / (to - from), caught_up - run.disturbed()]
}

#[test]
fn predictions_come_true() {
    println!(
        "\n| From its archive | Throughput | Predicted | Catching up | Predicted |\n|---|---|---|---|---|"
    );
    let errors = JOBS.map(|name| {
        let run = Recorded::named(name);
        let ([rate, time], [our_rate, our_time]) = (real(&run), predicted(&run));
        println!("| {name} | {rate:.0} | {our_rate:.0} | {time:.1} s | {our_time:.1} s |");
        [error(our_rate, rate), error(our_time, time)]
    });
    let [rate, time] = [0, 1].map(|kind| mean(errors.iter().map(|it| it[kind])));
    println!("| Mean error | | {rate:.1}% | | {time:.1}% |");
    assert!(rate <= TARGET && time <= TARGET);
}
