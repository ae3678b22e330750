//! Where pieces wait and where their output lies, beyond what the attempts tell.

use crate::units::Time;

/// Pieces that join a round's queue, or that leave it other than by an attempt's start. A
/// speculative copy takes nothing from the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Queued {
    pub at: Time,
    pub round: u32,
    pub pieces: i32,
}

/// One piece's output leaves the worker that held it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OutputGone {
    pub at: Time,
    pub round: u32,
    pub from: u32,
    /// None if it is lost.
    pub to: Option<u32>,
}
