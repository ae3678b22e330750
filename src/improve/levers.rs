//! The catalogue. A lever is one thing that a user can change, and a value of its type is one
//! position of it.

pub(crate) mod code;
pub(crate) mod losses;
pub(crate) mod memory;
pub(crate) mod pieces;
pub(crate) mod pins;
pub(crate) mod workers;

use std::borrow::Cow;

use super::Plan;
use crate::{
    diagnose::{Finding, FindingId, is_worth_rewriting},
    run::{Outcome, Run},
    scenario::{
        Manager, Patch, Policy, Scenario,
        graph::{Graph, RoundNode},
    },
};

trait Lever: Into<Pull> {
    const BEARS_ON: &[FindingId];
    /// How much there is to change and to go wrong, for which a plan must save more.
    const FUSS: u32 = 1;

    /// Whether the job and its platform would heed it.
    fn acts(_: &Scenario) -> bool {
        true
    }

    /// The plans to try against a finding that it bears on.
    fn against(case: &Case) -> Vec<Plan>;

    /// The plans that a search tries around this one.
    fn around(_: &Scenario, _: &Plan) -> Vec<Plan> {
        Vec::new()
    }

    /// None where it is not safe as part of this plan. Empty where the model lacks what it changes.
    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>>;

    /// Whether a run with those patches shows what it does for this finding.
    fn is_shown(&self, _: &Case) -> bool {
        true
    }

    fn reach(&self) -> Reach {
        Reach::Setting
    }
}

/// What it takes to pull a lever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Setting,
    Code,
    /// Another owner's decision, or another job. It is tried, but never advised.
    Beyond,
}

macro_rules! catalogue {
    ($($(#[$tried:meta])+ $family:ident::$lever:ident,)*) => {
        /// One lever in one position.
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Pull { $($lever($family::$lever),)* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub(crate) enum LeverId { $($(#[$tried])+ $lever,)* }

        $(impl From<$family::$lever> for Pull {
            fn from(position: $family::$lever) -> Self {
                Self::$lever(position)
            }
        })*

        impl Pull {
            pub fn lever(&self) -> LeverId {
                match self { $(Self::$lever(_) => LeverId::$lever,)* }
            }

            pub fn reach(&self) -> Reach {
                match self { $(Self::$lever(it) => it.reach(),)* }
            }

            pub(super) fn fuss(&self) -> u32 {
                match self { $(Self::$lever(_) => $family::$lever::FUSS,)* }
            }

            pub(super) fn acts(&self, scenario: &Scenario) -> bool {
                match self { $(Self::$lever(_) => $family::$lever::acts(scenario),)* }
            }

            pub(super) fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
                match self { $(Self::$lever(it) => it.patches(scenario, plan),)* }
            }

            fn is_shown(&self, case: &Case) -> bool {
                match self { $(Self::$lever(it) => it.is_shown(case),)* }
            }
        }

        fn against(case: &Case) -> Vec<Plan> {
            let mut plans = Vec::new();
            $(if $family::$lever::BEARS_ON.contains(&case.finding.id()) {
                plans.extend($family::$lever::against(case));
            })*
            plans
        }

        pub(super) fn around(scenario: &Scenario, plan: &Plan) -> Vec<Plan> {
            [$($family::$lever::around(scenario, plan),)*].concat()
        }
    };
}

// Of two plans that do as well, that of the earlier lever is shown first.
catalogue! {
    /// The change of code that cures a finding.
    code::Rewrite,
    /// Releasing, narrowing, dropping or keeping a cache.
    pins::Pins,
    /// Another reclaim policy.
    losses::Reclaiming,
    /// Replacing what the provider takes.
    losses::Replacement,
    /// `spark.decommission.enabled` and its storage settings, where executors were decommissioned.
    losses::Migration,
    /// `spark.shuffle.service.enabled`, except on Kubernetes and Databricks, or durable output.
    losses::OutputKeeper,
    /// Redoing only what was lost.
    losses::Redoing,
    /// More frequent recovery points.
    losses::RecoveryInterval,
    /// `spark.executor.memory`. It is lowered only to 1.5 times a recorded peak, and never after an
    /// executor died or beside a change of code.
    memory::Heap,
    /// More `spark.executor.memoryOverhead`, on YARN and Kubernetes.
    memory::Overhead,
    /// `spark.executor.cores`, up to four or today's, where executors are alike.
    workers::Threads,
    /// `spark.dynamicAllocation.enabled`, or a shorter idle timeout.
    workers::Scaling,
    /// `spark.dynamicAllocation.shuffleTracking.timeout`.
    workers::Holders,
    /// Earlier or smaller grants.
    workers::Grants,
    /// Taking a bad machine out.
    workers::Exclusion,
    /// `spark.task.maxFailures`, or MapReduce's attempts.
    workers::Attempts,
    /// `spark.sql.shuffle.partitions` or `mapreduce.job.reduces`. It is not lowered to pieces of
    /// over 128 MiB.
    pieces::Partitions,
    /// `spark.sql.files.maxPartitionBytes`, or MapReduce's split size, where the files split.
    pieces::Split,
    /// `spark.sql.adaptive.advisoryPartitionSizeInBytes`.
    pieces::MergeTarget,
    /// Another count for a round whose count is set in code.
    pieces::Recut,
    /// `spark.sql.adaptive.enabled`, from Spark 3.
    pieces::Adaptive,
    /// `spark.speculation`.
    pieces::Speculation,
    /// `mapreduce.job.reduce.slowstart.completedmaps`.
    pieces::LateReducers,
    /// A machine for each worker.
    workers::Spreading,
    /// The number of executors or containers, or the cap of dynamic allocation.
    workers::Workers,
}

/// One finding of one job.
pub(super) struct Case<'a> {
    scenario: &'a Scenario,
    /// Recorded or simulated.
    run: &'a Run,
    finding: &'a Finding,
    /// None for a continuous job.
    graph: Option<Cow<'a, Graph<'a>>>,
    /// That of the pool which the job is on.
    pool_policy: Option<Policy>,
}

/// A plan against a finding, which acts on this job and is safe.
#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub plan: Plan,
    pub patches: Vec<Patch>,
    /// Whether a run with those patches shows what it does for the finding.
    pub is_shown: bool,
}

impl<'a> Case<'a> {
    pub fn new(
        scenario: &'a Scenario,
        run: &'a Run,
        finding: &'a Finding,
        pool_policy: Option<Policy>,
    ) -> Self {
        let graph = scenario.job.graph().ok().filter(|_| run.continuous.is_none());
        Self { scenario, run, finding, graph, pool_policy }
    }

    pub fn proposals(&self) -> Vec<Proposal> {
        let mut proposals: Vec<Proposal> = Vec::new();
        // Nobody should be sent to their code for a trifle.
        let (stake, elapsed) = (self.finding.stake, self.run.summary.end.seconds());
        let is_trifle =
            self.scenario.recorded.is_some() && stake < 1.0 && !is_worth_rewriting(stake, elapsed);
        for plan in against(self).into_iter().filter(|it| !is_trifle || it.reach() != Reach::Code) {
            let Some(patches) = plan.patches(self.scenario) else { continue };
            let is_shown = !patches.is_empty() && plan.pulls().iter().all(|it| it.is_shown(self));
            if !proposals.iter().any(|other| is_shown && other.patches == patches) {
                proposals.push(Proposal { plan, patches, is_shown });
            }
        }
        proposals
    }

    fn is(&self, id: FindingId) -> bool {
        self.finding.id() == id
    }

    fn has_failed(&self) -> bool {
        self.run.summary.outcome == Outcome::Failed
    }

    /// By which to multiply what is too small. A failure may need several steps to be got past.
    fn factors(&self) -> &'static [u32] {
        if self.has_failed() { &[2, 4, 8, 16, 32] } else { &[2] }
    }

    fn worst_round(&self) -> Option<&RoundNode<'a>> {
        self.graph.as_ref()?.rounds.get(self.finding.subject.round()?)
    }
}

/// A plan for each position.
fn each<Position: Into<Pull>>(positions: impl IntoIterator<Item = Position>) -> Vec<Plan> {
    positions.into_iter().map(|position| Plan::default().with(position)).collect()
}

/// The patches of a lever that has any, and otherwise none: it would change nothing.
fn some(patches: impl IntoIterator<Item = Patch>) -> Option<Vec<Patch>> {
    Some(Vec::from_iter(patches)).filter(|patches| !patches.is_empty())
}

/// Whether a worker's cores and memory can be chosen. Databricks sizes an executor to its machine.
fn is_shaped(scenario: &Scenario) -> bool {
    scenario.manager() != Manager::Databricks && scenario.cluster.kinds.is_empty()
}
