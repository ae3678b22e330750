//! Where a piece goes when several workers could take it, for an engine that shuffles its offers.
//!
//! On the fleet that was recorded, each piece goes where it really went. On any other, pieces are
//! scattered, so that they land on cold workers as often as real ones do.

use super::{BatchJob, Piece};
use crate::sim::{ids::WorkerId, random::Draws};

impl BatchJob<'_> {
    /// `best` is the worker that would get it otherwise.
    #[inline]
    pub(super) fn place(&self, piece: Piece, best: WorkerId) -> WorkerId {
        self.scenario.job.placed_among.map_or(best, |among| self.place_among(among, piece, best))
    }

    #[inline(never)]
    fn place_among(&self, among: u32, piece: Piece, best: WorkerId) -> WorkerId {
        let workers = self.threads.granted();
        let chosen = if among == self.scenario.cluster.workers {
            let placed_on = self.graph.rounds[piece.round].written.placed_on.as_deref();
            placed_on.and_then(|all| all.get(piece.index as usize)).map(|&it| WorkerId(it))
        } else {
            // Not the scenario's seed: this is no risk to be sampled, and one run must stand for all.
            let draw =
                Draws::new(0, "").numbered(piece.round.0.into()).numbered(piece.index.into());
            self.threads.freest_from(WorkerId((draw.uniform() * f64::from(workers)) as u32))
        };
        let can_take =
            |&it: &WorkerId| it.0 < workers && self.threads.can_take(it, self.call(piece.round));
        chosen.filter(can_take).unwrap_or(best)
    }
}
