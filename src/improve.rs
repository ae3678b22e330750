//! What to change. There is one catalogue of levers, and a finding's fix, its remedies and the
//! advice are all views of it. `docs/findings.md` states the rules.

pub(crate) mod decision;
mod goal;
pub(crate) mod levers;
mod plan;
pub(crate) mod pool;
pub(crate) mod remedies;
mod search;
pub(crate) mod stream;
#[cfg(test)]
mod tests;
mod tried;

pub(crate) use goal::Goal;
pub(crate) use levers::Pull;
pub(crate) use plan::Plan;
pub(crate) use remedies::{Remedies, Remedy};
pub(crate) use search::Search;
pub(crate) use tried::{NOTICEABLE, Tried};
