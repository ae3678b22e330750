use serde_json::{Value, json};

use crate::{Scenario, scenario::Document, trial::Runner};

/// A nightly job has borrowed the whole pool when a query comes for its half.
fn pool(assignments: &[&str]) -> Scenario {
    let job = |name, at, workers, pieces, time| {
        let job = json!({ "rounds": [{ "name": "scan", "pieces": pieces, "time": time }] });
        json!({ "name": name, "group": name, "at": at, "workers": workers, "job": job })
    };
    let groups = json!([{ "name": "nightly", "workers": 4 }, { "name": "query", "workers": 4 }]);
    let text = json!({
        "version": 1, "cluster": { "workers": 8 }, "share": { "policy": "never", "groups": groups },
        "jobs": [job("nightly", 0, 8, 16, 100), job("query", 110, 4, 4, 20)],
    });
    let mut pool = Scenario::from_bytes(text.to_string().as_bytes()).unwrap();
    assignments.iter().for_each(|it| pool.set(it).unwrap());
    pool
}

fn advice(pool: &Scenario) -> Value {
    json!(pool.advise(None, |_| {}).unwrap())
}

/// The report on the pool with an option's patches.
fn adopted(pool: &Scenario, option: &Value) -> Value {
    let mut pool = pool.clone();
    for patch in option["patches"].as_array().unwrap() {
        pool.set(&format!("{}={}", patch[0].as_str().unwrap(), patch[1])).unwrap();
    }
    json!(pool.run().unwrap())
}

#[test]
fn each_option_meets_the_deadlines_when_it_is_adopted() {
    let pool = pool(&["jobs[0].deadline=250", "jobs[1].deadline=25"]);
    let advice = advice(&pool);
    let options = advice["options"].as_array().unwrap();
    for option in options {
        let report = adopted(&pool, option);
        assert_eq!(
            [&report["jobs"][0]["meets_deadline"], &report["jobs"][1]["meets_deadline"]],
            [true, true]
        );
        assert_eq!(report["elapsed"], option["elapsed"]);
    }
    // Taking four workers for 20 s ends the nightly job at 230 s. Without that, it takes four more.
    let costs =
        Vec::from_iter(options.iter().map(|it| (it["cost"].as_f64().unwrap() * 3600.0).round()));
    assert_eq!(costs, [8.0 * 230.0, 12.0 * 200.0]);
    assert_eq!(options[0]["patches"], json!([["share.policy", "immediate"]]));
}

#[test]
fn a_looser_deadline_never_costs_more() {
    let cost = |seconds: u32| {
        advice(&pool(&["jobs[0].deadline=600", &format!("jobs[1].deadline={seconds}")]))["options"]
            [0]["cost"]
            .as_f64()
            .unwrap()
    };
    let costs = [20, 45, 100, 400].map(cost);
    assert!(costs.is_sorted_by(|a, b| a >= b) && costs[3] < costs[0], "{costs:?}");
}

#[test]
fn a_deadline_that_no_pool_meets_is_named() {
    let answer = advice(&pool(&["jobs[1].deadline=10"]))["answer"].to_string();
    assert!(answer.contains("'query' takes 20 s however large the pool"), "{answer}");
}

#[test]
fn a_pool_that_is_too_large_to_try_whole_is_bisected() {
    let large = pool(&[
        "cluster.workers=2000",
        "jobs[0].workers=1600",
        "jobs[0].job.rounds[0].pieces=1600",
        "jobs[0].deadline=450",
    ]);
    let scenario = Document::from_text(&large.to_string()).unwrap().scenario().unwrap();
    let decision =
        super::decide(&Runner::of(&scenario), &crate::sim::simulate(&scenario).unwrap(), None)
            .unwrap();
    // Only four waves fit in the time, and they take 400 workers.
    let first = &decision.options[0].1;
    assert!(!decision.is_exhaustive && first.late.is_empty());
    assert!((400..=408).contains(&first.workers), "{}", first.workers);
}

#[test]
fn the_settings_are_the_schedulers_own_and_give_the_same_pool_when_read_back() {
    let capacity = "<configuration><property><name>yarn.scheduler.capacity.root.queues</name><value>nightly,query</value></property>
        <property><name>yarn.scheduler.capacity.root.nightly.capacity</name><value>100</value></property></configuration>";
    let fair = r#"<allocations><queue name="a"><queue name="nightly"/><queue name="query"><weight>0</weight></queue></queue></allocations>"#;
    let yunikorn = "partitions: [{preemption: {enabled: false}, queues: [{name: a, queues: [{name: nightly}, {name: query}]}]}]";
    for file in [capacity, fair, yunikorn] {
        let mut pool = pool(&["jobs[0].deadline=250", "jobs[1].deadline=25"]);
        pool.set_queues(&[file.as_bytes()]).unwrap();
        let option = advice(&pool)["options"][0].take();
        let lines = Vec::from_iter(
            option["lines"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()),
        )
        .join("\n");
        let files = match lines.split_once("</allocations>") {
            Some((allocations, site)) => vec![
                format!("{allocations}</allocations>"),
                format!("<configuration>{site}</configuration>"),
            ],
            None if file == capacity => {
                vec![capacity.replace("</configuration>", &format!("{lines}</configuration>"))]
            }
            None => vec![lines],
        };
        let expected = adopted(&pool, &option);
        pool.set_queues(&Vec::from_iter(files.iter().map(String::as_bytes))).unwrap();
        assert_eq!(json!(pool.run().unwrap())["jobs"], expected["jobs"], "{files:?}");
        assert_eq!(expected["jobs"][1]["meets_deadline"], true);
    }
}
