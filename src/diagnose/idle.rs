//! Workers that are paid for while there is nothing for them to do.

use std::collections::VecDeque;

use super::{
    Cause, Facts, Finding, LEAST_STAKE, Subject,
    stretches::{Stretch, stretches},
    survey::{LONG_PAUSE, Survey},
};
use crate::{
    order,
    run::{Origin, Run},
    units::Time,
};

/// Spark's dynamic allocation hands a worker back once it has been idle for this long.
const PATIENCE: Time = Time::from_whole_seconds(60);
/// Any job spends a while between its rounds. That is worth a finding from this share of the bill,
const MUCH_COORDINATING: f64 = 0.25;
/// and from this many seconds in all.
const LEAST_COORDINATING: f64 = 10.0;
/// Starting up leaves any job idle for a few seconds of all its workers' time.
const LEAST_IDLE: f64 = 5.0;
/// From this many queries, with no one pause that stands out, it is their number that costs.
const MANY_QUERIES: usize = 20;
/// A share of the elapsed time.
const MOSTLY_PAUSED: f64 = 0.5;
/// Where Spark's shells and Jupyter place a call. There, a pause this long is someone typing.
const PROMPTS: [&str; 3] = ["<console>", "<stdin>", "<ipython-input"];
const TYPING: Time = Time::from_whole_seconds(3);

/// The calls that bring all of a query's rows to the driver. Python takes a second over this many.
const COLLECTORS: [&str; 4] = ["collect", "collectAsList", "toPandas", "toArrow"];
const MANY_ROWS: u64 = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IdleWorkers {
    /// Seconds with no piece running: in all, and the longest pause, which lies beside its round.
    pub paused: f64,
    pub longest: f64,
    /// Paid for and not needed.
    pub spare: f64,
    /// How many queries there are, where the pauses are spread among a great many.
    pub queries: Option<u64>,
    /// The rows that its round brought to the coordinator, where the longest pause follows that.
    pub collected: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UnusedWorkers {
    pub unused: u64,
    pub initial: u64,
    pub paid: f64,
    /// The most pieces of any round.
    pub widest: u32,
}

/// Thread-seconds, by what was going on meanwhile.
#[derive(Default)]
struct Spare {
    coordinating: f64,
    waiting: f64,
    small_rounds: f64,
}

/// What handing workers back after `PATIENCE` would save, with one kept. Long pieces keep all
/// workers, since the idle time beside them has findings of its own.
fn spare(run: &Run, stretches: &[Stretch], pauses: &[(Time, Time)], long_pause: Time) -> Spare {
    let one_worker = f64::from(run.summary.threads.max(1));
    // Threads that were needed lately, the most first, each with the time at which that lapses.
    let (mut needs, mut spare) = (VecDeque::<(f64, Time)>::new(), Spare::default());
    for stretch in stretches {
        let workers = (stretch.running / one_worker).ceil().max(1.0);
        let need = if stretch.has_long { stretch.ready } else { workers * one_worker };
        while needs.pop_back_if(|(other, _)| *other <= need).is_some() {}
        needs.push_back((need, stretch.to + PATIENCE));
        let pause = pauses.get(pauses.partition_point(|&(_, to)| to <= stretch.from));
        let total = match pause {
            _ if stretch.running > 0.0 => &mut spare.small_rounds,
            Some(&(from, to)) if to - from > long_pause => &mut spare.waiting,
            _ => &mut spare.coordinating,
        };
        let mut now = stretch.from;
        while now < stretch.to {
            while needs.pop_front_if(|(_, lapses)| *lapses <= now).is_some() {}
            let (need, until) = (needs[0].0, needs[0].1.min(stretch.to));
            *total += (stretch.ready - need).max(0.0) * (until - now).seconds();
            now = until;
        }
    }
    spare
}

pub(super) fn idle_workers(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    let idle = run.summary.ledger.idle.seconds();
    // With no time between rounds, idle threads are a matter of piece counts alone.
    let has_delays = run.is_recorded || run.rounds.iter().any(|round| round.delay > Time::ZERO);
    (has_delays && survey.finished() && survey.share_of_paid(idle) >= LEAST_STAKE).then_some(())?;
    let stretches = stretches(run, PATIENCE);
    let each_pause = || {
        let chunks = stretches.chunk_by(|a, b| a.running == 0.0 && b.running == 0.0);
        chunks.filter(|all| all[0].running == 0.0)
    };
    let pauses: Vec<_> = each_pause().map(|all| (all[0].from, all[all.len() - 1].to)).collect();
    let paused: f64 = pauses.iter().map(|&(from, to)| (to - from).seconds()).sum();

    let mut sites = run.rounds.iter().filter_map(|round| round.description.as_deref());
    let is_typed = sites.any(|site| PROMPTS.iter().any(|prompt| site.contains(prompt)));
    let long_pause = if is_typed { TYPING } else { LONG_PAUSE };
    let mut spare = spare(run, &stretches, &pauses, long_pause);
    // Where a logged job is mostly pauses, even its last worker has next to nothing to do.
    let mut plans = run.rounds.iter().filter_map(|round| round.plan.as_ref()).peekable();
    let is_mostly_paused = survey.share_of_elapsed(paused) >= MOSTLY_PAUSED
        && plans.peek().is_some()
        && plans.all(|plan| plan.batch.is_none());
    let kept = if is_mostly_paused { 0.0 } else { f64::from(run.summary.threads) };
    let (mut in_short, mut in_long) = (0.0, 0.0);
    for pause in each_pause() {
        let is_long = pause[pause.len() - 1].to - pause[0].from > long_pause;
        *if is_long { &mut in_long } else { &mut in_short } +=
            pause.iter().map(|it| (it.ready - kept).max(0.0) * it.seconds()).sum::<f64>();
    }
    let is_much = is_mostly_paused || paused >= LEAST_COORDINATING;
    if survey.share_of_paid(in_short + in_long) >= MUCH_COORDINATING && is_much {
        (spare.coordinating, spare.waiting) = (in_short, in_long);
    }
    let kinds = [
        (spare.coordinating, Cause::Coordinator),
        (spare.waiting, Cause::Waiting),
        (spare.small_rounds, Cause::SmallRounds),
    ];
    let saved = kinds.iter().map(|kind| kind.0).sum::<f64>().min(idle);
    let (_, cause) = kinds.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;

    let is_noticeable = survey.share_of_paid(saved) * run.summary.end.seconds() >= LEAST_IDLE;
    (is_noticeable && (cause != Cause::Coordinator || is_much)).then_some(())?;
    let &(from, to) = pauses.iter().max_by_key(|&&(from, to)| to - from)?;
    let next = (0..run.rounds.len()).filter(|&round| run.rounds[round].started >= Some(to));
    let next =
        next.min_by_key(|&round| run.rounds[round].started).filter(|_| cause != Cause::SmallRounds);
    let longest = (to - from).seconds();
    let plans = run.rounds.iter().filter_map(|round| round.plan.as_ref());
    let queries =
        order::set_of(plans.filter(|it| it.batch.is_none()).filter_map(|it| it.query)).len();
    let is_spread =
        cause == Cause::Coordinator && queries >= MANY_QUERIES && longest < paused / 4.0;
    let queries = is_spread.then_some(queries as u64);
    let collecting = collecting(run, from).filter(|_| cause == Cause::Coordinator && !is_spread);
    let (round, collected) = collecting.unzip();
    let facts = IdleWorkers { paused, longest, spare: saved, queries, collected };
    let finding = Finding::new(Facts::IdleWorkers(facts), survey.share_of_paid(saved));
    Some(finding.because(cause).about(Subject::rounds(round.or(next))))
}

/// The last round to end by then, if it brought many rows to the coordinator, and how many.
fn collecting(run: &Run, by: Time) -> Option<(usize, u64)> {
    let begun = run.rounds.iter().enumerate().filter(|it| it.1.started.is_some_and(|at| at < by));
    let (place, round) = begun.max_by_key(|it| it.1.finished)?;
    let (call, _) = round.description.as_deref()?.split_once(" at ")?;
    let rows = round.plan.as_ref()?.operators.last()?.rows?;
    (COLLECTORS.contains(&call) && rows >= MANY_ROWS).then_some((place, rows))
}

/// Workers that came later are left to the finding on grants.
pub(super) fn unused_workers(survey: &Survey) -> Option<Finding> {
    let run = survey.run;
    (!survey.spans.is_empty() && !run.bills_only_busy_time).then_some(())?;
    let mut is_used = vec![false; run.workers.len()];
    let mut none_yet = is_used.len();
    for attempt in &run.attempts {
        none_yet -= usize::from(!std::mem::replace(&mut is_used[attempt.worker as usize], true));
        (none_yet > 0).then_some(())?;
    }
    let initial = run.workers.iter().zip(is_used).filter(|it| it.0.origin == Origin::Initial);
    let unused = initial.clone().filter(|it| !it.1).map(|it| it.0);
    let paid: f64 = unused.clone().map(|it| it.paid().seconds() * f64::from(it.threads)).sum();
    let (unused, initial) = (unused.count() as u64, initial.count() as u64);
    let widest = run.rounds.iter().map(|round| round.pieces).max()?;
    Some(Finding::new(
        Facts::UnusedWorkers(UnusedWorkers { unused, initial, paid, widest }),
        survey.share_of_paid(paid),
    ))
}
