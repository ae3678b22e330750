//! What the page is told, as plain data. Its TypeScript types are generated from these.

mod account;
mod advice;
mod comparison;
#[cfg(any(test, feature = "page-logs"))]
mod log;
mod overview;
mod provenance;
mod remedies;
#[cfg(test)]
mod schema;
mod stages;
#[cfg(test)]
mod tests;

use serde::Serialize;

#[cfg(any(test, feature = "page-logs"))]
pub(crate) use account::Account;
#[cfg(target_arch = "wasm32")]
pub(crate) use account::View;
pub(crate) use advice::AdviceStep;
pub(crate) use comparison::Comparison;
#[cfg(any(test, feature = "page-logs"))]
pub(crate) use log::LogSummary;
pub(crate) use overview::Overview;
pub(crate) use remedies::Remedies;
pub(crate) use stages::StageTable;

/// Why input was refused.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Problem<'a> {
    /// Empty where no one field is at fault.
    pub path: &'a str,
    pub message: &'a str,
}

/// What the page sets as HTML around a plot's canvas.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Words<'a> {
    pub title: &'a str,
    pub finding: &'a str,
    pub note: &'a str,
    pub legend: Vec<LegendEntry<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct LegendEntry<'a> {
    pub label: &'a str,
    /// A small SVG document.
    pub swatch: String,
}
