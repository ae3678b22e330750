//! The commonest instant in a large job, in which there is no need to search for a round or a
//! worker. Attempts end and start by the same steps as at any other.

use super::{BatchJob, threads::Access};
use crate::{
    error::Error,
    sim::ids::{RoundId, WorkerId},
    units::Time,
};

impl BatchJob<'_> {
    /// While every thread is busy and one attempt of the round at the head of the queue completes
    /// with nothing else happening, the rules can only give its thread that round's next piece.
    #[inline(never)]
    pub(super) fn relay(&mut self, round: RoundId, undisturbed_until: Time) -> Result<(), Error> {
        let mut until = self.next_timer().min(undisturbed_until);
        while let Some((slot, ended)) = self.running.next_alone()
            && ended.end < until
            && ended.round == round.0
            && ended.fate.is_completion()
            && self.threads.access(WorkerId(ended.worker)) == Access::All
            && let Some(next) = self.rounds.first_waiting(round)
        {
            let ended = self.running.take_alone(slot);
            self.now = ended.end;
            self.book(&ended);
            self.complete(slot, &ended);
            self.run_on((slot, ended.thread), next, WorkerId(ended.worker), false)?;
            self.rounds.start(self.now, next);
            self.observer.pieces_remain(self.now, self.rounds.remaining());
            if self.scaling.is_some() {
                self.autoscale();
                until = until.min(self.next_timer());
            }
            if self.fleet.has_messages() || !self.rounds.is_ready(round) {
                break;
            }
        }
        Ok(())
    }

    /// The round that a thread freed now would serve, if that is sure and nothing else follows.
    #[inline]
    pub(super) fn round_to_relay(&mut self) -> Option<RoundId> {
        let round = self.rounds.next_ready(RoundId(0), false)?;
        let plan = &self.plan.rounds[round];
        let is_sure = self.observer.manner.takes_short_cuts
            && (plan.width == 1 && !plan.has_parts && !plan.has_thread_share && !plan.is_together)
            && (self.stragglers.is_none() && self.slow_start.is_none())
            && (self.threads.best_unlimited().is_none() && !self.threads.has_limited())
            && (self.threads.may_leave.is_empty() && !self.costs.faults.has_retries())
            && self.rounds.first_parked().is_none_or(|parked| parked > round)
            && !self.needs_the_world();
        is_sure.then_some(round)
    }
}
