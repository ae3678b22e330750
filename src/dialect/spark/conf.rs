//! What Spark makes of the settings that can be simulated.

mod counts;
mod executors;

use crate::{
    dialect::conf::Conf,
    error::Error,
    scenario::{Actor, Manager, Memory, Output, Setup, Speculation},
    trial::tuned::losses::MIGRATION_RATE,
    units::Bytes,
};

pub(super) fn read(conf: &mut Conf) -> Result<(), Error> {
    let setup = conf.job.setup().cloned().unwrap_or_default();
    executors::read(conf, &setup)?;
    counts::read(conf, &setup)?;
    memory(conf, &setup)?;
    losses(conf, &setup)?;
    speculation(conf, &setup)
}

fn memory(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    const HEAP: &str = "spark.executor.memory";
    const OVERHEADS: [&str; 2] =
        ["spark.executor.memoryOverhead", "spark.yarn.executor.memoryOverhead"];
    let heap = match setup.manager {
        Manager::Local => {
            conf.in_vain(&[HEAP], "in local mode the tasks run in the driver's heap");
            conf.quantity::<Bytes>("spark.driver.memory", "m")?
        }
        _ => conf.quantity(HEAP, "m")?,
    };
    let has_containers = setup.manager.has_containers();
    let overhead = match (has_containers, setup.submission.has_yarn_overhead) {
        (false, _) => {
            conf.in_vain(&OVERHEADS, "its executors run in no containers");
            None
        }
        (_, true) => {
            conf.in_vain(
                &OVERHEADS[..1],
                "before Spark 2.3 it was spark.yarn.executor.memoryOverhead",
            );
            conf.quantity::<Bytes>(OVERHEADS[1], "m")?
        }
        _ => conf.quantity(OVERHEADS[0], "m")?.or(conf.quantity(OVERHEADS[1], "m")?),
    };
    if conf.job.cluster.memory.is_none() && heap.or(overhead).is_some() {
        return Err(Error::new(
            "this job does not say what memory its executors had, so another size cannot be simulated",
        ));
    }
    heap.into_iter().for_each(|heap| conf.set("cluster.memory.size", heap));
    let following = heap.zip(setup.overhead_factor).filter(|_| has_containers);
    let following = following.map(|(heap, factor)| heap.scaled(factor).max(Memory::LEAST_OVERHEAD));
    overhead
        .or(following)
        .into_iter()
        .for_each(|it| conf.set("cluster.memory.margin", it + setup.python));
    Ok(())
}

fn losses(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    const SERVICE: &str = "spark.shuffle.service.enabled";
    const MIGRATION: [&str; 3] = [
        "spark.decommission.enabled",
        "spark.storage.decommission.enabled",
        "spark.storage.decommission.shuffleBlocks.enabled",
    ];
    let job = conf.job;
    match conf.flag(SERVICE)? {
        _ if job.job.output() == Output::Durable => {
            conf.in_vain(&[SERVICE], "its output is kept off its machines")
        }
        _ if matches!(setup.manager, Manager::Kubernetes | Manager::Local) => {
            conf.in_vain(&[SERVICE], "its platform has no such service");
        }
        Some(serves) => {
            conf.set("job.output", if serves { Output::Server } else { Output::Worker })
        }
        None => {}
    }
    conf.count("spark.task.maxFailures")?.into_iter().for_each(|it| conf.set("job.attempts", it));

    let given = [conf.flag(MIGRATION[0])?, conf.flag(MIGRATION[1])?, conf.flag(MIGRATION[2])?];
    let is_on = job.cluster.move_rate.is_some();
    let is_warned = job.cluster.provider.is_some()
        || job.changes.iter().any(|it| it.by == Some(Actor::Decommission));
    match given {
        _ if !is_warned => conf.in_vain(&MIGRATION, "none of its executors was decommissioned"),
        _ if given.contains(&Some(false)) => conf.set("cluster.move_rate", None::<Bytes>),
        [Some(true), Some(true), _] if !is_on => conf.set("cluster.move_rate", MIGRATION_RATE),
        _ if !is_on => conf.in_vain(
            &MIGRATION,
            "output is moved only if both decommission.enabled settings are true",
        ),
        _ => {}
    }
    Ok(())
}

fn speculation(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    const RULE: [&str; 2] = ["spark.speculation.quantile", "spark.speculation.multiplier"];
    let (is_on, had) = (conf.flag("spark.speculation")?, conf.job.job.speculation.clone());
    let [quantile, multiplier] = [conf.number(RULE[0])?, conf.number(RULE[1])?];
    match is_on.unwrap_or(had.is_some()) {
        _ if setup.speculates && (is_on == Some(false) || quantile.or(multiplier).is_some()) => {
            return Err(Error::new(
                "spark.speculation cannot be changed in a run that had it, whose copies are replayed as they turned out",
            ));
        }
        _ if setup.speculates => conf.in_vain(&["spark.speculation"], "it was on already"),
        true => {
            let usual = had.unwrap_or(if setup.speculates_early {
                Speculation::EARLY
            } else {
                Speculation::default()
            });
            let (quantile, multiplier) =
                (quantile.unwrap_or(usual.quantile), multiplier.unwrap_or(usual.multiplier));
            conf.set("job.speculation", Speculation { quantile, multiplier });
        }
        false => {
            conf.in_vain(&RULE, "speculation is off");
            had.into_iter().for_each(|_| conf.set("job.speculation", None::<Speculation>));
        }
    }
    Ok(())
}
