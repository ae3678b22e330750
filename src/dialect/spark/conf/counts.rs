//! How many tasks the stages have.

use crate::{
    dialect::conf::Conf,
    error::Error,
    improve::levers::pieces::following,
    scenario::{CountedBy, FixedBy, OperatorKind, Revise, Round, Scenario, Setup},
    units::Bytes,
};

const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const INITIAL: &str = "spark.sql.adaptive.coalescePartitions.initialPartitionNum";
const ADAPTIVE: [&str; 2] =
    ["spark.sql.adaptive.enabled", "spark.sql.adaptive.coalescePartitions.enabled"];
const TARGET: &str = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
const SPLIT: &str = "spark.sql.files.maxPartitionBytes";
const PARALLELISM: &str = "spark.default.parallelism";

pub(super) fn read(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    if following(conf.job, true).is_empty() {
        let why = match counted(conf.job, &[CountedBy::Unsplittable]) {
            true => "its files do not split",
            false => "it reads no files through Spark SQL",
        };
        conf.in_vain(&[SPLIT], why);
    } else {
        conf.quantity::<Bytes>(SPLIT, "")?
            .into_iter()
            .for_each(|it| conf.set("job.piece_count.split", it));
    }
    shuffles(conf, setup)?;
    parallelism(conf, setup)
}

fn counted(job: &Scenario, any: &[CountedBy]) -> bool {
    let mut plans = job.job.rounds.iter().filter_map(|round| round.plan.as_ref());
    plans.any(|plan| plan.counted_by.is_some_and(|by| any.contains(&by)))
}

fn shuffles(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    let job = conf.job;
    if following(job, false).is_empty() {
        let why = match () {
            () if counted(job, &[CountedBy::Checkpoint]) => {
                "a stream keeps the count with which its checkpoint began"
            }
            () if counted(job, &[CountedBy::Keys]) => "a few keys hold all the rows of its shuffle",
            () if counted(
                job,
                &[CountedBy::Coalesce, CountedBy::Repartition, CountedBy::Window],
            ) =>
            {
                "its code fixes the count after each shuffle"
            }
            () => "no shuffle of Spark SQL in it takes its count from the settings",
        };
        conf.in_vain(&[PARTITIONS, INITIAL, ADAPTIVE[0], ADAPTIVE[1], TARGET], why);
        return Ok(());
    }
    let had = job.job.piece_count.as_ref().and_then(|count| count.revise.clone());
    let [adapts, coalesces] = [conf.flag(ADAPTIVE[0])?, conf.flag(ADAPTIVE[1])?];
    let merges = adapts.unwrap_or(had.is_some() || setup.coalesces)
        && coalesces != Some(false)
        && !setup.is_old;
    let (partitions, initial, target) =
        (conf.count(PARTITIONS)?, conf.count(INITIAL)?, conf.quantity(TARGET, "")?);

    let is_overruled = merges && initial.is_none() && setup.has_initial_count;
    if is_overruled {
        conf.in_vain(&[PARTITIONS], &format!("it sets {INITIAL}, which comes first"));
    }
    let count = initial.filter(|_| merges).or(partitions.filter(|_| !is_overruled));
    count.into_iter().for_each(|it| conf.set("job.piece_count.default", it));
    if setup.is_old {
        conf.in_vain(&ADAPTIVE, "adaptive execution came with Spark 3");
    }
    if !merges {
        conf.in_vain(&[INITIAL, TARGET], "adaptive execution merges no partitions");
        had.into_iter().for_each(|_| conf.set("job.piece_count.revise", None::<Revise>));
    } else if target.is_some() || (had.is_none() && adapts.or(coalesces).is_some()) {
        let had = had.unwrap_or(Revise { fill_threads: Some(true), ..Revise::default() });
        conf.set("job.piece_count.revise", Revise { target: target.unwrap_or(had.target), ..had });
    }
    Ok(())
}

/// It is the count of an RDD's shuffles and collections where the code gives none, and what Spark
/// SQL aims at when it cuts files or merges partitions.
fn parallelism(conf: &mut Conf, setup: &Setup) -> Result<(), Error> {
    let Some(count) = conf.count(PARALLELISM)? else { return Ok(()) };
    let rounds = &conf.job.job.rounds;
    let pieces = |round: &Round| round.times.as_ref().map(|times| times.len() as u32);
    let is_left_to_spark = |round: &Round| {
        let Some(plan) =
            round.plan.as_ref().filter(|plan| plan.query.is_none() && plan.counted_by.is_none())
        else {
            return false;
        };
        let read =
            rounds.iter().filter(|it| round.reads.iter().flatten().any(|name| *name == it.name));
        let takes_it = plan.has(OperatorKind::ShuffleRead)
            || (plan.has(OperatorKind::Source) && pieces(round) > Some(1));
        takes_it
            && match setup.parallelism {
                Some(had) => pieces(round) == Some(had),
                None => {
                    round.per_thread.is_some() || pieces(round) == read.filter_map(pieces).max()
                }
            }
    };
    let mut follows = false;
    for (place, round) in rounds.iter().enumerate() {
        let is_of_sql = round.fixed_by != Some(FixedBy::Files) || !setup.reads_blocks;
        if round.sizing.is_some() && is_of_sql {
            conf.set(format!("job.rounds[{place}].sizing.per_thread"), None::<f64>);
            conf.set(format!("job.rounds[{place}].sizing.at_least"), count);
        } else if is_left_to_spark(round) {
            conf.set(format!("job.rounds[{place}].recut"), count);
        } else {
            continue;
        }
        follows = true;
    }
    if !follows {
        conf.in_vain(&[PARALLELISM], "its code or its files fix the count of every stage");
    }
    Ok(())
}
