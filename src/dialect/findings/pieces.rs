//! The words of findings about how work is divided.

use super::{
    Teller, Telling,
    evidence::{count, seconds, share, size},
    those_that_hold,
};
use crate::{
    diagnose::{
        Cause,
        long_piece::LongPiece,
        piece_count::{TooFewPieces, TooManyPieces},
        rereading::RepeatedRead,
    },
    dialect::Dialect,
    error::quoted,
    wording::{self, duration, list, percent, plural},
};

impl Teller<'_> {
    pub(super) fn too_few_pieces(&self, facts: &TooFewPieces) -> Telling {
        let Dialect { worker, piece, thread, .. } = self.dialect;
        let figures = vec![
            count("pieces", format!("{piece:#}s"), facts.pieces),
            count("threads", format!("{thread:#}s free for it"), facts.threads),
        ];
        Telling {
            title: self.rounds(&format!("has too few {piece}s"), &format!("have too few {piece}s")),
            explanation: format!(
                "It runs {} of about {} where there is room for {}.",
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

    pub(super) fn repeated_read(&self, facts: &RepeatedRead) -> Telling {
        const MOST_NAMED: usize = 4;
        let (Dialect { piece, round, .. }, rounds) = (self.dialect, &self.finding.subject.rounds);
        let named = rounds.iter().take(MOST_NAMED);
        let mut names: Vec<_> = named.map(|&it| quoted(&self.run.rounds[it].name)).collect();
        let unnamed = (rounds.len() - names.len()) as u64;
        names.extend((unnamed > 0).then(|| plural(unnamed, &format!("other {round}"))));
        let mut title = format!("{} read the same {}", list(&names), facts.size.said());
        if facts.other_inputs > 0 {
            title += &format!(", and so it is with {}", plural(facts.other_inputs, "other input"));
        }
        Telling {
            title,
            explanation: format!(
                "{piece:#} for {piece} they read as many bytes and records. Together they are {} \
                 of all work, and each reading takes up to {} of it.",
                percent(facts.share),
                self.worker_time(facts.once),
            ),
            evidence: vec![
                count("readings", "Times that it is read", rounds.len() as u64),
                size("input", "Its size", facts.size),
                self.work("rereading", "Reading inputs again, at most", facts.rereading),
            ],
            leaves_open: vec![
                "whether they also repeat the work after the reading, and save more".into(),
            ],
            ..Telling::default()
        }
    }
}
