//! Changes to a real job that go to the cause of a finding.

use super::{Case, Lever, Plan, Reach, each, memory::Heap};
use crate::{
    diagnose::{Cause, Facts, FindingId, FindingId::*},
    scenario::{CountedBy, FailureCause, OperatorKind as Kind, Patch, Scenario, set},
    units::Time,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rewrite {
    pub cure: Cure,
    /// The round at which it is made.
    pub round: Option<usize>,
    /// Empty where the log does not show what it saves.
    effects: Vec<(usize, Effect)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Saves(f64),
    Delay(Time),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cure {
    SpreadKey,
    /// Where the large piece is of a scan, and so has no key.
    EvenInput,
    /// Where the hot key is a window's, whose rows cannot be salted.
    DivideWindow,
    MoreKeys,
    FindCostlyRecords,
    KeepInput,
    KeepResult,
    /// In a form that needs no parsing, where it is too large to cache.
    StoreInput,
    /// Where one query scans the same columns for several of its branches.
    MergeBranches,
    GiveSchema,
    JoinSooner,
    CheckJoinKeys,
    JoinOnEquality,
    Broadcast,
    BuiltInFunction,
    CompactInput,
    GatherOutput {
        by_folder: bool,
    },
    CutPlan,
    ListLess,
    CommitFaster,
    ShareFairly,
    DropOldState,
    ShortenCoordinator,
    FewerQueries,
    CollectLess,
    /// These four are settings of things that the scenario does not hold.
    LargerHeap,
    LargerContainer,
    LargerCoordinator,
    LongerTimeout,
}

impl Lever for Rewrite {
    const BEARS_ON: &[FindingId] = &[
        OversizedPiece,
        PlatformKill,
        FailedRun,
        Collection,
        LongPiece,
        TooManyPieces,
        RepeatedRead,
        IdleWorkers,
        ExplodingJoin,
        ShuffledSmallTable,
        PythonFunction,
        SmallOutputFiles,
        QueuedQuery,
        GrowingState,
    ];
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        scenario.recorded.is_some()
    }

    fn against(case: &Case) -> Vec<Plan> {
        let finding = case.finding;
        let mut effects = Vec::from_iter(
            finding.waste.iter().map(|&(round, share)| (round, Effect::Saves(share))),
        );
        if let Facts::Planning(facts) = &finding.facts {
            effects.extend(
                finding.subject.rounds.iter().map(|&it| (it, Effect::Delay(facts.pauses[0]))),
            );
        }
        let cure = of_the_code(case).or_else(|| of_a_failure(case));
        each(cure.map(|cure| Self { cure, round: finding.subject.round(), effects }))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let graph = scenario.job.graph().ok()?;
        let patch = |&(round, effect): &(usize, Effect)| {
            let path = &graph.rounds.get(round)?.path;
            Some(match effect {
                Effect::Saves(share) => {
                    set(format!("{path}.work_share"), ((1.0 - share) * 1e3).ceil() / 1e3)
                }
                Effect::Delay(delay) => set(format!("{path}.delay"), delay),
            })
        };
        self.effects.iter().map(patch).collect()
    }

    fn reach(&self) -> Reach {
        Reach::Code
    }
}

fn of_the_code(case: &Case) -> Option<Cure> {
    let plan = case.finding.subject.round().and_then(|it| case.run.rounds[it].plan.as_deref());
    let only_scans = plan.is_some_and(|it| it.has(Kind::Scan) && !it.has(Kind::ShuffleRead));
    let is_a_window = plan.is_some_and(|it| it.has(Kind::Window) && !it.has(Kind::ShuffleJoin));
    Some(match (&case.finding.facts, case.finding.cause) {
        // A recut says the same, and what it saves.
        (Facts::LongPiece(_), Some(Cause::Bytes))
            if plan.is_some_and(|it| it.counted_by == Some(CountedBy::Unsplittable)) =>
        {
            return None;
        }
        (_, Some(Cause::OutsizedShare | Cause::Bytes)) if only_scans => Cure::EvenInput,
        (_, Some(Cause::OutsizedShare | Cause::Bytes)) if is_a_window => Cure::DivideWindow,
        (_, Some(Cause::OutsizedShare | Cause::Bytes)) => Cure::SpreadKey,
        (Facts::LongPiece(_), Some(Cause::Unknown)) => Cure::FindCostlyRecords,
        (Facts::FewKeys(_), _) => Cure::MoreKeys,
        (Facts::RepeatedWork(_), _) => Cure::KeepResult,
        (Facts::RepeatedRead(facts), _) if facts.fits() => Cure::KeepInput,
        (Facts::RepeatedRead(facts), _) if facts.is_text => Cure::StoreInput,
        (Facts::RepeatedRead(_), _) => Cure::MergeBranches,
        (Facts::InferredSchema(_), _) => Cure::GiveSchema,
        (_, Some(Cause::Order)) => Cure::JoinSooner,
        (_, Some(Cause::NestedLoop)) => Cure::JoinOnEquality,
        (Facts::ExplodingJoin(_), _) => Cure::CheckJoinKeys,
        (Facts::ShuffledSmallTable(_), _) => Cure::Broadcast,
        (Facts::PythonFunction(_), _) => Cure::BuiltInFunction,
        (Facts::SmallInputFiles(_), _) => Cure::CompactInput,
        (Facts::SmallOutputFiles(facts), _) => {
            Cure::GatherOutput { by_folder: facts.folders.is_some() }
        }
        (Facts::QueuedQuery(_), _) => Cure::ShareFairly,
        (Facts::GrowingState(_), _) => Cure::DropOldState,
        (_, Some(Cause::Planning)) => Cure::CutPlan,
        (_, Some(Cause::Listing)) => Cure::ListLess,
        (_, Some(Cause::Commit)) => Cure::CommitFaster,
        (Facts::IdleWorkers(facts), _) if facts.queries.is_some() => Cure::FewerQueries,
        (Facts::IdleWorkers(facts), _) if facts.collected.is_some() => Cure::CollectLess,
        (_, Some(Cause::Coordinator)) => Cure::ShortenCoordinator,
        _ => return None,
    })
}

fn of_a_failure(case: &Case) -> Option<Cure> {
    Some(match (case.finding.id(), case.run.summary.cause()) {
        (FailedRun, Some(FailureCause::DriverMemory)) => Cure::LargerCoordinator,
        (FailedRun, Some(FailureCause::Timeout)) => Cure::LongerTimeout,
        (OversizedPiece, Some(FailureCause::LargeBlock)) => Cure::SpreadKey,
        _ if Heap::acts(case.scenario) => return None,
        (OversizedPiece | FailedRun | PlatformKill, Some(FailureCause::Heap)) | (Collection, _) => {
            Cure::LargerHeap
        }
        (FailedRun, Some(FailureCause::ContainerMemory)) | (OversizedPiece | PlatformKill, _) => {
            Cure::LargerContainer
        }
        _ => return None,
    })
}
