//! What a worker has room for.

use serde_json::Value;

use super::{Case, Lever, LeverId, Plan, Pull, Reach, each, is_shaped, pieces, pins::Pins, some};
use crate::{
    diagnose::{FindingId, FindingId::*, memory::safe_heap},
    scenario::{Actor, FailureCause, Memory, Patch, Scenario, set},
    units::Bytes,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Heap {
    Times(u32),
    /// The least that is safe for the recorded peak.
    Least,
    Half,
}

impl Lever for Heap {
    const BEARS_ON: &[FindingId] = &[
        OversizedPiece,
        PlatformKill,
        FailedRun,
        DeadPin,
        RecomputedPin,
        Spill,
        Collection,
        UnusedMemory,
    ];

    fn acts(scenario: &Scenario) -> bool {
        scenario.cluster.memory.is_some() && is_shaped(scenario)
    }

    fn against(case: &Case) -> Vec<Plan> {
        if case.is(UnusedMemory) {
            return each([Self::Least]);
        }
        let is_short = match case.run.summary.cause() {
            Some(cause) => cause == FailureCause::Heap,
            None => !(case.is(PlatformKill) && case.lost_containers()),
        };
        let mut plans = each(case.factors().iter().filter(|_| is_short).map(|&it| Self::Times(it)));
        plans
            .extend(case.is(DeadPin).then(|| Plan::default().with(Pins::Release).with(Self::Half)));
        plans
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self::Least, Self::Times(2)])
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let memory = scenario.cluster.memory.as_ref()?;
        let kept = memory.size.scaled(crowding(scenario, plan));
        let heap = match self {
            Self::Times(factor) => kept.scaled((*factor).into()),
            Self::Half if scenario.recorded.is_none() => kept.scaled(0.5),
            Self::Half => Some(kept.scaled(0.5))
                .filter(|&it| least(scenario, plan).is_some_and(|least| it >= least))?,
            Self::Least => least(scenario, plan).filter(|&least| least < kept)?,
        };
        some(resizing(scenario, memory, plan, heap, 1)?)
    }

    /// A log's collection stays part of its pieces' times.
    fn is_shown(&self, case: &Case) -> bool {
        !case.is(Collection)
    }
}

impl Heap {
    /// What keeps each thread's room when other levers move, and never leaves the heap below its
    /// recorded peak.
    pub(in crate::improve) fn kept(scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let Some(memory) = scenario.cluster.memory.as_ref().filter(|_| Self::acts(scenario)) else {
            return Some(Vec::new());
        };
        let needed = scenario.provenance().and_then(|log| log.peak_heap.min(log.heap));
        let kept = memory.size.scaled(crowding(scenario, plan));
        let raised = needed.filter(|&it| kept < it).and_then(|_| for_the_peak(scenario, plan));
        resizing(scenario, memory, plan, raised.unwrap_or(kept), 1)
    }
}

/// The room outside the heap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Overhead {
    Times(u32),
    /// A quarter of the heap is moved to it.
    FromTheHeap,
}

impl Lever for Overhead {
    const BEARS_ON: &[FindingId] = &[OversizedPiece, PlatformKill, FailedRun];

    fn acts(scenario: &Scenario) -> bool {
        Heap::acts(scenario) && scenario.manager().has_containers()
    }

    fn against(case: &Case) -> Vec<Plan> {
        let is_short = match case.run.summary.cause() {
            Some(cause) => cause == FailureCause::ContainerMemory,
            None => case.is(PlatformKill) && case.lost_containers(),
        };
        let more = case.factors().iter().filter(|_| is_short).map(|&it| Self::Times(it));
        let is_written = case.scenario.recorded.is_none();
        each(more.chain((case.is(PlatformKill) && is_written).then_some(Self::FromTheHeap)))
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let memory = scenario.cluster.memory.as_ref()?;
        let Self::Times(factor) = *self else {
            let moved = (memory.size - memory.reserved).scaled(0.25);
            return some([
                set("cluster.memory.size", written(memory.size - moved)),
                set("cluster.memory.margin", written(memory.ceiling() - memory.size + moved)),
            ]);
        };
        let is_alone = plan.pulls().iter().all(|pull| !matches!(pull, Pull::Heap(_)));
        let heap = memory.size.scaled(crowding(scenario, plan));
        resizing(scenario, memory, plan, heap, factor).filter(|_| is_alone)
    }

    /// A kill that a real job survived is replayed, whatever the room.
    fn is_shown(&self, case: &Case) -> bool {
        case.has_failed() || case.scenario.recorded.is_none()
    }

    fn reach(&self) -> Reach {
        if *self == Self::FromTheHeap { Reach::Beyond } else { Reach::Setting }
    }
}

impl Case<'_> {
    /// Whether a real run lost workers that were killed from outside, and not by a full heap.
    fn lost_containers(&self) -> bool {
        self.scenario.recorded.is_some() && self.scenario.manager().has_containers()
    }
}

/// How many times today's threads share each worker, where that is more.
fn crowding(scenario: &Scenario, plan: &Plan) -> f64 {
    (f64::from(plan.threads(scenario)) / f64::from(scenario.cluster.threads)).max(1.0)
}

/// How far a log's heap may be lowered. Its peak says nothing of larger pieces, of other code, or
/// of a worker that died.
fn least(scenario: &Scenario, plan: &Plan) -> Option<Bytes> {
    let has_died = scenario.changes.iter().any(|change| change.by == Some(Actor::Failure));
    let is_sound = !has_died && scenario.provenance()?.failure.is_none();
    let is_alike = !pieces::are_larger(scenario, plan) && !plan.has(LeverId::Rewrite);
    for_the_peak(scenario, plan).filter(|_| is_sound && is_alike)
}

/// The recorded peak, grown by the further pieces and pins that each worker would hold.
fn for_the_peak(scenario: &Scenario, plan: &Plan) -> Option<Bytes> {
    let (log, had) = (scenario.provenance()?, scenario.recorded.as_ref()?.workers);
    let crowding = f64::from(plan.threads(scenario)) / f64::from(log.evidence.threads.max(1));
    let more_cached = 1.0 / f64::from(plan.workers(scenario)) - 1.0 / f64::from(had.max(1));
    let peak =
        log.peak_heap?.scaled(crowding.max(1.0)) + log.evidence.cached.scaled(more_cached.max(0.0));
    Some(safe_heap(peak.scaled(scenario.job.scale().max(1.0)), log.heap?))
}

/// None if the platform would refuse a container of that size.
fn resizing(
    scenario: &Scenario,
    memory: &Memory,
    plan: &Plan,
    heap: Bytes,
    overhead: u32,
) -> Option<Vec<Patch>> {
    let (is_resized, setup) = (heap != memory.size, scenario.setup().cloned().unwrap_or_default());
    let mut patches = Vec::from_iter(is_resized.then(|| set("cluster.memory.size", written(heap))));
    let mut margin = memory.ceiling() - memory.size;
    // What lives outside the heap does not shrink with it.
    if overhead > 1
        || (is_resized && scenario.recorded.is_some() && scenario.manager().has_containers())
    {
        let own = (margin - setup.python).scaled(crowding(scenario, plan) * f64::from(overhead));
        let least = heap.scaled(setup.overhead_factor.unwrap_or(0.1)).max(Memory::LEAST_OVERHEAD);
        margin = own.max(least) + setup.python;
        patches.push(set("cluster.memory.margin", written(margin)));
    }
    // A limit that today's container is over is only the client's default, and not the cluster's.
    let off_heap = memory.off_heap.unwrap_or_default();
    let largest =
        setup.submission.largest_container.filter(|&it| memory.ceiling() + off_heap <= it);
    largest.is_none_or(|largest| heap + margin + off_heap <= largest).then_some(patches)
}

/// Rounded up to a size that a person would write.
pub(super) fn written(size: Bytes) -> Value {
    match size.0.div_ceil(1 << 20) {
        mebibytes if mebibytes % 1024 == 0 => format!("{}GiB", mebibytes / 1024).into(),
        mebibytes => format!("{mebibytes}MiB").into(),
    }
}
