//! From the files that an engine leaves behind to a scenario.
//!
//! `unpack` opens archives and codecs. A reader for each engine, `spark` and `hadoop`, makes a
//! `recording`, which is the same for all. `measure` turns that into a table of stages and tasks, and
//! `fit` turns one or more tables into a scenario. Another engine's reader is a module beside those
//! two, which `read::readers` hands its files to.

mod check;
mod fit;
pub(crate) mod flink;
mod hadoop;
pub(crate) mod import;
mod measure;
mod measurements;
pub(crate) mod notes;
mod observed;
mod pair;
pub(crate) mod queues;
mod read;
pub(crate) mod recording;
mod scope;
mod spark;
mod statistics;
#[cfg(test)]
mod tests;
mod unpack;

use import::Import;
pub(crate) use pair::pair;
#[cfg(test)]
use read::LogError;
pub(crate) use read::{SNIFF_BYTES, Source, looks_like_log, read};
use recording::Recording;
pub use scope::Scope;
#[cfg(any(test, feature = "page-logs"))]
pub(crate) use scope::menu::scopes;
pub(crate) use spark::family_name;
pub(crate) use unpack::is_litter;

use crate::error::Error;

/// The scenario of `log`, with what `others`, which are further runs of the same job, teach.
pub(crate) fn import(
    log: &Recording,
    scope: Scope,
    others: &[&Recording],
) -> Result<Import, Error> {
    // The measurements are large, and are dropped before the check.
    let import = {
        let measured = measure::measure(log, scope)?;
        let others = others.iter().map(|other| measure::measure(other, scope));
        let fit = fit::fit(&measured, &others.collect::<Result<Vec<_>, _>>()?)?;
        Import {
            run: observed::run(&measured, &fit),
            scenario: fit.scenario,
            message: measured.failure().map(|failure| failure.message.clone()),
            notes: fit.notes,
        }
    };
    check::check_itself(import)
}

/// What an application is called on a pool. Its id stands in for a name that holds a path or SQL.
pub(crate) fn job_name(log: &Recording) -> String {
    const LONGEST: usize = 120;
    let application = &log.application;
    let is_safe = |name: &&str| {
        let is_sql = |word: &str| {
            ["select", "insert", "create"].iter().any(|it| it.eq_ignore_ascii_case(word))
        };
        let has_sql = name.split_whitespace().count() > 3 && name.split_whitespace().any(is_sql);
        (1..=LONGEST).contains(&name.len()) && !name.contains(['/', '\\', '@']) && !has_sql
    };
    let mut names = [&application.name, &application.id].into_iter().flatten().map(|it| it.trim());
    crate::wording::printable(names.find(is_safe).unwrap_or("job"))
}
