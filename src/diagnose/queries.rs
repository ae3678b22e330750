//! What shows only across a logged job's queries, or across a stream's batches.

use std::collections::BTreeMap;

use super::{
    Facts, Finding, Subject, share,
    survey::{Survey, median_time},
};
use crate::{
    order,
    run::RoundRecord,
    scenario::OperatorKind,
    units::{Bytes, Time},
};

/// A query has queued if it waited this many times as long as it ran, behind one of so many times its work.
const MANY_TIMES: f64 = 10.0;
/// Only the longest waits are traced to what they waited for.
const MOST_TRACED: usize = 16;
/// State grows if, over at least this many batches,
const FEWEST_BATCHES: usize = 9;
/// it never falls and the last third adds this share of what an even growth would.
const UNABATED: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueuedQuery {
    /// The engine's numbers for it, and for the one that held the threads.
    pub query: u64,
    pub behind: u64,
    pub waited: f64,
    pub ran: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GrowingState {
    pub batches: u64,
    /// After the first batch and the last.
    pub rows: [u64; 2],
    pub bytes: Option<Bytes>,
    /// Of a batch in the first third, and in the last.
    pub times: [Time; 2],
}

#[derive(Default)]
struct Query {
    waited: Time,
    ran: Time,
    work: f64,
    /// Its longest wait, and the round that had it.
    longest: (Time, usize),
}

pub(super) fn queued_query(survey: &Survey) -> Option<Finding> {
    let rounds = &survey.run.rounds;
    let query_of = |round: &RoundRecord| round.plan.as_ref()?.query;
    let mut queries = BTreeMap::<u64, Query>::new();
    for (place, round) in rounds.iter().enumerate() {
        let times = round.due.zip(round.started).zip(round.finished);
        let Some((id, ((due, started), finished))) = query_of(round).zip(times) else { continue };
        let query = queries.entry(id).or_default();
        (query.waited, query.ran) =
            (query.waited + (started - due), query.ran + (finished - started));
        query.work += round.work.seconds();
        query.longest = query.longest.max((started - due, place));
    }
    let queued = queries.iter().filter(|(_, it)| it.waited >= it.ran.scaled(MANY_TIMES));
    let traced = order::greatest(queued, MOST_TRACED, |(_, it)| it.waited.seconds()).into_iter();
    let behind = traced.filter_map(|(&id, query)| {
        let (wait, round) = query.longest;
        let midway = rounds[round].due? + wait.scaled(0.5);
        let running =
            rounds.iter().filter(|it| it.started <= Some(midway) && it.finished > Some(midway));
        let is_large =
            |other: &u64| queries.get(other).is_some_and(|it| it.work >= MANY_TIMES * query.work);
        Some((id, query, running.filter_map(query_of).find(is_large)?))
    });
    let (query, own, behind) = behind.max_by_key(|it| it.1.waited)?;
    let facts = QueuedQuery { query, behind, waited: own.waited.seconds(), ran: own.ran.seconds() };
    let stake = survey.share_of_elapsed(facts.waited);
    Some(Finding::new(Facts::QueuedQuery(facts), stake).about(Subject::rounds([own.longest.1])))
}

#[derive(Default)]
struct Batch {
    rows: u64,
    bytes: Option<Bytes>,
    time: Time,
    /// The round that keeps the state.
    round: usize,
}

pub(super) fn growing_state(survey: &Survey) -> Option<Finding> {
    let mut streams = BTreeMap::<u32, BTreeMap<u64, Batch>>::new();
    for (place, round) in survey.run.rounds.iter().enumerate() {
        let logged = round.plan.as_ref().and_then(|plan| plan.batch);
        let Some((logged, (started, finished))) = logged.zip(round.started.zip(round.finished))
        else {
            continue;
        };
        let batch = streams.entry(logged.stream).or_default().entry(logged.number).or_default();
        batch.time += finished - started;
        if let Some(rows) = logged.state_rows.filter(|&rows| rows > batch.rows) {
            (batch.rows, batch.bytes, batch.round) = (rows, logged.state_bytes, place);
        }
    }
    let findings = streams.into_values().filter_map(|batches| {
        growth(survey, &Vec::from_iter(batches.into_values().filter(|batch| batch.rows > 0)))
    });
    findings.max_by_key(|finding| order::rising(finding.stake))
}

fn growth(survey: &Survey, batches: &[Batch]) -> Option<Finding> {
    let third = Some(batches.len() / 3).filter(|_| batches.len() >= FEWEST_BATCHES)?;
    let (first, last) = (batches.first()?, batches.last()?);
    let ends = [&batches[..third], &batches[batches.len() - third - 1..]];
    batches.is_sorted_by_key(|batch| batch.rows).then_some(())?;
    let [in_all, lately] = [first, &ends[1][0]].map(|since| (last.rows - since.rows) as f64);
    (lately > UNABATED * in_all / 3.0).then_some(())?;

    let times = ends.map(|batches| median_time(batches.iter().map(|batch| batch.time)));
    let run = survey.run;
    let room =
        run.memory.map_or(0.0, |it| it.budget.0 as f64 * f64::from(run.summary.peak_workers));
    let of_memory = share(last.bytes.unwrap_or_default().0 as f64, room);
    let stake = share((times[1] - times[0]).seconds(), times[1].seconds()).max(of_memory);
    let (rows, batches) = ([first.rows, last.rows], batches.len() as u64);
    let facts = Facts::GrowingState(GrowingState { batches, rows, bytes: last.bytes, times });
    let operator = run.rounds[last.round].plan.as_ref()?.all(OperatorKind::State).next();
    Some(
        Finding::new(facts, stake).about(Subject::rounds([last.round]).at(operator.map(|it| it.0))),
    )
}
