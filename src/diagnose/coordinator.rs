//! What the coordinator of a logged job was doing while its workers waited.

use std::collections::BTreeMap;

use super::{
    Cause, Facts, Finding, Subject, share,
    survey::{LONG_PAUSE, Survey, median, median_time, worst_first},
};
use crate::{
    scenario::{LoggedPlan, OperatorKind as Kind},
    units::{Bytes, Time},
};

/// A loop shows itself in this many queries,
const FEWEST_TURNS: usize = 6;
/// whose plans and pauses are, in the last third, this many times those of the first.
const GROWTH: f64 = 2.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Planning {
    pub queries: u64,
    /// Of a query in the first third, and in the last.
    pub sizes: [Bytes; 2],
    pub pauses: [Time; 2],
}

/// Listing files, or committing them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Errand {
    pub seconds: f64,
    /// The worst round's, or else the paths, which may be folders, that all its listing jobs took.
    pub files: Option<u64>,
    pub paths: u64,
}

fn plans<'a>(survey: &Survey<'a>) -> impl Iterator<Item = (usize, &'a LoggedPlan)> {
    let rounds = survey.run.rounds.iter().enumerate().filter(|it| it.1.started.is_some());
    rounds.filter_map(|(place, round)| Some((place, round.plan.as_deref()?)))
}

pub(super) fn planning(survey: &Survey) -> Option<Finding> {
    // By query: its plan's size, and the round with the longest pause before it.
    let (mut queries, delay) = (BTreeMap::new(), |round: usize| survey.run.rounds[round].delay);
    for (round, plan) in
        plans(survey).filter(|it| it.1.batch.is_none() && delay(it.0) <= LONG_PAUSE)
    {
        let Some((query, size)) = plan.query.zip(plan.size) else { continue };
        let (_, longest) = queries.entry(query).or_insert((size, round));
        *longest = if delay(round) > delay(*longest) { round } else { *longest };
    }
    let turns = Vec::from_iter(queries.into_values());
    let third = Some(turns.len() / 3).filter(|_| turns.len() >= FEWEST_TURNS)?;
    let ends = [&turns[..third], &turns[turns.len() - third..]];
    let sizes = ends.map(|turns| Bytes(median(turns.iter().map(|it| it.0.0).collect())));
    let pauses = ends.map(|turns| median_time(turns.iter().map(|it| delay(it.1))));
    // A notebook's queries may grow longer too, but not nearly each beyond the one before.
    let rises = turns.windows(2).filter(|pair| pair[1].0 > pair[0].0).count();
    let falls = turns.windows(2).filter(|pair| pair[1].0 < pair[0].0).count();
    let grows = sizes[1] >= sizes[0].scaled(GROWTH) && pauses[1] >= pauses[0].scaled(GROWTH);
    (grows && rises >= 4 * falls).then_some(())?;

    let later = turns[third..].iter().map(|it| ((delay(it.1) - pauses[0]).seconds(), it.1));
    let (seconds, rounds) = worst_first(later)?;
    let facts = Facts::Planning(Planning { queries: turns.len() as u64, sizes, pauses });
    let waste = repeated_turns(survey, &turns, third);
    let redoing: f64 = waste.iter().map(|&(round, share)| survey.gain(round, share)).sum();
    let finding =
        Finding { waste, ..Finding::new(facts, survey.share_of_elapsed(seconds + redoing)) };
    Some(finding.because(Cause::Planning).about(Subject::rounds(rounds)))
}

/// A turn also compiles and computes all the turns before it, so its work grows with its plan.
fn repeated_turns(survey: &Survey, turns: &[(Bytes, usize)], early: usize) -> Vec<(usize, f64)> {
    let mut rounds = BTreeMap::<Option<u64>, Vec<(usize, Time)>>::new();
    for (round, plan) in plans(survey).filter(|it| !survey.run.rounds[it.0].is_rewritten) {
        rounds.entry(plan.query).or_default().push((round, plan.work));
    }
    let of_turn =
        |turn: &(Bytes, usize)| rounds.get(&survey.run.rounds[turn.1].plan.as_ref()?.query);
    let work = |rounds: &Vec<(usize, Time)>| rounds.iter().map(|it| it.1).sum::<Time>();
    let usual = median_time(turns[..early].iter().filter_map(of_turn).map(work));
    let later = turns[early..].iter().filter_map(of_turn).filter(|&rounds| work(rounds) > usual);
    let shares = later.flat_map(|rounds| {
        let excess = share((work(rounds) - usual).seconds(), work(rounds).seconds());
        rounds.iter().map(move |it| (it.0, excess))
    });
    shares.collect()
}

pub(super) fn listing(survey: &Survey) -> Option<Finding> {
    errand(survey, Cause::Listing, &[Kind::ListFiles, Kind::Scan], |round, plan| {
        let by_workers = if plan.has(Kind::ListFiles) { survey.gain(round, 1.0) } else { 0.0 };
        by_workers + plan.listing.unwrap_or_default().min(survey.run.rounds[round].delay).seconds()
    })
}

pub(super) fn commit(survey: &Survey) -> Option<Finding> {
    errand(survey, Cause::Commit, &[Kind::Write], |_, plan| {
        plan.commit.unwrap_or_default().seconds()
    })
}

/// `kinds` are those of the operator whose files it is for.
fn errand(
    survey: &Survey,
    cause: Cause,
    kinds: &[Kind],
    seconds: impl Fn(usize, &LoggedPlan) -> f64,
) -> Option<Finding> {
    let (seconds, rounds) = worst_first(plans(survey).map(|it| (seconds(it.0, it.1), it)))?;
    let operators =
        rounds[0].1.operators.iter().enumerate().filter(|it| kinds.contains(&it.1.kind));
    let operator = operators.max_by_key(|it| it.1.files);
    let listings = rounds.iter().flat_map(|it| it.1.all(Kind::ListFiles));
    let paths = listings.filter_map(|it| it.1.files).fold(0, u64::saturating_add);
    let files = operator.filter(|it| it.1.kind != Kind::ListFiles).and_then(|it| it.1.files);
    let facts = Facts::Errand(Errand { seconds, files, paths });
    let subject = Subject::rounds(rounds.iter().map(|it| it.0)).at(operator.map(|it| it.0));
    let stake = survey.share_of_elapsed(seconds);
    survey.finished().then(|| Finding::new(facts, stake).because(cause).about(subject))
}
