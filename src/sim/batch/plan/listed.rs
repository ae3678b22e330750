//! Rounds whose pieces' times are listed or drawn.

use super::{Plan, RoundPlan, hot_piece, recut};
use crate::{
    error::Error,
    scenario::{Column, FixedBy, RoundFailure, graph::RoundNode},
    units::{Bytes, Time},
};

impl Plan<'_> {
    pub(super) fn lower_listed(&self, node: &RoundNode, threads: u32) -> Result<RoundPlan, Error> {
        let (round, scale) = (node.written, self.scale());
        let listed = self.listed(node);
        let (pieces, fixed_by) = self.listed_count(node, listed, threads)?;
        let piece_cost = round.piece_cost.or(self.scenario.job.piece_cost).unwrap_or_default();
        let mut work = self.listed_times(node, listed);
        if let Some(share) = round.work_share {
            work = work.map(|time| time.min(piece_cost) + (time - piece_cost).scaled(share));
        }
        let is_as_listed = scale == 1.0 && pieces == listed;
        // Files that no setting could cut are written anew, and have no keys to keep together.
        let is_rewritten = round.fixed_by == Some(FixedBy::Files)
            && round.sizing.is_none()
            && round.recut.is_some();
        let divided = |column: Column<u64>| match is_rewritten {
            true => recut::evenly(&column, listed, pieces),
            false => recut::amounts(&column, listed, pieces),
        };
        if !is_as_listed {
            // Only what a piece takes beyond its fixed cost moves with the data.
            let fixed = work.map(|time| time.min(piece_cost));
            let fixed = (0..listed as usize).map(|piece| fixed.get(piece)).sum::<Time>().0
                / u64::from(listed);
            let variable = work.map(|time| (time - piece_cost).scaled(scale).0);
            work = divided(variable).map(|time| Time(time) + Time(fixed));
        }
        if self.pace != 1.0 {
            work = work.map(|time| time.scaled(self.pace));
        }
        let amounts = |column: Column<u64>| match is_as_listed {
            true => column,
            false => divided(column.map(|it| Bytes(it).scaled(scale).0)),
        };
        let sizes = |column: Option<&Column<Bytes>>| match column {
            Some(column) if is_as_listed => column.clone(),
            Some(column) => amounts(column.map(|bytes| bytes.0)).map(Bytes),
            None => Column::default(),
        };
        let is_sized = round.sizing.is_some() || self.sized_pin(node).is_some();
        let memory = round.memory.as_ref();
        Ok(RoundPlan {
            pieces,
            fixed_by,
            work,
            piece_cost,
            bytes: sizes(round.bytes.as_ref()),
            records: amounts(round.records.clone().unwrap_or_default()),
            output: sizes(round.output_bytes.as_ref()),
            working_set: sizes(memory.and_then(|it| it.working_set.as_ref())),
            untracked: sizes(memory.and_then(|it| it.untracked.as_ref())),
            hot_piece: recut::heir(hot_piece(round, listed), listed, pieces),
            failure: round.failure.clone().map(|failure| {
                let share =
                    if failure.every_piece { f64::from(listed) / f64::from(pieces) } else { 1.0 };
                let needs = failure.needs.map(|needs| needs.scaled(scale * share));
                RoundFailure { piece: recut::heir(failure.piece, listed, pieces), needs, ..failure }
            }),
            is_sized,
            is_provisional: is_sized,
            ..RoundPlan::default()
        })
    }

    pub(super) fn listed(&self, node: &RoundNode) -> u32 {
        let round = node.written;
        round.times.as_ref().map_or(round.pieces.unwrap_or(1), |times| times.len() as u32)
    }

    /// The parts of the pin that fixes the round's count, where those follow from sizes.
    fn sized_pin(&self, node: &RoundNode) -> Option<u32> {
        let &pin = node.uses.first().filter(|_| node.written.fixed_by == Some(FixedBy::Pin))?;
        let is_aligned =
            self.graph.pins[pin].written.size.listed_len() == Some(self.listed(node) as usize);
        (is_aligned && self.pins[pin].is_sized).then_some(self.pins[pin].parts)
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
            (None, None) => match (round.fixed_by.unwrap_or_default(), &round.sizing) {
                (fixed_by, Some(sizing)) => self.sized_count(sizing, fixed_by, threads),
                (FixedBy::Default, _) => {
                    (stated_default.unwrap_or(listed).into(), FixedBy::Default)
                }
                (other, _) => (self.sized_pin(node).unwrap_or(listed).into(), other),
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
