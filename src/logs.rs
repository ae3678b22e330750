//! Spark's event logs and MapReduce's histories: bytes are read into a recording, which is measured,
//! and a scenario is fitted to the measurements. A history is recorded in Spark's terms, as one
//! job of two stages.

mod check;
mod fit;
pub(crate) mod import;
mod measure;
mod measurements;
mod observed;
mod pair;
mod read;
pub(crate) mod recording;
mod scope;
mod statistics;
#[cfg(test)]
mod tests;

pub(crate) use check::check_itself;
use import::Import;
pub(crate) use pair::pair;
#[cfg(test)]
use read::LogError;
pub(crate) use read::{SNIFF_BYTES, Source, family_name, is_litter, looks_like_log, read};
use recording::Recording;
pub use scope::Scope;
#[cfg(feature = "page-logs")]
pub(crate) use scope::scopes;

use crate::error::Error;

/// The scenario of `log`, with what `others`, which are further runs of the same job, teach.
pub(crate) fn import(
    log: &Recording,
    scope: Scope,
    others: &[&Recording],
) -> Result<Import, Error> {
    let measured = measure::measure(log, scope)?;
    let others = others.iter().map(|other| measure::measure(other, scope));
    let fit = fit::fit(&measured, &others.collect::<Result<Vec<_>, _>>()?)?;
    Ok(Import {
        run: observed::run(&measured, &fit),
        scenario: fit.scenario,
        message: measured.failure().map(|failure| failure.message.clone()),
        gaps: log.gaps.iter().map(ToString::to_string).collect(),
    })
}
