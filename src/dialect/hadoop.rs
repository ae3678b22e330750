//! Hadoop's words, and how it is told each lever.

use super::{Change, Dialect, Noun, Terms, conf::Conf};
use crate::{
    error::Error,
    improve::{
        Pull,
        levers::code::{Cure, Rewrite},
    },
    scenario::{FixedBy, Scenario},
    units::Bytes,
    wording::count,
};

pub(super) const HADOOP: Dialect = Dialect {
    worker: Noun("container"),
    piece: Noun("task"),
    round: Noun("phase"),
    thread: Noun("slot"),
    coordinator: Noun("application master"),
    pin: Noun("cache"),
    recovery_point: Noun("checkpoint"),
    output_server: Noun("shuffle handler"),
    log: "MapReduce history",
    record: "history",
    application: "job",
    numbered_round: |phase| format!("the {} phase", if phase == 0 { "map" } else { "reduce" }),
    place: |(phase, task)| format!("{} {task}", if phase == 0 { "map" } else { "reducer" }),
    count_setting: |fixed_by| match fixed_by {
        FixedBy::Default => Some("mapreduce.job.reduces"),
        FixedBy::Files => Some("mapreduce.input.fileinputformat.split.maxsize"),
        _ => None,
    },
    terms,
    read,
};

fn terms(change: Change) -> Terms {
    let mut terms = Terms::default();
    change.plan.pulls().iter().for_each(|pull| tell(&mut terms, change, pull));
    terms
}

fn set(terms: &mut Terms, name: &str, value: impl ToString) {
    let (name, value) = (format!("mapreduce.{name}"), value.to_string());
    terms.arguments.push(format!("-D {name}={value}"));
    terms.settings.insert(name, value.into());
}

fn tell(terms: &mut Terms, change: Change, pull: &Pull) {
    match pull {
        Pull::Partitions(_) => {
            change.of(Scenario::reducers).into_iter().for_each(|it| set(terms, "job.reduces", it));
        }
        Pull::Split(_) => {
            for split in change.of(|it| Some(it.job.piece_count.as_ref()?.split)).iter() {
                set(terms, "input.fileinputformat.split.minsize", split.0);
                set(terms, "input.fileinputformat.split.maxsize", split.0);
            }
        }
        Pull::LateReducers(_) => set(terms, "job.reduce.slowstart.completedmaps", 1),
        Pull::Workers(fewer) if fewer.0 < change.before.cluster.workers => {
            set(terms, "job.running.map.limit", fewer.0);
            set(terms, "job.running.reduce.limit", fewer.0);
            if change.after.job.slow_start.is_some_and(|it| it < 1.0) {
                terms.step("Each limit holds alone, so early reducers come on top of the maps. Only the queue can cap both together.");
            }
        }
        Pull::Workers(more) => {
            if change.before.history().is_some_and(|it| it.is_uber) {
                set(terms, "job.ubertask.enable", false);
            }
            terms.step(format!(
                "The job's queue needs room for {} at once.",
                HADOOP.worker.count(more.0)
            ));
        }
        Pull::Recut(recut) => {
            let maps = count(recut.counts[0].1.into());
            terms.step(format!("Choose a split size, or files, that give {maps} maps."));
        }
        Pull::Attempts(it) => {
            set(terms, "map.maxattempts", it.0);
            set(terms, "reduce.maxattempts", it.0);
        }
        Pull::Rewrite(rewrite) => terms.step(cure(change.before, rewrite)),
        _ => terms.step("This is for whoever runs the cluster: no setting of the job does it."),
    }
}

fn cure(scenario: &Scenario, Rewrite { cure, round, .. }: &Rewrite) -> String {
    let round = round.and_then(|round| scenario.job.rounds.get(round));
    let is_reduce = round.is_some_and(|it| it.fixed_by == Some(FixedBy::Default));
    let task = if is_reduce { "reduce" } else { "map" };
    match cure {
        Cure::SpreadKey if is_reduce => {
            "Spread the hot key with a partitioner, or shrink it with a combiner.".into()
        }
        Cure::SpreadKey | Cure::EvenInput => {
            "Store the input in files that split, or in files of even sizes.".into()
        }
        Cure::LargerHeap => {
            format!(
                "Raise -Xmx in mapreduce.{task}.java.opts, and mapreduce.{task}.memory.mb to hold it."
            )
        }
        Cure::LargerContainer => format!(
            "Raise mapreduce.{task}.memory.mb, or if the limit was on virtual memory, \
             yarn.nodemanager.vmem-pmem-ratio."
        ),
        Cure::LongerTimeout => {
            "Unless it hung, raise mapreduce.task.timeout, or report progress from the code.".into()
        }
        Cure::LargerCoordinator => "Raise yarn.app.mapreduce.am.resource.mb.".into(),
        Cure::FindCostlyRecords => format!("Look for costly records in that {task} task."),
        _ => "The application master's own log may say what takes the time.".into(),
    }
}

fn read(conf: &mut Conf) -> Result<(), Error> {
    const REDUCES: &str = "mapreduce.job.reduces";
    const SLOW_START: &str = "mapreduce.job.reduce.slowstart.completedmaps";
    const SPLITS: [&str; 2] = [
        "mapreduce.input.fileinputformat.split.minsize",
        "mapreduce.input.fileinputformat.split.maxsize",
    ];
    let job = conf.job;
    if job.reduce_round().is_none() {
        conf.in_vain(&[REDUCES, SLOW_START], "it has only maps");
    } else {
        conf.count(REDUCES)?.into_iter().for_each(|it| conf.set("job.piece_count.default", it));
        conf.number::<f64>(SLOW_START)?.into_iter().for_each(|it| conf.set("job.slow_start", it));
    }

    let split = job.job.piece_count.as_ref().map(|count| count.split);
    match split.filter(|_| job.job.rounds.iter().any(|round| round.sizing.is_some())) {
        None => conf.in_vain(&SPLITS, "its maps read whole files, or their sizes are not known"),
        Some(block) => {
            let [least, most] = [conf.number(SPLITS[0])?, conf.number(SPLITS[1])?];
            let size = Bytes(block.0.min(most.unwrap_or(u64::MAX)).max(least.unwrap_or(1)));
            if size != block {
                conf.set("job.piece_count.split", size);
            }
            if size > block {
                conf.remark(
                    "A split never crosses files, so larger ones need files that are as large."
                        .into(),
                );
            }
        }
    }

    let limits = [
        conf.count("mapreduce.job.running.map.limit")?,
        conf.count("mapreduce.job.running.reduce.limit")?,
    ];
    match limits {
        [None, None] => {}
        [Some(maps), Some(reducers)] if maps == reducers => {
            conf.set("cluster.workers", maps.min(job.cluster.workers))
        }
        _ => {
            return Err(Error::new(
                "the limits on running maps and reducers are simulated only if both are given, and equal",
            ));
        }
    }
    let attempts =
        conf.count("mapreduce.map.maxattempts")?.max(conf.count("mapreduce.reduce.maxattempts")?);
    attempts.into_iter().for_each(|it| conf.set("job.attempts", it));
    if conf.flag("mapreduce.job.ubertask.enable")? == Some(true) {
        return Err(Error::new("mapreduce.job.ubertask.enable=true cannot be simulated"));
    }
    conf.in_vain(&["mapreduce.job.ubertask.enable"], "alone, it gives the job no more containers");
    Ok(())
}
