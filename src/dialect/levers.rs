//! A plan in words: what it is called, and how its engine is told.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Dialect, Noun};
use crate::{
    improve::{
        Plan, Pull,
        levers::{
            code::Cure,
            memory::{Heap, Overhead},
            pieces::{Aim, Speculation},
            pins::Pins,
            workers::Grants,
        },
    },
    scenario::{Output, Policy, Round, Scenario},
    wording::{capitalized, count, duration, list, plural},
};

/// A plan, with the job before and after it.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub dialect: Dialect,
    pub plan: &'a Plan,
    pub before: &'a Scenario,
    pub after: &'a Scenario,
}

/// A change in an engine's own terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Terms {
    /// The engine's names, and values as it takes them.
    pub settings: Map<String, Value>,
    /// The same as arguments of `spark-submit`, or of `hadoop jar`.
    pub arguments: Vec<String>,
    /// What no setting does, and what the settings need, each in a sentence.
    pub steps: Vec<String>,
    /// Code to write, in the job's language. The names in it stand for the job's own.
    pub lines: Vec<String>,
}

impl Terms {
    pub(super) fn step(&mut self, step: impl Into<String>) {
        self.steps.push(step.into());
    }

    /// The first of several like steps stands for all.
    pub(super) fn step_for_each(&mut self, step: String, all: usize, noun: Noun) {
        self.step(match all.saturating_sub(1) as u64 {
            0 => step,
            more => format!("{step} Do likewise for {}.", plural(more, &format!("more {noun}"))),
        });
    }

    /// As sentences.
    pub fn said(&self) -> Vec<String> {
        let arguments = (!self.arguments.is_empty())
            .then(|| format!("Submit it with {}.", self.arguments.join(" ")));
        arguments.into_iter().chain(self.steps.iter().cloned()).collect()
    }
}

impl<'a> Change<'a> {
    /// What it has become, if that differs from what it was.
    pub(super) fn of<T: PartialEq>(&self, read: fn(&Scenario) -> Option<T>) -> Option<T> {
        read(self.after).filter(|new| read(self.before).as_ref() != Some(new))
    }

    /// By its place in the run, where loops are expanded.
    pub(super) fn round(&self, place: usize) -> Option<&'a Round> {
        Some(self.before.job.graph().ok()?.rounds.get(place)?.written)
    }

    pub fn terms(self) -> Terms {
        (self.dialect.terms)(self)
    }

    pub fn label(self) -> String {
        capitalized(&list(&Vec::from_iter(self.plan.pulls().iter().map(|pull| self.name(pull)))))
    }

    fn name(self, pull: &Pull) -> String {
        let Dialect { worker, piece, round, thread, pin, .. } = self.dialect;
        let (before, after) = (&self.before.cluster, &self.after.cluster);
        let (memory, each) = (after.memory.as_ref(), format!("for each {worker}"));
        match pull {
            Pull::Rewrite(rewrite) => self.cure(rewrite.cure),
            Pull::Pins(Pins::Release) => format!("release each {pin} after its last reader"),
            Pull::Pins(Pins::Narrow(_)) => format!("{pin} a copy half as wide"),
            Pull::Pins(Pins::Drop(_)) => format!("do not {pin}"),
            Pull::Pins(Pins::Keep(_)) => format!("keep the {pin}"),
            Pull::Pins(Pins::Overflow(_)) => "overflow to disk".into(),
            Pull::Reclaiming(it) => match it.policy {
                Policy::Never => "never reclaim",
                Policy::Boundary => "reclaim at a boundary",
                Policy::Warn => "warn, then take",
                Policy::Immediate => "take at once",
            }
            .into(),
            Pull::Replacement(_) => "replace what the provider takes".into(),
            Pull::Migration(_) => "move output away on a warning".into(),
            Pull::OutputKeeper(it) if it.0 == Output::Durable => "write output durably".into(),
            Pull::OutputKeeper(_) => "serve output from the machine".into(),
            Pull::Redoing(_) => format!("redo only the lost {piece}s"),
            Pull::RecoveryInterval(it) => {
                format!("{}s {} times as often", self.dialect.recovery_point, it.0)
            }
            Pull::Heap(heap) => {
                let how = if matches!(heap, Heap::Times(_)) { "more" } else { "less" };
                format!(
                    "{how} memory ({} {each})",
                    memory.map(|it| it.size).unwrap_or_default().said()
                )
            }
            Pull::Overhead(Overhead::FromTheHeap) => {
                "move a quarter of the engine's memory to the margin".into()
            }
            Pull::Overhead(_) => {
                let margin = memory.map(|it| it.ceiling() - it.size).unwrap_or_default();
                format!("more memory overhead ({} {each})", margin.said())
            }
            Pull::Threads(it) => {
                let how = if it.0 < before.threads { "fewer" } else { "more" };
                format!("{how} {thread}s ({} {each})", it.0)
            }
            Pull::Scaling(it) => {
                format!("hand {worker}s back after {} idle", duration(it.0.seconds()))
            }
            Pull::Holders(_) => format!("hand back idle {worker}s that hold output"),
            Pull::Grants(Grants::Drop(place)) => {
                format!("drop the grant at {}", duration(self.before.changes[*place].at.seconds()))
            }
            Pull::Grants(Grants::Halve) => "grant half as many".into(),
            Pull::Grants(Grants::AtTheStart) => "grant them at the start".into(),
            Pull::Exclusion(it) => format!("replace {}", plural(it.0.len() as u64, "machine")),
            Pull::Attempts(it) => format!("more attempts ({})", it.0),
            Pull::Partitions(_) => {
                let partitions = self.after.job.piece_count.as_ref().map_or(0, |it| it.default);
                format!("{} after each shuffle", piece.count(partitions))
            }
            Pull::Split(_) => {
                let split = self.after.job.piece_count.as_ref().map(|it| it.split);
                format!("splits of {}", split.unwrap_or_default().said())
            }
            Pull::MergeTarget(_) => {
                let revise = self.after.job.piece_count.as_ref().and_then(|it| it.revise.as_ref());
                format!(
                    "merge {piece}s only up to {}",
                    revise.map(|it| it.target).unwrap_or_default().said()
                )
            }
            Pull::Recut(recut) if self.before.recorded.is_some() => {
                let (place, count) = recut.counts[0];
                let name = self.round(place).map_or(String::new(), |round| round.name.to_string());
                format!("{} in {name}", piece.count(count))
            }
            Pull::Recut(recut) => match recut.aim {
                Aim::Times(factor) => format!("{factor} times the {piece}s"),
                Aim::AtLeastForEachThread(1) => format!("{} for every {thread}", piece.a()),
                Aim::AtLeastForEachThread(each) | Aim::AtMostForEachThread(each) => {
                    format!("{each} {piece}s for every {thread}")
                }
                Aim::Quarter => format!("a quarter of the {piece}s"),
            },
            Pull::Adaptive(_) => format!("let the engine re-divide {round}s as it runs"),
            Pull::Speculation(Speculation::Late) => format!("copy slow {piece}s"),
            Pull::Speculation(Speculation::Early) => format!("copy slow {piece}s early"),
            Pull::LateReducers(_) => "start reducers after the last map".into(),
            Pull::Spreading(_) => format!("a machine {each}"),
            Pull::Workers(it) => {
                let how = match it.0 {
                    more if more / 2 == before.workers && more % 2 == 0 => "twice the",
                    more if more > before.workers => "more",
                    fewer if fewer == before.workers.div_ceil(2) => "half the",
                    _ => "fewer",
                };
                format!("{how} {worker}s ({})", count(it.0.into()))
            }
        }
    }

    fn cure(self, cure: Cure) -> String {
        let coordinator = self.dialect.coordinator;
        match cure {
            Cure::SpreadKey | Cure::DivideWindow => "spread the hot key".into(),
            Cure::EvenInput => "even out the input's files".into(),
            Cure::FindCostlyRecords => "look for costly records".into(),
            Cure::MoreKeys => "divide by more keys".into(),
            Cure::KeepInput | Cure::StoreInput | Cure::MergeBranches => {
                "read the input once".into()
            }
            Cure::KeepResult => "compute the shared rows once".into(),
            Cure::FewerQueries => "run fewer queries".into(),
            Cure::CollectLess => "collect fewer rows".into(),
            Cure::GiveSchema => "give the schema".into(),
            Cure::JoinSooner => "drop the rows before the join".into(),
            Cure::CheckJoinKeys => "join on a key that is unique".into(),
            Cure::JoinOnEquality => "join on an equality".into(),
            Cure::Broadcast => "broadcast the small table".into(),
            Cure::BuiltInFunction => "use built-in functions".into(),
            Cure::CompactInput => "compact the input".into(),
            Cure::GatherOutput { .. } => "write fewer files".into(),
            Cure::CutPlan => "cut the plan in the loop".into(),
            Cure::ListLess => "list fewer files".into(),
            Cure::CommitFaster => "commit without moving files".into(),
            Cure::ShareFairly => "schedule queries fairly".into(),
            Cure::DropOldState => "drop old state".into(),
            Cure::ShortenCoordinator => format!("give the {coordinator} less to do"),
            Cure::LargerHeap => "a larger heap".into(),
            Cure::LargerContainer => "a larger container".into(),
            Cure::LargerCoordinator => format!("more memory for the {coordinator}"),
            Cure::LongerTimeout => "a longer timeout".into(),
        }
    }
}
