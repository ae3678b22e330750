//! Where the time and the money went: the bill in five parts, and a row for each round.

pub(super) mod rows;
mod spending;
#[cfg(test)]
mod tests;

use std::fmt;

use rows::Row;
use serde::{Serialize, Serializer};
pub(crate) use spending::Part;

use crate::{
    diagnose::stretches::stretches,
    dialect::{Dialect, Noun},
    error::Error,
    figure::{Table, Unit},
    run::Run,
    scenario::{Engine, Scenario},
    units::Time,
    wording::{duration, plural, printable},
};

/// The share of the elapsed time above which a pause is named.
const NOTABLE_PAUSE: f64 = 0.1;
/// The rows that fill a screen.
const SHOWN: usize = 15;
/// Those that are shown beside something else, with only their main columns.
pub(crate) const BRIEF: usize = 3;

/// Where a run's time and money went. It displays as text for people, and serializes as `source`,
/// `elapsed`, `spending` and `stages`.
#[derive(Clone, Debug)]
pub struct Stages {
    is_recorded: bool,
    elapsed: f64,
    /// The time in which no piece ran, where that is free and so has no part in the bar.
    unpaid_pause: f64,
    round: Noun,
    pub(crate) spending: Vec<Part>,
    /// The costliest first.
    pub(super) rows: Vec<Row>,
    /// Each column's heading for people.
    pub(super) headings: Vec<String>,
    /// What was paid, and for how many machines.
    bill: String,
}

impl Stages {
    /// `recorded` lends its numbers to a what-if's rounds.
    pub(crate) fn of(
        scenario: &Scenario,
        run: &Run,
        recorded: Option<&Run>,
    ) -> Result<Self, Error> {
        require_one_finite_job(scenario, "a table of stages")?;
        let (stretches, dialect) = (stretches(run, Time::NEVER), Dialect::of(scenario));
        let working = stretches.iter().filter(|it| it.running > 0.0).map(|it| it.seconds());
        let pause = run.summary.end.seconds() - working.sum::<f64>();
        Ok(Self {
            unpaid_pause: if run.bills_only_busy_time { pause } else { 0.0 },
            is_recorded: run.is_recorded,
            elapsed: run.summary.end.seconds(),
            round: dialect.round,
            bill: spending::bill(scenario, run),
            spending: spending::parts(scenario, run, &stretches),
            rows: rows::of(run, recorded, &stretches),
            headings: rows::COLUMNS.iter().map(|column| dialect.heading(column.1)).collect(),
        })
    }

    fn table(&self) -> Table {
        let mut table = Table::new(&rows::COLUMNS.map(|(name, _, unit)| (name, unit)));
        table.rows = self.rows.iter().map(|row| row.cells.to_vec()).collect();
        table
    }

    /// A row for each stage, with times in seconds and sizes in bytes.
    pub fn csv(&self) -> String {
        self.table().csv()
    }

    /// A row for each part of what was paid.
    pub fn spending_csv(&self) -> String {
        let columns = [("part", Unit::Number), ("share", Unit::Share), ("cost", Unit::Number)];
        let row = |part: &Part| vec![part.part.into(), part.share.into(), part.cost.into()];
        Table { rows: self.spending.iter().map(row).collect(), ..Table::new(&columns) }.csv()
    }

    pub(crate) fn heading(&self) -> String {
        let source = if self.is_recorded { "recorded" } else { "simulated" };
        let heading = format!("Where the {source} {} went", self.bill);
        match self.unpaid_pause > NOTABLE_PAUSE * self.elapsed {
            true => format!(
                "{heading}, apart from {} with nothing running",
                duration(self.unpaid_pause)
            ),
            false => heading,
        }
    }

    /// What the rows after the first `most` come to.
    pub(crate) fn rest(&self, most: usize) -> Option<String> {
        let rest = self.rows.get(most..).filter(|rest| !rest.is_empty())?;
        let share = crate::wording::percent(rest.iter().map(|row| row.share).sum());
        let count = plural(rest.len() as u64, &format!("more {}", self.round));
        Some(format!("{count}, with {share} of the cost."))
    }

    /// The bar and the first `most` rows, for a terminal. A column that none of them fills is left out.
    pub(crate) fn text(&self, most: usize) -> String {
        let mut text = format!("{}\n{}\n", self.heading(), spending::bar(&self.spending));
        let shown = &self.rows[..most.min(self.rows.len())];
        let columns = if most <= BRIEF { &rows::BRIEFLY[..] } else { &rows::IN_FULL };
        let name = |row: &Row| printable(&row.name);
        let mut lines =
            Vec::from_iter([self.headings[0].clone()].into_iter().chain(shown.iter().map(name)));
        let widest =
            |cells: &[String]| cells.iter().map(|it| it.chars().count()).max().unwrap_or(0);
        let width = widest(&lines);
        lines.iter_mut().for_each(|line| *line = format!("  {line:width$}"));
        for &column in columns.iter().filter(|&&it| shown.iter().any(|row| row.has(it))) {
            let cells = [self.headings[column].clone()]
                .into_iter()
                .chain(shown.iter().map(|row| row.say(column)));
            let cells = Vec::from_iter(cells);
            let width = widest(&cells);
            lines
                .iter_mut()
                .zip(cells)
                .for_each(|(line, cell)| *line += &format!("  {cell:>width$}"));
        }
        for (line, about) in
            lines.iter().zip([None].into_iter().chain(shown.iter().map(|row| row.about.as_deref())))
        {
            text += format!("{line}  {}", printable(about.unwrap_or_default())).trim_end();
            text.push('\n');
        }
        text + &self.rest(most).map_or(String::new(), |rest| format!("  {rest}\n"))
    }
}

pub(crate) fn require_one_finite_job(scenario: &Scenario, what: &str) -> Result<(), Error> {
    let other = match scenario.job.engine {
        _ if scenario.is_pool() => "a pool of jobs",
        Engine::Continuous => "a continuous job",
        _ => return Ok(()),
    };
    Err(Error::new(format!("{what} is for one job that ends, and this is {other}")))
}

impl fmt::Display for Stages {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text(SHOWN))
    }
}

impl Serialize for Stages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = serde_json::json!({
            "source": if self.is_recorded { "recorded" } else { "simulated" },
            "elapsed": self.elapsed,
            "spending": self.spending,
            "stages": self.table().json(),
        });
        fields.serialize(serializer)
    }
}
