//! The search. It asks for runs in batches and is told their results, so that the page can spread
//! them over workers and the command line over threads.
//!
//! The first batch climbs a ladder of executor counts. Each later one tries, around the best plan
//! for each goal, one other value of one setting, until nothing new is near or the runs are spent.

use super::{
    goal::{Goal, Trial},
    levers::{Levers, Plan},
};
use crate::{
    error::Error,
    report::stages::require_one_finite_job,
    scenario::{Patch, Scenario, Variations},
    trial::{Likely, cost::cost, measure::Measure},
};

/// The executor counts tried first, as multiples of today's.
const LADDER: [f64; 11] = [0.03, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 1.0, 1.5, 2.0, 4.0];
/// A prediction is not trusted beyond this many times today's cores, unless a deadline needs it.
const REACH: u32 = 4;
const REACH_FOR_A_DEADLINE: u32 = 16;
/// The steps by which a count is refined, as shares of it.
const STEPS: [f64; 4] = [-0.15, -0.05, 0.05, 0.15];

pub(crate) struct Search {
    pub(super) variations: Variations,
    pub(super) levers: Levers,
    pub(super) deadline: Option<f64>,
    /// The first is the job as it is.
    pub(super) trials: Vec<Trial>,
    asked: Vec<(Plan, Vec<Patch>)>,
}

impl Search {
    pub const MOST_RUNS: usize = 240;

    pub fn new(scenario: &Scenario, deadline: Option<f64>) -> Result<Self, Error> {
        require_one_finite_job(scenario, "advice")?;
        let (variations, levers) = (Variations::of(scenario), Levers::of(scenario));
        let asked = vec![(levers.now, Vec::new())];
        Ok(Self { variations, levers, deadline, trials: Vec::new(), asked })
    }

    /// The patches of each run that it wants next. None are left when it is done.
    pub fn asked(&self) -> impl Iterator<Item = &[Patch]> {
        self.asked.iter().map(|(_, patches)| patches.as_slice())
    }

    pub fn seed(&self) -> u32 {
        self.variations.scenario.seed
    }

    /// Takes in what is new among the measures of all the runs that it, or its like, has asked for.
    /// Fewer than it knows mean that its asker has begun again.
    pub fn catch_up(&mut self, all: &[Measure]) {
        if all.len() < self.trials.len() {
            (self.trials, self.asked) = (Vec::new(), vec![(self.levers.now, Vec::new())]);
        }
        while let Some(batch) = all.get(self.trials.len()..self.trials.len() + self.asked.len())
            && !batch.is_empty()
        {
            self.tell(batch);
        }
    }

    /// `measures` are those of the runs asked for, in order.
    fn tell(&mut self, measures: &[Measure]) {
        let asked: Vec<_> = self.asked.drain(..).zip(measures).collect();
        let trials = crate::parallel::map(&asked, |((plan, patches), measure)| {
            let (changed, now) = (self.variations.with(patches).ok(), &self.variations.scenario);
            let likely = |it: &Scenario| Likely::of(it, it.cluster.workers, measure.elapsed?);
            Trial {
                plan: *plan,
                patches: patches.clone(),
                measure: **measure,
                likely: changed.as_ref().and_then(likely),
                cost: cost(now, changed.as_ref().unwrap_or(now), measure),
            }
        });
        self.trials.extend(trials);
        for plan in self.next_plans() {
            let Some(patches) = self.levers.patches(&self.variations.scenario, &plan) else {
                continue;
            };
            let known = self.trials.iter().map(|trial| &trial.patches);
            let is_new = known.chain(self.asked.iter().map(|it| &it.1)).all(|it| *it != patches);
            if is_new && self.trials.len() + self.asked.len() < Self::MOST_RUNS {
                self.asked.push((plan, patches));
            }
        }
    }

    /// Makes every run here. `on_progress` is told the share done.
    pub fn complete(&mut self, on_progress: &dyn Fn(f64)) {
        while !self.asked.is_empty() {
            let measures = crate::parallel::map(&self.asked, |(_, patches)| {
                Measure::of(self.variations.with(patches))
            });
            self.tell(&measures);
            on_progress(self.trials.len() as f64 / Self::MOST_RUNS as f64);
        }
    }

    fn next_plans(&self) -> Vec<Plan> {
        let (levers, now) = (&self.levers, self.levers.now);
        let Some(first) = self.trials.first() else { return Vec::new() };
        if first.measure.elapsed.is_none() {
            return levers.rescues(&self.variations.scenario).concat();
        }
        let resized =
            |plan: Plan, workers: f64| Plan { workers: (workers.round() as u32).max(1), ..plan };
        let mut plans = Vec::new();
        if self.trials.len() == 1 && levers.resizes {
            let rungs = LADDER.into_iter().chain([8.0, 16.0]).map(|it| it * f64::from(now.workers));
            let outsets = levers.outsets();
            plans.extend(rungs.flat_map(|count| outsets.iter().map(move |&it| resized(it, count))));
        } else {
            for goal in Goal::all(self.deadline) {
                let Some(best) = goal.best(&self.trials).map(|it| self.trials[it].plan) else {
                    continue;
                };
                let count = f64::from(best.workers);
                let steps = STEPS.map(|step| (step * count).abs().max(1.0).copysign(step));
                plans.extend(
                    steps.iter().filter(|_| levers.resizes).map(|step| resized(best, count + step)),
                );
                plans.extend(levers.beside(best));
            }
        }
        let is_pressed = self.deadline.is_some_and(|deadline| deadline < first.at_worst() / 2.0);

        let reach = u64::from(if is_pressed { REACH_FOR_A_DEADLINE } else { REACH }) * now.cores();
        plans.retain(|plan| plan.cores() <= reach);
        plans
    }
}
