//! Plots for programs: as a table, CSV, JSON or SVG.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Scenario;
use crate::{
    chart::{self, Theme},
    error::{Error, require},
    figure::Figure,
    plots::{Kind, Options, Sweep, Viewport, Views},
    sim, wording,
};

/// What narrows a sweep.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SweepOptions {
    /// For `workers` and `risk`: a time to meet, written as in a scenario.
    pub deadline: Option<String>,
    /// For `remaining` and `pieces`: the one round to vary.
    pub round: Option<String>,
    /// For `share`: the group whose share to vary.
    pub group: Option<String>,
}

/// How a plot looks as SVG.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SvgOptions {
    /// In pixels, from 240 to 8,000. Default: 720.
    pub width: u32,
    pub dark: bool,
}

impl Default for SvgOptions {
    fn default() -> Self {
        Self { width: 720, dark: false }
    }
}

/// A plot and its table. It displays as text, and serializes as `title`, `finding`, `note`,
/// `source` and `rows`.
#[derive(Clone, Debug)]
pub struct Plot {
    figure: Figure,
    source: &'static str,
    /// An object of further fields for programs.
    fields: Value,
    /// The columns and the number of rows shown as text, where the whole is too much.
    excerpt: Option<(&'static [&'static str], usize)>,
}

impl Scenario {
    /// Runs the sweep named `over`, such as `workers`, or takes the view of one run of that name,
    /// such as `timeline`.
    pub fn sweep(&self, over: &str, options: &SweepOptions) -> Result<Plot, Error> {
        let kind: Kind = over.parse()?;
        let options = options.for_kind(kind)?;
        let scenario = self.document.scenario()?;
        let simulated = sim::simulate(&scenario)?;
        // An unchanged log's views are of what really happened.
        let (run, source, label) = match (&self.log, self.unchanged_log(&scenario)) {
            (None, _) if !crate::trial::is_what_if(&scenario) => (&simulated, "simulated", ""),
            (_, None) => (&simulated, "what-if", "What-if: "),
            (_, Some(_)) if kind.is_sweep() => (&simulated, "simulated", "Simulated: "),
            (_, Some(log)) => (&log.run, "recorded", "Recorded: "),
        };
        let shown = if kind == Kind::Attempts { Kind::Timeline } else { kind };
        if !Kind::offered(&scenario, run).contains(&shown) {
            return Err(kind.refusal(&scenario, run));
        }
        let mut figure = if kind.is_sweep() {
            Sweep::plan(&scenario, run, &crate::trial::Twin::default(), kind, &options)?.complete()
        } else {
            Views::new(run).figure(&scenario, run, kind, &Viewport::default())
        };
        figure.title.insert_str(0, label);
        let fields = figure.deadline.map_or(json!({}), |meeting| json!({ "deadline": meeting }));
        Ok(Plot { figure, source, fields, excerpt: None })
    }
}

impl SweepOptions {
    fn for_kind(&self, kind: Kind) -> Result<Options, Error> {
        let takes_deadline = matches!(kind, Kind::Workers | Kind::Risk);
        require(
            self.deadline.is_none() || takes_deadline,
            "deadline",
            "goes with workers or risk",
        )?;
        require(self.group.is_none() || kind == Kind::Share, "group", "goes with share")?;
        let takes_round = matches!(kind, Kind::Remaining | Kind::Pieces);
        require(self.round.is_none() || takes_round, "round", "goes with remaining or pieces")?;
        Ok(Options {
            deadline: self.deadline.as_deref().map(Options::read_deadline).transpose()?,
            round: self.round.clone(),
            group: self.group.clone(),
        })
    }
}

impl Plot {
    pub(super) fn of_logs(
        figure: Figure,
        fields: Value,
        columns: &'static [&'static str],
        rows: usize,
    ) -> Self {
        Self { figure, source: "recorded", fields, excerpt: Some((columns, rows)) }
    }

    /// The table, with times in seconds and sizes in bytes.
    pub fn csv(&self) -> String {
        self.figure.table.csv()
    }

    /// What was assumed or tried to make the plot, which CSV has no place for. Often empty.
    pub fn note(&self) -> &str {
        &self.figure.note
    }

    /// A self-contained SVG document.
    pub fn svg(&self, options: &SvgOptions) -> String {
        let theme = Theme { dark: options.dark, ..Theme::default() };
        chart::svg(&self.figure, &theme, options.width.into())
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Figure { title, finding, note, table, .. } = &self.figure;
        for line in [title, finding, note].into_iter().filter(|line| !line.is_empty()) {
            writeln!(out, "{}", wording::printable(line))?;
        }
        match self.excerpt {
            Some((columns, rows)) => write!(out, "\n{}", table.excerpt(columns, rows)),
            None => write!(out, "\n{}", table.text()),
        }
    }
}

impl Serialize for Plot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Figure { title, finding, note, table, .. } = &self.figure;
        let mut fields = json!({
            "title": title, "finding": finding, "note": note,
            "source": self.source, "rows": table.json(),
        });
        for (name, value) in self.fields.as_object().into_iter().flatten() {
            fields[name] = value.clone();
        }
        fields.serialize(serializer)
    }
}
