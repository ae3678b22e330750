use serde_json::{Value, json};

use crate::{
    api::joined,
    diagnose::findings,
    figure::{Mark, Pattern},
    fixture::remedies,
    fixture::{column, figure, reported, scenario, sweep_with},
    plots::Options,
    scenario::{Document, Scenario},
    sim,
};

/// A nightly job has borrowed the whole pool when a query comes for its half.
fn pool(assignments: &[&str]) -> Scenario {
    let job = |name, group, at, workers, pieces, time| {
        let job = json!({ "rounds": [{ "name": "scan", "pieces": pieces, "time": time }] });
        json!({ "name": name, "group": group, "at": at, "workers": workers, "job": job })
    };
    let text = json!({
        "version": 1, "cluster": { "workers": 8 },
        "share": { "groups": [{ "name": "batch", "workers": 4 }, { "name": "ad hoc", "workers": 4 }] },
        "jobs": [job("nightly", "batch", 0, 8, 16, 100), job("query", "ad hoc", 150, 4, 4, 20)],
    });
    let mut document = Document::from_text(&text.to_string()).unwrap();
    assignments.iter().for_each(|assignment| document.assign(assignment).unwrap());
    document.scenario().unwrap()
}

fn of_job(name: &str) -> Value {
    json!({ "job": name })
}

#[test]
fn the_report_has_each_job() {
    let jobs = reported(&pool(&["share.policy=warn"]), "jobs");
    let figures =
        |job: &Value| json!([job["name"], job["elapsed"], job["waited"], job["lost"]["in_flight"]]);
    assert_eq!(figures(&jobs[0]), json!(["nightly", 300.0, 0.0, 320.0]));
    assert_eq!(figures(&jobs[1]), json!(["query", 50.0, 30.0, 0.0]));
}

#[test]
fn the_verdict_weighs_work_destroyed_against_the_wait_that_a_job_was_spared() {
    // At 110 s four pieces are 10 s old, and the query would have waited 90 s for four workers.
    let early = pool(&["jobs[1].at=110"]);
    let verdict = json!({ "wait_saved": 360.0, "work_destroyed": 40.0, "sound": true });
    assert_eq!(reported(&early, "verdict"), verdict);
    assert_eq!(
        reported(&early, "answer"),
        "Reclaiming without warning saves 'query' 1 min 30 s and costs 'nightly' 30 s. It destroys \
         40 worker-seconds of work and spares 6 worker-minutes of waiting."
    );
    assert_eq!(reported(&pool(&["jobs[1].at=190"]), "verdict")["sound"], false);
}

#[test]
fn a_job_that_has_no_use_for_its_share_is_spared_nothing() {
    // The query's one piece runs on the one free worker, whatever else is reclaimed for it.
    let idle = pool(&["jobs[0].workers=7", "jobs[1].job.rounds[0].pieces=1"]);
    let verdict = json!({ "wait_saved": 0.0, "work_destroyed": 150.0, "sound": false });
    assert_eq!(reported(&idle, "verdict"), verdict);
}

#[test]
fn the_answer_says_who_waits_and_why() {
    assert_eq!(
        reported(&pool(&["share.policy=never"]), "answer"),
        "Job 'query' waits 50 s for its first worker, behind 'nightly'. Its group's share is out on loan, and is \
         never reclaimed."
    );
    let failing = pool(&["jobs[1].cluster.faults.passing=1"]);
    assert!(reported(&failing, "answer").as_str().unwrap().starts_with("Job 'query' fails."));
}

#[test]
fn each_sweep_has_a_series_for_each_job() {
    let policy = figure(&pool(&[]), "policy");
    assert_eq!(column(&policy, "elapsed", of_job("nightly")), json!([200, 200, 300, 270]));
    assert_eq!(column(&policy, "elapsed", of_job("query")), json!([70, 70, 50, 20]));
    let at = |kind: &str, x: u32| column(&figure(&pool(&[]), kind), "elapsed", json!({ kind: x }));
    assert_eq!((at("grace", 30), at("grace", 60)), (json!([300, 50]), json!([200, 70])));
    assert_eq!(at("patience", 10), json!([280, 30]));
    // With a share of two the query takes two waves, and the nightly job has them back at 190 s.
    assert_eq!((at("share", 0), at("share", 2)), (json!([200, 70]), json!([290, 40])));
    assert_eq!(at("workers", 12), json!([200, 20]));
}

#[test]
fn a_larger_share_is_made_room_for() {
    let options = Options { group: Some("batch".into()), ..Options::default() };
    let shares = sweep_with(&pool(&[]), "share", &options).complete();
    assert_eq!(column(&shares, "elapsed", json!({ "share": 6 })), json!([290, 40]));
}

#[test]
fn the_picture_has_the_area_of_the_ledger() {
    let picture = figure(&pool(&["share.policy=warn"]), "timeline");
    let area = |panel: usize, pattern| -> f64 {
        let bars = picture.panels[panel].marks.iter().flat_map(|mark| match mark {
            Mark::Bars { areas, paint, .. } if paint.pattern == pattern => areas.as_slice(),
            _ => &[],
        });
        bars.map(|[left, right, low, high]| (right - left) * (high - low)).sum::<f64>().round()
    };
    // Eight workers for 300 s, less the four that the query has for 20.
    assert_eq!([area(0, Pattern::Faint), area(1, Pattern::Faint)], [2320.0, 80.0]);
    assert_eq!(area(0, Pattern::Solid), 16.0 * 100.0 + 320.0);
    assert_eq!([area(0, Pattern::Crossed), area(1, Pattern::Crossed)], [320.0, 0.0]);
    assert_eq!((picture.handles[1].path.as_str(), picture.handles[1].at), ("jobs[1].at", 150.0));
    assert_eq!(column(&picture, "worker", of_job("query")), json!([4, 5, 6, 7]));
    let attempts = figure(&pool(&[]), "attempts");
    assert_eq!(column(&attempts, "ended", of_job("query")), json!([170, 170, 170, 170]));
}

#[test]
fn a_finding_names_its_job_and_its_remedies_are_judged_by_that_job() {
    let scenario = pool(&[]);
    let run = sim::simulate(&scenario).unwrap();
    let found = findings(&run);
    assert_eq!(found[0].subject.job, Some(0));
    let tried = remedies(&crate::api::Study::new(&scenario, None), &found[0]).tried;
    let boundary = tried
        .iter()
        .find(|it| it.tried.patches == [("share.policy".into(), json!("boundary"))])
        .unwrap();
    assert_eq!(boundary.tried.measure.elapsed, Some(200.0));
    assert_eq!(
        boundary.sets_back.map(|(job, [_, then])| (job, then.own.elapsed)),
        Some((1, Some(70.0)))
    );
    assert!(tried.iter().flat_map(|it| &it.tried.patches).any(|it| it.0 == "jobs[0].job.output"));
}

#[test]
fn a_job_that_joins_keeps_its_threads_and_its_memory_for_each() {
    let job = json!({ "rounds": [{ "name": "scan", "pieces": 16, "time": 10 }] });
    let cluster =
        json!({ "workers": 2, "threads": 4, "memory": { "size": "8g" }, "cold_start": 5 });
    let guest = scenario(cluster, job.clone(), json!([]));
    let three = joined(&pool(&[]), &guest).unwrap();
    let own = three.alone(2).unwrap().cluster;
    assert_eq!((own.workers, own.memory.unwrap().size.0, own.threads), (8, 2 << 30, 1));
    assert_eq!((three.groups()[2].workers, three.alone(0).unwrap().cluster.cold_start), (0, None));

    // Two workers of four threads, one for each job, until the first has ended at 40 s. The second
    // then has four pieces left, begun at 35 s.
    let host = scenario(json!({ "workers": 2, "threads": 4 }), job, json!([]));
    let two = joined(&host, &guest).unwrap();
    let jobs = reported(&two, "jobs");
    assert_eq!([&jobs[0]["elapsed"], &jobs[1]["elapsed"]], [40.0, 45.0]);
    assert_eq!(joined(&two, &two).unwrap_err().path(), "jobs");
}

#[test]
fn a_group_never_holds_more_than_its_most_and_others_are_served_past_it() {
    // Sixteen pieces of 100 s on five workers. The query takes two waves on the other three.
    let capped = reported(&pool(&["share.groups[0].max=5", "share.policy=never"]), "jobs");
    assert_eq!([&capped[0]["peak_workers"], &capped[0]["elapsed"]], [5.0, 400.0]);
    assert_eq!([&capped[1]["waited"], &capped[1]["elapsed"]], [0.0, 40.0]);
}

#[test]
fn nothing_is_reclaimed_from_a_group_that_does_not_yield() {
    let jobs = reported(&pool(&["share.groups[0].yields=false"]), "jobs");
    assert_eq!((&jobs[1]["waited"], &jobs[1]["waited_for"]), (&json!(50.0), &json!("nightly")));
}

#[test]
fn a_deadline_counts_from_the_jobs_arrival() {
    let met = |policy: &str| {
        let jobs = reported(&pool(&["jobs[1].deadline=50", policy]), "jobs");
        json!([jobs[0]["meets_deadline"], jobs[1]["meets_deadline"]])
    };
    assert_eq!(
        (met("share.policy=warn"), met("share.policy=never")),
        (json!([null, true]), json!([null, false]))
    );
}

#[test]
fn a_job_that_queued_is_not_told_that_it_has_too_many_workers() {
    // It runs on the one free worker, and is handed three more for the last 30 s of its last piece.
    let queued = pool(&[
        "share.policy=never",
        "jobs[0].workers=7",
        "jobs[0].job.rounds[0].pieces=14",
        "jobs[1].at=110",
        "jobs[1].job.rounds[0].time=60",
        "jobs[1].job.rounds[0].pieces=2",
    ]);
    let found = findings(&sim::simulate(&queued).unwrap());
    assert!(
        !found.iter().any(|it| it.id() == crate::diagnose::FindingId::UnusedWorkers),
        "{found:?}"
    );
}

#[test]
fn a_job_opens_to_its_own_lanes_and_the_one_that_is_late_comes_first() {
    let late = pool(&["share.policy=never", "jobs[0].deadline=10"]);
    assert_eq!(figure(&late, "lanes").title, "Job 'nightly', from its arrival at 0 s");
    assert_eq!(
        figure(&pool(&["share.policy=never"]), "lanes").title,
        "Job 'query', from its arrival at 2 min 30 s"
    );
    assert_eq!(column(&figure(&late, "jobs"), "waited_for", json!({})), json!([null, "nightly"]));
}

#[test]
fn more_than_five_jobs_are_drawn_by_group_in_the_same_colours_everywhere() {
    let mut crowded = pool(&[]);
    for number in 0..4 {
        let name = format!("query {number}").into();
        crowded.jobs.push(crate::scenario::PooledJob { name, ..crowded.jobs[1].clone() });
    }
    let keys = |kind| {
        Vec::from_iter(
            figure(&crowded, kind).legend.into_iter().take(2).map(|it| (it.label, it.tone)),
        )
    };
    assert_eq!(keys("policy")[1].0, "ad hoc");
    assert_eq!([keys("timeline"), keys("jobs")], [keys("policy"), keys("policy")]);
}

#[test]
fn a_pools_risk_is_the_chance_that_a_deadline_is_missed() {
    // Alone on four machines, the query is late if any is taken in its 20 s: 1 − e^(−4 × 20 × 30 ÷ 3,600).
    let provider = r#"cluster.provider={"rate":30,"notice":0,"replace":true}"#;
    let scenario = pool(&["jobs[0]=null", "jobs[0].at=0", "jobs[0].deadline=20", provider]);
    let risk = json!(crate::api::Study::new(&scenario, None).report(false).unwrap())["risk"].take();
    assert!((risk["late"].as_f64().unwrap() - 0.487).abs() < 0.06, "{risk}");
}

#[test]
fn a_job_does_not_ask_again_for_workers_that_fail_unless_they_are_replaced() {
    let elapsed = |replaced: &str| {
        let loss = format!(r#"jobs[0].changes=[{{"at":50,"reclaim":4,"by":"failure"{replaced}}}]"#);
        reported(&pool(&["jobs[1]=null", &loss]), "elapsed")
    };
    // Twelve pieces are left for four workers at 100 s, or else four begin again at 50 s.
    assert_eq!([elapsed(""), elapsed(r#","replaced_after":0"#)], [400.0, 250.0]);
}
