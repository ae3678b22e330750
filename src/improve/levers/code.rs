//! Changes to a real job that go to the cause of a finding.

use super::{Case, Lever, Plan, Reach, each};
use crate::{
    diagnose::{Cause, FindingId, FindingId::*},
    scenario::{FailureCause, Patch, Scenario},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rewrite {
    pub cure: Cure,
    /// The round at which it is made.
    pub round: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cure {
    SpreadKey,
    FindCostlyRecords,
    KeepInput,
    ShortenCoordinator,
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
        RepeatedRead,
        IdleWorkers,
    ];
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        scenario.recorded.is_some()
    }

    fn against(case: &Case) -> Vec<Plan> {
        let has_memory = case.scenario.cluster.memory.is_some();
        let cure = match (case.finding.id(), case.finding.cause, case.run.summary.cause()) {
            (OversizedPiece, Some(Cause::OutsizedShare), _)
            | (LongPiece, Some(Cause::Bytes), _) => Cure::SpreadKey,
            (LongPiece, Some(Cause::Unknown), _) => Cure::FindCostlyRecords,
            (RepeatedRead, ..) => Cure::KeepInput,
            (IdleWorkers, Some(Cause::Coordinator), _) => Cure::ShortenCoordinator,
            (FailedRun, _, Some(FailureCause::DriverMemory)) => Cure::LargerCoordinator,
            (FailedRun, _, Some(FailureCause::Timeout)) => Cure::LongerTimeout,
            _ if has_memory => return Vec::new(),
            (OversizedPiece | FailedRun | PlatformKill, _, Some(FailureCause::Heap))
            | (Collection, ..) => Cure::LargerHeap,
            (FailedRun, _, Some(FailureCause::ContainerMemory))
            | (OversizedPiece | PlatformKill, ..) => Cure::LargerContainer,
            _ => return Vec::new(),
        };
        each([Self { cure, round: case.finding.subject.round() }])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        Some(Vec::new())
    }

    fn reach(&self) -> Reach {
        Reach::Code
    }
}
