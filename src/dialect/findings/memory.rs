//! The words of findings about memory, and the pins that take it up.

use super::{
    Teller, Telling,
    evidence::{count, seconds, share, size},
    those_that_hold, worst_of,
};
use crate::{
    diagnose::{
        Cause,
        memory::{Spill, UnusedMemory},
        oversized_piece::OversizedPiece,
        pins::{DeadPin, Miss, RecomputedPin},
        platform_kill::PlatformKill,
        recorded::Collection,
    },
    dialect::Dialect,
    error::quoted,
    run::PinRecord,
    scenario::FailureCause,
    units::Bytes,
    wording::{duration, percent, plural},
};

impl Dialect {
    /// Why a piece is too large, and what that leaves open.
    pub fn oversize(self, cause: Option<Cause>) -> (String, String) {
        let piece = self.piece;
        match cause {
            Some(Cause::OutsizedShare) => (
                "It was sent far more than its share of the data.".into(),
                format!("whether its share is one key, which more {piece}s cannot divide, or many keys"),
            ),
            Some(Cause::Indivisible) => (
                "Its volume is ordinary, so it holds one indivisible thing that is larger than its room.".into(),
                "which group or record it is, and how much room it needs".into(),
            ),
            Some(Cause::EveryPiece) => (
                format!("The others that were tried fail too: all the {piece}s are too large."),
                format!("whether smaller {piece}s would need less, or each has a fixed need"),
            ),
            _ => (
                "The numbers cannot tell an outsized share from one indivisible thing.".into(),
                "an outsized share or an indivisible thing: count the records of its largest key".into(),
            ),
        }
    }
}

impl Teller<'_> {
    pub(super) fn oversized_piece(&self, facts: &OversizedPiece) -> Telling {
        let Dialect { worker, piece, round, thread, .. } = self.dialect;
        let (account, left_open) = self.dialect.oversize(self.finding.cause);
        let number = self.finding.subject.piece.unwrap_or_default();
        let others = match facts.finished {
            0 => format!("no other {piece}"),
            finished => plural(finished, &format!("other {piece}")),
        };
        let counts = vec![
            count("failures", "Attempts that ran out of memory", facts.failures),
            count("workers", format!("{worker:#}s it failed on"), facts.workers),
            count(
                "finished_pieces",
                format!("{piece:#}s of the {round} that finished"),
                facts.finished,
            ),
        ];
        let budget = facts.budget.map(|it| size("budget", format!("Each {worker}'s budget"), it));
        let (trouble, failed) = match self.run.summary.cause() {
            Some(FailureCause::LargeBlock) => ("has a block of over 2 GiB", "failed"),
            _ => ("does not fit in memory", "ran out of memory"),
        };
        Telling {
            title: format!("{piece:#} {number} of {} {trouble}", self.name()),
            explanation: format!(
                "It {failed} on every attempt ({} on {}), while {others} of its {round} \
                 finished. {account}",
                plural(facts.failures, "attempt"),
                worker.count(facts.workers),
            ),
            evidence: [counts, self.beside_median(&facts.usage), Vec::from_iter(budget)].concat(),
            rules_out: those_that_hold([
                (facts.finished > 0, format!("the job's logic, since other {piece}s finished")),
                (facts.machines > 1, "a bad machine, since it failed on different machines".into()),
                (
                    facts.workers > 1,
                    format!("a passing fault, since it failed on different {worker}s"),
                ),
                (
                    facts.had_idle_threads,
                    format!(
                        "too few {worker}s, since {thread}s stood idle and idle {worker}s lend no memory"
                    ),
                ),
                (
                    facts.fails_at_one_point,
                    "a race, since it failed at the same point each time".into(),
                ),
            ]),
            leaves_open: vec![left_open],
        }
    }

    pub(super) fn platform_kill(&self, facts: &PlatformKill) -> Telling {
        let worker = self.dialect.worker;
        let kills = worker.count(facts.kills);
        let mut telling = Telling {
            title: match self.run.is_recorded {
                true => format!("{kills} died for want of memory"),
                false => format!("The platform killed {kills} for crossing the memory ceiling"),
            },
            explanation: format!("All that a killed {worker} ran and held went with it."),
            evidence: vec![
                count("kills", format!("{worker:#}s killed"), facts.kills),
                self.work("lost", "Work lost with them", facts.lost),
            ],
            rules_out: Vec::new(),
            leaves_open: vec![
                "what holds memory outside the books: copies, buffers or native code".into(),
            ],
        };
        if let Some(memory) = facts.memory.filter(|_| facts.untracked > Bytes::ZERO) {
            let [tracked, budget, outside] =
                [facts.tracked, memory.budget, facts.untracked].map(Bytes::said);
            telling.explanation += &format!(
                " At the first kill the engine's books showed {tracked} of {budget} in use, and \
                 {outside} more was held outside them."
            );
            telling.evidence.extend([
                size("tracked", "In the engine's books", facts.tracked),
                size("untracked", "Outside them", facts.untracked),
                size("budget", format!("Each {worker}'s budget"), memory.budget),
                size("ceiling", "The platform's ceiling", memory.ceiling),
            ]);
            telling.rules_out.push("a refusal by the engine, which never saw the ceiling".into());
        }
        telling
    }

    pub(super) fn spill(&self, facts: &Spill) -> Telling {
        let Dialect { worker, piece, round, .. } = self.dialect;
        Telling {
            title: self.rounds("spills to disk", "spill to disk"),
            explanation: format!(
                "{} spills {}, in {} of its {piece}s. Writing all spill and reading it back takes \
                 about {} of what is paid for.",
                if self.finding.subject.rounds.len() == 1 { "It" } else { "The worst" },
                facts.spilled.said(),
                percent(facts.share_of_pieces),
                self.stake(),
            ),
            evidence: vec![
                size("spill", format!("Spill, all {round}s"), self.run.summary.spill),
                self.work("spilling", "Time spent on it", facts.spilling),
            ],
            rules_out: vec![format!(
                "more {worker}s alone, since each {piece} has the same room on any"
            )],
            ..Telling::default()
        }
    }

    pub(super) fn unused_memory(&self, facts: &UnusedMemory) -> Telling {
        let [peak, heap, enough] = [facts.peak, facts.size, facts.enough].map(Bytes::said);
        Telling {
            title: format!(
                "No {} uses more than {peak} of its {heap} of heap",
                self.dialect.worker
            ),
            explanation: format!(
                "Nothing spills, and {enough} would leave room to spare. That saves money only \
                 where memory is billed, or where smaller machines can be had."
            ),
            evidence: vec![
                size("peak_heap", "Most heap seen in use", facts.peak),
                size("enough", "Heap that leaves room", facts.enough),
            ],
            leaves_open: vec![
                "a higher peak between the moments at which the heap was sampled".into(),
            ],
            ..Telling::default()
        }
    }

    pub(super) fn collection(&self, facts: &Collection) -> Telling {
        let piece = self.dialect.piece;
        Telling {
            title: format!(
                "{piece:#}s spend {} of their time in garbage collection",
                percent(facts.share)
            ),
            explanation: format!(
                "Most of it is in {}. Less cached as objects, a larger heap or fewer {piece}s at \
                 once in each may shorten it.",
                self.name(),
            ),
            evidence: vec![
                share("collection_share", format!("Share of all {piece}s' time"), facts.share),
                self.work("collection", "Time in collection", facts.paused),
            ],
            ..Telling::default()
        }
    }

    fn pin(&self) -> &PinRecord {
        &self.run.pins[self.finding.subject.pins[0]]
    }

    /// "Pin 'a' stays" or "Pin 'a' and 2 other pins stay".
    fn pins(&self, one_does: &str, many_do: &str) -> String {
        let (pin, count) = (self.dialect.pin, self.finding.subject.pins.len());
        worst_of(format!("{pin:#} {}", quoted(&self.pin().name)), count, pin, [one_does, many_do])
    }

    pub(super) fn dead_pin(&self, facts: &DeadPin) -> Telling {
        let Dialect { worker, round, pin, .. } = self.dialect;
        let dead = self.finding.subject.pins.len() as u64;
        Telling {
            title: self.pins("outlives its last reader", "outlive their last readers"),
            explanation: format!(
                "{} held {} for {} after {}, the last {round} to use it. Dead {pin}s took {} of \
                 the {worker}s' budget over the run.",
                quoted(&self.pin().name),
                facts.size.said(),
                duration(facts.held_for),
                self.name(),
                self.stake(),
            ),
            evidence: vec![
                count("dead_pins", format!("{pin:#}s held after their last reader"), dead),
                size("dead_bytes", "Held by the largest, on average", facts.size),
                seconds("dead_time", "Held for", facts.held_for),
                share(
                    "budget_share",
                    format!("Share of the budget, all dead {pin}s"),
                    self.finding.stake,
                ),
                size("later_spill", "Spill from then on", facts.later_spill),
            ],
            rules_out: vec![
                "harm from releasing it, since nothing read it again and no release loses data"
                    .into(),
            ],
            leaves_open: vec!["whether a step that this run did not reach would read it".into()],
        }
    }

    pub(super) fn recomputed_pin(&self, facts: &RecomputedPin) -> Telling {
        let (Dialect { worker, pin, .. }, worst) = (self.dialect, self.pin());
        let reason = match facts.miss {
            Miss::NeverKept => "It was never kept.",
            Miss::ReleasedEarly => "It was released before its last reader.",
            Miss::Lost => &format!("Its parts went with the {worker}s that held them."),
            Miss::NoRoom => "Its parts found no room in the held share.",
            Miss::Evicted => "Its parts were pushed out of memory.",
        };
        Telling {
            title: self.pins("is computed again", "are computed again"),
            explanation: format!(
                "Readers rebuilt {} of {}. {reason} Rebuilding {pin}s was {} of all work.",
                plural(worst.rebuilds, "part"),
                quoted(&worst.name),
                self.stake(),
            ),
            evidence: vec![
                self.work("rebuilding", format!("Rebuilding, all {pin}s"), facts.rebuilding),
                count("rebuilds", "Parts rebuilt", worst.rebuilds),
                count("parts", format!("Parts in the {pin}"), worst.parts),
                count("evicted", "Parts pushed out", facts.evicted),
                count("refused", "Parts that found no room", worst.refused),
                count("lost", format!("Parts lost with {}", worker.a()), facts.lost),
                size("size", format!("Size of the {pin}"), worst.size),
            ],
            rules_out: vec![
                "a slower cluster, since the extra time is work that was done before".into(),
            ],
            leaves_open: vec!["whether its readers need all that it holds".into()],
        }
    }
}
