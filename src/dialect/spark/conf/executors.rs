//! How many executors there are, and of how many cores.

use crate::{
    dialect::conf::Conf,
    error::Error,
    scenario::{Autoscale, Manager, Output, Setup},
    units::Time,
};

const INSTANCES: &str = "spark.executor.instances";
const CORES: &str = "spark.executor.cores";
const ALL_CORES: &str = "spark.cores.max";
const DYNAMIC: &str = "spark.dynamicAllocation.enabled";
const MOST: &str = "spark.dynamicAllocation.maxExecutors";
const FEWEST: &str = "spark.dynamicAllocation.minExecutors";
const INITIAL: &str = "spark.dynamicAllocation.initialExecutors";
const IDLE: &str = "spark.dynamicAllocation.executorIdleTimeout";
const TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";
const TRACKING_TIMEOUT: &str = "spark.dynamicAllocation.shuffleTracking.timeout";
const OF_SCALING: [&str; 6] = [MOST, FEWEST, INITIAL, IDLE, TRACKING, TRACKING_TIMEOUT];

pub(super) fn read(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    let cluster = &conf.job.cluster;
    let for_each_task = (setup.cores / cluster.threads.max(1)).max(1);
    let all = [&[INSTANCES, CORES, ALL_CORES, DYNAMIC][..], &OF_SCALING].concat();
    let (workers, threads) = match setup.manager {
        Manager::Local => {
            conf.in_vain(&all, "in local mode spark.master gives its cores");
            let read =
                |text: &str| text.strip_prefix("local[")?.strip_suffix(']')?.parse::<u32>().ok();
            (
                None,
                conf.value("spark.master", "such as local[4]", read)?
                    .map(|cores| cores / for_each_task),
            )
        }
        Manager::Databricks => {
            conf.in_vain(
                &all,
                "Databricks goes by its cluster's num_workers or autoscale.max_workers",
            );
            (conf.count("num_workers")?.or(conf.count("autoscale.max_workers")?), None)
        }
        _ => {
            let cores = conf.count(CORES)?;
            if setup.submission.has_gpus && cores.is_some_and(|cores| cores != setup.cores) {
                let why = "is not simulated where GPUs also limit an executor's tasks";
                return Err(Error::new(format!("{CORES} {why}")));
            }
            (count(conf, setup, cores)?, cores.map(|cores| cores / for_each_task))
        }
    };
    let workers = workers.filter(|&it| it != cluster.workers);
    workers.into_iter().for_each(|it| conf.set("cluster.workers", it));
    match threads.filter(|&it| it != cluster.threads) {
        Some(0) => {
            return Err(Error::new("Spark refuses an executor with fewer cores than a task takes"));
        }
        Some(threads) => {
            conf.set("cluster.threads", threads);
            workers
                .into_iter()
                .for_each(|_| conf.set("cluster.workers_per_machine", cluster.regrouped(threads)));
        }
        None => {}
    }
    Ok(())
}

/// The executors, or their cap.
fn count(conf: &mut Conf, setup: &Setup, cores: Option<u32>) -> Result<Option<u32>, Error> {
    let cluster = &conf.job.cluster;
    let (instances, had) = (conf.number::<u32>(INSTANCES)?, setup.cores.max(cluster.threads));
    let by_cores = if setup.manager == Manager::Standalone {
        // Unless it is given more, it divides the cores that it had among executors of the new size.
        let has_own_cap = conf.count(MOST)?.is_some() && setup.submission.most_cores.is_none();
        let is_counted = instances.is_some() || has_own_cap;
        let kept = cores.filter(|_| !is_counted).map(|_| cluster.workers.saturating_mul(had));
        conf.count(ALL_CORES)?.or(kept).map(|all| all / cores.unwrap_or(had))
    } else {
        conf.in_vain(&[ALL_CORES], "only a standalone cluster heeds it");
        None
    };
    if conf.flag(DYNAMIC)?.unwrap_or(cluster.autoscale.is_some()) {
        let cap = conf.count(MOST)?.into_iter().chain(by_cores).min();
        return scale(conf, setup, instances, cap).map(|()| cap);
    }
    conf.in_vain(&OF_SCALING, "dynamic allocation is off");
    if cluster.autoscale.is_some() {
        let refusal =
            format!("without dynamic allocation Spark needs a size; give {INSTANCES} too");
        instances.or(by_cores).ok_or_else(|| Error::new(refusal))?;
        conf.set("cluster.autoscale", None::<Autoscale>);
    }
    if let Some(count) =
        instances.filter(|_| setup.manager == Manager::Standalone && by_cores.is_none())
    {
        let all = u64::from(count) * u64::from(cores.unwrap_or(had));
        conf.remark(format!(
            "A standalone cluster goes by {ALL_CORES}, so this is simulated as {ALL_CORES}={all}."
        ));
    }
    // Workers of several sizes do not divide their cores evenly.
    Ok(if cluster.kinds.is_empty() { by_cores.or(instances) } else { instances.or(by_cores) })
}

fn scale(
    conf: &mut Conf,
    setup: &Setup,
    instances: Option<u32>,
    cap: Option<u32>,
) -> Result<(), Error> {
    let (job, initial, min) = (conf.job, conf.number::<u32>(INITIAL)?, conf.number::<u32>(FEWEST)?);
    let fresh =
        Autoscale { initial: job.cluster.workers, keep_holders: true, ..Autoscale::default() };
    let had = job.cluster.autoscale.clone().unwrap_or(fresh);
    let (tracks, timeout) = (conf.flag(TRACKING)?, conf.quantity::<Time>(TRACKING_TIMEOUT, "ms")?);
    let holds_output = job.job.output() == Output::Worker
        && conf.flag("spark.shuffle.service.enabled")? != Some(true);
    let at_first = instances
        .max(initial)
        .or((job.cluster.autoscale.is_some()).then_some(setup.submission.at_first));
    let refusal = match () {
        () if job.job.rounds.iter().any(|round| round.together == Some(true)) => {
            "in a job with a barrier stage"
        }
        () if holds_output && (setup.is_old || tracks == Some(false)) => {
            "without shuffle tracking or the shuffle service"
        }
        () if cap.is_some_and(|cap| at_first.max(min) > Some(cap)) => {
            "with a cap below spark.executor.instances, initialExecutors or minExecutors; lower those too"
        }
        () => "",
    };
    if !refusal.is_empty() {
        return Err(Error::new(format!("Spark refuses dynamic allocation {refusal}")));
    }
    if !holds_output {
        conf.in_vain(&[TRACKING, TRACKING_TIMEOUT], "its executors hold no output");
    }
    let idle = conf.quantity(IDLE, "s")?.unwrap_or(had.idle);
    if timeout.is_some_and(|timeout| timeout > idle || !job.job.pins.is_empty()) && holds_output {
        return Err(Error::new(format!(
            "{TRACKING_TIMEOUT} is simulated only up to {IDLE}, in a job with no cache"
        )));
    }
    let scaling = Autoscale {
        min: min.unwrap_or(had.min),
        initial: instances.max(initial).unwrap_or(had.initial.max(had.min)),
        keep_holders: had.keep_holders && !(holds_output && timeout.is_some()),
        idle,
        ..had
    };
    if job.cluster.autoscale.as_ref() != Some(&scaling) {
        conf.set("cluster.autoscale", scaling);
    }
    Ok(())
}
