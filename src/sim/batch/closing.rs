//! The phase in which the run's outcome and record are made up.

use super::BatchJob;
use crate::{
    run::{Outcome, RoundRecord, Run, WorkerMemory},
    sim::ids::{Id, RoundId},
    units::TimeSum,
};

impl BatchJob<'_> {
    pub(super) fn into_run(mut self) -> Run {
        self.abandon_all_attempts();
        self.threads.assert_all_free();
        self.rounds.assert_totals();
        self.tell_of_queues();
        self.observer.pieces_remain(self.now, self.rounds.remaining());
        let mut run = std::mem::take(&mut self.observer.run);
        if self.observer.manner.keeps_all {
            let rounds = (0..self.graph.rounds.len()).map(RoundId::at);
            run.output_gone = self.results.gone.take().unwrap_or_default();
            run.rounds = rounds.map(|round| self.round_record(round)).collect();
            (run.pins, run.holdings) = self.results.pins.close(self.now);
            run.memory = self.scenario.cluster.memory.as_ref().map(WorkerMemory::of);
        }
        let summary = &mut run.summary;
        summary.unfitting_parts = self.results.pins.unfitting_parts;
        (summary.outcome, summary.reason) = self.progress.close();
        let endless = summary.outcome == Outcome::Stalled;
        summary.elapsed = (!endless && summary.outcome != Outcome::CutOff).then_some(self.now);
        self.fleet.close(self.now, endless, &mut run);
        run
    }

    fn round_record(&self, round: RoundId) -> RoundRecord {
        let (node, plan) = (&self.graph.rounds[round], &self.plan.rounds[round]);
        let work = || (0..plan.pieces as usize).map(|piece| plan.work.get(piece));
        let moments = self.rounds.moments(round);
        let first_hold = self.slow_start.as_ref().and_then(|it| it.first_hold(round));
        RoundRecord {
            logged: None,
            piece_cost: node.written.piece_cost.unwrap_or_default(),
            plan: node.written.plan.clone(),
            is_rewritten: node.written.work_share.is_some(),
            name: node.name.clone(),
            description: node.written.description.as_deref().map(Into::into),
            pieces: plan.pieces,
            fixed_by: plan.fixed_by,
            further_threads: self.width(round) - 1,
            limited_by: self
                .scenario
                .cluster
                .limiting(self.graph.rounds[round].written.demand.as_ref()),
            follows: node.follows.clone(),
            reads: node.reads.clone(),
            delay: node.written.delay.unwrap_or_default(),
            due: moments.due,
            started: first_hold.or(moments.started),
            input_whole: first_hold.and(moments.started),
            fetched_early: first_hold.and(node.written.fetching).unwrap_or(0.0),
            finished: moments.finished,
            work: work().sum::<TimeSum>().times(self.width(round)),
            longest_piece: work().max().unwrap_or_default(),
            collection: TimeSum::default(),
        }
    }
}
