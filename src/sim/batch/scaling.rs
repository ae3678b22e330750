//! The phase in which a job that autoscales asks for workers, and hands idle ones back.

use super::{BatchJob, stragglers::Stragglers};
use crate::{
    run::{Departure, Origin},
    scenario::{Cluster, Output, graph::Graph},
    sim::{ROUNDING, fleet::Autoscaler, ids::RoundId},
    units::Time,
};

pub(super) struct Scaling<'a> {
    pub autoscaler: Autoscaler<'a>,
    /// What the pieces are measured against where they or the workers differ in width: each
    /// kind's threads with its share of the workers. Empty where all is alike.
    kinds: Vec<(u32, f64)>,
}

impl<'a> Scaling<'a> {
    pub fn new(cluster: &'a Cluster, graph: &Graph) -> Option<Self> {
        let autoscaler = Autoscaler::new(cluster.autoscale.as_ref()?);
        let is_alike =
            cluster.kinds.is_empty() && graph.rounds.iter().all(|it| it.written.threads() == 1);
        Some(Self {
            autoscaler,
            kinds: if is_alike { Vec::new() } else { cluster.thread_shares() },
        })
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.autoscaler.next_time()
    }

    /// The share of an average worker that a piece of this many threads takes.
    fn share_of_a_worker(&self, width: u32) -> f64 {
        let at_once = self.kinds.iter().map(|&(threads, share)| f64::from(threads / width) * share);
        1.0 / at_once.sum::<f64>()
    }
}

impl BatchJob<'_> {
    #[inline]
    pub(super) fn autoscale(&mut self) {
        if self.scaling.is_some() {
            self.ask_for_workers();
        }
    }

    fn ask_for_workers(&mut self) {
        let wanted = self.workers_wanted();
        let Some(Scaling { autoscaler, .. }) = &mut self.scaling else { return };
        for &worker in self.threads.freed.iter().filter(|&&worker| self.threads.is_idle(worker)) {
            autoscaler.worker_is_idle(self.now, worker);
        }
        let wanted = wanted.max(autoscaler.written.min);
        self.fleet.want_at_most(wanted);
        let shortfall = self.fleet.shortfall(wanted);
        let workers = autoscaler.workers_to_request(self.now, shortfall);
        if workers > 0 {
            self.fleet.request(workers, Origin::Autoscale);
        }
    }

    /// Enough for the attempts that run and wait, or none while nothing waits.
    fn workers_wanted(&self) -> u32 {
        let copies = self.stragglers.as_ref().map_or(0, Stragglers::copies_wanted);
        let backlog = self.rounds.backlog() + copies;
        let Some(scaling) = self.scaling.as_ref().filter(|_| backlog > 0) else { return 0 };
        let ratio = scaling.autoscaler.written.ratio.unwrap_or(1.0);
        let whole = |workers: f64| (workers * ratio - ROUNDING).ceil() as u32;
        if scaling.kinds.is_empty() {
            let pieces = f64::from(backlog + self.threads.busy());
            return whole(pieces / f64::from(self.scenario.cluster.threads)).max(1);
        }
        let of_round =
            |(round, pieces): (RoundId, u32)| -> (u32, u32) { (self.width(round), pieces) };
        let pieces = self
            .rounds
            .waiting_by_round()
            .map(of_round)
            .chain(self.threads.by_width())
            .chain([(1, copies)]);
        let workers =
            pieces.map(|(width, count)| scaling.share_of_a_worker(width) * f64::from(count));
        let wanted = whole(workers.sum());
        // Those that it has may all be of a kind too small for the pieces that wait.
        wanted.max(if self.threads.busy() == 0 { self.threads.ready_workers() + 1 } else { 0 })
    }

    pub(super) fn release_idle_workers(&mut self) {
        while let Some(Scaling { autoscaler, .. }) = &mut self.scaling
            && let Some(worker) = autoscaler.next_release(self.now)
        {
            let written = autoscaler.written;
            let holds_output = self.scenario.job.output() == Output::Worker
                && self.results.outputs.held_by(worker).next().is_some();
            if written.keep_holders && self.results.pins.has_parts_on(worker) {
                autoscaler.keep_for_pins(worker);
            } else if self.fleet.present() > written.min && !(written.keep_holders && holds_output)
            {
                self.depart(worker, Departure::Released);
            }
        }
    }
}
