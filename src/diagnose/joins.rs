//! Joins that do far more work than their result needs.

use super::{
    Cause, Facts, Finding,
    operators::{Culprit, Site},
    survey::Survey,
};
use crate::{
    scenario::{JoinSide, OperatorKind as Kind},
    units::Bytes,
};

/// A join explodes if it puts out this many times the rows of its larger side. Likewise, a later
/// operator drops them if it keeps one in so many, and a table is small beside so many times its bytes.
const MANY_TIMES: f64 = 10.0;
/// A smaller explosion is waste too, if its rows are then dropped.
const SEVERAL_TIMES: f64 = 3.0;
/// A loop over fewer rows than these is about as quick as a look-up.
const LONG_LOOP: u64 = 100;
/// The most, in memory, that is safe to gather on a driver of the usual 1 GiB.
const BROADCAST_LIMIT: Bytes = Bytes::mebibytes(256);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExplodingJoin {
    pub rows_in: [u64; 2],
    pub rows_out: u64,
    /// The round and the place of the operator after which few are left, and how many.
    pub dropped_by: Option<(usize, usize, u64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShuffledSmallTable {
    /// In memory, each with its table if it has one.
    pub small: (Bytes, Option<u32>),
    pub large: (Bytes, Option<u32>),
}

pub(super) fn exploding_join<'a>(survey: &Survey<'a>) -> Option<Finding> {
    let culprit = |site: Site<'a>| {
        let (rows_in, rows_out) = (site.rows_of_both_sides()?, site.rows?);
        let usual = rows_in[0].max(rows_in[1]) as f64;
        (rows_out as f64 >= SEVERAL_TIMES * usual && usual > 0.0).then_some(())?;
        let is_swollen = |it: &Site| it.rows_handled() * MANY_TIMES >= rows_out as f64;
        let later: Vec<_> = survey.operators.downstream(site).take_while(is_swollen).collect();
        let excess =
            |it: &Site| (it.round, it.share() * (1.0 - usual / it.rows_handled()).max(0.0));
        // An aggregate needs every row, so only a join or a filter could have come sooner.
        let dropper = later.last().filter(|it| it.kind.is_join() || it.kind == Kind::Filter);
        let dropped_by = dropper.and_then(|it| Some((it.round, it.place, it.rows?)));
        let dropped_by = dropped_by.filter(|it| it.2 as f64 * MANY_TIMES < rows_out as f64);
        (dropped_by.is_some() || rows_out as f64 >= MANY_TIMES * usual).then_some(())?;
        let facts = Facts::ExplodingJoin(ExplodingJoin { rows_in, rows_out, dropped_by });
        Some(Culprit { site, facts, waste: [site].iter().chain(&later).map(excess).collect() })
    };
    let joins = survey
        .operators
        .all()
        .filter(|it| matches!(it.kind, Kind::ShuffleJoin | Kind::BroadcastJoin));
    let finding = survey.blame(joins.filter_map(culprit))?;
    Some(match finding.facts {
        Facts::ExplodingJoin(ExplodingJoin { dropped_by: Some(_), .. }) => {
            finding.because(Cause::Order)
        }
        _ => finding.with_no_known_saving(),
    })
}

pub(super) fn nested_loop<'a>(survey: &Survey<'a>) -> Option<Finding> {
    let culprit = |site: Site<'a>| {
        let rows_in = site.rows_of_both_sides().filter(|it| it[0].min(it[1]) >= LONG_LOOP)?;
        let facts = ExplodingJoin { rows_in, rows_out: site.rows.unwrap_or(0), dropped_by: None };
        Some(Culprit {
            site,
            facts: Facts::ExplodingJoin(facts),
            waste: vec![(site.round, site.share())],
        })
    };
    let finding =
        survey.blame(survey.operators.of_kind(Kind::NestedLoopJoin).filter_map(culprit))?;
    Some(finding.because(Cause::NestedLoop).with_no_known_saving())
}

pub(super) fn shuffled_small_table<'a>(survey: &Survey<'a>) -> Option<Finding> {
    let room =
        survey.run.memory.map_or(BROADCAST_LIMIT, |it| it.budget.scaled(0.25).min(BROADCAST_LIMIT));
    let culprit = |site: Site<'a>| {
        let sides = [shuffled_side(site, 0)?, shuffled_side(site, 1)?];
        let sizes = [sides[0].last()?.bytes?, sides[1].last()?.bytes?];
        let (small, large) = if sizes[0] < sizes[1] { (0, 1) } else { (1, 0) };
        let may_be_held = match site.streams {
            Some(JoinSide::Both) => false,
            streamed => streamed != Some([JoinSide::Left, JoinSide::Right][small]),
        };
        (may_be_held && sizes[small] <= room && sizes[small].scaled(MANY_TIMES) <= sizes[large])
            .then_some(())?;
        let written = survey.operators.writer(*sides[large].last()?);
        let waste = sides[large].iter().chain(&written).map(|it| (it.round, it.share())).collect();
        let [small, large] = [small, large].map(|side| (sizes[side], sides[side][0].table));
        Some(Culprit {
            site,
            facts: Facts::ShuffledSmallTable(ShuffledSmallTable { small, large }),
            waste,
        })
    };
    survey.blame(survey.operators.of_kind(Kind::ShuffleJoin).filter_map(culprit))
}

/// The sort, if any, and the read by which a side comes straight from a shuffle.
fn shuffled_side(join: Site, side: usize) -> Option<Vec<Site>> {
    let first = join.input(side)?;
    let steps = if first.kind == Kind::Sort { vec![first, first.input(0)?] } else { vec![first] };
    (steps.last()?.kind == Kind::ShuffleRead).then_some(steps)
}
