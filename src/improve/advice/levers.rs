//! Which of its engine's settings this job would heed, how far each may safely go, and the patches that
//! a choice of them comes to.

use crate::{
    diagnose::safe_heap,
    scenario::{
        Actor, Autoscale, FailureCause, FixedBy, Manager, Memory, Output, Patch, PieceCount,
        Revise, Round, Scenario, Speculation, set,
    },
    units::{Bytes, Time},
};

/// Fewer partitions are tried only while each stays under this, since a log cannot show what fits.
const LARGEST_PARTITION: Bytes = Bytes::mebibytes(128);
const MOST_PARTITIONS: u32 = 100_000;
/// Executors are not grown past this many cores: a log does not say what its machines could hold.
const MOST_THREADS: u32 = 4;
/// The least overhead that Spark asks for a container.
const LEAST_OVERHEAD: Bytes = Bytes::mebibytes(384);
/// Seconds after which an idle executor goes: Spark's default, and a shorter period.
const IDLE_PERIODS: [u64; 2] = [60, 20];

/// One choice of every setting. What is `None` or false stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Plan {
    pub workers: u32,
    pub threads: u32,
    pub memory: Option<Room>,
    pub partitions: Option<Partitions>,
    pub split: Option<Bytes>,
    pub adaptive: bool,
    /// Dynamic allocation down to one executor, with this idle period.
    pub scaling: Option<Time>,
    pub service: bool,
    pub speculation: bool,
    /// Reducers start only after the last map.
    pub late_reducers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Room {
    /// The least heap that is safe for the recorded peak.
    Least,
    /// So many times the heap, or the overhead.
    Heap(u32),
    Overhead(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Partitions {
    Count(u32),
    ForEachThread(u32),
}

pub(super) struct Levers {
    pub now: Plan,
    pub resizes: bool,
    threads: Vec<u32>,
    rooms: Vec<Room>,
    partitions: Vec<Partitions>,
    fewest_partitions: u32,
    splits: Vec<Bytes>,
    adapts: bool,
    idle_periods: Vec<Time>,
    serves: bool,
    speculates: bool,
    starts_early: bool,
}

impl Plan {
    pub fn cores(&self) -> u64 {
        u64::from(self.workers) * u64::from(self.threads)
    }

    /// How much there is to change and to go wrong, beyond the number of executors.
    pub fn fuss(&self, now: &Self) -> u32 {
        let simple =
            [self.memory.is_some(), self.partitions.is_some(), self.adaptive, self.late_reducers];
        let less_sure =
            [self.split.is_some(), self.scaling.is_some(), self.service, self.speculation];
        let count = |changes: &[bool]| changes.iter().filter(|&&it| it).count() as u32;
        // How tasks get on in a more crowded JVM is not modelled at all.
        count(&simple) + 2 * count(&less_sure) + 5 * count(&[self.threads != now.threads])
    }
}

fn bytes_read(round: &Round) -> Bytes {
    let pieces = round.times.as_ref().map_or(0, |times| times.len());
    round.bytes.iter().flat_map(|column| (0..pieces).map(|piece| column.get(piece))).sum()
}

fn counts(scenario: &Scenario) -> PieceCount {
    scenario.job.piece_count.clone().unwrap_or_default()
}

impl Levers {
    pub fn of(scenario: &Scenario) -> Self {
        let (cluster, job, counts) = (&scenario.cluster, &scenario.job, counts(scenario));
        let (setup, log) = (scenario.setup().cloned().unwrap_or_default(), scenario.provenance());
        let (rounds, is_hadoops) =
            (job.all_rounds(), scenario.log_engine() == Some(crate::scenario::LogEngine::Hadoop));
        let free = || rounds.iter().filter(|it| it.recut.is_none());
        let is_data = |round: &Round, of_files: bool| {
            round.pieces.is_none()
                && round.data.as_ref().is_some_and(|it| it.files.is_some() == of_files)
        };
        let is_sized = |round: &Round, by| round.sizing.is_some() && round.fixed_by == Some(by);
        let shuffles = || {
            free().filter(|it| {
                it.fixed_by == Some(FixedBy::Default)
                    || is_sized(it, FixedBy::Engine)
                    || is_data(it, false)
            })
        };
        let scans = !setup.reads_blocks
            && free().any(|it| is_sized(it, FixedBy::Files) || is_data(it, true));
        let largest = shuffles().map(|round| bytes_read(round)).max().unwrap_or_default();
        let fewest_partitions = largest.scaled(job.scale()).0.div_ceil(LARGEST_PARTITION.0);

        // One JVM has the cores that it has, and Databricks sizes an executor to its machine.
        let resizes = setup.manager != Manager::Local;
        let is_shaped = setup.manager != Manager::Databricks && cluster.kinds.is_empty();
        let memory = cluster.memory.as_ref().filter(|_| is_shaped);
        let regroups = resizes
            && is_shaped
            && setup.cores.max(cluster.threads) == cluster.threads
            && scenario.changes.is_empty()
            && memory.is_some_and(|it| it.off_heap.is_none())
            && rounds.iter().all(|round| round.threads() == 1);
        let threads = [cluster.threads / 2, cluster.threads * 2, MOST_THREADS];
        let is_fit = |&it: &u32| {
            it != cluster.threads && (1..=MOST_THREADS.max(cluster.threads)).contains(&it)
        };
        let has_died = scenario.changes.iter().any(|change| change.by == Some(Actor::Failure));
        let has_peak = log.is_some_and(|it| it.peak_heap.is_some() && it.failure.is_none());
        let rooms = [(has_peak && !has_died, Room::Least), (true, Room::Heap(2))];
        let serves = job.output() == Output::Worker
            && matches!(setup.manager, Manager::Yarn | Manager::Standalone | Manager::Other);
        // Handing an executor back is free only where the wait for the next is known.
        let scales = (resizes && !is_hadoops)
            && setup.manager != Manager::Databricks
            && (log.is_none() || cluster.startup > Time::ZERO)
            && !(setup.is_old && job.output() == Output::Worker);
        let partitions = [1, 2, 4]
            .map(Partitions::ForEachThread)
            .into_iter()
            .chain([counts.default / 4, counts.default.saturating_mul(4)].map(Partitions::Count));
        let splits = [0.25, 0.5, 2.0].map(|factor| counts.split.scaled(factor));
        Self {
            now: Plan { workers: cluster.workers, threads: cluster.threads, ..Plan::default() },
            resizes,
            threads: threads.into_iter().filter(|it| regroups && is_fit(it)).collect(),
            rooms: rooms.into_iter().filter(|it| it.0 && memory.is_some()).map(|it| it.1).collect(),
            partitions: partitions.filter(|_| shuffles().next().is_some()).collect(),
            fewest_partitions: fewest_partitions.clamp(1, counts.default.max(1).into()) as u32,
            splits: splits
                .into_iter()
                .filter(|it| scans && it.0 > 0 && it.0 % (1 << 20) == 0)
                .collect(),
            adapts: counts.revise.is_none()
                && !(setup.coalesces || setup.is_old)
                && shuffles().any(|round| round.sizing.is_some() || round.data.is_some()),
            idle_periods: IDLE_PERIODS
                .map(Time::from_whole_seconds)
                .into_iter()
                .filter(|_| scales)
                .collect(),
            serves,
            // Hadoop speculates unless it is told not to.
            speculates: resizes && job.speculation.is_none() && !setup.speculates && !is_hadoops,
            starts_early: is_hadoops && job.slow_start.is_some_and(|share| share < 1.0),
        }
    }

    /// Where a search over the number of executors starts: as it is, and with each change that
    /// may decide what more or fewer of them do.
    pub fn outsets(&self) -> Vec<Plan> {
        let now = self.now;
        let scaling = self.idle_periods.first().map(|&it| Plan { scaling: Some(it), ..now });
        let partitions = self.partitions.get(1).map(|&it| Plan { partitions: Some(it), ..now });
        [Some(now), scaling, partitions].into_iter().flatten().collect()
    }

    /// The plans that differ from this one in one setting other than the number of executors.
    pub fn beside(&self, plan: Plan) -> Vec<Plan> {
        fn or_none<T: Copy>(choices: &[T]) -> impl Iterator<Item = Option<T>> {
            choices.iter().copied().map(Some).chain([None])
        }
        let regrouped = |threads: u32| {
            let workers = (plan.workers * plan.threads + threads / 2) / threads;
            Plan { threads, workers: workers.max(1), ..plan }
        };
        let mut plans: Vec<_> =
            self.threads.iter().chain([&self.now.threads]).map(|&it| regrouped(it)).collect();
        plans.extend(or_none(&self.rooms).map(|memory| Plan { memory, ..plan }));
        plans.extend(or_none(&self.partitions).map(|partitions| Plan { partitions, ..plan }));
        plans.extend(or_none(&self.splits).map(|split| Plan { split, ..plan }));
        plans.extend(or_none(&self.idle_periods).map(|scaling| Plan { scaling, ..plan }));
        plans.extend(self.adapts.then_some(Plan { adaptive: !plan.adaptive, ..plan }));
        plans.extend(self.speculates.then_some(Plan { speculation: !plan.speculation, ..plan }));
        let late_reducers = !plan.late_reducers;
        plans.extend(self.starts_early.then_some(Plan { late_reducers, ..plan }));
        if self.serves {
            // The service is what lets dynamic allocation hand back executors that hold output.
            let scaling = plan.scaling.or(self.idle_periods.first().copied());
            plans.push(Plan { service: !plan.service, ..plan });
            plans.push(Plan { service: true, scaling, ..plan });
        }
        plans
    }

    /// What might let a job finish that does not: for each kind of change, its steps in rising order.
    pub fn rescues(&self, scenario: &Scenario) -> Vec<Vec<Plan>> {
        let now = self.now;
        let cause = scenario.provenance().and_then(|log| log.failure.as_ref()).map(|it| it.cause);
        let room =
            if cause == Some(FailureCause::ContainerMemory) { Room::Overhead } else { Room::Heap };
        let factors = [2, 4, 8, 16, 32].into_iter();
        let memory = factors.clone().filter(|_| scenario.cluster.memory.is_some());
        let partitions = factors.filter(|_| !self.partitions.is_empty());
        let count = |factor| Partitions::Count(counts(scenario).default.saturating_mul(factor));
        vec![
            memory.map(|factor| Plan { memory: Some(room(factor)), ..now }).collect(),
            partitions.map(|factor| Plan { partitions: Some(count(factor)), ..now }).collect(),
            Vec::from_iter(self.serves.then_some(Plan { service: true, ..now })),
        ]
    }

    /// None for a plan that is not safe.
    pub fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let (cluster, counts, mut patches) = (&scenario.cluster, counts(scenario), Vec::new());
        if *plan == self.now {
            return Some(patches);
        }
        if plan.workers != cluster.workers {
            patches.push(set("cluster.workers", plan.workers));
        }
        if plan.threads != cluster.threads {
            let together =
                (cluster.workers_per_machine.saturating_mul(cluster.threads) / plan.threads).max(1);
            patches.push(set("cluster.threads", plan.threads));
            patches.push(set("cluster.workers_per_machine", together));
        }
        let partitions = plan.partitions.map_or(counts.default, |choice| {
            let count = match choice {
                Partitions::Count(count) => count,
                Partitions::ForEachThread(each) => {
                    (plan.workers * plan.threads).saturating_mul(each)
                }
            };
            count.min(MOST_PARTITIONS).max(self.fewest_partitions)
        });
        if partitions != counts.default {
            patches.push(set("job.piece_count.default", partitions));
        }
        patches.extend(plan.split.map(|split| set("job.piece_count.split", split)));
        if plan.adaptive {
            let revise = Revise { fill_threads: Some(true), ..Revise::default() };
            patches.push(set("job.piece_count.revise", revise));
        }
        // The recorded peak says nothing of larger tasks.
        let has_larger_tasks =
            partitions < counts.default || plan.adaptive || plan.split > Some(counts.split);
        if plan.memory == Some(Room::Least) && has_larger_tasks {
            return None;
        }
        if let Some(memory) = &cluster.memory {
            patches.extend(memory_patches(scenario, memory, plan));
        }
        patches.extend(scaling_patch(scenario, plan));
        patches.extend(plan.service.then(|| set("job.output", Output::Server)));
        patches.extend(plan.late_reducers.then(|| set("job.slow_start", 1)));
        let eager = Speculation { quantile: 0.75, multiplier: 1.5 };
        patches.extend(plan.speculation.then(|| set("job.speculation", eager)));
        Some(patches)
    }
}

/// The recorded peak, grown by the further tasks and cached data that each executor would hold.
fn least_heap(scenario: &Scenario, plan: &Plan) -> Option<Bytes> {
    let (log, had) = (scenario.provenance()?, scenario.recorded.as_ref()?.workers);
    let crowding = f64::from(plan.threads) / f64::from(log.evidence.threads.max(1));
    let more_cached = 1.0 / f64::from(plan.workers) - 1.0 / f64::from(had.max(1));
    let peak =
        log.peak_heap?.scaled(crowding.max(1.0)) + log.evidence.cached.scaled(more_cached.max(0.0));
    Some(safe_heap(peak.scaled(scenario.job.scale().max(1.0)), log.heap?))
}

fn memory_patches(scenario: &Scenario, memory: &Memory, plan: &Plan) -> Vec<Patch> {
    let whole = |size: Bytes| Bytes::mebibytes(size.0.div_ceil(1 << 20));
    let crowding = (f64::from(plan.threads) / f64::from(scenario.cluster.threads)).max(1.0);
    let (kept, least) = (memory.size.scaled(crowding), least_heap(scenario, plan));
    let log = scenario.provenance();
    let is_too_small = log.is_some_and(|it| Some(kept) < it.peak_heap.min(it.heap));
    let (heap, factor) = match plan.memory {
        Some(Room::Heap(factor)) => (kept.scaled(factor.into()), 1),
        Some(Room::Overhead(factor)) => (kept, factor),
        _ if is_too_small => (least.unwrap_or(kept), 1),
        Some(Room::Least) => (least.map_or(kept, |least| least.min(kept)), 1),
        None => (kept, 1),
    };
    let mut patches = Vec::new();
    if heap != memory.size {
        patches.push(set("cluster.memory.size", whole(heap)));
    }
    // What lives outside the heap does not shrink with it.
    let manager = scenario.setup().map(|setup| setup.manager);
    let has_container =
        matches!(manager, Some(Manager::Yarn | Manager::Kubernetes | Manager::Other));
    let had = memory.ceiling() - memory.size;
    if factor > 1 || (has_container && heap != memory.size) {
        let margin = had.scaled(crowding * f64::from(factor)).max(heap.scaled(0.1));
        patches.push(set("cluster.memory.margin", whole(margin.max(LEAST_OVERHEAD))));
    }
    patches
}

fn scaling_patch(scenario: &Scenario, plan: &Plan) -> Option<Patch> {
    let had = scenario.cluster.autoscale.as_ref();
    let fresh =
        Autoscale { min: 1, initial: plan.workers, keep_holders: true, ..Autoscale::default() };
    let mut scaling = had.cloned().or(plan.scaling.map(|_| fresh))?;
    if let Some(idle) = plan.scaling {
        scaling.initial = scaling.initial.max(scaling.min);
        (scaling.min, scaling.idle) = (scaling.min.min(1), scaling.idle.min(idle));
    }
    let is_same = had.is_some_and(|had| (had.min, had.idle) == (scaling.min, scaling.idle));
    (!is_same).then(|| set("cluster.autoscale", scaling))
}
