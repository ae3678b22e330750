//! Several jobs on one pool: what each is given to run, and their runs summed up.

use std::cell::Cell;

use super::{
    Manner, graph_of, start,
    world::{Arrival, Ended, World},
};
use crate::{
    error::Error,
    order,
    run::{GroupRecord, JobRun, JobSummary, Outcome, PoolRun, Reason, Run, Summary, WorkerLife},
    scenario::{Scenario, limits},
    units::{Time, TimeSum},
};

pub(super) fn run(scenario: &Scenario, manner: Manner) -> Result<Run, Error> {
    let mut places: Vec<_> = (0..scenario.jobs.len()).collect();
    order::sort_by_key(&mut places, |&place| scenario.jobs[place].at.0);
    let alone = places.iter().map(|&place| scenario.alone(place)).collect::<Result<Vec<_>, _>>()?;
    let graphs = alone.iter().map(graph_of).collect::<Result<Vec<_>, _>>()?;
    let (groups, planned) = (scenario.groups_of_jobs(), &Cell::new(0));
    let arrivals = places.iter().zip(&alone).zip(&graphs).map(|((&place, alone), graph)| Arrival {
        at: scenario.jobs[place].at,
        group: groups[place],
        scenario: alone,
        start: Box::new(move || {
            let manner = Manner { keeps_all: manner.keeps_all || graph.is_none(), ..manner };
            let (job, pieces) = start(alone, graph.as_deref(), manner)
                .map_err(|error| scenario.blame_job(place, error))?;
            planned.update(|planned| planned + u64::from(pieces));
            limits::PIECES.check(planned.get(), "jobs").map(|()| job)
        }),
    });
    let (ended, account) = World::new(scenario, arrivals.collect()).run()?;
    let account = account.expect("a world with `jobs` has a pool");

    let mut jobs: Vec<_> = places.iter().zip(ended).zip(account.was_owed).zip(&alone).collect();
    order::sort_by_key(&mut jobs, |(((place, _), _), _)| **place as u64);
    let mut pool = PoolRun {
        size: account.size,
        seats: account.seats,
        groups: group_records(scenario),
        ..PoolRun::default()
    };
    pool.jobs.reserve_exact(jobs.len());
    let mut summary = Summary { threads: scenario.cluster.threads, ..Summary::default() };
    summary.jobs.reserve_exact(jobs.len());
    for (((&place, Ended { run, seats }), was_owed), alone) in jobs {
        let (written, group) = (&scenario.jobs[place], groups[place]);
        let share = group.filter(|_| was_owed).map_or(0, |group| pool.groups[group].share);
        summary.jobs.push(JobSummary {
            summary: run.summary.clone(),
            waited: run.workers.first().map_or(run.summary.end, |first| first.granted),
            owed_workers: alone.cluster.workers.min(share),
        });
        let seats = seats.iter().map(|seat| seat.0).collect();
        pool.jobs.push(JobRun {
            name: written.name.to_string(),
            group,
            arrived: written.at,
            run,
            seats,
        });
    }
    (summary.owed_wait, summary.owed_wait_sum) = account.owed.unzip();
    summary.peak_workers = account.most_held;
    sum_up(&mut summary, &mut pool);
    Ok(Run { summary, pool: Some(pool), ..Run::default() })
}

fn group_records(scenario: &Scenario) -> Vec<GroupRecord> {
    let records = scenario.groups().iter().map(|group| GroupRecord {
        name: group.name.to_string(),
        share: group.workers,
        lends: group.lends(),
    });
    records.collect()
}

fn gravity(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Finished => 0,
        Outcome::Failed => 1,
        Outcome::CutOff => 2,
        Outcome::Stalled => 3,
    }
}

/// The pool's outcome is the gravest of its jobs'.
fn sum_up(total: &mut Summary, pool: &mut PoolRun) {
    let (mut last_end, mut held) = (Time::ZERO, TimeSum::default());
    for JobRun { name, arrived, run, .. } in &pool.jobs {
        let own = &run.summary;
        if gravity(own.outcome) > gravity(total.outcome) {
            total.outcome = own.outcome;
            total.reason = own.reason.clone().map(|why| Reason::InJob(name.clone(), why.into()));
        }
        last_end = last_end.max(*arrived + own.elapsed.unwrap_or_default());
        total.end = total.end.max(*arrived + own.end);
        total.paid += own.paid;
        total.ledger.add(&own.ledger);
        total.attempts += own.attempts;
        total.spill += own.spill;
        held += run.workers.iter().map(WorkerLife::paid).sum::<TimeSum>();
    }
    total.elapsed =
        matches!(total.outcome, Outcome::Finished | Outcome::Failed).then_some(last_end);
    pool.size.retain(|&(at, _)| at <= total.end);
    let ends = pool.size.iter().skip(1).map(|step| step.0).chain([total.end]);
    let there =
        pool.size.iter().zip(ends).map(|(&(from, size), to)| TimeSum::from(to - from).times(size));
    pool.unheld = there.sum::<TimeSum>() - held;
}
