//! The words of findings about one operator of a logged job.

use super::{
    Teller, Telling,
    evidence::{count, share, size},
};
use crate::{
    diagnose::{
        Cause,
        files::SmallFiles,
        joins::{ExplodingJoin, ShuffledSmallTable},
        python::PythonFunction,
        rereading::{InferredSchema, RepeatedRead, RepeatedWork},
    },
    dialect::operators::operator_name,
    units::Bytes,
    wording::{self, percent, plural, roughly},
};

impl Teller<'_> {
    /// The tables of a join's two sides.
    fn sides(&self) -> String {
        let table = |side| self.operator().and_then(|(plan, join)| plan.input(join, side)?.table);
        format!(
            "{} with {}",
            self.table_or(table(0), "one table"),
            self.table_or(table(1), "another table")
        )
    }

    pub(super) fn exploding_join(&self, facts: &ExplodingJoin) -> Telling {
        let [left, right, out] =
            [facts.rows_in[0], facts.rows_in[1], facts.rows_out].map(|it| roughly(it as f64));
        let (sides, name) = (self.sides(), self.name());
        let dropper = facts.dropped_by.and_then(|(round, place, left)| {
            let plan = self.run.rounds[round].plan.as_ref()?;
            Some((
                operator_name(plan, &plan.operators[place], &self.run.tables),
                roughly(left as f64),
            ))
        });
        let (title, outcome) = match dropper {
            _ if self.finding.cause == Some(Cause::NestedLoop) => (
                format!("The join of {sides} compares every row with every row"),
                format!(
                    "With no equality to look up, that is {} comparisons.",
                    roughly(facts.rows_in.map(|it| it as f64).iter().product())
                ),
            ),
            Some((dropper, kept)) => (
                format!("The join of {sides} makes {out} rows, and nearly all are then dropped"),
                format!("After the {dropper}, {kept} are left."),
            ),
            None => (
                format!("The join of {sides} makes {out} rows"),
                "Its key is repeated on both sides.".into(),
            ),
        };
        Telling {
            title,
            explanation: format!(
                "It takes in {left} and {right} rows, in {name}. {outcome}{}",
                self.likewise()
            ),
            evidence: vec![
                count("left_rows", "Rows on the left", facts.rows_in[0]),
                count("right_rows", "Rows on the right", facts.rows_in[1]),
                count("rows", "Rows put out", facts.rows_out),
            ],
            leaves_open: vec![
                "its own time, which is worked out from its share of the rows".into(),
            ],
            ..Telling::default()
        }
    }

    pub(super) fn shuffled_small_table(
        &self,
        ShuffledSmallTable { small, large }: &ShuffledSmallTable,
    ) -> Telling {
        let (few, many) =
            (self.table_or(small.1, "a small table"), self.table_or(large.1, "a large table"));
        Telling {
            title: format!("{many} is shuffled only to meet {few}, which could be broadcast"),
            explanation: format!(
                "{} of rows are moved and sorted to meet {}, in {}.{}",
                large.0.said(),
                small.0.said(),
                self.name(),
                self.likewise()
            ),
            evidence: vec![
                size("small", "The small side in memory", small.0),
                size("large", "The large side", large.0),
            ],
            leaves_open: vec!["whether the small table will stay small".into()],
            ..Telling::default()
        }
    }

    pub(super) fn python_function(&self, facts: &PythonFunction) -> Telling {
        let rows = facts.rows.map(|rows| count("rows", "Rows", rows));
        Telling {
            title: format!("A Python function is called for each row of {}", self.table()),
            explanation: format!(
                "Sending {} rows to Python and back takes {} of {}.{}",
                facts.rows.map_or("its".into(), |rows| roughly(rows as f64)),
                percent(facts.share),
                self.name(),
                self.likewise()
            ),
            evidence: rows
                .into_iter()
                .chain([share("python", "Its share of that stage", facts.share)])
                .collect(),
            leaves_open: vec!["whether built-in functions can do the same".into()],
            ..Telling::default()
        }
    }

    pub(super) fn small_files(&self, facts: &SmallFiles, verb: &str) -> Telling {
        let (files, each) =
            (plural(facts.files, "file"), Bytes(facts.bytes.0 / facts.files).said());
        let folders = facts.folders.map(|it| {
            format!(" Many {}s write to each of {}.", self.dialect.piece, plural(it, "folder"))
        });
        Telling {
            title: format!("{} is {verb} {files} of about {each}", self.table()),
            explanation: format!(
                "The time of {} goes to opening and closing them, and not to their {}.{}{}",
                self.name(),
                facts.bytes.said(),
                folders.unwrap_or_default(),
                self.likewise()
            ),
            evidence: vec![
                count("files", "Files", facts.files),
                size("bytes", "Their size in all", facts.bytes),
            ],
            leaves_open: vec!["how much of that time is other work on the same rows".into()],
            ..Telling::default()
        }
    }

    pub(super) fn inferred_schema(&self, facts: &InferredSchema) -> Telling {
        Telling {
            title: format!("{} is read once only to infer its schema", self.table()),
            explanation: format!(
                "{} parses {} to find the columns' types, before any query runs.{}",
                wording::capitalized(&self.round().name),
                facts.size.said(),
                self.likewise()
            ),
            evidence: vec![size("input", "Its size", facts.size)],
            rules_out: vec!["a cache, which that pass would not fill".into()],
            ..Telling::default()
        }
    }

    pub(super) fn repeated_read(&self, facts: &RepeatedRead) -> Telling {
        let again = if facts.is_text { "parsed" } else { "fetched" };
        let room = facts.room.map(|room| size("room", "Room for caches", room));
        let figures = [
            count("readings", "Times that it is read", facts.readings),
            size("input", "Its size", facts.size),
        ];
        Telling {
            title: format!("{} is read {} times", self.table(), wording::count(facts.readings)),
            explanation: format!(
                "The same {} is {again} anew each time, as in {}.",
                facts.size.said(),
                self.name()
            ),
            evidence: figures.into_iter().chain(room).collect(),
            leaves_open: vec![
                "whether they also repeat the work after the reading, and save more".into(),
            ],
            ..Telling::default()
        }
    }

    pub(super) fn repeated_work(&self, &RepeatedWork { queries, rows }: &RepeatedWork) -> Telling {
        Telling {
            title: format!(
                "{} queries each do the same work on {}",
                wording::count(queries),
                self.table()
            ),
            explanation: format!(
                "Each takes it through the same steps to the same {} rows, as in {}.",
                wording::roughly(rows as f64),
                self.name()
            ),
            evidence: vec![
                count("readings", "Times that it is done", queries),
                count("rows", "Rows each time", rows),
            ],
            leaves_open: vec!["whether they work out the same columns".into()],
            ..Telling::default()
        }
    }
}
