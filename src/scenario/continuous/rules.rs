//! The rules that a continuous job must keep.

use std::collections::BTreeSet;

use super::{FASTEST_RATE, InputRate, Operator};
use crate::{
    error::{Error, require},
    scenario::{
        Cluster, Job, limits,
        validate::{between, each, new_name, none_of},
    },
    units::{Bytes, Time},
};

const SLOWEST_RATE: f64 = 1e-6;

/// Refuses a continuous job's fields in a finite one.
pub(crate) fn absent_from(job: &Job) -> Result<(), Error> {
    let given = [
        ("job.operators", !job.operators.is_empty()),
        ("job.until", job.until.is_some()),
        ("job.input_rate", job.input_rate.is_some()),
        ("job.key_groups", job.key_groups.is_some()),
        ("job.recovery_interval", job.recovery_interval.is_some()),
        ("job.recovery_cost", job.recovery_cost.is_some()),
        ("job.recovery_wait", job.recovery_wait.is_some()),
        ("job.restart", job.restart.is_some()),
        ("job.state_rate", job.state_rate.is_some()),
        ("job.reload", job.reload.is_some()),
        ("job.tooling", job.tooling.is_some()),
        ("job.heeds_warnings", job.heeds_warnings.is_some()),
        ("job.needs_recovery_points", job.needs_recovery_points.is_some()),
        ("job.shares_slots", job.shares_slots.is_some()),
        ("job.outage", job.outage.is_some()),
        ("job.scheduler", job.scheduler.is_some()),
        ("job.utilization", job.utilization.is_some()),
    ];
    none_of(&given, "belongs to a continuous job; remove it, or set job.engine to continuous")
}

pub(crate) fn validate(job: &Job, cluster: &Cluster) -> Result<(), Error> {
    let finite = [
        ("job.rounds", !job.rounds.is_empty()),
        ("job.pins", !job.pins.is_empty()),
        ("job.output", job.output.is_some()),
        ("job.slow_start", job.slow_start.is_some()),
        ("job.recovery", job.recovery.is_some()),
        ("job.attempts", job.attempts.is_some()),
        ("job.locality_wait", job.locality_wait.is_some()),
        ("job.scale", job.scale.is_some()),
        ("job.piece_cost", job.piece_cost.is_some()),
        ("job.speculation", job.speculation.is_some()),
        ("job.piece_count", job.piece_count.is_some()),
        ("job.placed_among", job.placed_among.is_some()),
        ("job.paces", !job.paces.is_empty()),
        ("job.incomplete", job.incomplete),
    ];
    none_of(&finite, "belongs to a batch or disk-to-disk job, not to a continuous one")?;
    none_of(&unsimulated(cluster), "is not simulated for a continuous job; remove it")?;
    continuous_job(job).map_err(|error| error.within("job"))
}

/// The cluster's fields that only a finite job takes, each with whether it is given.
pub(crate) fn unsimulated(cluster: &Cluster) -> [(&'static str, bool); 10] {
    let keeps_holders = cluster.autoscale.as_ref().is_some_and(|written| written.keep_holders);
    [
        ("cluster.autoscale.keep_holders", keeps_holders),
        ("cluster.memory", cluster.memory.is_some()),
        ("cluster.faults", cluster.faults.is_some()),
        ("cluster.contention", cluster.contention.is_some()),
        ("cluster.cold_start", cluster.cold_start.is_some()),
        ("cluster.cold_crowding", cluster.cold_crowding.is_some()),
        ("cluster.cold_read", cluster.cold_read.is_some()),
        ("cluster.move_rate", cluster.move_rate.is_some()),
        ("cluster.network_rate", cluster.network_rate.is_some()),
        ("cluster.place_launch", cluster.place_launch.is_some()),
    ]
}

fn continuous_job(job: &Job) -> Result<(), Error> {
    let until = job.until.ok_or(Error::at("until", "is required: how long to follow the job"))?;
    require(until > Time::ZERO, "until", "must be more than 0")?;
    let input = job.input_rate.as_ref();
    input_rate(input.ok_or(Error::at("input_rate", "is required: records a second"))?)?;
    require(job.key_groups() > 0, "key_groups", "must be at least 1")?;
    limits::KEY_GROUPS.check(job.key_groups().into(), "key_groups")?;
    require(job.state_rate != Some(Bytes::ZERO), "state_rate", "must be more than 0")?;
    between(job.utilization, 0.01, 1.0, "utilization")?;
    if let Some(interval) = job.recovery_interval {
        let advice = "must be more than 0; leave it out for no recovery points";
        require(interval > Time::ZERO, "recovery_interval", advice)?;
        let advice = "must be longer than recovery_cost, or the job does nothing else";
        require(interval > job.recovery_cost.unwrap_or_default(), "recovery_interval", advice)?;
        limits::RECOVERY_POINTS.check(until.0 / interval.0, "recovery_interval")?;
    }
    require(!job.operators.is_empty(), "operators", "needs at least one operator")?;
    limits::OPERATORS.check(job.operators.len() as u64, "operators")?;
    let (mut names, mut changes, mut volume) = (BTreeSet::new(), 0, 1.0);
    each(&job.operators, "operators", |written| {
        new_name(&written.name, &mut names)?;
        changes += written.width_changes.len() as u64;
        limits::WIDTH_CHANGES.check(changes, "width_changes")?;
        operator(written, job.key_groups())?;
        volume = written.volume.unwrap_or(volume) * written.output_ratio.unwrap_or(1.0);
        require(volume <= 1e9, "output_ratio", "makes over a billion records of each one put in")
    })
}

fn input_rate(input: &InputRate) -> Result<(), Error> {
    let steps = match input {
        InputRate::Steady(steady) => return rate(*steady, "input_rate"),
        InputRate::Steps(steps) => steps,
    };
    limits::RATE_STEPS.check(steps.len() as u64, "input_rate")?;
    let mut moments = BTreeSet::new();
    each(steps, "input_rate", |step| {
        require(moments.insert(step.at), "at", "is the time of another step too")?;
        if step.rate == 0.0 { Ok(()) } else { rate(step.rate, "rate") }
    })?;
    let flows = steps.iter().any(|step| step.rate > 0.0);
    require(flows, "input_rate", "needs a step with a rate above 0")
}

fn rate(rate: f64, path: &str) -> Result<(), Error> {
    require(rate > 0.0, path, "must be more than 0 records a second")?;
    between(Some(rate), SLOWEST_RATE, FASTEST_RATE, path)
}

fn operator(operator: &Operator, key_groups: u32) -> Result<(), Error> {
    rate(operator.rate, "rate")?;
    between(operator.volume, 1e-9, 1e9, "volume")?;
    between(operator.output_ratio, 0.0, 1000.0, "output_ratio")?;
    operator.width.map_or(Ok(()), |declared| width(declared, key_groups))?;
    let mut moments = BTreeSet::new();
    each(&operator.width_changes, "width_changes", |change| {
        require(moments.insert(change.at), "at", "is the time of another change too")?;
        width(change.width, key_groups)
    })
}

fn width(width: u32, key_groups: u32) -> Result<(), Error> {
    require(width > 0, "width", "must be at least 1")?;
    let advice = format!(
        "is {width}, above the {key_groups} key groups, of which each subtask needs one; \
         lower it or raise job.key_groups"
    );
    require(width <= key_groups, "width", &advice)
}
