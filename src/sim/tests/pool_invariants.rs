//! What holds of every pool, checked from its record alone. For a longer search, set
//! `PIECEWORK_SEEDS` to the number of scenarios.

use std::{collections::BTreeSet, panic};

use serde_json::{Value, json};

use super::invariants::{check_job, generated, parsed};
use crate::{
    controls::Panel,
    figure::Figure,
    plots::{Kind, Options, Sweep, Viewport, Views},
    run::{Departure, JobRun, Outcome, PoolRun, Run, Summary, WorkerLife},
    scenario::{Engine, POOLS_OWN, Policy, Scenario},
    sim::{self, Manner, random::Draws},
    units::{Time, TimeSum},
};

fn seeds() -> std::ops::Range<u32> {
    0..std::env::var("PIECEWORK_SEEDS").map_or(200, |seeds| seeds.parse().unwrap())
}

fn continuous(pick: &mut dyn FnMut(&[u32]) -> u32) -> Value {
    json!({
        "engine": "continuous", "until": pick(&[100, 300]), "input_rate": pick(&[50, 200]),
        "recovery_interval": Some(pick(&[0, 20, 45])).filter(|&every| every > 0),
        "restart": pick(&[0, 5]), "operators": [{ "name": "count", "rate": 100 }],
    })
}

fn picker(seed: u32) -> impl FnMut(&[u32]) -> u32 {
    let mut draws = (0..).map(move |n| Draws::new(seed, "pool").numbered(n).uniform());
    move |options| options[(draws.next().unwrap() * options.len() as f64) as usize]
}

/// Generated jobs of all three engines, each with its own mechanisms, on the first one's cluster.
pub(crate) fn generated_pool(seed: u32) -> Value {
    let mut pick = picker(seed);
    let single =
        |number: u32| serde_json::from_str::<Value>(&generated(seed * 8 + number)).unwrap();
    let mut pool = single(7);
    let shares = [pick(&[0, 1, 2, 4]), pick(&[1, 2, 3]), pick(&[0, 2])];
    let cluster = pool["cluster"].as_object_mut().unwrap();
    cluster.retain(|field, _| POOLS_OWN.contains(&field.as_str()) && field != "protected");
    cluster.extend([
        ("workers".into(), json!(shares.iter().sum::<u32>() + pick(&[1, 1, 3]))),
        ("startup".into(), json!(pick(&[0, 0, 5]))),
        ("threads".into(), json!(3)),
        ("memory".into(), json!({ "size": "8g" })),
    ]);
    pool["changes"]
        .as_array_mut()
        .unwrap()
        .retain(|it| it["by"] == "provider" || it["add"].is_number());
    pool["jobs"] = (0..pick(&[2, 3, 5])).map(|number| {
        let mut own = single(number);
        let is_continuous = pick(&[0, 0, 0, 1]) == 1;
        own["cluster"].as_object_mut().unwrap().retain(|field, _| {
            !POOLS_OWN.contains(&field.as_str()) && (!is_continuous || field == "detection")
        });
        if is_continuous && pick(&[0, 1]) == 1 {
            own["cluster"]["autoscale"] = json!({ "idle": 10 });
        }
        json!({
            "name": format!("job {number}"), "group": Some(pick(&[0, 1, 2, 3])).filter(|&it| it < 3),
            "at": pick(&[0, 0, 5, 10, 12, 30, 60]), "workers": pick(&[1, 2, 4, 8, 20]), "cluster": own["cluster"],
            "job": if is_continuous { continuous(&mut pick) } else { own["job"].take() },
        })
    }).collect();
    let group = |(name, share): (u32, u32)| {
        let max = Some(pick(&[0, 0, 0, 1, 2])).filter(|&more| more > 0).map(|more| share + more);
        json!({ "name": name, "workers": share, "lends": pick(&[1, 1, 1, 0]) == 1, "max": max })
    };
    let groups: Value = (0..3).zip(shares).map(group).collect();
    pool["share"] = json!({
        "policy": Policy::ALL[pick(&[0, 1, 2, 2, 3, 3]) as usize], "grace": pick(&[0, 5, 30]),
        "patience": pick(&[0, 0, 5]), "groups": groups,
    });
    pool.as_object_mut().unwrap().remove("job");
    pool
}

#[test]
fn every_generated_pool_keeps_the_invariants() {
    let mut seen = BTreeSet::new();
    for seed in seeds() {
        let text = generated_pool(seed).to_string();
        let Ok(run) = panic::catch_unwind(|| check(&parsed(&text))) else {
            panic!("seed {seed}: {text}")
        };
        seen.extend(
            lives(run.pool.as_ref().unwrap()).map(|(_, life)| format!("{:?}", life.departure)),
        );
    }
    // Four ways to leave, and three policies that take a worker.
    assert_eq!(seen.len(), 7, "{seen:?}");
}

#[test]
fn a_jobs_own_losses_and_grants_leave_the_pool_in_order() {
    for seed in seeds() {
        let (mut json, mut pick) = (generated_pool(seed), picker(seed + 1));
        for job in json["jobs"].as_array_mut().unwrap() {
            let by = ["failure", "node", "decommission"][pick(&[0, 1, 2]) as usize];
            job["changes"] = json!([
                { "at": pick(&[0, 5, 12, 30]), "reclaim": pick(&[1, 2]), "by": by, "replaced_after": pick(&[0, 20]) },
                { "at": pick(&[0, 10, 40]), "add": 1 },
            ]);
        }
        let run = sim::simulate(&parsed(&json.to_string())).unwrap();
        no_worker_serves_two_jobs(run.pool.as_ref().unwrap());
        the_ledger_adds_up(&run.summary, run.pool.as_ref().unwrap());
    }
}

#[test]
fn every_generated_pool_has_its_report_its_remedies_and_all_its_plots() {
    for seed in seeds().step_by(16) {
        let scenario = parsed(&generated_pool(seed).to_string());
        let run = sim::simulate(&scenario).unwrap();
        let report = json!(crate::api::Study::new(&scenario, None).report(true).unwrap());
        assert_eq!(report["jobs"].as_array().unwrap().len(), scenario.jobs.len());
        Panel::of(&scenario, run.summary.end);
        for kind in Kind::offered(&scenario, &run) {
            let figure = match kind.is_sweep() {
                true => {
                    Sweep::plan(&scenario, &run, &Default::default(), kind, &Options::default())
                        .unwrap()
                        .complete()
                }
                false => {
                    Views::default().figure(&scenario, &run, kind, &Viewport::default()).unwrap()
                }
            };
            // A number that is not finite would not come back from JSON.
            assert_eq!(
                serde_json::from_value::<Figure>(json!(figure)).ok(),
                Some(figure),
                "seed {seed}"
            );
        }
    }
}

fn check(scenario: &Scenario) -> Run {
    let run = sim::simulate(scenario).unwrap();
    assert_eq!(sim::summarize(scenario).unwrap(), run.summary);
    assert_eq!(
        sim::run(scenario, Manner { keeps_all: true, takes_short_cuts: false }).unwrap(),
        run
    );
    let pool = run.pool.as_ref().unwrap();
    no_worker_serves_two_jobs(pool);
    no_group_is_taken_below_its_share(pool);
    no_worker_is_idle_while_a_job_that_may_have_it_waits(scenario, pool);
    the_ledger_adds_up(&run.summary, pool);
    for (place, job) in pool.jobs.iter().enumerate() {
        let alone = scenario.alone(place).unwrap();
        assert!(job.run.summary.peak_workers <= alone.cluster.workers);
        if alone.job.engine != Engine::Continuous {
            check_job(&alone, &job.run);
        }
    }
    run
}

/// Every worker of every job, on the pool's clock.
fn lives(pool: &PoolRun) -> impl Iterator<Item = (&JobRun, WorkerLife)> {
    pool.jobs.iter().flat_map(|job| {
        job.run.workers.iter().map(move |life| {
            let (granted, left) = (job.arrived + life.granted, job.arrived + life.left);
            (job, WorkerLife { granted, left, ..*life })
        })
    })
}

/// Once all has happened that does at this moment.
fn held(pool: &PoolRun, at: Time, by: impl Fn(&JobRun) -> bool) -> u32 {
    lives(pool).filter(|(job, life)| by(job) && life.granted <= at && at < life.left).count() as u32
}

fn no_worker_serves_two_jobs(pool: &PoolRun) {
    let seats = pool.jobs.iter().flat_map(|job| &job.seats);
    let mut stays: Vec<_> =
        seats.zip(lives(pool)).map(|(seat, (_, it))| (seat, it.granted, it.left)).collect();
    stays.sort_unstable();
    assert!(stays.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].2 <= pair[1].1));
}

fn no_group_is_taken_below_its_share(pool: &PoolRun) {
    let is_taken = |life: &WorkerLife| matches!(life.departure, Departure::Reclaimed(_));
    for (victim, taken) in lives(pool).filter(|(_, life)| is_taken(life)) {
        // Workers that go at the same moment for another reason were still there to be counted.
        let kept = lives(pool).filter(|(job, life)| {
            let stays = life.left > taken.left || life.left == taken.left && !is_taken(life);
            job.group == victim.group && life.granted <= taken.left && stays
        });
        assert!(kept.count() as u32 >= victim.group.map_or(0, |group| pool.groups[group].share));
    }
}

/// What a job that autoscales wants is not in the record, nor is a request still on its way.
fn no_worker_is_idle_while_a_job_that_may_have_it_waits(scenario: &Scenario, pool: &PoolRun) {
    if scenario.cluster.pool.is_some() {
        return;
    }
    let moments = lives(pool).map(|(_, life)| life.left);
    let moments =
        moments.chain(pool.size.iter().map(|it| it.0)).chain(pool.jobs.iter().map(|it| it.arrived));
    for at in crate::order::set_of(moments).into_iter().take(100) {
        let size = pool.size.iter().rfind(|step| step.0 <= at).unwrap().1;
        let free = size - held(pool, at, |_| true);
        let unused = |group: usize| {
            let kept = if pool.groups[group].lends { 0 } else { pool.groups[group].share };
            kept.saturating_sub(held(pool, at, |job| job.group == Some(group)))
        };
        let never_lent: u32 = (0..pool.groups.len()).map(unused).sum();
        for (job, written) in pool.jobs.iter().zip(&scenario.jobs) {
            let is_running = job.arrived <= at && at < job.arrived + job.run.summary.end;
            let is_short = Some(held(pool, at, |other| other.name == job.name)) < written.workers;
            let max = job.group.and_then(|group| scenario.groups()[group].max).unwrap_or(u32::MAX);
            let of_its_group = held(pool, at, |other| other.group == job.group);
            assert!(of_its_group <= max);
            if is_running
                && is_short
                && of_its_group < max
                && !written.cluster.contains_key("autoscale")
            {
                let has_its_own = job.group.is_some_and(|group| unused(group) > 0);
                assert!(free <= if has_its_own { 0 } else { never_lent }, "{} at {at:?}", job.name);
            }
        }
    }
}

fn the_ledger_adds_up(total: &Summary, pool: &PoolRun) {
    let of_jobs = || pool.jobs.iter().map(|job| &job.run.summary);
    for Summary { ledger, paid, .. } in of_jobs().chain([total]) {
        assert_eq!(ledger.busy() + ledger.starting + ledger.idle, *paid);
    }
    assert_eq!(of_jobs().map(|job| job.paid).sum::<TimeSum>(), total.paid);
    assert_eq!(
        of_jobs().map(|job| job.ledger.lost.total()).sum::<TimeSum>(),
        total.ledger.lost.total()
    );
}

#[test]
fn a_pool_of_one_job_equals_that_job_alone() {
    let mut compared = 0;
    for seed in seeds() {
        let mut alone: Value = serde_json::from_str(&generated(seed)).unwrap();
        // A pool's first workers start up too, and it has no reclaims at set times. It uses its
        // machines again, where a job alone gets new ones. A provider that comes at the very
        // start finds them empty.
        let cluster = alone["cluster"].as_object_mut().unwrap();
        let scales = cluster.contains_key("autoscale");
        cluster.retain(|field, _| match field.as_str() {
            "startup" | "protected" | "pool" => false,
            "provider" | "faults" | "kinds" | "cold_crowding" | "contention" => !scales,
            "workers_per_machine" => !scales,
            _ => true,
        });
        alone["changes"]
            .as_array_mut()
            .unwrap()
            .retain(|it| it["by"] == "provider" && it["at"] != 0 && !scales);
        let mut pool = alone.clone();
        if seed % 4 == 0 {
            pool["job"] = continuous(&mut picker(seed));
        }
        let job = pool.as_object_mut().unwrap().remove("job");
        pool["jobs"] = json!([{ "name": "only", "job": job }]);
        let pool = parsed(&pool.to_string());
        let alone = match seed % 4 {
            0 => Scenario { changes: pool.changes.clone(), ..pool.alone(0).unwrap() },
            _ => parsed(&alone.to_string()),
        };
        let (expected, pooled) = (sim::simulate(&alone).unwrap(), sim::simulate(&pool).unwrap());
        if expected.workers.iter().any(|life| life.departure == Departure::Killed) {
            continue;
        }
        let run = &pooled.pool.as_ref().unwrap().jobs[0].run;
        assert_eq!(
            (&run.attempts, &run.continuous),
            (&expected.attempts, &expected.continuous),
            "seed {seed}"
        );
        let totals = |it: &Summary| {
            (it.outcome, it.elapsed, it.paid, it.ledger, it.attempts, it.peak_workers)
        };
        assert_eq!(totals(&pooled.summary), totals(&expected.summary), "seed {seed}");
        compared += u32::from(expected.summary.outcome == Outcome::Finished);
    }
    assert!(compared > seeds().end / 2);
}
