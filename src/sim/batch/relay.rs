//! The commonest instant in a large job, with the phases that have nothing to do left out.

use super::{Piece, Simulation, threads::Access};
use crate::{
    error::Error,
    run::{Attempt, Fate},
    scenario::limits,
};

impl Simulation<'_> {
    /// While every thread is busy and one attempt of the round at the head of the queue completes
    /// with nothing else happening, the rules can only give its thread that round's next piece.
    #[inline(never)]
    pub(super) fn relay(&mut self, round: u32) -> Result<(), Error> {
        let mut until = self.next_other_time();
        while let Some(ended) = self.completions.next_alone()
            && ended.end < until
            && ended.round == round
            && matches!(ended.fate, Fate::Useful | Fate::Redone)
            && self.threads.access(ended.worker) == Access::All
            && let Some(index) = self.rounds.relay(Piece::of(ended))
        {
            let plan = &self.plan.rounds[round as usize];
            let (now, worker, thread) = (ended.end, ended.worker, ended.thread);
            self.now = now;
            self.observer.attempt_ended(ended);
            self.outputs.put(worker, Piece::of(ended));
            if ended.fate == Fate::Useful {
                self.losses_since_progress = 0;
            }
            let (start, mut end) = (now, now + plan.work.get(index as usize));
            let slot = self.threads.slot(worker, thread);
            if plan.is_plain {
                // Nothing else differs, and copying a whole attempt is slow in WebAssembly.
                let next = self.completions.running_on(slot);
                (next.piece, next.start, next.end, next.fate) = (index, start, end, Fate::Useful);
            } else {
                let mut next = Attempt {
                    round,
                    piece: index,
                    worker,
                    thread,
                    start,
                    end,
                    ..Attempt::default()
                };
                self.faults.succeeded(Piece::of(ended));
                if let Some(memory) = &mut self.memory {
                    memory.free(ended);
                }
                self.apply_mechanisms(&mut next, None, self.rounds.backlog());
                end = next.end;
                *self.completions.running_on(slot) = next;
                if self.autoscaler.is_some() {
                    self.autoscale();
                    until = self.next_other_time();
                }
            }
            limits::CLOCK.check(end.0, "")?;
            self.completions.postpone_next(slot, end);
            self.observer.pieces_remain(now, self.rounds.remaining());
        }
        Ok(())
    }

    /// The round that a thread freed now would serve, if that is sure and nothing else follows.
    #[inline]
    pub(super) fn round_to_relay(&mut self) -> Option<u32> {
        self.completions.next_alone()?;
        let round = self.rounds.next_ready(0, false)?;
        let node = &self.graph.rounds[round as usize];
        let is_pinless = node.uses.is_empty() && node.produces.is_empty();
        let is_saturated = self.threads.best_unlimited().is_none() && !self.threads.has_limited();
        let is_quiet =
            self.ending.is_none() && self.may_leave.is_empty() && !self.faults.has_retries();
        let is_first = self.rounds.first_parked().is_none_or(|parked| parked > round);
        (is_pinless && is_saturated && is_quiet && is_first).then_some(round)
    }
}
