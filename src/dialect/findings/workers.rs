//! The words of findings about workers that are idle, crowded, faulty or lost.

use super::{
    Teller, Telling,
    evidence::{count, seconds, share},
    those_that_hold,
};
use crate::{
    diagnose::{
        Cause,
        bad_machine::BadMachine,
        contention::Contention,
        idle::{IdleWorkers, UnusedWorkers},
        idle_grant::IdleGrant,
        lost_work::RedoneWork,
        recorded::FailedRun,
        slow_machine::SlowMachine,
    },
    dialect::Dialect,
    run::{Departure, Outcome},
    scenario::{Actor, OperatorKind, Resource},
    wording::{self, duration, list, percent, plural},
};

impl Teller<'_> {
    pub(super) fn failed_run(&self, facts: &FailedRun) -> Telling {
        Telling {
            title: format!("The job failed because {}", self.dialect.cause(facts.cause)),
            explanation: self.dialect.bearing(facts.cause),
            evidence: vec![seconds("failed_at", "It ran for", self.run.summary.end.seconds())],
            ..Telling::default()
        }
    }

    pub(super) fn bad_machine(&self, BadMachine { there, sound, lost }: &BadMachine) -> Telling {
        let (piece, machines) = (self.dialect.piece, &self.finding.subject.machines);
        Telling {
            title: format!("{piece:#}s fail on machine {}", machines[0]),
            explanation: format!(
                "{} of its {} ended in a fault, against {} of {} on the sound machines.",
                wording::count(there.faults),
                plural(there.attempts, "attempt"),
                wording::count(sound.faults),
                wording::count(sound.attempts),
            ),
            evidence: vec![
                count("faults", "Faults on it", there.faults),
                count("attempts", "Attempts on it", there.attempts),
                count("faults_elsewhere", "Faults on sound machines", sound.faults),
                count("attempts_elsewhere", "Attempts on sound machines", sound.attempts),
                count("bad_machines", "Machines like it", machines.len() as u64),
                self.work("lost", "Work lost on them", *lost),
            ],
            rules_out: vec![
                format!("one {piece}'s data, since different {piece}s failed there"),
                "passing faults, which would strike every machine alike".into(),
            ],
            leaves_open: vec!["what is wrong with it: a disk, the network or its set-up".into()],
        }
    }

    pub(super) fn slow_machine(&self, facts: &SlowMachine) -> Telling {
        let (Dialect { worker, piece, .. }, machines) =
            (self.dialect, &self.finding.subject.machines);
        let slowdown = wording::decimal(facts.slowdown, 1);
        Telling {
            title: format!("Machine {} takes {slowdown} times as long as the others", machines[0]),
            explanation: format!(
                "So it is with most of its {}, for the same bytes, on every {worker} there.",
                piece.count(facts.pieces)
            ),
            evidence: vec![
                count("attempts", format!("{piece:#}s compared"), facts.pieces),
                share("worker_pace", "Their time, against the usual", facts.slowdown),
                count("bad_machines", "Machines like it", machines.len() as u64),
            ],
            rules_out: vec!["an outsized share of the data".into()],
            leaves_open: vec!["what slows it: a disk, the network or a busy neighbour".into()],
        }
    }

    pub(super) fn contention(&self, facts: &Contention) -> Telling {
        let Dialect { worker, piece, .. } = self.dialect;
        let mut evidence = vec![
            share("queued_share", format!("Share of its {piece}s' time"), facts.waiting),
            self.work("queued", "Time in queues", facts.queued),
        ];
        let name = |resource: &Resource| match resource {
            Resource::Storage => "storage".into(),
            Resource::Disk => "a disk".into(),
            Resource::Network => "a network card".into(),
            Resource::Cores => "cores".into(),
        };
        let (title, lesson) = match self.round().limited_by.as_slice() {
            [Resource::Storage] => {
                let label = format!("{worker:#}s that storage can feed");
                evidence.push(count("enough_workers", label, facts.enough));
                let is_database = self
                    .round()
                    .plan
                    .as_ref()
                    .is_some_and(|plan| plan.has(OperatorKind::DatabaseScan));
                let what = if is_database { "the database" } else { "storage" };
                (
                    format!("Past {} they only queue for {what}", worker.count(facts.enough)),
                    format!(
                        "The whole cluster shares it, so more {worker}s only lengthen the queue."
                    ),
                )
            }
            limits => (
                format!(
                    "{piece:#}s queue for what they share: {}",
                    list(&Vec::from_iter(limits.iter().map(name)))
                ),
                format!(
                    "What a machine has grows with more machines, and not with more {worker}s on each."
                ),
            ),
        };
        let (name, waiting) = (self.name(), percent(facts.waiting));
        let explanation =
            format!("The {piece}s of {name} spend {waiting} of their time waiting. {lesson}");
        Telling { title, explanation, evidence, ..Telling::default() }
    }

    pub(super) fn idle_workers(&self, facts: &IdleWorkers) -> Telling {
        let Dialect { worker, piece, round, coordinator, .. } = self.dialect;
        let when = match self.finding.cause {
            Some(Cause::Waiting) => {
                "through waits between jobs, as in a shell or a notebook".into()
            }
            Some(Cause::SmallRounds) => format!("while small {round}s run"),
            _ => match facts.collected {
                Some(rows) => format!(
                    "while the {coordinator} works through {} collected rows",
                    wording::roughly(rows as f64)
                ),
                None => format!("while the {coordinator} works"),
            },
        };
        let mut explanation = format!(
            "No {piece} runs for {} of the time, and {worker}s that are not needed are {} of the bill.",
            percent(facts.paused / self.run.summary.end.seconds()),
            self.stake(),
        );
        if let Some(queries) = facts.queries {
            let each = duration(facts.paused / queries as f64);
            explanation +=
                &format!(" That is about {each} for each of {} queries.", wording::count(queries));
        } else if self.finding.subject.round().is_some() {
            let (length, name) = (duration(facts.longest), self.name());
            let side = if facts.collected.is_some() { "after" } else { "before" };
            explanation += &format!(" The longest pause, of {length}, comes {side} {name}.");
        }
        Telling {
            title: format!("{worker:#}s stand idle {when}"),
            explanation,
            evidence: vec![
                seconds("paused", format!("Time with no {piece} running"), facts.paused),
                self.work("spare", "Paid for and not needed", facts.spare),
            ],
            rules_out: vec![format!("a shortage of {worker}s in that time")],
            ..Telling::default()
        }
    }

    pub(super) fn unused_workers(&self, facts: &UnusedWorkers) -> Telling {
        let Dialect { worker, piece, round, .. } = self.dialect;
        let (unused, all) = (wording::count(facts.unused), worker.count(facts.initial));
        let verb = if facts.unused == 1 { "gets" } else { "get" };
        Telling {
            title: match facts.unused == facts.initial {
                true => format!("The {all} that it starts with never {verb} {}", piece.a()),
                false => format!("{unused} of {all} never {verb} {}", piece.a()),
            },
            explanation: format!(
                "That is {} of what is paid for. The widest {round} has {}.",
                self.stake(),
                piece.count(facts.widest),
            ),
            evidence: vec![
                count("unused_workers", format!("{worker:#}s that ran nothing"), facts.unused),
                self.work("unused", "Paid for them", facts.paid),
            ],
            ..Telling::default()
        }
    }

    pub(super) fn idle_grant(&self, IdleGrant { worst, remaining, unused }: &IdleGrant) -> Telling {
        let Dialect { worker, piece, .. } = self.dialect;
        let (workers, at) = (worker.count(worst.workers), duration(worst.at.seconds()));
        let mut evidence = vec![
            count("workers", format!("{worker:#}s granted, in all"), worst.workers),
            count("unused_workers", "Those that ran nothing", worst.unused_workers),
            share("used", format!("Share of their time spent on {piece}s"), worst.used()),
            self.work("starting", "Spent starting", worst.starting.seconds()),
            self.work("unused", "Paid for and unused, all such grants", *unused),
        ];
        let label = format!("{piece:#}s unstarted at the grant");
        evidence.extend(remaining.map(|left| count("remaining", label, left)));
        Telling {
            title: match worst.is_autoscaled {
                true => format!("The {worker}s that autoscaling asked for are mostly idle"),
                false => format!("The grant of {workers} at {at} is mostly idle"),
            },
            explanation: format!(
                "{piece:#}s ran for {} of the time paid for it. New {worker}s take only {piece}s \
                 that have not started, and only once they are ready.",
                percent(worst.used()),
            ),
            evidence,
            rules_out: vec![format!("a shortage of {worker}s from then on")],
            leaves_open: vec![format!(
                "whether the same grant would repay itself earlier, or with more {piece}s"
            )],
        }
    }

    pub(super) fn costly_reclaim(&self, facts: &RedoneWork) -> Telling {
        let by_provider = facts.departures.iter().all(|&it| it == Departure::Provider);
        Telling {
            rules_out: those_that_hold([(
                by_provider,
                "the share policy, which a provider ignores".into(),
            )]),
            leaves_open: vec!["whether the wait that it saved someone else was worth more".into()],
            ..self.redone_work(facts, |workers| format!("Taking {workers} back"))
        }
    }

    pub(super) fn lost_workers(&self, facts: &RedoneWork) -> Telling {
        let questions = [
            (Actor::Failure, "why they died, which their own logs may say"),
            (Actor::Node, "why their machines went"),
            (Actor::Decommission, "whether a longer notice would let them move all that they hold"),
        ];
        let by = |actor| facts.departures.contains(&Departure::Lost(actor));
        Telling {
            rules_out: vec![format!(
                "a reclaim policy, since nobody was owed these {}s",
                self.dialect.worker
            )],
            leaves_open: those_that_hold(questions.map(|(actor, text)| (by(actor), text.into()))),
            ..self.redone_work(facts, |workers| format!("Losing {workers}"))
        }
    }

    /// `subject` names the departures, given their number in words.
    fn redone_work(&self, facts: &RedoneWork, subject: fn(String) -> String) -> Telling {
        let Dialect { worker, piece, pin, .. } = self.dialect;
        let (gone, lost) = (facts.departures.len() as u64, facts.lost.iter().sum());
        let is_stalled = self.run.summary.outcome == Outcome::Stalled;
        let result = if is_stalled { "stalls the job" } else { "makes the job redo work" };
        let [in_flight, held_output, cached, replayed] = facts.lost;
        let kinds = [
            self.work("in_flight", format!("{piece:#}s in flight"), in_flight),
            self.work("held_output", "Output held for others", held_output),
            self.work("cached", format!("{pin:#}s computed again"), cached),
            self.work("replayed", "Input replayed", replayed),
        ];
        let mut evidence = vec![
            count("workers", format!("{worker:#}s that left"), gone),
            seconds("first_left", "The first left at", facts.first),
        ];
        evidence.extend(kinds.into_iter().filter(|kind| kind.value > 0.0));
        Telling {
            title: format!("{} {result}", subject(worker.count(gone))),
            explanation: format!(
                "The first left at {}. The job lost {}, which is {} of all that it paid for.",
                duration(facts.first),
                self.worker_time(lost),
                self.share_of_paid(lost),
            ),
            evidence,
            ..Telling::default()
        }
    }
}
