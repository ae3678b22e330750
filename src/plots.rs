//! Each sweep over many runs and each view of one, to a figure. `kind` has the table of them.

#[cfg(test)]
mod agreement;
mod bars;
mod kind;
pub(crate) mod ranking;
mod sweep;
pub(crate) mod two_runs;
mod views;

#[cfg(test)]
mod tests;

pub(crate) use kind::Kind;
#[cfg(test)]
pub(crate) use sweep::Trials;
pub(crate) use sweep::{Options, Sweep};
pub(crate) use views::{Viewport, Views};
