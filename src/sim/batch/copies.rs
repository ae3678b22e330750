//! The phase in which stragglers get a second attempt, on threads that no waiting piece took.

use super::{BatchJob, Piece};
use crate::{
    error::Error,
    run::Attempt,
    sim::ids::{Id, RoundId, Slot, WorkerId},
};

impl BatchJob<'_> {
    pub(super) fn hand_out_copies(&mut self) -> Result<(), Error> {
        let mut least = (RoundId(0), Slot(0));
        while let Some(stragglers) = &mut self.stragglers {
            stragglers.judge(self.now);
            let has_room = self.threads.best_unlimited().is_some() || self.threads.has_limited();
            let Some((round, slot)) = stragglers.next_wanted(least).filter(|_| has_room) else {
                break;
            };
            self.copy(slot)?;
            least = (round, slot.next());
        }
        Ok(())
    }

    /// A copy goes to another machine. Nothing that is lost is made again for its sake.
    fn copy(&mut self, original: Slot) -> Result<(), Error> {
        let straggler = self.running.get(original);
        let (piece, machine) =
            (Piece::of(&straggler), self.fleet.life(WorkerId(straggler.worker)).machine);
        let (call, tried) = (self.call(piece.round), self.costs.faults.failed_on(piece));
        let is_shunned =
            |worker| self.fleet.life(worker).machine == machine || tried.contains(&worker);
        let worker = self.threads.best_except(call, &is_shunned);
        let Some(worker) = worker.filter(|_| self.rounds.has_its_input(piece.round)) else {
            return Ok(());
        };
        if self.plan.rounds[piece.round].uses_pins && !self.survey_parts(piece, worker)?.is_empty()
        {
            return Ok(());
        }
        let copy = self.launch(piece, worker, true)?;
        self.stragglers.iter_mut().for_each(|it| it.copied(piece.round, original, copy));
        Ok(())
    }

    /// Returns whether the piece has another attempt, which is cut short if this one completed
    /// and otherwise goes on alone.
    pub(super) fn part_from_twin(&mut self, slot: Slot, ended: &Attempt) -> bool {
        let Some(stragglers) = &mut self.stragglers else { return false };
        let (plan, twin) =
            (&self.plan.rounds[RoundId(ended.round)], stragglers.forget(slot, ended));
        if ended.fate.is_completion() {
            stragglers.count_completion(ended, plan);
        }
        match twin {
            Some(twin) if ended.fate.is_completion() => _ = self.abandon(twin),
            Some(twin) => stragglers.watch(self.now, twin, &self.running.get(twin), plan),
            None => {}
        }
        twin.is_some()
    }
}
