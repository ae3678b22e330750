//! What a log holds, beside the scenario made from it.

use serde::Serialize;

use super::account::Account;
use crate::report::Report;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct LogSummary<'a> {
    pub applications: &'a [String],
    /// The place among them of the one that is shown.
    pub application: usize,
    /// Each part's id and label.
    pub scopes: &'a [(String, String)],
    /// Says so if there are more parts than those.
    pub more_scopes: Option<&'a str>,
    pub gaps: Vec<String>,
    pub recorded: Account,
    /// That of the scenario as imported.
    pub report: Report,
}
