//! Flink's words, and its settings as a what-if.

use super::{Dialect, Noun, PLAIN, conf::Conf};
use crate::{
    error::{Error, quoted},
    units::Time,
};

pub(super) const PARALLELISM: &str = "parallelism.default";
pub(super) const OVERRIDES: &str = "pipeline.jobvertex-parallelism-overrides";
pub(super) const SLOTS: &str = "taskmanager.numberOfTaskSlots";
pub(super) const INTERVAL: &str = "execution.checkpointing.interval";

pub(super) const FLINK: Dialect = Dialect {
    worker: Noun("TaskManager"),
    piece: Noun("subtask"),
    // As its batch mode calls them.
    round: Noun("stage"),
    thread: Noun("slot"),
    coordinator: Noun("JobManager"),
    pin: Noun("cache"),
    recovery_point: Noun("checkpoint"),
    output_server: Noun("shuffle service"),
    read,
    ..PLAIN
};

/// The job gets as many TaskManagers as its widest operator then needs.
fn read(conf: &mut Conf) -> Result<(), Error> {
    let (job, cluster) = (&conf.job.job, &conf.job.cluster);
    let ids = conf.job.flink_job().map_or(&[][..], |it| &it.vertices);
    let (default, slots) = (conf.count(PARALLELISM)?, conf.count(SLOTS)?);
    let overrides = conf.value(OVERRIDES, "a list such as VERTEX:4,VERTEX:8", |text| {
        let pair = |pair: &str| {
            let (id, width) = pair.split_once(':')?;
            Some((id.trim().to_owned(), width.trim().parse::<u32>().ok().filter(|&it| it > 0)?))
        };
        text.split(',').map(pair).collect::<Option<Vec<_>>>()
    })?;

    let unstated = cluster.threads_of_first(cluster.workers).min(job.key_groups());
    let had = Vec::from_iter(job.operators.iter().map(|it| it.width.unwrap_or(unstated)));
    let widest = had.iter().copied().max().unwrap_or(1);
    let follow = |&width: &u32| default.filter(|_| width == widest).unwrap_or(width);
    let mut widths = Vec::from_iter(had.iter().map(follow));
    for (id, width) in overrides.iter().flatten() {
        let vertex = ids.iter().zip(&mut widths).find(|it| it.0 == id);
        *vertex.ok_or_else(|| Error::new(format!("the job has no vertex {}", quoted(id))))?.1 =
            *width;
    }
    if default.is_some() && overrides.is_none() && had.iter().any(|&width| width != widest) {
        conf.remark(
            "Narrower operators are taken to have their parallelism set in the code.".into(),
        );
    }
    for (place, &width) in widths.iter().enumerate().filter(|&(place, &it)| it != had[place]) {
        conf.set(format!("job.operators[{place}].width"), width);
    }
    if widths != had || slots.is_some_and(|it| it != cluster.threads) {
        let (slots, widest) = (slots.unwrap_or(cluster.threads), widths.into_iter().max());
        conf.set("cluster.threads", slots);
        conf.set("cluster.workers", widest.unwrap_or(1).div_ceil(slots.max(1)));
    }
    if let Some(interval) = conf.quantity::<Time>(INTERVAL, "ms")? {
        conf.set("job.recovery_interval", interval);
    }
    Ok(())
}
