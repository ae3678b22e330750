//! How the work is divided, and when its pieces go out.

use std::collections::BTreeMap;

use super::{Case, Lever, Plan, Pull, Reach, each, memory::written, some};
use crate::{
    diagnose::{
        Cause,
        FindingId::{self, *},
    },
    scenario::{
        self, CountedBy, FixedBy, LogEngine, Manager, Patch, PieceCount, Revise, Round, Scenario,
        set,
    },
    units::Bytes,
};

/// The findings that another piece count may mend.
const OF_COUNTS: &[FindingId] = &[
    OversizedPiece,
    PlatformKill,
    Spill,
    LongPiece,
    IdleGrant,
    CostlyReclaim,
    LostWorkers,
    TooFewPieces,
    TooManyPieces,
];

/// Another count for a round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Times(u32),
    AtLeastForEachThread(u32),
    AtMostForEachThread(u32),
    Quarter,
}

impl Case<'_> {
    fn aims(&self) -> &'static [Aim] {
        match self.finding.id() {
            // Fewer pieces would open as many files, and more would hold as few keys.
            _ if matches!(self.finding.cause, Some(Cause::SmallFiles | Cause::FewKeys)) => &[],
            TooFewPieces => &[Aim::AtLeastForEachThread(1), Aim::AtLeastForEachThread(3)],
            TooManyPieces => &[Aim::AtMostForEachThread(2), Aim::Quarter],
            _ if self.has_failed() => &[Aim::Times(4), Aim::Times(16)],
            _ => &[Aim::Times(4)],
        }
    }

    /// None if the round has that count already.
    fn count(&self, aim: Aim, round: usize) -> Option<u32> {
        let threads = (self.run.summary.peak_workers * self.scenario.cluster.threads).max(1);
        let now = self.run.rounds.get(round)?.pieces;
        let count = match aim {
            Aim::Times(factor) => now.saturating_mul(factor),
            Aim::AtLeastForEachThread(each) => now.max(each * threads),
            Aim::AtMostForEachThread(each) => now.min(each * threads),
            Aim::Quarter => now.div_ceil(4),
        };
        (count != now).then_some(count)
    }

    /// The counts wanted for the worst round, each with a piece's bytes, if this setting decides it.
    fn counts_by(&self, setting: FixedBy) -> Vec<(u32, Bytes)> {
        let round = self.worst_round().map(|node| node.written);
        let Some(round) = round.filter(|it| setting_of(self.scenario, it) == Some(setting)) else {
            return Vec::new();
        };
        let volume =
            round.sizing.as_ref().map_or(0, |it| it.volume.scaled(self.scenario.job.scale()).0);
        let counts =
            self.aims().iter().filter_map(|&aim| self.count(aim, self.finding.subject.round()?));
        counts.map(|count| (count, Bytes((volume / u64::from(count.max(1))).max(1)))).collect()
    }
}

/// For a round of a log: which of its engine's settings decides its count.
fn setting_of(scenario: &Scenario, round: &Round) -> Option<FixedBy> {
    scenario
        .log_engine()
        .and(scenario.job.piece_count.as_ref())
        .filter(|_| round.recut.is_none())?;
    round.fixed_by.filter(|by| match by {
        FixedBy::Default => true,
        FixedBy::Engine => round.sizing.is_some(),
        FixedBy::Files => {
            round.sizing.is_some() && scenario.setup().is_none_or(|it| !it.reads_blocks)
        }
        _ => false,
    })
}

fn rules(scenario: &Scenario) -> PieceCount {
    scenario.job.piece_count.clone().unwrap_or_default()
}

/// The rounds that follow the split size, or else those that follow the default count.
pub(crate) fn following(scenario: &Scenario, of_files: bool) -> Vec<&Round> {
    let mut rounds = scenario.job.all_rounds();
    rounds.retain(|round| match &round.data {
        Some(data) => round.pieces.is_none() && data.files.is_some() == of_files,
        None => setting_of(scenario, round).is_some_and(|by| (by == FixedBy::Files) == of_files),
    });
    rounds
}

pub(super) fn are_larger(scenario: &Scenario, plan: &Plan) -> bool {
    let rules = rules(scenario);
    plan.pulls().iter().any(|pull| match pull {
        Pull::Partitions(it) => it.count(scenario, plan) < rules.default,
        Pull::Split(Split(size)) => *size > rules.split,
        Pull::MergeTarget(it) => rules.revise.as_ref().is_some_and(|had| it.size > had.target),
        Pull::Recut(it) => matches!(it.aim, Aim::AtMostForEachThread(_) | Aim::Quarter),
        Pull::Adaptive(_) => true,
        _ => false,
    })
}

/// The one count of all redistributions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Partitions {
    Count(u32),
    ForEachThread(u32),
}

impl Partitions {
    fn count(&self, scenario: &Scenario, plan: &Plan) -> u32 {
        /// There are fewer only while each stays under this, since a log cannot show what fits.
        const LARGEST: Bytes = Bytes::mebibytes(128);
        const MOST: u32 = 100_000;
        let (now, wanted) = match *self {
            Self::Count(count) => (rules(scenario).default, count),
            Self::ForEachThread(each) => {
                (rules(scenario).default, plan.all_threads(scenario).saturating_mul(each))
            }
        };
        if wanted >= now {
            return wanted.min(MOST);
        }
        let read = |round: &Round| -> Bytes {
            let pieces = round.times.as_ref().map_or(0, |times| times.len());
            round.bytes.iter().flat_map(|column| (0..pieces).map(|piece| column.get(piece))).sum()
        };
        let most_read = following(scenario, false).into_iter().map(read).max().unwrap_or_default();
        let fewest = most_read.scaled(scenario.job.scale()).0.div_ceil(LARGEST.0);
        fewest.clamp(wanted.max(1).into(), now.into()) as u32
    }
}

impl Lever for Partitions {
    const BEARS_ON: &[FindingId] = OF_COUNTS;

    fn acts(scenario: &Scenario) -> bool {
        !following(scenario, false).is_empty()
    }

    fn against(case: &Case) -> Vec<Plan> {
        each(case.counts_by(FixedBy::Default).into_iter().map(|(count, _)| Self::Count(count)))
    }

    fn around(scenario: &Scenario, plan: &Plan) -> Vec<Plan> {
        let now = rules(scenario).default;
        let counts = [now / 4, now.saturating_mul(4)].map(Self::Count);
        plan.varying([1, 2, 4].map(Self::ForEachThread).into_iter().chain(counts))
    }

    fn patches(&self, scenario: &Scenario, plan: &Plan) -> Option<Vec<Patch>> {
        let count = Some(self.count(scenario, plan)).filter(|&it| it != rules(scenario).default);
        some(count.map(|count| set("job.piece_count.default", count)))
    }
}

/// The bytes of stored files that one piece reads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Split(pub Bytes);

impl Lever for Split {
    const BEARS_ON: &[FindingId] = OF_COUNTS;
    const FUSS: u32 = 2;

    fn acts(scenario: &Scenario) -> bool {
        !following(scenario, true).is_empty()
    }

    fn against(case: &Case) -> Vec<Plan> {
        each(case.counts_by(FixedBy::Files).into_iter().map(|(_, size)| Self(size)))
    }

    fn around(scenario: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([0.25, 0.5, 2.0].map(|factor| Self(rules(scenario).split.scaled(factor))))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        // Hadoop's splits never cross files, and its history does not say where those end.
        let may_cross =
            scenario.log_engine() == Some(LogEngine::Hadoop) && self.0 > rules(scenario).split;
        some((!may_cross).then(|| set("job.piece_count.split", written(self.0))))
    }
}

/// The size to which the engine merges pieces as it runs, and how many it must start from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MergeTarget {
    pub size: Bytes,
    count: u32,
}

impl Lever for MergeTarget {
    const BEARS_ON: &[FindingId] = OF_COUNTS;

    fn against(case: &Case) -> Vec<Plan> {
        each(case.counts_by(FixedBy::Engine).into_iter().map(|(count, size)| Self { size, count }))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let more = (self.count > rules(scenario).default)
            .then(|| set("job.piece_count.default", self.count));
        some(more.into_iter().chain([set("job.piece_count.revise.target", written(self.size))]))
    }
}

/// Other counts for rounds whose counts no setting decides.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recut {
    pub aim: Aim,
    /// Each round's place and count, the worst first.
    pub counts: Vec<(usize, u32)>,
}

impl Lever for Recut {
    const BEARS_ON: &[FindingId] = OF_COUNTS;
    const FUSS: u32 = 2;

    fn against(case: &Case) -> Vec<Plan> {
        let Some(graph) = &case.graph else { return Vec::new() };
        // The engine's own rules give these no more pieces, whatever the settings.
        let is_at_its_limit =
            matches!(case.finding.cause, Some(Cause::Unsplittable | Cause::Adaptive));
        let is_free = |round: &usize| {
            graph.rounds.get(*round).map(|node| node.written).is_some_and(|round| {
                round.plan.as_ref().is_none_or(|plan| plan.counted_by != Some(CountedBy::Keys))
                    && (is_at_its_limit || setting_of(case.scenario, round).is_none())
            })
        };
        // A finding about no one round is about them all, which is too much to ask of real code.
        let mut rounds = case.finding.subject.rounds.clone();
        if rounds.is_empty() && case.scenario.recorded.is_none() {
            rounds.extend(0..graph.rounds.len());
        }
        let recut = |&aim: &Aim| {
            let free = rounds.iter().copied().filter(is_free);
            Self { aim, counts: free.filter_map(|it| Some((it, case.count(aim, it)?))).collect() }
        };
        each(case.aims().iter().filter(|_| rounds.first().is_some_and(is_free)).map(recut))
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        // The turns of a loop share one path.
        let (graph, mut counts) = (scenario.job.graph().ok()?, BTreeMap::new());
        for &(round, count) in self.counts.iter().rev() {
            let node = &graph.rounds[round];
            let field = if node.written.data.is_some() { "pieces" } else { "recut" };
            counts.insert(format!("{}.{field}", node.path), count);
        }
        some(counts.into_iter().map(|(path, count)| set(path, count)))
    }

    fn reach(&self) -> Reach {
        Reach::Code
    }
}

/// Letting the engine divide rounds again as it runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Adaptive;

impl Adaptive {
    fn could_revise(round: &Round) -> bool {
        round.sizing.is_some() || round.data.is_some()
    }
}

impl Lever for Adaptive {
    const BEARS_ON: &[FindingId] = &[OversizedPiece, PlatformKill, TooManyPieces, LongPiece];

    fn acts(scenario: &Scenario) -> bool {
        rules(scenario).revise.is_none()
            && scenario.log_engine() != Some(LogEngine::Hadoop)
            && scenario.setup().is_none_or(|it| !it.coalesces && !it.is_old)
            && following(scenario, false).into_iter().any(Self::could_revise)
    }

    fn against(case: &Case) -> Vec<Plan> {
        let worst = case.worst_round().map(|node| node.written).filter(|it| Self::could_revise(it));
        let shuffles = following(case.scenario, false);
        each(worst.filter(|worst| shuffles.iter().any(|it| it.name == worst.name)).map(|_| Self))
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set(
            "job.piece_count.revise",
            Revise { fill_threads: Some(true), ..Revise::default() },
        )])
    }
}

/// Copying slow pieces: by Spark's defaults, or by those that it had before version 4.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Speculation {
    Late,
    Early,
}

impl Lever for Speculation {
    const BEARS_ON: &[FindingId] = &[LongPiece, BadMachine];
    const FUSS: u32 = 2;

    /// Hadoop speculates unless it is told not to.
    fn acts(scenario: &Scenario) -> bool {
        scenario.manager() != Manager::Local
            && scenario.log_engine() != Some(LogEngine::Hadoop)
            && scenario.setup().is_none_or(|it| !it.speculates)
    }

    fn against(case: &Case) -> Vec<Plan> {
        let is_slow = case.is(LongPiece) || case.finding.cause == Some(Cause::Slow);
        each([Self::Late, Self::Early].into_iter().filter(|_| is_slow))
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self::Early])
    }

    fn patches(&self, scenario: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        let rule = match self {
            Self::Late => scenario::Speculation::default(),
            Self::Early => scenario::Speculation::EARLY,
        };
        let is_sooner = |had: &scenario::Speculation| {
            had.quantile > rule.quantile || had.multiplier > rule.multiplier
        };
        some(
            scenario
                .job
                .speculation
                .as_ref()
                .is_none_or(is_sooner)
                .then(|| set("job.speculation", &rule)),
        )
    }

    /// A log's slowness lies in its pieces' times, so a simulated copy is as slow as its piece.
    fn is_shown(&self, case: &Case) -> bool {
        case.scenario.recorded.is_none()
            || !matches!(case.finding.cause, Some(Cause::Worker | Cause::Slow))
    }
}

/// Reducers start only after the last map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LateReducers;

impl Lever for LateReducers {
    const BEARS_ON: &[FindingId] = &[];

    fn acts(scenario: &Scenario) -> bool {
        scenario.log_engine() == Some(LogEngine::Hadoop)
            && scenario.job.slow_start.is_some_and(|it| it < 1.0)
    }

    fn against(_: &Case) -> Vec<Plan> {
        each([Self])
    }

    fn around(_: &Scenario, plan: &Plan) -> Vec<Plan> {
        plan.varying([Self])
    }

    fn patches(&self, _: &Scenario, _: &Plan) -> Option<Vec<Patch>> {
        some([set("job.slow_start", 1)])
    }
}
