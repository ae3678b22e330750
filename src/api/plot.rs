//! Plots for programs: as a table, CSV, JSON or SVG.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Scenario, study::Source};
use crate::{
    chart::{self, Theme},
    error::Error,
    figure::Figure,
    plots::{Kind, Options, Viewport},
    wording,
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
    /// For `lanes`: the name of one of the pool's jobs.
    pub of: Option<String>,
    /// For `cluster`: the moment to show, written as in a scenario.
    pub at: Option<String>,
    /// For `cluster`: the width of the SVG for which to lay it out. It is scaled to any other.
    pub width: Option<u32>,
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
        let (viewport, options) = (options.viewport(kind)?, options.for_kind(kind)?);
        let (mut figure, source) = self.study()?.plot(kind, &options, &viewport)?;
        let (source, label) = match source {
            Source::Written => ("simulated", ""),
            Source::Imported => ("simulated", "Simulated: "),
            Source::Recorded => ("recorded", "Recorded: "),
            Source::WhatIf => ("what-if", "What-if: "),
        };
        figure.title.insert_str(0, label);
        let fields = figure.deadline.map_or(json!({}), |meeting| json!({ "deadline": meeting }));
        Ok(Plot { figure, source, fields, excerpt: None })
    }
}

impl SweepOptions {
    fn viewport(&self, kind: Kind) -> Result<Viewport, Error> {
        if self.of.is_some() && self.at.is_none() {
            return kind
                .require_option("of")
                .map(|()| Viewport { job: self.of.clone(), ..Viewport::default() });
        }
        if let Err(refusal) = kind.require_option("at") {
            return if self.at.is_some() { Err(refusal) } else { Ok(Viewport::default()) };
        }
        let playhead = self.at.as_deref().map(Viewport::read_moment).transpose()?;
        let width = chart::room_in_svg(self.width.unwrap_or(SvgOptions::default().width).into());
        Ok(Viewport { width, playhead, ..Viewport::default() })
    }

    fn for_kind(&self, kind: Kind) -> Result<Options, Error> {
        let deadline = self.deadline.as_deref().map(Options::read_deadline).transpose()?;
        let options = Options { deadline, round: self.round.clone(), group: self.group.clone() };
        options.require_use_by(kind).map(|()| options)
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
