//! Who fixed each stage's piece count.

use super::{
    Assumption, Assumptions, Switch, mean, quantity, setting,
    steps::{Extract, Step},
};
use crate::{
    scenario::{Cluster, FixedBy, PieceCount, Round},
    spark::recording::TaskMetrics,
    units::Bytes,
    wording::plural,
};

const SHUFFLE_PARTITIONS: u32 = 200;
const ADVISORY_SIZE: Bytes = Bytes::mebibytes(64);

pub(super) fn attribute(
    extract: &Extract,
    cluster: &Cluster,
    rounds: &mut [Round],
    assumptions: &mut Assumptions,
) -> Option<PieceCount> {
    let of_jobs = extract.jobs.iter().rev().find_map(|job| job.shuffle_partitions);
    let default = of_jobs.or(setting(extract.log, "spark.sql.shuffle.partitions"));
    let default =
        default.filter(|count| (1..=1_000_000).contains(count)).unwrap_or(SHUFFLE_PARTITIONS);
    for (step, round) in extract.steps.iter().zip(rounds.iter_mut()) {
        let fixed_by =
            if round.uses.is_empty() { fixed_by(extract, step, default) } else { FixedBy::Pin };
        round.fixed_by = Some(fixed_by);
        if follows_cluster(extract, step, fixed_by, cluster) {
            round.per_thread =
                Some(step.pieces.len() as f64 / f64::from(cluster.workers * cluster.threads));
        }
    }
    let followers = rounds.iter().filter(|round| round.per_thread.is_some()).count();
    if followers > 0 {
        assumptions.0.push(Assumption {
            text: format!(
                "The task count of {} matches the cluster's size, and is taken to follow it. One log \
                 cannot prove that.",
                plural(followers as u64, "stage")
            ),
            switch: Some(Switch {
                label: "Task counts follow the cluster",
                path: "job.piece_count.follow_cluster",
            }),
        });
    }
    let uses_default = rounds.iter().any(|round| round.fixed_by == Some(FixedBy::Default));
    (uses_default || followers > 0).then(|| PieceCount { default, ..PieceCount::default() })
}

fn mean_of(extract: &Extract, step: &Step, bytes: fn(&TaskMetrics) -> u64) -> f64 {
    mean(step.pieces.iter().map(|piece| bytes(&extract.task(piece).metrics) as f64)).unwrap_or(0.0)
}

fn fixed_by(extract: &Extract, step: &Step, default: u32) -> FixedBy {
    let mut scopes = step.stage.rdds.iter().filter_map(|&id| extract.log.rdd(id)?.scope.as_deref());
    let is_adaptive =
        scopes.any(|scope| ["AQEShuffleRead", "CustomShuffleReader"].contains(&scope));
    let is_sql = step.job.is_some_and(|job| job.query.is_some());
    let fetches =
        !step.reads.is_empty() || mean_of(extract, step, |it| it.shuffle_read_bytes) > 0.0;
    match () {
        () if is_adaptive => FixedBy::Engine,
        () if fetches && is_sql && step.pieces.len() == default as usize => FixedBy::Default,
        () if !fetches && mean_of(extract, step, |it| it.input_bytes) > 0.0 => FixedBy::Files,
        () => FixedBy::Author,
    }
}

/// Spark's default parallelism is the number of cores, and adaptive execution merges small
/// partitions only down to about one for each. Under dynamic allocation that number is anyone's
/// guess, and a cached RDD keeps the count that it was made with.
fn follows_cluster(extract: &Extract, step: &Step, fixed_by: FixedBy, cluster: &Cluster) -> bool {
    let (pieces, threads) = (step.pieces.len() as u32, cluster.workers * cluster.threads);
    let is_steady = cluster.autoscale.is_none() && cluster.ready_at.is_none();
    if pieces < 2 || !step.stage.cached_rdds.is_empty() || !extract.is_whole(step) {
        return false;
    }
    match fixed_by {
        FixedBy::Author if cluster.autoscale.is_none() => {
            pieces == threads || pieces == cluster.workers
        }
        FixedBy::Engine if is_steady => {
            let advisory =
                quantity(extract.log, "spark.sql.adaptive.advisoryPartitionSizeInBytes", "");
            let size = mean_of(extract, step, |it| it.shuffle_read_bytes);
            (threads.div_ceil(2)..=threads * 2).contains(&pieces)
                && size < advisory.unwrap_or(ADVISORY_SIZE).0 as f64 / 2.0
        }
        _ => false,
    }
}
