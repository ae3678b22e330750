//! The count of a listed round that an engine cut by size, at other sizes, threads and settings.

use super::Plan;
use crate::{
    scenario::{FixedBy, Revise, Sizing},
    units::Bytes,
};

impl Plan<'_> {
    /// Enough pieces that none is over the largest size, and more to fill the threads as long as
    /// none is under the smallest.
    pub(super) fn sized_count(&self, sizing: &Sizing, by: FixedBy, threads: u32) -> (u64, FixedBy) {
        let (rules, volume) = (&self.piece_count, sizing.volume.scaled(self.scale()));
        let of_size = |size: Bytes| volume.0.div_ceil(size.0.max(1)).max(1);
        let following = sizing.per_thread.map(|each| (each * f64::from(threads)).round() as u64);
        let aim = following.or(sizing.at_least.map(u64::from)).unwrap_or(1);
        let default = u64::from(rules.default);
        match (by, &rules.revise) {
            (FixedBy::Files, _) => {
                let smallest = rules.pack.unwrap_or_default().min(rules.split);
                let most =
                    sizing.at_most.map(|most| (f64::from(most) * self.scale()).ceil() as u64);
                let count = of_size(rules.split).max(aim.min(of_size(smallest)));
                (count.min(most.unwrap_or(count).max(1)), FixedBy::Files)
            }
            (_, None) => (default, FixedBy::Default),
            (_, Some(revise)) => {
                let fills = revise.fill_threads != Some(false);
                let aim = if fills { aim.min(of_size(Revise::SMALLEST)) } else { 1 };
                let merged = of_size(revise.target).max(aim);
                if merged < default { (merged, FixedBy::Engine) } else { (default, by) }
            }
        }
    }
}
