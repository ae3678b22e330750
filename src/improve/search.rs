//! The search. It asks for runs in batches and is told their results, so that the page can spread
//! them over workers and the command line over threads.
//!
//! It tries each finding's remedies and a ladder of worker counts. Each later batch moves one lever
//! around the best plan for each goal, until nothing new is near or the runs are spent. No deadline
//! steers it, so that every deadline is answered from the same runs.

use super::{
    Goal, Plan, Tried,
    levers::{self, Case, Proposal, Reach, pieces::Partitions, workers::Scaling},
};
use crate::{
    diagnose::{Finding, findings},
    parallel,
    run::Run,
    scenario::{Patch, Scenario},
    trial::{Measure, Runner, WorkerCounts},
};

/// The worker counts tried with another change, as multiples of today's.
const LADDER: [f64; 10] = [0.03, 0.125, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0];

pub(crate) struct Search {
    pub runner: Runner,
    counts: WorkerCounts,
    /// Each finding, with those of its remedies that the job's owner can apply.
    pub(super) cures: Vec<(Finding, Vec<Proposal>)>,
    /// The first is the job as it is.
    pub(super) tried: Vec<Tried>,
    asked: Vec<(Plan, Vec<Patch>)>,
}

impl Search {
    pub const MOST_RUNS: usize = 240;

    /// `run` is the one to diagnose: a log's recorded run, or else `simulated` again.
    pub fn new(scenario: &Scenario, simulated: &Run, run: &Run) -> Self {
        let cures = findings(run).into_iter().map(|finding| {
            let mut proposals = Case::new(scenario, run, &finding, None).proposals();
            proposals.retain(|it| it.plan.reach() < Reach::Beyond);
            (finding, proposals)
        });
        let (runner, asked) = (Runner::of(scenario), vec![Default::default()]);
        let counts = WorkerCounts::of(scenario, simulated);
        Self { runner, counts, cures: cures.collect(), tried: Vec::new(), asked }
    }

    /// The patches of each run that it wants next. None are left when it is done.
    pub fn asked(&self) -> impl Iterator<Item = &[Patch]> {
        self.asked.iter().map(|(_, patches)| patches.as_slice())
    }

    /// Takes in what is new among the measures of all the runs that it, or its like, has asked for.
    /// Fewer than it knows mean that its asker has begun again.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn catch_up(&mut self, all: &[Measure]) {
        if all.len() < self.tried.len() {
            (self.tried, self.asked) = (Vec::new(), vec![Default::default()]);
        }
        while let Some(batch) = all.get(self.tried.len()..self.tried.len() + self.asked.len())
            && !batch.is_empty()
        {
            self.tell(batch);
        }
    }

    /// Makes every run here. `on_progress` is told the share done.
    pub fn complete(&mut self, on_progress: &dyn Fn(f64)) {
        while !self.asked.is_empty() {
            let edits: Vec<_> = self.asked().map(Vec::from).collect();
            self.tell(&Vec::from_iter(self.runner.run_all(&edits).into_iter().map(|it| it.whole)));
            on_progress(self.tried.len() as f64 / Self::MOST_RUNS as f64);
        }
    }

    pub(super) fn run_of(&self, patches: &[Patch]) -> Option<&Tried> {
        self.tried.iter().find(|tried| tried.patches == patches)
    }

    /// `measures` are those of the runs asked for, in order.
    fn tell(&mut self, measures: &[Measure]) {
        let (asked, now): (Vec<_>, _) =
            (self.asked.drain(..).zip(measures).collect(), self.runner.scenario());
        self.tried.extend(parallel::map(&asked, |((plan, patches), measure)| {
            let edited = self.runner.edited(patches).ok();
            Tried::new(
                plan.clone(),
                patches.clone(),
                [now, edited.as_ref().unwrap_or(now)],
                **measure,
            )
        }));
        for plan in self.next_plans() {
            let Some(patches) = plan.patches(now) else { continue };
            let is_new = self.run_of(&patches).is_none() && self.asked().all(|it| it != patches);
            if is_new && self.tried.len() + self.asked.len() < Self::MOST_RUNS {
                self.asked.push((plan, patches));
            }
        }
    }

    fn next_plans(&self) -> Vec<Plan> {
        let (scenario, now) = (self.runner.scenario(), &self.tried[0]);
        let proposals = || self.cures.iter().flat_map(|(_, proposals)| proposals);
        let ladder = |plan: &Plan| {
            LADDER.map(|it| {
                plan.resized(scenario, (it * f64::from(scenario.cluster.workers)).round() as u32)
            })
        };
        let mut plans: Vec<_> = proposals().map(|it| it.plan.clone()).collect();
        if now.measure.elapsed.is_none() {
            plans.extend(self.rescues().first().into_iter().flat_map(|(_, it)| ladder(&it.plan)));
            return plans;
        }
        plans.extend(self.counts.all().into_iter().map(|count| now.plan.resized(scenario, count)));
        // Each of these may decide what more or fewer workers do.
        let outsets = [now.plan.with(Scaling::USUAL), now.plan.with(Partitions::ForEachThread(2))];
        plans.extend(outsets.iter().flat_map(ladder));
        if self.tried.len() > 1 {
            let helps =
                |it: &&Proposal| self.run_of(&it.patches).is_some_and(|it| it.improves_on(now));
            let goals = Goal::OPEN.into_iter().chain([Goal::Deadline(now.time() / 2.0)]);
            for best in goals.filter_map(|goal| goal.best(scenario, &self.tried)) {
                plans.extend(proposals().filter(helps).map(|it| best.plan.and(&it.plan)));
                plans.extend(levers::around(scenario, &best.plan));
            }
        } else if plans.iter().all(|it| it.patches(scenario).is_none_or(|it| it.is_empty())) {
            plans.extend(levers::around(scenario, &now.plan));
        }
        plans
    }
}
