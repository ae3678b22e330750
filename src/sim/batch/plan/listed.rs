//! Rounds whose pieces' times are listed or drawn.

use super::{Plan, RoundPlan, hot_piece, recut};
use crate::{
    error::Error,
    scenario::{Column, FixedBy, graph::RoundNode},
    units::{Bytes, Time},
};

impl Plan<'_> {
    pub(super) fn lower_listed(&self, node: &RoundNode, threads: u32) -> Result<RoundPlan, Error> {
        let (round, scale) = (node.written, self.scale());
        let listed =
            round.times.as_ref().map_or(round.pieces.unwrap_or(1), |times| times.len() as u32);
        let (pieces, fixed_by) = self.listed_count(node, listed, threads)?;
        let piece_cost = self.scenario.job.piece_cost.unwrap_or_default();
        let mut work = self.listed_times(node, listed);
        let is_as_listed = scale == 1.0 && pieces == listed;
        if !is_as_listed {
            // Only what a piece takes beyond its fixed cost moves with the data.
            let fixed = work.map(|time| time.min(piece_cost));
            let fixed = (0..listed as usize).map(|piece| fixed.get(piece)).sum::<Time>().0
                / u64::from(listed);
            let variable = work.map(|time| (time - piece_cost).scaled(scale));
            work = recut::times(&variable, listed, pieces).map(|time| time + Time(fixed));
        }
        let amounts = |column: Column<u64>| match is_as_listed {
            true => column,
            false => recut::amounts(&column.map(|it| Bytes(it).scaled(scale).0), listed, pieces),
        };
        let sizes = |column: Option<&Column<Bytes>>| match column {
            Some(column) if is_as_listed => column.clone(),
            Some(column) => amounts(column.map(|bytes| bytes.0)).map(Bytes),
            None => Column::default(),
        };
        let memory = round.memory.clone().unwrap_or_default();
        Ok(RoundPlan {
            pieces,
            fixed_by,
            work,
            piece_cost,
            bytes: sizes(round.bytes.as_ref()),
            records: amounts(round.records.clone().unwrap_or_default()),
            output: sizes(round.output_bytes.as_ref()),
            working_set: sizes(memory.working_set.as_ref()),
            untracked: sizes(memory.untracked.as_ref()),
            hot_piece: recut::heir(hot_piece(round, listed), listed, pieces),
            ..RoundPlan::default()
        })
    }

    fn listed_count(
        &self,
        node: &RoundNode,
        listed: u32,
        threads: u32,
    ) -> Result<(u32, FixedBy), Error> {
        let round = node.written;
        let stated_default = self.scenario.job.piece_count.as_ref().map(|count| count.default);
        let (pieces, fixed_by) = match (round.recut, self.count_for_cluster(round, threads)) {
            (Some(pieces), _) => (pieces.into(), FixedBy::Author),
            (None, Some(pieces)) => (pieces, FixedBy::Cluster),
            (None, None) => match round.fixed_by.unwrap_or_default() {
                FixedBy::Default => (stated_default.unwrap_or(listed).into(), FixedBy::Default),
                other => (listed.into(), other),
            },
        };
        Ok((self.checked(node, pieces)?, fixed_by))
    }

    fn listed_times(&self, node: &RoundNode, pieces: u32) -> Column<Time> {
        let round = node.written;
        if let Some(times) = &round.times {
            return Column::Each(times.clone());
        }
        let (mean, spread) = (round.time.unwrap_or_default(), self.spread(node));
        if spread.is_none() && round.hot.is_none() {
            return Column::Same(mean);
        }
        let time = |piece| match (round.hot, &spread) {
            (Some(hot), _) if piece == hot_piece(round, pieces) => hot,
            (_, Some(factor)) => mean.scaled(factor(piece)),
            _ => mean,
        };
        (0..pieces).map(time).collect()
    }
}
