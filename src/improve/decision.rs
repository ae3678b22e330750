//! From the runs of a finished search to a few options, and what must be said beside them.

use super::{
    Goal, NOTICEABLE, Plan, Search, Tried,
    goal::frontier,
    levers::{LeverId, Proposal, Reach},
};
use crate::{
    diagnose::Finding,
    scenario::Manager,
    trial::{Status, cost, is_what_if},
};

/// An option that is not recommended is shown only if it beats those before it by this factor.
const DISTINCT: f64 = 0.9;
/// So many fit beside the options on one screen.
const MOST_CODE_CHANGES: usize = 3;

pub(crate) struct Decision<'a> {
    pub now: &'a Tried,
    /// The recommended one first.
    pub options: Vec<(Goal, &'a Tried)>,
    pub deadline: Option<Deadline>,
    /// Each finding's change of code, with its run where one can show what it saves.
    pub code: Vec<(&'a Finding, &'a Plan, Option<&'a Tried>)>,
    /// The finding that [`Goal::Relieve`] is about.
    pub first_finding: Option<&'a Finding>,
    pub cautions: Vec<Caution>,
    pub runs: usize,
}

/// What the plans tried make of a deadline of so many seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Deadline {
    Met,
    /// Some plan is simulated to meet it, but not over its whole likely range.
    Unsure(f64),
    Missed(f64),
    /// The log holds only part of the job.
    Unknown(f64),
}

/// What makes every figure less sure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Caution {
    CutOff,
    WhatIf,
    RecordedChanges,
    OneSeed,
    MemoryPrice,
    /// It is one query or job of an application.
    Part,
    /// An option saves only by holding less of the machines.
    Machines,
}

impl Search {
    pub fn decide(&self, deadline: Option<f64>) -> Decision<'_> {
        let (scenario, now) = (self.runner.scenario(), &self.tried[0]);
        let is_whole = !scenario.is_cut_off() && !scenario.job.incomplete;
        let chosen = deadline.filter(|_| is_whole).and_then(|it| self.for_deadline(it));
        let options = match now.measure.elapsed {
            Some(_) => self.improvements(chosen),
            None => {
                let others = self
                    .rescues()
                    .into_iter()
                    .filter(|it| chosen.is_none_or(|chosen| chosen.1.patches != it.1.patches));
                chosen.into_iter().chain(others).collect()
            }
        };
        let deadline = deadline.map(|seconds| match chosen {
            _ if !is_whole => Deadline::Unknown(seconds),
            Some((Goal::Deadline(_), _)) => Deadline::Met,
            _ if self.tried.iter().any(|it| it.time() <= seconds) => Deadline::Unsure(seconds),
            _ => Deadline::Missed(seconds),
        });
        let resizes_memory =
            options.iter().any(|(_, it)| it.memory != now.memory || it.plan.has(LeverId::Overhead));
        let holds_less = |it: &Tried| {
            it.plan.reshapes() && it.cost < now.cost && it.time() >= now.time() * (1.0 - NOTICEABLE)
        };
        let has_machines = scenario.setup().is_some_and(|it| it.manager != Manager::Databricks);
        let cautions = [
            (scenario.part().is_some(), Caution::Part),
            (has_machines && options.iter().any(|(_, it)| holds_less(it)), Caution::Machines),
            (
                scenario.is_cut_off() || scenario.setup().is_some_and(|it| it.is_open),
                Caution::CutOff,
            ),
            (is_what_if(scenario), Caution::WhatIf),
            (scenario.recorded.is_some() && !scenario.changes.is_empty(), Caution::RecordedChanges),
            (scenario.has_chance(), Caution::OneSeed),
            (resizes_memory && !cost::is_billed_by_size(scenario), Caution::MemoryPrice),
        ];
        Decision {
            now,
            options,
            deadline,
            code: self
                .cures
                .iter()
                .filter_map(|it| self.change_of_code(it))
                .take(MOST_CODE_CHANGES)
                .collect(),
            first_finding: self.cures.first().map(|(finding, _)| finding),
            cautions: cautions.into_iter().filter_map(|(holds, it)| holds.then_some(it)).collect(),
            runs: self.tried.len(),
        }
    }

    /// A deadline that no plan is sure to meet gets the plan of the tightest one that is met.
    fn for_deadline(&self, seconds: f64) -> Option<(Goal, &Tried)> {
        let goal = Goal::Deadline(seconds);
        let met = goal.best(self.runner.scenario(), &self.tried).map(|it| (goal, it));
        met.or_else(|| Some((Goal::Fastest, *frontier(&self.tried).first()?)))
    }

    /// For a job that finishes.
    fn improvements<'a>(
        &'a self,
        for_deadline: Option<(Goal, &'a Tried)>,
    ) -> Vec<(Goal, &'a Tried)> {
        let (scenario, now) = (self.runner.scenario(), &self.tried[0]);
        let choose = |goal: Goal| Some((goal, goal.choice(scenario, &self.tried)?));
        let burden = |(_, tried): &(Goal, &Tried)| tried.surely(now).iter().product::<f64>();
        let free = [Goal::SameSpeed, Goal::SameCost].into_iter().filter_map(choose);
        let first = for_deadline.or_else(|| free.min_by(|a, b| burden(a).total_cmp(&burden(b))));
        let mut options =
            vec![first.filter(|(_, it)| !it.patches.is_empty()).unwrap_or((Goal::Leave, now))];
        let others = match for_deadline {
            Some(_) => &[Goal::SameSpeed, Goal::Fastest][..],
            None => &Goal::OPEN,
        };
        for (goal, tried) in others.iter().copied().filter_map(choose) {
            let adds_to = |(_, other): &(Goal, &Tried)| {
                tried.time() < DISTINCT * other.time() || tried.cost < DISTINCT * other.cost
            };
            let is_second = options.iter().any(|it| it.0 == goal);
            if !tried.patches.is_empty() && !is_second && options.iter().all(adds_to) {
                options.push((goal, tried));
            }
        }
        // The worst trouble comes before any tuning around it.
        let unshown = self
            .cures
            .first()
            .into_iter()
            .flat_map(|it| &it.1)
            .filter(|it| !it.is_shown && !it.patches.is_empty());
        if let Some(relief) = unshown.filter_map(|it| self.run_of(&it.patches)).next() {
            options.retain(|it| for_deadline.is_some() || it.0 != Goal::Leave);
            options.insert(for_deadline.is_some().into(), (Goal::Relieve, relief));
        }
        options
    }

    /// For a job that does not finish: each lever's least step that gets it through.
    pub(super) fn rescues(&self) -> Vec<(Goal, &Tried)> {
        let is_a_guess =
            self.runner.scenario().provenance().is_some_and(|log| log.failure.is_some());
        let proposals = self
            .cures
            .iter()
            .filter(|_| self.tried[0].measure.status != Status::CutOff)
            .flat_map(|it| &it.1);
        let passing: Vec<_> = proposals
            .filter_map(|it| self.run_of(&it.patches))
            .filter(|it| it.gets_through())
            .collect();
        let mut options: Vec<(Goal, &Tried)> = Vec::new();
        for steps in passing.chunk_by(|a, b| a.plan.is_step_below(&b.plan)) {
            if options.iter().all(|(_, other)| other.patches != steps[0].patches) {
                // What a recorded failure needed is a guess, so the next step up comes first.
                let spare = steps.get(1).filter(|_| is_a_guess);
                options.extend(spare.map(|&it| (Goal::Finish { has_spare: true }, it)));
                options.push((Goal::Finish { has_spare: false }, steps[0]));
            }
        }
        options
    }

    fn change_of_code<'a>(
        &'a self,
        (finding, proposals): &'a (Finding, Vec<Proposal>),
    ) -> Option<(&'a Finding, &'a Plan, Option<&'a Tried>)> {
        let of_code = || proposals.iter().filter(|it| it.plan.reach() == Reach::Code);
        let runs = of_code().filter(|it| it.is_shown).filter_map(|it| self.run_of(&it.patches));
        let helping = runs.filter(|it| it.improves_on(&self.tried[0]));
        match helping.min_by(|a, b| a.burden().total_cmp(&b.burden())) {
            Some(best) => Some((finding, &best.plan, Some(best))),
            None => of_code().find(|it| !it.is_shown).map(|it| (finding, &it.plan, None)),
        }
    }
}
