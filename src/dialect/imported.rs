//! What must be said of a pool made from logs or queues, and of a Flink job.

use crate::{
    error::quoted,
    scenario::{LogOutcome, PoolScheduler, REPLAY_TOLERANCE, Replay, Scenario, Unsimulated},
    wording::{count, percent, plural, printable},
};

pub(super) fn replay(Replay { jobs, matched, spared, furthest, miss }: &Replay) -> String {
    let within = percent(REPLAY_TOLERANCE);
    if matched == jobs {
        let within = percent(miss.abs().max(0.001));
        return format!(
            "Replayed as they ran, all jobs come within {within} of the time in their logs."
        );
    }
    let losses = format!(
        " Preemption, which is left to the pool's policy here, slowed {} of those that miss.",
        count((*spared).into())
    );
    let losses = if *spared > 0 { &losses } else { "" };
    format!(
        "Replayed as they ran, {} of {} come within {within} of the time in their logs; {} is furthest, at {} {}.{losses}",
        count((*matched).into()),
        plural((*jobs).into(), "job"),
        quoted(furthest),
        percent(miss.abs()),
        if *miss < 0.0 { "less" } else { "more" },
    )
}

/// What was left out, and what is not simulated, each in a sentence.
pub(crate) fn caveats(scenario: &Scenario) -> Vec<String> {
    let Some(imported) = &scenario.imported else { return Vec::new() };
    let unread = imported.unread.iter().map(|it| match it.is_empty() {
        true => "A log was left out.".into(),
        false => format!("Left out {}", printable(it)),
    });
    let logs = scenario.jobs.iter().filter_map(|job| job.recorded.as_ref());
    let unfinished = logs.filter(|it| it.log.outcome != LogOutcome::Finished).count() as u64;
    let unfinished = (unfinished > 0).then(|| {
        format!(
            "The logs of {} fail or are cut off, so only that much is replayed.",
            plural(unfinished, "job")
        )
    });
    let no_shares = (scenario.is_pool() && imported.scheduler.is_none() && !scenario.has_shares())
        .then(|| "No group has a share until the scheduler's queues are given.".into());
    let unsimulated = imported.scheduler.iter().flat_map(|&scheduler| {
        imported.unsimulated.iter().map(move |&it| unsimulated(it, scheduler).into())
    });
    unread
        .chain(unfinished)
        .chain(no_shares)
        .chain(unsimulated)
        .chain(super::stream::doubts(scenario))
        .collect()
}

fn unsimulated(what: Unsimulated, scheduler: PoolScheduler) -> &'static str {
    use Unsimulated::*;
    match what {
        PreemptionUnknown => {
            "Preemption is taken to be off. If yarn-site.xml turns it on, give that file too."
        }
        PreemptionAssumed => {
            "Preemption is taken to be on, since a timeout is set. To be sure, give yarn-site.xml too."
        }
        HeededWarning => {
            "A warned worker takes no new work here. A real application may carry on until it is killed."
        }
        GradualPreemption => {
            "All that is owed is marked at once. YARN marks a part on each pass, and ignores a small excess."
        }
        PreemptionThreshold => {
            "A queue preempts up to its whole share here. YARN does so only on a busy cluster, up to its minimum or its threshold."
        }
        UnequalPatience => {
            "Queues wait for different times before they preempt, and all get the shortest."
        }
        PreemptionFence => "Preemption fences are not simulated.",
        WithinQueue => "Preemption within a queue is not simulated.",
        UserLimits if scheduler == PoolScheduler::Capacity => {
            "Limits on users are not simulated. Unless user-limit-factor is raised, one user gets no more than the queue's capacity."
        }
        UserLimits => "Limits on users are not simulated.",
        RunningLimit => "Limits on the number of applications are not simulated.",
        MastersLimit => "The limit on application masters is not simulated.",
        Ordering => "A queue's jobs are served in order of arrival here, and not in equal parts.",
        Priorities => "Priorities are not simulated.",
        Placement => {
            "Placement rules are not followed: each job is in the queue that its log names."
        }
        Labels => "Node labels are not simulated.",
        Nesting => {
            "Each leaf stands alone: a parent's maximum binds each but not their sum, and siblings have no first call on each other's share."
        }
        Templates => {
            "Queues that are made as jobs come share their parent's group, or have no share."
        }
        UnknownQueue if scheduler == PoolScheduler::Fair => {
            "A job names a queue that is not configured, which gets a weight of 1."
        }
        UnknownQueue => "A job names a queue that is not configured, which gets no share.",
        Overcommitted => {
            "The guarantees exceed the pool, and were cut in proportion. If the cluster is larger, set cluster.workers."
        }
        OtherPartitions => "Only one of the partitions is read.",
        OtherResources => "Resources other than cores and memory are not simulated.",
        Stopped => "A stopped queue runs jobs here.",
        Other => "A setting of the scheduler is not simulated.",
    }
}
