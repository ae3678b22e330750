//! The words of findings about how work is divided.

use super::{
    Teller, Telling,
    evidence::{count, seconds, share},
    those_that_hold,
};
use crate::{
    diagnose::{
        Cause,
        long_piece::{FewKeys, LongPiece},
        piece_count::{TooFewPieces, TooManyPieces},
    },
    dialect::{Dialect, operators::costly_step},
    scenario::OperatorKind,
    wording::{self, duration},
};

impl Teller<'_> {
    pub(super) fn too_few_pieces(&self, facts: &TooFewPieces) -> Telling {
        let Dialect { worker, piece, thread, .. } = self.dialect;
        let figures = vec![
            count("pieces", format!("{piece:#}s"), facts.pieces),
            count("threads", format!("{thread:#}s free for it"), facts.threads),
        ];
        let (title, subject, others) = match self.narrowed(&piece.count(facts.pieces)) {
            Some(title) => (title, wording::capitalized(&self.name()), self.likewise()),
            None => {
                let [has, have] = ["has", "have"].map(|verb| format!("{verb} too few {piece}s"));
                (self.rounds(&has, &have), "It".into(), String::new())
            }
        };
        Telling {
            title,
            explanation: format!(
                "{subject} runs {} of about {} where there is room for {}.{others}",
                piece.count(facts.pieces),
                duration(facts.time),
                wording::count(facts.threads),
            ),
            evidence: [figures, self.gain(facts.gain)].concat(),
            rules_out: vec![format!(
                "too few {worker}s or {thread}s, since every {piece} already had one"
            )],
            leaves_open: vec!["whether its input and its operation can be divided further".into()],
        }
    }

    pub(super) fn too_many_pieces(&self, facts: &TooManyPieces) -> Telling {
        let Dialect { piece, thread, .. } = self.dialect;
        let figures = vec![
            count("pieces", format!("{piece:#}s"), facts.pieces),
            count("threads", format!("{thread:#}s"), facts.threads),
            seconds("median_time", format!("Median {piece}"), facts.time),
            seconds("piece_cost", format!("Fixed cost of {}", piece.a()), facts.fixed_cost),
        ];
        Telling {
            title: self
                .rounds(&format!("has too many {piece}s"), &format!("have too many {piece}s")),
            explanation: format!(
                "Each of its {} takes about {}, of which {} is the cost that any {piece} has.",
                piece.count(facts.pieces),
                duration(facts.time),
                duration(facts.fixed_cost),
            ),
            evidence: [figures, self.gain(facts.gain)].concat(),
            rules_out: vec![format!(
                "the volume of data, since that cost is paid however little {} holds",
                piece.a()
            )],
            leaves_open: vec![format!("whether larger {piece}s would still fit in memory")],
        }
    }

    pub(super) fn long_piece(&self, facts: &LongPiece) -> Telling {
        let Dialect { worker, piece, .. } = self.dialect;
        let (number, [own, usual]) = (self.finding.subject.piece.unwrap_or_default(), facts.time);
        let (account, left_open) = match self.finding.cause {
            Some(Cause::Bytes) => (
                "Its time follows its bytes.".into(),
                "whether its share is one key or many".into(),
            ),
            Some(Cause::Worker) => (
                format!("Its time follows its {worker}, whose other {piece}s are slow too."),
                format!("what slows that {worker}"),
            ),
            _ if facts.clears_volume => (
                "It read no more than they did.".into(),
                format!("costly records, or a passing slowness of its {worker}"),
            ),
            _ => (
                "The numbers do not say what it read.".into(),
                "an outsized share, costly records or a passing slowness".into(),
            ),
        };
        let times = vec![
            seconds("time", "Its time", own),
            seconds("median_time", format!("Median {piece}"), usual),
        ];
        let pace = facts.worker_pace.map(|ratio| {
            share(
                "worker_pace",
                format!("Its {worker}'s other {piece}s, against the median"),
                ratio,
            )
        });
        let usage = self.beside_median(&facts.usage);
        Telling {
            title: self
                .rounds(&format!("waits for {piece} {number}"), &format!("wait for long {piece}s")),
            explanation: format!(
                "{piece:#} {number} took {} where most took about {}. {account}",
                duration(own),
                duration(usual)
            ),
            evidence: [times, usage, Vec::from_iter(pace), self.gain(facts.gain)].concat(),
            rules_out: those_that_hold([
                (true, format!("too few {worker}s, since a running {piece} is never split")),
                (facts.clears_volume, "an outsized share of the data".into()),
                (
                    facts.clears_worker,
                    format!("a slow {worker}, since its other {piece}s were not slow"),
                ),
            ]),
            leaves_open: vec![left_open],
        }
    }

    pub(super) fn few_keys(&self, facts: &FewKeys) -> Telling {
        let Dialect { piece, thread, .. } = self.dialect;
        let figures = vec![
            count("filled", format!("{piece:#}s with rows"), facts.filled),
            count("threads", format!("{thread:#}s free for it"), facts.threads),
        ];
        Telling {
            title: format!(
                "{} has so few keys that {} do all the work",
                self.table(),
                piece.count(facts.filled)
            ),
            explanation: format!(
                "A key is never divided, so {} takes {} where there is room for {}.{}",
                self.name(),
                duration(facts.longest),
                piece.count(facts.threads),
                self.likewise()
            ),
            evidence: [figures, self.gain(facts.gain)].concat(),
            rules_out: vec!["too few partitions, since more would be empty".into()],
            ..Telling::default()
        }
    }

    /// What leaves the work to so few pieces, where a log shows it.
    fn narrowed(&self, pieces: &str) -> Option<String> {
        let (table, plan) = (self.table(), self.round().plan.as_deref());
        Some(match self.finding.cause? {
            Cause::Unsplittable => {
                format!("The files of {table} do not split, which leaves them to {pieces}")
            }
            Cause::Coalesce => {
                format!("A coalesce puts all the work on {table} before it into {pieces}")
            }
            Cause::Repartition => format!("A repartition in the code leaves {table} to {pieces}"),
            Cause::Window => format!("A window with no partition moves all of {table} to {pieces}"),
            Cause::Jdbc => format!("The database is read for {table} by only {pieces}"),
            Cause::Adaptive => {
                format!(
                    "Adaptive execution merges {table} into {pieces} before the {}",
                    costly_step(plan)
                )
            }
            _ if plan.is_some_and(|it| it.has(OperatorKind::ShuffleRead)) => {
                format!("The setting for shuffle partitions leaves {table} to {pieces}")
            }
            _ => format!("The size of its input's splits leaves {table} to {pieces}"),
        })
    }
}
