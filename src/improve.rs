//! What to change: the levers, and the search among them.

mod advice;
pub(crate) mod remedies;

pub use advice::Advice;
pub(crate) use advice::Search;
pub(crate) use remedies::{Remedy, remedies};
