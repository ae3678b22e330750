//! The words of findings about a logged job's coordinator, queries and streams.

use super::{
    Teller, Telling,
    evidence::{count, seconds, size},
};
use crate::{
    diagnose::{
        Cause,
        coordinator::{Errand, Planning},
        queries::{GrowingState, QueuedQuery},
    },
    dialect::Dialect,
    wording::{self, duration, plural, roughly},
};

impl Teller<'_> {
    pub(super) fn planning(&self, Planning { queries, sizes, pauses }: &Planning) -> Telling {
        let Dialect { worker, coordinator, .. } = self.dialect;
        let [early, late] = pauses.map(|pause| pause.seconds());
        Telling {
            title: format!(
                "A plan grows with each turn of a loop, and the {worker}s wait while it is planned"
            ),
            explanation: format!(
                "Over {} queries the plan grows from {} to {}, and the {coordinator}'s pause before each from {} to {}.",
                wording::count(*queries),
                sizes[0].said(),
                sizes[1].said(),
                duration(early),
                duration(late)
            ),
            evidence: vec![
                count("queries", "Queries", *queries),
                size("plan", "A late plan, as text", sizes[1]),
                seconds("early_pause", "An early pause", early),
                seconds("late_pause", "A late pause", late),
            ],
            rules_out: vec![format!("a shortage of {worker}s, since none is at work meanwhile")],
            ..Telling::default()
        }
    }

    pub(super) fn errand(&self, facts: &Errand) -> Telling {
        let Dialect { worker, coordinator, .. } = self.dialect;
        let (number, files) = match facts.files {
            Some(files) => (Some(files), plural(files, "file")),
            None if facts.paths > 1 => {
                (Some(facts.paths), format!("{} folders or files", wording::count(facts.paths)))
            }
            None => (None, "files".into()),
        };
        let table = self.operator().and_then(|(_, operator)| operator.table);
        let files = table.map_or(files.clone(), |_| format!("{files} of {}", self.table()));
        let (errand, when) = match self.finding.cause {
            Some(Cause::Commit) => ("commits", "after"),
            _ => ("lists", "for"),
        };
        let counted = number.map(|files| count("files", "Files", files));
        Telling {
            title: format!("{worker:#}s wait while the {coordinator} {errand} {files}"),
            explanation: format!(
                "That takes {} in all, and longest {when} {}.",
                duration(facts.seconds),
                self.name()
            ),
            evidence: counted
                .into_iter()
                .chain([seconds("paused", "Time that it takes", facts.seconds)])
                .collect(),
            rules_out: vec![format!("a shortage of {worker}s in that time")],
            leaves_open: vec![format!("whether the {coordinator} did anything else meanwhile")],
        }
    }

    pub(super) fn queued_query(
        &self,
        QueuedQuery { query, behind, waited, ran }: &QueuedQuery,
    ) -> Telling {
        Telling {
            title: format!("Query {query} waits {} behind query {behind}", duration(*waited)),
            explanation: format!(
                "It needs {} once it starts, but the query that came first takes every {} that comes free.",
                duration(*ran),
                self.dialect.thread
            ),
            evidence: vec![seconds("waited", "It waited", *waited), seconds("ran", "It ran", *ran)],
            leaves_open: vec!["whether anyone is waiting for its result".into()],
            ..Telling::default()
        }
    }

    pub(super) fn growing_state(&self, facts: &GrowingState) -> Telling {
        let [first, last] = facts.rows.map(|rows| roughly(rows as f64));
        let [early, late] = facts.times.map(|time| time.seconds());
        let figures = [
            count("rows", "Rows of state", facts.rows[1]),
            seconds("late_batch", "A late batch", late),
        ];
        Telling {
            title: "The stream's state grows with every batch, and none is dropped".into(),
            explanation: format!(
                "Over {} batches it grows from {first} to {last} rows, and a batch goes from {} to {}.",
                wording::count(facts.batches),
                duration(early),
                duration(late)
            ),
            evidence: figures
                .into_iter()
                .chain(facts.bytes.map(|it| size("bytes", "Its size", it)))
                .collect(),
            leaves_open: vec![
                "whether a watermark that is longer than the log would drop it later".into(),
            ],
            ..Telling::default()
        }
    }
}
