//! The commonest instant in a large job, with the phases that have nothing to do left out.

use super::{Piece, Simulation, threads::Access};
use crate::{
    error::Error,
    run::{Attempt, Fate},
    scenario::limits,
};

impl Simulation<'_> {
    /// While every thread is busy and one attempt of the round at the head of the queue ends with
    /// nothing else happening, the rules can only give its thread that round's next piece.
    #[inline(never)]
    pub(super) fn relay(&mut self, round: u32) -> Result<(), Error> {
        let plan = &self.plan.rounds[round as usize];
        let until = self.next_other_time();
        while let Some(ended) = self.completions.next_alone()
            && ended.end < until
            && ended.round == round
            && self.threads.access(ended.worker) == Access::All
            && let Some(index) = self.rounds.relay(Piece::of(ended))
        {
            let (now, worker, thread) = (ended.end, ended.worker, ended.thread);
            self.observer.attempt_ended(ended);
            self.outputs.put(worker, Piece::of(ended));
            if ended.fate == Fate::Useful {
                self.losses_since_progress = 0;
            }
            let (start, end) = (now, now + plan.work.get(index as usize));
            limits::CLOCK.check(end.0, "")?;
            let next =
                Attempt { round, piece: index, worker, thread, start, end, ..Attempt::default() };
            self.completions.replace_next(self.threads.slot(worker, thread), next);
            self.observer.pieces_remain(now, self.rounds.remaining());
            self.now = now;
        }
        Ok(())
    }

    /// The round that a thread freed now would serve, if that is sure and nothing else follows.
    #[inline]
    pub(super) fn round_to_relay(&mut self) -> Option<u32> {
        let round = self.rounds.next_ready(0, false)?;
        let is_saturated = self.threads.best_unlimited().is_none() && !self.threads.has_limited();
        let is_quiet = self.ending.is_none() && self.may_leave.is_empty();
        (self.plan.rounds[round as usize].is_plain && is_saturated && is_quiet).then_some(round)
    }
}
